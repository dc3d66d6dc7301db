//! Checkpoints: a snapshot of a world's whole state, as bytes that any device can restore.

use std::fmt;
use std::sync::Arc;

use glam::DVec2;

use super::running::World;
use crate::error::Result;
use crate::gpu::block_on;
use crate::record::{PendingWriter, Reader};
use crate::scene::{Command, Portable, Take, Value};

/// The version of the simulation's results. It goes up when any scene's motion changes, which only the correction of a
/// wrong result may do.
pub(crate) const SIMULATION_VERSION: u32 = 1;

/// A moment of a run. A world of the same scene, on any device, goes on from it exactly as the run did.
///
/// ```
/// use throng::{Device, Flock, Scene, World};
///
/// let scene = Scene::new([800, 600]).flock("birds", Flock::new(1000).alignment(1.5));
/// let (mut first, mut second) = (World::new(&scene)?, World::on(&scene, Device::cpu())?);
/// first.step(30)?;
/// second.restore(&first.checkpoint()?)?;
/// assert_eq!(first.digest()?, second.digest()?);
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone)]
pub struct Checkpoint {
    /// The scene as the run started, which a world must share to restore the checkpoint.
    pub(crate) scene: Arc<Portable>,
    /// The adapter and driver that ran the scene's rules, or empty if it has none.
    pub(crate) adapter: String,
    /// Ticks since time 0.
    pub(crate) tick: u64,
    /// A [`Head`], then each system's state, then the values of any parameters that have left their curves.
    pub(crate) state: Vec<u8>,
    /// A view's trails, which are empty if the checkpoint was taken without one.
    pub(crate) trails: Vec<u8>,
}

/// What a checkpoint's state begins with.
pub(crate) struct Head {
    /// Ticks since the spawn, the preroll included.
    pub clock: u64,
    /// The live parameters, pictures and levels, as text.
    pub values: String,
    /// The camera's position as the last tick began, in points.
    pub camera_position_before: DVec2,
    /// The camera's zoom as the last tick began.
    pub camera_zoom_before: f64,
    /// Whether `commands` has every command since the start.
    pub has_whole_record: bool,
    /// The commands that the world had recorded.
    pub commands: Take,
}

impl Head {
    pub(super) fn read(from: &mut Reader) -> Result<Self> {
        Ok(Self {
            clock: from.get()?,
            values: from.text()?,
            camera_position_before: from.get()?,
            camera_zoom_before: from.get()?,
            has_whole_record: from.get::<u32>()? != 0,
            commands: Take::parse(&from.text()?)?,
        })
    }
}

impl Checkpoint {
    pub(crate) fn head(&self) -> Result<Head> {
        Head::read(&mut Reader(&self.state))
    }

    /// Returns the commands that the checkpoint's world had been given, less any that
    /// [`take_commands`](World::take_commands) had handed over.
    pub fn commands(&self) -> Result<Take> {
        Ok(self.head()?.commands)
    }

    /// Ticks since time 0.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The bytes of memory that the checkpoint takes. For its contents, see [`to_bytes`](Self::to_bytes).
    pub fn bytes(&self) -> usize {
        self.state.len() + self.trails.len()
    }

    /// The adapter and driver that the checkpoint was made on, if the scene has a WGSL rule. Such a run repeats exactly
    /// only there.
    pub fn adapter(&self) -> Option<&str> {
        if self.adapter.is_empty() { None } else { Some(&self.adapter) }
    }
}

impl fmt::Debug for Checkpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Checkpoint(tick {}, {} bytes)", self.tick, self.bytes())
    }
}

/// A checkpoint whose largest arrays are still on their way from the device. The world may run on meanwhile.
pub struct PendingCheckpoint {
    scene: Arc<Portable>,
    adapter: String,
    tick: u64,
    state: PendingWriter,
    pub(crate) trails: PendingWriter,
}

impl PendingCheckpoint {
    /// Waits for the arrays to arrive, and returns the finished checkpoint. It may be called on any thread.
    pub fn wait(self) -> Result<Checkpoint> {
        block_on(self.wait_async())
    }

    /// The async form of [`wait`](Self::wait).
    pub async fn wait_async(self) -> Result<Checkpoint> {
        let Self { scene, adapter, tick, state, trails } = self;
        Ok(Checkpoint { scene, adapter, tick, state: state.finish().await?, trails: trails.finish().await? })
    }
}

impl fmt::Debug for PendingCheckpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PendingCheckpoint(tick {})", self.tick)
    }
}

/// Returns parameters in the form in which a checkpoint holds them: the text of a take with one `Set` command, and then any
/// `inputs`.
fn values_text(values: Vec<(String, Value)>, inputs: Vec<Command>) -> String {
    let commands = [Command::Set(values)].into_iter().chain(inputs);
    commands.map(|command| (0, command)).collect::<Take>().to_text()
}

impl World {
    /// Names the adapter and driver if the scene has a WGSL rule, since a rule's floats may differ on another.
    #[doc(alias = "rule_adapter")]
    pub fn adapter(&self) -> Option<String> {
        let has_rule = self.scene.flocks.iter().any(|flock| flock.rule.is_some());
        has_rule.then(|| format!("{}, {}", self.device().name(), self.device().driver()))
    }

    /// Returns a checkpoint of the world now. [`View::checkpoint`](crate::View::checkpoint) keeps the trails too.
    #[doc(alias = "snapshot")]
    pub fn checkpoint(&mut self) -> Result<Checkpoint> {
        block_on(self.checkpoint_async())
    }

    /// The async form of [`checkpoint`](Self::checkpoint).
    pub async fn checkpoint_async(&mut self) -> Result<Checkpoint> {
        self.finish_preroll().await?;
        self.capture().await
    }

    /// Returns a checkpoint, even in the middle of the preroll.
    pub(crate) async fn capture(&mut self) -> Result<Checkpoint> {
        self.begin_capture().await?.wait_async().await
    }

    /// Begins a checkpoint. Flocks are copied aside on the device; every other system is read now.
    pub(crate) async fn begin_capture(&mut self) -> Result<PendingCheckpoint> {
        let mut state = PendingWriter::default();
        state.now.put(&self.clock);
        state.now.text(&values_text(self.scene.live_values(), self.scene.live_inputs()));
        state.now.put(&self.camera_before.position.xy).put(&self.camera_before.zoom);
        state.now.put(&u32::from(self.has_whole_record));
        state.now.text(&Take::from_iter(self.commands.clone()).to_text());
        let (systems, mut context) = self.split();
        for system in systems.all() {
            system.save(&mut context, &mut state).await?;
        }
        let off_curves = self.scene.values_off_curves(self.signed_tick());
        if !off_curves.is_empty() {
            state.now.text(&values_text(off_curves, Vec::new()));
        }
        Ok(PendingCheckpoint {
            scene: self.origin.portable.clone(),
            adapter: self.adapter().unwrap_or_default(),
            tick: self.tick(),
            state,
            trails: PendingWriter::default(),
        })
    }
}
