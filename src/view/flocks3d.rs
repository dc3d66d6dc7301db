//! Drawing a 3D world's flocks onto a view's frame, and keeping their trails.

use super::camera3d::Pose;
use super::canvases::Canvases;
use super::ops::{Canvas, Op};
use super::picture::View;
use crate::error::Result;
use crate::record::{PendingWriter, Reader, ensure_valid};
use crate::scene::Blend;
use crate::systems::flock3d::{Drawing, Painter, SavedTrail};
use crate::world::World;

/// The part of a checkpoint that only a view of a 3D world has.
pub(super) struct Saved3d {
    /// The camera as the last tick began.
    pose_before: Pose,
    trails: Vec<SavedTrail>,
}

/// Returns the canvas that marks of this `blend` are summed on.
fn canvas_of(blend: Blend) -> Canvas {
    if blend == Blend::Over { Canvas::InkAccum } else { Canvas::Frame(blend) }
}

impl View {
    /// Makes a painter for each flock, if the world is 3D.
    pub(super) fn create_painters_3d(&mut self, world: &mut World) -> Result<()> {
        let painter_of = |flock: &crate::scene::ResolvedFlock| match &self.canvases {
            Canvases::Cpu(_) => Ok(Painter::default()),
            Canvases::Gpu(canvases) => {
                let canvas = canvases.buffer(canvas_of(flock.settings.blend));
                Painter::on_gpu(world.backend.gpu_stream(), flock, canvas, self.projection.canvas())
            }
        };
        let painters = world.scene.flocks_3d().iter().map(painter_of).collect::<Result<_>>()?;
        self.painters_3d = world.scene.world.is_3d().then_some(painters);
        Ok(())
    }

    /// Keeps the knots of trails that are due now. A view of one flock borrows those of the whole view.
    pub(super) fn keep_knots(&mut self, world: &mut World) -> Result<()> {
        if self.only_flock.is_some() {
            return Ok(());
        }
        for (flock, painter) in self.painters_3d.iter_mut().flatten().enumerate() {
            painter.trail.keep(&mut world.backend, &world.scene, &world.systems.flocks3d, flock, world.clock)?;
        }
        Ok(())
    }

    /// Draws every flock as it was `until` of the way through the last tick. The flocks' ink is summed together, so that
    /// none of them is in front for its name's sake.
    pub(super) async fn draw_flocks_3d(&mut self, world: &mut World, until: f64) -> Result<()> {
        self.follow_flock(world).await?;
        self.run_queued(world, None).await?;
        let eye = self.eye_at(world, until);
        let handed_over: Vec<_> =
            world.scene.flocks.iter().map(|flock| self.handed_over(world, flock, until)).collect();
        let mut ink_color = None;
        for (flock, painter) in self.painters_3d.iter_mut().flatten().enumerate() {
            if self.only_flock.is_some_and(|only| only != flock) {
                continue;
            }
            let drawing = Drawing {
                scene: &world.scene,
                flock,
                revision: world.revision,
                eye: &eye,
                first_row: self.projection.rows().start,
                clock: world.clock,
                until,
                handed_over: handed_over[flock],
            };
            let blend = world.scene.flocks[flock].settings.blend;
            if blend == Blend::Over {
                ink_color = Some(painter.mean_color(&drawing));
            }
            let flocks = &world.systems.flocks3d;
            match &mut self.canvases {
                Canvases::Cpu(canvases) => painter.draw_on_cpu(
                    flocks,
                    &drawing,
                    self.projection.canvas(),
                    canvases.pixels_mut(canvas_of(blend)),
                ),
                Canvases::Gpu(_) => painter.draw_on_gpu(flocks, &drawing, world.backend.gpu_stream())?,
            }
        }
        let onto = Canvas::Frame(Blend::Over);
        self.queued.extend(ink_color.map(|fallback| Op::ResolveInk { onto, fallback, is_density: true }));
        Ok(())
    }

    /// Adds the trails and the camera's last move to a checkpoint, if the world is 3D.
    pub(super) async fn save_3d(&self, world: &mut World, to: &mut PendingWriter) -> Result<()> {
        let Some(painters) = &self.painters_3d else { return Ok(()) };
        to.now.put(&Pose::of(&world.camera_before, world));
        for (painter, flock) in painters.iter().zip(&world.scene.flocks) {
            painter.trail.save(&mut world.backend, flock.settings.pool_size(), to).await?;
        }
        Ok(())
    }

    /// Reads and checks what [`save_3d`](Self::save_3d) wrote when trails had been laid up to `clock`.
    pub(super) fn decode_3d(&self, world: &World, from: &mut Reader, clock: u64) -> Result<Option<Saved3d>> {
        let Some(painters) = &self.painters_3d else { return Ok(None) };
        let pose_before: Pose = from.get()?;
        ensure_valid(pose_before.is_valid())?;
        let trails = (0..painters.len()).map(|flock| SavedTrail::read(from, &world.systems.flocks3d, flock, clock));
        Ok(Some(Saved3d { pose_before, trails: trails.collect::<Result<_>>()? }))
    }

    pub(super) async fn restore_3d(&mut self, world: &mut World, saved: Saved3d) -> Result<()> {
        saved.pose_before.give_to(&mut world.camera_before);
        for (painter, trail) in self.painters_3d.iter_mut().flatten().zip(saved.trails) {
            painter.trail = trail.into_trail(&mut world.backend).await?;
        }
        Ok(())
    }
}
