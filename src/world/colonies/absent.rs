//! What stands in for colonies in a build without them. A scene that has any is refused before this is reached.

use super::backend::Backend;
use super::running::World;
use super::stats::ColonyStats;
use crate::error::Result;
use crate::record::{Reader, Writer};
use crate::scene::Resolved;

#[derive(Default)]
pub(crate) struct Colonies {
    pub(super) painted: bool,
}

pub(super) struct SavedColonies;

impl Colonies {
    pub(super) fn check(_: &Resolved) -> Result<()> {
        Ok(())
    }

    pub(super) fn bytes(_: &Resolved, _: bool) -> Vec<(String, Vec<u64>)> {
        Vec::new()
    }

    pub(super) fn new(_: &Resolved, _: &mut Backend, _: &[u8]) -> Result<Self> {
        Ok(Self::default())
    }

    pub(super) fn state(&self, _: &mut Backend) -> Result<Vec<Vec<u32>>> {
        Ok(Vec::new())
    }

    pub(super) fn save(&self, _: &mut Backend, _: &mut Writer) -> Result<()> {
        Ok(())
    }

    pub(super) fn decode(&self, _: &mut Backend, _: &mut Reader) -> Result<SavedColonies> {
        Ok(SavedColonies)
    }

    pub(super) fn restore(&mut self, _: &mut Backend, _: SavedColonies, _: u64) -> Result<()> {
        Ok(())
    }
}

impl World {
    pub(super) fn step_colonies(&mut self) -> Result<()> {
        Ok(())
    }

    pub(super) fn command_colonies(&mut self, _: &crate::Command) -> Result<()> {
        Ok(())
    }

    #[cfg(feature = "export")]
    pub(super) fn trace_colonies(&mut self, _: u32) -> Result<Vec<super::Crowd>> {
        Ok(Vec::new())
    }

    pub(super) fn follow_tank(&mut self, _: f64) {}

    pub(super) fn colony_difference(&mut self, _: &mut World) -> Result<Option<String>> {
        Ok(None)
    }

    pub(super) fn colony_stats(&mut self) -> Result<ColonyStats> {
        Ok(ColonyStats::default())
    }
}
