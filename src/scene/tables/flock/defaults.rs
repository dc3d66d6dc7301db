//! Resolving a flock: its spawn file, its rule, and the defaults that follow from its count and bounds.

use std::f64::consts::PI;
use std::sync::Arc;

use super::{Blend, ColorBy, FlockSettings, RampBy, Sprite, SpriteSheet, SpriteSource};
use crate::error::{Diagnostic, Source};
use crate::scene::assets::files::Loader;
use crate::scene::assets::spawn_file::SpawnFile;
use crate::scene::assets::sprite_levels::SpriteLevels;
use crate::scene::assets::wgsl::defines;
use crate::scene::assets::{self, built_in_sprites};
use crate::scene::resolve::looping::Closure;
use crate::scene::resolve::plans::Plans;
use crate::scene::resolve::resolved::ResolvedFlock;
use crate::scene::resolve::resolver::Resolver;
use crate::scene::schema::color::Color;
use crate::scene::schema::defaults::{default, rounded_default};
use crate::scene::schema::parameter::Values;
use crate::scene::schema::spawn::Spawn;
use crate::scene::schema::table::Table;
use crate::scene::schema::value::Vector;
use crate::scene::tables::kinds::Kind;
use crate::scene::tables::world::WorldSettings;
use crate::scene::timeline::command::Agent;

const MAX_RULE_BYTES: u64 = 1 << 20;
/// The agents within the default `perception_radius`, were the flock spread evenly.
const NEIGHBOURS: f64 = 20.0;
/// The default `max_speed`, in perception radii a second: a little over four ticks to cross one, at 60 a second.
const RADII_A_SECOND: f64 = 13.75;
/// The default `max_speed^2 / max_force`, in perception radii.
const TURNING_CIRCLE: f64 = 3.8;
/// Makes a dot one point wide for a million agents in a world of 1920 x 1080.
const DOT_DIVISOR: f64 = 45.5;
/// The default length of a fish or any other sprite, in diameters of a dot.
const SPRITE_LENGTH: f64 = 6.0;
/// The default width of the trail of a fish or any other sprite, as a share of its length.
const SPRITE_TRAIL_WIDTH: f64 = 0.1;
/// The default `flow` of a flock that names a field.
const FLOW_OF_FIELD: f64 = 2.0;
/// The default `lift` of birds, as a share of `max_force`. Their hardest turn then banks by about 60 degrees.
const BIRD_LIFT: f64 = 0.6;
/// The default `beat_rate` of birds, and of fish.
const WING_BEATS: f64 = 8.0;
const TAIL_BEATS: f64 = 3.0;
const DEFAULT_COLOR: Color = Color([0xff, 0xd9, 0xa0, 0xff]);

/// Reads every flock and its files, and fills in its defaults. `loops` says whether the scene has a `world.loop`.
pub(crate) fn resolve(
    resolver: &mut Resolver,
    world: &WorldSettings,
    loops: bool,
) -> Result<Vec<ResolvedFlock>, Diagnostic> {
    let mut sheets = Vec::new();
    resolver.each(Kind::Flock, |resolver, table, given, mut flock: FlockSettings| {
        let file = read_spawn_file(&mut resolver.loader, table, &flock, world)?;
        let rows = file.as_ref().map(|file| &file.agents[..]);
        flock.count = starting_count(table, given, &flock, rows)?;
        fill_motion(&mut flock, given, world, rows.unwrap_or_default());
        fill_flight(&mut flock, given, world, &resolver.plans, table);
        let is_ever_on = |key: &str, now: f64| now > 0.0 || resolver.plans.largest(&table.path(key)) > 0.0;
        let morphs = is_ever_on("morph", flock.morph) || is_ever_on("stagger", flock.stagger);
        let needs_seeds = loops || is_ever_on("speed_spread", flock.speed_spread);
        let has_bird_keys = flock.bird_keys().iter().any(|(key, value)| is_ever_on(key, value.abs()));
        default!(flock.gather, given, f64::from(morphs));
        default!(flock.flow, given, if flock.flow_field.is_empty() { 0.0 } else { FLOW_OF_FIELD });
        let only_mask = resolver.only_name(Kind::Mask);
        default!(
            flock.ramp_mask,
            given,
            if flock.color_mask.is_empty() { only_mask } else { flock.color_mask.clone() }
        );
        default!(flock.route, given, resolver.only_name(Kind::Route));
        default!(flock.lays, given, resolver.only_name(Kind::Scent));
        default!(flock.smells, given, resolver.only_name(Kind::Scent));

        let rule = read_rule(&mut resolver.loader, table, &flock.rule)?;
        fill_appearance(&mut flock, given, world, rule.as_deref());
        let placed = match file {
            Some(file) => file.into_checked_agents(&flock, world)?,
            None => Vec::new(),
        };
        Ok(ResolvedFlock {
            name: table.name.clone(),
            sprite: read_sprite(&mut resolver.loader, table, &flock.sprite, &mut sheets)?,
            rule_shapes: [flock.size_by, flock.angle_by].map(|by| by == RampBy::Rule),
            settings: flock,
            placed: placed.into(),
            morphs,
            has_bird_keys,
            // A rule has the words that a seed would be kept in.
            has_seeds: needs_seeds && rule.is_none(),
            rule,
            // These are known only once the curves and events have been tried.
            directed: true,
            closure: Closure::HandsOver,
        })
    })
}

/// Returns the pictures of `sprite`. `sheets` are those that have been read so far, which flocks can share.
fn read_sprite(
    loader: &mut Loader,
    table: &Table,
    sprite: &SpriteSource,
    sheets: &mut Vec<(SpriteSheet, Arc<SpriteLevels>)>,
) -> Result<Option<Arc<SpriteLevels>>, Diagnostic> {
    match sprite {
        SpriteSource::BuiltIn(sprite) => Ok(built_in_sprites::levels_of(*sprite)),
        SpriteSource::File(sheet) => {
            let still = sheet.clone().fps(0.0);
            if let Some((_, levels)) = sheets.iter().find(|(known, _)| *known == still) {
                return Ok(Some(levels.clone()));
            }
            let levels = Arc::new(assets::sprite_of(sheet, loader).map_err(|error| error.about(table.path("sprite")))?);
            sheets.push((still, levels.clone()));
            Ok(Some(levels))
        }
    }
}

fn read_spawn_file(
    loader: &mut Loader,
    table: &Table,
    flock: &FlockSettings,
    world: &WorldSettings,
) -> Result<Option<SpawnFile>, Diagnostic> {
    let Spawn::File(path) = &flock.spawn else { return Ok(None) };
    let file = SpawnFile::read(loader, &path.to_string_lossy(), &table.name, world.is_3d())
        .map_err(|error| error.about(table.path("spawn")))?;
    Ok(Some(file))
}

/// Returns the number of `rows` in the flock's spawn file, or its `count` if it has no such file.
fn starting_count(
    table: &Table,
    given: &Values,
    flock: &FlockSettings,
    rows: Option<&[Agent]>,
) -> Result<u32, Diagnostic> {
    let Some(rows) = rows else {
        if flock.capacity == 0 {
            table.require(given, "count").map_err(|error| error.with_help("add a line such as `count = 100_000`"))?;
        }
        return Ok(flock.count);
    };
    let rows = rows.len() as u32;
    if given.contains_key("count") && rows != flock.count {
        let what = format_args!("is {}, but its spawn file has {rows} agents", flock.count);
        return Err(table.mistake("count", what).with_help("leave `count` out"));
    }
    Ok(rows)
}

/// Returns the WGSL of a flock's `rule`, which is either that text itself or the name of a file.
fn read_rule(loader: &mut Loader, table: &Table, rule: &str) -> Result<Option<Arc<Source>>, Diagnostic> {
    if rule.is_empty() {
        return Ok(None);
    }
    if rule.contains("fn ") && rule.contains('{') {
        return Ok(Some(Arc::new(Source { name: table.path("rule"), text: rule.into() })));
    }
    let source = loader.text(rule, MAX_RULE_BYTES).map_err(|error| error.about(table.path("rule")))?;
    Ok(Some(source))
}

/// Returns the side of a square with the area of the flock's bounds.
fn mean_side(flock: &FlockSettings) -> f64 {
    flock.bounds.area().sqrt()
}

/// Returns the gap between the agents of the flock, were it full and spread evenly.
fn spacing(flock: &FlockSettings) -> f64 {
    mean_side(flock) / f64::from(flock.pool_size().max(1)).sqrt()
}

/// Fills in the bounds, distances and speeds. `placed` are the agents of the spawn file.
fn fill_motion(flock: &mut FlockSettings, given: &Values, world: &WorldSettings, placed: &[Agent]) {
    default!(flock.bounds, given, world.size.xy.into());
    let middle = Vector { xy: flock.bounds.origin + flock.bounds.size / 2.0, z: world.size.halved().z };
    default!(flock.target, given, middle);
    default!(flock.spawn_direction, given, world.size.zeroed());
    let side = world.size.z.map_or(mean_side(flock), |depth| libm::cbrt(flock.bounds.area() * depth));
    let shortest_side = flock.bounds.size.min_element().min(world.size.z.unwrap_or(f64::INFINITY));
    let sight = if world.is_3d() {
        let share_seen = NEIGHBOURS / f64::from(flock.pool_size().max(1));
        (side * libm::cbrt(share_seen * 0.75 / PI)).min(shortest_side / 4.0)
    } else {
        (spacing(flock) * (NEIGHBOURS / PI).sqrt()).min(side / 4.0)
    };
    rounded_default!(flock.perception_radius, given, sight);
    let radius = flock.perception_radius;

    // A small flock sees far, and would otherwise cross the frame faster than the eye follows. Held any
    // slower, it settles into one even sheet.
    let half_across_a_tick = shortest_side * f64::from(world.tick_rate) / 2.0;
    let natural_speed = (RADII_A_SECOND * radius).min(0.75 * side).min(half_across_a_tick);
    rounded_default!(flock.max_speed, given, natural_speed);
    default!(flock.max_speed, given, flock.max_speed.max(flock.min_speed));
    default!(flock.spawn_speed, given, flock.max_speed);

    let speed = if flock.max_speed > 0.0 { flock.max_speed } else { natural_speed };
    let fastest = placed.iter().map(|agent| agent.velocity_3d().length()).fold(flock.spawn_speed, f64::max);
    rounded_default!(flock.speed_ceiling, given, (4.0 * speed).max(1.01 * fastest));
    rounded_default!(flock.max_force, given, speed * speed / (TURNING_CIRCLE * radius));
    rounded_default!(flock.separation_radius, given, radius / 2.0);
    rounded_default!(flock.slowing_radius, given, 2.0 * speed);
    rounded_default!(flock.avoid_distance, given, 0.4 * speed);
    rounded_default!(flock.sniff_distance, given, 0.15 * speed);
    rounded_default!(flock.wander_radius, given, radius);
    rounded_default!(flock.wander_distance, given, 1.5 * radius);
    rounded_default!(flock.flow_scale, given, side / 3.0);
    rounded_default!(flock.roost_radius, given, flock.bounds.size.x / 4.0);
    rounded_default!(flock.lift, given, if flock.sprite.is(Sprite::Bird) { BIRD_LIFT * flock.max_force } else { 0.0 });
}

/// Fills in what follows from gravity, wind and impulses. The flock's other speeds must be known already.
fn fill_flight(flock: &mut FlockSettings, given: &Values, world: &WorldSettings, plans: &Plans, table: &Table) {
    default!(flock.gravity, given, world.size.zeroed());
    default!(flock.wind, given, world.size.zeroed());
    let gravity = flock.gravity.length().max(plans.largest(&table.path("gravity")));
    let wind = flock.wind.length().max(plans.largest(&table.path("wind")));
    let impulse = plans.strongest_impulse(&table.name);
    default!(flock.air_drag, given, f64::from(wind > 0.0));
    default!(flock.momentum, given, gravity + wind + impulse > 0.0);
    if gravity + wind + impulse > 0.0 {
        let longest_fall = if world.is_3d() { world.arena_3d().1.length() } else { flock.arena(world).size.length() };
        let fastest = flock.max_speed.max(flock.spawn_speed) + wind + impulse + (2.0 * gravity * longest_fall).sqrt();
        rounded_default!(flock.speed_ceiling, given, 1.01 * fastest.max(flock.speed_ceiling));
    }
}

/// Fills in how the flock is drawn. Its bounds must be known already.
fn fill_appearance(flock: &mut FlockSettings, given: &Values, world: &WorldSettings, rule: Option<&Source>) {
    let is_dot = flock.sprite.is(Sprite::Dot);
    let is_file = flock.sprite.is_file();
    let is_solid = is_file || flock.sprite.is(Sprite::Fish) || flock.sprite.is(Sprite::Bird);
    default!(flock.blend, given, if is_solid { Blend::Over } else { Blend::Add });
    default!(flock.color, given, if is_file { Color([u8::MAX; 4]) } else { DEFAULT_COLOR });
    default!(flock.trail_width, given, if is_dot { 1.0 } else { SPRITE_TRAIL_WIDTH });

    let usual_source = if flock.lifetime > 0.0 { RampBy::Age } else { RampBy::Random };
    let source_of = |ramp: &str| if given.contains_key(ramp) { usual_source } else { RampBy::None };
    default!(flock.size_by, given, source_of("size_ramp"));
    default!(flock.opacity_by, given, source_of("opacity_ramp"));
    default!(flock.angle_by, given, source_of("angle_ramp"));
    default!(flock.faces_heading, given, flock.angle_by == RampBy::None && flock.spin == 0.0);

    let color_by = if rule.is_some_and(|rule| defines(&rule.text, "color")) {
        ColorBy::Rule
    } else if !flock.color_mask.is_empty() {
        ColorBy::Mask
    } else if !flock.palette_weights.0.is_empty() {
        ColorBy::Random
    } else if given.contains_key("palette") {
        ColorBy::Heading
    } else {
        ColorBy::Fixed
    };
    default!(flock.color_by, given, color_by);

    // The geometric mean of a constant share of the frame and a constant share of the gap between agents.
    let dot = (spacing(flock) * world.size.xy.element_product().sqrt()).sqrt() / DOT_DIVISOR;
    default!(flock.beat_rate, given, if flock.sprite.is(Sprite::Bird) { WING_BEATS } else { TAIL_BEATS });
    rounded_default!(flock.size, given, if is_dot { dot } else { SPRITE_LENGTH * dot });
}
