//! Whether an export's recipe would make its frames again, given the commands that its world and checkpoint hold.

use std::ops::Range;

use super::options::Export;
use crate::error::{Diagnostic, Result};
use crate::scene::{Command, Take};
use crate::world::{Checkpoint, World};

/// Returns the tick of the first command in which two runs differ.
fn first_difference(ours: &[(u64, Command)], theirs: &[(u64, Command)]) -> Option<u64> {
    // A checkpoint holds its commands as text, in which 2 and 2.0 are one.
    let line = |(tick, command): &(u64, Command)| Take::line(*tick, Some(command));
    let same =
        ours.iter().zip(theirs).take_while(|(ours, theirs)| ours == theirs || line(ours) == line(theirs)).count();
    let differing = [ours.get(same), theirs.get(same)];
    differing.into_iter().flatten().map(|(tick, _)| *tick).min()
}

/// Returns the indices in the world's take of the commands on the checkpoint's own tick that the checkpoint has had
/// already. One that an export saves has had none, but one that a program makes between commands can have.
pub(super) fn already_played(world: &World, checkpoint: &Checkpoint) -> Result<Range<usize>> {
    let tick = checkpoint.tick();
    let count_on_tick = |commands: &[(u64, Command)]| commands.iter().filter(|(at, _)| *at == tick).count();
    let take = world.take.commands();
    let played = count_on_tick(checkpoint.head()?.commands.commands()).saturating_sub(count_on_tick(&world.commands));
    let first = take.partition_point(|(at, _)| *at < tick);
    Ok(first..first + played.min(count_on_tick(take)))
}

/// Returns why the export's recipe would not make its frames, if it would not. A checkpoint of another take is refused.
///
/// `first_clock` is what the world's clock will read at the first frame.
pub(super) fn recipe_gap(export: &Export, world: &World, first_clock: u64) -> Result<Option<&'static str>> {
    if !world.has_whole_record {
        return Ok(Some("the world's commands have been taken"));
    }
    let Some(checkpoint) = &export.start_checkpoint else { return Ok(None) };
    let head = checkpoint.head()?;
    if !head.has_whole_record {
        return Ok(Some("the checkpoint does not hold all of its commands"));
    }
    let on_its_tick = already_played(world, checkpoint)?;
    let applied = world.commands.iter().filter(|(tick, _)| *tick <= checkpoint.tick());
    let played = world.take.commands()[..on_its_tick.end].iter().filter(|(tick, _)| *tick >= world.tick());
    let ours: Vec<_> = applied.chain(played).cloned().collect();
    if let Some(tick) = first_difference(&ours, head.commands.commands()) {
        if world.commands.is_empty() && *world.take == Take::default() {
            return Ok(Some("the checkpoint comes of commands that this world is not playing"));
        }
        let refusal = Diagnostic::new(format!("the checkpoint is of another take: they differ at tick {tick}"));
        return Err(refusal.with_help("give the take that it was made with, or make the checkpoint again").into());
    }
    if !on_its_tick.is_empty() && first_clock == head.clock {
        return Ok(Some("the first frame shows commands that the take has only after it"));
    }
    let has_trails = world.scene.look.trail > 0.0 || world.may_change("look.trail");
    let lacks_trails = has_trails && checkpoint.lacks_trails();
    Ok(lacks_trails.then_some("the checkpoint has no trails, and they start from nothing"))
}
