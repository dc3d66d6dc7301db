//! Finding cells for things to start on. Host only.

use glam::{DVec2, IVec2};

use super::ground::{Board, Ground, NOWHERE, pack, unpack};
use crate::math::{Key, random};
use crate::scene::Sites;

/// Steps of a sequence that fills a square evenly, however many points are taken: the plastic number's inverse powers.
const EVEN: DVec2 = DVec2::new(0.754_877_666_246_692_7, 0.569_840_290_998_053_2);
/// Places that are tried for each site before a solid one is put up with.
const TRIES: u32 = 64;

/// The cell under a point of the world, or the nearest.
pub(crate) fn cell_under(board: &Board, world: DVec2, point: DVec2) -> u32 {
    let grid = board.table.grid;
    pack((point * grid.as_dvec2() / world).as_ivec2().clamp(IVec2::ZERO, grid - 1))
}

/// The cells of `sites`. Those that are only counted are spread over the open ground, evenly but not in rows.
pub(crate) fn cells_of(sites: &Sites, ground: &Ground, world: DVec2, key: Key) -> Vec<u32> {
    let count = match sites {
        Sites::At(points) => return points.iter().map(|&point| cell_under(&ground.board, world, point)).collect(),
        Sites::Scattered(count) => *count,
    };
    let chance =
        |index: u32| DVec2::new(random(key, 2 * index).into(), random(key, 2 * index + 1).into()) / 4_294_967_296.0;
    let mut places = (1..).map(|index| {
        let share = chance(0) + EVEN * f64::from(index) + chance(index) * 0.4 / f64::from(count).sqrt();
        cell_under(&ground.board, world, if count == 1 && index == 1 { world / 2.0 } else { share.fract() * world })
    });
    let site = |_| places.by_ref().take(TRIES as usize).find(|&cell| ground.is_open(cell)).unwrap_or(0);
    (0..count).map(site).collect()
}

/// Walks outward from a cell, nearest first.
pub(crate) struct Flood {
    /// For each cell, the number of the last walk that reached it.
    reached: Vec<u32>,
    walks: u32,
    queue: Vec<u32>,
}

impl Flood {
    pub(crate) fn new(board: &Board) -> Self {
        Self { reached: vec![0; board.area() as usize], walks: 0, queue: Vec::new() }
    }

    /// Calls `visit` on open cells until it returns false, or `most` cells have been seen. The walk goes through solid
    /// cells only to get out of them at the start.
    pub(crate) fn walk(&mut self, ground: &Ground, from: u32, most: usize, mut visit: impl FnMut(u32) -> bool) {
        self.walks += 1;
        self.queue.clear();
        self.queue.push(from);
        self.reached[ground.board.index_of(from) as usize] = self.walks;
        let mut buried = true;
        for next in 0..most {
            let Some(&cell) = self.queue.get(next) else { return };
            let open = ground.is_open(cell);
            buried &= !open;
            if open && !visit(cell) {
                return;
            }
            for beside in IVec2::AXES.into_iter().flat_map(|axis| [axis, -axis]).filter(|_| open || buried) {
                let beside = ground.board.cell_at(unpack(cell) + beside);
                let reached = (beside != NOWHERE).then(|| &mut self.reached[ground.board.index_of(beside) as usize]);
                if reached.is_some_and(|reached| std::mem::replace(reached, self.walks) != self.walks) {
                    self.queue.push(beside);
                }
            }
        }
    }
}
