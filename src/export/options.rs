//! What an export is asked to do.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::aov::Aov;
use super::format::{Codec, Format, ending_of};
use super::rate::FrameRate;
use crate::scene::Fit;
use crate::view::Alpha;
use crate::world::{Checkpoint, World};

/// The length of a film, in the unit that it was given in.
#[derive(Clone, Copy, Debug)]
pub(super) enum Length {
    Seconds(f64),
    Frames(u64),
}

/// Writes a world's frames to a film, a still or a sequence, or its paths to an SVG. The name's ending picks the
/// format: `.mp4`, `.gif`, `.y4m` (or `-`, for standard output), `.png`, `%05d.png`, `.svg`; through ffmpeg `.mov`,
/// `.webm` and `.mkv`; `%05d.exr` in linear light; and the particle caches `%05d.ply`, `%05d.csv` and `.usda`.
///
/// Frame `k` shows the time `k / fps` after where the world stands. A still is the last frame that a film of the same
/// length would have. A file appears under its name only when it is whole, and missing folders are made. An
/// output that would replace the scene's file, or one that the scene names, is refused.
///
/// ```no_run
/// use throng::{Export, Scene, World};
///
/// let mut world = World::new(&Scene::built_in("murmuration")?)?;
/// Export::to("flock.mp4").seconds(10.0).run(&mut world)?;
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Export {
    // The setters below describe most of these fields.
    pub(super) path: PathBuf,
    pub(super) length: Option<Length>,
    /// Which frame a still is, if a recipe says so.
    pub(super) still_frame: Option<u64>,
    pub(super) rate: Option<FrameRate>,
    pub(super) size: Option<[u32; 2]>,
    pub(super) fit: Option<Fit>,
    pub(super) codec: Option<Codec>,
    pub(super) encoder: Option<String>,
    pub(super) quality: Option<u32>,
    /// In megabits a second.
    pub(super) max_bitrate: Option<f64>,
    pub(super) depth: Option<u32>,
    pub(super) alpha: Option<Alpha>,
    /// In order, and each at most once.
    pub(super) aovs: Option<Vec<Aov>>,
    pub(super) mute: Option<bool>,
    /// In degrees.
    pub(super) shutter: f64,
    pub(super) samples: Option<u32>,
    /// In seconds.
    pub(super) cross_fade: f64,
    pub(super) tile_rows: Option<u32>,
    /// In millimetres.
    pub(super) paper: Option<[f64; 2]>,
    pub(super) dpi: Option<f64>,
    /// In millimetres.
    pub(super) margin: Option<f64>,
    /// In millimetres.
    pub(super) pen_widths: Option<Vec<f64>>,
    pub(super) paths: Option<u32>,
    pub(super) range: Option<Range<u64>>,
    pub(super) start_checkpoint: Option<Arc<Checkpoint>>,
    pub(super) save_checkpoint: Option<PathBuf>,
    pub(super) checkpoint_interval: Option<Duration>,
    pub(super) resume: bool,
    pub(super) skips_audit: bool,
    /// Files that the export must not write over, besides the scene's.
    pub(super) protected: Vec<PathBuf>,
    /// The export that made the recipe which this one follows. How that was encoded carries over to a file with the
    /// same ending.
    pub(super) original: Option<Arc<Export>>,
}

/// Declares setters of [`Export`], each as `method(argument: Type) => field: value, ...;`.
macro_rules! setters {
    ($($(#[$doc:meta])* $method:ident($argument:ident: $type:ty) => $($field:ident: $value:expr),+;)*) => {
        impl Export {
            $(
                $(#[$doc])*
                #[must_use]
                pub fn $method(self, $argument: $type) -> Self {
                    Self { $($field: $value,)+ ..self }
                }
            )*
        }
    };
}

setters! {
    /// The length, rounded to whole frames. Unless set, it is the scene's `world.loop`, or else 5 seconds.
    seconds(seconds: f64) => length: Some(Length::Seconds(seconds)), still_frame: None;
    /// The length in frames.
    frames(frames: u64) => length: Some(Length::Frames(frames)), still_frame: None;
    /// Frames a second: 60, or 25 for a GIF. It changes nothing about the run, or about how trails look.
    fps(rate: impl Into<FrameRate>) => rate: Some(rate.into()), still_frame: None;
    /// The width and height of a frame, in pixels. Unless set, a pixel is a point.
    size(size: [u32; 2]) => size: Some(size);
    /// What to do if the [`size`](Self::size) has another aspect ratio than the world.
    fit(fit: Fit) => fit: Some(fit);
    /// The encoder of a film, in place of the one that its name implies.
    codec(codec: Codec) => codec: Some(codec);
    /// The encoder's quality, from 0, the smallest file, to 100, the best picture; 75 unless set. ProRes and lossless
    /// formats have none.
    quality(quality: u32) => quality: Some(quality);
    /// Any of ffmpeg's video encoders by its own name, such as `h264_nvenc`, in place of a [`codec`](Self::codec). It
    /// is tried on one frame before the export starts.
    encoder(name: impl Into<String>) => encoder: Some(name.into());
    /// A ceiling on a film's video, in megabits a second, as sites ask of uploads. Where the
    /// [`quality`](Self::quality) would take more, the quality gives way.
    max_bitrate(megabits: f64) => max_bitrate: Some(megabits);
    /// Bits a channel: in a PNG 8 or 16, and in an EXR 16 or 32. Each has the fewer unless set.
    depth(bits: u32) => depth: Some(bits);
    /// What an EXR holds besides the picture.
    aovs(aovs: impl IntoIterator<Item = Aov>) => aovs: Some(BTreeSet::from_iter(aovs).into_iter().collect());
    /// How alpha is stored, if the background is transparent.
    alpha(alpha: Alpha) => alpha: Some(alpha);
    /// Whether to leave the scene's sound out.
    mute(mute: bool) => mute: Some(mute);
    /// Motion blur: how long the shutter is open after each frame's time, where 360 degrees is until the next.
    shutter(degrees: f64) => shutter: degrees;
    /// Moments averaged in a blurred frame. Unless set, about one for each pixel that the fastest agents move.
    samples(samples: u32) => samples: Some(samples);
    /// Makes a loop: the film starts so many seconds into the run, and its end fades into those seconds. In a
    /// film of whole laps of a `world.loop`, it is instead how long agents take to hand over.
    cross_fade(seconds: f64) => cross_fade: seconds;
    /// Draws a still in tiles of about so many rows, to take less memory. The picture is the same.
    tile_rows(rows: u32) => tile_rows: Some(rows);
    /// The page, in millimetres. An SVG's is A4 unless set. With a [`dpi`](Self::dpi), it gives a PNG its size.
    paper(millimetres: [f64; 2]) => paper: Some(millimetres);
    /// Pixels to an inch, which a PNG states so that it prints at the right size.
    dpi(dpi: f64) => dpi: Some(dpi);
    /// The blank border inside the page, in millimetres. An SVG's is 10 unless set. A PNG's needs a [`dpi`](Self::dpi).
    margin(millimetres: f64) => margin: Some(millimetres);
    /// Has each line of an SVG drawn with whichever of these pens, in millimetres, is nearest to its mark's size on the
    /// page. An empty list stands for the usual technical pens, from 0.1 to 2.
    pen_widths(millimetres: impl Into<Vec<f64>>) => pen_widths: Some(millimetres.into());
    /// How many agents of each flock or colony an SVG traces: 1,000 unless set.
    paths(agents: u32) => paths: Some(agents);
    /// Renders only these frames, under their own numbers. They are as they would be in the whole.
    range(frames: Range<u64>) => range: Some(frames), still_frame: None;
    /// Simulates from this checkpoint, which must not be later than the first frame, nor of another take.
    start_from(checkpoint: Checkpoint) => start_checkpoint: Some(checkpoint.into());
    /// Another name for [`start_from`](Self::start_from): simulates from this checkpoint.
    from_checkpoint(checkpoint: Checkpoint) => start_checkpoint: Some(checkpoint.into());
    /// Ends by saving a checkpoint, from which the frame after the last can be rendered.
    save_checkpoint(path: impl Into<PathBuf>) => save_checkpoint: Some(path.into());
    /// The least time between the checkpoints that [`resume`](Self::resume) goes on from: 30 seconds unless set.
    checkpoint_every(interval: Duration) => checkpoint_interval: Some(interval);
    /// Whether to go on from where the same export to the same name was stopped or killed.
    resume(resume: bool) => resume: resume;
    /// Whether the host checks a sample of an adapter's steering. It does unless set.
    audit(audit: bool) => skips_audit: !audit;
}

impl Export {
    /// Returns an export to this file, with every default.
    pub fn to(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), ..Self::default() }
    }

    /// Refuses to write over this file, by whatever path or link. It is for inputs that the world does not know of,
    /// such as a take's file.
    #[must_use]
    pub fn protect(mut self, file: impl Into<PathBuf>) -> Self {
        self.protected.push(file.into());
        self
    }

    /// Returns the length of a loop's cross-fade, rounded up to whole frames.
    pub(super) fn fade_frames(&self, rate: FrameRate) -> u64 {
        (self.cross_fade * rate.as_f64()).ceil() as u64
    }

    /// Returns whether the export is asked to resume, to start from a checkpoint, or to save one at its end.
    pub(super) fn uses_checkpoints(&self) -> bool {
        self.resume || self.start_checkpoint.is_some() || self.save_checkpoint.is_some()
    }

    pub(super) fn has_aov(&self, aov: Aov) -> bool {
        self.aovs.as_ref().is_some_and(|aovs| aovs.contains(&aov))
    }

    /// Returns whether the scene has a sound that the export does not mute.
    pub(super) fn has_sound(&self, world: &World) -> bool {
        world.scene.timing.sound.is_some() && self.mute != Some(true)
    }

    /// Returns this export, with its original's encoding wherever it has none of its own.
    pub(super) fn with_inherited_encoding(&self) -> Self {
        let mut export = self.clone();
        let Some(original) = &self.original else { return export };
        if ending_of(&original.path) != ending_of(&self.path) {
            return export;
        }
        if self.codec.is_none() && self.encoder.is_none() {
            export.codec = original.codec;
            export.encoder.clone_from(&original.encoder);
            export.max_bitrate = self.max_bitrate.or(original.max_bitrate);
            export.depth = self.depth.or(original.depth);
        }
        if self.still_frame.is_some() && matches!(Format::of(&self.path, None, false, false), Ok(Format::Still)) {
            export.tile_rows = self.tile_rows.or(original.tile_rows);
        }
        export.quality = self.quality.or(original.quality);
        export.alpha = self.alpha.or(original.alpha);
        export.aovs = export.aovs.or_else(|| original.aovs.clone());
        export.mute = self.mute.or(original.mute);
        export.paper = self.paper.or(original.paper);
        export.dpi = self.dpi.or(original.dpi);
        export.margin = self.margin.or(original.margin);
        export.pen_widths = export.pen_widths.or_else(|| original.pen_widths.clone());
        export.paths = self.paths.or(original.paths);
        export
    }
}
