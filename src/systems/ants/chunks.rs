//! The tiled layout of pheromone and food. Twin of `shaders/ants/chunks.wgsl`, and of the pass `renew.wgsl`.
//!
//! The grid is cut into *chunks* of 32x32 cells. The chunks are stored row by row, and so are the cells of each. A
//! cell's *offset* is its index in that order.

use glam::IVec2;

use super::ant::AntParams;
use crate::colony::{Board, unpack};

/// The base-2 logarithm of [`CHUNK_SIDE`].
pub(super) const CHUNK_SHIFT: u32 = 5;
/// The cells along a chunk's side. A row of a chunk has one cell for each bit of a word.
pub(super) const CHUNK_SIDE: u32 = 1 << CHUNK_SHIFT;
/// The cells in a chunk.
pub(super) const CHUNK_CELLS: usize = (CHUNK_SIDE * CHUNK_SIDE) as usize;
/// The bits of a column or a row that give its place within a chunk.
const WITHIN_CHUNK: i32 = CHUNK_SIDE as i32 - 1;

/// The words that each chunk has in the array of changes. A word is 0 until that kind of change happens.
pub(super) const CHANGE_KINDS: u32 = 2;
/// The kind of change in which a chunk's food is taken or put down. Its word has a bit for each such row.
pub(super) const FOOD_CHANGE: u32 = 0;
/// The kind of change in which a chunk's pheromone is renewed.
pub(super) const PHEROMONE_CHANGE: u32 = 1;

/// Returns the columns and rows of chunks that cover the grid.
#[inline(always)]
pub(super) fn chunk_grid(board: &Board) -> IVec2 {
    (board.table.grid + WITHIN_CHUNK) >> CHUNK_SHIFT
}

/// Returns the part of a cell's offset that depends on its column, `x`.
#[inline(always)]
pub(super) fn column_offset(x: i32) -> u32 {
    let chunks_before = x >> CHUNK_SHIFT;
    ((chunks_before << (2 * CHUNK_SHIFT)) | (x & WITHIN_CHUNK)) as u32
}

/// Returns the part of a cell's offset that depends on its row, `y`.
#[inline(always)]
pub(super) fn row_offset(board: &Board, y: i32) -> u32 {
    let chunks_before = (y >> CHUNK_SHIFT) * chunk_grid(board).x;
    ((chunks_before << (2 * CHUNK_SHIFT)) | ((y & WITHIN_CHUNK) << CHUNK_SHIFT)) as u32
}

/// Returns the offset of a packed cell in the arrays of pheromone and food.
#[inline(always)]
pub(super) fn offset_of(board: &Board, cell: u32) -> u32 {
    let at = unpack(cell);
    column_offset(at.x) + row_offset(board, at.y)
}

/// Returns the chunk that holds a packed cell.
#[inline(always)]
pub(super) fn chunk_of(board: &Board, cell: u32) -> u32 {
    let at = unpack(cell) >> CHUNK_SHIFT;
    (at.y * chunk_grid(board).x + at.x) as u32
}

/// Returns the chunk that holds the cell at `offset`, and a word with only the bit for the cell's row.
#[inline(always)]
pub(super) fn chunk_and_row_bit(offset: u32) -> (u32, u32) {
    (offset / CHUNK_CELLS as u32, 1 << (offset / CHUNK_SIDE % CHUNK_SIDE))
}

/// Returns the index, in the array of changes, of one `kind` of change to a chunk.
#[inline(always)]
pub(super) fn change_index(chunk: u32, kind: u32) -> usize {
    (CHANGE_KINDS * chunk + kind) as usize
}

/// Evaporates the pheromone in one row of a chunk, and adds a deposit to each cell that has a bit in `deposit_bits`.
/// Returns whether the row has any pheromone left.
#[inline(always)]
pub(super) fn renew(params: &AntParams, row: &mut [u8; CHUNK_SIDE as usize], mut deposit_bits: u32) -> bool {
    let saturation = params.saturation as u8;
    for amount in row.iter_mut() {
        *amount = amount.saturating_sub(params.evaporation as u8).min(saturation);
    }
    while deposit_bits != 0 {
        let amount = &mut row[deposit_bits.trailing_zeros() as usize];
        *amount = amount.saturating_add(params.deposit as u8).min(saturation);
        deposit_bits &= deposit_bits - 1;
    }
    *row != [0; CHUNK_SIDE as usize]
}
