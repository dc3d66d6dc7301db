//! New agents, and their homes. Both are made on the host, so every device gets the same ones.

use std::f64::consts::TAU;
use std::ops::Range;

use glam::{DVec2, DVec3};
use rayon::prelude::*;

use super::body::{AgentRecord, Attributes, Home};
use super::params::TickContext;
use crate::appearance::variation::{VARY_SPEED, Variation};
use crate::math::{GOLDEN, Key, ONE, Purpose, fraction, random, unit_at_degrees};
use crate::scene::{Agent, EmitterSettings, ResolvedMask, Spawn};
use crate::steering::ticks_to_live;

/// The furthest that a home in a mask that moves is from the corner of its arena, in units of position.
const FURTHEST: f64 = ((1 << 30) - 1) as f64;

/// The directions that new agents start in.
#[derive(Clone, Copy)]
struct Cone {
    /// A unit vector.
    axis: DVec3,
    /// The cosine of the widest angle from the axis.
    cosine: f64,
}

impl Cone {
    const SPHERE: Self = Self { axis: DVec3::Z, cosine: -1.0 };

    /// Maps two numbers from 0 to 1 to a unit vector that is spread evenly over the cone.
    fn direction(&self, shares: DVec2) -> DVec3 {
        let ahead = 1.0 - shares.x * (1.0 - self.cosine);
        let (sine, cosine) = libm::sincos(TAU * shares.y);
        let (first, second) = self.axis.any_orthonormal_pair();
        self.axis * ahead + (first * cosine + second * sine) * (1.0 - ahead * ahead).sqrt()
    }
}

/// Makes new agents for a flock: at its start, for a command, or for an emitter.
pub(super) struct Spawner<'a> {
    now: TickContext<'a>,
    place_key: Key,
    heading_key: Key,
    life_key: Key,
    /// Where the agents appear.
    pub area: &'a Spawn,
    /// Added to every point of `area`, in points.
    offset: DVec3,
    /// The new agents' speed, in points a second.
    speed: f64,
    cone: Cone,
    /// The most seconds that a new agent has already travelled. It keeps an emitter's stream from forming bands.
    head_start: f64,
    /// For a `continuous` emitter, the way back to where it was as the tick began, and how many agents lie along that.
    pub sweep: Option<(DVec3, u32)>,
    variation: Variation,
}

/// Returns three numbers from 0 to 1 for the `index`th agent.
fn shares(key: Key, index: u32) -> DVec3 {
    let x = random(key, index);
    let y = random(key, x);
    DVec3::new(fraction(x), fraction(y), fraction(random(key, y)))
}

impl<'a> Spawner<'a> {
    /// Returns a spawner with the flock's own `spawn` settings. `name` and `tick` choose the random numbers.
    pub(super) fn new(now: TickContext<'a>, name: &str, tick: u64) -> Self {
        let key = |purpose: Purpose| Key::new(now.scene.top.seed, name, tick, purpose);
        let direction = now.flock.settings.spawn_direction.to_dvec3().try_normalize();
        Self {
            now,
            place_key: key(Purpose::SpawnX),
            heading_key: key(Purpose::SpawnHeading),
            life_key: key(Purpose::Life),
            area: &now.flock.settings.spawn,
            offset: DVec3::ZERO,
            speed: now.flock.settings.spawn_speed,
            cone: direction.map_or(Cone::SPHERE, |axis| Cone { axis, cosine: 1.0 }),
            head_start: 0.0,
            sweep: None,
            variation: Variation::new(now.scene, now.flock),
        }
    }

    /// Returns this spawner with the settings of an `emitter`.
    pub(super) fn of_emitter(self, emitter: &'a EmitterSettings) -> Self {
        let tilt = unit_at_degrees(emitter.tilt);
        let axis = (unit_at_degrees(emitter.direction) * tilt.x).extend(tilt.y);
        Self {
            area: &emitter.area,
            offset: emitter.position.to_dvec3(),
            speed: emitter.speed,
            cone: Cone { axis, cosine: unit_at_degrees(emitter.spread / 2.0).x },
            head_start: self.now.dt(),
            ..self
        }
    }

    /// Returns a point of a mask's image, with a depth, and its colour. `along` picks the pixel.
    fn in_mask(&self, mask: &ResolvedMask, along: u32, shares: DVec3) -> (DVec3, [u8; 4]) {
        let (point, color) = mask.image.point(along, shares.truncate());
        let middle = self.now.scene.world.size.to_dvec3().z / 2.0;
        (point.extend(middle + (shares.z - 0.5) * self.now.flock.settings.mask_depth), color)
    }

    /// Maps `shares` to a point that is spread evenly over the area. In a mask or a model, `along` picks the part.
    fn point(&self, along: u32, shares: DVec3) -> DVec3 {
        let scene = self.now.scene;
        let shell = |[x, y, z, inner, outer]: [f64; 5]| {
            let [least, most] = [inner, outer].map(|radius| radius * radius * radius);
            DVec3::new(x, y, z)
                + Cone::SPHERE.direction(shares.truncate()) * libm::cbrt(least + shares.z * (most - least))
        };
        let on_mask = |mask: &ResolvedMask| {
            let (point, _) = self.in_mask(mask, along, shares);
            mask.in_world(point.truncate()).extend(point.z)
        };
        let point = match *self.area {
            Spawn::Ball([x, y, z, radius]) => Some(shell([x, y, z, 0.0, radius])),
            Spawn::Shell(numbers) => Some(shell(numbers)),
            Spawn::Box([x, y, z, width, height, depth]) => {
                Some(DVec3::new(x, y, z) + shares * DVec3::new(width, height, depth))
            }
            Spawn::Mask(ref name) => scene.mask(name).map(on_mask),
            Spawn::Model(ref name) => {
                scene.model(name).map(|model| model.surface.point(fraction(along), shares.truncate()).0)
            }
            _ => None,
        };
        point.unwrap_or(shares * scene.world.size.to_dvec3()) + self.offset
    }

    /// Returns the attributes of the `index`th new agent.
    pub(super) fn attributes(&self, index: u32) -> Attributes {
        let chance = fraction(random(self.life_key, index));
        Attributes {
            ticks_left: ticks_to_live(&self.now.flock.settings, self.now.units.tick_rate, chance),
            ..Attributes::default()
        }
    }

    /// Returns the agent whose id is `index`, with a random position and velocity.
    fn agent(&self, index: u32, along: u32) -> Agent {
        let slowness = f64::from(self.variation.share(index, VARY_SPEED)) / f64::from(ONE);
        let speed = self.speed * (1.0 - self.now.flock.settings.speed_spread * slowness);
        let motion = shares(self.heading_key, index);
        let velocity = self.cone.direction(motion.truncate()) * speed;
        let travelled = match self.sweep {
            Some((back, count)) => (velocity * self.head_start + back) * ((f64::from(index) + 0.5) / f64::from(count)),
            None => velocity * self.head_start * motion.z,
        };
        Agent::new(index, self.point(along, shares(self.place_key, index)) + travelled, velocity)
    }

    /// Returns the record of `agent`, as it is when it comes to life.
    pub(super) fn record_of(&self, agent: &Agent) -> AgentRecord {
        AgentRecord { body: self.now.units.body(agent), attributes: self.attributes(agent.id) }
    }

    /// Returns the `index`th agent to appear while the world runs, with `index` as its id.
    pub(super) fn record(&self, index: u32) -> AgentRecord {
        // The golden-ratio sequence from a random start spreads any number of agents evenly over a mask.
        let along = random(self.place_key, u32::MAX).wrapping_add(index.wrapping_mul(GOLDEN));
        self.record_of(&self.agent(index, along))
    }

    /// Returns those of the flock's first agents whose ids are in `ids`. In a mask or a model, each starts at its home.
    pub(super) fn initial_agents(&self, ids: Range<u32>) -> Vec<AgentRecord> {
        let flock = self.now.flock;
        let initial_agent = |id: u32| {
            let placed = flock.placed.get(id as usize).map(|agent| Agent { id, ..*agent });
            self.record_of(&placed.unwrap_or_else(|| self.agent(id, id.wrapping_mul(GOLDEN))))
        };
        (ids.start..ids.end.min(flock.settings.count)).into_par_iter().map(initial_agent).collect()
    }

    /// Returns each id's home in the mask or the model called `form`. A mask's pose is still to be applied to them.
    pub(super) fn homes(&self, form: &str) -> Vec<Home> {
        let TickContext { scene, units, .. } = self.now;
        let mask = scene.mask(form);
        let model = scene.model(form);
        let home = |id: u32| {
            let along = id.wrapping_mul(GOLDEN);
            let shares = shares(self.place_key, id);
            let on_model = model.map(|model| model.surface.point(fraction(along), shares.truncate()));
            let (point, color) = on_model.or(mask.map(|mask| self.in_mask(mask, along, shares))).unwrap_or_default();
            let mut position = units.position(point);
            if mask.is_some_and(|mask| mask.is_posed) {
                // The pose may bring a point of the image into the arena from outside it.
                let unwrapped = units.exact_position(point).round().map(|at| at.clamp(-FURTHEST, FURTHEST));
                position = unwrapped.as_ivec3().with_z(position.z);
            }
            Home { position, color: u32::from_le_bytes(color) }
        };
        (0..units.capacity).into_par_iter().map(home).collect()
    }
}
