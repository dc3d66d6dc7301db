//! Steering on the CPU's vector units: the same bits as `steer` and `look_around`, which are its oracle.
//!
//! Lanes are agents. A vector of them that are next to each other in cell order share one list of candidates, so the
//! loop in `observers.rs` has no tail and no sum across lanes. The rest is the plain rules, a stage at a time over
//! columns, which the compiler vectorises.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use glam::IVec2;

use super::attributes::SteerAccumulator;
use super::body::Body;
use super::collision::travel_over;
use super::columns::{BLOCK, Column, Pairs};
use super::force_lanes::add_forces;
use super::forces::ForceTable;
use super::neighbours::{Sorted, Sums, view_of};
use super::observers::{LaneSums, Observers};
use super::params::SteerParams;
use super::steer::{Mix, accelerate, drift, parting, steer, travel};
use crate::hash::crowd::level_of;
use crate::land::Land;
use crate::math::{limit, prefetch_from, unit};

/// The most radii between the cells of agents that share candidates. It keeps squared distances inside an `i32`.
const WIDEST_GROUP: i32 = 6;

/// Up to [`BLOCK`] agents, a column to each member.
struct Block {
    position: Pairs,
    coarse: Column<u32>,
    fine: Column<u32>,
    id: Column<u32>,
    heading: Pairs,
    near: Pairs,
    cell: Pairs,
    view: [Pairs; 2],
    offset: Pairs,
    velocity_sum: Pairs,
    push: Pairs,
    coincident: Column<i32>,
    pull: Pairs,
    drag: Column<i32>,
    speed_bonus: Column<i32>,
    wander: Column<u32>,
    velocity: Pairs,
}

/// A stretch of a flock. For one that looks round, it is a stretch of the cell order.
pub(super) struct Stretch<'a> {
    pub bodies: &'a mut [Body],
    /// Where to note the bucket that each ends in.
    pub keys: &'a mut [u32],
    /// Empty, unless a pass before the step has added to the steering.
    pub accumulators: &'a [SteerAccumulator],
    pub forces: &'a ForceTable,
}

pub(super) fn step(level: Level, steering: &SteerParams, land: Land, sorted: Option<&Sorted>, stretch: Stretch) {
    dispatch!(level, simd => step_blocks(simd, steering, land, sorted, stretch));
}

#[inline(always)]
fn step_blocks<S: Simd>(simd: S, steering: &SteerParams, land: Land, sorted: Option<&Sorted>, stretch: Stretch) {
    let (mut block, steering, mut accumulators) = (Block::EMPTY, &{ *steering }, stretch.accumulators.chunks(BLOCK));
    for (index, keys) in stretch.keys.chunks_mut(BLOCK).enumerate() {
        prefetch_from(stretch.bodies, (index + 1) * BLOCK, BLOCK);
        let count = keys.len().min(BLOCK);
        let stepped = &mut stretch.bodies[index * BLOCK..][..count];
        block.fill(stepped);
        block.face(steering);
        if let Some(sorted) = sorted {
            match (steering.has_blind_angle(), steering.grid.wide != 0 || steering.falloff.has_wide_weights()) {
                (false, false) => block.look_around::<S, false, false>(simd, steering, sorted, count),
                (true, false) => block.look_around::<S, true, false>(simd, steering, sorted, count),
                (_, true) => block.look_around::<S, true, true>(simd, steering, sorted, count),
            }
        }
        block.mix(steering, land, sorted.is_some());
        let accumulators = accumulators.next().unwrap_or_default();
        for (i, accumulator) in (0..BLOCK).zip(accumulators) {
            block.pull.set(i, block.pull.get(i) + accumulator.pull);
            (block.drag[i], block.speed_bonus[i]) = (block.drag[i] + accumulator.drag, accumulator.speed_bonus);
        }
        add_forces(stretch.forces, &block.position, count, &mut block.pull, &mut block.drag);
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
        block.advance(steering, land, Stretch { bodies: stepped, keys, accumulators, forces: stretch.forces });
    }
}

impl Block {
    const EMPTY: Self = Self {
        position: Pairs::ZERO,
        coarse: [0; _],
        fine: [0; _],
        id: [0; _],
        heading: Pairs::ZERO,
        near: Pairs::ZERO,
        cell: Pairs::ZERO,
        view: [Pairs::ZERO; 2],
        offset: Pairs::ZERO,
        velocity_sum: Pairs::ZERO,
        push: Pairs::ZERO,
        coincident: [0; _],
        pull: Pairs::ZERO,
        drag: [0; _],
        speed_bonus: [0; _],
        wander: [0; _],
        velocity: Pairs::ZERO,
    };

    #[inline(always)]
    fn fill(&mut self, bodies: &[Body]) {
        for (i, body) in (0..BLOCK).zip(bodies) {
            self.position.set(i, body.position);
            (self.coarse[i], self.fine[i], self.id[i]) = (body.coarse, body.fine, body.id);
        }
    }

    #[inline(always)]
    fn body(&self, i: usize) -> Body {
        Body { position: self.position.get(i), coarse: self.coarse[i], fine: self.fine[i], id: self.id[i] }
    }

    #[inline(always)]
    fn sums(&self, i: usize) -> Sums {
        Sums {
            offset: self.offset.get(i),
            velocity: self.velocity_sum.get(i),
            push: self.push.get(i),
            coincident: self.coincident[i],
        }
    }

    /// Finds the headings and views, if any rule needs them.
    #[inline(always)]
    fn face(&mut self, steering: &SteerParams) {
        if steering.has_blind_angle()
            || steering.wander | steering.flow | steering.avoid != 0
            || steering.collision.swims != 0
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

    /// The agents from `i` that can share candidates, and their last column: those in one row, within `span` columns.
    #[inline(always)]
    fn group<S: Simd>(&self, simd: S, i: usize, count: usize, span: i32) -> (usize, i32) {
        let ([columns, rows], first) = (self.cell.load(simd, i), self.cell.get(i));
        let joins = rows.simd_eq(first.y) & columns.simd_ge(first.x) & columns.simd_lt(first.x + span + 1);
        let records = (joins.to_bitmask().trailing_ones() as usize).min(count - i);
        let is_member = S::i32s::from_fn(simd, |lane| lane as i32).simd_lt(records as i32);
        (records, is_member.select(columns, S::i32s::splat(simd, first.x)).reduce_max())
    }

    #[inline(always)]
    fn look_around<S: Simd, const CONE: bool, const WIDE: bool>(
        &mut self,
        simd: S,
        steering: &SteerParams,
        sorted: &Sorted,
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
            let (mut records, mut last) = self.group(simd, i, count, WIDEST_GROUP * grid.reach);
            let mut total = sorted.candidates(grid, cell.y, cell.x..=last);
            if total > grid.exact_limit && last != cell.x {
                (records, last) = self.group(simd, i, count, 0);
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
                sums.forget(own_velocity, S::i32s::splat(simd, -1));
            } else {
                sorted.cell_samples(
                    grid,
                    cell,
                    #[inline(always)]
                    |sample| {
                        let mut part = LaneSums::zero(simd);
                        observers.see::<CONE, WIDE>(simd, steering, sample.seam, sample.seen, &mut part);
                        if sample.bucket == grid.bucket_of(cell) {
                            let held = S::i32s::from_fn(simd, |lane| {
                                -i32::from(sample.holds(steering, sample.bucket, self.id[i + lane]))
                            });
                            part.forget(own_velocity, held);
                        }
                        sums.add_cell(&part, level_of(total) - sample.level);
                    },
                );
            }
            self.offset.store::<S>(i, sums.offset);
            self.velocity_sum.store::<S>(i, sums.velocity);
            self.push.store::<S>(i, sums.push);
            sums.coincident.store_slice(&mut self.coincident[i..i + S::i32s::LEN]);
            i += records;
        }
        // Spare lanes saw the wrong candidates, and their sums could overflow what follows.
        for i in count..BLOCK {
            self.push.set(i, IVec2::ZERO);
            self.coincident[i] = 0;
        }
    }

    #[inline(always)]
    fn each_mix(&mut self, add: impl Fn(&Self, usize, Mix) -> Mix) {
        for i in 0..BLOCK {
            let mix = add(self, i, Mix { pull: self.pull.get(i), drag: self.drag[i] });
            self.pull.set(i, mix.pull);
            self.drag[i] = mix.drag;
        }
    }

    #[inline(always)]
    fn mix(&mut self, steering: &SteerParams, land: Land, social: bool) {
        for i in 0..BLOCK {
            self.wander[i] = self.body(i).wander();
        }
        if social && self.coincident[..BLOCK].iter().fold(0, |any, count| any | count) != 0 {
            for i in 0..BLOCK {
                self.push.set(i, self.push.get(i) + parting(steering, self.id[i], self.coincident[i]));
                self.coincident[i] = 0;
            }
        }
        if social {
            self.each_mix(
                #[inline(always)]
                |block, i, _| Mix::default().flocking(steering, &block.sums(i)),
            );
        } else {
            (self.pull, self.drag) = (Pairs::ZERO, [0; _]);
        }
        if steering.has_goal() {
            self.each_mix(
                #[inline(always)]
                |block, i, mix| mix.targeting(steering, block.position.get(i)),
            );
        }
        if steering.wander != 0 {
            for i in 0..BLOCK {
                self.wander[i] = drift(steering, self.id[i], self.wander[i]);
            }
            self.each_mix(
                #[inline(always)]
                |block, i, mix| mix.wandering(steering, block.heading.get(i), block.wander[i]),
            );
        }
        if steering.avoid != 0 {
            self.each_mix(
                #[inline(always)]
                |block, i, mix| mix.avoiding(steering, land, block.id[i], block.position.get(i), block.heading.get(i)),
            );
        }
        if steering.follow != 0 {
            self.each_mix(
                #[inline(always)]
                |block, i, mix| mix.following(steering, land, block.id[i], block.position.get(i)),
            );
        }
        if steering.flow != 0 {
            self.each_mix(
                #[inline(always)]
                |block, i, mix| mix.flowing(steering, block.position.get(i), block.heading.get(i)),
            );
        }
    }

    #[inline(always)]
    fn accelerate(&mut self, steering: &SteerParams, top_speed: impl Fn(&Self, usize) -> i32) {
        for i in 0..BLOCK {
            let mix = Mix { pull: self.pull.get(i), drag: self.drag[i] };
            self.velocity.set(i, accelerate(steering, self.body(i).velocity(), mix, top_speed(self, i)));
        }
        for i in 0..BLOCK {
            self.velocity.set(i, limit(self.velocity.get(i), steering.min_speed, top_speed(self, i)));
        }
    }

    #[inline(always)]
    fn advance(
        &mut self,
        steering: &SteerParams,
        land: Land,
        Stretch { bodies: stepped, keys, accumulators, forces }: Stretch,
    ) {
        let (mut position, mut words, mut bucket) = (Pairs::ZERO, [[0; BLOCK]; 2], [0; BLOCK]);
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
        for i in 0..BLOCK {
            let at = position.get(i);
            let body = Body::pack(self.id[i], at, self.velocity.get(i), IVec2::ZERO, self.wander[i]);
            (words[0][i], words[1][i], bucket[i]) = (body.coarse, body.fine, steering.grid.bucket_at(at));
        }
        for (i, (body, key)) in (0..BLOCK).zip(stepped.iter_mut().zip(keys)) {
            (*body, *key) =
                (Body { position: position.get(i), coarse: words[0][i], fine: words[1][i], id: self.id[i] }, bucket[i]);
            // Only an agent that comes to rest needs its heading here, and few do.
            if self.velocity.x[i] | self.velocity.y[i] == 0 {
                let mut accumulator = accumulators.get(i).copied().unwrap_or_default();
                accumulator.set_mix(forces.forcing(accumulator.mix(), self.position.get(i)));
                *body = steer(steering, land, &self.body(i), self.sums(i), accumulator);
                *key = steering.grid.bucket_at(body.position);
            }
        }
    }
}
