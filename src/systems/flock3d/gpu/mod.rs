//! A 3D flock on a GPU: its buffers, and the passes of its tick.
//!
//! Every array is indexed by id, and a free id keeps its place, marked [`Body::DEAD`]. Only the records that neighbours
//! read are sorted, so a tick never copies a body.

mod edits;
mod sorted;

use std::collections::HashMap;
use std::ops::Range;

pub(super) use {edits::Pool, sorted::GpuSorted};

use self::edits::Editor;
use super::SHARED;
use super::body::{AgentRecord, Attributes, Body, Home};
use super::cpu::Arrays;
use super::forces::Force;
use super::params::SteerParams;
use super::post_step::PostStep;
use super::react::Reaction;
use super::rule::RulePasses;
use super::search::SortedFlock;
use super::state::TickParams;
use super::steer::Mix;
use super::units::Units;
use crate::error::Result;
use crate::gpu::{Bound, Flag, Gpu, Later, Shader, Stream, Work, flags, shader};
use crate::hash::grid3::EXACT_LIMIT_3D;
use crate::land::AFFINE_SHARED;

/// How many agents are made and uploaded at a time.
pub(super) const UPLOAD_BATCH: u32 = 1 << 18;
/// Roughly the most instructions that a search takes for one candidate.
const COST_PER_CANDIDATE: u64 = 60;
/// Roughly the most instructions of one agent's step, without its search or its forces.
const STEP_COST: u64 = 4000;
/// Roughly the most instructions that one force takes.
const FORCE_COST: u64 = 200;

flags! {
    /// The step looks at neighbours, and goes over the flock in cell order.
    SEARCHES,
    /// The search can keep the `nearest`, and sum what `edge` and panic need.
    BIRDS,
    /// The step has every behaviour that needs no neighbours, the forces, gravity and banking.
    EXTRAS,
}

/// The flags of each pipeline that a step can need.
const STEP_VARIANTS: [&[Flag]; 4] = [&[EXTRAS], &[SEARCHES], &[SEARCHES, EXTRAS], &[SEARCHES, BIRDS, EXTRAS]];

const STEP: Shader = shader!("steer", SteerParams, ["flock3d/step"],
    flags: [SEARCHES, BIRDS, EXTRAS], uses: [SHARED], structs: [Force]);
const REACT: Shader = shader!("relate", Reaction, ["flock3d/react"], uses: [SHARED]);
const POST_STEP: Shader = shader!("settle", PostStep, ["flock3d/post_step"],
    uses: [SHARED, AFFINE_SHARED]);

#[cfg(test)]
pub(super) const SHADERS: [&Shader; 10] = [
    &STEP,
    &REACT,
    &POST_STEP,
    &sorted::SORT,
    &sorted::CENSUS,
    &edits::SELECT,
    &edits::PLACE,
    &edits::BIRTHS,
    &edits::IMPULSE,
    &edits::CENTROID,
];

/// Returns the size of a dispatch in which each of so many agents searches a grid.
pub(super) fn search_work(agents: u32) -> Work {
    Work::costing(agents, COST_PER_CANDIDATE * u64::from(EXACT_LIMIT_3D))
}

/// Returns the flags of the cheapest pipeline that can run `steering`.
fn step_variant(steering: &SteerParams) -> &'static [Flag] {
    let [coasting, boids, with_extras, birds] = STEP_VARIANTS;
    if !steering.is_social() {
        coasting
    } else if steering.nearest != 0 || steering.watches_surroundings() {
        birds
    } else if steering.has_extras() {
        with_extras
    } else {
        boids
    }
}

pub(super) struct GpuFlock {
    pub capacity: u32,
    is_directed: bool,
    pub bodies: wgpu::Buffer,
    /// A stub unless the flock is directed, as `homes` is.
    pub attributes: wgpu::Buffer,
    pub homes: wgpu::Buffer,
    /// A stub unless the flock has a pre-step.
    pub accumulators: wgpu::Buffer,
    forces: wgpu::Buffer,
    pub sorted: GpuSorted,
    /// The pipelines of the step that have been needed, by their flags.
    steps: HashMap<&'static [Flag], Bound>,
    /// The pass that reacts to each query grid that the flock searches, by the grid's index.
    reactions: HashMap<usize, Bound>,
    post_step: Option<Bound>,
    pub rule: Option<RulePasses>,
    /// What commands, queries and births need, once one has needed it.
    editor: Option<Editor>,
}

impl GpuFlock {
    /// Returns the bytes of memory that a flock needs.
    pub(super) fn bytes(units: &Units, arrays: Arrays, has_rule: bool) -> u64 {
        let per_agent = size_of::<Body>() + arrays.bytes_per_agent() + usize::from(has_rule) * size_of::<Attributes>();
        let sorted = SortedFlock::bytes(&units.grid, units.capacity, true);
        u64::from(units.capacity) * per_agent as u64 + sorted + Editor::bytes(units.capacity)
    }

    /// Returns the size of the largest array of a flock, which must be bound whole.
    pub(super) fn largest_array(units: &Units, arrays: Arrays) -> u64 {
        let item_bytes = if arrays.is_directed { size_of::<Attributes>() } else { size_of::<Body>() };
        (u64::from(units.capacity) * item_bytes as u64)
            .max(crate::gpu::Scan::bytes(units.grid.counters(units.capacity)))
    }

    /// Allocates a flock that so many `forces` can act on. Its agents are still to be [written](Self::write).
    pub(super) fn new(gpu: &Gpu, units: &Units, arrays: Arrays, forces: usize) -> Result<Self> {
        let array = |label: &str, item_bytes: usize, is_needed: bool| {
            gpu.storage(label, u64::from(is_needed) * u64::from(units.capacity) * item_bytes as u64)
        };
        let bodies = array("bodies", size_of::<Body>(), true);
        let mut flock = Self {
            capacity: units.capacity,
            is_directed: arrays.is_directed,
            sorted: GpuSorted::new(gpu, units.grid, units.capacity, &bodies)?,
            bodies,
            attributes: array("attributes", size_of::<Attributes>(), arrays.is_directed),
            homes: array("homes", size_of::<Home>(), arrays.is_directed),
            accumulators: array("accumulators", size_of::<Mix>(), arrays.has_pre_step),
            forces: gpu.storage("forces", (forces * size_of::<Force>()) as u64),
            steps: HashMap::new(),
            reactions: HashMap::new(),
            post_step: None,
            rule: None,
            editor: None,
        };
        if arrays.is_directed {
            flock.post_step = Some(gpu.kernel(&POST_STEP, &[])?.bind(&flock.buffers(&flock.sorted)));
        }
        Ok(flock)
    }

    /// Returns the flock's buffers under their names in WGSL, with those of the `sorted` flock that a pass searches.
    pub(super) fn buffers<'a>(&'a self, sorted: &'a GpuSorted) -> Vec<(&'static str, &'a wgpu::Buffer)> {
        let own = [
            ("bodies", &self.bodies),
            ("attributes", &self.attributes),
            ("homes", &self.homes),
            ("accumulators", &self.accumulators),
            ("forces", &self.forces),
        ];
        [&own[..], &sorted.buffers()].concat()
    }

    /// Prepares the flock to react to the query grid with this `index`.
    pub(super) fn observe(&mut self, gpu: &Gpu, index: usize, query_grid: &GpuSorted) -> Result<()> {
        let pass = gpu.kernel(&REACT, &[])?.bind(&self.buffers(query_grid));
        self.reactions.insert(index, pass);
        Ok(())
    }

    /// Returns the step's pipeline with these `flags`, which is compiled when it is first needed.
    fn step_pass(&mut self, gpu: &Gpu, flags: &'static [Flag]) -> Result<&Bound> {
        if !self.steps.contains_key(flags) {
            let pass = gpu.guard(|| Ok(gpu.kernel(&STEP, flags)?.bind(&self.buffers(&self.sorted))))?;
            self.steps.insert(flags, pass);
        }
        Ok(&self.steps[flags])
    }

    /// Compiles every pipeline that a change of weights could call for.
    pub(super) fn warm_up(&mut self, gpu: &Gpu) -> Result<()> {
        for flags in STEP_VARIANTS {
            self.step_pass(gpu, flags)?;
        }
        Ok(())
    }

    /// Records all of a tick that comes before the step: the reactions, the sort and the user's rule.
    pub(super) fn pre_step(&self, stream: &mut Stream, params: &TickParams) {
        let batch = &mut stream.batch;
        if params.steering.has_pre_step != 0 {
            batch.clear(&self.accumulators);
        }
        for (query_grid, reaction) in &params.reactions {
            batch.dispatch(&self.reactions[query_grid], reaction, search_work(self.capacity));
        }
        if params.steering.is_social() || params.rule.is_some_and(|rule| rule.has_neighbour_term != 0) {
            self.sorted.build(batch, params.steering.sample_key);
        }
        if let Some((passes, rule)) = self.rule.as_ref().zip(params.rule.as_ref()) {
            passes.steer(batch, rule);
        }
    }

    pub(super) fn step(&mut self, stream: &mut Stream, params: &TickParams) -> Result<()> {
        let steering = &params.steering;
        stream.write(&self.forces, 0, &params.forces)?;
        let search_cost = if steering.is_social() { search_work(1).cost } else { 0 };
        let work = Work::costing(self.capacity, search_cost + STEP_COST + FORCE_COST * u64::from(steering.forces));
        stream.batch.dispatch(self.step_pass(&stream.gpu, step_variant(steering))?, steering, work);
        Ok(())
    }

    /// Gathers and ages the agents, adds the newborn, and has the user's rule colour them all.
    pub(super) async fn post_step(&mut self, stream: &mut Stream, params: &TickParams) -> Result<()> {
        if let Some((pass, post_step)) = self.post_step.as_ref().zip(params.post_step.as_ref()) {
            stream.batch.dispatch(pass, post_step, Work::light(self.capacity));
        }
        if !params.newborn.is_empty() {
            self.give_birth(stream, &params.newborn).await?;
        }
        if let Some((passes, rule)) = self.rule.as_ref().zip(params.rule.as_ref()) {
            passes.paint(&mut stream.batch, &rule.a_tick_later());
        }
        Ok(())
    }

    /// Replaces every agent. `among(ids)` gives the living agents whose ids are in that range.
    pub(super) async fn write(
        &self,
        stream: &mut Stream,
        among: impl Fn(Range<u32>) -> Vec<AgentRecord>,
    ) -> Result<()> {
        for first in (0..self.capacity).step_by(UPLOAD_BATCH as usize) {
            let ids = first..self.capacity.min(first + UPLOAD_BATCH);
            let mut bodies: Vec<Body> = ids.clone().map(Body::dead).collect();
            let mut attributes = vec![Attributes::default(); if self.is_directed { ids.len() } else { 0 }];
            for record in among(ids) {
                let index = (record.body.id - first) as usize;
                bodies[index] = record.body;
                if let Some(attributes) = attributes.get_mut(index) {
                    *attributes = record.attributes;
                }
            }
            stream.upload(&self.bodies, first as usize, &bodies).await?;
            stream.upload(&self.attributes, first as usize, &attributes).await?;
        }
        Ok(())
    }

    /// Starts reading back the living agents' bodies, in order of id.
    pub(super) async fn read_bodies(&self, stream: &mut Stream) -> Result<Later<Vec<Body>>> {
        let bodies = stream.read_later::<Body>(&self.bodies, self.capacity as usize).await?;
        Ok(Box::pin(async {
            let mut bodies = bodies.await?;
            if let Some((body, id)) = bodies.iter().zip(0..).find(|(body, id)| body.id & !Body::DEAD != *id) {
                return Err(crate::Error::Device(format!("the device returned the id {} for agent {id}", body.id)));
            }
            bodies.retain(|body| !body.is_dead());
            Ok(bodies)
        }))
    }

    /// Starts reading back each id's attributes. There are none unless the flock is directed.
    pub(super) async fn read_attributes(&self, stream: &mut Stream) -> Result<Later<Vec<Attributes>>> {
        stream.read_later(&self.attributes, if self.is_directed { self.capacity as usize } else { 0 }).await
    }
}
