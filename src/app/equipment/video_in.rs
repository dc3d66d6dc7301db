//! Pictures for a live mask, from a camera or a stream.

use std::sync::{Arc, Mutex};

use super::ffmpeg::{Source, own_arguments};
use super::locked;
use crate::app::messages::SharedStatus;
use crate::scene::{Resolved, fitting_filters};
use crate::{Error, Pixels, Result};

pub(in crate::app) struct VideoIn {
    /// The name of the mask that is fed.
    pub mask: String,
    latest: Arc<Mutex<Latest>>,
    _source: Source,
}

/// The newest picture from a source.
#[derive(Default)]
struct Latest {
    pixels: Option<Pixels>,
    /// How many pictures have come, this one included.
    number: u64,
}

/// Returns the name of the scene's live mask, if it has exactly one.
fn only_live_mask(scene: &Resolved) -> Result<&str> {
    let live_masks = scene.masks.iter().filter(|mask| mask.settings.live);
    match live_masks.map(|mask| mask.name.as_str()).collect::<Vec<_>>().as_slice() {
        [only] => Ok(only),
        [] => Err(Error::input("live video needs a mask to feed; add a [mask.NAME] with `live = true`")),
        names => Err(Error::input(format!("say which mask the live video feeds: {}", names.join(" or ")))),
    }
}

impl VideoIn {
    /// Starts to read `source` for the mask of this name, or for the only live one if the name is empty.
    pub(super) fn open(mask: &str, source: &str, scene: &Resolved, shared: &SharedStatus) -> Result<Self> {
        let mask = if mask.is_empty() { only_live_mask(scene)? } else { mask };
        let size = scene.live_mask_size(mask)?;
        let fit = scene.mask(mask).map(|mask| mask.settings.fit).unwrap_or_default();
        let mut filters = fitting_filters(size, fit);
        // ffmpeg heeds only the last `-vf`, so the user's own filters are repeated at the start of that.
        let own_arguments = own_arguments(source)?.unwrap_or_default();
        if let Some([_, own_filters]) = own_arguments.array_windows().rfind(|[flag, _]| flag == "-vf") {
            filters = format!("{own_filters},{filters}");
        }
        let latest = Arc::<Mutex<Latest>>::default();
        let slot = latest.clone();
        let deliver = move |rgba: &[u8]| {
            let pixels = Pixels::new(size, rgba).ok();
            let mut slot = locked(&slot);
            slot.pixels = pixels;
            slot.number += 1;
        };
        let output = ["-an", "-vf", &filters, "-f", "rawvideo"];
        let bytes = 4 * (size[0] * size[1]) as usize;
        let source = Source::open(format!("the video for mask `{mask}`"), source, &output, bytes, deliver, shared)?;
        Ok(Self { mask: mask.into(), latest, _source: source })
    }

    /// Returns the newest picture, unless it is the one whose number is in `seen`. It puts the picture's number there.
    pub(in crate::app) fn picture_after(&self, seen: &mut u64) -> Option<Pixels> {
        let Latest { pixels, number } = &*locked(&self.latest);
        if std::mem::replace(seen, *number) == *number { None } else { pixels.clone() }
    }
}
