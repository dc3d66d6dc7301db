//! The CPU's step in SIMD. It gives the same bits as `steer` and `look_around`, which are its oracle.
//!
//! Each SIMD lane is an agent. Agents that are next to each other in cell order share one list of candidates, which
//! `observers.rs` searches. The other stages call the scalar functions in loops over a block's columns, which the
//! compiler vectorises.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use glam::IVec3;

use super::body::{Body, posture_of};
use super::forces::Force;
use super::neighbours::{Flocking, Surroundings, look_around, view_axis};
use super::observers::{Observers, Shortlist};
use super::params::SteerParams;
use super::search::SortedFlock;
use super::steer::{
    Mix, acceleration, coincident_push, limited, next_bank, next_panic, sinking, slowness, top_speed_in, travel,
};
use crate::hash::grid3::EXACT_LIMIT_3D;
use crate::math::unit3;
use crate::steering::columns::{BLOCK, Column, Vector3Column, load, store};

/// The most cell heights between agents that share candidates. It keeps their offsets inside 16 bits.
const MAX_GROUP_CELLS: i32 = 4;

/// What the agents of one step read, besides their own bodies.
#[derive(Clone, Copy)]
pub(super) struct StepInputs<'a> {
    pub steering: &'a SteerParams,
    /// The flock's records, if it looks at neighbours. The bodies are then in cell order.
    pub sorted: Option<&'a SortedFlock>,
    /// What the pre-step gave each id, or empty if the tick has none.
    pub accumulators: &'a [Mix],
    pub forces: &'a [Force],
}

/// The working state of up to [`BLOCK`] agents, as a structure of arrays.
#[repr(align(64))]
struct Block {
    // The fields of each `Body`.
    position: Vector3Column,
    id: Column<i32>,
    velocity: Vector3Column,
    bank: Column<i32>,
    panic: Column<i32>,

    // What the neighbour search starts from.
    heading: Vector3Column,
    view: Vector3Column,
    near: Vector3Column,
    cell: Vector3Column,

    // The fields of each `Flocking`.
    offset: Vector3Column,
    velocity_sum: Vector3Column,
    push: Vector3Column,
    coincident: Column<i32>,

    // The fields of each `Surroundings`.
    offset_of_all: Vector3Column,
    radii: Column<i32>,
    crushing: Column<i32>,
    to_alarm: Vector3Column,
    max_panic: Column<i32>,

    // The fields of each `Mix`.
    pull: Vector3Column,
    drag: Column<i32>,

    top_speed: Column<i32>,
    /// The tick's change of velocity.
    change: Vector3Column,
}

/// Steps `bodies` in place, with the instruction set `level`.
pub(super) fn step(level: Level, inputs: StepInputs, bodies: &mut [Body]) {
    dispatch!(level, simd => step_blocks(simd, inputs, bodies));
}

#[inline(always)]
fn step_blocks<S: Simd>(simd: S, inputs: StepInputs, bodies: &mut [Body]) {
    let mut block = Block::EMPTY;
    let mut shortlist = Shortlist::new();
    // A local copy, which the compiler knows that no store can change.
    let steering = &{ *inputs.steering };
    for bodies in bodies.chunks_mut(BLOCK) {
        block.load(bodies, inputs.accumulators);
        if let Some(sorted) = inputs.sorted {
            block.look_around(simd, steering, sorted, &mut shortlist, bodies);
            block.steer_by_neighbours(steering);
        }
        block.steer_by_extras(steering, inputs.forces);
        block.accelerate(steering, inputs.sorted.is_some());
        block.advance(steering, bodies);
    }
}

impl Block {
    const EMPTY: Self = Self {
        position: Vector3Column::ZERO,
        id: [0; _],
        velocity: Vector3Column::ZERO,
        bank: [0; _],
        panic: [0; _],
        heading: Vector3Column::ZERO,
        view: Vector3Column::ZERO,
        near: Vector3Column::ZERO,
        cell: Vector3Column::ZERO,
        offset: Vector3Column::ZERO,
        velocity_sum: Vector3Column::ZERO,
        push: Vector3Column::ZERO,
        coincident: [0; _],
        offset_of_all: Vector3Column::ZERO,
        radii: [0; _],
        crushing: [0; _],
        to_alarm: Vector3Column::ZERO,
        max_panic: [0; _],
        pull: Vector3Column::ZERO,
        drag: [0; _],
        top_speed: [0; _],
        change: Vector3Column::ZERO,
    };

    /// Fills the columns of the bodies, their headings, and their mixes so far. Spare places keep earlier agents.
    #[inline(always)]
    fn load(&mut self, bodies: &[Body], accumulators: &[Mix]) {
        for (i, body) in (0..BLOCK).zip(bodies) {
            self.position.set(i, body.position);
            self.id[i] = body.id as i32;
            self.velocity.set(i, body.velocity);
            self.bank[i] = body.bank();
            self.panic[i] = body.panic();
        }
        for i in 0..BLOCK {
            self.heading.set(i, unit3(self.body(i).facing()));
        }
        self.pull = Vector3Column::ZERO;
        self.drag = [0; _];
        if !accumulators.is_empty() {
            for (i, body) in (0..BLOCK).zip(bodies) {
                self.set_mix(i, accumulators[body.id as usize]);
            }
        }
    }

    #[inline(always)]
    fn body(&self, i: usize) -> Body {
        let posture = posture_of(self.bank[i], self.panic[i]);
        Body { position: self.position.get(i), id: self.id[i] as u32, velocity: self.velocity.get(i), posture }
    }

    #[inline(always)]
    fn mix(&self, i: usize) -> Mix {
        Mix { pull: self.pull.get(i), drag: self.drag[i] }
    }

    #[inline(always)]
    fn set_mix(&mut self, i: usize, mix: Mix) {
        self.pull.set(i, mix.pull);
        self.drag[i] = mix.drag;
    }

    /// Replaces the mix of each agent `i` with `add(self, i)`.
    #[inline(always)]
    fn update_mixes(&mut self, add: impl Fn(&Self, usize) -> Mix) {
        for i in 0..BLOCK {
            self.set_mix(i, add(self, i));
        }
    }

    /// Returns how many agents from `i` on can share candidates, and the last grid column that they are in. They are in
    /// one row of the grid, at most `span` columns after the first, and fill at most one SIMD vector.
    #[inline(always)]
    fn group<S: Simd>(&self, simd: S, i: usize, count: usize, span: i32) -> (usize, i32) {
        let [x, y, z] = self.cell.load(simd, i);
        let first = self.cell.get(i);
        let joins = y.simd_eq(first.y) & z.simd_eq(first.z) & x.simd_ge(first.x) & x.simd_le(first.x + span);
        let members = (joins.to_bitmask().trailing_ones() as usize).min(count - i);
        (members, lanes_below(simd, members).select(x, S::i32s::splat(simd, first.x)).reduce_max())
    }

    /// Fills the sums over the neighbours of `bodies`, one group at a time.
    #[inline(always)]
    fn look_around<S: Simd>(
        &mut self,
        simd: S,
        steering: &SteerParams,
        sorted: &SortedFlock,
        shortlist: &mut Shortlist<S>,
        bodies: &[Body],
    ) {
        let grid = &steering.grid;
        for i in 0..BLOCK {
            let near = grid.near_of(self.position.get(i));
            self.near.set(i, near);
            self.cell.set(i, grid.cell_of(near));
            self.view.set(i, view_axis(self.heading.get(i)));
        }
        let mut i = 0;
        while i < bodies.len() {
            let cell = self.cell.get(i);
            let (mut members, mut last) = self.group(simd, i, bodies.len(), MAX_GROUP_CELLS * grid.reach);
            let mut total = sorted.candidates(cell, last);
            // Whether an agent is in a crowd depends on its own cell's candidates, so shrink the group to one cell.
            if total > EXACT_LIMIT_3D && last != cell.x {
                (members, last) = self.group(simd, i, bodies.len(), 0);
                total = sorted.candidates(cell, last);
            }
            let radius2 = S::i32s::splat(simd, grid.radius * grid.radius);
            let observers = Observers {
                at: self.near.load(simd, i),
                view: self.view.load(simd, i),
                ids: load(simd, &self.id, i),
                panic: load(simd, &self.panic, i),
                radius2: lanes_below(simd, members).select(radius2, S::i32s::splat(simd, i32::MIN)),
            };
            shortlist.fill(simd, steering, sorted, &observers, (cell, last, total));

            let (sums, ties) = shortlist.flocking(simd, steering, sorted);
            self.offset.store::<S>(i, sums.offset);
            self.velocity_sum.store::<S>(i, sums.velocity);
            self.push.store::<S>(i, sums.push);
            store::<S>(&mut self.coincident, i, sums.coincident);
            if ties != 0 {
                self.break_ties(steering, sorted, &bodies[..i + members], i, ties);
            }
            if steering.watches_surroundings() {
                let sums = shortlist.surroundings(simd, steering, sorted, &observers);
                self.offset_of_all.store::<S>(i, sums.offset);
                store::<S>(&mut self.radii, i, sums.radii);
                store::<S>(&mut self.crushing, i, sums.crushing);
                self.to_alarm.store::<S>(i, sums.to_alarm);
                store::<S>(&mut self.max_panic, i, sums.max_panic);
            }
            i += members;
        }
    }

    /// Searches again, by the scalar code, for each of `bodies` from `first` on that has a bit of `ties`.
    #[cold]
    fn break_ties(&mut self, steering: &SteerParams, sorted: &SortedFlock, bodies: &[Body], first: usize, ties: u64) {
        for i in (first..bodies.len()).filter(|i| ties >> (i - first) & 1 != 0) {
            let (sums, _) = look_around(steering, sorted, &bodies[i]);
            self.offset.set(i, sums.offset);
            self.velocity_sum.set(i, sums.velocity);
            self.push.set(i, sums.push);
            self.coincident[i] = sums.coincident;
        }
    }

    /// Adds to the mixes what follows from the sums over the neighbours, and updates each agent's panic.
    #[inline(always)]
    fn steer_by_neighbours(&mut self, steering: &SteerParams) {
        if self.coincident[..BLOCK].iter().fold(0, |any, count| any | count) != 0 {
            for i in 0..BLOCK {
                self.push.set(i, self.push.get(i) + coincident_push(steering, self.id[i] as u32, self.coincident[i]));
                self.coincident[i] = 0;
            }
        }
        for i in 0..BLOCK {
            let sums = Flocking {
                offset: self.offset.get(i),
                velocity: self.velocity_sum.get(i),
                push: self.push.get(i),
                coincident: 0,
            };
            self.set_mix(i, self.mix(i).flocking(steering, &sums));
            self.panic[i] = next_panic(steering, self.panic[i], self.max_panic[i]);
        }
        if steering.watches_surroundings() {
            self.update_mixes(
                #[inline(always)]
                |block, i| {
                    let sums = Surroundings {
                        offset: block.offset_of_all.get(i),
                        radii: block.radii[i],
                        crushing: block.crushing[i],
                        to_alarm: block.to_alarm.get(i),
                        max_panic: block.max_panic[i],
                    };
                    block.mix(i).watching(steering, &sums, block.panic[i])
                },
            );
        }
    }

    /// Adds to the mixes each behaviour that is on and needs no neighbours, and the forces.
    #[inline(always)]
    fn steer_by_extras(&mut self, steering: &SteerParams, forces: &[Force]) {
        if steering.has_goal() {
            self.update_mixes(
                #[inline(always)]
                |block, i| block.mix(i).targeting(steering, block.position.get(i)),
            );
        }
        if steering.roost.weight | steering.level.weight != 0 {
            self.update_mixes(
                #[inline(always)]
                |block, i| block.mix(i).roosting(steering, &block.body(i)),
            );
        }
        if steering.wander != 0 {
            self.update_mixes(
                #[inline(always)]
                |block, i| block.mix(i).wandering(steering, block.id[i] as u32, block.heading.get(i)),
            );
        }
        if steering.flow != 0 {
            self.update_mixes(
                #[inline(always)]
                |block, i| block.mix(i).flowing(steering, block.position.get(i), block.heading.get(i)),
            );
        }
        for &force in forces {
            self.update_mixes(
                #[inline(always)]
                |block, i| force.forcing(&steering.space, block.mix(i), block.position.get(i)),
            );
        }
    }

    /// Gives each agent its new bank and velocity. Unless the flock `has_searched`, its panic has yet to decay.
    #[inline(always)]
    fn accelerate(&mut self, steering: &SteerParams, has_searched: bool) {
        if !has_searched {
            for panic in &mut self.panic[..BLOCK] {
                *panic = next_panic(steering, *panic, 0);
            }
        }
        for i in 0..BLOCK {
            self.top_speed[i] = top_speed_in(steering, self.panic[i]);
        }
        if steering.speed_spread != 0 {
            for i in 0..BLOCK {
                self.top_speed[i] -= slowness(steering, self.id[i] as u32);
            }
        }
        for i in 0..BLOCK {
            self.change.set(i, acceleration(steering, self.velocity.get(i), self.mix(i), self.top_speed[i]));
        }
        if steering.lift == 0 {
            self.bank = [0; _];
        } else {
            for i in 0..BLOCK {
                self.bank[i] = next_bank(steering, &self.body(i), self.change.get(i));
                self.change.set(i, self.change.get(i) + IVec3::Y * sinking(steering, self.bank[i]));
            }
        }
        if steering.flight.is_on != 0 {
            for i in 0..BLOCK {
                let before = self.velocity.get(i);
                let pushed = before + self.change.get(i);
                self.velocity.set(i, steering.flight.fly(before, pushed, steering.min_speed, self.top_speed[i]));
            }
        } else {
            for i in 0..BLOCK {
                let pushed = self.velocity.get(i) + self.change.get(i);
                self.velocity.set(i, limited(steering, pushed, self.heading.get(i), self.top_speed[i]));
            }
        }
    }

    /// Moves the agents, and writes their new bodies.
    #[inline(always)]
    fn advance(&mut self, steering: &SteerParams, bodies: &mut [Body]) {
        for i in 0..BLOCK {
            let (position, velocity) = travel(steering, self.position.get(i), self.velocity.get(i));
            self.position.set(i, position);
            self.velocity.set(i, velocity);
        }
        for (i, body) in (0..BLOCK).zip(bodies) {
            *body = self.body(i);
        }
    }
}

/// Returns the mask of the first `count` lanes.
#[inline(always)]
fn lanes_below<S: Simd>(simd: S, count: usize) -> S::mask32s {
    S::i32s::from_fn(simd, |lane| lane as i32).simd_lt(count as i32)
}
