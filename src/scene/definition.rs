//! A scene: everything that decides a run.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use glam::DVec2;

use super::command::Command;
use super::event::Event;
use super::flock::{Flock, FlockSettings};
use super::look::{Look, LookSettings};
use super::parameter::Fallback::Is;
use super::parameter::{Parameter, Settings, Values, parameters};
use super::path::{Table, find, locate};
use super::setting::{ANY, FAR, choice};
use super::terrain::{Route, RouteSettings, Terrain, TerrainSettings};
use super::value::{Value, Vector};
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
    pub(super) top: Values,
    pub(super) world: Values,
    pub(super) look: Look,
    pub(super) flocks: BTreeMap<String, Flock>,
    pub(super) terrain: Option<Terrain>,
    pub(super) routes: BTreeMap<String, Route>,
    /// The `[[event]]` tables.
    pub(super) events: Vec<Value>,
    /// What file names in the scene are relative to.
    pub(super) folder: PathBuf,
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
    TopSettings for Scene.top {
        /// Chooses the starting places and every other random thing.
        fixed seed(u64): u64 = Is("0"), "", ANY;
    }
}

parameters! {
    WorldSettings for Scene.world {
        /// The width and height of the world. The origin is top left, and y is down.
        fixed size(impl Into<Vector>): DVec2 = Is("[1920, 1080]"), "points", 1e-3..=FAR;
        /// What happens at the edges.
        fixed edges(Edges): Edges = Is("\"wrap\""), "", ANY;
        /// Steps of simulation in a second. It is independent of a film's frame rate.
        fixed tick_rate(u32): u32 = Is("60"), "1/s", 1.0..=10_000.0;
        /// How long the world runs before time 0, so that a film opens on formed flocks.
        fixed preroll(f64): f64 = Is("0"), "seconds", 0.0..=3600.0;
    }
}

impl Scene {
    /// An empty world of this size in points.
    pub fn new(size: impl Into<Vector>) -> Self {
        Self::default().size(size)
    }

    /// Adds a flock, or replaces the one of that name. Names are letters, digits, `_` and `-`.
    #[must_use]
    pub fn flock(mut self, name: &str, flock: Flock) -> Self {
        self.forget_places(&format!("flock.{name}."));
        self.flocks.insert(name.into(), flock);
        self
    }

    /// Gives the world terrain, or replaces it.
    #[must_use]
    pub fn terrain(mut self, terrain: Terrain) -> Self {
        self.forget_places("terrain.");
        Self { terrain: Some(terrain), ..self }
    }

    /// Adds a route, or replaces the one of that name.
    #[must_use]
    pub fn route(mut self, name: &str, route: Route) -> Self {
        self.forget_places(&format!("route.{name}."));
        self.routes.insert(name.into(), route);
        self
    }

    /// Sets, paints or erases at `seconds` from time 0. Events at one time run in the order that they were added.
    #[must_use]
    pub fn event(mut self, seconds: f64, command: Command) -> Self {
        self.events.push(Event::write(seconds, &command));
        self
    }

    /// Replaces the look.
    #[must_use]
    pub fn look(mut self, look: Look) -> Self {
        self.forget_places("look.");
        Self { look, ..self }
    }

    /// Sets the parameter at a dotted path, such as `flock.starlings.cohesion`, and checks it at once.
    pub fn set(&mut self, path: &str, value: impl Into<Value>) -> Result<()> {
        let (table, parameter, value) = locate(path, value.into())?;
        match table {
            Table::Flock(name) => _ = find("flock", name, self.flocks.keys())?,
            Table::Route(name) => _ = find("route", name, self.routes.keys())?,
            _ => {}
        }
        self.put(table, parameter, value)?;
        self.places.remove(&format!("{}{}", table.prefix(), parameter.name));
        Ok(())
    }

    /// The tables of a scene file, by heading, and the parameters of each.
    pub fn parameters() -> Vec<(&'static str, &'static [Parameter])> {
        Table::ALL.map(|(heading, table)| (heading, table.parameters())).into()
    }

    pub(super) fn put(&mut self, table: Table, parameter: &'static Parameter, value: Value) -> Result<(), Diagnostic> {
        let prefix = table.prefix();
        let (checked, values) = match table {
            Table::Top => (TopSettings::default().set(&prefix, parameter, &value), &mut self.top),
            Table::World => (WorldSettings::default().set(&prefix, parameter, &value), &mut self.world),
            Table::Look => (LookSettings::default().set(&prefix, parameter, &value), &mut self.look.values),
            Table::Terrain => (
                TerrainSettings::default().set(&prefix, parameter, &value),
                &mut self.terrain.get_or_insert_default().values,
            ),
            Table::Route(name) => (
                RouteSettings::default().set(&prefix, parameter, &value),
                &mut self.routes.entry(name.into()).or_default().values,
            ),
            Table::Flock(name) => (
                FlockSettings::default().set(&prefix, parameter, &value),
                &mut self.flocks.entry(name.into()).or_default().values,
            ),
        };
        checked.map(|()| _ = values.insert(parameter.name, value))
    }

    fn forget_places(&mut self, prefix: &str) {
        self.places.retain(|path, _| !path.starts_with(prefix));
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
