//! The parts of steering that flocks share, whether they are 2D or 3D. Twin of `shaders/steering/`.

mod birds;
mod births;
pub(crate) mod columns;
mod edges;
mod falloff;
mod homing;
mod nearest;
pub(crate) mod pairs;
mod scales;

pub(crate) use birds::{CRUSHED, Level, Roost, quarter_units, rim_share};
pub(crate) use births::{births_due, interleaved, ticks_to_live};
pub(crate) use edges::{reflect, shortest, wrap};
pub(crate) use falloff::Falloff;
pub(crate) use homing::homing;
pub(crate) use nearest::Nearest;
pub(crate) use scales::{FINE_BITS, ForceLimit, MAX_VELOCITY, SPEED_MARGIN, Scales, speed_range};
