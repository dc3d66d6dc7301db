//! Query grids: radius searches of a flock from any point. Twin of `query_grid.wgsl` and `build_query_grid.wgsl` in
//! `shaders/effects/`.
//!
//! A query grid is a spatial hash of a copy of a flock as the tick began, so the order in which flocks step changes
//! nothing. In a crowd, a search sees a sample of each cell: see [`crate::hash::crowd`].

use glam::IVec2;
use rayon::prelude::*;

use super::super::body::Body;
use super::super::cpu::CpuFlock;
use super::super::units::Units;
use crate::hash::crowd::{LARGEST_SAMPLE, in_sample, level_of};
use crate::hash::{Buckets, Grid};
use crate::math::{Key, round_shift2, unit};
use crate::scene::{Kind, Resolved};

/// The least panic, in Q15, that spreads. Calmer agents are left out of the query grid.
pub(super) const MIN_CONTAGIOUS_PANIC: i32 = 256;
/// An estimate of a query grid's memory for each agent.
const BYTES_PER_AGENT: u64 = 28;
/// A query grid's memory for each bucket: a start and a count.
const BYTES_PER_BUCKET: u64 = 8;

/// What a query grid is searched for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reason {
    /// The relation with this index in the scene.
    Relation(usize),
    /// Prey look for a predator close enough to eat them.
    Eaten,
    /// Agents look for panicked agents of their own flock.
    Panic,
    /// The user's rule looks at the agents of its own flock.
    Rule,
    /// Agents look for the nearest of their own flock, and for its edge.
    Birds,
}

/// The description of one query grid that the scene needs.
#[derive(Clone, Copy)]
pub(crate) struct QuerySpec {
    /// The index of the flock that searches the grid.
    pub(super) observer: usize,
    /// The index of the flock whose agents are in the grid.
    pub subject: usize,
    pub(super) reason: Reason,
    pub(super) grid: Grid,
    /// The most agents that the subject can have.
    pub(super) capacity: u32,
}

impl QuerySpec {
    /// Lists the scene's query grids. Reactions run in this order, so each flock's panic comes before its relations.
    pub(crate) fn all(scene: &Resolved) -> Vec<Self> {
        let query = |observer: usize, subject: usize, reason: Reason, radius: f64| {
            let units = Units::new(&scene.flocks[subject].settings, &scene.world);
            let grid = Grid::new(units.size, radius * units.per_point, units.capacity, units.wraps());
            Self { observer, subject, reason, grid, capacity: units.capacity }
        };
        let mut all = Vec::new();
        if scene.world.is_3d() {
            return all;
        }
        for (index, flock) in scene.flocks.iter().enumerate() {
            let reacts = scene.relations.iter().any(|relation| relation.settings.flock == flock.name);
            let radius = flock.settings.perception_radius;
            if reacts {
                all.push(query(index, index, Reason::Panic, radius));
            }
            if flock.rule.is_some() {
                all.push(query(index, index, Reason::Rule, radius));
            }
            if flock.has_bird_keys {
                all.push(query(index, index, Reason::Birds, radius));
            }
        }
        for (index, relation) in scene.relations.iter().map(|relation| &relation.settings).enumerate() {
            let [Ok(flock), Ok(other)] = [&relation.flock, &relation.other].map(|name| scene.index(Kind::Flock, name))
            else {
                continue;
            };
            all.push(query(flock, other, Reason::Relation(index), relation.radius));
            if relation.eat > 0.0 {
                all.push(query(other, flock, Reason::Eaten, relation.eat));
            }
        }
        all
    }

    /// Returns roughly how many bytes the grid needs, on either device.
    pub(crate) fn bytes(&self) -> u64 {
        BYTES_PER_AGENT * u64::from(self.capacity) + BYTES_PER_BUCKET * u64::from(self.grid.buckets)
    }
}

/// Sums over the agents in range whose `alarm` is above the searcher's own.
#[derive(Clone, Copy, Default)]
pub(super) struct QuerySums {
    /// The sum of the directions to them, the nearer the longer. Each term is under 2^19.
    pub toward: IVec2,
    /// The sum of their coarse velocities.
    pub velocity: IVec2,
    /// `1 - d^2 / r^2` for the nearest, in Q15. It is 0 only if none is in range.
    pub closeness: i32,
    /// The highest `alarm` among them.
    pub max_alarm: i32,
}

/// One agent in a query grid.
#[derive(Clone, Copy, Default)]
pub(super) struct Record {
    /// The position, in the grid's near coordinates.
    near: IVec2,
    pub velocity: IVec2,
    /// The agent's panic in a grid for [`Reason::Panic`], and 1 in any other.
    alarm: i32,
    pub id: u32,
}

pub(crate) struct CpuQueryGrid {
    query: QuerySpec,
    buckets: Buckets,
    unsorted: Vec<Record>,
    /// The bucket of each of `unsorted`.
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

    /// Copies the subject flock into the grid by a counting sort, and picks each cell's sample.
    pub(crate) fn build(&mut self, flocks: &[CpuFlock], sample_key: Key) {
        let flock = &flocks[self.query.subject];
        let grid = &self.query.grid;
        let record = |body: &Body, alarm: i32| Record {
            near: grid.near_of(body.position),
            velocity: body.coarse_velocity(),
            alarm,
            id: body.id,
        };
        if self.query.reason == Reason::Panic {
            let afraid = flock
                .bodies()
                .iter()
                .zip(flock.attributes())
                .filter(|(_, attributes)| attributes.panic >= MIN_CONTAGIOUS_PANIC);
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

    /// Returns the sums over the agents in range of `position` whose alarm is above `own_alarm`.
    pub(super) fn look(&self, position: IVec2, own_alarm: i32) -> QuerySums {
        let mut sums = QuerySums::default();
        self.search(
            position,
            |record| record.alarm > own_alarm,
            #[inline(always)]
            |record, offset, shift| sums.add(&self.query, record, offset, shift),
        );
        sums
    }

    /// Calls `visit` with each agent in range of `position` that `is_wanted`, the offset to it, and the shift that
    /// weights it in a crowd.
    #[inline(always)]
    pub(super) fn search(
        &self,
        position: IVec2,
        is_wanted: impl Fn(&Record) -> bool,
        mut visit: impl FnMut(&Record, IVec2, u32),
    ) {
        if self.records.is_empty() {
            return;
        }
        let grid = &self.query.grid;
        let near = grid.near_of(position);
        let cell = grid.cell_of(near);
        let mut total = 0;
        grid.strips(cell.y, cell.x..=cell.x, |run, _| total += self.buckets.span(run).len() as u32);
        let mut meet = |records: &[Record], seam: IVec2, shift: u32| {
            for record in records.iter().filter(|record| is_wanted(record)) {
                let offset = record.near + seam - near;
                if grid.in_range(offset) {
                    visit(record, offset, shift);
                }
            }
        };
        if total > grid.exact_limit {
            grid.strips(cell.y, cell.x..=cell.x, |run, seam| {
                for bucket in run.filter(|&bucket| self.sampled[bucket as usize] <= LARGEST_SAMPLE) {
                    let whole = &self.records[self.buckets.span(bucket..bucket + 1)];
                    let sample = &whole[..self.sampled[bucket as usize] as usize];
                    meet(sample, seam, level_of(total) - level_of(whole.len() as u32));
                }
            });
        } else if total > 0 {
            grid.strips(cell.y, cell.x..=cell.x, |run, seam| meet(&self.records[self.buckets.span(run)], seam, 0));
        }
    }
}

impl QuerySums {
    /// Adds the agent `other` at `offset`, weighted by `2^-shift`. Twin of `meet` in `shaders/effects/react.wgsl`.
    #[inline(always)]
    fn add(&mut self, QuerySpec { grid, reason, .. }: &QuerySpec, other: &Record, offset: IVec2, shift: u32) {
        self.max_alarm = self.max_alarm.max(other.alarm);
        // Whole crowds panic at once, so this case is kept cheap: it needs only the way to their middle.
        if *reason == Reason::Panic {
            self.toward += round_shift2(offset, shift);
            self.closeness = 1;
            return;
        }
        // The radius is 2^cell_shift.y, so shifts divide by its square: first to Q24, and then to Q15.
        let within = grid.radius * grid.radius - offset.length_squared();
        let closeness = ((within << (24 - 2 * grid.cell_shift.y)) >> 9).max(1);
        let square = (closeness * closeness) >> 15;
        let weight = ((square * square) >> 15).max(1);
        self.toward += round_shift2(round_shift2(unit(offset) * weight, 11), shift);
        self.velocity += round_shift2(other.velocity, shift);
        self.closeness = self.closeness.max(closeness);
    }
}
