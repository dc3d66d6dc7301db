//! Sleeping tiles: which parts of the grid could change, so that passes can skip the rest. `shaders/terrain/sleep.wgsl`
//! does the same job.
//!
//! Whether anything moves depends only on its surroundings and on shifts that all come round within four steps. So
//! where nothing has changed for longer, nothing can, and both grids hold the same cells: skipping it is exact.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use glam::UVec2;

/// Columns of cells in a tile, which sleeps and wakes as one.
pub(super) const TILE_WIDTH: u32 = 64;
/// Rows of cells in a tile.
pub(super) const TILE_HEIGHT: u32 = 16;
/// A tile sleeps once it has not changed for this many steps.
pub(super) const QUIET: u32 = 8;

/// Returns the columns and rows of tiles over a grid of `size`.
pub(super) fn tiles_of(size: UVec2) -> UVec2 {
    UVec2::new(size.x.div_ceil(TILE_WIDTH), size.y.div_ceil(TILE_HEIGHT))
}

/// The timestamps that tell which tiles are awake.
pub(super) struct Stamps {
    /// Tiles in a row.
    across: usize,
    /// The step on which each tile last changed.
    tiles: Vec<AtomicU32>,
    /// The step on which each row of tiles last changed.
    rows: Vec<AtomicU32>,
}

/// Returns whether what `stamp` belongs to is still awake on `step`.
fn is_recent(stamp: &AtomicU32, step: u32) -> bool {
    step.wrapping_sub(stamp.load(Relaxed)) <= QUIET
}

impl Stamps {
    pub(super) fn new(size: UVec2) -> Self {
        let tiles = tiles_of(size);
        let zeros = |count: u32| (0..count).map(|_| AtomicU32::new(0)).collect();
        Self { across: tiles.x as usize, tiles: zeros(tiles.element_product()), rows: zeros(tiles.y) }
    }

    /// Returns the stamps of the tiles under the corners of a patch of cells, given its first and last `columns` and
    /// `rows`. Those are all of its tiles, if it is no larger than one.
    #[inline(always)]
    fn under(&self, columns: [usize; 2], rows: [usize; 2]) -> [&AtomicU32; 4] {
        let [left, right] = columns.map(|x| x / TILE_WIDTH as usize);
        let [top, bottom] = rows.map(|y| y / TILE_HEIGHT as usize * self.across);
        [top + left, top + right, bottom + left, bottom + right].map(|tile| &self.tiles[tile])
    }

    /// Records that the cells at the corners of a patch changed on `step`.
    #[inline(always)]
    pub(super) fn wake(&self, columns: [usize; 2], rows: [usize; 2], step: u32) {
        let [a, b, c, d] = self.under(columns, rows);
        let [upper, lower] = rows.map(|y| &self.rows[y / TILE_HEIGHT as usize]);
        for stamp in [a, b, c, d, upper, lower] {
            // Reading first keeps threads from contending for a cache line that none needs to write.
            if stamp.load(Relaxed) != step {
                stamp.store(step, Relaxed);
            }
        }
    }

    /// Returns whether the tile under any corner of a patch is awake on `step`.
    #[inline(always)]
    pub(super) fn is_awake(&self, columns: [usize; 2], rows: [usize; 2], step: u32) -> bool {
        self.under(columns, rows).into_iter().any(|stamp| is_recent(stamp, step))
    }

    /// Records that every tile changed on `step`.
    pub(super) fn wake_all(&self, step: u32) {
        for stamp in self.tiles.iter().chain(&self.rows) {
            stamp.store(step, Relaxed);
        }
    }

    /// Returns whether any tile in these `rows` of cells is awake on `step`.
    pub(super) fn rows_are_awake(&self, rows: Range<usize>, step: u32) -> bool {
        let first = rows.start / TILE_HEIGHT as usize;
        let last = (rows.end - 1) / TILE_HEIGHT as usize;
        self.rows[first..=last].iter().any(|stamp| is_recent(stamp, step))
    }
}
