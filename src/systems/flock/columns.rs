//! Arrays with one member of a block of agents, over which loops vectorise.

use fearless_simd::prelude::*;
use glam::IVec2;

/// Lanes in the widest vector.
const MAX_LANES: usize = 16;
/// Agents stepped together. Their columns fit the first-level cache.
pub(super) const BLOCK: usize = 128;
/// A column has room for a vector that starts at its last agent.
pub(super) type Column<T> = [T; BLOCK + MAX_LANES];

/// A column of vectors.
pub(super) struct Pairs {
    pub x: Column<i32>,
    pub y: Column<i32>,
}

impl Pairs {
    pub(super) const ZERO: Self = Self { x: [0; _], y: [0; _] };

    #[inline(always)]
    pub(super) fn get(&self, i: usize) -> IVec2 {
        IVec2::new(self.x[i], self.y[i])
    }

    #[inline(always)]
    pub(super) fn set(&mut self, i: usize, value: IVec2) {
        (self.x[i], self.y[i]) = (value.x, value.y);
    }

    #[inline(always)]
    pub(super) fn load<S: Simd>(&self, simd: S, i: usize) -> [S::i32s; 2] {
        let lanes = i..i + S::i32s::LEN;
        [S::i32s::from_slice(simd, &self.x[lanes.clone()]), S::i32s::from_slice(simd, &self.y[lanes])]
    }

    #[inline(always)]
    pub(super) fn store<S: Simd>(&mut self, i: usize, [x, y]: [S::i32s; 2]) {
        x.store_slice(&mut self.x[i..i + S::i32s::LEN]);
        y.store_slice(&mut self.y[i..i + S::i32s::LEN]);
    }
}
