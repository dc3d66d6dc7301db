//! A ground of any smooth gradient: the colours that a flood fill reaches from the edge, continued under the figure.

use glam::{DVec2, DVec3, UVec2};

use super::Picture;

/// The nodes along each side of the grid on which a backdrop is known.
const NODES: u32 = 64;
/// Between two nodes, a gradient changes by no more than this in any channel. The edge of a figure changes by more.
const SMOOTH: f64 = 16.0;
/// Enough rounds of averaging to carry colour across half of the grid.
const ROUNDS: u32 = 400;

pub(super) struct Backdrop {
    /// From pixels to nodes.
    scale: DVec2,
    /// Row by row.
    colors: Vec<DVec3>,
}

fn index_of(node: UVec2) -> usize {
    (node.y * NODES + node.x) as usize
}

fn nodes() -> impl Iterator<Item = UVec2> {
    (0..NODES).flat_map(|y| (0..NODES).map(move |x| UVec2::new(x, y)))
}

/// At an edge of the grid, a node is its own neighbour.
fn neighbours(node: UVec2) -> [UVec2; 4] {
    [node.saturating_sub(UVec2::X), node.saturating_sub(UVec2::Y), node + UVec2::X, node + UVec2::Y]
        .map(|other| other.min(UVec2::splat(NODES - 1)))
}

impl Backdrop {
    pub(super) fn of(picture: &Picture) -> Self {
        let pixel_of = |node: UVec2| node * (picture.size - 1) / (NODES - 1);
        let mut colors: Vec<DVec3> = nodes().map(|node| picture.rgb_at(pixel_of(node))).collect();
        let mut is_bare = vec![false; colors.len()];
        // The middle of the top edge is opaque even on a tile with round corners.
        let mut reached = vec![UVec2::new(NODES / 2, 0)];
        while let Some(node) = reached.pop() {
            if !picture.is_opaque_at(pixel_of(node)) || std::mem::replace(&mut is_bare[index_of(node)], true) {
                continue;
            }
            let is_alike = |other: &UVec2| colors[index_of(*other)].abs_diff_eq(colors[index_of(node)], SMOOTH);
            reached.extend(neighbours(node).into_iter().filter(is_alike));
        }

        // Under the figure, each node becomes the mean of its neighbours: Gauss-Seidel on Laplace's equation.
        let hidden: Vec<UVec2> = nodes().filter(|&node| !is_bare[index_of(node)]).collect();
        for &node in &hidden {
            colors[index_of(node)] = colors[index_of(node.saturating_sub(UVec2::Y))];
        }
        for _ in 0..ROUNDS {
            for &node in &hidden {
                let sum: DVec3 = neighbours(node).iter().map(|&other| colors[index_of(other)]).sum();
                colors[index_of(node)] = sum / 4.0;
            }
        }
        Self { scale: f64::from(NODES - 1) / (picture.size - 1).max(UVec2::ONE).as_dvec2(), colors }
    }

    pub(super) fn at(&self, pixel: UVec2) -> DVec3 {
        let place = pixel.as_dvec2() * self.scale;
        let corner = place.as_uvec2().min(UVec2::splat(NODES - 2));
        let share = place - corner.as_dvec2();
        let along = |left: UVec2| self.colors[index_of(left)].lerp(self.colors[index_of(left + UVec2::X)], share.x);
        along(corner).lerp(along(corner + UVec2::Y), share.y)
    }
}
