//! The parameters of the picture.

use super::color::Color;
use super::parameter::Fallback::{Derived, Is};
use super::parameter::{Values, parameters};
use super::setting::{ANY, FAR, choice};

/// How a world is drawn. Nothing here moves an agent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Look {
    pub(crate) values: Values,
}

impl Look {
    /// The default look: light on a dark ground, with no trails.
    pub fn new() -> Self {
        Self::default()
    }
}

choice! {
    /// How any amount of light is fitted into a pixel. Ink and the background never pass through it.
    Tone {
        /// A short shoulder, with strong contrast.
        Film = "film",
        /// A long shoulder: dense places keep their detail, and turn white only at 16 times full.
        Soft = "soft",
        /// None: light adds, and clips at full.
        Linear = "linear",
    }
}

parameters! {
    LookSettings for Look.values {
        /// The colour behind everything. It must be opaque.
        live background(impl Into<String>): Color = Is("\"#05060a\""), "", ANY;
        /// The half-life of trails; 0 is none.
        live trail(f64): f64 = Is("0"), "seconds", 0.0..=1e6;
        /// What added light is multiplied by as it is laid down.
        live exposure(f64): f64 = Derived("what suits the density, size, speed and trail"), "", 0.0..=500.0;
        /// The share of added light that also spreads as a glow.
        live bloom(f64): f64 = Is("0.2"), "", 0.0..=4.0;
        /// How far the glow reaches, up to a fifth of the frame.
        live bloom_radius(f64): f64 = Derived("a fortieth of the world's longer side"), "points", 0.0..=FAR;
        /// The curve from light to pixels.
        live tone(Tone): Tone = Is("\"film\""), "", ANY;
        /// Whether fine noise hides the steps in smooth gradients.
        live dither(bool): bool = Is("true"), "", ANY;
    }
}
