//! What the server counts, for `/metrics` and `/healthz`.

use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::time::Instant;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};

/// One label's name and value.
type Label = [(&'static str, &'static str); 1];

/// The server's figures. [`Metrics::new`] says what each one is.
pub struct Metrics {
    pub tick: Gauge,
    pub connections: Gauge,
    pub players: Gauge,
    pub nests: Gauge,
    pub watched_chunks: Gauge,
    pub food: Family<Label, Gauge>,
    pub database_bytes: Gauge,
    pub commands: Counter,
    pub refusals: Counter,
    pub sent_bytes: Counter,
    pub snapshots: Counter,
    pub resyncs: Counter,
    pub slips: Counter,
    pub closes: Family<Label, Counter>,
    pub turn_seconds: Histogram,
    pub commit_seconds: Histogram,
    cpu_seconds: Counter<f64, AtomicU64>,
    registry: Registry,
    /// When the world's thread last finished a turn.
    pub last_turn: Mutex<Instant>,
    /// In lockstep, the latest digest and its tick.
    pub digest: Mutex<Option<(u64, throng::Digest)>>,
}

fn add<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
    registry.register(name, help, metric.clone());
    metric
}

impl Metrics {
    pub fn new() -> Self {
        let mut registry = Registry::default();
        let mut gauge = |name, help| add(&mut registry, name, help, Gauge::default());
        let tick = gauge("throng_tick", "The tick that the world has reached");
        let connections = gauge("throng_connections", "Open WebSocket connections");
        let players = gauge("throng_players", "Connected players who have nests; in lockstep, connections");
        let nests = gauge("throng_nests", "Inhabited nests, wild ones included");
        let watched_chunks = gauge("throng_watched_chunks", "Chunks that at least one client watches");
        let database_bytes = gauge("throng_database_bytes", "The database's size at the last checkpoint");

        let mut counter = |name, help| add(&mut registry, name, help, Counter::default());
        let commands = counter("throng_commands", "Commands made durable");
        let refusals = counter("throng_refusals", "Commands refused");
        let sent_bytes = counter("throng_sent_bytes", "Bytes sent on WebSockets");
        let snapshots = counter("throng_snapshots", "Snapshots of chunks made");
        let resyncs = counter("throng_resyncs", "Times that a client fell behind, or asked for a checkpoint");
        let slips = counter("throng_slips", "Times that the world fell a second behind, and gave that time up");

        // From a millisecond to two seconds.
        let mut times =
            |name, help| add(&mut registry, name, help, Histogram::new(exponential_buckets(0.001, 2.0, 12)));
        let turn_seconds = times("throng_turn_seconds", "The time to apply commands, step and encode");
        let commit_seconds = times("throng_commit_seconds", "The time of a transaction, with its wait for the disk");

        Self {
            tick,
            connections,
            players,
            nests,
            watched_chunks,
            database_bytes,
            commands,
            refusals,
            sent_bytes,
            snapshots,
            resyncs,
            slips,
            turn_seconds,
            commit_seconds,
            food: add(&mut registry, "throng_food", "Food, by the place where it is", Family::default()),
            closes: add(&mut registry, "throng_closes", "Connections ended or refused, by cause", Family::default()),
            cpu_seconds: add(&mut registry, "process_cpu_seconds", "User and system CPU time", Counter::default()),
            registry,
            last_turn: Mutex::new(Instant::now()),
            digest: Mutex::default(),
        }
    }

    /// Counts a connection that has ended or been refused. Returns how many have had this cause.
    pub fn count_close(&self, cause: &'static str) -> u64 {
        self.closes.get_or_create(&[("cause", cause)]).inc() + 1
    }

    /// Returns every figure in the OpenMetrics text format.
    pub fn to_text(&self) -> String {
        if let Ok(used) = cpu_time::ProcessTime::try_now() {
            let bits = used.as_duration().as_secs_f64().to_bits();
            self.cpu_seconds.inner().store(bits, std::sync::atomic::Ordering::Relaxed);
        }
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry)
            .expect("a string takes all that is written");
        text
    }
}
