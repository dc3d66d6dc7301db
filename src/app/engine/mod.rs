//! The thread that owns the world: it carries out orders, keeps time, and posts what there is to see.

mod changes;
mod clock;
mod inbox;
mod publish;
mod recovery;
mod requests;

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use glam::DVec2;

use self::inbox::Inbox;
use super::background_export::BackgroundExport;
use super::document::Document;
use super::messages::{Request, Selection, SharedStatus};
use super::player::{EachTick, Played, Player};
use super::run::Run;
use super::speaker::Speaker;
use super::viewport::Viewport;
use crate::{Device, Result, Value};

/// How often files, figures and the take's file are seen to.
const CHORES: Duration = Duration::from_millis(250);

pub(super) struct Engine {
    board: SharedStatus,
    inbox: Inbox,
    document: Document,
    device: Device,
    record: PathBuf,
    each_tick: Option<EachTick>,
    run: Run,
    viewport: Viewport,
    selection: Selection,
    pointer: Option<DVec2>,
    /// What to set when the attract or repel tool is let go.
    held: Vec<(String, Value)>,
    mute: bool,
    speaker: Option<Speaker>,
    background_export: Option<BackgroundExport>,
    paused: bool,
    speed: f64,
    /// The tick that it is winding to.
    goal: Option<u64>,
    /// Ticks that are due, as of `reckoned`.
    owed: f64,
    reckoned: Instant,
    /// When chores were last done, and the tick then.
    chores: (Instant, u64),
    /// Whether there is something new to show.
    stale: bool,
    /// Whether a changed file has not yet been built into the run.
    behind: bool,
    handled: u64,
}

fn milliseconds(since: Instant) -> f64 {
    since.elapsed().as_secs_f64() * 1e3
}

impl Engine {
    /// Runs until it is told to quit. An error in the first world ends it; any later one only shows, unless the device
    /// is lost.
    pub(super) fn main_loop(
        player: Player,
        device: Device,
        viewport: Viewport,
        board: SharedStatus,
        requests: Receiver<Request>,
    ) -> Result<Option<Played>> {
        let Player { mut document, paused, mute, record, take, each_tick, .. } = player;
        board.post(|status| {
            (status.name, status.busy, status.paused, status.speed) =
                (document.name.clone(), Some("Starting"), paused, 1.0)
        });
        let Ok(Request::Resize(size)) = requests.recv() else { return Ok(None) };
        let record = record.unwrap_or_else(|| format!("{}.take", document.name).into());
        if let Some(scene) = take.as_ref().map(|take| take.scene(&document.scene()?)).transpose()? {
            document.adopt(scene);
        }
        let run = Run::new(document.scene()?, device.clone(), size, record.clone(), take.clone())?;
        take.iter().flat_map(|take| run.world.doubts(take)).for_each(|doubt| board.show_error(doubt));
        let (selection, pointer, held, speaker, background_export, goal, owed, behind) = Default::default();
        let (reckoned, chores) = (Instant::now(), (Instant::now(), 0));
        let mut engine = Self {
            board,
            inbox: Inbox::default(),
            document,
            device,
            record,
            each_tick,
            run,
            viewport,
            selection,
            pointer,
            held,
            mute,
            speaker,
            background_export,
            paused,
            speed: 1.0,
            goal,
            owed,
            reckoned,
            chores,
            stale: true,
            behind,
            handled: 1,
        };
        engine.announce();
        while engine.turn(&requests)? {}
        engine.run.recorder.flush(&engine.run.timeline, true)?;
        let (world, take) = (&mut engine.run.world, engine.run.recorder.file.as_ref().map(|(path, _)| path.clone()));
        Ok(Some(Played { tick: world.tick(), digest: world.digest()?, device: world.device().name(), take }))
    }

    /// Returns whether to go on. It fails only if the device is lost.
    fn turn(&mut self, requests: &Receiver<Request>) -> Result<bool> {
        let rate = f64::from(self.run.world.tick_rate()) * self.speed;
        let idle = match (self.stale || self.goal.is_some() || !self.inbox.is_empty(), self.paused) {
            (true, _) => Duration::ZERO,
            (false, true) => CHORES,
            (false, false) => Duration::from_secs_f64((1.0 - self.owed).max(0.0) / rate)
                .saturating_sub(self.reckoned.elapsed())
                .min(CHORES),
        };
        let first = match requests.recv_timeout(idle) {
            Err(RecvTimeoutError::Disconnected) => return Ok(false),
            first => first.ok(),
        };
        self.inbox.add(first.into_iter().chain(requests.try_iter()));
        while let Some(request) = self.inbox.next(self.goal.map(|goal| goal.saturating_sub(self.run.world.tick()))) {
            self.handled += 1;
            match (request, self.inbox.peek()) {
                (Request::Quit, _) if !self.device.is_lost() => return Ok(false),
                (Request::Abandon(cause), _) => return Err(self.save_work(&cause, requests)),
                // A drag says this faster than a slow world can hear it, and only the last counts.
                (Request::Resize(_), Some(Request::Resize(_))) => {}
                (request, _) => self.handle(request).unwrap_or_else(|error| self.board.show_error(error)),
            }
        }
        if let Err(error) = self.advance(rate).and_then(|()| self.do_chores(rate)).and_then(|()| self.show()) {
            (self.paused, self.goal, self.stale) = (true, None, false);
            self.board
                .post(|status| (status.paused, status.busy, status.error) = (true, None, Some(error.to_string())));
        }
        self.run
            .take_error
            .take()
            .iter()
            .for_each(|take_error| self.board.show_error(format!("The take is not being saved: {take_error}")));
        if self.device.is_lost() {
            return Err(self.save_work(&format!("{}: the device was lost", self.device.name()), requests));
        }
        self.board.read().handled = self.handled;
        Ok(true)
    }

    fn do_chores(&mut self, rate: f64) -> Result<()> {
        let ((since, before), tick) = (self.chores, self.run.world.tick());
        if since.elapsed() < CHORES {
            return Ok(());
        }
        let pace = (tick.saturating_sub(before) as f64 / rate / since.elapsed().as_secs_f64()).min(1.0);
        let stats =
            (self.selection.stats && (self.stale || tick != before)).then(|| self.run.world.stats()).transpose()?;
        self.chores = (Instant::now(), tick);
        {
            let status = &mut *self.board.read();
            status.pace = if self.paused { 1.0 } else { status.pace + (pace - status.pace) * 0.5 };
            status.stats = stats.or(status.stats.take());
        }
        self.run.take_error = self.run.recorder.flush(&self.run.timeline, false).err().or(self.run.take_error.take());
        // A changed value is a command, which belongs at the tick that is being wound to.
        if self.goal.is_none() {
            self.reload().unwrap_or_else(|error| self.board.show_error(error));
        }
        Ok(())
    }
}
