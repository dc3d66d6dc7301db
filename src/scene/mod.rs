//! What the user wrote: parameters, defaults, limits, diagnostics and commands.

mod built_in;
mod color;
mod command;
mod definition;
mod derived;
mod flock;
mod look;
mod parameter;
mod parse;
mod path;
mod resolve;
mod setting;
mod spawn;
mod spawn_file;
mod text;
mod value;
mod write;

pub(crate) use color::Color;
pub use color::Palette;
pub use command::{Agent, Command};
pub(crate) use definition::WorldSettings;
pub use definition::{Edges, Scene};
pub(crate) use flock::FlockSettings;
pub use flock::{Blend, ColorBy, Flock};
pub(crate) use look::LookSettings;
pub use look::{Look, Tone};
pub use parameter::Parameter;
pub(crate) use resolve::{Resolved, ResolvedFlock};
pub(crate) use setting::Rect;
pub use spawn::Spawn;
pub use value::{Value, Vector};
