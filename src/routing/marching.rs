//! Weighted fields on the CPU device: the fast marching method, which is Dijkstra's algorithm with a heap.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::IVec2;

use super::table::Job;
use super::weighting::{Weighting, stepped_distance, straight_distance, within};
use crate::land::{BLOCKED, FieldLayout, UNREACHED};

const SIDES: [IVec2; 4] = [IVec2::NEG_X, IVec2::X, IVec2::NEG_Y, IVec2::Y];
const CORNERS: [IVec2; 4] = [IVec2::NEG_ONE, IVec2::new(1, -1), IVec2::new(-1, 1), IVec2::ONE];

/// One field's window of distances, while it is being solved.
struct Window<'a> {
    layout: &'a FieldLayout,
    distances: &'a mut [u32],
}

impl Window<'_> {
    /// Returns a cell in the window or next to it, wrapped along any axis on which the window spans a whole torus.
    fn wrapped(&self, at: IVec2) -> IVec2 {
        IVec2::select(self.layout.extent.cmpeq(self.layout.grid), self.layout.wrapped(at), at)
    }

    fn index_of(&self, at: IVec2) -> usize {
        (at.y * self.layout.extent.x + at.x) as usize
    }

    /// Returns the distance so far of a cell in the window or next to it. What is outside counts as blocked.
    fn distance(&self, at: IVec2) -> u32 {
        let at = self.wrapped(at);
        let is_inside = at.as_uvec2().cmplt(self.layout.extent.as_uvec2()).all();
        if is_inside { self.distances[self.index_of(at)] } else { BLOCKED }
    }

    /// Returns the least distance at a corner of the cell `at`. A diagonal step may not cut a blocked corner.
    fn least_at_corner(&self, at: IVec2) -> u32 {
        let is_open =
            |offset: &IVec2| self.distance(at + offset.with_y(0)).max(self.distance(at + offset.with_x(0))) != BLOCKED;
        CORNERS.into_iter().filter(is_open).map(|offset| self.distance(at + offset)).min().unwrap_or(UNREACHED)
    }
}

/// Solves one window, whose `distances` start as unreached or blocked. `initial` has the same for the whole grid.
pub(super) fn march(layout: &FieldLayout, job: &Job, weighting: &Weighting, initial: &[u32], distances: &mut [u32]) {
    let step_costs = weighting.step_costs(layout, initial);
    let has_diagonals = job.spec.diagonals && !weighting.straight;
    let corners = if has_diagonals { &CORNERS[..] } else { &[] };
    let window = Window { layout, distances };
    let mut front = BinaryHeap::new();
    for seed in job.seeds(layout) {
        if window.distance(seed) != BLOCKED {
            window.distances[window.index_of(seed)] = 0;
            front.push(Reverse((0, seed.to_array())));
        }
    }
    while let Some(Reverse((distance, cell))) = front.pop() {
        // A shorter path may have reached the cell since it was queued.
        if window.distance(cell.into()) != distance {
            continue;
        }
        for &offset in SIDES.iter().chain(corners) {
            let at = window.wrapped(IVec2::from(cell) + offset);
            let known = window.distance(at);
            if known == BLOCKED || known <= distance {
                continue;
            }
            let in_grid = layout.wrapped(at + job.corner);
            let step = step_costs[(in_grid.y * layout.grid.x + in_grid.x) as usize];
            let [left, right, above, below] = SIDES.map(|side| window.distance(at + side));
            let found = if weighting.straight {
                straight_distance(left.min(right), above.min(below), step)
            } else {
                let corner = if has_diagonals { window.least_at_corner(at) } else { UNREACHED };
                stepped_distance(left.min(right).min(above).min(below), corner, step)
            };
            if within(found, job.spec.limit) < known {
                window.distances[window.index_of(at)] = found;
                front.push(Reverse((found, at.to_array())));
            }
        }
    }
}
