//! The commands that are due as a tick begins.

use std::collections::BTreeMap;
use std::vec;

use super::running::World;
use crate::error::Result;
use crate::scene::{Command, Kind};
use crate::systems::flock::AgentRecord;

/// Consecutive spawns into one flock. Finding free ids and placing agents each pass over the whole flock, so they share
/// those passes.
struct Births {
    free_ids: vec::IntoIter<u32>,
    records: Vec<AgentRecord>,
}

/// The flock whose agents a command removes or places.
fn edited_flock(command: &Command) -> Option<&str> {
    match command {
        Command::SetAgents(flock, _) | Command::RemoveNearest(flock, _) | Command::RemoveIn(flock, _) => Some(flock),
        _ => None,
    }
}

/// How many agents `commands` spawn into `flock` before any of them edits it in another way.
fn spawns_ahead(commands: &[&Command], flock: &str) -> u32 {
    let count = |command: &&Command| match command {
        Command::Spawn(name, _, count) if name == flock => *count,
        _ => 0,
    };
    commands.iter().take_while(|command| edited_flock(command) != Some(flock)).map(count).fold(0, u32::saturating_add)
}

impl World {
    /// A take's commands come first, as they did when a person gave them between ticks.
    pub(super) async fn run_commands(&mut self) -> Result<()> {
        let Some(tick) = self.clock.checked_sub(self.preroll) else { return Ok(()) };
        let take = self.take.clone();
        let events = self.scene.events.clone();
        let played = &take.commands()[take.commands().partition_point(|(at, _)| *at < tick)..];
        let played = &played[..played.partition_point(|(at, _)| *at == tick)];
        let due = &events[events.partition_point(|event| event.tick < tick)..];
        let due = &due[..due.partition_point(|event| event.tick == tick)];
        let commands: Vec<&Command> =
            played.iter().map(|(_, command)| command).chain(due.iter().map(|event| &event.command)).collect();

        let mut waiting = BTreeMap::new();
        let mut outcome = Ok(());
        for next in 0..commands.len() {
            outcome = self.run_first(&commands[next..], &mut waiting).await;
            if outcome.is_err() {
                break;
            }
            if let Some((_, command)) = played.get(next) {
                self.record(tick, command.clone());
            }
        }
        let (systems, mut context) = self.split();
        for (flock, births) in waiting {
            systems.flocks.place_newborn(&mut context, flock, &births.records).await?;
        }
        outcome
    }

    /// Runs the first of `commands`. The agents of a spawn are left `waiting`, by flock.
    async fn run_first(&mut self, commands: &[&Command], waiting: &mut BTreeMap<usize, Births>) -> Result<()> {
        let command = commands[0];
        let tick = self.signed_tick();
        self.scene.accept_due(command, tick, &mut |scene, table| self.systems.routes.state.check_goal(scene, table))?;
        let (systems, mut context) = self.split();
        let flocks = &mut systems.flocks;
        if let Command::Spawn(name, area, count) = command {
            let flock = context.scene.index(Kind::Flock, name)?;
            let mut births = match waiting.remove(&flock) {
                Some(births) => births,
                None => {
                    let free_ids = flocks.free_ids(context.backend, flock, spawns_ahead(commands, name)).await?;
                    Births { free_ids: free_ids.into_iter(), records: Vec::new() }
                }
            };
            let ids: Vec<u32> = births.free_ids.by_ref().take(*count as usize).collect();
            births.records.extend(flocks.newborn(&context, flock, area, &ids));
            waiting.insert(flock, births);
            return Ok(());
        }
        if let Some(name) = edited_flock(command) {
            let flock = context.scene.index(Kind::Flock, name)?;
            if let Some(births) = waiting.remove(&flock) {
                flocks.place_newborn(&mut context, flock, &births.records).await?;
            }
        }
        self.carry_out(command).await
    }
}
