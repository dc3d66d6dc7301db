//! Directing on the CPU device.

use rayon::prelude::*;

use super::super::attributes::{AgentRecord, Attributes, Home, SteerAccumulator};
use super::super::body::Body;
use super::params::EffectParams;
use super::post_step::PostStep;
use super::query_grid::CpuQueryGrid;

/// Agents in one task.
const TASK: usize = 1024;

/// `attributes` and `accumulators` are in the order of the flock's bodies; the rest is by id.
pub(in super::super) struct CpuEffects {
    pub attributes: Vec<Attributes>,
    spare: Vec<Attributes>,
    pub accumulators: Vec<SteerAccumulator>,
    pub homes: Vec<Home>,
    pub tints: Vec<u32>,
    alive: Vec<bool>,
    /// While ticks skip the attributes, those stay in the order that they had, and this is each id's place among them.
    /// Otherwise it is empty.
    parked: Vec<u32>,
}

impl CpuEffects {
    pub(in super::super) const BYTES_AN_AGENT: usize =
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

    /// Takes out the attributes of the body at `index`, whose id is `id`, as `swap_remove` does.
    pub(in super::super) fn remove(&mut self, index: usize, id: u32) {
        self.attributes.swap_remove(index);
        self.alive[id as usize] = false;
    }

    /// Stops following `bodies` from one order to the next, until [`catch_up`](Self::catch_up).
    pub(in super::super) fn park(&mut self, bodies: &[Body]) {
        if self.parked.is_empty() {
            self.parked.resize(self.alive.len(), 0);
            for (body, place) in bodies.iter().zip(0..) {
                self.parked[body.id as usize] = place;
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

    /// Follows the bodies into a new order, unless the attributes are parked.
    pub(in super::super) fn reorder(&mut self, order: &[u32]) {
        if !self.parked.is_empty() {
            return;
        }
        order.par_iter().map(|&index| self.attributes[index as usize]).collect_into_vec(&mut self.spare);
        std::mem::swap(&mut self.attributes, &mut self.spare);
    }

    pub(in super::super) fn pre_step(
        &mut self,
        effect_params: &EffectParams,
        bodies: &[Body],
        query_grids: &[CpuQueryGrid],
        smelt: &[u32],
    ) {
        let accumulator = |(body, attributes): (&Body, &mut Attributes)| {
            let mut accumulator = SteerAccumulator::default();
            effect_params.reactions.iter().for_each(|(query_grid, reaction)| {
                reaction.react(&query_grids[*query_grid], body, attributes, &mut accumulator)
            });
            effect_params.sniff.iter().for_each(|sniff| sniff.sniff(smelt, body, &mut accumulator));
            accumulator
        };
        bodies
            .par_iter()
            .zip(&mut self.attributes)
            .with_min_len(TASK)
            .map(accumulator)
            .collect_into_vec(&mut self.accumulators);
    }

    pub(in super::super) fn finish(&mut self, effect_params: &EffectParams, bodies: &mut Vec<Body>, fresh: &mut [u32]) {
        let post_step = &effect_params.post_step;
        let agents = bodies.par_iter_mut().zip(&mut self.attributes).with_min_len(TASK);
        agents.for_each(|(body, attributes)| post_step.apply(&self.homes, body, attributes));
        for index in (0..bodies.len()).rev() {
            if bodies[index].is_dead() {
                self.remove(index, bodies.swap_remove(index).id & !Body::DEAD);
            }
        }
        for body in bodies.iter().take_while(|_| post_step.deposit != 0) {
            let cell = &mut fresh[post_step.scent.index(body.position)];
            *cell = cell.saturating_add(post_step.deposit);
        }
        let free = (0..).zip(&mut self.alive).filter(|(_, alive)| !**alive);
        for (record, (id, alive)) in effect_params.newborn.iter().zip(free) {
            *alive = true;
            bodies.push(Body { id, ..record.body });
            self.attributes.push(record.attributes);
        }
    }
}
