//! The CPU's neighbour loop in SIMD. It gives the same bits as `see` in `neighbours.rs`, which is its oracle.
//!
//! Each SIMD lane is an agent, and all lanes test the same candidate at once. An offset is two `i16` in one lane, so a
//! squared distance, a test against an edge of the view or a weighted term is one pairwise multiply-add (`pmaddwd` on
//! x86).

use fearless_simd::prelude::*;
use glam::IVec2;

use super::neighbours::NeighbourRecord;
use super::params::SteerParams;
use crate::steering::pairs::{difference, dot, packed, shifted_right, weighted};

/// [`NeighbourSums`](super::neighbours::NeighbourSums) for a SIMD vector of agents. Each array is x and then y.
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

    /// Subtracts each agent's own term from its sums, in the lanes where `is_present` is all ones.
    #[inline(always)]
    pub(super) fn remove_self(&mut self, own_velocity: [S::i32s; 2], is_present: S::i32s) {
        self.velocity[0] -= own_velocity[0] & is_present;
        self.velocity[1] -= own_velocity[1] & is_present;
        // All ones is -1.
        self.coincident += is_present;
    }

    /// Adds the sums of one cell of a crowd, weighted by `2^(HEADROOM - shift)`.
    #[inline(always)]
    pub(super) fn add_cell(&mut self, cell: &Self, shift: u32) {
        for axis in 0..2 {
            self.offset[axis] += weighted::<S>(cell.offset[axis], shift);
            self.velocity[axis] += weighted::<S>(cell.velocity[axis], shift);
            self.push[axis] += weighted::<S>(cell.push[axis], shift);
        }
        self.coincident += weighted::<S>(cell.coincident, shift);
    }
}

/// A SIMD vector of agents that search the same candidates.
pub(super) struct Observers<S: Simd> {
    /// The agents' near coordinates: x and then y.
    at: [S::i32s; 2],
    /// The inward normals of the two edges of each agent's view, as pairs of `i16`.
    edges: [S::i32s; 2],
}

impl<S: Simd> Observers<S> {
    #[inline(always)]
    pub(super) fn new(at: [S::i32s; 2], left_edge: [S::i32s; 2], right_edge: [S::i32s; 2]) -> Self {
        Self { at, edges: [packed::<S>(left_edge), packed::<S>(right_edge)] }
    }

    /// Adds to `sums` those of `others` that each agent can see. `seam` is added to the coordinates of `others`.
    ///
    /// `CONE` tests the view angle. `WIDE` is needed if an offset or a separation weight can outgrow 16 bits.
    #[inline(always)]
    pub(super) fn see<const CONE: bool, const WIDE: bool>(
        &self,
        simd: S,
        steering: &SteerParams,
        seam: IVec2,
        others: &[NeighbourRecord],
        sums: &mut LaneSums<S>,
    ) {
        let splat = |value: i32| S::i32s::splat(simd, value);
        let grid = &steering.grid;
        let falloff = &steering.falloff;
        let zero = splat(0);
        let from = [self.at[0] - seam.x, self.at[1] - seam.y];
        let from_wrapped = packed::<S>(from);
        let radius2 = splat(grid.radius * grid.radius);
        let separation2 = splat(falloff.radius2);
        let (closeness_shift, weight_shift) = (falloff.closeness_shift, falloff.weight_shift);
        let round_up = splat((1 << falloff.weight_shift) - 1);
        // A dot product with this picks out x. A shift picks out y, and needs no register of its own.
        let only_x = splat(1);
        let mut weighted_offsets = [zero; 2];
        let mut not_coincident = zero;
        for other in others {
            let offset = difference::<S>(splat(other.wrapped as i32), from_wrapped);
            let distance2 = dot::<S>(offset, offset);
            let mut seen = distance2.simd_lt(radius2);
            if WIDE {
                let dx = splat(other.position.x) - from[0];
                let dy = splat(other.position.y) - from[1];
                seen &= dx.simd_ge(grid.least.x) & dx.simd_le(grid.most.x);
                seen &= dy.simd_ge(grid.least.y) & dy.simd_le(grid.most.y);
            }
            if CONE {
                let left = dot::<S>(offset, self.edges[0]);
                let right = dot::<S>(offset, self.edges[1]);
                seen &= ((left & right) | ((left | right) & steering.narrow_view)).simd_ge(zero);
            }
            let offset = seen.select(offset, zero);
            let closeness = shifted_right(simd, (separation2 - distance2).max(zero), closeness_shift);
            let weight = shifted_right(simd, dot::<S>(closeness, closeness) + round_up, weight_shift);
            let velocity = seen.select(splat(other.coarse as i32), zero);
            sums.offset[0] += dot::<S>(offset, only_x);
            sums.offset[1] += offset >> 16;
            sums.velocity[0] += dot::<S>(velocity, only_x);
            sums.velocity[1] += velocity >> 16;
            if WIDE {
                weighted_offsets[0] += dot::<S>(offset, only_x) * weight;
                weighted_offsets[1] += (offset >> 16) * weight;
                not_coincident += seen.select(distance2.min(1), splat(1));
            } else {
                weighted_offsets[0] += dot::<S>(offset, weight);
                weighted_offsets[1] += dot::<S>(offset, weight << 16);
                not_coincident += distance2.min(1);
            }
        }
        sums.push[0] -= weighted_offsets[0];
        sums.push[1] -= weighted_offsets[1];
        sums.coincident += splat(others.len() as i32) - not_coincident;
    }
}
