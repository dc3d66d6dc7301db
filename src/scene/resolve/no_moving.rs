//! Stands in for `moving.rs` in a build without the feature `masks`, where no mask can move.

use super::limits::Checked;
use super::resolved::Resolved;
use crate::error::{Diagnostic, Result};
use crate::scene::assets::files::Loader;
use crate::scene::assets::mask_image::{MaskImage, Stage};
use crate::scene::schema::table::Table;
use crate::scene::tables::mask::MaskSettings;
use crate::scene::timeline::command::Command;
use crate::scene::timeline::pixels::Pixels;

fn unavailable() -> Diagnostic {
    Diagnostic::new("a mask that moves needs the feature `masks`, which this build of throng lacks")
}

#[derive(Clone)]
pub(crate) enum Playback {}

impl Playback {
    pub(crate) fn new(
        _: &Table,
        _: &MaskSettings,
        _: Stage,
        _: u32,
        _: &mut Loader,
    ) -> Result<(Self, MaskImage), Diagnostic> {
        Err(unavailable())
    }

    pub(crate) fn bytes(&self) -> u64 {
        match *self {}
    }
}

impl Resolved {
    pub(crate) fn follow_footage(&mut self, _: i64) -> Result<bool, Diagnostic> {
        Ok(false)
    }

    pub(super) fn check_live_mask(&self, _: &str) -> Checked {
        Err(unavailable())
    }

    pub(crate) fn fitted(&self, _: &str, _: &Pixels) -> Result<Pixels> {
        Err(unavailable().into())
    }

    pub(crate) fn show(&mut self, _: &str, _: &Pixels) -> Result<()> {
        Err(unavailable().into())
    }

    pub(crate) fn live_pictures(&self) -> Vec<Command> {
        Vec::new()
    }
}
