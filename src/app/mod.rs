//! The live window, and sketches. Everything here uses the crate's public names alone.
//!
//! The window's thread draws the controls, and sends `Order`s. The engine's thread owns the world, and fills in a
//! `Status`. So a slow world slows its own time, and never the window.

mod background_export;
mod document;
mod engine;
mod input_queue;
mod messages;
mod overlay;
mod player;
mod recorder;
mod run;
mod screen;
mod sketch;
mod speaker;
mod timeline;
mod ui;
mod viewport;
mod window;

pub use player::{Played, Player};
pub use sketch::sketch;
