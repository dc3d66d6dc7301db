//! The arrays of a world, on whichever device holds them.

use crate::error::Result;
use crate::gpu::{Device, Kernels, Stream};
use crate::land::{FieldLayout, Land, LandBindings, Scent, ScentBindings};
use crate::scene::Resolved;
use crate::systems::flock::{
    AgentRecord, CpuFlock, CpuQueryGrid, FlockState, GpuEffects, GpuFlock, GpuQueryGrid, QuerySpec, SteerParams, tints,
};
use crate::systems::routes::{CpuRoutes, GpuRoutes, Job, RoutesState};
use crate::systems::scent::{CpuScent, GpuScent, Spread};
use crate::systems::terrain::{Action, CpuTerrain, GpuTerrain, GridPass, TerrainState};

/// Agents made at a time.
const INITIAL_BATCH: u32 = 1 << 20;

pub(crate) enum Backend {
    Cpu(Box<OnCpu>),
    Gpu(Box<OnGpu>),
}

pub(crate) struct OnCpu {
    pub terrain: Option<CpuTerrain>,
    pub(super) routes: Option<CpuRoutes>,
    pub flocks: Vec<CpuFlock>,
    pub(super) query_grids: Vec<CpuQueryGrid>,
    pub scents: Vec<Scent>,
    spreaders: Vec<CpuScent>,
}

pub(crate) struct OnGpu {
    pub stream: Stream,
    pub terrain: Option<GpuTerrain>,
    routes: Option<RoutesOnGpu>,
    pub flocks: Vec<GpuFlock>,
    /// For each flock, if it is directed.
    pub(super) effects: Vec<Option<GpuEffects>>,
    pub(super) query_grids: Vec<GpuQueryGrid>,
    pub scents: Vec<ScentBindings>,
    spreaders: Vec<GpuScent>,
}

pub(super) struct RoutesOnGpu {
    pub solver: GpuRoutes,
    /// Copies which cells are solid into `solids`, for the solver, and sets `changed`.
    survey: GridPass,
    pub solids: wgpu::Buffer,
    changed: wgpu::Buffer,
}

impl RoutesOnGpu {
    pub(super) fn new(stream: &Stream, terrain: &GpuTerrain, layout: FieldLayout) -> Result<Self> {
        let solids = stream.gpu.storage("solids", 4 * layout.grid.element_product() as u64);
        let changed = stream.gpu.storage("changed", 4);
        let survey = terrain.solids_pass(stream, &solids, &changed)?;
        Ok(Self { solver: GpuRoutes::new(&stream.gpu, layout, &solids)?, survey, solids, changed })
    }

    /// Takes note of which cells are solid, and says whether that has changed.
    pub(super) fn update_obstacles(&mut self, stream: &mut Stream) -> Result<bool> {
        stream.batch.clear(&self.changed);
        self.survey.record(stream);
        self.solver.flag(stream, &self.changed, 0)
    }
}

/// The host's part of each system, as a world starts.
pub(super) struct Start<'a> {
    pub scene: &'a Resolved,
    pub terrain: Option<(&'a TerrainState, &'a [u8])>,
    pub routes: &'a RoutesState,
    pub queries: &'a [QuerySpec],
    /// With the rules for the first tick.
    pub flocks: Vec<(&'a FlockState, SteerParams)>,
}

impl Start<'_> {
    fn spawn(&self, flock: usize, ids: std::ops::Range<u32>) -> Vec<AgentRecord> {
        let ((state, steering), cells) = (&self.flocks[flock], self.terrain.map_or(&[][..], |(_, cells)| cells));
        state.initial_agents(self.scene, steering, Land { cells, ..Land::default() }, ids)
    }

    fn scent_cells(&self) -> impl Iterator<Item = u32> {
        self.scene.scents.iter().map(|scent| scent.settings.cells.element_product())
    }

    fn on_cpu(&self) -> OnCpu {
        let terrain = self.terrain.zip(self.scene.terrain.as_ref());
        let flock = |(index, (state, _)): (usize, &(&FlockState, SteerParams))| {
            let mut flock = CpuFlock::new(&state.units, self.scene.flocks[index].directed);
            (0..state.count)
                .step_by(INITIAL_BATCH as usize)
                .for_each(|first| flock.add(&self.spawn(index, first..first + INITIAL_BATCH)));
            flock.set_tints(&tints(self.scene, &self.scene.flocks[index]));
            flock
        };
        OnCpu {
            terrain: terrain.map(|((state, cells), terrain)| CpuTerrain::new(state, &terrain.settings, cells.to_vec())),
            routes: (!self.scene.routes.is_empty()).then(|| CpuRoutes::new(self.routes.table.layout)),
            flocks: self.flocks.iter().enumerate().map(flock).collect(),
            query_grids: self.queries.iter().copied().map(CpuQueryGrid::new).collect(),
            scents: self
                .scent_cells()
                .map(|cells| Scent { amounts: vec![0; cells as usize], fresh: vec![0; cells as usize] })
                .collect(),
            spreaders: self.scent_cells().map(|cells| CpuScent::new(cells as usize)).collect(),
        }
    }

    fn on_gpu(&self, mut stream: Stream, kernels: Kernels) -> Result<OnGpu> {
        let (gpu, layout) = (stream.gpu.clone(), self.routes.table.layout);
        let terrain = self.terrain.map(|(state, cells)| GpuTerrain::new(&mut stream, state, cells)).transpose()?;
        let (mut land, mut routes) = (LandBindings::stubs(&gpu), None);
        if let Some(terrain) = &terrain {
            (land.cells, land.currents) = (terrain.cells.clone(), terrain.currents.clone());
            if !self.scene.routes.is_empty() {
                land.fields = routes.insert(RoutesOnGpu::new(&stream, terrain, layout)?).solver.fields.clone();
            }
        }
        let mut flocks = Vec::new();
        for ((state, steering), flock) in self.flocks.iter().zip(&self.scene.flocks) {
            let tints = tints(self.scene, flock);
            flocks.push(GpuFlock::new(
                (&gpu, kernels),
                &state.units,
                steering,
                &land,
                flock.directed,
                self.scene.forces.len(),
                tints.len(),
            )?);
            flocks[flocks.len() - 1].set_tints(&mut stream, &tints)?;
        }
        let query_grids: Vec<_> =
            self.queries.iter().map(|query| GpuQueryGrid::new(&gpu, *query, &flocks)).collect::<Result<_>>()?;
        let scents: Vec<_> = self.scent_cells().map(|cells| ScentBindings::new(&gpu, cells)).collect();
        let effects = |(index, flock): (usize, &GpuFlock)| {
            let build = || GpuEffects::new(&gpu, (self.scene, index), flock, &query_grids, &land, &scents);
            self.scene.flocks[index].directed.then(build).transpose()
        };
        let effects = flocks.iter().enumerate().map(effects).collect::<Result<_>>()?;
        let spreaders = scents.iter().map(|scent| GpuScent::new(&gpu, scent)).collect::<Result<_>>()?;
        Ok(OnGpu { stream, terrain, routes, flocks, effects, query_grids, scents, spreaders })
    }

    pub(super) fn build(&self, device: &Device) -> Result<Backend> {
        let Some(gpu) = device.gpu() else { return Ok(Backend::Cpu(Box::new(self.on_cpu()))) };
        let mut on = gpu.guard(|| self.on_gpu(Stream::new(gpu)?, device.kernels))?;
        for (index, flock) in on.flocks.iter_mut().enumerate() {
            flock.write(&mut on.stream, |ids| self.spawn(index, ids))?;
        }
        Ok(Backend::Gpu(Box::new(on)))
    }
}

impl Backend {
    pub(crate) fn stream(&mut self) -> Option<&mut Stream> {
        match self {
            Self::Cpu(_) => None,
            Self::Gpu(on) => Some(&mut on.stream),
        }
    }

    /// The way to the GPU, or else the terrain's cells.
    pub(crate) fn site(&mut self) -> (Option<&mut Stream>, &[u8]) {
        match self {
            Self::Cpu(on) => (None, on.terrain.as_ref().map_or(&[], CpuTerrain::cells)),
            Self::Gpu(on) => (Some(&mut on.stream), &[]),
        }
    }

    pub(super) fn change_terrain(&mut self, action: &Action) -> Result<()> {
        match self {
            Self::Cpu(on) => on.terrain.iter_mut().for_each(|terrain| terrain.run(action)),
            Self::Gpu(on) => on.terrain.iter().try_for_each(|terrain| terrain.run(&mut on.stream, action))?,
        }
        Ok(())
    }

    /// Shows the routes which cells are solid now, and solves the `jobs` for whether that has changed.
    pub(super) fn solve_routes(&mut self, jobs: impl FnOnce(bool) -> Vec<Job>) -> Result<()> {
        match self {
            Self::Cpu(on) => {
                let (Some(routes), Some(terrain)) = (&mut on.routes, &on.terrain) else { return Ok(()) };
                let changed = routes.update_obstacles(terrain.cells());
                routes.solve(&jobs(changed));
                Ok(())
            }
            Self::Gpu(on) => {
                let Some(routes) = &mut on.routes else { return Ok(()) };
                let changed = routes.update_obstacles(&mut on.stream)?;
                routes.solver.solve(&mut on.stream, &jobs(changed))
            }
        }
    }

    pub(super) fn step_scent(&mut self, scent: usize, spread: &Spread) {
        match self {
            Self::Cpu(on) => on.spreaders[scent].step(spread, &mut on.scents[scent]),
            Self::Gpu(on) => on.spreaders[scent].step(&mut on.stream.batch, spread),
        }
    }

    pub(super) fn scent(&mut self, scent: usize, cells: glam::UVec2) -> Result<Vec<u32>> {
        match self {
            Self::Cpu(on) => Ok(on.scents[scent].amounts.clone()),
            Self::Gpu(on) => on.stream.read(&on.scents[scent].amounts, 0..cells.element_product() as usize),
        }
    }

    pub(super) fn set_scent(&mut self, scent: usize, amounts: &[u32]) -> Result<()> {
        match self {
            Self::Cpu(on) => on.scents[scent].amounts.copy_from_slice(amounts),
            Self::Gpu(on) => on.stream.write(&on.scents[scent].amounts, 0, amounts)?,
        }
        Ok(())
    }

    pub(super) fn restore_terrain(&mut self, state: &TerrainState, cells: &[u8], currents: &[u32]) -> Result<()> {
        match self {
            Self::Cpu(on) => on.terrain.iter_mut().for_each(|terrain| terrain.restore(state, cells, currents)),
            Self::Gpu(on) => {
                on.terrain.iter().try_for_each(|terrain| terrain.restore(&mut on.stream, state, cells, currents))?
            }
        }
        Ok(())
    }

    /// Something of the terrain's, or its default in a world without any.
    fn of_terrain<T: Default>(
        &mut self,
        cpu: fn(&CpuTerrain) -> T,
        gpu: fn(&GpuTerrain, &mut Stream) -> Result<T>,
    ) -> Result<T> {
        let found = match self {
            Self::Cpu(on) => on.terrain.as_ref().map(cpu),
            Self::Gpu(on) => on.terrain.as_ref().map(|terrain| gpu(terrain, &mut on.stream)).transpose()?,
        };
        Ok(found.unwrap_or_default())
    }

    pub(super) fn cells(&mut self) -> Result<Vec<u8>> {
        self.of_terrain(|terrain| terrain.cells().to_vec(), GpuTerrain::read_cells)
    }

    pub(super) fn currents(&mut self) -> Result<Vec<u32>> {
        self.of_terrain(|terrain| terrain.currents.clone(), GpuTerrain::read_currents)
    }

    pub(super) fn moving_grains(&mut self) -> Result<u64> {
        self.of_terrain(|terrain| terrain.moving, GpuTerrain::read_moving)
    }

    /// A slot's header and window.
    pub(super) fn field(&mut self, slot: u32) -> Result<Vec<u32>> {
        let found = match self {
            Self::Cpu(on) => on.routes.as_ref().map(|routes| routes.read(slot)),
            Self::Gpu(on) => on.routes.as_ref().map(|routes| routes.solver.read(&mut on.stream, slot)).transpose()?,
        };
        Ok(found.unwrap_or_default())
    }

    pub(super) fn set_field(&mut self, slot: u32, field: &[u32]) -> Result<()> {
        match self {
            Self::Cpu(on) => on.routes.iter_mut().for_each(|routes| routes.write(slot, field)),
            Self::Gpu(on) => {
                on.routes.iter().try_for_each(|routes| routes.solver.write(&mut on.stream, slot, field))?
            }
        }
        Ok(())
    }
}
