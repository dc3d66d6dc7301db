//! Keeping time.

use std::time::{Duration, Instant};

use super::{Engine, milliseconds};
use crate::{Command, Result, Value};

/// The longest that it steps before it draws, and looks for orders.
const BURST: Duration = Duration::from_millis(25);
/// The same, while it winds to another tick.
const WINDING_BURST: Duration = Duration::from_millis(200);

impl Engine {
    fn tick(&mut self) -> Result<()> {
        let (began, run) = (Instant::now(), &mut self.run);
        let listens = !run.is_in_the_past() && (self.each_tick.is_some() || !run.world.pointer_paths().is_empty());
        let pointer = self.pointer.filter(|_| listens).map(|point| Value::from(point.to_array()));
        if let Some(pointer) =
            pointer.filter(|pointer| run.world.get("world.pointer").is_ok_and(|last| last != *pointer))
        {
            run.apply(Command::Set(vec![("world.pointer".into(), pointer)]))?;
        }
        self.viewport.aim(&mut run.view, &mut run.world)?;
        run.tick(self.each_tick.as_mut())?;
        self.stale = true;
        let status = &mut *self.board.read();
        status.tick_ms += (milliseconds(began) - status.tick_ms) * 0.2;
        Ok(())
    }

    /// Runs the ticks that are due. Those that there is no time for are forgotten, so time slows and never races.
    pub(super) fn advance(&mut self, rate: f64) -> Result<()> {
        let began = Instant::now();
        self.owed += rate * (began - std::mem::replace(&mut self.reckoned, began)).as_secs_f64();
        if let Some(goal) = self.goal {
            self.run.restore_near(goal, false)?;
            while self.run.world.tick() < goal && began.elapsed() < WINDING_BURST {
                self.tick()?;
            }
            (self.goal, self.stale) = (Some(goal).filter(|&goal| self.run.world.tick() < goal), true);
        }
        if self.paused || self.goal.is_some() {
            self.owed = 0.0;
            return self.run.catch_up();
        }
        while self.owed >= 1.0 && began.elapsed() < BURST {
            self.tick()?;
            self.owed -= 1.0;
            self.speaker.iter().for_each(|speaker| speaker.play(&self.run.world, self.speed));
        }
        self.owed = self.owed.min(1.0 + rate * BURST.as_secs_f64());
        Ok(())
    }
}
