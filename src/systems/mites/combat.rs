//! Sensing, aiming, bolts, crushing and cries. Twin of `aim.wgsl`, `gun.wgsl` and `cry.wgsl` in `shaders/mites`.
//!
//! Tanks change no mite. They leave word in its inbox, where the gravest word from the lowest tank stays.

use glam::IVec2;

use super::body::{RESERVED, resident, turned_toward};
use super::params::{MiteParams, TankParams};
use super::swarm::Swarm;
use crate::colony::{Ground, NOWHERE, unpack};
use crate::gpu::uniform;
use crate::math::{angle_of, mul_q15, scaled, unit};

pub(super) const CRY: u32 = 1;
pub(super) const SEEN: u32 = 2;
pub(super) const KILLED: u32 = 3;

/// Each tank has a pool of so many bolts, and a ring of so many bursts.
pub(super) const BOLTS: u32 = 8;
pub(super) const BURSTS: u32 = 32;
/// A bolt flies up to a cell at a hop, and up to so many hops a tick.
pub(super) const MAX_HOPS: i32 = 8;

pub(super) const DEATH: u32 = 1;
pub(super) const SPARK: u32 = 2;

uniform! {
    struct Gun {
        turret: u32,
        /// Ticks until it may fire.
        cooling: u32,
        /// The stamp of its last shot.
        fired: u32,
        next_burst: u32,
    }
}

uniform! {
    /// In 256ths of a cell, and not wrapped.
    struct Bolt {
        origin: IVec2,
        /// Q15; zero if it is not in flight.
        along: IVec2,
        flown: i32,
        /// The id of the mite that it was fired at.
        quarry: u32,
    }
}

uniform! {
    struct Burst {
        at: IVec2,
        /// For a spark, the cell that was struck.
        struck: IVec2,
        /// 0 for none.
        kind: u32,
        stamp: u32,
    }
}

#[inline(always)]
pub(super) fn teller(heard: u32) -> u32 {
    0xffff - (heard & 0xffff)
}

/// The `index`th of the cells up to `reach` away on either axis, row by row.
fn nearby(index: u32, reach: u32) -> IVec2 {
    glam::UVec2::new(index % (2 * reach + 1), index / (2 * reach + 1)).as_ivec2() - reach as i32
}

impl Swarm {
    fn tell(&mut self, index: usize, what: u32, tank: u32) {
        self.inbox[index] = self.inbox[index].max(what << 16 | (0xffff - tank));
    }

    /// Calls `visit` with each mite up to `reach` cells from `middle`: its cell, not wrapped, and its index.
    #[inline(always)]
    fn each_near(
        &mut self,
        ground: &Ground,
        middle: IVec2,
        reach: u32,
        mut visit: impl FnMut(&mut Self, IVec2, usize),
    ) {
        for y in middle.y - reach as i32..middle.y + reach as i32 + 1 {
            for x in middle.x - reach as i32..middle.x + reach as i32 + 1 {
                let cell = ground.board.cell_at(IVec2::new(x, y));
                if cell == NOWHERE {
                    continue;
                }
                let holders = self.holders.host().as_chunks::<4>().0[ground.board.index_of(cell) as usize];
                let mut slots = holders
                    .iter()
                    .rev()
                    .fold(0u32, |slots, &holder| slots << 1 | u32::from(resident(holder).is_some()));
                while slots != 0 {
                    visit(self, IVec2::new(x, y), holders[slots.trailing_zeros() as usize] as usize - 1);
                    slots &= slots - 1;
                }
            }
        }
    }

    /// The first cell on a straight line, after the one that it starts in, that is solid or has another tank.
    fn obstacle(&self, params: &MiteParams, ground: &Ground, [start, end]: [IVec2; 2], tank: u32) -> Option<IVec2> {
        let (span, forward, last, mut at) = ((end - start).abs(), end.cmpgt(start), end >> 8u32, start >> 8u32);
        let mut edge = ((at + IVec2::from(forward)) * 256 - start).abs();
        while at != last {
            let across = at.y == last.y || at.x != last.x && edge.x * span.y < edge.y * span.x;
            let axis = if across { IVec2::X } else { IVec2::Y };
            (at, edge) = (at + IVec2::select(forward, axis, -axis), edge + axis * 256);
            let cell = ground.board.cell_at(at);
            let holder = || self.holders[(4 * ground.board.area() + ground.board.index_of(cell)) as usize] & !RESERVED;
            if !ground.is_open(cell) || ![0, params.count + tank + 1].contains(&holder()) {
                return Some(at);
            }
        }
        None
    }

    /// Tells the mites that sense a tank, and finds the one in sight that needs the least turning. That is given as
    /// the complement of its turning and its seat among the slots round the tank; 0 is none.
    pub(super) fn aim(&mut self, params: &MiteParams, ground: &Ground, tank: u32) -> u32 {
        let (body, mut best) = (self.mites[(params.count + tank) as usize], 0);
        let (turret, range) = (self.guns[tank as usize].turret, self.tank_params[tank as usize].range);
        self.each_near(ground, unpack(body.cell), params.reach, |swarm, at, index| {
            let (near, mite) = (at - unpack(body.cell), swarm.mites[index]);
            if near.abs().max_element() as u32 <= params.sense {
                swarm.tell(index, SEEN, tank);
            }
            let offset = near * 256 + mite.within() - body.within();
            if offset != IVec2::ZERO && offset.length_squared() <= range * range {
                let turning = (angle_of(unit(offset)).wrapping_sub(turret) as i16).unsigned_abs();
                let place = (near + params.reach as i32).as_uvec2();
                let key =
                    !(u32::from(turning) << 16 | (4 * (place.y * (2 * params.reach + 1) + place.x) + mite.slot()));
                if key > best && swarm.obstacle(params, ground, [body.fine(), body.fine() + offset], tank).is_none() {
                    best = key;
                }
            }
        });
        best
    }

    fn burst(&mut self, tank: u32, burst: Burst) {
        let gun = &mut self.guns[tank as usize];
        self.bursts[(tank * BURSTS + gun.next_burst) as usize] = burst;
        gun.next_burst = (gun.next_burst + 1) % BURSTS;
    }

    fn kill(&mut self, params: &MiteParams, tank: u32, index: usize, at: IVec2) {
        self.tell(index, KILLED, tank);
        self.burst(tank, Burst { at, struck: IVec2::ZERO, kind: DEATH, stamp: params.now });
        self.scratch.victims.push(index);
    }

    /// One hop of a bolt. It kills those near its line, and its quarry wherever that has stepped aside to.
    fn hop(&mut self, params: &MiteParams, ground: &Ground, tank: u32, bolt: Bolt, length: i32) -> Bolt {
        let TankParams { bolt_reach, bolt_range, .. } = self.tank_params[tank as usize];
        let [start, end] = [bolt.flown, bolt.flown + length].map(|flown| bolt.origin + scaled(bolt.along, flown));
        let dot = |a: IVec2, b: IVec2| mul_q15(a.x, b.x) + mul_q15(a.y, b.y);
        self.each_near(ground, (start + end) >> 9u32, 2, |swarm, cell, index| {
            let mite = swarm.mites[index];
            let at = cell * 256 + mite.within();
            // A little behind counts too, or a mite that walks against the bolt could fall between two hops.
            let level = (-bolt.flown.min(64)..length).contains(&dot(at - start, bolt.along));
            let hit = mite.id == bolt.quarry || dot(at - start, bolt.along.perp()).abs() <= bolt_reach;
            if level && hit && swarm.obstacle(params, ground, [start, at], tank).is_none() {
                swarm.kill(params, tank, index, at);
            }
        });
        if let Some(struck) = self.obstacle(params, ground, [start, end], tank) {
            let at = end.clamp(struck * 256, struck * 256 + 256) - scaled(bolt.along, 96);
            self.burst(tank, Burst { at, struck, kind: SPARK, stamp: params.now });
            return Bolt::default();
        }
        if bolt.flown + length < bolt_range { Bolt { flown: bolt.flown + length, ..bolt } } else { Bolt::default() }
    }

    /// Turns a turret toward what `aim` found, fires, flies the tank's bolts, and crushes.
    pub(super) fn gun(&mut self, params: &MiteParams, ground: &Ground, tank: u32, aim: u32) {
        let (body, tank_params) = (self.mites[(params.count + tank) as usize], self.tank_params[tank as usize]);
        let (gun, pool) = (&mut self.guns[tank as usize], (tank * BOLTS) as usize..((tank + 1) * BOLTS) as usize);
        gun.cooling = gun.cooling.saturating_sub(1);
        if aim != 0 {
            let (seat, near) = (!aim & 0xffff, nearby((!aim & 0xffff) / 4, params.reach));
            let cell = ground.board.index_of(ground.board.cell_at(unpack(body.cell) + near));
            let quarry = self.mites[self.holders[(4 * cell + seat % 4) as usize] as usize - 1];
            let along = unit(near * 256 + quarry.within() - body.within());
            gun.turret = turned_toward(gun.turret, angle_of(along), tank_params.turret_turn);
            let spare = self.bolts[pool.clone()].iter_mut().find(|bolt| bolt.along == IVec2::ZERO);
            if let Some(bolt) = spare.filter(|_| gun.turret == angle_of(along) && gun.cooling == 0) {
                *bolt = Bolt { origin: body.fine(), along, flown: 0, quarry: quarry.id };
                (gun.cooling, gun.fired) = (tank_params.cooldown, params.now);
            }
        }
        for bolt in pool {
            for flown in (0..tank_params.bolt_speed).step_by(256) {
                if self.bolts[bolt].along != IVec2::ZERO {
                    self.bolts[bolt] =
                        self.hop(params, ground, tank, self.bolts[bolt], (tank_params.bolt_speed - flown).min(256));
                }
            }
        }
        if body.pose >> 16 != 0 {
            self.each_near(ground, body.fine() >> 8u32, 2, |swarm, cell, index| {
                let at = cell * 256 + swarm.mites[index].within();
                if (at - body.fine()).abs().max_element() < tank_params.girth {
                    swarm.kill(params, tank, index, at);
                }
            });
        }
    }

    /// A mite that has been killed tells those round it by whom.
    pub(super) fn cry(&mut self, params: &MiteParams, ground: &Ground, index: usize) {
        let (tank, cell) = (teller(self.inbox[index]), self.mites[index].cell);
        let kills = &mut self.tallies[tank as usize][1];
        *kills = kills.wrapping_add(1);
        self.each_near(ground, unpack(cell), 2 * params.sense, |swarm, _, other| swarm.tell(other, CRY, tank));
    }
}
