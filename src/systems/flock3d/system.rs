//! All of a 3D world's flocks as one system: building them, their memory, the digest and checkpoints.

use std::ops::Range;

use async_trait::async_trait;
use rayon::prelude::*;

use super::body::{AgentRecord, Attributes, Body};
use super::cpu::{Arrays, CpuFlock};
use super::gpu::{GpuFlock, GpuSorted, UPLOAD_BATCH};
use super::react::QuerySpec;
use super::rule::RulePasses;
use super::search::SortedFlock;
use super::state::FlockState;
use super::units::Units;
use crate::error::Result;
use crate::gpu::{Backend, Gpu, Later, OnDevice, Scan, ready};
use crate::math::Purpose;
use crate::record::{PendingWriter, Reader, ensure_valid};
use crate::scene::Resolved;
use crate::stats::Stats;
use crate::system::{Context, Footprint, Listing, Saved, System, hash_in_order};

/// The flocks of a 3D world. A 2D world has none of these.
pub(crate) struct Flocks3d {
    /// The host's part of each flock.
    pub(super) states: Vec<FlockState>,
    pub(super) queries: Vec<QuerySpec>,
    /// The agents, on the device that steps them.
    pub(super) arrays: OnDevice<Pools<CpuFlock, SortedFlock>, Pools<GpuFlock, GpuSorted>>,
}

/// The flocks' arrays on one device.
pub(super) struct Pools<F, S> {
    pub flocks: Vec<F>,
    /// The grid of each of the scene's queries.
    pub query_grids: Vec<S>,
}

/// Returns which optional arrays the flock with this `index` needs.
fn arrays_of(scene: &Resolved, queries: &[QuerySpec], index: usize) -> Arrays {
    let flock = &scene.flocks[index];
    Arrays {
        is_directed: flock.directed,
        has_pre_step: flock.rule.is_some() || queries.iter().any(|query| query.observer == index),
    }
}

/// Allocates every flock's buffers, and compiles the passes that it needs whatever its weights.
fn pools_on_gpu(
    gpu: &Gpu,
    scene: &Resolved,
    states: &[FlockState],
    queries: &[QuerySpec],
) -> Result<Pools<GpuFlock, GpuSorted>> {
    let mut flocks = Vec::new();
    for (index, state) in states.iter().enumerate() {
        let mut flock = GpuFlock::new(gpu, &state.units, arrays_of(scene, queries, index), scene.forces.len())?;
        flock.rule = RulePasses::new(gpu, &scene.flocks[index], &flock)?;
        flocks.push(flock);
    }
    let mut query_grids = Vec::new();
    for (index, query) in queries.iter().enumerate() {
        let query_grid = GpuSorted::new(gpu, query.grid, query.capacity, &flocks[query.subject].bodies)?;
        flocks[query.observer].observe(gpu, index, &query_grid)?;
        query_grids.push(query_grid);
    }
    Ok(Pools { flocks, query_grids })
}

impl Flocks3d {
    /// Builds every flock of `scene` with its first agents, if the scene is 3D.
    pub(crate) async fn new(backend: &mut Backend, scene: &Resolved) -> Result<Self> {
        let states: Vec<_> = (0..scene.flocks_3d().len()).map(|index| FlockState::new(scene, index)).collect();
        let queries = QuerySpec::all(scene);
        let on_cpu =
            |(index, state): (usize, &FlockState)| CpuFlock::new(&state.units, arrays_of(scene, &queries, index));
        let arrays = match backend.gpu() {
            Some(gpu) => OnDevice::Gpu(gpu.guard(|| pools_on_gpu(gpu, scene, &states, &queries))?),
            None => OnDevice::Cpu(Pools {
                flocks: states.iter().enumerate().map(on_cpu).collect(),
                query_grids: queries.iter().map(|query| SortedFlock::new(query.grid, query.capacity)).collect(),
            }),
        };
        let mut flocks = Self { states: states.clone(), queries, arrays };
        for (index, state) in states.iter().enumerate() {
            let spawner = state.first_spawner(scene);
            flocks.replace_agents(backend, index, |ids| spawner.initial_agents(ids)).await?;
        }
        Ok(flocks)
    }

    /// Returns whether every array is within the limits of `gpu`.
    pub(crate) fn can_bind(scene: &Resolved, gpu: &Gpu) -> bool {
        let queries = QuerySpec::all(scene);
        let of_flocks = scene.flocks_3d().iter().enumerate().map(|(index, flock)| {
            GpuFlock::largest_array(&Units::new(&flock.settings, &scene.world), arrays_of(scene, &queries, index))
        });
        let of_queries = queries.iter().map(|query| Scan::bytes(query.grid.counters(query.capacity)));
        of_flocks.chain(of_queries).all(|bytes| bytes <= gpu.largest_binding())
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

    /// Replaces all of a flock's agents. `among(ids)` gives the living agents whose ids are in that range.
    async fn replace_agents(
        &mut self,
        backend: &mut Backend,
        flock: usize,
        among: impl Fn(Range<u32>) -> Vec<AgentRecord>,
    ) -> Result<()> {
        match &mut self.arrays {
            OnDevice::Cpu(on) => {
                on.flocks[flock].bodies.clear();
                for first in (0..self.states[flock].units.capacity).step_by(UPLOAD_BATCH as usize) {
                    for record in among(first..first + UPLOAD_BATCH) {
                        on.flocks[flock].add(&record);
                    }
                }
                Ok(())
            }
            OnDevice::Gpu(on) => on.flocks[flock].write(backend.gpu_stream(), among).await,
        }
    }

    /// Copies a flock's living bodies aside, and returns them to come, in order of id.
    pub(super) async fn bodies_later(&self, backend: &mut Backend, flock: usize) -> Result<Later<Vec<Body>>> {
        match &self.arrays {
            OnDevice::Cpu(on) => {
                let mut bodies = on.flocks[flock].bodies.clone();
                Ok(Box::pin(async move {
                    bodies.par_sort_unstable_by_key(|body| body.id);
                    Ok(bodies)
                }))
            }
            OnDevice::Gpu(on) => on.flocks[flock].read_bodies(backend.gpu_stream()).await,
        }
    }

    /// Does the same with their attributes too.
    pub(super) async fn records_later(&self, backend: &mut Backend, flock: usize) -> Result<Later<Vec<AgentRecord>>> {
        let bodies = self.bodies_later(backend, flock).await?;
        let attributes = match &self.arrays {
            OnDevice::Cpu(on) => ready(on.flocks[flock].attributes.clone()),
            OnDevice::Gpu(on) => on.flocks[flock].read_attributes(backend.gpu_stream()).await?,
        };
        Ok(Box::pin(async move {
            let bodies = bodies.await?;
            let by_id: Vec<Attributes> = attributes.await?;
            let record =
                |body: Body| AgentRecord { body, attributes: by_id.get(body.id as usize).copied().unwrap_or_default() };
            Ok(bodies.into_iter().map(record).collect())
        }))
    }
}

/// Describes an agent for a message.
pub(super) fn describe(units: &Units, body: &Body) -> String {
    let agent = units.agent(body);
    format!("at {} moving {}", agent.position_3d(), agent.velocity_3d())
}

#[async_trait]
impl System for Flocks3d {
    fn footprints(scene: &Resolved, on_gpu: bool) -> Vec<Footprint> {
        let queries = QuerySpec::all(scene);
        let mut footprints = Vec::new();
        for (index, flock) in scene.flocks_3d().iter().enumerate() {
            let units = Units::new(&flock.settings, &scene.world);
            let arrays = arrays_of(scene, &queries, index);
            let own = if on_gpu {
                GpuFlock::bytes(&units, arrays, flock.rule.is_some())
            } else {
                CpuFlock::bytes(&units, arrays)
            };
            let searched = queries.iter().filter(|query| query.subject == index);
            let query_grids = searched.map(|query| SortedFlock::bytes(&query.grid, query.capacity, on_gpu));
            footprints
                .push(Footprint { path: format!("flock.{}", flock.name), arrays: query_grids.chain([own]).collect() });
        }
        footprints
    }

    async fn digest(&mut self, context: &mut Context, words: &mut Vec<u64>) -> Result<()> {
        for (index, flock) in context.scene.flocks_3d().iter().enumerate() {
            let sum = if flock.directed {
                let records = self.records_later(context.backend, index).await?.await?;
                let hash =
                    |AgentRecord { body, attributes }: &AgentRecord| body.hash().wrapping_add(attributes.hash(body.id));
                records.par_iter().map(hash).reduce(|| 0, u64::wrapping_add)
            } else {
                let bodies = self.bodies_later(context.backend, index).await?.await?;
                bodies.par_iter().map(Body::hash).reduce(|| 0, u64::wrapping_add)
            };
            words.extend([hash_in_order(flock.name.bytes()), sum]);
            words.extend(self.states[index].words());
        }
        Ok(())
    }

    /// The agents are copied aside on the device, and are waited for only when the checkpoint is.
    async fn save(&mut self, context: &mut Context, to: &mut PendingWriter) -> Result<()> {
        for (index, flock) in context.scene.flocks_3d().iter().enumerate() {
            self.states[index].save(&mut to.now);
            if flock.directed {
                to.list_later(self.records_later(context.backend, index).await?);
            } else {
                to.list_later(self.bodies_later(context.backend, index).await?);
            }
        }
        Ok(())
    }

    async fn decode(&self, context: &mut Context, from: &mut Reader) -> Result<Saved> {
        let mut flocks = Vec::new();
        for (state, flock) in self.states.iter().zip(&context.scene.flocks) {
            let state = state.restored(from)?;
            let records: Vec<AgentRecord> =
                if flock.directed { from.list()? } else { from.list::<Body>()?.into_iter().map(Into::into).collect() };
            ensure_valid(records.is_sorted_by(|a, b| a.body.id < b.body.id))?;
            ensure_valid(records.iter().all(|record| state.units.is_valid(record)))?;
            flocks.push((state, records));
        }
        Ok(Saved::new(flocks))
    }

    async fn restore(&mut self, context: &mut Context, saved: Saved) -> Result<()> {
        let flocks: Vec<(FlockState, Vec<AgentRecord>)> = saved.into_inner();
        for (index, (state, records)) in flocks.into_iter().enumerate() {
            self.states[index] = state;
            let index_of = |id: u32| records.partition_point(|record| record.body.id < id);
            let among = |ids: Range<u32>| records[index_of(ids.start)..index_of(ids.end)].to_vec();
            self.replace_agents(context.backend, index, among).await?;
        }
        Ok(())
    }

    async fn listings(&mut self, context: &mut Context) -> Result<Vec<Listing>> {
        let mut listings = Vec::new();
        for (index, flock) in context.scene.flocks_3d().iter().enumerate() {
            let records = self.records_later(context.backend, index).await?.await?;
            let units = self.states[index].units;
            listings.push(Listing {
                title: format!("flock `{}`", flock.name),
                item_bytes: size_of::<AgentRecord>(),
                bytes: bytemuck::cast_slice(&records).into(),
                place: Box::new(|_| String::new()),
                describe: Box::new(move |bytes| {
                    let AgentRecord { body, attributes } = bytemuck::pod_read_unaligned(bytes);
                    format!(
                        "{}, bank {}, panic {}, age {}",
                        describe(&units, &body),
                        body.bank(),
                        body.panic(),
                        attributes.age
                    )
                }),
            });
        }
        Ok(listings)
    }

    /// A step leaves no trace of its search, so the counters are those of a search of the flocks as they stand.
    async fn add_stats(&mut self, context: &mut Context, stats: &mut Stats) -> Result<()> {
        for (index, flock) in context.scene.flocks_3d().iter().enumerate() {
            stats.agents += u64::from(self.count(context.backend, index).await?);
            if !flock.settings.is_social() {
                continue;
            }
            let sample_key = self.states[index].at(context.scene, context.clock).key(Purpose::Sample);
            let census = match &mut self.arrays {
                OnDevice::Cpu(on) => on.flocks[index].census(sample_key),
                OnDevice::Gpu(on) => {
                    let GpuFlock { sorted, bodies, .. } = &on.flocks[index];
                    sorted.census(context.backend.gpu_stream(), bodies, sample_key).await?
                }
            };
            stats.neighbour_checks += census.checks;
            stats.crowded_agents += census.crowded;
        }
        Ok(())
    }
}
