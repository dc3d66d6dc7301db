//! From what the user wrote to a [`Resolved`] scene.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::derived;
use super::resolved::{Named, Resolved, ResolvedFlock, ResolvedMask, ResolvedTerrain};
use crate::error::{Diagnostic, Result, Source};
use crate::scene::assets;
use crate::scene::assets::files::{Loader, MAX_MEDIA_BYTES, cannot_read};
use crate::scene::assets::map_file::Map;
use crate::scene::assets::mask_image::MaskImage;
use crate::scene::assets::sound::{AudioSettings, Timing};
use crate::scene::assets::spawn_file::SpawnFile;
use crate::scene::assets::wgsl::defines;
use crate::scene::definition::{Scene, WorldSettings};
use crate::scene::schema::parameter::{Settings, Values};
use crate::scene::schema::spawn::Spawn;
use crate::scene::schema::table::{Address, Kind, Table};
use crate::scene::schema::value::Value;
use crate::scene::tables::emitters::EmitterSettings;
use crate::scene::tables::flock::{ColorBy, FlockSettings};
use crate::scene::tables::mask::MaskSettings;
use crate::scene::tables::relations::RelationSettings;
use crate::scene::tables::terrain::TerrainSettings;
use crate::scene::timeline::event::Event;
use crate::scene::timeline::track::{Track, parts_of};

/// The most tables of one kind; forces, which are cheap, may be more.
const MAX_NAMED: usize = 256;
const MAX_FORCES: usize = 10_000;
const MAX_RULE_BYTES: u64 = 1 << 20;

pub(crate) struct Resolver<'a> {
    scene: &'a Scene,
    loader: Loader<'a>,
    /// The tables, with each curve's largest value in its place: defaults must allow for that one.
    plain: BTreeMap<Table, Values>,
}

impl Scene {
    pub(crate) fn resolve(&self) -> Result<Resolved> {
        let mut resolver = Resolver { scene: self, loader: Loader::new(&self.files), plain: self.tables.clone() };
        resolver.resolve().map_err(|mistake| self.place(mistake.into()))
    }
}

fn check_name(table: &Table) -> Result<(), Diagnostic> {
    let Table { kind, name } = table;
    if kind.is_named()
        && (!(1..=64).contains(&name.len()) || !name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c)))
    {
        let message = format!("the {} name \"{name}\" must be 1 to 64 letters, digits, `_` and `-`", kind.word());
        return Err(Diagnostic::new(message).about(table.heading()));
    }
    Ok(())
}

pub(crate) fn require(table: &Table, given: &Values, key: &str) -> Result<(), Diagnostic> {
    let missing = || Diagnostic::new(format!("`{}` has no `{key}`", table.heading())).about(table.heading());
    given.get(key).map(drop).ok_or_else(missing)
}

impl Resolver<'_> {
    fn given(&self, kind: Kind) -> Values {
        self.plain.get(&kind.named("")).cloned().unwrap_or_default()
    }

    pub(crate) fn single<S: Settings + Default>(&self, kind: Kind) -> Result<S, Diagnostic> {
        S::read(&kind.named(""), &self.given(kind))
    }

    /// Reads each table of a kind, and has `finish` complete it.
    fn each<S: Settings + Default, T>(
        &mut self,
        kind: Kind,
        mut finish: impl FnMut(&mut Self, &Table, &Values, S) -> Result<T, Diagnostic>,
    ) -> Result<Vec<T>, Diagnostic> {
        let tables: Vec<_> = self.scene.of_kind(kind).map(|(table, _)| (table, self.plain[table].clone())).collect();
        let most = if kind == Kind::Force { MAX_FORCES } else { MAX_NAMED };
        if tables.len() > most {
            return Err(Diagnostic::new(format!(
                "the scene has {} {}s, and the limit is {most}",
                tables.len(),
                kind.word()
            )));
        }
        tables.iter().map(|(table, given)| finish(self, table, given, S::read(table, given)?)).collect()
    }

    pub(crate) fn named<S: Settings + Default>(
        &mut self,
        kind: Kind,
        fill: impl Fn(&mut S, &Table, &Values) -> Result<(), Diagnostic>,
    ) -> Result<Vec<Named<S>>, Diagnostic> {
        self.each(kind, |_, table, given, mut settings: S| {
            fill(&mut settings, table, given).map(|()| Named { name: table.name.clone(), settings })
        })
    }

    /// The name of the scene's table of this kind, if it has just one.
    pub(crate) fn only(&self, kind: Kind) -> String {
        let names: Vec<_> = self.scene.of_kind(kind).map(|(table, _)| &table.name).collect();
        if let [only] = names[..] { only.clone() } else { String::new() }
    }

    fn resolve(&mut self) -> Result<Resolved, Diagnostic> {
        self.scene.tables.keys().try_for_each(check_name)?;
        let mut world: WorldSettings = self.single(Kind::World)?;
        derived::fill_world(&mut world, &self.given(Kind::World));
        let timing = self.timing(&world)?;
        let tracks = self.tracks(&timing, &world)?;
        let flocks =
            self.each(Kind::Flock, |this, table, given, settings| this.flock(table, given, settings, &world))?;
        let flock = |table: &Table, key: &str, name: &str| {
            let index = Kind::Flock.find(name, flocks.iter().map(|flock| &flock.name));
            index.map(|index| &flocks[index].settings).map_err(|error| error.about(table.path(key)))
        };
        let only_flock = self.only(Kind::Flock);
        let mut resolved = Resolved {
            top: self.single(Kind::Top)?,
            relations: self.named(Kind::Relation, |relation: &mut RelationSettings, table, given| {
                require(table, given, "flock").and(require(table, given, "other"))?;
                let pair = [flock(table, "flock", &relation.flock)?, flock(table, "other", &relation.other)?];
                derived::fill_relation(relation, given, pair);
                Ok(())
            })?,
            forces: self.named(Kind::Force, |force, _, given| {
                derived::fill_force(force, given, &world);
                Ok(())
            })?,
            emitters: self.named(Kind::Emitter, |emitter: &mut EmitterSettings, table, given| {
                if let Err(missing) = require(table, given, "flock") {
                    emitter.flock = Some(only_flock.clone()).filter(|name| !name.is_empty()).ok_or(missing)?;
                }
                let flock = flock(table, "flock", &emitter.flock)?;
                derived::fill_emitter(emitter, given, flock);
                Ok(())
            })?,
            masks: self.each(Kind::Mask, |this, table, given, settings| this.mask(table, given, settings, &world))?,
            scents: self.named(Kind::Scent, |scent, _, given| {
                derived::fill_scent(scent, given, &world);
                Ok(())
            })?,
            terrain: self.terrain(&world)?,
            routes: self.named(Kind::Route, |_, table, given| require(table, given, "goal"))?,
            colonies: Default::default(),
            camera: self.single(Kind::Camera)?,
            look: self.single(Kind::Look)?,
            events: [].into(),
            digests: Arc::new(std::mem::take(&mut self.loader.digests)),
            file_warnings: std::mem::take(&mut self.loader.warnings).into(),
            chosen: self.chosen().into(),
            world,
            flocks,
            timing,
            tracks,
        };
        resolved.colonies = self.colonies(&resolved)?;
        if let Some(terrain) = resolved.terrain.as_mut().filter(|_| !self.given(Kind::Terrain).contains_key("overhead"))
        {
            terrain.settings.overhead = !resolved.colonies.is_empty();
        }
        derived::fill_picture(&mut resolved, &self.given(Kind::Look), &self.given(Kind::Camera));
        self.rehearse(resolved)
    }

    /// The paths of the keys that were given in place of a derived default. A table that gives nearly every key has
    /// been frozen, and so tells nothing of what its author chose.
    fn chosen(&self) -> BTreeSet<String> {
        let mut chosen = BTreeSet::new();
        for (table, given) in &self.scene.tables {
            let parameters = table.kind.parameters();
            if 4 * given.len() < 3 * parameters.len() {
                let keys = parameters.iter().filter(|key| key.is_derived() && given.contains_key(key.name));
                chosen.extend(keys.map(|key| table.path(key.name)));
            }
        }
        chosen
    }

    fn timing(&mut self, world: &WorldSettings) -> Result<Timing, Diagnostic> {
        let settings: AudioSettings = self.single(Kind::Audio)?;
        let mut read = || {
            let bytes = self.loader.bytes(&settings.file, MAX_MEDIA_BYTES)?;
            assets::decode_sound(bytes).map_err(|why| cannot_read(&self.loader.path(&settings.file), why))
        };
        let sound =
            (!settings.file.is_empty()).then(&mut read).transpose().map_err(|error| error.about("audio.file"))?;
        if let Some(sound) = &sound {
            self.loader
                .warnings
                .extend(sound.warnings(&settings).map(|warning| format!("{} {warning}", settings.file)));
        }
        Ok(Timing { tick_rate: world.tick_rate.into(), settings, sound: sound.map(Arc::new) })
    }

    fn tracks(&mut self, timing: &Timing, world: &WorldSettings) -> Result<BTreeMap<String, Arc<Track>>, Diagnostic> {
        let mut tracks = BTreeMap::new();
        for (table, values) in &self.scene.tables {
            for (key, value) in values {
                for part in parts_of(&Address::within(table, key)?, value)?.into_iter().filter(|part| part.is_curve) {
                    let track = Track::read(&part, timing)?;
                    let size = |value: &Value| value.as_f64().unwrap_or(0.0).abs();
                    let extremes = track.extremes(world.pointer).into_iter();
                    if let Some(largest) = extremes.max_by(|a, b| size(a).total_cmp(&size(b))) {
                        part.address.store(self.plain.entry(table.clone()).or_default(), largest);
                    }
                    tracks.insert(part.path, Arc::new(track));
                }
            }
        }
        Ok(tracks)
    }

    fn flock(
        &mut self,
        table: &Table,
        given: &Values,
        mut settings: FlockSettings,
        world: &WorldSettings,
    ) -> Result<ResolvedFlock, Diagnostic> {
        let file = match &settings.spawn {
            Spawn::File(path) => Some(
                SpawnFile::read(&mut self.loader, &path.to_string_lossy()).map_err(|e| e.about(table.path("spawn")))?,
            ),
            _ => None,
        };
        match (file.as_ref().map(|file| file.agents.len() as u32), require(table, given, "count")) {
            (None, Err(missing)) if settings.capacity == 0 => {
                return Err(missing.with_help("add a line such as `count = 100_000`"));
            }
            (Some(rows), Ok(())) if rows != settings.count => {
                let differs =
                    table.mistake("count", format_args!("is {}, but its spawn file has {rows} agents", settings.count));
                return Err(differs.with_help("leave `count` out"));
            }
            (rows, _) => settings.count = rows.unwrap_or(settings.count),
        }
        derived::fill_flock(&mut settings, given, world, file.as_ref().map_or(&[], |file| &file.agents));
        for (key, name, kind) in [
            ("route", &mut settings.route, Kind::Route),
            ("lays", &mut settings.lays, Kind::Scent),
            ("smells", &mut settings.smells, Kind::Scent),
        ] {
            if !given.contains_key(key) {
                *name = self.only(kind);
            }
        }
        let rule = match settings.rule.as_str() {
            "" => None,
            text if text.contains("fn ") && text.contains('{') => {
                Some(Arc::new(Source { name: table.path("rule"), text: text.into() }))
            }
            name => Some(self.loader.text(name, MAX_RULE_BYTES).map_err(|error| error.about(table.path("rule")))?),
        };
        if !given.contains_key("color_by") && rule.as_ref().is_some_and(|rule| defines(&rule.text, "color")) {
            settings.color_by = ColorBy::Rule;
        }
        let placed = file.map(|file| file.checked(&settings)).transpose()?.unwrap_or_default().into();
        Ok(ResolvedFlock { name: table.name.clone(), settings, placed, rule, directed: true })
    }

    fn mask(
        &mut self,
        table: &Table,
        given: &Values,
        mut settings: MaskSettings,
        world: &WorldSettings,
    ) -> Result<ResolvedMask, Diagnostic> {
        derived::fill_mask(&mut settings, given, world);
        let whole = |what: &str| Diagnostic::new(format!("`{}` {what}", table.heading())).about(table.heading());
        let warned = self.loader.warnings.len();
        let (image, choice) = match (&settings.shape, settings.file.is_empty(), settings.text.is_empty()) {
            (Some(shape), true, true) => (MaskImage::of_shape(shape, &settings, world.size), None),
            (None, false, true) | (None, true, false) => {
                assets::mask_of(table, &settings, world.size, &mut self.loader)?
            }
            _ => return Err(whole("needs exactly one of `file`, `text` and `shape`")),
        };
        let Some(image) = image else {
            let help = match &self.loader.warnings[warned..] {
                [] => "check its `position` and its `channel`".into(),
                warnings => warnings.join("; and "),
            };
            return Err(whole("covers nothing in the world").with_help(help));
        };
        Ok(ResolvedMask { name: table.name.clone(), image: Arc::new(image), choice, settings })
    }

    /// A scene with routes, mites, depots or carriers has terrain, if only an empty one.
    fn terrain(&mut self, world: &WorldSettings) -> Result<Option<ResolvedTerrain>, Diagnostic> {
        if [Kind::Terrain, Kind::Route, Kind::Mites, Kind::Depot, Kind::Carriers]
            .iter()
            .all(|&kind| self.scene.of_kind(kind).next().is_none())
        {
            return Ok(None);
        }
        let (mut settings, given): (TerrainSettings, _) = (self.single(Kind::Terrain)?, self.given(Kind::Terrain));
        let read = || {
            Map::read(&mut self.loader, &settings.file, &settings.legend).map_err(|error| error.about("terrain.file"))
        };
        let map = (!settings.file.is_empty()).then(read).transpose()?.map(Arc::new);
        if let Some(map) = map.as_ref().filter(|map| given.contains_key("cells") && map.size != settings.cells) {
            let differs = format_args!("is {}, but the file has {}; leave it out", settings.cells, map.size);
            return Err(Kind::Terrain.named("").mistake("cells", differs));
        }
        derived::fill_terrain(&mut settings, &given, world, map.as_ref().map(|map| map.size));
        Ok(Some(ResolvedTerrain { settings, map }))
    }

    /// Checks the scene as it starts, at the extremes of each curve, and after each event. That also shows which
    /// flocks will ever be directed.
    fn rehearse(&self, mut start: Resolved) -> Result<Resolved, Diagnostic> {
        let mut events = Vec::new();
        for (index, entry) in self.scene.events.iter().enumerate() {
            let path = format!("event.{index}");
            let read = Event::read(entry, &start.timing).map_err(|error| error.about(&path))?;
            events.extend(read.into_iter().map(|event| (event, path.clone())));
        }
        events.sort_by_key(|(event, _)| event.tick);
        start.check()?;
        let mut directed: Vec<bool> = start.flocks.iter().map(|flock| start.directs(flock)).collect();
        let mut note_directed = |scene: &Resolved, table: &Table| {
            if table.kind == Kind::Flock {
                let flock = scene.index(Kind::Flock, &table.name)?;
                directed[flock] |= scene.flocks[flock].settings.directing_key().is_some();
            }
            Ok(())
        };
        let mut scene = start.clone();
        for track in start.tracks.values() {
            scene.try_extremes(track, &mut |scene, table| scene.check_live(table).and(note_directed(scene, table)))?;
        }
        for (Event { tick, command }, path) in &events {
            scene.accept(command, *tick as f64, &mut note_directed).map_err(|error| error.about(path))?;
        }
        start.flocks.iter_mut().zip(directed).for_each(|(flock, directed)| flock.directed = directed);
        start.follow_tracks(-(start.preroll() as f64));
        Ok(Resolved { events: events.into_iter().map(|(event, _)| event).collect(), ..start })
    }
}

impl Resolved {
    /// In ticks.
    pub(crate) fn preroll(&self) -> u64 {
        (self.world.preroll * self.timing.tick_rate).round() as u64
    }
}
