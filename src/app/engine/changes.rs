//! Taking up a changed scene: by commands if that will do, and else with a new world.

use std::sync::Arc;
use std::time::Instant;

use super::Engine;
use crate::app::document::{Document, Reloaded};
use crate::app::run::Run;
use crate::app::speaker::Speaker;
use crate::{Command, Result, Scene, Value};

impl Engine {
    pub(super) fn edit(&mut self, path: String, value: Value) -> Result<()> {
        let mut document = self.document.clone();
        document.edit(&path, value.clone())?;
        let taken_up = self.take_up(document.clone(), Some(vec![(path, value)]));
        if self.device.is_lost() {
            // It was no fault of the edit's, which is to be rescued with the rest.
            self.document = document;
        }
        taken_up
    }

    /// Goes on with `changes` as commands if it can, and else builds the world again.
    fn take_up(&mut self, document: Document, changes: Option<Vec<(String, Value)>>) -> Result<()> {
        match changes.is_some_and(|changes| changes.is_empty() || self.run.apply(Command::Set(changes)).is_ok()) {
            true => self.document = document,
            false => self.rebuild(document)?,
        }
        self.board.post(|status| status.error = None);
        Ok(())
    }

    /// If this fails, the run goes on as it was.
    pub(super) fn rebuild(&mut self, document: Document) -> Result<()> {
        self.board.post(|status| status.busy = Some("Building"));
        let build =
            |scene: Scene| Run::new(scene, self.device.clone(), self.run.view.size(), self.record.clone(), None);
        let built = document.scene().and_then(build);
        self.board.post(|status| status.busy = None);
        let mut old = std::mem::replace(&mut self.run, built?);
        self.run.take_error = old.recorder.flush(&old.timeline, true).err();
        (self.document, self.goal, self.owed, self.behind, self.held) = (document, None, 0.0, false, Vec::new());
        self.viewport.forget_world();
        self.announce();
        Ok(())
    }

    pub(super) fn announce(&mut self) {
        let info = Arc::new(self.run.info());
        if self.speaker.is_none() && !self.mute && !info.waveform.is_empty() {
            self.speaker = Some(Speaker::new(self.board.clone()));
        }
        (self.stale, self.reckoned, self.chores) = (true, Instant::now(), (Instant::now(), 0));
        self.board.post(|status| status.info = info);
    }

    pub(super) fn reload(&mut self) -> Result<()> {
        let Some(Reloaded { document, assets_changed }) = self.document.reload()? else { return Ok(()) };
        self.behind |= assets_changed;
        let changes = document.scene()?.changes_from(&self.document.scene()?).filter(|_| !self.behind);
        self.take_up(document, changes)?;
        self.stale = true;
        self.board.notify("Reloaded");
        Ok(())
    }
}
