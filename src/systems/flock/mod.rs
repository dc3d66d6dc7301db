//! Flocks: agents that steer by weighted behaviours, after Reynolds' boids.
//!
//! `body`, `neighbours`, `steer`, `forces`, `flight`, `collision`, `marks` and `style` are the rules, each with a twin in
//! `shaders/flock/`. `cpu`, `lanes` and `gpu` are the machinery that runs them, and `effects` is all that happens
//! before and after the step. A flock that has effects is *directed*. `system`, `tick`, `agents` and `read` hold all of
//! a world's flocks, on either device.

mod agents;
mod attributes;
mod audit;
mod body;
mod collision;
mod cpu;
mod density;
mod effects;
mod flight;
mod force_lanes;
mod forces;
mod gpu;
mod homes;
mod impulse;
mod lanes;
mod marks;
mod morph;
mod moving_homes;
mod nearest;
mod neighbours;
mod observers;
mod painter;
mod params;
#[cfg(feature = "export")]
mod particles;
mod read;
mod select;
mod share;
mod spawn;
mod stamp_painter;
mod state;
mod steer;
mod step_pipelines;
mod style;
mod styling;
mod system;
mod tick;
#[cfg(feature = "export")]
mod traced;
mod units;

#[cfg(test)]
mod tests;

pub(crate) use attributes::AgentRecord;
pub(crate) use audit::{Mismatch, audit};
pub(crate) use body::Body;
pub(crate) use collision::Surroundings;
pub(crate) use effects::check_rule;
pub(crate) use marks::MarkParams;
pub(crate) use painter::{OrderBuffers, Painter};
pub(crate) use select::Selection;
pub(crate) use state::TickParams;
pub(crate) use styling::{Drawing, Stamping, StyleTables};
pub(crate) use system::{Flocks, SharedOnGpu};
pub(crate) use units::Units;
#[cfg(feature = "export")]
pub(crate) use {attributes::Attributes, traced::Appearance};

/// What the files of `shaders/flock` and `shaders/effects` take from Rust.
const SHARED: crate::gpu::Shared = crate::gpu::shared! {
    uses: [crate::appearance::SHARED, crate::land::SHARED, crate::raster::SHARED],
    constants: [
        crate::hash::crowd::SAMPLE_BITS, crate::hash::crowd::LARGEST_SAMPLE, crate::hash::crowd::HEADROOM,
        crate::math::GOLDEN,
        Body::DEAD, crate::steering::FINE_BITS, body::MAX_FINE_PART, body::STORED_HEADING_LENGTH,
        collision::SIDE_PROBE, collision::ESCAPE_TRIES, collision::SLANT, collision::CELL_FRACTION_BITS,
        marks::MAX_LIFE_BIT,
        marks::COLOR_BY_HEADING, marks::COLOR_BY_SPEED, marks::COLOR_BY_ID, marks::COLOR_BY_AGE,
        marks::COLOR_BY_PANIC, marks::COLOR_BY_HOME, marks::COLOR_BY_MASK, marks::COLOR_BY_RULE,
    ],
    structs: [Body, AgentRecord, attributes::Home, attributes::SteerAccumulator, steer::Mix],
};

#[cfg(test)]
pub(crate) use {effects::SHADERS as EFFECT_SHADERS, gpu::SHADERS, stamp_painter::SHADERS as STAMP_SHADERS};
