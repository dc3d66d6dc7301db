//! The integration tests, in one binary: each extra one would link wgpu again.

mod among_walls;
mod ants;
mod behaviours;
mod checkpoints;
mod command;
mod compatibility;
mod crowds;
mod curves;
mod depots;
#[cfg(target_os = "linux")]
mod desktop;
mod directing;
mod docs;
#[cfg(target_os = "linux")]
mod drivers;
mod edits;
mod embedding;
mod export;
mod faults;
mod forces;
mod formats;
mod fuzz;
mod kernels;
mod maps;
mod masks;
mod mites;
mod mixtures;
mod picture;
mod routes;
mod rules;
mod same_bits;
mod scale;
mod scenes;
mod spatial_hash;
mod stills;
mod support;
mod tanks;
mod terrain;
mod uploads;
#[cfg(target_os = "linux")]
mod window;
mod world;
