//! A view's trails in a checkpoint.

use super::ops::Canvas;
use super::picture::{NEVER, View};
use crate::error::{Diagnostic, Result};
use crate::gpu::block_on;
use crate::raster::{Lens, Pixel, is_valid_ink};
use crate::record::{Reader, ensure_valid};
use crate::scene::Blend;
use crate::world::{Checkpoint, PendingCheckpoint, World};

/// The version of the renderer's output, which goes up when any scene's frames change. It is apart from the
/// simulation's version, so that a change to the look need not count as a change to how agents move.
pub(crate) const PICTURE_VERSION: u32 = 1;

/// Stands for the version in a checkpoint from a view that lays no trails.
const NO_PICTURE: u32 = 0;
/// The bit of a checkpoint's flags that says that it has canvases of trails.
const HAS_CANVASES: u32 = 1;
/// The bit that says that those are followed by a canvas for each flock alone.
const HAS_FLOCKS: u32 = 2;

#[cfg(feature = "export")]
impl Checkpoint {
    /// Returns whether the checkpoint was taken without a view, or with one that lays no trails.
    pub(crate) fn lacks_trails(&self) -> bool {
        Reader(&self.trails).get::<[u32; 4]>().ok().is_none_or(|[.., version]| version == NO_PICTURE)
    }
}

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
        let flags = match (self.has_trails, self.flock_views.is_empty()) {
            (false, _) => 0,
            (true, true) => HAS_CANVASES,
            (true, false) => HAS_CANVASES | HAS_FLOCKS,
        };
        checkpoint
            .trails
            .now
            .put(&self.trails_clock)
            .put(&flags)
            .put(&if self.trails_from == NEVER { NO_PICTURE } else { PICTURE_VERSION })
            .put(&self.canvas_id())
            .put(&position)
            .put(&zoom);
        if self.has_trails {
            for &blend in &self.blends {
                let trail = self.canvases.target(world).read_later(Canvas::Trail(blend)).await?;
                checkpoint.trails.list_later(trail);
            }
            for view in &mut self.flock_views {
                let trail = view.canvases.target(world).read_later(Canvas::Trail(view.blends[0])).await?;
                checkpoint.trails.list_later(trail);
            }
        }
        #[cfg(feature = "3d")]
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
        let flags: u32 = from.get()?;
        let has_trails = flags & HAS_CANVASES != 0 && self.trails_from != NEVER;
        let version: u32 = from.get()?;
        let canvas_id: [u32; 5] = from.get()?;
        if has_trails && (canvas_id != self.canvas_id() || version != PICTURE_VERSION) {
            let [width, height, ..] = canvas_id;
            let message = format!("the checkpoint's trails are of a {width}x{height} frame, picture version {version}");
            return Err(Diagnostic::new(message).with_help("use the size and fit that it was made with").into());
        }
        if has_trails && flags & HAS_FLOCKS == 0 && !self.flock_views.is_empty() {
            let refusal = Diagnostic::new("the checkpoint has no trails for each flock alone");
            return Err(refusal.with_help("make it with the same `--aov`").into());
        }
        let saved = world.decode(checkpoint).await?;
        ensure_valid(trails_clock <= saved.head.clock)?;
        let mut lens = Lens { position: from.get()?, zoom: from.get()?, angle: None };
        let own_blends = self.blends.iter().copied().filter(|_| flags & HAS_CANVASES != 0);
        let flock_blends = world.scene.flocks.iter().map(|flock| flock.settings.blend);
        let mut trails = Vec::new();
        for blend in own_blends.chain(flock_blends.filter(|_| flags & HAS_FLOCKS != 0)) {
            let trail: Vec<Pixel> = from.list()?;
            if has_trails {
                ensure_valid(trail.len() == self.projection.canvas().element_product() as usize)?;
                ensure_valid(blend == Blend::Add || trail.iter().all(is_valid_ink))?;
                trails.push((blend, trail));
            }
        }
        #[cfg(feature = "3d")]
        let saved_3d = self.decode_3d(world, from, trails_clock)?;
        let mut angle_before = None;
        if !from.0.is_empty() {
            angle_before = Some(from.get::<f64>()?);
            lens.angle = from.list()?.first().copied();
            ensure_valid(angle_before.iter().chain(&lens.angle).all(|angle| angle.is_finite()))?;
        }

        world.commit(saved).await?;
        world.camera_before.angle = angle_before.unwrap_or(world.camera_before.angle);
        let mut trails = trails.into_iter();
        for (blend, trail) in trails.by_ref().take(self.blends.len()) {
            self.canvases.target(world).write(Canvas::Trail(blend), &trail).await?;
        }
        for (view, (blend, trail)) in self.flock_views.iter_mut().zip(trails) {
            view.canvases.target(world).write(Canvas::Trail(blend), &trail).await?;
        }
        #[cfg(feature = "3d")]
        if let Some(saved) = saved_3d {
            self.restore_3d(world, saved).await?;
        }
        if !world.scene.world.is_3d() {
            self.projection = self.projection.through(lens);
        }
        self.trails_clock = trails_clock;
        self.has_trails = has_trails;
        self.restorations = world.restorations;
        for view in &mut self.flock_views {
            view.projection = self.projection;
            view.trails_clock = trails_clock;
            view.has_trails = has_trails;
        }
        Ok(())
    }

    /// Returns a hash of the canvases of trails, which is the same on every device. It is 0 if there are none.
    #[cfg(feature = "export")]
    pub(crate) async fn trails_digest(&mut self, world: &mut World) -> Result<u64> {
        use crate::raster::saturated;
        use crate::system::hash_in_order;

        let mut digest = 0;
        for &blend in self.blends.iter().filter(|_| self.has_trails) {
            let trail = self.canvases.target(world).read_later(Canvas::Trail(blend)).await?.await?;
            // Devices differ in what they leave in a word that has overflowed, and in the coverage that light never uses.
            let shown = |pixel: Pixel| if blend == Blend::Add { saturated(pixel).with_w(0) } else { pixel };
            let words = trail.into_iter().flat_map(|pixel| bytemuck::cast::<Pixel, [u64; 2]>(shown(pixel)));
            digest = hash_in_order(words.chain([digest]));
        }
        for view in &mut self.flock_views {
            digest = hash_in_order([digest, Box::pin(view.trails_digest(world)).await?]);
        }
        Ok(digest)
    }
}
