//! The terrain as one of a world's systems.

use async_trait::async_trait;

use super::cpu::CpuTerrain;
use super::gpu::GpuTerrain;
use super::state::{Action, TerrainState};
use crate::error::Result;
use crate::gpu::{Backend, OnDevice};
use crate::land::{Cells, Stencil, currents_size};
use crate::record::{PendingWriter, Reader};
use crate::scene::{Material, Resolved, Shape, TerrainSettings};
use crate::stats::Stats;
use crate::system::{Context, Footprint, Listing, Saved, System, hash_in_order};

pub(crate) struct TerrainSystem {
    pub state: TerrainState,
    pub arrays: OnDevice<CpuTerrain, GpuTerrain>,
}

struct SavedTerrain {
    state: TerrainState,
    cells: Vec<u8>,
    currents: Vec<u32>,
}

impl TerrainSystem {
    /// `state` and the first `cells` are what [`TerrainState::new`] returned.
    pub(crate) fn new(
        backend: &mut Backend,
        settings: &TerrainSettings,
        state: TerrainState,
        cells: &[u8],
    ) -> Result<Self> {
        let arrays = match backend.stream() {
            None => OnDevice::Cpu(CpuTerrain::new(&state, settings, cells.to_vec())),
            Some(stream) => OnDevice::Gpu(stream.gpu.clone().guard(|| GpuTerrain::new(stream, &state, cells))?),
        };
        Ok(Self { state, arrays })
    }

    pub(crate) fn cells(&self) -> Cells<'_> {
        match &self.arrays {
            OnDevice::Cpu(terrain) => OnDevice::Cpu(terrain.cells()),
            OnDevice::Gpu(terrain) => OnDevice::Gpu(&terrain.cells),
        }
    }

    /// Moves the walls that are made of moving masks. Returns whether any cell has changed.
    pub(crate) fn follow_masks(&mut self, context: &mut Context) -> Result<bool> {
        let Some(change) = self.state.moving_walls.as_mut().and_then(|walls| walls.follow(context.scene)) else {
            return Ok(false);
        };
        let erase = self.state.paint(Material::Empty, Some(Material::Wall), change.freed, context.clock);
        self.run(context.backend, &erase)?;
        let paint = self.state.paint(Material::Wall, None, change.walled, context.clock);
        self.run(context.backend, &paint)?;
        Ok(true)
    }

    /// Pours, drains, and lets sand and water fall for one tick.
    pub(crate) fn step(&mut self, context: &mut Context) -> Result<()> {
        for action in self.state.begin_tick(&context.scene.terrain()?.settings, context.clock) {
            self.run(context.backend, &action)?;
        }
        Ok(())
    }

    /// Puts `material` in place of `only`, or of anything, all over `shape`.
    pub(crate) fn paint(
        &mut self,
        context: &mut Context,
        material: Material,
        only: Option<Material>,
        shape: &Shape,
    ) -> Result<()> {
        let stencil = Stencil::new(shape, context.scene, self.state.size);
        let action = self.state.paint(material, only, stencil, context.clock);
        self.run(context.backend, &action)
    }

    fn run(&mut self, backend: &mut Backend, action: &Action) -> Result<()> {
        match &mut self.arrays {
            OnDevice::Cpu(terrain) => terrain.run(action),
            OnDevice::Gpu(terrain) => terrain.run(backend.gpu_stream(), action)?,
        }
        Ok(())
    }

    pub(crate) async fn read_cells(&self, backend: &mut Backend) -> Result<Vec<u8>> {
        match &self.arrays {
            OnDevice::Cpu(terrain) => Ok(terrain.cells().to_vec()),
            OnDevice::Gpu(terrain) => terrain.read_cells(backend.gpu_stream()).await,
        }
    }

    pub(crate) async fn read_currents(&self, backend: &mut Backend) -> Result<Vec<u32>> {
        match &self.arrays {
            OnDevice::Cpu(terrain) => Ok(terrain.currents.clone()),
            OnDevice::Gpu(terrain) => terrain.read_currents(backend.gpu_stream()).await,
        }
    }
}

#[async_trait]
impl System for TerrainSystem {
    fn footprints(scene: &Resolved, on_gpu: bool) -> Vec<Footprint> {
        let Some(terrain) = &scene.terrain else { return Vec::new() };
        let bytes_a_cell = if on_gpu { GpuTerrain::BYTES_A_CELL } else { CpuTerrain::BYTES_A_CELL };
        let cells = u64::from(terrain.settings.cells.element_product());
        vec![Footprint { path: "terrain".into(), arrays: vec![cells * bytes_a_cell] }]
    }

    async fn digest(&mut self, context: &mut Context, words: &mut Vec<u64>) -> Result<()> {
        let cells = self.read_cells(context.backend).await?;
        let currents = self.read_currents(context.backend).await?;
        let big_endian = |bytes: &[u8]| bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
        words.push(self.state.progress as u64);
        words.push(hash_in_order(cells.chunks(8).map(big_endian)));
        words.push(hash_in_order(currents));
        Ok(())
    }

    async fn save(&mut self, context: &mut Context, to: &mut PendingWriter) -> Result<()> {
        let cells = self.read_cells(context.backend).await?;
        let currents = self.read_currents(context.backend).await?;
        self.state.save(&mut to.now);
        to.now.list(&cells).list(&currents);
        Ok(())
    }

    async fn decode(&self, _context: &mut Context, from: &mut Reader) -> Result<Saved> {
        let mut state = self.state.clone();
        state.restore(from)?;
        let cells = from.list_of(state.size.element_product() as usize)?;
        let currents = from.list_of(currents_size(state.size).element_product() as usize)?;
        Ok(Saved::new(SavedTerrain { state, cells, currents }))
    }

    async fn restore(&mut self, context: &mut Context, saved: Saved) -> Result<()> {
        let SavedTerrain { state, cells, currents } = saved.into_inner();
        match &mut self.arrays {
            OnDevice::Cpu(terrain) => terrain.restore(&state, &cells, &currents),
            OnDevice::Gpu(terrain) => terrain.restore(context.backend.gpu_stream(), &state, &cells, &currents)?,
        }
        self.state = state;
        Ok(())
    }

    async fn listings(&mut self, context: &mut Context) -> Result<Vec<Listing>> {
        let cells = self.read_cells(context.backend).await?;
        let currents = self.read_currents(context.backend).await?;
        let size = self.state.size;
        Ok(vec![
            Listing::of_grid("the terrain".into(), size.x, &cells, |cell| cell.to_string()),
            Listing::of_grid("the currents".into(), currents_size(size).x, &currents, |current| current.to_string()),
        ])
    }

    async fn add_stats(&mut self, context: &mut Context, stats: &mut Stats) -> Result<()> {
        stats.moving_grains = match &self.arrays {
            OnDevice::Cpu(terrain) => terrain.moving,
            OnDevice::Gpu(terrain) => terrain.read_moving(context.backend.gpu_stream()).await?,
        };
        Ok(())
    }
}
