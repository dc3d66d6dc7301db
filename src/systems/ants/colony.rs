//! A colony of ants as a whole: its arrays, how it starts, its checkpoints and its stats.

use async_trait::async_trait;

use super::ant::{Ant, AntParams};
use super::chunks::{CHANGE_KINDS, CHUNK_CELLS, CHUNK_SIDE, chunk_grid};
use super::cpu::Scratch;
use super::food::{nonzero_cells, write_cells};
use super::food_rows::FoodRows;
use super::gpu::Passes;
use super::nests::{ABANDONED, INHABITED, Nest, VACANT};
use crate::colony::{Array, Claims, Colony, ColonyPlan, ColonyStart, ColonyTick, Part, cells_of, unpack};
use crate::error::Result;
use crate::gpu::Backend;
use crate::math::{Key, Purpose};
use crate::record::{Reader, ensure_valid};
use crate::scene::{Named, Resolved};
use crate::stats::ColonyStats;
use crate::system::{Context, Saved};
#[cfg(feature = "export")]
use {
    super::drawing::pose_of_ant,
    crate::colony::{DrawParams, Pose},
};

/// A checkpoint is refused if a nest has been brought this much food, so that the sum over all nests fits a `u64`.
const DELIVERED_LIMIT: u64 = 1 << 47;

/// The state of one `[ants.NAME]` table, on either device.
pub(crate) struct AntColony {
    /// The colony's index among the scene's colonies of ants.
    pub(super) index: usize,
    /// The parameters as the colony was built. Its board and pool never change, but the live settings may be stale.
    pub(super) layout: AntParams,
    /// The pool of ants, indexed by id.
    pub ants: Array<Ant>,
    /// The pool of nests, indexed by slot. Only the host changes them.
    pub host_nests: Vec<Nest>,
    /// The device's copy of `host_nests`.
    pub(super) nests: Array<Nest>,
    /// The food brought to each slot of the pool of nests, summed over all the nests that have had that slot.
    pub delivered: Array<u64>,
    /// The pheromone in each cell, indexed by its offset in the chunks.
    pub(super) pheromone: Array<u8>,
    /// The food in each cell, indexed by its offset in the chunks.
    pub(super) food: Array<u16>,
    /// A word for each row of a chunk, with a bit for each cell that gains pheromone on this tick.
    pub(super) deposit_bits: Array<u32>,
    /// Tells which chunks are active. On the CPU device a chunk's word is 1 or 0. On a GPU it is the
    /// [`AntParams::now`] of the last tick that the chunk was listed for.
    pub(super) chunk_stamps: Array<u32>,
    /// Tells which chunks have changed since a user last asked; see [`CHANGE_KINDS`]. It is no part of the state.
    pub(super) chunk_changes: Array<u32>,
    /// Which rows may have food, so that the CPU device need not look at the others. Unused on a GPU.
    pub(super) food_rows: FoodRows,
    /// Unused on a GPU.
    pub(super) scratch: Scratch,
    /// `None` on the CPU device.
    passes: Option<Passes>,
}

/// Returns the word of [`AntColony::chunk_stamps`] that marks a chunk as active for the tick that starts at `clock`.
fn active_stamp(backend: &Backend, clock: u64) -> u32 {
    if backend.is_gpu() { (clock as u32).wrapping_add(1) } else { 1 }
}

impl AntColony {
    /// Returns the size in bytes of each of a colony's larger arrays.
    fn array_bytes(params: &AntParams, on_gpu: bool) -> Vec<u64> {
        let cells = chunk_grid(&params.board).element_product() as u64 * CHUNK_CELLS as u64;
        let ants = size_of::<Ant>() as u64 * u64::from(params.pool);
        let pheromone = cells;
        let food = 2 * cells;
        let deposit_bits = cells / 8;
        let mut bytes = vec![ants, pheromone, food, deposit_bits];
        if on_gpu {
            bytes.extend(Claims::bytes(params.pool));
        }
        bytes
    }

    /// Makes `chunks` the active ones for the tick that starts at `clock`.
    async fn set_active_chunks(&mut self, backend: &mut Backend, chunks: Vec<u32>, clock: u64) -> Result<()> {
        let active = active_stamp(backend, clock);
        let inactive = active.wrapping_sub(1);
        let mut stamps = vec![inactive; self.chunk_stamps.len()];
        for &chunk in &chunks {
            stamps[chunk as usize] = active;
        }
        match &self.passes {
            Some(passes) => passes.set_active_chunks(backend.gpu_stream(), &chunks, active)?,
            None => self.scratch = Scratch::with_active_chunks(chunks),
        }
        self.chunk_stamps.write(backend, 0, &stamps).await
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
                arrays: Self::array_bytes(&params, on_gpu),
            }
        };
        (0..scene.colonies.ants.len()).map(plan).collect()
    }

    async fn new(backend: &mut Backend, start: ColonyStart<'_>) -> Result<Self> {
        let ColonyStart { scene, index, ref ground, bindings } = start;
        let Named { name, settings } = &scene.colonies.ants[index];
        let layout = AntParams::new(scene, index, 0);
        let sites_key = Key::new(scene.top.seed, name, 0, Purpose::Sites);
        let nest_cells = cells_of(&settings.nests, ground, scene.world.size.xy, sites_key);
        let mut host_nests: Vec<_> = nest_cells.into_iter().map(|cell| Nest { cell, status: INHABITED }).collect();
        host_nests.resize(settings.capacity as usize, Nest::default());
        let chunks = chunk_grid(&layout.board).element_product() as usize;
        let mut colony = Self {
            index,
            layout,
            ants: Array::new(backend, "ants", layout.pool as usize)?,
            nests: Array::holding(backend, "nests", &host_nests).await?,
            delivered: Array::new(backend, "delivered", host_nests.len())?,
            host_nests,
            pheromone: Array::new(backend, "pheromone", chunks * CHUNK_CELLS)?,
            food: Array::new(backend, "food", chunks * CHUNK_CELLS)?,
            deposit_bits: Array::new(backend, "deposit_bits", chunks * CHUNK_SIDE as usize)?,
            chunk_stamps: Array::new(backend, "chunk_stamps", chunks)?,
            chunk_changes: Array::new(backend, "chunk_changes", chunks * CHANGE_KINDS as usize)?,
            food_rows: FoodRows::new(chunks),
            scratch: Scratch::default(),
            passes: None,
        };
        if let Some(ground) = bindings {
            let stream = backend.gpu_stream();
            colony.passes = Some(stream.gpu.guard(|| Passes::new(stream, &colony, ground))?);
        }
        let slots = 0..colony.host_nests.len();
        let ants: Vec<_> = slots.flat_map(|slot| colony.spawn_ants(slot, settings.count)).collect();
        colony.ants.write(backend, 0, &ants).await?;
        colony.place_initial_food(backend, scene, ground).await?;
        colony.set_active_chunks(backend, Vec::new(), 0).await?;
        colony.note_all_changed(backend).await?;
        Ok(colony)
    }

    fn residents(&self) -> Vec<u32> {
        self.host_nests.iter().filter(|nest| nest.status != VACANT).map(|nest| nest.cell).collect()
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
            Part::new("nest", &self.host_nests),
            Part::new("store of nest", &self.delivered.read(backend).await?),
            Part::new("cell with food", &nonzero_cells(&self.food.read(backend).await?)),
            Part::new("cell with pheromone", &nonzero_cells(&self.pheromone.read(backend).await?)),
        ])
    }

    #[cfg(feature = "export")]
    async fn poses(&self, backend: &mut Backend, params: &DrawParams) -> Result<Vec<(u32, Pose)>> {
        let ants = self.ants.read(backend).await?;
        Ok((0..).zip(ants.iter()).filter_map(|(id, &ant)| Some((id, pose_of_ant(params, id, ant)?))).collect())
    }

    fn bindings(&self) -> Vec<(&'static str, &wgpu::Buffer)> {
        let bindings = [
            self.pheromone.binding(),
            self.food.binding(),
            self.deposit_bits.binding(),
            self.chunk_stamps.binding(),
            self.chunk_changes.binding(),
            self.ants.binding(),
            self.nests.binding(),
            self.delivered.binding(),
        ];
        bindings.into_iter().flatten().collect()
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
        let are_valid_cells = |cells: &[[u32; 2]]| {
            cells.is_sorted_by(|[earlier, _], [later, _]| earlier < later)
                && cells.iter().all(|&[offset, _]| (offset as usize) < self.food.len())
        };
        let is_valid_ant = |ant: &Ant| {
            board.contains(unpack(ant.cell))
                && (ant.nest() as usize) < saved.nests.len()
                && (ant.is_awake() || ant.load() == 0)
        };
        let is_valid_nest = |nest: &Nest| board.contains(unpack(nest.cell)) && nest.status <= ABANDONED;
        ensure_valid(saved.ants.iter().all(is_valid_ant))?;
        ensure_valid(are_valid_cells(&saved.food) && are_valid_cells(&saved.pheromone))?;
        ensure_valid(saved.delivered.iter().all(|&delivered| delivered < DELIVERED_LIMIT))?;
        ensure_valid(saved.nests.iter().all(is_valid_nest))?;
        Ok(Saved::new(saved))
    }

    async fn restore(&mut self, context: &mut Context, saved: Saved) -> Result<()> {
        let saved: SavedAnts = saved.into_inner();
        let backend = &mut *context.backend;
        let food: Vec<_> = saved.food.iter().map(|&[offset, amount]| (offset, amount as u16)).collect();
        self.food.clear(backend);
        self.food_rows = FoodRows::new(self.chunk_stamps.len());
        for &(offset, _) in &food {
            self.food_rows.add(offset);
        }
        write_cells(&mut self.food, backend, &food).await?;
        let pheromone: Vec<_> = saved.pheromone.iter().map(|&[offset, amount]| (offset, amount as u8)).collect();
        self.pheromone.clear(backend);
        write_cells(&mut self.pheromone, backend, &pheromone).await?;
        self.ants.write(backend, 0, &saved.ants).await?;
        self.nests.write(backend, 0, &saved.nests).await?;
        self.delivered.write(backend, 0, &saved.delivered).await?;
        self.host_nests = saved.nests;
        self.note_all_changed(backend).await?;
        let mut chunks: Vec<_> = pheromone.iter().map(|(offset, _)| offset / CHUNK_CELLS as u32).collect();
        chunks.dedup();
        self.set_active_chunks(backend, chunks, context.clock).await
    }

    async fn add_stats(&self, context: &mut Context, stats: &mut ColonyStats) -> Result<()> {
        let backend = &mut *context.backend;
        for ant in self.ants.read(backend).await?.iter() {
            stats.ants += u64::from(ant.is_awake());
            stats.food_carried += u64::from(ant.load());
        }
        stats.food_on_ground += self.food_on_the_ground(backend).await?;
        stats.food_delivered += self.delivered.read(backend).await?.iter().sum::<u64>();
        let active = active_stamp(backend, context.clock);
        let stamps = self.chunk_stamps.read(backend).await?;
        stats.active_chunks += stamps.iter().filter(|&&stamp| stamp == active).count() as u32;
        Ok(())
    }
}
