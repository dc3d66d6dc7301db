//! How crowded each agent is, for drawing. Twin of `shaders/flock/density.wgsl`.
//!
//! Agents are counted on a grid with cells of about the perception radius. Each is shared among the four nearest cells, and
//! reads back from the same four (cloud in cell), so its density changes smoothly as it moves.

use glam::{DVec2, IVec2, UVec2};

use super::body::Body;
use super::units::Units;
use crate::gpu::uniform;
use crate::math::{Factor, ONE};
use crate::scene::FlockSettings;

/// The most cells on a side.
const MAX_SIDE: f64 = 1024.0;
/// The bits of fraction in a place on the grid.
pub(super) const DENSITY_BITS: u32 = 6;
/// The right shift from the product of two fractions to what is added to a cell.
pub(super) const DEPOSIT_SHIFT: u32 = 4;

uniform! {
    /// The grid that a flock is counted on. It is all zero if nothing goes by density.
    struct DensityGrid {
        /// Convert a position to cells, with [`DENSITY_BITS`] of fraction.
        to_cell_x: Factor,
        to_cell_y: Factor,
        /// Converts a count to a Q15 share of `fullest`.
        to_share: Factor,
        cells: IVec2,
        /// The count at the end of a ramp.
        fullest: u32,
        /// 1 if the grid is a torus.
        wraps: u32,
        ..pad 2
    }
}

impl DensityGrid {
    /// Returns the columns and rows of a flock's grid.
    pub(super) fn size_for(flock: &FlockSettings, units: &Units) -> IVec2 {
        (units.arena.size / flock.perception_radius).round().clamp(DVec2::ONE, DVec2::splat(MAX_SIDE)).as_ivec2()
    }

    pub(super) fn new(flock: &FlockSettings, units: &Units) -> Self {
        let cells = Self::size_for(flock, units);
        let per_unit = cells.as_dvec2() * f64::from(1 << DENSITY_BITS) / units.size.as_dvec2();
        let cell_area = (units.arena.size / cells.as_dvec2()).element_product();
        let per_agent = f64::from(1 << (2 * DENSITY_BITS - DEPOSIT_SHIFT));
        let even_count = per_agent * f64::from(units.capacity) * cell_area / flock.bounds.area();
        let fullest = (even_count * flock.density_range).round().clamp(1.0, f64::from(1 << 30));
        Self {
            to_cell_x: Factor::new(per_unit.x),
            to_cell_y: Factor::new(per_unit.y),
            to_share: Factor::new(f64::from(ONE) / fullest),
            cells,
            fullest: fullest as u32,
            wraps: units.grid.wraps,
            _pad: [0; 2],
        }
    }

    /// Returns the index of each of the four cells round `position`, with its weight. The weights add up to
    /// `2^(2 * DENSITY_BITS)`.
    #[inline(always)]
    fn nearest_cells(&self, position: IVec2) -> [(usize, u32); 4] {
        let whole = 1 << DENSITY_BITS;
        let at = UVec2::new(self.to_cell_x.scale(position.x as u32), self.to_cell_y.scale(position.y as u32));
        let from_middles = at.as_ivec2() - whole / 2;
        [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|corner| {
            let cell = (from_middles >> DENSITY_BITS) + corner;
            let laps = IVec2::from(cell.cmplt(IVec2::ZERO)) - IVec2::from(cell.cmpge(self.cells));
            let cell = (cell + laps * self.cells * self.wraps as i32).clamp(IVec2::ZERO, self.cells - 1);
            let part = from_middles & (whole - 1);
            let weights = IVec2::select(corner.cmpeq(IVec2::ZERO), whole - part, part);
            ((cell.y * self.cells.x + cell.x) as usize, weights.element_product() as u32)
        })
    }

    /// Returns the count of each cell; none if the grid is not in use.
    pub(super) fn count(&self, bodies: &[Body]) -> Vec<u32> {
        let mut counts = vec![0u32; self.cells.element_product() as usize];
        if counts.is_empty() {
            return counts;
        }
        for (cell, weight) in bodies.iter().flat_map(|body| self.nearest_cells(body.position)) {
            counts[cell] = counts[cell].wrapping_add((weight + (1 << (DEPOSIT_SHIFT - 1))) >> DEPOSIT_SHIFT);
        }
        counts
    }

    /// Returns the density at `position`, as a Q15 share of the flock's `density_range`.
    #[inline(always)]
    pub(super) fn share_at(&self, counts: &[u32], position: IVec2) -> i32 {
        let term = |(cell, weight): (usize, u32)| self.to_share.scale(counts[cell].min(self.fullest)) * weight;
        (self.nearest_cells(position).into_iter().map(term).sum::<u32>() >> (2 * DENSITY_BITS)) as i32
    }
}
