//! Turning, moving, and choosing the next step. Twin of `walk.wgsl`, `drive.wgsl`, `propose.wgsl` and `take.wgsl` in
//! `shaders/mites`, and of the movement in `tick.wgsl`.
//!
//! A set of ways, such as `free`, has a bit for each way.

use glam::IVec2;

use super::body::{
    CARRY, DEAD, FINE_CELL, HUNT, Mite, RESERVED, SLOTS_PER_CELL, STILL, TANK, WANDER, WAY_TO_ANGLE_BITS, WAYS,
    WHOLE_STEP, first_slot_index, nearby, occupant, turned_toward,
};
use super::combat::{KILLED, kind_of};
use super::params::{AUTO_DRIVE, MiteParams};
use super::swarm::Swarm;
use crate::colony::{Bid, Ground, NOWHERE, unpack};
use crate::land::UNREACHED;
use crate::math::random;

/// Returns the way that is nearest to the direction of `offset`. The x axis wins a tie.
#[inline(always)]
fn way_along(offset: IVec2) -> u32 {
    if offset.x.abs() >= offset.y.abs() { 2 * u32::from(offset.x < 0) } else { 1 + 2 * u32::from(offset.y < 0) }
}

/// Returns the set of the ways whose step passes `test`.
#[inline(always)]
fn ways_where(test: impl Fn(IVec2) -> bool) -> u32 {
    WAYS.into_iter().rev().fold(0, |ways, step| ways << 1 | u32::from(test(step)))
}

/// Returns the first way in the set `ways`, trying `preferred`, its right, its left and its reverse; [`STILL`] if the
/// set is empty.
#[inline(always)]
fn first_way(ways: u32, preferred: u32) -> u32 {
    let candidates = [0, 1, 3, 2].map(|quarter_turns| (preferred + quarter_turns) & 3);
    candidates.into_iter().find(|way| ways >> way & 1 != 0).unwrap_or(STILL)
}

/// Returns a `free` way that leads nearer to `goal`, or [`STILL`].
///
/// It goes down the goal's route field, or in a straight line where no field leads down.
fn way_to(ground: &Ground, mite: &Mite, goal: u32, free: u32) -> u32 {
    let field = ground.field_to(goal);
    let at = unpack(mite.cell);
    let distance_here = ground.distance_in(field, at).min(UNREACHED);
    let downhill = ways_where(|step| ground.distance_in(field, at + step) < distance_here);
    if downhill != 0 {
        return first_way(downhill & free, mite.facing());
    }
    let offset = ground.board.offset_to(mite.cell, goal);
    let nearer = ways_where(|step| step.dot(offset) > 0);
    first_way(nearer & free, way_along(offset))
}

impl Swarm {
    /// Returns the packed cell that a body is making for, or [`NOWHERE`].
    #[inline(always)]
    pub(super) fn goal_of(&self, params: &MiteParams, mite: &Mite) -> u32 {
        match mite.mode {
            HUNT | TANK => mite.record,
            CARRY => self.nest_of(params, mite),
            _ => NOWHERE,
        }
    }

    /// Runs one tick of a body's step: it turns to face its way, and then moves. A step into a cell that has turned
    /// solid is given up.
    #[inline(always)]
    fn advance(&mut self, ground: &Ground, index: usize, mite: &mut Mite, speed: u32, turn_rate: u32) {
        let heading = mite.heading();
        mite.heading_and_stride = heading;
        let Some(ahead) = mite.ahead(&ground.board) else { return };
        let way_angle = mite.way << WAY_TO_ANGLE_BITS;
        if !ground.is_open(ahead) {
            self.holders[mite.slot_index(&ground.board, ahead)] = 0;
            mite.way = STILL;
            mite.progress = 0;
        } else if heading != way_angle {
            mite.heading_and_stride = turned_toward(heading, way_angle, turn_rate);
        } else {
            let stride = speed.min(WHOLE_STEP - mite.progress);
            mite.heading_and_stride |= stride.min(0xffff) << 16;
            mite.progress += stride;
            if mite.progress == WHOLE_STEP {
                self.vacate(ground, mite);
                self.holders[mite.slot_index(&ground.board, ahead)] = index as u32 + 1;
                mite.cell = ahead;
                mite.way = STILL;
                mite.progress = 0;
            }
        }
    }

    /// Frees the slot that a body is in.
    fn vacate(&mut self, ground: &Ground, mite: &Mite) {
        let slot_index = mite.slot_index(&ground.board, mite.cell);
        self.holders[slot_index] = 0;
        if mite.mode != TANK {
            self.stamps[slot_index] = 0;
        }
    }

    /// Empties a mite's inbox, and runs its tick: it dies, or adopts its next belief and moves.
    ///
    /// Returns the packed cell that it requests a route field to, or [`NOWHERE`].
    #[inline(always)]
    pub(super) fn walk(&mut self, params: &MiteParams, ground: &Ground, index: usize) -> u32 {
        let mut mite = self.mites[index];
        let message = std::mem::take(&mut self.inbox[index]);
        if mite.mode == DEAD {
            mite.progress = mite.progress.saturating_sub(1);
        } else if kind_of(message) == KILLED {
            self.vacate(ground, &mite);
            if let Some(ahead) = mite.ahead(&ground.board) {
                self.holders[mite.slot_index(&ground.board, ahead)] = 0;
            }
            mite = Mite {
                heading_and_stride: mite.heading(),
                way: STILL,
                progress: params.revive_ticks,
                record: NOWHERE,
                stamp: 0,
                mode: DEAD,
                ..mite
            };
        } else {
            let before = mite;
            let belief = self.next_beliefs[index];
            mite.record = belief.record;
            mite.stamp = belief.stamp;
            mite.mode = belief.mode;
            self.advance(ground, index, &mut mite, params.speed, params.turn_rate);
            if mite.cell != before.cell || mite.stamp != before.stamp {
                self.stamps[mite.slot_index(&ground.board, mite.cell)] = mite.stamp;
            }
        }
        self.mites[index] = mite;

        let goal = self.goal_of(params, &mite);
        if goal == NOWHERE {
            return NOWHERE;
        }
        let manhattan_distance = ground.board.offset_to(mite.cell, goal).abs().element_sum() as u32;
        if manhattan_distance <= ground.board.horizon { goal } else { NOWHERE }
    }

    /// Moves a tank, and picks its goal. A stop of its patrol that is solid is passed over.
    pub(super) fn drive(&mut self, params: &MiteParams, ground: &Ground, tank: usize) {
        let index = params.mite_count as usize + tank;
        let own = self.tank_params[tank];
        let mut body = self.mites[index];
        self.advance(ground, index, &mut body, own.speed, own.turn_rate);
        body.record = if own.drive == AUTO_DRIVE { own.goal } else { NOWHERE };
        let is_patrolling = own.drive == AUTO_DRIVE && own.goal == NOWHERE && own.stop_count > 0;
        if is_patrolling {
            // A tank's stamp is the index of its stop.
            let stop = self.waypoints[(own.first_stop + body.stamp) as usize];
            let is_done = stop == body.cell || !ground.is_open(stop);
            body.stamp = (body.stamp + u32::from(is_done)) % own.stop_count;
            body.record = self.waypoints[(own.first_stop + body.stamp) as usize];
        }
        self.mites[index] = body;
    }

    /// Returns the `free` way with the most votes from the mites in the 3x3; chance breaks a tie.
    ///
    /// The votes are a discrete form of the boids rules: cohesion, separation and alignment.
    fn vote(&self, params: &MiteParams, index: usize, free: u32) -> u32 {
        let mite = &self.mites[index];
        let mut votes = [0; 4];
        // One free way wins whatever the votes.
        let cell_count = if free.count_ones() > 1 { 9 } else { 0 };
        for nearby_cell in 0..cell_count {
            let cell_offset = nearby(nearby_cell, 1);
            let cell = params.board.cell_at(unpack(mite.cell) + cell_offset);
            if cell == NOWHERE {
                continue;
            }
            let holders = &self.holders[first_slot_index(&params.board, cell)..][..SLOTS_PER_CELL as usize];
            for other in holders.iter().filter_map(|&holder| occupant(holder)).filter(|&other| other != index) {
                let other = &self.mites[other];
                let offset = cell_offset * FINE_CELL + other.offset_in_cell() - mite.offset_in_cell();
                let is_close = offset.length_squared() <= params.close_distance * params.close_distance;
                let toward = way_along(offset) as usize;
                let away = toward ^ 2;
                votes[toward] += params.toward_votes;
                votes[away] += params.away_votes * u32::from(is_close);
                votes[other.facing() as usize] += params.along_votes;
            }
        }
        let max_votes = (0..4).filter(|way| free >> way & 1 != 0).map(|way| votes[way]).max().unwrap_or(0);
        let tied = (0..4).fold(0, |ways, way| ways | u32::from(votes[way] == max_votes) << way);
        let mut winners: u32 = tied & free;
        // Clear a random number of the lowest bits, and take the next.
        let chance_q16 = random(params.choice_key, mite.id) >> 16;
        let skipped = (chance_q16 * winners.count_ones()) >> 16;
        for _ in 0..skipped {
            winners &= winners - 1;
        }
        winners.trailing_zeros()
    }

    /// Returns the way that a body at rest chooses from the set `free`, which is not empty. A tank may choose
    /// [`STILL`].
    fn choose_way(&self, params: &MiteParams, ground: &Ground, index: usize, free: u32) -> u32 {
        let mite = &self.mites[index];
        let goal = self.goal_of(params, mite);
        let wanted = if goal == NOWHERE { STILL } else { way_to(ground, mite, goal, free) };
        if mite.mode != TANK {
            return if wanted == STILL { self.vote(params, index, free) } else { wanted };
        }
        match self.tank_params[index - params.mite_count as usize].drive {
            AUTO_DRIVE if goal == NOWHERE || goal == mite.cell => STILL,
            // A tank that is blocked takes any free way. Two that meet both turn to their right.
            AUTO_DRIVE if wanted == STILL => first_way(free, mite.facing()),
            AUTO_DRIVE => wanted,
            drive => {
                let driven_way = drive - 1;
                first_way(free & 1 << driven_way, 0)
            }
        }
    }

    /// Returns the packed cell that a body at rest would step to, or that a dead one would revive in.
    #[inline(always)]
    fn wanted_cell(&self, params: &MiteParams, ground: &Ground, index: usize) -> Option<u32> {
        let mite = &self.mites[index];
        let is_free = |cell: u32| ground.is_open(cell) && self.holders[mite.slot_index(&params.board, cell)] == 0;
        let neighbour_cell = |step: IVec2| params.board.cell_at(unpack(mite.cell) + step);
        if mite.mode == DEAD {
            let nest = self.nest_of(params, mite);
            return (mite.progress == 0 && is_free(nest)).then_some(nest);
        }
        let speed =
            if mite.mode == TANK { self.tank_params[index - params.mite_count as usize].speed } else { params.speed };
        if mite.way != STILL || speed == 0 {
            return None;
        }
        let free = ways_where(|step| is_free(neighbour_cell(step)));
        if free == 0 {
            return None;
        }
        let way = self.choose_way(params, ground, index, free);
        WAYS.get(way as usize).map(|&step| neighbour_cell(step))
    }

    /// Returns a body's bid for its slot in the cell that it wants, if it wants one.
    pub(super) fn propose(&self, params: &MiteParams, ground: &Ground, index: usize) -> Option<Bid> {
        let cell = self.wanted_cell(params, ground, index)?;
        let mite = &self.mites[index];
        let thing = mite.slot_index(&params.board, cell) as u32;
        Some(Bid { bidder: index as u32, thing, key: mite.id, want: 1, stock: 1 })
    }

    /// Gives a body the slot that it won: a dead mite revives in it, and any other body reserves it and starts its
    /// step.
    pub(super) fn take(&mut self, params: &MiteParams, index: usize, won_slot: usize) {
        let mut mite = self.mites[index];
        let holder = index as u32 + 1;
        if mite.mode == DEAD {
            mite.cell = self.nest_of(params, &mite);
            mite.mode = WANDER;
            self.holders[won_slot] = holder;
        } else {
            let ways_there = ways_where(|step| {
                let cell = params.board.cell_at(unpack(mite.cell) + step);
                cell != NOWHERE && mite.slot_index(&params.board, cell) == won_slot
            });
            mite.way = first_way(ways_there, 0);
            self.holders[won_slot] = RESERVED | holder;
        }
        self.mites[index] = mite;
    }
}
