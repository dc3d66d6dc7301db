//! A flock on a GPU.
//!
//! A tick is four dispatches: two of the scan, the scatter into cell order, and the step, which writes the agents
//! back and counts them into next tick's cells. Arrays too long for one binding are cut into pages; only the eight
//! bytes that neighbours read must all be bound at once, in at most two.

use std::ops::Range;
use std::sync::Arc;

use super::SHARED;
use super::attributes::{AgentRecord, Attributes, Home, SteerAccumulator};
use super::body::Body;
use super::forces::ForceTable;
use super::neighbours::Census;
use super::params::SteerParams;
use super::state::TickParams;
use super::step_pipelines::{StepParams, StepPipelines};
use super::units::Units;
use crate::error::Result;
use crate::gpu::{
    Bound, Flag, Gpu, Kernels, Later, Scan, Shader, Stream, Tuner, Variant, Work, flags, shader, uniform,
};
use crate::hash::Grid;
use crate::hash::crowd::{EXACT_LIMIT, counters};
use crate::land::LandBindings;
use crate::math::Key;

/// Counters that the census spreads its sums over. Each stays under 2^32.
const CENSUS_SLOTS: u32 = 1024;
/// Agents moved between host and device at a time.
const TRANSFER: u32 = 1 << 20;

uniform! {
    struct SortParams {
        grid: Grid,
        sample_key: Key,
        /// The slots of the sorted order that this dispatch writes or reads.
        page_first: u32,
        page_count: u32,
        /// The first slot in the page of neighbour records that is bound.
        near_first: u32,
        ..pad 3
    }
}

flags! {
    /// Neighbour records have 32 bits for each coordinate.
    pub(super) WIDE,
    /// The flock has more than one page.
    PAGED,
    /// Neighbour records fill two bindings.
    pub(super) SPLIT,
    /// The world has terrain.
    pub(super) TERRAIN,
}

#[cfg(test)]
pub(crate) const SHADERS: [&Shader; 15] = [
    &COUNT,
    &SCATTER,
    &super::step_pipelines::COAST,
    &super::step_pipelines::STEP,
    &super::step_pipelines::DIRECTED_COAST,
    &super::step_pipelines::DIRECTED_STEP,
    &CENSUS,
    &super::share::SHARE,
    &super::select::SELECT,
    &super::select::PLACE,
    &super::select::FREE_IDS,
    &super::nearest::NEAREST,
    &super::painter::DOTS,
    &super::painter::MERGED_DOTS,
    &super::painter::DRAW_FISH,
];

const COUNT: Shader = shader!("count", SortParams, ["flock/count"], uses: [SHARED]);
const SCATTER: Shader = shader!("scatter", SortParams, ["flock/scatter"], flags: [WIDE, PAGED], uses: [SHARED]);
const CENSUS: Shader = shader!("census", SortParams, ["flock/census"], uses: [SHARED], constants: [CENSUS_SLOTS]);

/// A stretch of the flock, as it stands and as last sorted.
struct Page {
    slots: Range<u32>,
    /// Position, fine word and id.
    bodies: wgpu::Buffer,
    /// Coarse velocity, and the agent's rank in its bucket.
    motions: wgpu::Buffer,
    sorted: wgpu::Buffer,
}

/// The arrays that the sort and the step are bound to.
pub(super) struct Arrays {
    pages: Vec<Page>,
    near: [wgpu::Buffer; 2],
    /// Agents in one page of neighbour records.
    near_length: u32,
    scan: Scan,
    census_sums: wgpu::Buffer,
    influences: wgpu::Buffer,
    land: LandBindings,
    /// The flags that follow from these arrays.
    flags: Vec<Flag>,
}

impl Arrays {
    /// A pass for each page that it reads. It writes that page too, unless another is `written`.
    pub(super) fn bind(
        &self,
        gpu: &Gpu,
        shader: &Shader,
        flags: &[Flag],
        written: Option<usize>,
    ) -> Result<Vec<Bound>> {
        let kernel = gpu.kernel(shader, &[&self.flags, flags].concat())?;
        let bind = |page: &Page| {
            let written = written.map_or(page, |index| &self.pages[index]);
            kernel.bind_with(
                &[
                    ("bodies", &page.bodies),
                    ("motions", &page.motions),
                    ("sorted", &written.sorted),
                    ("near", &self.near[(written.slots.start / self.near_length) as usize]),
                    ("near_low", &self.near[0]),
                    ("near_high", &self.near[1]),
                    ("influences", &self.influences),
                    ("counts", &self.scan.counts),
                    ("starts", &self.scan.starts),
                    ("census", &self.census_sums),
                    ("route_fields", &self.land.fields),
                ],
                &[("terrain", &self.land.cells), ("currents", &self.land.currents)],
            )
        };
        gpu.guard(|| Ok(self.pages.iter().map(bind).collect()))
    }
}

pub(crate) struct GpuFlock {
    grid: Grid,
    arrays: Arrays,
    count: Vec<Bound>,
    /// For each page written, for each page read.
    scatter: Vec<Vec<Bound>>,
    step_pipelines: StepPipelines,
    tuner: Tuner,
    pub(super) kernels: Kernels,
    census: Vec<Bound>,
    /// Whether the counts and ranks are those of the agents as they stand.
    counted: bool,
    searched: bool,
    pub(super) directed: bool,
    /// Indexed by agent id. This and the arrays below are stubs unless the flock is directed.
    pub(super) attributes: wgpu::Buffer,
    /// Indexed by agent id, and followed by the table of forces.
    pub(super) accumulators: wgpu::Buffer,
    /// The table of forces that the device holds.
    forces: Arc<ForceTable>,
    /// Indexed by agent id.
    homes: wgpu::Buffer,
    /// Indexed by cell of the grid of colours under the flock.
    tints: wgpu::Buffer,
}

/// What sizes the arrays that not every flock has.
pub(super) struct EffectSizes {
    pub directed: bool,
    /// How many forces the scene has.
    pub forces: usize,
    /// The cells in the grid of colours under the flock.
    pub tints: usize,
}

/// Returns the bytes of one neighbour record.
fn near_bytes(grid: &Grid) -> u32 {
    if grid.wide == 0 { 8 } else { 16 }
}

impl GpuFlock {
    pub(crate) fn bytes(units: &Units, directed: bool) -> u64 {
        let more =
            u32::from(directed) * (size_of::<Attributes>() + size_of::<SteerAccumulator>() + size_of::<Home>()) as u32;
        u64::from(units.capacity) * u64::from(16 + 8 + 16 + near_bytes(&units.grid) + more)
            + 2 * Scan::bytes(counters(&units.grid, units.capacity))
    }

    /// Whether the arrays that must be bound whole are within the device's limits. If it is `shared`, which is to say
    /// directed or looked at by another flock, they all must.
    pub(crate) fn can_bind(gpu: &Gpu, units: &Units, shared: bool) -> bool {
        let half_near = u64::from(units.capacity) * u64::from(near_bytes(&units.grid)) / 2;
        let attributes = u64::from(units.capacity) * size_of::<Attributes>() as u64 * u64::from(shared);
        half_near.max(attributes).max(Scan::bytes(counters(&units.grid, units.capacity))) <= gpu.largest_binding()
    }

    /// `steering` is that of the first tick, for which the step is compiled now.
    pub(super) fn new(
        gpu: &Gpu,
        kernels: Kernels,
        units: &Units,
        steering: &SteerParams,
        land: &LandBindings,
        EffectSizes { directed, forces, tints }: EffectSizes,
    ) -> Result<Self> {
        let Units { grid, capacity, .. } = *units;
        let page_length = (gpu.largest_binding() / 16) as u32;
        let near_length = page_length * (16 / near_bytes(&grid));
        let array = |label: &str, agents: usize, bytes: u32| gpu.storage(label, agents as u64 * u64::from(bytes));
        let pages: Vec<_> = (spans(0..capacity, page_length).chain((capacity == 0).then_some(0..0)))
            .map(|slots| {
                let agents = slots.len();
                Page {
                    slots,
                    bodies: array("bodies", agents, 16),
                    motions: array("motions", agents, 8),
                    sorted: array("sorted", agents, 16),
                }
            })
            .collect();
        let near = [capacity.min(near_length), capacity.saturating_sub(near_length)]
            .map(|agents| array("near", agents as usize, near_bytes(&grid)));
        let scan = Scan::new(gpu, counters(&grid, capacity))?;
        let (ids, force_rows) = if directed { (capacity as usize, ForceTable::most_rows(forces)) } else { (0, 0) };
        let attributes = array("attributes", ids, size_of::<Attributes>() as u32);
        let accumulators = array("accumulators and forces", ids + force_rows, size_of::<SteerAccumulator>() as u32);
        let homes = array("homes", ids, size_of::<Home>() as u32);
        let census_sums = gpu.storage("census", 8 * u64::from(CENSUS_SLOTS));

        let shape = [
            (WIDE, grid.wide != 0),
            (PAGED, pages.len() > 1),
            (SPLIT, capacity > near_length),
            (TERRAIN, steering.collision.has_terrain()),
        ];
        let flags = shape.into_iter().filter(|(_, on)| *on).map(|(flag, _)| flag).collect();
        let arrays = Arrays {
            pages,
            near,
            near_length,
            scan,
            census_sums,
            influences: accumulators.clone(),
            land: land.clone(),
            flags,
        };
        // Wide records have one neighbour loop.
        let tuner = Tuner::new(if grid.wide == 0 { kernels } else { Kernels::Plain }, capacity, Variant::Plain);
        let mut step_pipelines = StepPipelines::new(steering, directed);
        step_pipelines.get(gpu, &arrays, steering, tuner.chosen())?;
        let scatter = |written: usize| arrays.bind(gpu, &SCATTER, &[], Some(written));
        Ok(Self {
            count: arrays.bind(gpu, &COUNT, &[], None)?,
            scatter: (0..arrays.pages.len()).map(scatter).collect::<Result<_>>()?,
            census: arrays.bind(gpu, &CENSUS, &[], None)?,
            grid,
            arrays,
            step_pipelines,
            tuner,
            kernels,
            counted: false,
            searched: false,
            directed,
            attributes,
            accumulators,
            forces: Arc::default(),
            homes,
            tints: array("tints", tints, 4),
        })
    }

    /// Replaces the agents with the living that `records` gives for each span of ids.
    pub(crate) async fn write(
        &mut self,
        stream: &mut Stream,
        records: impl Fn(Range<u32>) -> Vec<AgentRecord>,
    ) -> Result<()> {
        self.counted = false;
        for page in &self.arrays.pages {
            for ids in spans(page.slots.clone(), TRANSFER) {
                let mut bodies: Vec<_> = ids.clone().map(|id| [0, 0, 0, id | Body::DEAD]).collect();
                let mut motions = vec![[0; 2]; ids.len()];
                let mut all_attributes = vec![Attributes::default(); if self.directed { ids.len() } else { 0 }];
                for AgentRecord { body, attributes } in records(ids.clone()) {
                    let at = (body.id - ids.start) as usize;
                    bodies[at] = [body.position.x as u32, body.position.y as u32, body.fine, body.id];
                    motions[at] = [body.coarse, 0];
                    if self.directed {
                        all_attributes[at] = attributes;
                    }
                }
                let first = (ids.start - page.slots.start) as usize;
                stream.upload(&page.bodies, first, &bodies).await?;
                stream.upload(&page.motions, first, &motions).await?;
                stream.upload(&self.attributes, first, &all_attributes).await?;
            }
        }
        Ok(())
    }

    pub(crate) async fn set_homes(&self, stream: &mut Stream, homes: &[Home]) -> Result<()> {
        stream.upload(&self.homes, 0, homes).await
    }

    pub(crate) async fn set_tints(&self, stream: &mut Stream, tints: &[u32]) -> Result<()> {
        stream.upload(&self.tints, 0, tints).await
    }

    /// Returns the ids that have attributes and accumulators, which are none unless the flock is directed.
    fn ids(&self) -> Range<usize> {
        0..self.arrays.pages.last().filter(|_| self.directed).map_or(0, |page| page.slots.end as usize)
    }

    /// Returns the last tick's accumulators, by id.
    pub(crate) async fn read_accumulators(&self, stream: &mut Stream) -> Result<Vec<SteerAccumulator>> {
        stream.read(&self.accumulators, self.ids()).await
    }

    /// Hands every living agent to `take`, a span at a time.
    pub(crate) async fn read(&self, stream: &mut Stream, mut take: impl FnMut(&[Body])) -> Result<()> {
        for page in &self.arrays.pages {
            for span in spans(0..page.slots.len() as u32, TRANSFER) {
                let span = span.start as usize..span.end as usize;
                let bodies = stream.read(&page.bodies, span.clone()).await?;
                let motions = stream.read(&page.motions, span).await?;
                take(&living(bodies, motions));
            }
        }
        Ok(())
    }

    /// Sets aside a copy of the living agents, in no particular order, and of the attributes by id.
    pub(crate) async fn read_later(&self, stream: &mut Stream) -> Result<Later<(Vec<Body>, Vec<Attributes>)>> {
        let mut pages = Vec::new();
        for page in &self.arrays.pages {
            let bodies = stream.read_later(&page.bodies, page.slots.len()).await?;
            let motions = stream.read_later(&page.motions, page.slots.len()).await?;
            pages.push((bodies, motions));
        }
        let attributes = stream.read_later(&self.attributes, self.ids().len()).await?;
        Ok(Box::pin(async move {
            let mut all = Vec::new();
            for (bodies, motions) in pages {
                all.extend(living(bodies.await?, motions.await?));
            }
            Ok((all, attributes.await?))
        }))
    }

    fn sort_params(&self, page: &Page, sample_key: Key) -> SortParams {
        let page_first = page.slots.start;
        let page_count = page.slots.len() as u32;
        let near_first = page_first - page_first % self.arrays.near_length;
        SortParams { grid: self.grid, sample_key, page_first, page_count, near_first, _pad: [0; 3] }
    }

    fn sort(&self, stream: &mut Stream, steering: &SteerParams) {
        let batch = &mut stream.batch;
        if !self.counted {
            batch.clear(&self.arrays.scan.counts);
            for (page, count) in self.arrays.pages.iter().zip(&self.count) {
                batch.dispatch(
                    count,
                    &self.sort_params(page, steering.sample_key),
                    Work::light(page.slots.len() as u32),
                );
            }
        }
        self.arrays.scan.record(batch);
        for (written, scatters) in self.arrays.pages.iter().zip(&self.scatter) {
            for (page, scatter) in self.arrays.pages.iter().zip(scatters) {
                batch.dispatch(
                    scatter,
                    &self.sort_params(written, steering.sample_key),
                    Work::light(page.slots.len() as u32),
                );
            }
        }
    }

    /// Must be called when a pass other than the step has written the agents.
    pub(crate) fn forget_counts(&mut self) {
        self.counted = false;
    }

    pub(crate) async fn tick(&mut self, stream: &mut Stream, tick_params: &TickParams) -> Result<()> {
        let steering = &tick_params.steering;
        let first_force_row = self.ids().end;
        if let Some(effect_params) = &tick_params.effect_params
            && !Arc::ptr_eq(&self.forces, &effect_params.forces)
        {
            self.forces = effect_params.forces.clone();
            stream.write(&self.accumulators, first_force_row, &self.forces.rows())?;
        }
        let social = steering.is_social();
        if social {
            self.sort(stream, steering);
        }
        // A directed flock may move, die and be born after its step has counted it.
        self.counted = social && tick_params.around_step().is_none();
        self.searched = social;
        // Among solids an agent may probe, and look along a row and a column for a way out.
        let on_land = 40 * (3 * steering.collision.probes + steering.collision.cells.element_sum()) as u64;
        let looking = if social { 20 * u64::from(EXACT_LIMIT) } else { 1000 };
        let cost = on_land + looking + 150 * u64::from(self.forces.longest_list());
        let params = StepParams {
            steering: *steering,
            forces: self.forces.grid,
            page_first: 0,
            near_split: self.arrays.near_length,
            first_force_row: first_force_row as u32,
            has_pre_step: tick_params.around_step().is_some_and(|effect_params| effect_params.has_pre_step()).into(),
        };
        let mut step = |stream: &mut Stream, variant: Variant| {
            let passes = self.step_pipelines.get(&stream.gpu, &self.arrays, steering, variant)?;
            for (page, pass) in self.arrays.pages.iter().zip(passes) {
                let params = StepParams { page_first: page.slots.start, ..params };
                stream.batch.dispatch(pass, &params, Work::costing(page.slots.len() as u32, cost));
            }
            Ok(())
        };
        if social { self.tuner.run(stream, step).await } else { step(stream, Variant::Plain) }
    }

    /// Compiles every pipeline that a change of weights could call for.
    pub(crate) fn warm_up(&mut self, gpu: &Gpu) -> Result<()> {
        self.step_pipelines.warm_up(gpu, &self.arrays, self.tuner.chosen())
    }

    pub(crate) async fn census(&self, stream: &mut Stream) -> Result<Census> {
        stream.batch.clear(&self.arrays.census_sums);
        for (page, census) in self.arrays.pages.iter().zip(&self.census).filter(|_| self.searched) {
            stream.batch.dispatch(
                census,
                &self.sort_params(page, Key::default()),
                Work::costing(page.slots.len() as u32, 1000),
            );
        }
        let sums: Vec<[u32; 2]> = stream.read(&self.arrays.census_sums, 0..CENSUS_SLOTS as usize).await?;
        Ok(sums.iter().map(|&[checks, crowded]| Census { checks: checks.into(), crowded: crowded.into() }).sum())
    }

    /// Each page's buffers, by their names in WGSL, and how many agents it has.
    pub(super) fn pages(&self) -> impl Iterator<Item = ([(&str, &wgpu::Buffer); 6], u32)> {
        self.arrays.pages.iter().map(|page| (self.buffers(&page.bodies, &page.motions), page.slots.len() as u32))
    }

    /// Where each bucket began in the last sort.
    pub(super) fn starts(&self) -> &wgpu::Buffer {
        &self.arrays.scan.starts
    }

    /// The buffers of a flock that has one page.
    pub(super) fn whole(&self) -> [(&str, &wgpu::Buffer); 6] {
        self.buffers(&self.arrays.pages[0].bodies, &self.arrays.pages[0].motions)
    }

    fn buffers<'a>(&'a self, bodies: &'a wgpu::Buffer, motions: &'a wgpu::Buffer) -> [(&'a str, &'a wgpu::Buffer); 6] {
        let Self { attributes, accumulators, homes, tints, .. } = self;
        [
            ("bodies", bodies),
            ("motions", motions),
            ("attributes", attributes),
            ("accumulators", accumulators),
            ("homes", homes),
            ("tints", tints),
        ]
    }
}

/// The living among a page's `bodies` and `motions`.
fn living(bodies: Vec<[u32; 4]>, motions: Vec<[u32; 2]>) -> Vec<Body> {
    let body = |([x, y, fine, id], [coarse, _]): ([u32; 4], [u32; 2])| Body {
        position: [x as i32, y as i32].into(),
        coarse,
        fine,
        id,
    };
    bodies.into_iter().zip(motions).map(body).filter(|body| !body.is_dead()).collect()
}

fn spans(all: Range<u32>, length: u32) -> impl Iterator<Item = Range<u32>> {
    all.clone().step_by(length as usize).map(move |first| first..all.end.min(first + length))
}
