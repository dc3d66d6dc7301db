//! New agents, and their homes. They are made on the host, the same way for every device.

use std::f64::consts::TAU;
use std::ops::Range;

use glam::{DVec2, IVec2, UVec2};
use rayon::prelude::*;

use super::attributes::{AgentRecord, Attributes, Home};
use super::body::Body;
use super::collision::{is_home, surface};
use super::params::SteerParams;
use super::units::Units;
use crate::land::Land;
use crate::math::{GOLDEN, Key, Purpose, direction, random};
use crate::scene::{Agent, MaskImage, Resolved, ResolvedFlock, Spawn};

/// Places tried for an agent before it is pushed out of the last.
const TRIES: usize = 200;
/// Cells along the longer side of the grid of colours under a flock.
const TINT_SIDE: f64 = 2048.0;

/// Where and how agents appear.
pub(crate) struct Spawner<'a> {
    pub(super) scene: &'a Resolved,
    pub(super) flock: &'a ResolvedFlock,
    pub(super) units: &'a Units,
    pub(super) keys: [Key; 4],
    pub area: &'a Spawn,
    pub(super) offset: DVec2,
    pub(super) speed: f64,
    /// The first heading and the width of the fan, in turns.
    pub(super) fan: DVec2,
    /// The most seconds that one has already travelled, so that a stream has no bands.
    pub(super) head_start: f64,
}

impl<'a> Spawner<'a> {
    /// As the flock starts. `name` and `tick` choose the random numbers.
    pub(crate) fn new(scene: &'a Resolved, flock: &'a ResolvedFlock, units: &'a Units, name: &str, tick: u64) -> Self {
        let purposes = [Purpose::SpawnX, Purpose::SpawnY, Purpose::SpawnHeading, Purpose::Life];
        Self {
            scene,
            flock,
            units,
            keys: purposes.map(|purpose| Key::new(scene.top.seed, name, tick, purpose)),
            area: &flock.settings.spawn,
            offset: DVec2::ZERO,
            speed: flock.settings.spawn_speed,
            fan: DVec2::Y,
            head_start: 0.0,
        }
    }

    /// Maps two random words evenly onto the area. A mask goes by `along` instead, and by them within a pixel.
    fn place(&self, along: u32, x: u32, y: u32) -> DVec2 {
        let (at, bounds) = (DVec2::new(share(x), share(y)), self.flock.settings.bounds);
        let ring = |[x, y, inner, outer]: [f64; 4]| {
            DVec2::new(x, y) + on_circle(at.x) * (inner * inner + at.y * (outer * outer - inner * inner)).sqrt()
        };
        let place = match *self.area {
            Spawn::Disc([x, y, radius]) => ring([x, y, 0.0, radius]),
            Spawn::Ring(numbers) => ring(numbers),
            Spawn::Rect([x, y, width, height]) => DVec2::new(x, y) + at * DVec2::new(width, height),
            Spawn::Mask(ref name) => self.scene.mask(name).map_or(bounds.origin, |mask| mask.point(along, at).0),
            Spawn::Everywhere | Spawn::File(_) => bounds.origin + at * bounds.size,
        };
        place + self.offset
    }

    /// The attributes of the `index`th agent to appear.
    pub(crate) fn attributes(&self, index: u32) -> Attributes {
        let settings = &self.flock.settings;
        let life = settings.lifetime * (1.0 - settings.lifetime_spread * share(random(self.keys[3], index)));
        Attributes {
            left: ((life * self.units.tick_rate).round() as u32).max((settings.lifetime > 0.0).into()),
            ..Attributes::default()
        }
    }

    fn made(&self, index: u32, along: u32, placed: Option<Agent>) -> AgentRecord {
        let [x, y, angles, life] = self.keys.map(|key| random(key, index));
        let unplaced = Body::pack(index, IVec2::ZERO, IVec2::ZERO, direction(angles >> 16), angles & 0xffff);
        let agent = placed.unwrap_or_else(|| {
            let velocity = on_circle(self.fan.x + self.fan.y * share(angles)) * self.speed;
            Agent::new(index, self.place(along, x, y) + velocity * self.head_start * share(life << 16), velocity)
        });
        AgentRecord { body: self.units.body(&agent, &unplaced), attributes: self.attributes(index) }
    }

    /// The `index`th agent to appear while the world runs, with that as its id.
    pub(crate) fn record(&self, index: u32) -> AgentRecord {
        self.made(index, random(self.keys[0], u32::MAX).wrapping_add(index.wrapping_mul(GOLDEN)), None)
    }

    /// The agents that the flock starts with, among these ids. On a mask, each starts in the pixel of its home there.
    pub(super) fn initial_agents(&self, steering: &SteerParams, land: Land, ids: Range<u32>) -> Vec<AgentRecord> {
        let founder = |id: u32| {
            let mut record = self.made(id, id.wrapping_mul(GOLDEN), self.flock.placed.get(id as usize).copied());
            if steering.collision.has_terrain() && !is_home(steering, land, record.body.position) {
                let again = |&(x, y): &(u32, u32)| Some((random(self.keys[0], x ^ id), random(self.keys[1], y ^ id)));
                let tries = std::iter::successors(Some((random(self.keys[0], id), random(self.keys[1], id))), again);
                let mut places = (tries.take(if self.flock.placed.is_empty() { TRIES } else { 0 }))
                    .map(|(x, y)| self.units.position(self.place(x.rotate_left(16), x, y)));
                let found = places.find(|&at| is_home(steering, land, at));
                record.body.position = found.unwrap_or_else(|| surface(steering, land, id, record.body.position));
            }
            record
        };
        (ids.start..ids.end.min(self.flock.settings.count)).into_par_iter().map(founder).collect()
    }

    /// One id's home in `mask`.
    pub(super) fn home(&self, mask: &MaskImage, id: u32) -> Home {
        let within = DVec2::new(share(random(self.keys[0], id)), share(random(self.keys[1], id)));
        let (point, color) = mask.point(id.wrapping_mul(GOLDEN), within);
        Home { position: self.units.position(point), color: u32::from_le_bytes(color), _pad: [0] }
    }

    /// Every id's home in `mask`.
    pub(super) fn homes(&self, mask: &MaskImage) -> Vec<Home> {
        (0..self.units.capacity).into_par_iter().map(|id| self.home(mask, id)).collect()
    }
}

/// The size of the grid of [`tints`].
pub(super) fn tint_cells(world: DVec2) -> UVec2 {
    (world * TINT_SIDE / world.max_element()).round().max(DVec2::ONE).as_uvec2()
}

/// The colours of the flock's `color_mask`, on a grid over the world; none if it has no such mask.
pub(crate) fn tints(scene: &Resolved, flock: &ResolvedFlock) -> Vec<u32> {
    let (world, cells) = (scene.world.size, tint_cells(scene.world.size));
    let Some(mask) = scene.mask(&flock.settings.color_mask) else { return Vec::new() };
    let centre =
        |index: u32| (UVec2::new(index % cells.x, index / cells.x).as_dvec2() + 0.5) / cells.as_dvec2() * world;
    (0..cells.element_product()).map(|index| u32::from_le_bytes(mask.color_at(centre(index)))).collect()
}

/// Between 0 and 1.
fn share(bits: u32) -> f64 {
    (f64::from(bits) + 0.5) / 4_294_967_296.0
}

fn on_circle(turns: f64) -> DVec2 {
    let (y, x) = libm::sincos(turns * TAU);
    DVec2::new(x, y)
}
