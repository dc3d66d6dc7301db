//! Styling: from one agent to its stamp, with a size, a colour and an angle of its own. Twin of
//! `shaders/flock/style.wgsl`.

use glam::{IVec2, UVec2, UVec4};

use super::attributes::{Attributes, Home};
use super::body::{Body, pack_halves};
use super::density::DensityGrid;
use super::marks::{COLOR_BY_HOME, COLOR_BY_MASK, COLOR_BY_RULE};
use super::morph::{MorphClock, eased};
use super::steer::{Space, step_of};
use super::styling::StyleTables;
use crate::appearance::palette::PALETTE_SIZE;
use crate::appearance::presence::{Presence, share_of_life};
use crate::appearance::ramps::{ANGLE_RAMP, OPACITY_RAMP, SIZE_RAMP};
use crate::appearance::sources::{
    BY_AGE, BY_DENSITY, BY_HEADING, BY_ID, BY_MASK, BY_PANIC, BY_RANDOM, BY_RULE, BY_SPEED, PALETTE_COLUMN,
};
use crate::appearance::variation::{VARY_FRAME, VARY_HANDOVER, VARY_RAMP, VARY_SIZE, VARY_SPIN, Variation, tail_beat};
use crate::gpu::uniform;
use crate::land::{Affine, Lookup};
use crate::math::{Factor, ONE, angle_of, direction, length, mul_q15, rotate, round_shift2, unit};
use crate::raster::{MAX_STAMP_RADIUS, Stamp, packed};
use crate::scene::MaskGrid;
use crate::steering::reflect;

/// A stamp is drawn no further than this from the canvas's corner, in subpixels, so that sums of its coordinates fit.
pub(super) const FURTHEST_STAMP: i32 = 1 << 29;

uniform! {
    /// How to style one flock for one drawing.
    struct Style {
        /// Maps half of a position to subpixels. Halving leaves room for a tail that lies beyond a torus's seam.
        to_canvas: Affine,
        color_mask: Lookup,
        ramp_mask: Lookup,
        density: DensityGrid,
        morph: MorphClock,
        variation: Variation,
        presence: Presence,
        space: Space,
        /// What the ramps of size, opacity and angle go by, and then the palette.
        by: UVec4,
        /// The colour of an agent that goes by its home's, and has none.
        homeless_color: UVec4,
        step_shift: UVec2,
        /// The Q15 unit vector by which every sprite is turned, for the flock's `angle` and the camera's.
        turn: IVec2,
        /// Whether the agents have homes, and whether they have former homes.
        has_homes: UVec2,
        /// Converts a growth to a radius in subpixels.
        to_radius: Factor,
        /// Converts a speed above `slowest` to a Q15 share.
        to_speed_share: Factor,
        /// Converts an id to a Q15 share.
        to_id_share: Factor,
        /// The speeds at the start and the end of a ramp, in units of velocity.
        slowest: i32,
        fastest: i32,
        /// A [`ColorBy`](crate::ColorBy), as an integer.
        color_by: u32,
        /// In Q15.
        size_spread: i32,
        /// The Q15 opacity of all marks, if the brush does not have it.
        opacity: i32,
        /// How far behind the agent its head is drawn, as a Q15 share of its last step.
        head_lag: i32,
        /// The same for its tail. It is the head's if there is no ribbon.
        tail_lag: i32,
        /// 0 if the flock has no attributes, or they are out of date.
        reads_attributes: u32,
        /// 1 if sprites turn to face their way.
        faces_heading: u32,
        /// The fastest spin, in 256ths of an angle's unit a tick.
        spin: i32,
        /// The frames of the sprite; 0 for fish.
        frames: u32,
        /// The frames played so far, in 256ths; or for fish, the tail beats.
        played: u32,
        /// The index of the first former home.
        first_former: u32,
        /// On a GPU, the slot of the first agent to style.
        first_slot: u32,
    }
}

/// A [`Style`], with the arrays that it reads.
#[derive(Clone, Copy)]
pub(super) struct Stylist<'a> {
    pub style: &'a Style,
    pub tables: &'a StyleTables,
    /// Each id's home, and then each id's former home.
    pub homes: &'a [Home],
    /// The counts of the style's [`DensityGrid`].
    pub densities: &'a [u32],
}

/// One agent that is being styled.
pub(super) struct Subject<'a> {
    pub body: &'a Body,
    /// All zero unless the style reads attributes.
    pub attributes: &'a Attributes,
    pub seed: u32,
}

impl Stylist<'_> {
    /// Returns the agent's Q15 place along the ramp or the palette in `column` of `Style::by`.
    #[inline(always)]
    pub(super) fn share(&self, column: usize, &Subject { body, attributes, seed }: &Subject) -> i32 {
        let style = self.style;
        match style.by[column] {
            BY_AGE => share_of_life(attributes.age, attributes.ticks_left),
            BY_SPEED => {
                let speed = length(body.velocity(), unit(body.facing())).min(style.fastest).max(style.slowest);
                style.to_speed_share.scale((speed - style.slowest) as u32) as i32
            }
            BY_DENSITY => style.density.share_at(self.densities, body.position),
            BY_HEADING => (angle_of(unit(body.facing())) >> 1) as i32,
            BY_PANIC => attributes.panic,
            BY_RANDOM => style.variation.share(seed, VARY_RAMP + column as u32),
            BY_MASK => {
                let weights = self.tables.ramp_mask.as_ref().map_or(&[][..], |grid| &grid.weights);
                let weight = style.ramp_mask.word_at(weights, body.position);
                // From 0..=255 to 0..=256, and then to Q15.
                ((weight + (weight >> 7)) << 7) as i32
            }
            BY_ID => style.to_id_share.scale(body.id) as i32,
            _ => 0,
        }
    }

    #[inline(always)]
    fn ramp(&self, column: usize, subject: &Subject) -> i32 {
        self.tables.ramps.at(column, self.share(column, subject))
    }

    /// Returns the agent's growth. `of_rule` is what its rule gave, which only a GPU runs.
    #[inline(always)]
    pub(super) fn growth(&self, subject: &Subject, of_rule: i32) -> i32 {
        let style = self.style;
        let growth = if style.by[SIZE_RAMP] == BY_RULE { of_rule } else { self.ramp(SIZE_RAMP, subject) };
        growth - mul_q15(growth, mul_q15(style.size_spread, style.variation.share(subject.seed, VARY_SIZE)))
    }

    /// Returns the colour of the agent's home, which in a morph is on its way from that of its former home.
    #[inline(always)]
    fn home_color(&self, id: u32) -> UVec4 {
        let style = self.style;
        let color_of = |has_home: u32, index: u32| match has_home {
            0 => style.homeless_color,
            _ => self.tables.colors.linear_of(self.homes[index as usize].color),
        };
        let color = color_of(style.has_homes.x, id);
        if style.morph.is_on == 0 {
            return color;
        }
        let arrived = eased(style.morph.progress(style.morph.now, self.homes[id as usize].delay)) as u32;
        (color * arrived + color_of(style.has_homes.y, style.first_former + id) * (ONE as u32 - arrived)) >> 15
    }

    #[inline(always)]
    pub(super) fn color(&self, subject: &Subject) -> UVec4 {
        let colors = &self.tables.colors;
        match self.style.color_by {
            COLOR_BY_HOME => self.home_color(subject.body.id),
            COLOR_BY_MASK => {
                let grid = self.tables.color_mask.as_deref().map_or(&[][..], |grid: &MaskGrid| &grid.colors);
                colors.linear_of(self.style.color_mask.word_at(grid, subject.body.position))
            }
            COLOR_BY_RULE => colors.linear_of(subject.attributes.color),
            _ => colors.0[(self.share(PALETTE_COLUMN, subject) as usize >> 7).min(PALETTE_SIZE - 1)],
        }
    }

    /// Returns the agent's Q15 opacity: from the ramp, its fading in and out, and a loop's handover.
    #[inline(always)]
    pub(super) fn opacity(&self, subject: &Subject) -> i32 {
        let style = self.style;
        let Attributes { age, ticks_left, .. } = *subject.attributes;
        let turn = style.variation.share(subject.seed, VARY_HANDOVER);
        mul_q15(mul_q15(self.ramp(OPACITY_RAMP, subject), style.opacity), style.presence.of(age, ticks_left, turn))
    }

    /// Returns the Q15 unit vector that the agent's sprite faces along.
    #[inline(always)]
    fn facing(&self, subject: &Subject) -> IVec2 {
        let style = self.style;
        let mut angle = self.ramp(ANGLE_RAMP, subject) as u32;
        if style.spin != 0 {
            let bits = style.variation.bits(subject.seed, VARY_SPIN);
            // The high half is a Q15 share of the fastest rate, either way, and the low half is the first angle.
            let rate = mul_q15(style.spin, bits as i32 >> 16);
            let spun =
                (rate as u32).wrapping_mul(subject.attributes.age).wrapping_sub(mul_q15(rate, style.head_lag) as u32);
            angle = angle.wrapping_add(bits).wrapping_add(spun >> 8);
        }
        let ahead = if style.faces_heading == 0 { IVec2::ZERO } else { unit(subject.body.facing()) };
        let turned = if ahead == IVec2::ZERO { style.turn } else { rotate(ahead, style.turn) };
        if angle == 0 { turned } else { rotate(turned, direction(angle)) }
    }

    /// Returns where an agent was `lag` (Q15) of its `displacement` ago, in subpixels.
    #[inline(always)]
    fn canvas_position(&self, position: IVec2, displacement: IVec2, lag: i32) -> IVec2 {
        let space = &self.style.space;
        let mut at = position - IVec2::new(mul_q15(displacement.x, lag), mul_q15(displacement.y, lag));
        if space.wraps == 0 {
            at = IVec2::new(reflect(at.x, space.size.x), reflect(at.y, space.size.y));
        }
        self.style.to_canvas.apply(at >> 1u32).clamp(IVec2::splat(-FURTHEST_STAMP), IVec2::splat(FURTHEST_STAMP))
    }

    /// Returns the agent's stamp. `attributes` are all zero unless the style reads them.
    #[inline(always)]
    pub(super) fn stamp(&self, body: &Body, attributes: &Attributes) -> Stamp {
        let style = self.style;
        let seed = style.variation.seed_of(body.id, attributes);
        let subject = &Subject { body, attributes, seed };
        let color = ((self.color(subject) * self.opacity(subject) as u32) >> 15u32).min(UVec4::splat(0xffff));
        let radius = (style.to_radius.scale(self.growth(subject, 0) as u32) as i32).min(MAX_STAMP_RADIUS);

        let displacement = if style.reads_attributes == 0 {
            step_of(body.velocity(), style.step_shift)
        } else {
            attributes.displacement
        };
        let head = self.canvas_position(body.position, displacement, style.head_lag);
        let has_tail = style.tail_lag != style.head_lag;
        let tail = if has_tail { self.canvas_position(body.position, displacement, style.tail_lag) } else { head };

        let bits = style.variation.bits(seed, VARY_FRAME);
        let frame = match style.frames {
            0 => tail_beat(style.played, bits),
            1 => 0,
            frames => ((style.played + (((bits >> 16) * frames) >> 8)) >> 8) % frames,
        };
        Stamp {
            head,
            tail,
            color: packed(color),
            radius: if color.w == 0 { 0 } else { radius },
            heading: pack_halves(round_shift2(self.facing(subject), 1)),
            frame,
            // Seeds come round again with a loop, and ids do not.
            order: 1 + if style.variation.has_seeds == 0 { body.id } else { seed >> 2 },
        }
    }
}
