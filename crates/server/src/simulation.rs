//! The world's thread. In each *turn* it applies what clients have asked for, steps, and publishes the result.
//!
//! It never waits for a client. It waits for the store only if that has fallen a whole queue behind.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::SyncSender;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Result, anyhow};
use throng::World;
use tokio::sync::mpsc::Receiver;

use crate::metrics::Metrics;
use crate::store::Batch;

/// A world that is later than this gives the time up, and does not rush to make it good.
const MAX_LATENESS: Duration = Duration::from_secs(1);

/// One way of sharing a world.
pub trait Game: Send + 'static {
    /// What a connection can ask of the world's thread.
    type Request: Send + 'static;

    /// Returns how many ticks a turn steps.
    fn ticks_per_turn(&self) -> u32;

    /// Does what is due at the start of a turn, before any request.
    fn begin_turn(&mut self, world: &mut World, batch: &mut Batch) -> Result<()>;

    /// Carries out or refuses one request. An error stops the server.
    fn handle(&mut self, world: &mut World, request: Self::Request, batch: &mut Batch) -> Result<()>;

    /// Tells the connections about the turn, once the world has stepped and `batch` has its commands. `due` is the
    /// [`unix_milliseconds`] at which the turn should have begun.
    fn publish(&mut self, world: &mut World, due: u32, batch: &mut Batch) -> Result<()>;
}

/// Returns the low 32 bits of a time in milliseconds since 1970.
pub fn unix_milliseconds(time: SystemTime) -> u32 {
    time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_millis() as u32
}

/// All that the world's thread owns, other than its game.
pub struct Simulation {
    pub world: World,
    pub store: SyncSender<Batch>,
    pub ticks_per_checkpoint: u64,
    pub metrics: Arc<Metrics>,
    /// Set from outside to end the thread.
    pub is_stopping: Arc<AtomicBool>,
}

impl Simulation {
    /// Runs turns in real time until it is told to stop, and then stores a last checkpoint.
    pub fn run<G: Game>(mut self, mut game: G, mut requests: Receiver<G::Request>) -> Result<()> {
        let tick_rate = self.world.tick_rate();
        let period = Duration::from_secs(game.ticks_per_turn().into()) / tick_rate;
        let mut due = Instant::now();
        let mut stored_tick = self.world.tick();
        // The first checkpoint comes at once, so that a server which keeps crashing does not replay ever more.
        let mut next_checkpoint = self.world.tick();
        while !self.is_stopping.load(Ordering::Relaxed) {
            let start = Instant::now();
            if start > due + MAX_LATENESS {
                self.note_slip();
                due = start;
            }
            // A flood of commands may take half of a turn. The rest of them wait.
            let deadline = start + period / 2;
            let next_request = || if Instant::now() < deadline { requests.try_recv().ok() } else { None };
            let mut batch = self.take_turn(&mut game, std::iter::from_fn(next_request), due)?;
            if batch.tick >= next_checkpoint {
                batch.checkpoint = Some(self.world.checkpoint()?);
                next_checkpoint = batch.tick + self.ticks_per_checkpoint;
            }
            self.note_turn(start);

            // A world in which nobody does anything still stores its tick, once a second.
            if !batch.is_empty() || batch.tick >= stored_tick + u64::from(tick_rate) {
                stored_tick = batch.tick;
                self.store(batch)?;
            }
            due += period;
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
        }
        let checkpoint = Some(self.world.checkpoint()?);
        self.store(Batch { tick: self.world.tick(), checkpoint, ..Batch::default() })
    }

    fn take_turn<G: Game>(
        &mut self,
        game: &mut G,
        requests: impl Iterator<Item = G::Request>,
        due: Instant,
    ) -> Result<Batch> {
        let world = &mut self.world;
        let mut batch = Batch::default();
        game.begin_turn(world, &mut batch)?;
        for request in requests {
            game.handle(world, request, &mut batch)?;
        }
        world.step(game.ticks_per_turn().into())?;
        batch.tick = world.tick();
        batch.commands = world.take_commands();
        game.publish(world, unix_milliseconds(SystemTime::now() - due.elapsed()), &mut batch)?;
        Ok(batch)
    }

    fn store(&self, batch: Batch) -> Result<()> {
        self.store.send(batch).map_err(|_| anyhow!("the store has stopped"))
    }

    fn note_turn(&self, start: Instant) {
        self.metrics.tick.set(self.world.tick() as i64);
        self.metrics.turn_seconds.observe(start.elapsed().as_secs_f64());
        *self.metrics.last_turn.lock().expect("no holder panics") = Instant::now();
    }

    fn note_slip(&self) {
        // A device that is always too slow is reported ever more rarely.
        let slips = self.metrics.slips.inc() + 1;
        if slips.is_power_of_two() {
            tracing::warn!(slips, tick = self.world.tick(), "the world is running slower than its tick rate");
        }
    }
}
