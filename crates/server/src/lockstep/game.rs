//! A world in lockstep, on the world's thread.

use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use anyhow::Result;
use axum::extract::ws::Utf8Bytes;
use throng::{Command, ErrorKind, Take, Value, World};
use throng_protocol::{ServerMessage, Turn};
use tokio::sync::{broadcast, oneshot};

use super::tools::{Stroke, Tools};
use crate::limits::STROKES_PER_TURN;
use crate::metrics::Metrics;
use crate::simulation::Game;
use crate::store::{Batch, Reply};

/// The least time between checkpoints for clients. All who ask meanwhile share the next.
const CHECKPOINT_GAP: Duration = Duration::from_secs(2);

/// What a connection asks of the world's thread.
pub enum Request {
    Stroke { stroke: Stroke, id: u32, reply: Reply },
    Checkpoint(oneshot::Sender<Arc<SharedCheckpoint>>),
}

/// A checkpoint from the start of a turn, which is compressed once, and not by the world's thread.
pub struct SharedCheckpoint {
    pub tick: u64,
    /// The bytes of the checkpoint's file. The first to look at them compresses them, which takes a while.
    pub bytes: LazyLock<Vec<u8>, Box<dyn FnOnce() -> Vec<u8> + Send>>,
}

/// A turn's message, with the tick that the turn starts at.
#[derive(Clone)]
pub(super) struct TurnText {
    pub tick: u64,
    pub text: Utf8Bytes,
}

/// The state of a game in lockstep, other than the world.
pub struct LockstepGame {
    ticks_per_turn: u32,
    tools: Tools,
    /// The connections that are waiting for a checkpoint.
    waiting: Vec<oneshot::Sender<Arc<SharedCheckpoint>>>,
    next_checkpoint: Instant,
    next_digest_tick: u64,
    /// The strokes of this turn so far.
    strokes: u32,
    turns: broadcast::Sender<TurnText>,
    metrics: Arc<Metrics>,
}

impl LockstepGame {
    pub(super) fn new(
        ticks_per_turn: u32,
        tools: Tools,
        turns: broadcast::Sender<TurnText>,
        metrics: Arc<Metrics>,
    ) -> Self {
        Self {
            ticks_per_turn,
            tools,
            waiting: Vec::new(),
            next_checkpoint: Instant::now(),
            next_digest_tick: 0,
            strokes: 0,
            turns,
            metrics,
        }
    }

    fn send_checkpoints(&mut self, world: &mut World) -> Result<()> {
        if self.waiting.is_empty() || Instant::now() < self.next_checkpoint {
            return Ok(());
        }
        let checkpoint = world.checkpoint()?;
        let shared = Arc::new(SharedCheckpoint {
            tick: world.tick(),
            bytes: LazyLock::new(Box::new(move || checkpoint.to_bytes())),
        });
        for connection in self.waiting.drain(..) {
            _ = connection.send(shared.clone());
        }
        self.next_checkpoint = Instant::now() + CHECKPOINT_GAP;
        Ok(())
    }

    /// Applies a stroke, and returns the reply.
    fn apply(&mut self, world: &mut World, stroke: &Stroke, id: u32) -> Result<ServerMessage> {
        self.strokes += 1;
        if self.strokes > STROKES_PER_TURN {
            return Ok(ServerMessage::Refused { id, reason: "Too many visitors are drawing at once.".into() });
        }
        let reason = match self.tools.command_for(world, stroke).map(|command| world.apply(command)) {
            Ok(Ok(())) => return Ok(ServerMessage::Done { id, tick: world.tick() }),
            Ok(Err(error)) if error.kind() == ErrorKind::Invalid => format!("The scene refuses that: {error}."),
            Ok(Err(error)) => return Err(error.into()),
            Err(reason) => reason.into(),
        };
        Ok(ServerMessage::Refused { id, reason })
    }
}

impl Game for LockstepGame {
    type Request = Request;

    fn ticks_per_turn(&self) -> u32 {
        self.ticks_per_turn
    }

    fn begin_turn(&mut self, world: &mut World, _: &mut Batch) -> Result<()> {
        self.strokes = 0;
        // A checkpoint must come before the turn's commands, since its clients will apply all of those.
        self.send_checkpoints(world)?;
        for command in self.tools.end_leases(world.tick()) {
            world.apply(command)?;
        }
        Ok(())
    }

    fn handle(&mut self, world: &mut World, request: Request, batch: &mut Batch) -> Result<()> {
        match request {
            Request::Stroke { stroke, id, reply } => batch.replies.push((reply, self.apply(world, &stroke, id)?)),
            Request::Checkpoint(connection) => self.waiting.push(connection),
        }
        Ok(())
    }

    fn publish(&mut self, world: &mut World, due: u32, batch: &mut Batch) -> Result<()> {
        let mut digest = None;
        if world.tick() >= self.next_digest_tick {
            self.next_digest_tick = world.tick() + u64::from(world.tick_rate());
            let now = world.digest()?;
            *self.metrics.digest.lock().expect("no holder panics") = Some((world.tick(), now));
            digest = Some(now.to_string());
        }
        let tick = world.tick() - u64::from(self.ticks_per_turn);
        let commands = batch.commands.iter().map(|(_, command)| json_of_command(command)).collect();
        let text =
            ServerMessage::Turn(Turn { tick, ticks: self.ticks_per_turn, due, commands, digest }).to_text().into();
        // This fails only if nobody is connected.
        _ = self.turns.send(TurnText { tick, text });
        self.metrics.players.set(self.metrics.connections.get());
        Ok(())
    }
}

/// Returns a command as the npm package's `apply` takes it: the table of its line in a take, less the tick.
fn json_of_command(command: &Command) -> serde_json::Value {
    let mut table = json_of(Value::parse(&Take::line(0, Some(command))));
    if let Some(entries) = table.as_object_mut() {
        entries.remove("tick");
    }
    table
}

fn json_of(value: Value) -> serde_json::Value {
    match value {
        Value::Bool(flag) => flag.into(),
        Value::Integer(whole) => (whole as i64).into(),
        Value::Text(text) => text.into(),
        Value::List(items) => items.into_iter().map(json_of).collect(),
        Value::Table(entries) => entries.into_iter().map(|(key, value)| (key, json_of(value))).collect(),
        number => number.as_f64().into(),
    }
}
