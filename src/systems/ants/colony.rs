//! A colony of ants' arrays, how it starts, and its state as a whole.

use super::ant::{Ant, AntParams};
use super::chunks::{CHUNK, SIDE, chunks_of};
use super::cpu::Scratch;
use super::food::{put, sparse};
use super::gpu::Passes;
use super::nests::{ABANDONED, Nest, THRIVING};
use crate::colony::{Array, Claims, Colony, Ground, GroundBindings, Link, Part, cells_of, unpack};
use crate::error::Result;
use crate::math::{Key, Purpose};
use crate::record::{Reader, ensure_valid};
use crate::scene::{Named, Resolved};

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
    /// After a start or a restoration, the chunks that are yet to be listed.
    waking: Option<Vec<u32>>,
    pub(super) scratch: Scratch,
    passes: Option<Passes>,
}

impl AntColony {
    /// The sizes of its larger arrays.
    pub(crate) fn bytes(params: &AntParams, on_gpu: bool) -> Vec<u64> {
        let cells = chunks_of(&params.board).element_product() as u64 * CHUNK as u64;
        let own = [8 * u64::from(params.pool), cells, 2 * cells, cells / 8];
        own.into_iter().chain(Claims::bytes(params.pool).into_iter().filter(|_| on_gpu)).collect()
    }

    /// `ground` has the first cells, whatever the device.
    pub(crate) fn new(
        link: &mut Link,
        scene: &Resolved,
        index: usize,
        ground: &Ground,
        bindings: Option<&GroundBindings>,
    ) -> Result<Self> {
        let (Named { name, settings }, layout) = (&scene.colonies.ants[index], AntParams::new(scene, index, 0));
        let first =
            cells_of(&settings.nests, ground, scene.world.size, Key::new(scene.top.seed, name, 0, Purpose::Sites));
        let mut sites: Vec<_> = first.into_iter().map(|cell| Nest { cell, status: THRIVING }).collect();
        sites.resize(settings.capacity as usize, Nest::default());
        let chunks = chunks_of(&layout.board).element_product() as usize;
        let mut colony = Self {
            index,
            layout,
            ants: Array::new(link, "ants", layout.pool as usize),
            nests: Array::holding(link, "nests", &sites)?,
            delivered: Array::new(link, "delivered", sites.len()),
            sites,
            pheromone: Array::new(link, "pheromone", chunks * CHUNK),
            food: Array::new(link, "food", chunks * CHUNK),
            laid: Array::new(link, "laid", chunks * SIDE as usize),
            listed: Array::new(link, "listed", chunks),
            waking: Some(Vec::new()),
            scratch: Scratch::default(),
            passes: None,
        };
        colony.passes =
            link.as_ref().zip(bindings).map(|(stream, ground)| Passes::new(stream, &colony, ground)).transpose()?;
        let ants: Vec<_> = (0..colony.sites.len()).flat_map(|nest| colony.hatch(nest, settings.count)).collect();
        colony.ants.write(link, 0, &ants)?;
        colony.place_initial_food(link, scene, ground).map(|()| colony)
    }

    /// After a start or a restoration, lists the chunks with pheromone for the tick that starts at `clock`.
    pub(crate) fn wake(&mut self, link: &mut Link, clock: u64) -> Result<()> {
        let (Some(chunks), now) = (self.waking.take(), (clock as u32).wrapping_add(1)) else { return Ok(()) };
        let mut listed = vec![if link.is_some() { clock as u32 } else { 0 }; self.listed.length()];
        chunks.iter().for_each(|&chunk| listed[chunk as usize] = if link.is_some() { now } else { 1 });
        match self.passes.as_ref().zip(link.as_mut()) {
            Some((passes, stream)) => passes.enlist(stream, &chunks, now)?,
            None => self.scratch.active = chunks,
        }
        self.listed.write(link, 0, &listed)
    }

    pub(crate) fn step(&mut self, link: &mut Link, params: &AntParams, ground: &Ground) {
        match self.passes.as_ref().zip(link.as_mut()) {
            Some((passes, stream)) => passes.step(stream, params),
            None => self.step_on_cpu(params, ground),
        }
    }
}

impl Colony for AntColony {
    fn save(&self, link: &mut Link) -> Result<Vec<Part>> {
        Ok(vec![
            Part::new("ant", &self.ants.read(link)?),
            Part::new("nest", &self.sites),
            Part::new("store of nest", &self.delivered.read(link)?),
            Part::new("cell with food", &sparse(&self.food.read(link)?)),
            Part::new("cell with pheromone", &sparse(&self.pheromone.read(link)?)),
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
}

/// An ant colony's state from a checkpoint, known to be sound.
pub(crate) struct SavedAnts {
    ants: Vec<Ant>,
    nests: Vec<Nest>,
    delivered: Vec<u64>,
    /// The offset and amount of each cell that has any food.
    food: Vec<[u32; 2]>,
    /// The offset and amount of each cell that has any pheromone.
    pheromone: Vec<[u32; 2]>,
}

impl AntColony {
    pub(crate) fn decode(&self, from: &mut Reader) -> Result<SavedAnts> {
        let saved = SavedAnts {
            ants: self.ants.listed(from)?,
            nests: self.nests.listed(from)?,
            delivered: self.delivered.listed(from)?,
            food: from.words()?,
            pheromone: from.words()?,
        };
        let board = self.layout.board;
        let lies = |list: &[[u32; 2]]| {
            list.is_sorted_by(|a, b| a[0] < b[0])
                && list.iter().all(|&[offset, _]| (offset as usize) < self.food.length())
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
        Ok(saved)
    }

    pub(crate) fn restore(&mut self, link: &mut Link, saved: SavedAnts, clock: u64) -> Result<()> {
        let food: Vec<_> = saved.food.iter().map(|&[offset, amount]| (offset, amount as u16)).collect();
        self.food.clear(link);
        put(&mut self.food, link, &food)?;
        let pheromone: Vec<_> = saved.pheromone.iter().map(|&[offset, amount]| (offset, amount as u8)).collect();
        self.pheromone.clear(link);
        put(&mut self.pheromone, link, &pheromone)?;
        self.ants.write(link, 0, &saved.ants)?;
        self.nests.write(link, 0, &saved.nests)?;
        self.delivered.write(link, 0, &saved.delivered)?;
        self.sites = saved.nests;
        let mut chunks: Vec<_> = pheromone.iter().map(|(offset, _)| offset / CHUNK as u32).collect();
        chunks.dedup();
        self.waking = Some(chunks);
        self.wake(link, clock)
    }
}
