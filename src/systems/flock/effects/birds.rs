//! The keys that birds steer by, in 2D: `nearest`, `edge`, `roost` and `level`. Twin of `shaders/effects/birds.wgsl`.
//!
//! They are part of the pre-step, so a flock without them runs none of this.

use glam::IVec2;

use super::super::attributes::SteerAccumulator;
use super::super::body::Body;
use super::super::neighbours::NeighbourSums;
use super::super::params::{falloff_of, goal, view_edge_of};
use super::super::steer::Space;
use super::params::TickContext;
use super::query_grid::{CpuQueryGrid, Record};
use crate::gpu::uniform;
use crate::hash::Grid;
use crate::math::{
    Key, Purpose, direction, length, mul_q15, random, ratio_q15, rotate, round_shift, round_shift2, scaled, unit,
};
use crate::steering::{CRUSHED, Falloff, Level, Nearest, Roost, rim_share};

/// How many bits of fraction the sums for `edge` have, so that a crowd's weights are not rounded away.
pub(super) const EDGE_BITS: u32 = 6;

uniform! {
    /// What those keys do in one tick. Weights are Q15 shares of the flock's total.
    struct Birds {
        grid: Grid,
        falloff: Falloff,
        roost: Roost,
        level: Level,
        space: Space,
        /// The target, in units of position.
        goal: IVec2,
        /// Turns the heading into the inward normal of the view's edge, in Q14. Zero for a view all round.
        view_edge: IVec2,
        /// Picks the direction in which agents at one spot part.
        parting_key: Key,
        /// All ones if the view is under 180 degrees, else zero.
        narrow_view: i32,
        /// How many neighbours the three rules of boids go by. At 0 the step applies those, to all.
        nearest: u32,
        separation: i32,
        alignment: i32,
        cohesion: i32,
        edge: i32,
    }
}

impl Birds {
    /// Returns the parameters of this tick, if any of the keys is on. `share` turns a weight into a Q15 share of the total.
    pub(super) fn new(now: &TickContext, grid: Grid, share: impl Fn(f64) -> i32) -> Option<Self> {
        let flock = &now.flock.settings;
        let units = &now.units;
        flock.bird_key()?;
        let weights = flock.weights().map(share);
        Some(Self {
            grid,
            falloff: falloff_of(flock, units),
            roost: Roost::new(flock, units.per_point, weights.roost),
            level: Level::new(flock, units.per_point, units.speed(flock.max_speed), weights.level),
            space: units.space(),
            goal: goal(flock.target.xy, units),
            view_edge: view_edge_of(flock),
            parting_key: now.key(now.scene.repeating_tick(now.clock), Purpose::Parting),
            narrow_view: -i32::from(flock.view_angle < 180.0),
            nearest: flock.nearest,
            separation: weights.separation,
            alignment: weights.alignment,
            cohesion: weights.cohesion,
            edge: weights.edge,
        })
    }

    /// Whether the query grid is searched, and so must be built.
    pub(super) fn looks(&self) -> bool {
        self.nearest != 0 || self.edge != 0
    }

    /// Returns the sums over the `nearest` that `body` sees, and the pull of `edge`.
    fn look(&self, query_grid: &CpuQueryGrid, body: &Body) -> (NeighbourSums, IVec2) {
        let heading = unit(body.facing());
        let normals = [self.view_edge, self.view_edge * IVec2::new(1, -1)].map(|turn| rotate(heading, turn));
        let mut nearest = Nearest::new(self.nearest);
        let mut offsets = IVec2::ZERO;
        let mut radii = 0;
        let mut crushing = 0;
        let is_other = |other: &Record| other.id != body.id;
        query_grid.search(body.position, is_other, |other, offset, shift| {
            let [left, right] = normals.map(|normal| normal.dot(offset));
            if (left & right) | ((left | right) & self.narrow_view) < 0 {
                return;
            }
            offsets += round_shift2(offset << EDGE_BITS, shift);
            radii += round_shift(self.grid.radius << EDGE_BITS, shift);
            crushing +=
                if shift > 0 { CRUSHED } else { i32::from(offset.length_squared() < self.falloff.crush_radius2()) };
            if self.nearest != 0 {
                nearest.offer(offset.length_squared(), other.id, (offset, other.velocity));
            }
        });
        let mut sums = NeighbourSums::default();
        for (offset, velocity) in nearest.found() {
            sums.offset += offset;
            sums.velocity += velocity;
            sums.push -= offset * self.falloff.weight_at(offset.length_squared());
            sums.coincident += i32::from(offset == IVec2::ZERO);
        }
        let inward = offsets.map(|sum| ratio_q15(sum, radii));
        (sums, inward * mul_q15(self.edge, rim_share(length(inward, unit(inward)), crushing)))
    }

    /// Adds to one agent's steering.
    pub(super) fn apply(&self, query_grid: &CpuQueryGrid, body: &Body, accumulator: &mut SteerAccumulator) {
        let mut mix = accumulator.mix();
        if self.looks() {
            let (sums, edge_pull) = self.look(query_grid, body);
            let parting = scaled(direction(random(self.parting_key, body.id)), self.falloff.peak * sums.coincident);
            mix = mix.aim(self.separation, sums.push + parting);
            mix = mix.aim(self.alignment, sums.velocity);
            mix = mix.aim(self.cohesion, sums.offset);
            mix.pull += edge_pull;
        }
        let to_goal = round_shift2(self.space.offset(body.position, self.goal), 2);
        mix.pull += self.roost.pull(to_goal, body.velocity(), body.id);
        mix.pull.y += self.level.pull(to_goal.y, body.velocity().y);
        accumulator.set_mix(mix);
    }
}
