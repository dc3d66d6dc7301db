//! One tick.

use super::running::World;
use crate::error::Result;
use crate::gpu::Stream;
use crate::land::WATER;
use crate::math::{Key, Purpose};
use crate::scene::{Resolved, ResolvedFlock};
use crate::systems::flock::{Surroundings, TickParams};
use crate::systems::routes::RoutesState;
use crate::systems::scent::Spread;
use crate::systems::terrain::TerrainState;

/// What `flock` is told of the terrain and its route; `None` in a world without terrain.
pub(super) fn surroundings(
    scene: &Resolved,
    terrain: Option<&TerrainState>,
    routes: &RoutesState,
    flock: &ResolvedFlock,
) -> Option<Surroundings> {
    let (cells, world) = (scene.terrain.as_ref()?.settings.cells, scene.world.size);
    let route = scene.routes.iter().position(|route| route.name == flock.settings.route);
    let beacons = route.map(|route| routes.beacons(route, world)).unwrap_or_default();
    Some(Surroundings {
        world,
        cells,
        has_had_water: terrain?.has_had(WATER),
        table: routes.table.layout,
        slot: route.and_then(|route| routes.slot(route)),
        beacons,
    })
}

impl World {
    /// This is the order in which systems run.
    pub(crate) fn advance(&mut self, timed: bool) -> Result<()> {
        if let Some(stream) = self.backend.stream() {
            stream.set_timed(timed);
        }
        self.run_commands()?;
        self.follow_curves()?;
        self.step_terrain()?;
        self.step_routes()?;
        self.step_flocks()?;
        self.step_scents();
        self.step_colonies()?;
        self.follow_tank(1.0);
        self.clock += 1;
        self.backend.stream().map_or(Ok(()), Stream::flush_if_full)
    }

    /// Curves take their values for the end of the tick, so that a keyframe shows in full on its own tick.
    fn follow_curves(&mut self) -> Result<()> {
        self.camera_before = self.scene.camera.clone();
        if self.scene.tracks.is_empty() {
            return Ok(());
        }
        self.scene.follow_tracks(self.signed_tick() + 1.0);
        self.routes.retarget(&self.scene)?;
        self.refresh()
    }

    fn step_terrain(&mut self) -> Result<()> {
        let (Some(state), Some(terrain)) = (&mut self.terrain, &self.scene.terrain) else { return Ok(()) };
        state
            .begin_tick(&terrain.settings, self.clock)
            .iter()
            .try_for_each(|action| self.backend.change_terrain(action))
    }

    pub(super) fn step_routes(&mut self) -> Result<()> {
        let has_sand = self.terrain.as_ref().is_some_and(|terrain| terrain.has_sand());
        let due = self.routes.begin_tick(&self.scene, self.clock, has_sand);
        if due.is_empty() { Ok(()) } else { self.backend.solve_routes(|changed| self.routes.jobs(&due, changed)) }
    }

    /// Every query grid is built before any flock moves.
    fn step_flocks(&mut self) -> Result<()> {
        let tick_params: Vec<TickParams> = (self.scene.flocks.iter().zip(&mut self.flocks))
            .map(|(flock, state)| {
                state.begin_tick(
                    &self.scene,
                    self.clock,
                    surroundings(&self.scene, self.terrain.as_ref(), &self.routes, flock).as_ref(),
                )
            })
            .collect();
        for (flock, tick_params) in tick_params.iter().enumerate() {
            if tick_params.around_step().is_some() {
                self.catch_up(flock);
            }
        }
        let sample_key = Key::new(self.scene.top.seed, "", self.clock, Purpose::QueryGrid);
        for query_grid in tick_params
            .iter()
            .flat_map(|tick_params| &tick_params.effect_params)
            .flat_map(|effect_params| effect_params.query_grids())
        {
            self.backend.build_query_grid(query_grid, sample_key);
        }
        let audits = self.audit.as_mut().is_some_and(|audit| audit.is_due());
        tick_params.iter().enumerate().try_for_each(|(flock, tick_params)| {
            if audits { self.step_audited(flock, tick_params) } else { self.backend.step_flock(flock, tick_params) }
        })
    }

    fn step_scents(&mut self) {
        for (index, scent) in self.scene.scents.iter().enumerate() {
            self.backend.step_scent(index, &Spread::new(&scent.settings, &self.scene.world));
        }
    }
}
