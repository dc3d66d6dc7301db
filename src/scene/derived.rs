//! Defaults that follow from other parameters. They are worked out once, when a world is built.

use std::f64::consts::{LN_2, PI};

use super::command::Agent;
use super::definition::WorldSettings;
use super::flock::{Blend, ColorBy, FlockSettings, Sprite};
use super::look::LookSettings;
use super::parameter::{Settings, Values};
use super::resolve::ResolvedFlock;
use super::setting::Rect;

const NEIGHBOURS: f64 = 20.0;
/// A little over four ticks to cross a perception radius, at 60 a second.
const RADII_A_SECOND: f64 = 13.75;
/// `max_speed^2 / max_force`, in perception radii.
const TURNING_CIRCLE: f64 = 3.8;
/// The mean light over the frame that exposure aims for, where 1 is a full pixel.
const MEAN_LIGHT: f64 = 0.25;
/// The exposure of marks too sparse to overlap: enough for one alone to be bright after the tone curve.
const LONE_EXPOSURE: f64 = 2.5;

/// Sets `settings.field` to a derived number unless the user gave it.
macro_rules! derive {
    ($settings:ident.$field:ident, $given:ident, $value:expr) => {
        if !$given.contains_key(stringify!($field)) {
            $settings.$field = neat($settings, stringify!($field), $value);
        }
    };
}

/// `value` to four significant digits, so that it reads well, and inside the parameter's range.
fn neat<S: Settings>(_: &S, name: &str, value: f64) -> f64 {
    let rounded = format!("{value:.3e}").parse().unwrap_or(value);
    let ranges = S::PARAMETERS.iter().filter(|parameter| parameter.name == name).map(|parameter| &parameter.range);
    ranges.fold(rounded, |value, range| value.clamp(*range.start(), *range.end()))
}

pub(super) fn fill_flock(flock: &mut FlockSettings, given: &Values, world: &WorldSettings, placed: &[Agent]) {
    if !given.contains_key("bounds") {
        flock.bounds = Rect { size: world.size, ..Rect::default() };
    }
    if !given.contains_key("target") {
        flock.target = flock.bounds.origin + flock.bounds.size / 2.0;
    }
    if !given.contains_key("color_by") && given.contains_key("palette") {
        flock.color_by = ColorBy::Heading;
    }
    if !given.contains_key("blend") && flock.sprite == Sprite::Fish {
        flock.blend = Blend::Over;
    }
    let side = flock.bounds.area().sqrt();
    let spacing = side / f64::from(flock.count.max(1)).sqrt();
    derive!(flock.perception_radius, given, (spacing * (NEIGHBOURS / PI).sqrt()).min(side / 4.0));
    let radius = flock.perception_radius;

    // A small flock sees far, and would otherwise cross the frame faster than the eye follows. Held any
    // slower, it settles into one even sheet.
    let half_across = flock.bounds.size.min_element() * f64::from(world.tick_rate) / 2.0;
    let natural_speed = (RADII_A_SECOND * radius).min(0.75 * side).min(half_across);
    derive!(flock.max_speed, given, natural_speed);
    if !given.contains_key("max_speed") {
        flock.max_speed = flock.max_speed.max(flock.min_speed);
    }
    if !given.contains_key("spawn_speed") {
        flock.spawn_speed = flock.max_speed;
    }
    let speed = if flock.max_speed > 0.0 { flock.max_speed } else { natural_speed };
    let fastest = placed.iter().map(|agent| agent.velocity.length()).fold(flock.spawn_speed, f64::max);
    derive!(flock.speed_ceiling, given, (4.0 * speed).max(1.01 * fastest));
    derive!(flock.max_force, given, speed * speed / (TURNING_CIRCLE * radius));
    derive!(flock.separation_radius, given, radius / 2.0);
    derive!(flock.slowing_radius, given, 2.0 * speed);
    derive!(flock.avoid_distance, given, 0.4 * speed);
    derive!(flock.wander_radius, given, radius);
    derive!(flock.wander_distance, given, 1.5 * radius);
    derive!(flock.flow_scale, given, side / 3.0);
    // Midway, by ratio, between a constant share of the frame and a constant share of the gap between agents.
    let dot = (spacing * world.size.element_product().sqrt()).sqrt() / 45.5;
    derive!(flock.size, given, if flock.sprite == Sprite::Fish { 6.0 * dot } else { dot });
}

pub(super) fn fill_look(look: &mut LookSettings, given: &Values, world: &WorldSettings, flocks: &[ResolvedFlock]) {
    derive!(look.bloom_radius, given, world.size.max_element() / 40.0);
    let lit = flocks.iter().map(|flock| &flock.settings).filter(|flock| flock.blend == Blend::Add);
    let coverage = |flock: &FlockSettings| {
        let mark = flock.size * (flock.size * PI / 4.0 + flock.max_speed * look.trail / LN_2);
        f64::from(flock.count) * flock.opacity * mark / flock.bounds.area()
    };
    let exposure = (MEAN_LIGHT / lit.map(coverage).sum::<f64>().abs()).min(LONE_EXPOSURE);
    derive!(look.exposure, given, exposure);
}
