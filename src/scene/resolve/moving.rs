//! Changing the pictures of moving masks, and the fields that are made from them.

use std::sync::Arc;

use super::limits::Checked;
use super::resolved::{Resolved, ResolvedMask};
use crate::error::{Diagnostic, Result};
use crate::scene::assets::files::Loader;
use crate::scene::assets::flow_map::FlowMap;
use crate::scene::assets::mask_image::{MaskImage, Stage};
use crate::scene::assets::picture::MovingMask;
use crate::scene::schema::table::Table;
use crate::scene::tables::kinds::Kind;
use crate::scene::tables::mask::MaskSettings;
use crate::scene::timeline::command::Command;
use crate::scene::timeline::pixels::Pixels;

/// A moving mask, and where its present picture has come from.
#[derive(Clone)]
pub(crate) struct Playback {
    mask: Arc<MovingMask>,
    /// The index of the frame of footage that shows, if one does.
    frame: Option<usize>,
    /// The last picture that a command gave. From the first on, any footage no longer plays.
    live_picture: Option<Pixels>,
}

impl Playback {
    /// Reads a moving mask. Returns it with its image, which is blank until the footage is first followed.
    pub(crate) fn new(
        table: &Table,
        settings: &MaskSettings,
        stage: Stage,
        tick_rate: u32,
        loader: &mut Loader,
    ) -> Result<(Self, MaskImage), Diagnostic> {
        let mask = Arc::new(MovingMask::new(table, settings, stage, tick_rate, loader)?);
        let image = mask.blank_image();
        Ok((Self { mask, frame: None, live_picture: None }, image))
    }

    /// Returns the memory that the footage takes.
    pub(crate) fn bytes(&self) -> u64 {
        self.mask.footage.as_ref().map_or(0, |footage| footage.bytes as u64)
    }
}

impl ResolvedMask {
    /// Moves any footage on to `tick`. Returns the new image, if the frame has changed.
    fn next_image(&mut self, tick: i64) -> Result<Option<MaskImage>, Diagnostic> {
        let Some(Playback { mask, frame, live_picture: None }) = &mut self.playback else { return Ok(None) };
        let Some(footage) = &mask.footage else { return Ok(None) };
        let (index, pixels) = footage.frame_at(tick, self.settings.repeat);
        if frame.replace(index) == Some(index) {
            return Ok(None);
        }
        mask.image(pixels).map(Some)
    }
}

impl Resolved {
    /// Gives each mask that plays footage its frame at `tick`, which is negative during the preroll. Returns whether any
    /// has changed.
    pub(crate) fn follow_footage(&mut self, tick: i64) -> Result<bool, Diagnostic> {
        let tick = self.timing.loop_ticks.map_or(tick, |length| tick.rem_euclid(length as i64));
        let mut has_changed = false;
        for index in 0..self.masks.len() {
            if let Some(image) = self.masks[index].next_image(tick)? {
                self.replace_image(index, image);
                has_changed = true;
            }
        }
        Ok(has_changed)
    }

    /// Returns the index of the live mask called `name`, and what fits pictures to it.
    fn live_mask(&self, name: &str) -> Result<(usize, &MovingMask), Diagnostic> {
        let index = self.index(Kind::Mask, name)?;
        let mask = &self.masks[index];
        match &mask.playback {
            Some(playback) if mask.settings.live => Ok((index, &playback.mask)),
            _ => Err(Diagnostic::new(format!("mask `{name}` is not live")).with_help("give it `live = true`")),
        }
    }

    /// Checks that there is a live mask called `name`.
    pub(super) fn check_live_mask(&self, name: &str) -> Checked {
        self.live_mask(name).map(drop)
    }

    /// Returns the columns and rows of the live mask called `name`.
    #[cfg(feature = "window")]
    pub(crate) fn live_mask_size(&self, name: &str) -> Result<[u32; 2], Diagnostic> {
        Ok(self.live_mask(name)?.1.size().into())
    }

    /// Returns `pixels` as the live mask called `name` keeps them.
    pub(crate) fn fitted(&self, name: &str, pixels: &Pixels) -> Result<Pixels> {
        self.live_mask(name)?.1.fitted(pixels)
    }

    /// Puts `pixels` in the live mask called `name`. An error changes nothing.
    pub(crate) fn show(&mut self, name: &str, pixels: &Pixels) -> Result<()> {
        let (index, mask) = self.live_mask(name)?;
        let pixels = mask.fitted(pixels)?;
        self.replace_image(index, mask.image(&pixels)?);
        if let Some(playback) = &mut self.masks[index].playback {
            playback.live_picture = Some(pixels);
        }
        Ok(())
    }

    /// Returns the commands that give each live mask its present picture.
    pub(crate) fn live_pictures(&self) -> Vec<Command> {
        let command =
            |mask: &ResolvedMask| Some(Command::show(&mask.name, mask.playback.as_ref()?.live_picture.clone()?));
        self.masks.iter().filter_map(command).collect()
    }

    fn replace_image(&mut self, index: usize, image: MaskImage) {
        let mask = &mut self.masks[index];
        for field in self.fields.iter_mut().filter(|field| field.settings.mask == mask.name && field.map.is_some()) {
            field.map = Some(Arc::new(FlowMap::new(&image, field.settings.along, field.settings.smoothing)));
        }
        mask.image = Arc::new(image);
    }
}
