//! Flocks with one wide force, and with many short ones.

use throng::{Force, Kernels, Scene, World};

use super::report::Row;
use super::setup::Setup;
use super::timing::{medians, stepping};
use super::workload::{RADIUS, workload};
use crate::cli::failure::Outcome;

/// The most agents in the flock that has many forces.
const MAX_FORCED_AGENTS: u32 = 100_000;
/// The fractional parts of this number's multiples are spread evenly.
const INVERSE_GOLDEN_RATIO: f64 = 0.618_033_988_749_895;

/// Adds `count` vortices of one perception radius, spread evenly over a square world of this `side`.
fn with_vortices(mut scene: Scene, side: f64, count: u32) -> Scene {
    for index in 0..count {
        let along = (f64::from(index) + 0.5) / f64::from(count);
        let across = (f64::from(index) * INVERSE_GOLDEN_RATIO).fract();
        let vortex = Force::at([along * side, across * side]).range(RADIUS.into()).swirl(0.05);
        scene = scene.force(&format!("f{index}"), vortex);
    }
    scene
}

pub fn forces(setup: &mut Setup) -> Outcome {
    let agents = setup.agents[0];
    let device = setup.device.clone().with_kernels(Kernels::Plain);
    let mut plain = World::on(&workload(agents, |flock| flock), device.clone())?;
    let wind = Force::at(plain.size() / 2.0).range(plain.size().x).swirl(0.3);
    let mut forced = World::on(&workload(agents, |flock| flock).force("wind", wind), device.clone())?;
    let [ms, without] = medians(&device, [&mut stepping(&mut forced), &mut stepping(&mut plain)])?;
    let row = Row::timed(format!("{agents} agents with one force on all"), ms).beside("no force", without);
    setup.report.add(row.passes_of(&mut forced)?)?;

    let agents = agents.min(MAX_FORCED_AGENTS);
    let scene = workload(agents, |flock| flock);
    let side = scene.check()?.size.x;
    let mut few = World::on(&with_vortices(scene.clone(), side, 100), device.clone())?;
    let mut many = World::on(&with_vortices(scene, side, 10_000), device.clone())?;
    let [ms, with_few] = medians(&device, [&mut stepping(&mut many), &mut stepping(&mut few)])?;
    let row = Row::timed(format!("{agents} agents with 10000 short-range forces"), ms).beside("100 forces", with_few);
    setup.report.add(row.passes_of(&mut many)?)
}
