//! The files through which the machines of a split export work together. Each appears only when it is whole.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use crate::error::{Error, Result};
use crate::export::output::write_whole;
use crate::gpu::block_on;
use crate::scene::Value;
use crate::system::hash_in_order;
use crate::view::View;
use crate::world::{Digest, World};

/// How much of an export's signature names its folder.
const SIGNATURE_DIGITS: usize = 16;

/// What one machine found at one boundary between stretches.
#[derive(Clone)]
pub(super) struct Witness {
    /// The machine and its device.
    pub node: String,
    pub state: Digest,
    /// A hash of the trails.
    pub trails: Digest,
}

/// What a stretch found at its two ends.
pub(super) struct Report {
    pub first: Witness,
    pub last: Witness,
}

impl Witness {
    /// Looks at `world` alone, on the machine called `node`.
    pub(super) fn of_state(node: &str, world: &mut World) -> Result<Self> {
        Ok(Self { node: format!("{node} ({})", world.device().name()), state: world.digest()?, trails: 0.into() })
    }

    /// Looks at the trails of its `view` too.
    pub(super) fn of(node: &str, world: &mut World, view: &mut View) -> Result<Self> {
        Ok(Self { trails: block_on(view.trails_digest(world))?.into(), ..Self::of_state(node, world)? })
    }

    fn to_value(&self) -> Value {
        let Self { node, state, trails } = self;
        let entries = [("node", node.clone()), ("state", state.to_string()), ("trails", trails.to_string())];
        Value::table(entries.map(|(key, text)| (key, text.into())))
    }

    fn from_value(value: &Value) -> Option<Self> {
        let text = |key: &str| value.get(key)?.as_str();
        Some(Self {
            node: text("node")?.into(),
            state: text("state")?.parse().ok()?,
            trails: text("trails")?.parse().ok()?,
        })
    }

    pub(super) fn save(&self, path: &Path) -> Result<()> {
        save(path, &self.to_value())
    }

    pub(super) fn load(path: &Path) -> Option<Self> {
        Self::from_value(&load(path)?)
    }
}

impl Report {
    pub(super) fn save(&self, path: &Path) -> Result<()> {
        save(path, &Value::table([("first", self.first.to_value()), ("last", self.last.to_value())]))
    }

    pub(super) fn load(path: &Path) -> Option<Self> {
        let value = load(path)?;
        Some(Self { first: Witness::from_value(value.get("first")?)?, last: Witness::from_value(value.get("last")?)? })
    }
}

/// Writes a value as a line of TOML.
fn save(path: &Path, value: &Value) -> Result<()> {
    write_whole(path, |file| writeln!(file, "{value}"))
}

fn load(path: &Path) -> Option<Value> {
    fs::read_to_string(path).ok().map(|text| Value::parse(&text))
}

/// Makes an empty file, whose being there says something.
pub(super) fn mark(path: &Path) -> Result<()> {
    write_whole(path, |_| Ok(()))
}

/// Returns a hash of the length of each of `files`, and of when it was written. `None` if any is not there.
fn fingerprint(files: impl Iterator<Item = PathBuf>) -> Option<String> {
    let mut hash = 0;
    for file in files {
        let metadata = fs::metadata(file).ok()?;
        let written = metadata.modified().ok()?.duration_since(UNIX_EPOCH).unwrap_or_default();
        hash = hash_in_order([hash, metadata.len(), written.as_nanos() as u64]);
    }
    Some(Digest::from(hash).to_string())
}

/// Writes a *seal*: a file that says that `files` are finished, as they are now.
pub(super) fn seal(path: &Path, files: impl Iterator<Item = PathBuf>) -> Result<()> {
    write_whole(path, |file| file.write_all(fingerprint(files).unwrap_or_default().as_bytes()))
}

/// Returns whether there is a seal at `path`, and all of `files` are as they were when it was written.
pub(super) fn is_sealed(path: &Path, files: impl Iterator<Item = PathBuf>) -> bool {
    fs::read_to_string(path).is_ok_and(|sealed| fingerprint(files) == Some(sealed))
}

/// The folder that the machines share.
#[derive(Debug)]
pub(super) struct SharedFolder {
    /// The hidden folder beside the output.
    pub root: PathBuf,
    /// The folder in that for this very export. A machine that still works on an earlier one writes elsewhere.
    own: PathBuf,
}

impl SharedFolder {
    /// `signature` is a hash of all that decides the output.
    pub(super) fn new(root: PathBuf, signature: &str) -> Self {
        Self { own: root.join(&signature[..SIGNATURE_DIGITS]), root }
    }

    /// Returns the most stretches that the export was begun with, if it has been begun.
    pub(super) fn most_stretches(&self) -> Option<u32> {
        Some(load(&self.own.join("stretches"))?.as_f64()? as u32)
    }

    /// Deletes the work of any other export, and begins this one in at `most` so many stretches.
    pub(super) fn start_afresh(&self, most: u32) -> Result<()> {
        match fs::remove_dir_all(&self.root) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(Error::write(&self.root)(error)),
            _ => save(&self.own.join("stretches"), &most.into()),
        }
    }

    /// The checkpoint that a stretch starts from.
    pub(super) fn checkpoint(&self, stretch: usize) -> PathBuf {
        self.own.join(format!("stretch-{stretch}.check"))
    }

    /// The simulation's [`Witness`] of a boundary.
    pub(super) fn witness(&self, boundary: usize) -> PathBuf {
        self.own.join(format!("boundary-{boundary}.digest"))
    }

    /// The file that the simulation keeps changing while it runs.
    pub(super) fn heartbeat(&self) -> PathBuf {
        self.own.join("heartbeat")
    }

    /// The scratch folder of a stretch, in which its part of a film is left.
    pub(super) fn part(&self, stretch: usize) -> PathBuf {
        self.own.join(format!("stretch-{stretch}"))
    }

    /// The state of a stretch's sink after its last frame.
    pub(super) fn sink_state(&self, stretch: usize) -> PathBuf {
        self.part(stretch).join("sink")
    }

    /// A stretch's [`Witness`] of its first boundary, which is kept in case it resumes.
    pub(super) fn first_witness(&self, stretch: usize) -> PathBuf {
        self.part(stretch).join("first.digest")
    }

    /// The [`Report`] of a stretch that has been rendered.
    pub(super) fn report(&self, stretch: usize) -> PathBuf {
        self.own.join(format!("stretch-{stretch}.digests"))
    }

    /// The [`seal`] of the files that a stretch has left.
    pub(super) fn rendered(&self, stretch: usize) -> PathBuf {
        self.own.join(format!("stretch-{stretch}.seal"))
    }

    /// The mark of a stretch that must lay its trails from the start of the export, since they were in doubt.
    pub(super) fn trails_in_doubt(&self, stretch: usize) -> PathBuf {
        self.own.join(format!("stretch-{stretch}.in-doubt"))
    }

    /// The mark of an export that is not cut, once a machine has begun it.
    pub(super) fn begun(&self) -> PathBuf {
        self.own.join("begun")
    }

    /// The [`seal`] of an output that has been checked and joined.
    pub(super) fn joined(&self) -> PathBuf {
        self.own.join("joined")
    }

    /// Deletes a stretch's work, so that it is rendered again.
    pub(super) fn discard_stretch(&self, stretch: usize) {
        _ = fs::remove_file(self.rendered(stretch));
        _ = fs::remove_dir_all(self.part(stretch));
    }
}
