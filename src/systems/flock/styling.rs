//! From a flock's settings to all that a device needs to draw it as stamps.
//!
//! A flock whose marks are all alike is drawn straight from its agents, by `marks.rs`. Any other is *styled*: one pass
//! turns each agent into a stamp, and another draws the stamps.

use std::sync::Arc;

use glam::{DAffine2, DVec2, IVec2, UVec2, UVec4};

use super::density::DensityGrid;
use super::marks::{brush_spec, tail_beats};
use super::state::FlockState;
use super::style::{FURTHEST_STAMP, Style};
use crate::appearance::frames_played;
use crate::appearance::palette::ColorTable;
use crate::appearance::presence::{HandedOver, Presence};
use crate::appearance::ramps::{Ramps, UNIT_GROWTH, largest_growth};
use crate::appearance::sources::palette_source;
use crate::appearance::variation::Variation;
use crate::land::{Affine, Lookup};
use crate::math::{Factor, ONE, direction_at_degrees, to_q15};
use crate::raster::{
    Brush, BrushSpec, MAX_STAMP_RADIUS, Projection, SUBPIXELS, StampKind, Stamper, TickPart, linear, sprite_reach,
};
use crate::scene::{Blend, ColorBy, FlockSettings, MaskGrid, RampBy, Resolved, ResolvedFlock, SpriteLevels};
use crate::steering::speed_range;

/// The largest radius of a mark of plain size, in subpixels, so that any growth of it fits an `i32`.
const MAX_PLAIN_RADIUS: f64 = (1 << 23) as f64;

/// The arrays that drawing a flock reads. They change only when its parameters do.
pub(crate) struct StyleTables {
    pub colors: ColorTable,
    pub(super) ramps: Ramps,
    pub(super) sprite: Option<Arc<SpriteLevels>>,
    /// The flock's `color_mask`, if a styled flock would read it.
    pub(super) color_mask: Option<Arc<MaskGrid>>,
    /// The flock's `ramp_mask`, if a ramp goes by it.
    pub(super) ramp_mask: Option<Arc<MaskGrid>>,
}

impl StyleTables {
    /// `is_styled` says whether the flock is drawn as stamps.
    pub(crate) fn new(scene: &Resolved, flock: &ResolvedFlock, is_styled: bool) -> Self {
        let settings = &flock.settings;
        let grid =
            |name: &str, is_read: bool| scene.mask(name).filter(|_| is_read).map(|mask| mask.image.grid().clone());
        Self {
            colors: ColorTable::new(settings),
            ramps: Ramps::new(settings),
            sprite: flock.sprite.clone(),
            color_mask: grid(&settings.color_mask, is_styled && settings.color_by == ColorBy::Mask),
            ramp_mask: grid(&settings.ramp_mask, settings.has_ramp_by(RampBy::Mask)),
        }
    }
}

/// One drawing of one flock.
#[derive(Clone, Copy)]
pub(crate) struct Drawing<'a> {
    pub scene: &'a Resolved,
    pub flock: &'a ResolvedFlock,
    pub state: &'a FlockState,
    pub projection: &'a Projection,
    /// The world's clock.
    pub clock: u64,
    pub tick_part: TickPart,
    pub handed_over: Option<HandedOver>,
}

/// All that a device needs to draw a styled flock once.
pub(crate) struct Stamping {
    pub(super) style: Style,
    pub(super) stamper: Stamper,
    pub(super) kind: StampKind,
    pub(super) tables: Arc<StyleTables>,
}

fn has_own_sizes(flock: &FlockSettings) -> bool {
    flock.size_spread > 0.0 || flock.size_by != RampBy::None
}

impl Drawing<'_> {
    /// Whether the flock must be drawn as stamps.
    pub(crate) fn is_styled(&self) -> bool {
        let flock = &self.flock.settings;
        let has_own_colors = match flock.color_by {
            ColorBy::Density | ColorBy::Random => true,
            ColorBy::Home => self.flock.morphs,
            ColorBy::Mask => {
                let mask = self.scene.mask(&flock.color_mask);
                mask.is_some_and(|mask| mask.is_posed || mask.pose().is_some() || mask.is_moving())
            }
            _ => false,
        };
        let varies = has_own_sizes(flock) || has_own_colors || flock.opacity_by != RampBy::None;
        // Only stamps can have coordinates that would otherwise overflow, as in a thin world with open edges.
        let arena_subpixels = self.state.units.arena.size * self.projection.subpixels_per_point();
        let is_vast = arena_subpixels.max_element() > FURTHEST_STAMP.into();
        let is_turned = self.projection.lens.angle.is_some();
        self.flock.sprite.is_some() || varies || is_vast || is_turned || self.handed_over.is_some()
    }

    /// Returns the style for marks whose plain `diameter` is so many points.
    pub(super) fn style(&self, tables: &StyleTables, diameter: f64) -> Style {
        let Self { scene, state, projection, tick_part, .. } = *self;
        let flock = &self.flock.settings;
        let units = &state.units;
        let half_size = units.size.as_dvec2() / 2.0;
        let from_halves = projection.to_subpixels() * units.to_points() * DAffine2::from_scale(DVec2::splat(2.0));
        let lookup = |name: &str, grid: &Option<Arc<MaskGrid>>| {
            let found = scene.mask(name).zip(grid.as_ref());
            found.map_or(Lookup::default(), |(mask, grid)| units.lookup(mask, grid.size))
        };
        let goes_by_density = flock.has_ramp_by(RampBy::Density) || flock.color_by == ColorBy::Density;
        let [size_by, opacity_by, angle_by] = flock.ramps_by().map(|(_, by)| by as u32);
        let moment = self.clock as f64 - 1.0 + tick_part.until;
        let radius = diameter / 2.0 * projection.pixels_per_point() * f64::from(SUBPIXELS);
        let [slowest, fastest] = speed_range(flock, |speed| units.speed(speed));
        let has_moved = state.last_top_speed > 0.0;
        let head_lag = if has_moved { to_q15(1.0 - tick_part.until) } else { 0 };
        let frames = tables.sprite.as_ref().map_or(0, |sprite| sprite.frames);
        Style {
            to_canvas: Affine::new(from_halves, -half_size, 2.0 * half_size)
                .rebased(IVec2::ZERO, projection.canvas_corner()),
            color_mask: lookup(&flock.color_mask, &tables.color_mask),
            ramp_mask: lookup(&flock.ramp_mask, &tables.ramp_mask),
            density: if goes_by_density { DensityGrid::new(flock, units) } else { DensityGrid::default() },
            morph: state.morph().map(|morph| morph.clock(scene, flock, moment)).unwrap_or_default(),
            variation: Variation::new(scene, self.flock),
            presence: Presence::new(flock.fade * units.tick_rate, self.handed_over),
            space: units.space(),
            by: UVec4::new(size_by, opacity_by, angle_by, palette_source(flock)),
            homeless_color: linear(flock.color),
            step_shift: units.step_shift,
            turn: direction_at_degrees(flock.angle + projection.lens.angle.unwrap_or(0.0)),
            has_homes: UVec2::from(state.home_masks(scene).map(|mask| u32::from(mask.is_some()))),
            // It rounds up a little, so that a plain radius that is whole is not cut to one less.
            to_radius: Factor::new((radius.min(MAX_PLAIN_RADIUS) + 0.25) / f64::from(UNIT_GROWTH)),
            to_speed_share: Factor::new(f64::from(ONE) / f64::from(fastest - slowest)),
            to_id_share: Factor::new(f64::from(ONE) / f64::from(units.capacity.max(2) - 1)),
            slowest,
            fastest,
            color_by: flock.color_by as u32,
            size_spread: to_q15(flock.size_spread),
            opacity: if flock.blend == Blend::Over { to_q15(flock.opacity) } else { ONE },
            head_lag,
            tail_lag: if has_moved && tick_part.ribbon.is_some() { ONE } else { head_lag },
            reads_attributes: (self.flock.directed && !state.attributes_are_behind()).into(),
            faces_heading: flock.faces_heading.into(),
            spin: (flock.spin / 360.0 / units.tick_rate * f64::from(1 << 24)).min(f64::from(1 << 30)) as i32,
            frames,
            played: if frames == 0 {
                tail_beats(tick_part)
            } else {
                frames_played(scene, flock.sprite.fps(), frames, self.clock, tick_part.until)
            },
            first_former: units.capacity,
            first_slot: 0,
        }
    }

    /// Returns how to draw the flock as stamps.
    pub(crate) fn stamping(&self, tables: &Arc<StyleTables>) -> Stamping {
        let flock = &self.flock.settings;
        let (spec, shows_fish) = brush_spec(flock, self.state, self.scene, self.projection, self.tick_part);
        let style = self.style(tables, spec.diameter);
        // Rounding can make a stamp a little larger than its share of the plain size.
        let growth = if has_own_sizes(flock) { largest_growth(flock) + 1.0 / f64::from(UNIT_GROWTH) } else { 1.0 };
        let largest = BrushSpec {
            diameter: spec.diameter * growth,
            // A sprite's own opacity must be known before it is laid over another, so ink has it in each stamp.
            strength: if spec.ink { 1.0 } else { spec.strength },
            ..spec
        };
        let mut brush = Brush::new(&largest, self.projection);
        let mut kind = if shows_fish { StampKind::Fish } else { StampKind::Marks };
        let largest_radius = (style.to_radius.ratio() * growth * f64::from(UNIT_GROWTH)).min(MAX_STAMP_RADIUS.into());
        let largest_pixels = 2.0 * largest_radius / f64::from(SUBPIXELS);
        if let Some(sprite) = tables.sprite.as_ref().filter(|_| self.tick_part.head) {
            brush = brush.reaching(sprite_reach(sprite, largest_pixels));
            kind = if largest.ink { StampKind::OrderedSprites } else { StampKind::Sprites };
        } else if has_own_sizes(flock) {
            brush.margin = brush.margin.max((1.5 * largest_radius) as i32 + 2 * SUBPIXELS);
        }
        let stamper =
            Stamper { brush, fallback: tables.colors.mean(), is_sized: has_own_sizes(flock).into(), _pad: [0; 3] };
        Stamping { style, stamper, kind, tables: tables.clone() }
    }
}
