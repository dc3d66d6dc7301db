//! The commands of a run, and the checkpoints that it can seek back to, in bounded memory.

use crate::{Checkpoint, Command};

/// A checkpoint, with its place among the timeline's commands.
pub(super) struct RestorePoint {
    /// The state before the commands of its tick.
    pub checkpoint: Checkpoint,
    /// How many of the timeline's commands had been applied.
    pub applied: usize,
}

pub(super) struct Timeline {
    /// Every command with its tick, in order.
    pub commands: Vec<(u64, Command)>,
    /// How many of `commands` have been applied to the world. The rest are its future.
    pub applied: usize,
    /// The latest tick that the take reaches.
    pub furthest: u64,
    /// The checkpoints, in order from tick 0.
    restore_points: Vec<RestorePoint>,
    /// Ticks between checkpoints. It doubles whenever they outgrow `max_bytes`.
    spacing: u64,
    max_bytes: usize,
}

impl Timeline {
    pub(super) fn new(spacing: u64, max_bytes: usize) -> Self {
        Self { commands: Vec::new(), applied: 0, furthest: 0, restore_points: Vec::new(), spacing, max_bytes }
    }

    /// Drops the commands that have been applied, and every checkpoint. There is then no going back.
    pub(super) fn forget_past(&mut self) {
        self.commands.drain(..std::mem::take(&mut self.applied));
        self.restore_points.clear();
    }

    /// Returns whether a checkpoint belongs at `tick`, and the timeline has none that late.
    pub(super) fn needs_checkpoint(&self, tick: u64) -> bool {
        tick.is_multiple_of(self.spacing) && self.restore_points.last().is_none_or(|last| last.checkpoint.tick() < tick)
    }

    /// Adds a checkpoint that was taken after `applied` commands, and thins the checkpoints until they fit. The first
    /// is always kept, however large.
    pub(super) fn add_checkpoint(&mut self, checkpoint: Checkpoint, applied: usize) {
        self.restore_points.push(RestorePoint { checkpoint, applied });
        while self.restore_points.len() > 1 && self.checkpoint_bytes() > self.max_bytes {
            self.spacing *= 2;
            self.restore_points.retain(|point| point.checkpoint.tick().is_multiple_of(self.spacing));
        }
    }

    fn checkpoint_bytes(&self) -> usize {
        self.restore_points.iter().map(|point| point.checkpoint.bytes()).sum()
    }

    /// Returns the last checkpoint at or before `tick`.
    pub(super) fn restore_point_for(&self, tick: u64) -> Option<&RestorePoint> {
        self.restore_points.iter().rfind(|point| point.checkpoint.tick() <= tick)
    }

    /// Returns the next command if it is due by `tick`, and counts it as applied.
    pub(super) fn next_due(&mut self, tick: u64) -> Option<Command> {
        let (_, command) = self.commands.get(self.applied).filter(|(due, _)| *due <= tick)?;
        self.applied += 1;
        Some(command.clone())
    }

    /// Adds a command that was applied at `tick`, and discards any future. Returns whether the take went beyond `tick`,
    /// so that this starts a new branch.
    pub(super) fn push(&mut self, tick: u64, command: Command) -> bool {
        let branches = tick < self.furthest;
        self.commands.truncate(self.applied);
        self.commands.push((tick, command));
        self.restore_points.retain(|point| point.checkpoint.tick() <= tick);
        self.applied = self.commands.len();
        self.furthest = tick;
        branches
    }

    /// Returns the whole seconds in which there is a command. Its cost grows with those, and hardly with the commands.
    pub(super) fn seconds_with_commands(&self, tick_rate: u64) -> Vec<u64> {
        let mut seconds = Vec::new();
        let mut rest = self.commands.as_slice();
        while let Some((tick, _)) = rest.first() {
            let second = tick / tick_rate;
            seconds.push(second);
            rest = &rest[rest.partition_point(|(tick, _)| tick / tick_rate <= second)..];
        }
        seconds
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Device, Flock, Scene, World};

    #[test]
    fn checkpoints_thin_out_evenly_to_stay_within_their_memory() {
        let mut world = World::on(&Scene::new([99, 99]).flock("a", Flock::new(50)), Device::cpu()).unwrap();
        let max_bytes = 21 * world.checkpoint().unwrap().bytes() / 2;
        let mut timeline = Timeline::new(2, max_bytes);
        for tick in 0..500 {
            if timeline.needs_checkpoint(tick) {
                timeline.add_checkpoint(world.checkpoint().unwrap(), 0);
            }
            assert!(timeline.checkpoint_bytes() <= max_bytes);
            world.step(1).unwrap();
        }
        let restored = [0, 63, 64, 499].map(|tick| timeline.restore_point_for(tick).unwrap().checkpoint.tick());
        assert_eq!(restored, [0, 0, 64, 448]);
    }
}
