//! A flock on the CPU device.

use std::borrow::Cow;

use fearless_simd::Level;
use rayon::prelude::*;

use super::attributes::{AgentRecord, Attributes, Home, SteerAccumulator};
use super::body::Body;
use super::effects::{CpuEffects, CpuQueryGrid, PostStep};
use super::lanes::{self, Stretch};
use super::marks::{Marking, Paint, Sources, marks_of};
use super::neighbours::{Census, Near, Sorted, Sums};
use super::params::SteerParams;
use super::select::Selection;
use super::state::TickParams;
use super::steer::steer;
use super::units::Units;
use crate::hash::Grid;
use crate::land::{Land, Scent};
use crate::math::{prefetch, unit};
use crate::raster::{BandPainter, Bands, CHUNK, Marks};

/// Agents in one task.
const TASK: usize = 4096;
/// How many agents ahead the gather into cell order asks the cache for.
const GATHER_AHEAD: usize = 96;

pub(crate) struct CpuFlock {
    /// The living, in the order of the last sort, which keeps the next one's memory traffic local.
    bodies: Vec<Body>,
    spare: Vec<Body>,
    /// The bucket of each body; empty if they must be found again.
    keys: Vec<u32>,
    pub(super) sorted: Sorted,
    grid: Grid,
    /// Whether the last tick sorted.
    searched: bool,
    pub(super) level: Level,
    effects: Option<CpuEffects>,
}

impl CpuFlock {
    pub(crate) fn bytes(units: &Units, directed: bool) -> u64 {
        let per_agent = 2 * size_of::<Body>() + size_of::<Near>() + 2 * size_of::<u32>() + 1;
        u64::from(units.capacity) * (per_agent + usize::from(directed) * CpuEffects::BYTES_AN_AGENT) as u64
            + 4 * u64::from(units.grid.buckets)
    }

    /// An empty pool.
    pub(crate) fn new(units: &Units, directed: bool) -> Self {
        let capacity = units.capacity as usize;
        Self {
            bodies: Vec::with_capacity(capacity),
            spare: Vec::with_capacity(capacity),
            keys: Vec::with_capacity(capacity),
            sorted: Sorted::new(capacity, &units.grid),
            grid: units.grid,
            searched: false,
            level: Level::new(),
            effects: directed.then(|| CpuEffects::new(capacity)),
        }
    }

    /// `bodies` as they would be searched under `steering`. Each bucket keeps their order.
    pub(super) fn sorted_for(units: &Units, steering: &SteerParams, bodies: Vec<Body>) -> Self {
        let mut flock = Self { bodies, ..Self::new(units, false) };
        if steering.is_social() {
            flock.sort(steering);
        }
        flock
    }

    /// One agent's tick by the plain rules, after a sort.
    pub(super) fn steer_plainly(
        &self,
        steering: &SteerParams,
        land: Land,
        body: &Body,
        accumulator: SteerAccumulator,
    ) -> Body {
        let me = Near::of(&steering.grid, body);
        let sums = if steering.is_social() {
            self.sorted.look_around(steering, &me, body.id, unit(body.facing()))
        } else {
            Sums::default()
        };
        steer(steering, land, body, sums, accumulator)
    }

    pub(crate) fn bodies(&self) -> &[Body] {
        &self.bodies
    }

    /// In the order of the bodies; empty unless the flock is directed.
    pub(crate) fn attributes(&self) -> &[Attributes] {
        self.effects.as_ref().map_or(&[], |effects| &effects.attributes)
    }

    pub(crate) fn clear(&mut self) {
        self.bodies.clear();
        self.effects.iter_mut().for_each(CpuEffects::clear);
    }

    /// Their ids must be free.
    pub(crate) fn add(&mut self, records: &[AgentRecord]) {
        self.keys.clear();
        self.bodies.extend(records.iter().map(|record| record.body));
        self.effects.iter_mut().for_each(|effects| records.iter().for_each(|record| effects.add(record)));
    }

    /// Gives agents new bodies. One whose id was free gets its attributes too. The ids ascend.
    pub(crate) fn place(&mut self, records: &[AgentRecord]) {
        let mut was_free = vec![true; records.len()];
        for body in &mut self.bodies {
            if let Ok(place) = records.binary_search_by_key(&body.id, |record| record.body.id) {
                *body = records[place].body;
                was_free[place] = false;
            }
        }
        let newborn: Vec<AgentRecord> =
            records.iter().zip(was_free).filter(|(_, free)| *free).map(|(new, _)| *new).collect();
        self.add(&newborn);
    }

    /// Returns how many it removed.
    pub(crate) fn remove(&mut self, selection: Selection) -> u32 {
        self.keys.clear();
        let before = self.bodies.len();
        for index in (0..before).rev() {
            if selection.holds(&self.bodies[index]) {
                let id = self.bodies.swap_remove(index).id;
                if let Some(effects) = &mut self.effects {
                    effects.remove(index, id);
                }
            }
        }
        (before - self.bodies.len()) as u32
    }

    /// The lowest free ids in order, up to so many.
    pub(crate) fn free_ids(&self, capacity: u32, wanted: u32) -> Vec<u32> {
        let mut is_free = vec![true; capacity as usize];
        for body in &self.bodies {
            is_free[body.id as usize] = false;
        }
        (0..capacity).filter(|&id| is_free[id as usize]).take(wanted as usize).collect()
    }

    pub(crate) fn set_homes(&mut self, homes: &[Home]) {
        self.effects.iter_mut().for_each(|effects| effects.homes.copy_from_slice(homes));
    }

    pub(crate) fn set_tints(&mut self, tints: &[u32]) {
        self.effects.iter_mut().for_each(|effects| effects.tints = tints.into());
    }

    /// Moves the agents into cell order.
    pub(super) fn sort(&mut self, steering: &SteerParams) {
        if self.keys.len() != self.bodies.len() {
            self.bodies.par_iter().map(|body| self.grid.bucket_at(body.position)).collect_into_vec(&mut self.keys);
        }
        let Sorted { buckets, near, .. } = &mut self.sorted;
        buckets.sort(&self.keys);
        self.spare.resize(self.keys.len(), Body::default());
        near.resize(self.keys.len(), Near::default());
        self.effects.iter_mut().for_each(|effects| effects.reorder(buckets.order()));
        let tasks =
            self.spare.par_chunks_mut(TASK).zip(near.par_chunks_mut(TASK)).zip(buckets.order().par_chunks(TASK));
        tasks.for_each(|((sorted, near), order)| {
            let (grid, bodies) = (self.grid, self.bodies.as_slice());
            for (i, ((body, near), &index)) in sorted.iter_mut().zip(near).zip(order).enumerate() {
                if let Some(&soon) = order.get(i + GATHER_AHEAD) {
                    prefetch(bodies, soon as usize);
                }
                let from = &bodies[index as usize];
                *near = Near::of(&grid, from);
                *body = *from;
            }
        });
        std::mem::swap(&mut self.bodies, &mut self.spare);
        self.sorted.draw_samples(steering, &self.bodies);
    }

    pub(crate) fn tick(
        &mut self,
        tick_params: &TickParams,
        land: Land,
        query_grids: &[CpuQueryGrid],
        scents: &mut [Scent],
    ) {
        let (steering, forces, effect_params) =
            (&tick_params.steering, tick_params.forces(), tick_params.around_step());
        if let (Some(effects), None) = (&mut self.effects, effect_params) {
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
            let smelt = effect_params.smells.map_or(&[][..], |scent| &scents[scent].amounts);
            effects.pre_step(effect_params, &self.bodies, query_grids, smelt);
            accumulators = &effects.accumulators;
        }
        let sorted = self.searched.then_some(&self.sorted);
        self.keys.resize(self.bodies.len(), 0);
        self.bodies.par_chunks_mut(TASK).zip(self.keys.par_chunks_mut(TASK)).enumerate().for_each(
            |(task, (bodies, keys))| {
                let accumulators = accumulators.get(task * TASK..task * TASK + bodies.len()).unwrap_or_default();
                lanes::step(self.level, steering, land, sorted, Stretch { bodies, keys, accumulators, forces });
            },
        );
        if let (Some(effects), Some(effect_params)) = (&mut self.effects, effect_params) {
            let fresh = effect_params.lays.map_or(&mut [][..], |scent| &mut scents[scent].fresh);
            effects.finish(effect_params, &mut self.bodies, fresh);
            self.keys.clear();
        }
    }

    /// Brings the attributes up to date after ticks that skipped them.
    pub(crate) fn catch_up(&mut self, post_step: &PostStep) {
        if let Some(effects) = &mut self.effects {
            effects.catch_up(post_step, &self.bodies);
        }
    }

    pub(crate) fn census(&self) -> Census {
        let searchers = if self.searched { self.sorted.near.as_slice() } else { &[] };
        searchers.par_iter().map(|me| self.sorted.census(&self.grid, me)).sum()
    }

    /// What draws the flock, a band at a time.
    pub(crate) fn painter<'a>(&'a self, marking: &'a Marking, paint: &'a Paint) -> BandPainter<'a> {
        let Some(effects) = self.effects.as_ref().filter(|_| marking.reads_attributes != 0) else {
            return painter(
                marking,
                Cow::Borrowed(&self.bodies),
                |body| body,
                #[inline(always)]
                |bodies, marks| marks_of(marking, paint, bodies, marks),
            );
        };
        let sources = Sources { homes: &effects.homes, tints: &effects.tints };
        painter(
            marking,
            (0..self.bodies.len() as u32).collect(),
            |slot| self.bodies[slot as usize],
            #[inline(always)]
            move |slots, marks| {
                let mut bodies = [Body::default(); CHUNK];
                bodies.iter_mut().zip(slots).for_each(|(body, &slot)| *body = self.bodies[slot as usize]);
                marks_of(marking, paint, &bodies[..slots.len()], marks);
                for (i, (body, &slot)) in bodies.iter().zip(slots).enumerate() {
                    marks.set(
                        i,
                        marking.directed(paint, sources, body, &effects.attributes[slot as usize], marks.get(i)),
                    );
                }
            },
        )
    }
}

fn painter<'a, T: Copy + Default + Sync>(
    marking: &'a Marking,
    items: Cow<'a, [T]>,
    body_of: impl Fn(T) -> Body + Copy + Sync + 'a,
    mark: impl Fn(&[T], &mut Marks) + Copy + Sync + 'a,
) -> BandPainter<'a> {
    let bands = Bands::new(&marking.brush, items, move |&item| marking.row(&body_of(item)));
    if marking.fish == 0 {
        return Box::new(move |band| bands.draw_marks(band, mark));
    }
    Box::new(move |band| {
        bands.draw_fish(band, |items| {
            let mut marks = Marks::BLANK;
            mark(items, &mut marks);
            items.iter().enumerate().map(|(i, &item)| marking.fish_of(&body_of(item), &marks.get(i))).collect()
        })
    })
}
