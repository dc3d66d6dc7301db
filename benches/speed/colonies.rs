//! Mites, ants and depots. Their peers are outside programs, whose times are in `docs/performance.md`.

use std::time::Instant;

use throng::{Device, Fit, Mites, Scene, Tank, Terrain, View, World};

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
