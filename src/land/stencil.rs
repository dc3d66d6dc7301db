//! Rasterising a shape into runs of cells. This is done on the host, whichever device uses the result.

use std::ops::Range;

use glam::{DVec2, IVec2, UVec2};

use crate::scene::{Edges, Resolved, Shape};

/// The cells that a shape covers, run-length encoded. A row has at most one run, unless the shape is a mask.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stencil {
    /// Each run is (row, first column, length, 0), as a GPU reads it. On a torus a run may go on past the last column,
    /// into the first.
    pub runs: Vec<[u32; 4]>,
}

/// A disc, line or rectangle, adjusted to cover at least one cell's centre. Lengths are in points.
struct Region {
    /// One end of a capsule's segment, or a box's least corner.
    from: DVec2,
    /// The other end, or the greatest corner.
    to: DVec2,
    /// How far a capsule reaches from its segment.
    radius: f64,
    is_box: bool,
}

/// Returns the centre of the cell at a column and row, in points. `cell` is a cell's size.
fn centre_of(at: DVec2, cell: DVec2) -> DVec2 {
    (at + 0.5) * cell
}

impl Region {
    fn capsule(from: DVec2, to: DVec2, radius: f64) -> Self {
        Self { from, to, radius, is_box: false }
    }

    /// Makes a disc. One too small to reach the centre of its own cell becomes that cell.
    fn disc([x, y, radius]: [f64; 3], cell: DVec2) -> Self {
        let middle = DVec2::new(x, y);
        let own_centre = centre_of((middle / cell).floor(), cell);
        if own_centre.distance(middle) >= radius {
            Self::capsule(own_centre, own_centre, 0.0)
        } else {
            Self::capsule(middle, middle, radius)
        }
    }

    /// Makes a line at least a cell wide, so that it has no gaps. A very short one is at least a cell's diagonal wide.
    fn line([x, y, x2, y2, width]: [f64; 5], cell: DVec2) -> Self {
        let from = DVec2::new(x, y);
        let to = DVec2::new(x2, y2);
        let least_width = if from.distance(to) < cell.length() { cell.length() } else { cell.max_element() };
        Self::capsule(from, to, width.max(least_width) / 2.0)
    }

    /// Makes a rectangle. On an axis where it holds no cell's centre, it takes the cell that its corner is in.
    fn rect([x, y, width, height]: [f64; 4], cell: DVec2) -> Self {
        let corner = DVec2::new(x, y) / cell;
        let first = (corner - 0.5).ceil();
        let last = (DVec2::new(x + width, y + height) / cell - 0.5).ceil() - 1.0;
        let too_thin = last.cmplt(first);
        let [from, to] = [first, last].map(|end| centre_of(DVec2::select(too_thin, corner.floor(), end), cell));
        Self { from, to, radius: 0.0, is_box: true }
    }

    /// Returns whether the region holds `point`, which is the centre of a cell that its bounding box touches.
    fn covers(&self, point: DVec2) -> bool {
        if self.is_box {
            return true;
        }
        let offset = point - self.from;
        let along = self.to - self.from;
        let share =
            if along == DVec2::ZERO { 0.0 } else { (offset.dot(along) / along.length_squared()).clamp(0.0, 1.0) };
        (offset - along * share).length_squared() <= self.radius * self.radius
    }
}

/// Returns the cells from `low` to `high`, inclusive, on an axis of `side` cells.
///
/// On a torus the range may run past either edge. One that is longer than the torus, or far from it, is clipped
/// instead of wrapped.
fn cells_between(low: f64, high: f64, side: i32, wraps: bool) -> Range<i32> {
    let side = f64::from(side);
    if wraps && high - low < side && low >= -side && high < 2.0 * side {
        low as i32..high as i32 + 1
    } else {
        low.clamp(0.0, side) as i32..(high + 1.0).clamp(0.0, side) as i32
    }
}

impl Stencil {
    /// Finds the cells whose centres `shape` covers, on a grid of `cells` over the scene's world.
    pub(crate) fn new(shape: &Shape, scene: &Resolved, cells: UVec2) -> Self {
        let world = scene.world.size.xy;
        let cell = world / cells.as_dvec2();
        let region = match *shape {
            Shape::Mask(ref name) => {
                let stencil = scene.mask(name).map(|mask| Self::of_cover(&mask.cover(world, cells), cells.x));
                return stencil.unwrap_or_default();
            }
            Shape::Disc(numbers) => Region::disc(numbers, cell),
            Shape::Line(numbers) => Region::line(numbers, cell),
            Shape::Rect(numbers) => Region::rect(numbers, cell),
        };
        Self::of_region(&region, cell, cells.as_ivec2(), scene.world.edges == Edges::Wrap)
    }

    /// Encodes a flag for each cell, in rows of `columns`.
    pub(crate) fn of_cover(cover: &[bool], columns: u32) -> Self {
        let mut runs = Vec::new();
        for (row, y) in cover.chunks(columns as usize).zip(0..) {
            let mut x = 0;
            for run in row.chunk_by(|a, b| a == b) {
                if run[0] {
                    runs.push([y, x, run.len() as u32, 0]);
                }
                x += run.len() as u32;
            }
        }
        Self { runs }
    }

    /// Scans the region's bounding box. A region is convex, so each row's run is from its first cell to its last.
    fn of_region(region: &Region, cell: DVec2, grid: IVec2, wraps: bool) -> Self {
        let low = ((region.from.min(region.to) - region.radius) / cell).floor();
        let high = ((region.from.max(region.to) + region.radius) / cell).floor();
        let columns = cells_between(low.x, high.x, grid.x, wraps);
        let rows = cells_between(low.y, high.y, grid.y, wraps);
        let run_in = |y: i32| {
            let is_covered = |&x: &i32| region.covers(centre_of(IVec2::new(x, y).as_dvec2(), cell));
            let first = columns.clone().find(is_covered)?;
            let last = columns.clone().rfind(is_covered)?;
            Some([y.rem_euclid(grid.y), first.rem_euclid(grid.x), last + 1 - first, 0].map(|word| word as u32))
        };
        Self { runs: rows.filter_map(run_in).collect() }
    }

    /// Returns each covered cell, wrapped into a grid of so many `columns`.
    pub(crate) fn cells(&self, columns: u32) -> impl Iterator<Item = UVec2> {
        self.runs
            .iter()
            .flat_map(move |&[y, first, length, _]| (first..first + length).map(move |x| UVec2::new(x % columns, y)))
    }

    /// Returns the number of covered cells.
    pub(crate) fn area(&self) -> u32 {
        self.lengths().sum()
    }

    /// Returns the length of the longest run, or 0 if there is none.
    pub(crate) fn longest(&self) -> u32 {
        self.lengths().max().unwrap_or(0)
    }

    fn lengths(&self) -> impl Iterator<Item = u32> {
        self.runs.iter().map(|&[_, _, length, _]| length)
    }
}
