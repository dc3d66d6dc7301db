//! The arrays of a world, on whichever device holds them.

use crate::error::Result;
use crate::gpu::{Device, Stream};
use crate::land::{Land, LandBindings};
use crate::scene::Resolved;
use crate::systems::flock::{Body, Census, CpuFlock, FlockState, GpuFlock, Rules};
use crate::systems::routes::{CpuRoutes, GpuRoutes, Job, RoutesState};
use crate::systems::terrain::{Action, CpuTerrain, GpuTerrain, GridPass, TerrainState};

pub(crate) enum Backend {
    Cpu(Box<OnCpu>),
    Gpu(Box<OnGpu>),
}

pub(crate) struct OnCpu {
    pub terrain: Option<CpuTerrain>,
    routes: Option<CpuRoutes>,
    pub flocks: Vec<CpuFlock>,
}

pub(crate) struct OnGpu {
    pub stream: Stream,
    pub terrain: Option<GpuTerrain>,
    routes: Option<RoutesOnGpu>,
    pub flocks: Vec<GpuFlock>,
}

struct RoutesOnGpu {
    solver: GpuRoutes,
    /// Copies which cells are solid for the solver, and sets `changed`.
    survey: GridPass,
    changed: wgpu::Buffer,
}

/// The host's part of each system, as a world starts.
pub(super) struct Start<'a> {
    pub scene: &'a Resolved,
    pub terrain: Option<(&'a TerrainState, &'a [u8])>,
    pub routes: &'a RoutesState,
    /// With the rules for the first tick.
    pub flocks: Vec<(&'a FlockState, Rules)>,
}

impl Start<'_> {
    fn spawn(&self, flock: usize, ids: std::ops::Range<u32>) -> Vec<Body> {
        let ((state, rules), cells) = (&self.flocks[flock], self.terrain.map_or(&[][..], |(_, cells)| cells));
        state.spawn(&self.scene.flocks[flock], self.scene.seed, rules, Land { cells, ..Land::default() }, ids)
    }

    fn on_cpu(&self) -> OnCpu {
        let terrain = self.terrain.zip(self.scene.terrain.as_ref());
        let flock = |(index, (state, _)): (usize, &(&FlockState, Rules))| {
            CpuFlock::new(&state.units, self.spawn(index, 0..state.units.capacity))
        };
        OnCpu {
            terrain: terrain.map(|((state, cells), terrain)| CpuTerrain::new(state, &terrain.settings, cells.to_vec())),
            routes: (!self.scene.routes.is_empty()).then(|| CpuRoutes::new(self.routes.table.layout)),
            flocks: self.flocks.iter().enumerate().map(flock).collect(),
        }
    }

    fn on_gpu(&self, mut stream: Stream) -> Result<OnGpu> {
        let (gpu, layout) = (stream.gpu.clone(), self.routes.table.layout);
        let terrain = self.terrain.map(|(state, cells)| GpuTerrain::new(&mut stream, state, cells)).transpose()?;
        let (mut land, mut routes) = (LandBindings::stubs(&gpu), None);
        if let Some(terrain) = &terrain {
            (land.cells, land.currents) = (terrain.cells.clone(), terrain.currents.clone());
            if !self.scene.routes.is_empty() {
                let (solids, changed) =
                    (gpu.storage("solids", 4 * layout.grid.element_product() as u64), gpu.storage("changed", 4));
                let (solver, survey) =
                    (GpuRoutes::new(&gpu, layout, &solids)?, terrain.solids_pass(&stream, &solids, &changed)?);
                land.fields = solver.fields.clone();
                routes = Some(RoutesOnGpu { solver, survey, changed });
            }
        }
        let flocks = self
            .flocks
            .iter()
            .map(|(state, rules)| GpuFlock::new(&gpu, &state.units, rules, &land))
            .collect::<Result<_>>()?;
        Ok(OnGpu { stream, terrain, routes, flocks })
    }

    pub(super) fn build(&self, device: &Device) -> Result<Backend> {
        let Some(gpu) = device.gpu() else { return Ok(Backend::Cpu(Box::new(self.on_cpu()))) };
        let mut on = gpu.guard(|| self.on_gpu(Stream::new(gpu)))?;
        for (index, flock) in on.flocks.iter_mut().enumerate() {
            flock.write(&mut on.stream, |ids| self.spawn(index, ids))?;
        }
        Ok(Backend::Gpu(Box::new(on)))
    }
}

impl Backend {
    pub(super) fn stream(&mut self) -> Option<&mut Stream> {
        match self {
            Self::Cpu(_) => None,
            Self::Gpu(on) => Some(&mut on.stream),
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
                let changed = routes.survey(terrain.cells());
                routes.solve(&jobs(changed));
                Ok(())
            }
            Self::Gpu(on) => {
                let Some(RoutesOnGpu { solver, survey, changed }) = &mut on.routes else { return Ok(()) };
                on.stream.batch.clear(changed);
                survey.record(&mut on.stream);
                let changed = solver.flag(&mut on.stream, changed, 0)?;
                solver.solve(&mut on.stream, &jobs(changed))
            }
        }
    }

    pub(super) fn step_flock(&mut self, flock: usize, rules: &Rules) {
        match self {
            Self::Cpu(on) => {
                let (cells, currents) =
                    on.terrain.as_ref().map(|terrain| (terrain.cells(), &terrain.currents[..])).unwrap_or_default();
                on.flocks[flock].tick(
                    rules,
                    Land { cells, currents, fields: on.routes.as_ref().map_or(&[], |routes| &routes.fields) },
                );
            }
            Self::Gpu(on) => on.flocks[flock].tick(&mut on.stream, rules),
        }
    }

    /// Hands every agent of a flock to `take`, some at a time and in no particular order.
    pub(super) fn read(&mut self, flock: usize, mut take: impl FnMut(&[Body])) -> Result<()> {
        match self {
            Self::Cpu(on) => take(on.flocks[flock].bodies()),
            Self::Gpu(on) => on.flocks[flock].read(&mut on.stream, take)?,
        }
        Ok(())
    }

    pub(super) fn write(&mut self, flock: usize, bodies: Vec<Body>) -> Result<()> {
        match self {
            Self::Cpu(on) => on.flocks[flock].set_bodies(bodies),
            Self::Gpu(on) => on.flocks[flock]
                .write(&mut on.stream, |slots| bodies[slots.start as usize..slots.end as usize].to_vec())?,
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

    pub(super) fn census(&mut self) -> Result<Census> {
        match self {
            Self::Cpu(on) => Ok(on.flocks.iter().map(CpuFlock::census).sum()),
            Self::Gpu(on) => on.flocks.iter().map(|flock| flock.census(&mut on.stream)).sum(),
        }
    }
}
