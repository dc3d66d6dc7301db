//! The flocks as one of a world's systems.

use std::ops::Range;

use async_trait::async_trait;
use rayon::prelude::*;

use super::attributes::{AgentRecord, Attributes, Home, SteerAccumulator};
use super::body::Body;
use super::collision::Surroundings;
use super::cpu::CpuFlock;
use super::effects::{CpuQueryGrid, GpuEffects, GpuQueryGrid, QuerySpec};
use super::gpu::{EffectSizes, GpuFlock};
use super::neighbours::Census;
use super::params::SteerParams;
use super::spawn::tints;
use super::state::FlockState;
use super::units::Units;
use crate::error::Result;
use crate::gpu::{Backend, Gpu, Kernels, OnDevice, Stream};
use crate::land::{Land, LandBindings, ScentBindings};
use crate::record::{PendingWriter, Reader, ensure_valid};
use crate::scene::{Resolved, ResolvedFlock};
use crate::stats::Stats;
use crate::system::{Context, Footprint, Listing, Saved, System, hash_in_order};

/// How many of a flock's first agents are made at a time.
const INITIAL_BATCH: u32 = 1 << 20;

/// Every flock, in the scene's order.
pub(crate) struct Flocks {
    /// The host's part of each flock.
    pub states: Vec<FlockState>,
    /// The agents, on the device that steps them.
    pub(super) arrays: OnDevice<OnCpu, OnGpu>,
}

/// The flocks' arrays on the CPU device.
pub(super) struct OnCpu {
    pub flocks: Vec<CpuFlock>,
    pub query_grids: Vec<CpuQueryGrid>,
}

/// The flocks' arrays on a GPU.
pub(super) struct OnGpu {
    pub flocks: Vec<GpuFlock>,
    /// For each flock, its effects if it is directed.
    pub effects: Vec<Option<GpuEffects>>,
    pub query_grids: Vec<GpuQueryGrid>,
}

/// What flocks on a GPU are bound to besides their own arrays.
pub(crate) struct SharedOnGpu<'a> {
    pub land: LandBindings,
    pub scents: &'a [ScentBindings],
    pub kernels: Kernels,
}

/// One flock of a checkpoint, decoded and checked but not yet restored.
struct SavedFlock {
    state: FlockState,
    records: Vec<AgentRecord>,
    /// The size and the angle that the rule gave each id; empty if it gives neither.
    shapes: Vec<SteerAccumulator>,
}

/// What the flocks are built from, on either device.
struct FlockBuilder<'a> {
    scene: &'a Resolved,
    states: &'a [FlockState],
    /// Each flock's steering for the first tick.
    steering: Vec<SteerParams>,
    queries: &'a [QuerySpec],
    /// The terrain's cells at the start, or none if the world has no terrain.
    first_cells: &'a [u8],
}

impl FlockBuilder<'_> {
    fn initial_agents(&self, flock: usize, ids: Range<u32>) -> Vec<AgentRecord> {
        let land = Land { cells: self.first_cells, ..Land::default() };
        self.states[flock].initial_agents(self.scene, &self.steering[flock], land, ids)
    }

    fn on_cpu(&self) -> OnCpu {
        let mut flocks = Vec::new();
        for (index, state) in self.states.iter().enumerate() {
            let mut flock = CpuFlock::new(&state.units, self.scene.flocks[index].directed);
            for first in (0..state.count).step_by(INITIAL_BATCH as usize) {
                flock.add(&self.initial_agents(index, first..first + INITIAL_BATCH));
            }
            flock.set_tints(&tints(self.scene, &self.scene.flocks[index]));
            if self.scene.flocks[index].morphs {
                flock.add_former_homes();
            }
            flocks.push(flock);
        }
        OnCpu { flocks, query_grids: self.queries.iter().copied().map(CpuQueryGrid::new).collect() }
    }

    async fn on_gpu(&self, stream: &mut Stream, shared: SharedOnGpu<'_>) -> Result<OnGpu> {
        let gpu = stream.gpu.clone();
        let mut flocks = Vec::new();
        for (index, resolved) in self.scene.flocks_2d().iter().enumerate() {
            let tints = tints(self.scene, resolved);
            let sizes = EffectSizes {
                directed: resolved.directed,
                morphs: resolved.morphs,
                forces: self.scene.forces.len(),
                tints: tints.len(),
            };
            let units = &self.states[index].units;
            let flock =
                gpu.guard(|| GpuFlock::new(&gpu, shared.kernels, units, &self.steering[index], &shared.land, sizes))?;
            flock.set_tints(stream, &tints).await?;
            flocks.push(flock);
        }
        let mut arrays = gpu.guard(|| self.with_effects(&gpu, flocks, &shared))?;
        for index in 0..arrays.flocks.len() {
            arrays.flocks[index].write(stream, |ids| self.initial_agents(index, ids)).await?;
        }
        Ok(arrays)
    }

    /// Adds to `flocks` the query grids, and the effects of those that are directed.
    fn with_effects(&self, gpu: &Gpu, flocks: Vec<GpuFlock>, shared: &SharedOnGpu) -> Result<OnGpu> {
        let query_grids: Vec<_> =
            self.queries.iter().map(|query| GpuQueryGrid::new(gpu, *query, &flocks)).collect::<Result<_>>()?;
        let mut effects = Vec::new();
        for (index, flock) in flocks.iter().enumerate() {
            let build = || GpuEffects::new(gpu, self.scene, index, flock, &query_grids, &shared.land, shared.scents);
            effects.push(flock.directed.then(build).transpose()?);
        }
        Ok(OnGpu { flocks, effects, query_grids })
    }
}

impl Flocks {
    /// Builds every flock of `scene`, with its first agents.
    ///
    /// `surroundings` has an entry for each flock. `first_cells` are the terrain's, and `shared` is `None` on the CPU.
    pub(crate) async fn new(
        backend: &mut Backend,
        scene: &Resolved,
        surroundings: &[Option<Surroundings>],
        first_cells: &[u8],
        shared: Option<SharedOnGpu<'_>>,
    ) -> Result<Self> {
        let queries = QuerySpec::all(scene);
        let states: Vec<_> =
            (0..scene.flocks_2d().len()).map(|flock| FlockState::new(scene, flock, &queries)).collect();
        let first_steering = |flock: usize| {
            let total_weight = scene.flocks[flock].settings.total_weight();
            states[flock].steering(scene, 0, total_weight, surroundings[flock].as_ref())
        };
        let steering = (0..states.len()).map(first_steering).collect();
        let builder = FlockBuilder { scene, states: &states, steering, queries: &queries, first_cells };
        let arrays = match shared {
            None => OnDevice::Cpu(builder.on_cpu()),
            Some(shared) => OnDevice::Gpu(builder.on_gpu(backend.gpu_stream(), shared).await?),
        };
        Ok(Self { states, arrays })
    }

    /// Returns whether every array that must be bound whole is within the limits of `gpu`.
    pub(crate) fn can_bind(scene: &Resolved, gpu: &Gpu) -> bool {
        let queries = QuerySpec::all(scene);
        scene.flocks_2d().iter().enumerate().all(|(index, flock)| {
            let needs_one_page = flock.directed || queries.iter().any(|query| query.subject == index);
            GpuFlock::can_bind(gpu, &Units::new(&flock.settings, &scene.world), needs_one_page)
        })
    }

    /// Returns the flocks, which must be on the CPU device.
    pub(crate) fn on_cpu(&self) -> &[CpuFlock] {
        &self.arrays.cpu().flocks
    }

    /// Returns the flocks, which must be on a GPU.
    pub(crate) fn on_gpu(&self) -> &[GpuFlock] {
        &self.arrays.gpu().flocks
    }

    /// Compiles every pipeline that a change of weights could call for.
    pub(crate) fn warm_up(&mut self, backend: &mut Backend) -> Result<()> {
        if let OnDevice::Gpu(on) = &mut self.arrays {
            for flock in &mut on.flocks {
                flock.warm_up(&backend.gpu_stream().gpu)?;
            }
        }
        Ok(())
    }

    async fn census(&self, backend: &mut Backend, flock: usize) -> Result<Census> {
        match &self.arrays {
            OnDevice::Cpu(on) => Ok(on.flocks[flock].census()),
            OnDevice::Gpu(on) => on.flocks[flock].census(backend.gpu_stream()).await,
        }
    }
}

/// Returns the bytes that a flock takes, besides its query grids.
fn flock_bytes(scene: &Resolved, flock: &ResolvedFlock, on_gpu: bool) -> u64 {
    let units = Units::new(&flock.settings, &scene.world);
    let former_homes = u64::from(flock.morphs) * u64::from(units.capacity) * size_of::<Home>() as u64;
    let arrays = match (on_gpu, flock.directed) {
        (false, directed) => CpuFlock::bytes(&units, directed),
        (true, false) => GpuFlock::bytes(&units, false),
        (true, true) => GpuFlock::bytes(&units, true) + GpuEffects::bytes(flock),
    };
    arrays + former_homes
}

/// Adds up a hash of each item, so that the order of storage does not count.
fn hash_in_any_order<T: Sync>(items: &[T], hash: impl Fn(&T) -> u64 + Send + Sync) -> u64 {
    items.par_iter().map(hash).reduce(|| 0, u64::wrapping_add)
}

/// Describes an agent for a message about where two worlds differ.
fn describe(units: &Units, AgentRecord { body, attributes }: AgentRecord) -> String {
    let agent = units.agent(&body);
    let more = if attributes == Attributes::default() { String::new() } else { format!(" with {attributes:?}") };
    format!("agent {} at {} moving {}{more}", agent.id, agent.position, agent.velocity)
}

#[async_trait]
impl System for Flocks {
    fn footprints(scene: &Resolved, on_gpu: bool) -> Vec<Footprint> {
        let queries = QuerySpec::all(scene);
        let footprint = |(index, flock): (usize, &ResolvedFlock)| {
            let query_grids = queries.iter().filter(|query| query.subject == index).map(QuerySpec::bytes);
            let arrays = query_grids.chain([flock_bytes(scene, flock, on_gpu)]).collect();
            Footprint { path: format!("flock.{}", flock.name), arrays }
        };
        scene.flocks_2d().iter().enumerate().map(footprint).collect()
    }

    async fn digest(&mut self, context: &mut Context, words: &mut Vec<u64>) -> Result<()> {
        for (index, flock) in context.scene.flocks_2d().iter().enumerate() {
            let mut sum = 0u64;
            let add = |bodies: &[Body]| sum = sum.wrapping_add(hash_in_any_order(bodies, Body::hash));
            self.read(context.backend, index, add).await?;
            words.extend([hash_in_order(flock.name.bytes()), self.states[index].flow_phase as u64, sum]);
            if flock.directed {
                words.extend(self.states[index].effect_words().into_iter().map(u64::from));
                let records = self.records(context.backend, index).await?;
                words.push(hash_in_any_order(&records, |record| record.attributes.hash(record.body.id)));
            }
        }
        Ok(())
    }

    /// The agents are copied aside on the device, and are waited for only when the checkpoint is.
    async fn save(&mut self, context: &mut Context, to: &mut PendingWriter) -> Result<()> {
        for (index, flock) in context.scene.flocks_2d().iter().enumerate() {
            self.states[index].save(&mut to.now);
            if flock.directed {
                let records = self.records_later(context.backend, index).await?;
                to.list_later(records);
                if flock.rule_shapes.contains(&true) {
                    // The accumulators hold the sizes and angles that the rule gave.
                    let shapes = self.on_gpu()[index].read_accumulators(context.backend.gpu_stream()).await?;
                    to.now.list(&shapes);
                }
            } else {
                let agents = self.read_later(context.backend, index).await?;
                to.list_later(Box::pin(async { Ok(agents.await?.bodies) }));
            }
        }
        Ok(())
    }

    async fn decode(&self, context: &mut Context, from: &mut Reader) -> Result<Saved> {
        let mut flocks = Vec::new();
        for (state, flock) in self.states.iter().zip(&context.scene.flocks) {
            let mut state = state.clone();
            state.restore(from, context.scene, context.clock)?;
            let records: Vec<AgentRecord> = if flock.directed {
                from.list()?
            } else {
                from.list::<Body>()?.into_iter().map(|body| AgentRecord { body, ..AgentRecord::default() }).collect()
            };
            ensure_valid(records.is_sorted_by(|a, b| a.body.id < b.body.id))?;
            ensure_valid(records.iter().all(|record| state.units.is_valid(record)))?;
            state.note_replacement(&records);
            let has_shapes = flock.rule_shapes.contains(&true);
            let shapes = if has_shapes { from.list_of(state.units.capacity as usize)? } else { Vec::new() };
            flocks.push(SavedFlock { state, records, shapes });
        }
        Ok(Saved::new(flocks))
    }

    async fn restore(&mut self, context: &mut Context, saved: Saved) -> Result<()> {
        let flocks: Vec<SavedFlock> = saved.into_inner();
        for (flock, SavedFlock { state, records, shapes }) in flocks.into_iter().enumerate() {
            self.states[flock] = state;
            self.replace_agents(context.backend, flock, &records).await?;
            if !shapes.is_empty() {
                context.backend.gpu_stream().upload(&self.on_gpu()[flock].accumulators, 0, &shapes).await?;
            }
        }
        Ok(())
    }

    async fn listings(&mut self, context: &mut Context) -> Result<Vec<Listing>> {
        let mut listings = Vec::new();
        for (index, flock) in context.scene.flocks_2d().iter().enumerate() {
            let records = self.records(context.backend, index).await?;
            let units = self.states[index].units;
            listings.push(Listing {
                title: format!("flock `{}`", flock.name),
                item_bytes: size_of::<AgentRecord>(),
                bytes: bytemuck::cast_slice(&records).into(),
                place: Box::new(|_| String::new()),
                describe: Box::new(move |bytes| describe(&units, bytemuck::pod_read_unaligned(bytes))),
            });
        }
        Ok(listings)
    }

    async fn add_stats(&mut self, context: &mut Context, stats: &mut Stats) -> Result<()> {
        for flock in 0..self.states.len() {
            let census = self.census(context.backend, flock).await?;
            stats.neighbour_checks += census.checks;
            stats.crowded_agents += census.crowded;
            stats.agents += u64::from(self.count_living(context, flock).await?);
        }
        Ok(())
    }
}
