//! Mites, ants and depots.

use std::time::Instant;

use throng::{Ants, Depot, Device, Fit, Mites, Role, Scene, Tank, Terrain, View, World};

use crate::plain_ants::PlainAnts;
use crate::timing::{medians, passes, stepping};
use crate::{Options, Outcome};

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

pub fn mites(device: &Device, _: &Options) -> Outcome {
    let slow = device.wgpu().is_some() && !device.is_hardware();
    let cases = [
        ("`mites`", Scene::built_in("mites")?, 2000),
        ("64 rooms", rooms(8), 600),
        ("16,384 rooms", rooms(128), 600),
        ("`siege`", Scene::built_in("siege")?, 600),
    ];
    for (label, scene, ticks) in cases {
        let (mut world, ticks) = (
            World::on(&if slow { scene.preroll(0.0) } else { scene }, device.clone())?,
            if slow { ticks / 30 } else { ticks },
        );
        let (ms, stats) = (mean_tick(&mut world, ticks)?, world.stats()?.colonies);
        let (count, times) = (stats.alive + stats.dead, passes(&mut world)?);
        println!(
            "{label}, {count} mites, {ticks} ticks: {ms:.3} ms a tick, {:.0} ns a mite; {} hunt{times}",
            ms * 1e6 / count as f64,
            stats.hunting
        );
    }
    let world = std::cell::RefCell::new(World::on(&Scene::built_in("siege")?.preroll(0.0), device.clone())?);
    for size in [[640, 360], [1920, 1080]] {
        let drawing = |x: f64, zoom: f64| -> Outcome<_> {
            let (mut view, world) = (View::new(&mut world.borrow_mut(), size, Fit::Contain)?, &world);
            view.look_at([x, 549.0], zoom)?;
            Ok(move |frames| (0..frames).try_for_each(|_| Ok(view.frame(&mut world.borrow_mut()).map(drop)?)))
        };
        let [all, room, nothing] =
            medians(device, [&mut drawing(972.0, 1.0)?, &mut drawing(972.0, 60.0)?, &mut drawing(-900.0, 60.0)?])?;
        let (share, net) = (room / all, (room - nothing) / (all - nothing));
        println!(
            "a frame of `siege` at {size:?}: all {all:.1} ms, one room {room:.1}, an empty frame {nothing:.1}; a room is {share:.2} of all, or {net:.2} besides the frame"
        );
    }
    Ok(())
}

pub fn ants(device: &Device, _: &Options) -> Outcome {
    let ticks = if device.wgpu().is_some() && !device.is_hardware() { 10 } else { 100 };
    for side in [8192, 2048] {
        let ants = Ants::new(1_000_000).nests(1000).cells([side; 2]).piles(8.0).pile(254).momentum(false);
        let mut world = World::on(&Scene::new([side; 2]).ants("a", ants), device.clone())?;
        let (mut plain, mut ms, mut plain_ms) = (PlainAnts::of(&mut world, "a")?, 0.0, 0.0);
        // In turns of ten ticks, so that a busy moment falls on both.
        for _ in 0..ticks / 10 {
            ms += mean_tick(&mut world, 10)? * 10.0 / ticks as f64;
            let start = Instant::now();
            (0..10).for_each(|_| plain.step());
            plain_ms += start.elapsed().as_secs_f64() * 1e3 / ticks as f64;
        }
        let stats = world.stats()?;
        let (memory, chunks, times) = (stats.memory / 1_000_000, stats.colonies.active_chunks, passes(&mut world)?);
        println!(
            "a million ants on {side}x{side}, first {ticks} ticks: {ms:.3} ms a tick, {memory} MB, {chunks} active chunks{times}"
        );
        println!(
            "  {:.1} times as fast as the baseline's {plain_ms:.1} ms; {} food delivered, against its {}",
            plain_ms / ms,
            stats.colonies.food_delivered,
            plain.delivered
        );
    }
    Ok(())
}

/// Rows of a mine, a forge, a store and a sink, over and over, a cell apart, so that each links eight.
pub fn depots(device: &Device, _: &Options) -> Outcome {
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
    let (mut world, ticks) =
        (World::on(&scene, device.clone())?, if device.wgpu().is_some() && !device.is_hardware() { 60 } else { 600 });
    let (ms, stats) = (mean_tick(&mut world, ticks)?, world.stats()?.colonies);
    println!(
        "{} depots, {ticks} ticks: {ms:.3} ms a tick; {} bars made{}",
        stats.depots,
        stats.items["bar"].made,
        passes(&mut world)?
    );
    Ok(())
}
