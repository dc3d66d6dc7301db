//! What the window and the engine tell each other.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use glam::DVec2;

use super::overlay::Overlay;
use crate::{Command, Parameter, Stats, Value};

/// Points are the world's, and pixels the picture's.
pub(super) enum Request {
    Resize([u32; 2]),
    Apply(Command),
    /// From the panel: a change that Save writes.
    Edit(String, Value),
    Pointer(DVec2),
    /// Sets every flock's target, and this weight, until `Release`.
    Hold(&'static str, DVec2),
    Release,
    MoveView(ViewMove),
    /// Makes the scene's camera look as the window does.
    KeepView,
    Pause(bool),
    /// Pauses, and goes so many ticks either way.
    Step(i64),
    Seek(u64),
    /// To the end of the take, which steps that are under way may be moving.
    SeekEnd,
    Speed(f64),
    Reseed,
    Restart,
    Save,
    Screenshot,
    Export(ExportOptions),
    CancelExport,
    Select(Selection),
    Dismiss,
    /// The window can no longer be drawn, for this reason.
    Abandon(String),
    Quit,
}

pub(super) enum ViewMove {
    /// In pixels.
    Pan(DVec2),
    /// By a factor, about a pixel.
    Zoom(f64, DVec2),
    Centre(DVec2),
    /// The agent of this flock that is nearest to a point.
    Follow(String, DVec2),
    /// Back to the scene's camera.
    Home,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct ExportOptions {
    /// The longer side in pixels.
    pub side: u32,
    /// What follows the scene's name.
    pub suffix: &'static str,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Layer {
    #[default]
    None,
    Cells,
    Route,
    Sight,
}

/// What costs time, and so is worked out only while it shows.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Selection {
    pub layer: Layer,
    pub flock: String,
    pub route: String,
    pub tank: String,
    pub ants: String,
    pub depot: String,
    pub stats: bool,
}

/// One parameter of the running world.
pub(super) struct Setting {
    pub path: String,
    pub parameter: &'static Parameter,
    pub value: Value,
    /// As the world started, which sets the span of its slider.
    pub first: Value,
    pub curve: Option<Value>,
}

/// Where the world lies in a picture.
#[derive(Clone, Copy, Default)]
pub(super) struct Mapping {
    pub origin: DVec2,
    /// Pixels in a point.
    pub scale: f64,
}

impl Mapping {
    pub(super) fn point(&self, pixel: DVec2) -> DVec2 {
        (pixel - self.origin) / self.scale
    }

    pub(super) fn pixel(&self, point: DVec2) -> DVec2 {
        self.origin + point * self.scale
    }
}

/// What stays the same until the world is built again.
#[derive(Default)]
pub(super) struct WorldInfo {
    pub size: DVec2,
    pub tick_rate: u32,
    pub device: String,
    pub flocks: Vec<String>,
    pub routes: Vec<String>,
    pub mites: Vec<String>,
    pub tanks: Vec<String>,
    pub ants: Vec<String>,
    pub depots: Vec<String>,
    pub has_terrain: bool,
    /// The sound's peak in each hundredth of a second, from 0 to 1.
    pub waveform: Vec<f32>,
}

#[derive(Clone, Default)]
pub(super) struct Status {
    pub name: String,
    pub info: Arc<WorldInfo>,
    pub settings: Arc<[Setting]>,
    pub picture: Option<wgpu::Texture>,
    pub minimap: Option<wgpu::Texture>,
    pub mapping: Mapping,
    /// Whether the user has taken the view from the scene's camera, and whether it follows an agent.
    pub has_own_view: bool,
    pub following: bool,
    pub overlay: Option<Arc<Overlay>>,
    pub tick: u64,
    /// The latest tick that the take reaches.
    pub furthest: u64,
    /// The whole seconds in which something was done.
    pub marks: Arc<[u64]>,
    pub paused: bool,
    pub speed: f64,
    /// The share of that speed that the machine keeps up.
    pub pace: f64,
    pub tick_ms: f64,
    pub draw_ms: f64,
    pub stats: Option<Stats>,
    /// While it is paused.
    pub digest: Option<String>,
    /// What it is doing instead of running.
    pub busy: Option<&'static str>,
    /// It shows until it is mended or dismissed.
    pub error: Option<String>,
    /// It shows for a moment.
    pub notice: Option<(String, Instant)>,
    pub unsaved: bool,
    /// The share of an export that is done.
    pub exporting: Option<f32>,
    /// How many of the window's orders have been carried out.
    pub handled: u64,
}

/// The status, and the way to tell the window that it has changed.
#[derive(Clone)]
pub(super) struct SharedStatus {
    status: Arc<Mutex<Status>>,
    window: egui::Context,
}

impl SharedStatus {
    pub(super) fn new(window: egui::Context) -> Self {
        Self { status: Arc::default(), window }
    }

    pub(super) fn read(&self) -> MutexGuard<'_, Status> {
        self.status.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn post(&self, change: impl FnOnce(&mut Status)) {
        change(&mut self.read());
        self.window.request_repaint();
    }

    pub(super) fn notify(&self, notice: impl ToString) {
        self.post(|status| status.notice = Some((notice.to_string(), Instant::now())));
    }

    pub(super) fn show_error(&self, error: impl ToString) {
        self.post(|status| status.error = Some(error.to_string()));
    }
}
