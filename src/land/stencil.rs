//! The cells that a shape covers, found on the host for every device.

use glam::{DVec2, IVec2, UVec2};

use crate::scene::{Edges, Resolved, Shape};

/// Runs of cells: one in each row, unless it is of a mask.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stencil {
    /// (row, first column, length, 0). On a torus a run may go on past the last column, into the first.
    pub runs: Vec<[u32; 4]>,
}

impl Stencil {
    fn of_cover(cover: &[bool], columns: u32) -> Self {
        let mut runs = Vec::new();
        for (row, y) in cover.chunks(columns as usize).zip(0..) {
            let mut x = 0;
            for run in row.chunk_by(|a, b| a == b) {
                runs.extend(run[0].then_some([y, x, run.len() as u32, 0]));
                x += run.len() as u32;
            }
        }
        Self { runs }
    }

    /// On a grid of `cells` over the scene's world.
    pub(crate) fn new(shape: &Shape, scene: &Resolved, cells: UVec2) -> Self {
        let (world, wraps) = (scene.world.size, scene.world.edges == Edges::Wrap);
        let (cell, grid) = (world / cells.as_dvec2(), cells.as_ivec2());
        let centre = |at: DVec2| (at + 0.5) * cell;
        let own_cell = |point: DVec2| centre((point / cell).floor());
        // Every shape is the points within `radius` of a segment or a box.
        let (from, to, radius, boxed) = match *shape {
            Shape::Mask(ref name) => {
                return scene
                    .mask(name)
                    .map(|mask| Self::of_cover(&mask.cover(world, cells), cells.x))
                    .unwrap_or_default();
            }
            Shape::Disc([x, y, radius]) if own_cell(DVec2::new(x, y)).distance(DVec2::new(x, y)) >= radius => {
                (own_cell(DVec2::new(x, y)), own_cell(DVec2::new(x, y)), 0.0, false)
            }
            Shape::Disc([x, y, radius]) => (DVec2::new(x, y), DVec2::new(x, y), radius, false),
            Shape::Line([x, y, x2, y2, width]) => {
                let (from, to) = (DVec2::new(x, y), DVec2::new(x2, y2));
                let least = if from.distance(to) < cell.length() { cell.length() } else { cell.max_element() };
                (from, to, width.max(least) / 2.0, false)
            }
            Shape::Rect([x, y, width, height]) => {
                let first = (DVec2::new(x, y) / cell - 0.5).ceil();
                let last = (DVec2::new(x + width, y + height) / cell - 0.5).ceil() - 1.0;
                let [first, last] =
                    [first, last].map(|end| DVec2::select(last.cmplt(first), (DVec2::new(x, y) / cell).floor(), end));
                (centre(first), centre(last), 0.0, true)
            }
        };
        let covers = |x: i32, y: i32| {
            let (at, along) = (centre(IVec2::new(x, y).as_dvec2()) - from, to - from);
            let share =
                if along == DVec2::ZERO { 0.0 } else { (at.dot(along) / along.length_squared()).clamp(0.0, 1.0) };
            boxed || (at - along * share).length_squared() <= radius * radius
        };
        let (low, high) = (((from.min(to) - radius) / cell).floor(), ((from.max(to) + radius) / cell).floor());
        // A shape that is longer than the torus, or far from it, is clipped instead of wrapped.
        let range = |axis: usize| {
            let side = f64::from(grid[axis]);
            let laps = wraps && high[axis] - low[axis] < side && low[axis] >= -side && high[axis] < 2.0 * side;
            if laps {
                low[axis] as i32..high[axis] as i32 + 1
            } else {
                low[axis].clamp(0.0, side) as i32..(high[axis] + 1.0).clamp(0.0, side) as i32
            }
        };
        let run = |y: i32| {
            let (first, last) = (range(0).find(|&x| covers(x, y))?, range(0).rfind(|&x| covers(x, y))?);
            Some([y.rem_euclid(grid.y), first.rem_euclid(grid.x), last + 1 - first, 0].map(|word| word as u32))
        };
        Self { runs: range(1).filter_map(run).collect() }
    }

    pub(crate) fn cells(&self, columns: u32) -> impl Iterator<Item = UVec2> {
        self.runs
            .iter()
            .flat_map(move |&[y, first, length, _]| (first..first + length).map(move |x| UVec2::new(x % columns, y)))
    }

    pub(crate) fn area(&self) -> u32 {
        self.runs.iter().map(|run| run[2]).sum()
    }

    pub(crate) fn longest(&self) -> u32 {
        self.runs.iter().map(|run| run[2]).max().unwrap_or(0)
    }
}
