//! Sensing, aiming, bolts, crushing and cries. Twin of `aim.wgsl`, `gun.wgsl` and `cry.wgsl` in `shaders/mites`, and of
//! the messages and the ray cast in `tick.wgsl`.
//!
//! A tank never changes a mite. It sends a message to the mite's inbox, which keeps only the greatest: the most serious
//! kind, from the tank with the lowest index. So the order in which tanks run does not matter.

use std::ops::Range;
use std::sync::atomic::AtomicU32;

use glam::IVec2;

use super::body::{
    FINE_CELL, FINE_CELL_BITS, Mite, RESERVED, SLOTS_PER_CELL, first_slot_index, nearby, occupant, tank_slot_index,
    turned_toward,
};
use super::params::{MiteParams, TankParams};
use super::swarm::Swarm;
use crate::colony::{Ground, NOWHERE, unpack};
use crate::gpu::uniform;
use crate::math::{angle_of, mul_q15, scaled, unit};

/// The kind of message that a mite gets when the tank has killed another nearby.
pub(super) const CRY: u32 = 1;
/// The kind of message that a mite gets when it senses the tank.
pub(super) const SEEN: u32 = 2;
/// The kind of message that a mite gets when the tank has killed it.
pub(super) const KILLED: u32 = 3;

/// The size of each tank's pool of bolts.
pub(super) const BOLTS_PER_TANK: u32 = 8;
/// The size of each tank's ring buffer of bursts.
pub(super) const BURSTS_PER_TANK: u32 = 32;
/// The most hops that a bolt makes in a tick. A hop is a substep of up to one cell.
pub(super) const MAX_HOPS: i32 = 8;
/// How far behind its start a hop still kills, in 256ths of a cell. Without this, a mite that walks against the bolt
/// could fall between two hops.
pub(super) const HOP_OVERLAP: i32 = 64;
/// How far from a hop or a tank its victims are looked for, in cells on either axis.
pub(super) const KILL_SEARCH_CELLS: u32 = 2;
/// How far a spark is moved back along the bolt's line from the cell that it struck, in 256ths of a cell.
pub(super) const SPARK_SETBACK: i32 = 96;

/// The kind of burst that shows a mite's death.
pub(super) const DEATH: u32 = 1;
/// The kind of burst that shows a bolt striking an obstacle.
pub(super) const SPARK: u32 = 2;

uniform! {
    /// The state of one tank's gun.
    struct Gun {
        /// The angle that the turret points in, in 65,536ths of a turn.
        turret: u32,
        /// The ticks until the gun may fire.
        cooldown_left: u32,
        /// The stamp of the tick of the last shot; 0 if the gun has never fired.
        last_shot: u32,
        /// Where the next burst goes in the tank's ring buffer.
        next_burst: u32,
    }
}

uniform! {
    /// A shot. It is all zeros unless it is in flight.
    struct Bolt {
        /// The fine position that the bolt was fired from. Positions along its line are not wrapped round a torus.
        origin: IVec2,
        /// The bolt's direction, as a Q15 unit vector.
        along: IVec2,
        /// How far the bolt has flown, in 256ths of a cell.
        flown: i32,
        /// The id of the mite that the bolt was fired at.
        target_id: u32,
    }
}

uniform! {
    /// A small explosion. It is only drawn, and affects nothing.
    struct Burst {
        /// The burst's fine position.
        at: IVec2,
        /// For a spark, the cell that was struck.
        struck: IVec2,
        /// [`DEATH`] or [`SPARK`]; 0 for an unused entry.
        kind: u32,
        /// The stamp of the tick on which the burst began.
        stamp: u32,
    }
}

uniform! {
    /// The two words of a tank that many GPU threads write at once.
    struct Tally {
        /// On a GPU, the greatest [`target_key`] that the `aim` pass found. It is 0 between ticks.
        best_target: u32 as AtomicU32,
        /// How many mites the tank has shot or crushed.
        kills: u32 as AtomicU32,
    }
}

/// Returns the kind of a message in an inbox: [`CRY`], [`SEEN`], [`KILLED`], or 0 for none.
#[inline(always)]
pub(super) fn kind_of(message: u32) -> u32 {
    message >> 16
}

/// Returns the index of the tank that a message is about.
#[inline(always)]
pub(super) fn tank_of(message: u32) -> u32 {
    0xffff - (message & 0xffff)
}

/// Returns a key that is greatest for the target that needs the least `turn`, and then for the first `nearby_slot`.
///
/// `nearby_slot` counts the slots of the cells round the tank, row by row. No key is 0, which means no target.
#[inline(always)]
fn target_key(turn: u32, nearby_slot: u32) -> u32 {
    !(turn << 16 | nearby_slot)
}

impl Swarm {
    /// Sends a message about `tank` to the mite at `index`.
    fn send(&mut self, index: usize, kind: u32, tank: u32) {
        self.inbox[index] = self.inbox[index].max(kind << 16 | (0xffff - tank));
    }

    /// Calls `visit` for each mite up to `reach` cells from `middle`, with its cell, not wrapped, and its index.
    #[inline(always)]
    fn for_each_nearby(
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
                let (holders_by_cell, _) = self.holders.host().as_chunks::<{ SLOTS_PER_CELL as usize }>();
                let holders = holders_by_cell[ground.board.index_of(cell) as usize];
                // A bit for each slot with a mite in it.
                let mut occupied =
                    holders.iter().rev().fold(0u32, |bits, &holder| bits << 1 | u32::from(occupant(holder).is_some()));
                while occupied != 0 {
                    let holder = holders[occupied.trailing_zeros() as usize];
                    visit(self, IVec2::new(x, y), holder as usize - 1);
                    occupied &= occupied - 1;
                }
            }
        }
    }

    /// Casts a ray between two fine positions, by Amanatides and Woo's grid traversal (DDA).
    ///
    /// Returns the first cell, after the one that the ray starts in, that is solid or is held by a tank other than
    /// `tank`.
    fn cast_ray(&self, params: &MiteParams, ground: &Ground, start: IVec2, end: IVec2, tank: u32) -> Option<IVec2> {
        let span = (end - start).abs();
        let is_forward = end.cmpgt(start);
        let last = end >> FINE_CELL_BITS;
        let own_holder = params.mite_count + tank + 1;
        let mut at = start >> FINE_CELL_BITS;
        // From `start` to the next edge of a cell, on each axis.
        let mut to_edge = ((at + IVec2::from(is_forward)) * FINE_CELL - start).abs();
        while at != last {
            let steps_in_x = at.y == last.y || at.x != last.x && to_edge.x * span.y < to_edge.y * span.x;
            let axis = if steps_in_x { IVec2::X } else { IVec2::Y };
            at += IVec2::select(is_forward, axis, -axis);
            to_edge += axis * FINE_CELL;
            let cell = ground.board.cell_at(at);
            if !ground.is_open(cell) {
                return Some(at);
            }
            let holder = self.holders[tank_slot_index(&ground.board, cell)] & !RESERVED;
            if holder != 0 && holder != own_holder {
                return Some(at);
            }
        }
        None
    }

    /// Sends [`SEEN`] to the mites that sense a tank. Returns the greatest [`target_key`] of those in its line of sight
    /// and in range, or 0 if there are none.
    pub(super) fn aim(&mut self, params: &MiteParams, ground: &Ground, tank: u32) -> u32 {
        let body = self.mites[(params.mite_count + tank) as usize];
        let turret = self.guns[tank as usize].turret;
        let range = self.tank_params[tank as usize].range;
        let mut best_key = 0;
        self.for_each_nearby(ground, unpack(body.cell), params.aim_reach, |swarm, at, index| {
            let mite = swarm.mites[index];
            let cell_offset = at - unpack(body.cell);
            if cell_offset.abs().max_element() as u32 <= params.sense_reach {
                swarm.send(index, SEEN, tank);
            }
            let offset = cell_offset * FINE_CELL + mite.offset_in_cell() - body.offset_in_cell();
            if offset != IVec2::ZERO && offset.length_squared() <= range * range {
                let turn = (angle_of(unit(offset)).wrapping_sub(turret) as i16).unsigned_abs();
                let from_corner = (cell_offset + params.aim_reach as i32).as_uvec2();
                let nearby_cell = from_corner.y * (2 * params.aim_reach + 1) + from_corner.x;
                let key = target_key(turn.into(), SLOTS_PER_CELL * nearby_cell + mite.slot());
                if key > best_key && swarm.cast_ray(params, ground, body.fine(), body.fine() + offset, tank).is_none() {
                    best_key = key;
                }
            }
        });
        best_key
    }

    /// Adds a burst to a tank's ring buffer, in place of the oldest.
    fn add_burst(&mut self, tank: u32, burst: Burst) {
        let gun = &mut self.guns[tank as usize];
        self.bursts[(tank * BURSTS_PER_TANK + gun.next_burst) as usize] = burst;
        gun.next_burst = (gun.next_burst + 1) % BURSTS_PER_TANK;
    }

    /// Sends [`KILLED`] to the mite at `index`, and adds a burst at its fine position `at`. The mite dies in `walk`.
    fn kill(&mut self, params: &MiteParams, tank: u32, index: usize, at: IVec2) {
        self.send(index, KILLED, tank);
        self.add_burst(tank, Burst { at, struck: IVec2::ZERO, kind: DEATH, stamp: params.now });
        self.scratch.victims.push(index);
    }

    /// Returns `bolt` after a hop of the fine length `span`, or zeros if it has struck an obstacle or flown its range.
    ///
    /// The bolt kills the mites near its line, and its target wherever that has stepped aside to.
    fn hop(&mut self, params: &MiteParams, ground: &Ground, tank: u32, bolt: Bolt, span: i32) -> Bolt {
        let TankParams { bolt_reach, bolt_range, .. } = self.tank_params[tank as usize];
        let flown = bolt.flown + span;
        let start = bolt.origin + scaled(bolt.along, bolt.flown);
        let end = bolt.origin + scaled(bolt.along, flown);
        let middle_cell = (start + end) >> (FINE_CELL_BITS + 1);
        self.for_each_nearby(ground, middle_cell, KILL_SEARCH_CELLS, |swarm, cell, index| {
            let mite = swarm.mites[index];
            let at = cell * FINE_CELL + mite.offset_in_cell();
            let is_abreast = (-bolt.flown.min(HOP_OVERLAP)..span).contains(&projected(at - start, bolt.along));
            let is_hit = mite.id == bolt.target_id || projected(at - start, bolt.along.perp()).abs() <= bolt_reach;
            if is_abreast && is_hit && swarm.cast_ray(params, ground, start, at, tank).is_none() {
                swarm.kill(params, tank, index, at);
            }
        });
        if let Some(struck) = self.cast_ray(params, ground, start, end, tank) {
            let corner = struck * FINE_CELL;
            let at = end.clamp(corner, corner + FINE_CELL) - scaled(bolt.along, SPARK_SETBACK);
            self.add_burst(tank, Burst { at, struck, kind: SPARK, stamp: params.now });
            return Bolt::default();
        }
        if flown < bolt_range { Bolt { flown, ..bolt } } else { Bolt::default() }
    }

    /// Turns a tank's turret toward the mite whose [`target_key`] is `key`. Fires if the turret then points at it, the
    /// gun has cooled down, and the pool has a spare bolt.
    fn turn_and_fire(&mut self, params: &MiteParams, ground: &Ground, tank: u32, body: &Mite, key: u32) {
        let TankParams { turret_rate, cooldown, .. } = self.tank_params[tank as usize];
        let nearby_slot = !key & 0xffff;
        let cell_offset = nearby(nearby_slot / SLOTS_PER_CELL, params.aim_reach);
        let cell = ground.board.cell_at(unpack(body.cell) + cell_offset);
        let holder = self.holders[first_slot_index(&ground.board, cell) + (nearby_slot % SLOTS_PER_CELL) as usize];
        let mite = self.mites[holder as usize - 1];
        let along = unit(cell_offset * FINE_CELL + mite.offset_in_cell() - body.offset_in_cell());

        let gun = &mut self.guns[tank as usize];
        gun.turret = turned_toward(gun.turret, angle_of(along), turret_rate);
        if gun.turret != angle_of(along) || gun.cooldown_left != 0 {
            return;
        }
        if let Some(spare) = self.bolts[bolts_of(tank)].iter_mut().find(|bolt| bolt.along == IVec2::ZERO) {
            *spare = Bolt { origin: body.fine(), along, flown: 0, target_id: mite.id };
            gun.cooldown_left = cooldown;
            gun.last_shot = params.now;
        }
    }

    /// Kills the mites under a tank, if it moved on the last tick.
    fn crush(&mut self, params: &MiteParams, ground: &Ground, tank: u32, body: &Mite) {
        let has_moved = body.heading_and_stride >> 16 != 0;
        if !has_moved {
            return;
        }
        let half_size = self.tank_params[tank as usize].half_size;
        self.for_each_nearby(ground, body.fine() >> FINE_CELL_BITS, KILL_SEARCH_CELLS, |swarm, cell, index| {
            let at = cell * FINE_CELL + swarm.mites[index].offset_in_cell();
            if (at - body.fine()).abs().max_element() < half_size {
                swarm.kill(params, tank, index, at);
            }
        });
    }

    /// Runs a tank's weapons for one tick: its turret, its bolts and its tracks. `key` is what `aim` returned.
    pub(super) fn attack(&mut self, params: &MiteParams, ground: &Ground, tank: u32, key: u32) {
        let body = self.mites[(params.mite_count + tank) as usize];
        let bolt_speed = self.tank_params[tank as usize].bolt_speed;
        let gun = &mut self.guns[tank as usize];
        gun.cooldown_left = gun.cooldown_left.saturating_sub(1);
        if key != 0 {
            self.turn_and_fire(params, ground, tank, &body, key);
        }
        for bolt in bolts_of(tank) {
            for flown in (0..bolt_speed).step_by(FINE_CELL as usize) {
                if self.bolts[bolt].along != IVec2::ZERO {
                    let span = (bolt_speed - flown).min(FINE_CELL);
                    self.bolts[bolt] = self.hop(params, ground, tank, self.bolts[bolt], span);
                }
            }
        }
        self.crush(params, ground, tank, &body);
    }

    /// Counts the death of the mite at `index` for its killer, and sends [`CRY`] to the mites round it.
    pub(super) fn cry(&mut self, params: &MiteParams, ground: &Ground, index: usize) {
        let tank = tank_of(self.inbox[index]);
        let tally = &mut self.tallies[tank as usize];
        tally.kills = tally.kills.wrapping_add(1);
        let at = unpack(self.mites[index].cell);
        self.for_each_nearby(ground, at, 2 * params.sense_reach, |swarm, _, other| swarm.send(other, CRY, tank));
    }
}

/// Returns the indices of a tank's bolts.
pub(super) fn bolts_of(tank: u32) -> Range<usize> {
    (tank * BOLTS_PER_TANK) as usize..((tank + 1) * BOLTS_PER_TANK) as usize
}

/// Returns the component of `offset` along the Q15 unit vector `axis`.
#[inline(always)]
fn projected(offset: IVec2, axis: IVec2) -> i32 {
    mul_q15(offset.x, axis.x) + mul_q15(offset.y, axis.y)
}
