//! Fields whose steps do not all cost the same, and those that measure straight lines. Twin of `weigh.wgsl` and
//! `weighted.wgsl` in `shaders/routes/`.
//!
//! A straight field solves the eikonal equation with the upwind scheme of the fast marching method. Each cell's distance
//! rises with its neighbours' and exceeds those that it comes from, so there is one answer, in any order of work.

use glam::IVec2;

use crate::error::Result;
use crate::land::{BLOCKED, DIAGONAL, FieldLayout, STEP, UNREACHED};
use crate::record::{Reader, Writer};

/// What a step costs extra at a wall's face, in a field that keeps clear of walls. It falls to nothing at the clearance.
pub(super) const WALL_COST: u32 = 8 * STEP;
/// The longest distance that a weighted field keeps. Two of them and a step add up to under 2^32.
pub(super) const MAX_WEIGHTED_DISTANCE: u32 = 1 << 30;

/// How a field's steps are weighed.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Weighting {
    /// Whether distances are along straight lines at any angle, and not from cell to cell.
    pub straight: bool,
    /// How many cells from a wall a step costs extra.
    pub clearance: u32,
    /// The cost of a step on each cell of the grid, row by row, which is at least [`STEP`]. It is empty if all have that.
    pub ground: Vec<u32>,
}

impl Weighting {
    pub(super) fn save(&self, to: &mut Writer) {
        to.put(&u32::from(self.straight)).put(&self.clearance).list(&self.ground);
    }

    pub(super) fn restore(from: &mut Reader) -> Result<Self> {
        Ok(Self { straight: from.get::<u32>()? != 0, clearance: from.get()?, ground: from.list()? })
    }

    /// Returns the cost of a step on each cell of the grid. `initial` is [`BLOCKED`] for each that is solid.
    pub(super) fn step_costs(&self, layout: &FieldLayout, initial: &[u32]) -> Vec<u32> {
        let grid = layout.grid;
        let clearance = self.clearance;
        let cells = || (0..grid.y).flat_map(|y| (0..grid.x).map(move |x| IVec2::new(x, y)));
        // Returns the least of `term(index)` plus the squared distance to that cell, along one axis.
        let least_along = |cell: IVec2, axis: IVec2, term: &dyn Fn(usize) -> u32| {
            let mut least = clearance * clearance;
            for offset in 1 - clearance as i32..clearance as i32 {
                let at = layout.wrapped(cell + axis * offset);
                if at.as_uvec2().cmplt(grid.as_uvec2()).all() {
                    least = least.min(term((at.y * grid.x + at.x) as usize) + (offset * offset) as u32);
                }
            }
            least
        };
        let to_solid = |index: usize| if initial[index] == BLOCKED { 0 } else { clearance * clearance };
        let in_rows: Vec<u32> = cells().map(|cell| least_along(cell, IVec2::X, &to_solid)).collect();
        let cost = |(index, cell): (usize, IVec2)| {
            let squared_gap = least_along(cell, IVec2::Y, &|index| in_rows[index]);
            let extra = WALL_COST * (clearance * clearance - squared_gap) / (clearance * clearance).max(1);
            self.ground.get(index).copied().unwrap_or(STEP) + extra
        };
        cells().enumerate().map(cost).collect()
    }
}

/// Returns the distance of a cell on which a step costs `step`, from the lower of its two neighbours' in the row and the
/// lower of those in the column.
pub(super) fn straight_distance(in_row: u32, in_column: u32, step: u32) -> u32 {
    let low = in_row.min(in_column).min(MAX_WEIGHTED_DISTANCE);
    let high = in_row.max(in_column).min(MAX_WEIGHTED_DISTANCE + step);
    let gap = high - low;
    if gap >= step {
        return low + step;
    }
    (low + high + (2 * step * step - gap * gap).isqrt()).div_ceil(2).max(high + 1)
}

/// Returns the same in a field that goes from cell to cell, from the least distance `beside` it and at a `corner`.
pub(super) fn stepped_distance(beside: u32, corner: u32, step: u32) -> u32 {
    (beside.min(MAX_WEIGHTED_DISTANCE) + step).min(corner.min(MAX_WEIGHTED_DISTANCE) + step * DIAGONAL / STEP)
}

/// Returns `distance`, or [`UNREACHED`] if it is over `limit`.
pub(super) fn within(distance: u32, limit: u32) -> u32 {
    if distance <= limit { distance } else { UNREACHED }
}
