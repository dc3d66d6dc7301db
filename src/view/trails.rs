//! A view's trails in a checkpoint.

use super::layers::Canvas;
use super::picture::View;
use crate::error::{Diagnostic, Result};
use crate::raster::{Lens, is_valid_ink};
use crate::record::{Reader, ensure_valid};
use crate::scene::Blend;
use crate::world::{Checkpoint, PendingCheckpoint, World};

/// Goes up when any scene's frames change. A better look never has to move an agent.
pub(crate) const PICTURE_VERSION: u32 = 1;

impl View {
    /// The world as it stands, with this view's trails.
    pub fn checkpoint(&mut self, world: &mut World) -> Result<Checkpoint> {
        self.begin_checkpoint(world)?.wait()
    }

    /// Takes the same checkpoint, but leaves the wait for its flocks and trails to the caller, who may do that on
    /// another thread. A live piece then has no hitch.
    pub fn begin_checkpoint(&mut self, world: &mut World) -> Result<PendingCheckpoint> {
        self.step(world, 0)?;
        self.begin_capture(world)
    }

    /// What tells one view's canvases from another's.
    fn shape(&self) -> [u32; 5] {
        let (frame, rows) = (self.projection.frame, self.projection.rows());
        [frame.x, frame.y, self.projection.fit as u32, rows.start, rows.end]
    }

    /// Begins a checkpoint, even in the middle of the preroll or of a tick.
    pub(crate) fn begin_capture(&mut self, world: &mut World) -> Result<PendingCheckpoint> {
        let mut checkpoint = world.begin_capture()?;
        let Lens { position, zoom } = self.projection.lens;
        checkpoint
            .trails
            .now
            .put(&self.laid)
            .put(&u32::from(self.has_trails))
            .put(&PICTURE_VERSION)
            .put(&self.shape())
            .put(&position)
            .put(&zoom);
        for &blend in self.blends.iter().filter(|_| self.has_trails) {
            let trail = self.canvases.on(world).read_later(Canvas::Trail(blend))?;
            checkpoint.trails.later(|to| trail().map(|trail| _ = to.list(&trail)));
        }
        Ok(checkpoint)
    }

    /// Restores `world`, and the trails with it. If the checkpoint has trails, they must be of a view like this one.
    /// If it is refused, both are as they were.
    pub fn restore(&mut self, world: &mut World, checkpoint: &Checkpoint) -> Result<()> {
        self.attend(world)?;
        if checkpoint.trails.is_empty() {
            return world.restore(checkpoint);
        }
        let from = &mut Reader(&checkpoint.trails);
        let (laid, has_trails, version, shape) =
            (from.get()?, from.get::<u32>()? != 0, from.get::<u32>()?, from.get::<[u32; 5]>()?);
        if has_trails && (shape != self.shape() || version != PICTURE_VERSION) {
            let other =
                format!("the checkpoint's trails are of a {}x{} frame, picture version {version}", shape[0], shape[1]);
            return Err(Diagnostic::new(other).with_help("use the size and fit that it was made with").into());
        }
        let saved = world.decode(checkpoint)?;
        ensure_valid(laid <= saved.head.clock)?;
        let projection = self.projection.through(Lens { position: from.get()?, zoom: from.get()? });
        let mut trails = Vec::new();
        for &blend in self.blends.iter().filter(|_| has_trails) {
            let trail = from.list_of(projection.canvas().element_product() as usize)?;
            ensure_valid(blend == Blend::Add || trail.iter().all(is_valid_ink))?;
            trails.push((blend, trail));
        }

        world.commit(saved)?;
        for (blend, trail) in trails {
            self.canvases.on(world).write(Canvas::Trail(blend), &trail)?;
        }
        self.projection = projection;
        self.laid = laid;
        self.has_trails = has_trails;
        self.restorations = world.restorations;
        Ok(())
    }
}
