//! One ant's packed state, and the parameters of a tick. Twin of `shaders/ants/ant.wgsl`.

use glam::IVec2;

use crate::colony::{BEARINGS, Board};
use crate::gpu::uniform;
use crate::math::{Key, Purpose};
use crate::scene::{Edges, Named, Resolved};

/// The bits of [`Ant::state`] that hold its bearing, an index into [`BEARINGS`].
pub(super) const STATE_BEARING_MASK: u32 = 7;
/// Set in [`Ant::state`] while the ant is out. An ant that is asleep neither steps nor shows.
pub(super) const AWAKE: u32 = 1 << 3;
/// Set in [`Ant::state`] if the ant changed cell on the last tick.
pub(super) const MOVED: u32 = 1 << 4;
/// Set in [`Ant::state`] if the ant has just come home, so that momentum takes it back the way that it came.
pub(super) const TURNED: u32 = 1 << 5;
/// The first bit of the byte of [`Ant::state`] that holds its load.
pub(super) const LOAD_SHIFT: u32 = 8;
/// The most food that an ant can carry, which is also the mask of its load.
pub(super) const MAX_LOAD: u32 = 255;
/// The first bit of the two bytes of [`Ant::state`] that hold its nest's slot.
pub(super) const NEST_SHIFT: u32 = 16;

uniform! {
    /// One ant, as both devices and checkpoints store it.
    struct Ant {
        /// The packed cell that the ant is in.
        cell: u32,
        /// From the lowest bit: a byte for the bearing and flags, a byte for the load, and two for the nest's slot.
        state: u32,
    }
}

impl Ant {
    #[inline(always)]
    pub(crate) fn is_awake(&self) -> bool {
        self.state & AWAKE != 0
    }

    /// Returns the way that the ant faces, as an index into [`BEARINGS`].
    #[inline(always)]
    pub(crate) fn bearing(&self) -> u32 {
        self.state & STATE_BEARING_MASK
    }

    /// Returns how much food the ant carries.
    #[inline(always)]
    pub(crate) fn load(&self) -> u32 {
        (self.state >> LOAD_SHIFT) & MAX_LOAD
    }

    /// Returns the slot of the ant's nest.
    #[inline(always)]
    pub(crate) fn nest(&self) -> u32 {
        self.state >> NEST_SHIFT
    }

    /// Returns how far the ant moved on the last tick, in cells.
    #[inline(always)]
    pub(super) fn last_step(&self) -> IVec2 {
        BEARINGS[self.bearing() as usize] * i32::from(self.state & MOVED != 0)
    }
}

uniform! {
    /// A colony's settings for one tick, as integers.
    struct AntParams {
        board: Board,
        /// The key of each ant's random draw on this tick.
        choice_key: Key,
        /// The number of ants in the pool, awake or not.
        pool: u32,
        /// The most food that an ant picks up.
        carry: u32,
        /// The pheromone that a cell gains when any ant with food leaves it.
        deposit: u32,
        /// The most pheromone in a cell, at most 255.
        saturation: u32,
        /// The pheromone that each cell loses on this tick.
        evaporation: u32,
        /// What momentum multiplies the weight of the cell straight ahead by. At least 1.
        ahead: u32,
        /// What momentum multiplies the weights of the cells 45 degrees to either side by. At least 1.
        aslant: u32,
        /// The low word of the clock at the end of this tick.
        now: u32,
        ..pad 2
    }
}

impl AntParams {
    /// Returns the parameters of the scene's ant colony number `colony`, for the tick that starts at `clock`.
    pub(crate) fn new(scene: &Resolved, colony: usize, clock: u64) -> Self {
        let Named { name, settings } = &scene.colonies.ants[colony];
        let wraps = scene.world.edges == Edges::Wrap;
        // A fractional rate is lost in whole units: a tick takes the difference of two running totals.
        let evaporation_q16 = (settings.evaporation * 65536.0).round() as u128;
        let evaporated_by = |tick: u64| (u128::from(tick) * evaporation_q16) >> 16;
        Self {
            board: Board::new(settings.cells, wraps, scene.terrain.is_some(), settings.capacity, settings.horizon),
            choice_key: Key::new(scene.top.seed, name, clock, Purpose::Roulette),
            pool: settings.capacity * settings.brood(),
            carry: settings.carry,
            deposit: settings.deposit,
            saturation: settings.saturation,
            evaporation: (evaporated_by(clock + 1) - evaporated_by(clock)) as u32,
            ahead: if settings.momentum { settings.ahead } else { 1 },
            aslant: if settings.momentum { settings.aslant } else { 1 },
            now: (clock as u32).wrapping_add(1),
            _pad: [0; 2],
        }
    }
}
