//! Drawing each flock alone beside the whole picture, for the layers of an EXR. Trails are history, so each flock needs a
//! view of its own that sees every tick.

use super::picture::View;
use crate::error::Result;
use crate::world::World;

impl View {
    /// Gives this view a view of each flock alone.
    pub(crate) fn add_flock_views(&mut self, world: &mut World) -> Result<()> {
        for flock in 0..world.scene.flocks.len() {
            let mut view = Self::through(world, self.projection, Some(flock))?;
            view.handover = self.handover;
            view.trails_from = self.trails_from;
            self.flock_views.push(view);
        }
        Ok(())
    }

    /// Brings the trails of each flock's view up to the world's clock.
    pub(super) async fn lay_trails_of_flocks(&mut self, world: &mut World) -> Result<()> {
        for view in &mut self.flock_views {
            Box::pin(view.lay_trails(world)).await?;
            Box::pin(view.run_queued(world, None)).await?;
        }
        Ok(())
    }

    /// Draws each flock's view, as [`draw`](Self::draw) does.
    pub(super) async fn draw_each_flock(&mut self, world: &mut World, fraction: f64) -> Result<()> {
        if fraction == 0.0 && !self.flock_views.is_empty() {
            // In 3D this keeps the knots that the flocks' views borrow.
            Box::pin(self.lay_trails(world)).await?;
        }
        for flock in 0..self.flock_views.len() {
            self.swap_knots(flock);
            let drawn = Box::pin(self.flock_views[flock].draw(world, fraction)).await;
            self.swap_knots(flock);
            drawn?;
        }
        Ok(())
    }

    /// Lends a 3D flock's trail to its own view, or takes it back.
    fn swap_knots(&mut self, flock: usize) {
        if let (Some(ours), Some(theirs)) = (&mut self.painters_3d, &mut self.flock_views[flock].painters_3d) {
            std::mem::swap(&mut ours[flock].trail, &mut theirs[flock].trail);
        }
    }
}
