//! Bringing a world to where its database says that it was.

use anyhow::{Context, Result, ensure};
use throng::{Checkpoint, Take, World};

use crate::options::Mode;
use crate::store::{Database, WorldRow};

/// Restores the newest checkpoint and plays the commands since. In a new database, it stores the world's start.
pub fn resume(world: &mut World, mode: Mode, database: &Database) -> Result<()> {
    let Some(stored) = database.world()? else {
        let take_head = world.begin_take().to_text();
        let row = WorldRow { mode: mode.name().into(), tick_rate: world.tick_rate(), take_head, tick: 0 };
        database.create_world(&row, &world.checkpoint()?)?;
        tracing::info!("made a new world");
        return Ok(());
    };
    replay(world, mode, database, &stored).with_context(|| {
        let path = database.path.display();
        format!("cannot go on from {path}, which is left as it was (for a new world, name another `--data` folder)")
    })
}

fn replay(world: &mut World, mode: Mode, database: &Database, stored: &WorldRow) -> Result<()> {
    ensure!(stored.mode == mode.name(), "its mode is {}, and this server's is {}", stored.mode, mode.name());
    let newest = database.checkpoints()?.pop().context("it has no checkpoint")?;
    world.restore(&Checkpoint::from_bytes(&database.checkpoint_bytes(newest.tick)?)?)?;

    let mut text = Vec::new();
    database.write_take(stored, newest.next_command, &mut text)?;
    let take = Take::parse(str::from_utf8(&text)?)?;
    let ticks = take.ticks().saturating_sub(world.tick());
    tracing::info!(checkpoint = newest.tick, ticks, commands = take.commands().len(), "going on from a checkpoint");
    world.play(take)?;
    world.step(ticks)?;
    world.play(Take::default())?;
    // The world has recorded what it played, and the database has all of that already.
    world.take_commands();
    Ok(())
}
