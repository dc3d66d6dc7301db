//! One tick.

use super::running::World;
use crate::error::Result;
use crate::gpu::Stream;
use crate::scene::{Resolved, ResolvedFlock};
use crate::systems::flock::Surroundings;
use crate::systems::routes::RoutesState;

/// What `flock` is told of the terrain and its route; `None` in a world without terrain.
pub(super) fn surroundings(scene: &Resolved, routes: &RoutesState, flock: &ResolvedFlock) -> Option<Surroundings> {
    let (cells, world) = (scene.terrain.as_ref()?.settings.cells, scene.world.size);
    let route = scene.routes.iter().position(|route| route.name == flock.settings.route);
    let beacons = route.map(|route| routes.beacons(route, world)).unwrap_or_default();
    Some(Surroundings {
        world,
        cells,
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
        self.run_events()?;
        self.step_terrain()?;
        self.step_routes()?;
        self.step_flocks();
        self.clock += 1;
        self.backend.stream().map_or(Ok(()), Stream::flush_if_full)
    }

    fn run_events(&mut self) -> Result<()> {
        let (events, Some(tick)) = (self.scene.events.clone(), self.clock.checked_sub(self.preroll)) else {
            return Ok(());
        };
        let tick_rate = f64::from(self.tick_rate());
        for event in events[self.events_done..].iter().take_while(|event| (event.at * tick_rate).round() as u64 <= tick)
        {
            self.events_done += 1;
            self.execute(&event.command)?;
        }
        Ok(())
    }

    fn step_terrain(&mut self) -> Result<()> {
        let (Some(state), Some(terrain)) = (&mut self.terrain, &self.scene.terrain) else { return Ok(()) };
        state
            .begin_tick(&terrain.settings, self.clock)
            .iter()
            .try_for_each(|action| self.backend.change_terrain(action))
    }

    pub(super) fn step_routes(&mut self) -> Result<()> {
        let due = self.routes.begin_tick(
            &self.scene,
            self.clock,
            self.terrain.as_ref().is_some_and(|terrain| terrain.has_sand()),
        );
        if due.is_empty() { Ok(()) } else { self.backend.solve_routes(|changed| self.routes.jobs(&due, changed)) }
    }

    fn step_flocks(&mut self) {
        for (index, (flock, state)) in self.scene.flocks.iter().zip(&mut self.flocks).enumerate() {
            let around = surroundings(&self.scene, &self.routes, flock);
            self.backend.step_flock(index, &state.begin_tick(flock, self.scene.seed, self.clock, around.as_ref()));
        }
    }
}
