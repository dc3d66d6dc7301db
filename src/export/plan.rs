//! An export's numbers, once they are known to be good.

use std::ops::Range;

use glam::DVec2;

use super::format::Format;
use super::options::{Export, Length};
use super::png::Header;
use super::rate::FrameRate;
use super::recipe::Recipe;
use super::recipe_gap::recipe_gap;
use super::take_file::TakeFile;
use crate::error::{Diagnostic, Error, Result};
use crate::scene::{Fit, Kind};
use crate::world::World;

const DEFAULT_SECONDS: f64 = 5.0;
const DEFAULT_QUALITY: u32 = 75;
/// A year at 60 a second is a little under this.
const MAX_FRAMES: u64 = 2_000_000_000;
const MAX_SAMPLES: u32 = 256;
/// A world outside these sizes is scaled to 1920 on its longer side, unless a size is given.
const NATURAL_SIDES: std::ops::RangeInclusive<f64> = 16.0..=3840.0;
/// Viewers slow a GIF down if its frames are any shorter.
const FASTEST_GIF: f64 = 50.0;

/// An encoder starts afresh at the latest after so many seconds of film, in every export, so a resumed one comes out the same.
const MP4_STRETCH: f64 = 2.0;
const FFMPEG_STRETCH: f64 = 5.0;

pub(super) struct Plan<'a> {
    pub export: &'a Export,
    pub format: Format,
    pub size: [u32; 2],
    pub rate: FrameRate,
    /// Frames in the whole film, and those to render.
    pub total_frames: u64,
    pub frames: Range<u64>,
    /// Frames of cross-fade, which is also how far into the run the film starts.
    pub fade_frames: u64,
    pub samples: u32,
    pub quality: u32,
    /// Whether frames have 16 bits a channel, and whether their alpha is kept.
    pub is_16_bit: bool,
    pub transparent: bool,
    /// The world's tick and clock at the run's first frame.
    pub start: u64,
    zero: u64,
    pub tick_rate: u32,
    pub recipe: Recipe,
    /// Why the recipe would not make the same frames, if it would not. The files then carry none.
    pub recipe_gap: Option<&'static str>,
    /// What the recipes of a sequence refer to.
    pub take_files: Vec<TakeFile>,
}

/// A pixel to a point, if that is a sensible size.
pub(super) fn natural_size(world: DVec2) -> [u32; 2] {
    let natural = if NATURAL_SIDES.contains(&world.max_element()) {
        world
    } else {
        (world * 960.0 / world.max_element()).ceil() * 2.0
    };
    natural.round().max(DVec2::ONE).as_uvec2().into()
}

/// A moving camera drags trails from one strip into another.
pub(super) fn camera_drags_trails(world: &World) -> bool {
    world.may_change("camera.") && (world.scene.look.trail > 0.0 || world.may_change("look.trail"))
}

fn require(holds: bool, otherwise: std::fmt::Arguments) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::input(otherwise.to_string())) }
}

impl<'a> Plan<'a> {
    pub(super) fn new(export: &'a Export, world: &World) -> Result<Self> {
        let mut transparent = false;
        let played = world.take.commands().iter().filter(|(tick, _)| *tick >= world.tick());
        world.scene.each_state(Kind::Look, played.map(|(tick, command)| (*tick, command)), |scene, _| {
            transparent |= scene.look.background.0[3] < 255;
        });
        let format = match (&export.encoder, export.codec) {
            (None, codec) => Format::of(&export.path, codec, export.has_sound(world), transparent)?,
            (Some(name), None) => Format::by_encoder(&export.path, name, transparent)?,
            (Some(_), Some(_)) => return Err(Error::input("give a codec or an encoder, but not both")),
        };
        if transparent && !format.has_alpha() {
            let refusal =
                Diagnostic::new(format!("the background is transparent, and {} has no alpha", export.path.display()));
            return Err(refusal.with_help("use PNG, .mov with prores4444, or .webm; or set `look.background`").into());
        }
        let rate = export.rate.unwrap_or(if format == Format::Gif { 25 } else { 60 }.into()).checked()?;
        require(
            format != Format::Gif || rate.as_f64() <= FASTEST_GIF,
            format_args!("the frame rate is {rate}, but a GIF plays {FASTEST_GIF} at most"),
        )?;
        let length = match (export.length, &export.range) {
            (Some(Length::Frames(frames)), _) => frames,
            (Some(Length::Seconds(seconds)), _) => {
                require(seconds >= 0.0, format_args!("the length is {seconds} seconds, but must be 0 or more"))?;
                ((seconds * rate.as_f64()).round() as u64).max(1)
            }
            (None, range) => {
                let open_ended = range.as_ref().filter(|_| export.cross_fade == 0.0).map_or(0, |range| range.end);
                ((DEFAULT_SECONDS * rate.as_f64()).round() as u64).max(open_ended).max(1)
            }
        };
        require(
            (1..=MAX_FRAMES).contains(&length),
            format_args!("the length is {length} frames, but must be from 1 to {MAX_FRAMES}"),
        )?;
        let (range, still) =
            (export.range.clone().unwrap_or(0..length), export.still.filter(|_| format == Format::Still));
        let fits = range.start <= range.end && range.end <= length && still.is_none_or(|frame| frame < length);
        require(fits, format_args!("the range is {range:?}, but the frames are 0..{length}"))?;
        require(
            !range.is_empty() || export.save_checkpoint.is_some(),
            format_args!("the range {range:?} has no frames"),
        )?;
        let last = still.unwrap_or(range.end.saturating_sub(1));
        let (size, fade) =
            (export.size.unwrap_or(natural_size(world.size())), (export.cross_fade * rate.as_f64()).ceil());
        format.check_size(size)?;
        let recorded = Export {
            length: Some(Length::Frames(length)),
            rate: Some(rate),
            size: Some(size),
            // Tiles change the picture in one case alone.
            tile_rows: export.tile_rows.filter(|_| camera_drags_trails(world)),
            from: None,
            ..export.clone()
        };
        let mut plan = Self {
            export,
            frames: if format == Format::Still && !range.is_empty() { last..last + 1 } else { range },
            is_16_bit: export.depth == Some(16) && format.is_png() || format.is_prores(),
            format,
            size,
            rate,
            total_frames: length,
            fade_frames: fade as u64,
            samples: 1,
            quality: export.quality.unwrap_or(DEFAULT_QUALITY),
            transparent,
            start: world.tick(),
            zero: world.clock_after(0)?,
            tick_rate: world.tick_rate(),
            recipe: Recipe::of(world, &recorded),
            recipe_gap: None,
            take_files: Vec::new(),
        };
        plan.check_options()?;
        plan.recipe_gap = recipe_gap(export, world, plan.clock_at(plan.frames.start + plan.fade_frames, 0))?;
        if plan.format.is_sequence() && plan.recipe_gap.is_none() && !plan.frames.is_empty() {
            plan.take_files = plan.recipe.move_long_takes_out();
        }
        if export.shutter > 0.0 {
            let fastest = world.scene.flocks.iter().map(|flock| flock.settings.max_speed).fold(0.0, f64::max);
            let pixels = fastest
                * plan.open_seconds()
                * plan.fit().scale(world.size(), glam::UVec2::from(size).as_dvec2()).max_element();
            plan.samples = export.samples.unwrap_or((pixels.ceil() as u32).clamp(4, 32));
        }
        Ok(plan)
    }

    fn check_options(&self) -> Result<()> {
        let (Export { shutter, cross_fade, samples, depth, tile_rows, paper, .. }, quality) =
            (self.export, self.quality);
        let seconds = self.total_frames as f64 / self.rate.as_f64();
        require(quality <= 100, format_args!("the quality is {quality}, but must be from 0 to 100"))?;
        require(
            (0.0..=360.0).contains(shutter),
            format_args!("the shutter angle is {shutter}, but must be from 0 to 360"),
        )?;
        if let Some(megabits) = self.export.max_bitrate {
            require(
                (0.001..=10_000.0).contains(&megabits),
                format_args!("the ceiling on the bit rate is {megabits} Mbit/s, but must be from 0.001 to 10000"),
            )?;
            require(
                self.format.has_bitrate(),
                format_args!("this format has no bit rate to limit; H.264, HEVC and VP9 do"),
            )?;
        }
        let samples = samples.unwrap_or(1);
        require(
            (1..=MAX_SAMPLES).contains(&samples),
            format_args!("there are {samples} samples, but must be from 1 to {MAX_SAMPLES}"),
        )?;
        let fades = *cross_fade >= 0.0 && self.fade_frames <= self.total_frames;
        require(
            fades,
            format_args!("the loop's cross-fade is {cross_fade} seconds, but must be from 0 to the length, {seconds}"),
        )?;
        let depth = depth.unwrap_or(8);
        require(depth == 8 || depth == 16, format_args!("the depth is {depth}, but must be 8 or 16"))?;
        require(depth == 8 || self.is_16_bit, format_args!("only PNG and ProRes take a depth of 16"))?;
        require(*tile_rows != Some(0), format_args!("a tile must have at least one row"))?;
        require(
            tile_rows.is_none() || self.format == Format::Still,
            format_args!("only a still PNG is drawn in tiles"),
        )?;
        let sides = paper.unwrap_or([30.0; 2]);
        require(
            sides.iter().all(|side| (30.0..=10_000.0).contains(side)),
            format_args!("the paper is {sides:?}, but each side must be from 30 to 10000 mm"),
        )?;
        let Export { resume, from, save_checkpoint, range, .. } = self.export;
        require(
            !*resume || self.format != Format::Pipe,
            format_args!("what went to standard output cannot be resumed; give the rest as a range"),
        )?;
        let framed = *resume
            || from.is_some()
            || save_checkpoint.is_some()
            || range.is_some()
            || self.fade_frames > 0
            || *shutter > 0.0;
        require(
            !framed || self.format != Format::Plot,
            format_args!("an SVG has no frames, so it takes no range, checkpoint, loop or shutter"),
        )
    }

    /// The recipe for a file that holds this frame alone, or else the film.
    pub(super) fn recipe_text(&self, frame: Option<u64>) -> Option<String> {
        self.recipe_gap.is_none().then(|| self.recipe.text(frame))
    }

    /// The recipe for a film that ends after so many `frames`, which are fewer than planned if it was stopped.
    pub(super) fn recipe_of_first(&self, frames: u64) -> Option<String> {
        let held = self.frames.start..self.frames.start + frames;
        if held == self.frames {
            return self.recipe_text(None);
        }
        self.recipe_gap.is_none().then(|| self.recipe.clone().of_range(held).text(None))
    }

    /// It can pause after any multiple of this many frames.
    pub(super) fn segment_frames(&self) -> u64 {
        let seconds = match self.format {
            Format::Mp4 => MP4_STRETCH,
            Format::Ffmpeg { .. } => FFMPEG_STRETCH,
            _ => 0.0,
        };
        ((seconds * self.rate.as_f64()).ceil() as u64).max(1)
    }

    pub(super) fn png(&self, frame: u64) -> Header {
        Header {
            size: self.size,
            is_16_bit: self.is_16_bit,
            transparent: self.transparent,
            recipe: self.recipe_text(Some(frame)),
        }
    }

    pub(super) fn fit(&self) -> Fit {
        self.export.fit.unwrap_or_default()
    }

    /// In bits a second.
    pub(super) fn max_bitrate(&self) -> Option<f64> {
        self.export.max_bitrate.map(|megabits| megabits * 1e6)
    }

    fn open_seconds(&self) -> f64 {
        self.export.shutter / 360.0 / self.rate.as_f64()
    }

    /// When one sample of the run's frame is taken: the world's tick, and the part of the next.
    pub(super) fn sample_time(&self, frame: u64, sample: u32) -> (u64, f64) {
        let (tick, fraction) = self.rate.moment(frame, self.tick_rate);
        let later =
            fraction + self.open_seconds() * f64::from(self.tick_rate) * f64::from(sample) / f64::from(self.samples);
        (self.start + tick + later as u64, later.fract())
    }

    /// What the world's clock reads when that sample is drawn.
    pub(super) fn clock_at(&self, frame: u64, sample: u32) -> u64 {
        let (tick, fraction) = self.sample_time(frame, sample);
        self.zero + tick - self.start + u64::from(fraction > 0.0)
    }
}
