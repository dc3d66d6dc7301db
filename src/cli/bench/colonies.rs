//! Mites, ants and depots.

use std::time::Instant;

use throng::{Ants, Depot, Fit, Mites, Role, Scene, Tank, Terrain, View, World};

use super::check::thinned;
use super::plain_ants::PlainAnts;
use super::timing::{medians, stepping};
use super::{Row, Setup};
use crate::cli::failure::Outcome;

/// The mean milliseconds of the next `ticks`. Colonies have busy ticks and quiet ones, so a median would flatter them.
fn mean_tick(world: &mut World, ticks: u64) -> Outcome<f64> {
    stepping(world)(0)?;
    let start = Instant::now();
    stepping(world)(ticks).map(|()| start.elapsed().as_secs_f64() * 1e3 / ticks as f64)
}

/// The rooms of `mites`, `across` by `across`, with as many mites to a room and four tanks to each 64 rooms.
fn rooms(across: u32) -> Scene {
    let (cells, blocks) = ([20 * across, 15 * across], across / 8);
    let mut scene =
        Scene::new(cells).terrain(Terrain::new(cells).rooms([20, 15])).mites("a", Mites::new(64 * across * across));
    for tank in 0..(4 * blocks * blocks).min(256) {
        let (block, way) =
            (tank / 4 * (blocks * blocks).div_ceil(64), [[20, 0], [0, 15], [-20, 0], [0, -15]][tank as usize % 4]);
        let home = [(block % blocks * 160 + 70) as i32, (block / blocks * 120 + 52) as i32];
        let patrol = [home, [home[0] + 2 * way[0], home[1] + 2 * way[1]]];
        scene = scene.tank(&format!("t{tank}"), Tank::at(home).patrol(patrol));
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
        let mut world = World::on(&if setup.is_software { scene.preroll(0.0) } else { scene }, setup.device.clone())?;
        let ticks = setup.scaled(ticks, ticks / 60);
        let ms = mean_tick(&mut world, ticks)?;
        let stats = world.stats()?.colonies;
        let row = Row::timed(format!("{label}, {} mites, {ticks} ticks", stats.alive + stats.dead), ms);
        setup.report.add(row.figure("hunting", stats.hunting as f64).passes_of(&mut world)?)?;
    }
    let world = std::cell::RefCell::new(World::on(&siege.preroll(0.0), setup.device.clone())?);
    for &[width, height] in setup.scaled(&[[640, 360], [1920, 1080]][..], &[[640, 360]]) {
        let drawing = |x: f64, zoom: f64| -> Outcome<_> {
            let (mut view, world) = (View::new(&mut world.borrow_mut(), [width, height], Fit::Contain)?, &world);
            view.look_at([x, 549.0], zoom)?;
            Ok(move |frames| (0..frames).try_for_each(|_| Ok(view.frame(&mut world.borrow_mut()).map(drop)?)))
        };
        let [all, room, nothing] = medians(
            &setup.device,
            [&mut drawing(972.0, 1.0)?, &mut drawing(972.0, 60.0)?, &mut drawing(-900.0, 60.0)?],
        )?;
        let row = Row::timed(format!("a frame of one room of `siege` at {width}x{height}"), room);
        setup.report.add(row.beside("all of it", all).beside("an empty frame", nothing))?;
    }
    Ok(())
}

pub fn ants(setup: &mut Setup) -> Outcome {
    let (count, ticks) = setup.scaled((1_000_000, 100), (100_000, 10));
    for &side in setup.scaled(&[8192, 2048][..], &[2048]) {
        let ants = Ants::new(count).nests(count / 1000).cells([side; 2]).piles(8.0).pile(254).momentum(false);
        let mut world = World::on(&Scene::new([side; 2]).ants("a", ants), setup.device.clone())?;
        let mut plain = PlainAnts::of(&mut world, "a")?;
        let (mut ms, mut plain_ms) = (0.0, 0.0);
        // In turns of ten ticks, so that a busy moment falls on both.
        for _ in 0..ticks / 10 {
            ms += mean_tick(&mut world, 10)? * 10.0 / f64::from(ticks);
            let start = Instant::now();
            (0..10).for_each(|_| plain.step());
            plain_ms += start.elapsed().as_secs_f64() * 1e3 / f64::from(ticks);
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

/// Rows of a mine, a forge, a store and a sink, over and over, a cell apart, so that each links eight.
pub fn depots(setup: &mut Setup) -> Outcome {
    let kinds = [
        ("mine", Depot::new(Role::Source).items("ore").time(0.25)),
        ("forge", Depot::new(Role::Forge).input("ore", 2).output("bar", 1).time(0.5)),
        ("store", Depot::new(Role::Store).items("bar").givers(1)),
        ("sink", Depot::new(Role::Sink).items("bar")),
    ];
    let mut scene = Scene::new([1200, 750]).terrain(Terrain::new([1200, 750]));
    for ((name, depot), column) in kinds.into_iter().zip(0..) {
        scene = scene.depot(
            name,
            depot.at((0..25_000)
                .map(|index| [index % 100 * 12 + 3 * column + 1, index / 100 * 3 + 1])
                .collect::<Vec<_>>()),
        );
    }
    let mut world = World::on(&scene, setup.device.clone())?;
    let ticks = setup.scaled(600, 60);
    let ms = mean_tick(&mut world, ticks)?;
    let stats = world.stats()?.colonies;
    let row = Row::timed(format!("{} depots, {ticks} ticks", stats.depots), ms);
    setup.report.add(row.figure("bars made", stats.items["bar"].made as f64).passes_of(&mut world)?)
}
