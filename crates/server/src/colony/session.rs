//! One connection to the colony game: what its client asks, and the replies. Its updates come from the fan-out.

use std::convert::Infallible;
use std::net::IpAddr;
use std::sync::{Arc, Mutex};

use governor::{DefaultDirectRateLimiter, RateLimiter};
use throng_protocol::{ClientMessage, ColonyFacts, ServerMessage};
use tokio::sync::{mpsc, oneshot};

use super::fan_out::{FanOut, SharedViewer};
use super::game::Request;
use super::players::Joining;
use super::subscription::Subscription;
use super::viewer::Viewer;
use super::watchers::Watchers;
use crate::limits::JOINS;
use crate::net::{Ending, Link, Outbox, Wire};
use crate::store::PlayerKey;

/// What every connection to the colony game shares.
pub(crate) struct Hub {
    pub(super) facts: ColonyFacts,
    pub(super) watchers: Arc<Watchers>,
    pub(super) fan_out: FanOut,
    pub(super) requests: mpsc::Sender<Request>,
}

impl Hub {
    /// Serves one connection until it ends. `wire` is the link's own, and `client` the address that limits count by.
    pub async fn serve(&self, link: &mut Link, wire: Arc<Wire>, client: Option<IpAddr>) -> Ending {
        let (ending_sender, ending) = oneshot::channel();
        let subscription = Subscription::new(&self.facts, self.watchers.clone());
        let mut session = Session {
            hub: self,
            link,
            outbox: Outbox::new(self.requests.clone()),
            viewer: Arc::new(Mutex::new(Some(Viewer::new(&self.facts, wire, subscription, ending_sender)))),
            client,
            presence: Arc::new(()),
            join_rate: RateLimiter::direct(JOINS),
            is_joining: false,
            player: None,
        };
        let Err(ending) = session.run(ending).await;
        // No update may follow the close frame.
        session.viewer.lock().expect("no holder panics").take();
        session.outbox.finish(session.link, ending).await
    }
}

/// The player that a connection has joined as.
struct Identity {
    token: String,
    key: PlayerKey,
}

struct Session<'a> {
    hub: &'a Hub,
    link: &'a mut Link,
    outbox: Outbox<Request>,
    viewer: SharedViewer,
    client: Option<IpAddr>,
    /// The world's thread holds this weakly, and so sees when the connection has gone.
    presence: Arc<()>,
    join_rate: DefaultDirectRateLimiter,
    /// Whether a request to join has had no reply yet.
    is_joining: bool,
    player: Option<Identity>,
}

impl Session<'_> {
    /// Runs until the client or the fan-out ends the connection. The fan-out does that through `ending`.
    async fn run(&mut self, mut ending: oneshot::Receiver<Ending>) -> Result<Infallible, Ending> {
        self.link.send(&ServerMessage::Colony(self.hub.facts.clone())).await?;
        self.hub.fan_out.add(self.viewer.clone()).await?;
        loop {
            tokio::select! {
                ending = &mut ending => return Err(ending.unwrap_or(Ending::ShuttingDown)),
                Some(reply) = self.outbox.replies.recv() => self.reply(reply).await?,
                message = self.link.receive() => self.handle(message?).await?,
            }
        }
    }

    fn change_viewer(&self, change: impl FnOnce(&mut Viewer)) {
        if let Some(viewer) = &mut *self.viewer.lock().expect("no holder panics") {
            change(viewer);
        }
    }

    async fn reply(&mut self, reply: ServerMessage) -> Result<(), Ending> {
        self.link.send(&reply).await?;
        if let ServerMessage::Joined { .. } | ServerMessage::NoNest { .. } = reply {
            self.is_joining = false;
        }
        if let ServerMessage::Joined { token, .. } = reply {
            let key = PlayerKey::of_token(&token);
            self.player = Some(Identity { token, key });
            self.change_viewer(|viewer| {
                viewer.player = Some(key);
                viewer.last_score = None;
            });
        }
        Ok(())
    }

    async fn handle(&mut self, message: ClientMessage) -> Result<(), Ending> {
        match message {
            ClientMessage::Receipt { updates } => self.change_viewer(|viewer| viewer.window.take_receipt(updates)),
            ClientMessage::View { viewport } => self.change_viewer(|viewer| viewer.wanted_viewport = Some(viewport)),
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
        if !self.hub.facts.allows_food {
            return Err("This world does not allow food to be dropped.");
        }
        let player = self.player.as_ref().ok_or("Only a player with a nest may drop food.")?.key;
        if cell[0] >= self.hub.facts.cells[0] || cell[1] >= self.hub.facts.cells[1] {
            return Err("That is outside the world.");
        }
        self.outbox.ask(|reply| Request::Food { player, id, cell, reply })
    }
}
