//! Settings that are good, but can have no effect.

use std::collections::{BTreeMap, BTreeSet};

use super::needs::NEEDS;
use crate::scene::resolve::resolved::{Resolved, ResolvedFlock, ResolvedMask};
use crate::scene::schema::address::Address;
use crate::scene::schema::shape::Shape;
use crate::scene::schema::table::Table;
use crate::scene::schema::value::Value;
use crate::scene::tables::flock::ColorBy;
use crate::scene::tables::kinds::Kind;
use crate::scene::tables::look::Fit;
use crate::scene::tables::mask::Channel;
use crate::scene::tables::routes::Goal;
use crate::scene::timeline::command::Command;
use crate::scene::timeline::track::parts_of;

/// A mask gets a warning if more than this share of it makes no wall. The soft edges of thin strokes are less.
const MOSTLY_FAINT: f64 = 0.3;

/// The mask that a shape is, if it is one.
fn mask_in(shape: &Shape) -> Option<&str> {
    if let Shape::Mask(name) = shape { Some(name) } else { None }
}

impl Resolved {
    /// A warning for each setting that can have no effect, through the curves, the events and the commands of a take.
    pub(crate) fn idle_settings(&self, take: &[(u64, Command)]) -> Vec<String> {
        let mut warnings = Vec::new();
        for kind in NEEDS.iter().map(|need| need.kind).collect::<BTreeSet<_>>() {
            warnings.extend(self.unmet_needs(kind, take));
        }
        warnings.extend(self.masks.iter().flat_map(|mask| self.idle_in_mask(mask)));
        warnings.extend(self.flocks.iter().filter_map(|flock| self.untinted_home(flock)));
        warnings.extend(self.faint_masks(take));
        warnings.extend(self.contested_keys());
        warnings.extend(self.dropped_and_unseen(take));
        warnings
    }

    /// A key counts as set if it ever leaves its default. One whose default is derived counts if it was
    /// chosen, or leaves its starting value.
    fn unmet_needs(&self, kind: Kind, take: &[(u64, Command)]) -> Vec<String> {
        let needs = || NEEDS.iter().enumerate().filter(|(_, need)| need.kind == kind);
        let mut defaults = BTreeMap::<(Table, &str), Option<Value>>::new();
        let mut set = BTreeSet::new();
        let mut met = BTreeSet::new();
        self.each_state(kind, take.iter().map(|(tick, command)| (*tick, command)), |scene, table| {
            let (Ok(index), Ok(settings)) = (scene.index(kind, &table.name), scene.settings(table)) else { return };
            for (number, need) in needs() {
                if met.contains(&(index, number)) || (need.is_met)(scene, index) {
                    met.insert((index, number));
                    continue;
                }
                for parameter in need.keys.iter().filter_map(|key| table.parameter(key).ok()) {
                    let value = Some(settings.get(parameter));
                    let default = defaults.entry((table.clone(), parameter.name));
                    let path = table.path(parameter.name);
                    let is_default =
                        *default.or_insert_with(|| kind.plain_default(parameter).or(value.clone())) == value;
                    if !is_default || self.chosen.contains(&path) {
                        set.insert((index, number, path));
                    }
                }
            }
        });
        let unmet = set.into_iter().filter(|(index, number, _)| !met.contains(&(*index, *number)));
        unmet.map(|(_, number, path)| format!("`{path}` has no effect {}", NEEDS[number].without)).collect()
    }

    fn idle_in_mask(&self, ResolvedMask { name, settings, .. }: &ResolvedMask) -> Vec<String> {
        let is_shape = settings.shape.is_some();
        let world = self.world.size;
        let idle = [
            ("position", is_shape && settings.position != world / 2.0, "a shape"),
            ("size", is_shape && settings.size != world, "a shape"),
            ("fit", is_shape && settings.fit != Fit::default(), "a shape"),
            ("channel", is_shape && settings.channel != Channel::default(), "a shape"),
            ("font", is_shape && settings.font != "sans-bold", "a shape"),
            ("color", !settings.file.is_empty() && settings.color.0 != [255; 4], "a file"),
        ];
        let idle = idle.into_iter().filter(|(_, is_idle, _)| *is_idle);
        idle.map(|(key, _, source)| format!("`mask.{name}.{key}` has no effect on {source}")).collect()
    }

    /// Text and shapes are white, which surprises whoever has given the flock a colour.
    fn untinted_home(&self, ResolvedFlock { name, settings, .. }: &ResolvedFlock) -> Option<String> {
        let mask = match settings.color_by {
            ColorBy::Home => &settings.form,
            ColorBy::Mask => &settings.color_mask,
            _ => return None,
        };
        let mask = self.masks.iter().find(|known| known.name == *mask)?;
        let table = Kind::Flock.named(name);
        let color = table.parameter("color").ok()?;
        let has_color = Kind::Flock.plain_default(color) != Some(self.settings(&table).ok()?.get(color));
        (has_color && mask.settings.file.is_empty() && mask.settings.color.0 == [255; 4]).then(|| {
            format!("flock `{name}` takes its colour from mask `{0}`, which is white; set `mask.{0}.color`", mask.name)
        })
    }

    /// Masks that are used for cells, of which too little is solid.
    fn faint_masks(&self, take: &[(u64, Command)]) -> Vec<String> {
        let fills = self.terrain.iter().map(|terrain| &terrain.settings);
        let fills = fills.flat_map(|terrain| terrain.shapes.iter().chain(&terrain.sources).chain(&terrain.drains));
        let food = self.colonies.ants.iter().flat_map(|ants| &ants.settings.food);
        let commands = self.events.iter().map(|event| &event.command).chain(take.iter().map(|(_, command)| command));
        let painted = commands.filter_map(|command| match command {
            Command::Paint(_, shape) | Command::Erase(_, shape) | Command::Feed(_, shape, _) => Some(shape),
            _ => None,
        });
        let goals = self.routes.iter().filter_map(|route| match &route.settings.goal {
            Goal::Shape(shape) => Some(shape),
            Goal::Points(_) => None,
        });
        let shapes = fills.map(|fill| &fill.shape).chain(food.map(|food| &food.shape)).chain(painted).chain(goals);
        let warn = |name: &str| {
            let what = match self.mask(name)?.faint_share() {
                1.0 => format!("mask `{name}` gives no wall, goal or other cell, since all of it is too faint"),
                share if share > MOSTLY_FAINT => {
                    format!("{:.0}% of mask `{name}` is too faint to give a wall, goal or other cell", 100.0 * share)
                }
                _ => return None,
            };
            Some(format!(
                "{what}; a part counts if it is more than half there, so try another `channel`, or make it opaque"
            ))
        };
        shapes.filter_map(mask_in).collect::<BTreeSet<_>>().into_iter().filter_map(warn).collect()
    }

    /// Keys to which two events give different values on one tick.
    fn contested_keys(&self) -> Vec<String> {
        let mut warnings = BTreeMap::new();
        for events in self.events.chunk_by(|a, b| a.tick == b.tick).filter(|events| events.len() > 1) {
            let mut values = BTreeMap::new();
            let changes = events
                .iter()
                .flat_map(|event| if let Command::Set(changes) = &event.command { &changes[..] } else { &[] });
            for part in changes
                .flat_map(|(path, value)| Address::parse(path).and_then(|address| parts_of(&address, value)))
                .flatten()
            {
                let (path, value) = (part.address.path(), part.value.to_string());
                if values.insert(path.clone(), value.clone()).is_some_and(|earlier| earlier != value) {
                    let seconds = Value::from(events[0].tick as f64 / self.timing.tick_rate);
                    let warning = format!(
                        "two events at {seconds} seconds set `{path}`, and only the later in the file has any effect"
                    );
                    warnings.entry(path).or_insert(warning);
                }
            }
        }
        warnings.into_values().collect()
    }
}
