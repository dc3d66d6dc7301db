//! What a window starts from.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use super::document::Document;
use super::each_tick::EachTick;
use super::equipment::Connections;
use super::kiosk::KioskOptions;
use super::messages::OnWarning;
use crate::{Prepared, Take};

/// What a `Player` has collected. Its setter of the same name describes each field.
#[derive(Clone)]
pub(super) struct Options {
    pub document: Document,
    /// The document's scene, if it has been prepared since it last changed.
    pub prepared: Option<Prepared>,
    pub device: String,
    pub size: Option<[u32; 2]>,
    pub paused: bool,
    pub mute: bool,
    pub record: Option<PathBuf>,
    pub take: Option<Take>,
    pub each_tick: Option<Arc<Mutex<EachTick>>>,
    pub connections: Connections,
    pub kiosk: KioskOptions,
    pub on_warning: Option<OnWarning>,
}
