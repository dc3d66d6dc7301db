//! The limits that no flag changes. `docs/server.md` lists them.

use std::num::NonZeroU32;
use std::time::Duration;

use governor::Quota;

/// Messages of any kind from one connection. One more closes it.
pub const MESSAGES: Quota = per_second(60, 120);
/// Drops of food by one player, over all of that player's connections.
pub const DROPS: Quota = per_second(5, 10);
/// Strokes by one visitor in lockstep.
pub const STROKES: Quota = per_second(30, 30);
/// Requests from one connection for a nest or a new name.
pub const JOINS: Quota = per_second(1, 3);
/// Bytes from one connection. More close it.
pub const BYTES: Quota = per_second(1 << 16, 1 << 18);

/// Requests that wait for the world's thread, from all connections together.
pub const QUEUED_REQUESTS: usize = 4096;
/// Commands of one connection that have had no reply yet.
pub const UNANSWERED_COMMANDS: usize = 32;
/// Strokes in one turn, from all visitors together. Every page has to apply them all.
pub const STROKES_PER_TURN: u32 = 32;

/// How long a connection that is no WebSocket may last, with all of its downloads.
pub const HTTP_TIMEOUT: Duration = Duration::from_secs(300);
/// How long a client may take to send the headers of a request.
pub const HEADER_TIMEOUT: Duration = Duration::from_secs(10);
/// How long a client may take nothing in before it is dropped.
pub const STALL_TIMEOUT: Duration = Duration::from_secs(30);

const fn per_second(rate: u32, burst: u32) -> Quota {
    Quota::per_second(NonZeroU32::new(rate).unwrap()).allow_burst(NonZeroU32::new(burst).unwrap())
}
