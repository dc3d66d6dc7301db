//! `[field.NAME]`: directions over the world, which any number of flocks can flow along.

use std::sync::Arc;

use super::kinds::Kind;
use super::world::WorldSettings;
use crate::error::Diagnostic;
use crate::scene::assets::flow_map::FlowMap;
use crate::scene::definition::Scene;
use crate::scene::resolve::limits::{Checked, Limits};
use crate::scene::resolve::resolved::{Resolved, ResolvedField, ResolvedMask};
use crate::scene::resolve::resolver::Resolver;
use crate::scene::schema::defaults::{default, rounded_default};
use crate::scene::schema::parameter::Fallback::{Derived, Is};
use crate::scene::schema::parameter::{parameters, table};
use crate::scene::schema::setting::{ANY, FAR, choice};
use crate::scene::schema::table::Table;

/// The default `smoothing` of contours and gradients, as a share of the world's longer side.
const SMOOTHING_SHARE: f64 = 1.0 / 250.0;

table! {
    /// A direction at each point of the world, from noise or from a picture. A flock follows it by its `flow_field`.
    ///
    /// ```
    /// use throng::{Field, Flock, Scene};
    ///
    /// let scene = Scene::new([800, 600])
    ///     .field("wind", Field::new().scale(300.0))
    ///     .flock("dust", Flock::new(50_000).flow(2.0).flow_field("wind"));
    /// # scene.check()?;
    /// # Ok::<(), throng::Error>(())
    /// ```
    #[doc(alias = "VectorField", alias = "turbulence")]
    Field
}

impl Field {
    /// Creates a field of curl noise.
    pub fn new() -> Self {
        Self::default()
    }
}

choice! {
    /// Where a field's directions come from.
    Along {
        /// Curl noise.
        Noise = "noise",
        /// The lines along which the mask's picture changes least. An agent takes whichever way along is nearer its own.
        Contours = "contours",
        /// The way in which the picture gets lighter.
        Gradient = "gradient",
        /// The picture as a vector map: red is to the right and green is down, each from a neutral 128.
        Color = "color",
    }
}

impl Scene {
    /// Adds a field, or replaces the one of that name.
    #[must_use]
    pub fn field(self, name: &str, field: Field) -> Self {
        self.with_table(Kind::Field.named(name), field.values)
    }
}

parameters! {
    FieldSettings for Field, |field| &mut field.values => {
        /// The name of the mask whose picture gives the directions. They move and turn with it.
        fixed mask(impl Into<String>): String = Is("\"\""), "", ANY;
        /// Where the directions come from.
        fixed along(Along): Along = Derived("\"contours\" with a mask, else \"noise\""), "", ANY;
        /// Detail of the picture that is finer than this is ignored. Raising it gives longer, calmer lines.
        fixed smoothing(f64): f64 = Derived("0 for a vector map, else 1/250 of the world's longer side"), "points", 0.0..=FAR;
        /// The width of the noise's cells, rounded so that a whole number span the world.
        live scale(f64): f64 = Derived("a third of the world's mean side"), "points", 1e-6..=FAR;
        /// How fast the noise changes: at 1 it is wholly new each second.
        fixed speed(f64): f64 = Is("0.3"), "1/s", 0.0..=1000.0;
        /// Moves the noise on by so many renewals. With a `speed` of 0, a curve on this alone changes it.
        live evolution(f64): f64 = Is("0"), "", 0.0..=1e9;
        /// How far every direction is turned, clockwise. At 90, contours give hatching.
        live angle(f64): f64 = Is("0"), "degrees", -1e6..=1e6;
    }
}

/// Reads every field, fills in its defaults, and finds the directions in its picture.
pub(crate) fn resolve(
    resolver: &mut Resolver,
    world: &WorldSettings,
    masks: &[ResolvedMask],
) -> Result<Vec<ResolvedField>, Diagnostic> {
    resolver.each(Kind::Field, |_, table, given, mut settings: FieldSettings| {
        let field = &mut settings;
        default!(field.along, given, if field.mask.is_empty() { Along::Noise } else { Along::Contours });
        let smoothing_share = if field.along == Along::Color { 0.0 } else { SMOOTHING_SHARE };
        rounded_default!(field.smoothing, given, world.size.xy.max_element() * smoothing_share);
        rounded_default!(field.scale, given, world.size.xy.element_product().sqrt() / 3.0);

        let mut map = None;
        if field.along != Along::Noise {
            if field.mask.is_empty() {
                let mistake = table.mistake("along", "needs a picture, but the field has no `mask`");
                return Err(mistake.with_help("add a [mask.NAME], and name it in `mask`"));
            }
            let index = Kind::Mask.find(&field.mask, masks.iter().map(|mask| &mask.name));
            let mask = &masks[index.map_err(|error| error.about(table.path("mask")))?];
            map = Some(Arc::new(FlowMap::new(&mask.image, field.along, field.smoothing)));
        }
        Ok(ResolvedField { name: table.name.clone(), settings, map })
    })
}

impl Limits for FieldSettings {
    fn check_fixed(&self, scene: &Resolved, table: &Table) -> Checked {
        scene.check_reference(table, "mask", Kind::Mask, &self.mask)
    }
}
