//! Terrain on the CPU device: two grids that passes ping-pong between.

use std::ops::Range;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use fearless_simd::{Level, dispatch};
use glam::IVec2;
use rayon::prelude::*;

use super::grains::{BlockRow, Sweep, WINDOW, Window, current_after, step_block};
use super::sleep::{Stamps, TILE_HEIGHT, TILE_WIDTH};
use super::state::{Action, TerrainState};
use crate::land::{CURRENT_BITS, EMPTY, WALL, WATER, currents_size, material_of, pack_current, unpack_current};
use crate::scene::TerrainSettings;

/// Rows that one thread takes at a time.
const ROWS_A_TASK: usize = 2 * TILE_HEIGHT as usize;
/// Columns that are tested for sleep, and then stepped, together.
const SEGMENT: usize = TILE_WIDTH as usize;

/// The terrain's cells and currents on the host.
pub(crate) struct CpuTerrain {
    /// The ping-pong pair. The first holds the terrain between steps.
    grids: [Vec<u8>; 2],
    /// The packed current of each tile of currents, row by row.
    pub currents: Vec<u32>,
    /// How many grains moved in the last pass that counted them.
    pub moving: u64,
    pub(super) context: PassContext,
}

/// What all the threads of a pass use.
pub(super) struct PassContext {
    /// Columns in the grid.
    width: usize,
    /// 1 for each cell that [`Sweep::is_sticky`].
    sticky: Vec<u8>,
    /// A row of wall, which stands for the rows beyond the top and the bottom.
    walls: Vec<u8>,
    pub stamps: Stamps,
    /// How many cells water has moved this tick, in x and in y, in each tile of the currents.
    flux: Vec<[AtomicI32; 2]>,
}

impl CpuTerrain {
    /// The memory to allow for each cell.
    pub(crate) const BYTES_A_CELL: u64 = 4;

    pub(crate) fn new(state: &TerrainState, settings: &TerrainSettings, cells: Vec<u8>) -> Self {
        let width = state.size.x as usize;
        let tiles = currents_size(state.size).element_product() as usize;
        let sweep = state.sweep(settings, 0);
        let context = PassContext {
            width,
            sticky: (0..cells.len() as u32).into_par_iter().map(|index| sweep.is_sticky(index).into()).collect(),
            walls: vec![WALL; width],
            stamps: Stamps::new(state.size),
            flux: (0..tiles).map(|_| Default::default()).collect(),
        };
        Self { grids: [cells.clone(), cells], currents: vec![0; tiles], moving: 0, context }
    }

    /// Returns the cells as they are between steps, row by row.
    pub(crate) fn cells(&self) -> &[u8] {
        &self.grids[0]
    }

    /// Replaces the cells and currents with a checkpoint's, and wakes every tile.
    pub(crate) fn restore(&mut self, state: &TerrainState, cells: &[u8], currents: &[u32]) {
        for grid in &mut self.grids {
            grid.copy_from_slice(cells);
        }
        self.currents.copy_from_slice(currents);
        self.context.stamps.wake_all(state.step());
    }

    /// Carries out one action on the grid.
    pub(crate) fn run(&mut self, action: &Action) {
        let context = &self.context;
        let [first, second] = &mut self.grids;
        match action {
            Action::Dab { dab, stencil, .. } => {
                for at in stencil.cells(dab.size.x) {
                    let index = at.y * dab.size.x + at.x;
                    let cell = dab.apply(index, first[index as usize]);
                    if cell != first[index as usize] {
                        // Both grids must agree wherever a pass may skip.
                        first[index as usize] = cell;
                        second[index as usize] = cell;
                        context.stamps.wake([at.x as usize; 2], [at.y as usize; 2], dab.step);
                    }
                }
            }
            Action::Fall(sweep) => {
                let moved = if sweep.second == 0 {
                    context.fall(sweep, first, second)
                } else {
                    context.fall(sweep, second, first)
                };
                if sweep.counts != 0 {
                    self.moving = moved;
                }
            }
            Action::Level(sweep) if sweep.second == 0 => context.level(sweep, first, second),
            Action::Level(sweep) => context.level(sweep, second, first),
            Action::Currents => {
                for (current, flux) in self.currents.iter_mut().zip(&mut self.context.flux) {
                    let flux = IVec2::from(flux.each_mut().map(|axis| std::mem::take(axis.get_mut())));
                    if *current != 0 || flux != IVec2::ZERO {
                        *current = pack_current(current_after(unpack_current(*current), flux));
                    }
                }
            }
        }
    }
}

impl PassContext {
    /// Records that water has moved by `cells` along `axis`, at the cell (`x`, `y`).
    fn add_flux(&self, x: usize, y: usize, axis: usize, cells: i32) {
        let across = self.width.div_ceil(1 << CURRENT_BITS);
        self.flux[(y >> CURRENT_BITS) * across + (x >> CURRENT_BITS)][axis].fetch_add(cells, Relaxed);
    }

    /// Runs one pass over the blocks, `from` one grid `to` the other, and returns how many grains moved. A step's first
    /// pass pairs rows from the top, and its second from the row below.
    fn fall(&self, sweep: &Sweep, from: &[u8], to: &mut [u8]) -> u64 {
        let width = self.width;
        let height = sweep.size.y as usize;
        let skip = sweep.second as usize;
        // A row with no partner stays as it is.
        let paired = skip * width..(skip + (height - skip) / 2 * 2) * width;
        to[..paired.start].copy_from_slice(&from[..paired.start]);
        to[paired.end..].copy_from_slice(&from[paired.end..]);
        if !self.stamps.rows_are_awake(0..height, sweep.step) {
            return 0;
        }
        let band = |(band, rows): (usize, &mut [u8])| {
            dispatch!(Level::new(), _ => {
                let mut moved = 0;
                for (pair, rows) in rows.chunks_exact_mut(2 * width).enumerate() {
                    let y = skip + band * ROWS_A_TASK + 2 * pair;
                    if self.stamps.rows_are_awake(y..y + 2, sweep.step) {
                        moved += self.fall_pair(sweep, y, &from[y * width..][..2 * width], rows);
                    }
                }
                moved
            })
        };
        to[paired].par_chunks_mut(ROWS_A_TASK * width).enumerate().map(band).sum()
    }

    /// Steps the blocks of rows `y` and `y + 1`, and returns how many grains moved.
    #[inline(always)]
    fn fall_pair(&self, sweep: &Sweep, y: usize, from: &[u8], to: &mut [u8]) -> u64 {
        let width = self.width;
        let BlockRow { shift, seam, salt } = sweep.blocks(y as u32);
        let (upper, lower) = from.split_at(width);
        let (new_upper, new_lower) = to.split_at_mut(width);
        let sticky = &self.sticky[y * width..][..width];
        // A block across the seam takes the last column. `whole` is the columns of the blocks that no edge cuts.
        let limit = width - usize::from(seam);
        let whole = shift..limit - (limit - shift) % 2;
        let mut moved = 0;
        for first in whole.clone().step_by(SEGMENT) {
            let span = first..whole.end.min(first + SEGMENT);
            if self.stamps.is_awake([first, span.end - 1], [y, y + 1], sweep.step) {
                let rows = [&upper[span.clone()], &lower[span.clone()]];
                step_blocks(
                    rows,
                    &sticky[span.clone()],
                    salt,
                    [&mut new_upper[span.clone()], &mut new_lower[span.clone()]],
                );
                let cells = [rows[1], &new_lower[span.clone()]];
                moved += self.note_moves(sweep, [first, y], cells, [first, span.end - 1]);
            }
        }
        // The blocks at the two ends may lack a column, which then counts as wall.
        let first_block = [seam.then_some(limit), (shift == 1).then_some(0)];
        let last_block = [(whole.end < limit).then_some(whole.end), None];
        for columns in [first_block, last_block] {
            let [[a, b], [c, d]] = [upper, lower].map(|row| columns.map(|x| x.map_or(WALL, |x| row[x])));
            let [a, b, c, d] = step_block([a, b, c, d], columns.map(|x| x.is_some_and(|x| sticky[x] != 0)), salt);
            for (x, cells) in columns.into_iter().zip([[a, c], [b, d]]) {
                let Some(x) = x else { continue };
                new_upper[x] = cells[0];
                new_lower[x] = cells[1];
                let block = columns.map(|other| other.unwrap_or(x));
                moved += self.note_moves(sweep, [x, y], [&lower[x..=x], &cells[1..]], block);
            }
        }
        moved
    }

    /// Returns how many grains moved in some blocks of rows `y` and `y + 1`. If any did, it wakes the tiles at those
    /// blocks' two outer `columns`, and records the water's flux.
    ///
    /// Every move changes one cell of the lower row. So `before` and `after` are that row alone, from column `first`.
    #[inline(always)]
    fn note_moves(
        &self,
        sweep: &Sweep,
        [first, y]: [usize; 2],
        [before, after]: [&[u8]; 2],
        columns: [usize; 2],
    ) -> u64 {
        let changed = before.iter().zip(after).map(|(before, after)| u8::from(before != after)).sum::<u8>();
        if changed == 0 {
            return 0;
        }
        self.stamps.wake(columns, [y, y + 1], sweep.step);
        if sweep.wet != 0 {
            for (x, (&before, &after)) in (first..).zip(before.iter().zip(after)) {
                if before == EMPTY && material_of(after) == WATER {
                    self.add_flux(x, y + 1, 1, 1);
                }
            }
        }
        changed.into()
    }

    /// Runs one pass that levels water, `from` one grid `to` the other.
    fn level(&self, sweep: &Sweep, from: &[u8], to: &mut [u8]) {
        let width = self.width;
        let height = sweep.size.y as usize;
        if !self.stamps.rows_are_awake(0..height, sweep.step) {
            return;
        }
        to.par_chunks_mut(width).enumerate().with_min_len(ROWS_A_TASK).for_each(|(y, new)| {
            let row = |y: usize| if y < height { &from[y * width..][..width] } else { self.walls.as_slice() };
            let rows = [y.wrapping_sub(1), y, y + 1].map(row);
            for index in 0..=sweep.size.x.div_ceil(WINDOW) {
                let window = sweep.window(y as u32, index);
                if window.length > 0 {
                    self.level_window(sweep, y, window, rows, new);
                }
            }
        });
    }

    /// Levels one window of row `y` into the row `new`, unless it is asleep. `rows` are the one above, this one, and
    /// the one below.
    #[inline(always)]
    fn level_window(&self, sweep: &Sweep, y: usize, window: Window, rows: [&[u8]; 3], new: &mut [u8]) {
        let width = self.width;
        let first = window.first as usize;
        let end = (window.first + window.length) as usize;
        // The window's columns before the seam, and those after it.
        let spans = [first.min(width)..end.min(width), first.saturating_sub(width)..end.saturating_sub(width)];

        let around = [y.saturating_sub(1), (y + 1).min(sweep.size.y as usize - 1)];
        let is_awake = |span: &Range<usize>| {
            let mut segments = span.clone().step_by(SEGMENT);
            segments.any(|x| self.stamps.is_awake([x, (x + SEGMENT).min(span.end) - 1], around, sweep.step))
        };
        if !spans.iter().any(is_awake) {
            return;
        }
        for span in &spans {
            new[span.clone()].copy_from_slice(&rows[1][span.clone()]);
        }

        // Nothing moves unless the window has both water and a gap.
        let cells = spans.iter().flat_map(|span| &rows[1][span.clone()]);
        let [has_water, has_gap] =
            cells.fold([false; 2], |[water, gap], &cell| [water | (material_of(cell) == WATER), gap | (cell == EMPTY)]);
        if !(has_water && has_gap) {
            return;
        }
        let direction = if window.rightward { 1 } else { -1 };
        sweep.level(y as u32, window, rows, |donor, gap| {
            let [from, to] = [donor, gap].map(|place| window.column(place) as usize);
            new.swap(from, to);
            self.stamps.wake([from, to], [y; 2], sweep.step);
            for place in donor..gap {
                self.add_flux(window.column(place) as usize, y, 0, direction);
            }
        });
    }
}

/// Applies [`step_block`] along two rows, whose length is even and at most [`SEGMENT`].
#[inline(always)]
fn step_blocks([upper, lower]: [&[u8]; 2], sticky: &[u8], salt: u8, [new_upper, new_lower]: [&mut [u8]; 2]) {
    // The compiler vectorises this when each of a block's four cells has an array of fixed length. So `split` pads a
    // row with wall, and parts its even columns from its odd ones.
    let split = |row: &[u8]| {
        let whole: [u8; SEGMENT] =
            row.try_into().unwrap_or_else(|_| std::array::from_fn(|x| row.get(x).copied().unwrap_or(WALL)));
        let (pairs, _) = whole.as_chunks();
        let mut sides = [[0; SEGMENT / 2]; 2];
        for (i, &pair) in pairs.iter().enumerate() {
            let pair = u16::from_le_bytes(pair);
            sides[0][i] = pair as u8;
            sides[1][i] = (pair >> 8) as u8;
        }
        sides
    };
    let [a, b] = split(upper);
    let [c, d] = split(lower);
    let [left, right] = split(sticky);
    let mut stepped = [[0; SEGMENT / 2]; 2];
    for i in 0..SEGMENT / 2 {
        let [a, b, c, d] = step_block([a[i], b[i], c[i], d[i]], [left[i] != 0, right[i] != 0], salt).map(u16::from);
        stepped[0][i] = (a | b << 8).to_le();
        stepped[1][i] = (c | d << 8).to_le();
    }
    for (row, stepped) in [new_upper, new_lower].into_iter().zip(&stepped) {
        match <&mut [u8; SEGMENT]>::try_from(&mut *row) {
            Ok(whole) => *whole = bytemuck::cast(*stepped),
            Err(_) => row.copy_from_slice(&bytemuck::bytes_of(stepped)[..row.len()]),
        }
    }
}
