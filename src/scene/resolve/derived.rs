//! Defaults that follow from other parameters. They are worked out once, when a world is built.

use std::f64::consts::{LN_2, PI};

use glam::{DVec2, UVec2};

use super::resolved::Resolved;
use crate::scene::definition::WorldSettings;
use crate::scene::schema::parameter::{Settings, Values};
use crate::scene::schema::spawn::Spawn;
use crate::scene::tables::emitters::EmitterSettings;
use crate::scene::tables::flock::{Blend, ColorBy, FlockSettings, Sprite};
use crate::scene::tables::forces::ForceSettings;
use crate::scene::tables::mask::MaskSettings;
use crate::scene::tables::relations::RelationSettings;
use crate::scene::tables::scent::ScentSettings;
use crate::scene::tables::terrain::TerrainSettings;
use crate::scene::timeline::command::Agent;

const NEIGHBOURS: f64 = 20.0;
/// A little over four ticks to cross a perception radius, at 60 a second.
const RADII_A_SECOND: f64 = 13.75;
/// `max_speed^2 / max_force`, in perception radii.
const TURNING_CIRCLE: f64 = 3.8;
/// The mean light over the frame that exposure aims for, where 1 is a full pixel.
const MEAN_LIGHT: f64 = 0.25;
/// The exposure of marks too sparse to overlap: enough for one alone to be bright after the tone curve.
const LONE_EXPOSURE: f64 = 2.5;

const TERRAIN_SIDE: f64 = 480.0;
/// In cells a second.
const FALL_SPEED: f64 = 120.0;

/// Sets `settings.field` unless the user gave it.
macro_rules! default {
    ($settings:ident.$field:ident, $given:ident, $value:expr) => {
        if !$given.contains_key(stringify!($field)) {
            $settings.$field = $value;
        }
    };
}

pub(crate) use default;

/// Sets `settings.field` to a derived number unless the user gave it.
macro_rules! derive {
    ($settings:ident.$field:ident, $given:ident, $value:expr) => {
        default!($settings.$field, $given, neat($settings, stringify!($field), $value))
    };
}

/// `value` to four significant digits, so that it reads well, and inside the parameter's range.
fn neat(settings: &impl Settings, name: &str, value: f64) -> f64 {
    let rounded = format!("{value:.3e}").parse().unwrap_or(value);
    let ranges =
        settings.parameters().iter().filter(|parameter| parameter.name == name).map(|parameter| &parameter.range);
    ranges.fold(rounded, |value, range| value.clamp(*range.start(), *range.end()))
}

pub(super) fn fill_flock(flock: &mut FlockSettings, given: &Values, world: &WorldSettings, placed: &[Agent]) {
    default!(flock.bounds, given, world.size.into());
    default!(flock.target, given, flock.bounds.origin + flock.bounds.size / 2.0);
    default!(flock.blend, given, if flock.sprite == Sprite::Fish { Blend::Over } else { Blend::Add });
    let by = [(!flock.color_mask.is_empty(), ColorBy::Mask), (given.contains_key("palette"), ColorBy::Heading)];
    default!(flock.color_by, given, by.iter().find(|(applies, _)| *applies).map_or(ColorBy::Fixed, |(_, by)| *by));
    let side = flock.bounds.area().sqrt();
    let spacing = side / f64::from(flock.room().max(1)).sqrt();
    derive!(flock.perception_radius, given, (spacing * (NEIGHBOURS / PI).sqrt()).min(side / 4.0));
    let radius = flock.perception_radius;

    // A small flock sees far, and would otherwise cross the frame faster than the eye follows. Held any
    // slower, it settles into one even sheet.
    let half_across = flock.bounds.size.min_element() * f64::from(world.tick_rate) / 2.0;
    let natural_speed = (RADII_A_SECOND * radius).min(0.75 * side).min(half_across);
    derive!(flock.max_speed, given, natural_speed);
    default!(flock.max_speed, given, flock.max_speed.max(flock.min_speed));
    default!(flock.spawn_speed, given, flock.max_speed);
    let speed = if flock.max_speed > 0.0 { flock.max_speed } else { natural_speed };
    let fastest = placed.iter().map(|agent| agent.velocity.length()).fold(flock.spawn_speed, f64::max);
    derive!(flock.speed_ceiling, given, (4.0 * speed).max(1.01 * fastest));
    derive!(flock.max_force, given, speed * speed / (TURNING_CIRCLE * radius));
    derive!(flock.separation_radius, given, radius / 2.0);
    derive!(flock.slowing_radius, given, 2.0 * speed);
    derive!(flock.avoid_distance, given, 0.4 * speed);
    derive!(flock.sniff_distance, given, 0.15 * speed);
    derive!(flock.wander_radius, given, radius);
    derive!(flock.wander_distance, given, 1.5 * radius);
    derive!(flock.flow_scale, given, side / 3.0);
    // Midway, by ratio, between a constant share of the frame and a constant share of the gap between agents.
    let dot = (spacing * world.size.element_product().sqrt()).sqrt() / 45.5;
    derive!(flock.size, given, if flock.sprite == Sprite::Fish { 6.0 * dot } else { dot });
}

pub(super) fn fill_world(world: &mut WorldSettings, given: &Values) {
    default!(world.pointer, given, world.size / 2.0);
}

pub(super) fn fill_relation(relation: &mut RelationSettings, given: &Values, [flock, other]: [&FlockSettings; 2]) {
    default!(relation.radius, given, flock.perception_radius.max(other.perception_radius));
}

pub(super) fn fill_force(force: &mut ForceSettings, given: &Values, world: &WorldSettings) {
    default!(force.position, given, world.size / 2.0);
    derive!(force.range, given, world.size.min_element() / 2.0);
}

pub(super) fn fill_emitter(emitter: &mut EmitterSettings, given: &Values, flock: &FlockSettings) {
    let life = if flock.lifetime > 0.0 { flock.lifetime * (1.0 - flock.lifetime_spread / 2.0) } else { 10.0 };
    derive!(emitter.rate, given, f64::from(flock.room()) / life);
    default!(
        emitter.area,
        given,
        if given.contains_key("position") { Spawn::Disc([0.0; 3]) } else { Spawn::Everywhere }
    );
    default!(emitter.speed, given, flock.spawn_speed);
    default!(emitter.spread, given, if given.contains_key("direction") { 0.0 } else { 360.0 });
}

pub(super) fn fill_mask(mask: &mut MaskSettings, given: &Values, world: &WorldSettings) {
    default!(mask.position, given, world.size / 2.0);
    default!(mask.size, given, (world.size * if mask.text.is_empty() { 1.0 } else { 0.8 }).max(DVec2::splat(1e-3)));
}

/// A grid of nearly square cells, with `longest` on the world's longer side.
pub(crate) fn grid(world: &WorldSettings, longest: f64) -> UVec2 {
    (world.size * longest / world.size.max_element()).round().max(DVec2::ONE).as_uvec2()
}

pub(super) fn fill_scent(scent: &mut ScentSettings, given: &Values, world: &WorldSettings) {
    default!(scent.cells, given, grid(world, world.size.max_element().clamp(256.0, 2048.0)));
}

pub(super) fn fill_terrain(terrain: &mut TerrainSettings, given: &Values, world: &WorldSettings, map: Option<UVec2>) {
    default!(terrain.cells, given, map.unwrap_or(grid(world, TERRAIN_SIDE)));
    default!(terrain.fall_speed, given, FALL_SPEED * (world.size.y / f64::from(terrain.cells.y)));
}

pub(super) fn fill_picture(scene: &mut Resolved, given: &Values, camera_given: &Values) {
    let Resolved { look, camera, world, flocks, .. } = scene;
    default!(camera.position, camera_given, world.size / 2.0);
    derive!(look.bloom_radius, given, world.size.max_element() / 40.0);
    let lit = flocks.iter().map(|flock| &flock.settings).filter(|flock| flock.blend == Blend::Add);
    let coverage = |flock: &FlockSettings| {
        let mark = flock.size * (flock.size * PI / 4.0 + flock.max_speed * look.trail / LN_2);
        f64::from(flock.room()) * flock.opacity * mark / flock.bounds.area()
    };
    let exposure = (MEAN_LIGHT / lit.map(coverage).sum::<f64>().abs()).min(LONE_EXPOSURE);
    derive!(look.exposure, given, exposure);
}
