//! A take's file, which grows as commands are applied.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::timeline::Timeline;
use crate::export::{first_name_that, is_free, sync};
use crate::scene::MAX_TAKE_BYTES;
use crate::{Checkpoint, Error, Result, Take};

/// How often the tick reached is written, and the file is synced to the disk.
const SYNC_INTERVAL: Duration = Duration::from_millis(500);

/// The bytes of a take that are left for the lines that say how far the run has got.
const SPARE_BYTES: u64 = 1 << 20;

/// Writes a timeline to a take's file. No file is made until there is something to record, and none is ever written
/// over.
pub(super) struct Recorder {
    /// The path to use if it is free. Otherwise a number is added to it.
    preferred_path: PathBuf,
    /// A take with the scene and no commands, which each file starts with.
    header: Take,
    /// The checkpoint that the run went on from, if it did. It is saved beside the take, which is of no use without it.
    start: Option<Arc<Checkpoint>>,
    file: Option<(PathBuf, File)>,
    /// The length of the file, in bytes.
    length: u64,
    /// How many of the timeline's commands are in the file.
    written_commands: usize,
    /// The furthest tick that was last noted in the file.
    written_tick: u64,
    synced_at: Instant,
    /// Whether commands have been written since the last sync.
    dirty: bool,
    /// The thread that is syncing the file. On a Mac that takes too long for the world to wait.
    syncing: Option<JoinHandle<io::Result<()>>>,
}

/// Returns where the checkpoint that a take starts from is kept.
fn start_path(take: &Path) -> PathBuf {
    take.with_added_extension("checkpoint")
}

impl Recorder {
    pub(super) fn new(preferred_path: PathBuf, header: Take) -> Self {
        Self {
            preferred_path,
            header,
            start: None,
            file: None,
            length: 0,
            written_commands: 0,
            written_tick: 0,
            synced_at: Instant::now(),
            dirty: false,
            syncing: None,
        }
    }

    /// Notes that the run goes on from `checkpoint`. Nothing must have been recorded yet.
    pub(super) fn start_from(&mut self, checkpoint: Arc<Checkpoint>) {
        self.header = self.header.clone().with_first_tick(checkpoint.tick());
        self.start = Some(checkpoint);
    }

    /// Returns the path of the file that is being written, if there is one.
    pub(super) fn path(&self) -> Option<&Path> {
        self.file.as_ref().map(|(path, _)| path.as_path())
    }

    /// Returns the whole timeline as a take.
    pub(super) fn to_take(&self, timeline: &Timeline) -> Take {
        self.header.clone().with_commands(timeline.commands.iter().cloned(), timeline.furthest)
    }

    /// Closes the file as it is. The next `record` starts another, with the whole timeline.
    pub(super) fn branch(&mut self) {
        self.file = None;
    }

    /// Opens a file, if there is none, and appends the commands that it lacks.
    pub(super) fn record(&mut self, timeline: &Timeline) -> Result<()> {
        if self.file.is_none() {
            let suits = |path: &Path| is_free(path) && (self.start.is_none() || is_free(&start_path(path)));
            let path = first_name_that(&self.preferred_path, suits);
            let file = self.create(&path).map_err(|source| Error::Write { path: path.clone(), source })?;
            if let Some(start) = &self.start {
                start.save(start_path(&path))?;
            }
            self.file = Some((path, file));
            self.length = self.header.to_text().len() as u64;
            self.written_commands = 0;
            self.written_tick = 0;
        }
        let unwritten = &timeline.commands[self.written_commands..];
        let lines: String = unwritten.iter().map(|(tick, command)| Take::line(*tick, Some(command))).collect();
        self.written_commands = timeline.commands.len();
        self.dirty = true;
        self.length += lines.len() as u64;
        if self.is_full() {
            return Ok(());
        }
        self.with_file(|file| file.write_all(lines.as_bytes()))
    }

    /// Whether the file has as much as can be read back, and so has been refused a command.
    pub(super) fn is_full(&self) -> bool {
        self.length + SPARE_BYTES > MAX_TAKE_BYTES
    }

    /// Notes that the timeline has dropped the commands that are in the file.
    pub(super) fn forget_written(&mut self) {
        self.written_commands = 0;
    }

    /// Creates a file and its folders, and writes the header.
    fn create(&self, path: &Path) -> io::Result<File> {
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder)?;
        }
        let mut file = File::create_new(path)?;
        file.write_all(self.header.to_text().as_bytes())?;
        Ok(file)
    }

    /// Notes how far the run has got, and waits until the file is on the disk.
    pub(super) fn flush(&mut self, timeline: &Timeline) -> Result<()> {
        self.start_sync(timeline)?;
        self.finish_sync()
    }

    /// Notes how far the run has got, and starts to sync the file, if that is due. It never waits for the disk.
    pub(super) fn flush_if_due(&mut self, timeline: &Timeline) -> Result<()> {
        let is_syncing = self.syncing.as_ref().is_some_and(|thread| !thread.is_finished());
        if is_syncing || self.synced_at.elapsed() < SYNC_INTERVAL {
            return Ok(());
        }
        self.start_sync(timeline)
    }

    /// Waits for the last sync. Then, if anything is new, writes the furthest tick and syncs on another thread.
    fn start_sync(&mut self, timeline: &Timeline) -> Result<()> {
        self.finish_sync()?;
        self.synced_at = Instant::now();
        let has_moved = self.written_tick != timeline.furthest && !self.is_full();
        self.written_tick = timeline.furthest;
        let was_dirty = std::mem::take(&mut self.dirty);
        if !was_dirty && !has_moved {
            return Ok(());
        }
        let line = if has_moved { Take::line(timeline.furthest, None) } else { String::new() };
        self.length += line.len() as u64;
        let mut syncing = None;
        self.with_file(|file| {
            file.write_all(line.as_bytes())?;
            let file = file.try_clone()?;
            syncing = Some(thread::spawn(move || sync(&file)));
            Ok(())
        })?;
        self.syncing = syncing;
        Ok(())
    }

    /// Waits for any sync in progress. Its failure counts as that of a write.
    fn finish_sync(&mut self) -> Result<()> {
        match self.syncing.take().and_then(|thread| thread.join().ok()) {
            Some(outcome) => self.with_file(|_| outcome),
            None => Ok(()),
        }
    }

    /// Calls `write` on the file, if there is one. After a failure the file may lack something, so it is closed, and
    /// the next command starts another.
    fn with_file(&mut self, write: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
        let Some((path, mut file)) = self.file.take() else { return Ok(()) };
        write(&mut file).map_err(|source| Error::Write { path: path.clone(), source })?;
        self.file = Some((path, file));
        Ok(())
    }
}
