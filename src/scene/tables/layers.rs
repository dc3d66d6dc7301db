//! `[layer.NAME]`: gradients and pictures, behind the agents or in front of them.

use glam::DVec2;

use super::kinds::Kind;
use super::world::WorldSettings;
use crate::error::Diagnostic;
use crate::scene::definition::Scene;
use crate::scene::resolve::limits::{Checked, Limits};
use crate::scene::resolve::resolved::{Named, Resolved};
use crate::scene::resolve::resolver::Resolver;
use crate::scene::schema::color::{Colors, Palette};
use crate::scene::schema::defaults::default;
use crate::scene::schema::parameter::Fallback::{Derived, Is};
use crate::scene::schema::parameter::{parameters, table};
use crate::scene::schema::setting::{ANY, FAR, choice};
use crate::scene::schema::table::Table;
use crate::scene::schema::value::Vector;

table! {
    /// A gradient or a mask's picture, drawn behind the agents or in front. Layers are drawn in order of name.
    ///
    /// ```
    /// use throng::{Flock, Layer, Scene};
    ///
    /// let sky = Layer::new().gradient(["#5c74a0", "#f4be96"]);
    /// let scene = Scene::new([800, 600]).layer("sky", sky).flock("dust", Flock::new(5000));
    /// # scene.check()?;
    /// # Ok::<(), throng::Error>(())
    /// ```
    #[doc(alias = "backdrop", alias = "overlay")]
    Layer
}

impl Layer {
    /// Creates a layer that still needs its `gradient` or its `mask`.
    pub fn new() -> Self {
        Self::default()
    }
}

choice! {
    /// How a layer meets what is under it, in linear light.
    LayerBlend {
        /// It covers.
        Over = "over",
        /// Its light is added, and clips at white.
        Add = "add",
        /// It darkens, as a coloured glass does.
        Multiply = "multiply",
        /// It lightens, by a share of what is left to white.
        Screen = "screen",
    }
}

impl Scene {
    /// Adds a layer, or replaces the one of that name.
    #[must_use]
    pub fn layer(self, name: &str, layer: Layer) -> Self {
        self.with_table(Kind::Layer.named(name), layer.values)
    }
}

parameters! {
    LayerSettings for Layer, |layer| &mut layer.values => {
        /// Colours at even steps between `from` and `to`. With a mask, they tint its picture.
        live gradient(impl Into<Palette>): Colors = Is("[\"#ffffff\"]"), "", ANY;
        /// Where the gradient starts.
        live from(impl Into<Vector>): DVec2 as Place = Derived("the world's top; its middle if `radial`"), "points", -FAR..=FAR;
        /// Where the gradient ends.
        live to(impl Into<Vector>): DVec2 as Place = Derived("the world's bottom; its corner if `radial`"), "points", -FAR..=FAR;
        /// Whether the gradient goes out in rings round `from`.
        live radial(bool): bool = Is("false"), "", ANY;
        /// The name of the mask whose own picture is drawn, where that mask is.
        fixed mask(impl Into<String>): String = Is("\"\""), "", ANY;
        /// Whether it is drawn in front of the agents.
        fixed front(bool): bool = Is("false"), "", ANY;
        /// Whether it hangs on the world's far wall, and so slides as the camera turns. Otherwise it is fixed to the frame.
        fixed backdrop(bool): bool where Only3d = Is("false"), "", ANY;
        /// How strongly it is drawn.
        live opacity(f64): f64 = Is("1"), "", 0.0..=1.0;
        /// How it meets what is under it.
        live blend(LayerBlend): LayerBlend = Is("\"over\""), "", ANY;
    }
}

/// Reads every layer, and fills in its defaults.
pub(crate) fn resolve(resolver: &mut Resolver, world: &WorldSettings) -> Result<Vec<Named<LayerSettings>>, Diagnostic> {
    resolver.named(Kind::Layer, |layer: &mut LayerSettings, table, given| {
        if layer.mask.is_empty() && !given.contains_key("gradient") {
            return Err(table.mistake_in_whole("needs a `gradient` or a `mask`"));
        }
        let middle = world.size.xy / 2.0;
        default!(layer.from, given, if layer.radial { middle } else { middle.with_y(0.0) });
        default!(layer.to, given, if layer.radial { world.size.xy } else { middle.with_y(world.size.xy.y) });
        Ok(())
    })
}

impl Limits for LayerSettings {
    fn check_fixed(&self, scene: &Resolved, table: &Table) -> Checked {
        scene.check_reference(table, "mask", Kind::Mask, &self.mask)
    }
}
