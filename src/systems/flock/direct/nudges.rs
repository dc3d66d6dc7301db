//! What is added to an agent's steering before its step. Twins of `react`, `force` and `sniff` in `shaders/direct/`.

use glam::{IVec2, IVec4};

use super::super::body::Body;
use super::super::steer::{Mix, Space};
use super::super::traits::{Nudge, Traits};
use super::lookout::CpuLookout;
use crate::gpu::uniform;
use crate::hash::Grid;
use crate::land::Overlay;
use crate::math::{Factor, Key, ONE, length, mul_q15, random, rotate, round_shift2, scaled, unit};

/// Forces in one dispatch.
pub(super) const FORCES: usize = 16;

uniform! {
    /// What a flock does about one lookout. Weights are Q15 shares, as in `Rules`.
    struct Reaction {
        grid: Grid,
        chase: i32,
        avoid: i32,
        fear: i32,
        align: i32,
        /// Whether seeing one is a fright, and whether it is the end.
        frightens: u32,
        kills: u32,
        /// Whether the lookout is of the flock's own panicked agents. Only then do the next three count.
        spreads: u32,
        contagion: i32,
        /// Q15: what is left of panic after a tick.
        lingers: i32,
        panic: i32,
        /// The haste of full panic.
        haste: i32,
        ..pad 1
    }
}

impl Reaction {
    pub(super) fn react(&self, lookout: &CpuLookout, body: &Body, traits: &mut Traits, nudge: &mut Nudge) {
        let seen = lookout.look(body.position, if self.spreads == 0 { 0 } else { traits.panic });
        if self.spreads != 0 {
            traits.panic = (traits.panic.max((seen.alarm * self.contagion) >> 15) * self.lingers) >> 15;
        }
        if seen.closest > 0 {
            traits.panic = if self.frightens == 0 { traits.panic } else { ONE };
            traits.left = if self.kills == 0 { traits.left } else { 1 };
            let away = self.fear + mul_q15(self.avoid, seen.closest) + mul_q15(self.panic, traits.panic);
            nudge.mix = nudge.mix.aim(self.chase, seen.toward).aim(away, -seen.toward).aim(self.align, seen.velocity);
        }
        nudge.haste = mul_q15(self.haste, traits.panic);
    }
}

uniform! {
    struct Forces {
        space: Space,
        /// For each force: its position, and the factor from half units of distance to a Q15 share of its range; then
        /// its range in half units, and its two weights.
        table: [IVec4; 2 * FORCES],
        count: u32,
        ..pad 3
    }
}

impl Forces {
    pub(super) fn force(&self, body: &Body, nudge: &mut Nudge) {
        for [place, strength] in &self.table.as_chunks().0[..self.count as usize] {
            let offset = round_shift2(self.space.offset(body.position, IVec2::new(place.x, place.y)), 1);
            if offset == IVec2::ZERO || offset.abs().max_element() >= strength.x {
                continue;
            }
            let (along, to_share): (_, Factor) = (unit(offset), bytemuck::cast([place.z, place.w]));
            let share = ONE - to_share.scale(length(offset, along).min(strength.x) as u32) as i32;
            let [attract, swirl] = [strength.y, strength.z].map(|weight| mul_q15(weight, share));
            let Mix { pull, drag } = nudge.mix;
            nudge.mix =
                Mix { pull: pull + along * attract - along.perp() * swirl, drag: drag + attract.abs() + swirl.abs() };
        }
    }
}

uniform! {
    struct Sniff {
        space: Space,
        scent: Overlay,
        /// Q15: from straight ahead to the right-hand sensor.
        turn: IVec2,
        tie_key: Key,
        distance: i32,
        weight: i32,
        /// All ones to seek the faintest smell, else zero.
        flip: u32,
        ..pad 1
    }
}

impl Sniff {
    pub(super) fn sniff(&self, amounts: &[u32], body: &Body, nudge: &mut Nudge) {
        let heading = unit(body.facing());
        let ways = [heading, rotate(heading, self.turn), rotate(heading, self.turn * IVec2::new(1, -1))];
        let [ahead, right, left] = ways.map(|way| {
            amounts[self.scent.index(self.space.inside(body.position + scaled(way, self.distance)))] ^ self.flip
        });
        if ahead != right || ahead != left {
            let rightward = if right == left { random(self.tie_key, body.id) & 1 == 0 } else { right > left };
            nudge.mix = nudge
                .mix
                .aim(self.weight, if ahead >= right.max(left) { heading } else { ways[2 - usize::from(rightward)] });
        }
    }
}
