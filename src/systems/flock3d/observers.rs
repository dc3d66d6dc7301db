//! The CPU's neighbour search in SIMD. It gives the same bits as `look_around` in `neighbours.rs`, which is its oracle.
//!
//! Each SIMD lane is an agent, and all lanes test the same candidate at once. In 3D most candidates are out of every
//! lane's range, so a cheap loop first makes a *shortlist* of the others. The costly loops run over that alone.

use fearless_simd::prelude::*;
use glam::IVec3;

use super::neighbours::view_rounding;
use super::params::SteerParams;
use super::search::{SortedFlock, Span};
use crate::scene::MAX_NEAREST;
use crate::steering::CRUSHED;
use crate::steering::pairs::{difference, dot, packed, shifted_right, weighted};

/// The squared distance of a candidate that a lane does not see.
const UNSEEN: i32 = i32::MAX;
/// With `nearest` under this, a shorter sorting network finds them.
const FEW_NEAREST: usize = 8;

/// One vector of x, y and z for each agent.
type Lanes3<S> = [<S as Simd>::i32s; 3];

/// [`Flocking`](super::neighbours::Flocking) for a SIMD vector of agents.
pub(super) struct LaneFlocking<S: Simd> {
    pub offset: Lanes3<S>,
    pub velocity: Lanes3<S>,
    pub push: Lanes3<S>,
    pub coincident: S::i32s,
}

/// [`Surroundings`](super::neighbours::Surroundings) for a SIMD vector of agents.
pub(super) struct LaneSurroundings<S: Simd> {
    pub offset: Lanes3<S>,
    pub radii: S::i32s,
    pub crushing: S::i32s,
    pub to_alarm: Lanes3<S>,
    pub max_panic: S::i32s,
}

/// A SIMD vector of agents that search the same candidates.
pub(super) struct Observers<S: Simd> {
    /// The agents' near coordinates.
    pub at: Lanes3<S>,
    /// The Q14 axes of their view cones.
    pub view: Lanes3<S>,
    pub ids: S::i32s,
    pub panic: S::i32s,
    /// The square of the radius of sight, or `i32::MIN` in a lane that holds no agent.
    pub radius2: S::i32s,
}

/// One candidate of the shortlist, as each lane has it.
#[derive(Clone, Copy)]
struct Candidate<S: Simd> {
    /// The x and y of the offset to it, as a pair of `i16`.
    x_y: S::i32s,
    /// The z of that offset as an `i16`, beside a zero.
    z: S::i32s,
    distance2: S::i32s,
    slot: usize,
}

impl<S: Simd> Candidate<S> {
    /// Returns the offset to the candidate in the lanes of `mask`, and zero in the others.
    #[inline(always)]
    fn offset(&self, simd: S, mask: S::mask32s) -> Lanes3<S> {
        let zero = S::i32s::splat(simd, 0);
        let x_y = mask.select(self.x_y, zero);
        [(x_y << 16) >> 16, x_y >> 16, (mask.select(self.z, zero) << 16) >> 16]
    }
}

/// The candidates that are within range of any of the observers.
pub(super) struct Shortlist<S: Simd> {
    /// Only the first `length` are in use.
    candidates: Vec<Candidate<S>>,
    length: usize,
    /// In a crowd, where each cell's candidates end, and the shift that weights them. Otherwise it is empty.
    cells: Vec<(usize, u32)>,
}

/// Adds the sums of one cell of a crowd to `sums`, on each axis.
#[inline(always)]
fn add_weighted<S: Simd>(sums: &mut Lanes3<S>, cell: Lanes3<S>, shift: u32) {
    for axis in 0..3 {
        sums[axis] += weighted::<S>(cell[axis], shift);
    }
}

impl<S: Simd> Shortlist<S> {
    pub(super) fn new() -> Self {
        Self { candidates: Vec::new(), length: 0, cells: Vec::new() }
    }

    /// Lists those of the `total` candidates round the cells from `cell` to `last_column` that the observers see.
    #[inline(always)]
    pub(super) fn fill(
        &mut self,
        simd: S,
        steering: &SteerParams,
        sorted: &SortedFlock,
        observers: &Observers<S>,
        (cell, last_column, total): (IVec3, i32, u32),
    ) {
        self.length = 0;
        self.cells.clear();
        sorted.spans(
            cell,
            last_column,
            total,
            #[inline(always)]
            |span| self.add_span(simd, sorted, observers, span),
        );
        self.hide_unseen(simd, steering, sorted, observers);
    }

    #[inline(always)]
    fn add_span(&mut self, simd: S, sorted: &SortedFlock, observers: &Observers<S>, span: Span) {
        let splat = |value: i32| S::i32s::splat(simd, value);
        let [x, y, z] = observers.at;
        let from_x_y = packed::<S>([x - span.seam.x, y - span.seam.y]);
        // The tags cancel, in every record that is kept.
        let from_z = packed::<S>([z - span.seam.z, splat(span.tag as i32)]);
        let first_free = self.length;
        if self.candidates.len() < first_free + span.slots.len() {
            let blank = Candidate { x_y: x, z: x, distance2: x, slot: 0 };
            self.candidates.resize(first_free + span.slots.len(), blank);
        }
        let room = &mut self.candidates[first_free..];
        let mut kept = 0;
        for (record, slot) in sorted.records[span.slots.clone()].iter().zip(span.slots) {
            let x_y = difference::<S>(splat(record.x_y as i32), from_x_y);
            let z = difference::<S>(splat(record.z_tag as i32), from_z);
            let distance2 = dot::<S>(x_y, x_y) + dot::<S>(z, z);
            // The candidate is always written, and kept only if it is in range. That needs no branch.
            room[kept] = Candidate { x_y, z, distance2, slot };
            kept += usize::from(distance2.simd_lt(observers.radius2).any_true() & (record.tag() == span.tag));
        }
        self.length += kept;
        if let Some(shift) = span.shift.filter(|_| kept > 0) {
            self.cells.push((self.length, shift));
        }
    }

    /// Sets the squared distance to [`UNSEEN`] where a candidate is out of range, out of view, or the observer itself.
    #[inline(always)]
    fn hide_unseen(&mut self, simd: S, steering: &SteerParams, sorted: &SortedFlock, observers: &Observers<S>) {
        let [view_x, view_y, view_z] = observers.view;
        let view_x_y = packed::<S>([view_x, view_y]);
        let rounding = view_rounding(steering);
        let unseen = S::i32s::splat(simd, UNSEEN);
        for candidate in &mut self.candidates[..self.length] {
            let is_other = !observers.ids.simd_eq(sorted.ids[candidate.slot] as i32);
            let is_met = candidate.distance2.simd_lt(observers.radius2) & is_other;
            candidate.distance2 = is_met.select(candidate.distance2, unseen);
        }
        if !steering.has_blind_angle() {
            return;
        }
        for candidate in &mut self.candidates[..self.length] {
            let ahead = (dot::<S>(candidate.x_y, view_x_y) + dot::<S>(candidate.z, view_z)) >> 11;
            // What is unseen already may overflow here, and stays unseen either way.
            let edge = ((candidate.distance2 + rounding) >> 8) * steering.view_limit;
            candidate.distance2 = (ahead * ahead.max(-ahead)).simd_lt(edge).select(unseen, candidate.distance2);
        }
    }

    /// Returns the sums over all that each observer sees.
    #[inline(always)]
    pub(super) fn surroundings(
        &self,
        simd: S,
        steering: &SteerParams,
        sorted: &SortedFlock,
        observers: &Observers<S>,
    ) -> LaneSurroundings<S> {
        if self.cells.is_empty() {
            return surroundings_of(simd, steering, sorted, observers, &self.candidates[..self.length]);
        }
        let mut sums = surroundings_of(simd, steering, sorted, observers, &[]);
        let mut start = 0;
        for &(end, shift) in &self.cells {
            let cell = surroundings_of(simd, steering, sorted, observers, &self.candidates[start..end]);
            add_weighted::<S>(&mut sums.offset, cell.offset, shift);
            add_weighted::<S>(&mut sums.to_alarm, cell.to_alarm, shift);
            sums.radii += weighted::<S>(cell.radii, shift);
            sums.crushing += CRUSHED;
            sums.max_panic = sums.max_panic.max(cell.max_panic);
            start = end;
        }
        sums
    }

    /// Returns the sums over those that each observer steers by, and a bit for each lane in which they are wrong. That is
    /// where the last of the `nearest` is as far as the next, so that ids must decide.
    #[inline(always)]
    pub(super) fn flocking(&self, simd: S, steering: &SteerParams, sorted: &SortedFlock) -> (LaneFlocking<S>, u64) {
        let all = &self.candidates[..self.length];
        let unseen = S::i32s::splat(simd, UNSEEN);
        let wanted = steering.nearest as usize;
        let mut limit = unseen;
        let mut ties = 0;
        if wanted != 0 {
            let [last, next] = if wanted < FEW_NEAREST {
                furthest_of_nearest::<S, FEW_NEAREST>(simd, all, wanted)
            } else {
                furthest_of_nearest::<S, { MAX_NEAREST as usize + 1 }>(simd, all, wanted)
            };
            limit = last.min(UNSEEN - 1) + 1;
            ties = (last.simd_eq(next) & last.simd_lt(unseen)).to_bitmask();
        }
        if wanted != 0 || self.cells.is_empty() {
            return (flocking_of(simd, steering, sorted, all, limit), ties);
        }
        let mut sums = flocking_of(simd, steering, sorted, &[], limit);
        let mut start = 0;
        for &(end, shift) in &self.cells {
            let cell = flocking_of(simd, steering, sorted, &all[start..end], limit);
            add_weighted::<S>(&mut sums.offset, cell.offset, shift);
            add_weighted::<S>(&mut sums.velocity, cell.velocity, shift);
            add_weighted::<S>(&mut sums.push, cell.push, shift);
            sums.coincident += weighted::<S>(cell.coincident, shift);
            start = end;
        }
        (sums, 0)
    }
}

/// Returns the squared distances of the last of the `wanted` nearest, and of the next. `wanted` is under `KEPT`.
#[inline(always)]
fn furthest_of_nearest<S: Simd, const KEPT: usize>(
    simd: S,
    candidates: &[Candidate<S>],
    wanted: usize,
) -> [S::i32s; 2] {
    let mut least = [S::i32s::splat(simd, UNSEEN); KEPT];
    for candidate in candidates {
        // An insertion sort with no branches: each place keeps the lesser, and hands on the greater.
        let mut carried = candidate.distance2;
        for kept in &mut least {
            let lesser = (*kept).min(carried);
            carried = (*kept).max(carried);
            *kept = lesser;
        }
    }
    [least[wanted - 1], least[wanted]]
}

/// Returns the sums over the `candidates` whose squared distance is under `limit`.
#[inline(always)]
fn flocking_of<S: Simd>(
    simd: S,
    steering: &SteerParams,
    sorted: &SortedFlock,
    candidates: &[Candidate<S>],
    limit: S::i32s,
) -> LaneFlocking<S> {
    let splat = |value: i32| S::i32s::splat(simd, value);
    let zero = splat(0);
    let falloff = &steering.falloff;
    let separation2 = splat(falloff.radius2);
    let round_up = splat((1 << falloff.weight_shift) - 1);
    let mut offsets = [zero; 3];
    let mut push = [zero; 3];
    for candidate in candidates {
        let offset = candidate.offset(simd, candidate.distance2.simd_lt(limit));
        let closeness = shifted_right(simd, (separation2 - candidate.distance2).max(zero), falloff.closeness_shift);
        let weight = shifted_right(simd, dot::<S>(closeness, closeness) + round_up, falloff.weight_shift);
        for axis in 0..3 {
            offsets[axis] += offset[axis];
            push[axis] -= offset[axis] * weight;
        }
    }
    // A second loop, since one with all ten sums would not fit in sixteen registers.
    let mut velocity = [zero; 3];
    let mut apart = zero;
    let low_half = splat(1);
    for candidate in candidates {
        let is_counted = candidate.distance2.simd_lt(limit);
        let record = &sorted.records[candidate.slot];
        let vx_vy = is_counted.select(splat(record.vx_vy as i32), zero);
        let vz_panic = is_counted.select(splat(record.vz_panic as i32), zero);
        velocity[0] += dot::<S>(vx_vy, low_half);
        velocity[1] += vx_vy >> 16;
        velocity[2] += dot::<S>(vz_panic, low_half);
        apart += candidate.distance2.min(1);
    }
    LaneFlocking { offset: offsets, velocity, push, coincident: splat(candidates.len() as i32) - apart }
}

#[inline(always)]
fn surroundings_of<S: Simd>(
    simd: S,
    steering: &SteerParams,
    sorted: &SortedFlock,
    observers: &Observers<S>,
    candidates: &[Candidate<S>],
) -> LaneSurroundings<S> {
    let splat = |value: i32| S::i32s::splat(simd, value);
    let zero = splat(0);
    let radius = splat(sorted.grid.radius);
    let crush_radius2 = splat(steering.falloff.crush_radius2());
    let mut sums =
        LaneSurroundings::<S> { offset: [zero; 3], radii: zero, crushing: zero, to_alarm: [zero; 3], max_panic: zero };
    for candidate in candidates {
        let is_seen = candidate.distance2.simd_lt(UNSEEN);
        let offset = candidate.offset(simd, is_seen);
        let panic = is_seen.select(splat(sorted.records[candidate.slot].panic()), zero);
        let is_alarming = panic.simd_gt(observers.panic);
        for (axis, offset) in offset.into_iter().enumerate() {
            sums.offset[axis] += offset;
            sums.to_alarm[axis] += is_alarming.select(offset, zero);
        }
        sums.radii += is_seen.select(radius, zero);
        sums.crushing += candidate.distance2.simd_lt(crush_radius2).select(splat(1), zero);
        sums.max_panic = sums.max_panic.max(panic);
    }
    sums
}
