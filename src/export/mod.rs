//! Writing a world's frames and paths to files.
//!
//! Start at `run.rs`. It turns an [`Export`]'s `options` into a `plan`, tries the outputs in `preflight`, and then
//! calls `render_loop` for whole frames, `tiles` for a very large still, or `plot` for an SVG. The render loop's frames
//! go to a `sink`, which writes them through `png`, `exr`, `cache`, `stream` or `ffmpeg`. `split` shares one export among
//! many machines.

mod aov;
mod cache;
mod checkpoint_file;
mod clip;
mod embedded_recipe;
mod exr;
mod ffmpeg;
mod format;
mod h264;
mod hdr_frame;
mod limits;
mod links;
mod mp4;
mod options;
mod output;
mod pens;
mod plan;
mod plot;
mod png;
mod preflight;
mod print;
mod progress;
mod rate;
mod recipe;
mod recipe_gap;
mod render_loop;
mod resume;
mod run;
mod sampling;
mod scratch_dir;
mod seam;
mod second_run;
mod sheet;
mod sink;
mod split;
mod stream;
mod svg_page;
mod take_file;
mod tiles;
mod warnings;
mod yuv;

#[cfg(test)]
mod tests;

pub use aov::Aov;
pub use format::Codec;
pub use options::Export;
pub use output::write_whole;
#[cfg(feature = "window")]
pub(crate) use output::{first_name_that, free_name, is_free, sync};
#[cfg(any(feature = "cli", feature = "window"))]
pub(crate) use preflight::try_outputs;
pub use progress::Progress;
pub use rate::FrameRate;
pub use recipe::Recipe;
pub use run::Exported;
pub use sheet::Sheet;
pub use split::SplitExport;
