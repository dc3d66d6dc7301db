//! Pheromone and food lie in chunks of 32x32 cells, each row by row. Twin of `shaders/ants/ant.wgsl` and `renew.wgsl`.

use glam::IVec2;

use super::ant::AntParams;
use crate::colony::{Board, unpack};

pub(super) const SIDE: u32 = 32;
pub(super) const CHUNK: usize = (SIDE * SIDE) as usize;

/// Columns and rows of chunks.
#[inline(always)]
pub(super) fn chunks_of(board: &Board) -> IVec2 {
    (board.table.grid + 31) >> 5u32
}

/// A cell's offset is the sum of a part for its column and a part for its row.
#[inline(always)]
pub(super) fn across(x: i32) -> u32 {
    ((x >> 5 << 10) | x & 31) as u32
}

#[inline(always)]
pub(super) fn down(board: &Board, y: i32) -> u32 {
    ((((y >> 5) * chunks_of(board).x) << 10) | (y & 31) << 5) as u32
}

#[inline(always)]
pub(super) fn offset_of(board: &Board, cell: u32) -> u32 {
    across(unpack(cell).x) + down(board, unpack(cell).y)
}

/// Evaporates a row of a chunk, and adds a deposit to each cell with a bit in `laid`. Returns whether any is left.
#[inline(always)]
pub(super) fn renew(params: &AntParams, row: &mut [u8; SIDE as usize], mut laid: u32) -> bool {
    let saturation = params.saturation as u8;
    row.iter_mut().for_each(|amount| *amount = amount.saturating_sub(params.evaporation as u8).min(saturation));
    while laid != 0 {
        let amount = &mut row[laid.trailing_zeros() as usize];
        (*amount, laid) = (amount.saturating_add(params.deposit as u8).min(saturation), laid & (laid - 1));
    }
    *row != [0; SIDE as usize]
}
