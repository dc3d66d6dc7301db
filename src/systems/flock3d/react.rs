//! Relations: how an agent reacts to another flock. Twin of `shaders/flock3d/react.wgsl`.
//!
//! Each relation searches a *query grid*: the other flock as the tick began, sorted into cells of the relation's radius.
//! So the order in which flocks step changes nothing.

use glam::IVec3;

use super::body::{Body, posture_of};
use super::search::SortedFlock;
use super::steer::Mix;
use super::units::Units;
use crate::gpu::uniform;
use crate::hash::Grid3;
use crate::math::{Factor, ONE, mul_q15, round_shift3, to_q15, unit3};
use crate::scene::{Kind, RelationSettings, Resolved};

/// The description of one query grid that the scene needs.
#[derive(Clone, Copy)]
pub(super) struct QuerySpec {
    /// The index of the flock that searches the grid.
    pub observer: usize,
    /// The index of the flock whose agents are in the grid.
    pub subject: usize,
    /// The index of the relation that the observer steers by, or `None` if it looks for one that eats it.
    pub relation: Option<usize>,
    pub grid: Grid3,
    /// The most agents that the subject can have.
    pub capacity: u32,
}

impl QuerySpec {
    /// Lists the scene's query grids.
    pub(super) fn all(scene: &Resolved) -> Vec<Self> {
        let mut all = Vec::new();
        let mut add = |observer: usize, subject: usize, relation: Option<usize>, radius: f64| {
            let units = Units::new(&scene.flocks[subject].settings, &scene.world);
            let grid = units.grid_for(radius, &scene.world);
            all.push(Self { observer, subject, relation, grid, capacity: units.capacity });
        };
        let relations = scene.relations.iter().filter(|_| scene.world.is_3d());
        for (index, relation) in relations.map(|relation| &relation.settings).enumerate() {
            let [Ok(flock), Ok(other)] = [&relation.flock, &relation.other].map(|name| scene.index(Kind::Flock, name))
            else {
                continue;
            };
            add(flock, other, Some(index), relation.radius);
            if relation.eat > 0.0 {
                add(other, flock, None, relation.eat);
            }
        }
        all
    }
}

uniform! {
    /// How a flock reacts to the agents in one query grid. Weights are Q15 shares of the flock's total.
    struct Reaction {
        grid: Grid3,
        /// From the square of the radius, less that of a distance, to a Q15 share of the former.
        to_closeness: Factor,
        /// The weight toward the others.
        chase: i32,
        /// The weight away from the others, which is scaled by how close the nearest is.
        avoid: i32,
        /// The weight away from the others, at any distance in range.
        fear: i32,
        /// The weight along the others' velocity.
        align: i32,
        /// 1 if seeing another agent causes full panic.
        frightens: u32,
        /// 1 if seeing another agent ends this one's life: it is eaten.
        kills: u32,
    }
}

impl Reaction {
    /// Returns the reaction to the grid of `query`, or `None` while its relation has no weights.
    pub(super) fn new(scene: &Resolved, query: &QuerySpec, total_weight: f64) -> Option<Self> {
        let grid = query.grid;
        let to_closeness = Factor::new(f64::from(ONE) / f64::from(grid.radius * grid.radius));
        let blank = Self { grid, to_closeness, ..Self::default() };
        let Some(relation) = query.relation else { return Some(Self { kills: 1, ..blank }) };
        let RelationSettings { chase, avoid, fear, align, .. } = scene.relations[relation].settings;
        let weights = [chase, avoid, fear, align];
        let frightens = u32::from(fear > 0.0);
        let [chase, avoid, fear, align] = weights.map(|weight| to_q15(weight / total_weight));
        (weights != [0.0; 4]).then_some(Self { chase, avoid, fear, align, frightens, ..blank })
    }

    /// Searches `others` round one living agent. Returns `mix` with its reaction added, and updates its panic and life.
    pub(super) fn react(&self, others: &SortedFlock, body: &mut Body, mix: Mix) -> Mix {
        // The sum of the directions to the others, the nearer the longer.
        let mut toward = IVec3::ZERO;
        let mut velocity = IVec3::ZERO;
        // `1 - d^2 / r^2` for the nearest, in Q15. It is 0 only if none is in range.
        let mut max_closeness = 0;
        others.search(body.position, |span, others| {
            let shift = span.shift.unwrap_or(0);
            for other in others {
                let within = self.grid.radius * self.grid.radius - other.offset.length_squared();
                let closeness = (self.to_closeness.scale(within as u32) as i32).max(1);
                let square = (closeness * closeness) >> 15;
                let weight = ((square * square) >> 15).max(1);
                toward += round_shift3(round_shift3(unit3(other.offset) * weight, 11), shift);
                velocity += round_shift3(other.record.velocity(), shift);
                max_closeness = max_closeness.max(closeness);
            }
        });
        if max_closeness == 0 {
            return mix;
        }
        if self.frightens != 0 {
            body.posture = posture_of(body.bank(), ONE);
        }
        if self.kills != 0 {
            body.id |= Body::DEAD;
        }
        let away = self.fear + mul_q15(self.avoid, max_closeness);
        mix.aim(self.chase, toward).aim(away, -toward).aim(self.align, velocity)
    }
}
