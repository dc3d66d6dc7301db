//! Running an export: the device simulates and draws while earlier frames come back and a thread encodes.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::mpsc::{self, SyncSender};
use std::thread;

use super::rate::FrameRate;
use super::sink::{Format, Sink};
use crate::error::{Error, Result};
use crate::raster::Fit;
use crate::view::{Frame, RING, View};
use crate::world::World;

const DEFAULT_SECONDS: f64 = 5.0;
/// A year at 60 a second is a little under this.
const MOST_FRAMES: u64 = 2_000_000_000;
/// A world outside these sizes is scaled to 1920 on its longer side, unless a size is given.
const NATURAL_SIDES: std::ops::RangeInclusive<f64> = 16.0..=3840.0;

#[derive(Clone, Copy, Debug)]
enum Length {
    Seconds(f64),
    Frames(u64),
}

/// Writes a world's frames to `film.mp4`, `still.png` or a sequence such as `frames/%05d.png`.
///
/// Frame `k` shows the time `k / fps` after where the world stands. A still is the last frame that a film of the same
/// length would have. A file appears under its name only when it is whole, and missing folders are made.
///
/// ```no_run
/// use throng::{Export, Scene, World};
///
/// let mut world = World::new(&Scene::built_in("murmuration")?)?;
/// Export::to("flock.mp4").seconds(10.0).run(&mut world)?;
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Export {
    path: PathBuf,
    length: Length,
    rate: FrameRate,
    size: Option<[u32; 2]>,
    fit: Fit,
}

/// How far an export has got.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// Ticks run so far, preroll included.
    pub ticks: u64,
    /// Ticks in all.
    pub total_ticks: u64,
    /// Frames drawn so far.
    pub frames: u64,
    /// Frames in all.
    pub total_frames: u64,
}

/// What an export wrote.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Exported {
    /// With none, there is no file.
    pub frames: u64,
    /// Width and height, in pixels.
    pub size: [u32; 2],
    /// Whether it was stopped early.
    pub stopped: bool,
}

/// An export's numbers, once they are known to be good.
struct Plan {
    format: Format,
    size: [u32; 2],
    frames: std::ops::Range<u64>,
}

impl Export {
    /// Five seconds at 60 frames a second, a pixel to a point.
    pub fn to(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            length: Length::Seconds(DEFAULT_SECONDS),
            rate: 60.into(),
            size: None,
            fit: Fit::default(),
        }
    }

    /// The length, rounded to whole frames.
    #[must_use]
    pub fn seconds(self, seconds: f64) -> Self {
        Self { length: Length::Seconds(seconds), ..self }
    }

    /// The length in frames.
    #[must_use]
    pub fn frames(self, frames: u64) -> Self {
        Self { length: Length::Frames(frames), ..self }
    }

    /// Frames a second. It changes nothing about the run, or about how trails look.
    #[must_use]
    pub fn fps(self, rate: impl Into<FrameRate>) -> Self {
        Self { rate: rate.into(), ..self }
    }

    /// Width and height, in pixels.
    #[must_use]
    pub fn size(self, size: [u32; 2]) -> Self {
        Self { size: Some(size), ..self }
    }

    /// What to do if that size has another aspect ratio than the world.
    #[must_use]
    pub fn fit(self, fit: Fit) -> Self {
        Self { fit, ..self }
    }

    /// Refuses what [`run`](Self::run) would refuse for a world of this size, before any world is built.
    pub fn check(&self, world_size: impl Into<crate::Vector>) -> Result<()> {
        self.plan(world_size.into().0).map(drop)
    }

    fn plan(&self, world: glam::DVec2) -> Result<Plan> {
        let (format, rate) = (Format::of(&self.path)?, self.rate.checked()?);
        let frames = match self.length {
            Length::Seconds(seconds) if seconds >= 0.0 => ((seconds * rate.as_f64()).round() as u64).max(1),
            Length::Seconds(seconds) => {
                return Err(Error::input(format!("the length is {seconds} seconds, but must be 0 or more")));
            }
            Length::Frames(frames) => frames,
        };
        if !(1..=MOST_FRAMES).contains(&frames) {
            return Err(Error::input(format!("the length is {frames} frames, but must be from 1 to {MOST_FRAMES}")));
        }
        let natural = if NATURAL_SIDES.contains(&world.max_element()) {
            world
        } else {
            (world * 960.0 / world.max_element()).ceil() * 2.0
        };
        let size = self.size.unwrap_or(natural.round().max(glam::DVec2::ONE).as_uvec2().into());
        format.check_size(size)?;
        Ok(Plan { size, frames: if matches!(format, Format::Still) { frames - 1..frames } else { 0..frames }, format })
    }

    /// Runs the export. The world is left at the last frame's tick.
    pub fn run(&self, world: &mut World) -> Result<Exported> {
        self.run_with(world, |_| ControlFlow::Continue(()))
    }

    /// Calls `watch` before every tick and frame. If it breaks, the frames so far are finished as a shorter film.
    pub fn run_with(&self, world: &mut World, mut watch: impl FnMut(Progress) -> ControlFlow<()>) -> Result<Exported> {
        let Plan { format, size, frames } = self.plan(world.size())?;
        let mut view = View::new(world, size, self.fit)?;
        let mut sink = Sink::open(&self.path, format, size, self.rate)?;
        let (sender, receiver) = mpsc::sync_channel::<Frame>(RING);
        let (drawn, sink) = thread::scope(|scope| {
            let encoder = scope.spawn(move || receiver.iter().try_for_each(|frame| sink.push(&frame)).map(|()| sink));
            let drawn = self.draw(world, &mut view, frames.clone(), sender, &mut watch);
            (drawn, encoder.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        let (sink, drawn) = (sink?, drawn?);
        sink.finish()?;
        Ok(Exported { frames: drawn, size, stopped: drawn < frames.end - frames.start })
    }

    /// Returns how many frames it sent. It stops early if `watch` says so, or if the encoder has failed.
    fn draw(
        &self,
        world: &mut World,
        view: &mut View,
        frames: std::ops::Range<u64>,
        sender: SyncSender<Frame>,
        watch: &mut impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<u64> {
        let (first_clock, zero, first_tick, tick_rate) =
            (world.clock, world.clock_after(0)?, world.tick(), world.tick_rate());
        let clock_of = |frame: u64| {
            let (tick, fraction) = self.rate.moment(frame, tick_rate);
            zero + tick + u64::from(fraction > 0.0)
        };
        let mut progress = Progress {
            ticks: 0,
            total_ticks: clock_of(frames.end - 1) - first_clock,
            frames: 0,
            total_frames: frames.end - frames.start,
        };
        'frames: for frame in frames {
            loop {
                progress.ticks = world.clock - first_clock;
                if watch(progress).is_break() {
                    break 'frames;
                }
                if world.clock == clock_of(frame) {
                    break;
                }
                view.advance(world, false)?;
            }
            if view.frames_waiting() == RING && sender.send(view.take_frame(world)?).is_err() {
                break;
            }
            let (tick, fraction) = self.rate.moment(frame, tick_rate);
            view.begin_frame_at(world, first_tick + tick, fraction)?;
            progress.frames += 1;
        }
        while view.frames_waiting() > 0 && sender.send(view.take_frame(world)?).is_ok() {}
        Ok(progress.frames)
    }
}
