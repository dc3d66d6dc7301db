//! The limits that a scene's values put on each other.

use super::resolved::{Named, Resolved, ResolvedFlock, ResolvedTerrain};
use crate::error::Diagnostic;
use crate::scene::assets::map_file::check_size;
use crate::scene::schema::setting::{ANY, FAR, Rect, Setting};
use crate::scene::schema::shape::{Material, Shape};
use crate::scene::schema::spawn::Spawn;
use crate::scene::schema::table::{Kind, Table};
use crate::scene::tables::emitters::EmitterSettings;
use crate::scene::tables::flock::{Blend, ColorBy, FlockSettings, Sprite};
use crate::scene::tables::relations::RelationSettings;
use crate::scene::tables::terrain::{Goal, TerrainSettings};
use crate::scene::timeline::command::{Agent, Command};

/// The shortest side of a flock's bounds, as a share of the world's longer side: a thousand units of position.
const MIN_SIDE: f64 = 2e-6;
/// The most cells that a grain falls in one tick.
const FASTEST_FALL: f64 = 128.0;
/// The shortest side of a cell, as a share of the world's longer side: about fifty units of position.
const MIN_CELL: f64 = 1e-7;

pub(crate) type Checked = Result<(), Diagnostic>;

pub(super) fn check_finite(numbers: &[f64]) -> Checked {
    match numbers.iter().all(|number| number.abs() <= FAR) {
        true => Ok(()),
        false => Err(Diagnostic::new(format!("the numbers {numbers:?} must be within {FAR:e} of zero"))),
    }
}

impl FlockSettings {
    /// Says why `agent` cannot be in this flock, if it cannot.
    pub(crate) fn admit(&self, Agent { position, velocity, .. }: &Agent) -> Result<(), String> {
        let Rect { origin, size } = self.bounds;
        if !self.bounds.contains(*position) {
            Err(format!("the position {position} is outside the flock's bounds, {origin} to {}", origin + size))
        } else if !velocity.is_finite() || velocity.length() > self.speed_ceiling {
            Err(format!("the velocity {velocity} is above the flock's `speed_ceiling` of {}", self.speed_ceiling))
        } else {
            Ok(())
        }
    }

    /// The key whose value makes the flock a directed one, if any does.
    pub(super) fn directing_key(&self) -> Option<&'static str> {
        let reasons = [
            ("form", !self.form.is_empty()),
            ("lifetime", self.lifetime > 0.0),
            ("fade", self.fade > 0.0),
            ("deposit", self.deposit > 0.0),
            ("sniff", self.sniff != 0.0),
            ("color_by", self.color_by as u32 > ColorBy::Id as u32),
        ];
        reasons.into_iter().find_map(|(key, applies)| applies.then_some(key))
    }
}

impl Resolved {
    /// Whether `flock` is a directed one as the scene stands.
    pub(super) fn directs(&self, flock: &ResolvedFlock) -> bool {
        let name = &flock.name;
        let related = |Named { settings, .. }: &Named<RelationSettings>| {
            settings.flock == *name || settings.other == *name && settings.eat > 0.0
        };
        flock.rule.is_some()
            || flock.settings.directing_key().is_some()
            || self.relations.iter().any(related)
            || self.forces.iter().any(|force| force.settings.acts_on(name))
            || self.emitters.iter().any(|emitter| emitter.settings.flock == *name)
    }

    /// The limits on fixed values, and then those on live ones.
    pub(crate) fn check(&self) -> Checked {
        self.flocks.iter().try_for_each(|flock| self.check_flock_fixed(flock))?;
        self.check_cast()?;
        self.check_land()?;
        self.check_colonies()?;
        // A scene with no depots has no table of goods to list, but may have been given colours for some.
        self.check_live(&Kind::Goods.named(""))?;
        self.tables().iter().try_for_each(|table| self.check_live(table))
    }

    /// The limits on one table's live values. None depends on a live value of another table.
    pub(super) fn check_live(&self, table: &Table) -> Checked {
        let index = self.index(table.kind, &table.name)?;
        match table.kind {
            Kind::Flock => self.check_flock_live(&self.flocks[index]),
            Kind::Emitter => self.check_emitter(table, &self.emitters[index].settings),
            Kind::Terrain => self.check_fall_speed(table, &self.terrain()?.settings),
            Kind::Route => match &self.routes[index].settings.goal {
                Goal::Shape(shape) => self.check_shape(shape).map_err(|error| error.about(table.path("goal"))),
                Goal::Points(points) => self.check_points(table, "goal", points),
            },
            Kind::Goods => {
                self.colonies.goods.colors.keys().try_for_each(|item| self.check_item(table, "colors", item))
            }
            Kind::Camera => self.check_reference(table, "follow", Kind::Tank, &self.camera.follow),
            _ => Ok(()),
        }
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
    pub(super) fn check_command(&self, command: &Command) -> Checked {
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

    fn check_flock_fixed(&self, flock: &ResolvedFlock) -> Checked {
        let table = Kind::Flock.named(&flock.name);
        let settings = &flock.settings;
        let FlockSettings { bounds, count, capacity, .. } = *settings;
        let world = self.world.size;
        if bounds.origin.min_element() < 0.0 || (bounds.origin + bounds.size).cmpgt(world * (1.0 + 1e-12)).any() {
            let outside = table.mistake("bounds", format_args!("reach outside the world, whose size is {world}"));
            return Err(outside.with_help("they are [x, y, width, height]"));
        }
        let side = bounds.size.min_element();
        let least_side = world.max_element() * MIN_SIDE;
        if side < least_side {
            let thin = table.mistake("bounds", format_args!("have a side of {side}, under the limit of {least_side}"));
            return Err(thin.with_help("widen them or the world"));
        }
        if capacity != 0 && capacity < count {
            let small = table.mistake("capacity", format_args!("is {capacity}, under the `count` of {count}"));
            return Err(small.with_help("raise it"));
        }
        if settings.sprite == Sprite::Fish && settings.blend == Blend::Add {
            return Err(table.mistake("blend", "is \"add\", but fish are opaque").with_help("leave it out"));
        }
        if let Spawn::Mask(name) = &settings.spawn {
            self.index(Kind::Mask, name).map_err(|error| error.about(table.path("spawn")))?;
        }
        Ok(())
    }

    /// The limits on a flock's live values that a tick relies on.
    pub(super) fn check_flock_can_step(&self, flock: &ResolvedFlock) -> Checked {
        let table = Kind::Flock.named(&flock.name);
        let settings = &flock.settings;
        let speeds = [("max_speed", settings.max_speed), ("spawn_speed", settings.spawn_speed)];
        if let Some((key, speed)) = speeds.into_iter().find(|(_, speed)| *speed > settings.speed_ceiling) {
            let what = format_args!("is {speed}, above the `speed_ceiling` of {}", settings.speed_ceiling);
            return Err(table.mistake(key, what).with_help("raise `speed_ceiling` in the scene"));
        }
        for (key, speed) in speeds {
            self.check_pace(settings, (&table, key), speed)?;
        }
        if settings.color_by == ColorBy::Rule && flock.rule.is_none() {
            let ruleless = table.mistake("color_by", "is \"rule\", but the flock has none");
            return Err(ruleless.with_help("name a WGSL file in `rule`"));
        }
        if let Some(key) = settings.directing_key().filter(|_| !flock.directed) {
            let unprepared = table.mistake(key, "needs state for each agent, which this flock was built without");
            return Err(unprepared.with_help("set it in the scene, or in one of its events"));
        }
        Ok(())
    }

    fn check_flock_live(&self, flock: &ResolvedFlock) -> Checked {
        let table = Kind::Flock.named(&flock.name);
        let settings = &flock.settings;
        let FlockSettings { max_speed, min_speed, .. } = *settings;
        // A curve holds the least speed under the most, however they cross.
        let has_curve = |key: &str| self.tracks.contains_key(&table.path(key));
        if min_speed > max_speed && !has_curve("min_speed") && !has_curve("max_speed") {
            let inverted =
                table.mistake("min_speed", format_args!("is {min_speed}, above the `max_speed` of {max_speed}"));
            return Err(inverted.with_help("raise `max_speed`"));
        }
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
        self.check_flock_can_step(flock)
    }

    fn check_emitter(&self, table: &Table, emitter: &EmitterSettings) -> Checked {
        let flock = &self.flocks[self.index(Kind::Flock, &emitter.flock)?].settings;
        self.check_area(&emitter.area).map_err(|error| error.about(table.path("area")))?;
        if emitter.speed > flock.speed_ceiling {
            let what =
                format_args!("is {}, above the flock's `speed_ceiling` of {}", emitter.speed, flock.speed_ceiling);
            return Err(table.mistake("speed", what));
        }
        self.check_pace(flock, (table, "speed"), emitter.speed)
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
        self.scents.iter().try_for_each(|scent| self.check_cells(&Kind::Scent.named(&scent.name), scent.settings.cells))
    }

    fn check_cells(&self, table: &Table, cells: glam::UVec2) -> Checked {
        check_size(cells).map_err(|limit| table.mistake("cells", format_args!("asks for {limit}")))?;
        self.check_cell_size(table, cells)
    }

    pub(super) fn check_cell_size(&self, table: &Table, cells: glam::UVec2) -> Checked {
        let cell = self.world.size / cells.as_dvec2();
        if cell.min_element() < MIN_CELL * self.world.size.max_element() {
            return Err(table.mistake(
                "cells",
                format_args!("makes cells of {cell} points, thinner than {MIN_CELL:e} of the world"),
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
        Ok(())
    }

    fn check_fall_speed(&self, table: &Table, terrain: &TerrainSettings) -> Checked {
        let fastest = FASTEST_FALL * f64::from(self.world.tick_rate) * self.world.size.y / f64::from(terrain.cells.y);
        if terrain.fall_speed > fastest {
            let what =
                format_args!("is {}, above the {fastest} that makes {FASTEST_FALL} cells a tick", terrain.fall_speed);
            return Err(table.mistake("fall_speed", what));
        }
        Ok(())
    }
}
