//! A scene with every value checked and every default filled in.

use super::command::Agent;
use super::definition::{Scene, TopSettings, WorldSettings};
use super::derived::{fill_flock, fill_look};
use super::event::Event;
use super::flock::{Blend, Flock, FlockSettings, Sprite};
use super::look::LookSettings;
use super::parameter::Settings;
use super::path::{Table, find, locate};
use super::resolve_land::{ResolvedRoute, ResolvedTerrain};
use super::spawn::Spawn;
use super::spawn_file::SpawnFile;
use super::value::Value;
use crate::error::{Diagnostic, Result};

/// Of flocks, and of routes.
const MOST_NAMED: usize = 256;
/// The shortest side of a flock's bounds, as a share of the world's longer side: a thousand units of position.
const LEAST_SIDE: f64 = 2e-6;

#[derive(Clone)]
pub(crate) struct Resolved {
    pub seed: u64,
    pub world: WorldSettings,
    pub look: LookSettings,
    /// In order of name, so that order in the file never matters.
    pub flocks: Vec<ResolvedFlock>,
    pub terrain: Option<ResolvedTerrain>,
    pub routes: Vec<ResolvedRoute>,
    /// In order of time.
    pub events: std::sync::Arc<[Event]>,
}

#[derive(Clone)]
pub(crate) struct ResolvedFlock {
    pub name: String,
    pub settings: FlockSettings,
    /// The rows of its spawn file, until the world is built.
    pub placed: Vec<Agent>,
}

impl Scene {
    pub(crate) fn resolve(&self) -> Result<Resolved> {
        self.resolve_tables().map_err(|mistake| self.place(mistake.into()))
    }

    fn resolve_tables(&self) -> Result<Resolved, Diagnostic> {
        let (flocks, routes) = (self.flocks.len(), self.routes.len());
        if flocks.max(routes) > MOST_NAMED {
            return Err(Diagnostic::new(format!(
                "the scene has {flocks} flocks and {routes} routes, and the limit is {MOST_NAMED} of each"
            )));
        }
        let world = WorldSettings::read("world.", &self.world)?;
        let flocks = self.flocks.iter().map(|(name, flock)| self.resolve_flock(name, flock, &world));
        let flocks = flocks.collect::<Result<Vec<_>, _>>()?;
        let mut look = LookSettings::read("look.", &self.look.values)?;
        fill_look(&mut look, &self.look.values, &world, &flocks);
        let terrain = self.resolve_terrain(&world)?;
        let routes =
            self.routes.iter().map(|(name, route)| self.resolve_route(name, route)).collect::<Result<_, _>>()?;
        let resolved = Resolved {
            seed: TopSettings::read("", &self.top)?.seed,
            world,
            look,
            flocks,
            terrain,
            routes,
            events: [].into(),
        };
        resolved.check()?;
        Ok(Resolved { events: self.resolve_events(&resolved)?.into(), ..resolved })
    }

    fn resolve_flock(&self, name: &str, flock: &Flock, world: &WorldSettings) -> Result<ResolvedFlock, Diagnostic> {
        let table = check_name("flock", name)?;
        let mut settings = FlockSettings::read(&format!("{table}."), &flock.values)?;
        let file = match &settings.spawn {
            Spawn::File(path) => {
                Some(SpawnFile::read(&self.folder.join(path)).map_err(|e| e.about(format!("{table}.spawn")))?)
            }
            _ => None,
        };
        match (file.as_ref().map(|file| file.agents.len() as u32), flock.values.contains_key("count")) {
            (None, false) => {
                let missing = Diagnostic::new(format!("`{table}` has no `count`"));
                return Err(missing.with_help("add a line such as `count = 100_000`").about(table));
            }
            (Some(rows), true) if rows != settings.count => {
                let differs = Diagnostic::new(format!(
                    "`{table}.count` is {}, but its spawn file has {rows} agents",
                    settings.count
                ));
                return Err(differs.with_help("leave `count` out").about(format!("{table}.count")));
            }
            (rows, _) => settings.count = rows.unwrap_or(settings.count),
        }
        fill_flock(&mut settings, &flock.values, world, file.as_ref().map_or(&[], |file| &file.agents));
        if let (Some(only), 1, false) =
            (self.routes.keys().next(), self.routes.len(), flock.values.contains_key("route"))
        {
            settings.route.clone_from(only);
        }
        let placed = file.map(|file| file.checked(&settings)).transpose()?.unwrap_or_default();
        Ok(ResolvedFlock { name: name.into(), settings, placed })
    }
}

/// The path of the table of that kind and name. Names become parts of file names.
pub(super) fn check_name(kind: &str, name: &str) -> Result<String, Diagnostic> {
    let table = format!("{kind}.{name}");
    if !(1..=64).contains(&name.len()) || !name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c)) {
        return Err(Diagnostic::new(format!(
            "the {kind} name \"{name}\" must be 1 to 64 letters, digits, `_` and `-`"
        ))
        .about(table));
    }
    Ok(table)
}

impl FlockSettings {
    /// Why `agent` cannot be in this flock, if it cannot.
    pub(crate) fn refuses(&self, agent: &Agent) -> Option<String> {
        let (Agent { position, velocity, .. }, bounds) = (agent, self.bounds);
        if !bounds.contains(*position) {
            Some(format!(
                "the position {position} is outside the flock's bounds, {} to {}",
                bounds.origin,
                bounds.origin + bounds.size
            ))
        } else if !velocity.is_finite() || velocity.length() > self.speed_ceiling {
            Some(format!("the velocity {velocity} is above the flock's `speed_ceiling` of {}", self.speed_ceiling))
        } else {
            None
        }
    }
}

impl ResolvedFlock {
    /// The limits that parameters put on each other.
    fn check(&self, world: &WorldSettings) -> Result<(), Diagnostic> {
        let FlockSettings { bounds, max_speed, min_speed, spawn_speed, speed_ceiling, .. } = self.settings;
        let mistake = |key: &str, what: String, help: &str| {
            let path = format!("flock.{}.{key}", self.name);
            Err(Diagnostic::new(format!("`{path}` {what}")).with_help(help).about(path))
        };
        let across = bounds.size.min_element() * f64::from(world.tick_rate);
        let least_side = world.size.max_element() * LEAST_SIDE;
        if bounds.origin.min_element() < 0.0 || (bounds.origin + bounds.size).cmpgt(world.size * (1.0 + 1e-12)).any() {
            mistake(
                "bounds",
                format!("reach outside the world, whose size is {}", world.size),
                "they are [x, y, width, height]",
            )
        } else if bounds.size.min_element() < least_side {
            mistake(
                "bounds",
                format!("have a side of {}, under the limit of {least_side}", bounds.size.min_element()),
                "widen them or the world",
            )
        } else if self.settings.sprite == Sprite::Fish && self.settings.blend == Blend::Add {
            mistake("blend", "is \"add\", but fish are opaque".into(), "leave it out")
        } else if self.settings.follow != 0.0 && self.settings.route.is_empty() {
            mistake("follow", "is on, but the flock has no route".into(), "add a [route.NAME], and name it in `route`")
        } else if min_speed > max_speed {
            mistake("min_speed", format!("is {min_speed}, above the `max_speed` of {max_speed}"), "raise `max_speed`")
        } else if let Some((key, speed)) = [("max_speed", max_speed), ("spawn_speed", spawn_speed)]
            .into_iter()
            .find(|(_, speed)| *speed > speed_ceiling)
        {
            mistake(
                key,
                format!("is {speed}, above the `speed_ceiling` of {speed_ceiling}"),
                "raise `speed_ceiling` in the scene",
            )
        } else if max_speed > across {
            mistake(
                "max_speed",
                format!("is {max_speed}, and above {across} an agent crosses its bounds in one tick"),
                "lower it, or raise `world.tick_rate`",
            )
        } else {
            Ok(())
        }
    }
}

impl Resolved {
    fn check(&self) -> Result<(), Diagnostic> {
        if self.look.background.0[3] != 255 {
            return Err(
                Diagnostic::new("`look.background` must be opaque: frames have no alpha").about("look.background")
            );
        }
        for flock in self.flocks.iter().filter(|flock| !flock.settings.route.is_empty()) {
            self.route_index(&flock.settings.route)
                .map_err(|error| error.about(format!("flock.{}.route", flock.name)))?;
        }
        self.check_land()?;
        self.flocks.iter().try_for_each(|flock| flock.check(&self.world))
    }

    pub(crate) fn flock_index(&self, name: &str) -> Result<usize, Diagnostic> {
        find("flock", name, self.flocks.iter().map(|flock| &flock.name))
    }

    pub(crate) fn route_index(&self, name: &str) -> Result<usize, Diagnostic> {
        find("route", name, self.routes.iter().map(|route| &route.name))
    }

    pub(crate) fn get(&self, path: &str) -> Result<Value, Diagnostic> {
        let (table, parameter, _) = locate(path, false.into())?;
        Ok(match table {
            Table::Top => self.seed.into(),
            Table::World => self.world.get(parameter),
            Table::Look => self.look.get(parameter),
            Table::Terrain => self.terrain()?.settings.get(parameter),
            Table::Flock(name) => self.flocks[self.flock_index(name)?].settings.get(parameter),
            Table::Route(name) => self.routes[self.route_index(name)?].settings.get(parameter),
        })
    }

    /// A copy without the rows of spawn files.
    pub(crate) fn without_agents(&self) -> Self {
        let bare = |flock: &ResolvedFlock| ResolvedFlock {
            name: flock.name.clone(),
            settings: flock.settings.clone(),
            placed: Vec::new(),
        };
        let Self { seed, world, look, flocks, terrain, routes, events } = self;
        let (terrain, routes, events) = (terrain.clone(), routes.clone(), events.clone());
        Self {
            seed: *seed,
            world: world.clone(),
            look: look.clone(),
            flocks: flocks.iter().map(bare).collect(),
            terrain,
            routes,
            events,
        }
    }

    /// This scene with some live parameters changed.
    pub(crate) fn with(&self, changes: &[(String, Value)]) -> Result<Self, Diagnostic> {
        let mut next = self.clone();
        for (path, value) in changes {
            let (table, parameter, value) = locate(path, value.clone())?;
            match table {
                Table::Look if parameter.live => next.look.set(&table.prefix(), parameter, &value)?,
                Table::Terrain if parameter.live => {
                    let mut terrain = next.terrain()?.clone();
                    terrain.settings.set(&table.prefix(), parameter, &value)?;
                    next.terrain = Some(terrain);
                }
                Table::Route(name) if parameter.live => {
                    next.routes[self.route_index(name)?].settings.set(&table.prefix(), parameter, &value)?;
                }
                Table::Flock(name) if parameter.live => {
                    next.flocks[self.flock_index(name)?].settings.set(&table.prefix(), parameter, &value)?;
                }
                _ => {
                    let fixed = Diagnostic::new(format!("`{path}` is fixed when the world is built"));
                    return Err(fixed.with_help("set it in the scene and build a new world"));
                }
            }
        }
        next.check().map(|()| next)
    }
}
