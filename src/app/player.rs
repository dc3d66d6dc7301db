//! Asking for a window.

use std::path::PathBuf;

use super::document::Document;
use super::window;
use crate::{Digest, Result, Scene, Take, Value, World};

pub(super) type EachTick = Box<dyn FnMut(&mut World) -> Result<()> + Send>;

/// A live window on a scene. Whatever is done in it is recorded as a [`Take`], which repeats the run exactly.
///
/// ```no_run
/// throng::Player::open("mine.toml")?.run()?;
/// # Ok::<(), throng::Error>(())
/// ```
pub struct Player {
    pub(super) document: Document,
    pub(super) device: String,
    pub(super) size: Option<[u32; 2]>,
    pub(super) paused: bool,
    pub(super) mute: bool,
    pub(super) record: Option<PathBuf>,
    pub(super) take: Option<Take>,
    pub(super) each_tick: Option<EachTick>,
}

/// Where a window was closed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Played {
    /// The tick that it showed.
    pub tick: u64,
    /// The world's digest then.
    pub digest: Digest,
    /// The name of the device that it ran on.
    pub device: String,
    /// The file of the last run's take, if anything was done in that run.
    pub take: Option<PathBuf>,
}

impl Player {
    fn of(document: Document) -> Self {
        Self {
            document,
            device: "auto".into(),
            size: None,
            paused: false,
            mute: false,
            record: None,
            take: None,
            each_tick: None,
        }
    }

    /// A window on a scene that has no file. Save makes one, in the working directory; `name` starts its name, and those
    /// of takes and exports.
    pub fn new(name: &str, scene: Scene) -> Self {
        Self::of(Document::unsaved(name, scene.to_toml(), scene))
    }

    /// A window on a built-in scene. Save writes a copy, with its comments.
    pub fn built_in(name: &str) -> Result<Self> {
        Ok(Self::of(Document::unsaved(name, Scene::built_in_toml(name)?.into(), Scene::built_in(name)?)))
    }

    /// A window on a scene file. It is read again whenever it or a file that it names is saved, and Save writes to it.
    pub fn open(path: impl Into<PathBuf>) -> Result<Self> {
        Document::open(path.into()).map(Self::of)
    }

    /// Sets a parameter, as if in the panel: it outlasts a reload, and Save writes it.
    pub fn set(mut self, path: &str, value: impl Into<Value>) -> Result<Self> {
        self.document.edit(path, value.into()).map(|()| self)
    }

    /// As for [`Device::named`](crate::Device::named). The CPU device still needs an adapter to show its frames.
    #[must_use]
    pub fn device(self, name: &str) -> Self {
        Self { device: name.into(), ..self }
    }

    /// The window's width and height, in logical pixels.
    #[must_use]
    pub fn size(self, size: [u32; 2]) -> Self {
        Self { size: Some(size), ..self }
    }

    /// Whether it starts paused.
    #[must_use]
    pub fn paused(self, paused: bool) -> Self {
        Self { paused, ..self }
    }

    /// Whether the scene's sound is kept silent.
    #[must_use]
    pub fn mute(self, mute: bool) -> Self {
        Self { mute, ..self }
    }

    /// The file for the take. If that exists, and for each later run, a number is added to its name.
    #[must_use]
    pub fn record(self, path: impl Into<PathBuf>) -> Self {
        Self { record: Some(path.into()), ..self }
    }

    /// Starts with this take on the timeline.
    #[must_use]
    pub fn take(self, take: Take) -> Self {
        Self { take: Some(take), ..self }
    }

    /// Calls `each_tick` before every new tick. It may read the world and apply commands, which join the take; it must
    /// not step it. An error pauses the window, and shows there.
    #[must_use]
    pub fn each_tick(self, each_tick: impl FnMut(&mut World) -> Result<()> + Send + 'static) -> Self {
        Self { each_tick: Some(Box::new(each_tick)), ..self }
    }

    /// Opens the window, and returns when it is closed: with `None`, if that was before the world was ready. Call it
    /// from the main thread, and once in a program.
    pub fn run(self) -> Result<Option<Played>> {
        // Before any window opens, so that a script gets the mistake.
        self.document.scene()?.check()?;
        window::run(self)
    }
}
