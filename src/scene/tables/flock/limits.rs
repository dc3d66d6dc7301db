//! The limits that a flock's values put on each other.

use super::{Blend, ColorBy, FlockSettings, RampBy, Sprite};
use crate::scene::assets::wgsl::defines_of_agent;
use crate::scene::resolve::limits::{Checked, Limits};
use crate::scene::resolve::resolved::{Named, Resolved, ResolvedFlock};
use crate::scene::schema::setting::Rect;
use crate::scene::schema::spawn::Spawn;
use crate::scene::schema::table::Table;
use crate::scene::tables::kinds::Kind;
use crate::scene::tables::relations::RelationSettings;
use crate::scene::tables::world::WorldSettings;
use crate::scene::timeline::command::Agent;

/// The shortest side of a flock's bounds, as a share of the world's longer side: a thousand units of position.
const MIN_SIDE: f64 = 2e-6;
/// Bounds may overhang the world by this share of it, to allow for rounding.
const OVERHANG: f64 = 1e-12;

impl Limits for FlockSettings {
    fn check_fixed(&self, scene: &Resolved, table: &Table) -> Checked {
        let Self { bounds, count, capacity, .. } = *self;
        let world = scene.world.size.xy;
        if bounds.origin.min_element() < 0.0 || (bounds.origin + bounds.size).cmpgt(world * (1.0 + OVERHANG)).any() {
            let what = format_args!("reach outside the world, whose size is {world}");
            return Err(table.mistake("bounds", what).with_help("they are [x, y, width, height]"));
        }
        let side = bounds.size.min_element();
        let min_side = world.max_element() * MIN_SIDE;
        if side < min_side {
            let what = format_args!("have a side of {side}, under the limit of {min_side}");
            return Err(table.mistake("bounds", what).with_help("widen them or the world"));
        }
        if capacity != 0 && capacity < count {
            let what = format_args!("is {capacity}, under the `count` of {count}");
            return Err(table.mistake("capacity", what).with_help("raise it"));
        }
        if self.sprite.is(Sprite::Fish) && self.blend == Blend::Add {
            return Err(table.mistake("blend", "is \"add\", but fish are opaque").with_help("leave it out"));
        }
        scene.check_reference(table, "flow_field", Kind::Field, &self.flow_field)?;
        if !matches!(self.spawn, Spawn::File(_)) {
            scene.check_area(&self.spawn).map_err(|error| error.about(table.path("spawn")))?;
        }
        scene.check_vector(table, "spawn_direction", self.spawn_direction)?;
        scene.check_sight(table, "perception_radius", self.perception_radius)
    }

    fn check_live(&self, scene: &Resolved, table: &Table) -> Checked {
        let Self { max_speed, min_speed, .. } = *self;
        // Curves may take the two speeds across each other. A tick then lowers `min_speed` to `max_speed`.
        let has_curve = |key: &str| scene.tracks.contains_key(&table.path(key));
        if min_speed > max_speed && !has_curve("min_speed") && !has_curve("max_speed") {
            let what = format_args!("is {min_speed}, above the `max_speed` of {max_speed}");
            return Err(table.mistake("min_speed", what).with_help("raise `max_speed`"));
        }
        // A flock that morphs is let go by being given no form.
        let needs_form = !scene.flocks[scene.index(Kind::Flock, &table.name)?].morphs;
        // While the key `switch` is on, `key` must name a table of that kind.
        for (switch, is_on, key, name, kind) in [
            ("follow", self.follow != 0.0, "route", &self.route, Kind::Route),
            ("deposit", self.deposit != 0.0, "lays", &self.lays, Kind::Scent),
            ("sniff", self.sniff != 0.0, "smells", &self.smells, Kind::Scent),
            ("gather", self.gather != 0.0 && needs_form, "form", &self.form, Kind::Mask),
            ("color_by", self.color_by == ColorBy::Home && needs_form, "form", &self.form, Kind::Mask),
            ("color_by", self.color_by == ColorBy::Mask, "color_mask", &self.color_mask, Kind::Mask),
            ("size_by", self.size_by == RampBy::Mask, "ramp_mask", &self.ramp_mask, Kind::Mask),
            ("opacity_by", self.opacity_by == RampBy::Mask, "ramp_mask", &self.ramp_mask, Kind::Mask),
            ("angle_by", self.angle_by == RampBy::Mask, "ramp_mask", &self.ramp_mask, Kind::Mask),
        ] {
            let is_model = key == "form" && scene.model(name).is_some();
            scene.check_reference(table, key, if is_model { Kind::Model } else { kind }, name)?;
            if is_on && name.is_empty() && key == "form" && scene.world.is_3d() {
                let help = "name a [mask.NAME] or a [model.NAME] in `form`";
                return Err(table.mistake(switch, "is on, but the flock has no `form`").with_help(help));
            }
            if is_on && name.is_empty() {
                let what = format_args!("is on, but the flock has no {}", kind.word());
                let help = format!("add a [{}.NAME], and name it in `{key}`", kind.word());
                return Err(table.mistake(switch, what).with_help(help));
            }
        }
        self.check_palette_weights(table)?;
        self.check_can_step(scene, table)
    }

    fn check_can_step(&self, scene: &Resolved, table: &Table) -> Checked {
        self.check_dimensions(scene, table)?;
        let speeds = [("max_speed", self.max_speed), ("spawn_speed", self.spawn_speed)];
        for (key, speed) in speeds {
            if speed > self.speed_ceiling {
                let what = format_args!("is {speed}, above the `speed_ceiling` of {}", self.speed_ceiling);
                return Err(table.mistake(key, what).with_help("raise `speed_ceiling` in the scene"));
            }
        }
        for (key, speed) in speeds {
            self.check_speed_per_tick(&scene.world, table, key, speed)?;
        }
        let flock = &scene.flocks[scene.index(Kind::Flock, &table.name)?];
        if self.color_by == ColorBy::Rule && flock.rule.is_none() {
            let what = "is \"rule\", but the flock has none";
            return Err(table.mistake("color_by", what).with_help("name a WGSL file in `rule`"));
        }
        self.check_ramps_by_rule(flock, table)?;
        let morphing_key = [("morph", self.morph), ("stagger", self.stagger)].into_iter().find(|(_, time)| *time > 0.0);
        let lacks_homes = morphing_key.map(|(key, _)| key).filter(|_| !flock.morphs);
        let lacks_attributes = self.directing_key(&scene.world).filter(|_| !flock.directed);
        let lacks_grid = self.bird_key().filter(|_| !flock.has_bird_keys && !scene.world.is_3d());
        if let Some(key) = lacks_attributes.or(lacks_homes).or(lacks_grid) {
            let what = "needs state for each agent, which this flock was built without";
            return Err(table.mistake(key, what).with_help("set it in the scene, or in one of its events"));
        }
        Ok(())
    }
}

impl FlockSettings {
    /// Checks that the flock's vectors, and what its ramps and colours go by, suit a world of this kind.
    fn check_dimensions(&self, scene: &Resolved, table: &Table) -> Checked {
        for (key, vector) in [("target", self.target), ("gravity", self.gravity), ("wind", self.wind)] {
            scene.check_vector(table, key, vector)?;
        }
        let of_color = match self.color_by {
            ColorBy::Density | ColorBy::Mask => Some(2),
            ColorBy::Depth | ColorBy::Bank => Some(3),
            _ => None,
        };
        scene.check_choice(table, "color_by", self.color_by, of_color)?;
        for (key, by) in self.ramps_by() {
            let of_ramp = match by {
                RampBy::Density | RampBy::Mask => Some(2),
                RampBy::Depth | RampBy::Bank => Some(3),
                _ => None,
            };
            scene.check_choice(table, key, by, of_ramp)?;
        }
        Ok(())
    }

    fn check_palette_weights(&self, table: &Table) -> Checked {
        let weights = &self.palette_weights.0;
        if !weights.is_empty() && weights.len() != self.palette.len() {
            let what =
                format_args!("has {} weights, but the palette has {} colours", weights.len(), self.palette.len());
            return Err(table.mistake("palette_weights", what));
        }
        if !weights.is_empty() && weights.iter().all(|&weight| weight == 0.0) {
            return Err(table.mistake("palette_weights", "are all 0, which leaves no colour"));
        }
        Ok(())
    }

    /// Checks that the flock's rule has the function for each ramp that goes by it.
    fn check_ramps_by_rule(&self, flock: &ResolvedFlock, table: &Table) -> Checked {
        if self.opacity_by == RampBy::Rule {
            let what = "cannot be \"rule\"";
            return Err(table.mistake("opacity_by", what).with_help("return an alpha from the rule's `color`"));
        }
        let ramps = [("size_by", self.size_by, "size"), ("angle_by", self.angle_by, "angle")];
        for ((key, by, function), is_compiled) in ramps.into_iter().zip(flock.rule_shapes) {
            if by != RampBy::Rule {
                continue;
            }
            if !flock.rule.as_ref().is_some_and(|rule| defines_of_agent(&rule.text, function)) {
                let what =
                    format_args!("is \"rule\", but the flock has no rule with `fn {function}(me: Agent) -> f32`");
                return Err(table.mistake(key, what));
            }
            if !is_compiled {
                return Err(table.mistake(key, "can be \"rule\" only if it is so from the start"));
            }
        }
        Ok(())
    }

    /// Checks that `speed`, from `key` of `table`, does not take an agent across the flock's bounds in one tick.
    pub(crate) fn check_speed_per_tick(&self, world: &WorldSettings, table: &Table, key: &str, speed: f64) -> Checked {
        let shortest_side = self.bounds.size.min_element().min(world.size.z.unwrap_or(f64::INFINITY));
        let across = shortest_side * f64::from(world.tick_rate);
        if speed <= across {
            return Ok(());
        }
        let what = format_args!("is {speed}, and above {across} an agent crosses its bounds in one tick");
        Err(table.mistake(key, what).with_help("lower it, or raise `world.tick_rate`"))
    }

    /// Checks that `agent` is inside the flock's bounds, and no faster than its `speed_ceiling`.
    pub(crate) fn check_agent(&self, agent: &Agent, world: &WorldSettings) -> Result<(), String> {
        if world.is_3d() {
            return self.check_agent_3d(agent, world);
        }
        let Agent { position, velocity, .. } = *agent;
        let arena @ Rect { origin, size } = self.arena(world);
        if agent.z != 0.0 || agent.vz != 0.0 {
            Err("it has a z, but the world is 2D".into())
        } else if !arena.contains(position) {
            Err(format!("the position {position} is outside the flock's bounds, {origin} to {}", origin + size))
        } else if !velocity.is_finite() || velocity.length() > self.speed_ceiling {
            Err(format!("the velocity {velocity} is above the flock's `speed_ceiling` of {}", self.speed_ceiling))
        } else {
            Ok(())
        }
    }

    fn check_agent_3d(&self, agent: &Agent, world: &WorldSettings) -> Result<(), String> {
        let position = agent.position_3d();
        let velocity = agent.velocity_3d();
        let (origin, size) = world.arena_3d();
        if !(position.cmpge(origin).all() && position.cmple(origin + size).all()) {
            Err(format!("the position {position} is outside the flock's bounds, {origin} to {}", origin + size))
        } else if !velocity.is_finite() || velocity.length() > self.speed_ceiling {
            Err(format!("the velocity {velocity} is above the flock's `speed_ceiling` of {}", self.speed_ceiling))
        } else {
            Ok(())
        }
    }

    /// Returns the first key whose value needs extra state for each agent, and so makes the flock a directed one.
    pub(crate) fn directing_key(&self, world: &WorldSettings) -> Option<&'static str> {
        let reasons = [
            ("form", !self.form.is_empty()),
            ("lifetime", self.lifetime > 0.0),
            ("deposit", self.deposit > 0.0),
            ("sniff", self.sniff != 0.0),
            ("flow_field", !self.flow_field.is_empty()),
            ("speed_spread", self.speed_spread > 0.0),
        ];
        reasons
            .into_iter()
            .find_map(|(key, applies)| applies.then_some(key))
            .or_else(|| self.key_that_shows_attributes())
            .or_else(|| self.bird_key().filter(|_| !world.is_3d()))
    }
}

impl Resolved {
    /// Whether `flock` needs extra state for each agent, as the scene stands.
    pub(crate) fn is_directed_now(&self, flock: &ResolvedFlock) -> bool {
        let name = &flock.name;
        let reacts_or_is_eaten = |Named { settings, .. }: &Named<RelationSettings>| {
            settings.flock == *name || (settings.other == *name && settings.eat > 0.0)
        };
        let is_pushed = self.relations.iter().any(reacts_or_is_eaten)
            || self.forces.iter().any(|force| force.settings.acts_on(name));
        flock.rule.is_some()
            || flock.morphs
            || flock.settings.directing_key(&self.world).is_some()
            // In 3D, forces and relations need nothing but an agent's body.
            || (is_pushed && !self.world.is_3d())
            || self.emitters.iter().any(|emitter| emitter.settings.flock == *name)
    }
}
