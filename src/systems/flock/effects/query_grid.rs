//! Looking at a flock from anywhere, with any radius. Twin of `shaders/effects/query_grid.wgsl`.
//!
//! A query grid is a copy of a flock as the tick began, sorted into cells of its own, so the order in which flocks step
//! changes nothing. The rule for crowds bounds the work here too.

use glam::IVec2;
use rayon::prelude::*;

use super::super::body::Body;
use super::super::cpu::CpuFlock;
use super::super::units::Units;
use crate::hash::crowd::{LARGEST_SAMPLE, in_sample, level_of};
use crate::hash::{Buckets, Grid};
use crate::math::{Key, round_shift2, unit};
use crate::scene::{Kind, Resolved};

/// Panic under this, in Q15, is not catching, so calm agents need not be sorted.
pub(super) const CATCHING: i32 = 256;

/// Why one flock looks at another.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reason {
    /// The relation with this index.
    Relation(usize),
    /// To learn whether it is eaten.
    Eaten,
    Panic,
    Rule,
}

/// A query grid that the scene needs.
#[derive(Clone, Copy)]
pub(crate) struct QuerySpec {
    pub(super) observer: usize,
    pub subject: usize,
    pub(super) reason: Reason,
    pub(super) grid: Grid,
    pub(super) capacity: u32,
}

impl QuerySpec {
    /// Each flock's panic comes before its relations.
    pub(crate) fn all(scene: &Resolved) -> Vec<Self> {
        let query = |observer: usize, subject: usize, reason: Reason, radius: f64| {
            let units = Units::new(&scene.flocks[subject].settings, &scene.world);
            let grid = Grid::new(units.size, radius * units.per_point, units.capacity, units.wraps());
            Self { observer, subject, reason, grid, capacity: units.capacity }
        };
        let mut all = Vec::new();
        for (index, flock) in scene.flocks.iter().enumerate() {
            let reacts = scene.relations.iter().any(|relation| relation.settings.flock == flock.name);
            let reasons = [reacts.then_some(Reason::Panic), flock.rule.as_ref().map(|_| Reason::Rule)];
            all.extend(
                reasons
                    .into_iter()
                    .flatten()
                    .map(|reason| query(index, index, reason, flock.settings.perception_radius)),
            );
        }
        for (index, relation) in scene.relations.iter().map(|relation| &relation.settings).enumerate() {
            let [Ok(flock), Ok(other)] = [&relation.flock, &relation.other].map(|name| scene.index(Kind::Flock, name))
            else {
                continue;
            };
            all.push(query(flock, other, Reason::Relation(index), relation.radius));
            all.extend((relation.eat > 0.0).then(|| query(other, flock, Reason::Eaten, relation.eat)));
        }
        all
    }

    /// On either device, roughly.
    pub(crate) fn bytes(&self) -> u64 {
        28 * u64::from(self.capacity) + 8 * u64::from(self.grid.buckets)
    }
}

/// Sums over the others in range whose `word` is above the looker's own.
#[derive(Clone, Copy, Default)]
pub(super) struct QuerySums {
    /// Directions, the nearer the longer: each under 2^19.
    pub toward: IVec2,
    pub velocity: IVec2,
    /// Q15: `1 - d^2 / r^2` for the nearest, and at least 1 if there is one.
    pub closest: i32,
    /// The highest word.
    pub alarm: i32,
}

#[derive(Clone, Copy, Default)]
struct Record {
    near: IVec2,
    velocity: IVec2,
    /// Its panic, or else 1.
    word: i32,
    id: u32,
}

pub(crate) struct CpuQueryGrid {
    query: QuerySpec,
    buckets: Buckets,
    unsorted: Vec<Record>,
    keys: Vec<u32>,
    /// In cell order, with each full cell's sample at its front.
    records: Vec<Record>,
    /// For each bucket, how many of its records an agent in a crowd sees.
    sampled: Vec<u32>,
}

impl CpuQueryGrid {
    pub(crate) fn new(query: QuerySpec) -> Self {
        let capacity = query.capacity as usize;
        Self {
            query,
            buckets: Buckets::new(capacity, query.grid.buckets),
            unsorted: Vec::with_capacity(capacity),
            keys: Vec::with_capacity(capacity),
            records: Vec::with_capacity(capacity),
            sampled: vec![0; query.grid.buckets as usize],
        }
    }

    pub(crate) fn build(&mut self, flocks: &[CpuFlock], sample_key: Key) {
        let (flock, grid) = (&flocks[self.query.subject], &self.query.grid);
        let record = |body: &Body, word: i32| Record {
            near: grid.near_of(body.position),
            velocity: body.coarse_velocity(),
            word,
            id: body.id,
        };
        if self.query.reason == Reason::Panic {
            let afraid =
                flock.bodies().iter().zip(flock.attributes()).filter(|(_, attributes)| attributes.panic >= CATCHING);
            self.unsorted.clear();
            self.unsorted.extend(afraid.map(|(body, attributes)| record(body, attributes.panic)));
        } else {
            flock.bodies().par_iter().map(|body| record(body, 1)).collect_into_vec(&mut self.unsorted);
        }
        self.unsorted
            .par_iter()
            .map(|record| grid.bucket_of(grid.cell_of(record.near)))
            .collect_into_vec(&mut self.keys);
        self.buckets.sort(&self.keys);
        self.buckets.order().par_iter().map(|&index| self.unsorted[index as usize]).collect_into_vec(&mut self.records);
        for (bucket, sampled) in (0..).zip(&mut self.sampled) {
            let cell = &mut self.records[self.buckets.span(bucket..bucket + 1)];
            let level = level_of(cell.len() as u32);
            *sampled = 0;
            for index in 0..cell.len() {
                if in_sample(sample_key, cell[index].id, level) {
                    cell.swap(index, *sampled as usize);
                    *sampled += 1;
                }
            }
        }
    }

    pub(super) fn look(&self, position: IVec2, own: i32) -> QuerySums {
        let (grid, mut sums, mut total) = (&self.query.grid, QuerySums::default(), 0);
        if self.records.is_empty() {
            return sums;
        }
        let near = grid.near_of(position);
        let cell = grid.cell_of(near);
        grid.strips(cell.y, cell.x..=cell.x, |run, _| total += self.buckets.span(run).len() as u32);
        let mut meet = |records: &[Record], seam: IVec2, down: u32| {
            for record in records.iter().filter(|record| record.word > own && grid.in_range(record.near + seam - near))
            {
                sums.add(&self.query, record, record.near + seam - near, down);
            }
        };
        if total > grid.exact_limit {
            grid.strips(cell.y, cell.x..=cell.x, |run, seam| {
                for bucket in run.filter(|&bucket| self.sampled[bucket as usize] <= LARGEST_SAMPLE) {
                    let whole = &self.records[self.buckets.span(bucket..bucket + 1)];
                    meet(
                        &whole[..self.sampled[bucket as usize] as usize],
                        seam,
                        level_of(total) - level_of(whole.len() as u32),
                    );
                }
            });
        } else if total > 0 {
            grid.strips(cell.y, cell.x..=cell.x, |run, seam| meet(&self.records[self.buckets.span(run)], seam, 0));
        }
        sums
    }
}

impl QuerySums {
    /// One other, who weighs `2^-down` of the most that one could.
    #[inline(always)]
    fn add(&mut self, QuerySpec { grid, reason, .. }: &QuerySpec, other: &Record, offset: IVec2, down: u32) {
        self.alarm = self.alarm.max(other.word);
        // Panic is seen by whole crowds, and needs only the way to its middle.
        if *reason == Reason::Panic {
            (self.toward, self.closest) = (self.toward + round_shift2(offset, down), 1);
            return;
        }
        let room =
            (((grid.radius * grid.radius - offset.length_squared()) << (24 - 2 * grid.cell_shift.y)) >> 9).max(1);
        let square = (room * room) >> 15;
        self.toward += round_shift2(round_shift2(unit(offset) * ((square * square) >> 15).max(1), 11), down);
        self.velocity += round_shift2(other.velocity, down);
        self.closest = self.closest.max(room);
    }
}
