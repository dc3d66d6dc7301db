//! A flock on a GPU.
//!
//! A tick is four dispatches: two of the scan, the scatter into cell order, and the step, which writes the agents
//! back and counts them into next tick's cells. Arrays too long for one binding are cut into pages; only the eight
//! bytes that neighbours read must all be bound at once, in at most two.

use std::ops::Range;
use std::sync::Arc;

use super::body::Body;
use super::forces::{ForceGrid, ForceTable};
use super::neighbours::Census;
use super::rules::Rules;
use super::state::Orders;
use super::traits::{Home, Member, Nudge, Traits};
use super::units::Units;
use crate::error::Result;
use crate::gpu::{Bound, Gpu, Scan, Shader, Stream, Work, shader, uniform};
use crate::hash::Grid;
use crate::hash::crowd::{EXACT_LIMIT, HEADROOM, LARGEST_SAMPLE, SAMPLE_BITS, counters};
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

uniform! {
    struct StepParams {
        rules: Rules,
        forces: ForceGrid,
        page_first: u32,
        /// The first slot in the second page of neighbour records.
        near_split: u32,
        /// Where the table of forces starts, after the nudges.
        first_force_row: u32,
        /// Whether any pass has written the nudges on this tick.
        has_nudges: u32,
    }
}

#[cfg(test)]
pub(crate) const SHADERS: [&Shader; 14] = [
    &COUNT,
    &SCATTER,
    &PLAIN[0],
    &PLAIN[1],
    &NUDGED[0],
    &NUDGED[1],
    &CENSUS,
    &super::share::SHARE,
    &super::select::SELECT,
    &super::select::PLACE,
    &super::select::FREE_IDS,
    &super::nearest::NEAREST,
    &super::painter::DOTS,
    &super::painter::SHOAL,
];

/// The step of a flock that does not look round, and of one that does.
macro_rules! steps {
    ($($kind:literal),*) => {
        [
            shader!("steer", StepParams,
                ["shared/noise", "land/cells", "land/fields", "land/distance", "flock/body", "flock/traits", $($kind,)*
                 "flock/mix", "flock/steer", "flock/footing", "flock/coast"],
                flags: [TERRAIN, GOAL, WANDER, FLOW]),
            shader!("steer", StepParams,
                ["shared/noise", "land/cells", "land/fields", "land/distance", "hash/grid", "hash/crowd", "flock/body",
                 "flock/traits", $($kind,)* "flock/mix", "flock/steer", "flock/footing", "flock/neighbours", "flock/step"],
                flags: [WIDE, SPLIT, TERRAIN, CONE, SEPARATION, GOAL, WANDER, FLOW],
                constants: [SAMPLE_BITS, LARGEST_SAMPLE, HEADROOM]),
        ]
    };
}

const COUNT: Shader = shader!("count", SortParams, ["hash/grid", "flock/body", "flock/count"]);
const SCATTER: Shader = shader!("scatter", SortParams, ["hash/grid", "hash/crowd", "flock/body", "flock/scatter"],
    flags: [WIDE, PAGED], constants: [SAMPLE_BITS]);
const PLAIN: [Shader; 2] = steps!("flock/plain");
const NUDGED: [Shader; 2] = steps!("flock/nudged", "flock/forces");
const CENSUS: Shader = shader!("census", SortParams, ["hash/grid", "hash/crowd", "flock/body", "flock/census"],
    constants: [SAMPLE_BITS, LARGEST_SAMPLE, CENSUS_SLOTS]);

/// The optional parts of the step, by their flags.
const PARTS: [&str; 5] = ["CONE", "SEPARATION", "GOAL", "WANDER", "FLOW"];

fn parts_used(rules: &Rules) -> [bool; 5] {
    [rules.has_blind_angle(), rules.separation != 0, rules.has_goal(), rules.wander != 0, rules.flow != 0]
}

/// A stretch of the flock, as it stands and as last sorted.
struct Page {
    slots: Range<u32>,
    /// Position, fine word and id.
    bodies: wgpu::Buffer,
    /// Coarse velocity, and the agent's rank in its bucket.
    motions: wgpu::Buffer,
    sorted: wgpu::Buffer,
}

/// A step pipeline, bound to each page.
struct Stepper {
    social: bool,
    parts: [bool; 5],
    pages: Vec<Bound>,
}

pub(crate) struct GpuFlock {
    grid: Grid,
    pages: Vec<Page>,
    /// Agents in one page of neighbour records.
    near_length: u32,
    scan: Scan,
    count: Vec<Bound>,
    /// For each page written, for each page read.
    scatter: Vec<Vec<Bound>>,
    /// One with just the parts that the scene starts with, then two with all of them. A change of weights picks
    /// another from these, and so never waits for the compiler.
    steppers: Vec<Stepper>,
    census: Vec<Bound>,
    census_sums: wgpu::Buffer,
    /// Whether the counts and ranks are those of the agents as they stand.
    counted: bool,
    searched: bool,
    pub(super) directed: bool,
    /// By id, and the last by cell. They are stubs unless the flock is directed.
    pub(super) traits: wgpu::Buffer,
    /// The table of forces follows them.
    pub(super) nudges: wgpu::Buffer,
    /// The table that the device holds.
    forces: Arc<ForceTable>,
    homes: wgpu::Buffer,
    tints: wgpu::Buffer,
}

fn near_bytes(grid: &Grid) -> u32 {
    if grid.wide == 0 { 8 } else { 16 }
}

impl GpuFlock {
    pub(crate) fn bytes(units: &Units, directed: bool) -> u64 {
        let more = u32::from(directed) * (size_of::<Traits>() + size_of::<Nudge>() + size_of::<Home>()) as u32;
        u64::from(units.capacity) * u64::from(16 + 8 + 16 + near_bytes(&units.grid) + more)
            + 2 * Scan::bytes(counters(&units.grid, units.capacity))
    }

    /// Whether the arrays that must be bound whole are within the device's limits. If it is `shared`, which is to say
    /// directed or looked at by another flock, they all must.
    pub(crate) fn can_bind(gpu: &Gpu, units: &Units, shared: bool) -> bool {
        let half_near = u64::from(units.capacity) * u64::from(near_bytes(&units.grid)) / 2;
        let traits = u64::from(units.capacity) * size_of::<Traits>() as u64 * u64::from(shared);
        half_near.max(traits).max(Scan::bytes(counters(&units.grid, units.capacity))) <= gpu.largest_binding()
    }

    /// `forces` is how many the scene has, and `tints` the length of the grid of colours under the flock.
    pub(crate) fn new(
        gpu: &Gpu,
        units: &Units,
        rules: &Rules,
        land: &LandBindings,
        directed: bool,
        forces: usize,
        tints: usize,
    ) -> Result<Self> {
        let (grid, capacity) = (units.grid, units.capacity);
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
        let traits = array("traits", ids, size_of::<Traits>() as u32);
        let nudges = array("nudges and forces", ids + force_rows, size_of::<Nudge>() as u32);
        let homes = array("homes", ids, size_of::<Home>() as u32);
        let census_sums = gpu.storage("census", 8 * u64::from(CENSUS_SLOTS));

        let shape = [
            ("WIDE", grid.wide != 0),
            ("PAGED", pages.len() > 1),
            ("SPLIT", capacity > near_length),
            ("TERRAIN", rules.footing.has_terrain()),
        ];
        let bind = |shader: &Shader, parts: [bool; 5], written: Option<&Page>| -> Result<Vec<Bound>> {
            let flags: Vec<_> = shape
                .into_iter()
                .chain(PARTS.into_iter().zip(parts))
                .filter(|(_, on)| *on)
                .map(|(flag, _)| flag)
                .collect();
            let kernel = gpu.kernel(shader, &flags)?;
            let page = |page: &Page| {
                let written = written.unwrap_or(page);
                kernel.bind_with(
                    &[
                        ("bodies", &page.bodies),
                        ("motions", &page.motions),
                        ("sorted", &written.sorted),
                        ("near", &near[(written.slots.start / near_length) as usize]),
                        ("near_low", &near[0]),
                        ("near_high", &near[1]),
                        ("influences", &nudges),
                        ("counts", &scan.counts),
                        ("starts", &scan.starts),
                        ("census", &census_sums),
                        ("route_fields", &land.fields),
                    ],
                    &[("terrain", &land.cells), ("currents", &land.currents)],
                )
            };
            Ok(pages.iter().map(page).collect())
        };
        let stepper = |(social, parts)| {
            Ok(Stepper {
                social,
                parts,
                pages: bind(&if directed { NUDGED } else { PLAIN }[usize::from(social)], parts, None)?,
            })
        };
        let variants = [(rules.is_social(), parts_used(rules)), (true, [true; 5]), (false, [true; 5])];
        Ok(Self {
            count: bind(&COUNT, [false; 5], None)?,
            scatter: pages.iter().map(|written| bind(&SCATTER, [false; 5], Some(written))).collect::<Result<_>>()?,
            steppers: variants.into_iter().map(stepper).collect::<Result<_>>()?,
            census: bind(&CENSUS, [false; 5], None)?,
            grid,
            pages,
            near_length,
            scan,
            census_sums,
            counted: false,
            searched: false,
            directed,
            traits,
            nudges,
            forces: Arc::default(),
            homes,
            tints: array("tints", tints, 4),
        })
    }

    /// Replaces the agents with the living that `members` gives for each span of ids.
    pub(crate) fn write(&mut self, stream: &mut Stream, members: impl Fn(Range<u32>) -> Vec<Member>) -> Result<()> {
        self.counted = false;
        for page in &self.pages {
            for ids in spans(page.slots.clone(), TRANSFER) {
                let mut bodies: Vec<_> = ids.clone().map(|id| [0, 0, 0, id | Body::DEAD]).collect();
                let (mut motions, mut traits) =
                    (vec![[0; 2]; ids.len()], vec![Traits::default(); ids.len() * usize::from(self.directed)]);
                for Member { body, traits: own } in members(ids.clone()) {
                    let at = (body.id - ids.start) as usize;
                    (bodies[at], motions[at]) =
                        ([body.position.x as u32, body.position.y as u32, body.fine, body.id], [body.coarse, 0]);
                    traits.get_mut(at).into_iter().for_each(|traits| *traits = own);
                }
                let first = (ids.start - page.slots.start) as usize;
                stream.write(&page.bodies, first, &bodies)?;
                stream.write(&page.motions, first, &motions)?;
                stream.write(&self.traits, first, &traits)?;
            }
        }
        Ok(())
    }

    pub(crate) fn set_homes(&self, stream: &mut Stream, homes: &[Home]) -> Result<()> {
        stream.write(&self.homes, 0, homes)
    }

    pub(crate) fn set_tints(&self, stream: &mut Stream, tints: &[u32]) -> Result<()> {
        stream.write(&self.tints, 0, tints)
    }

    fn ids(&self) -> Range<usize> {
        0..self.pages.last().filter(|_| self.directed).map_or(0, |page| page.slots.end as usize)
    }

    /// By id; none unless it is directed.
    pub(crate) fn read_traits(&self, stream: &mut Stream) -> Result<Vec<Traits>> {
        stream.read(&self.traits, self.ids())
    }

    /// Those of the last tick, by id; none unless it is directed.
    pub(crate) fn read_nudges(&self, stream: &mut Stream) -> Result<Vec<Nudge>> {
        stream.read(&self.nudges, self.ids())
    }

    /// Hands every living agent to `take`, a span at a time.
    pub(crate) fn read(&self, stream: &mut Stream, mut take: impl FnMut(&[Body])) -> Result<()> {
        for page in &self.pages {
            for span in spans(0..page.slots.len() as u32, TRANSFER) {
                let span = span.start as usize..span.end as usize;
                let bodies = stream.read::<[u32; 4]>(&page.bodies, span.clone())?.into_iter();
                let body = |([x, y, fine, id], [coarse, _]): ([u32; 4], [u32; 2])| Body {
                    position: [x as i32, y as i32].into(),
                    coarse,
                    fine,
                    id,
                };
                take(
                    &bodies
                        .zip(stream.read(&page.motions, span)?)
                        .map(body)
                        .filter(|body| !body.is_dead())
                        .collect::<Vec<_>>(),
                );
            }
        }
        Ok(())
    }

    fn sort_params(&self, page: &Page, sample_key: Key) -> SortParams {
        let (page_first, page_count) = (page.slots.start, page.slots.len() as u32);
        let near_first = page_first - page_first % self.near_length;
        SortParams { grid: self.grid, sample_key, page_first, page_count, near_first, _pad: [0; 3] }
    }

    fn sort(&self, stream: &mut Stream, rules: &Rules) {
        let batch = &mut stream.batch;
        if !self.counted {
            batch.clear(&self.scan.counts);
            for (page, count) in self.pages.iter().zip(&self.count) {
                batch.dispatch(count, &self.sort_params(page, rules.sample_key), Work::light(page.slots.len() as u32));
            }
        }
        self.scan.record(batch);
        for (written, scatters) in self.pages.iter().zip(&self.scatter) {
            for (page, scatter) in self.pages.iter().zip(scatters) {
                batch.dispatch(
                    scatter,
                    &self.sort_params(written, rules.sample_key),
                    Work::light(page.slots.len() as u32),
                );
            }
        }
    }

    /// Must be called when a pass other than the step has written the agents.
    pub(crate) fn forget_counts(&mut self) {
        self.counted = false;
    }

    pub(crate) fn tick(&mut self, stream: &mut Stream, orders: &Orders) -> Result<()> {
        let rules = &orders.rules;
        let first_force_row = self.ids().end;
        if let Some(direction) = &orders.direction
            && !Arc::ptr_eq(&self.forces, &direction.forces)
        {
            self.forces = direction.forces.clone();
            stream.write(&self.nudges, first_force_row, &self.forces.rows())?;
        }
        let (social, used) = (rules.is_social(), parts_used(rules));
        if social {
            self.sort(stream, rules);
        }
        // A directed flock moves, dies and is born after its step has counted it.
        (self.counted, self.searched) = (social && orders.around_step().is_none(), social);
        let serves = |stepper: &&Stepper| {
            stepper.social == social && stepper.parts.iter().zip(used).all(|(&has, needs)| has || !needs)
        };
        // Among solids an agent may probe, and look along a row and a column for a way out.
        let on_land = 40 * (3 * rules.footing.probes + rules.footing.cells.element_sum()) as u64;
        let cost = on_land
            + 150 * u64::from(self.forces.longest_list())
            + if social { 20 * u64::from(EXACT_LIMIT) } else { 1000 };
        for (page, step) in
            self.pages.iter().zip(self.steppers.iter().find(serves).iter().flat_map(|stepper| &stepper.pages))
        {
            let params = StepParams {
                rules: *rules,
                forces: self.forces.grid,
                page_first: page.slots.start,
                near_split: self.near_length,
                first_force_row: first_force_row as u32,
                has_nudges: orders.around_step().is_some_and(|direction| direction.has_nudges()).into(),
            };
            stream.batch.dispatch(step, &params, Work::costing(page.slots.len() as u32, cost));
        }
        Ok(())
    }

    pub(crate) fn census(&self, stream: &mut Stream) -> Result<Census> {
        stream.batch.clear(&self.census_sums);
        for (page, census) in self.pages.iter().zip(&self.census).filter(|_| self.searched) {
            stream.batch.dispatch(
                census,
                &self.sort_params(page, Key::default()),
                Work::costing(page.slots.len() as u32, 1000),
            );
        }
        let sums: Vec<[u32; 2]> = stream.read(&self.census_sums, 0..CENSUS_SLOTS as usize)?;
        Ok(sums.iter().map(|&[checks, crowded]| Census { checks: checks.into(), crowded: crowded.into() }).sum())
    }

    /// Each page's buffers, by their names in WGSL, and how many agents it has.
    pub(super) fn pages(&self) -> impl Iterator<Item = ([(&str, &wgpu::Buffer); 6], u32)> {
        self.pages.iter().map(|page| (self.buffers(&page.bodies, &page.motions), page.slots.len() as u32))
    }

    /// The buffers of a flock that has one page.
    pub(super) fn whole(&self) -> [(&str, &wgpu::Buffer); 6] {
        self.buffers(&self.pages[0].bodies, &self.pages[0].motions)
    }

    fn buffers<'a>(&'a self, bodies: &'a wgpu::Buffer, motions: &'a wgpu::Buffer) -> [(&'a str, &'a wgpu::Buffer); 6] {
        let Self { traits, nudges, homes, tints, .. } = self;
        [
            ("bodies", bodies),
            ("motions", motions),
            ("traits", traits),
            ("nudges", nudges),
            ("homes", homes),
            ("tints", tints),
        ]
    }
}

fn spans(all: Range<u32>, length: u32) -> impl Iterator<Item = Range<u32>> {
    all.clone().step_by(length as usize).map(move |first| first..all.end.min(first + length))
}
