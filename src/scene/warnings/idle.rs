//! Settings that are good, but can have no effect.

use std::collections::{BTreeMap, BTreeSet};

use super::needs::NEEDS;
use crate::scene::assets::sequence::Pattern;
use crate::scene::assets::wgsl::defines_of_agent;
use crate::scene::resolve::resolved::{Resolved, ResolvedFlock, ResolvedMask, ResolvedTerrain};
use crate::scene::schema::address::Address;
use crate::scene::schema::shape::{Material, Shape};
use crate::scene::schema::table::Table;
use crate::scene::schema::value::Value;
use crate::scene::tables::flock::ColorBy;
use crate::scene::tables::kinds::Kind;
use crate::scene::tables::look::Fit;
use crate::scene::tables::mask::Channel;
use crate::scene::tables::routes::Goal;
use crate::scene::timeline::command::Command;
use crate::scene::timeline::track::{Part, parts_of};

/// A mask gets a warning if more than this share of it makes no wall. The soft edges of thin strokes are less.
const MAX_FAINT_SHARE: f64 = 0.3;

/// Returns the name of the mask that `shape` is, if it is one.
fn mask_name(shape: &Shape) -> Option<&str> {
    if let Shape::Mask(name) = shape { Some(name) } else { None }
}

/// Warns of a `size` or an `angle` in a flock's rule that nothing uses.
fn unused_shapes(flock: &ResolvedFlock, is_3d: bool) -> Vec<String> {
    let Some(rule) = &flock.rule else { return Vec::new() };
    let mut warnings = Vec::new();
    for (function, is_used) in ["size", "angle"].into_iter().zip(flock.rule_shapes) {
        let is_called = rule.text.matches(&format!("{function}(")).count() > 1;
        if defines_of_agent(&rule.text, function) && !is_used && !is_called {
            let name = &flock.name;
            warnings.push(match function {
                "angle" if is_3d => "the rule's `angle` has no effect in 3D".into(),
                _ => format!("the rule's `{function}` has no effect until `flock.{name}.{function}_by` is \"rule\""),
            });
        }
    }
    warnings
}

impl Resolved {
    /// Returns a warning for each setting that has no effect in any state that the curves, the events and the commands
    /// of `take` lead to.
    pub(crate) fn idle_settings(&self, take: &[(u64, Command)]) -> Vec<String> {
        let mut warnings = Vec::new();
        for kind in NEEDS.iter().map(|need| need.kind).collect::<BTreeSet<_>>() {
            warnings.extend(self.unmet_needs(kind, take));
        }
        warnings.extend(self.masks.iter().flat_map(|mask| self.idle_in_mask(mask)));
        warnings.extend(self.flocks.iter().filter_map(|flock| self.white_mask_hides_color(flock)));
        warnings.extend(self.flocks.iter().flat_map(|flock| unused_shapes(flock, self.world.is_3d())));
        warnings.extend(self.flocks.iter().filter_map(|flock| self.model_without_colors(flock)));
        warnings.extend(self.unused_fields());
        warnings.extend(self.loop_warnings());
        warnings.extend(self.faint_masks(take));
        warnings.extend(self.frozen_masks());
        warnings.extend(self.contested_keys());
        warnings.extend(self.dropped_and_unseen(take));
        warnings
    }

    /// Warns of the keys in tables of `kind` that are set, but whose need is never met. A key counts as set if it ever
    /// leaves its default. One whose default is derived counts if it was given, or leaves its starting value.
    fn unmet_needs(&self, kind: Kind, take: &[(u64, Command)]) -> Vec<String> {
        let needs = || NEEDS.iter().enumerate().filter(|(_, need)| need.kind == kind);
        let mut defaults = BTreeMap::<(Table, &str), Value>::new();
        // Both of these go by the index of a table and the index of a need.
        let mut set_keys = BTreeSet::new();
        let mut met = BTreeSet::new();
        self.each_state(kind, take.iter().map(|(tick, command)| (*tick, command)), |scene, table| {
            let Ok(table_index) = scene.index(kind, &table.name) else { return };
            let Ok(settings) = scene.settings(table) else { return };
            for (need_index, need) in needs() {
                if met.contains(&(table_index, need_index)) || (need.is_met)(scene, table_index) {
                    met.insert((table_index, need_index));
                    continue;
                }
                for parameter in need.keys.iter().filter_map(|key| table.parameter(key).ok()) {
                    let value = settings.get(parameter);
                    let default = defaults
                        .entry((table.clone(), parameter.name))
                        .or_insert_with(|| kind.plain_default(parameter).unwrap_or_else(|| value.clone()));
                    let path = table.path(parameter.name);
                    if *default != value || self.chosen.contains(&path) {
                        set_keys.insert((table_index, need_index, path));
                    }
                }
            }
        });
        let mut warnings = Vec::new();
        for (table_index, need_index, path) in set_keys {
            if !met.contains(&(table_index, need_index)) {
                warnings.push(format!("`{path}` has no effect {}", NEEDS[need_index].without));
            }
        }
        warnings
    }

    /// Warns of the keys of a mask that its kind of source ignores.
    fn idle_in_mask(&self, mask: &ResolvedMask) -> Vec<String> {
        let ResolvedMask { name, settings, anchor, pivot, .. } = mask;
        let is_silhouette = mask.is_moving() && settings.threshold > 0.0;
        let has_own_colors = !is_silhouette && (settings.live || !settings.file.is_empty());
        let is_shape = settings.shape.is_some();
        let world = self.world.size.xy;
        let idle = [
            ("position", is_shape && anchor != pivot && *anchor != world / 2.0, "a shape that stays where it is"),
            ("size", is_shape && settings.size != world, "a shape"),
            ("fit", is_shape && settings.fit != Fit::default(), "a shape"),
            ("channel", is_shape && settings.channel != Channel::default(), "a shape"),
            ("font", is_shape && settings.font != "sans-bold", "a shape"),
            ("weight", is_shape && settings.weight != 0, "a shape"),
            (
                "color",
                has_own_colors && settings.color.0 != [255; 4],
                if settings.live { "a live picture" } else { "a file" },
            ),
            ("resolution", !mask.is_moving() && settings.resolution != 640, "a still mask"),
            ("threshold", !mask.is_moving() && settings.threshold != 0.0, "a still mask"),
            (
                "repeat",
                (!mask.is_moving() || settings.file.is_empty()) && settings.repeat,
                "what is no video or sequence",
            ),
            (
                "invert",
                mask.is_moving() && settings.invert && settings.size.cmplt(world).any(),
                "the world outside a moving mask's `size`",
            ),
            ("fps", Pattern::of(&settings.file).is_none() && settings.fps != 30.0, "what is no sequence"),
        ];
        let idle = idle.into_iter().filter(|(_, is_idle, _)| *is_idle);
        idle.map(|(key, _, source)| format!("`mask.{name}.{key}` has no effect on {source}")).collect()
    }

    /// Warns of a flock that was given a `color`, but takes its colour from a mask of text or a shape that is left
    /// white.
    fn white_mask_hides_color(&self, ResolvedFlock { name, settings, .. }: &ResolvedFlock) -> Option<String> {
        let mask = match settings.color_by {
            ColorBy::Home => &settings.form,
            ColorBy::Mask => &settings.color_mask,
            _ => return None,
        };
        let mask = self.masks.iter().find(|known| known.name == *mask)?;
        let has_color = self.chosen.contains(&Kind::Flock.named(name).path("color"));
        let has_one_color =
            if mask.is_moving() { mask.settings.threshold > 0.0 } else { mask.settings.file.is_empty() };
        let is_white = has_one_color && mask.settings.color.0 == [255; 4];
        (has_color && is_white).then(|| {
            format!("flock `{name}` takes its colour from mask `{0}`, which is white; set `mask.{0}.color`", mask.name)
        })
    }

    /// Warns of a flock that takes its colour from a model that has none.
    fn model_without_colors(&self, ResolvedFlock { name, settings, .. }: &ResolvedFlock) -> Option<String> {
        let model = self.model(&settings.form)?;
        (settings.color_by == ColorBy::Home && model.surface.is_white())
            .then(|| format!("flock `{name}` takes its colour from model `{}`, whose vertices have none", model.name))
    }

    /// Warns of each field that no flock follows and no rule reads.
    fn unused_fields(&self) -> Vec<String> {
        let uses = |flock: &ResolvedFlock, field: &str| {
            let function = format!("field_{}", field.replace('-', "_"));
            flock.settings.flow_field == field || flock.rule.as_ref().is_some_and(|rule| rule.text.contains(&function))
        };
        let names = self.fields.iter().map(|field| &field.name);
        let unused = names.filter(|name| !self.flocks.iter().any(|flock| uses(flock, name)));
        unused.map(|name| format!("field `{name}` has no effect until a flock has `flow_field = \"{name}\"`")).collect()
    }

    /// Returns the shapes that are turned into cells: for terrain, food and goals, in the scene and in `take`.
    fn shapes_made_into_cells<'a>(&'a self, take: &'a [(u64, Command)]) -> Vec<&'a Shape> {
        let mut shapes = Vec::new();
        if let Some(ResolvedTerrain { settings, .. }) = &self.terrain {
            let fills = settings.shapes.iter().chain(&settings.sources).chain(&settings.drains);
            shapes.extend(fills.map(|fill| &fill.shape));
        }
        for ants in &self.colonies.ants {
            shapes.extend(ants.settings.food.iter().map(|food| &food.shape));
        }
        let commands = self.events.iter().map(|event| &event.command).chain(take.iter().map(|(_, command)| command));
        for command in commands {
            if let Command::Paint(_, shape)
            | Command::Erase(_, shape)
            | Command::Feed(_, shape, _)
            | Command::AddFood(_, shape, _) = command
            {
                shapes.push(shape);
            }
        }
        for route in &self.routes {
            if let Goal::Shape(shape) = &route.settings.goal {
                shapes.push(shape);
            }
        }
        shapes
    }

    /// Warns of masks that are turned into cells, but of which too little is solid.
    fn faint_masks(&self, take: &[(u64, Command)]) -> Vec<String> {
        let names: BTreeSet<_> = self.shapes_made_into_cells(take).into_iter().filter_map(mask_name).collect();
        let mut warnings = Vec::new();
        for name in names {
            let Some(mask) = self.mask(name).filter(|mask| !mask.is_moving()) else { continue };
            let share = mask.image.faint_share();
            let what = if share == 1.0 {
                format!("mask `{name}` gives no wall, goal or other cell, since all of it is too faint")
            } else if share > MAX_FAINT_SHARE {
                format!("{:.0}% of mask `{name}` is too faint to give a wall, goal or other cell", 100.0 * share)
            } else {
                continue;
            };
            let help = "a part counts if it is more than half there, so try another `channel`, or make it opaque";
            warnings.push(format!("{what}; {help}"));
        }
        warnings
    }

    /// Warns of moving masks that are used where only their first picture counts.
    fn frozen_masks(&self) -> Vec<String> {
        let mut shapes = Vec::new();
        if let Some(ResolvedTerrain { settings, .. }) = &self.terrain {
            let grains = settings.shapes.iter().filter(|fill| fill.material.is_some_and(|of| of != Material::Wall));
            shapes.extend(grains.chain(&settings.sources).chain(&settings.drains).map(|fill| &fill.shape));
        }
        shapes.extend(self.colonies.ants.iter().flat_map(|ants| &ants.settings.food).map(|food| &food.shape));
        let names: BTreeSet<_> = shapes.into_iter().filter_map(mask_name).collect();
        let moving = names.into_iter().filter(|name| self.mask(name).is_some_and(ResolvedMask::is_moving));
        moving
            .map(|name| {
                format!("mask `{name}` moves, but sand, water, sources, drains and food take only its first picture")
            })
            .collect()
    }

    /// Warns of keys to which two events give different values on one tick.
    fn contested_keys(&self) -> Vec<String> {
        let mut warnings = BTreeMap::new();
        for events in self.events.chunk_by(|a, b| a.tick == b.tick).filter(|events| events.len() > 1) {
            let seconds = Value::from(events[0].tick as f64 / self.timing.tick_rate);
            let mut values = BTreeMap::new();
            for part in events.iter().flat_map(|event| parts_set_by(&event.command)) {
                let path = part.address.path();
                let value = part.value.to_string();
                let earlier = values.insert(path.clone(), value.clone());
                if earlier.is_some_and(|earlier| earlier != value) {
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

/// Returns the parameters and entries that `command` sets, leaving out any that are wrong.
fn parts_set_by(command: &Command) -> Vec<Part> {
    let Command::Set(changes) = command else { return Vec::new() };
    let mut parts = Vec::new();
    for (path, value) in changes {
        if let Ok(address) = Address::parse(path) {
            parts.extend(parts_of(&address, value).unwrap_or_default());
        }
    }
    parts
}
