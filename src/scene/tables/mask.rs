//! The parameters of a mask.

use glam::DVec2;

use super::look::Fit;
use crate::scene::schema::color::Color;
use crate::scene::schema::parameter::Fallback::{Derived, Is};
use crate::scene::schema::parameter::{parameters, table};
use crate::scene::schema::setting::{ANY, FAR, choice};
use crate::scene::schema::shape::Shape;
use crate::scene::schema::value::Vector;

table! {
    /// A picture laid over the world: a place to spawn, an obstacle, a goal, a source of colour or a form to take.
    ///
    /// ```
    /// use throng::{Flock, Mask, Scene};
    ///
    /// let scene = Scene::new([800, 600])
    ///     .mask("word", Mask::new().text("hello").font("serif"))
    ///     .flock("dust", Flock::new(50_000).form("word").gather(1.0));
    /// ```
    Mask
}

impl Mask {
    /// A mask that still needs its `file`, `text` or `shape`.
    pub fn new() -> Self {
        Self::default()
    }
}

choice! {
    /// Which parts of a picture count as the mask.
    Channel {
        /// Whichever of the others finds a logo on its ground; all, for a photograph. `throng check` says which.
        Auto = "auto",
        /// What is opaque.
        Alpha = "alpha",
        /// The darker, the more.
        Dark = "dark",
        /// The lighter, the more.
        Light = "light",
        /// Its whole rectangle, evenly.
        All = "all",
        /// What differs in colour from the ground along the picture's edge, however light or dark.
        Figure = "figure",
    }
}

parameters! {
    MaskSettings for Mask, |mask| &mut mask.values => {
        /// An SVG, PNG or JPEG.
        fixed file(impl Into<String>): String = Is("\"\""), "", ANY;
        /// Or text, with each line centred.
        fixed text(impl Into<String>): String = Is("\"\""), "", ANY;
        /// "sans", "sans-bold", "sans-light", "serif", "serif-italic", "mono", or a TrueType or OpenType file.
        fixed font(impl Into<String>): String = Is("\"sans-bold\""), "", ANY;
        /// Or a shape, where it lies.
        fixed shape(Shape): Option<Shape> = Is("{}"), "points", ANY;
        /// The middle of the box that the picture or text is fitted to.
        fixed position(impl Into<Vector>): DVec2 = Derived("the middle of the world"), "points", -FAR..=FAR;
        /// The size of that box.
        fixed size(impl Into<Vector>): DVec2 = Derived("the world's; 0.8 of it for text"), "points", 1e-3..=FAR;
        /// How it is fitted to the box.
        fixed fit(Fit): Fit = Is("\"contain\""), "", ANY;
        /// Which parts of the picture count.
        fixed channel(Channel): Channel = Is("\"auto\""), "", ANY;
        /// The colour of text or of a shape, for a flock that takes its colours from the mask.
        fixed color(impl Into<String>): Color = Is("\"#ffffff\""), "", ANY;
        /// Whether the mask is all the rest of the world instead.
        fixed invert(bool): bool = Is("false"), "", ANY;
    }
}
