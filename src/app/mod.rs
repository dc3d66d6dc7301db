//! The live window, and sketches.
//!
//! The window's thread draws the controls, and sends `Request`s. The engine's thread owns the world, and fills in a
//! `Status`. So a slow world slows its own time, and never the window.
//!
//! Start at `player`, which opens a `window`, which starts the `engine` and draws the `ui`.

mod background_export;
mod document;
mod each_tick;
mod engine;
mod equipment;
mod input_queue;
mod keyframes;
mod kiosk;
mod messages;
mod monitor;
mod options;
mod orbit;
mod overlay;
mod played;
mod player;
mod recorder;
mod run;
mod screen;
mod selection;
mod sketch;
mod speaker;
mod timeline;
mod timing;
mod ui;
mod viewport;
mod window;

pub use played::Played;
pub use player::Player;
pub use sketch::sketch;
