//! The commands that are due as a tick begins.

use std::collections::BTreeMap;
use std::vec;

use super::running::World;
use crate::error::Result;
use crate::scene::{Command, Kind};
use crate::systems::flock::AgentRecord;

/// A batch of consecutive spawns into one flock. Finding free ids and placing agents each take a pass over the whole
/// flock, so the batch does each only once.
struct PendingSpawns {
    /// The ids set aside for the spawns still to come, in ascending order.
    free_ids: vec::IntoIter<u32>,
    /// The agents that have been made, and not yet placed.
    records: Vec<AgentRecord>,
}

/// Whether `command` removes, moves or kicks the agents of the flock of this name.
fn edits_flock(command: &Command, flock: &str) -> bool {
    match command {
        Command::SetAgents(name, _) | Command::RemoveNearest(name, _) | Command::RemoveIn(name, _) => name == flock,
        Command::Impulse(impulse) => impulse.acts_on(flock),
        _ => false,
    }
}

/// Returns how many agents `commands` spawn into `flock` before any of them edits it in another way.
fn spawns_ahead(commands: &[&Command], flock: &str) -> u32 {
    let mut total = 0u32;
    for command in commands.iter().take_while(|command| !edits_flock(command, flock)) {
        if let Command::Spawn(name, _, count) = command
            && name == flock
        {
            total = total.saturating_add(*count);
        }
    }
    total
}

/// Returns those of `items`, which are in order of tick, that are at `tick`.
fn at_tick<T>(items: &[T], tick: u64, tick_of: impl Fn(&T) -> u64) -> &[T] {
    let first = items.partition_point(|item| tick_of(item) < tick);
    let count = items[first..].partition_point(|item| tick_of(item) == tick);
    &items[first..first + count]
}

impl World {
    /// Runs the commands of the take and the scene's events that are due now. The take's come first, as they did when a
    /// person gave them between ticks.
    pub(super) async fn run_commands(&mut self) -> Result<()> {
        let take = self.take.clone();
        let events = self.scene.events.clone();
        let tick = self.tick();
        let has_begun = self.clock >= self.preroll;
        let played = if has_begun { at_tick(take.commands(), tick, |(at, _)| *at) } else { &[] };
        let due = match self.scene.timing.loop_ticks {
            // A loop's events come round in every lap, those of the preroll too.
            Some(_) => at_tick(&events, self.scene.repeating_tick(self.clock), |event| event.tick),
            None if has_begun => at_tick(&events, tick, |event| event.tick),
            None => &[],
        };
        let commands: Vec<&Command> =
            played.iter().map(|(_, command)| command).chain(due.iter().map(|event| &event.command)).collect();

        let mut pending = BTreeMap::new();
        let mut outcome = Ok(());
        for next in 0..commands.len() {
            outcome = self.run_first(&commands[next..], &mut pending).await;
            if outcome.is_err() {
                break;
            }
            if let Some((_, command)) = played.get(next) {
                self.record(tick, command.clone());
            }
        }
        let (systems, mut context) = self.split();
        for (flock, spawns) in pending {
            systems.flocks.place_newborn(&mut context, flock, &spawns.records).await?;
        }
        outcome
    }

    /// Runs the first of `commands`. A spawn only adds its agents to `pending`, under the index of their flock.
    async fn run_first(&mut self, commands: &[&Command], pending: &mut BTreeMap<usize, PendingSpawns>) -> Result<()> {
        let command = commands[0];
        let tick = self.signed_tick();
        self.scene.accept_due(command, tick, &mut |scene, table| self.systems.routes.state.check_goal(scene, table))?;
        let (systems, mut context) = self.split();
        let flocks = &mut systems.flocks;
        if let Command::Spawn(name, area, count) = command
            && !context.scene.world.is_3d()
        {
            let flock = context.scene.index(Kind::Flock, name)?;
            let mut spawns = match pending.remove(&flock) {
                Some(spawns) => spawns,
                None => {
                    let free_ids = flocks.free_ids(context.backend, flock, spawns_ahead(commands, name)).await?;
                    PendingSpawns { free_ids: free_ids.into_iter(), records: Vec::new() }
                }
            };
            let ids: Vec<u32> = spawns.free_ids.by_ref().take(*count as usize).collect();
            spawns.records.extend(flocks.newborn(&context, flock, area, &ids));
            pending.insert(flock, spawns);
            return Ok(());
        }
        let scene = context.scene;
        let edited: Vec<_> =
            pending.extract_if(.., |&flock, _| edits_flock(command, &scene.flocks[flock].name)).collect();
        for (flock, spawns) in edited {
            flocks.place_newborn(&mut context, flock, &spawns.records).await?;
        }
        self.execute(command).await
    }
}
