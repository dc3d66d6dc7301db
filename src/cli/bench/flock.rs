//! The flock's tables: ticks, crowds and frames.

use std::f64::consts::PI;

use throng::{Agent, Device, Fit, Flock, Scene, Spawn, View, World};

use crate::timing::{medians, passes, stepping};
use crate::{Options, Outcome, plain_cpu, plain_gpu};

pub const RADIUS: f32 = 16.0;
pub const MAX_SPEED: f32 = 220.0;
pub const MAX_FORCE: f32 = 800.0;

/// Cells along a side of the square torus that gives a mean of twenty neighbours.
pub fn cells(agents: u32) -> u32 {
    ((f64::from(agents) * PI / 20.0).sqrt().round() as u32).max(3)
}

fn workload(agents: u32, change: impl FnOnce(Flock) -> Flock) -> Scene {
    let flock = Flock::new(agents).separation(1.5).alignment(1.5).cohesion(0.8).view_angle(360.0);
    let flock = flock.perception_radius(RADIUS.into()).max_speed(MAX_SPEED.into()).max_force(MAX_FORCE.into());
    Scene::new([cells(agents) as f32 * RADIUS; 2]).flock("a", change(flock))
}

/// The baseline starts each measurement from throng's own agents, so both see the same crowding.
pub fn ticks(device: &Device, options: &Options) -> Outcome {
    for &agents in &options.agents {
        let mut world = World::on(&workload(agents, |flock| flock), device.clone())?;
        for tick in [0].into_iter().chain((options.settle > 0).then_some(options.settle)) {
            world.step(tick.saturating_sub(world.tick()))?;
            let floats = |agent: &Agent| {
                [agent.position.x, agent.position.y, agent.velocity.x, agent.velocity.y].map(|value| value as f32)
            };
            let start: Vec<_> = world.agents("a")?.iter().map(floats).collect();
            let mut plain: Option<Box<dyn FnMut(u64) -> Outcome>> = match device.wgpu() {
                None => Some(Box::new(plain_cpu::flock(start))),
                Some((device, queue)) => plain_gpu::flock(device, queue, &start).map(|flock| Box::new(flock) as _),
            };
            let (ms, beside) = match &mut plain {
                Some(plain) => {
                    let [ms, plain] = medians(device, [&mut stepping(&mut world), plain])?;
                    (ms, format!("{:.2}x as fast as plain floats at {plain:.3}", plain / ms))
                }
                None => (medians(device, [&mut stepping(&mut world)])?[0], "plain floats do not fit".into()),
            };
            let stats = world.stats()?;
            let [checks, bytes] = [stats.neighbour_checks, stats.memory].map(|total| total as f64 / f64::from(agents));
            println!(
                "  {agents} agents from tick {tick}: {ms:.3} ms a tick, {beside}; {checks:.0} checks and {bytes:.0} bytes an agent{}",
                passes(&mut world)?
            );
        }
    }
    Ok(())
}

/// Heaps that stay put, from a point up to the density just under that at which sampling starts.
pub fn crowds(device: &Device, _: &Options) -> Outcome {
    const AGENTS: u32 = 1_000_000;
    let mut uniform = World::on(&workload(AGENTS, |flock| flock), device.clone())?;
    for radius in [0.0, 40.0, 300.0, 780.0] {
        let heap =
            workload(AGENTS, |flock| flock.spawn(Spawn::Disc([3000.0, 3000.0, radius])).max_speed(0.0).seek(5.0));
        let mut heap = World::on(&heap, device.clone())?;
        let [ms, plain] = medians(device, [&mut stepping(&mut heap), &mut stepping(&mut uniform)])?;
        let crowded = heap.stats()?.crowded_agents;
        println!(
            "  {AGENTS} agents in a disc of radius {radius}: {ms:.3} ms a tick, {:.1}x a uniform tick; {crowded} see a sample",
            ms / plain
        );
    }
    Ok(())
}

/// A tick of `murmuration`, then one with its trails, then one with a whole frame brought to the host.
pub fn frames(device: &Device, _: &Options) -> Outcome {
    for size in [[1920, 1080], [3840, 2160]] {
        let scene = Scene::built_in("murmuration")?.preroll(if device.wgpu().is_some() && !device.is_hardware() {
            0.0
        } else {
            2.0
        });
        let mut world = World::on(&scene, device.clone())?;
        let mut view = View::new(&mut world, size, Fit::Contain)?;
        let [bare] = medians(device, [&mut stepping(&mut world)])?;
        let [trails] = medians(device, [&mut |ticks| Ok(view.step(&mut world, ticks).and_then(|()| world.wait())?)])?;
        let mut frame = |_| view.step(&mut world, 1).and_then(|()| view.frame(&mut world)).map(drop);
        let [whole] = medians(device, [&mut |frames| Ok((0..frames).try_for_each(&mut frame)?)])?;
        let [width, height] = size;
        println!(
            "  murmuration at {width}x{height}: tick {bare:.3} ms, with trails {trails:.3}, with a frame {whole:.3}{}",
            passes(&mut world)?
        );
    }
    Ok(())
}
