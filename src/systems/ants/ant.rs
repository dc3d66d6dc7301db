//! One ant, and its step. Twin of `ant.wgsl`, `lay.wgsl` and `forage.wgsl` in `shaders/ants`.

use glam::IVec2;

use super::chunks::{across, down, offset_of};
use super::formicary::Formicary;
use super::nests::ABANDONED;
use crate::colony::{BEARINGS, Board, Ground, STAY, unpack};
use crate::gpu::uniform;
use crate::math::{Key, Purpose, mul_hi, random};
use crate::scene::{Edges, Named, Resolved};

/// The bits of an ant's state above its bearing, which takes three.
pub(super) const AWAKE: u32 = 1 << 3;
const MOVED: u32 = 1 << 4;
/// It has just delivered, so momentum takes it back the way that it came.
const TURNED: u32 = 1 << 5;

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
    struct AntRules {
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

impl AntRules {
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

/// What a step leaves to be done. Cells are offsets into the chunks.
pub(super) enum Errand {
    None,
    /// It stands on food.
    Claim(u32),
    /// It has left a cell with food, and may have delivered some.
    Lay(u32, u32),
}

impl Formicary {
    /// One of the `open` bearings, each weighing one more than the pheromone there, times its momentum.
    #[inline(always)]
    fn roulette(&self, rules: &AntRules, ant: &Ant, open: u32, chance: u32) -> u32 {
        let (at, grid) = (unpack(ant.cell), rules.board.table.grid);
        // Off a grid with edges, what is read has no weight.
        let before = IVec2::select(at.cmpeq(IVec2::ZERO), grid, at) - 1;
        let after = IVec2::select((at + 1).cmpeq(grid), IVec2::ZERO, at + 1);
        let columns = [before.x, at.x, after.x].map(across);
        let rows = [before.y, at.y, after.y].map(|y| down(&rules.board, y));
        let facing = ant.bearing() ^ (4 * u32::from(ant.state & TURNED != 0));
        let momentum = [rules.ahead, rules.aslant, 1, 1, 1, 1, 1, rules.aslant];
        let (mut total, mut sums) = (0, [0; 8]);
        for (bearing, step) in BEARINGS.into_iter().enumerate() {
            let pheromone = self.pheromone[(rows[(step.y + 1) as usize] + columns[(step.x + 1) as usize]) as usize];
            total += (1 + u32::from(pheromone)) * momentum[(bearing + 8 - facing as usize) & 7] * (open >> bearing & 1);
            sums[bearing] = total;
        }
        let drawn = mul_hi(chance, total);
        sums.iter().map(|&sum| u32::from(sum <= drawn)).sum()
    }

    #[inline(always)]
    pub(super) fn forage(&self, rules: &AntRules, ground: &Ground, id: u32, ant: &mut Ant) -> Errand {
        if !ant.is_awake() {
            return Errand::None;
        }
        let (nest, load, start) = (self.nests[ant.nest() as usize], ant.load(), ant.cell);
        let (homing, open, chance) =
            (load > 0 || nest.status == ABANDONED, ground.open_bearings(start), random(rules.choice_key, id));
        let bearing = match homing {
            false => self.roulette(rules, ant, open, chance),
            true if start == nest.cell => STAY,
            true => ground.bearing_to(start, nest.cell, open, chance),
        };
        ant.state &= !(MOVED | TURNED);
        if let Some(step) = BEARINGS.get(bearing as usize) {
            (ant.cell, ant.state) = (rules.board.cell_at(unpack(start) + step), ant.state & !7 | bearing | MOVED);
        }
        if !homing {
            let offset = offset_of(&rules.board, ant.cell);
            return if self.food[offset as usize] > 0 { Errand::Claim(offset) } else { Errand::None };
        }
        let is_home = ant.cell == nest.cell;
        if is_home {
            ant.state = ant.state & !(255 << 8) & !(AWAKE * u32::from(nest.status == ABANDONED)) | TURNED;
        }
        if load > 0 { Errand::Lay(offset_of(&rules.board, start), load * u32::from(is_home)) } else { Errand::None }
    }
}
