//! Walls that cut a grid into rooms, with a doorway in each.

use glam::UVec2;

use crate::math::{Key, random};

/// Cells that are kept between a doorway and each corner, where the wall is long enough.
const CORNER_MARGIN: u32 = 2;

/// Returns the cells of the walls that cut `grid` into rooms of size `room`.
///
/// Each room has its own walls along its top and its left, each with a gap `doorway` cells wide at a random place.
/// Unless the grid wraps, the walls along its edges have no doorway.
pub(super) fn walls(grid: UVec2, room: UVec2, doorway: u32, wraps: bool, key: Key) -> Vec<UVec2> {
    let corners = (0..grid.y)
        .step_by(room.y as usize)
        .flat_map(|y| (0..grid.x).step_by(room.x as usize).map(move |x| UVec2::new(x, y)));
    let mut cells = Vec::new();
    for corner in corners {
        for (axis, along) in UVec2::AXES.into_iter().enumerate() {
            let length = room[axis].min(grid[axis] - corner[axis]);
            let has_doorway = wraps || corner[1 - axis] > 0;
            let width = if has_doorway { doorway.min(length - 1) } else { 0 };
            // The wall's first cell is the corner itself, which is never part of the doorway.
            let slack = length - 1 - width;
            let margin = (slack / 2).min(CORNER_MARGIN);
            let wall_index = 2 * (corner.y * grid.x + corner.x) + axis as u32;
            let first = 1 + margin + random(key, wall_index) % (slack - 2 * margin + 1);
            let gap = first..first + width;
            cells.extend((0..length).filter(|step| !gap.contains(step)).map(|step| corner + along * step));
        }
    }
    cells
}
