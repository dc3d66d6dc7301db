//! What the engine does a few times a second.

use std::time::Instant;

use super::{Engine, HOUSEKEEPING_INTERVAL};
use crate::Result;

/// The weight of each new measurement in the moving average of the pace.
const PACE_WEIGHT: f64 = 0.5;

impl Engine {
    /// Updates the telemetry, flushes the take, and reloads changed files, if it is time to.
    pub(super) fn do_housekeeping(&mut self, ticks_per_second: f64) -> Result<()> {
        if self.housekeeping_at.elapsed() < HOUSEKEEPING_INTERVAL {
            return Ok(());
        }
        self.update_telemetry(ticks_per_second)?;
        if let Err(error) = self.run.recorder.flush_if_due(&self.run.timeline) {
            self.run.fail_take(error);
        }
        // A kiosk does not reload, since its checkpoint is of the scene that it started with.
        if let Some(keeper) = &mut self.keeper {
            return keeper.save_if_due(&mut self.run);
        }
        // A reload waits for a seek. A changed value is a command, which belongs at the seek's target.
        if self.seek_target.is_none()
            && let Err(error) = self.reload()
        {
            self.shared.show_error(error);
        }
        Ok(())
    }

    /// Measures the pace since the last housekeeping, reads the stats if they show, and starts the next interval.
    fn update_telemetry(&mut self, ticks_per_second: f64) -> Result<()> {
        let tick = self.run.world.tick();
        let seconds_played = tick.saturating_sub(self.housekeeping_tick) as f64 / ticks_per_second;
        let pace = (seconds_played / self.housekeeping_at.elapsed().as_secs_f64()).min(1.0);
        let may_have_changed = self.needs_publish || tick != self.housekeeping_tick;
        let stats = if self.selection.stats && may_have_changed { Some(self.run.world.stats()?) } else { None };
        self.housekeeping_at = Instant::now();
        self.housekeeping_tick = tick;

        let mut status = self.shared.lock();
        status.pace = if self.paused { 1.0 } else { status.pace + (pace - status.pace) * PACE_WEIGHT };
        if stats.is_some() {
            status.stats = stats;
        }
        Ok(())
    }
}
