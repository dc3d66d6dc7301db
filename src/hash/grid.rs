//! The uniform grid that a flock is sorted into, for a fixed-radius neighbour search. Twin of `shaders/hash/grid.wgsl`.
//!
//! Neighbours are compared in *near* coordinates, in which the search radius is 4,096. Cells are one radius tall, so a
//! search reads three strips of cells, each contiguous in memory. The last row and column take up what is left over, so
//! the world keeps its size. The geometry follows from the scene alone, since the sampling of crowds makes it part of
//! the result.

use std::ops::{Range, RangeInclusive};

use glam::{IVec2, UVec2};

use super::crowd::EXACT_LIMIT;
use crate::gpu::uniform;
use crate::math::Factor;

/// The base-2 logarithm of the search radius in near coordinates, unless positions themselves are coarser.
const RADIUS_BITS: u32 = 12;
/// A grid of up to this many cells is never folded: its table costs too little to avoid.
const SMALL_TABLE: f64 = 65_536.0;
/// Cells are narrowed only while there are at most this many an agent. Narrow cells cut the candidates by a quarter,
/// which pays while there are fewer cells than agents.
const MAX_NARROW_CELLS_AN_AGENT: f64 = 0.75;
/// A grid with more cells an agent than this is folded. Folded or not, a flock then stays within 64 bytes an agent.
const MAX_CELLS_AN_AGENT: f64 = 1.75;
/// The fewest buckets that a grid is folded onto.
const MIN_FOLDED_BUCKETS: u32 = 4096;
/// The smaller part of the golden section. A stride of this share of a table spreads rows evenly over it.
const GOLDEN_SHARE: f64 = 0.381_966;

uniform! {
    /// The geometry of a flock's cells, and how they map to the buckets of its table.
    ///
    /// A dense grid has a bucket for each cell. A sparse one is *folded*: its cells are hashed onto fewer buckets.
    struct Grid {
        /// Scales a position to near coordinates.
        to_near: Factor,
        /// The bounds, in near coordinates.
        size: IVec2,
        /// The number of columns and rows.
        cells: IVec2,
        /// The base-2 logarithm of a cell's sides.
        cell_shift: UVec2,
        /// The least offset to a neighbour on each axis. In a world under two radii wide, `least` and `most` admit only
        /// the shortest way round.
        least: IVec2,
        /// The greatest offset to a neighbour on each axis.
        most: IVec2,
        /// The search radius, in near coordinates.
        radius: i32,
        /// Columns searched on each side of an agent's own.
        reach: i32,
        /// Buckets from one row to the next. A cell's bucket is `(row * stride + column) & mask`.
        stride: u32,
        /// `buckets - 1` if the grid is folded, and otherwise all ones.
        mask: u32,
        /// The number of buckets in the table.
        buckets: u32,
        /// 1 if the world is a torus.
        wraps: u32,
        /// 1 if offsets need 32 bits and a test against `least` and `most`: the grid is folded, or is a tiny torus.
        wide: u32,
        /// An agent with more candidates than this is in a crowd.
        exact_limit: u32,
    }
}

impl Grid {
    /// Lays out a grid. `bounds` and `radius` are in units of position, and `capacity` is the most agents that there
    /// can be.
    pub(crate) fn new(bounds: IVec2, radius: f64, capacity: u32, wraps: bool) -> Self {
        // Past the diagonal everything is in sight, and a larger radius would only coarsen the coordinates.
        let radius = radius.clamp(4.0, 2.0 * bounds.as_dvec2().length());
        let bits = (radius as u32).ilog2().min(RADIUS_BITS);
        let to_near = Factor::new(f64::from(1 << bits) / radius);
        let size = bounds.map(|side| to_near.scale(side as u32 - 1) as i32 + 1);
        // A cell is the radius divided by `2^split` wide.
        let cells_at = |split: u32| IVec2::new(size.x >> (bits - split), size.y >> bits).max(IVec2::ONE);
        let fits = |split: u32, per_agent: f64| {
            cells_at(split).as_dvec2().element_product() <= per_agent * f64::from(capacity)
        };
        let split = [2, 1].into_iter().find(|&split| fits(split, MAX_NARROW_CELLS_AN_AGENT)).unwrap_or(0);
        let cells = cells_at(split);
        let folded = !fits(split, MAX_CELLS_AN_AGENT) && cells.as_dvec2().element_product() > SMALL_TABLE;
        let buckets = if folded {
            // The largest power of two that is at most four fifths of the capacity.
            1 << (capacity / 5 * 4).max(MIN_FOLDED_BUCKETS).ilog2()
        } else {
            cells.element_product() as u32
        };
        let near_radius = 1 << bits;
        let inside = IVec2::splat(near_radius - 1);
        Self {
            to_near,
            size,
            cells,
            cell_shift: UVec2::new(bits - split, bits),
            least: if wraps { -inside.min(size / 2) } else { -inside },
            most: if wraps { inside.min((size - 1) / 2) } else { inside },
            radius: near_radius,
            reach: cells.x.min(1 << split),
            stride: if folded { (f64::from(buckets) * GOLDEN_SHARE) as u32 | 1 } else { cells.x as u32 },
            mask: if folded { buckets - 1 } else { u32::MAX },
            buckets,
            wraps: wraps.into(),
            wide: (folded || wraps && size.min_element() < 2 * near_radius).into(),
            exact_limit: if capacity <= EXACT_LIMIT { u32::MAX } else { EXACT_LIMIT },
        }
    }

    /// Converts a position to near coordinates.
    #[inline(always)]
    pub(crate) fn near_of(&self, position: IVec2) -> IVec2 {
        IVec2::new(self.to_near.scale(position.x as u32) as i32, self.to_near.scale(position.y as u32) as i32)
    }

    /// Returns the column and row that hold a point in near coordinates.
    #[inline(always)]
    pub(crate) fn cell_of(&self, near: IVec2) -> IVec2 {
        (near >> self.cell_shift).min(self.cells - 1)
    }

    /// Returns the bucket of a cell.
    #[inline(always)]
    pub(crate) fn bucket_of(&self, cell: IVec2) -> u32 {
        (cell.y as u32).wrapping_mul(self.stride).wrapping_add(cell.x as u32) & self.mask
    }

    /// Returns the bucket of the cell that holds a position.
    #[inline(always)]
    pub(crate) fn bucket_at(&self, position: IVec2) -> u32 {
        self.bucket_of(self.cell_of(self.near_of(position)))
    }

    /// Visits the runs of buckets that agents in `columns` of `row` must search, each with what to add to the near
    /// coordinates found there: zero, or the size of the world across a seam.
    #[inline(always)]
    pub(crate) fn strips(&self, row: i32, columns: RangeInclusive<i32>, mut visit: impl FnMut(Range<u32>, IVec2)) {
        // -1 before the grid, 0 inside it and 1 after it.
        let lap = |index: i32, count: i32| i32::from(index >= count) - i32::from(index < 0);
        let start = columns.start() - self.reach;
        let end = columns.end() + self.reach + 1;
        // Away from the edges of a grid that is not folded, each strip is one run.
        if self.mask == u32::MAX && row > 0 && row + 1 < self.cells.y && start >= 0 && end <= self.cells.x {
            for row in row - 1..row + 2 {
                let first = row as u32 * self.stride;
                visit(first + start as u32..first + end as u32, IVec2::ZERO);
            }
            return;
        }
        for row in row - 1..row + 2 {
            let mut column = start;
            while column < end {
                let laps = IVec2::new(lap(column, self.cells.x), lap(row, self.cells.y));
                let cell = IVec2::new(column, row) - laps * self.cells;
                let first = self.bucket_of(cell);
                // A run stops at the end of the strip, of the row or of the table, whichever comes first.
                let in_row = (end - column).min(self.cells.x - cell.x) as u32;
                let run = in_row.min(self.buckets - first);
                if self.wraps != 0 || laps == IVec2::ZERO {
                    visit(first..first + run, laps * self.size);
                }
                column += run as i32;
            }
        }
    }

    /// Returns whether a candidate at `offset` is within the radius, by the shortest way round.
    #[inline(always)]
    pub(crate) fn in_range(&self, offset: IVec2) -> bool {
        offset.cmpge(self.least).all()
            && offset.cmple(self.most).all()
            && offset.length_squared() < self.radius * self.radius
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hash::Buckets;
    use proptest::prelude::*;

    /// Points in clumps round the corners and the middle, so that even a sparse world has pairs across its seams.
    fn points(bounds: IVec2, radius: f64, seeds: &[(f64, f64, u8)]) -> Vec<IVec2> {
        let place = |&(x, y, kind): &(f64, f64, u8)| {
            let spread =
                if kind == 0 { bounds.as_dvec2() } else { bounds.as_dvec2().min(glam::DVec2::splat(3.0 * radius)) };
            let centre = if kind == 1 { bounds / 2 } else { IVec2::ZERO };
            (centre + (glam::DVec2::new(x, y) * spread).as_ivec2()).rem_euclid(bounds)
        };
        seeds.iter().map(place).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(1500))]

        #[test]
        fn neighbour_sets_equal_brute_force(
            width in 1000..1i32 << 29,
            height in 1000..1i32 << 29,
            radii_across in prop_oneof![-3.0..3.0f64, 0.0..7.0, 5.0..28.0],
            capacity in prop_oneof![Just(120), Just(100_000)],
            wraps in any::<bool>(),
            seeds in prop::collection::vec((-0.5..0.5f64, -0.5..0.5f64, 0..3u8), 0..120),
        ) {
            let bounds = IVec2::new(width, height);
            let radius = f64::from(width) / radii_across.exp2();
            let grid = Grid::new(bounds, radius, capacity, wraps);
            let near: Vec<_> = points(bounds, radius, &seeds).into_iter().map(|point| grid.near_of(point)).collect();
            let mut buckets = Buckets::new(near.len(), grid.buckets);
            buckets.sort(&near.iter().map(|&at| grid.bucket_of(grid.cell_of(at))).collect::<Vec<_>>());
            for &me in &near {
                let cell = grid.cell_of(me);
                let mut found = Vec::new();
                grid.strips(cell.y, cell.x..=cell.x, |run, seam| {
                    for other in buckets.order()[buckets.span(run)].iter().map(|&other| other as usize) {
                        let offset = near[other] + seam - me;
                        assert!(grid.wide != 0 || offset.abs().max_element() < 1 << 15, "16 bits would alias");
                        found.extend(grid.in_range(offset).then_some(other));
                    }
                });
                found.sort();
                let within = |other: &usize| {
                    let apart = (near[*other] - me).abs();
                    let shortest = if wraps { apart.min(grid.size - apart) } else { apart };
                    shortest.as_i64vec2().length_squared() < i64::from(grid.radius).pow(2)
                };
                prop_assert_eq!(found, (0..near.len()).filter(within).collect::<Vec<_>>());
            }
        }
    }

    #[test]
    fn empty_cells_cost_nothing() {
        assert_eq!(Grid::new(IVec2::splat(1 << 29), 100.0, 1000, true).buckets, 4096);
    }
}
