//! Drawing a world's colonies onto a view's light.

use super::canvases::Canvases;
use super::layers::Canvas;
use super::picture::View;
use crate::colony::{DrawContext, HostCanvas, Painter};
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
        for instance in &world.systems.colonies.instances {
            let targets = instance.routes.bindings.as_ref().zip(lights);
            let (colony, board) = (&*instance.colony, &instance.routes.board);
            self.painters.push(Painter::new(
                &mut world.backend,
                colony,
                board,
                &world.scene,
                self.projection.frame,
                targets,
            )?);
        }
        Ok(())
    }

    pub(super) async fn draw_colonies(
        &mut self,
        world: &mut World,
        projection: &Projection,
        onto: Canvas,
        stroke: Stroke,
    ) -> Result<()> {
        if !self.painters.is_empty() {
            self.run_queued(world, None).await?;
        }
        let cells = world.systems.terrain.as_ref().map(|terrain| terrain.cells());
        for (painter, instance) in self.painters.iter_mut().zip(&world.systems.colonies.instances) {
            let canvas = match &mut self.canvases {
                Canvases::Cpu(canvases, _) => {
                    Some(HostCanvas { ground: instance.routes.ground(cells), pixels: canvases.of(onto) })
                }
                Canvases::Gpu(_) => None,
            };
            let context = DrawContext {
                colony: &*instance.colony,
                board: instance.routes.board,
                scene: &world.scene,
                projection,
                stroke,
                clock: world.clock,
            };
            painter.draw(&mut world.backend, context, canvas).await?;
        }
        Ok(())
    }
}
