//! Frames and paths to files.

mod checkpoint_file;
mod ffmpeg;
mod film;
mod format;
mod h264;
mod job;
mod mp4;
mod output;
mod plan;
mod plot;
mod png;
mod rate;
mod recipe;
mod sheet;
mod shutter;
mod sink;
mod tiles;
mod workshop;
mod yuv;

#[cfg(test)]
mod tests;

pub use format::Codec;
pub use job::{Export, Exported, Progress};
#[cfg(feature = "window")]
pub(crate) use output::sync;
pub use output::write_whole;
pub use rate::FrameRate;
pub use recipe::Recipe;
pub use sheet::Sheet;
