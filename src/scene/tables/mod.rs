//! The tables of a scene. A table's file holds its parameters, its setter on `Scene`, a function `resolve` that fills
//! in its derived defaults, and its `Limits`.
//!
//! To add a table, write such a file, declare it below, and then:
//!
//! 1. Give `Resolved` a field for it, and call its `resolve` in `resolve/resolver.rs`. A colony's go in `colonies.rs`.
//! 2. Add its row to `kinds.rs`.
//! 3. Export its public type from `scene/mod.rs` and from both lists in `lib.rs`, and its settings within the crate.

pub(super) mod ants;
pub(super) mod audio;
pub(super) mod camera;
pub(super) mod carriers;
pub(super) mod colonies;
pub(super) mod depots;
pub(super) mod emitters;
pub(super) mod fields;
pub(super) mod flock;
pub(super) mod forces;
pub(super) mod goods;
pub(super) mod kinds;
pub(super) mod layers;
pub(super) mod look;
pub(super) mod mask;
pub(super) mod midi;
pub(super) mod mites;
pub(super) mod models;
pub(super) mod relations;
pub(super) mod routes;
pub(super) mod scent;
pub(super) mod tanks;
pub(super) mod terrain;
pub(super) mod world;
