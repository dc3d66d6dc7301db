//! The integration tests, in one binary: each extra one would link wgpu again.

mod behaviours;
mod command;
mod crowds;
mod docs;
mod export;
mod picture;
mod same_bits;
mod scale;
mod scenes;
mod spatial_hash;
mod support;
mod world;
