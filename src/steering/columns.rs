//! Structure-of-arrays storage for a block of agents: one column for each field, so that loops over them vectorise.

use crate::math::MAX_LANES;
use fearless_simd::prelude::*;
use glam::{IVec2, IVec3};

/// How many agents are stepped together. Their columns fit the L1 cache.
pub(crate) const BLOCK: usize = 128;
/// One field of a block of agents, padded so that a SIMD load or store may start at the last agent.
pub(crate) type Column<T> = [T; BLOCK + MAX_LANES];

/// A [`Column`] of `IVec2`, with x and y stored apart.
pub(crate) struct VectorColumn {
    pub x: Column<i32>,
    pub y: Column<i32>,
}

impl VectorColumn {
    pub(crate) const ZERO: Self = Self { x: [0; _], y: [0; _] };

    #[inline(always)]
    pub(crate) fn get(&self, i: usize) -> IVec2 {
        IVec2::new(self.x[i], self.y[i])
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, i: usize, value: IVec2) {
        self.x[i] = value.x;
        self.y[i] = value.y;
    }

    /// Loads x and y of one SIMD vector of agents, starting at agent `i`.
    #[inline(always)]
    pub(crate) fn load<S: Simd>(&self, simd: S, i: usize) -> [S::i32s; 2] {
        let lanes = i..i + S::i32s::LEN;
        [S::i32s::from_slice(simd, &self.x[lanes.clone()]), S::i32s::from_slice(simd, &self.y[lanes])]
    }

    /// Stores x and y of one SIMD vector of agents, starting at agent `i`.
    #[inline(always)]
    pub(crate) fn store<S: Simd>(&mut self, i: usize, [x, y]: [S::i32s; 2]) {
        x.store_slice(&mut self.x[i..i + S::i32s::LEN]);
        y.store_slice(&mut self.y[i..i + S::i32s::LEN]);
    }
}

/// A [`Column`] of `IVec3`, with x, y and z stored apart.
pub(crate) struct Vector3Column([Column<i32>; 3]);

impl Vector3Column {
    pub(crate) const ZERO: Self = Self([[0; _]; 3]);

    #[inline(always)]
    pub(crate) fn get(&self, i: usize) -> IVec3 {
        IVec3::new(self.0[0][i], self.0[1][i], self.0[2][i])
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, i: usize, value: IVec3) {
        self.0[0][i] = value.x;
        self.0[1][i] = value.y;
        self.0[2][i] = value.z;
    }

    /// Loads each axis of one SIMD vector of agents, starting at agent `i`.
    #[inline(always)]
    pub(crate) fn load<S: Simd>(&self, simd: S, i: usize) -> [S::i32s; 3] {
        let [x, y, z] = &self.0;
        [load(simd, x, i), load(simd, y, i), load(simd, z, i)]
    }

    /// Stores each axis of one SIMD vector of agents, starting at agent `i`.
    #[inline(always)]
    pub(crate) fn store<S: Simd>(&mut self, i: usize, axes: [S::i32s; 3]) {
        for (column, lanes) in self.0.iter_mut().zip(axes) {
            store::<S>(column, i, lanes);
        }
    }
}

/// Loads one SIMD vector of agents from a column, starting at agent `i`.
#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, column: &Column<i32>, i: usize) -> S::i32s {
    S::i32s::from_slice(simd, &column[i..i + S::i32s::LEN])
}

/// Stores one SIMD vector of agents in a column, starting at agent `i`.
#[inline(always)]
pub(crate) fn store<S: Simd>(column: &mut Column<i32>, i: usize, lanes: S::i32s) {
    lanes.store_slice(&mut column[i..i + S::i32s::LEN]);
}
