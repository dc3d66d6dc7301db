//! Point forces (attractors, repellers and vortices), which act during the step. Twin of `shaders/flock/forces.wgsl`.
//!
//! A uniform grid over the flock's bounds lists the forces that reach each cell, so an agent tests only those near it.
//! Forces are summed as integers, so the grid's size has no effect on the result.

use std::ops::Range;

use glam::{IVec2, IVec4};

use super::steer::{Mix, Space};
use crate::gpu::uniform;
use crate::math::{Factor, ONE, length, mul_q15, round_shift2, unit};

/// Up to this many forces share one cell, since testing them all costs less than finding the right ones.
const MAX_UNGRIDDED_FORCES: usize = 8;
/// The most cells that the grid may have for each force.
const MAX_CELLS_PER_FORCE: usize = 4;
/// The most listings that the grid may have for each force. A listing is one force in one cell.
const MAX_LISTINGS_PER_FORCE: usize = 32;
/// The `ForceGrid::shift` at which one cell covers any bounds.
const ONE_CELL_SHIFT: u32 = 30;

/// One point force, in fixed point. Its strength falls linearly to zero at its range.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Force {
    /// In units of position.
    pub position: IVec2,
    /// In half units of position.
    pub range: i32,
    /// Converts a distance in half units of position to a Q15 share of the range.
    pub to_share: Factor,
    /// The weight toward the centre, as a Q15 share of the flock's total weight. A negative one repels.
    pub attract: i32,
    /// The weight round the centre, as a Q15 share of the flock's total weight.
    pub swirl: i32,
}

impl Force {
    /// Returns the offset from an agent at `position` to the force's centre, in half units of position.
    #[inline(always)]
    pub(super) fn offset_from(&self, space: &Space, position: IVec2) -> IVec2 {
        round_shift2(space.offset(position, self.position), 1)
    }

    /// Returns whether `offset` is inside the bounding square of the range, and is not zero: at its very centre, a
    /// force has no direction.
    #[inline(always)]
    pub(super) fn reaches(&self, offset: IVec2) -> bool {
        (offset.x | offset.y != 0) & (offset.x.abs().max(offset.y.abs()) < self.range)
    }

    /// Returns the steering of an agent that the force [`reaches`](Self::reaches). A zero `offset` gives drag and no
    /// pull.
    #[inline(always)]
    pub(super) fn steering(&self, offset: IVec2) -> Mix {
        let along = unit(offset);
        let distance = length(offset, along).min(self.range);
        let strength = ONE - self.to_share.scale(distance as u32) as i32;
        let attract = mul_q15(self.attract, strength);
        let swirl = mul_q15(self.swirl, strength);
        Mix { pull: along * attract - along.perp() * swirl, drag: attract.abs() + swirl.abs() }
    }
}

uniform! {
    /// A grid of square cells over a flock's bounds. Every field is zero if there are no forces.
    struct ForceGrid {
        cells: IVec2,
        /// The base-2 logarithm of a cell's side, in units of position.
        shift: u32,
        ..pad 1
    }
}

impl ForceGrid {
    fn new(space: &Space, shift: u32) -> Self {
        Self { cells: ((space.size - 1) >> shift) + 1, shift, _pad: [0] }
    }

    /// Returns the columns (`axis` 0) or rows (1) that `force` may reach: one run, or two if it crosses the seam of a
    /// torus.
    fn reach(&self, space: &Space, force: &Force, axis: usize) -> [Range<usize>; 2] {
        let size = i64::from(space.size[axis]);
        let low = i64::from(force.position[axis]) - 2 * i64::from(force.range);
        let high = i64::from(force.position[axis]) + 2 * i64::from(force.range);
        let cell = |at: i64| (at >> self.shift) as usize;
        let count = self.cells[axis] as usize;
        if space.wraps == 0 || (low >= 0 && high < size) {
            let is_outside = high < 0 || low >= size;
            return [if is_outside { 0..0 } else { cell(low.max(0))..cell(high.min(size - 1)) + 1 }, 0..0];
        }
        let start = cell(low.rem_euclid(size));
        let end = cell(high.rem_euclid(size)) + 1;
        if high - low >= size || end >= start { [0..count, 0..0] } else { [0..end, start..count] }
    }

    /// Returns the index of each cell that `force` may reach.
    fn cells_reached(&self, space: &Space, force: &Force) -> impl Iterator<Item = usize> + use<> {
        let width = self.cells.x as usize;
        let columns = self.reach(space, force, 0);
        let rows = self.reach(space, force, 1).into_iter().flatten();
        rows.flat_map(move |row| columns.clone().into_iter().flatten().map(move |column| row * width + column))
    }

    /// Returns whether this grid's cells and listings are within the limits for `forces`.
    fn fits(&self, space: &Space, forces: &[Force]) -> bool {
        let span = |force: &Force, axis: usize| self.reach(space, force, axis).iter().map(Range::len).sum::<usize>();
        let cell_count = self.cells.as_i64vec2().element_product() as usize;
        if cell_count > MAX_CELLS_PER_FORCE * forces.len() {
            return false;
        }
        let listings: usize = forces.iter().map(|force| span(force, 0) * span(force, 1)).sum();
        listings <= MAX_LISTINGS_PER_FORCE * forces.len()
    }
}

/// The forces on one flock, listed by cell.
#[derive(Default)]
pub(crate) struct ForceTable {
    pub(super) space: Space,
    pub(super) grid: ForceGrid,
    pub(super) forces: Vec<Force>,
    /// Where each cell's part of `listings` starts, and where the last one ends.
    starts: Vec<u32>,
    /// Indices into `forces`.
    listings: Vec<u32>,
}

impl ForceTable {
    /// Returns the most [`rows`](Self::rows) that a table of this many forces can have.
    pub(crate) fn max_rows(forces: usize) -> usize {
        forces * (MAX_CELLS_PER_FORCE + MAX_LISTINGS_PER_FORCE + 1)
    }

    /// Builds the table, with the finest grid that fits the limits.
    pub(super) fn new(space: Space, forces: Vec<Force>) -> Self {
        if forces.is_empty() {
            return Self::default();
        }
        let fits =
            |shift: &u32| forces.len() > MAX_UNGRIDDED_FORCES && ForceGrid::new(&space, *shift).fits(&space, &forces);
        let shift = (0..ONE_CELL_SHIFT).find(fits).unwrap_or(ONE_CELL_SHIFT);
        let grid = ForceGrid::new(&space, shift);

        // A counting sort, which fills each cell from its end.
        let mut starts = vec![0; grid.cells.element_product() as usize + 1];
        for cell in forces.iter().flat_map(|force| grid.cells_reached(&space, force)) {
            starts[cell] += 1;
        }
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut listings = vec![0; total as usize];
        for (force, index) in forces.iter().zip(0..) {
            for cell in grid.cells_reached(&space, force) {
                starts[cell] -= 1;
                listings[starts[cell] as usize] = index;
            }
        }
        Self { space, grid, forces, starts, listings }
    }

    /// Returns whether the grid is a single cell, so that every agent tests every force.
    pub(super) fn has_one_cell(&self) -> bool {
        self.grid.cells == IVec2::ONE
    }

    /// Returns the most forces that one agent tests.
    pub(super) fn longest_list(&self) -> u32 {
        self.starts.windows(2).map(|span| span[1] - span[0]).max().unwrap_or(0)
    }

    /// Returns the forces that may reach `position`.
    #[inline(always)]
    pub(super) fn near(&self, position: IVec2) -> impl Iterator<Item = &Force> {
        let cell = position >> self.grid.shift;
        let cell = (cell.y * self.grid.cells.x + cell.x) as usize;
        let span = self.starts.get(cell..cell + 2).map_or(0..0, |span| span[0] as usize..span[1] as usize);
        self.listings[span].iter().map(|&index| &self.forces[index as usize])
    }

    /// Returns `mix` plus the forces at `position`. This scalar code is the oracle for `force_lanes.rs`.
    pub(super) fn forcing(&self, mut mix: Mix, position: IVec2) -> Mix {
        for force in self.near(position) {
            let offset = force.offset_from(&self.space, position);
            if force.reaches(offset) {
                mix = mix.plus(force.steering(offset));
            }
        }
        mix
    }

    /// Returns the table as a GPU reads it, in three parts:
    ///
    /// 1. For each cell, its first row of the second part and the row after its last.
    /// 2. For each listing, the force's position, its range and its row of the third part.
    /// 3. For each force, `to_share` and its two weights.
    pub(super) fn rows(&self) -> Vec<IVec4> {
        let first_listing = self.starts.len().saturating_sub(1) as u32;
        let first_force = first_listing + self.listings.len() as u32;
        let cells = self
            .starts
            .windows(2)
            .map(|span| IVec4::new((first_listing + span[0]) as i32, (first_listing + span[1]) as i32, 0, 0));
        let listings = self.listings.iter().map(|&index| {
            let force = &self.forces[index as usize];
            IVec4::new(force.position.x, force.position.y, force.range, (first_force + index) as i32)
        });
        let weights = self.forces.iter().map(|force| {
            let [multiplier, up]: [i32; 2] = bytemuck::cast(force.to_share);
            IVec4::new(multiplier, up, force.attract, force.swirl)
        });
        cells.chain(listings).chain(weights).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// The length of a side of the bounds, of any magnitude.
    fn side() -> impl Strategy<Value = i32> {
        (3..30, 0.5..0.999).prop_map(|(bits, share): (i32, f64)| (f64::from(1 << bits) * share) as i32)
    }

    proptest! {
        #[test]
        fn the_grid_finds_each_force_that_reaches_a_point_once(
            size in prop::array::uniform2(side()),
            wraps in any::<bool>(),
            seeds in prop::collection::vec((-0.3..1.3f64, -0.3..1.3f64, -9.0..0.0f64), 1..200),
            shortest in 0.0..6.0f64,
            points in prop::collection::vec(prop::array::uniform2(0.0..1.0f64), 200),
        ) {
            let space = Space { size: size.into(), wraps: wraps.into(), _pad: [0] };
            let scaled = |share: [f64; 2]| (glam::DVec2::from(share) * space.size.as_dvec2()).as_ivec2();
            let force = |(&(x, y, power), attract): (&(f64, f64, f64), i32)| Force {
                position: if wraps { scaled([x, y]).rem_euclid(space.size) } else { scaled([x, y]) },
                range: (f64::from(space.size.max_element()) * (power - shortest).exp2()) as i32 + 1,
                attract,
                ..Force::default()
            };
            let forces: Vec<Force> = seeds.iter().zip(0..).map(force).collect();
            let table = ForceTable::new(space, forces.clone());
            prop_assert!(table.rows().len() <= ForceTable::max_rows(forces.len()));
            let rims = forces.iter().flat_map(|force| {
                let rim = 2 * force.range.min(space.size.min_element() / 4) - 2;
                [-1, 1].map(|sign| space.inside(force.position + sign * rim))
            });
            for point in points.into_iter().map(scaled).chain(rims) {
                let reaches = |force: &&Force| force.reaches(force.offset_from(&space, point));
                let mut found: Vec<_> = table.near(point).filter(reaches).collect();
                found.sort_by_key(|force| force.attract);
                prop_assert_eq!(found, forces.iter().filter(reaches).collect::<Vec<_>>());
            }
        }
    }
}
