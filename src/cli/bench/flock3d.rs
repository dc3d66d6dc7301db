//! A 3D flock's tick, beside the 2D one and a plain float version.

use throng::{Agent, Flock, Scene, Spawn, World};

use super::report::Row;
use super::setup::Setup;
use super::timing::{medians, stepping};
use super::workload::{RADIUS, workload, workload_3d};
use super::{plain_cpu3d, plain_gpu};
use crate::cli::failure::Outcome;

/// The goal on an NVIDIA H100 is a tick of so many agents in so many milliseconds.
const GOAL_AGENTS: u32 = 1_000_000;
const GOAL_MS: f64 = 0.5;

type Baseline = Box<dyn FnMut(u64) -> Outcome>;

/// Returns a plain float flock that starts from the world's own agents. It is `None` if it does not fit the device.
fn baseline(world: &mut World) -> Outcome<Option<Baseline>> {
    let floats = |agent: &Agent| [agent.position_3d(), agent.velocity_3d()].map(|vector| vector.as_vec3().extend(0.0));
    let start: Vec<_> = world.agents("a")?.iter().map(floats).collect();
    Ok(match world.device().wgpu() {
        None => Some(Box::new(plain_cpu3d::flock(start))),
        Some((device, queue)) => plain_gpu::flock_3d(device, queue, &start).map(|flock| Box::new(flock) as Baseline),
    })
}

/// Times a tick from an even spread. For the first size of flock, it also times a tenth as many agents, birds, and a
/// flock that has collapsed to a point.
pub fn ticks(setup: &mut Setup) -> Outcome {
    let device = setup.device.clone();
    let build = |scene: Scene| World::on(&scene, device.clone());
    for agents in setup.agents.clone() {
        let mut world = build(workload_3d(agents, |flock| flock))?;
        let mut flat = build(workload(agents, |flock| flock))?;
        let work = format!("{agents} agents");
        let row = match baseline(&mut world)? {
            Some(mut plain) => {
                let [ms, flat_ms, plain_ms] =
                    medians(&device, [&mut stepping(&mut world), &mut stepping(&mut flat), &mut plain])?;
                Row::timed(work, ms).beside("2D", flat_ms).beside("plain floats", plain_ms)
            }
            None => {
                let [ms, flat_ms] = medians(&device, [&mut stepping(&mut world), &mut stepping(&mut flat)])?;
                Row::timed(work, ms).beside("2D", flat_ms)
            }
        };
        let has_goal = device.is_hardware() && agents == GOAL_AGENTS;
        let row = if has_goal { row.beside("the goal for an H100", GOAL_MS) } else { row };
        let row = row.passes_of(&mut world)?;
        let stats = world.stats()?;
        let row = row
            .figure("checks an agent", stats.neighbour_checks as f64 / f64::from(agents))
            .figure("bytes an agent", stats.memory as f64 / f64::from(agents));
        setup.report.add(row)?;
    }

    let agents = setup.agents[0];
    let as_birds = |flock: Flock| flock.nearest(7).edge(1.0).roost(1.0).level(0.2).lift(500.0).view_angle(330.0);
    let middle = f64::from(RADIUS);
    let collapsed = |flock: Flock| flock.spawn(Spawn::Ball([middle, middle, middle, 0.0])).max_speed(0.0);
    for (work, scene) in [
        (format!("{} agents", agents / 10), workload_3d(agents / 10, |flock| flock)),
        (format!("{agents} birds, by their 7 nearest"), workload_3d(agents, as_birds)),
        (format!("{agents} agents on one point"), workload_3d(agents, collapsed)),
    ] {
        let mut even = build(workload_3d(agents, |flock| flock))?;
        let [ms, even_ms] = medians(&device, [&mut stepping(&mut build(scene)?), &mut stepping(&mut even)])?;
        setup.report.add(Row::timed(work, ms).beside("the first row", even_ms))?;
    }
    Ok(())
}
