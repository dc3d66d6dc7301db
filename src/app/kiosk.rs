//! What a kiosk keeps from one engine to the next, and from one run of the program to the next: its last checkpoint.

use std::fs::File;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::equipment::locked;
use super::messages::SharedStatus;
use crate::export::try_outputs;
use crate::{Checkpoint, Error, Result};

const INTERVALS: std::ops::RangeInclusive<f64> = 0.25..=86_400.0;

/// The setters on `Player` describe each field.
#[derive(Clone)]
pub(super) struct KioskOptions {
    pub is_on: bool,
    pub monitor: Option<String>,
    pub checkpoint: Option<PathBuf>,
    pub checkpoint_every: f64,
}

impl Default for KioskOptions {
    fn default() -> Self {
        Self { is_on: false, monitor: None, checkpoint: None, checkpoint_every: 30.0 }
    }
}

pub(super) struct Kiosk {
    /// The time between checkpoints.
    pub interval: Duration,
    file: Option<PathBuf>,
    latest: Mutex<Option<Arc<Checkpoint>>>,
}

impl Kiosk {
    /// Reads any checkpoint's file. A damaged one gets a warning. A file that is something else is refused, since it would
    /// be written over.
    pub(super) fn open(options: &KioskOptions, shared: &SharedStatus) -> Result<Self> {
        let seconds = options.checkpoint_every;
        if !INTERVALS.contains(&seconds) {
            let (least, most) = INTERVALS.into_inner();
            return Err(Error::input(format!(
                "checkpoints are {seconds} seconds apart, but must be from {least} to {most}"
            )));
        }
        let mut latest = None;
        if let Some(path) = &options.checkpoint {
            try_outputs(std::slice::from_ref(path), &[])?;
            let is_empty = path.metadata().map_or(true, |metadata| metadata.is_file() && metadata.len() == 0);
            if !is_empty {
                if !path.is_file() || !File::open(path).is_ok_and(Checkpoint::starts) {
                    return Err(Error::input(format!("{} is no checkpoint, and is left alone", path.display())));
                }
                match Checkpoint::load(path) {
                    Ok(checkpoint) => latest = Some(Arc::new(checkpoint)),
                    Err(error) => shared.warn(format!("the piece starts afresh: {error}")),
                }
            }
        }
        Ok(Self { interval: Duration::from_secs_f64(seconds), file: options.checkpoint.clone(), latest: latest.into() })
    }

    pub(super) fn latest(&self) -> Option<Arc<Checkpoint>> {
        locked(&self.latest).clone()
    }

    /// Makes `checkpoint` the one to go on from, and writes it to the file if there is one.
    pub(super) fn keep(&self, checkpoint: Checkpoint) -> Result<()> {
        let checkpoint = Arc::new(checkpoint);
        *locked(&self.latest) = Some(checkpoint.clone());
        self.file.as_ref().map_or(Ok(()), |path| checkpoint.save(path))
    }
}
