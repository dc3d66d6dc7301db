//! What one client is sent on each tick.

use std::sync::Arc;

use throng_protocol::{ColonyFacts, ServerMessage, Viewport, WINDOW_SECONDS};
use tokio::sync::oneshot;
use tokio_tungstenite::tungstenite::protocol::frame::FrameHeader;
use tokio_tungstenite::tungstenite::protocol::frame::coding::{Data, OpCode};

use super::game::News;
use super::subscription::Subscription;
use crate::limits::STALL_TIMEOUT;
use crate::net::{Ending, Window, Wire};
use crate::store::PlayerKey;

/// How often a client that is watching chunks gets an overview, for its minimap.
const MINIMAP_SECONDS: u64 = 120;

/// Buffers that serve for one client after another, and counts of what has been sent from them.
#[derive(Default)]
pub(super) struct Outgoing {
    update: Vec<u8>,
    /// The WebSocket frames of one write.
    frames: Vec<u8>,
    pub sent_bytes: u64,
    pub resyncs: u64,
}

/// The part of a connection that the fan-out works on. The connection's own task sets the public fields.
pub(super) struct Viewer {
    wire: Arc<Wire>,
    tick_rate: u64,
    subscription: Subscription,
    pub window: Window,
    /// The latest viewport that has been asked for since the last tick. So it changes at most once a tick.
    pub wanted_viewport: Option<Viewport>,
    pub player: Option<PlayerKey>,
    /// The last score that was sent for that player.
    pub last_score: Option<ServerMessage>,
    /// The ticks in a row that were not sent, because the client is behind.
    skipped_ticks: u64,
    /// The ticks of the last overview and ranking that were sent.
    overview_tick: Option<u64>,
    ranking_tick: Option<u64>,
    /// A random number of ticks, so that clients who joined together do not all get their minimaps on one tick.
    minimap_phase: u64,
    /// Tells the connection's task to close.
    ending: oneshot::Sender<Ending>,
}

/// Adds one WebSocket frame to `frames`.
fn add_frame(frames: &mut Vec<u8>, kind: Data, payload: &[u8]) {
    let header = FrameHeader { opcode: OpCode::Data(kind), ..FrameHeader::default() };
    header.format(payload.len() as u64, frames).expect("a vector takes all that is written");
    frames.extend_from_slice(payload);
}

impl Viewer {
    pub fn new(
        facts: &ColonyFacts,
        wire: Arc<Wire>,
        subscription: Subscription,
        ending: oneshot::Sender<Ending>,
    ) -> Self {
        Self {
            wire,
            tick_rate: facts.tick_rate.into(),
            subscription,
            window: Window::default(),
            wanted_viewport: None,
            player: None,
            last_score: None,
            skipped_ticks: 0,
            overview_tick: None,
            ranking_tick: None,
            minimap_phase: getrandom::u32().unwrap_or_default().into(),
            ending,
        }
    }

    /// Has the connection closed.
    pub fn end(self, ending: Ending) {
        _ = self.ending.send(ending);
    }

    /// Sends the client its part of a tick, in one write, unless it is behind. This never waits.
    pub fn pass_on(&mut self, news: &News, out: &mut Outgoing) -> Result<(), Ending> {
        let is_within_window = self.window.in_flight() < u64::from(WINDOW_SECONDS) * self.tick_rate;
        let wire = self.wire.clone();
        let is_sent = is_within_window && wire.try_send(|| self.compose(news, out)).map_err(|_| Ending::Left)?;
        self.skipped_ticks = if is_sent { 0 } else { self.skipped_ticks + 1 };
        let has_stalled = self.skipped_ticks > STALL_TIMEOUT.as_secs() * self.tick_rate;
        if has_stalled { Err(Ending::TooSlow) } else { Ok(()) }
    }

    /// Returns the frames of a tick, which must be sent: whatever else is due, and then the update.
    fn compose<'a>(&mut self, news: &News, out: &'a mut Outgoing) -> &'a [u8] {
        if let Some(viewport) = self.wanted_viewport.take() {
            self.subscription.set_viewport(viewport);
        }
        out.frames.clear();
        let is_minimap_due = (news.frame.tick + self.minimap_phase).is_multiple_of(MINIMAP_SECONDS * self.tick_rate);
        let wants_overview = is_minimap_due || self.subscription.wants_overview();
        if self.overview_tick.is_none_or(|sent| wants_overview && sent != news.overview.tick) {
            self.overview_tick = Some(news.overview.tick);
            add_frame(&mut out.frames, Data::Binary, &news.overview.message);
        }
        if self.ranking_tick.replace(news.ranking.tick) != Some(news.ranking.tick) {
            add_frame(&mut out.frames, Data::Text, &news.ranking.message);
        }
        if let Some(message) = self.change_of_score(news) {
            add_frame(&mut out.frames, Data::Text, message.to_text().as_bytes());
        }

        out.resyncs += u64::from(self.subscription.has_gap_before(&news.frame));
        out.update.clear();
        self.subscription.update(&news.frame, &mut out.update);
        add_frame(&mut out.frames, Data::Binary, &out.update);
        self.window.count_sent();
        out.sent_bytes += out.frames.len() as u64;
        &out.frames
    }

    /// Returns what the client should be told of its own player, if anything has changed.
    fn change_of_score(&mut self, news: &News) -> Option<ServerMessage> {
        let score = news.scores.as_ref()?.get(self.player.as_ref()?).cloned();
        if score == self.last_score {
            // This covers news from just before the player joined, which has no score either.
            return None;
        }
        self.last_score.clone_from(&score);
        Some(score.unwrap_or_else(|| ServerMessage::NoNest { reason: "Your nest has been abandoned.".into() }))
    }
}
