//! Which parts of the grid could change. `shaders/terrain/sleep.wgsl` does the same job.
//!
//! Whether anything moves depends only on its surroundings and on shifts that all come round within four steps. So
//! where nothing has changed for longer, nothing can, and both grids hold the same cells: passing over it is exact.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use glam::UVec2;

pub(super) const TILE_WIDTH: u32 = 64;
pub(super) const TILE_HEIGHT: u32 = 16;
/// A tile sleeps once it has not changed for this many steps.
pub(super) const QUIET: u32 = 8;

pub(super) fn tiles_of(size: UVec2) -> UVec2 {
    UVec2::new(size.x.div_ceil(TILE_WIDTH), size.y.div_ceil(TILE_HEIGHT))
}

/// The step on which each tile last changed, and the same for each row of tiles.
pub(super) struct Stamps {
    across: usize,
    tiles: Vec<AtomicU32>,
    rows: Vec<AtomicU32>,
}

fn is_recent(stamp: &AtomicU32, step: u32) -> bool {
    step.wrapping_sub(stamp.load(Relaxed)) <= QUIET
}

impl Stamps {
    pub(super) fn new(size: UVec2) -> Self {
        let (tiles, zeros) = (tiles_of(size), |count: u32| (0..count).map(|_| AtomicU32::new(0)).collect());
        Self { across: tiles.x as usize, tiles: zeros(tiles.element_product()), rows: zeros(tiles.y) }
    }

    /// The tiles under the corners of a patch, which are all of its tiles if it is no larger than one.
    #[inline(always)]
    fn under(&self, columns: [usize; 2], rows: [usize; 2]) -> [&AtomicU32; 4] {
        let ([left, right], [top, bottom]) =
            (columns.map(|x| x / TILE_WIDTH as usize), rows.map(|y| y / TILE_HEIGHT as usize * self.across));
        [top + left, top + right, bottom + left, bottom + right].map(|tile| &self.tiles[tile])
    }

    #[inline(always)]
    pub(super) fn wake(&self, columns: [usize; 2], rows: [usize; 2], step: u32) {
        let all = self.under(columns, rows).into_iter().chain(rows.map(|y| &self.rows[y / TILE_HEIGHT as usize]));
        // Reading first keeps threads from fighting over a line that neither needs to write.
        all.filter(|stamp| stamp.load(Relaxed) != step).for_each(|stamp| stamp.store(step, Relaxed));
    }

    #[inline(always)]
    pub(super) fn is_awake(&self, columns: [usize; 2], rows: [usize; 2], step: u32) -> bool {
        self.under(columns, rows).into_iter().any(|stamp| is_recent(stamp, step))
    }

    pub(super) fn wake_all(&self, step: u32) {
        self.tiles.iter().chain(&self.rows).for_each(|stamp| stamp.store(step, Relaxed));
    }

    pub(super) fn rows_are_awake(&self, rows: Range<usize>, step: u32) -> bool {
        self.rows[rows.start / TILE_HEIGHT as usize..=(rows.end - 1) / TILE_HEIGHT as usize]
            .iter()
            .any(|stamp| is_recent(stamp, step))
    }
}
