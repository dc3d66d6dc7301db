//! The public builder that opens a window.

use std::fmt;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use super::document::Document;
use super::options::Options;
use super::played::Played;
use super::window;
use crate::{Prepared, Result, Scene, Take, Value, World};

/// A live window on a scene. Whatever is done in it is recorded as a [`Take`], which repeats the run exactly.
///
/// ```no_run
/// throng::Player::open("mine.toml")?.run()?;
/// # Ok::<(), throng::Error>(())
/// ```
pub struct Player {
    options: Options,
}

impl fmt::Debug for Player {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let options = &self.options;
        f.debug_struct("Player")
            .field("name", &options.document.name)
            .field("device", &options.device)
            .field("size", &options.size)
            .field("paused", &options.paused)
            .field("mute", &options.mute)
            .field("record", &options.record)
            .finish_non_exhaustive()
    }
}

impl Player {
    fn from_document(document: Document) -> Self {
        let options = Options {
            document,
            prepared: None,
            device: "auto".into(),
            size: None,
            paused: false,
            mute: false,
            record: None,
            take: None,
            each_tick: None,
            connections: Default::default(),
            kiosk: Default::default(),
            on_warning: None,
        };
        Self { options }
    }

    /// A window on a scene that has no file. Save makes one, in the working directory. The names of that file, of takes
    /// and of exports all start with `name`.
    pub fn new(name: &str, scene: Scene) -> Self {
        Self::from_document(Document::without_file(name, scene.to_toml(), scene))
    }

    /// A window on a built-in scene. Save writes a copy, with its comments.
    pub fn built_in(name: &str) -> Result<Self> {
        let text = Scene::built_in_toml(name)?;
        let scene = Scene::built_in(name)?;
        Ok(Self::from_document(Document::without_file(name, text.into(), scene)))
    }

    /// A window on a scene file. The scene is reloaded whenever that file, or one that it names, changes. Save writes
    /// to the file.
    pub fn open(path: impl Into<PathBuf>) -> Result<Self> {
        Document::open(path.into()).map(Self::from_document)
    }

    /// Sets a parameter, as if in the panel: it outlasts a reload, and Save writes it.
    pub fn set(mut self, path: &str, value: impl Into<Value>) -> Result<Self> {
        self.options.document.edit(path, value.into())?;
        self.options.prepared = None;
        Ok(self)
    }

    /// Chooses the device by name, as [`Device::named`](crate::Device::named) does. The CPU device still needs an
    /// adapter to show its frames.
    #[must_use]
    pub fn device(mut self, name: &str) -> Self {
        self.options.device = name.into();
        self
    }

    /// Sets the window's width and height, in logical pixels.
    #[must_use]
    pub fn size(mut self, size: [u32; 2]) -> Self {
        self.options.size = Some(size);
        self
    }

    /// Sets whether the window starts paused.
    #[must_use]
    pub fn paused(mut self, paused: bool) -> Self {
        self.options.paused = paused;
        self
    }

    /// Sets whether the scene's sound is kept silent.
    #[must_use]
    pub fn mute(mut self, mute: bool) -> Self {
        self.options.mute = mute;
        self
    }

    /// Sets the file that the take is recorded to. If that exists, and for each later run, a number is added to its
    /// name.
    #[must_use]
    pub fn record(mut self, path: impl Into<PathBuf>) -> Self {
        self.options.record = Some(path.into());
        self
    }

    /// Starts with this take on the timeline.
    #[must_use]
    pub fn take(mut self, take: Take) -> Self {
        self.options.take = Some(take);
        self
    }

    /// Calls `each_tick` before every new tick. It may read the world and apply commands, which join the take; it must
    /// not step it. An error pauses the window, and shows there.
    #[must_use]
    pub fn each_tick(mut self, each_tick: impl FnMut(&mut World) -> Result<()> + Send + 'static) -> Self {
        self.options.each_tick = Some(Arc::new(Mutex::new(Box::new(each_tick))));
        self
    }

    /// Listens for OSC on a UDP address. `/flock/birds/cohesion 1.2` sets that path. Whoever can reach the address can
    /// change the world.
    #[must_use]
    pub fn osc(mut self, address: SocketAddr) -> Self {
        self.options.connections.osc = Some(address);
        self
    }

    /// Adds a MIDI input, for the scene's `midi.bindings`: the path of a raw MIDI device or a pipe; or, with the feature
    /// `midi`, part of a port's name.
    #[must_use]
    pub fn midi(mut self, port: &str) -> Self {
        self.options.connections.midi.push(port.into());
        self
    }

    /// Feeds the live `mask` through ffmpeg; an empty name stands for the scene's only one. `source` is a camera's device,
    /// a file or an address; or ffmpeg's own arguments for an input, such as `-f avfoundation -i 0`.
    #[must_use]
    pub fn video_in(mut self, mask: &str, source: &str) -> Self {
        self.options.connections.video_in.push((mask.into(), source.into()));
        self
    }

    /// Drives the curves that follow audio from live sound. `source` is as for [`video_in`](Self::video_in).
    #[must_use]
    pub fn sound_in(mut self, source: &str) -> Self {
        self.options.connections.sound_in = Some(source.into());
        self
    }

    /// Sends the picture out. `-` and the path of a named pipe get raw RGBA. Any other `target` is a file or an
    /// address for ffmpeg, or its own arguments for an output. A file's name gets a number if it is taken.
    #[must_use]
    pub fn video_out(mut self, target: &str) -> Self {
        self.options.connections.video_out = Some(target.into());
        self
    }

    /// Sets the width and height of the frames that go out. Otherwise they have the size of the first picture.
    #[must_use]
    pub fn video_out_size(mut self, size: [u32; 2]) -> Self {
        self.options.connections.video_out_format.size = Some(size);
        self
    }

    /// Sets how many frames go out in a second. It is 30 unless set.
    #[must_use]
    pub fn video_out_fps(mut self, fps: f64) -> Self {
        self.options.connections.video_out_format.fps = fps;
        self
    }

    /// Sets whether the window is a kiosk: full screen, with no controls or pointer, and no take unless
    /// [`record`](Self::record) asks for one. After a lost device or an error it goes on from its last checkpoint.
    #[must_use]
    pub fn kiosk(mut self, is_kiosk: bool) -> Self {
        self.options.kiosk.is_on = is_kiosk;
        self
    }

    /// Chooses a kiosk's monitor, by its number from 1 or by part of its name.
    #[must_use]
    pub fn monitor(mut self, monitor: &str) -> Self {
        self.options.kiosk.monitor = Some(monitor.into());
        self
    }

    /// Has a kiosk keep its last checkpoint in this file, and go on from it when it starts.
    #[must_use]
    pub fn checkpoint(mut self, path: impl Into<PathBuf>) -> Self {
        self.options.kiosk.checkpoint = Some(path.into());
        self
    }

    /// Sets the seconds between a kiosk's checkpoints. It is 30 unless set.
    #[must_use]
    pub fn checkpoint_every(mut self, seconds: f64) -> Self {
        self.options.kiosk.checkpoint_every = seconds;
        self
    }

    /// Calls `on_warning`, from any thread, with what has failed or been ignored while the piece went on. A source that
    /// keeps failing gives the same text each time.
    #[must_use]
    pub fn on_warning(mut self, on_warning: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.options.on_warning = Some(Arc::new(on_warning));
        self
    }

    /// Checks the scene and reads its files now, as to show its warnings. The window's first world shares that work.
    pub fn prepare(&mut self) -> Result<Prepared> {
        let prepared = match self.options.prepared.take() {
            Some(prepared) => prepared,
            None => self.options.document.scene()?.prepare()?,
        };
        self.options.prepared = Some(prepared.clone());
        Ok(prepared)
    }

    /// Opens the window, and returns when it is closed: with `None`, if that was before the world was ready. Call it
    /// from the main thread, and once in a program.
    pub fn run(mut self) -> Result<Option<Played>> {
        // Checked before any window opens, so that a script gets the error.
        let prepared = self.prepare()?;
        window::run(self.options, &prepared)
    }
}
