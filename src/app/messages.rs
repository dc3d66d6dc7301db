//! What the window's thread and the engine's tell each other: `Request`s one way, and a `Status` the other.
//!
//! A *point* is in the world's coordinates, and a *pixel* in the picture's.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use glam::DVec2;

use super::keyframes::Keyframes;
use super::overlay::Overlay;
use super::selection::Selection;
use crate::{Command, Parameter, Stats, Value};

/// The value of `Status::handled` once the engine's thread has ended.
pub(super) const ENGINE_ENDED: u64 = u64::MAX;
/// Entries of `WorldInfo::waveform` in a second.
pub(super) const WAVEFORM_RATE: usize = 100;

pub(super) type OnWarning = Arc<dyn Fn(&str) + Send + Sync>;

/// Something that the window asks of the engine.
pub(super) enum Request {
    /// Sets the picture's size in pixels. The first request must be this.
    Resize([u32; 2]),
    /// Applies a command, and records it in the take.
    Apply(Command),
    /// Sets the parameter at a path, as a change to the scene that Save writes.
    Edit(String, Value),
    /// Does the same with an edit of keyframes, which changes the past too: the run is made again up to its tick.
    EditKeyframes(String, Value),
    /// Reports the point that the pointer has moved to.
    Pointer(DVec2),
    /// Turns on this behaviour in every flock, with this point as its target, until `Release`.
    Hold(&'static str, DVec2),
    /// Puts back the values that `Hold` replaced, if there are any.
    Release,
    /// Binds the next MIDI controller or note to the parameter at a path, over a range.
    Learn(String, [f64; 2]),
    MoveView(ViewMove),
    /// Sets the scene's camera to what the window shows.
    KeepView,
    Pause(bool),
    /// Pauses, and moves by this many ticks, forward or back.
    Step(i64),
    /// Goes to this tick.
    Seek(u64),
    /// Goes to the end of the take, or to the target of a seek in progress if that is later.
    SeekEnd,
    /// Sets the speed, as a multiple of real time.
    Speed(f64),
    /// Restarts with the next seed.
    Reseed,
    Restart,
    Save,
    Screenshot,
    Export(ExportOptions),
    CancelExport,
    Select(Selection),
    /// Hides the error that is showing.
    Dismiss,
    /// Saves the user's work and ends with an error, because the window can no longer be drawn. It holds the reason.
    Abandon(String),
    Quit,
}

/// A change to where the window looks. It leaves the scene's camera alone.
pub(super) enum ViewMove {
    /// Drags the picture by this many pixels.
    Pan(DVec2),
    /// Zooms by a factor, about a pixel.
    Zoom(f64, DVec2),
    /// Centres the picture on a point.
    Centre(DVec2),
    /// Follows the agent of this flock that is nearest to a point.
    Follow(String, DVec2),
    /// Goes back to the scene's camera.
    Home,
}

/// The choices in the export menu.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct ExportOptions {
    /// The longer side in pixels.
    pub side: u32,
    /// What follows the scene's name: an extension such as `.mp4`, or `/` and a pattern for frames in a folder.
    pub suffix: &'static str,
}

/// One parameter of the running world.
pub(super) struct Setting {
    pub path: String,
    pub parameter: &'static Parameter,
    pub value: Value,
    /// The value that the world started with, which sets the span of its slider.
    pub initial: Value,
    /// The curve that the parameter follows, as it was written.
    pub curve: Option<Value>,
    pub keyframes: Keyframes,
}

/// Converts between the world's points and the picture's pixels.
#[derive(Clone, Copy, Default)]
pub(super) struct Mapping {
    /// The pixel at which the world's origin lies.
    pub origin: DVec2,
    /// Pixels in a point.
    pub scale: f64,
    /// The unit vector along which the world's x axis lies in the picture.
    pub x_axis: DVec2,
}

impl Mapping {
    pub(super) fn point(&self, pixel: DVec2) -> DVec2 {
        let offset = pixel - self.origin;
        DVec2::new(offset.dot(self.x_axis), offset.dot(self.x_axis.perp())) / self.scale
    }

    pub(super) fn pixel(&self, point: DVec2) -> DVec2 {
        self.origin + self.x_axis.rotate(point * self.scale)
    }

    /// Returns the least and the greatest corner of the box round all the points that a picture of `size` shows.
    pub(super) fn visible(&self, size: DVec2) -> [DVec2; 2] {
        let corners = [DVec2::ZERO, size.with_x(0.0), size.with_y(0.0), size].map(|pixel| self.point(pixel));
        [
            corners.into_iter().fold(DVec2::INFINITY, DVec2::min),
            corners.into_iter().fold(DVec2::NEG_INFINITY, DVec2::max),
        ]
    }
}

/// What the controls need to know about a world, and stays the same until it is rebuilt. The lists hold names.
#[derive(Default)]
pub(super) struct WorldInfo {
    pub size: DVec2,
    pub is_3d: bool,
    pub tick_rate: u32,
    pub device: String,
    pub flocks: Vec<String>,
    pub routes: Vec<String>,
    pub mites: Vec<String>,
    pub tanks: Vec<String>,
    pub ants: Vec<String>,
    pub depots: Vec<String>,
    pub has_terrain: bool,
    /// The sound's peak in each hundredth of a second, from 0 to 1. Empty if the scene has no sound.
    pub waveform: Vec<f32>,
}

/// Everything that the window shows. The window takes a copy for each frame.
#[derive(Clone, Default)]
pub(super) struct Status {
    /// The scene's name.
    pub name: String,
    pub info: Arc<WorldInfo>,
    pub settings: Arc<[Setting]>,
    /// The latest frame. `None` until the first world is ready.
    pub picture: Option<wgpu::Texture>,
    /// The whole world, while the picture shows only part of it.
    pub minimap: Option<wgpu::Texture>,
    pub mapping: Mapping,
    /// Whether the user has moved the view away from the scene's camera.
    pub has_own_view: bool,
    /// Whether the view follows an agent.
    pub following: bool,
    pub overlay: Option<Arc<Overlay>>,
    pub tick: u64,
    /// The latest tick that the take reaches.
    pub furthest: u64,
    /// The whole seconds in which the take has a command.
    pub marks: Arc<[u64]>,
    pub paused: bool,
    /// The speed that was asked for, as a multiple of real time.
    pub speed: f64,
    /// The share of `speed` that the machine keeps up, from 0 to 1.
    pub pace: f64,
    /// A moving average of the time to run a tick.
    pub tick_ms: f64,
    /// A moving average of the time to draw the picture.
    pub draw_ms: f64,
    pub stats: Option<Stats>,
    /// The world's digest, while it is paused.
    pub digest: Option<String>,
    /// A word for what the engine is doing instead of playing.
    pub busy: Option<&'static str>,
    /// An error, which shows until it is mended or dismissed.
    pub error: Option<String>,
    /// A message that shows for a moment, and when it was posted.
    pub notice: Option<(String, Instant)>,
    /// Whether the scene has edits that Save would write.
    pub unsaved: bool,
    /// The progress of the export that is running, from 0 to 1.
    pub exporting: Option<f32>,
    /// How many of the window's requests have been handled, or `ENGINE_ENDED`.
    pub handled: u64,
}

/// A handle on the one `Status`, with which any thread can change it and wake the window.
#[derive(Clone)]
pub(super) struct SharedStatus {
    status: Arc<Mutex<Status>>,
    window: egui::Context,
    on_warning: Option<OnWarning>,
}

impl SharedStatus {
    pub(super) fn new(window: egui::Context, on_warning: Option<OnWarning>) -> Self {
        Self { status: Arc::default(), window, on_warning }
    }

    /// Locks the status. A change made through the guard does not wake the window.
    pub(super) fn lock(&self) -> MutexGuard<'_, Status> {
        self.status.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Changes the status, and has the window redrawn.
    pub(super) fn update(&self, change: impl FnOnce(&mut Status)) {
        change(&mut self.lock());
        self.window.request_repaint();
    }

    /// Shows a message for a moment.
    pub(super) fn notify(&self, notice: impl ToString) {
        self.update(|status| status.notice = Some((notice.to_string(), Instant::now())));
    }

    /// Shows a message for a moment, and passes it to the program, since a kiosk shows none.
    pub(super) fn warn(&self, warning: impl ToString) {
        let warning = warning.to_string();
        if let Some(on_warning) = &self.on_warning {
            on_warning(&warning);
        }
        self.notify(warning);
    }

    /// Shows an error until it is mended or dismissed.
    pub(super) fn show_error(&self, error: impl ToString) {
        self.update(|status| status.error = Some(error.to_string()));
    }
}
