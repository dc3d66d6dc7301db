//! What an export carries, so that it can be made again.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::job::{Export, Length};
use super::{mp4, png};
use crate::error::{Error, Result};
use crate::scene::{Portable, Scene, Take, Value, check_format, read_digests, write_digests};
use crate::view::PICTURE_VERSION;
use crate::world::{SIMULATION_VERSION, World};

const FORMAT: u32 = 1;

/// The resolved scene, the commands and the settings that a PNG, MP4 or MOV was made from.
///
/// It cannot say where output goes, and reads only the files that it lists, by digest, from one folder.
///
/// ```no_run
/// use throng::{Recipe, World};
///
/// let recipe = Recipe::load("old.png")?;
/// let mut world = World::new(&recipe.scene()?)?;
/// recipe.prepare(&mut world)?;
/// recipe.export("big.png").size([7680, 4320]).run(&mut world)?;
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Recipe {
    scene: Arc<Portable>,
    /// The tick that the world had been stepped to, if it had been, and the commands up to then.
    start: Option<u64>,
    before: Take,
    during: Take,
    export: Export,
    /// Of throng, its simulation and its picture.
    versions: (String, u32, u32),
    adapter: Option<String>,
    /// Whether it holds every command.
    pub(super) is_whole: bool,
    /// The file that it came from, and the folder of its assets.
    name: String,
    folder: PathBuf,
}

impl Recipe {
    pub(super) fn of(world: &World, export: &Export) -> Self {
        Self {
            scene: world.origin.portable.clone(),
            start: (world.clock > 0 || !world.commands.is_empty()).then(|| world.tick()),
            before: world.commands.iter().cloned().collect(),
            during: world.take.commands().iter().filter(|(tick, _)| *tick >= world.tick()).cloned().collect(),
            export: export.clone(),
            versions: (env!("CARGO_PKG_VERSION").into(), SIMULATION_VERSION, PICTURE_VERSION),
            adapter: world.adapter(),
            is_whole: world.has_whole_record,
            name: String::new(),
            folder: PathBuf::new(),
        }
    }

    /// As TOML. `frame` is the one that the file holds, if it is a PNG.
    pub(super) fn text(&self, frame: Option<u64>) -> String {
        let (export, rate) = (&self.export, self.export.rate.unwrap_or(60.into()));
        let seconds = match export.length {
            Some(Length::Frames(frames)) => frames as f64 / rate.as_f64(),
            Some(Length::Seconds(seconds)) => seconds,
            None => 0.0,
        };
        let take = |take: &Take| (!take.commands().is_empty()).then(|| take.to_text().into());
        let entries: [(&str, Option<Value>); 18] = [
            ("format", Some(FORMAT.into())),
            ("throng", Some(self.versions.0.as_str().into())),
            ("simulation", Some(self.versions.1.into())),
            ("picture", Some(self.versions.2.into())),
            ("adapter", self.adapter.as_deref().map(Value::from)),
            ("files", Some(write_digests(&self.scene.digests))),
            ("seconds", Some(seconds.into())),
            ("fps", Some(rate.to_string().into())),
            ("frame", frame.map(Value::from)),
            ("range", export.range.as_ref().filter(|_| frame.is_none()).map(|range| [range.start, range.end].into())),
            ("size", export.size.map(Value::from)),
            ("fit", Some(export.fit.into())),
            ("shutter", Some(export.shutter.into())),
            ("samples", export.samples.map(Value::from)),
            ("loop", Some(export.cross_fade.into())),
            ("start", self.start.map(Value::from)),
            ("before", take(&self.before)),
            ("take", take(&self.during)),
        ];
        let lines: String =
            entries.into_iter().filter_map(|(key, value)| Some(format!("{key} = {}\n", value?))).collect();
        format!("{lines}scene = {}\n", toml::Value::from(self.scene.text.as_str()))
    }

    /// The same for two exports of one scene if their frames are the same, whichever version and device makes them.
    pub(super) fn identity(&self) -> String {
        let versions = (String::new(), self.versions.1, self.versions.2);
        Self { versions, adapter: None, scene: Arc::default(), ..self.clone() }.text(None)
    }

    /// Whether a file is of a kind that can carry a recipe, by its contents.
    pub fn may_be_in(path: impl AsRef<Path>) -> bool {
        let mut start = [0; 8];
        let is_file = path.as_ref().is_file();
        is_file
            && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && (start.starts_with(b"\x89PNG") || start.ends_with(b"ftyp"))
    }

    /// Reads the recipe in an export. Its files are looked for beside that.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let (path, name) = (path.as_ref(), path.as_ref().display());
        let read = || {
            let (mut file, mut start) = (File::open(path)?, [0; 4]);
            file.read_exact(&mut start).and_then(|()| file.rewind())?;
            if &start == b"\x89PNG" { png::recipe_in(file) } else { mp4::recipe_in(file) }
        };
        let text = read().map_err(|error| Error::input(format!("cannot read {name}: {error}")))?;
        let text = text.ok_or_else(|| {
            Error::input(format!(
                "{name} carries no recipe; throng did not make it, or another program has saved it since"
            ))
        })?;
        let damaged = || Error::input(format!("the recipe in {name} is damaged"));
        let table = Value::parse_document(&text).ok_or_else(damaged)?;
        check_format("recipe", table.get("format").ok_or_else(damaged)?, FORMAT)?;
        let recipe = Self::read(&table).ok_or_else(damaged)?;
        Ok(Self { name: name.to_string(), folder: path.parent().unwrap_or(Path::new("")).into(), ..recipe })
    }

    fn read(table: &Value) -> Option<Self> {
        let (number, text) = (|key: &str| table.get(key)?.as_f64(), |key: &str| table.get(key)?.as_str());
        let take = |key: &str| text(key).map_or(Some(Take::default()), |take| Take::parse(take).ok());
        let digests = read_digests(table.get("files")?)?;
        let export = Export {
            length: Some(Length::Seconds(number("seconds")?)),
            rate: Some(text("fps")?.parse().ok()?),
            still: number("frame").map(|frame| frame as u64),
            range: table.get("range").and_then(Value::numbers).map(|[start, end]| start as u64..end as u64),
            size: Some(table.get("size")?.numbers()?.map(|side| side as u32)),
            fit: text("fit")?.parse().ok()?,
            shutter: number("shutter")?,
            samples: number("samples").map(|samples| samples as u32),
            cross_fade: number("loop")?,
            ..Export::default()
        };
        Some(Self {
            scene: Portable { text: text("scene")?.into(), digests }.into(),
            start: number("start").map(|tick| tick as u64),
            before: take("before")?,
            during: take("take")?,
            export,
            versions: (text("throng")?.into(), number("simulation")? as u32, number("picture")? as u32),
            adapter: text("adapter").map(String::from),
            is_whole: true,
            name: String::new(),
            folder: PathBuf::new(),
        })
    }

    /// Looks for the scene's files in this folder instead.
    #[must_use]
    pub fn assets(self, folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), ..self }
    }

    /// The scene, with every value written out.
    pub fn scene(&self) -> Result<Scene> {
        self.scene.open(&self.name, &self.folder)
    }

    /// Every command that it holds, from time 0.
    pub fn take(&self) -> Take {
        self.before.commands().iter().chain(self.during.commands()).cloned().collect()
    }

    /// Brings a new world of the scene to where the export began, and has it play the rest of the commands.
    pub fn prepare(&self, world: &mut World) -> Result<()> {
        for (tick, command) in self.before.commands() {
            world.step(tick.saturating_sub(world.tick()))?;
            world.apply(command.clone())?;
        }
        self.start.iter().try_for_each(|start| world.step(start.saturating_sub(world.tick())))?;
        world.play(self.during.clone())
    }

    /// An export with the recipe's length, rate, size, blur and loop. A still is of the frame that the PNG was.
    pub fn export(&self, path: impl Into<PathBuf>) -> Export {
        Export { path: path.into(), ..self.export.clone() }
    }

    /// Why `world` may not give the very frames that the recipe came with.
    pub fn warnings(&self, world: &World) -> Vec<String> {
        let (version, simulation, picture) = &self.versions;
        let other = |what: &str, differs: bool| {
            differs.then(|| format!("{} was made by throng {version}, whose {what} differed", self.name))
        };
        let adapter = world.doubt_adapter(&format!("{} was made", self.name), self.adapter.as_deref());
        [other("simulation", *simulation != SIMULATION_VERSION), other("picture", *picture != PICTURE_VERSION), adapter]
            .into_iter()
            .flatten()
            .collect()
    }
}
