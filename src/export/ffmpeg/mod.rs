//! Films through ffmpeg.

mod encoding;
mod process;
mod segments;
mod soundtrack;

pub(super) use encoding::Encoding;
pub(super) use segments::Ffmpeg;
