//! The limits that a scene's values put on each other.

use super::command::{Agent, Command};
use super::flock::{Blend, ColorBy, FlockSettings, Sprite};
use super::map_file::check_size;
use super::resolved::{Named, Resolved, ResolvedFlock, ResolvedTerrain};
use super::setting::{ANY, FAR, Rect, Setting};
use super::shape::{Material, Shape};
use super::spawn::Spawn;
use super::table::{Kind, Table};
use super::terrain::Goal;
use crate::error::Diagnostic;

/// The shortest side of a flock's bounds, as a share of the world's longer side: a thousand units of position.
const LEAST_SIDE: f64 = 2e-6;
/// The most cells that a grain falls in one tick.
const FASTEST_FALL: f64 = 128.0;
/// The shortest side of a cell, as a share of the world's longer side: about fifty units of position.
const LEAST_CELL: f64 = 1e-7;

pub(super) type Checked = Result<(), Diagnostic>;

pub(super) fn check_finite(numbers: &[f64]) -> Checked {
    match numbers.iter().all(|number| number.abs() <= FAR) {
        true => Ok(()),
        false => Err(Diagnostic::new(format!("the numbers {numbers:?} must be within {FAR:e} of zero"))),
    }
}

impl FlockSettings {
    /// Says why `agent` cannot be in this flock, if it cannot.
    pub(super) fn admit(&self, Agent { position, velocity, .. }: &Agent) -> Result<(), String> {
        let Rect { origin, size } = self.bounds;
        if !self.bounds.contains(*position) {
            Err(format!("the position {position} is outside the flock's bounds, {origin} to {}", origin + size))
        } else if !velocity.is_finite() || velocity.length() > self.speed_ceiling {
            Err(format!("the velocity {velocity} is above the flock's `speed_ceiling` of {}", self.speed_ceiling))
        } else {
            Ok(())
        }
    }
}

impl Resolved {
    /// What makes `flock` a directed one, if anything does.
    pub(super) fn directs(&self, flock: &ResolvedFlock) -> Option<&'static str> {
        let (name, settings) = (&flock.name, &flock.settings);
        let related = |Named { settings, .. }: &Named<super::cast::RelationSettings>| {
            settings.flock == *name || settings.other == *name && settings.eat > 0.0
        };
        let others = self.relations.iter().any(related)
            || self.forces.iter().any(|force| force.settings.acts_on(name))
            || self.emitters.iter().any(|emitter| emitter.settings.flock == *name);
        let reasons = [
            ("rule", flock.rule.is_some() || others),
            ("form", !settings.form.is_empty()),
            ("lifetime", settings.lifetime > 0.0),
            ("fade", settings.fade > 0.0),
            ("deposit", settings.deposit > 0.0),
            ("sniff", settings.sniff != 0.0),
            ("color_by", settings.color_by as u32 > ColorBy::Id as u32),
        ];
        reasons.into_iter().find_map(|(key, applies)| applies.then_some(key))
    }

    pub(super) fn check(&self) -> Checked {
        self.flocks.iter().try_for_each(|flock| self.check_flock(flock))?;
        self.check_cast()?;
        self.check_land()?;
        self.check_colonies()
    }

    /// That `key` of `table`, unless it is empty, names a table of `kind`.
    pub(super) fn check_reference(&self, table: &Table, key: &str, kind: Kind, name: &str) -> Checked {
        if name.is_empty() {
            Ok(())
        } else {
            self.index(kind, name).map(drop).map_err(|error| error.about(table.path(key)))
        }
    }

    pub(super) fn check_points(&self, table: &Table, key: &str, points: &[glam::DVec2]) -> Checked {
        let world = self.world.size;
        let outside = points.iter().find(|&&point| !Rect::from(world).contains(point));
        outside.map_or(Ok(()), |point| {
            Err(table.mistake(key, format_args!("has the point {point}, outside the world of {world}")))
        })
    }

    pub(super) fn check_shape(&self, shape: &Shape) -> Checked {
        match shape {
            Shape::Mask(name) => self.index(Kind::Mask, name).map(drop),
            _ => shape.check().map_err(Diagnostic::new),
        }
    }

    /// An area that agents appear in while the world runs.
    fn check_area(&self, area: &Spawn) -> Checked {
        match area {
            Spawn::File(_) => Err(Diagnostic::new("a spawn file can place only the agents that a flock starts with")),
            Spawn::Mask(name) => self.index(Kind::Mask, name).map(drop),
            _ => (Spawn::read(&area.write(), &ANY).map(drop))
                .map_err(|_| Diagnostic::new(format!("the area {} must be {}", area.write(), Spawn::accepts(&ANY)))),
        }
    }

    /// Everything that can be wrong with a command other than `Set`.
    pub(crate) fn check_command(&self, command: &Command) -> Checked {
        let flock = |name: &str| self.index(Kind::Flock, name).map(|index| &self.flocks[index].settings);
        match command {
            Command::Set(_) => Ok(()),
            Command::Paint(_, shape) | Command::Erase(_, shape) => self.terrain().and_then(|_| self.check_shape(shape)),
            Command::Spawn(name, area, _) => flock(name).and_then(|_| self.check_area(area)),
            Command::RemoveNearest(name, point) => flock(name).and_then(|_| check_finite(point)),
            Command::RemoveIn(name, rect) => flock(name).and_then(|_| check_finite(rect)),
            Command::SetAgents(name, agents) => {
                let (settings, room) = flock(name).map(|settings| (settings, settings.room()))?;
                agents.iter().try_for_each(|agent| {
                    let fits =
                        if agent.id < room { Ok(()) } else { Err(format!("ids must be under the capacity, {room}")) };
                    (fits.and(settings.admit(agent)))
                        .map_err(|why| Diagnostic::new(format!("agent {} of flock `{name}`: {why}", agent.id)))
                })
            }
            _ => self.check_colony_command(command),
        }
    }

    /// That `key` of `table` gives agents of `flock` a `speed` that a tick can follow.
    fn check_pace(&self, flock: &FlockSettings, (table, key): (&Table, &str), speed: f64) -> Checked {
        let across = flock.bounds.size.min_element() * f64::from(self.world.tick_rate);
        if speed <= across {
            return Ok(());
        }
        let what = format_args!("is {speed}, and above {across} an agent crosses its bounds in one tick");
        Err(table.mistake(key, what).with_help("lower it, or raise `world.tick_rate`"))
    }

    pub(super) fn check_flock(&self, flock: &ResolvedFlock) -> Checked {
        let (table, world, settings) = (Kind::Flock.named(&flock.name), &self.world, &flock.settings);
        let FlockSettings { bounds, max_speed, min_speed, spawn_speed, speed_ceiling, count, capacity, .. } = *settings;
        let refuse = |applies: bool, key: &str, what: std::fmt::Arguments, help: &str| {
            if applies { Err(table.mistake(key, what).with_help(help)) } else { Ok(()) }
        };
        let (side, least_side) = (bounds.size.min_element(), world.size.max_element() * LEAST_SIDE);
        let outside =
            bounds.origin.min_element() < 0.0 || (bounds.origin + bounds.size).cmpgt(world.size * (1.0 + 1e-12)).any();
        refuse(
            outside,
            "bounds",
            format_args!("reach outside the world, whose size is {}", world.size),
            "they are [x, y, width, height]",
        )?;
        refuse(
            side < least_side,
            "bounds",
            format_args!("have a side of {side}, under the limit of {least_side}"),
            "widen them or the world",
        )?;
        refuse(
            capacity != 0 && capacity < count,
            "capacity",
            format_args!("is {capacity}, under the `count` of {count}"),
            "raise it",
        )?;
        let glowing_fish = settings.sprite == Sprite::Fish && settings.blend == Blend::Add;
        refuse(glowing_fish, "blend", format_args!("is \"add\", but fish are opaque"), "leave it out")?;

        // A curve holds the least speed under the most, however they cross.
        let moves = ["min_speed", "max_speed"].iter().any(|key| self.tracks.contains_key(&table.path(key)));
        let inverted = min_speed > max_speed && !moves;
        refuse(
            inverted,
            "min_speed",
            format_args!("is {min_speed}, above the `max_speed` of {max_speed}"),
            "raise `max_speed`",
        )?;
        for (key, speed) in [("max_speed", max_speed), ("spawn_speed", spawn_speed)] {
            let what = format_args!("is {speed}, above the `speed_ceiling` of {speed_ceiling}");
            refuse(speed > speed_ceiling, key, what, "raise `speed_ceiling` in the scene")?;
        }
        self.check_pace(settings, (&table, "max_speed"), max_speed)?;
        self.check_pace(settings, (&table, "spawn_speed"), spawn_speed)?;

        for (user, on, key, name, kind) in [
            ("follow", settings.follow != 0.0, "route", &settings.route, Kind::Route),
            ("deposit", settings.deposit != 0.0, "lays", &settings.lays, Kind::Scent),
            ("sniff", settings.sniff != 0.0, "smells", &settings.smells, Kind::Scent),
            ("gather", settings.gather != 0.0, "form", &settings.form, Kind::Mask),
            ("color_by", settings.color_by == ColorBy::Home, "form", &settings.form, Kind::Mask),
            ("color_by", settings.color_by == ColorBy::Mask, "color_mask", &settings.color_mask, Kind::Mask),
        ] {
            self.check_reference(&table, key, kind, name)?;
            if on && name.is_empty() {
                let help = format!("add a [{}.NAME], and name it in `{key}`", kind.word());
                return Err(table
                    .mistake(user, format_args!("is on, but the flock has no {}", kind.word()))
                    .with_help(help));
            }
        }
        if let Spawn::Mask(name) = &settings.spawn {
            self.index(Kind::Mask, name).map_err(|error| error.about(table.path("spawn")))?;
        }
        let ruleless = settings.color_by == ColorBy::Rule && flock.rule.is_none();
        refuse(
            ruleless,
            "color_by",
            format_args!("is \"rule\", but the flock has none"),
            "name a WGSL file in `rule`",
        )?;
        let unprepared = self.directs(flock).filter(|_| !flock.directed);
        let what = format_args!("needs state for each agent, which this flock was built without");
        refuse(
            unprepared.is_some(),
            unprepared.unwrap_or_default(),
            what,
            "set it in the scene, or in one of its events",
        )
    }

    fn check_cast(&self) -> Checked {
        let flock = |name: &str| self.index(Kind::Flock, name).map(|index| &self.flocks[index].settings);
        for Named { name, settings } in &self.relations {
            let table = Kind::Relation.named(name);
            if settings.flock == settings.other {
                return Err(table.mistake("other", "is the flock itself").with_help("use the flock's own weights"));
            }
            if flock(&settings.flock)?.bounds != flock(&settings.other)?.bounds {
                return Err(table.mistake("other", format_args!("has other `bounds` than `{}`", settings.flock)));
            }
        }
        for Named { name, settings } in &self.forces {
            let about = |error: Diagnostic| error.about(Kind::Force.named(name).path("flocks"));
            settings.flocks.iter().try_for_each(|name| flock(name).map(drop).map_err(about))?;
        }
        for Named { name, settings } in &self.emitters {
            let (table, ceiling) = (Kind::Emitter.named(name), flock(&settings.flock)?.speed_ceiling);
            self.check_area(&settings.area).map_err(|error| error.about(table.path("area")))?;
            if settings.speed > ceiling {
                return Err(table.mistake(
                    "speed",
                    format_args!("is {}, above the flock's `speed_ceiling` of {ceiling}", settings.speed),
                ));
            }
            self.check_pace(flock(&settings.flock)?, (&table, "speed"), settings.speed)?;
        }
        self.scents.iter().try_for_each(|scent| self.check_cells(&Kind::Scent.named(&scent.name), scent.settings.cells))
    }

    fn check_cells(&self, table: &Table, cells: glam::UVec2) -> Checked {
        check_size(cells).map_err(|limit| table.mistake("cells", format_args!("asks for {limit}")))?;
        self.check_cell_size(table, cells)
    }

    pub(super) fn check_cell_size(&self, table: &Table, cells: glam::UVec2) -> Checked {
        let cell = self.world.size / cells.as_dvec2();
        if cell.min_element() < LEAST_CELL * self.world.size.max_element() {
            return Err(table.mistake(
                "cells",
                format_args!("makes cells of {cell} points, thinner than {LEAST_CELL:e} of the world"),
            ));
        }
        Ok(())
    }

    fn check_land(&self) -> Checked {
        let Some(ResolvedTerrain { settings, .. }) = &self.terrain else { return Ok(()) };
        let table = Kind::Terrain.named("");
        self.check_cells(&table, settings.cells)?;
        if settings.room().is_none() && settings.rooms != glam::UVec2::ZERO {
            return Err(table.mistake(
                "rooms",
                format_args!("is {}, but a room must be at least 2 cells on a side", settings.rooms),
            ));
        }
        for (key, fills) in [("shapes", &settings.shapes), ("sources", &settings.sources), ("drains", &settings.drains)]
        {
            for fill in fills {
                if let Shape::Mask(name) = &fill.shape {
                    self.index(Kind::Mask, name).map_err(|error| error.about(table.path(key)))?;
                }
                if key == "shapes" && fill.rate.is_some() {
                    return Err(table.mistake(key, "has a `rate`, which is for sources and drains"));
                }
                if key != "shapes" && matches!(fill.material, Some(Material::Empty | Material::Wall)) {
                    return Err(table.mistake(key, "can have only the materials \"sand\" and \"water\""));
                }
            }
        }
        let fastest = FASTEST_FALL * f64::from(self.world.tick_rate) * self.world.size.y / f64::from(settings.cells.y);
        if settings.fall_speed > fastest {
            let what =
                format_args!("is {}, above the {fastest} that makes {FASTEST_FALL} cells a tick", settings.fall_speed);
            return Err(table.mistake("fall_speed", what));
        }
        self.routes.iter().try_for_each(|Named { name, settings }| {
            let table = Kind::Route.named(name);
            match &settings.goal {
                Goal::Shape(shape) => self.check_shape(shape).map_err(|error| error.about(table.path("goal"))),
                Goal::Points(points) => self.check_points(&table, "goal", points),
            }
        })
    }
}
