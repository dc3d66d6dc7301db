//! Encoding several groups of pictures at once, a thread to each, in bounded memory.
//!
//! Where groups start depends on the film alone, so its bytes do not depend on the number of threads.

use std::collections::VecDeque;
use std::io;
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};

use super::group::{Group, Settings};
use crate::gpu::host_memory;

/// The most bytes that frames which wait for an encoder may take, unless that would leave no room for two groups.
const MAX_BYTES: u64 = 4 << 30;
/// Waiting frames take no more than one part in so many of the memory that is free.
const MEMORY_PARTS: u64 = 4;

/// The groups that are being encoded, each on a thread of its own.
pub(in super::super) struct Pool {
    settings: Settings,
    /// The most groups that are encoded at once.
    max_groups: usize,
    /// The channel to the newest group's thread, while that group takes frames.
    open_group: Option<Sender<Vec<u8>>>,
    /// Each group's thread, oldest first.
    threads: VecDeque<JoinHandle<io::Result<Group>>>,
}

impl Pool {
    /// Returns an empty pool for groups of up to `group_frames` frames.
    pub(in super::super) fn new(settings: Settings, group_frames: u64) -> Self {
        let group_bytes = group_frames * u64::from(settings.size[0] * settings.size[1]) * 3 / 2;
        let room = (host_memory().unwrap_or(MAX_BYTES) / MEMORY_PARTS).min(MAX_BYTES);
        // One more than there are cores keeps them all busy while the newest is being fed.
        let max_groups = (rayon::current_num_threads() + 1).min((room / group_bytes) as usize).max(2);
        Self { settings, max_groups, open_group: None, threads: VecDeque::new() }
    }

    /// Adds a frame of YUV planes to the newest group, or begins one that may take `spare_bytes` over its budget.
    pub(in super::super) fn push(&mut self, planes: Vec<u8>, spare_bytes: f64) -> io::Result<()> {
        let open = match &mut self.open_group {
            Some(open) => open,
            none => {
                let (sender, frames) = mpsc::channel();
                let settings = self.settings;
                let thread = thread::Builder::new().spawn(move || settings.encode(frames.into_iter(), spare_bytes))?;
                self.threads.push_back(thread);
                none.insert(sender)
            }
        };
        // If the thread has failed, its error comes when its group is popped.
        _ = open.send(planes);
        Ok(())
    }

    /// Ends the newest group.
    pub(in super::super) fn close(&mut self) {
        self.open_group = None;
    }

    /// Removes and returns the oldest group, if it is ready or must be waited for: to make room for another, or because
    /// of `wait_for_all`. The newest must be closed.
    pub(in super::super) fn pop(&mut self, wait_for_all: bool) -> io::Result<Option<Group>> {
        let must_wait = wait_for_all || self.threads.len() >= self.max_groups;
        let Some(oldest) = self.threads.pop_front_if(|thread| must_wait || thread.is_finished()) else {
            return Ok(None);
        };
        let group = oldest.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        Ok(Some(group))
    }
}

impl Drop for Pool {
    /// Waits for every thread, so that no encoder outlives its export.
    fn drop(&mut self) {
        self.close();
        for thread in self.threads.drain(..) {
            _ = thread.join();
        }
    }
}
