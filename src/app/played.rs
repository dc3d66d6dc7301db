//! What a window returns when it closes.

use std::path::PathBuf;

use crate::Digest;

/// The state of a run when its window was closed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Played {
    /// The tick that the window showed last.
    pub tick: u64,
    /// The world's digest at that tick.
    pub digest: Digest,
    /// The name of the device that the world ran on.
    pub device: String,
    /// The file of the last run's take, if anything was done in that run.
    pub take: Option<PathBuf>,
    /// How many OSC packets and messages were ignored, as malformed or refused.
    pub ignored_osc: u64,
}
