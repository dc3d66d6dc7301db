//! A flock sorted into a [`Grid3`], and the search of it. Twin of `sort.wgsl` and `search.wgsl` in `shaders/flock3d/`.
//!
//! An agent's *candidates* are the agents in the cells round it. One with too many is in a *crowd*, and sees a weighted
//! sample of each cell: see [`crate::hash::crowd`].

use std::ops::Range;

use glam::IVec3;
use rayon::prelude::*;

use super::body::Body;
use crate::hash::crowd::{LARGEST_SAMPLE, in_sample, level_of, sample_slot};
use crate::hash::grid3::EXACT_LIMIT_3D;
use crate::hash::{Buckets, Grid3};
use crate::math::{Key, each, round_shift3};
use crate::steering::FINE_BITS;

/// How many agents one rayon task takes.
pub(super) const AGENTS_PER_TASK: usize = 4096;

/// The part of an agent that others read. Each word has two halves, of which the low one is named first.
#[derive(Clone, Copy, Default)]
pub(super) struct Record {
    /// The low 16 bits of the near coordinates x and y.
    pub x_y: u32,
    /// The same of z, and the tag of the agent's lap.
    pub z_tag: u32,
    /// The coarse velocity, which lacks the low [`FINE_BITS`].
    pub vx_vy: u32,
    /// The rest of that, and the Q15 panic.
    pub vz_panic: u32,
}

#[inline(always)]
fn halves(low: i32, high: i32) -> u32 {
    low as u32 & 0xffff | (high as u32) << 16
}

/// Returns the low 16 bits of a word as a signed number.
#[inline(always)]
fn signed_half(word: i32) -> i32 {
    (word << 16) >> 16
}

impl Record {
    #[inline(always)]
    fn of(grid: &Grid3, body: &Body) -> Self {
        let near = grid.near_of(body.position);
        let coarse = round_shift3(body.velocity, FINE_BITS);
        Self {
            x_y: halves(near.x, near.y),
            z_tag: halves(near.z, grid.tag_of(grid.cell_of(near)) as i32),
            vx_vy: halves(coarse.x, coarse.y),
            vz_panic: halves(coarse.z, body.panic()),
        }
    }

    #[inline(always)]
    pub(super) fn tag(&self) -> u32 {
        self.z_tag >> 16
    }

    /// Returns the offset to this agent from the near coordinates `from`, which are in a cell close to its own.
    fn offset_from(&self, from: IVec3) -> IVec3 {
        let near = IVec3::new(self.x_y as i32 & 0xffff, self.x_y as i32 >> 16, self.z_tag as i32 & 0xffff);
        each(near - from, signed_half)
    }

    #[inline(always)]
    pub(super) fn velocity(&self) -> IVec3 {
        IVec3::new(signed_half(self.vx_vy as i32), self.vx_vy as i32 >> 16, signed_half(self.vz_panic as i32))
    }

    #[inline(always)]
    pub(super) fn panic(&self) -> i32 {
        (self.vz_panic >> 16) as i32
    }
}

/// Candidates that lie together in the sorted order.
pub(super) struct Span {
    pub slots: Range<usize>,
    /// What to add to their near coordinates: zero, or the arena's size across the seam of a torus.
    pub seam: IVec3,
    /// Only the records with this tag are really in the cells that are searched.
    pub tag: u32,
    /// In a crowd, each record stands for `2^-shift` of the most agents that one could. Otherwise it is `None`.
    pub shift: Option<u32>,
}

/// An agent that is within the radius of a search.
#[derive(Clone, Copy, Default)]
pub(super) struct Met {
    pub id: u32,
    pub record: Record,
    /// The offset to it, in near coordinates.
    pub offset: IVec3,
}

/// Counters for a neighbour search.
#[derive(Clone, Copy, Default)]
pub(super) struct Census {
    /// Candidates whose distance is tested. Each agent is one of its own candidates.
    pub checks: u64,
    /// Agents that see only a sample of their neighbours.
    pub crowded: u64,
}

/// A flock's records on the host, in cell order, with each full cell's sample at its front.
pub(super) struct SortedFlock {
    pub grid: Grid3,
    pub records: Vec<Record>,
    /// The id of each record.
    pub ids: Vec<u32>,
    /// The bucket of each body, in the order that they were given.
    keys: Vec<u32>,
    buckets: Buckets,
    /// The size of each full cell's sample, indexed by [`sample_slot`].
    sampled: Vec<u32>,
}

impl SortedFlock {
    /// Returns the bytes that a flock of `capacity` takes in `grid`, on a GPU or on the CPU device.
    pub(super) fn bytes(grid: &Grid3, capacity: u32, on_gpu: bool) -> u64 {
        let capacity_bytes = |item_bytes: usize| u64::from(capacity) * item_bytes as u64;
        let counters = grid.counters(capacity);
        let table = if on_gpu {
            2 * crate::gpu::Scan::bytes(counters)
        } else {
            4 * u64::from(counters) + capacity_bytes(size_of::<[u32; 2]>())
        };
        table + capacity_bytes(size_of::<Record>() + size_of::<u32>())
    }

    pub(super) fn new(grid: Grid3, capacity: u32) -> Self {
        Self {
            grid,
            records: Vec::with_capacity(capacity as usize),
            ids: Vec::with_capacity(capacity as usize),
            keys: Vec::with_capacity(capacity as usize),
            buckets: Buckets::new(capacity as usize, grid.buckets),
            sampled: vec![0; sample_slot(capacity) as usize + 1],
        }
    }

    /// Sorts `bodies`, which stay as they are.
    pub(super) fn build(&mut self, bodies: &[Body], sample_key: Key) {
        self.find_order(bodies);
        self.fill(bodies, sample_key, None);
    }

    /// Sorts `bodies`, and also copies them into `sorted` in cell order.
    pub(super) fn build_and_gather(&mut self, bodies: &[Body], sample_key: Key, sorted: &mut Vec<Body>) {
        self.find_order(bodies);
        sorted.resize(bodies.len(), Body::default());
        self.fill(bodies, sample_key, Some(sorted));
    }

    fn find_order(&mut self, bodies: &[Body]) {
        let grid = self.grid;
        let key_of = |body: &Body| grid.bucket_of(grid.cell_of(grid.near_of(body.position)));
        bodies.par_iter().with_min_len(AGENTS_PER_TASK).map(key_of).collect_into_vec(&mut self.keys);
        self.buckets.sort(&self.keys);
    }

    /// Writes the records and ids in the order that was found, and the bodies too if there is a place for them.
    fn fill(&mut self, bodies: &[Body], sample_key: Key, sorted: Option<&mut [Body]>) {
        /// How many agents ahead the gather prefetches.
        const PREFETCH_DISTANCE: usize = 48;
        let grid = self.grid;
        self.records.resize(bodies.len(), Record::default());
        self.ids.resize(bodies.len(), 0);
        let mut copies: Vec<&mut [Body]> = sorted.unwrap_or_default().chunks_mut(AGENTS_PER_TASK).collect();
        copies.resize_with(bodies.len().div_ceil(AGENTS_PER_TASK), Default::default);
        let outputs = (self.records.par_chunks_mut(AGENTS_PER_TASK), self.ids.par_chunks_mut(AGENTS_PER_TASK), copies);
        let tasks = self.buckets.order().par_chunks(AGENTS_PER_TASK).zip(outputs);
        tasks.for_each(|(order, (records, ids, copy))| {
            for (slot, &index) in order.iter().enumerate() {
                if let Some(&soon) = order.get(slot + PREFETCH_DISTANCE) {
                    crate::math::prefetch(bodies, soon as usize);
                }
                let body = &bodies[index as usize];
                records[slot] = Record::of(&grid, body);
                ids[slot] = body.id;
                if let Some(copy) = copy.get_mut(slot) {
                    *copy = *body;
                }
            }
        });
        self.pick_samples(sample_key);
    }

    /// Moves each full cell's sample to its front, unless no agent can be in a crowd.
    fn pick_samples(&mut self, sample_key: Key) {
        let cells_searched = 9 * (2 * self.grid.reach as u64 + 1);
        if u64::from(self.buckets.largest()) * cells_searched <= EXACT_LIMIT_3D.into() {
            return;
        }
        for bucket in 0..self.grid.buckets {
            let cell = self.buckets.span(bucket..bucket + 1);
            let level = level_of(cell.len() as u32);
            if level == 0 {
                continue;
            }
            let mut front = cell.start;
            for slot in cell.clone() {
                if in_sample(sample_key, self.ids[slot], level) {
                    self.records.swap(slot, front);
                    self.ids.swap(slot, front);
                    front += 1;
                }
            }
            self.sampled[sample_slot(cell.start as u32) as usize] = (front - cell.start) as u32;
        }
    }

    /// Counts the agents in all the cells that are searched from `cell`, and from those after it up to `last_column`.
    #[inline(always)]
    pub(super) fn candidates(&self, cell: IVec3, last_column: i32) -> u32 {
        let mut total = 0;
        self.grid.runs(
            cell,
            last_column,
            i32::MAX,
            #[inline(always)]
            |run| total += self.buckets.span(run.buckets).len() as u32,
        );
        total
    }

    /// Calls `visit` with what is seen of those `total` candidates. If they are a crowd, `last_column` must be `cell.x`.
    #[inline(always)]
    pub(super) fn spans(&self, cell: IVec3, last_column: i32, total: u32, mut visit: impl FnMut(Span)) {
        let is_crowd = total > EXACT_LIMIT_3D;
        self.grid.runs(
            cell,
            last_column,
            if is_crowd { 1 } else { i32::MAX },
            #[inline(always)]
            |run| {
                let mut slots = self.buckets.span(run.buckets);
                let mut shift = None;
                if is_crowd {
                    let level = level_of(slots.len() as u32);
                    if level > 0 {
                        let sampled = self.sampled[sample_slot(slots.start as u32) as usize];
                        slots.end = slots.start + if sampled <= LARGEST_SAMPLE { sampled as usize } else { 0 };
                    }
                    shift = Some(level_of(total) - level);
                }
                visit(Span { slots, seam: run.seam, tag: run.tag, shift });
            },
        );
    }

    /// Calls `visit` with each span that is searched from `position`, and the agents in it that are within the radius.
    pub(super) fn search(&self, position: IVec3, mut visit: impl FnMut(&Span, &mut dyn Iterator<Item = Met>)) {
        let near = self.grid.near_of(position);
        let cell = self.grid.cell_of(near);
        let total = self.candidates(cell, cell.x);
        if total == 0 {
            return;
        }
        self.spans(cell, cell.x, total, |span| {
            let meet = |slot: usize| {
                let record = self.records[slot];
                let offset = record.offset_from(near - span.seam);
                let is_met = record.tag() == span.tag && offset.length_squared() < self.grid.radius * self.grid.radius;
                is_met.then(|| Met { id: self.ids[slot], record, offset })
            };
            visit(&span, &mut span.slots.clone().filter_map(meet));
        });
    }

    /// Returns the counters for a search from `position`.
    pub(super) fn census(&self, position: IVec3) -> Census {
        let cell = self.grid.cell_of(self.grid.near_of(position));
        let total = self.candidates(cell, cell.x);
        let mut checks = 0;
        self.spans(cell, cell.x, total, |span| checks += span.slots.len() as u64);
        Census { checks, crowded: (total > EXACT_LIMIT_3D).into() }
    }
}
