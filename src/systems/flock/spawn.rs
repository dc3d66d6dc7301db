//! A flock's first state. It is made on the host, the same way for every device.

use std::f64::consts::TAU;
use std::ops::Range;

use glam::{DVec2, IVec2};
use rayon::prelude::*;

use super::body::Body;
use super::footing::{is_home, surface};
use super::rules::Rules;
use super::units::Units;
use crate::land::Land;
use crate::math::{Key, Purpose, direction, random};
use crate::scene::{Agent, Rect, ResolvedFlock, Spawn};

/// Places tried for an agent before it is pushed out of the last.
const TRIES: usize = 200;

/// The agents with these ids.
pub(super) fn spawn(
    flock: &ResolvedFlock,
    units: &Units,
    seed: u64,
    rules: &Rules,
    land: Land,
    ids: Range<u32>,
) -> Vec<Body> {
    let keys = [Purpose::SpawnX, Purpose::SpawnY, Purpose::SpawnHeading]
        .map(|purpose| Key::new(seed, &flock.name, 0, purpose));
    let settings = &flock.settings;
    let body = |id: u32| {
        let [x, y, angles] = keys.map(|key| random(key, id));
        let unplaced = Body::pack(id, IVec2::ZERO, IVec2::ZERO, direction(angles >> 16), angles & 0xffff);
        let agent = flock.placed.get(id as usize).copied().unwrap_or_else(|| {
            let position = place(&settings.spawn, settings.bounds, DVec2::new(share(x), share(y)));
            Agent::new(id, position, on_circle(share(angles)) * settings.spawn_speed)
        });
        let mut body = units.body(&agent, &unplaced);
        if rules.footing.has_terrain() && !is_home(rules, land, body.position) {
            let again = |&(x, y): &(u32, u32)| Some((random(keys[0], x ^ id), random(keys[1], y ^ id)));
            let tries =
                std::iter::successors(Some((x, y)), again).take(if flock.placed.is_empty() { TRIES } else { 0 });
            let mut places = tries
                .map(|(x, y)| units.position(place(&settings.spawn, settings.bounds, DVec2::new(share(x), share(y)))));
            body.position =
                places.find(|&at| is_home(rules, land, at)).unwrap_or_else(|| surface(rules, land, id, body.position));
        }
        body
    };
    ids.into_par_iter().map(body).collect()
}

/// Between 0 and 1.
fn share(bits: u32) -> f64 {
    (f64::from(bits) + 0.5) / 4_294_967_296.0
}

fn on_circle(turns: f64) -> DVec2 {
    let (y, x) = libm::sincos(turns * TAU);
    DVec2::new(x, y)
}

/// Maps the unit square evenly onto the shape.
fn place(spawn: &Spawn, bounds: Rect, at: DVec2) -> DVec2 {
    let ring = |[x, y, inner, outer]: [f64; 4]| {
        DVec2::new(x, y) + on_circle(at.x) * (inner * inner + at.y * (outer * outer - inner * inner)).sqrt()
    };
    match *spawn {
        Spawn::Disc([x, y, radius]) => ring([x, y, 0.0, radius]),
        Spawn::Ring(numbers) => ring(numbers),
        Spawn::Rect([x, y, width, height]) => DVec2::new(x, y) + at * DVec2::new(width, height),
        Spawn::Everywhere | Spawn::File(_) => bounds.origin + at * bounds.size,
    }
}
