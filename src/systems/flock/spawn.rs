//! Spawning: new agents. They are made on the host, so every device gets the same ones.

use std::f64::consts::TAU;
use std::ops::Range;

use glam::{DVec2, IVec2, UVec2};
use rayon::prelude::*;

use super::attributes::{AgentRecord, Attributes};
use super::body::Body;
use super::collision::{escape_solid, is_habitat};
use super::params::SteerParams;
use super::units::Units;
use crate::appearance::variation::{VARY_SPEED, Variation};
use crate::land::Land;
use crate::math::{GOLDEN, Key, ONE, Purpose, direction, fraction, random};
use crate::scene::{Agent, Resolved, ResolvedFlock, Spawn};

/// How many positions are tried for an agent that starts outside its habitat. If none is in it, the agent escapes from
/// its first position as a buried one does.
const MAX_SPAWN_TRIES: usize = 200;
/// The cells along the longer side of the grid of [`tints`].
const TINT_SIDE: f64 = 2048.0;

/// The keys of a spawner's random numbers.
#[derive(Clone, Copy)]
pub(super) struct SpawnKeys {
    pub x: Key,
    pub y: Key,
    pub heading: Key,
    pub life: Key,
}

/// Makes new agents for a flock: at its start, for a command, or for an emitter.
pub(crate) struct Spawner<'a> {
    pub(super) scene: &'a Resolved,
    pub(super) flock: &'a ResolvedFlock,
    pub(super) units: &'a Units,
    pub(super) keys: SpawnKeys,
    /// Where the agents appear.
    pub area: &'a Spawn,
    /// Added to every point of `area`, in points.
    pub(super) offset: DVec2,
    /// The new agents' speed, in points a second.
    pub(super) speed: f64,
    /// The range of headings, in turns: x is the first, and y is the width.
    pub(super) fan: DVec2,
    /// The most seconds that a new agent has already travelled. It keeps an emitter's stream from forming bands.
    pub(super) head_start: f64,
    /// The way that a `continuous` emitter has come in this tick.
    pub(super) sweep: Option<Sweep>,
    pub(super) variation: Variation,
}

/// The line along which one tick's agents of an emitter are born, at even steps.
#[derive(Clone, Copy)]
pub(super) struct Sweep {
    /// From where the emitter is to where it was as the tick began, in points.
    pub back: DVec2,
    /// How many agents there are.
    pub count: u32,
}

impl<'a> Spawner<'a> {
    /// Returns a spawner with the flock's own `spawn` settings. `name` and `tick` choose the random numbers.
    pub(crate) fn new(scene: &'a Resolved, flock: &'a ResolvedFlock, units: &'a Units, name: &str, tick: u64) -> Self {
        let key = |purpose: Purpose| Key::new(scene.top.seed, name, tick, purpose);
        Self {
            scene,
            flock,
            units,
            keys: SpawnKeys {
                x: key(Purpose::SpawnX),
                y: key(Purpose::SpawnY),
                heading: key(Purpose::SpawnHeading),
                life: key(Purpose::Life),
            },
            area: &flock.settings.spawn,
            offset: DVec2::ZERO,
            speed: flock.settings.spawn_speed,
            fan: DVec2::Y,
            head_start: 0.0,
            sweep: None,
            variation: Variation::new(scene, flock),
        }
    }

    /// Maps the random words `x` and `y` to a uniformly distributed point of the area. In a mask, `along` picks the
    /// pixel, and `x` and `y` pick the point within it.
    fn point(&self, along: u32, x: u32, y: u32) -> DVec2 {
        let at = DVec2::new(fraction(x), fraction(y));
        let bounds = self.flock.settings.bounds;
        let ring = |[x, y, inner, outer]: [f64; 4]| {
            let radius = (inner * inner + at.y * (outer * outer - inner * inner)).sqrt();
            DVec2::new(x, y) + on_circle(at.x) * radius
        };
        let point = match *self.area {
            Spawn::Disc([x, y, radius]) => ring([x, y, 0.0, radius]),
            Spawn::Ring(numbers) => ring(numbers),
            Spawn::Rect([x, y, width, height]) => DVec2::new(x, y) + at * DVec2::new(width, height),
            Spawn::Mask(ref name) => {
                self.scene.mask(name).map_or(bounds.origin, |mask| mask.in_world(mask.image.point(along, at).0))
            }
            // The shapes of a 3D world are refused before this.
            _ => bounds.origin + at * bounds.size,
        };
        point + self.offset
    }

    /// Returns the attributes of the `index`th new agent, which has a random lifetime if the flock has a `lifetime`.
    pub(crate) fn attributes(&self, index: u32) -> Attributes {
        let settings = &self.flock.settings;
        let ticks_left =
            crate::steering::ticks_to_live(settings, self.units.tick_rate, fraction(random(self.keys.life, index)));
        let seed = if self.flock.has_seeds { random(self.keys.life, !index) } else { 0 };
        Attributes { ticks_left, state: [seed, 0, 0, 0], ..Attributes::default() }
    }

    /// Returns the agent whose id is `index`. `placed` gives its position and velocity, which are otherwise random.
    /// `along` picks its pixel if the area is a mask.
    fn make_agent(&self, index: u32, along: u32, placed: Option<Agent>) -> AgentRecord {
        let x = random(self.keys.x, index);
        let y = random(self.keys.y, index);
        // The high half is the heading, and the low half is the wander angle.
        let angles = random(self.keys.heading, index);
        let life = random(self.keys.life, index);
        let unplaced = Body::pack(index, IVec2::ZERO, IVec2::ZERO, direction(angles >> 16), angles & 0xffff);
        let attributes = self.attributes(index);
        let agent = placed.unwrap_or_else(|| {
            let slowness = self.variation.share(self.variation.seed_of(index, &attributes), VARY_SPEED);
            let speed = self.speed * (1.0 - self.flock.settings.speed_spread * f64::from(slowness) / f64::from(ONE));
            let velocity = on_circle(self.fan.x + self.fan.y * fraction(angles)) * speed;
            let travelled = match self.sweep {
                Some(Sweep { back, count }) => {
                    (velocity * self.head_start + back) * ((f64::from(index) + 0.5) / f64::from(count))
                }
                None => velocity * self.head_start * fraction(life << 16),
            };
            Agent::new(index, self.point(along, x, y) + travelled, velocity)
        });
        AgentRecord { body: self.units.body(&agent, &unplaced), attributes }
    }

    /// Returns the `index`th agent to appear while the world runs, with `index` as its id.
    pub(crate) fn record(&self, index: u32) -> AgentRecord {
        // The golden-ratio sequence from a random start spreads any number of agents evenly over a mask.
        let along = random(self.keys.x, u32::MAX).wrapping_add(index.wrapping_mul(GOLDEN));
        self.make_agent(index, along, None)
    }

    /// Returns those of the flock's first agents whose ids are in `ids`. In a mask, each starts in the pixel of its
    /// home there.
    pub(super) fn initial_agents(&self, steering: &SteerParams, land: Land, ids: Range<u32>) -> Vec<AgentRecord> {
        // The homes of a flock that morphs, and those in a moving mask, are handed out in another order.
        let mask = if let Spawn::Mask(name) = self.area { self.scene.mask(name) } else { None };
        let rearranged = mask.filter(|mask| self.flock.morphs || mask.is_moving()).map(|mask| (mask, self.sites(mask)));
        let initial_agent = |id: u32| {
            let placed = self.flock.placed.get(id as usize).copied();
            let mut record = self.make_agent(id, id.wrapping_mul(GOLDEN), placed);
            if let Some((mask, sites)) = &rearranged {
                record.body.position = self.units.position(mask.in_world(sites[id as usize].point));
            }
            let position = record.body.position;
            if steering.collision.has_terrain() && !is_habitat(steering, land, position) {
                record.body.position = self
                    .sample_habitat(steering, land, id)
                    .unwrap_or_else(|| escape_solid(steering, land, id, position));
            }
            record
        };
        (ids.start..ids.end.min(self.flock.settings.count)).into_par_iter().map(initial_agent).collect()
    }

    /// Looks for a position of the area that is in the flock's habitat, by rejection sampling. A flock whose agents
    /// were placed one by one has no area to sample.
    fn sample_habitat(&self, steering: &SteerParams, land: Land, id: u32) -> Option<IVec2> {
        if !self.flock.placed.is_empty() {
            return None;
        }
        let mut x = 0;
        let mut y = 0;
        for _ in 0..MAX_SPAWN_TRIES {
            x = random(self.keys.x, x ^ id);
            y = random(self.keys.y, y ^ id);
            let position = self.units.position(self.point(x.rotate_left(16), x, y));
            if is_habitat(steering, land, position) {
                return Some(position);
            }
        }
        None
    }
}

/// Returns the size of the grid of [`tints`], for a world of this size in points.
pub(super) fn tint_cells(world: DVec2) -> UVec2 {
    (world * TINT_SIDE / world.max_element()).round().max(DVec2::ONE).as_uvec2()
}

/// Returns the colours of the flock's `color_mask` on a grid over the world, or none if it has no such mask.
pub(crate) fn tints(scene: &Resolved, flock: &ResolvedFlock) -> Vec<u32> {
    let world = scene.world.size.xy;
    let cells = tint_cells(world);
    let Some(mask) = scene.mask(&flock.settings.color_mask) else { return Vec::new() };
    let centre =
        |index: u32| (UVec2::new(index % cells.x, index / cells.x).as_dvec2() + 0.5) / cells.as_dvec2() * world;
    (0..cells.element_product()).map(|index| u32::from_le_bytes(mask.image.color_at(centre(index)))).collect()
}

/// Returns the unit vector at an angle in turns.
fn on_circle(turns: f64) -> DVec2 {
    let (y, x) = libm::sincos(turns * TAU);
    DVec2::new(x, y)
}
