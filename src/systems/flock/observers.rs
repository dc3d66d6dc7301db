//! The neighbour loop on the CPU's vector units: the same bits as `see` in `neighbours.rs`, which is its oracle.
//!
//! Lanes are agents, which all look at one candidate at a time. An offset is two `i16` in one lane, so a squared
//! distance, a test against an edge of the view or a weighted term is one multiply-add of pairs.

use fearless_simd::prelude::*;
use glam::IVec2;

use super::neighbours::Near;
use super::params::SteerParams;
use crate::hash::crowd::HEADROOM;

/// [`Sums`](super::neighbours::Sums) for a vector of agents. Each pair is x and then y.
#[derive(Clone, Copy)]
pub(super) struct LaneSums<S: Simd> {
    pub offset: [S::i32s; 2],
    pub velocity: [S::i32s; 2],
    pub push: [S::i32s; 2],
    pub coincident: S::i32s,
}

impl<S: Simd> LaneSums<S> {
    #[inline(always)]
    pub(super) fn zero(simd: S) -> Self {
        let zero = S::i32s::splat(simd, 0);
        Self { offset: [zero; 2], velocity: [zero; 2], push: [zero; 2], coincident: zero }
    }

    /// Takes each agent itself back out, in the lanes where `held` is all ones.
    #[inline(always)]
    pub(super) fn forget(&mut self, own_velocity: [S::i32s; 2], held: S::i32s) {
        self.velocity[0] -= own_velocity[0] & held;
        self.velocity[1] -= own_velocity[1] & held;
        self.coincident += held;
    }

    /// Adds the sums of a cell that weighs `2^-down` of the most that a cell could.
    #[inline(always)]
    pub(super) fn add_cell(&mut self, cell: &Self, down: u32) {
        for axis in 0..2 {
            self.offset[axis] += weighed::<S>(cell.offset[axis], down);
            self.velocity[axis] += weighed::<S>(cell.velocity[axis], down);
            self.push[axis] += weighed::<S>(cell.push[axis], down);
        }
        self.coincident += weighed::<S>(cell.coincident, down);
    }
}

#[inline(always)]
fn weighed<S: Simd>(sum: S::i32s, down: u32) -> S::i32s {
    let sum = sum << HEADROOM;
    (sum + ((sum >> 31) + ((1 << down) >> 1)).max(0)) >> down
}

/// In each lane, the dot product of two pairs of `i16`.
#[inline(always)]
fn dot<S: Simd>(a: S::i32s, b: S::i32s) -> S::i32s {
    a.bitcast::<S::i16s>().pairwise_dot_product(b.bitcast::<S::i16s>())
}

/// In each lane, the difference of two pairs of `i16`, each half wrapping by itself.
#[inline(always)]
fn difference<S: Simd>(a: S::i32s, b: S::i32s) -> S::i32s {
    (a.bitcast::<S::i16s>() - b.bitcast::<S::i16s>()).bitcast()
}

/// In each lane, the low 16 bits of x and of y.
#[inline(always)]
fn packed<S: Simd>([x, y]: [S::i32s; 2]) -> S::i32s {
    (x & 0xffff) | (y << 16)
}

/// A vector of agents, looking round.
pub(super) struct Observers<S: Simd> {
    /// Their near coordinates.
    at: [S::i32s; 2],
    /// The inward normals of the two edges of their views, as pairs of `i16`.
    edges: [S::i32s; 2],
}

impl<S: Simd> Observers<S> {
    #[inline(always)]
    pub(super) fn new(at: [S::i32s; 2], left_edge: [S::i32s; 2], right_edge: [S::i32s; 2]) -> Self {
        Self { at, edges: [packed::<S>(left_edge), packed::<S>(right_edge)] }
    }

    /// Adds what they see of `others`, which lie `seam` further on than their coordinates say.
    ///
    /// `WIDE` is needed where an offset or a push's weight could outgrow 16 bits.
    #[inline(always)]
    pub(super) fn see<const CONE: bool, const WIDE: bool>(
        &self,
        simd: S,
        steering: &SteerParams,
        seam: IVec2,
        others: &[Near],
        sums: &mut LaneSums<S>,
    ) {
        let splat = |value: i32| S::i32s::splat(simd, value);
        let (grid, falloff) = (&steering.grid, &steering.falloff);
        let zero = splat(0);
        let from = [self.at[0] - seam.x, self.at[1] - seam.y];
        let from_wrapped = packed::<S>(from);
        let radius2 = splat(grid.radius * grid.radius);
        let separation2 = splat(falloff.radius2);
        // The masks tell the compiler that the shifts need no guard.
        let room_shift = splat(falloff.room_shift as i32 & 31);
        let weight_shift = splat(falloff.weight_shift as i32 & 31);
        let round_up = splat((1 << falloff.weight_shift) - 1);
        // A dot product with one of these picks out x or y.
        let (only_x, only_y) = (splat(1), splat(1 << 16));
        let mut pull = [zero; 2];
        let mut apart = zero;
        for other in others {
            let offset = difference::<S>(splat(other.wrapped as i32), from_wrapped);
            let distance2 = dot::<S>(offset, offset);
            let mut seen = distance2.simd_lt(radius2);
            if WIDE {
                let (dx, dy) = (splat(other.position.x) - from[0], splat(other.position.y) - from[1]);
                seen &= dx.simd_ge(grid.least.x) & dx.simd_le(grid.most.x);
                seen &= dy.simd_ge(grid.least.y) & dy.simd_le(grid.most.y);
            }
            if CONE {
                let (left, right) = (dot::<S>(offset, self.edges[0]), dot::<S>(offset, self.edges[1]));
                seen &= ((left & right) | ((left | right) & steering.narrow_view)).simd_ge(zero);
            }
            let offset = seen.select(offset, zero);
            let room = (separation2 - distance2).max(zero) >> room_shift;
            let weight = (dot::<S>(room, room) + round_up) >> weight_shift;
            let velocity = seen.select(splat(other.coarse as i32), zero);
            sums.offset[0] += dot::<S>(offset, only_x);
            sums.offset[1] += dot::<S>(offset, only_y);
            sums.velocity[0] += dot::<S>(velocity, only_x);
            sums.velocity[1] += dot::<S>(velocity, only_y);
            if WIDE {
                pull[0] += dot::<S>(offset, only_x) * weight;
                pull[1] += dot::<S>(offset, only_y) * weight;
                apart += seen.select(distance2.min(1), splat(1));
            } else {
                pull[0] += dot::<S>(offset, weight);
                pull[1] += dot::<S>(offset, weight << 16);
                apart += distance2.min(1);
            }
        }
        sums.push[0] -= pull[0];
        sums.push[1] -= pull[1];
        sums.coincident += splat(others.len() as i32) - apart;
    }
}
