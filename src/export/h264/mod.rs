//! The built-in H.264 encoder, which is OpenH264.

mod assembly;
mod group;
mod level;
mod pool;

pub(super) use assembly::lacks_assembly;
pub(super) use group::{Group, ParameterSets, Settings};
pub(super) use level::{HIGHEST_COMMON_LEVEL, HIGHEST_LEVEL, lowest_level};
pub(super) use pool::Pool;
