//! Structure-of-arrays storage for a block of agents: one column for each field, so that loops over them vectorise.

use crate::math::MAX_LANES;
use fearless_simd::prelude::*;
use glam::IVec2;

/// How many agents are stepped together. Their columns fit the L1 cache.
pub(super) const BLOCK: usize = 128;
/// One field of a block of agents, padded so that a SIMD load or store may start at the last agent.
pub(super) type Column<T> = [T; BLOCK + MAX_LANES];

/// A [`Column`] of `IVec2`, with x and y stored apart.
pub(super) struct VectorColumn {
    pub x: Column<i32>,
    pub y: Column<i32>,
}

impl VectorColumn {
    pub(super) const ZERO: Self = Self { x: [0; _], y: [0; _] };

    #[inline(always)]
    pub(super) fn get(&self, i: usize) -> IVec2 {
        IVec2::new(self.x[i], self.y[i])
    }

    #[inline(always)]
    pub(super) fn set(&mut self, i: usize, value: IVec2) {
        self.x[i] = value.x;
        self.y[i] = value.y;
    }

    /// Loads x and y of one SIMD vector of agents, starting at agent `i`.
    #[inline(always)]
    pub(super) fn load<S: Simd>(&self, simd: S, i: usize) -> [S::i32s; 2] {
        let lanes = i..i + S::i32s::LEN;
        [S::i32s::from_slice(simd, &self.x[lanes.clone()]), S::i32s::from_slice(simd, &self.y[lanes])]
    }

    /// Stores x and y of one SIMD vector of agents, starting at agent `i`.
    #[inline(always)]
    pub(super) fn store<S: Simd>(&mut self, i: usize, [x, y]: [S::i32s; 2]) {
        x.store_slice(&mut self.x[i..i + S::i32s::LEN]);
        y.store_slice(&mut self.y[i..i + S::i32s::LEN]);
    }
}
