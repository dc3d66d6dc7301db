//! The cells of a 3D spatial hash, and the table that they are folded onto. Twin of `shaders/hash/grid3.wgsl`.
//!
//! Positions are scaled to *near coordinates*, in which a cell is 4,096 tall and deep. A cell is as wide as that, or a
//! half or a quarter of it. The last cell on each axis takes what is left over.
//!
//! A sky is mostly empty, so a large one is *folded*: the table covers a block of cells, and repeats along each axis.
//! Each repeat is a *lap*. An agent's record holds a *tag* that names its lap, so that agents which share a bucket and
//! are far apart never see each other.

use std::ops::Range;

use glam::{DVec3, IVec3, UVec3};

use super::crowd::sample_slot;
use crate::gpu::uniform;
use crate::math::Factor;

/// The base-2 logarithm of a cell's height and depth, in near coordinates.
pub(crate) const CELL_BITS: u32 = 12;
/// The most candidates that an agent examines one by one: about 400 neighbours at an even density.
pub(crate) const EXACT_LIMIT_3D: u32 = 2048;
/// The bits of a tag for each axis.
pub(crate) const LAP_BITS: u32 = 5;
/// The most cells of full size along an axis. In a larger world, cells are wider than the radius.
const MAX_CELLS_A_SIDE: f64 = 2048.0;
/// The most buckets for each agent, unless the flock is small or the world is vast.
const BUCKETS_AN_AGENT: f64 = 1.4;
/// Any flock may have this many buckets.
const MIN_BUCKETS: f64 = 4096.0;
/// A lap has at least this many cells on each axis.
const MIN_LAP: i32 = 4;
/// The `lap_shift` of an axis that is not folded. No axis has so many cells.
const UNFOLDED: u32 = 16;

uniform! {
    /// A uniform grid over a box, and its table of buckets.
    struct Grid3 {
        /// Cells along each axis.
        cells: IVec3,
        /// How many columns on either side of its own an agent searches: 1, 2 or 4.
        reach: i32,
        /// The size of the box, in near coordinates.
        period: IVec3,
        /// 1 if the box is a torus.
        wraps: u32,
        /// Buckets along each axis.
        table: IVec3,
        /// Buckets in all.
        buckets: u32,
        /// The base-2 logarithm of the cells in a lap, on each axis.
        lap_shift: UVec3,
        /// The base-2 logarithm of a cell's width, in near coordinates.
        column_shift: u32,
        /// From units of position to near coordinates.
        to_near: Factor,
        /// The radius of a search, in near coordinates.
        radius: i32,
        ..pad 1
    }
}

/// Cells of one row that are also next to each other in the table.
pub(crate) struct Run {
    pub buckets: Range<u32>,
    /// What to add to the near coordinates in these cells: zero, or the box's size across the seam of a torus.
    pub seam: IVec3,
    /// The tag of the agents that are really in these cells.
    pub tag: u32,
}

impl Grid3 {
    /// Makes the grid for searches of `radius` among `capacity` agents in a box of `size`. Those lengths are in units
    /// of position. Agents are expected mostly in a part of the box whose proportions are those of `shape`.
    pub(crate) fn new(size: IVec3, shape: DVec3, radius: f64, capacity: u32, wraps: bool) -> Self {
        let radius = radius.min(2.0 * size.as_dvec3().length());
        let side = radius.max(f64::from(size.max_element()) / MAX_CELLS_A_SIDE);
        let to_near = Factor::new(f64::from(1 << CELL_BITS) / side);
        let period = size.map(|length| to_near.scale(length as u32) as i32);
        let cells_at = |reach: i32| ((period * IVec3::new(reach, 1, 1)) >> CELL_BITS).max(IVec3::ONE);
        let max_buckets = (BUCKETS_AN_AGENT * f64::from(capacity)).max(MIN_BUCKETS);
        let fits = |table: IVec3| table.as_dvec3().element_product() <= max_buckets;
        // A folded table has half cells, which cover twice the sky of quarter cells for a tenth more candidates.
        let folded_reach = cells_at(2).x.min(2);
        // A search goes at most once round a torus, so it cannot reach over more columns than there are.
        let suits = |&reach: &i32| reach <= cells_at(reach).x && fits(cells_at(reach));
        let reach = [4, 2, 1].into_iter().find(suits).unwrap_or(folded_reach);
        let cells = cells_at(reach);

        let mut table = cells;
        let mut lap_shift = UVec3::splat(UNFOLDED);
        while !fits(table) {
            let shorter_lap = |axis: usize| (table[axis] as u32).next_power_of_two() as i32 / 2;
            let can_fold = |&axis: &usize| shorter_lap(axis) >= MIN_LAP && shorter_lap(axis) << LAP_BITS >= cells[axis];
            let coverage = table.as_dvec3() / (shape * DVec3::new(reach.into(), 1.0, 1.0));
            let Some(axis) = (0..3).filter(can_fold).max_by(|&a, &b| coverage[a].total_cmp(&coverage[b])) else {
                break;
            };
            table[axis] = shorter_lap(axis);
            lap_shift[axis] = table[axis].ilog2();
        }
        Self {
            cells,
            reach,
            period,
            wraps: wraps.into(),
            table,
            buckets: table.element_product() as u32,
            lap_shift,
            column_shift: CELL_BITS - reach.ilog2(),
            to_near,
            radius: (radius / side * f64::from(1 << CELL_BITS)).round().max(1.0) as i32,
            _pad: [0],
        }
    }

    /// Returns how many counters a sort on a GPU needs: one a bucket, one for the total, and one for each cell that
    /// could be sampled.
    pub(crate) fn counters(&self, capacity: u32) -> u32 {
        self.buckets + 1 + sample_slot(capacity) + 1
    }

    #[inline(always)]
    pub(crate) fn near_of(&self, position: IVec3) -> IVec3 {
        let scale = |at: i32| self.to_near.scale(at as u32) as i32;
        IVec3::new(scale(position.x), scale(position.y), scale(position.z))
    }

    #[inline(always)]
    pub(crate) fn cell_of(&self, near: IVec3) -> IVec3 {
        IVec3::new(near.x >> self.column_shift, near.y >> CELL_BITS, near.z >> CELL_BITS).min(self.cells - 1)
    }

    /// Returns where a cell is in its lap.
    #[inline(always)]
    fn in_lap(&self, cell: IVec3) -> IVec3 {
        cell & ((IVec3::ONE << self.lap_shift) - 1)
    }

    #[inline(always)]
    pub(crate) fn bucket_of(&self, cell: IVec3) -> u32 {
        let at = self.in_lap(cell);
        ((at.z * self.table.y + at.y) * self.table.x + at.x) as u32
    }

    #[inline(always)]
    pub(crate) fn tag_of(&self, cell: IVec3) -> u32 {
        let lap = cell >> self.lap_shift;
        (lap.x | lap.y << LAP_BITS | lap.z << (2 * LAP_BITS)) as u32
    }

    /// Returns the run of at most `most` cells that starts at `place`, which on a torus may be outside the grid.
    #[inline(always)]
    fn run_at(&self, place: IVec3, most: i32) -> Run {
        let turns = IVec3::from(place.cmpge(self.cells)) - IVec3::from(place.cmplt(IVec3::ZERO));
        let cell = place - turns * self.cells;
        let length = most.min(self.cells.x - cell.x).min(self.table.x - self.in_lap(cell).x);
        let first = self.bucket_of(cell);
        Run { buckets: first..first + length as u32, seam: turns * self.period, tag: self.tag_of(cell) }
    }

    /// Calls `visit` with runs of at most `most` cells. They are all that must be searched from `cell`, and from the
    /// cells after it in its row up to `last_column`.
    #[inline(always)]
    pub(crate) fn runs(&self, cell: IVec3, last_column: i32, most: i32, mut visit: impl FnMut(Run)) {
        let reach = IVec3::new(self.reach, 1, 1);
        let mut first = cell - reach;
        let mut last = cell.with_x(last_column) + reach;
        if self.wraps == 0 {
            first = first.max(IVec3::ZERO);
            last = last.min(self.cells - 1);
        }
        for z in first.z..last.z + 1 {
            for y in first.y..last.y + 1 {
                let mut x = first.x;
                while x <= last.x {
                    let run = self.run_at(IVec3::new(x, y, z), most.min(last.x + 1 - x));
                    x += run.buckets.len() as i32;
                    visit(run);
                }
            }
        }
    }
}
