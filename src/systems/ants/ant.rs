//! One ant, and the rules of a tick. Twin of `shaders/ants/ant.wgsl`.

use glam::IVec2;

use crate::colony::{BEARINGS, Board};
use crate::gpu::uniform;
use crate::math::{Key, Purpose};
use crate::scene::{Edges, Named, Resolved};

/// The bits of an ant's state above its bearing, which takes three.
pub(super) const AWAKE: u32 = 1 << 3;
pub(super) const MOVED: u32 = 1 << 4;
/// It has just delivered, so momentum takes it back the way that it came.
pub(super) const TURNED: u32 = 1 << 5;

uniform! {
    struct Ant {
        cell: u32,
        /// Its bearing and flags; then a byte for its load; then two for its nest.
        state: u32,
    }
}

impl Ant {
    #[inline(always)]
    pub(crate) fn is_awake(&self) -> bool {
        self.state & AWAKE != 0
    }

    #[inline(always)]
    pub(crate) fn bearing(&self) -> u32 {
        self.state & 7
    }

    #[inline(always)]
    pub(crate) fn load(&self) -> u32 {
        self.state >> 8 & 255
    }

    #[inline(always)]
    pub(crate) fn nest(&self) -> u32 {
        self.state >> 16
    }

    /// Its last tick's step.
    #[inline(always)]
    pub(super) fn stride(&self) -> IVec2 {
        BEARINGS[self.bearing() as usize] * i32::from(self.state & MOVED != 0)
    }
}

uniform! {
    struct AntParams {
        board: Board,
        choice_key: Key,
        /// Ants in the pool, awake or not.
        pool: u32,
        carry: u32,
        deposit: u32,
        saturation: u32,
        /// What each cell loses on this tick.
        evaporation: u32,
        ahead: u32,
        aslant: u32,
        /// The clock at the end of this tick.
        now: u32,
        ..pad 2
    }
}

impl AntParams {
    /// For the tick that starts at `clock`.
    pub(crate) fn new(scene: &Resolved, colony: usize, clock: u64) -> Self {
        let (Named { name, settings }, wraps) = (&scene.colonies.ants[colony], scene.world.edges == Edges::Wrap);
        let lost_by = |tick: u64| (u128::from(tick) * (settings.evaporation * 65536.0).round() as u128) >> 16;
        let [ahead, aslant] = if settings.momentum { [settings.ahead, settings.aslant] } else { [1; 2] };
        Self {
            board: Board::new(settings.cells, wraps, scene.terrain.is_some(), settings.capacity, settings.horizon),
            choice_key: Key::new(scene.top.seed, name, clock, Purpose::Roulette),
            pool: settings.capacity * settings.brood(),
            carry: settings.carry,
            deposit: settings.deposit,
            saturation: settings.saturation,
            evaporation: (lost_by(clock + 1) - lost_by(clock)) as u32,
            ahead,
            aslant,
            now: (clock as u32).wrapping_add(1),
            _pad: [0; 2],
        }
    }
}
