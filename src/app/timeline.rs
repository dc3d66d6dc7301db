//! The commands of a run, and the checkpoints that it can be wound back to, in bounded memory.

use crate::{Checkpoint, Command};

struct Stop {
    checkpoint: Checkpoint,
    /// How many commands had been applied.
    applied: usize,
}

pub(super) struct Timeline {
    pub commands: Vec<(u64, Command)>,
    /// How many of them the world has had. The rest are its future.
    pub applied: usize,
    pub furthest: u64,
    /// In order, from tick 0. Each is from before the commands of its tick.
    stops: Vec<Stop>,
    /// Ticks between them. It doubles whenever they outgrow `most_bytes`.
    spacing: u64,
    most_bytes: usize,
}

impl Timeline {
    pub(super) fn new(spacing: u64, most_bytes: usize) -> Self {
        Self { commands: Vec::new(), applied: 0, furthest: 0, stops: Vec::new(), spacing, most_bytes }
    }

    pub(super) fn wants_stop(&self, tick: u64) -> bool {
        tick.is_multiple_of(self.spacing) && self.stops.last().is_none_or(|stop| stop.checkpoint.tick() < tick)
    }

    /// `applied` is how many commands the checkpoint has had. The first is always kept, however large.
    pub(super) fn add_stop(&mut self, checkpoint: Checkpoint, applied: usize) {
        self.stops.push(Stop { checkpoint, applied });
        while self.stops.len() > 1
            && self.stops.iter().map(|stop| stop.checkpoint.bytes()).sum::<usize>() > self.most_bytes
        {
            self.spacing *= 2;
            self.stops.retain(|stop| stop.checkpoint.tick().is_multiple_of(self.spacing));
        }
    }

    /// The last checkpoint up to `tick`, and how many commands it has had.
    pub(super) fn stop_before(&self, tick: u64) -> Option<(&Checkpoint, usize)> {
        self.stops.iter().rfind(|stop| stop.checkpoint.tick() <= tick).map(|stop| (&stop.checkpoint, stop.applied))
    }

    /// The next command, if it is of this tick; it then counts as applied.
    pub(super) fn next_due(&mut self, tick: u64) -> Option<Command> {
        let (_, command) = self.commands.get(self.applied).filter(|(at, _)| *at <= tick)?;
        self.applied += 1;
        Some(command.clone())
    }

    /// Adds a command that the world has had at `tick`, in place of whatever future there was. Returns whether there
    /// was one.
    pub(super) fn push(&mut self, tick: u64, command: Command) -> bool {
        let branches = tick < self.furthest;
        self.commands.truncate(self.applied);
        self.commands.push((tick, command));
        self.stops.retain(|stop| stop.checkpoint.tick() <= tick);
        (self.applied, self.furthest) = (self.commands.len(), tick);
        branches
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Device, Flock, Scene, World};

    #[test]
    fn checkpoints_thin_out_evenly_to_stay_within_their_memory() {
        let mut world = World::on(&Scene::new([99, 99]).flock("a", Flock::new(50)), Device::cpu()).unwrap();
        let most = 21 * world.checkpoint().unwrap().bytes() / 2;
        let mut timeline = Timeline::new(2, most);
        for tick in 0..500 {
            if timeline.wants_stop(tick) {
                timeline.add_stop(world.checkpoint().unwrap(), 0);
            }
            assert!(timeline.stops.iter().map(|stop| stop.checkpoint.bytes()).sum::<usize>() <= most);
            world.step(1).unwrap();
        }
        assert_eq!([0, 63, 64, 499].map(|tick| timeline.stop_before(tick).unwrap().0.tick()), [0, 0, 64, 448]);
    }
}
