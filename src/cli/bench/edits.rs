//! Commands and queries that touch a few agents of a large flock.

use throng::{Spawn, World};

use super::report::Row;
use super::setup::Setup;
use super::timing::medians;
use super::workload::{RADIUS, workload};
use crate::cli::failure::Outcome;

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
            for _ in 0..times {
                edit(&mut world)?;
            }
            Ok(world.wait()?)
        };
        let [ms] = medians(&setup.device, [&mut repeat])?;
        let row = Row::timed(format!("{name} among {agents} agents"), ms);
        setup.report.add(row.figure("bytes moved", bytes as f64))?;
    }
    Ok(())
}
