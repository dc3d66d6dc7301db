//! Mites, ants and depots.

use std::cell::RefCell;
use std::time::Instant;

use throng::{Ants, Depot, Fit, Mites, Role, Scene, Tank, Terrain, View, World};

use super::plain_ants::PlainAnts;
use super::report::Row;
use super::setup::{Setup, thinned};
use super::timing::{medians, milliseconds_since, stepping};
use crate::cli::failure::Outcome;

/// The width and height of a room of the scene `mites`, in cells.
const ROOM: [u32; 2] = [20, 15];
const MITES_PER_ROOM: u32 = 64;
/// Rooms along the side of a block, which gets four tanks.
const BLOCK_ROOMS: u32 = 8;
/// The most blocks that get tanks.
const MAX_TANK_BLOCKS: u32 = 64;
/// Where a block's tanks start, in cells from its corner.
const TANK_HOME: [u32; 2] = [70, 52];
/// How far each of a block's tanks patrols, in cells: two rooms in each direction.
const PATROLS: [[i32; 2]; 4] = [[40, 0], [0, 30], [-40, 0], [0, -30]];
/// The ants and their baseline take turns of this many ticks, so that a busy moment falls on both.
const TICKS_PER_TURN: u32 = 10;

/// Returns the mean milliseconds of the next `ticks`. Colonies have busy ticks and quiet ones, so a median would
/// flatter them.
fn mean_tick(world: &mut World, ticks: u64) -> Outcome<f64> {
    let mut step = stepping(world);
    // Runs any preroll.
    step(0)?;
    let start = Instant::now();
    step(ticks)?;
    Ok(milliseconds_since(start) / ticks as f64)
}

/// Returns a scene like `mites`, of `across` by `across` rooms. Blocks with tanks are spread evenly through it.
fn rooms(across: u32) -> Scene {
    let cells = ROOM.map(|side| side * across);
    let mites = Mites::new(MITES_PER_ROOM * across * across);
    let mut scene = Scene::new(cells).terrain(Terrain::new(cells).rooms(ROOM)).mites("a", mites);
    let blocks_across = across / BLOCK_ROOMS;
    let blocks = blocks_across * blocks_across;
    for tank in 0..4 * blocks.min(MAX_TANK_BLOCKS) {
        let block = tank / 4 * blocks.div_ceil(MAX_TANK_BLOCKS);
        let x = (block % blocks_across * BLOCK_ROOMS * ROOM[0] + TANK_HOME[0]) as i32;
        let y = (block / blocks_across * BLOCK_ROOMS * ROOM[1] + TANK_HOME[1]) as i32;
        let [dx, dy] = PATROLS[tank as usize % 4];
        scene = scene.tank(&format!("t{tank}"), Tank::at([x, y]).patrol([[x, y], [x + dx, y + dy]]));
    }
    scene
}

pub fn mites(setup: &mut Setup) -> Outcome {
    let siege = thinned(Scene::built_in("siege")?, setup.agents[0].into())?;
    let across = setup.scaled(128, 32);
    let cases = [
        ("`mites`".to_string(), Scene::built_in("mites")?, 2000),
        ("64 rooms".into(), rooms(8), 600),
        (format!("{} rooms", across * across), rooms(across), 600),
        ("`siege`".into(), siege.clone(), 600),
    ];
    for (label, scene, ticks) in cases {
        let mut world = World::on(&setup.shortened(scene), setup.device.clone())?;
        let ticks = setup.scaled(ticks, ticks / 60);
        let ms = mean_tick(&mut world, ticks)?;
        let stats = world.stats()?.colonies;
        let row = Row::timed(format!("{label}, {} mites, {ticks} ticks", stats.alive + stats.dead), ms);
        setup.report.add(row.figure("hunting", stats.hunting as f64).passes_of(&mut world)?)?;
    }
    siege_frames(setup, siege)
}

/// Times a frame that shows one room of `siege`, beside one of all of it, and one that looks outside the world.
fn siege_frames(setup: &mut Setup, siege: Scene) -> Outcome {
    // The three jobs share the world.
    let world = &RefCell::new(World::on(&siege.preroll(0.0), setup.device.clone())?);
    for &[width, height] in setup.scaled(&[[640, 360], [1920, 1080]][..], &[[640, 360]]) {
        let drawing = |position: [f64; 2], zoom: f64| -> Outcome<_> {
            let mut view = View::new(&mut world.borrow_mut(), [width, height], Fit::Contain)?;
            view.look_at(position, zoom)?;
            Ok(move |frames: u64| -> Outcome {
                for _ in 0..frames {
                    view.frame(&mut world.borrow_mut())?;
                }
                Ok(())
            })
        };
        let mut draw_all = drawing([972.0, 549.0], 1.0)?;
        let mut draw_room = drawing([972.0, 549.0], 60.0)?;
        let mut draw_nothing = drawing([-900.0, 549.0], 60.0)?;
        let [all, room, nothing] = medians(&setup.device, [&mut draw_all, &mut draw_room, &mut draw_nothing])?;
        let row = Row::timed(format!("a frame of one room of `siege` at {width}x{height}"), room);
        setup.report.add(row.beside("all of it", all).beside("an empty frame", nothing))?;
    }
    Ok(())
}

pub fn ants(setup: &mut Setup) -> Outcome {
    let count = setup.scaled(1_000_000, 100_000);
    let ticks = setup.scaled(100, 10);
    for &side in setup.scaled(&[8192, 2048][..], &[2048]) {
        let ants = Ants::new(count).nests(count / 1000).cells([side; 2]).piles(8.0).pile(254).momentum(false);
        let mut world = World::on(&Scene::new([side; 2]).ants("a", ants), setup.device.clone())?;
        let mut plain = PlainAnts::from_world(&mut world, "a")?;
        let mut ms = 0.0;
        let mut plain_ms = 0.0;
        for _ in 0..ticks / TICKS_PER_TURN {
            ms += mean_tick(&mut world, TICKS_PER_TURN.into())? * f64::from(TICKS_PER_TURN) / f64::from(ticks);
            let start = Instant::now();
            for _ in 0..TICKS_PER_TURN {
                plain.step();
            }
            plain_ms += milliseconds_since(start) / f64::from(ticks);
        }
        let stats = world.stats()?;
        let row = Row::timed(format!("{count} ants on {side}x{side}, first {ticks} ticks"), ms)
            .beside("one plain thread", plain_ms)
            .figure("MB", stats.memory as f64 / 1e6)
            .figure("food delivered", stats.colonies.food_delivered as f64)
            .figure("food that the plain thread delivered", plain.delivered as f64);
        setup.report.add(row.passes_of(&mut world)?)?;
    }
    Ok(())
}

/// Times rows of a mine, a forge, a store and a sink, over and over, a cell apart, so that each links eight.
pub fn depots(setup: &mut Setup) -> Outcome {
    let kinds = [
        ("mine", Depot::new(Role::Source).items("ore").time(0.25)),
        ("forge", Depot::new(Role::Forge).input("ore", 2).output("bar", 1).time(0.5)),
        ("store", Depot::new(Role::Store).items("bar").givers(1)),
        ("sink", Depot::new(Role::Sink).items("bar")),
    ];
    let mut scene = Scene::new([1200, 750]).terrain(Terrain::new([1200, 750]));
    for ((name, depot), column) in kinds.into_iter().zip(0..) {
        // Depots are three cells apart, and each of the 250 rows has 100 groups of the four kinds.
        let sites: Vec<_> = (0..25_000).map(|index| [index % 100 * 12 + 3 * column + 1, index / 100 * 3 + 1]).collect();
        scene = scene.depot(name, depot.at(sites));
    }
    let mut world = World::on(&scene, setup.device.clone())?;
    let ticks = setup.scaled(600, 60);
    let ms = mean_tick(&mut world, ticks)?;
    let stats = world.stats()?.colonies;
    let row = Row::timed(format!("{} depots, {ticks} ticks", stats.depots), ms);
    setup.report.add(row.figure("bars made", stats.items["bar"].made as f64).passes_of(&mut world)?)
}
