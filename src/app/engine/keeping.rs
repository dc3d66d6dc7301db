//! A kiosk's checkpoints: going on from the last, and taking the next.

use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Instant;

use crate::app::kiosk::Kiosk;
use crate::app::messages::SharedStatus;
use crate::app::run::Run;
use crate::gpu::block_on;
use crate::{Error, Result};

/// One engine's part in keeping a kiosk's checkpoint.
pub(super) struct Keeper {
    kiosk: Arc<Kiosk>,
    shared: SharedStatus,
    taken_at: Instant,
    /// The thread that finishes and writes the last checkpoint.
    saving: Option<JoinHandle<()>>,
}

impl Keeper {
    /// Takes `run` to the kiosk's last checkpoint, if there is one and it fits the scene.
    pub(super) fn resume(kiosk: Arc<Kiosk>, run: &mut Run, shared: &SharedStatus) -> Result<Self> {
        if let Some(checkpoint) = kiosk.latest() {
            match run.go_on_from(checkpoint) {
                Ok(()) => shared.warn("the piece goes on from its last checkpoint"),
                Err(error @ Error::Input(_)) => shared.warn(format!("the piece starts afresh: {error}")),
                Err(error) => return Err(error),
            }
        }
        Ok(Self { kiosk, shared: shared.clone(), taken_at: Instant::now(), saving: None })
    }

    /// Begins a checkpoint if one is due, and the last has been written.
    pub(super) fn save_if_due(&mut self, run: &mut Run) -> Result<()> {
        let is_due = self.taken_at.elapsed() >= self.kiosk.interval;
        if is_due && self.saving.as_ref().is_none_or(JoinHandle::is_finished) { self.save(run) } else { Ok(()) }
    }

    /// Begins a checkpoint. It has no trails, which would be most of its bytes.
    pub(super) fn save(&mut self, run: &mut Run) -> Result<()> {
        self.wait();
        let pending = block_on(run.world.begin_capture())?;
        let kiosk = self.kiosk.clone();
        let shared = self.shared.clone();
        self.taken_at = Instant::now();
        self.saving = Some(thread::spawn(move || {
            if let Err(error) = pending.wait().and_then(|checkpoint| kiosk.keep(checkpoint)) {
                shared.warn(format!("a checkpoint was not saved: {error}"));
            }
        }));
        Ok(())
    }

    fn wait(&mut self) {
        if let Some(saving) = self.saving.take() {
            _ = saving.join();
        }
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        self.wait();
    }
}
