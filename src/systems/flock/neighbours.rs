//! What an agent sees. Twin of `shaders/flock/neighbours.wgsl`.

use std::ops::Range;

use glam::IVec2;

use super::body::{Body, halves, pack_halves};
use super::params::SteerParams;
use crate::hash::crowd::{HEADROOM, LARGEST_SAMPLE, in_sample, level_of, sample_slot};
use crate::hash::{Buckets, Grid};
use crate::math::{rotate, round_shift, round_shift2};

/// An agent as others see it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Near {
    /// In near coordinates.
    pub position: IVec2,
    /// The low 16 bits of each of those, x first.
    pub wrapped: u32,
    /// The coarse velocity: two `i16`.
    pub coarse: u32,
}

impl Near {
    #[inline(always)]
    pub(super) fn of(grid: &Grid, body: &Body) -> Self {
        let position = grid.near_of(body.position);
        Self { position, wrapped: pack_halves(position), coarse: body.coarse }
    }
}

/// Sums over visible neighbours, of which there are at most 1,024.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Sums {
    /// Under 2^22.
    pub offset: IVec2,
    /// Under 2^25.
    pub velocity: IVec2,
    /// With `coincident` pushes of `Falloff::peak` added, under 2^31.
    pub push: IVec2,
    /// Neighbours on exactly the same point.
    pub coincident: i32,
}

impl Sums {
    /// Takes the agent itself back out, which is cheaper than passing over it.
    #[inline(always)]
    pub(super) fn forget(&mut self, me: &Near) {
        self.velocity -= halves(me.coarse);
        self.coincident -= 1;
    }

    /// Adds the sums of a cell that weighs `2^-down` of the most that a cell could.
    #[inline(always)]
    pub(super) fn add_cell(&mut self, cell: &Self, down: u32) {
        self.offset += round_shift2(cell.offset << HEADROOM, down);
        self.velocity += round_shift2(cell.velocity << HEADROOM, down);
        self.push += round_shift2(cell.push << HEADROOM, down);
        self.coincident += round_shift(cell.coincident << HEADROOM, down);
    }
}

/// The inward normals of the two edges of an agent's view.
#[inline(always)]
pub(super) fn view_of(steering: &SteerParams, heading: IVec2) -> [IVec2; 2] {
    [rotate(heading, steering.view_edge), rotate(heading, IVec2::new(steering.view_edge.x, -steering.view_edge.y))]
}

/// A wide view takes what is inside either edge, and a narrow one what is inside both.
fn in_view(steering: &SteerParams, view: [IVec2; 2], offset: IVec2) -> bool {
    let [left, right] = view.map(|normal| normal.dot(offset));
    (left & right) | ((left | right) & steering.narrow_view) >= 0
}

/// Rounded up, so that every neighbour inside the separation radius pushes.
fn push_weight(steering: &SteerParams, distance2: i32) -> i32 {
    let room = (steering.falloff.radius2 - distance2).max(0) >> steering.falloff.room_shift;
    (room * room + (1 << steering.falloff.weight_shift) - 1) >> steering.falloff.weight_shift
}

fn see(steering: &SteerParams, view: [IVec2; 2], from: IVec2, others: &[Near], sums: &mut Sums) {
    for other in others {
        let offset = other.position - from;
        if steering.grid.in_range(offset) && in_view(steering, view, offset) {
            sums.offset += offset;
            sums.velocity += halves(other.coarse);
            sums.push -= offset * push_weight(steering, offset.length_squared());
            sums.coincident += i32::from(offset == IVec2::ZERO);
        }
    }
}

/// Figures on one tick's search.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Census {
    /// Candidates whose distance was taken, each agent itself among them.
    pub checks: u64,
    /// Agents that saw a sample of their neighbours.
    pub crowded: u64,
}

impl std::iter::Sum for Census {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |a, b| Self { checks: a.checks + b.checks, crowded: a.crowded + b.crowded })
    }
}

/// A flock in cell order, on the host.
pub(super) struct Sorted {
    pub buckets: Buckets,
    pub near: Vec<Near>,
    /// The samples of full cells, one after another, and where each lies, by `sample_slot`.
    samples: Vec<Near>,
    sample_spans: Vec<Range<u32>>,
}

/// What an agent in a crowd sees of one cell.
pub(super) struct CellSample<'a> {
    pub bucket: u32,
    pub seam: IVec2,
    pub level: u32,
    pub seen: &'a [Near],
}

impl CellSample<'_> {
    /// Whether the agent `id`, whose bucket is `own`, finds itself here.
    #[inline(always)]
    pub(super) fn holds(&self, steering: &SteerParams, own: u32, id: u32) -> bool {
        self.bucket == own && self.seam == IVec2::ZERO && in_sample(steering.sample_key, id, self.level)
    }
}

impl Sorted {
    pub(super) fn new(capacity: usize, grid: &Grid) -> Self {
        Self {
            buckets: Buckets::new(capacity, grid.buckets),
            near: vec![Near::default(); capacity],
            samples: Vec::with_capacity(capacity),
            sample_spans: vec![0..0; sample_slot(capacity as u32) as usize + 1],
        }
    }

    /// Draws the sample of each full cell. `bodies` are in cell order.
    pub(super) fn draw_samples(&mut self, steering: &SteerParams, bodies: &[Body]) {
        self.samples.clear();
        let cells_searched = 3 * (2 * steering.grid.reach as u64 + 1);
        if u64::from(self.buckets.largest()) * cells_searched <= steering.grid.exact_limit.into() {
            return;
        }
        for bucket in 0..steering.grid.buckets {
            let span = self.buckets.span(bucket..bucket + 1);
            let (level, first) = (level_of(span.len() as u32), self.samples.len() as u32);
            if level > 0 {
                let records = bodies[span.clone()].iter().zip(&self.near[span.clone()]);
                self.samples.extend(
                    records.filter(|(body, _)| in_sample(steering.sample_key, body.id, level)).map(|(_, near)| near),
                );
                self.sample_spans[sample_slot(span.start as u32) as usize] = first..self.samples.len() as u32;
            }
        }
    }

    /// How many agents are in the cells that those in `columns` of `row` search.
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

    /// Visits what an agent in a crowd at `cell` sees of each cell round it.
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

    /// The sums for one agent, the plain way: the oracle for `lanes`, and for the audit.
    pub(super) fn look_around(&self, steering: &SteerParams, me: &Near, id: u32, heading: IVec2) -> Sums {
        let (grid, view, mut sums) = (&steering.grid, view_of(steering, heading), Sums::default());
        let cell = grid.cell_of(me.position);
        let total = self.candidates(grid, cell.y, cell.x..=cell.x);
        if total <= grid.exact_limit {
            grid.strips(cell.y, cell.x..=cell.x, |run, seam| {
                see(steering, view, me.position - seam, &self.near[self.buckets.span(run)], &mut sums);
            });
            sums.forget(me);
        } else {
            self.cell_samples(grid, cell, |sample| {
                let mut part = Sums::default();
                see(steering, view, me.position - sample.seam, sample.seen, &mut part);
                if sample.holds(steering, grid.bucket_of(cell), id) {
                    part.forget(me);
                }
                sums.add_cell(&part, level_of(total) - sample.level);
            });
        }
        sums
    }

    pub(super) fn census(&self, grid: &Grid, me: &Near) -> Census {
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
