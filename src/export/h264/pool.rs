//! Encoding several groups of pictures at once, a thread to each, in bounded memory.
//!
//! Where groups start depends on the film alone, so its bytes do not depend on the number of threads.

use std::collections::VecDeque;
use std::io;
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};

use super::group::{Group, Settings};
use crate::gpu::host_memory;

/// The most that frames which wait for an encoder may take, unless that would leave no room for two groups.
const MAX_BYTES: u64 = 4 << 30;
/// They take no more than one part in so many of the memory that is free.
const MEMORY_PARTS: u64 = 4;

pub(in super::super) struct Pool {
    settings: Settings,
    most_groups: usize,
    /// The way to the newest group's thread, while that group takes frames.
    open: Option<Sender<Vec<u8>>>,
    /// Oldest first.
    threads: VecDeque<JoinHandle<io::Result<Group>>>,
}

impl Pool {
    /// A group has up to `group_frames`.
    pub(in super::super) fn new(settings: Settings, group_frames: u64) -> Self {
        let group_bytes = group_frames * u64::from(settings.size[0] * settings.size[1]) * 3 / 2;
        let room = (host_memory().unwrap_or(MAX_BYTES) / MEMORY_PARTS).min(MAX_BYTES);
        // One more than there are cores keeps them all busy while the newest is being fed.
        let most_groups = (rayon::current_num_threads() + 1).min((room / group_bytes) as usize).max(2);
        Self { settings, most_groups, open: None, threads: VecDeque::new() }
    }

    /// Adds a frame of YUV planes to the newest group, or begins one that may take `spare_bytes` over its share.
    pub(in super::super) fn push(&mut self, planes: Vec<u8>, spare_bytes: f64) -> io::Result<()> {
        let open = match &mut self.open {
            Some(open) => open,
            none => {
                let ((sender, frames), settings) = (mpsc::channel(), self.settings);
                self.threads
                    .push_back(thread::Builder::new().spawn(move || settings.encode(frames.into_iter(), spare_bytes))?);
                none.insert(sender)
            }
        };
        // If the thread has failed, its error comes when its group is taken.
        _ = open.send(planes);
        Ok(())
    }

    /// Ends the newest group.
    pub(in super::super) fn close(&mut self) {
        self.open = None;
    }

    /// The oldest group, if it is ready or must be waited for: to make room for another, or because `all` are wanted.
    /// The newest must be closed.
    pub(in super::super) fn take(&mut self, all: bool) -> io::Result<Option<Group>> {
        let must_wait = all || self.threads.len() >= self.most_groups;
        let oldest = self.threads.pop_front_if(|thread| must_wait || thread.is_finished());
        oldest.map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))).transpose()
    }
}

impl Drop for Pool {
    /// No encoder outlives its export.
    fn drop(&mut self) {
        self.close();
        self.threads.drain(..).for_each(|thread| _ = thread.join());
    }
}
