//! The thread that owns the world: it carries out orders, keeps time, and posts what there is to see.

mod changes;
mod clock;
mod inbox;
mod orders;
mod rescue;
mod showing;

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use glam::DVec2;

use self::inbox::Inbox;
use super::document::Document;
use super::gaze::Gaze;
use super::messages::{Board, Order, Wants};
use super::player::{EachTick, Played, Player};
use super::run::Run;
use super::shipping::Shipping;
use super::speaker::Speaker;
use crate::{Device, Result, Value};

/// How often files, figures and the take's file are seen to.
const CHORES: Duration = Duration::from_millis(250);

pub(super) struct Engine {
    board: Board,
    inbox: Inbox,
    document: Document,
    device: Device,
    record: PathBuf,
    each_tick: Option<EachTick>,
    run: Run,
    gaze: Gaze,
    wants: Wants,
    pointer: Option<DVec2>,
    /// What to set when the attract or repel tool is let go.
    held: Vec<(String, Value)>,
    mute: bool,
    speaker: Option<Speaker>,
    shipping: Option<Shipping>,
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
    heard: u64,
}

fn milliseconds(since: Instant) -> f64 {
    since.elapsed().as_secs_f64() * 1e3
}

impl Engine {
    /// Runs until it is told to quit. An error in the first world ends it; any later one only shows, unless the device
    /// is lost.
    pub(super) fn serve(
        player: Player,
        device: Device,
        gaze: Gaze,
        board: Board,
        orders: Receiver<Order>,
    ) -> Result<Option<Played>> {
        let Player { mut document, paused, mute, record, take, each_tick, .. } = player;
        board.post(|status| {
            (status.name, status.busy, status.paused, status.speed) =
                (document.name.clone(), Some("Starting"), paused, 1.0)
        });
        let Ok(Order::Resize(size)) = orders.recv() else { return Ok(None) };
        let record = record.unwrap_or_else(|| format!("{}.take", document.name).into());
        if let Some(scene) = take.as_ref().map(|take| take.scene(&document.scene()?)).transpose()? {
            document.adopt(scene);
        }
        let run = Run::new(document.scene()?, device.clone(), size, record.clone(), take.clone())?;
        take.iter().flat_map(|take| run.world.doubts(take)).for_each(|doubt| board.complain(doubt));
        let (wants, pointer, held, speaker, shipping, goal, owed, behind) = Default::default();
        let (reckoned, chores) = (Instant::now(), (Instant::now(), 0));
        let mut engine = Self {
            board,
            inbox: Inbox::default(),
            document,
            device,
            record,
            each_tick,
            run,
            gaze,
            wants,
            pointer,
            held,
            mute,
            speaker,
            shipping,
            paused,
            speed: 1.0,
            goal,
            owed,
            reckoned,
            chores,
            stale: true,
            behind,
            heard: 1,
        };
        engine.announce();
        while engine.turn(&orders)? {}
        engine.run.recorder.beat(&engine.run.timeline, true)?;
        let (world, take) = (&mut engine.run.world, engine.run.recorder.file.as_ref().map(|(path, _)| path.clone()));
        Ok(Some(Played { tick: world.tick(), digest: world.digest()?, device: world.device().name(), take }))
    }

    /// Returns whether to go on. It fails only if the device is lost.
    fn turn(&mut self, orders: &Receiver<Order>) -> Result<bool> {
        let rate = f64::from(self.run.world.tick_rate()) * self.speed;
        let idle = match (self.stale || self.goal.is_some() || !self.inbox.is_empty(), self.paused) {
            (true, _) => Duration::ZERO,
            (false, true) => CHORES,
            (false, false) => Duration::from_secs_f64((1.0 - self.owed).max(0.0) / rate)
                .saturating_sub(self.reckoned.elapsed())
                .min(CHORES),
        };
        let first = match orders.recv_timeout(idle) {
            Err(RecvTimeoutError::Disconnected) => return Ok(false),
            first => first.ok(),
        };
        self.inbox.add(first.into_iter().chain(orders.try_iter()));
        while let Some(order) = self.inbox.next(self.goal.map(|goal| goal.saturating_sub(self.run.world.tick()))) {
            self.heard += 1;
            match (order, self.inbox.peek()) {
                (Order::Quit, _) if !self.device.is_lost() => return Ok(false),
                (Order::Abandon(cause), _) => return Err(self.rescue(&cause, orders)),
                // A drag says this faster than a slow world can hear it, and only the last counts.
                (Order::Resize(_), Some(Order::Resize(_))) => {}
                (order, _) => self.obey(order).unwrap_or_else(|error| self.board.complain(error)),
            }
        }
        if let Err(error) = self.advance(rate).and_then(|()| self.do_chores(rate)).and_then(|()| self.show()) {
            (self.paused, self.goal, self.stale) = (true, None, false);
            self.board
                .post(|status| (status.paused, status.busy, status.mistake) = (true, None, Some(error.to_string())));
        }
        self.run
            .trouble
            .take()
            .iter()
            .for_each(|trouble| self.board.complain(format!("The take is not being saved: {trouble}")));
        if self.device.is_lost() {
            return Err(self.rescue(&format!("{}: the device was lost", self.device.name()), orders));
        }
        self.board.read().heard = self.heard;
        Ok(true)
    }

    fn do_chores(&mut self, rate: f64) -> Result<()> {
        let ((since, before), tick) = (self.chores, self.run.world.tick());
        if since.elapsed() < CHORES {
            return Ok(());
        }
        let pace = (tick.saturating_sub(before) as f64 / rate / since.elapsed().as_secs_f64()).min(1.0);
        let stats = (self.wants.stats && (self.stale || tick != before)).then(|| self.run.world.stats()).transpose()?;
        self.chores = (Instant::now(), tick);
        {
            let status = &mut *self.board.read();
            status.pace = if self.paused { 1.0 } else { status.pace + (pace - status.pace) * 0.5 };
            status.stats = stats.or(status.stats.take());
        }
        self.run.trouble = self.run.recorder.beat(&self.run.timeline, false).err().or(self.run.trouble.take());
        // A changed value is a command, which belongs at the tick that is being wound to.
        if self.goal.is_none() {
            self.reload().unwrap_or_else(|mistake| self.board.complain(mistake));
        }
        Ok(())
    }
}
