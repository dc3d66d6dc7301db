//! Finding cells for things to start on. Host only.

use glam::{DVec2, IVec2};

use super::ground::{Board, Ground, NOWHERE, pack, unpack};
use crate::math::{Key, random};
use crate::scene::Sites;

/// The step of the R2 low-discrepancy sequence, which fills a square evenly however many points are taken. Its
/// components are the first two inverse powers of the plastic number.
const R2_STEP: DVec2 = DVec2::new(0.754_877_666_246_692_7, 0.569_840_290_998_053_2);
/// The most that a scattered site is moved off the sequence, as a share of the mean spacing of sites.
const JITTER: f64 = 0.4;
/// How many cells are tried for each scattered site. If all are solid, the site is cell (0, 0), open or not.
const MAX_TRIES: usize = 64;
/// The number of values that a random word can have.
const WORD_RANGE: f64 = 4_294_967_296.0;

/// Returns the packed cell under `point`, or the nearest one. `world` is the world's size in points.
pub(crate) fn cell_under(board: &Board, world: DVec2, point: DVec2) -> u32 {
    let grid = board.table.grid;
    pack((point * grid.as_dvec2() / world).as_ivec2().clamp(IVec2::ZERO, grid - 1))
}

/// Returns the packed cells of `sites`. Scattered sites are spread over the open ground, evenly but not in rows.
pub(crate) fn cells_of(sites: &Sites, ground: &Ground, world: DVec2, key: Key) -> Vec<u32> {
    let count = match sites {
        Sites::At(points) => return points.iter().map(|&point| cell_under(&ground.board, world, point)).collect(),
        Sites::Scattered(count) => *count,
    };
    let in_unit_square =
        |index: u32| DVec2::new(random(key, 2 * index).into(), random(key, 2 * index + 1).into()) / WORD_RANGE;
    let mut candidates = (1..).map(|index| {
        let jitter = in_unit_square(index) * JITTER / f64::from(count).sqrt();
        let share = in_unit_square(0) + R2_STEP * f64::from(index) + jitter;
        // A lone site tries the middle first.
        let point = if count == 1 && index == 1 { world / 2.0 } else { share.fract() * world };
        cell_under(&ground.board, world, point)
    });
    let next_site = |_| candidates.by_ref().take(MAX_TRIES).find(|&cell| ground.is_open(cell)).unwrap_or(0);
    (0..count).map(next_site).collect()
}

/// A breadth-first flood fill, whose arrays serve for many walks.
pub(crate) struct Flood {
    /// For each cell, the number of the last walk that reached it.
    reached: Vec<u32>,
    /// The number of walks so far.
    walks: u32,
    /// The cells that this walk has reached, nearest first.
    queue: Vec<u32>,
}

impl Flood {
    pub(crate) fn new(board: &Board) -> Self {
        Self { reached: vec![0; board.area() as usize], walks: 0, queue: Vec::new() }
    }

    /// Calls `visit` on open cells, nearest to `from` first, until it returns false or `max_cells` have been seen.
    ///
    /// The walk goes through solid cells only to get out of them at the start.
    pub(crate) fn walk(&mut self, ground: &Ground, from: u32, max_cells: usize, mut visit: impl FnMut(u32) -> bool) {
        self.walks += 1;
        self.queue.clear();
        self.queue.push(from);
        self.reached[ground.board.index_of(from) as usize] = self.walks;
        let mut found_open = false;
        for next in 0..max_cells {
            let Some(&cell) = self.queue.get(next) else { return };
            if ground.is_open(cell) {
                found_open = true;
                if !visit(cell) {
                    return;
                }
            } else if found_open {
                continue;
            }
            for step in [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y] {
                let neighbour = ground.board.cell_at(unpack(cell) + step);
                if neighbour == NOWHERE {
                    continue;
                }
                let reached = &mut self.reached[ground.board.index_of(neighbour) as usize];
                if *reached != self.walks {
                    *reached = self.walks;
                    self.queue.push(neighbour);
                }
            }
        }
    }
}
