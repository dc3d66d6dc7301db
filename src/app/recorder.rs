//! A take's file, which grows as things are done.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::timeline::Timeline;
use crate::export::{free_name, sync};
use crate::{Error, Result, Take};

/// How often the tick reached is noted, and the file is made safe on the disk.
const HEARTBEAT: Duration = Duration::from_millis(500);

/// No file is made until there is something to record, and none is ever written over.
pub(super) struct Recorder {
    wanted: PathBuf,
    /// With the scene, and no commands.
    head: Take,
    pub file: Option<(PathBuf, File)>,
    /// How many commands are in the file, and the furthest tick.
    written: usize,
    reached: u64,
    synced: Instant,
    /// Whether anything has been written since.
    dirty: bool,
    /// The thread that is making the file safe. On a Mac that takes too long for the world to wait.
    syncing: Option<JoinHandle<io::Result<()>>>,
}

impl Recorder {
    pub(super) fn new(wanted: PathBuf, head: Take) -> Self {
        Self { wanted, head, file: None, written: 0, reached: 0, synced: Instant::now(), dirty: false, syncing: None }
    }

    pub(super) fn take(&self, timeline: &Timeline) -> Take {
        self.head.clone().with_commands(timeline.commands.iter().cloned(), timeline.furthest)
    }

    /// Leaves the file as it is. The next one starts with the whole timeline.
    pub(super) fn branch(&mut self) {
        self.file = None;
    }

    /// Opens a file, if there is none, and adds the commands that it lacks.
    pub(super) fn record(&mut self, timeline: &Timeline) -> Result<()> {
        if self.file.is_none() {
            let path = free_name(&self.wanted);
            let create = || {
                path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
                let mut file = File::create_new(&path)?;
                file.write_all(self.head.to_text().as_bytes()).map(|()| file)
            };
            let file = create().map_err(|source| Error::Write { path: path.clone(), source })?;
            (self.file, self.written, self.reached) = (Some((path, file)), 0, 0);
        }
        let lines: String =
            timeline.commands[self.written..].iter().map(|(tick, command)| Take::line(*tick, Some(command))).collect();
        (self.written, self.dirty) = (timeline.commands.len(), true);
        self.write(|file| file.write_all(lines.as_bytes()))
    }

    /// Notes how far the run has got, if that is due or `now`. Only then does it wait for the disk.
    pub(super) fn flush(&mut self, timeline: &Timeline, now: bool) -> Result<()> {
        let is_syncing = self.syncing.as_ref().is_some_and(|thread| !thread.is_finished());
        if !now && (is_syncing || self.synced.elapsed() < HEARTBEAT) {
            return Ok(());
        }
        self.finish_syncing()?;
        self.synced = Instant::now();
        let moved = std::mem::replace(&mut self.reached, timeline.furthest) != timeline.furthest;
        if !(std::mem::take(&mut self.dirty) || moved) {
            return Ok(());
        }
        let line = if moved { Take::line(timeline.furthest, None) } else { String::new() };
        let mut syncing = None;
        self.write(|file| {
            file.write_all(line.as_bytes())?;
            let file = file.try_clone()?;
            syncing = Some(thread::spawn(move || sync(&file)));
            Ok(())
        })?;
        self.syncing = syncing;
        if now { self.finish_syncing() } else { Ok(()) }
    }

    fn finish_syncing(&mut self) -> Result<()> {
        match self.syncing.take().and_then(|thread| thread.join().ok()) {
            Some(outcome) => self.write(|_| outcome),
            None => Ok(()),
        }
    }

    /// After a failure the file may lack something, so the next command starts another.
    fn write(&mut self, write: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
        let Some((path, mut file)) = self.file.take() else { return Ok(()) };
        write(&mut file).map_err(|source| Error::Write { path: path.clone(), source })?;
        self.file = Some((path, file));
        Ok(())
    }
}
