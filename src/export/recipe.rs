//! What an export carries, so that it can be made again.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::embedded_recipe;
use super::format::ending_of;
use super::options::{Export, Length};
use super::rate::DEFAULT_FPS;
use super::take_file::TakeFile;
use crate::error::{Error, Result};
use crate::scene::{Command, Portable, Scene, Take, Value, check_format, is_curve, read_digests, write_digests};
use crate::view::{Alpha, PICTURE_VERSION};
use crate::world::{SIMULATION_VERSION, World};

/// The newest version of the format.
const FORMAT: u32 = 2;
/// The version that a recipe is written as if it refers to no take's file, so that earlier releases read it.
const FORMAT_WITHOUT_REFERENCES: u32 = 1;

/// A key, and its value if it has one.
type Entry = (&'static str, Option<Value>);

/// Writes as TOML the entries that have a value, and then the text of the scene.
fn document(entries: impl IntoIterator<Item = Entry>, scene: &str) -> String {
    let mut text = String::new();
    for (key, value) in entries {
        if let Some(value) = value {
            text += &format!("{key} = {value}\n");
        }
    }
    format!("{text}scene = {}\n", toml::Value::from(scene))
}

/// Returns the dotted path and the value of each leaf of a change's nested tables. A curve is one leaf.
fn leaves((path, value): (String, Value)) -> Vec<(String, Value)> {
    match value {
        Value::Table(entries) if !is_curve(&value) => {
            entries.into_iter().flat_map(|(key, value)| leaves((format!("{path}.{key}"), value))).collect()
        }
        value => vec![(path, value)],
    }
}

/// The versions of whatever made a recipe.
#[derive(Clone, Debug)]
struct Versions {
    throng: String,
    simulation: u32,
    picture: u32,
}

/// The resolved scene, the commands and the settings that a PNG, EXR, MP4, MOV or SVG was made from.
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
#[doc(alias("metadata", "provenance"))]
pub struct Recipe {
    scene: Arc<Portable>,
    /// The tick that the world had been stepped to when the export began, unless the world was new.
    start: Option<u64>,
    /// The commands that had been applied when the export began.
    before: Take,
    /// The commands that were still to be played.
    during: Take,
    /// What the text has in place of `before`, if that is in a file.
    before_reference: Option<Value>,
    /// What the text has in place of `during`, if that is in a file.
    during_reference: Option<Value>,
    export: Export,
    versions: Versions,
    /// The adapter that ran the scene's rules, if it has any.
    adapter: Option<String>,
    /// Whether the first release wrote the recipe.
    is_of_first_release: bool,
    /// The file that the recipe was read from.
    path: PathBuf,
    /// The folder in which the scene's files are looked for.
    folder: PathBuf,
}

impl Recipe {
    /// Returns the recipe of `export`, run from where `world` stands.
    pub(super) fn of(world: &World, export: &Export) -> Self {
        Self {
            scene: world.origin.portable.clone(),
            start: (world.clock > 0 || !world.commands.is_empty()).then(|| world.tick()),
            before: world.commands.iter().cloned().collect(),
            during: world.take.commands().iter().filter(|(tick, _)| *tick >= world.tick()).cloned().collect(),
            export: export.clone(),
            versions: Versions {
                throng: env!("CARGO_PKG_VERSION").into(),
                simulation: SIMULATION_VERSION,
                picture: PICTURE_VERSION,
            },
            adapter: world.adapter(),
            is_of_first_release: false,
            before_reference: None,
            during_reference: None,
            path: PathBuf::new(),
            folder: PathBuf::new(),
        }
    }

    /// Returns this recipe as it would be from any device.
    pub(super) fn without_adapter(&self) -> Self {
        Self { adapter: None, ..self.clone() }
    }

    /// Returns the recipe of these frames alone.
    pub(super) fn of_range(mut self, frames: Range<u64>) -> Self {
        self.export.range = Some(frames);
        self
    }

    /// Returns this recipe with each table that its take sets, other than a curve, replaced by the paths of its
    /// entries.
    pub(super) fn with_tables_flattened(&self) -> Self {
        let flatten = |(tick, command): &(u64, Command)| match command {
            Command::Set(changes) => (*tick, Command::Set(changes.iter().cloned().flat_map(leaves).collect())),
            other => (*tick, other.clone()),
        };
        Self { during: self.during.commands().iter().map(flatten).collect(), ..self.clone() }
    }

    /// Has the recipe refer to each long take instead of holding it, and returns the files that must then be written.
    pub(super) fn move_long_takes_out(&mut self) -> Vec<TakeFile> {
        let before = TakeFile::of(&self.before);
        let during = TakeFile::of(&self.during);
        self.before_reference = before.as_ref().map(TakeFile::reference);
        self.during_reference = during.as_ref().map(TakeFile::reference);
        before.into_iter().chain(during).collect()
    }

    /// Returns the entries that decide the frames. `frame` is the one that the file holds, if it is a PNG.
    fn frame_entries(&self, frame: Option<u64>) -> [Entry; 18] {
        let export = &self.export;
        let rate = export.rate.unwrap_or(DEFAULT_FPS.into());
        let seconds = match export.length {
            Some(Length::Frames(frames)) => frames as f64 / rate.as_f64(),
            Some(Length::Seconds(seconds)) => seconds,
            None => 0.0,
        };
        let take = |take: &Take, reference: &Option<Value>| {
            reference.clone().or_else(|| (!take.commands().is_empty()).then(|| take.to_text().into()))
        };
        let has_references = self.before_reference.is_some() || self.during_reference.is_some();
        let format = if has_references { FORMAT } else { FORMAT_WITHOUT_REFERENCES };
        [
            ("format", Some(format.into())),
            ("throng", Some(self.versions.throng.as_str().into())),
            ("simulation", Some(self.versions.simulation.into())),
            ("picture", Some(self.versions.picture.into())),
            ("adapter", self.adapter.as_deref().map(Value::from)),
            ("files", Some(write_digests(&self.scene.digests))),
            ("seconds", Some(seconds.into())),
            ("fps", Some(rate.to_string().into())),
            ("frame", frame.map(Value::from)),
            ("range", export.range.as_ref().filter(|_| frame.is_none()).map(|range| [range.start, range.end].into())),
            ("size", export.size.map(Value::from)),
            ("fit", Some(export.fit.unwrap_or_default().into())),
            ("shutter", Some(export.shutter.into())),
            ("samples", export.samples.map(Value::from)),
            ("loop", Some(export.cross_fade.into())),
            ("start", self.start.map(Value::from)),
            ("before", take(&self.before, &self.before_reference)),
            ("take", take(&self.during, &self.during_reference)),
        ]
    }

    /// Returns the entries that decide how the frames become a file.
    fn encoding_entries(&self) -> [Entry; 15] {
        let export = &self.export;
        [
            ("ending", Some(ending_of(&export.path).into())),
            ("codec", export.codec.map(|codec| codec.to_string().into())),
            ("encoder", export.encoder.as_deref().map(Value::from)),
            ("quality", export.quality.map(Value::from)),
            ("max_bitrate", export.max_bitrate.map(Value::from)),
            ("depth", export.depth.map(Value::from)),
            ("premultiplied", export.alpha.map(|alpha| (alpha == Alpha::Premultiplied).into())),
            (
                "aovs",
                export.aovs.as_ref().map(|aovs| Value::List(aovs.iter().map(|aov| aov.to_string().into()).collect())),
            ),
            ("mute", export.mute.map(Value::from)),
            ("tile_rows", export.tile_rows.map(Value::from)),
            ("paper", export.paper.map(Value::from)),
            ("dpi", export.dpi.map(Value::from)),
            ("margin", export.margin.map(Value::from)),
            (
                "pen_widths",
                export.pen_widths.as_ref().map(|pens| Value::List(pens.iter().map(|&pen| pen.into()).collect())),
            ),
            ("paths", export.paths.map(Value::from)),
        ]
    }

    /// Returns the recipe as TOML. `frame` is the one that the file holds, if it is a PNG.
    pub(super) fn text(&self, frame: Option<u64>) -> String {
        document(self.frame_entries(frame).into_iter().chain(self.encoding_entries()), &self.scene.text)
    }

    /// Returns a text that is equal for two exports of one scene if their frames are the same, whichever version and
    /// device makes them. Unfinished renders are known by it, so it must never change.
    pub(super) fn identity(&self) -> String {
        let bare = Self {
            versions: Versions { throng: String::new(), ..self.versions },
            adapter: None,
            scene: Arc::default(),
            before_reference: None,
            during_reference: None,
            ..self.clone()
        };
        document(bare.frame_entries(None), "")
    }

    /// Returns whether a file carries the recipe of other frames than this one's. Another release may write the same
    /// scene in other words, so of its recipes only the size of the frames counts.
    pub(super) fn is_contradicted_by(&self, file: &Path) -> bool {
        let Ok(Some(text)) = embedded_recipe::read(file) else { return false };
        let Some(theirs) = Value::parse_document(&text) else { return false };
        let is_of_this_release = theirs.get("ending").is_some()
            && theirs.get("throng").and_then(Value::as_str) == Some(&self.versions.throng);
        let keys: &[&str] = if is_of_this_release { &["size", "scene", "take", "fps", "fit"] } else { &["size"] };
        let mut ours = self.frame_entries(None).into_iter().chain([("scene", Some(self.scene.text.as_str().into()))]);
        ours.any(|(key, value)| keys.contains(&key) && theirs.get(key) != value.as_ref())
    }

    /// Returns whether a file is of a kind that can carry a recipe, by its contents.
    pub fn may_be_in(path: impl AsRef<Path>) -> bool {
        embedded_recipe::may_be_in(path.as_ref())
    }

    /// Reads the recipe in an export. The scene's files are looked for beside the export.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let name = path.display();
        let text =
            embedded_recipe::read(path).map_err(|error| Error::unreadable(format!("cannot read {name}: {error}")))?;
        let text = text.ok_or_else(|| {
            Error::input(format!(
                "{name} carries no recipe; throng did not make it, or warned that it could give it none, or another \
                 program has saved it since"
            ))
        })?;
        let damaged = || Error::input(format!("the recipe in {name} is damaged"));
        let table = Value::parse_document(&text).ok_or_else(damaged)?;
        check_format("recipe", table.get("format").ok_or_else(damaged)?, FORMAT)?;
        let mut recipe = Self::read(&table, path).ok_or_else(damaged)?;
        for (key, take) in [("before", &mut recipe.before), ("take", &mut recipe.during)] {
            if let Some(reference @ Value::Table(_)) = table.get(key) {
                let file = TakeFile::path_of(reference, path).ok_or_else(damaged)?;
                *take = TakeFile::load(reference, &file)?;
                recipe.export.protected.push(file);
            }
        }
        Ok(recipe)
    }

    /// Reads the recipe in `table`, which came from the file at `path`, without the takes that are in files of their
    /// own. Returns `None` if it is damaged.
    fn read(table: &Value, path: &Path) -> Option<Self> {
        let number = |key: &str| table.get(key)?.as_f64();
        let text = |key: &str| table.get(key)?.as_str();
        let take = |key: &str| text(key).map_or(Some(Take::default()), |take| Take::parse(take).ok());
        let digests = read_digests(table.get("files")?)?;
        let whole = |key: &str| number(key).map(|number| number as u32);
        let flag = |key: &str| table.get(key).map(|value| *value == Value::from(true));
        let frames = Export {
            length: Some(Length::Seconds(number("seconds")?)),
            rate: Some(text("fps")?.parse().ok()?),
            still_frame: number("frame").map(|frame| frame as u64),
            range: table.get("range").and_then(Value::numbers).map(|[start, end]| start as u64..end as u64),
            size: Some(table.get("size")?.numbers()?.map(|side| side as u32)),
            fit: Some(text("fit")?.parse().ok()?),
            shutter: number("shutter")?,
            samples: whole("samples"),
            cross_fade: number("loop")?,
            ..Export::default()
        };
        let original = Export {
            path: format!("original.{}", text("ending").unwrap_or_default()).into(),
            codec: text("codec").map(str::parse).transpose().ok()?,
            encoder: text("encoder").map(String::from),
            quality: whole("quality"),
            max_bitrate: number("max_bitrate"),
            depth: whole("depth"),
            alpha: flag("premultiplied")
                .map(|premultiplied| if premultiplied { Alpha::Premultiplied } else { Alpha::Straight }),
            aovs: match table.get("aovs") {
                Some(Value::List(aovs)) => {
                    Some(aovs.iter().map(|aov| aov.as_str()?.parse().ok()).collect::<Option<_>>()?)
                }
                _ => None,
            },
            mute: flag("mute"),
            tile_rows: whole("tile_rows"),
            paper: table.get("paper").and_then(Value::numbers),
            dpi: number("dpi"),
            margin: number("margin"),
            pen_widths: match table.get("pen_widths") {
                Some(Value::List(pens)) => Some(pens.iter().map(Value::as_f64).collect::<Option<_>>()?),
                _ => None,
            },
            paths: whole("paths"),
            ..frames.clone()
        };
        Some(Self {
            scene: Portable { text: text("scene")?.into(), digests }.into(),
            start: number("start").map(|tick| tick as u64),
            before: take("before")?,
            during: take("take")?,
            before_reference: None,
            during_reference: None,
            export: Export { original: Some(original.into()), ..frames },
            versions: Versions {
                throng: text("throng")?.into(),
                simulation: whole("simulation")?,
                picture: whole("picture")?,
            },
            adapter: text("adapter").map(String::from),
            is_of_first_release: text("ending").is_none(),
            path: path.into(),
            folder: path.parent().unwrap_or(Path::new("")).into(),
        })
    }

    /// Looks for the scene's files in this folder, and not beside the export.
    #[must_use]
    pub fn assets(self, folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), ..self }
    }

    /// Returns the scene, with every value written out.
    pub fn scene(&self) -> Result<Scene> {
        self.scene.open(&self.path, &self.folder)
    }

    /// Returns every command that the recipe holds, from time 0.
    pub fn take(&self) -> Take {
        self.before.commands().iter().chain(self.during.commands()).cloned().collect()
    }

    /// Brings a new world of the scene to where the export began, and has it play the rest of the commands.
    pub fn prepare(&self, world: &mut World) -> Result<()> {
        for (tick, command) in self.before.commands() {
            world.step(tick.saturating_sub(world.tick()))?;
            world.apply(command.clone())?;
        }
        if let Some(start) = self.start {
            world.step(start.saturating_sub(world.tick()))?;
        }
        world.play(self.during.clone())
    }

    /// Returns an export with the recipe's length, rate, size, blur and loop. A still is of the frame that the PNG was.
    /// If `path` has the ending of the file that carried the recipe, it is encoded as that was, unless set otherwise.
    pub fn export(&self, path: impl Into<PathBuf>) -> Export {
        Export { path: path.into(), ..self.export.clone() }
    }

    /// Returns the reasons why `world` may not give the very frames that the recipe came with.
    pub fn warnings(&self, world: &World) -> Vec<String> {
        let Versions { throng, simulation, picture } = &self.versions;
        let made = format!("{} was made", self.path.display());
        let mut warnings = Vec::new();
        if *simulation != SIMULATION_VERSION {
            warnings.push(format!("{made} by throng {throng}, whose simulation differed"));
        }
        if *picture != PICTURE_VERSION {
            warnings.push(format!("{made} by throng {throng}, whose picture differed"));
        }
        if self.is_of_first_release
            && let Some(what) = world.origin.scene.corrected_since_first_release()
        {
            warnings.push(format!("{made} before a correction to {what}, so it may come out differently"));
        }
        warnings.extend(world.adapter_warning(&made, self.adapter.as_deref()));
        warnings
    }
}
