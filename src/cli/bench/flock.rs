//! A flock's tick, evenly spread and in crowds.

use throng::{Agent, Kernels, Spawn, World};

use super::report::Row;
use super::setup::Setup;
use super::timing::{medians, stepping};
use super::workload::{RADIUS, workload};
use super::{plain_cpu, plain_gpu};
use crate::cli::failure::Outcome;

type Baseline = Box<dyn FnMut(u64) -> Outcome>;

/// Returns a plain float flock that starts from the world's own agents, so that both see the same crowding. It is
/// `None` if it does not fit the device.
fn baseline(world: &mut World) -> Outcome<Option<Baseline>> {
    let floats = |agent: &Agent| {
        [agent.position.x, agent.position.y, agent.velocity.x, agent.velocity.y].map(|value| value as f32)
    };
    let start: Vec<_> = world.agents("a")?.iter().map(floats).collect();
    Ok(match world.device().wgpu() {
        None => Some(Box::new(plain_cpu::flock(start))),
        Some((device, queue)) => plain_gpu::flock(device, queue, &start).map(|flock| Box::new(flock) as Baseline),
    })
}

/// Times a tick, from an even spread and again once the flock has formed. On a GPU, each variant of the neighbour loop
/// has a row. In use, throng runs the faster.
pub fn ticks(setup: &mut Setup) -> Outcome {
    let mut start_ticks = vec![0];
    if setup.formed_tick > 0 {
        start_ticks.push(setup.formed_tick);
    }
    for agents in setup.agents.clone() {
        for (kernels, variant) in setup.variants(", 32-bit products", ", 24-bit products") {
            let mut world = World::on(&workload(agents, |flock| flock), setup.device.clone().with_kernels(kernels))?;
            for &tick in &start_ticks {
                world.step(tick.saturating_sub(world.tick()))?;
                let work = format!("{agents} agents from tick {tick}{variant}");
                let row = match baseline(&mut world)? {
                    Some(mut plain) => {
                        let [ms, plain_ms] = medians(&setup.device, [&mut stepping(&mut world), &mut plain])?;
                        Row::timed(work, ms).beside("plain floats", plain_ms)
                    }
                    None => Row::timed(work, medians(&setup.device, [&mut stepping(&mut world)])?[0]),
                };
                let stats = world.stats()?;
                let row = row
                    .figure("checks an agent", stats.neighbour_checks as f64 / f64::from(agents))
                    .figure("bytes an agent", stats.memory as f64 / f64::from(agents));
                setup.report.add(row.passes_of(&mut world)?)?;
            }
        }
    }
    Ok(())
}

/// Times heaps that stay put, from a point up to the density just under that at which sampling starts.
pub fn crowds(setup: &mut Setup) -> Outcome {
    let agents = setup.agents[0];
    let device = setup.device.clone().with_kernels(Kernels::Plain);
    let mut uniform = World::on(&workload(agents, |flock| flock), device.clone())?;
    let middle = uniform.size().x / 2.0;
    for radius_for_a_million in [0.0, 40.0, 300.0, 780.0] {
        let radius = radius_for_a_million * (f64::from(agents) / 1e6).sqrt();
        let heap =
            workload(agents, |flock| flock.spawn(Spawn::Disc([middle, middle, radius])).max_speed(0.0).seek(5.0));
        let mut heap = World::on(&heap, device.clone())?;
        let [ms, even] = medians(&device, [&mut stepping(&mut heap), &mut stepping(&mut uniform)])?;
        let work = format!("{agents} agents in a disc of {:.1} perception radii", radius / f64::from(RADIUS));
        let row = Row::timed(work, ms).beside("an even spread", even);
        setup.report.add(row.figure("agents that see a sample", heap.stats()?.crowded_agents as f64))?;
    }
    Ok(())
}
