//! Running ticks: in step with real time, or as fast as possible for a seek.

use std::time::{Duration, Instant};

use super::Engine;
use crate::app::equipment::locked;
use crate::app::orbit::point_of;
use crate::app::timing::{add_sample, milliseconds_since};
use crate::{Command, Result, Value};

/// The longest that the engine plays before it draws, and looks for requests.
const PLAY_BURST: Duration = Duration::from_millis(25);
/// The longest that the engine seeks before it draws, and looks for requests.
const SEEK_BURST: Duration = Duration::from_millis(200);

impl Engine {
    /// Runs the ticks that are due. Those that there is no time for are dropped, so time slows and never races.
    pub(super) fn advance(&mut self, ticks_per_second: f64) -> Result<()> {
        let began = Instant::now();
        self.ticks_due += ticks_per_second * (began - self.clock_read_at).as_secs_f64();
        self.clock_read_at = began;
        if let Some(target) = self.seek_target {
            self.run.restore_if_nearer(target)?;
            while self.run.world.tick() < target && began.elapsed() < SEEK_BURST {
                self.tick()?;
            }
            if self.run.world.tick() >= target {
                self.seek_target = None;
            }
            self.needs_publish = true;
        }
        if self.paused || self.seek_target.is_some() {
            self.ticks_due = 0.0;
            return self.run.catch_up();
        }
        while self.ticks_due >= 1.0 && began.elapsed() < PLAY_BURST {
            self.tick()?;
            self.ticks_due -= 1.0;
            if let Some(speaker) = &self.speaker {
                speaker.play(&self.run.world, self.speed);
            }
        }
        let max_backlog = 1.0 + ticks_per_second * PLAY_BURST.as_secs_f64();
        self.ticks_due = self.ticks_due.min(max_backlog);
        Ok(())
    }

    fn tick(&mut self) -> Result<()> {
        let began = Instant::now();
        self.take_messages();
        self.take_pictures_and_sound()?;
        self.update_pointer()?;
        self.viewport.aim(&mut self.run.view, &mut self.run.world)?;
        self.run.tick(self.each_tick.as_deref().map(locked).as_deref_mut())?;
        self.needs_publish = true;
        add_sample(&mut self.shared.lock().tick_ms, milliseconds_since(began));
        Ok(())
    }

    /// Sets `world.pointer` if the pointer has moved and anything can read it. In the past it does nothing, since a
    /// command there would discard the rest of the take.
    fn update_pointer(&mut self) -> Result<()> {
        let Some(point) = self.pointer else { return Ok(()) };
        if self.run.is_in_the_past() {
            return Ok(());
        }
        let is_read = self.each_tick.is_some() || !self.run.world.pointer_paths().is_empty();
        let pointer = Value::from(point_of(&self.run.view, &self.run.world, point));
        if is_read && self.run.world.get("world.pointer").is_ok_and(|last| last != pointer) {
            self.run.apply(Command::Set(vec![("world.pointer".into(), pointer)]))?;
        }
        Ok(())
    }
}
