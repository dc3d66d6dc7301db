//! A checkpoint on disk.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use super::output::write_whole;
use crate::error::{Error, Result};
use crate::world::Checkpoint;

impl Checkpoint {
    /// Writes the checkpoint to a file, which appears only when it is whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.save_with(path.as_ref(), &[])
    }

    /// Reads a file that [`save`](Self::save) wrote. A damaged one is refused.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self::load_with(path.as_ref())?.0)
    }

    /// Saves the checkpoint with a record of how far an export had got.
    pub(super) fn save_with(&self, path: &Path, resume_point: &[u8]) -> Result<()> {
        write_whole(path, |file| self.encode(file, resume_point))
    }

    /// Reads the checkpoint and the record that [`save_with`](Self::save_with) wrote.
    pub(super) fn load_with(path: &Path) -> Result<(Self, Vec<u8>)> {
        let name = format!("the checkpoint {}", path.display());
        let file = File::open(path).map_err(|error| Error::unreadable(format!("cannot read {name}: {error}")))?;
        Self::decode(BufReader::new(file), &name)
    }
}
