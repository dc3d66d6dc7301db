//! The CPU's step in SIMD. It gives the same bits as `steer` and `look_around`, which are its oracle.
//!
//! Each SIMD lane is an agent. Agents that are next to each other in cell order share one list of candidates, so the
//! loop in `observers.rs` has no tail and no horizontal sum. The other stages call the scalar functions in loops over a
//! block's columns, which the compiler vectorises.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use glam::IVec2;

use super::attributes::SteerAccumulator;
use super::body::Body;
use super::collision::travel_over;
use super::force_lanes::add_forces;
use super::forces::ForceTable;
use super::neighbours::{NeighbourSums, SortedFlock, view_of};
use super::observers::{LaneSums, Observers};
use super::params::SteerParams;
use super::steer::{Mix, accelerate, coincident_push, next_wander_angle, steer, travel};
use crate::hash::crowd::level_of;
use crate::land::Land;
use crate::math::{limit, prefetch_from, unit};
use crate::steering::columns::{BLOCK, Column, VectorColumn};

/// The most perception radii between the cells of agents that share candidates. It keeps squared distances inside an
/// `i32`.
const MAX_GROUP_RADII: i32 = 6;

/// The working state of up to [`BLOCK`] agents, as a structure of arrays.
///
/// Its alignment also aligns the stack frame that holds it. Without that, a vector that the neighbour loop spills can
/// lie across two cache lines, which has cost an eighth of a tick on AVX2.
#[repr(align(64))]
struct Block {
    // The fields of each `Body`, as the tick began.
    position: VectorColumn,
    coarse: Column<u32>,
    fine: Column<u32>,
    id: Column<u32>,

    // What the neighbour search starts from.
    heading: VectorColumn,
    near: VectorColumn,
    cell: VectorColumn,
    view: [VectorColumn; 2],

    // The fields of each `NeighbourSums`.
    offset: VectorColumn,
    velocity_sum: VectorColumn,
    push: VectorColumn,
    coincident: Column<i32>,

    // The fields of each `SteerAccumulator`.
    pull: VectorColumn,
    drag: Column<i32>,
    speed_bonus: Column<i32>,

    /// The new wander angle.
    wander: Column<u32>,
    /// The coarse velocity during the neighbour search, and then the new velocity.
    velocity: VectorColumn,
}

/// The consecutive agents that one task steps. If the flock searches for neighbours, they are in cell order.
pub(super) struct FlockSlice<'a> {
    pub bodies: &'a mut [Body],
    /// Receives the bucket that each agent ends in, which is its key for the next counting sort.
    pub keys: &'a mut [u32],
    /// One for each body, or empty if the tick has no pre-step.
    pub accumulators: &'a [SteerAccumulator],
    pub forces: &'a ForceTable,
}

/// Steps `slice` in place, with the instruction set `level`. `sorted` is `None` if no behaviour looks at neighbours.
pub(super) fn step(level: Level, steering: &SteerParams, land: Land, sorted: Option<&SortedFlock>, slice: FlockSlice) {
    dispatch!(level, simd => step_blocks(simd, steering, land, sorted, slice));
}

#[inline(always)]
fn step_blocks<S: Simd>(simd: S, steering: &SteerParams, land: Land, sorted: Option<&SortedFlock>, slice: FlockSlice) {
    let mut block = Block::EMPTY;
    // A local copy, which the compiler knows that no store can change.
    let steering = &{ *steering };
    let mut accumulators = slice.accumulators.chunks(BLOCK);
    for (index, keys) in slice.keys.chunks_mut(BLOCK).enumerate() {
        prefetch_from(slice.bodies, (index + 1) * BLOCK, BLOCK);
        let count = keys.len().min(BLOCK);
        let stepped = &mut slice.bodies[index * BLOCK..][..count];
        block.load_bodies(stepped);
        block.find_headings(steering);
        if let Some(sorted) = sorted {
            let is_wide = steering.grid.wide != 0 || steering.falloff.has_wide_weights();
            match (steering.has_blind_angle(), is_wide) {
                (false, false) => block.look_around::<S, false, false>(simd, steering, sorted, count),
                (true, false) => block.look_around::<S, true, false>(simd, steering, sorted, count),
                (_, true) => block.look_around::<S, true, true>(simd, steering, sorted, count),
            }
        }
        block.mix(steering, land, sorted.is_some());
        let accumulators = accumulators.next().unwrap_or_default();
        for (i, accumulator) in (0..BLOCK).zip(accumulators) {
            block.pull.set(i, block.pull.get(i) + accumulator.pull);
            block.drag[i] += accumulator.drag;
            block.speed_bonus[i] = accumulator.speed_bonus;
        }
        add_forces(slice.forces, &block.position, count, &mut block.pull, &mut block.drag);
        if accumulators.is_empty() {
            block.accelerate(
                steering,
                #[inline(always)]
                |_, _| steering.max_speed,
            );
        } else {
            block.accelerate(
                steering,
                #[inline(always)]
                |block, i| steering.max_speed + block.speed_bonus[i],
            );
        }
        block.advance(steering, land, FlockSlice { bodies: stepped, keys, accumulators, forces: slice.forces });
    }
}

impl Block {
    const EMPTY: Self = Self {
        position: VectorColumn::ZERO,
        coarse: [0; _],
        fine: [0; _],
        id: [0; _],
        heading: VectorColumn::ZERO,
        near: VectorColumn::ZERO,
        cell: VectorColumn::ZERO,
        view: [VectorColumn::ZERO; 2],
        offset: VectorColumn::ZERO,
        velocity_sum: VectorColumn::ZERO,
        push: VectorColumn::ZERO,
        coincident: [0; _],
        pull: VectorColumn::ZERO,
        drag: [0; _],
        speed_bonus: [0; _],
        wander: [0; _],
        velocity: VectorColumn::ZERO,
    };

    #[inline(always)]
    fn load_bodies(&mut self, bodies: &[Body]) {
        for (i, body) in (0..BLOCK).zip(bodies) {
            self.position.set(i, body.position);
            self.coarse[i] = body.coarse;
            self.fine[i] = body.fine;
            self.id[i] = body.id;
        }
    }

    #[inline(always)]
    fn body(&self, i: usize) -> Body {
        Body { position: self.position.get(i), coarse: self.coarse[i], fine: self.fine[i], id: self.id[i] }
    }

    #[inline(always)]
    fn sums(&self, i: usize) -> NeighbourSums {
        NeighbourSums {
            offset: self.offset.get(i),
            velocity: self.velocity_sum.get(i),
            push: self.push.get(i),
            coincident: self.coincident[i],
        }
    }

    /// Fills `heading` and `view`, if any behaviour reads them.
    #[inline(always)]
    fn find_headings(&mut self, steering: &SteerParams) {
        if steering.has_blind_angle()
            || steering.wander | steering.flow | steering.avoid != 0
            || steering.collision.confined_to_water != 0
        {
            for i in 0..BLOCK {
                let heading = unit(self.body(i).facing());
                let [left, right] = view_of(steering, heading);
                self.heading.set(i, heading);
                self.view[0].set(i, left);
                self.view[1].set(i, right);
            }
        }
    }

    /// Returns how many agents from `i` on can share candidates, and the last grid column that they are in. They are in
    /// one row of the grid, at most `span` columns after the first, and fill at most one SIMD vector.
    #[inline(always)]
    fn group<S: Simd>(&self, simd: S, i: usize, count: usize, span: i32) -> (usize, i32) {
        let [columns, rows] = self.cell.load(simd, i);
        let first = self.cell.get(i);
        let joins = rows.simd_eq(first.y) & columns.simd_ge(first.x) & columns.simd_lt(first.x + span + 1);
        let members = (joins.to_bitmask().trailing_ones() as usize).min(count - i);
        let is_member = S::i32s::from_fn(simd, |lane| lane as i32).simd_lt(members as i32);
        (members, is_member.select(columns, S::i32s::splat(simd, first.x)).reduce_max())
    }

    /// Fills the neighbour sums of the first `count` agents, one group at a time.
    #[inline(always)]
    fn look_around<S: Simd, const CONE: bool, const WIDE: bool>(
        &mut self,
        simd: S,
        steering: &SteerParams,
        sorted: &SortedFlock,
        count: usize,
    ) {
        let grid = &steering.grid;
        for i in 0..BLOCK {
            let near = grid.near_of(self.position.get(i));
            self.near.set(i, near);
            self.cell.set(i, grid.cell_of(near));
            self.velocity.set(i, self.body(i).coarse_velocity());
        }
        let mut i = 0;
        while i < count {
            let cell = self.cell.get(i);
            let (mut members, mut last) = self.group(simd, i, count, MAX_GROUP_RADII * grid.reach);
            let mut total = sorted.candidates(grid, cell.y, cell.x..=last);
            // Whether an agent is in a crowd depends on its own cell's candidates, so shrink the group to one cell.
            if total > grid.exact_limit && last != cell.x {
                (members, last) = self.group(simd, i, count, 0);
                total = sorted.candidates(grid, cell.y, cell.x..=last);
            }
            let observers =
                Observers::new(self.near.load(simd, i), self.view[0].load(simd, i), self.view[1].load(simd, i));
            let own_velocity = self.velocity.load(simd, i);
            let mut sums = LaneSums::zero(simd);
            if total <= grid.exact_limit {
                grid.strips(
                    cell.y,
                    cell.x..=last,
                    #[inline(always)]
                    |run, seam| {
                        observers.see::<CONE, WIDE>(
                            simd,
                            steering,
                            seam,
                            &sorted.near[sorted.buckets.span(run)],
                            &mut sums,
                        );
                    },
                );
                sums.remove_self(own_velocity, S::i32s::splat(simd, -1));
            } else {
                sorted.cell_samples(
                    grid,
                    cell,
                    #[inline(always)]
                    |sample| {
                        let mut part = LaneSums::zero(simd);
                        observers.see::<CONE, WIDE>(simd, steering, sample.seam, sample.seen, &mut part);
                        if sample.bucket == grid.bucket_of(cell) {
                            let is_present = S::i32s::from_fn(simd, |lane| {
                                -i32::from(sample.contains(steering, sample.bucket, self.id[i + lane]))
                            });
                            part.remove_self(own_velocity, is_present);
                        }
                        sums.add_cell(&part, level_of(total) - sample.level);
                    },
                );
            }
            self.offset.store::<S>(i, sums.offset);
            self.velocity_sum.store::<S>(i, sums.velocity);
            self.push.store::<S>(i, sums.push);
            sums.coincident.store_slice(&mut self.coincident[i..i + S::i32s::LEN]);
            i += members;
        }
        // Spare lanes saw the wrong candidates, and their sums could overflow what follows.
        for i in count..BLOCK {
            self.push.set(i, IVec2::ZERO);
            self.coincident[i] = 0;
        }
    }

    /// Replaces the mix of each agent `i` with `add(self, i, mix)`.
    #[inline(always)]
    fn update_mixes(&mut self, add: impl Fn(&Self, usize, Mix) -> Mix) {
        for i in 0..BLOCK {
            let mix = add(self, i, Mix { pull: self.pull.get(i), drag: self.drag[i] });
            self.pull.set(i, mix.pull);
            self.drag[i] = mix.drag;
        }
    }

    /// Sums the steering behaviours into `pull` and `drag`. `social` says whether the neighbour sums were filled.
    #[inline(always)]
    fn mix(&mut self, steering: &SteerParams, land: Land, social: bool) {
        for i in 0..BLOCK {
            self.wander[i] = self.body(i).wander();
        }
        if social && self.coincident[..BLOCK].iter().fold(0, |any, count| any | count) != 0 {
            for i in 0..BLOCK {
                self.push.set(i, self.push.get(i) + coincident_push(steering, self.id[i], self.coincident[i]));
                self.coincident[i] = 0;
            }
        }
        if social {
            self.update_mixes(
                #[inline(always)]
                |block, i, _| Mix::default().flocking(steering, &block.sums(i)),
            );
        } else {
            self.pull = VectorColumn::ZERO;
            self.drag = [0; _];
        }
        if steering.has_goal() {
            self.update_mixes(
                #[inline(always)]
                |block, i, mix| mix.targeting(steering, block.position.get(i)),
            );
        }
        if steering.wander != 0 {
            for i in 0..BLOCK {
                self.wander[i] = next_wander_angle(steering, self.body(i).counter(steering.loops), self.wander[i]);
            }
            self.update_mixes(
                #[inline(always)]
                |block, i, mix| mix.wandering(steering, block.heading.get(i), block.wander[i]),
            );
        }
        if steering.avoid != 0 {
            self.update_mixes(
                #[inline(always)]
                |block, i, mix| mix.avoiding(steering, land, block.id[i], block.position.get(i), block.heading.get(i)),
            );
        }
        if steering.follow != 0 {
            self.update_mixes(
                #[inline(always)]
                |block, i, mix| mix.following(steering, land, block.id[i], block.position.get(i)),
            );
        }
        if steering.flow != 0 {
            self.update_mixes(
                #[inline(always)]
                |block, i, mix| mix.flowing(steering, block.position.get(i), block.heading.get(i)),
            );
        }
    }

    /// Fills `velocity` with each agent's new velocity, within the limits on force and speed.
    #[inline(always)]
    fn accelerate(&mut self, steering: &SteerParams, top_speed: impl Fn(&Self, usize) -> i32) {
        for i in 0..BLOCK {
            let mix = Mix { pull: self.pull.get(i), drag: self.drag[i] };
            self.velocity.set(i, accelerate(steering, self.body(i).velocity(), mix, top_speed(self, i)));
        }
        if steering.flight.is_on != 0 {
            for i in 0..BLOCK {
                let before = self.body(i).velocity();
                let flown = steering.flight.fly(before, self.velocity.get(i), steering.min_speed, top_speed(self, i));
                self.velocity.set(i, flown);
            }
            return;
        }
        for i in 0..BLOCK {
            self.velocity.set(i, limit(self.velocity.get(i), steering.min_speed, top_speed(self, i)));
        }
    }

    /// Moves the agents, and writes their new bodies and buckets to the slice.
    #[inline(always)]
    fn advance(
        &mut self,
        steering: &SteerParams,
        land: Land,
        FlockSlice { bodies: stepped, keys, accumulators, forces }: FlockSlice,
    ) {
        let mut position = VectorColumn::ZERO;
        let mut coarse = [0; BLOCK];
        let mut fine = [0; BLOCK];
        let mut bucket = [0; BLOCK];
        if steering.collision.has_terrain() {
            for i in 0..stepped.len() {
                let (at, velocity) = travel_over(
                    steering,
                    land,
                    self.id[i],
                    self.position.get(i),
                    self.velocity.get(i),
                    self.heading.get(i),
                );
                position.set(i, at);
                self.velocity.set(i, velocity);
            }
        } else {
            for i in 0..BLOCK {
                let (at, velocity) = travel(steering, self.position.get(i), self.velocity.get(i));
                position.set(i, at);
                self.velocity.set(i, velocity);
            }
        }
        if steering.flight.is_on != 0 {
            for i in 0..BLOCK {
                self.velocity.set(i, self.velocity.get(i) + steering.flight.half_gravity);
            }
        }
        for i in 0..BLOCK {
            let at = position.get(i);
            let body = Body::pack(self.id[i], at, self.velocity.get(i), IVec2::ZERO, self.wander[i]);
            coarse[i] = body.coarse;
            fine[i] = body.fine;
            bucket[i] = steering.grid.bucket_at(at);
        }
        for (i, (body, key)) in (0..BLOCK).zip(stepped.iter_mut().zip(keys)) {
            *body = Body { position: position.get(i), coarse: coarse[i], fine: fine[i], id: self.id[i] };
            *key = bucket[i];
            // An agent that comes to rest needs its heading. Few do, so the scalar code steps them again.
            if self.velocity.x[i] | self.velocity.y[i] == 0 {
                let mut accumulator = accumulators.get(i).copied().unwrap_or_default();
                accumulator.set_mix(forces.forcing(accumulator.mix(), self.position.get(i)));
                *body = steer(steering, land, &self.body(i), self.sums(i), accumulator);
                *key = steering.grid.bucket_at(body.position);
            }
        }
    }
}
