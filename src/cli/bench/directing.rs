//! Forces, and commands that change some of a large flock.

use throng::{Force, Kernels, Scene, Spawn, World};

use super::flock::{RADIUS, workload};
use super::timing::{medians, stepping};
use super::{Row, Setup};
use crate::cli::failure::Outcome;

/// Agents among many forces.
const FORCED_AGENTS: u32 = 100_000;

/// With so many vortices of one perception radius, spread evenly.
fn with_vortices(mut scene: Scene, side: f64, count: u32) -> Scene {
    for index in 0..count {
        let along = (f64::from(index) + 0.5) / f64::from(count);
        let across = (f64::from(index) * 0.618_033_988_749_895).fract();
        let vortex = Force::at([along * side, across * side]).range(RADIUS.into()).swirl(0.05);
        scene = scene.force(&format!("f{index}"), vortex);
    }
    scene
}

pub fn forces(setup: &mut Setup) -> Outcome {
    let (agents, device) = (setup.agents[0], setup.device.clone().with_kernels(Kernels::Plain));
    let mut plain = World::on(&workload(agents, |flock| flock), device.clone())?;
    let wind = Force::at(plain.size() / 2.0).range(plain.size().x).swirl(0.3);
    let mut forced = World::on(&workload(agents, |flock| flock).force("wind", wind), device.clone())?;
    let [ms, without] = medians(&device, [&mut stepping(&mut forced), &mut stepping(&mut plain)])?;
    let row = Row::timed(format!("{agents} agents with one force on all"), ms).beside("no force", without);
    setup.report.add(row.passes_of(&mut forced)?)?;

    let agents = agents.min(FORCED_AGENTS);
    let scene = workload(agents, |flock| flock);
    let side = scene.check()?.size.x;
    let mut few = World::on(&with_vortices(scene.clone(), side, 100), device.clone())?;
    let mut many = World::on(&with_vortices(scene, side, 10_000), device.clone())?;
    let [ms, with_few] = medians(&device, [&mut stepping(&mut many), &mut stepping(&mut few)])?;
    let row = Row::timed(format!("{agents} agents with 10000 short-range forces"), ms).beside("100 forces", with_few);
    setup.report.add(row.passes_of(&mut many)?)
}

pub fn edits(setup: &mut Setup) -> Outcome {
    type Edit = fn(&mut World) -> throng::Result<()>;
    let edits: [(&str, Edit); 5] = [
        ("`count`", |world| world.count("a").map(drop)),
        ("`nearest`", |world| world.nearest("a", world.size() / 3.0).map(drop)),
        ("`remove_nearest`", |world| world.remove_nearest("a", world.size() / 3.0).map(drop)),
        ("`remove_in`", |world| world.remove_in("a", world.size() / 2.0, [RADIUS; 2]).map(drop)),
        ("`spawn` of one", |world| world.spawn("a", Spawn::Everywhere, 1).map(drop)),
    ];
    let agents = setup.agents[0];
    // With a lifetime, only the device knows who is alive.
    let scene = workload(agents, |flock| flock.capacity(agents + 100).lifetime(1000.0));
    let mut world = World::on(&scene, setup.device.clone())?;
    world.step(1)?;
    for (name, edit) in edits {
        let before = world.bytes_transferred();
        edit(&mut world)?;
        world.wait()?;
        let bytes = world.bytes_transferred() - before;
        let mut repeat = |times| {
            (0..times).try_for_each(|_| edit(&mut world))?;
            Ok(world.wait()?)
        };
        let [ms] = medians(&setup.device, [&mut repeat])?;
        setup
            .report
            .add(Row::timed(format!("{name} among {agents} agents"), ms).figure("bytes moved", bytes as f64))?;
    }
    Ok(())
}
