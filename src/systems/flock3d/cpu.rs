//! A 3D flock on the CPU device: its storage and its tick.

use fearless_simd::Level;
use rayon::prelude::*;

use super::body::{AgentRecord, Attributes, Body, Home};
use super::impulse::Kick;
use super::lanes::{self, StepInputs};
use super::post_step::PostStep;
use super::search::{AGENTS_PER_TASK, Census, SortedFlock};
use super::select::Selection;
use super::state::TickParams;
use super::steer::Mix;
use super::units::Units;
use crate::math::Key;

/// Which of its optional arrays a flock has, on either device.
#[derive(Clone, Copy)]
pub(super) struct Arrays {
    /// Whether it has attributes and homes.
    pub is_directed: bool,
    /// Whether it has accumulators, for passes before the step.
    pub has_pre_step: bool,
}

impl Arrays {
    /// Returns the bytes that these arrays take for each agent.
    pub(super) fn bytes_per_agent(self) -> usize {
        usize::from(self.is_directed) * (size_of::<Attributes>() + size_of::<Home>())
            + usize::from(self.has_pre_step) * size_of::<Mix>()
    }
}

pub(super) struct CpuFlock {
    /// The living agents, in the order of the last sort, which keeps the next sort's memory traffic local.
    pub bodies: Vec<Body>,
    /// The other half of a ping-pong pair: the sort gathers into this, and then swaps it with `bodies`.
    spare: Vec<Body>,
    pub sorted: SortedFlock,
    /// Indexed by id, as the next two are. Each is empty if the flock does not need it.
    pub attributes: Vec<Attributes>,
    pub homes: Vec<Home>,
    accumulators: Vec<Mix>,
    capacity: u32,
    /// The SIMD instruction set to step with.
    pub level: Level,
}

impl CpuFlock {
    /// Returns the bytes of memory that a full flock needs.
    pub(super) fn bytes(units: &Units, arrays: Arrays) -> u64 {
        let per_agent = 2 * size_of::<Body>() + arrays.bytes_per_agent();
        u64::from(units.capacity) * per_agent as u64 + SortedFlock::bytes(&units.grid, units.capacity, false)
    }

    /// Returns a flock with no agents, and room for `units.capacity`.
    pub(super) fn new(units: &Units, arrays: Arrays) -> Self {
        let capacity = units.capacity as usize;
        let length_if = |is_needed: bool| if is_needed { capacity } else { 0 };
        Self {
            bodies: Vec::with_capacity(capacity),
            spare: Vec::with_capacity(capacity),
            sorted: SortedFlock::new(units.grid, units.capacity),
            attributes: bytemuck::zeroed_vec(length_if(arrays.is_directed)),
            homes: bytemuck::zeroed_vec(length_if(arrays.is_directed)),
            accumulators: bytemuck::zeroed_vec(length_if(arrays.has_pre_step)),
            capacity: units.capacity,
            level: Level::new(),
        }
    }

    /// Adds an agent, whose id must be free.
    pub(super) fn add(&mut self, record: &AgentRecord) {
        self.bodies.push(record.body);
        if let Some(attributes) = self.attributes.get_mut(record.body.id as usize) {
            *attributes = record.attributes;
        }
    }

    /// Moves the living agents among `records`, removes those that are dead there, and adds the others whole. The ids,
    /// less [`Body::DEAD`], must ascend. Twin of `shaders/flock3d/place.wgsl`.
    pub(super) fn place(&mut self, records: &[AgentRecord]) {
        let mut was_free = vec![true; records.len()];
        for body in &mut self.bodies {
            if let Ok(index) = records.binary_search_by_key(&body.id, |record| record.body.id & !Body::DEAD) {
                *body = Body { posture: body.posture, ..records[index].body };
                was_free[index] = false;
            }
        }
        for (record, _) in records.iter().zip(was_free).filter(|(record, was_free)| *was_free && !record.body.is_dead())
        {
            self.add(record);
        }
        self.drop_dead();
    }

    fn drop_dead(&mut self) {
        self.bodies.retain(|body| !body.is_dead());
    }

    /// Returns the selected bodies, in order of id.
    pub(super) fn select(&self, selection: &Selection) -> Vec<Body> {
        if selection.is_free != 0 {
            return self.free_ids(selection.most as usize).into_iter().map(Body::dead).collect();
        }
        let mut bodies: Vec<Body> = self.bodies.par_iter().filter(|body| selection.contains(body)).copied().collect();
        bodies.par_sort_unstable_by_key(|body| body.id);
        bodies
    }

    /// Returns up to `wanted` of the lowest free ids, in ascending order.
    fn free_ids(&self, wanted: usize) -> Vec<u32> {
        let mut is_free = vec![true; self.capacity as usize];
        for body in &self.bodies {
            is_free[body.id as usize] = false;
        }
        (0..self.capacity).filter(|&id| is_free[id as usize]).take(wanted).collect()
    }

    pub(super) fn kick(&mut self, kick: &Kick) {
        self.bodies.par_iter_mut().with_min_len(AGENTS_PER_TASK).for_each(|body| *body = kick.apply(body));
    }

    /// Moves the agents into cell order, and fills their records.
    pub(super) fn sort(&mut self, sample_key: Key) {
        self.sorted.build_and_gather(&self.bodies, sample_key, &mut self.spare);
        std::mem::swap(&mut self.bodies, &mut self.spare);
    }

    /// Runs one tick: the reactions, the sort, the step, the post-step and the births, each if it is needed.
    pub(super) fn tick(&mut self, params: &TickParams, query_grids: &[SortedFlock]) {
        let steering = &params.steering;
        if !params.reactions.is_empty() {
            self.react(params, query_grids);
        }
        if steering.is_social() {
            self.sort(steering.sample_key);
        }
        let inputs = StepInputs {
            steering,
            sorted: steering.is_social().then_some(&self.sorted),
            accumulators: if steering.has_pre_step != 0 { &self.accumulators } else { &[] },
            forces: &params.forces,
        };
        self.bodies.par_chunks_mut(AGENTS_PER_TASK).for_each(|bodies| lanes::step(self.level, inputs, bodies));
        if let Some(post_step) = &params.post_step {
            self.post_step(post_step);
        }
        if !params.newborn.is_empty() {
            for (record, id) in params.newborn.iter().zip(self.free_ids(params.newborn.len())) {
                self.add(&AgentRecord { body: Body { id, ..record.body }, ..*record });
            }
        }
    }

    /// Fills the accumulators from the flock's relations, and removes the agents that are eaten.
    fn react(&mut self, params: &TickParams, query_grids: &[SortedFlock]) {
        let reacted = |body: &mut Body| {
            let react = |mix, (grid, reaction): &(usize, super::react::Reaction)| {
                reaction.react(&query_grids[*grid], body, mix)
            };
            params.reactions.iter().fold(Mix::default(), react)
        };
        let mixes: Vec<Mix> = self.bodies.par_iter_mut().with_min_len(AGENTS_PER_TASK).map(reacted).collect();
        for (body, mix) in self.bodies.iter().zip(mixes) {
            self.accumulators[(body.id & !Body::DEAD) as usize] = mix;
        }
        self.drop_dead();
    }

    fn post_step(&mut self, post_step: &PostStep) {
        for body in &mut self.bodies {
            let id = body.id as usize;
            post_step.apply(&self.homes[id], body, &mut self.attributes[id]);
        }
        self.drop_dead();
    }

    /// Returns the counters for a neighbour search of the flock as it stands.
    pub(super) fn census(&mut self, sample_key: Key) -> Census {
        self.sort(sample_key);
        let plus = |a: Census, b: Census| Census { checks: a.checks + b.checks, crowded: a.crowded + b.crowded };
        self.bodies.par_iter().map(|body| self.sorted.census(body.position)).reduce(Census::default, plus)
    }
}
