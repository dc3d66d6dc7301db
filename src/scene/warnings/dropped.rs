//! What a scene asks for that comes to nothing: agents with no room, places outside the world, and a blank picture.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec2;

use crate::scene::resolve::resolved::Resolved;
use crate::scene::schema::color::Color;
use crate::scene::schema::setting::Rect;
use crate::scene::schema::shape::{Material, Shape};
use crate::scene::schema::spawn::Spawn;
use crate::scene::schema::value::Value;
use crate::scene::tables::camera::Subject;
use crate::scene::tables::flock::{Blend, ColorBy, FlockSettings};
use crate::scene::tables::kinds::Kind;
use crate::scene::timeline::command::Command;

/// A rectangle's least and greatest corners.
type Corners = [DVec2; 2];

fn around(from: DVec2, to: DVec2, margin: f64) -> Corners {
    [from.min(to) - margin, from.max(to) + margin]
}

/// `None` for a mask, which is refused if it is outside the world.
fn corners_of_shape(shape: &Shape) -> Option<Corners> {
    match *shape {
        Shape::Disc([x, y, radius]) => Some(around(DVec2::new(x, y), DVec2::new(x, y), radius)),
        Shape::Line([x, y, x2, y2, width]) => Some(around(DVec2::new(x, y), DVec2::new(x2, y2), width / 2.0)),
        Shape::Rect([x, y, width, height]) => Some(around(DVec2::new(x, y), DVec2::new(x + width, y + height), 0.0)),
        Shape::Mask(_) => None,
    }
}

fn corners_of_area(area: &Spawn) -> Option<Corners> {
    match *area {
        Spawn::Disc(disc) => corners_of_shape(&Shape::Disc(disc)),
        Spawn::Ring([x, y, inner, outer]) => corners_of_shape(&Shape::Disc([x, y, inner.max(outer)])),
        Spawn::Rect(rect) => corners_of_shape(&Shape::Rect(rect)),
        Spawn::Ball([x, y, _, radius]) | Spawn::Shell([x, y, _, _, radius]) => {
            corners_of_shape(&Shape::Disc([x, y, radius]))
        }
        Spawn::Box([x, y, _, width, height, _]) => corners_of_shape(&Shape::Rect([x, y, width, height])),
        Spawn::Everywhere | Spawn::Mask(_) | Spawn::Model(_) | Spawn::File(_) => None,
    }
}

/// Returns the least and the greatest z of an `area` of a 3D world.
fn depths_of_area(area: &Spawn) -> Option<[f64; 2]> {
    match *area {
        Spawn::Ball([_, _, z, radius]) | Spawn::Shell([_, _, z, _, radius]) => Some([z - radius, z + radius]),
        Spawn::Box([_, _, z, _, _, depth]) => Some([z, z + depth]),
        _ => None,
    }
}

fn is_outside(corners: Option<Corners>, frame: Rect) -> bool {
    corners.is_some_and(|[low, high]| high.cmplt(frame.origin).any() || low.cmpgt(frame.origin + frame.size).any())
}

/// Why a flock's agents leave no mark on `background`, if they leave none. `None` stands for a changing background.
fn why_unseen(flock: &FlockSettings, background: Option<Color>) -> Option<&'static str> {
    let is_plain = flock.color_by == ColorBy::Fixed && !flock.sprite.is_file();
    match flock.blend {
        _ if flock.size == 0.0 => Some("has a `size` of 0"),
        _ if flock.opacity == 0.0 => Some("has an `opacity` of 0"),
        Blend::Add if is_plain && flock.color.0[..3] == [0; 3] => Some("adds black light; try `blend = \"over\"`"),
        Blend::Add if background == Some(Color([u8::MAX; 4])) => Some("adds light to white; try `blend = \"over\"`"),
        Blend::Over if is_plain && background == Some(flock.color) => Some("has the background's `color`"),
        _ => None,
    }
}

impl Resolved {
    /// A warning for each, through the curves, the events and the commands of a take.
    pub(super) fn dropped_and_unseen(&self, take: &[(u64, Command)]) -> Vec<String> {
        let events = self.events.iter().map(|event| &event.command);
        let commands: Vec<&Command> = events.chain(take.iter().map(|(_, command)| command)).collect();
        let mut warnings = self.full_flocks(take, &commands);
        warnings.extend(self.places_outside(&commands));
        warnings.extend(self.absent_materials(&commands));
        warnings.extend(self.camera_outside(&commands));
        warnings.extend(self.blank_picture(&commands));
        warnings
    }

    /// Whether a curve or a command sets any path that starts with `prefix`.
    fn changes(&self, prefix: &str, commands: &[&Command]) -> bool {
        let sets = |command: &&Command| match command {
            Command::Set(changes) => changes.iter().any(|(path, _)| path.starts_with(prefix)),
            _ => false,
        };
        self.tracks.keys().any(|path| path.starts_with(prefix)) || commands.iter().any(sets)
    }

    /// Flocks that are added to, but are full from the start and never lose an agent.
    fn full_flocks(&self, take: &[(u64, Command)], commands: &[&Command]) -> Vec<String> {
        let mut growing: BTreeSet<&str> = self.emitters.iter().map(|emitter| emitter.settings.flock.as_str()).collect();
        let mut shrinking = BTreeSet::new();
        for command in commands {
            match command {
                Command::Spawn(flock, ..) => growing.insert(flock),
                Command::RemoveIn(flock, _)
                | Command::RemoveNearest(flock, _)
                | Command::RemoveIn3d(flock, _)
                | Command::RemoveNearest3d(flock, _) => shrinking.insert(flock.clone()),
                _ => false,
            };
        }
        if growing.is_empty() {
            return Vec::new();
        }
        let hunts = self.relations.iter().filter(|relation| relation.settings.eat > 0.0);
        shrinking.extend(hunts.map(|relation| relation.settings.other.clone()));
        self.each_state(Kind::Flock, take.iter().map(|(tick, command)| (*tick, command)), |scene, table| {
            let flock = scene.flocks.iter().find(|flock| flock.name == table.name);
            if flock.is_some_and(|flock| flock.settings.lifetime > 0.0 || flock.rule.is_some()) {
                shrinking.insert(table.name.clone());
            }
        });
        let full = self.flocks.iter().filter(|flock| flock.settings.count == flock.settings.pool_size());
        full.filter(|flock| growing.contains(flock.name.as_str()) && !shrinking.contains(&flock.name))
            .map(|flock| {
                format!("no agent can be added to flock `{}`, which is full; give it a `capacity`", flock.name)
            })
            .collect()
    }

    /// Places to spawn that are outside a flock's bounds, and shapes of terrain that are outside the world.
    fn places_outside(&self, commands: &[&Command]) -> BTreeSet<String> {
        let mut areas: Vec<_> = self.flocks.iter().map(|flock| (&flock.name, &flock.settings.spawn)).collect();
        let mut shapes = Vec::new();
        if let Some(terrain) = &self.terrain {
            let settings = &terrain.settings;
            let fills = settings.shapes.iter().chain(&settings.sources).chain(&settings.drains);
            shapes.extend(fills.map(|fill| &fill.shape));
        }
        for command in commands {
            match command {
                Command::Spawn(flock, area, _) => areas.push((flock, area)),
                Command::Feed(_, shape, _) | Command::AddFood(_, shape, _) => shapes.push(shape),
                _ => {}
            }
        }
        // A take's strokes are left out, since a pointer strays beyond the world.
        let painted = self.events.iter().map(|event| &event.command);
        shapes.extend(painted.filter_map(|command| match command {
            Command::Paint(_, shape) => Some(shape),
            _ => None,
        }));

        let bounds: BTreeMap<_, _> =
            self.flocks.iter().map(|flock| (&flock.name, flock.settings.arena(&self.world))).collect();
        let mut warnings = BTreeSet::new();
        for (flock, area) in areas {
            let (origin, size) = self.world.arena_3d();
            let is_too_deep =
                depths_of_area(area).is_some_and(|[near, far]| far < origin.z || near > origin.z + size.z);
            if is_too_deep || bounds.get(flock).is_some_and(|&bounds| is_outside(corners_of_area(area), bounds)) {
                warnings.insert(format!("flock `{flock}` spawns outside its bounds, so its agents are moved inside"));
            }
        }
        let outside = shapes.into_iter().find(|shape| is_outside(corners_of_shape(shape), self.world.size.xy.into()));
        warnings.extend(
            outside.map(|shape| {
                format!("the shape {} is outside the world, and has no effect", Value::from(shape.clone()))
            }),
        );
        warnings
    }

    /// Keys for the look of a material that the terrain never has.
    fn absent_materials(&self, commands: &[&Command]) -> Vec<String> {
        let Some(terrain) = &self.terrain else { return Vec::new() };
        let settings = &terrain.settings;
        let has = |material: Material| {
            settings.shapes.iter().any(|fill| fill.material == Some(material))
                || settings.sources.iter().any(|fill| fill.material.unwrap_or(Material::Sand) == material)
                || terrain.map.iter().any(|map| map.cells.contains(&material))
                || commands.iter().any(|command| matches!(command, Command::Paint(painted, _) if *painted == material))
        };
        let table = Kind::Terrain.named("");
        let is_set = |key: &&&str| {
            let default = table.parameter(key).ok().and_then(|parameter| Kind::Terrain.plain_default(parameter));
            default != self.get(&table.path(key)).ok()
        };
        let looks: [(Material, &str, &[&str]); 2] = [
            (Material::Sand, "sand", &["sand_color"]),
            (Material::Water, "water", &["water_color", "rays", "caustics"]),
        ];
        let mut warnings = Vec::new();
        for (_, name, keys) in looks.into_iter().filter(|(material, ..)| !has(*material)) {
            let warn = |key| format!("`terrain.{key}` has no effect while the terrain has no {name}");
            warnings.extend(keys.iter().filter(is_set).map(warn));
        }
        warnings
    }

    fn camera_outside(&self, commands: &[&Command]) -> Option<String> {
        // A frame of other proportions than the world's shows more than the world, so this allows for twice as much.
        let reach = self.world.size.xy.max_element() / self.camera.zoom;
        let view = around(self.camera.position.xy, self.camera.position.xy, reach);
        let is_still = self.camera.follow.is_empty() && !self.changes("camera.", commands);
        if self.world.is_3d() {
            let is_at_subject = matches!(self.camera.look_at, Subject::Point(point) if point == self.camera.position);
            return (is_still && is_at_subject)
                .then(|| "`camera.position` is the point in `look_at`, so it looks along z".into());
        }
        (is_still && is_outside(Some(view), self.world.size.xy.into()))
            .then(|| "`camera.position` is so far outside the world that frames show nothing of it".into())
    }

    /// If the scene has only flocks, and none of them ever shows: why each does not.
    fn blank_picture(&self, commands: &[&Command]) -> Vec<String> {
        if self.terrain.is_some() || !self.scents.is_empty() || !self.colonies.is_empty() || !self.layers.is_empty() {
            return Vec::new();
        }
        let background = (!self.changes("look.background", commands)).then_some(self.look.background);
        let reasons: Option<Vec<_>> = self.flocks.iter().map(|flock| why_unseen(&flock.settings, background)).collect();
        let Some(reasons) = reasons else { return Vec::new() };
        let changes_look = |name: &str| {
            let keys = ["size", "opacity", "color"];
            keys.iter().any(|key| self.changes(&format!("flock.{name}.{key}"), commands))
        };
        if self.flocks.iter().any(|flock| changes_look(&flock.name)) {
            return Vec::new();
        }
        let warn = |(name, reason)| format!("frames will be blank, since flock `{name}` {reason}");
        self.flocks.iter().map(|flock| &flock.name).zip(reasons).map(warn).collect()
    }
}
