//! `[mask.NAME]`: a picture, a video, text or a shape laid over the world.

use std::sync::Arc;

use glam::DVec2;

use super::kinds::Kind;
use super::look::Fit;
use super::world::WorldSettings;
use crate::error::Diagnostic;
use crate::scene::assets;
use crate::scene::assets::mask_grid::MAX_GRID_SIDE;
use crate::scene::assets::mask_image::{MaskImage, Stage};
use crate::scene::assets::sequence::is_footage;
use crate::scene::definition::Scene;
use crate::scene::resolve::limits::Limits;
use crate::scene::resolve::moving::Playback;
use crate::scene::resolve::resolved::ResolvedMask;
use crate::scene::resolve::resolver::Resolver;
use crate::scene::schema::color::Color;
use crate::scene::schema::defaults::default;
use crate::scene::schema::parameter::Fallback::{Derived, Is};
use crate::scene::schema::parameter::{parameters, table};
use crate::scene::schema::setting::{ANY, FAR, choice};
use crate::scene::schema::shape::Shape;
use crate::scene::schema::value::Vector;

/// The default size of a text's box, as a share of the world's.
const TEXT_SHARE: f64 = 0.8;
/// The shortest side of a mask's box, in points.
const MIN_SIZE: f64 = 1e-3;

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
    /// Creates a mask that still needs its `file`, `text` or `shape`, or to be made `live`.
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

impl Scene {
    /// Adds a mask, or replaces the one of that name.
    #[must_use]
    pub fn mask(self, name: &str, mask: Mask) -> Self {
        self.with_table(Kind::Mask.named(name), mask.values)
    }
}

parameters! {
    MaskSettings for Mask, |mask| &mut mask.values => {
        /// An SVG, PNG or JPEG; or a video, a GIF or a sequence such as "frames/%04d.png", which plays.
        fixed file(impl Into<String>): String as File = Is("\"\""), "", ANY;
        /// Or text, with each line centred.
        fixed text(impl Into<String>): String = Is("\"\""), "", ANY;
        /// "sans", "sans-bold", "sans-light", "serif", "serif-italic", "mono", a TrueType or OpenType file, or an installed family.
        fixed font(impl Into<String>): String as File = Is("\"sans-bold\""), "", ANY;
        /// The weight of a family or of a variable font, from 100 for thin to 900 for black; 0 is the regular one.
        fixed weight(u32): u32 = Is("0"), "", 0.0..=1000.0;
        /// Or a shape, where it lies.
        fixed shape(Shape): Option<Shape> = Is("{}"), "points", ANY;
        /// The middle of the box that the picture or text is fitted to. A curve or an event moves a shape too.
        live position(impl Into<Vector>): DVec2 as Place = Derived("the middle of the world"), "points", -FAR..=FAR;
        /// The size of that box.
        fixed size(impl Into<Vector>): DVec2 = Derived("the world's; 0.8 of it for text"), "points", MIN_SIZE..=FAR;
        /// How it is fitted to the box.
        fixed fit(Fit): Fit = Is("\"contain\""), "", ANY;
        /// What it is then magnified by, about its middle.
        live scale(f64): f64 = Is("1"), "", 0.0..=1000.0;
        /// How far it is turned about its middle, clockwise.
        live angle(f64): f64 = Is("0"), "degrees", -1e6..=1e6;
        /// Which parts of the picture count.
        fixed channel(Channel): Channel = Is("\"auto\""), "", ANY;
        /// The colour of text or of a shape, in a layer and for a flock that takes its colours from the mask.
        fixed color(impl Into<String>): Color = Is("\"#ffffff\""), "", ANY;
        /// Whether the mask is all the rest of the world instead; or if it moves, the rest of its `size`.
        fixed invert(bool): bool = Is("false"), "", ANY;
        /// Whether it takes pictures while the world runs, as from a camera. A video in `file` plays until the first.
        fixed live(bool): bool = Is("false"), "", ANY;
        /// The longer side of the grid that a moving mask's pictures are fitted to.
        fixed resolution(u32): u32 = Is("640"), "pixels", 16.0..=MAX_GRID_SIDE as f64;
        /// Above 0, a moving mask is a silhouette in its `color`: all of what has at least this much of its `channel`.
        fixed threshold(f64): f64 = Is("0"), "", 0.0..=1.0;
        /// The frames in a second of a sequence.
        fixed fps(f64): f64 = Is("30"), "1/s", 0.01..=1000.0;
        /// Whether a video or a sequence starts again at its end. Otherwise its last frame stays.
        fixed repeat(bool): bool = Is("false"), "", ANY;
    }
}

/// Reads every mask, fills in its defaults, and builds its image.
pub(crate) fn resolve(resolver: &mut Resolver, world: &WorldSettings) -> Result<Vec<ResolvedMask>, Diagnostic> {
    resolver.each(Kind::Mask, |resolver, table, given, mut mask: MaskSettings| {
        let has_file = !mask.file.is_empty();
        let has_text = !mask.text.is_empty();
        let share_of_world = if has_text { TEXT_SHARE } else { 1.0 };
        default!(mask.position, given, world.size.xy / 2.0);
        default!(mask.size, given, (world.size.xy * share_of_world).max(DVec2::splat(MIN_SIZE)));

        // A mask that moves is built whole in the middle of the world, and its pose takes it from there.
        let moves = resolver.plans.change(&table.path("position"));
        let is_reshaped = ["scale", "angle"].iter().any(|key| resolver.plans.change(&table.path(key)));
        let is_posed = moves || is_reshaped || mask.scale != 1.0 || mask.angle != 0.0;
        let position = if is_posed { world.size.xy / 2.0 } else { mask.position };
        let at_rest = MaskSettings { position, ..mask.clone() };
        let stage = Stage { world: world.size.xy, crops: !is_posed };

        let loader = &mut resolver.loader;
        let earlier_warnings = loader.warnings.len();
        let mut playback = None;
        let (image, choice) = match &mask.shape {
            None if !has_text && (is_footage(&mask.file, loader) || mask.live && !has_file) => {
                let (started, image) = Playback::new(table, &at_rest, stage, world.tick_rate, loader)?;
                playback = Some(started);
                (Some(image), None)
            }
            _ if mask.live => return Err(table.mistake("live", "cannot go with a still picture, `text` or `shape`")),
            Some(shape) if !has_file && !has_text => (MaskImage::of_shape(shape, &at_rest, stage), None),
            None if has_file != has_text => assets::mask_of(table, &at_rest, stage, loader)?,
            _ => {
                return Err(table.mistake_in_whole("needs exactly one of `file`, `text` and `shape`, or `live = true`"));
            }
        };
        let Some(image) = image else {
            let help = match &loader.warnings[earlier_warnings..] {
                [] => "check its `position` and its `channel`".into(),
                warnings => warnings.join("; and "),
            };
            return Err(table.mistake_in_whole("covers nothing in the world").with_help(help));
        };
        let pivot = mask.shape.as_ref().and_then(Shape::middle).unwrap_or(position);
        // A shape that stays where it is lies there whatever its `position`.
        let anchor = if mask.shape.is_some() && !moves { mask.position } else { pivot };
        let image = Arc::new(image);
        Ok(ResolvedMask { name: table.name.clone(), image, choice, anchor, pivot, is_posed, playback, settings: mask })
    })
}

impl Limits for MaskSettings {}
