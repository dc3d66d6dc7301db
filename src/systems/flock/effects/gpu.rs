//! A flock's effects on a GPU. Each pass runs over the bodies in whatever order they are stored, and indexes the other
//! arrays by id.

use std::sync::Arc;

use glam::UVec2;

use super::super::SHARED;
use super::super::attributes::{AgentRecord, Attributes, SteerAccumulator};
use super::super::gpu::GpuFlock;
use super::birds::{Birds, EDGE_BITS};
use super::drift::Drift;
use super::gather::{MAX_BEND, MAX_COMPONENT};
use super::params::EffectParams;
use super::post_step::PostStep;
use super::pre_step::{Reaction, Sniff};
use super::query_grid::{MIN_CONTAGIOUS_PANIC, QuerySpec, Reason};
use super::rule::{RuleModule, RuleParams};
use super::rule_passes::RulePasses;
use crate::error::Result;
use crate::gpu::{Batch, Bound, Flag, Gpu, Scan, Shader, Stream, Work, flags, shader, uniform};
use crate::hash::Grid;
use crate::hash::crowd::{EXACT_LIMIT, counters};
use crate::land::{AFFINE_SHARED, FLOW_SHARED, LandBindings, ScentBindings};
use crate::math::Key;
use crate::scene::{FlowMap, Resolved, ResolvedFlock};

/// How many newborn agents are uploaded at a time.
const SPAWN_BATCH: usize = 1 << 16;
/// The bytes for each id of the prefix sum that ranks the free ids: a count and a start.
const SPAWN_SCAN_BYTES: u64 = 8;
/// Roughly the most instructions that a reaction or a rule takes for one candidate.
const COST_PER_CANDIDATE: u64 = 100;
/// Roughly the most instructions that reading a field takes.
const DRIFT_COST: u64 = 1000;

uniform! {
    struct QueryGridParams {
        grid: Grid,
        sample_key: Key,
    }
}

uniform! {
    /// The ranks among the free ids that an upload is for.
    struct Births {
        first: u32,
        count: u32,
    }
}

flags! {
    /// The second pass of building a query grid, which copies the agents into their cells.
    PLACES,
    /// Only agents in a panic go in the grid.
    PANIC,
    /// Records hold the agents' ids.
    IDS,
}

#[cfg(test)]
pub(crate) const SHADERS: [&Shader; 10] = [
    &BUILD_QUERY_GRID,
    &REACT,
    &BIRDS,
    &SNIFF,
    &DRIFT,
    &POST_STEP,
    &VACANCIES,
    &BIRTHS,
    &super::rule::RULE,
    &super::rule_passes::COPY_SCENT,
];

const BUILD_QUERY_GRID: Shader = shader!("lookout", QueryGridParams, ["effects/build_query_grid"],
    flags: [PLACES, PANIC, IDS], uses: [SHARED], constants: [MIN_CONTAGIOUS_PANIC]);
const REACT: Shader = shader!("relate", Reaction, ["effects/react"], uses: [SHARED]);
const BIRDS: Shader = shader!("birds", Birds, ["effects/birds"], uses: [SHARED], constants: [EDGE_BITS, crate::steering::CRUSHED, crate::scene::MAX_NEAREST]);
const SNIFF: Shader = shader!("sniff", Sniff, ["effects/sniff"], uses: [SHARED]);
const DRIFT: Shader = shader!("drift", Drift, ["effects/drift"], uses: [SHARED, FLOW_SHARED]);
const POST_STEP: Shader = shader!("settle", PostStep, ["effects/post_step"],
    uses: [SHARED, AFFINE_SHARED], constants: [MAX_COMPONENT, MAX_BEND]);
const VACANCIES: Shader = shader!("births", Births, ["effects/vacancies"], uses: [SHARED]);
const BIRTHS: Shader = shader!("births", Births, ["effects/births"], uses: [SHARED]);

pub(crate) struct GpuQueryGrid {
    query: QuerySpec,
    scan: Scan,
    records: wgpu::Buffer,
    /// The pass that counts the agents into cells.
    count: Bound,
    /// The pass that copies the agents into their cells.
    place: Bound,
}

impl GpuQueryGrid {
    pub(crate) fn new(gpu: &Gpu, query: QuerySpec, flocks: &[GpuFlock]) -> Result<Self> {
        let scan = Scan::new(gpu, counters(&query.grid, query.capacity))?;
        let array = |item_bytes: usize| gpu.storage("query_grid", item_bytes as u64 * u64::from(query.capacity));
        let records = array(size_of::<[u32; 4]>());
        let ranks = array(size_of::<u32>());
        let own = [("records", &records), ("ranks", &ranks), ("counts", &scan.counts), ("starts", &scan.starts)];
        let buffers = [&flocks[query.subject].first_page()[..], &own].concat();
        let kind: &[Flag] = match query.reason {
            Reason::Panic => &[PANIC],
            Reason::Rule | Reason::Birds => &[IDS],
            Reason::Eaten | Reason::Relation(_) => &[],
        };
        let count = gpu.kernel(&BUILD_QUERY_GRID, kind)?.bind(&buffers);
        let place = gpu.kernel(&BUILD_QUERY_GRID, &[kind, &[PLACES]].concat())?.bind(&buffers);
        Ok(Self { query, scan, records, count, place })
    }

    /// Records a counting sort of the subject flock into the grid.
    pub(crate) fn build(&self, batch: &mut Batch, sample_key: Key) {
        let params = QueryGridParams { grid: self.query.grid, sample_key };
        let work = Work::light(self.query.capacity);
        batch.dispatch(&self.count, &params, work);
        self.scan.record(batch);
        batch.dispatch(&self.place, &params, work);
    }

    fn buffers(&self) -> [(&str, &wgpu::Buffer); 3] {
        [("records", &self.records), ("counts", &self.scan.counts), ("starts", &self.scan.starts)]
    }
}

/// The passes that give free ids to the agents of emitters.
struct SpawnPasses {
    scan: Scan,
    newborn: wgpu::Buffer,
    vacancies: Bound,
    births: Bound,
}

pub(crate) struct GpuEffects {
    capacity: u32,
    accumulators: wgpu::Buffer,
    /// The pass that reacts to each query grid, or `None` for a grid that another flock searches.
    react: Vec<Option<Bound>>,
    sniff: Bound,
    /// The pass of `flow_field` and `speed_spread`, once a tick has needed it.
    drift: Option<Bound>,
    /// The directions that `drift` is bound to.
    flow_map: Option<Arc<FlowMap>>,
    post_step: Bound,
    spawn_passes: Option<SpawnPasses>,
    rule: Option<RulePasses>,
}

impl GpuEffects {
    /// Returns the bytes that the effects take besides the attributes, accumulators and homes.
    pub(crate) fn bytes(flock: &ResolvedFlock) -> u64 {
        let copy_for_rule = if flock.rule.is_some() { size_of::<Attributes>() as u64 } else { 0 };
        u64::from(flock.settings.pool_size()) * (SPAWN_SCAN_BYTES + copy_for_rule)
    }

    pub(crate) fn new(
        gpu: &Gpu,
        scene: &Resolved,
        index: usize,
        flock: &GpuFlock,
        query_grids: &[GpuQueryGrid],
        land: &LandBindings,
        scents: &[ScentBindings],
    ) -> Result<Self> {
        let ResolvedFlock { name, settings, .. } = &scene.flocks[index];
        let flock_buffers = flock.first_page();
        let bind = |shader: &Shader, more: &[(&str, &wgpu::Buffer)]| -> Result<Bound> {
            Ok(gpu.kernel(shader, &[])?.bind(&[&flock_buffers[..], more].concat()))
        };
        let capacity = settings.pool_size();
        let no_scent = ScentBindings::new(gpu, 0);
        let scent = |name: &str| {
            scene.scents.iter().position(|scent| scent.name == name).map_or(&no_scent, |index| &scents[index])
        };
        let is_own = |query_grid: &&GpuQueryGrid| query_grid.query.observer == index;
        let react = |query_grid: &GpuQueryGrid| {
            let shader = if query_grid.query.reason == Reason::Birds { &BIRDS } else { &REACT };
            if is_own(&query_grid) { bind(shader, &query_grid.buffers()).map(Some) } else { Ok(None) }
        };
        let spawn_passes = || -> Result<SpawnPasses> {
            let scan = Scan::new(gpu, capacity + 1)?;
            let newborn =
                gpu.storage("newborn", (SPAWN_BATCH.min(capacity as usize).max(1) * size_of::<AgentRecord>()) as u64);
            let buffers = [("counts", &scan.counts), ("starts", &scan.starts), ("newborn", &newborn)];
            Ok(SpawnPasses { vacancies: bind(&VACANCIES, &buffers)?, births: bind(&BIRTHS, &buffers)?, scan, newborn })
        };
        let rule_passes = |(module, query_grid): (RuleModule, &GpuQueryGrid)| {
            let buffers = [&flock_buffers[..], &query_grid.buffers()].concat();
            RulePasses::new(gpu, &module, &buffers, &flock.attributes, land, scents)
        };
        let rule_grid = query_grids.iter().filter(is_own).find(|query_grid| query_grid.query.reason == Reason::Rule);
        let has_emitter = scene.emitters.iter().any(|emitter| emitter.settings.flock == *name);
        Ok(Self {
            capacity,
            accumulators: flock.accumulators.clone(),
            react: query_grids.iter().map(react).collect::<Result<_>>()?,
            sniff: bind(&SNIFF, &[("amounts", &scent(&settings.smells).amounts)])?,
            drift: None,
            flow_map: None,
            post_step: bind(&POST_STEP, &[("fresh", &scent(&settings.lays).fresh)])?,
            spawn_passes: has_emitter.then(spawn_passes).transpose()?,
            rule: RuleModule::of(scene, &scene.flocks[index]).zip(rule_grid).map(rule_passes).transpose()?,
        })
    }

    /// Compiles the pass of drift, and uploads the directions of the flock's field.
    fn bind_drift(gpu: &Gpu, flock: &GpuFlock, effect_params: &EffectParams) -> Result<Bound> {
        let directions = match &effect_params.flow_map {
            Some(map) => gpu.texture_of("field", map.size, &map.directions),
            None => gpu.texture("field", UVec2::ONE),
        };
        Ok(gpu.kernel(&DRIFT, &[])?.bind_with(&flock.first_page(), &[("directions", &directions)]))
    }

    /// Fills the accumulators of `flock` from relations, panic, scent, drift and its rule.
    pub(crate) fn pre_step(
        &mut self,
        stream: &mut Stream,
        flock: &GpuFlock,
        effect_params: &EffectParams,
    ) -> Result<()> {
        let Stream { gpu, batch, .. } = stream;
        let looking = Work::costing(self.capacity, COST_PER_CANDIDATE * u64::from(EXACT_LIMIT));
        batch.clear_start(&self.accumulators, u64::from(self.capacity) * size_of::<SteerAccumulator>() as u64);
        for (query_grid, reaction) in &effect_params.reactions {
            if let Some(pass) = &self.react[*query_grid] {
                batch.dispatch(pass, reaction, looking);
            }
        }
        if let Some((query_grid, birds)) = &effect_params.birds
            && let Some(pass) = &self.react[*query_grid]
        {
            batch.dispatch(pass, birds, looking);
        }
        if let Some(sniff) = &effect_params.sniff {
            batch.dispatch(&self.sniff, sniff, Work::light(self.capacity));
        }
        if let Some(drift) = &effect_params.drift {
            if self.flow_map.as_ref().map(Arc::as_ptr) != effect_params.flow_map.as_ref().map(Arc::as_ptr) {
                self.flow_map.clone_from(&effect_params.flow_map);
                self.drift = None;
            }
            let pass = match &mut self.drift {
                Some(pass) => pass,
                missing @ None => missing.insert(gpu.guard(|| Self::bind_drift(gpu, flock, effect_params))?),
            };
            batch.dispatch(pass, drift, Work::costing(self.capacity, DRIFT_COST));
        }
        if let Some(passes) = &self.rule {
            passes.steer(batch, effect_params, looking);
        }
        Ok(())
    }

    /// Gathers and ages the agents, lays their scent, adds the newborn, and colours them all.
    pub(crate) async fn post_step(&self, stream: &mut Stream, effect_params: &EffectParams) -> Result<()> {
        let work = Work::light(self.capacity);
        stream.batch.dispatch(&self.post_step, &effect_params.post_step, work);
        if let Some(spawn_passes) = &self.spawn_passes
            && !effect_params.newborn.is_empty()
        {
            stream.batch.dispatch(&spawn_passes.vacancies, &Births::default(), work);
            spawn_passes.scan.record(&mut stream.batch);
            for (spawned, first) in effect_params.newborn.chunks(SPAWN_BATCH).zip((0..).step_by(SPAWN_BATCH)) {
                stream.upload(&spawn_passes.newborn, 0, spawned).await?;
                stream.batch.dispatch(&spawn_passes.births, &Births { first, count: spawned.len() as u32 }, work);
            }
        }
        if let Some((passes, (_, params))) = self.rule.as_ref().zip(effect_params.rule.as_ref()) {
            passes.paint(&mut stream.batch, &params.a_tick_later(), self.capacity);
        }
        Ok(())
    }

    /// Gives the flock's rule, if there is one, the present pictures of the masks and fields that it reads.
    pub(crate) fn update_rule_inputs(&mut self, stream: &mut Stream, scene: &Resolved) -> Result<()> {
        self.rule.as_mut().map_or(Ok(()), |passes| passes.update_pictures(stream, scene))
    }

    /// Brings the attributes up to date after ticks that skipped them.
    pub(crate) fn catch_up(&self, batch: &mut Batch, post_step: &PostStep) {
        batch.dispatch(&self.post_step, post_step, Work::light(self.capacity));
    }

    /// Runs the flock's rule, if there is one, to colour every agent between ticks.
    pub(crate) fn paint(&self, batch: &mut Batch, params: &RuleParams) {
        if let Some(passes) = &self.rule {
            passes.copy_scents(batch);
            passes.paint(batch, params, self.capacity);
        }
    }
}
