//! Drawing a world's colonies onto a view's light.

use super::canvases::Canvases;
use super::ops::Canvas;
use super::picture::View;
use crate::colony::{DrawContext, HostCanvas, Painter};
use crate::error::Result;
use crate::raster::{Projection, TickPart};
use crate::scene::Blend;
use crate::world::World;

impl View {
    /// Makes a painter for each colony.
    pub(super) fn create_painters(&mut self, world: &mut World) -> Result<()> {
        let lights = match &self.canvases {
            Canvases::Cpu(_) => None,
            Canvases::Gpu(canvases) => {
                Some([canvases.buffer(Canvas::Trail(Blend::Add)), canvases.buffer(Canvas::Frame(Blend::Add))])
            }
        };
        let frame = self.projection.frame;
        for instance in &world.systems.colonies.instances {
            let colony = &*instance.colony;
            let board = &instance.routes.board;
            let targets = instance.routes.bindings.as_ref().zip(lights);
            let painter = Painter::new(&mut world.backend, colony, board, &world.scene, frame, targets)?;
            self.painters.push(painter);
        }
        Ok(())
    }

    /// Draws every colony `onto` a canvas of light. Colonies are drawn at once, so the queued operations are run first.
    pub(super) async fn draw_colonies(
        &mut self,
        world: &mut World,
        projection: &Projection,
        onto: Canvas,
        tick_part: TickPart,
    ) -> Result<()> {
        if !self.painters.is_empty() {
            self.run_queued(world, None).await?;
        }
        let cells = world.systems.terrain.as_ref().map(|terrain| terrain.cells());
        for (painter, instance) in self.painters.iter_mut().zip(&world.systems.colonies.instances) {
            let canvas = match &mut self.canvases {
                Canvases::Cpu(canvases) => {
                    Some(HostCanvas { ground: instance.routes.ground(cells), pixels: canvases.pixels_mut(onto) })
                }
                Canvases::Gpu(_) => None,
            };
            let context = DrawContext {
                colony: &*instance.colony,
                board: instance.routes.board,
                scene: &world.scene,
                projection,
                tick_part,
                clock: world.clock,
            };
            painter.draw(&mut world.backend, context, canvas)?;
        }
        Ok(())
    }
}
