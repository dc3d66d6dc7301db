//! The store's thread. It waits for the disk so that the world's thread need not.

use std::sync::mpsc::Receiver;
use std::time::Instant;

use anyhow::{Context, Result};

use super::database::Database;
use super::rows::Batch;
use crate::metrics::Metrics;

/// The most batches in one transaction.
const MAX_GROUP: usize = 256;

/// Commits batches until their sender is dropped. All that are waiting share one transaction: a group commit.
pub fn write_batches(database: &Database, batches: &Receiver<Batch>, metrics: &Metrics) -> Result<()> {
    while let Ok(first) = batches.recv() {
        let group: Vec<_> = [first].into_iter().chain(batches.try_iter()).take(MAX_GROUP).collect();
        let start = Instant::now();
        database.commit(&group).with_context(|| format!("cannot write to {}", database.path.display()))?;
        metrics.commit_seconds.observe(start.elapsed().as_secs_f64());
        for batch in group {
            metrics.commands.inc_by(batch.commands.len() as u64);
            if batch.checkpoint.is_some() {
                metrics.database_bytes.set(database.bytes()? as i64);
                tracing::info!(tick = batch.tick, "saved a checkpoint");
            }
            for (reply, message) in batch.replies {
                reply.send(message);
            }
        }
    }
    Ok(())
}
