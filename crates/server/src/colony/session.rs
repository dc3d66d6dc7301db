//! One connection to the colony game.

use std::convert::Infallible;
use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::ws::Message;
use governor::{DefaultDirectRateLimiter, RateLimiter};
use throng_protocol::{ClientMessage, ColonyFacts, ServerMessage, Viewport, WINDOW_SECONDS};
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::{broadcast, mpsc};

use super::game::{News, Request};
use super::players::Joining;
use super::subscription::Subscription;
use super::watchers::Watchers;
use crate::limits::{JOINS, STALL_TIMEOUT};
use crate::net::{Ending, Link, Outbox};
use crate::store::PlayerKey;

/// How often a client that is watching chunks gets an overview, for its minimap.
const MINIMAP_SECONDS: u64 = 60;

/// What every connection to the colony game shares.
pub(crate) struct Hub {
    pub(super) facts: ColonyFacts,
    pub(super) watchers: Arc<Watchers>,
    /// Weak, so that the channel closes when the world's thread ends.
    pub(super) news: broadcast::WeakSender<Arc<News>>,
    pub(super) requests: mpsc::Sender<Request>,
}

impl Hub {
    /// Serves one connection until it ends. `client` is the address that limits count by.
    pub async fn serve(&self, link: &mut Link, client: Option<IpAddr>) -> Ending {
        let Some(news) = self.news.upgrade().map(|sender| sender.subscribe()) else { return Ending::ShuttingDown };
        let mut session = Session {
            facts: &self.facts,
            link,
            outbox: Outbox::new(self.requests.clone()),
            subscription: Subscription::new(&self.facts, self.watchers.clone()),
            wanted_viewport: None,
            skipped_ticks: 0,
            overview_tick: None,
            ranking_tick: None,
            client,
            presence: Arc::new(()),
            join_rate: RateLimiter::direct(JOINS),
            is_joining: false,
            player: None,
        };
        let Err(ending) = session.run(news).await;
        session.outbox.finish(session.link, ending).await
    }
}

/// The player that a connection has joined as.
struct Identity {
    token: String,
    key: PlayerKey,
    last_score: Option<ServerMessage>,
}

struct Session<'a> {
    facts: &'a ColonyFacts,
    link: &'a mut Link,
    outbox: Outbox<Request>,
    subscription: Subscription,
    /// The latest viewport that has been asked for since the last tick. So it changes at most once a tick.
    wanted_viewport: Option<Viewport>,
    /// The ticks in a row that were not sent, because the client is behind.
    skipped_ticks: u64,
    /// The ticks of the last overview and ranking that were sent.
    overview_tick: Option<u64>,
    ranking_tick: Option<u64>,
    client: Option<IpAddr>,
    /// The world's thread holds this weakly, and so sees when the connection has gone.
    presence: Arc<()>,
    join_rate: DefaultDirectRateLimiter,
    /// Whether a request to join has had no reply yet.
    is_joining: bool,
    player: Option<Identity>,
}

impl Session<'_> {
    async fn run(&mut self, mut news: broadcast::Receiver<Arc<News>>) -> Result<Infallible, Ending> {
        self.link.send(&ServerMessage::Colony(self.facts.clone())).await?;
        loop {
            // News comes first, so that none from before a reply is handled after it.
            tokio::select! {
                biased;
                news = news.recv() => match news {
                    Ok(news) => self.pass_on(&news).await?,
                    // The subscription will see the gap, and send snapshots.
                    Err(RecvError::Lagged(_)) => {}
                    Err(RecvError::Closed) => return Err(Ending::ShuttingDown),
                },
                Some(reply) = self.outbox.replies.recv() => self.reply(reply).await?,
                message = self.link.receive() => self.handle(message?).await?,
            }
        }
    }

    fn ticks_in(&self, seconds: u64) -> u64 {
        seconds * u64::from(self.facts.tick_rate)
    }

    /// Sends the client its part of a tick, in one write, unless it is too far behind.
    async fn pass_on(&mut self, news: &News) -> Result<(), Ending> {
        if self.link.updates_in_flight() >= self.ticks_in(WINDOW_SECONDS.into()) {
            self.skipped_ticks += 1;
            let has_stalled = self.skipped_ticks > self.ticks_in(STALL_TIMEOUT.as_secs());
            return if has_stalled { Err(Ending::TooSlow) } else { Ok(()) };
        }
        self.skipped_ticks = 0;
        if let Some(viewport) = self.wanted_viewport.take() {
            self.subscription.set_viewport(viewport);
        }

        let overview_gap = if self.subscription.is_empty() { 1 } else { self.ticks_in(MINIMAP_SECONDS) };
        if self.overview_tick.is_none_or(|sent| news.overview.tick >= sent + overview_gap) {
            self.overview_tick = Some(news.overview.tick);
            self.link.queue(Message::Binary(news.overview.message.clone())).await?;
        }
        if self.ranking_tick.replace(news.ranking.tick) != Some(news.ranking.tick) {
            self.link.queue(Message::Text(news.ranking.message.clone())).await?;
        }
        if let Some(message) = self.change_of_score(news) {
            self.link.queue(message.to_text().into()).await?;
        }
        if self.subscription.has_gap_before(&news.frame) {
            self.link.metrics.resyncs.inc();
        }
        self.link.send_update(self.subscription.update(&news.frame).into()).await
    }

    /// Returns what the client should be told of its own player, if anything has changed.
    fn change_of_score(&mut self, news: &News) -> Option<ServerMessage> {
        let player = self.player.as_mut()?;
        let score = news.scores.as_ref()?.get(&player.key).cloned();
        let score = score.unwrap_or_else(|| ServerMessage::NoNest { reason: "Your nest has been abandoned.".into() });
        let is_new = player.last_score.replace(score.clone()).as_ref() != Some(&score);
        is_new.then_some(score)
    }

    async fn reply(&mut self, reply: ServerMessage) -> Result<(), Ending> {
        if let ServerMessage::Joined { .. } | ServerMessage::NoNest { .. } = reply {
            self.is_joining = false;
        }
        if let ServerMessage::Joined { token, .. } = &reply {
            self.player = Some(Identity { token: token.clone(), key: PlayerKey::of_token(token), last_score: None });
        }
        self.link.send(&reply).await
    }

    async fn handle(&mut self, message: ClientMessage) -> Result<(), Ending> {
        match message {
            ClientMessage::View { viewport } => self.wanted_viewport = Some(viewport),
            ClientMessage::Join { name, token } => {
                if let Err(reason) = self.ask_to_join(name, token) {
                    self.link.send(&ServerMessage::TryLater { reason: reason.into() }).await?;
                }
            }
            ClientMessage::Food { id, cell } => {
                if let Err(reason) = self.ask_to_drop_food(id, cell) {
                    self.link.refuse(id, reason).await?;
                }
            }
            ClientMessage::Stroke { id, .. } => self.link.refuse(id, "The colony game has no tools.").await?,
            _ => return Err(Ending::Malformed("it is no part of the colony game".into())),
        }
        Ok(())
    }

    fn ask_to_join(&mut self, name: String, token: Option<String>) -> Result<(), &'static str> {
        if self.is_joining || self.join_rate.check().is_err() {
            return Err("That is too many requests to join.");
        }
        // A connection stays the player that it first became.
        let token = self.player.as_ref().map(|player| player.token.clone()).or(token);
        let joining = Joining { name, token, client: self.client, connection: Arc::downgrade(&self.presence) };
        self.outbox.ask(|reply| Request::Join(joining, reply))?;
        self.is_joining = true;
        Ok(())
    }

    fn ask_to_drop_food(&self, id: u32, cell: [u32; 2]) -> Result<(), &'static str> {
        if !self.facts.allows_food {
            return Err("This world does not allow food to be dropped.");
        }
        let player = self.player.as_ref().ok_or("Only a player with a nest may drop food.")?.key;
        if cell[0] >= self.facts.cells[0] || cell[1] >= self.facts.cells[1] {
            return Err("That is outside the world.");
        }
        self.outbox.ask(|reply| Request::Food { player, id, cell, reply })
    }
}
