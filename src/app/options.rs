//! What a window starts from.

use std::path::PathBuf;

use super::document::Document;
use super::each_tick::EachTick;
use crate::Take;

/// What a `Player` has collected. Its setter of the same name describes each field.
pub(super) struct Options {
    pub document: Document,
    pub device: String,
    pub size: Option<[u32; 2]>,
    pub paused: bool,
    pub mute: bool,
    pub record: Option<PathBuf>,
    pub take: Option<Take>,
    pub each_tick: Option<EachTick>,
}
