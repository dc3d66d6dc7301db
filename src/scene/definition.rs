//! A scene: everything that decides a run.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use glam::DVec2;

use super::assets::files::Files;
use super::assets::sound::Audio;
use super::schema::parameter::Fallback::{Derived, Is};
use super::schema::parameter::{Parameter, Values, parameters};
use super::schema::setting::{ANY, FAR, choice};
use super::schema::table::{Address, Kind, Table};
use super::schema::value::{Value, Vector};
use super::tables::ants::Ants;
use super::tables::carriers::{Carriers, Goods};
use super::tables::depots::Depot;
use super::tables::emitters::Emitter;
use super::tables::flock::Flock;
use super::tables::forces::Force;
use super::tables::look::{Camera, Look};
use super::tables::mask::Mask;
use super::tables::mites::{Mites, Tank};
use super::tables::relations::Relation;
use super::tables::scent::Scent;
use super::tables::terrain::{Route, Terrain};
use super::timeline::command::Command;
use super::timeline::event::Event;
use super::timeline::track::parts_of;
use crate::error::{Diagnostic, Error, Result, Source};

/// The description of a world. A scene and its seed give the same bits on every device.
///
/// ```
/// use throng::{Flock, Look, Scene};
///
/// let built = Scene::new([800, 600]).flock("birds", Flock::new(5000).alignment(1.5)).look(Look::new().trail(0.2));
/// let parsed = Scene::parse("world.size = [800, 600]\nlook.trail = 0.2\n[flock.birds]\ncount = 5000\nalignment = 1.5")?;
/// assert_eq!(built.to_toml(), parsed.to_toml());
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub(super) tables: BTreeMap<Table, Values>,
    /// The `[[event]]` tables.
    pub(super) events: Vec<Value>,
    pub(super) files: Files,
    /// Where each dotted path stands in the file that the scene was read from.
    pub(super) places: BTreeMap<String, (Arc<Source>, Range<usize>)>,
}

choice! {
    /// What happens at the edge of a flock's bounds.
    Edges {
        /// The world is a torus: agents see and move across the edge.
        Wrap = "wrap",
        /// Agents are reflected.
        Bounce = "bounce",
    }
}

parameters! {
    TopSettings for Scene, |scene| scene.values_mut(Kind::Top.named("")) => {
        /// Chooses the starting places and every other random thing.
        fixed seed(u64): u64 = Is("0"), "", ANY;
    }
}

parameters! {
    WorldSettings for Scene, |scene| scene.values_mut(Kind::World.named("")) => {
        /// The width and height of the world. The origin is top left, and y is down.
        fixed size(impl Into<Vector>): DVec2 = Is("[1920, 1080]"), "points", 1e-3..=FAR;
        /// What happens at the edges.
        fixed edges(Edges): Edges = Is("\"wrap\""), "", ANY;
        /// Steps of simulation in a second. It is independent of a film's frame rate.
        fixed tick_rate(u32): u32 = Is("60"), "1/s", 1.0..=10_000.0;
        /// How long the world runs before time 0, so that a film opens on formed flocks.
        fixed preroll(f64): f64 = Is("0"), "seconds", 0.0..=3600.0;
        /// Where the points that are set to "pointer" lie.
        live pointer(impl Into<Vector>): DVec2 = Derived("the middle of the world"), "points", -FAR..=FAR;
    }
}

/// Setters for whole tables: `method(Type) = Kind;`, with `name` in the brackets if there can be several.
macro_rules! tables {
    ($($(#[$doc:meta])* $method:ident($($name:ident,)? : $type:ty) = $kind:ident;)*) => {
        impl Scene {
            $(
                $(#[$doc])*
                #[must_use]
                pub fn $method(self, $($name: &str,)? $method: $type) -> Self {
                    self.replace(Kind::$kind.named([$($name,)? ""][0]), $method.values)
                }
            )*
        }
    };
}

tables! {
    /// Adds a flock, or replaces the one of that name. Names are letters, digits, `_` and `-`.
    flock(name, : Flock) = Flock;
    /// Adds a relation between two flocks, or replaces the one of that name.
    relation(name, : Relation) = Relation;
    /// Adds an attractor, repeller or vortex, or replaces the one of that name.
    force(name, : Force) = Force;
    /// Adds an emitter, or replaces the one of that name.
    emitter(name, : Emitter) = Emitter;
    /// Adds a mask, or replaces the one of that name.
    mask(name, : Mask) = Mask;
    /// Adds a layer of scent, or replaces the one of that name.
    scent(name, : Scent) = Scent;
    /// Gives the world terrain, or replaces it.
    terrain(: Terrain) = Terrain;
    /// Adds a route, or replaces the one of that name.
    route(name, : Route) = Route;
    /// Adds a swarm of mites, or replaces the one of that name.
    mites(name, : Mites) = Mites;
    /// Adds a tank, or replaces the one of that name.
    tank(name, : Tank) = Tank;
    /// Adds a colony of ants, or replaces the one of that name.
    ants(name, : Ants) = Ants;
    /// Adds a kind of depot, or replaces the one of that name.
    depot(name, : Depot) = Depot;
    /// Adds a round of carriers, or replaces the one of that name.
    carriers(name, : Carriers) = Carriers;
    /// Replaces what depots and carriers share.
    goods(: Goods) = Goods;
    /// Gives the scene sound and a tempo, or replaces them.
    audio(: Audio) = Audio;
    /// Replaces the camera.
    camera(: Camera) = Camera;
    /// Replaces the look.
    look(: Look) = Look;
}

impl Scene {
    /// An empty world of this size in points.
    pub fn new(size: impl Into<Vector>) -> Self {
        Self::default().size(size)
    }

    /// Runs a command at `seconds` from time 0. Events at one time run in the order that they were added.
    #[must_use]
    pub fn event(mut self, seconds: f64, command: Command) -> Self {
        self.events.push(Value::table([("at", seconds.into()), Event::entry(&command)]));
        self
    }

    /// Supplies the contents of a file that the scene names, so that it is not read from disk.
    #[must_use]
    pub fn attach(mut self, name: &str, contents: impl Into<Vec<u8>>) -> Self {
        self.files.attached.insert(name.into(), contents.into().into());
        self
    }

    /// The files that come with the scene, by name: those attached, and a built-in scene's.
    pub fn attachments(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.files.attached.iter().map(|(name, contents)| (name.as_str(), &**contents))
    }

    /// Sets the parameter at a dotted path, such as `flock.starlings.cohesion`. A plain value is checked at once, and
    /// a [`Curve`](crate::Curve) when the world is built.
    pub fn set(&mut self, path: &str, value: impl Into<Value>) -> Result<()> {
        let address = Address::of(path)?;
        let Table { kind, name } = &address.table;
        if kind.is_named() {
            kind.find(name, self.tables.keys().filter(|table| table.kind == *kind).map(|table| &table.name))?;
        }
        self.put(&address, value.into())?;
        self.places.remove(&address.table.path(address.parameter.name));
        Ok(())
    }

    /// Whether a flock has a `rule`, which only an adapter can run.
    pub fn needs_adapter(&self) -> bool {
        self.of_kind(Kind::Flock).any(|(_, values)| values.get("rule").is_some_and(|rule| rule.as_str() != Some("")))
    }

    /// The tables of a scene file, by heading, and the parameters of each.
    pub fn parameters() -> Vec<(String, &'static [Parameter])> {
        Kind::ALL.iter().map(|kind| (kind.named("NAME").heading(), kind.parameters())).collect()
    }

    pub(super) fn values_mut(&mut self, table: Table) -> &mut Values {
        self.tables.entry(table).or_default()
    }

    pub(super) fn of_kind(&self, kind: Kind) -> impl Iterator<Item = (&Table, &Values)> {
        self.tables.iter().filter(move |(table, _)| table.kind == kind)
    }

    fn replace(mut self, table: Table, values: Values) -> Self {
        let prefix = table.path("");
        self.places.retain(|path, _| !path.starts_with(&prefix));
        self.tables.insert(table, values);
        self
    }

    pub(super) fn put(&mut self, address: &Address, value: Value) -> Result<(), Diagnostic> {
        let Address { table, parameter, .. } = address;
        for part in parts_of(address, &value)?.into_iter().filter(|part| !part.is_curve) {
            table.kind.blank().set(table, parameter, &part.address.wrap(part.value))?;
        }
        address.store(self.values_mut(table.clone()), value);
        Ok(())
    }

    /// Adds the file and line to an error about a parameter that was read from a file.
    pub(crate) fn place(&self, error: Error) -> Error {
        let Error::Input(diagnostic) = &error else { return error };
        match diagnostic.path.as_ref().and_then(|path| self.places.get(path)) {
            Some((source, span)) if diagnostic.location().is_none() => {
                diagnostic.clone().at(source, span.clone()).into()
            }
            _ => error,
        }
    }
}
