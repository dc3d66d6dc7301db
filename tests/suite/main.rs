//! The integration tests, in one binary: each extra one would link wgpu again.

mod among_walls;
mod behaviours;
mod command;
mod crowds;
mod docs;
mod export;
mod maps;
mod picture;
mod routes;
mod same_bits;
mod scale;
mod scenes;
mod spatial_hash;
mod support;
mod terrain;
mod world;
