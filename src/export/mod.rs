//! Frames and paths to files.

mod checkpoint_file;
mod ffmpeg;
mod film;
mod format;
mod h264;
mod idle;
mod job;
mod links;
mod mp4;
mod output;
mod pens;
mod plan;
mod plot;
mod png;
mod preflight;
mod rate;
mod recipe;
mod resume;
mod sheet;
mod shutter;
mod sink;
mod take_file;
mod tiles;
mod workshop;
mod yuv;

#[cfg(test)]
mod tests;

pub use format::Codec;
pub use job::{Export, Exported, Progress};
pub use output::write_whole;
#[cfg(feature = "window")]
pub(crate) use output::{free_name, sync};
pub use preflight::try_outputs;
pub use rate::FrameRate;
pub use recipe::Recipe;
pub use sheet::Sheet;
