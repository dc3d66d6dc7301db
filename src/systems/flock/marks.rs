//! What a flock draws: a mark for each agent. Twin of `shaders/flock/marks.wgsl`.

use glam::{IVec2, UVec2, UVec4};

use super::attributes::{Attributes, Home};
use super::body::Body;
use super::spawn::tint_cells;
use super::state::FlockState;
use super::steer::{reflect, step_of};
use crate::gpu::uniform;
use crate::land::Overlay;
use crate::math::{Factor, Key, ONE, Purpose, angle_of, length, mul_q15, random, to_q15, unit};
use crate::raster::{Brush, BrushSpec, CHUNK, Fish, Mark, Marks, Projection, SHORTEST_FISH, Stroke, gradient, linear};
use crate::scene::{Blend, Color, ColorBy, FlockSettings, Resolved, Sprite};

pub(super) const PALETTE_SIZE: usize = 256;
/// As shares of a fish's length: the dot with its area, and the width of its trail.
const FISH_AS_DOT: f64 = 0.47;
const WAKE: f64 = 0.1;
/// Each fish beats its tail within a quarter of this rate.
const BEATS_A_SECOND: f64 = 3.0;

/// A flock's colours in linear light: red, green, blue and coverage.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Paint(pub(super) [UVec4; PALETTE_SIZE]);

impl Paint {
    pub(crate) fn new(flock: &FlockSettings) -> Self {
        match flock.color_by {
            ColorBy::Fixed => Self([linear(flock.color); _]),
            ColorBy::Home | ColorBy::Mask | ColorBy::Rule => {
                Self(std::array::from_fn(|byte| linear(Color([byte as u8, byte as u8, byte as u8, 255]))))
            }
            by => Self(gradient(&flock.palette, by == ColorBy::Heading)),
        }
    }

    /// sRGB and alpha, a byte each, in linear light. The paint must be a ramp of greys.
    #[inline(always)]
    fn linear_of(&self, color: u32) -> UVec4 {
        let ([red, green, blue, _], alpha) =
            (color.to_le_bytes().map(|byte| self.0[usize::from(byte)].x), (color >> 24) + (color >> 31));
        ((glam::UVec3::new(red, green, blue) * alpha) >> 8u32).extend(alpha << 8)
    }

    /// The mean colour, not multiplied by coverage.
    pub(crate) fn mean(&self) -> UVec4 {
        let sum = self.0.iter().sum::<UVec4>().as_u64vec4();
        (sum * 65536 / sum.w.max(1)).as_uvec4()
    }
}

/// Whether an agent's colour depends on more than its body.
pub(super) fn shows_attributes(flock: &FlockSettings) -> bool {
    flock.fade > 0.0 || flock.color_by as u32 > ColorBy::Id as u32
}

uniform! {
    struct Marking {
        brush: Brush,
        tints: Overlay,
        /// From the flock's positions to subpixels.
        to_canvas_x: Factor,
        to_canvas_y: Factor,
        origin: IVec2,
        size: IVec2,
        step_shift: UVec2,
        /// From speed above `slowest`, or from id, to an index into the palette.
        to_palette: Factor,
        sway_key: Key,
        /// From ticks to a Q15 share of `fade`.
        to_fade: Factor,
        fade: u32,
        slowest: i32,
        fastest: i32,
        /// In the order of `ColorBy`.
        color_by: u32,
        /// Q15: how much of the last step lies ahead of the head, and behind the tail's end.
        head_lag: i32,
        tail_lag: i32,
        /// Whether heads are drawn as fish.
        fish: u32,
        /// Tail beats so far, in 65,536ths.
        beats: u32,
        /// Zero while the attributes are behind. An agent is then drawn as a plain one is.
        reads_attributes: u32,
        /// The buckets in a row of the sort's grid, and in all of it.
        row_buckets: u32,
        buckets: u32,
        ..pad 2
    }
}

impl Marking {
    pub(crate) fn new(
        flock: &FlockSettings,
        state: &FlockState,
        scene: &Resolved,
        projection: &Projection,
        stroke: Stroke,
    ) -> Self {
        let units = &state.units;
        let (moved, fade) = (state.moved_at > 0.0, (flock.fade * units.tick_rate).round());
        let per_unit = projection.subpixels_per_point() / units.per_point;
        let [to_canvas_x, to_canvas_y] = per_unit.to_array().map(Factor::new);
        let period = UVec2::new(to_canvas_x.scale(units.size.x as u32), to_canvas_y.scale(units.size.y as u32));
        let fish =
            flock.sprite == Sprite::Fish && stroke.head && flock.size * projection.pixels_per_point() >= SHORTEST_FISH;
        let share = match (flock.sprite, fish, stroke.head) {
            (Sprite::Fish, false, true) => FISH_AS_DOT,
            (Sprite::Fish, false, false) => WAKE,
            _ => 1.0,
        };
        let spec = BrushSpec {
            bounds: flock.bounds,
            period: units.wraps().then_some(period.as_ivec2()),
            diameter: flock.size * share,
            longest: state.moved_at / units.tick_rate,
            ink: flock.blend == Blend::Over,
            strength: flock.opacity * if flock.blend == Blend::Add { scene.look.exposure } else { 1.0 },
            head: stroke.head,
            ribbon: stroke.ribbon.filter(|_| moved),
        };
        // One speed for all shows the top of the palette.
        let fastest = units.speed(flock.max_speed).max(1);
        let slowest = if flock.min_speed < flock.max_speed { units.speed(flock.min_speed).min(fastest - 1) } else { 0 };
        let range =
            if flock.color_by == ColorBy::Speed { (fastest - slowest) as u32 } else { units.capacity.max(2) - 1 };
        Self {
            brush: Brush::new(&spec, projection),
            to_canvas_x,
            to_canvas_y,
            origin: projection.subpixel(flock.bounds.origin),
            size: units.size,
            step_shift: units.step_shift,
            to_palette: Factor::new((PALETTE_SIZE as f64 - 0.5) / f64::from(range)),
            slowest,
            fastest,
            color_by: flock.color_by as u32,
            head_lag: if moved { to_q15(1.0 - stroke.until) } else { 0 },
            tail_lag: if moved { ONE } else { 0 },
            sway_key: Key::new(0, "", 0, Purpose::Sway),
            fish: fish.into(),
            beats: (stroke.seconds * BEATS_A_SECOND * 65536.0) as u64 as u32,
            tints: units.overlay(scene.world.size, tint_cells(scene.world.size)),
            to_fade: Factor::new(f64::from(ONE) / fade.max(1.0)),
            fade: fade as u32,
            reads_attributes: (!state.attributes_are_behind()).into(),
            row_buckets: units.grid.stride,
            buckets: units.grid.buckets,
            _pad: [0; 2],
        }
    }

    /// Where an agent was, `lag` of a step ago, in subpixels. On a torus that may be just outside the bounds.
    #[inline(always)]
    fn place(&self, position: IVec2, step: IVec2, lag: i32) -> IVec2 {
        let mut at = position - IVec2::new(mul_q15(step.x, lag), mul_q15(step.y, lag));
        if self.brush.period.x == 0 {
            at = IVec2::new(reflect(at.x, self.size.x), reflect(at.y, self.size.y));
        }
        let scaled =
            UVec2::new(self.to_canvas_x.scale(at.x.unsigned_abs()), self.to_canvas_y.scale(at.y.unsigned_abs()));
        self.origin + scaled.as_ivec2() * at.signum()
    }

    /// The subpixel row that an agent is on now.
    #[inline(always)]
    pub(super) fn row(&self, body: &Body) -> i32 {
        self.origin.y + self.to_canvas_y.scale(body.position.y as u32) as i32
    }
}

/// Up to [`CHUNK`] marks, a stage at a time so that the compiler can use vectors.
#[inline(always)]
pub(super) fn marks_of(marking: &Marking, paint: &Paint, bodies: &[Body], marks: &mut Marks) {
    let (marking, count) = (&{ *marking }, bodies.len().min(CHUNK));
    let ([mut x, mut y], [mut coarse, mut fine, mut index]) = ([[0; CHUNK]; 2], [[0; CHUNK]; 3]);
    for (i, body) in bodies[..count].iter().enumerate() {
        (x[i], y[i], coarse[i], fine[i], index[i]) =
            (body.position.x, body.position.y, body.coarse, body.fine, body.id);
    }
    let body = |i: usize| Body { position: IVec2::new(x[i], y[i]), coarse: coarse[i], fine: fine[i], id: 0 };
    match marking.color_by {
        1 => {
            for (i, index) in index[..count].iter_mut().enumerate() {
                *index = angle_of(unit(body(i).facing())) >> 8;
            }
        }
        2 => {
            for (i, index) in index[..count].iter_mut().enumerate() {
                let speed =
                    length(body(i).velocity(), unit(body(i).facing())).min(marking.fastest).max(marking.slowest);
                *index = marking.to_palette.scale((speed - marking.slowest) as u32);
            }
        }
        3 => index.iter_mut().for_each(|index| *index = marking.to_palette.scale(*index)),
        _ => index.fill(0),
    }
    let tail_lag = if marking.brush.ribbon == 0 { marking.head_lag } else { marking.tail_lag };
    for i in 0..count {
        let step = if marking.tail_lag == 0 { IVec2::ZERO } else { step_of(body(i).velocity(), marking.step_shift) };
        let (head, tail) =
            (marking.place(body(i).position, step, marking.head_lag), marking.place(body(i).position, step, tail_lag));
        marks.set_ends(i, head, tail);
    }
    for (color, &index) in marks.colors.iter_mut().zip(&index[..count]) {
        *color = paint.0[(index as usize).min(PALETTE_SIZE - 1)];
    }
}

/// What a directed flock's colours can come from, by id and by cell.
#[derive(Clone, Copy)]
pub(super) struct Sources<'a> {
    pub homes: &'a [Home],
    pub tints: &'a [u32],
}

impl Marking {
    /// `plain`, the mark that [`marks_of`] gave, as the agent's attributes change it.
    #[inline(always)]
    pub(super) fn directed(
        &self,
        paint: &Paint,
        sources: Sources,
        body: &Body,
        attributes: &Attributes,
        plain: Mark,
    ) -> Mark {
        let color = match self.color_by {
            4 if attributes.left == 0 => paint.0[0],
            4 => {
                let life = attributes.age.wrapping_add(attributes.left).max(1);
                let down = life.ilog2().saturating_sub(23);
                paint.0[(((attributes.age >> down).wrapping_mul(255) / (life >> down)) as usize).min(255)]
            }
            5 => paint.0[(attributes.panic as usize >> 7).min(255)],
            6 => paint.linear_of(sources.homes[body.id as usize].color),
            7 => paint.linear_of(sources.tints[self.tints.index(body.position)]),
            8 => paint.linear_of(attributes.color),
            _ => plain.color,
        };
        let nearest_end =
            attributes.age.min(self.fade).min(if attributes.left == 0 { self.fade } else { attributes.left });
        let color = (color * if nearest_end == self.fade { ONE as u32 } else { self.to_fade.scale(nearest_end) }) >> 15;
        if self.tail_lag == 0 || attributes.stride == step_of(body.velocity(), self.step_shift) {
            return Mark { color, ..plain };
        }
        let head = self.place(body.position, attributes.stride, self.head_lag);
        Mark {
            head,
            tail: if self.brush.ribbon == 0 {
                head
            } else {
                self.place(body.position, attributes.stride, self.tail_lag)
            },
            color,
        }
    }

    pub(super) fn fish_of(&self, body: &Body, mark: &Mark) -> Fish {
        let own = random(self.sway_key, body.id);
        let beat = (self.beats.wrapping_mul(12 + (own >> 29)) >> 4).wrapping_add(own);
        Fish { centre: mark.head, heading: unit(body.facing()), beat, color: mark.color, id: body.id }
    }
}
