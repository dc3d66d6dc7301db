//! `[look]`: how a world is drawn.

use std::f64::consts::{LN_2, PI};
use std::str::FromStr;

use glam::DVec2;

use super::flock::{Blend, RampBy};
use super::kinds::Kind;
use super::world::WorldSettings;
use crate::error::{Diagnostic, Error, Result};
use crate::scene::definition::Scene;
use crate::scene::resolve::limits::Limits;
use crate::scene::resolve::resolved::ResolvedFlock;
use crate::scene::resolve::resolver::Resolver;
use crate::scene::schema::color::Color;
use crate::scene::schema::defaults::rounded_default;
use crate::scene::schema::parameter::Fallback::{Derived, Is};
use crate::scene::schema::parameter::{parameters, table};
use crate::scene::schema::ramp::Ramp;
use crate::scene::schema::setting::{ANY, FAR, Setting, choice};

/// The mean light over the frame that the default exposure aims for, where 1 is a full pixel.
const MEAN_LIGHT: f64 = 0.25;
/// The exposure of marks too sparse to overlap: enough for one alone to be bright after the tone curve.
const MAX_DEFAULT_EXPOSURE: f64 = 2.5;

table! {
    /// How a world is drawn. Nothing here moves an agent.
    #[doc(alias = "style", alias = "RenderSettings")]
    Look
}

impl Look {
    /// Creates the default look: light on a dark ground, with no trails.
    pub fn new() -> Self {
        Self::default()
    }
}

choice! {
    /// How any amount of light is fitted into a pixel. Ink and the background never pass through it.
    #[doc(alias = "tonemap")]
    Tone {
        /// A short shoulder, with strong contrast.
        Film = "film",
        /// A long shoulder: dense places keep their detail, and turn white only at 16 times full.
        Soft = "soft",
        /// None: light adds, and clips at full.
        Linear = "linear",
    }
}

impl Scene {
    /// Replaces the look.
    #[must_use]
    pub fn look(self, look: Look) -> Self {
        self.with_table(Kind::Look.table(), look.values)
    }
}

parameters! {
    LookSettings for Look, |look| &mut look.values => {
        /// The colour behind everything. It may be "transparent".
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

choice! {
    /// How something is fitted to a box of other proportions: a world to a frame, or a picture to a mask's box.
    Fit {
        /// All of it shows, with bars beside it.
        Contain = "contain",
        /// It fills the box, and what sticks out is cropped.
        Cover = "cover",
        /// It is stretched to the box. Marks stay round.
        Stretch = "stretch",
    }
}

impl Fit {
    /// Returns the scale on each axis that fits something of this `size` to a box of the size `room`.
    pub(crate) fn scale(self, size: DVec2, room: DVec2) -> DVec2 {
        match self {
            Self::Contain => DVec2::splat((room / size).min_element()),
            Self::Cover => DVec2::splat((room / size).max_element()),
            Self::Stretch => room / size,
        }
    }
}

impl FromStr for Fit {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::read(&name.into(), &ANY)
            .map_err(|_| Error::input(format!("the fit is `{name}`, but must be contain, cover or stretch")))
    }
}

/// Reads `[look]`, and fills in its defaults.
pub(crate) fn resolve(
    resolver: &Resolver,
    world: &WorldSettings,
    flocks: &[ResolvedFlock],
) -> Result<LookSettings, Diagnostic> {
    resolver.single(Kind::Look, |look: &mut LookSettings, given| {
        rounded_default!(look.bloom_radius, given, world.size.xy.max_element() / 40.0);
        let luminous = flocks.iter().filter(|flock| flock.settings.blend == Blend::Add);
        let light: f64 = luminous.map(|flock| coverage(flock, look.trail)).sum();
        // The sum of no flocks is minus zero.
        rounded_default!(look.exposure, given, (MEAN_LIGHT / light.abs()).min(MAX_DEFAULT_EXPOSURE));
    })
}

/// Returns the mean light that a full flock lays over its bounds, with trails whose half-life is `trail` seconds.
fn coverage(ResolvedFlock { settings: flock, sprite, .. }: &ResolvedFlock, trail: f64) -> f64 {
    let size = flock.size * (1.0 - flock.size_spread / 2.0) * mean_of(flock.size_by, &flock.size_ramp);
    let opacity = flock.opacity * mean_of(flock.opacity_by, &flock.opacity_ramp);
    let share_of_square = sprite.as_ref().map_or(PI / 4.0, |sprite| sprite.mean_coverage());
    let trail_length = flock.max_speed * trail / LN_2;
    let mark_area = size * (size * share_of_square + trail_length * flock.trail_width);
    f64::from(flock.pool_size()) * opacity * mark_area / flock.bounds.area()
}

/// Returns the mean of a ramp's stops, or 1 if what it goes `by` does not use it.
fn mean_of(by: RampBy, Ramp(stops): &Ramp) -> f64 {
    if matches!(by, RampBy::None | RampBy::Rule) { 1.0 } else { stops.iter().sum::<f64>() / stops.len() as f64 }
}

impl Limits for LookSettings {}
