//! A flock on the CPU device: its storage, the counting sort into cells, the tick and drawing.

use std::borrow::Cow;

use fearless_simd::Level;
use rayon::prelude::*;

use super::attributes::{AgentRecord, Attributes, Home, SteerAccumulator};
use super::body::Body;
use super::effects::{CpuEffects, CpuQueryGrid, PostStep};
use super::homes::NewHomes;
use super::impulse::Kick;
use super::lanes::{self, FlockSlice};
use super::marks::{ColorSources, MarkParams, marks_of};
use super::neighbours::{Census, NeighbourRecord, NeighbourSums, SortedFlock};
use super::params::SteerParams;
use super::select::Selection;
use super::state::TickParams;
use super::steer::steer;
use super::style::Stylist;
use super::styling::Stamping;
use super::units::Units;
use crate::appearance::palette::ColorTable;
use crate::hash::Grid;
use crate::land::{Land, Scent};
use crate::math::{prefetch, unit};
use crate::raster::{BandPainter, Bands, CHUNK, Marks, Stamp};

/// How many agents one rayon task takes.
const AGENTS_PER_TASK: usize = 4096;
/// How many agents ahead the gather into cell order prefetches.
const PREFETCH_DISTANCE: usize = 96;

pub(crate) struct CpuFlock {
    /// The living agents, in the order of the last sort, which keeps the next sort's memory traffic local.
    bodies: Vec<Body>,
    /// The other half of a ping-pong pair: the sort gathers into this, and then swaps it with `bodies`.
    spare: Vec<Body>,
    /// The bucket of each body, or empty if the buckets are stale.
    keys: Vec<u32>,
    /// The neighbour records and buckets of the last sort.
    pub(super) sorted: SortedFlock,
    grid: Grid,
    /// Whether the last tick sorted the flock and searched for neighbours.
    searched: bool,
    /// The SIMD instruction set to step with.
    pub(super) level: Level,
    /// The attributes and other arrays of the effects, or `None` unless the flock is directed.
    effects: Option<CpuEffects>,
}

impl CpuFlock {
    /// Returns the bytes of memory that a full flock needs.
    pub(crate) fn bytes(units: &Units, directed: bool) -> u64 {
        let plain = 2 * size_of::<Body>() + size_of::<NeighbourRecord>() + 2 * size_of::<u32>() + 1;
        let effects = if directed { CpuEffects::BYTES_PER_AGENT } else { 0 };
        let buckets = u64::from(units.grid.buckets) * size_of::<u32>() as u64;
        u64::from(units.capacity) * (plain + effects) as u64 + buckets
    }

    /// Returns a flock with no agents, and room for `units.capacity`.
    pub(crate) fn new(units: &Units, directed: bool) -> Self {
        let capacity = units.capacity as usize;
        Self {
            bodies: Vec::with_capacity(capacity),
            spare: Vec::with_capacity(capacity),
            keys: Vec::with_capacity(capacity),
            sorted: SortedFlock::new(capacity, &units.grid),
            grid: units.grid,
            searched: false,
            level: Level::new(),
            effects: directed.then(|| CpuEffects::new(capacity)),
        }
    }

    /// Returns a flock of `bodies`, sorted if `steering` looks at neighbours. The sort is stable.
    pub(super) fn sorted_for(units: &Units, steering: &SteerParams, bodies: Vec<Body>) -> Self {
        let mut flock = Self { bodies, ..Self::new(units, false) };
        if steering.is_social() {
            flock.sort(steering);
        }
        flock
    }

    /// Returns `body` after one tick of the scalar code. If `steering` looks at neighbours, the flock must be sorted.
    pub(super) fn steer_scalar(
        &self,
        steering: &SteerParams,
        land: Land,
        body: &Body,
        accumulator: SteerAccumulator,
    ) -> Body {
        let me = NeighbourRecord::of(&steering.grid, body);
        let sums = if steering.is_social() {
            self.sorted.look_around(steering, &me, body.id, unit(body.facing()))
        } else {
            NeighbourSums::default()
        };
        steer(steering, land, body, sums, accumulator)
    }

    pub(crate) fn bodies(&self) -> &[Body] {
        &self.bodies
    }

    /// Returns the attributes in the order of [`bodies`](Self::bodies), or none unless the flock is directed.
    pub(crate) fn attributes(&self) -> &[Attributes] {
        self.effects.as_ref().map_or(&[], |effects| &effects.attributes)
    }

    pub(crate) fn clear(&mut self) {
        self.bodies.clear();
        if let Some(effects) = &mut self.effects {
            effects.clear();
        }
    }

    /// Adds agents, whose ids must be free.
    pub(crate) fn add(&mut self, records: &[AgentRecord]) {
        self.keys.clear();
        self.bodies.extend(records.iter().map(|record| record.body));
        if let Some(effects) = &mut self.effects {
            for record in records {
                effects.add(record);
            }
        }
    }

    /// Replaces the bodies of the living agents among `records`, and adds the others whole. The ids must ascend.
    pub(crate) fn place(&mut self, records: &[AgentRecord]) {
        let mut was_free = vec![true; records.len()];
        for body in &mut self.bodies {
            if let Ok(index) = records.binary_search_by_key(&body.id, |record| record.body.id) {
                *body = records[index].body;
                was_free[index] = false;
            }
        }
        let mut newborn = Vec::new();
        for (record, was_free) in records.iter().zip(was_free) {
            if was_free {
                newborn.push(*record);
            }
        }
        self.add(&newborn);
    }

    /// Removes the selected agents, and returns how many there were.
    pub(crate) fn remove(&mut self, selection: Selection) -> u32 {
        self.keys.clear();
        let before = self.bodies.len();
        for index in (0..before).rev() {
            if selection.contains(&self.bodies[index]) {
                let id = self.bodies.swap_remove(index).id;
                if let Some(effects) = &mut self.effects {
                    effects.remove(index, id);
                }
            }
        }
        (before - self.bodies.len()) as u32
    }

    pub(super) fn kick(&mut self, kick: &Kick) {
        self.bodies.par_iter_mut().with_min_len(AGENTS_PER_TASK).for_each(|body| *body = kick.apply(body));
    }

    /// Returns up to `wanted` of the lowest free ids, in ascending order.
    pub(crate) fn free_ids(&self, capacity: u32, wanted: u32) -> Vec<u32> {
        let mut is_free = vec![true; capacity as usize];
        for body in &self.bodies {
            is_free[body.id as usize] = false;
        }
        (0..capacity).filter(|&id| is_free[id as usize]).take(wanted as usize).collect()
    }

    /// Returns each id's home, and in a flock that morphs then each id's former home. A plain flock has none.
    pub(super) fn homes(&self) -> &[Home] {
        self.effects.as_ref().map_or(&[], |effects| &effects.homes)
    }

    /// Makes room for each id's former home.
    pub(super) fn add_former_homes(&mut self) {
        if let Some(effects) = &mut self.effects {
            effects.homes.extend_from_within(..);
        }
    }

    /// Replaces the home of each id under `capacity`.
    pub(super) fn set_homes(&mut self, new_homes: &NewHomes, capacity: u32) {
        const HOMES_A_TASK: usize = 1 << 14;
        let Some(effects) = &mut self.effects else { return };
        match *new_homes {
            NewHomes::Listed { first, ref homes } => {
                effects.homes[first as usize..][..homes.len()].copy_from_slice(homes)
            }
            NewHomes::Moving { params, quantiles, colors } => {
                let homes = &mut effects.homes[params.first as usize..][..capacity as usize];
                homes.par_chunks_mut(HOMES_A_TASK).enumerate().for_each(|(task, homes)| {
                    for (home, id) in homes.iter_mut().zip((task * HOMES_A_TASK) as u32..) {
                        *home = params.home(quantiles, colors, id);
                    }
                });
            }
        }
    }

    pub(crate) fn set_tints(&mut self, tints: &[u32]) {
        if let Some(effects) = &mut self.effects {
            effects.tints = tints.into();
        }
    }

    /// Moves the agents into cell order by a stable counting sort, and fills their neighbour records.
    pub(super) fn sort(&mut self, steering: &SteerParams) {
        if self.keys.len() != self.bodies.len() {
            self.bodies.par_iter().map(|body| self.grid.bucket_at(body.position)).collect_into_vec(&mut self.keys);
        }
        let SortedFlock { buckets, near, .. } = &mut self.sorted;
        buckets.sort(&self.keys);
        self.spare.resize(self.keys.len(), Body::default());
        near.resize(self.keys.len(), NeighbourRecord::default());
        if let Some(effects) = &mut self.effects {
            effects.reorder(buckets.order());
        }
        let tasks = self
            .spare
            .par_chunks_mut(AGENTS_PER_TASK)
            .zip(near.par_chunks_mut(AGENTS_PER_TASK))
            .zip(buckets.order().par_chunks(AGENTS_PER_TASK));
        tasks.for_each(|((sorted, near), order)| {
            let grid = self.grid;
            let bodies = self.bodies.as_slice();
            for (i, ((body, near), &index)) in sorted.iter_mut().zip(near).zip(order).enumerate() {
                if let Some(&soon) = order.get(i + PREFETCH_DISTANCE) {
                    prefetch(bodies, soon as usize);
                }
                let from = &bodies[index as usize];
                *near = NeighbourRecord::of(&grid, from);
                *body = *from;
            }
        });
        std::mem::swap(&mut self.bodies, &mut self.spare);
        self.sorted.pick_samples(steering, &self.bodies);
    }

    /// Runs one tick: the sort, the pre-step, the step and the post-step, each if it is needed.
    pub(crate) fn tick(
        &mut self,
        tick_params: &TickParams,
        land: Land,
        query_grids: &[CpuQueryGrid],
        scents: &mut [Scent],
    ) {
        let steering = &tick_params.steering;
        let forces = tick_params.forces();
        let effect_params = tick_params.active_effects();
        if let Some(effects) = &mut self.effects
            && effect_params.is_none()
        {
            effects.park(&self.bodies);
        }
        self.searched = steering.is_social();
        if self.searched {
            self.sort(steering);
        }
        let mut accumulators: &[SteerAccumulator] = &[];
        if let (Some(effects), Some(effect_params)) = (&mut self.effects, effect_params)
            && effect_params.has_pre_step()
        {
            let scent_amounts = effect_params.smells.map_or(&[][..], |scent| &scents[scent].amounts);
            effects.pre_step(effect_params, &self.bodies, query_grids, scent_amounts);
            accumulators = &effects.accumulators;
        }
        let sorted = self.searched.then_some(&self.sorted);
        self.keys.resize(self.bodies.len(), 0);
        let tasks = self.bodies.par_chunks_mut(AGENTS_PER_TASK).zip(self.keys.par_chunks_mut(AGENTS_PER_TASK));
        tasks.enumerate().for_each(|(task, (bodies, keys))| {
            let first = task * AGENTS_PER_TASK;
            let accumulators = accumulators.get(first..first + bodies.len()).unwrap_or_default();
            lanes::step(self.level, steering, land, sorted, FlockSlice { bodies, keys, accumulators, forces });
        });
        if let (Some(effects), Some(effect_params)) = (&mut self.effects, effect_params) {
            let fresh = effect_params.lays.map_or(&mut [][..], |scent| &mut scents[scent].fresh);
            effects.post_step(effect_params, &mut self.bodies, fresh);
            self.keys.clear();
        }
    }

    /// Brings the attributes up to date after ticks that skipped them.
    pub(crate) fn catch_up(&mut self, post_step: &PostStep) {
        if let Some(effects) = &mut self.effects {
            effects.catch_up(post_step, &self.bodies);
        }
    }

    /// Returns the counters for the last tick's neighbour search.
    pub(crate) fn census(&self) -> Census {
        let searchers = if self.searched { self.sorted.near.as_slice() } else { &[] };
        searchers.par_iter().map(|me| self.sorted.census(&self.grid, me)).sum()
    }

    /// Turns each agent into a stamp, and returns a function that draws them into one band of a canvas.
    pub(crate) fn stamp_painter<'a>(&'a self, stamping: &'a Stamping) -> BandPainter<'a> {
        let Stamping { style, stamper, kind, tables } = stamping;
        let stylist = Stylist { style, tables, homes: self.homes(), densities: &style.density.count(&self.bodies) };
        let attributes = if style.reads_attributes == 0 { &[] } else { self.attributes() };
        let blank = Attributes::default();
        let stamp = |(index, body): (usize, &Body)| stylist.stamp(body, attributes.get(index).unwrap_or(&blank));
        let mut stamps: Vec<Stamp> =
            self.bodies.par_iter().enumerate().with_min_len(AGENTS_PER_TASK).map(stamp).collect();
        stamps.retain(|stamp| stamp.radius != 0);
        let bands = Bands::new(&stamper.brush, Cow::Owned(stamps), |stamp: &Stamp| stamp.head.y);
        Box::new(move |band| bands.draw_stamps(band, stamper, *kind, tables.sprite.as_deref()))
    }

    /// Returns a function that draws the flock into one band of a canvas.
    pub(crate) fn painter<'a>(&'a self, params: &'a MarkParams, colors: &'a ColorTable) -> BandPainter<'a> {
        let effects = if params.reads_attributes != 0 { self.effects.as_ref() } else { None };
        let Some(effects) = effects else {
            return band_painter(
                params,
                Cow::Borrowed(&self.bodies),
                |body| body,
                #[inline(always)]
                |bodies, marks| marks_of(params, colors, bodies, marks),
            );
        };
        let sources = ColorSources { homes: &effects.homes, tints: &effects.tints };
        band_painter(
            params,
            (0..self.bodies.len() as u32).collect(),
            |slot| self.bodies[slot as usize],
            #[inline(always)]
            move |slots, marks| {
                let mut bodies = [Body::default(); CHUNK];
                for (body, &slot) in bodies.iter_mut().zip(slots) {
                    *body = self.bodies[slot as usize];
                }
                marks_of(params, colors, &bodies[..slots.len()], marks);
                for (i, (body, &slot)) in bodies.iter().zip(slots).enumerate() {
                    let attributes = &effects.attributes[slot as usize];
                    marks.set(i, params.apply_attributes(colors, sources, body, attributes, marks.get(i)));
                }
            },
        )
    }
}

/// Sorts `items` into bands of rows, and returns a function that draws one band. An item stands for the agent that
/// `body_of` gives, and `mark` makes the marks of up to [`CHUNK`] items.
fn band_painter<'a, T: Copy + Default + Sync>(
    params: &'a MarkParams,
    items: Cow<'a, [T]>,
    body_of: impl Fn(T) -> Body + Copy + Sync + 'a,
    mark: impl Fn(&[T], &mut Marks) + Copy + Sync + 'a,
) -> BandPainter<'a> {
    let bands = Bands::new(&params.brush, items, move |&item| params.row(&body_of(item)));
    if params.fish == 0 {
        return Box::new(move |band| bands.draw_marks(band, mark));
    }
    Box::new(move |band| {
        bands.draw_fish(band, |items| {
            let mut marks = Marks::BLANK;
            mark(items, &mut marks);
            items.iter().enumerate().map(|(i, &item)| params.fish_of(&body_of(item), &marks.get(i))).collect()
        })
    })
}
