//! What the world's thread hands to the store.

use sha2::{Digest, Sha256};
use throng::{Checkpoint, Command};
use throng_protocol::ServerMessage;
use tokio::sync::mpsc::OwnedPermit;

/// Identifies a player. It is a hash of the player's token, so the database holds no secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PlayerKey(pub [u8; 32]);

impl PlayerKey {
    pub fn of_token(token: &str) -> Self {
        Self(Sha256::digest(token).into())
    }
}

/// A player of the colony game: one row of the table `players`, whose schema explains each field.
#[derive(Clone, Debug, Default)]
pub struct Player {
    pub name: String,
    pub slot: Option<u32>,
    pub cell: [u32; 2],
    pub delivered_before: u64,
    pub earlier_harvest: u64,
    pub changed_tick: u64,
}

/// Room for one message to a connection. It is reserved with the request, so replying can neither block nor fail.
pub type Reply = OwnedPermit<ServerMessage>;

/// All that one turn of the world has changed. It is stored whole or not at all.
#[derive(Default)]
pub struct Batch {
    /// The tick that the world has reached.
    pub tick: u64,
    /// The commands that were applied, each with its tick.
    pub commands: Vec<(u64, Command)>,
    /// The players who have changed, in order. `None` forgets one.
    pub players: Vec<(PlayerKey, Option<Player>)>,
    /// A checkpoint at `tick`.
    pub checkpoint: Option<Checkpoint>,
    /// The messages to send once the rest is durable.
    pub replies: Vec<(Reply, ServerMessage)>,
}

impl Batch {
    /// Whether there is nothing but the tick.
    pub fn is_empty(&self) -> bool {
        self.commands.is_empty() && self.players.is_empty() && self.checkpoint.is_none() && self.replies.is_empty()
    }
}
