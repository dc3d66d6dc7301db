//! Clipping a polyline to a rectangle, by Liang and Barsky's method.

use glam::DVec2;

use crate::scene::Rect;

/// Returns the shares of the way `from` one point `to` another between which the way is inside `window`, if any is.
fn part_inside(from: DVec2, to: DVec2, window: Rect) -> Option<[f64; 2]> {
    let mut enters: f64 = 0.0;
    let mut leaves: f64 = 1.0;
    for axis in 0..2 {
        let edges = [window.origin[axis], window.origin[axis] + window.size[axis]];
        let travel = to[axis] - from[axis];
        if travel != 0.0 {
            let [first, second] = edges.map(|edge| (edge - from[axis]) / travel);
            enters = enters.max(first.min(second));
            leaves = leaves.min(first.max(second));
        } else if from[axis] < edges[0] || from[axis] > edges[1] {
            return None;
        }
    }
    (enters <= leaves).then_some([enters, leaves])
}

/// Returns the pieces of the polyline through `points` that are inside `window`.
pub(super) fn clipped(points: &[DVec2], window: Rect) -> Vec<Vec<DVec2>> {
    let mut pieces: Vec<Vec<DVec2>> = Vec::new();
    let mut is_pen_down = false;
    for &[from, to] in points.array_windows() {
        let Some([enters, leaves]) = part_inside(from, to, window) else {
            is_pen_down = false;
            continue;
        };
        match pieces.last_mut() {
            Some(piece) if is_pen_down => piece.push(from.lerp(to, leaves)),
            _ => pieces.push(vec![from.lerp(to, enters), from.lerp(to, leaves)]),
        }
        is_pen_down = leaves == 1.0;
    }
    pieces
}
