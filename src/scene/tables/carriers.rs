//! `[carriers.NAME]`: agents that haul items between depots.

use glam::DVec2;

use super::colonies::{DRIVE_SPEED, MAX_BODIES};
use super::kinds::Kind;
use crate::error::Diagnostic;
use crate::scene::definition::Scene;
use crate::scene::resolve::limits::{Checked, Limits};
use crate::scene::resolve::resolved::{Named, Resolved};
use crate::scene::resolve::resolver::Resolver;
use crate::scene::schema::parameter::Fallback::{Derived, Is};
use crate::scene::schema::parameter::{parameters, table};
use crate::scene::schema::setting::{ANY, Range, Refusal, Setting, choice, list_of, read_point, suggest};
use crate::scene::schema::table::Table;
use crate::scene::schema::value::{Value, Vector};

/// The most stops in one round.
const MAX_STOPS: usize = 256;

choice! {
    /// When a carrier leaves a stop.
    Wait {
        /// At once, with whatever it could load or unload on arriving.
        Unrestricted = "unrestricted",
        /// Once it is full. This is for loading.
        UntilFull = "wait_until_full",
        /// Once it is empty. This is for unloading.
        UntilEmpty = "wait_until_empty",
    }
}

/// A place on a carrier's round.
#[derive(Clone, Debug, PartialEq)]
pub struct Stop {
    pub(crate) at: DVec2,
    /// The item, and `true` if it is loaded here or `false` if it is unloaded. A waypoint has none.
    pub(crate) cargo: Option<(String, bool)>,
    pub(crate) wait: Wait,
}

impl Stop {
    /// Creates a stop that carriers only pass through.
    pub fn waypoint(at: impl Into<Vector>) -> Self {
        Self { at: at.into().xy, cargo: None, wait: Wait::Unrestricted }
    }

    /// Creates a stop that loads `item` from the depot at a point, until the carrier is full.
    pub fn load(at: impl Into<Vector>, item: &str) -> Self {
        Self { cargo: Some((item.into(), true)), wait: Wait::UntilFull, ..Self::waypoint(at) }
    }

    /// Creates a stop that unloads `item` into the depot at a point, until the carrier is empty.
    pub fn unload(at: impl Into<Vector>, item: &str) -> Self {
        Self { cargo: Some((item.into(), false)), wait: Wait::UntilEmpty, ..Self::waypoint(at) }
    }

    /// Sets when a carrier leaves this stop.
    #[must_use]
    pub fn wait(self, wait: Wait) -> Self {
        Self { wait, ..self }
    }

    fn read(value: &Value) -> Result<Self, Refusal> {
        let Value::Table(entries) = value else { return read_point(value).map(Self::waypoint) };
        let known = ["at", "load", "unload", "wait"];
        if let Some(key) = entries.keys().find(|key| !known.contains(&key.as_str())) {
            return Err(Refusal::hint(format!("`{key}` is unknown; {}", suggest(key, &known))));
        }
        let at = entries.get("at").ok_or_else(|| Refusal::hint(format!("{value} has no `at`")))?;
        let at = read_point(at)?;
        let item = |key: &str| entries.get(key).map(|item| String::read(item, &ANY)).transpose();
        let stop = match (item("load")?, item("unload")?) {
            (None, None) => Self::waypoint(at),
            (Some(item), None) => Self::load(at, &item),
            (None, Some(item)) => Self::unload(at, &item),
            (Some(_), Some(_)) => return Err(Refusal::hint("a stop loads or unloads; for both, list the place twice")),
        };
        let Some(wait) = entries.get("wait") else { return Ok(stop) };
        let wait = Wait::read(wait, &ANY)?;
        if wait != stop.wait && wait != Wait::Unrestricted {
            return Err(Refusal::hint(format!(
                "at {value} it would wait for ever; loading waits until full, and unloading until empty"
            )));
        }
        Ok(stop.wait(wait))
    }

    fn write(&self) -> Value {
        let mut entries = vec![("at", self.at.write()), ("wait", self.wait.write())];
        if let Some((item, loads)) = &self.cargo {
            entries.push((if *loads { "load" } else { "unload" }, item.write()));
        }
        Value::table(entries)
    }
}

impl Setting for Vec<Stop> {
    type Argument = Value;

    fn accepts(_: &Range) -> String {
        format!(
            "a list of 1 to {MAX_STOPS} of [x, y], or of tables like {{ at = [x, y], load = \"ore\" }} with `load` or `unload`, and maybe `wait`"
        )
    }

    fn read(value: &Value, _: &Range) -> Result<Self, Refusal> {
        list_of(value, 1..=MAX_STOPS, Stop::read)
    }

    fn write(&self) -> Value {
        Value::List(self.iter().map(Stop::write).collect())
    }
}

table! {
    /// Carriers that go round one list of stops, and haul items between the depots there.
    #[doc(alias = "haulers")]
    Carriers
}

impl Carriers {
    /// Creates `count` carriers, which start empty at the first of their `stops`.
    pub fn new(count: u32, stops: impl IntoIterator<Item = Stop>) -> Self {
        let stops: Vec<Stop> = stops.into_iter().collect();
        Self::default().count(count).stops(stops.write())
    }
}

impl Scene {
    /// Adds a round of carriers, or replaces the one of that name.
    #[must_use]
    pub fn carriers(self, name: &str, carriers: Carriers) -> Self {
        self.with_table(Kind::Carriers.named(name), carriers.values)
    }
}

parameters! {
    CarrierSettings for Carriers, |carriers| &mut carriers.values => {
        /// How many there are.
        fixed count(u32): u32 = Derived("required"), "agents", 0.0..=MAX_BODIES as f64;
        /// Their round.
        fixed stops(Value): Vec<Stop> = Derived("required"), "points", ANY;
        /// The most items that each holds, all of one kind.
        fixed load(u32): u32 = Is("4"), "", 1.0..=255.0;
        /// How fast the fastest go, up to a cell a tick.
        live speed(f64): f64 = Is("12"), "cells/s", DRIVE_SPEED;
        /// How much slower the slowest is, as a share of that.
        live variety(f64): f64 = Is("0.25"), "", 0.0..=1.0;
    }
}

/// Reads every round of carriers.
pub(crate) fn resolve(resolver: &mut Resolver) -> Result<Vec<Named<CarrierSettings>>, Diagnostic> {
    resolver.named(Kind::Carriers, |_, table, given| {
        table.require(given, "count")?;
        table.require(given, "stops")
    })
}

impl Limits for CarrierSettings {
    fn check_fixed(&self, scene: &Resolved, table: &Table) -> Checked {
        for stop in &self.stops {
            scene.check_points(table, "stops", &[stop.at])?;
            if let Some((item, _)) = &stop.cargo {
                scene.colonies.check_item(table, "stops", item)?;
            }
        }
        Ok(())
    }
}
