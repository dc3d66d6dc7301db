//! Turning, driving and choosing a way. Twin of `walk.wgsl`, `drive.wgsl`, `propose.wgsl` and `take.wgsl` in
//! `shaders/mites`.

use glam::IVec2;

use super::body::{
    CARRY, DEAD, HUNT, Mite, RESERVED, STILL, TANK, Thought, WANDER, WAYS, WHOLE_STEP, resident, turned_toward,
};
use super::combat::KILLED;
use super::params::MiteParams;
use super::swarm::Swarm;
use crate::colony::{Bid, Ground, NOWHERE, unpack};
use crate::land::UNREACHED;
use crate::math::random;

/// The way that an offset is most along.
#[inline(always)]
fn way_along(offset: IVec2) -> u32 {
    if offset.x.abs() >= offset.y.abs() { 2 * u32::from(offset.x < 0) } else { 1 + 2 * u32::from(offset.y < 0) }
}

/// A bit for each way that `holds`.
#[inline(always)]
fn ways_where(holds: impl Fn(IVec2) -> bool) -> u32 {
    WAYS.into_iter().rev().fold(0, |ways, way| ways << 1 | u32::from(holds(way)))
}

/// The first of some `ways`: `first`, then to its right, to its left, and back.
#[inline(always)]
fn first_of(ways: u32, first: u32) -> u32 {
    [0, 1, 3, 2].map(|turn| (first + turn) & 3).into_iter().find(|way| ways >> way & 1 != 0).unwrap_or(STILL)
}

/// A free way that leads nearer to `goal`: down its field, or as the crow flies where there is none.
fn way_to(ground: &Ground, mite: &Mite, goal: u32, free: u32) -> u32 {
    let (field, at) = (ground.field_to(goal), unpack(mite.cell));
    let here = ground.distance_in(field, at).min(UNREACHED);
    let downhill = ways_where(|way| ground.distance_in(field, at + way) < here);
    if downhill != 0 {
        return first_of(downhill & free, mite.facing());
    }
    let offset = ground.board.offset_to(mite.cell, goal);
    first_of(ways_where(|way| way.dot(offset) > 0) & free, way_along(offset))
}

impl Swarm {
    #[inline(always)]
    pub(super) fn goal_of(&self, params: &MiteParams, mite: &Mite) -> u32 {
        match mite.mode {
            HUNT | TANK => mite.record,
            CARRY => self.nest_of(params, mite),
            _ => NOWHERE,
        }
    }

    /// Turns or drives for one tick. A step whose end has turned solid is given up.
    #[inline(always)]
    fn advance(&mut self, ground: &Ground, index: usize, mite: &mut Mite, speed: u32, turn: u32) {
        mite.pose = mite.heading();
        let Some(ahead) = mite.ahead(&ground.board) else { return };
        if !ground.is_open(ahead) {
            self.holders[mite.berth(&ground.board, ahead)] = 0;
            (mite.way, mite.progress) = (STILL, 0);
        } else if mite.pose != mite.way << 14 {
            mite.pose = turned_toward(mite.pose, mite.way << 14, turn);
        } else {
            let stride = speed.min(WHOLE_STEP - mite.progress);
            (mite.pose, mite.progress) = (mite.pose | stride.min(0xffff) << 16, mite.progress + stride);
            if mite.progress == WHOLE_STEP {
                self.vacate(ground, mite);
                self.holders[mite.berth(&ground.board, ahead)] = index as u32 + 1;
                (mite.cell, mite.way, mite.progress) = (ahead, STILL, 0);
            }
        }
    }

    fn vacate(&mut self, ground: &Ground, mite: &Mite) {
        let berth = mite.berth(&ground.board, mite.cell);
        self.holders[berth] = 0;
        if mite.mode != TANK {
            self.news[berth] = 0;
        }
    }

    /// A mite dies, or takes up its thought and moves. Returns the cell that it wants a field for, or nowhere.
    #[inline(always)]
    pub(super) fn walk(&mut self, params: &MiteParams, ground: &Ground, index: usize) -> u32 {
        let (mut mite, heard) = (self.mites[index], std::mem::take(&mut self.inbox[index]));
        if mite.mode == DEAD {
            mite.progress = mite.progress.saturating_sub(1);
        } else if heard >> 16 == KILLED {
            self.vacate(ground, &mite);
            mite.ahead(&ground.board).into_iter().for_each(|ahead| self.holders[mite.berth(&ground.board, ahead)] = 0);
            mite = Mite {
                pose: mite.heading(),
                way: STILL,
                progress: params.revive,
                record: NOWHERE,
                stamp: 0,
                mode: DEAD,
                ..mite
            };
        } else {
            let (Thought { record, stamp, mode }, before) = (self.thoughts[index], (mite.cell, mite.stamp));
            (mite.record, mite.stamp, mite.mode) = (record, stamp, mode);
            self.advance(ground, index, &mut mite, params.speed, params.turn);
            if before != (mite.cell, stamp) {
                self.news[mite.berth(&ground.board, mite.cell)] = stamp;
            }
        }
        self.mites[index] = mite;
        let goal = self.goal_of(params, &mite);
        let near = || ground.board.offset_to(mite.cell, goal).abs().element_sum() as u32 <= ground.board.horizon;
        if goal != NOWHERE && near() { goal } else { NOWHERE }
    }

    /// A tank moves, and picks its goal. A stop of its patrol that is solid is passed over.
    pub(super) fn drive(&mut self, params: &MiteParams, ground: &Ground, tank: usize) {
        let (index, tank_params) = (params.count as usize + tank, self.tank_params[tank]);
        let mut body = self.mites[index];
        self.advance(ground, index, &mut body, tank_params.speed, tank_params.turn);
        body.record = if tank_params.drive == 0 { tank_params.goal } else { NOWHERE };
        if tank_params.drive == 0 && tank_params.goal == NOWHERE && tank_params.stops > 0 {
            let stop = self.places[(tank_params.first_stop + body.stamp) as usize];
            body.stamp = (body.stamp + u32::from(stop == body.cell || !ground.is_open(stop))) % tank_params.stops;
            body.record = self.places[(tank_params.first_stop + body.stamp) as usize];
        }
        self.mites[index] = body;
    }

    /// The free way with the most votes from the 3x3; of equals, one by chance.
    fn vote(&self, params: &MiteParams, index: usize, free: u32) -> u32 {
        let (mite, mut votes) = (&self.mites[index], [0; 4]);
        for near in (0..9).map(|near| IVec2::new(near % 3, near / 3) - 1).filter(|_| free.count_ones() > 1) {
            let cell = params.board.cell_at(unpack(mite.cell) + near);
            let holders =
                if cell == NOWHERE { &[] } else { &self.holders[4 * params.board.index_of(cell) as usize..][..4] };
            for other in holders.iter().filter_map(|&holder| resident(holder)).filter(|&other| other != index) {
                let other = &self.mites[other];
                let offset = near * 256 + other.within() - mite.within();
                votes[way_along(offset) as usize] += params.toward;
                votes[way_along(offset) as usize ^ 2] +=
                    params.away * u32::from(offset.length_squared() <= params.close * params.close);
                votes[other.facing() as usize] += params.along;
            }
        }
        let most = (0..4).filter(|way| free >> way & 1 != 0).map(|way| votes[way]).max().unwrap_or(0);
        let best = (0..4).fold(0, |best, way| best | u32::from(votes[way] == most) << way) & free;
        let skipped = ((random(params.choice_key, mite.id) >> 16) * best.count_ones()) >> 16;
        (0..skipped).fold(best, |ways, _| ways & (ways - 1)).trailing_zeros()
    }

    fn choose(&self, params: &MiteParams, ground: &Ground, index: usize, free: u32) -> u32 {
        let (mite, goal) = (&self.mites[index], self.goal_of(params, &self.mites[index]));
        let wanted = if goal == NOWHERE { STILL } else { way_to(ground, mite, goal, free) };
        if mite.mode != TANK {
            return if wanted == STILL { self.vote(params, index, free) } else { wanted };
        }
        match self.tank_params[index - params.count as usize].drive {
            0 if goal == NOWHERE || goal == mite.cell => STILL,
            // Two tanks that meet both turn to their right.
            0 if wanted == STILL => first_of(free, mite.facing()),
            0 => wanted,
            drive => first_of(free & 1 << (drive - 1), 0),
        }
    }

    /// The slot that a body at rest would step to, or that a dead one would revive in.
    pub(super) fn propose(&self, params: &MiteParams, ground: &Ground, index: usize) -> Option<Bid> {
        let mite = &self.mites[index];
        let is_free = |cell: u32| ground.is_open(cell) && self.holders[mite.berth(&params.board, cell)] == 0;
        let beside = |way: IVec2| params.board.cell_at(unpack(mite.cell) + way);
        let cell = if mite.mode == DEAD {
            Some(self.nest_of(params, mite)).filter(|&nest| mite.progress == 0 && is_free(nest))?
        } else {
            let speed =
                if mite.mode == TANK { self.tank_params[index - params.count as usize].speed } else { params.speed };
            let free = if mite.way == STILL && speed > 0 { ways_where(|way| is_free(beside(way))) } else { 0 };
            beside(*WAYS.get((free != 0).then(|| self.choose(params, ground, index, free))? as usize)?)
        };
        Some(Bid {
            bidder: index as u32,
            thing: mite.berth(&params.board, cell) as u32,
            key: mite.id,
            want: 1,
            stock: 1,
        })
    }

    /// Takes a slot that was won.
    pub(super) fn take(&mut self, params: &MiteParams, index: usize, berth: usize) {
        let mut mite = self.mites[index];
        if mite.mode == DEAD {
            (mite.cell, mite.mode, self.holders[berth]) = (self.nest_of(params, &mite), WANDER, index as u32 + 1);
        } else {
            let leads_there = |cell: u32| cell != NOWHERE && mite.berth(&params.board, cell) == berth;
            let way = first_of(ways_where(|way| leads_there(params.board.cell_at(unpack(mite.cell) + way))), 0);
            (mite.way, self.holders[berth]) = (way, RESERVED | (index as u32 + 1));
        }
        self.mites[index] = mite;
    }
}
