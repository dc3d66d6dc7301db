//! The messages of throng's shared worlds, and a client's mirror of a colony.
//!
//! The server, the browser client, the load tool and the tests all use this one implementation. `docs/protocol.md`
//! describes the same bytes for those who write another client.

mod bits;
mod chunk;
mod delta;
mod messages;
mod mirror;
mod overview;
mod pace;
mod update;
mod viewport;

pub use chunk::{Ant, CHUNK_CELLS, CHUNK_SIDE, Chunk, Nest, PheromoneRule, STEPS};
pub use delta::{Delta, FoodChange, Move};
pub use messages::{
    ClientMessage, ColonyFacts, Leader, LockstepFacts, MAX_MESSAGE_BYTES, MAX_NAME_CHARACTERS, ServerMessage, Tool,
    Turn, clean_name, close_code,
};
pub use mirror::Mirror;
pub use overview::{NEST_COLORS, Overview, Texel};
pub use pace::{Receipts, WINDOW_SECONDS};
pub use update::{ChunkPart, UpdateHeader, write_update};
pub use viewport::Viewport;

/// The version of the protocol. It goes up with any change that an older client could misread.
pub const VERSION: u32 = 1;

/// The first byte of each binary message, which says what the message is.
pub mod kind {
    /// One tick of the chunks in a client's viewport.
    pub const UPDATE: u8 = 1;
    /// A coarse map of the whole colony.
    pub const OVERVIEW: u8 = 2;
    /// A piece of a checkpoint, for a client in lockstep.
    pub const CHECKPOINT_PIECE: u8 = 3;
}

/// Why a binary message could not be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    /// The message ends too soon.
    #[error("the message is cut short")]
    CutShort,
    /// The message holds a value that none may hold.
    #[error("the message is malformed: {0}")]
    Malformed(&'static str),
    /// The message changes a chunk whose last tick the mirror does not have.
    #[error("the message changes a chunk that the mirror does not have")]
    MissingChunk,
    /// A chunk's checksum is not the one that the server sent.
    #[error("a chunk differs from the server's")]
    Mismatch,
}
