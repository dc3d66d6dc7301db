//! The text messages. Each is a JSON object whose `type` is the name of its variant in snake case.

use serde::{Deserialize, Serialize};

use crate::chunk::CHUNK_SIDE;
use crate::viewport::Viewport;

/// The most bytes in a message from a client.
pub const MAX_MESSAGE_BYTES: usize = 1024;
/// The most characters of a player's name that are kept.
pub const MAX_NAME_CHARACTERS: usize = 24;

/// The WebSocket close codes that the server sends, each with a sentence that says why.
pub mod close_code {
    /// The server is shutting down.
    pub const GOING_AWAY: u16 = 1001;
    /// A message was malformed, or too many came.
    pub const POLICY: u16 = 1008;
    /// A message was too large.
    pub const TOO_LARGE: u16 = 1009;
    /// The server has all the connections that it allows, or the client fell too far behind.
    pub const TRY_LATER: u16 = 1013;
    /// The client speaks another version of the protocol. Connecting again will not help.
    pub const WRONG_VERSION: u16 = 4000;
}

/// What a client sends. A command's `id` is the client's own, and comes back in the reply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
pub enum ClientMessage {
    /// Says how many updates or turns have come on this connection.
    Receipt {
        /// The count so far.
        updates: u64,
    },
    /// In the colony game, chooses the chunks to watch.
    View {
        /// One that is empty, or larger than the server allows, asks for overviews instead.
        viewport: Viewport,
    },
    /// In the colony game, asks for a nest.
    Join {
        /// What others see by the nest.
        name: String,
        /// The secret from an earlier [`ServerMessage::Joined`], to return as that player.
        #[serde(default)]
        token: Option<String>,
    },
    /// In the colony game, drops food.
    Food {
        /// The command's id.
        id: u32,
        /// The column and row of the middle of the drop.
        cell: [u32; 2],
    },
    /// In lockstep, asks for a checkpoint, and for the turns after it.
    Sync,
    /// In lockstep, uses a tool.
    Stroke {
        /// The command's id.
        id: u32,
        /// One of the tools that the server has listed.
        tool: Tool,
        /// Where the tool was last, in points.
        from: [f64; 2],
        /// Where it is now.
        to: [f64; 2],
    },
}

/// What a visitor can do to a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tool {
    /// Draws flocks toward a point.
    Attract,
    /// Adds agents.
    Spawn,
    /// Adds food for ants.
    Food,
    /// Paints sand.
    Sand,
    /// Paints water.
    Water,
    /// Paints walls.
    Wall,
    /// Empties the terrain.
    Erase,
}

/// What the server sends as text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ServerMessage {
    /// The first message of the colony game.
    Colony(ColonyFacts),
    /// The first message of a world in lockstep.
    Lockstep(LockstepFacts),
    /// The player has a nest, and that is on disk.
    Joined {
        /// The secret to return with.
        token: String,
        /// The name as others see it.
        name: String,
        /// The nest's slot in the pool.
        slot: u32,
        /// The nest's column and row.
        cell: [u32; 2],
    },
    /// The client has no nest, and is watching. It may ask again.
    NoNest {
        /// Why, as a sentence.
        reason: String,
    },
    /// A request to join came too soon, or found the server busy. Nothing has changed.
    TryLater {
        /// Why, as a sentence.
        reason: String,
    },
    /// A command has been applied, and is on disk.
    Done {
        /// The command's id.
        id: u32,
        /// The tick that it was applied on.
        tick: u64,
    },
    /// A command has changed nothing.
    Refused {
        /// The command's id.
        id: u32,
        /// Why, as a sentence.
        reason: String,
    },
    /// How the client's own player stands.
    Score {
        /// The food that the player's ants have brought home.
        harvest: u64,
        /// The player's place among those who have nests, from 1.
        rank: u32,
    },
    /// The players with the largest harvests.
    Ranking {
        /// How many players have nests.
        players: u32,
        /// The first few, in order.
        leaders: Vec<Leader>,
    },
    /// A checkpoint follows, in binary pieces.
    Checkpoint {
        /// The tick that it is at.
        tick: u64,
        /// The bytes in all of its pieces.
        bytes: usize,
    },
    /// The next ticks of a world in lockstep.
    Turn(Turn),
}

/// What stays the same while a colony game runs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ColonyFacts {
    /// The columns and rows of cells.
    pub cells: [u32; 2],
    /// Ticks in a second.
    pub tick_rate: u32,
    /// The slots in the pool of nests.
    pub nests: u32,
    /// The ants that each nest has.
    pub ants_per_nest: u32,
    /// The most chunks in a viewport.
    pub max_view_chunks: u32,
    /// Whether players may drop food.
    pub allows_food: bool,
}

impl ColonyFacts {
    /// Returns the columns and rows of chunks.
    pub fn chunk_grid(&self) -> [u32; 2] {
        self.cells.map(|cells| cells.div_ceil(CHUNK_SIDE))
    }

    /// Returns the bits that the largest id of an ant takes.
    pub fn id_bits(&self) -> u32 {
        let last_id = self.nests.saturating_mul(self.ants_per_nest).saturating_sub(1);
        u32::BITS - last_id.leading_zeros()
    }
}

/// One row of the ranking.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Leader {
    /// The player's name.
    pub name: String,
    /// The food that the player's ants have brought home.
    pub harvest: u64,
    /// The slot of the player's nest.
    pub slot: u32,
    /// The column and row of that nest.
    pub cell: [u32; 2],
}

/// What stays the same while a world runs in lockstep.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LockstepFacts {
    /// The scene's TOML.
    pub scene: String,
    /// The names of the scene's files. The one at index N is served at `files/N`.
    pub files: Vec<String>,
    /// The world's width and height, in points.
    pub size: [f64; 2],
    /// Turns in a second, rounded up.
    pub turn_rate: u32,
    /// The tools that visitors may use.
    pub tools: Vec<Tool>,
    /// The radius of a brush, in points.
    pub brush: f64,
}

/// Some ticks of a world in lockstep. A client applies the commands, and then steps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    /// The tick that the turn starts at.
    pub tick: u64,
    /// How many ticks to step.
    pub ticks: u32,
    /// The low 32 bits of the Unix time, in milliseconds, at which the turn was due to start.
    pub due: u32,
    /// Tables that are written as a scene's events are, but with no time.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub commands: Vec<serde_json::Value>,
    /// The world's digest after the turn. It comes about once a second.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
}

impl ClientMessage {
    /// Returns the message's JSON.
    pub fn to_text(&self) -> String {
        serde_json::to_string(self).expect("every key is a string")
    }
}

impl ServerMessage {
    /// Returns the message's JSON.
    pub fn to_text(&self) -> String {
        serde_json::to_string(self).expect("every key is a string")
    }
}

/// Returns a name as it is shown: on one line, cut to length, and with nothing that could reorder the text round it.
pub fn clean_name(name: &str) -> String {
    let changes_direction = |character: char| matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let visible = name.replace(|character: char| character.is_control() || changes_direction(character), " ");
    let words = visible.split_whitespace().collect::<Vec<_>>().join(" ");
    let kept: String = words.chars().take(MAX_NAME_CHARACTERS).collect();
    kept.trim_end().into()
}
