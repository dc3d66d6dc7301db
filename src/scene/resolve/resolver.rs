//! From what the user wrote to a [`Resolved`] scene. Each table's own file says how its defaults are filled in.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::limits::{Checked, check_total};
use super::plans::Plans;
use super::resolved::{Named, Resolved};
use crate::error::{Diagnostic, Result};
use crate::scene::assets::files::Loader;
use crate::scene::definition::Scene;
use crate::scene::schema::address::Address;
use crate::scene::schema::parameter::{Settings, Values};
use crate::scene::schema::table::Table;
use crate::scene::schema::value::Value;
use crate::scene::tables::kinds::Kind;
use crate::scene::tables::world::{TopSettings, WorldSettings};
use crate::scene::tables::{
    audio, camera, colonies, emitters, fields, flock, forces, layers, look, mask, midi, models, relations, routes,
    scent, terrain, world,
};
use crate::scene::timeline::command::Command;
use crate::scene::timeline::event::Event;
use crate::scene::timeline::timing::Timing;
use crate::scene::timeline::track::{Track, parts_of};

/// The most tables of one kind, other than forces.
const MAX_NAMED: u64 = 256;
/// The most forces. There may be more than of other tables, since they are cheap.
const MAX_FORCES: u64 = 10_000;
/// A table that gives this many keys has been frozen, if only by a release that had fewer of them.
const MANY_KEYS: usize = 44;
/// The most bytes in a table's name.
const MAX_NAME_LENGTH: usize = 64;

/// Hands each table's file the values that were given for it, and reads the files that they name.
pub(crate) struct Resolver<'a> {
    scene: &'a Scene,
    pub loader: Loader<'a>,
    /// What the scene's curves and events will do. It is empty until they have been read.
    pub plans: Plans,
    /// The scene's tables, with each curve's largest value in its place: defaults must allow for that one.
    plain: BTreeMap<Table, Values>,
}

impl Scene {
    /// Checks the scene, fills in its defaults and reads its files.
    pub(crate) fn resolve(&self) -> Result<Resolved> {
        let loader = Loader::new(&self.files);
        let resolver = Resolver { scene: self, loader, plans: Plans::default(), plain: self.tables.clone() };
        resolver.resolve().map_err(|mistake| self.place(mistake.into()))
    }
}

fn check_name(table: &Table) -> Checked {
    let Table { kind, name } = table;
    let has_good_length = (1..=MAX_NAME_LENGTH).contains(&name.len());
    let has_good_characters = name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    if !kind.is_named() || (has_good_length && has_good_characters) {
        return Ok(());
    }
    let message =
        format!("the {} name \"{name}\" must be 1 to {MAX_NAME_LENGTH} letters, digits, `_` and `-`", kind.word());
    Err(Diagnostic::new(message).about(table.heading()))
}

impl Resolver<'_> {
    /// Resolves each kind of table after those that its defaults follow from. Of several mistakes, this order decides
    /// which is reported.
    fn resolve(mut self) -> Result<Resolved, Diagnostic> {
        for table in self.scene.tables.keys() {
            check_name(table)?;
        }
        let world = world::resolve(&self)?;
        for (table, given) in &self.scene.tables {
            world.check_table(table, given)?;
        }
        let top: TopSettings = self.read(Kind::Top)?;
        let timing = audio::resolve(&mut self, &world, top.seed)?;
        let tracks = self.extract_tracks(&timing, &world)?;
        let events = self.read_events(&timing)?;
        let midi = midi::resolve(&self)?;
        let midi_commands = midi.extreme_commands();
        self.plans = Plans::new(&tracks, events.iter().map(|(event, _)| &event.command).chain(&midi_commands), &timing);
        let loops = timing.loop_ticks.is_some();
        let mut flocks = flock::defaults::resolve(&mut self, &world, loops)?;
        let relations = relations::resolve(&mut self, &flocks)?;
        let forces = forces::resolve(&mut self, &world)?;
        let emitters = emitters::resolve(&mut self, &world, &flocks, loops)?;
        for flock in &mut flocks {
            flock.has_seeds &= emitters.iter().any(|emitter| emitter.settings.flock == flock.name);
        }
        let masks = mask::resolve(&mut self, &world)?;
        let models = models::resolve(&mut self, &world)?;
        let fields = fields::resolve(&mut self, &world, &masks)?;
        let layers = layers::resolve(&mut self, &world)?;
        let scents = scent::resolve(&mut self, &world)?;
        let terrain = terrain::resolve(&mut self, &world)?;
        let routes = routes::resolve(&mut self)?;
        let camera = camera::resolve(&self, &world)?;
        let look = look::resolve(&self, &world, &flocks)?;
        let colonies = colonies::resolve(&mut self, &world, terrain.as_ref().map(|terrain| &terrain.settings))?;

        let mut resolved = Resolved {
            preroll_ticks: (world.preroll * timing.tick_rate).round() as u64,
            top,
            world,
            flocks,
            relations,
            forces,
            emitters,
            masks,
            models,
            fields,
            layers,
            scents,
            terrain,
            routes,
            colonies,
            timing,
            camera,
            look,
            midi,
            tracks,
            events: [].into(),
            chosen: self.chosen_paths().into(),
            digests: self.loader.digests.into(),
            file_warnings: self.loader.warnings.into(),
        };
        check_every_state(&mut resolved, &events, &midi_commands)?;
        resolved.events = events.into_iter().map(|(event, _)| event).collect();
        resolved.prepare_loop();
        resolved.follow_tracks(-(resolved.preroll() as f64));
        resolved.follow_footage(-(resolved.preroll() as i64))?;
        Ok(resolved)
    }

    /// Returns the values that were given for `table`; none if the scene leaves it out.
    pub(crate) fn given(&self, table: &Table) -> Values {
        self.plain.get(table).cloned().unwrap_or_default()
    }

    /// Reads the table of a `kind` without names. Derived defaults are still to be filled in.
    pub(crate) fn read<S: Settings + Default>(&self, kind: Kind) -> Result<S, Diagnostic> {
        self.single(kind, |_, _| {})
    }

    /// Reads the table of a `kind` without names, and calls `fill(settings, given)` for its derived defaults.
    pub(crate) fn single<S: Settings + Default>(
        &self,
        kind: Kind,
        fill: impl FnOnce(&mut S, &Values),
    ) -> Result<S, Diagnostic> {
        let table = kind.table();
        let given = self.given(&table);
        let mut settings = S::read(&table, &given)?;
        fill(&mut settings, &given);
        Ok(settings)
    }

    /// Reads each table of `kind`, and calls `fill(settings, table, given)` for its derived defaults.
    pub(crate) fn named<S: Settings + Default>(
        &mut self,
        kind: Kind,
        fill: impl Fn(&mut S, &Table, &Values) -> Checked,
    ) -> Result<Vec<Named<S>>, Diagnostic> {
        self.each(kind, |_, table, given, mut settings: S| {
            fill(&mut settings, table, given)?;
            Ok(Named { name: table.name.clone(), settings })
        })
    }

    /// Reads each table of `kind`, and collects `finish(resolver, table, given, settings)`, which may read files.
    pub(crate) fn each<S: Settings + Default, T>(
        &mut self,
        kind: Kind,
        mut finish: impl FnMut(&mut Self, &Table, &Values, S) -> Result<T, Diagnostic>,
    ) -> Result<Vec<T>, Diagnostic> {
        let scene = self.scene;
        let limit = if kind == Kind::Force { MAX_FORCES } else { MAX_NAMED };
        check_total(&format!("{}s", kind.word()), scene.of_kind(kind).count() as u64, limit)?;
        let mut finished = Vec::new();
        for (table, _) in scene.of_kind(kind) {
            let given = self.given(table);
            let settings = S::read(table, &given)?;
            finished.push(finish(self, table, &given, settings)?);
        }
        Ok(finished)
    }

    /// Whether the scene has a table of any of these kinds.
    pub(crate) fn has_any(&self, kinds: &[Kind]) -> bool {
        self.scene.tables.keys().any(|table| kinds.contains(&table.kind))
    }

    /// Returns the name of the scene's table of `kind` if it has just one, and otherwise an empty string.
    pub(crate) fn only_name(&self, kind: Kind) -> String {
        let names: Vec<_> = self.scene.of_kind(kind).map(|(table, _)| &table.name).collect();
        if let [only] = names[..] { only.clone() } else { String::new() }
    }

    /// Returns the paths of the keys that were given in place of a derived default.
    fn chosen_paths(&self) -> BTreeSet<String> {
        let mut chosen = BTreeSet::new();
        for (table, given) in &self.scene.tables {
            let parameters = table.kind.parameters();
            // A table that gives three quarters of its keys has been frozen, and so shows no choice by its author.
            let is_frozen = 4 * given.len() >= 3 * parameters.len() || given.len() >= MANY_KEYS;
            if !is_frozen {
                let keys = parameters.iter().filter(|key| key.is_derived() && given.contains_key(key.name));
                chosen.extend(keys.map(|key| table.path(key.name)));
            }
        }
        chosen
    }

    /// Reads every curve, and puts its largest value in its place among the plain values.
    fn extract_tracks(
        &mut self,
        timing: &Timing,
        world: &WorldSettings,
    ) -> Result<BTreeMap<String, Arc<Track>>, Diagnostic> {
        let magnitude = |value: &Value| value.as_f64().unwrap_or(0.0).abs();
        let mut tracks = BTreeMap::new();
        for (table, values) in &self.scene.tables {
            for (key, value) in values {
                let address = Address::new(table, table.parameter(key)?);
                for part in parts_of(&address, value)?.into_iter().filter(|part| part.is_curve) {
                    let track = Track::read(&part, timing)?;
                    let extremes = track.extremes(world.pointer).into_iter();
                    if let Some(largest) = extremes.max_by(|a, b| magnitude(a).total_cmp(&magnitude(b))) {
                        part.address.store(self.plain.entry(table.clone()).or_default(), largest);
                    }
                    tracks.insert(part.path, Arc::new(track));
                }
            }
        }
        Ok(tracks)
    }

    /// Returns the scene's events in order of time, each with the path that errors about it point at.
    fn read_events(&self, timing: &Timing) -> Result<Vec<(Event, String)>, Diagnostic> {
        let mut events = Vec::new();
        for (index, entry) in self.scene.events.iter().enumerate() {
            let path = format!("event.{index}");
            for event in Event::read(entry, timing).map_err(|error| error.about(&path))? {
                events.push((event, path.clone()));
            }
        }
        events.sort_by_key(|(event, _)| event.tick);
        Ok(events)
    }
}

/// Checks the scene at its `start`, at the extremes of each curve, after each event, and after any one of the
/// `midi_commands`. That also shows which flocks will ever be directed, which is then recorded in `start`.
fn check_every_state(start: &mut Resolved, events: &[(Event, String)], midi_commands: &[Command]) -> Checked {
    start.check()?;
    let mut directed: Vec<bool> = start.flocks.iter().map(|flock| start.is_directed_now(flock)).collect();
    let mut note_directed = |scene: &Resolved, table: &Table| -> Checked {
        if table.kind == Kind::Flock {
            let flock = scene.index(Kind::Flock, &table.name)?;
            directed[flock] |= scene.flocks[flock].settings.directing_key(&scene.world).is_some();
        }
        Ok(())
    };
    let mut trial = start.clone();
    for track in start.tracks.values() {
        trial.try_extremes(track, &mut |scene, table| {
            scene.check_live(table)?;
            note_directed(scene, table)
        })?;
    }
    for (Event { tick, command }, path) in events {
        trial.accept(command, *tick as f64, &mut note_directed).map_err(|error| error.about(path))?;
    }
    for command in midi_commands {
        start.clone().accept(command, 0.0, &mut note_directed).map_err(|error| error.about("midi.bindings"))?;
    }
    for (flock, directed) in start.flocks.iter_mut().zip(directed) {
        flock.directed = directed;
    }
    Ok(())
}
