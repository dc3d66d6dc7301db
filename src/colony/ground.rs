//! The grid as a colony sees it: which cells are open, and the fields that lead over them. Twin of
//! `shaders/colony/ground.wgsl`.

use glam::{IVec2, UVec2};

use crate::gpu::uniform;
use crate::land::{FieldLayout, UNREACHED, is_solid};

/// In place of a cell, an index or a slot.
pub(crate) const NOWHERE: u32 = u32::MAX;
/// Nothing looks further than this many cells off the grid.
pub(super) const FURTHEST: i32 = 128;

/// A cell in one word. These sort row by row.
#[inline(always)]
pub(crate) fn pack(at: IVec2) -> u32 {
    at.x as u32 | (at.y as u32) << 16
}

#[inline(always)]
pub(crate) fn unpack(cell: u32) -> IVec2 {
    IVec2::new((cell & 0xffff) as i32, (cell >> 16) as i32)
}

uniform! {
    struct Board {
        /// The grid, and how the colony's fields lie.
        table: FieldLayout,
        /// Whether there is terrain.
        walled: u32,
        /// The longest way that a field holds, in cells.
        horizon: u32,
        ..pad 2
    }
}

impl Board {
    /// With room for `fields` that each reach `horizon` cells, or everywhere if that is 0.
    pub(crate) fn new(cells: UVec2, wraps: bool, walled: bool, fields: u32, horizon: u32) -> Self {
        let (grid, horizon) = (cells.as_ivec2(), if horizon == 0 { NOWHERE } else { horizon });
        let extent = cells.min(UVec2::splat(horizon.saturating_mul(2).saturating_add(1))).as_ivec2();
        let table = FieldLayout { grid, extent, slots: fields * u32::from(walled), wraps: wraps.into(), _pad: [0; 2] };
        Self { table, walled: walled.into(), horizon, _pad: [0; 2] }
    }

    #[inline(always)]
    pub(crate) fn area(&self) -> u32 {
        self.table.grid.element_product() as u32
    }

    #[inline(always)]
    pub(crate) fn holds(&self, at: IVec2) -> bool {
        at.as_uvec2().cmplt(self.table.grid.as_uvec2()).all()
    }

    /// The cell at `at`, round a torus; [`NOWHERE`] off a grid that has edges.
    #[inline(always)]
    pub(crate) fn cell_at(&self, at: IVec2) -> u32 {
        let grid = self.table.grid;
        match (self.holds(at), self.table.wraps) {
            (true, _) => pack(at),
            (false, 0) => NOWHERE,
            _ => pack(((at + FURTHEST * grid).as_uvec2() % grid.as_uvec2()).as_ivec2()),
        }
    }

    /// Where a cell is in arrays that go row by row.
    #[inline(always)]
    pub(crate) fn index_of(&self, cell: u32) -> u32 {
        (cell >> 16) * self.table.grid.x as u32 + (cell & 0xffff)
    }

    /// From one cell to another, by the shortest way round.
    #[inline(always)]
    pub(crate) fn offset_to(&self, from: u32, to: u32) -> IVec2 {
        let (offset, grid) = (unpack(to) - unpack(from), self.table.grid);
        let laps = IVec2::from((2 * offset).cmpgt(grid)) - IVec2::from((2 * offset).cmplt(-grid));
        offset - laps * grid * self.table.wraps as i32
    }
}

uniform! {
    /// A field that a colony has. The directory of them is in order of cell, and ends with cells that are [`NOWHERE`].
    struct Entry {
        cell: u32,
        slot: u32,
        /// Whether it was among those that are served first.
        resident: u32,
    }
}

/// What a colony walks on, on the host.
#[derive(Clone, Copy)]
pub(crate) struct Ground<'a> {
    pub board: Board,
    /// Empty in a world without terrain.
    pub cells: &'a [u8],
    pub fields: &'a [u32],
    pub directory: &'a [Entry],
}

/// The arrays of a [`Ground`] on a GPU.
pub(crate) struct GroundBindings {
    pub cells: wgpu::TextureView,
    pub fields: wgpu::Buffer,
    pub directory: wgpu::Buffer,
}

impl Ground<'_> {
    #[inline(always)]
    pub(crate) fn is_open(&self, cell: u32) -> bool {
        cell != NOWHERE && (self.board.walled == 0 || !is_solid(self.cells[self.board.index_of(cell) as usize]))
    }

    /// The slot of the field that leads to `goal`, or [`NOWHERE`].
    #[inline(always)]
    pub(crate) fn field_to(&self, goal: u32) -> u32 {
        self.directory.binary_search_by_key(&goal, |entry| entry.cell).map_or(NOWHERE, |at| self.directory[at].slot)
    }

    /// A cell's distance in a field, which may be [`NOWHERE`].
    #[inline(always)]
    pub(crate) fn distance_in(&self, field: u32, at: IVec2) -> u32 {
        if field == NOWHERE { UNREACHED } else { self.board.table.distance(self.fields, field, at) }
    }
}
