//! Applying a changed scene: by commands if that will do, and else with a new world.

use std::sync::Arc;
use std::time::Instant;

use super::Engine;
use crate::app::document::{Document, Reloaded};
use crate::app::run::{History, Run};
use crate::app::speaker::Speaker;
use crate::{Command, Result, Value};

impl Engine {
    /// Sets a parameter in the document and in the world.
    pub(super) fn edit(&mut self, path: String, value: Value) -> Result<()> {
        let mut document = self.document.clone();
        document.edit(&path, value.clone())?;
        let outcome = self.switch_to(document.clone(), Some(vec![(path, value)]));
        if self.device.is_lost() {
            // The edit was not at fault, so `save_work` must save it with the rest.
            self.document = document;
        }
        outcome
    }

    /// Sets a parameter's keyframes in the document, and winds a new run of that to the present tick. So the window shows
    /// what a render of the saved scene will.
    pub(super) fn edit_keyframes(&mut self, path: &str, curve: Value) -> Result<()> {
        let tick = self.run.world.tick();
        let mut document = self.document.clone();
        document.edit(path, curve)?;
        self.switch_to(document, None)?;
        self.seek_target = Some(tick);
        Ok(())
    }

    /// Reloads the scene, if any of its files has changed.
    pub(super) fn reload(&mut self) -> Result<()> {
        let Some(Reloaded { document, assets_changed }) = self.document.reload()? else { return Ok(()) };
        self.needs_rebuild |= assets_changed;
        let changes = document.scene()?.changes_from(&self.document.scene()?);
        self.switch_to(document, if self.needs_rebuild { None } else { changes })?;
        self.needs_publish = true;
        self.shared.notify("Reloaded");
        Ok(())
    }

    /// Makes `document` the current one. The run goes on if the world accepts `live_changes` as a command. If it does
    /// not, or they are `None`, the world is rebuilt.
    fn switch_to(&mut self, document: Document, live_changes: Option<Vec<(String, Value)>>) -> Result<()> {
        let is_applied = match live_changes {
            Some(changes) => changes.is_empty() || self.run.apply(Command::Set(changes)).is_ok(),
            None => false,
        };
        if is_applied {
            self.document = document;
        } else {
            self.rebuild(document)?;
        }
        self.shared.update(|status| status.error = None);
        Ok(())
    }

    /// Starts a new run of `document`. If that fails, the old run goes on as it was.
    pub(super) fn rebuild(&mut self, document: Document) -> Result<()> {
        self.shared.update(|status| status.busy = Some("Building"));
        let built = self.new_run(&document);
        self.shared.update(|status| status.busy = None);
        let mut old_run = std::mem::replace(&mut self.run, built?);
        self.run.take_error = old_run.flush_take().err();
        self.document = document;
        self.seek_target = None;
        self.ticks_due = 0.0;
        self.needs_rebuild = false;
        self.values_before_hold.clear();
        self.pictures_seen.fill(0);
        self.viewport.forget_world();
        self.announce_world();
        Ok(())
    }

    fn new_run(&self, document: &Document) -> Result<Run> {
        let prepared = document.scene()?.prepare()?;
        Run::new(prepared, self.device.clone(), self.run.view.size(), self.take_path.clone(), None, History::Whole)
    }

    /// Tells the window about a new world, restarts the clocks, and starts the speaker if there is sound for it.
    pub(super) fn announce_world(&mut self) {
        let info = Arc::new(self.run.info());
        if self.speaker.is_none() && !self.mute && !info.waveform.is_empty() {
            self.speaker = Some(Speaker::new(self.shared.clone()));
        }
        self.needs_publish = true;
        self.clock_read_at = Instant::now();
        self.housekeeping_at = Instant::now();
        self.housekeeping_tick = self.run.world.tick();
        self.shared.update(|status| status.info = info);
    }
}
