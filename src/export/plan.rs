//! An export's options, checked against a world and with every default filled in.
//!
//! Frames are counted in two ways. A *frame* is one of the output's. A *run frame* is one of the simulation's, counted
//! from where the world stands. They differ only in a cross-faded loop, which starts [`Plan::fade_frames`] into the run.

use std::ops::{Range, RangeInclusive};

use glam::{DVec2, UVec2};

use super::aov::Aov;
use super::format::Format;
use super::limits::{check_options, check_print_options, require};
use super::options::{Export, Length};
use super::png::Header;
use super::print::{Border, paper_in_pixels};
use super::rate::{DEFAULT_FPS, FrameRate};
use super::recipe::Recipe;
use super::recipe_gap::recipe_gap;
use super::seam::{Seam, Transition, frames_in_lap, is_whole_laps};
use super::take_file::TakeFile;
use crate::error::{Diagnostic, Error, Result};
use crate::scene::{Fit, Kind};
use crate::view::{Handover, View};
use crate::world::World;

const DEFAULT_SECONDS: f64 = 5.0;
const DEFAULT_QUALITY: u32 = 75;
const DEFAULT_GIF_FPS: u32 = 25;
/// Viewers slow a GIF down if its frames are any shorter.
const MAX_GIF_FPS: f64 = 50.0;
/// A year at 60 frames a second is a little under this.
const MAX_FRAMES: u64 = 2_000_000_000;
/// The fewest samples that a blurred frame gets by default.
const MIN_DEFAULT_SAMPLES: u32 = 4;
/// The most samples that a blurred frame gets by default.
const MAX_DEFAULT_SAMPLES: u32 = 32;
/// The samples that a blurred frame of a 3D world gets by default.
const DEFAULT_SAMPLES_3D: u32 = 16;
/// A world whose longer side is in this range is drawn at a pixel to a point, unless a size is given.
const NATURAL_SIDES: RangeInclusive<f64> = 16.0..=3840.0;
/// Any other world is scaled to this many pixels on its longer side.
const SCALED_SIDE: f64 = 1920.0;
/// The length of a segment of the built-in MP4. See [`Plan::segment_frames`].
const MP4_SEGMENT_SECONDS: f64 = 2.0;
/// The length of a segment of a film that ffmpeg encodes.
const FFMPEG_SEGMENT_SECONDS: f64 = 5.0;

/// Everything that is decided about an export before any work starts.
pub(super) struct Plan<'a> {
    pub export: &'a Export,
    pub format: Format,
    /// The width and height of the picture, in pixels.
    pub size: [u32; 2],
    /// The margin that a PNG has round the picture.
    pub border: Border,
    pub rate: FrameRate,
    /// The length of the whole film.
    pub total_frames: u64,
    /// The frames to render.
    pub frames: Range<u64>,
    /// The length of a loop's cross-fade, which is also how far into the run the film starts.
    pub fade_frames: u64,
    /// How the film closes, if its scene has a `world.loop` and does not repeat by itself.
    pub seam: Option<Seam>,
    /// How many frames a segment has: 1, in a format whose frames stand alone.
    ///
    /// The encoder starts afresh at each segment, and checkpoints are saved only between segments, so a resumed film
    /// comes out the same as an unbroken one.
    pub segment_frames: u64,
    /// How many moments are averaged in a frame: 1 without motion blur.
    pub samples: u32,
    /// From 0 to 100.
    pub quality: u32,
    /// Whether frames have 16 bits a channel, and not 8.
    pub is_16_bit: bool,
    /// Whether frames keep their alpha.
    pub transparent: bool,
    /// The world's tick at run frame 0.
    start_tick: u64,
    /// The world's clock, which counts the preroll too, at run frame 0.
    start_clock: u64,
    /// Ticks a second.
    pub tick_rate: u32,
    pub recipe: Recipe,
    /// Why the recipe would not make the same frames, if it would not. The files then carry none.
    pub recipe_gap: Option<&'static str>,
    /// The long takes that the recipes of a sequence refer to.
    pub take_files: Vec<TakeFile>,
}

/// Returns whether a moving camera may drag trails across the picture, and so from one tile of a still into another.
pub(super) fn camera_drags_trails(world: &World) -> bool {
    let has_flat_trails = world.depth().is_none();
    has_flat_trails && world.may_change("camera.") && (world.scene.look.trail > 0.0 || world.may_change("look.trail"))
}

/// Returns the size of a frame when none is given: a pixel to a point, if that is a sensible size.
fn natural_size(world_size: DVec2) -> [u32; 2] {
    let longer_side = world_size.max_element();
    let size = if NATURAL_SIDES.contains(&longer_side) {
        world_size
    } else {
        // Each side is rounded up to an even number, which most films need.
        (world_size * (SCALED_SIDE / 2.0) / longer_side).ceil() * 2.0
    };
    size.round().max(DVec2::ONE).as_uvec2().into()
}

/// Returns whether the background is ever less than opaque: now, or by a curve, an event or the take that is playing.
fn may_be_transparent(world: &World) -> bool {
    let still_to_play = world.take.commands().iter().filter(|(tick, _)| *tick >= world.tick());
    let commands = still_to_play.map(|(tick, command)| (*tick, command));
    let mut transparent = false;
    world.scene.each_state(Kind::Look, commands, |scene, _| {
        transparent |= scene.look.background.0[3] < u8::MAX;
    });
    transparent
}

fn choose_format(export: &Export, world: &World, transparent: bool) -> Result<Format> {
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
    Ok(format)
}

fn choose_rate(export: &Export, format: &Format) -> Result<FrameRate> {
    let is_gif = *format == Format::Gif;
    let default_fps = if is_gif { DEFAULT_GIF_FPS } else { DEFAULT_FPS };
    let rate = export.rate.unwrap_or(default_fps.into()).checked()?;
    require(
        !is_gif || rate.as_f64() <= MAX_GIF_FPS,
        format_args!("the frame rate is {rate}, but a GIF plays {MAX_GIF_FPS} at most"),
    )?;
    Ok(rate)
}

/// Returns the length of the whole film, in frames.
fn choose_length(export: &Export, world: &World, rate: FrameRate) -> Result<u64> {
    let frames_in = |seconds: f64| ((seconds * rate.as_f64()).round() as u64).max(1);
    let usual = frames_in_lap(world, rate).map_or(frames_in(DEFAULT_SECONDS), |lap| (lap.round() as u64).max(1));
    let length = match (export.length, &export.range) {
        (Some(Length::Frames(frames)), _) => frames,
        (Some(Length::Seconds(seconds)), _) => {
            require(seconds >= 0.0, format_args!("the length is {seconds} seconds, but must be 0 or more"))?;
            frames_in(seconds)
        }
        // The default length grows to hold a range, except in a loop, whose frames depend on its length.
        (None, Some(range)) if export.cross_fade == 0.0 => usual.max(range.end),
        (None, _) => usual,
    };
    require(
        (1..=MAX_FRAMES).contains(&length),
        format_args!("the length is {length} frames, but must be from 1 to {MAX_FRAMES}"),
    )?;
    Ok(length)
}

/// Returns the frames to render. A still is the one that its recipe names, or else the last of the range.
fn choose_frames(export: &Export, format: &Format, total_frames: u64) -> Result<Range<u64>> {
    let is_still = format.is_still();
    let range = export.range.clone().unwrap_or(0..total_frames);
    let still_frame = export.still_frame.filter(|_| is_still);
    let range_fits = range.start <= range.end && range.end <= total_frames;
    let still_fits = still_frame.is_none_or(|frame| frame < total_frames);
    require(range_fits && still_fits, format_args!("the range is {range:?}, but the frames are 0..{total_frames}"))?;
    require(!range.is_empty() || export.save_checkpoint.is_some(), format_args!("the range {range:?} has no frames"))?;
    if is_still && !range.is_empty() {
        let frame = still_frame.unwrap_or(range.end - 1);
        return Ok(frame..frame + 1);
    }
    Ok(range)
}

fn usual_segment_frames(format: &Format, rate: FrameRate) -> u64 {
    let seconds = match format {
        Format::Mp4 => MP4_SEGMENT_SECONDS,
        Format::Ffmpeg { .. } => FFMPEG_SEGMENT_SECONDS,
        _ => 0.0,
    };
    ((seconds * rate.as_f64()).ceil() as u64).max(1)
}

impl<'a> Plan<'a> {
    /// Plans `export` from where `world` stands, or refuses its options.
    pub(super) fn new(export: &'a Export, world: &World) -> Result<Self> {
        let transparent = may_be_transparent(world);
        let format = choose_format(export, world, transparent)?;
        let rate = choose_rate(export, &format)?;
        let total_frames = choose_length(export, world, rate)?;
        let frames = choose_frames(export, &format, total_frames)?;
        check_print_options(export)?;
        let size = paper_in_pixels(export, &format).or(export.size).unwrap_or(natural_size(world.picture_shape()));
        if format == Format::Plot {
            world.scene.world.check_dimensions("a plot", Some(2))?;
        }
        if export.has_aov(Aov::Depth) {
            world.scene.world.check_dimensions("the AOV `depth`", Some(3))?;
        }
        format.check_size(size)?;
        let border = Border::of(export, &format, size, world.scene.look.background)?;
        let start_clock = world.clock_after(0)?;
        check_options(export, &format, rate, total_frames)?;

        let is_cache = format.is_cache();
        let repeats = is_whole_laps(world, rate, total_frames) && format != Format::Plot && !is_cache;
        let recorded = Export {
            length: Some(Length::Frames(total_frames)),
            rate: Some(rate),
            size: Some(size),
            // Tiles change the picture in one case alone.
            tile_rows: export.tile_rows.filter(|_| camera_drags_trails(world)),
            start_checkpoint: None,
            ..export.clone()
        };
        let mut plan = Self {
            export,
            is_16_bit: (export.depth == Some(16) && format.is_png()) || format.is_prores(),
            segment_frames: usual_segment_frames(&format, rate),
            format,
            size: size.map(|side| side - 2 * border.pixels),
            border,
            rate,
            total_frames,
            frames,
            fade_frames: if repeats || is_cache { 0 } else { export.fade_frames(rate) },
            seam: repeats.then(|| Seam::of(export, world, rate, total_frames)).flatten(),
            samples: 1,
            quality: export.quality.unwrap_or(DEFAULT_QUALITY),
            transparent,
            start_tick: world.tick(),
            start_clock,
            tick_rate: world.tick_rate(),
            recipe: Recipe::of(world, &recorded),
            recipe_gap: None,
            take_files: Vec::new(),
        };
        let first_clock = plan.clock_of_frame(plan.frames.start);
        plan.recipe_gap = recipe_gap(export, world, first_clock)?;
        if plan.format.is_sequence() && !is_cache && plan.recipe_gap.is_none() && !plan.frames.is_empty() {
            plan.take_files = plan.recipe.move_long_takes_out();
        }
        if export.shutter > 0.0 && !is_cache {
            plan.samples = export.samples.unwrap_or(plan.default_samples(world));
        }
        Ok(plan)
    }

    /// Returns about one sample for each pixel that the fastest flock moves while the shutter is open.
    fn default_samples(&self, world: &World) -> u32 {
        if world.depth().is_some() {
            // What is near the camera can move any distance in the frame.
            return DEFAULT_SAMPLES_3D;
        }
        let max_speed = world.scene.flocks.iter().map(|flock| flock.settings.max_speed).fold(0.0, f64::max);
        let pixels_per_point = self.fit().scale(world.size(), UVec2::from(self.size).as_dvec2()).max_element();
        let pixels_moved = max_speed * self.exposure_seconds() * pixels_per_point;
        (pixels_moved.ceil() as u32).clamp(MIN_DEFAULT_SAMPLES, MAX_DEFAULT_SAMPLES)
    }

    /// Returns the recipe for a file that holds `frame` alone, or with `None` all the frames. A plan with a
    /// [`recipe_gap`](Self::recipe_gap) has no recipe.
    pub(super) fn recipe_text(&self, frame: Option<u64>) -> Option<String> {
        self.recipe_gap.is_none().then(|| self.recipe.text(frame))
    }

    /// Returns the recipe for a film that ends after `count` frames, which are fewer than planned if it was stopped.
    pub(super) fn recipe_of_first(&self, count: u64) -> Option<String> {
        let written = self.frames.start..self.frames.start + count;
        if written == self.frames {
            return self.recipe_text(None);
        }
        self.recipe_gap.is_none().then(|| self.recipe.clone().of_range(written).text(None))
    }

    /// Returns the header of the PNG that holds `frame`.
    pub(super) fn png_header(&self, frame: u64) -> Header {
        Header {
            size: self.size,
            border: self.border,
            dpi: self.export.dpi,
            is_16_bit: self.is_16_bit,
            transparent: self.transparent,
            recipe: self.recipe_text(Some(frame)),
        }
    }

    /// Returns the width and height of the output, with any border.
    pub(super) fn outer_size(&self) -> [u32; 2] {
        self.size.map(|side| side + 2 * self.border.pixels)
    }

    /// Returns how many frames are to be rendered.
    pub(super) fn frame_count(&self) -> u64 {
        self.frames.end - self.frames.start
    }

    /// Makes a view of `world` for these frames: that of the film's own run if it `arrives`, and else that of a loop's
    /// second run. It lays no trails before the clock `trails_from`.
    pub(super) fn view(&self, world: &mut World, arrives: bool, trails_from: u64) -> Result<View> {
        if self.format.is_cache() {
            return View::blind(world, self.size, self.fit());
        }
        let mut view = View::new(world, self.size, self.fit())?;
        view.handover = self.handover(arrives);
        view.trails_from = trails_from;
        if self.export.has_aov(Aov::Flocks) {
            view.add_flock_views(world)?;
        }
        Ok(view)
    }

    pub(super) fn fit(&self) -> Fit {
        self.export.fit.unwrap_or_default()
    }

    /// Returns the ceiling on the video's bit rate, in bits a second.
    pub(super) fn max_bitrate(&self) -> Option<f64> {
        self.export.max_bitrate.map(|megabits| megabits * 1e6)
    }

    /// Returns how long the shutter is open in each frame.
    fn exposure_seconds(&self) -> f64 {
        self.export.shutter / 360.0 / self.rate.as_f64()
    }

    /// Returns the run frame that the output's `frame` shows.
    pub(super) fn run_frame(&self, frame: u64) -> u64 {
        frame + self.fade_frames
    }

    /// Returns the run frame of a second run that shows in the output's `frame` too, if any does.
    pub(super) fn second_run_frame(&self, frame: u64) -> Option<u64> {
        match self.seam {
            Some(seam) => (frame < seam.frames).then_some(self.total_frames + frame),
            None => self.run_frame(frame).checked_sub(self.total_frames),
        }
    }

    /// Returns the part that a view has in a handover, if there is one: the view of the film's own run if it `arrives`,
    /// and else that of the second.
    pub(super) fn handover(&self, arrives: bool) -> Option<Handover> {
        let Transition::Handover(ticks) = self.seam?.transition else { return None };
        Some(Handover { begins: self.clock_at(if arrives { 0 } else { self.total_frames }), ticks, arrives })
    }

    /// Returns when one sample of a run frame is taken: the world's tick, and the fraction of the next.
    pub(super) fn sample_time(&self, run_frame: u64, sample: u32) -> (u64, f64) {
        let (ticks, fraction) = self.rate.ticks_at(run_frame, self.tick_rate);
        let exposure_ticks = self.exposure_seconds() * f64::from(self.tick_rate);
        let later = fraction + exposure_ticks * f64::from(sample) / f64::from(self.samples);
        (self.start_tick + ticks + later as u64, later.fract())
    }

    /// Returns how far through its last tick the world is shown at the first sample of a run frame, from 0 to 1.
    pub(super) fn until(&self, run_frame: u64) -> f64 {
        let (_, fraction) = self.sample_time(run_frame, 0);
        if fraction > 0.0 { fraction } else { 1.0 }
    }

    /// Returns what the world's clock reads when the first sample of the output's `frame` is drawn.
    pub(super) fn clock_of_frame(&self, frame: u64) -> u64 {
        self.clock_at(self.run_frame(frame))
    }

    /// Returns what the world's clock reads when the first sample of a run frame is drawn. To show a fraction of a
    /// tick, the world must have run the whole of it.
    pub(super) fn clock_at(&self, run_frame: u64) -> u64 {
        let (tick, fraction) = self.sample_time(run_frame, 0);
        self.start_clock + tick - self.start_tick + u64::from(fraction > 0.0)
    }
}
