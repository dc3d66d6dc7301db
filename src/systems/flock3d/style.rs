//! Styling: from one agent to its splat, as the camera sees it. Twin of `shaders/flock3d/style.wgsl` and `tint.wgsl`.

use glam::{IVec2, IVec3, UVec2, UVec4};

use super::body::{Attributes, Body, Home};
use super::post_step::bounded;
use super::space::{Space, by_axis, step_of};
use super::steer::rightward;
use super::styling::Tables;
use super::trail::Knot;
use crate::appearance::palette::PALETTE_SIZE;
use crate::appearance::presence::{Presence, share_of_life};
use crate::appearance::ramps::{OPACITY_RAMP, SIZE_RAMP};
use crate::appearance::sources::{
    BY_AGE, BY_BANK, BY_DEPTH, BY_HEADING, BY_ID, BY_PANIC, BY_RANDOM, BY_RULE, BY_SPEED, PALETTE_COLUMN,
};
use crate::appearance::variation::{VARY_FRAME, VARY_HANDOVER, VARY_RAMP, VARY_SIZE, Variation, tail_beat};
use crate::gpu::uniform;
use crate::math::{
    Factor, ONE, angle_of, cross3, direction, dot3, exp2_negative, length3, mul_q15, ratio_q15, rotate, scaled3,
    share_of3, unit, unit3,
};
use crate::raster::splat::{
    BEAT_FRAMES, DISC, LONGEST_RIBBON, MAX_SPLAT_RADIUS, PICTURE, RIBBON, SILHOUETTE, Splat, dimmed,
};
use crate::raster::{Magnification, NEAREST_DEPTH, Perspective};
use crate::scene::ColorBy;
use crate::steering::reflect;

// The values of `Style::color_by` that do not use the palette.
pub(super) const COLOR_BY_HOME: u32 = ColorBy::Home as u32;
pub(super) const COLOR_BY_RULE: u32 = ColorBy::Rule as u32;
/// The radius of a disc that has the area of a pixel, in subpixels. A smaller one is drawn so, and dimmed.
pub(super) const PIXEL_RADIUS: i32 = 145;
/// The bits of fraction of a *fine* radius, which has more than subpixels so that a tiny mark is dimmed accurately.
pub(super) const FINE_RADIUS_BITS: u32 = 4;
/// The least radius of a silhouette, in subpixels. A smaller bird or fish is a disc of the same area.
pub(super) const SMALLEST_SILHOUETTE: i32 = 640;
/// A splat further than this from the canvas's corner, in subpixels, is left out.
pub(super) const FURTHEST_SPLAT: i32 = 1 << 27;

uniform! {
    /// The piece of every agent's trail that one drawing shows.
    struct Segment {
        /// 1 if it starts at the agent, and 0 if at the newer of two knots.
        starts_at_head: u32,
        /// The ticks since its older knot. An agent that is younger has no such piece.
        age: u32,
        /// The Q15 share of its strength that it has lost at its older end.
        fall: i32,
        ..pad 1
    }
}

uniform! {
    /// How to style one flock for one drawing.
    struct Style {
        perspective: Perspective,
        variation: Variation,
        presence: Presence,
        space: Space,
        segment: Segment,
        /// What the ramps of size and opacity go by, an unused word, and what the palette goes by.
        by: UVec4,
        /// The colour of an agent that goes by its home's, and has none.
        homeless_color: UVec4,
        fog_color: UVec4,
        step_shift: UVec2,
        /// The Q15 unit vector by which every picture is turned.
        turn: IVec2,
        /// Converts a growth to a radius in view units.
        to_radius: Factor,
        /// Converts a speed above `slowest` to a Q15 share.
        to_speed_share: Factor,
        /// Converts an id to a Q15 share.
        to_id_share: Factor,
        /// Converts a depth to the Q15 number of times that fog has halved a mark.
        to_fog: Factor,
        /// Converts a 16-bit channel to a splat's light.
        to_light: Factor,
        /// The depths of the world's nearest corner and its furthest, in view units.
        depths: IVec2,
        /// The speeds at the start and the end of a ramp, in units of velocity.
        slowest: i32,
        fastest: i32,
        /// The depth at which a mark is wholly lost in the fog.
        fog_depth: i32,
        /// A [`ColorBy`], as an integer.
        color_by: u32,
        /// In Q15.
        size_spread: i32,
        /// How far behind the agent it is drawn, as a Q15 share of its last step.
        lag: i32,
        /// The shape of the splats. A silhouette that is small or blurred becomes a disc.
        shape: u32,
        /// 1 if the splats are ink.
        is_ink: u32,
        /// 1 if the flock has attributes.
        is_directed: u32,
        /// 1 if it has a form.
        has_homes: u32,
        /// 1 if pictures turn to face their way.
        faces_heading: u32,
        /// The frames of a picture.
        frames: u32,
        /// Those played so far, in 256ths; or a silhouette's beats, in 65,536ths.
        played: u32,
        /// On a GPU, the id of the first agent to style.
        first_id: u32,
        ..pad 2
    }
}

/// A [`Style`], with the arrays that it reads. Those that are indexed by id are empty if it has no use for them.
#[derive(Clone, Copy)]
pub(super) struct Stylist<'a> {
    pub style: &'a Style,
    pub tables: &'a Tables,
    pub attributes: &'a [Attributes],
    pub homes: &'a [Home],
    /// The knots at the two ends of the style's segment.
    pub newer: &'a [Knot],
    pub older: &'a [Knot],
}

/// One agent that is being styled.
pub(super) struct Subject<'a> {
    pub body: &'a Body,
    pub attributes: Attributes,
    /// Where its splat is, in view coordinates.
    pub seen: IVec3,
}

/// A point that is ahead of the camera and not far outside the frame.
struct Projected {
    magnification: Magnification,
    subpixel: IVec2,
}

/// Returns a disc that has this `light` at a `fine_radius`, as a lens spreads it by `blur`.
#[inline(always)]
fn disc(centre: IVec2, light: UVec4, fine_radius: i32, blur: i32) -> Splat {
    let own_radius = fine_radius >> FINE_RADIUS_BITS;
    let radius = own_radius.max(blur).max(PIXEL_RADIUS);
    let share = ratio_q15(fine_radius, radius << FINE_RADIUS_BITS);
    let falloff = (2 * own_radius.min(blur)).max(256).min(radius);
    Splat { light: dimmed(dimmed(light, share), share), centre, radius, shape: DISC, falloff, ..Splat::default() }
}

impl Stylist<'_> {
    /// Returns the agent's Q15 place along the ramp or the palette in `column` of `Style::by`.
    #[inline(always)]
    fn share(&self, column: usize, &Subject { body, ref attributes, seen }: &Subject) -> i32 {
        let style = self.style;
        match style.by[column] {
            BY_AGE => share_of_life(attributes.age, attributes.ticks_left),
            BY_SPEED => {
                let speed = length3(body.velocity, unit3(body.velocity)).min(style.fastest).max(style.slowest);
                style.to_speed_share.scale((speed - style.slowest) as u32) as i32
            }
            BY_HEADING => (angle_of(self.heading_in_frame(body)) >> 1) as i32,
            BY_PANIC => body.panic(),
            BY_RANDOM => style.variation.share(body.id, VARY_RAMP + column as u32),
            BY_DEPTH => ratio_q15((seen.z - style.depths.x).max(0), style.depths.y - style.depths.x),
            BY_BANK => (2 * body.bank().abs()).min(ONE),
            BY_ID => style.to_id_share.scale(body.id) as i32,
            _ => 0,
        }
    }

    /// Returns the Q15 unit vector that the agent goes along in the frame.
    #[inline(always)]
    fn heading_in_frame(&self, body: &Body) -> IVec2 {
        unit(self.style.perspective.turned(unit3(body.facing())).truncate() | IVec2::X)
    }

    #[inline(always)]
    pub(super) fn growth(&self, subject: &Subject) -> i32 {
        let style = self.style;
        let growth = match style.by[SIZE_RAMP] {
            BY_RULE => subject.attributes.growth,
            _ => self.tables.ramps.at(SIZE_RAMP, self.share(SIZE_RAMP, subject)),
        };
        growth - mul_q15(growth, mul_q15(style.size_spread, style.variation.share(subject.body.id, VARY_SIZE)))
    }

    #[inline(always)]
    pub(super) fn color(&self, subject: &Subject) -> UVec4 {
        let colors = &self.tables.colors;
        match self.style.color_by {
            COLOR_BY_HOME if self.style.has_homes == 0 => self.style.homeless_color,
            COLOR_BY_HOME => colors.linear_of(self.homes[subject.body.id as usize].color),
            COLOR_BY_RULE => colors.linear_of(subject.attributes.color),
            _ => colors.0[(self.share(PALETTE_COLUMN, subject) as usize >> 7).min(PALETTE_SIZE - 1)],
        }
    }

    /// Returns the agent's Q15 opacity: from the ramp, its fading in and out, and a loop's handover.
    #[inline(always)]
    pub(super) fn opacity(&self, subject: &Subject) -> i32 {
        let turn = self.style.variation.share(subject.body.id, VARY_HANDOVER);
        let presence = self.style.presence.of(subject.attributes.age, subject.attributes.ticks_left, turn);
        mul_q15(self.tables.ramps.at(OPACITY_RAMP, self.share(OPACITY_RAMP, subject)), presence)
    }

    /// Returns the light of the agent's splat: its colour, through the fog, times its opacity.
    #[inline(always)]
    fn light(&self, subject: &Subject) -> UVec4 {
        let style = self.style;
        let color = self.color(subject);
        let clear = exp2_negative(style.to_fog.scale(subject.seen.z.min(style.fog_depth) as u32) as i32);
        let fogged = dimmed(color, clear) + dimmed(style.fog_color, mul_q15(color.w as i32 >> 1, ONE - clear));
        let channels = fogged.min(UVec4::splat(1 << 16));
        let light = channels.with_w(channels.w * style.is_ink).map(|channel| style.to_light.scale(channel));
        dimmed(light, self.opacity(subject))
    }

    /// Returns how far the agent moved on the last tick.
    #[inline(always)]
    pub(super) fn last_step(&self, body: &Body, attributes: &Attributes) -> IVec3 {
        if self.style.is_directed == 0 {
            bounded(step_of(body.velocity, self.style.step_shift))
        } else {
            attributes.displacement
        }
    }

    /// Returns where the agent is at the moment that is drawn.
    #[inline(always)]
    pub(super) fn head(&self, body: &Body, attributes: &Attributes) -> IVec3 {
        let style = self.style;
        let back = body.position - share_of3(self.last_step(body, attributes), style.lag);
        style.space.inside(if style.space.wraps == 0 { by_axis(back, style.space.size, reflect) } else { back })
    }

    #[inline(always)]
    fn project(&self, seen: IVec3) -> Option<Projected> {
        let perspective = &self.style.perspective;
        let magnification = perspective.magnification(seen.z.max(NEAREST_DEPTH));
        let subpixel = perspective.subpixel(seen, magnification);
        let is_shown = seen.z >= NEAREST_DEPTH && subpixel.abs().max_element() <= FURTHEST_SPLAT;
        is_shown.then_some(Projected { magnification, subpixel })
    }

    /// Returns the agent's own axes in view coordinates, in Q15: ahead, along its right wing, and through its belly.
    #[inline(always)]
    fn axes(&self, body: &Body) -> [IVec3; 3] {
        let ahead = unit3(body.facing());
        let level = rightward(body.facing());
        let right = if level == IVec2::ZERO { IVec3::X * ONE } else { IVec3::new(level.x, 0, level.y) };
        let down = cross3(ahead, right);
        let bank = direction(body.bank() as u32);
        let side = scaled3(right, bank.x) + scaled3(down, bank.y);
        let below = scaled3(down, bank.x) - scaled3(right, bank.y);
        let perspective = &self.style.perspective;
        [perspective.turned(ahead), perspective.turned(side), perspective.turned(below)]
    }

    /// Returns the splat of a bird or a fish whose `plain` disc, of this `radius` in view units, would be as given.
    #[inline(always)]
    fn figure(&self, subject: &Subject, radius: i32, plain: Plain) -> Option<Splat> {
        let Plain { centre, light, fine_radius, blur } = plain;
        let beat = tail_beat(self.style.played, self.style.variation.bits(subject.body.id, VARY_FRAME));
        let frame = ((beat & 0xffff) * BEAT_FRAMES as u32) >> 16;
        let axes = self.axes(subject.body);
        if fine_radius >> FINE_RADIUS_BITS < SMALLEST_SILHOUETTE.max(3 * blur) {
            // It shows more of the outline along each axis, the more that axis points at the camera.
            let sight = unit3(subject.seen);
            let facing = IVec3::new(dot3(axes[0], sight), dot3(axes[1], sight), dot3(axes[2], sight));
            let shown = by_axis(self.tables.areas[frame as usize].truncate().as_ivec3(), facing, mul_q15);
            return Some(disc(centre, dimmed(light, length3(shown, unit3(shown)).min(ONE)), fine_radius >> 1, blur));
        }
        let in_frame = |axis: IVec3| Some(self.project(subject.seen + scaled3(axis, radius))?.subpixel - centre);
        let [ahead, side, below] = [in_frame(axes[0])?, in_frame(axes[1])?, in_frame(axes[2])?];
        Some(Splat { light, centre, ahead, side, below, shape: SILHOUETTE, frame, ..Splat::default() })
    }

    /// Returns the splat of a picture, which always faces the camera. One that is under a pixel is dimmed.
    #[inline(always)]
    fn picture(&self, body: &Body, Plain { centre, light, fine_radius, .. }: Plain) -> Splat {
        let style = self.style;
        let radius = (fine_radius >> FINE_RADIUS_BITS).max(128);
        let share = ratio_q15(fine_radius, radius << FINE_RADIUS_BITS);
        let ahead = if style.faces_heading == 0 { style.turn } else { rotate(self.heading_in_frame(body), style.turn) };
        let first_frame = ((style.variation.bits(body.id, VARY_FRAME) >> 16) * style.frames) >> 8;
        let frame = ((style.played + first_frame) >> 8) % style.frames;
        Splat {
            light: dimmed(dimmed(light, share), share),
            centre,
            ahead,
            radius,
            shape: PICTURE,
            frame,
            ..Splat::default()
        }
    }

    /// Returns the piece of a trail that goes back to the position `tail`.
    #[inline(always)]
    fn ribbon(&self, tail: IVec3, Plain { centre, light, fine_radius, blur }: Plain) -> Option<Splat> {
        let ahead = self.project(self.style.perspective.in_view(tail))?.subpixel - centre;
        let radius = (fine_radius >> FINE_RADIUS_BITS).max(blur).max(128);
        let light = dimmed(light, ratio_q15(fine_radius, radius << FINE_RADIUS_BITS));
        let splat =
            Splat { light, centre, ahead, radius, shape: RIBBON, falloff: self.style.segment.fall, ..Splat::default() };
        (1..=LONGEST_RIBBON).contains(&ahead.abs().max_element()).then_some(splat)
    }

    /// Returns the splat of a living agent, unless it has none in this drawing.
    #[inline(always)]
    pub(super) fn splat(&self, body: &Body) -> Option<Splat> {
        let style = self.style;
        let id = body.id as usize;
        let attributes = self.attributes.get(id).copied().unwrap_or_default();
        let mut position = self.head(body, &attributes);
        if style.shape == RIBBON {
            if style.segment.starts_at_head == 0 {
                position = self.newer[id].position_if_alive()?;
            }
            if style.is_directed != 0 && attributes.age < style.segment.age {
                return None;
            }
        }
        let subject = &Subject { body, attributes, seen: style.perspective.in_view(position) };
        let Projected { magnification, subpixel } = self.project(subject.seen)?;
        let radius = style.to_radius.scale(self.growth(subject) as u32) as i32;
        let plain = Plain {
            centre: subpixel,
            light: self.light(subject),
            fine_radius: magnification.finer(FINE_RADIUS_BITS).of(radius).min(MAX_SPLAT_RADIUS << FINE_RADIUS_BITS),
            blur: style.perspective.blur(magnification).min(MAX_SPLAT_RADIUS),
        };
        let splat = match style.shape {
            RIBBON => {
                self.ribbon(position + style.space.offset(position, self.older[id].position_if_alive()?), plain)?
            }
            SILHOUETTE => self.figure(subject, radius, plain)?,
            PICTURE => self.picture(body, plain),
            _ => disc(plain.centre, plain.light, plain.fine_radius, plain.blur),
        };
        (splat.light != UVec4::ZERO).then_some(splat)
    }
}

/// What every shape of splat is made from.
struct Plain {
    /// In subpixels, as `blur` is.
    centre: IVec2,
    light: UVec4,
    /// The agent's radius in the frame, with [`FINE_RADIUS_BITS`] more bits than subpixels have.
    fine_radius: i32,
    /// The radius of the circle of confusion.
    blur: i32,
}
