//! The SQLite database that keeps a world: its players, its command log and its checkpoints.

mod database;
mod rows;
mod writer;

pub use database::{Database, WorldRow};
pub use rows::{Batch, Player, PlayerKey, Reply};
pub use writer::write_batches;
