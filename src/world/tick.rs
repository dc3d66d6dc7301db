//! One tick of a world: the order in which its systems step.

use super::running::World;
use super::systems::{land_on_cpu, surroundings};
use crate::error::Result;
use crate::systems::flock::TickParams;

impl World {
    /// Runs one tick. If it is `timed`, a GPU times each of its passes.
    pub(crate) async fn advance(&mut self, timed: bool) -> Result<()> {
        if let Some(stream) = self.backend.stream() {
            stream.set_timed(timed);
        }
        self.begin_change()?;
        let outcome = self.run_systems().await;
        self.end_change();
        outcome?;
        match self.backend.stream() {
            Some(stream) => stream.flush_if_full().await,
            None => Ok(()),
        }
    }

    /// Steps every system once, and advances the clock. Results depend on this order.
    async fn run_systems(&mut self) -> Result<()> {
        self.run_commands().await?;
        self.follow_curves().await?;
        self.step_terrain()?;
        self.step_routes().await?;
        let is_audited = self.audit.as_mut().is_some_and(|audit| audit.begin_tick()) && self.backend.is_gpu();
        self.step_flocks(is_audited).await?;
        #[cfg(feature = "3d")]
        self.step_flocks_3d(is_audited).await?;
        self.step_scents();
        #[cfg(feature = "colonies")]
        self.step_colonies().await?;
        self.clock += 1;
        Ok(())
    }

    /// Sets each parameter that follows a curve to its value at the end of this tick, so that a keyframe shows in full
    /// on its own tick. Footage moves on likewise.
    async fn follow_curves(&mut self) -> Result<()> {
        self.camera_before = self.scene.camera.clone();
        let tick = self.signed_tick() + 1.0;
        let has_new_frame = self.scene.follow_footage(tick as i64)?;
        if self.scene.tracks.is_empty() && !has_new_frame {
            return Ok(());
        }
        self.scene.follow_tracks(tick);
        self.refresh().await
    }

    fn step_terrain(&mut self) -> Result<()> {
        let (systems, mut context) = self.split();
        let Some(terrain) = &mut systems.terrain else { return Ok(()) };
        let walls_have_moved = terrain.follow_masks(&mut context)?;
        terrain.step(&mut context)?;
        if walls_have_moved {
            systems.note_painted();
        }
        Ok(())
    }

    pub(super) async fn step_routes(&mut self) -> Result<()> {
        let (systems, mut context) = self.split();
        let has_sand = systems.has_sand();
        match &systems.terrain {
            Some(terrain) => systems.routes.step(&mut context, terrain.cells(), has_sand).await,
            None => Ok(()),
        }
    }

    async fn step_flocks(&mut self, is_audited: bool) -> Result<()> {
        let (systems, mut context) = self.split();
        let surroundings = surroundings(context.scene, systems.terrain.as_ref(), &systems.routes);
        let all_params = systems.flocks.begin_tick(&mut context, &surroundings);
        for (flock, params) in all_params.iter().enumerate() {
            if is_audited {
                self.step_audited(flock, params).await?;
            } else {
                self.step_flock(flock, params).await?;
            }
        }
        Ok(())
    }

    async fn step_flock(&mut self, flock: usize, params: &TickParams) -> Result<()> {
        let systems = &mut self.systems;
        let Some(stream) = self.backend.stream() else {
            let land = land_on_cpu(systems.terrain.as_ref(), &systems.routes);
            systems.flocks.step_on_cpu(flock, params, land, systems.scents.on_cpu_mut());
            return Ok(());
        };
        systems.flocks.step_on_gpu(stream, flock, params).await?;
        systems.flocks.post_step_on_gpu(stream, flock, params).await
    }

    #[cfg(feature = "3d")]
    async fn step_flocks_3d(&mut self, is_audited: bool) -> Result<()> {
        let (systems, mut context) = self.split();
        for (flock, params) in systems.flocks3d.begin_tick(&mut context).iter().enumerate() {
            if is_audited {
                self.step_audited_3d(flock, params).await?;
            } else {
                self.systems.flocks3d.step(&mut self.backend, flock, params).await?;
            }
        }
        Ok(())
    }

    fn step_scents(&mut self) {
        let (systems, mut context) = self.split();
        systems.scents.step(&mut context);
    }

    #[cfg(feature = "colonies")]
    async fn step_colonies(&mut self) -> Result<()> {
        let revision = self.revision;
        let (systems, mut context) = self.split();
        let has_sand = systems.has_sand();
        let cells = systems.terrain.as_ref().map(|terrain| terrain.cells());
        systems.colonies.step(&mut context, cells, has_sand, revision).await?;
        self.follow_tank(1.0);
        Ok(())
    }
}
