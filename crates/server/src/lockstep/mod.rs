//! Any scene, in lockstep: every browser runs the world itself, and the server puts the commands in order.
//!
//! The server runs the world too. That gives the checkpoints that latecomers start from, and the digests that show a
//! client when it has strayed.

mod game;
mod session;
mod tools;

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use throng_protocol::{LockstepFacts, ServerMessage};
use tokio::sync::{broadcast, mpsc};

use game::{LockstepGame, Request};
pub use session::Hub;
use tools::Tools;
pub use tools::with_attractors;

use crate::metrics::Metrics;
use crate::scene::SharedScene;

/// The most turns in a second. A faster scene has several ticks in each.
const MAX_TURN_RATE: u32 = 20;
/// The turns that wait for a connection, as while it is sent a checkpoint. One that misses any is dropped.
const QUEUED_TURNS: usize = 1024;

/// Returns the game for the world's thread, and the hub for the connections.
pub fn start(scene: &SharedScene, requests: mpsc::Sender<Request>, metrics: Arc<Metrics>) -> (LockstepGame, Hub) {
    let world = &scene.world;
    let ticks_per_turn = world.tick_rate().div_ceil(MAX_TURN_RATE);
    let tools = Tools::new(world);
    let facts = LockstepFacts {
        scene: scene.text.clone(),
        files: scene.files.iter().map(|(name, _)| name.clone()).collect(),
        size: world.size().into(),
        turn_rate: world.tick_rate().div_ceil(ticks_per_turn),
        tools: scene.actions.iter().flat_map(|&action| tools::tools_for(action)).copied().collect(),
        brush: tools.brush,
    };
    let turns = broadcast::Sender::new(QUEUED_TURNS);
    let hub = Hub {
        tools: facts.tools.clone(),
        greeting: ServerMessage::Lockstep(facts).to_text().into(),
        turns: turns.downgrade(),
        requests,
        visitors: AtomicU64::new(0),
    };
    (LockstepGame::new(ticks_per_turn, tools, turns, metrics), hub)
}
