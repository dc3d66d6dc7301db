//! The pre-step: what relations, panic and scent add to an agent's steering. Twin of `react.wgsl` and `sniff.wgsl` in
//! `shaders/effects/`.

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
    /// How a flock reacts to the agents in one query grid. Weights are Q15 shares of the total, as in `SteerParams`.
    struct Reaction {
        grid: Grid,
        /// The weight toward the others.
        chase: i32,
        /// The weight away from the others, which is scaled by how close the nearest is.
        avoid: i32,
        /// The weight away from the others, at any distance in range.
        fear: i32,
        /// The weight along the others' velocity.
        align: i32,
        /// 1 if seeing another agent causes full panic.
        frightens: u32,
        /// 1 if seeing another agent ends this one's life on this tick: it is eaten.
        kills: u32,
        /// 1 if the query grid holds the flock's own panicked agents. Otherwise `contagion`, `panic_decay` and `panic`
        /// are zero.
        spreads_panic: u32,
        /// The Q15 share of a neighbour's panic that an agent catches.
        contagion: i32,
        /// The Q15 share of panic that is left after a tick.
        panic_decay: i32,
        /// The weight away from more panicked neighbours, at full panic.
        panic: i32,
        /// What full panic adds to `max_speed`, in units of velocity.
        speed_bonus: i32,
        ..pad 1
    }
}

impl Reaction {
    /// Searches `query_grid` round one agent, and updates its panic, its life and its steering.
    pub(super) fn react(
        &self,
        query_grid: &CpuQueryGrid,
        body: &Body,
        attributes: &mut Attributes,
        accumulator: &mut SteerAccumulator,
    ) {
        // Panic is caught only from those who have more of it.
        let own_alarm = if self.spreads_panic == 0 { 0 } else { attributes.panic };
        let seen = query_grid.look(body.position, own_alarm);
        if self.spreads_panic != 0 {
            let caught = (seen.max_alarm * self.contagion) >> 15;
            attributes.panic = (attributes.panic.max(caught) * self.panic_decay) >> 15;
        }
        if seen.closeness > 0 {
            if self.frightens != 0 {
                attributes.panic = ONE;
            }
            if self.kills != 0 {
                attributes.ticks_left = 1;
            }
            let away = self.fear + mul_q15(self.avoid, seen.closeness) + mul_q15(self.panic, attributes.panic);
            let mut mix = accumulator.mix();
            mix = mix.aim(self.chase, seen.toward);
            mix = mix.aim(away, -seen.toward);
            mix = mix.aim(self.align, seen.velocity);
            accumulator.set_mix(mix);
        }
        accumulator.speed_bonus = mul_q15(self.speed_bonus, attributes.panic);
    }
}

uniform! {
    /// How a flock steers by scent, with three sensors ahead of each agent, as in Physarum (slime mould) models.
    struct Sniff {
        space: Space,
        /// Maps a position to its cell of the scent.
        scent: Overlay,
        /// The rotation from the heading to the right-hand sensor, as a Q15 unit vector.
        turn: IVec2,
        /// Picks a side when the left and right sensors smell the same.
        tie_key: Key,
        /// From the agent to each sensor, in units of position.
        distance: i32,
        /// A Q15 share of the flock's total weight.
        weight: i32,
        /// XORed with each amount: all ones to seek the faintest smell, and zero to seek the strongest.
        invert: u32,
        ..pad 1
    }
}

impl Sniff {
    /// Steers one agent toward the sensor with the best smell. It adds nothing if all three smell the same.
    pub(super) fn sniff(&self, amounts: &[u32], body: &Body, accumulator: &mut SteerAccumulator) {
        let smell = |way: IVec2| {
            let sensor = self.space.inside(body.position + scaled(way, self.distance));
            amounts[self.scent.index(sensor)] ^ self.invert
        };
        let heading = unit(body.facing());
        let to_right = rotate(heading, self.turn);
        let to_left = rotate(heading, self.turn * IVec2::new(1, -1));
        let [ahead, right, left] = [heading, to_right, to_left].map(smell);
        if ahead != right || ahead != left {
            let rightward = if right == left { random(self.tie_key, body.id) & 1 == 0 } else { right > left };
            let to_side = if rightward { to_right } else { to_left };
            let way = if ahead >= right.max(left) { heading } else { to_side };
            accumulator.set_mix(accumulator.mix().aim(self.weight, way));
        }
    }
}
