//! One connection to a world in lockstep.

use std::convert::Infallible;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use axum::extract::ws::Utf8Bytes;
use governor::{DefaultDirectRateLimiter, RateLimiter};
use throng_protocol::{ClientMessage, ServerMessage, Tool, kind};
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::{broadcast, mpsc, oneshot};
use tokio::time::Instant;

use super::QUEUED_TURNS;
use super::game::{Request, SharedCheckpoint, TurnText};
use super::tools::Stroke;
use crate::limits::STROKES;
use crate::net::{Ending, Link, Outbox, Window};

/// The bytes of a checkpoint in one message. A connection holds a copy of only one such piece.
const PIECE_BYTES: usize = 1 << 16;
/// How long a client may take over a checkpoint. With the gap between those, it bounds how many are in memory.
const CHECKPOINT_TIMEOUT: Duration = Duration::from_secs(45);
/// The least time between one connection's checkpoints.
const SYNC_GAP: Duration = Duration::from_secs(5);

/// What every connection to a world in lockstep shares.
pub struct Hub {
    /// The first message.
    pub(super) greeting: Utf8Bytes,
    pub(super) tools: Vec<Tool>,
    /// Weak, so that the channel closes when the world's thread ends.
    pub(super) turns: broadcast::WeakSender<TurnText>,
    pub(super) requests: mpsc::Sender<Request>,
    /// How many connections there have been.
    pub(super) visitors: AtomicU64,
}

impl Hub {
    /// Serves one connection until it ends.
    pub async fn serve(&self, link: &mut Link) -> Ending {
        let Some(turns) = self.turns.upgrade().map(|sender| sender.subscribe()) else { return Ending::ShuttingDown };
        let mut session = Session {
            hub: self,
            link,
            outbox: Outbox::new(self.requests.clone()),
            window: Window::default(),
            visitor: self.visitors.fetch_add(1, Ordering::Relaxed),
            stroke_rate: RateLimiter::direct(STROKES),
            first_tick: 0,
            next_sync: Instant::now(),
        };
        let Err(ending) = session.run(turns).await;
        session.outbox.finish(session.link, ending).await
    }
}

struct Session<'a> {
    hub: &'a Hub,
    link: &'a mut Link,
    outbox: Outbox<Request>,
    window: Window,
    visitor: u64,
    stroke_rate: DefaultDirectRateLimiter,
    /// The tick of the last checkpoint that was sent. Earlier turns are left out.
    first_tick: u64,
    /// The soonest that the next checkpoint may be asked for.
    next_sync: Instant,
}

impl Session<'_> {
    async fn run(&mut self, mut turns: broadcast::Receiver<TurnText>) -> Result<Infallible, Ending> {
        self.link.send_text(self.hub.greeting.clone()).await?;
        loop {
            tokio::select! {
                turn = turns.recv() => match turn {
                    Ok(turn) => self.pass_on(turn).await?,
                    Err(RecvError::Lagged(_)) => return Err(Ending::TooSlow),
                    Err(RecvError::Closed) => return Err(Ending::ShuttingDown),
                },
                Some(reply) = self.outbox.replies.recv() => self.link.send(&reply).await?,
                message = self.link.receive() => self.handle(message?).await?,
            }
        }
    }

    async fn pass_on(&mut self, turn: TurnText) -> Result<(), Ending> {
        if self.window.in_flight() > QUEUED_TURNS as u64 {
            return Err(Ending::TooSlow);
        }
        if turn.tick < self.first_tick {
            return Ok(());
        }
        self.window.count_sent();
        self.link.send_text(turn.text).await
    }

    async fn handle(&mut self, message: ClientMessage) -> Result<(), Ending> {
        match message {
            ClientMessage::Receipt { updates } => self.window.take_receipt(updates),
            ClientMessage::Sync => self.sync().await?,
            ClientMessage::Stroke { id, tool, from, to } => {
                let stroke = Stroke { visitor: self.visitor, tool, from: from.into(), to: to.into() };
                if let Err(reason) = self.ask_for_stroke(id, stroke) {
                    self.link.refuse(id, reason).await?;
                }
            }
            ClientMessage::Food { id, .. } => self.link.refuse(id, "This world has no nests for players.").await?,
            _ => return Err(Ending::Malformed("it is no part of a world in lockstep".into())),
        }
        Ok(())
    }

    fn ask_for_stroke(&self, id: u32, stroke: Stroke) -> Result<(), &'static str> {
        if !self.hub.tools.contains(&stroke.tool) {
            return Err("This world does not allow that tool.");
        }
        self.stroke_rate.check().map_err(|_| "Those are too many strokes at once.")?;
        self.outbox.ask(|reply| Request::Stroke { stroke, id, reply })
    }

    /// Sends a new checkpoint. The turns that follow it wait in this connection's queue meanwhile.
    async fn sync(&mut self) -> Result<(), Ending> {
        self.link.metrics.resyncs.inc();
        tokio::time::sleep_until(self.next_sync).await;
        self.next_sync = Instant::now() + SYNC_GAP;
        let (sender, receiver) = oneshot::channel();
        self.hub.requests.send(Request::Checkpoint(sender)).await.map_err(|_| Ending::ShuttingDown)?;
        let checkpoint: Arc<SharedCheckpoint> = receiver.await.map_err(|_| Ending::ShuttingDown)?;
        let shared = checkpoint.clone();
        let compressing = tokio::task::spawn_blocking(move || _ = LazyLock::force(&shared.bytes));
        compressing.await.map_err(|_| Ending::ShuttingDown)?;
        let bytes = &*checkpoint.bytes;
        self.first_tick = checkpoint.tick;
        let send = async {
            self.link.send(&ServerMessage::Checkpoint { tick: checkpoint.tick, bytes: bytes.len() }).await?;
            for piece in bytes.chunks(PIECE_BYTES) {
                self.link.send_binary([&[kind::CHECKPOINT_PIECE], piece].concat()).await?;
            }
            Ok(())
        };
        tokio::time::timeout(CHECKPOINT_TIMEOUT, send).await.map_err(|_| Ending::TooSlow)?
    }
}
