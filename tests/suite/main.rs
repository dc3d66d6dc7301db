//! The integration tests, in one binary: each extra one would link wgpu again.

mod among_walls;
mod ants;
mod api;
mod behaviours;
mod birds;
mod caches;
mod checkpoints;
mod chunks;
mod command;
mod compatibility;
mod constructors;
mod crowds;
mod curves;
mod depots;
mod design_files;
#[cfg(target_os = "linux")]
mod desktop;
mod directing;
mod docs;
#[cfg(target_os = "linux")]
mod drivers;
mod edits;
mod embedding;
mod export;
#[cfg(target_os = "linux")]
mod farm;
mod faults;
mod fields;
mod flocks3d;
mod forces;
mod formats;
mod fuzz;
mod kernels;
#[cfg(target_os = "linux")]
mod kiosk;
mod layers;
#[cfg(target_os = "linux")]
mod limits;
#[cfg(target_os = "linux")]
mod live;
mod live_inputs;
mod loops;
mod maps;
mod marks;
mod masks;
mod mites;
mod mixtures;
mod models;
mod motion;
mod moving_masks;
#[cfg(unix)]
mod outputs;
mod picture;
mod pictures3d;
mod plots;
mod print;
mod recipes;
mod round_trips;
mod routes;
mod rules;
mod same_bits;
mod scale;
mod scenes;
mod sound;
mod spatial_hash;
mod split;
mod stills;
mod support;
mod tanks;
mod terrain;
mod uploads;
mod warnings;
mod weighted_routes;
#[cfg(target_os = "linux")]
mod window;
mod world;
