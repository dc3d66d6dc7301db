//! A directed flock's effects on the CPU device: its attributes, the pre-step and the post-step.

use rayon::prelude::*;

use super::super::attributes::{AgentRecord, Attributes, Home, SteerAccumulator};
use super::super::body::Body;
use super::params::EffectParams;
use super::post_step::PostStep;
use super::query_grid::CpuQueryGrid;

/// The fewest agents that one rayon task takes.
const MIN_AGENTS_PER_TASK: usize = 1024;

/// The arrays that a directed flock has besides its bodies.
pub(in super::super) struct CpuEffects {
    /// In the order of the flock's bodies, unless they are [parked](Self::park).
    pub attributes: Vec<Attributes>,
    /// A reordering gathers into this, and then swaps it with `attributes`.
    spare: Vec<Attributes>,
    /// What the last pre-step gave, in the order of the flock's bodies.
    pub accumulators: Vec<SteerAccumulator>,
    /// Each id's home and then, in a flock that morphs, each id's former home.
    pub homes: Vec<Home>,
    /// The colours of the flock's `color_mask`, indexed by cell.
    pub tints: Vec<u32>,
    /// Indexed by agent id.
    alive: Vec<bool>,
    /// While the attributes are parked, each id's index among them. Otherwise it is empty.
    parked: Vec<u32>,
}

impl CpuEffects {
    pub(in super::super) const BYTES_PER_AGENT: usize =
        2 * size_of::<Attributes>() + size_of::<SteerAccumulator>() + size_of::<Home>() + size_of::<u32>() + 1;

    pub(in super::super) fn new(capacity: usize) -> Self {
        Self {
            attributes: Vec::with_capacity(capacity),
            spare: Vec::with_capacity(capacity),
            accumulators: Vec::with_capacity(capacity),
            homes: vec![Home::default(); capacity],
            tints: Vec::new(),
            alive: vec![false; capacity],
            parked: Vec::with_capacity(capacity),
        }
    }

    pub(in super::super) fn clear(&mut self) {
        self.attributes.clear();
        self.parked.clear();
        self.alive.fill(false);
    }

    pub(in super::super) fn add(&mut self, record: &AgentRecord) {
        self.attributes.push(record.attributes);
        self.alive[record.body.id as usize] = true;
    }

    /// Removes the attributes of the body at `index`, whose id is `id`, by `swap_remove`.
    pub(in super::super) fn remove(&mut self, index: usize, id: u32) {
        self.attributes.swap_remove(index);
        self.alive[id as usize] = false;
    }

    /// Leaves the attributes in the present order of `bodies` until [`catch_up`](Self::catch_up), so that ticks which
    /// skip the attributes need not sort them.
    pub(in super::super) fn park(&mut self, bodies: &[Body]) {
        if self.parked.is_empty() {
            self.parked.resize(self.alive.len(), 0);
            for (body, index) in bodies.iter().zip(0..) {
                self.parked[body.id as usize] = index;
            }
        }
    }

    /// Brings parked attributes into the order of `bodies`, and up to date.
    pub(in super::super) fn catch_up(&mut self, post_step: &PostStep, bodies: &[Body]) {
        let caught_up = |body: &Body| {
            let mut attributes = self.attributes[self.parked[body.id as usize] as usize];
            post_step.apply(&[], &mut body.clone(), &mut attributes);
            attributes
        };
        bodies.par_iter().map(caught_up).collect_into_vec(&mut self.spare);
        std::mem::swap(&mut self.attributes, &mut self.spare);
        self.parked.clear();
    }

    /// Moves the attributes into the bodies' new order, unless they are parked. `order` holds the old indices.
    pub(in super::super) fn reorder(&mut self, order: &[u32]) {
        if !self.parked.is_empty() {
            return;
        }
        order.par_iter().map(|&index| self.attributes[index as usize]).collect_into_vec(&mut self.spare);
        std::mem::swap(&mut self.attributes, &mut self.spare);
    }

    /// Fills `accumulators` from the relations, panic, scent and drift. `scent_amounts` is the scent that the flock smells.
    pub(in super::super) fn pre_step(
        &mut self,
        effect_params: &EffectParams,
        bodies: &[Body],
        query_grids: &[CpuQueryGrid],
        scent_amounts: &[u32],
    ) {
        let directions = effect_params.flow_map.as_ref().map_or(&[][..], |map| &map.directions);
        let accumulator = |(body, attributes): (&Body, &mut Attributes)| {
            let mut accumulator = SteerAccumulator::default();
            for (query_grid, reaction) in &effect_params.reactions {
                reaction.react(&query_grids[*query_grid], body, attributes, &mut accumulator);
            }
            if let Some((query_grid, birds)) = &effect_params.birds {
                birds.apply(&query_grids[*query_grid], body, &mut accumulator);
            }
            if let Some(sniff) = &effect_params.sniff {
                sniff.sniff(scent_amounts, body, &mut accumulator);
            }
            if let Some(drift) = &effect_params.drift {
                drift.apply(directions, body, attributes, &mut accumulator);
            }
            accumulator
        };
        bodies
            .par_iter()
            .zip(&mut self.attributes)
            .with_min_len(MIN_AGENTS_PER_TASK)
            .map(accumulator)
            .collect_into_vec(&mut self.accumulators);
    }

    /// Gathers and ages the agents, removes the dead, lays scent into `fresh`, and gives new agents the lowest free
    /// ids.
    pub(in super::super) fn post_step(
        &mut self,
        effect_params: &EffectParams,
        bodies: &mut Vec<Body>,
        fresh: &mut [u32],
    ) {
        let post_step = &effect_params.post_step;
        let agents = bodies.par_iter_mut().zip(&mut self.attributes).with_min_len(MIN_AGENTS_PER_TASK);
        agents.for_each(|(body, attributes)| post_step.apply(&self.homes, body, attributes));
        for index in (0..bodies.len()).rev() {
            if bodies[index].is_dead() {
                self.remove(index, bodies.swap_remove(index).id & !Body::DEAD);
            }
        }
        if post_step.deposit != 0 {
            for body in bodies.iter().filter(|body| post_step.scent.holds(body.position)) {
                let cell = &mut fresh[post_step.scent.index(body.position)];
                *cell = cell.saturating_add(post_step.deposit);
            }
        }
        let free = (0..).zip(&mut self.alive).filter(|(_, alive)| !**alive);
        for (record, (id, alive)) in effect_params.newborn.iter().zip(free) {
            *alive = true;
            bodies.push(Body { id, ..record.body });
            self.attributes.push(record.attributes);
        }
    }
}
