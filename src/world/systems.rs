//! A world's systems. This is the one list of them; `tick.rs` gives the order in which they step.

use crate::error::Result;
use crate::gpu::{Backend, Kernels};
use crate::land::{Land, LandBindings, WATER};
use crate::routing::Solver;
use crate::scene::{Resolved, ResolvedFlock, Spawn};
use crate::system::{Context, Footprint, System};
#[cfg(feature = "colonies")]
use crate::systems::colonies::Colonies;
use crate::systems::flock::{Flocks, SharedOnGpu, Surroundings};
#[cfg(feature = "3d")]
use crate::systems::flock3d::Flocks3d;
use crate::systems::routes::Routes;
use crate::systems::scent::Scents;
use crate::systems::terrain::{TerrainState, TerrainSystem};

/// All the simulation state of a world, on one device.
pub(crate) struct Systems {
    pub flocks: Flocks,
    #[cfg(feature = "3d")]
    pub flocks3d: Flocks3d,
    pub terrain: Option<TerrainSystem>,
    pub routes: Routes,
    pub scents: Scents,
    #[cfg(feature = "colonies")]
    pub colonies: Colonies,
}

impl Systems {
    /// Builds every system in its starting state. The terrain comes first, since the others are placed on it.
    pub(super) async fn new(backend: &mut Backend, scene: &Resolved, kernels: Kernels) -> Result<Self> {
        let mut terrain = None;
        let mut first_cells = Vec::new();
        if let Some(resolved) = &scene.terrain {
            let (state, cells) = TerrainState::new(scene, resolved);
            terrain = Some(TerrainSystem::new(backend, &resolved.settings, state, &cells)?);
            first_cells = cells;
        }
        let cells = terrain.as_ref().map(TerrainSystem::cells);
        let routes = Routes::new(backend, scene, cells)?;
        let scents = Scents::new(backend, scene)?;
        let land = land_on_gpu(backend, terrain.as_ref(), &routes)?;
        let shared = land.map(|land| SharedOnGpu { land, scents: scents.on_gpu(), kernels });
        let surroundings = surroundings(scene, terrain.as_ref(), &routes);
        Ok(Self {
            flocks: Flocks::new(backend, scene, &surroundings, &first_cells, shared).await?,
            #[cfg(feature = "3d")]
            flocks3d: Flocks3d::new(backend, scene).await?,
            #[cfg(feature = "colonies")]
            colonies: Colonies::new(backend, scene, cells, &first_cells).await?,
            terrain,
            routes,
            scents,
        })
    }

    /// Returns every system, in the order of digests and checkpoints. That order is frozen, so a new one goes last.
    pub(super) fn all(&mut self) -> Vec<&mut dyn System> {
        let mut all: Vec<&mut dyn System> = vec![&mut self.flocks];
        if let Some(terrain) = &mut self.terrain {
            all.push(terrain);
        }
        all.push(&mut self.routes);
        all.push(&mut self.scents);
        #[cfg(feature = "colonies")]
        all.push(&mut self.colonies);
        #[cfg(feature = "3d")]
        all.push(&mut self.flocks3d);
        all
    }

    /// Returns the memory of every system but flocks, terrain and routes, whose refusals have advice of their own.
    pub(super) fn other_footprints(scene: &Resolved, on_gpu: bool) -> Vec<Footprint> {
        let of_each = [
            Scents::footprints(scene, on_gpu),
            #[cfg(feature = "colonies")]
            Colonies::footprints(scene, on_gpu),
        ];
        of_each.into_iter().flatten().collect()
    }

    /// Adds up to `count` agents in `area` to a flock of either kind, and returns their ids.
    pub(super) async fn spawn(
        &mut self,
        context: &mut Context<'_>,
        flock: usize,
        area: &Spawn,
        count: u32,
    ) -> Result<Vec<u32>> {
        #[cfg(feature = "3d")]
        if context.scene.world.is_3d() {
            return self.flocks3d.spawn(context, flock, area, count).await;
        }
        self.flocks.spawn(context, flock, area, count).await
    }

    /// Tells the systems that find ways round walls that the terrain has been painted.
    pub(super) fn note_painted(&mut self) {
        self.routes.state.painted = true;
        #[cfg(feature = "colonies")]
        {
            self.colonies.painted = true;
        }
    }

    /// Returns whether the terrain has sand, so that solid cells can come and go without a command.
    pub(super) fn has_sand(&self) -> bool {
        self.terrain.as_ref().is_some_and(|terrain| terrain.state.has_sand())
    }
}

/// Returns the arrays that flocks read of the terrain and routes, which must be on the CPU device.
pub(super) fn land_on_cpu<'a>(terrain: Option<&'a TerrainSystem>, routes: &'a Routes) -> Land<'a> {
    let Some(terrain) = terrain.map(|terrain| terrain.arrays.cpu()) else { return Land::default() };
    let fields = routes.solver.as_ref().map_or(&[][..], Solver::fields_on_cpu);
    Land { cells: terrain.cells(), currents: &terrain.currents, fields }
}

/// Returns what flocks are bound to of the terrain and routes, or `None` on the CPU device.
fn land_on_gpu(backend: &Backend, terrain: Option<&TerrainSystem>, routes: &Routes) -> Result<Option<LandBindings>> {
    let Some(gpu) = backend.gpu() else { return Ok(None) };
    let mut land = gpu.guard(|| Ok(LandBindings::stubs(gpu)))?;
    if let Some(terrain) = terrain.map(|terrain| terrain.arrays.gpu()) {
        land.cells = terrain.cells.clone();
        land.currents = terrain.currents.clone();
    }
    if let Some(solver) = &routes.solver {
        land.fields = solver.fields_on_gpu().clone();
    }
    Ok(Some(land))
}

/// Returns what each flock is told of the terrain and of its route, which is `None` in a world without terrain.
pub(super) fn surroundings(
    scene: &Resolved,
    terrain: Option<&TerrainSystem>,
    routes: &Routes,
) -> Vec<Option<Surroundings>> {
    let of_flock = |flock: &ResolvedFlock| {
        let terrain = &terrain?.state;
        let world = scene.world.size.xy;
        let route = scene.routes.iter().position(|route| route.name == flock.settings.route);
        Some(Surroundings {
            world,
            cells: terrain.size,
            has_had_water: terrain.has_had(WATER),
            table: routes.state.table.layout,
            slot: route.and_then(|route| routes.state.slot(route)),
            beacons: route.map(|route| routes.state.beacons(route, world)).unwrap_or_default(),
        })
    };
    scene.flocks_2d().iter().map(of_flock).collect()
}
