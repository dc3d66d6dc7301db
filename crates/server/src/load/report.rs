//! What the load tool counts, and its report.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Serialize;

/// Lags are counted to the millisecond up to this, and any longer as this.
const MAX_LAG_MILLISECONDS: usize = 60_000;

/// What all the clients have counted.
#[derive(Default)]
pub(super) struct Tally {
    pub connected: u64,
    pub players: u64,
    pub mismatches: u64,
    /// How many clients have failed, by cause.
    pub failures: BTreeMap<String, u64>,
    pub measured: Measured,
}

/// The counts that start again when the warm-up ends.
#[derive(Default)]
pub(super) struct Measured {
    pub bytes: u64,
    pub ticks: u64,
    pub checks: u64,
    pub acknowledged: u64,
    pub refused: u64,
    /// How many updates were late by each number of milliseconds.
    lags: Vec<u64>,
}

/// The load tool's figures. `docs/server.md` explains each.
#[derive(Debug, Serialize)]
pub struct Report {
    connected: u64,
    players: u64,
    seconds: f64,
    bytes_per_client_second: f64,
    ticks_per_second: f64,
    lag_ms_p50: Option<usize>,
    lag_ms_p99: Option<usize>,
    lag_ms_max: Option<usize>,
    acknowledged: u64,
    refused: u64,
    checks: u64,
    /// The clients whose mirror differed from the server's world, or who got a message that made no sense.
    pub mismatches: u64,
}

impl Measured {
    pub fn note_lag(&mut self, milliseconds: usize) {
        let index = milliseconds.min(MAX_LAG_MILLISECONDS);
        if index >= self.lags.len() {
            self.lags.resize(index + 1, 0);
        }
        self.lags[index] += 1;
    }

    /// Returns the lag that this share of the updates kept within, if there were any.
    fn lag_at(&self, share: f64) -> Option<usize> {
        let mut left = (share * self.lags.iter().sum::<u64>() as f64).ceil() as u64;
        self.lags.iter().position(|&count| {
            left = left.saturating_sub(count);
            left == 0
        })
    }
}

impl Tally {
    pub fn note_failure(&mut self, error: &anyhow::Error) {
        *self.failures.entry(format!("{error:#}")).or_default() += 1;
    }

    pub fn start_measuring(&mut self) {
        self.measured = Measured::default();
    }

    pub fn report(&self, elapsed: Duration) -> Report {
        let measured = &self.measured;
        let to_hundredths = |number: f64| (100.0 * number).round() / 100.0;
        let client_seconds = self.connected.max(1) as f64 * elapsed.as_secs_f64();
        Report {
            connected: self.connected,
            players: self.players,
            seconds: to_hundredths(elapsed.as_secs_f64()),
            bytes_per_client_second: (measured.bytes as f64 / client_seconds).round(),
            ticks_per_second: to_hundredths(measured.ticks as f64 / client_seconds),
            lag_ms_p50: measured.lag_at(0.5),
            lag_ms_p99: measured.lag_at(0.99),
            lag_ms_max: measured.lag_at(1.0),
            acknowledged: measured.acknowledged,
            refused: measured.refused,
            checks: measured.checks,
            mismatches: self.mismatches,
        }
    }
}

impl Report {
    /// Returns the report as JSON, or else with a figure on each line.
    pub fn to_text(&self, as_json: bool) -> String {
        let json = serde_json::json!(self);
        if as_json {
            return json.to_string();
        }
        let figures = json.as_object().into_iter().flatten();
        figures.map(|(name, value)| format!("{name:<24} {value}")).collect::<Vec<_>>().join("\n")
    }
}
