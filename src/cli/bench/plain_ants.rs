//! The baseline for ants: their rules on a torus with no walls and no momentum, an ant at a time, on one thread.

use glam::IVec2;
use throng::World;

use crate::cli::failure::Outcome;

/// The steps to the eight neighbouring cells.
const AROUND: [[i32; 2]; 8] = [[1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1]];
/// The most food that an ant carries.
const CARRY: u16 = 2;
/// The pheromone that a cell gains in a tick when any loaded ant is on it.
const DEPOSIT: u8 = 10;
/// The multiplier of Knuth's 64-bit linear congruential generator.
const LCG_MULTIPLIER: u64 = 6_364_136_223_846_793_005;

struct Ant {
    cell: IVec2,
    nest: IVec2,
    load: u16,
}

pub struct PlainAnts {
    /// Cells along each side of the torus: a power of two.
    side: i32,
    ants: Vec<Ant>,
    /// The food in each cell, row by row.
    food: Vec<u16>,
    /// The pheromone in each cell, row by row.
    pheromone: Vec<u8>,
    /// The indices of the cells that have pheromone.
    scented: Vec<usize>,
    /// The indices of the cells that get pheromone in this tick.
    laid: Vec<usize>,
    random: u64,
    /// The food that has been brought to nests.
    pub delivered: u64,
}

impl PlainAnts {
    /// Copies the ants, nests and food of a world that has not yet stepped.
    pub fn from_world(world: &mut World, name: &str) -> Outcome<Self> {
        let nests = world.nests(name)?;
        let food = world.food(name)?;
        let side = world.size().x as u32;
        let at = |cell: [u32; 2]| glam::UVec2::from(cell).as_ivec2();
        let ant = |ant: &throng::AntState| Ant { cell: at(ant.cell), nest: at(nests[ant.nest as usize].cell), load: 0 };
        Ok(Self {
            side: side as i32,
            ants: world.ants(name)?.iter().map(ant).collect(),
            food: (0..side * side).filter_map(|index| food.get(index % side, index / side)).collect(),
            pheromone: vec![0; (side * side) as usize],
            scented: Vec::new(),
            laid: Vec::new(),
            random: 1,
            delivered: 0,
        })
    }

    pub fn step(&mut self) {
        let side = self.side;
        let half = side / 2;
        let index = |cell: IVec2| ((cell.y & (side - 1)) * side + (cell.x & (side - 1))) as usize;
        for ant in &mut self.ants {
            if ant.load > 0 {
                self.laid.push(index(ant.cell));
                // One step home, the shortest way round the torus.
                ant.cell += (((ant.nest - ant.cell + half) & (side - 1)) - half).signum();
                if index(ant.cell) == index(ant.nest) {
                    self.delivered += u64::from(std::mem::take(&mut ant.load));
                }
                continue;
            }
            // A roulette wheel picks the next cell, weighted by pheromone.
            let mut total = 0;
            let sums = AROUND.map(|step| {
                total += 1 + u64::from(self.pheromone[index(ant.cell + IVec2::from(step))]);
                total
            });
            self.random = self.random.wrapping_mul(LCG_MULTIPLIER).wrapping_add(1);
            let drawn = ((self.random >> 32) * total) >> 32;
            ant.cell += IVec2::from(AROUND[sums.iter().filter(|&&sum| sum <= drawn).count()]);
            let pile = &mut self.food[index(ant.cell)];
            ant.load = CARRY.min(*pile);
            *pile -= ant.load;
        }
        self.scented.retain(|&cell| {
            self.pheromone[cell] -= 1;
            self.pheromone[cell] > 0
        });
        self.laid.sort_unstable();
        self.laid.dedup();
        for cell in self.laid.drain(..) {
            if self.pheromone[cell] == 0 {
                self.scented.push(cell);
            }
            self.pheromone[cell] = self.pheromone[cell].saturating_add(DEPOSIT);
        }
    }
}
