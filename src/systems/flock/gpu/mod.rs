//! A flock on a GPU: its buffers, the counting sort into cells, and the tick.
//!
//! A tick is four dispatches: two of the scan, the scatter into cell order, and the step, which writes the agents
//! back and counts them into next tick's cells. Arrays too long for one binding are cut into pages; only the eight
//! bytes that neighbours read must all be bound at once, in at most two.

mod transfer;

use std::ops::Range;
use std::sync::Arc;

use super::SHARED;
use super::attributes::{Attributes, Home, SteerAccumulator};
use super::forces::ForceTable;
use super::neighbours::Census;
use super::params::SteerParams;
use super::state::TickParams;
use super::step_pipelines::{StepParams, StepPipelines};
use super::units::Units;
use crate::error::Result;
use crate::gpu::{Bound, Flag, Gpu, Kernels, Scan, Shader, Stream, Tuner, Variant, Work, flags, shader, uniform};
use crate::hash::Grid;
use crate::hash::crowd::{EXACT_LIMIT, counters};
use crate::land::LandBindings;
use crate::math::Key;

/// How many counters the census spreads its sums over, so that each stays under 2^32.
const CENSUS_SLOTS: u32 = 1024;

/// The bytes of an agent in `Page::bodies`, and in `Page::sorted`.
const BODY_BYTES: u32 = size_of::<BodyWords>() as u32;
/// The bytes of an agent in `Page::motions`.
const MOTION_BYTES: u32 = size_of::<MotionWords>() as u32;

// These costs are roughly the most instructions that one agent takes. They decide how long dispatches are split.

/// The cost of testing one cell of the terrain.
const COST_PER_CELL: u64 = 40;
/// The cost of testing one candidate in the neighbour search.
const COST_PER_CANDIDATE: u64 = 20;
/// The cost of one force that reaches the agent's cell.
const COST_PER_FORCE: u64 = 150;
/// The cost of a step that does not look at neighbours.
const COAST_COST: u64 = 1000;
/// The cost of counting one agent's candidates.
const CENSUS_COST: u64 = 1000;

/// An agent's x, y, fine word and id, as a GPU stores them.
type BodyWords = [u32; 4];
/// An agent's coarse velocity and its rank in its bucket, as a GPU stores them.
type MotionWords = [u32; 2];

uniform! {
    struct SortParams {
        grid: Grid,
        /// Picks the sample of each full cell.
        sample_key: Key,
        /// The first slot of the sorted order that this dispatch writes or reads.
        page_first: u32,
        /// How many slots of the sorted order this dispatch writes or reads.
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
pub(crate) const SHADERS: &[&Shader] = &[
    &COUNT,
    &SCATTER,
    &super::step_pipelines::COAST,
    &super::step_pipelines::STEP,
    &super::step_pipelines::DIRECTED_COAST,
    &super::step_pipelines::DIRECTED_STEP,
    &CENSUS,
    &super::impulse::IMPULSE,
    &super::moving_homes::MOVING_HOMES,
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

/// A range of the flock's slots that is short enough for each of its arrays to fit one binding.
struct Page {
    slots: Range<u32>,
    /// The [`BodyWords`] of each slot.
    bodies: wgpu::Buffer,
    /// The [`MotionWords`] of each slot.
    motions: wgpu::Buffer,
    /// The [`BodyWords`] in cell order, as the last sort left them.
    sorted: wgpu::Buffer,
}

/// One page of a flock, for a pass over its agents.
pub(super) struct PageBindings<'a> {
    /// The page's buffers and the flock's other arrays, by their names in WGSL.
    pub buffers: [(&'a str, &'a wgpu::Buffer); 6],
    /// How many slots the page has, free ones included.
    pub slots: u32,
}

/// The arrays that the sort and the step are bound to.
pub(super) struct Arrays {
    pages: Vec<Page>,
    /// The neighbour records in cell order, in two pages.
    near: [wgpu::Buffer; 2],
    /// How many neighbour records one page of `near` holds.
    records_per_page: u32,
    /// The prefix sum that turns the buckets' counts into their starts.
    scan: Scan,
    /// [`CENSUS_SLOTS`] pairs of counters: checks, and crowded agents.
    census_sums: wgpu::Buffer,
    /// The same buffer as [`GpuFlock::accumulators`].
    influences: wgpu::Buffer,
    land: LandBindings,
    /// The shader flags that follow from the sizes of these arrays, and from the terrain.
    flags: Vec<Flag>,
}

impl Arrays {
    /// Compiles `shader`, and returns a pass for each page, which reads that page. The pass's `sorted` and `near` are
    /// those of the page with the index `written`, or else of its own page.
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
                    ("near", &self.near[(written.slots.start / self.records_per_page) as usize]),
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
    /// The pass that counts agents into buckets, for each page.
    count: Vec<Bound>,
    /// The pass that moves agents into cell order, indexed by the page written and then by the page read.
    scatter: Vec<Vec<Bound>>,
    step_pipelines: StepPipelines,
    /// Picks the faster variant of the neighbour loop.
    tuner: Tuner,
    pub(super) kernels: Kernels,
    /// The pass that counts the last search's candidates, for each page.
    census: Vec<Bound>,
    /// Whether the buckets' counts and the agents' ranks match where the agents are now.
    has_counts: bool,
    /// Whether the last tick sorted the flock and searched for neighbours.
    searched: bool,
    /// Whether the flock has effects, and so attributes, accumulators and homes.
    pub(super) directed: bool,
    /// The [`Attributes`], indexed by agent id. It is a stub unless the flock is directed.
    pub(super) attributes: wgpu::Buffer,
    /// A [`SteerAccumulator`] for each id, and then the table of forces. It is a stub unless the flock is directed.
    pub(super) accumulators: wgpu::Buffer,
    /// The table of forces that the device holds.
    forces: Arc<ForceTable>,
    /// The [`Home`]s, indexed by agent id. It is a stub unless the flock is directed.
    homes: wgpu::Buffer,
    /// The colours of the flock's `color_mask`, indexed by cell of a grid over the world.
    tints: wgpu::Buffer,
}

/// The sizes of the arrays that only some flocks have.
pub(super) struct EffectSizes {
    /// Whether the flock has effects.
    pub directed: bool,
    /// Whether each agent has a former home too.
    pub morphs: bool,
    /// How many forces the scene has.
    pub forces: usize,
    /// The cells in the grid of colours under the flock.
    pub tints: usize,
}

/// Returns the bytes of one neighbour record.
fn record_bytes(grid: &Grid) -> u32 {
    if grid.wide == 0 { 8 } else { 16 }
}

impl GpuFlock {
    /// Returns the bytes of GPU memory that a full flock needs.
    pub(crate) fn bytes(units: &Units, directed: bool) -> u64 {
        let plain = 2 * BODY_BYTES + MOTION_BYTES + record_bytes(&units.grid);
        let effects =
            if directed { size_of::<Attributes>() + size_of::<SteerAccumulator>() + size_of::<Home>() } else { 0 };
        let counts_and_starts = 2 * Scan::bytes(counters(&units.grid, units.capacity));
        u64::from(units.capacity) * u64::from(plain + effects as u32) + counts_and_starts
    }

    /// Returns whether the arrays that must be bound whole are within the device's limits. A flock `needs_one_page` if
    /// it is directed or another flock looks at it, and all of its arrays must then be bound whole.
    pub(crate) fn can_bind(gpu: &Gpu, units: &Units, needs_one_page: bool) -> bool {
        let capacity = u64::from(units.capacity);
        let half_of_records = capacity * u64::from(record_bytes(&units.grid)) / 2;
        let attributes = if needs_one_page { capacity * size_of::<Attributes>() as u64 } else { 0 };
        let counts = Scan::bytes(counters(&units.grid, units.capacity));
        half_of_records.max(attributes).max(counts) <= gpu.largest_binding()
    }

    /// Allocates a flock, and compiles its step for `steering`, which is that of the first tick. Its agents must then
    /// be given by [`write`](Self::write).
    pub(super) fn new(
        gpu: &Gpu,
        kernels: Kernels,
        units: &Units,
        steering: &SteerParams,
        land: &LandBindings,
        EffectSizes { directed, morphs, forces, tints }: EffectSizes,
    ) -> Result<Self> {
        let Units { grid, capacity, .. } = *units;
        let page_length = (gpu.largest_binding() / u64::from(BODY_BYTES)) as u32;
        let records_per_page = page_length * (BODY_BYTES / record_bytes(&grid));
        let array = |label: &str, agents: usize, bytes: u32| gpu.storage(label, agents as u64 * u64::from(bytes));
        let new_page = |slots: Range<u32>| Page {
            bodies: array("bodies", slots.len(), BODY_BYTES),
            motions: array("motions", slots.len(), MOTION_BYTES),
            sorted: array("sorted", slots.len(), BODY_BYTES),
            slots,
        };
        let mut pages: Vec<_> = spans(0..capacity, page_length).map(new_page).collect();
        if pages.is_empty() {
            pages.push(new_page(0..0));
        }
        let near = [capacity.min(records_per_page), capacity.saturating_sub(records_per_page)]
            .map(|agents| array("near", agents as usize, record_bytes(&grid)));
        let scan = Scan::new(gpu, counters(&grid, capacity))?;
        let ids = if directed { capacity as usize } else { 0 };
        let force_rows = if directed { ForceTable::max_rows(forces) } else { 0 };
        let attributes = array("attributes", ids, size_of::<Attributes>() as u32);
        let accumulators = array("accumulators and forces", ids + force_rows, size_of::<SteerAccumulator>() as u32);
        let homes = array("homes", ids * (1 + usize::from(morphs)), size_of::<Home>() as u32);
        let census_sums = gpu.storage("census", size_of::<[u32; 2]>() as u64 * u64::from(CENSUS_SLOTS));

        let conditions = [
            (WIDE, grid.wide != 0),
            (PAGED, pages.len() > 1),
            (SPLIT, capacity > records_per_page),
            (TERRAIN, steering.collision.has_terrain()),
        ];
        let flags = conditions.into_iter().filter(|(_, on)| *on).map(|(flag, _)| flag).collect();
        let arrays = Arrays {
            pages,
            near,
            records_per_page,
            scan,
            census_sums,
            influences: accumulators.clone(),
            land: land.clone(),
            flags,
        };
        // For wide records the neighbour loop has only its plain variant.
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
            has_counts: false,
            searched: false,
            directed,
            attributes,
            accumulators,
            forces: Arc::default(),
            homes,
            tints: array("tints", tints, size_of::<u32>() as u32),
        })
    }

    /// Returns the ids that have attributes and accumulators, which are none unless the flock is directed.
    fn directed_ids(&self) -> Range<usize> {
        match self.arrays.pages.last() {
            Some(page) if self.directed => 0..page.slots.end as usize,
            _ => 0..0,
        }
    }

    fn sort_params(&self, page: &Page, sample_key: Key) -> SortParams {
        let page_first = page.slots.start;
        let page_count = page.slots.len() as u32;
        let near_first = page_first - page_first % self.arrays.records_per_page;
        SortParams { grid: self.grid, sample_key, page_first, page_count, near_first, _pad: [0; 3] }
    }

    /// Records a counting sort of the agents into cell order: count, prefix sum and scatter. The count is left out if
    /// the last step did it.
    fn sort(&self, stream: &mut Stream, steering: &SteerParams) {
        let batch = &mut stream.batch;
        if !self.has_counts {
            batch.clear(&self.arrays.scan.counts);
            for (page, count) in self.arrays.pages.iter().zip(&self.count) {
                let params = self.sort_params(page, steering.sample_key);
                batch.dispatch(count, &params, Work::light(page.slots.len() as u32));
            }
        }
        self.arrays.scan.record(batch);
        for (written, scatters) in self.arrays.pages.iter().zip(&self.scatter) {
            let params = self.sort_params(written, steering.sample_key);
            for (page, scatter) in self.arrays.pages.iter().zip(scatters) {
                batch.dispatch(scatter, &params, Work::light(page.slots.len() as u32));
            }
        }
    }

    /// Makes the next sort count the agents again. It must be called when a pass other than the step has written them.
    pub(crate) fn invalidate_counts(&mut self) {
        self.has_counts = false;
    }

    /// Returns roughly the most instructions that one agent's step takes.
    fn step_cost(&self, steering: &SteerParams) -> u64 {
        // Among solids an agent may cast three probes, and look along a row and a column for a way out.
        let cells = 3 * steering.collision.probes + steering.collision.cells.element_sum();
        let terrain = COST_PER_CELL * cells as u64;
        let search = if steering.is_social() { COST_PER_CANDIDATE * u64::from(EXACT_LIMIT) } else { COAST_COST };
        let forces = COST_PER_FORCE * u64::from(self.forces.longest_list());
        terrain + search + forces
    }

    /// Records the sort, if the flock looks at neighbours, and the step. Effects run before and after this.
    pub(crate) async fn tick(&mut self, stream: &mut Stream, tick_params: &TickParams) -> Result<()> {
        let steering = &tick_params.steering;
        let first_force_row = self.directed_ids().end;
        if let Some(effect_params) = &tick_params.effect_params
            && !Arc::ptr_eq(&self.forces, &effect_params.forces)
        {
            self.forces = effect_params.forces.clone();
            stream.write(&self.accumulators, first_force_row, &self.forces.rows())?;
        }
        let is_social = steering.is_social();
        if is_social {
            self.sort(stream, steering);
        }
        // A directed flock may move, die and be born after its step has counted it.
        self.has_counts = is_social && tick_params.active_effects().is_none();
        self.searched = is_social;
        let cost = self.step_cost(steering);
        let params = StepParams {
            steering: *steering,
            forces: self.forces.grid,
            page_first: 0,
            near_split: self.arrays.records_per_page,
            first_force_row: first_force_row as u32,
            has_pre_step: tick_params.active_effects().is_some_and(|effect_params| effect_params.has_pre_step()).into(),
        };
        let mut step = |stream: &mut Stream, variant: Variant| {
            let passes = self.step_pipelines.get(&stream.gpu, &self.arrays, steering, variant)?;
            for (page, pass) in self.arrays.pages.iter().zip(passes) {
                let params = StepParams { page_first: page.slots.start, ..params };
                stream.batch.dispatch(pass, &params, Work::costing(page.slots.len() as u32, cost));
            }
            Ok(())
        };
        if is_social { self.tuner.run(stream, step).await } else { step(stream, Variant::Plain) }
    }

    /// Compiles every pipeline that a change of weights could call for.
    pub(crate) fn warm_up(&mut self, gpu: &Gpu) -> Result<()> {
        self.step_pipelines.warm_up(gpu, &self.arrays, self.tuner.chosen())
    }

    /// Returns the counters for the last tick's neighbour search.
    pub(crate) async fn census(&self, stream: &mut Stream) -> Result<Census> {
        stream.batch.clear(&self.arrays.census_sums);
        if self.searched {
            for (page, census) in self.arrays.pages.iter().zip(&self.census) {
                let params = self.sort_params(page, Key::default());
                stream.batch.dispatch(census, &params, Work::costing(page.slots.len() as u32, CENSUS_COST));
            }
        }
        let sums: Vec<[u32; 2]> = stream.read(&self.arrays.census_sums, 0..CENSUS_SLOTS as usize).await?;
        Ok(sums.iter().map(|&[checks, crowded]| Census { checks: checks.into(), crowded: crowded.into() }).sum())
    }

    /// Returns the bindings of each page, in order of slot.
    pub(super) fn pages(&self) -> impl Iterator<Item = PageBindings<'_>> {
        self.arrays
            .pages
            .iter()
            .map(|page| PageBindings { buffers: self.buffers(page), slots: page.slots.len() as u32 })
    }

    /// Returns the buffer of each bucket's first slot, as of the last sort.
    pub(super) fn starts(&self) -> &wgpu::Buffer {
        &self.arrays.scan.starts
    }

    /// Returns the buffers of the first page by their names in WGSL. For a flock with one page, that is all of it.
    pub(super) fn first_page(&self) -> [(&str, &wgpu::Buffer); 6] {
        self.buffers(&self.arrays.pages[0])
    }

    fn buffers<'a>(&'a self, page: &'a Page) -> [(&'a str, &'a wgpu::Buffer); 6] {
        [
            ("bodies", &page.bodies),
            ("motions", &page.motions),
            ("attributes", &self.attributes),
            ("accumulators", &self.accumulators),
            ("homes", &self.homes),
            ("tints", &self.tints),
        ]
    }
}

/// Cuts `all` into ranges of `length`. The last may be shorter.
fn spans(all: Range<u32>, length: u32) -> impl Iterator<Item = Range<u32>> {
    all.clone().step_by(length as usize).map(move |first| first..all.end.min(first + length))
}
