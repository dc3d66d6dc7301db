//! The files through which the machines of a split export work together. Each appears only when it is whole.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::export::output::write_whole;
use crate::gpu::block_on;
use crate::scene::Value;
use crate::view::View;
use crate::world::{Digest, World};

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

/// Returns whether a `mark` and all of `files` are there, and none of those has been written since the mark was.
pub(super) fn is_untouched_since(mark: &Path, mut files: impl Iterator<Item = PathBuf>) -> bool {
    let written = |path: &Path| fs::metadata(path).and_then(|file| file.modified()).ok();
    written(mark).is_some_and(|marked| files.all(|file| written(&file).is_some_and(|time| time <= marked)))
}

/// The folder that the machines share.
#[derive(Debug)]
pub(super) struct SharedFolder(pub PathBuf);

impl SharedFolder {
    /// Returns the most stretches that the export with this `signature` was begun with, if it is the folder's.
    pub(super) fn stretches_of(&self, signature: &str) -> Option<u32> {
        let plan = load(&self.0.join("plan"))
            .filter(|plan| plan.get("signature").and_then(Value::as_str) == Some(signature))?;
        Some(plan.get("stretches")?.as_f64()? as u32)
    }

    /// Empties the folder, and gives it to the export with this `signature`.
    pub(super) fn start_afresh(&self, signature: &str, most: u32) -> Result<()> {
        match fs::remove_dir_all(&self.0) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(Error::write(&self.0)(error)),
            _ => {}
        }
        save(&self.0.join("plan"), &Value::table([("signature", signature.into()), ("stretches", most.into())]))
    }

    /// The checkpoint that a stretch starts from.
    pub(super) fn checkpoint(&self, stretch: usize) -> PathBuf {
        self.0.join(format!("stretch-{stretch}.check"))
    }

    /// The simulation's [`Witness`] of a boundary.
    pub(super) fn witness(&self, boundary: usize) -> PathBuf {
        self.0.join(format!("boundary-{boundary}.digest"))
    }

    /// The file that the simulation keeps changing while it runs.
    pub(super) fn heartbeat(&self) -> PathBuf {
        self.0.join("heartbeat")
    }

    /// The scratch folder of a stretch, in which its part of a film is left.
    pub(super) fn part(&self, stretch: usize) -> PathBuf {
        self.0.join(format!("stretch-{stretch}"))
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
        self.0.join(format!("stretch-{stretch}.done"))
    }

    /// The mark of a stretch that must lay its trails from the start of the export, since they were in doubt.
    pub(super) fn trails_in_doubt(&self, stretch: usize) -> PathBuf {
        self.0.join(format!("stretch-{stretch}.in-doubt"))
    }

    /// The mark of an export that is not cut, once a machine has begun it.
    pub(super) fn begun(&self) -> PathBuf {
        self.0.join("begun")
    }

    /// The mark of an output that has been checked and joined.
    pub(super) fn joined(&self) -> PathBuf {
        self.0.join("joined")
    }

    /// Deletes a stretch's work, so that it is rendered again.
    pub(super) fn discard_stretch(&self, stretch: usize) {
        _ = fs::remove_file(self.report(stretch));
        _ = fs::remove_dir_all(self.part(stretch));
    }
}
