//! The grid as a colony sees it: which cells are open, and the fields that lead over them. Twin of
//! `shaders/colony/ground.wgsl`.

use glam::{IVec2, UVec2};

use crate::gpu::uniform;
use crate::land::{FieldLayout, UNREACHED, is_solid};

/// The value of a cell, an index or a slot that means "none".
pub(crate) const NOWHERE: u32 = u32::MAX;
/// The furthest off the grid that any rule looks, in cells. Adding this many laps makes a coordinate positive.
pub(super) const MAX_CELLS_OFF_GRID: i32 = 128;

/// Packs a cell into one word, with the column in the low half and the row in the high. Packed cells sort row by row.
#[inline(always)]
pub(crate) fn pack(at: IVec2) -> u32 {
    at.x as u32 | (at.y as u32) << 16
}

/// Returns the column and row of a packed cell.
#[inline(always)]
pub(crate) fn unpack(cell: u32) -> IVec2 {
    IVec2::new((cell & 0xffff) as i32, (cell >> 16) as i32)
}

uniform! {
    /// The geometry of a colony's grid.
    struct Board {
        /// The grid's size, whether it wraps, and the layout of the colony's route fields.
        table: FieldLayout,
        /// 1 if the world has terrain; 0 if every cell is open.
        walled: u32,
        /// The longest path that a route field holds, in cells; [`NOWHERE`] for no limit.
        horizon: u32,
        ..pad 2
    }
}

impl Board {
    /// Makes a board with room for `fields` route fields. Each reaches `horizon` cells, or everywhere if that is 0.
    pub(crate) fn new(cells: UVec2, wraps: bool, walled: bool, fields: u32, horizon: u32) -> Self {
        let grid = cells.as_ivec2();
        let horizon = if horizon == 0 { NOWHERE } else { horizon };
        let extent = cells.min(UVec2::splat(horizon.saturating_mul(2).saturating_add(1))).as_ivec2();
        let table = FieldLayout { grid, extent, slots: fields * u32::from(walled), wraps: wraps.into(), _pad: [0; 2] };
        Self { table, walled: walled.into(), horizon, _pad: [0; 2] }
    }

    /// Returns the number of cells.
    #[inline(always)]
    pub(crate) fn area(&self) -> u32 {
        self.table.grid.element_product() as u32
    }

    /// Returns whether `at` is on the grid, without wrapping it.
    #[inline(always)]
    pub(crate) fn contains(&self, at: IVec2) -> bool {
        at.as_uvec2().cmplt(self.table.grid.as_uvec2()).all()
    }

    /// Returns the packed cell at `at`. Off the grid, that is the wrapped cell on a torus, and otherwise [`NOWHERE`].
    #[inline(always)]
    pub(crate) fn cell_at(&self, at: IVec2) -> u32 {
        let grid = self.table.grid;
        if self.contains(at) {
            pack(at)
        } else if self.table.wraps == 0 {
            NOWHERE
        } else {
            let positive = (at + MAX_CELLS_OFF_GRID * grid).as_uvec2();
            pack((positive % grid.as_uvec2()).as_ivec2())
        }
    }

    /// Returns the row-major index of a packed cell.
    #[inline(always)]
    pub(crate) fn index_of(&self, cell: u32) -> u32 {
        (cell >> 16) * self.table.grid.x as u32 + (cell & 0xffff)
    }

    /// Returns the offset from one packed cell to another. On a torus it is the shortest one.
    #[inline(always)]
    pub(crate) fn offset_to(&self, from: u32, to: u32) -> IVec2 {
        let offset = unpack(to) - unpack(from);
        let grid = self.table.grid;
        let laps = IVec2::from((2 * offset).cmpgt(grid)) - IVec2::from((2 * offset).cmplt(-grid));
        offset - laps * grid * self.table.wraps as i32
    }
}

uniform! {
    /// One route field in a colony's directory. The directory is sorted by cell, and padded with [`NOWHERE`].
    struct Entry {
        /// The packed cell that the field leads to.
        cell: u32,
        /// The field's slot in the table.
        slot: u32,
        /// 1 if the cell is one of the colony's residents, which are given fields first; else 0.
        resident: u32,
    }
}

/// What a colony walks on, on the host.
#[derive(Clone, Copy)]
pub(crate) struct Ground<'a> {
    pub board: Board,
    /// The terrain's cells, row by row. It is empty in a world without terrain.
    pub cells: &'a [u8],
    /// The distances of every route field, as `board.table` lays them out.
    pub fields: &'a [u32],
    /// An entry for each route field, in order of cell.
    pub directory: &'a [Entry],
}

/// The arrays of a [`Ground`] on a GPU.
pub(crate) struct GroundBindings {
    pub cells: wgpu::TextureView,
    pub fields: wgpu::Buffer,
    pub directory: wgpu::Buffer,
}

impl Ground<'_> {
    /// Returns whether an agent may enter a packed cell: it is neither [`NOWHERE`] nor solid.
    #[inline(always)]
    pub(crate) fn is_open(&self, cell: u32) -> bool {
        cell != NOWHERE && (self.board.walled == 0 || !is_solid(self.cells[self.board.index_of(cell) as usize]))
    }

    /// Returns the slot of the field that leads to `goal`, or [`NOWHERE`].
    #[inline(always)]
    pub(crate) fn field_to(&self, goal: u32) -> u32 {
        let found = self.directory.binary_search_by_key(&goal, |entry| entry.cell);
        found.map_or(NOWHERE, |index| self.directory[index].slot)
    }

    /// Returns the distance from `at` to the goal of `field`. It is [`UNREACHED`] if `field` is [`NOWHERE`].
    #[inline(always)]
    pub(crate) fn distance_in(&self, field: u32, at: IVec2) -> u32 {
        if field == NOWHERE { UNREACHED } else { self.board.table.distance(self.fields, field, at) }
    }
}
