//! The boids' neighbour search: sums over the agents that one agent sees. Twin of `shaders/flock/neighbours.wgsl`.
//!
//! The flock is sorted into the cells of a spatial hash [`Grid`]. An agent's *candidates* are the agents in the cells
//! round it, and its *neighbours* are the candidates within its radius and view. An agent with too many candidates is
//! in a *crowd*, and sees a weighted sample of each cell: see [`crate::hash::crowd`].

use std::ops::Range;

use glam::IVec2;

use super::body::{Body, halves, pack_halves};
use super::params::SteerParams;
use crate::hash::crowd::{HEADROOM, LARGEST_SAMPLE, in_sample, level_of, sample_slot};
use crate::hash::{Buckets, Grid};
use crate::math::{rotate, round_shift, round_shift2};

/// A neighbour record: the part of an agent that others read.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct NeighbourRecord {
    /// In the grid's near coordinates.
    pub position: IVec2,
    /// The low 16 bits of each coordinate of `position`, with x in the low half.
    pub wrapped: u32,
    /// The coarse velocity: two `i16`.
    pub coarse: u32,
}

impl NeighbourRecord {
    #[inline(always)]
    pub(super) fn of(grid: &Grid, body: &Body) -> Self {
        let position = grid.near_of(body.position);
        Self { position, wrapped: pack_halves(position), coarse: body.coarse }
    }
}

/// Sums over one agent's neighbours, of which there are at most 1,024.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct NeighbourSums {
    /// For cohesion: the sum of the offsets to the neighbours, in near coordinates. It is under 2^22.
    pub offset: IVec2,
    /// For alignment: the sum of their coarse velocities. It is under 2^25.
    pub velocity: IVec2,
    /// For separation: the sum of the weighted offsets away from them. It is under 2^31, even with `coincident` pushes
    /// of `Falloff::peak` added.
    pub push: IVec2,
    /// How many neighbours are on exactly the agent's point.
    pub coincident: i32,
}

impl NeighbourSums {
    /// Subtracts the agent's own term from the sums, which is cheaper than skipping it in the loop.
    #[inline(always)]
    pub(super) fn remove_self(&mut self, me: &NeighbourRecord) {
        self.velocity -= halves(me.coarse);
        self.coincident -= 1;
    }

    /// Adds the sums of one cell of a crowd, weighted by `2^(HEADROOM - shift)`.
    #[inline(always)]
    pub(super) fn add_cell(&mut self, cell: &Self, shift: u32) {
        self.offset += round_shift2(cell.offset << HEADROOM, shift);
        self.velocity += round_shift2(cell.velocity << HEADROOM, shift);
        self.push += round_shift2(cell.push << HEADROOM, shift);
        self.coincident += round_shift(cell.coincident << HEADROOM, shift);
    }
}

/// Returns the inward normals of the two edges of the view of an agent with this Q15 `heading`.
#[inline(always)]
pub(super) fn view_of(steering: &SteerParams, heading: IVec2) -> [IVec2; 2] {
    [rotate(heading, steering.view_edge), rotate(heading, IVec2::new(steering.view_edge.x, -steering.view_edge.y))]
}

/// Returns whether `offset` is inside either edge of a wide view, or inside both edges of a narrow one.
fn in_view(steering: &SteerParams, view: [IVec2; 2], offset: IVec2) -> bool {
    let [left, right] = view.map(|normal| normal.dot(offset));
    // Only the sign bits matter: a negative dot product is outside its edge.
    (left & right) | ((left | right) & steering.narrow_view) >= 0
}

/// Adds to `sums` those of `others` that an agent at `from`, in near coordinates, can see.
fn see(steering: &SteerParams, view: [IVec2; 2], from: IVec2, others: &[NeighbourRecord], sums: &mut NeighbourSums) {
    for other in others {
        let offset = other.position - from;
        if steering.grid.in_range(offset) && in_view(steering, view, offset) {
            sums.offset += offset;
            sums.velocity += halves(other.coarse);
            sums.push -= offset * steering.falloff.weight_at(offset.length_squared());
            sums.coincident += i32::from(offset == IVec2::ZERO);
        }
    }
}

/// Counters for one tick's neighbour search.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Census {
    /// Candidates whose distance was tested. Each agent is one of its own candidates.
    pub checks: u64,
    /// Agents that saw only a sample of their neighbours.
    pub crowded: u64,
}

impl std::iter::Sum for Census {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |a, b| Self { checks: a.checks + b.checks, crowded: a.crowded + b.crowded })
    }
}

/// A flock's neighbour records on the host, sorted by cell.
pub(super) struct SortedFlock {
    pub buckets: Buckets,
    pub near: Vec<NeighbourRecord>,
    /// The samples of all the sampled cells, one after another.
    samples: Vec<NeighbourRecord>,
    /// Where each cell's sample is in `samples`, indexed by [`sample_slot`].
    sample_spans: Vec<Range<u32>>,
}

/// What an agent in a crowd sees of one cell.
pub(super) struct CellSample<'a> {
    pub bucket: u32,
    /// What to add to the near coordinates in this cell: zero, or the world's size across the seam of a torus.
    pub seam: IVec2,
    /// One in `2^level` of the cell's agents is in the sample.
    pub level: u32,
    pub seen: &'a [NeighbourRecord],
}

impl CellSample<'_> {
    /// Returns whether the agent `id`, which is in `own_bucket`, meets itself in this sample.
    #[inline(always)]
    pub(super) fn contains(&self, steering: &SteerParams, own_bucket: u32, id: u32) -> bool {
        self.bucket == own_bucket && self.seam == IVec2::ZERO && in_sample(steering.sample_key, id, self.level)
    }
}

impl SortedFlock {
    pub(super) fn new(capacity: usize, grid: &Grid) -> Self {
        Self {
            buckets: Buckets::new(capacity, grid.buckets),
            near: vec![NeighbourRecord::default(); capacity],
            samples: Vec::with_capacity(capacity),
            sample_spans: vec![0..0; sample_slot(capacity as u32) as usize + 1],
        }
    }

    /// Picks the sample of each full cell, unless no agent can be in a crowd. `bodies` are in cell order.
    pub(super) fn pick_samples(&mut self, steering: &SteerParams, bodies: &[Body]) {
        self.samples.clear();
        let cells_searched = 3 * (2 * steering.grid.reach as u64 + 1);
        if u64::from(self.buckets.largest()) * cells_searched <= steering.grid.exact_limit.into() {
            return;
        }
        for bucket in 0..steering.grid.buckets {
            let span = self.buckets.span(bucket..bucket + 1);
            let level = level_of(span.len() as u32);
            if level > 0 {
                let first = self.samples.len() as u32;
                let agents = bodies[span.clone()].iter().zip(&self.near[span.clone()]);
                let picked = agents.filter(|(body, _)| in_sample(steering.sample_key, body.id, level));
                self.samples.extend(picked.map(|(_, near)| near));
                self.sample_spans[sample_slot(span.start as u32) as usize] = first..self.samples.len() as u32;
            }
        }
    }

    /// Counts the agents in all the cells that agents in `columns` of `row` must search.
    #[inline(always)]
    pub(super) fn candidates(&self, grid: &Grid, row: i32, columns: std::ops::RangeInclusive<i32>) -> u32 {
        let mut total = 0;
        grid.strips(
            row,
            columns,
            #[inline(always)]
            |run, _| total += self.buckets.span(run).len() as u32,
        );
        total
    }

    /// Calls `visit` with what an agent in a crowd at `cell` sees of each cell round it.
    #[inline(always)]
    pub(super) fn cell_samples(&self, grid: &Grid, cell: IVec2, mut visit: impl FnMut(CellSample)) {
        grid.strips(
            cell.y,
            cell.x..=cell.x,
            #[inline(always)]
            |run, seam| {
                for bucket in run {
                    let span = self.buckets.span(bucket..bucket + 1);
                    let level = level_of(span.len() as u32);
                    let sample = &self.sample_spans[sample_slot(span.start as u32) as usize];
                    let seen = if level == 0 {
                        &self.near[span]
                    } else {
                        &self.samples[sample.start as usize..sample.end as usize]
                    };
                    if (1..=LARGEST_SAMPLE as usize).contains(&seen.len()) {
                        visit(CellSample { bucket, seam, level, seen });
                    }
                }
            },
        );
    }

    /// Returns the sums over one agent's neighbours. This scalar code is the oracle for `lanes.rs`, and for the audit.
    pub(super) fn look_around(
        &self,
        steering: &SteerParams,
        me: &NeighbourRecord,
        id: u32,
        heading: IVec2,
    ) -> NeighbourSums {
        let grid = &steering.grid;
        let view = view_of(steering, heading);
        let mut sums = NeighbourSums::default();
        let cell = grid.cell_of(me.position);
        let total = self.candidates(grid, cell.y, cell.x..=cell.x);
        if total <= grid.exact_limit {
            grid.strips(cell.y, cell.x..=cell.x, |run, seam| {
                see(steering, view, me.position - seam, &self.near[self.buckets.span(run)], &mut sums);
            });
            sums.remove_self(me);
        } else {
            self.cell_samples(grid, cell, |sample| {
                let mut part = NeighbourSums::default();
                see(steering, view, me.position - sample.seam, sample.seen, &mut part);
                if sample.contains(steering, grid.bucket_of(cell), id) {
                    part.remove_self(me);
                }
                sums.add_cell(&part, level_of(total) - sample.level);
            });
        }
        sums
    }

    /// Returns the counters for one agent's search.
    pub(super) fn census(&self, grid: &Grid, me: &NeighbourRecord) -> Census {
        let cell = grid.cell_of(me.position);
        let total = self.candidates(grid, cell.y, cell.x..=cell.x);
        if total <= grid.exact_limit {
            return Census { checks: total.into(), crowded: 0 };
        }
        let mut checks = 0;
        self.cell_samples(grid, cell, |sample| checks += sample.seen.len() as u64);
        Census { checks, crowded: 1 }
    }
}
