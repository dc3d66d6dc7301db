//! Turns what the user wrote into a checked scene with every default filled in, and keeps that valid as it changes.

mod change;
mod commands;
mod dimensions;
pub(super) mod limits;
pub(super) mod looping;
#[cfg_attr(not(feature = "masks"), path = "no_moving.rs")]
pub(super) mod moving;
pub(super) mod placed_mask;
pub(super) mod plans;
pub(super) mod resolved;
pub(super) mod resolver;
pub(super) mod storage;
