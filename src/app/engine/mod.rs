//! The thread that owns the world: it handles requests, keeps time, and publishes what there is to see.

mod changes;
mod clock;
mod housekeeping;
mod inbox;
mod inputs;
mod keeping;
mod publish;
mod recovery;
mod requests;

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use glam::DVec2;

use self::inbox::Inbox;
use self::keeping::Keeper;
use super::background_export::BackgroundExport;
use super::document::Document;
use super::each_tick::EachTick;
use super::equipment::{Equipment, OscListener};
use super::kiosk::Kiosk;
use super::messages::{Request, SharedStatus};
use super::options::Options;
use super::played::Played;
use super::run::{History, Run};
use super::selection::Selection;
use super::speaker::Speaker;
use super::viewport::Viewport;
use crate::{Device, Result, Value};

/// How often the engine looks for changed files, updates the telemetry and sees to the take's file.
const HOUSEKEEPING_INTERVAL: Duration = Duration::from_millis(250);

/// What an engine starts from. A kiosk starts another from a copy, when one has failed.
#[derive(Clone)]
pub(super) struct Launch {
    pub options: Options,
    pub shared: SharedStatus,
    pub equipment: Arc<Equipment>,
    pub kiosk: Option<Arc<Kiosk>>,
}

pub(super) struct Engine {
    shared: SharedStatus,
    equipment: Arc<Equipment>,
    /// The number of the last picture that was taken from each live video.
    pictures_seen: Vec<u64>,
    /// The path and the range that the next MIDI controller or note is to be bound to.
    learning: Option<(String, [f64; 2])>,
    /// What takes the checkpoints, if the window is a kiosk.
    keeper: Option<Keeper>,
    inbox: Inbox,
    document: Document,
    device: Device,
    /// The preferred path for each run's take.
    take_path: PathBuf,
    each_tick: Option<Arc<Mutex<EachTick>>>,
    run: Run,
    viewport: Viewport,
    selection: Selection,
    /// Where the pointer was last seen: in the world, or for a 3D one in the picture.
    pointer: Option<DVec2>,
    /// The values to put back when the attract or repel tool is let go, by path.
    values_before_hold: Vec<(String, Value)>,
    mute: bool,
    speaker: Option<Speaker>,
    export: Option<BackgroundExport>,
    paused: bool,
    /// The speed, as a multiple of real time.
    speed: f64,
    /// The tick that a seek in progress is going to.
    seek_target: Option<u64>,
    /// Ticks that were due and not yet run, as of `clock_read_at`.
    ticks_due: f64,
    clock_read_at: Instant,
    /// When housekeeping was last done.
    housekeeping_at: Instant,
    /// The world's tick when housekeeping was last done.
    housekeeping_tick: u64,
    /// Whether there is something new to show.
    needs_publish: bool,
    /// Whether a file that the scene names has changed since the world was built.
    needs_rebuild: bool,
    /// How many requests have been handled.
    handled: u64,
}

impl Engine {
    /// Builds the first world, and runs until it is told to quit. An error in building that world ends it; any later
    /// one is only shown, unless the device is lost or this is a kiosk. Returns `None` if the window closed before it gave its size.
    pub(super) fn main_loop(
        launch: Launch,
        device: Device,
        viewport: Viewport,
        requests: Receiver<Request>,
    ) -> Result<Option<Played>> {
        launch.shared.update(|status| {
            status.name = launch.options.document.name.clone();
            status.busy = Some("Starting");
            status.paused = launch.options.paused;
            status.speed = 1.0;
        });
        let Ok(Request::Resize(size)) = requests.recv() else { return Ok(None) };
        let mut engine = Self::new(launch, device, viewport, size)?;
        engine.announce_world();
        while engine.run_once(&requests)? {}
        engine.finish().map(Some)
    }

    fn new(launch: Launch, device: Device, viewport: Viewport, size: [u32; 2]) -> Result<Self> {
        let Launch { options, shared, equipment, kiosk } = launch;
        let Options { mut document, mut prepared, paused, mute, record, take, each_tick, .. } = options;
        let history = match (&kiosk, &record) {
            (None, _) => History::Whole,
            (Some(_), Some(_)) => History::OnDisk,
            (Some(_), None) => History::Nothing,
        };
        let take_path = record.unwrap_or_else(|| format!("{}.take", document.name).into());
        if let Some(take) = &take {
            let takes_scene = take.scene(&document.scene()?)?;
            document.adopt(takes_scene);
            prepared = None;
        }
        let prepared = match prepared {
            Some(prepared) => prepared,
            None => document.scene()?.prepare()?,
        };
        let mut run = Run::new(prepared, device.clone(), size, take_path.clone(), take.clone(), history)?;
        let keeper = kiosk.map(|kiosk| Keeper::resume(kiosk, &mut run, &shared)).transpose()?;
        if history == History::OnDisk {
            match run.recorder.record(&run.timeline) {
                Ok(()) => {}
                // A take that cannot be written is better known of now than at the first visitor.
                Err(error) if run.world.tick() == 0 => return Err(error),
                // A piece that has been running must go on, even on a full disk.
                Err(error) => run.fail_take(error),
            }
        }
        let engine = Self {
            shared,
            pictures_seen: vec![0; equipment.video_in.len()],
            equipment,
            learning: None,
            keeper,
            inbox: Inbox::default(),
            document,
            device,
            take_path,
            each_tick,
            run,
            viewport,
            selection: Selection::default(),
            pointer: None,
            values_before_hold: Vec::new(),
            mute,
            speaker: None,
            export: None,
            paused,
            speed: 1.0,
            seek_target: None,
            ticks_due: 0.0,
            clock_read_at: Instant::now(),
            housekeeping_at: Instant::now(),
            housekeeping_tick: 0,
            needs_publish: true,
            needs_rebuild: false,
            // The request that gave the size.
            handled: 1,
        };
        if let Some(take) = &take {
            for doubt in engine.run.world.doubts(take) {
                engine.report(doubt);
            }
        }
        Ok(engine)
    }

    /// Shows a problem that does not stop the run. A kiosk draws nothing but the picture, so there it is a warning.
    fn report(&self, problem: String) {
        if self.keeper.is_some() { self.shared.warn(problem) } else { self.shared.show_error(problem) }
    }

    /// Finishes the take's file, and reports where the run ended.
    fn finish(&mut self) -> Result<Played> {
        self.run.flush_take()?;
        if let Some(keeper) = &mut self.keeper {
            keeper.save(&mut self.run)?;
        }
        let ignored_osc = self.equipment.osc.as_ref().map_or(0, OscListener::ignored);
        let take = self.run.recorder.path().map(Path::to_path_buf);
        let world = &mut self.run.world;
        Ok(Played { tick: world.tick(), digest: world.digest()?, device: world.device().name(), take, ignored_osc })
    }

    /// Waits until there is work, handles requests, and runs the ticks that are due. Returns whether to go on. It fails
    /// only if the device is lost, the window cannot be drawn, or a kiosk has an error.
    fn run_once(&mut self, requests: &Receiver<Request>) -> Result<bool> {
        let ticks_per_second = f64::from(self.run.world.tick_rate()) * self.speed;
        match requests.recv_timeout(self.idle_time(ticks_per_second)) {
            Ok(request) => self.inbox.extend([request]),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Ok(false),
        }
        self.inbox.extend(requests.try_iter());
        while let Some(request) = self.inbox.next(self.ticks_left_to_seek()) {
            self.handled += 1;
            match request {
                Request::Quit if !self.device.is_lost() => return Ok(false),
                Request::Abandon(cause) => return Err(self.save_work(&cause, requests)),
                // A drag sends sizes faster than a slow world can handle them, and only the last counts.
                Request::Resize(_) if matches!(self.inbox.peek(), Some(Request::Resize(_))) => {}
                request => {
                    if let Err(error) = self.handle(request) {
                        self.shared.show_error(error);
                    }
                }
            }
        }
        match self.update(ticks_per_second) {
            Err(error) if self.keeper.is_some() => return Err(self.save_work(&error.to_string(), requests)),
            Err(error) => self.pause_with_error(error.to_string()),
            Ok(()) => {}
        }
        if let Some(error) = self.run.take_error.take() {
            self.report(format!("The take is not being saved: {error}"));
        }
        if self.device.is_lost() {
            return Err(self.save_work(&format!("{}: the device was lost", self.device.name()), requests));
        }
        self.shared.lock().handled = self.handled;
        Ok(true)
    }

    /// Returns how long the engine may wait for a request before it has other work.
    fn idle_time(&self, ticks_per_second: f64) -> Duration {
        if self.needs_publish || self.seek_target.is_some() || !self.inbox.is_empty() {
            return Duration::ZERO;
        }
        if self.paused {
            return HOUSEKEEPING_INTERVAL;
        }
        let until_next_tick = Duration::from_secs_f64((1.0 - self.ticks_due).max(0.0) / ticks_per_second);
        until_next_tick.saturating_sub(self.clock_read_at.elapsed()).min(HOUSEKEEPING_INTERVAL)
    }

    /// Returns how far ahead the target of a seek in progress is. A target in the past gives 0.
    fn ticks_left_to_seek(&self) -> Option<u64> {
        self.seek_target.map(|target| target.saturating_sub(self.run.world.tick()))
    }

    fn update(&mut self, ticks_per_second: f64) -> Result<()> {
        self.take_messages();
        self.advance(ticks_per_second)?;
        self.do_housekeeping(ticks_per_second)?;
        self.publish()
    }

    fn pause_with_error(&mut self, error: String) {
        self.paused = true;
        self.seek_target = None;
        self.needs_publish = false;
        self.shared.update(|status| {
            status.paused = true;
            status.busy = None;
            status.error = Some(error);
        });
    }
}
