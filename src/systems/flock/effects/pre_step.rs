//! What is added to an agent's steering before its step. Twins of `react` and `sniff` in `shaders/effects/`.

use glam::IVec2;

use super::super::attributes::{Attributes, SteerAccumulator};
use super::super::body::Body;
use super::super::steer::Space;
use super::query_grid::CpuQueryGrid;
use crate::gpu::uniform;
use crate::hash::Grid;
use crate::land::Overlay;
use crate::math::{Key, ONE, mul_q15, random, rotate, scaled, unit};

uniform! {
    /// What a flock does about one query grid. Weights are Q15 shares, as in `SteerParams`.
    struct Reaction {
        grid: Grid,
        chase: i32,
        avoid: i32,
        fear: i32,
        align: i32,
        /// Whether seeing one is a fright, and whether it is the end.
        frightens: u32,
        kills: u32,
        /// Whether the query grid is of the flock's own panicked agents. Only then do the next three count.
        spreads: u32,
        contagion: i32,
        /// Q15: what is left of panic after a tick.
        lingers: i32,
        panic: i32,
        /// The haste of full panic.
        speed_bonus: i32,
        ..pad 1
    }
}

impl Reaction {
    pub(super) fn react(
        &self,
        query_grid: &CpuQueryGrid,
        body: &Body,
        attributes: &mut Attributes,
        accumulator: &mut SteerAccumulator,
    ) {
        let seen = query_grid.look(body.position, if self.spreads == 0 { 0 } else { attributes.panic });
        if self.spreads != 0 {
            attributes.panic = (attributes.panic.max((seen.alarm * self.contagion) >> 15) * self.lingers) >> 15;
        }
        if seen.closest > 0 {
            attributes.panic = if self.frightens == 0 { attributes.panic } else { ONE };
            attributes.left = if self.kills == 0 { attributes.left } else { 1 };
            let away = self.fear + mul_q15(self.avoid, seen.closest) + mul_q15(self.panic, attributes.panic);
            accumulator.set_mix(
                accumulator.mix().aim(self.chase, seen.toward).aim(away, -seen.toward).aim(self.align, seen.velocity),
            );
        }
        accumulator.speed_bonus = mul_q15(self.speed_bonus, attributes.panic);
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
    pub(super) fn sniff(&self, amounts: &[u32], body: &Body, accumulator: &mut SteerAccumulator) {
        let heading = unit(body.facing());
        let ways = [heading, rotate(heading, self.turn), rotate(heading, self.turn * IVec2::new(1, -1))];
        let [ahead, right, left] = ways.map(|way| {
            amounts[self.scent.index(self.space.inside(body.position + scaled(way, self.distance)))] ^ self.flip
        });
        if ahead != right || ahead != left {
            let rightward = if right == left { random(self.tie_key, body.id) & 1 == 0 } else { right > left };
            accumulator.set_mix(
                accumulator.mix().aim(
                    self.weight,
                    if ahead >= right.max(left) { heading } else { ways[2 - usize::from(rightward)] },
                ),
            );
        }
    }
}
