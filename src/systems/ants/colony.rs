//! A colony of ants' arrays, how it starts, and its state as a whole.

use super::ant::{Ant, AntParams};
use super::chunks::{CHUNK, SIDE, chunks_of};
use super::cpu::Scratch;
use super::food::{put, sparse};
use super::gpu::Passes;
use super::nests::{ABANDONED, Nest, THRIVING, VACANT};
use crate::colony::{Array, Claims, Colony, ColonyPlan, ColonyStart, ColonyTick, Part, cells_of, unpack};
use crate::error::Result;
use crate::gpu::Backend;
use crate::math::{Key, Purpose};
use crate::record::{Reader, ensure_valid};
use crate::scene::{Named, Resolved};
use crate::stats::ColonyStats;
use crate::system::{Context, Saved};
use async_trait::async_trait;

pub(crate) struct AntColony {
    /// Its place among the scene's colonies of ants, and its rules as it was built.
    pub(super) index: usize,
    pub(super) layout: AntParams,
    pub ants: Array<Ant>,
    /// The nests, as the host keeps them and as the device reads them.
    pub sites: Vec<Nest>,
    pub(super) nests: Array<Nest>,
    /// For each slot of the pool of nests, whoever has had it.
    pub delivered: Array<u64>,
    /// In chunks.
    pub(super) pheromone: Array<u8>,
    pub(super) food: Array<u16>,
    /// A word for each row of a chunk, with a bit for each cell that has been laid on during this tick.
    pub(super) laid: Array<u32>,
    /// For each chunk, whether it is active. On a GPU it is the stamp of the tick that the chunk is listed for.
    pub(super) listed: Array<u32>,
    pub(super) scratch: Scratch,
    passes: Option<Passes>,
}

/// Returns the word of `listed` that marks a chunk as active for the tick that starts at `clock`.
fn active_mark(backend: &Backend, clock: u64) -> u32 {
    if backend.is_gpu() { (clock as u32).wrapping_add(1) } else { 1 }
}

impl AntColony {
    /// The sizes of its larger arrays.
    pub(crate) fn bytes(params: &AntParams, on_gpu: bool) -> Vec<u64> {
        let cells = chunks_of(&params.board).element_product() as u64 * CHUNK as u64;
        let own = [8 * u64::from(params.pool), cells, 2 * cells, cells / 8];
        own.into_iter().chain(Claims::bytes(params.pool).into_iter().filter(|_| on_gpu)).collect()
    }

    /// Makes `chunks` the active ones for the tick that starts at `clock`.
    async fn list_active_chunks(&mut self, backend: &mut Backend, chunks: Vec<u32>, clock: u64) -> Result<()> {
        let active = active_mark(backend, clock);
        let mut listed = vec![active.wrapping_sub(1); self.listed.len()];
        for &chunk in &chunks {
            listed[chunk as usize] = active;
        }
        match &self.passes {
            Some(passes) => passes.enlist(backend.gpu_stream(), &chunks, active)?,
            None => self.scratch.active = chunks,
        }
        self.listed.write(backend, 0, &listed).await
    }
}

/// An ant colony's state from a checkpoint, known to be valid.
struct SavedAnts {
    ants: Vec<Ant>,
    nests: Vec<Nest>,
    delivered: Vec<u64>,
    /// The offset and amount of each cell that has any food.
    food: Vec<[u32; 2]>,
    /// The offset and amount of each cell that has any pheromone.
    pheromone: Vec<[u32; 2]>,
}

#[async_trait]
impl Colony for AntColony {
    fn plans(scene: &Resolved, on_gpu: bool) -> Vec<ColonyPlan> {
        let plan = |index: usize| {
            let name = &scene.colonies.ants[index].name;
            let params = AntParams::new(scene, index, 0);
            ColonyPlan {
                path: format!("ants.{name}"),
                title: format!("ants `{name}`"),
                board: params.board,
                diagonals: true,
                arrays: Self::bytes(&params, on_gpu),
            }
        };
        (0..scene.colonies.ants.len()).map(plan).collect()
    }

    async fn new(backend: &mut Backend, start: ColonyStart<'_>) -> Result<Self> {
        let ColonyStart { scene, index, ref ground, bindings } = start;
        let Named { name, settings } = &scene.colonies.ants[index];
        let layout = AntParams::new(scene, index, 0);
        let first =
            cells_of(&settings.nests, ground, scene.world.size, Key::new(scene.top.seed, name, 0, Purpose::Sites));
        let mut sites: Vec<_> = first.into_iter().map(|cell| Nest { cell, status: THRIVING }).collect();
        sites.resize(settings.capacity as usize, Nest::default());
        let chunks = chunks_of(&layout.board).element_product() as usize;
        let mut colony = Self {
            index,
            layout,
            ants: Array::new(backend, "ants", layout.pool as usize)?,
            nests: Array::holding(backend, "nests", &sites).await?,
            delivered: Array::new(backend, "delivered", sites.len())?,
            sites,
            pheromone: Array::new(backend, "pheromone", chunks * CHUNK)?,
            food: Array::new(backend, "food", chunks * CHUNK)?,
            laid: Array::new(backend, "laid", chunks * SIDE as usize)?,
            listed: Array::new(backend, "listed", chunks)?,
            scratch: Scratch::default(),
            passes: None,
        };
        if let Some(ground) = bindings {
            let stream = backend.gpu_stream();
            colony.passes = Some(stream.gpu.guard(|| Passes::new(stream, &colony, ground))?);
        }
        let ants: Vec<_> = (0..colony.sites.len()).flat_map(|nest| colony.hatch(nest, settings.count)).collect();
        colony.ants.write(backend, 0, &ants).await?;
        colony.place_initial_food(backend, scene, ground).await?;
        colony.list_active_chunks(backend, Vec::new(), 0).await?;
        Ok(colony)
    }

    fn residents(&self) -> Vec<u32> {
        self.sites.iter().filter(|nest| nest.status != VACANT).map(|nest| nest.cell).collect()
    }

    async fn step(&mut self, context: &mut Context, mut tick: ColonyTick<'_>) -> Result<()> {
        if tick.walls_may_have_changed {
            tick.update_routes(context.backend, &self.residents(), &mut []).await?;
        }
        let params = AntParams::new(context.scene, self.index, context.clock);
        match &self.passes {
            None => self.step_on_cpu(&params, &tick.ground()),
            Some(passes) => passes.step(context.backend.gpu_stream(), &params),
        }
        Ok(())
    }

    async fn parts(&self, backend: &mut Backend) -> Result<Vec<Part>> {
        Ok(vec![
            Part::new("ant", &self.ants.read(backend).await?),
            Part::new("nest", &self.sites),
            Part::new("store of nest", &self.delivered.read(backend).await?),
            Part::new("cell with food", &sparse(&self.food.read(backend).await?)),
            Part::new("cell with pheromone", &sparse(&self.pheromone.read(backend).await?)),
        ])
    }

    fn bindings(&self) -> Vec<(&'static str, &wgpu::Buffer)> {
        let chunks = [self.pheromone.binding(), self.food.binding(), self.laid.binding(), self.listed.binding()];
        chunks
            .into_iter()
            .chain([self.ants.binding(), self.nests.binding(), self.delivered.binding()])
            .flatten()
            .collect()
    }

    async fn decode(&self, _backend: &mut Backend, from: &mut Reader) -> Result<Saved> {
        let saved = SavedAnts {
            ants: self.ants.decode(from)?,
            nests: self.nests.decode(from)?,
            delivered: self.delivered.decode(from)?,
            food: from.words()?,
            pheromone: from.words()?,
        };
        let board = self.layout.board;
        let lies = |list: &[[u32; 2]]| {
            list.is_sorted_by(|a, b| a[0] < b[0]) && list.iter().all(|&[offset, _]| (offset as usize) < self.food.len())
        };
        let lives = |ant: &Ant| {
            board.holds(unpack(ant.cell))
                && (ant.nest() as usize) < saved.nests.len()
                && (ant.is_awake() || ant.load() == 0)
        };
        ensure_valid(saved.ants.iter().all(lives))?;
        ensure_valid(lies(&saved.food) && lies(&saved.pheromone))?;
        ensure_valid(saved.delivered.iter().all(|&store| store < 1 << 47))?;
        ensure_valid(saved.nests.iter().all(|nest| board.holds(unpack(nest.cell)) && nest.status <= ABANDONED))?;
        Ok(Saved::new(saved))
    }

    async fn restore(&mut self, context: &mut Context, saved: Saved) -> Result<()> {
        let saved: SavedAnts = saved.into_inner();
        let backend = &mut *context.backend;
        let food: Vec<_> = saved.food.iter().map(|&[offset, amount]| (offset, amount as u16)).collect();
        self.food.clear(backend);
        put(&mut self.food, backend, &food).await?;
        let pheromone: Vec<_> = saved.pheromone.iter().map(|&[offset, amount]| (offset, amount as u8)).collect();
        self.pheromone.clear(backend);
        put(&mut self.pheromone, backend, &pheromone).await?;
        self.ants.write(backend, 0, &saved.ants).await?;
        self.nests.write(backend, 0, &saved.nests).await?;
        self.delivered.write(backend, 0, &saved.delivered).await?;
        self.sites = saved.nests;
        let mut chunks: Vec<_> = pheromone.iter().map(|(offset, _)| offset / CHUNK as u32).collect();
        chunks.dedup();
        self.list_active_chunks(backend, chunks, context.clock).await
    }

    async fn add_stats(&self, context: &mut Context, stats: &mut ColonyStats) -> Result<()> {
        let backend = &mut *context.backend;
        for ant in self.ants.read(backend).await?.iter() {
            stats.ants += u64::from(ant.is_awake());
            stats.food_carried += u64::from(ant.load());
        }
        stats.food_on_ground += self.food_on_the_ground(backend).await?;
        stats.food_delivered += self.delivered.read(backend).await?.iter().sum::<u64>();
        let active = active_mark(backend, context.clock);
        let listed = self.listed.read(backend).await?;
        stats.active_chunks += listed.iter().filter(|&&mark| mark == active).count() as u32;
        Ok(())
    }
}
