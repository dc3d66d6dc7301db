//! Flocks in a 3D world. They share no state or pass with 2D flocks, so neither kind slows the other.
//!
//! `search`, `neighbours`, `steer`, `forces`, `react`, `post_step`, `impulse`, `select`, `centroid` and `style` are the
//! rules, each with a twin in `shaders/flock3d/`. `cpu`, `lanes`, `observers` and `gpu` are the machinery that runs them.
//! `system`, `tick` and `agents` hold all of a world's flocks, on either device, and `painter` draws one.
//!
//! A flock is *directed* if its agents have attributes, such as an age or a home, besides their bodies.

mod agents;
mod audit;
mod body;
mod centroid;
mod cpu;
mod flight;
mod forces;
mod gpu;
mod impulse;
mod lanes;
mod neighbours;
mod observers;
mod painter;
mod params;
#[cfg(feature = "export")]
mod particles;
mod post_step;
mod react;
mod rule;
mod search;
mod select;
mod space;
mod spawn;
mod state;
mod steer;
mod style;
mod styling;
mod system;
mod tick;
mod trail;
mod units;

#[cfg(test)]
mod tests;

pub(crate) use centroid::Centroid;
pub(crate) use painter::Painter;
pub(crate) use rule::check_rule;
pub(crate) use state::TickParams;
pub(crate) use styling::Drawing;
pub(crate) use system::Flocks3d;
pub(crate) use trail::SavedTrail;

use crate::hash::{crowd, grid3};

/// What the files of `shaders/flock3d` take from Rust.
const SHARED: crate::gpu::Shared = crate::gpu::shared! {
    uses: [crate::appearance::SHARED],
    constants: [
        crowd::SAMPLE_BITS, crowd::LARGEST_SAMPLE, crowd::HEADROOM, grid3::CELL_BITS, grid3::LAP_BITS,
        grid3::EXACT_LIMIT_3D, crate::steering::FINE_BITS, crate::scene::MAX_NEAREST, body::Body::DEAD,
        crate::math::GOLDEN, crate::steering::CRUSHED, post_step::MAX_COMPONENT,
    ],
    structs: [
        body::AgentRecord, body::Home, steer::Mix, space::Space, crate::hash::Grid3, crate::math::Noise3,
    ],
};

#[cfg(test)]
pub(crate) fn shaders() -> Vec<&'static crate::gpu::Shader> {
    [&gpu::SHADERS[..], &[&rule::RULE, &painter::STYLE, &trail::KEEP_KNOTS]].concat()
}
