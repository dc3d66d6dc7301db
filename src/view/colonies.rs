//! Drawing a world's colonies onto a view's light.

use super::canvases::Canvases;
use super::layers::Canvas;
use super::picture::View;
use crate::colony::{DrawContext, Painter};
use crate::error::Result;
use crate::raster::{Projection, Stroke};
use crate::scene::Blend;
use crate::world::World;

impl View {
    /// Makes a painter for each colony.
    pub(super) fn create_painters(&mut self, world: &mut World) -> Result<()> {
        let lights = match &self.canvases {
            Canvases::Cpu(..) => None,
            Canvases::Gpu(on) => Some([on.of(Canvas::Trail(Blend::Add)), on.of(Canvas::Frame(Blend::Add))]),
        };
        self.painters = world.device().clone().guard(|| {
            let painters = world.colonies.all().map(|instance| {
                let (subject, targets) =
                    ((&instance.colony, &instance.routes.board), instance.routes.bindings.as_ref().zip(lights));
                Painter::new(&mut world.backend.stream(), subject, (&world.scene, self.projection.frame), targets)
            });
            painters.collect()
        })?;
        Ok(())
    }

    pub(super) fn draw_colonies(
        &mut self,
        world: &mut World,
        projection: &Projection,
        onto: Canvas,
        stroke: Stroke,
    ) -> Result<()> {
        if !self.painters.is_empty() {
            self.run_queued(world, None)?;
        }
        for (painter, instance) in self.painters.iter_mut().zip(world.colonies.all()) {
            let canvas = match &mut self.canvases {
                Canvases::Cpu(canvases, _) => &mut canvases.of(onto)[..],
                Canvases::Gpu(_) => &mut [],
            };
            let (mut link, cells) = world.backend.site();
            let (colony, ground) = (&instance.colony, instance.routes.ground(cells));
            painter.draw(
                &mut link,
                DrawContext { colony, ground, scene: &world.scene, projection, stroke, clock: world.clock, canvas },
            )?;
        }
        Ok(())
    }
}
