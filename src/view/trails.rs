//! A view's trails in a checkpoint.

use super::ops::Canvas;
use super::picture::View;
use crate::error::{Diagnostic, Result};
use crate::gpu::block_on;
use crate::raster::{Lens, is_valid_ink};
use crate::record::{Reader, ensure_valid};
use crate::scene::Blend;
use crate::world::{Checkpoint, PendingCheckpoint, World};

/// The version of the renderer's output, which goes up when any scene's frames change. It is apart from the
/// simulation's version, so that a change to the look need not count as a change to how agents move.
pub(crate) const PICTURE_VERSION: u32 = 1;

impl View {
    /// Takes a checkpoint of the world as it stands, with this view's trails.
    pub fn checkpoint(&mut self, world: &mut World) -> Result<Checkpoint> {
        block_on(self.checkpoint_async(world))
    }

    /// The async form of [`checkpoint`](Self::checkpoint).
    pub async fn checkpoint_async(&mut self, world: &mut World) -> Result<Checkpoint> {
        self.begin_checkpoint_async(world).await?.wait_async().await
    }

    /// Takes a [`checkpoint`](Self::checkpoint), but leaves the wait for its flocks and trails to the caller, who may
    /// do that on another thread. A live piece then has no hitch.
    pub fn begin_checkpoint(&mut self, world: &mut World) -> Result<PendingCheckpoint> {
        block_on(self.begin_checkpoint_async(world))
    }

    /// The async form of [`begin_checkpoint`](Self::begin_checkpoint).
    pub async fn begin_checkpoint_async(&mut self, world: &mut World) -> Result<PendingCheckpoint> {
        self.step_async(world, 0).await?;
        self.begin_capture(world).await
    }

    /// Returns what two views must share for one's trails to fit the other: the frame's width and height, its fit, and
    /// the start and end of the rows that are held.
    fn canvas_id(&self) -> [u32; 5] {
        let frame = self.projection.frame;
        let rows = self.projection.rows();
        [frame.x, frame.y, self.projection.fit as u32, rows.start, rows.end]
    }

    /// Begins a checkpoint, even in the middle of the preroll or of a tick.
    pub(crate) async fn begin_capture(&mut self, world: &mut World) -> Result<PendingCheckpoint> {
        let mut checkpoint = world.begin_capture().await?;
        let Lens { position, zoom, angle } = self.projection.lens;
        checkpoint
            .trails
            .now
            .put(&self.trails_clock)
            .put(&u32::from(self.has_trails))
            .put(&PICTURE_VERSION)
            .put(&self.canvas_id())
            .put(&position)
            .put(&zoom);
        if self.has_trails {
            for &blend in &self.blends {
                let trail = self.canvases.target(world).read_later(Canvas::Trail(blend)).await?;
                checkpoint.trails.list_later(trail);
            }
        }
        self.save_3d(world, &mut checkpoint.trails).await?;
        // Only a camera that turns adds these: its angle as the last tick began, and then that of the trails if they have one.
        if angle.is_some() || world.scene.camera_turns() {
            checkpoint.trails.now.put(&world.camera_before.angle).list(angle.as_slice());
        }
        Ok(checkpoint)
    }

    /// Restores `world`, and the trails with it. If the checkpoint has trails, they must be from a view of the same
    /// size and fit. If it is refused, the world and the view are as they were.
    pub fn restore(&mut self, world: &mut World, checkpoint: &Checkpoint) -> Result<()> {
        block_on(self.restore_async(world, checkpoint))
    }

    /// The async form of [`restore`](Self::restore).
    pub async fn restore_async(&mut self, world: &mut World, checkpoint: &Checkpoint) -> Result<()> {
        self.check_world(world)?;
        if checkpoint.trails.is_empty() {
            return world.restore_async(checkpoint).await;
        }
        let from = &mut Reader(&checkpoint.trails);
        let trails_clock = from.get()?;
        let has_trails = from.get::<u32>()? != 0;
        let version: u32 = from.get()?;
        let canvas_id: [u32; 5] = from.get()?;
        if has_trails && (canvas_id != self.canvas_id() || version != PICTURE_VERSION) {
            let [width, height, ..] = canvas_id;
            let message = format!("the checkpoint's trails are of a {width}x{height} frame, picture version {version}");
            return Err(Diagnostic::new(message).with_help("use the size and fit that it was made with").into());
        }
        let saved = world.decode(checkpoint).await?;
        ensure_valid(trails_clock <= saved.head.clock)?;
        let mut lens = Lens { position: from.get()?, zoom: from.get()?, angle: None };
        let mut trails = Vec::new();
        if has_trails {
            for &blend in &self.blends {
                let trail = from.list_of(self.projection.canvas().element_product() as usize)?;
                ensure_valid(blend == Blend::Add || trail.iter().all(is_valid_ink))?;
                trails.push((blend, trail));
            }
        }
        let saved_3d = self.decode_3d(world, from, trails_clock)?;
        let mut angle_before = None;
        if !from.0.is_empty() {
            angle_before = Some(from.get::<f64>()?);
            lens.angle = from.list()?.first().copied();
            ensure_valid(angle_before.iter().chain(&lens.angle).all(|angle| angle.is_finite()))?;
        }

        world.commit(saved).await?;
        world.camera_before.angle = angle_before.unwrap_or(world.camera_before.angle);
        for (blend, trail) in trails {
            self.canvases.target(world).write(Canvas::Trail(blend), &trail).await?;
        }
        match saved_3d {
            Some(saved) => self.restore_3d(world, saved).await?,
            None => self.projection = self.projection.through(lens),
        }
        self.trails_clock = trails_clock;
        self.has_trails = has_trails;
        self.restorations = world.restorations;
        Ok(())
    }
}
