//! Frames to files.

mod job;
mod mp4;
mod output;
mod rate;
mod sink;
mod yuv;

pub use job::{Export, Exported, Progress};
pub use rate::FrameRate;
