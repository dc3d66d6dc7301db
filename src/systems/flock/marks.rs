//! What a flock draws: for each agent a mark, which is a head, a tail and a colour. Twin of `shaders/flock/marks.wgsl`.

use glam::{IVec2, UVec2};

use super::attributes::{Attributes, Home};
use super::body::Body;
use super::spawn::tint_cells;
use super::state::FlockState;
use super::steer::step_of;
use crate::appearance::palette::{ColorTable, PALETTE_SIZE};
use crate::appearance::variation::tail_beat;
use crate::gpu::uniform;
use crate::land::Overlay;
use crate::math::{Factor, Key, ONE, Purpose, angle_of, length, mul_q15, random, to_q15, unit};
use crate::raster::{Brush, BrushSpec, CHUNK, Fish, Mark, Marks, Projection, SHORTEST_FISH, TickPart};
use crate::scene::{Blend, ColorBy, FlockSettings, Resolved, Sprite};
use crate::steering::{reflect, speed_range};

/// The diameter of the dot that has a fish's area, as a share of the fish's length.
const FISH_DOT_SHARE: f64 = 0.47;
/// Each fish beats its tail within a quarter of this rate.
const TAIL_BEATS_PER_SECOND: f64 = 3.0;
/// A life is shifted right until its top bit is at most this, so that 255 times an age fits a word.
pub(super) const MAX_LIFE_BIT: u32 = 23;

// The values of `MarkParams::color_by`.
pub(super) const COLOR_BY_HEADING: u32 = ColorBy::Heading as u32;
pub(super) const COLOR_BY_SPEED: u32 = ColorBy::Speed as u32;
pub(super) const COLOR_BY_ID: u32 = ColorBy::Id as u32;
pub(super) const COLOR_BY_AGE: u32 = ColorBy::Age as u32;
pub(super) const COLOR_BY_PANIC: u32 = ColorBy::Panic as u32;
pub(super) const COLOR_BY_HOME: u32 = ColorBy::Home as u32;
pub(super) const COLOR_BY_MASK: u32 = ColorBy::Mask as u32;
pub(super) const COLOR_BY_RULE: u32 = ColorBy::Rule as u32;

uniform! {
    /// The parameters for drawing one flock once.
    struct MarkParams {
        brush: Brush,
        /// Maps a position to its cell in the grid of the `color_mask`'s colours.
        tints: Overlay,
        /// Converts x from units of position to subpixels.
        to_canvas_x: Factor,
        /// Converts y from units of position to subpixels.
        to_canvas_y: Factor,
        /// The corner of the flock's bounds on the canvas, in subpixels.
        origin: IVec2,
        /// The size of the flock's bounds, in units of position.
        size: IVec2,
        step_shift: UVec2,
        /// Converts a speed above `slowest`, or an id, to an index into the palette.
        to_palette: Factor,
        /// Gives each fish its own rate and phase of tail beat.
        sway_key: Key,
        /// Converts ticks to a Q15 share of `fade`.
        to_fade: Factor,
        /// The ticks over which an agent fades in after its birth, and out before its death.
        fade: u32,
        /// The speed at the start of the palette, in units of velocity.
        slowest: i32,
        /// The speed at the end of the palette, in units of velocity.
        fastest: i32,
        /// A [`ColorBy`], as an integer.
        color_by: u32,
        /// How far behind the agent its head is drawn, as a Q15 share of its last step.
        head_lag: i32,
        /// How far behind the agent its ribbon ends, as a Q15 share of its last step. It is zero if the agents were
        /// placed, and did not move.
        tail_lag: i32,
        /// 1 if heads are drawn as fish.
        fish: u32,
        /// Tail beats so far, in 65,536ths.
        beats: u32,
        /// 0 while the attributes are out of date. An agent is then drawn from its body alone.
        reads_attributes: u32,
        /// The buckets in one row of the sort's grid.
        row_buckets: u32,
        /// The buckets in the whole of the sort's grid.
        buckets: u32,
        ..pad 2
    }
}

/// Returns the brush for a flock's marks of plain `size`, and whether its heads are drawn as fish.
pub(super) fn brush_spec(
    flock: &FlockSettings,
    state: &FlockState,
    scene: &Resolved,
    projection: &Projection,
    tick_part: TickPart,
) -> (BrushSpec, bool) {
    let units = &state.units;
    let per_unit = projection.subpixels_per_point() / units.per_point;
    let period = || UVec2::from([0, 1].map(|axis| Factor::new(per_unit[axis]).scale(units.size[axis] as u32)));
    let is_fish = flock.sprite.is(Sprite::Fish);
    let shows_fish = is_fish && tick_part.head && flock.size * projection.pixels_per_point() >= SHORTEST_FISH;
    let share = match tick_part.head {
        false => flock.trail_width,
        true if is_fish && !shows_fish => FISH_DOT_SHARE,
        true => 1.0,
    };
    let spec = BrushSpec {
        bounds: flock.bounds,
        period: units.wraps().then(|| period().as_ivec2()),
        diameter: flock.size * share,
        longest: state.last_top_speed / units.tick_rate,
        ink: flock.blend == Blend::Over,
        strength: flock.opacity * if flock.blend == Blend::Add { scene.look.exposure } else { 1.0 },
        head: tick_part.head,
        ribbon: tick_part.ribbon.filter(|_| state.last_top_speed > 0.0),
    };
    (spec, shows_fish)
}

/// Returns a fish's tail beats so far, in 65,536ths.
pub(super) fn tail_beats(tick_part: TickPart) -> u32 {
    (tick_part.seconds * TAIL_BEATS_PER_SECOND * 65536.0) as u64 as u32
}

impl MarkParams {
    pub(crate) fn new(
        flock: &FlockSettings,
        state: &FlockState,
        scene: &Resolved,
        projection: &Projection,
        tick_part: TickPart,
    ) -> Self {
        let units = &state.units;
        let moved = state.last_top_speed > 0.0;
        let fade = (flock.fade * units.tick_rate).round();
        let per_unit = projection.subpixels_per_point() / units.per_point;
        let [to_canvas_x, to_canvas_y] = per_unit.to_array().map(Factor::new);
        let (spec, fish) = brush_spec(flock, state, scene, projection, tick_part);
        let [slowest, fastest] = speed_range(flock, |speed| units.speed(speed));
        let range =
            if flock.color_by == ColorBy::Speed { (fastest - slowest) as u32 } else { units.capacity.max(2) - 1 };
        Self {
            brush: Brush::new(&spec, projection),
            to_canvas_x,
            to_canvas_y,
            origin: projection.subpixel(units.arena.origin),
            size: units.size,
            step_shift: units.step_shift,
            to_palette: Factor::new((PALETTE_SIZE as f64 - 0.5) / f64::from(range)),
            slowest,
            fastest,
            color_by: flock.color_by as u32,
            head_lag: if moved { to_q15(1.0 - tick_part.until) } else { 0 },
            tail_lag: if moved { ONE } else { 0 },
            sway_key: Key::new(0, "", 0, Purpose::Sway),
            fish: fish.into(),
            beats: tail_beats(tick_part),
            tints: units.overlay(scene.world.size.xy, tint_cells(scene.world.size.xy)),
            to_fade: Factor::new(f64::from(ONE) / fade.max(1.0)),
            fade: fade as u32,
            reads_attributes: (!state.attributes_are_behind()).into(),
            row_buckets: units.grid.stride,
            buckets: units.grid.buckets,
            _pad: [0; 2],
        }
    }

    /// Returns where an agent was `lag` (Q15) of a `step` ago, in subpixels. On a torus that may be just outside the
    /// bounds.
    #[inline(always)]
    fn canvas_position(&self, position: IVec2, step: IVec2, lag: i32) -> IVec2 {
        let mut at = position - IVec2::new(mul_q15(step.x, lag), mul_q15(step.y, lag));
        if self.brush.period.x == 0 {
            at = IVec2::new(reflect(at.x, self.size.x), reflect(at.y, self.size.y));
        }
        let scaled =
            UVec2::new(self.to_canvas_x.scale(at.x.unsigned_abs()), self.to_canvas_y.scale(at.y.unsigned_abs()));
        self.origin + scaled.as_ivec2() * at.signum()
    }

    /// Returns the row of subpixels that an agent is on now.
    #[inline(always)]
    pub(super) fn row(&self, body: &Body) -> i32 {
        self.origin.y + self.to_canvas_y.scale(body.position.y as u32) as i32
    }
}

/// Fills `marks` for up to [`CHUNK`] bodies. It works one stage at a time over columns, so that the loops vectorise.
#[inline(always)]
pub(super) fn marks_of(params: &MarkParams, colors: &ColorTable, bodies: &[Body], marks: &mut Marks) {
    // A local copy, which the compiler knows that no store can change.
    let params = &{ *params };
    let count = bodies.len().min(CHUNK);
    let [mut x, mut y] = [[0; CHUNK]; 2];
    // `index` holds the ids at first, and then the indices into the palette.
    let [mut coarse, mut fine, mut index] = [[0; CHUNK]; 3];
    for (i, body) in bodies[..count].iter().enumerate() {
        x[i] = body.position.x;
        y[i] = body.position.y;
        coarse[i] = body.coarse;
        fine[i] = body.fine;
        index[i] = body.id;
    }
    let body = |i: usize| Body { position: IVec2::new(x[i], y[i]), coarse: coarse[i], fine: fine[i], id: 0 };
    match params.color_by {
        COLOR_BY_HEADING => {
            for (i, index) in index[..count].iter_mut().enumerate() {
                *index = angle_of(unit(body(i).facing())) >> 8;
            }
        }
        COLOR_BY_SPEED => {
            for (i, index) in index[..count].iter_mut().enumerate() {
                let speed = length(body(i).velocity(), unit(body(i).facing())).min(params.fastest).max(params.slowest);
                *index = params.to_palette.scale((speed - params.slowest) as u32);
            }
        }
        COLOR_BY_ID => {
            for index in &mut index {
                *index = params.to_palette.scale(*index);
            }
        }
        _ => index.fill(0),
    }
    let tail_lag = if params.brush.ribbon == 0 { params.head_lag } else { params.tail_lag };
    for i in 0..count {
        let step = if params.tail_lag == 0 { IVec2::ZERO } else { step_of(body(i).velocity(), params.step_shift) };
        let head = params.canvas_position(body(i).position, step, params.head_lag);
        let tail = params.canvas_position(body(i).position, step, tail_lag);
        marks.set_ends(i, head, tail);
    }
    for (color, &index) in marks.colors.iter_mut().zip(&index[..count]) {
        *color = colors.0[(index as usize).min(PALETTE_SIZE - 1)];
    }
}

/// The arrays that a directed flock's colours can come from.
#[derive(Clone, Copy)]
pub(super) struct ColorSources<'a> {
    /// Indexed by agent id.
    pub homes: &'a [Home],
    /// Indexed by the cell of `MarkParams::tints`.
    pub tints: &'a [u32],
}

impl MarkParams {
    /// Returns `plain`, the mark that [`marks_of`] gave, with the colour, fade and displacement that the agent's
    /// attributes call for.
    #[inline(always)]
    pub(super) fn apply_attributes(
        &self,
        colors: &ColorTable,
        sources: ColorSources,
        body: &Body,
        attributes: &Attributes,
        plain: Mark,
    ) -> Mark {
        let color = match self.color_by {
            COLOR_BY_AGE if attributes.ticks_left == 0 => colors.0[0],
            COLOR_BY_AGE => {
                let life = attributes.age.wrapping_add(attributes.ticks_left).max(1);
                let shift = life.ilog2().saturating_sub(MAX_LIFE_BIT);
                let index = (attributes.age >> shift).wrapping_mul(255) / (life >> shift);
                colors.0[(index as usize).min(PALETTE_SIZE - 1)]
            }
            COLOR_BY_PANIC => colors.0[(attributes.panic as usize >> 7).min(PALETTE_SIZE - 1)],
            COLOR_BY_HOME => colors.linear_of(sources.homes[body.id as usize].color),
            COLOR_BY_MASK => colors.linear_of(sources.tints[self.tints.index(body.position)]),
            COLOR_BY_RULE => colors.linear_of(attributes.color),
            _ => plain.color,
        };
        let until_death = if attributes.ticks_left == 0 { self.fade } else { attributes.ticks_left };
        let nearest_end = attributes.age.min(self.fade).min(until_death);
        let opacity_q15 = if nearest_end == self.fade { ONE as u32 } else { self.to_fade.scale(nearest_end) };
        let color = (color * opacity_q15) >> 15;
        if self.tail_lag == 0 || attributes.displacement == step_of(body.velocity(), self.step_shift) {
            return Mark { color, ..plain };
        }
        let head = self.canvas_position(body.position, attributes.displacement, self.head_lag);
        let tail = if self.brush.ribbon == 0 {
            head
        } else {
            self.canvas_position(body.position, attributes.displacement, self.tail_lag)
        };
        Mark { head, tail, color }
    }

    /// Returns the fish to draw at the head of `mark`. Its twin is in `shaders/flock/draw_fish.wgsl`.
    pub(super) fn fish_of(&self, body: &Body, mark: &Mark) -> Fish {
        let beat = tail_beat(self.beats, random(self.sway_key, body.id));
        Fish { centre: mark.head, heading: unit(body.facing()), beat, color: mark.color, id: body.id }
    }
}
