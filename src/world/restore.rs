//! Restoring a checkpoint, in two phases. `decode` reads and checks all of it, and changes nothing. `commit` then
//! replaces the world's state, and fails only if the device does.

use super::checkpoint::{Checkpoint, Head};
use super::running::World;
use crate::error::{Diagnostic, Result};
use crate::gpu::block_on;
use crate::record::{Reader, damaged};
use crate::scene::{Command, Resolved, Take, Value};
use crate::system::Saved;

/// A checkpoint that has been decoded for one world, and is known to be valid.
pub(crate) struct Decoded {
    pub head: Head,
    /// The scene with the checkpoint's live parameters.
    scene: Resolved,
    /// Each system's state, in the order of [`Systems::all`](super::Systems::all).
    systems: Vec<Saved>,
}

/// The live values that a checkpoint holds, and the commands that bring back its live pictures and levels.
#[derive(Default)]
struct Live {
    values: Vec<(String, Value)>,
    inputs: Vec<Command>,
}

impl Live {
    /// Parses the text of a take with one `Set` command, and then any inputs.
    fn parse(text: &str) -> Result<Self> {
        let take = Take::parse(text)?;
        let [(_, Command::Set(values)), inputs @ ..] = take.commands() else { return Err(damaged()) };
        Ok(Self { values: values.clone(), inputs: inputs.iter().map(|(_, input)| input.clone()).collect() })
    }
}

impl World {
    /// Goes to a checkpoint of the same scene, earlier or later. One that is damaged or of another scene is refused,
    /// and the world is then as it was.
    pub fn restore(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        block_on(self.restore_async(checkpoint))
    }

    /// The async form of [`restore`](Self::restore).
    pub async fn restore_async(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        let decoded = self.decode(checkpoint).await?;
        self.commit(decoded).await
    }

    /// Decodes and checks all of `checkpoint`, without changing the world.
    pub(crate) async fn decode(&mut self, checkpoint: &Checkpoint) -> Result<Decoded> {
        if let Some(difference) = self.origin.portable.difference(&checkpoint.scene)? {
            let refusal = Diagnostic::new(format!("the checkpoint is of another scene: {difference}"));
            return Err(refusal
                .with_help("its seed, its values and the files that it names must all be as they were")
                .into());
        }
        let from = &mut Reader(&checkpoint.state);
        let head = Head::read(from)?;
        let (systems, mut context) = self.split();
        context.clock = head.clock;
        let mut saved = Vec::new();
        for system in systems.all() {
            saved.push(system.decode(&mut context, from).await?);
        }
        let off_curves = if from.0.is_empty() { Live::default() } else { Live::parse(&from.text()?)? };
        let tick = head.clock as f64 - self.preroll as f64;
        let live = Live::parse(&head.values)?;
        let scene = self.origin.scene.restored(&live.values, &live.inputs, &off_curves.values, tick)?;
        // Tries the goals on a copy of the routes, since a refusal in `commit` would come too late.
        self.systems.routes.state.clone().retarget(&scene)?;
        Ok(Decoded { head, scene, systems: saved })
    }

    /// Replaces the world's state with a decoded checkpoint. This also repairs a world that was left half changed.
    pub(crate) async fn commit(&mut self, decoded: Decoded) -> Result<()> {
        self.is_mid_change = true;
        self.replace_state(decoded).await?;
        self.end_change();
        Ok(())
    }

    async fn replace_state(&mut self, decoded: Decoded) -> Result<()> {
        self.restorations += 1;
        self.clock = decoded.head.clock;
        self.scene = decoded.scene;
        // The rest of a camera's last move is saved with a view's trails.
        self.camera_before = self.scene.camera.clone();
        if !self.scene.world.is_3d() {
            self.camera_before.position = decoded.head.camera_position_before.into();
            self.camera_before.zoom = decoded.head.camera_zoom_before;
        }
        self.has_whole_record = decoded.head.has_whole_record;
        self.commands = decoded.head.commands.commands().into();
        let (systems, mut context) = self.split();
        for (system, saved) in systems.all().into_iter().zip(decoded.systems) {
            system.restore(&mut context, saved).await?;
        }
        self.refresh().await
    }
}
