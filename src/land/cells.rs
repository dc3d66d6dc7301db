//! What a cell holds. Twin of `shaders/land/cells.wgsl`.
//!
//! A cell is a byte: its material in the low two bits, and above them a shade that travels with the grain.

use glam::{IVec2, UVec2};

use crate::gpu::{Gpu, OnDevice};

pub(crate) const EMPTY: u8 = 0;
pub(crate) const WALL: u8 = 1;
pub(crate) const SAND: u8 = 2;
pub(crate) const WATER: u8 = 3;

/// Squares of 2^this cells on a side share a current.
pub(crate) const CURRENT_BITS: u32 = 3;

#[inline(always)]
pub(crate) fn material_of(cell: u8) -> u8 {
    cell & 3
}

#[inline(always)]
pub(crate) fn is_solid(cell: u8) -> bool {
    (material_of(cell) == WALL) | (material_of(cell) == SAND)
}

pub(crate) fn currents_size(cells: UVec2) -> UVec2 {
    ((cells - 1) >> CURRENT_BITS) + 1
}

/// A current is two `i16`, in 1,024ths of a cell a tick.
pub(crate) fn pack_current(current: IVec2) -> u32 {
    current.x as u32 & 0xffff | (current.y as u32) << 16
}

#[inline(always)]
pub(crate) fn unpack_current(word: u32) -> IVec2 {
    IVec2::new((word << 16) as i32 >> 16, word as i32 >> 16)
}

/// The terrain's cells where they lie: row by row on the host, or in a texture.
pub(crate) type Cells<'a> = OnDevice<&'a [u8], &'a wgpu::TextureView>;

/// The shared arrays on the host, row by row. They are empty in a world without terrain.
#[derive(Clone, Copy, Default)]
pub(crate) struct Land<'a> {
    pub cells: &'a [u8],
    pub currents: &'a [u32],
    /// Laid out as a `FieldLayout` says.
    pub fields: &'a [u32],
}

/// The arrays of [`Land`] on a GPU.
#[derive(Clone)]
pub(crate) struct LandBindings {
    pub cells: wgpu::TextureView,
    pub currents: wgpu::TextureView,
    pub fields: wgpu::Buffer,
}

impl LandBindings {
    /// What is bound in place of arrays that the world lacks.
    pub(crate) fn stubs(gpu: &Gpu) -> Self {
        let texture = gpu.texture("no terrain", UVec2::ONE);
        Self { cells: texture.clone(), currents: texture, fields: gpu.storage("no routes", 0) }
    }
}
