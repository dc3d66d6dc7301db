//! Walls that cut a grid into rooms, with a doorway in each.

use glam::UVec2;

use crate::math::{Key, random};

/// The cells of the walls. Each room has its own along its top and its left. A grid with edges has no doorway in them.
pub(super) fn walls(grid: UVec2, room: UVec2, doorway: u32, wraps: bool, key: Key) -> Vec<UVec2> {
    let corners = (0..grid.y)
        .step_by(room.y as usize)
        .flat_map(|y| (0..grid.x).step_by(room.x as usize).map(move |x| UVec2::new(x, y)));
    let mut cells = Vec::new();
    for corner in corners {
        for (axis, along) in UVec2::AXES.into_iter().enumerate() {
            let length = room[axis].min(grid[axis] - corner[axis]);
            let width = if wraps || corner[1 - axis] > 0 { doorway.min(length - 1) } else { 0 };
            // Clear of both corners, where there is room.
            let slack = length - 1 - width;
            let margin = (slack / 2).min(2);
            let first =
                1 + margin + random(key, 2 * (corner.y * grid.x + corner.x) + axis as u32) % (slack - 2 * margin + 1);
            cells.extend(
                (0..length).filter(|step| !(first..first + width).contains(step)).map(|step| corner + along * step),
            );
        }
    }
    cells
}
