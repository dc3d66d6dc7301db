//! A 3D flock's arena and grid in fixed point, and conversions to and from points. [`Scales`] defines the units.

use glam::{DVec3, IVec3, UVec2};

use super::body::{AgentRecord, Body};
use super::space::Space;
use crate::hash::Grid3;
use crate::math::ONE;
use crate::scene::{Agent, Edges, FlockSettings, WorldSettings};
use crate::steering::{MAX_VELOCITY, SPEED_MARGIN, Scales};

/// The farthest that a target is from the middle of the arena on any axis, in units of position. An offset to it from
/// anywhere in the arena then fits an `i32`.
const MAX_TARGET_OFFSET: f64 = 1.4 * (1 << 30) as f64;
/// More than rounding can add to a speed that was capped, in units of velocity.
const SPEED_ROUNDING: f64 = 8.0;

/// The scales, arena and grid of a flock, which are fixed when it is built.
#[derive(Clone, Copy)]
pub(super) struct Units {
    /// Units of position in one point. It is the same for every flock of a world.
    pub per_point: f64,
    /// Units of velocity in one point a second.
    pub per_speed: f64,
    /// A velocity shifted left by x and right by y is one tick's movement, in units of position.
    pub step_shift: UVec2,
    /// The least corner of the arena in the world, in units of position.
    pub origin: IVec3,
    /// The arena: the world, and with open edges a margin round it.
    pub space: Space,
    /// Whether the edges are open. An agent then stops at the arena's rim, and does not bounce.
    pub is_open: bool,
    /// The most agents that the flock can have. Every id is below it.
    pub capacity: u32,
    /// Ticks a second.
    pub tick_rate: f64,
    /// The grid of the flock's own neighbour search.
    pub grid: Grid3,
}

impl Units {
    pub(super) fn new(flock: &FlockSettings, world: &WorldSettings) -> Self {
        let Scales { per_point, per_speed, step_shift } = Scales::new(flock, world);
        let (origin, size) = world.arena_3d();
        let space = Space { size: (size * per_point).round().as_ivec3(), wraps: (world.edges == Edges::Wrap).into() };
        let without_grid = Self {
            per_point,
            per_speed,
            step_shift,
            origin: (origin * per_point).round().as_ivec3(),
            space,
            is_open: world.edges == Edges::Open,
            capacity: flock.pool_size(),
            tick_rate: world.tick_rate.into(),
            grid: Grid3::default(),
        };
        Self { grid: without_grid.grid_for(flock.perception_radius, world), ..without_grid }
    }

    /// Returns a grid in which to search this flock within `radius` points.
    pub(super) fn grid_for(&self, radius: f64, world: &WorldSettings) -> Grid3 {
        Grid3::new(self.space.size, world.size.to_dvec3(), radius * self.per_point, self.capacity, self.wraps())
    }

    pub(super) fn wraps(&self) -> bool {
        self.space.wraps != 0
    }

    /// Returns the size of the arena, in points.
    pub(super) fn extent(&self) -> DVec3 {
        self.space.size.as_dvec3() / self.per_point
    }

    /// Returns the greatest speed that the state can hold, in units of velocity. It does not cross the arena in a tick.
    fn speed_limit(&self) -> f64 {
        (self.extent().min_element() * self.tick_rate * self.per_speed).min(f64::from(MAX_VELOCITY) / SPEED_MARGIN)
    }

    /// Converts points a second to units of velocity, up to the most that the state can hold.
    pub(super) fn speed(&self, speed: f64) -> i32 {
        (speed * self.per_speed).round().min(self.speed_limit()) as i32
    }

    /// Converts a length in points to quarter units of position, of which it has at least one.
    pub(super) fn quarter_length(&self, points: f64) -> f64 {
        crate::steering::quarter_units(points, self.per_point)
    }

    /// Converts a point of the world to units of position, unrounded, whether or not it is in the arena.
    pub(super) fn exact_position(&self, point: DVec3) -> DVec3 {
        point * self.per_point - self.origin.as_dvec3()
    }

    /// Converts a point of the world to units of position, wrapped or reflected into the arena.
    pub(super) fn position(&self, point: DVec3) -> IVec3 {
        let at = self.exact_position(point).round();
        let size = self.space.size.as_dvec3();
        let inside = if self.wraps() { at.rem_euclid(size) } else { size - (at.rem_euclid(2.0 * size) - size).abs() };
        inside.as_ivec3().min(self.space.size - 1)
    }

    /// Converts a point that agents steer by to units of position. On a torus it is wrapped. Otherwise a distant one is
    /// moved toward the middle of the arena until offsets to it fit.
    pub(super) fn goal(&self, target: DVec3) -> IVec3 {
        if self.wraps() {
            return self.position(target);
        }
        let middle = self.space.size.as_dvec3() / 2.0;
        let offset = self.exact_position(target) - middle;
        let excess = (offset.abs().max_element() / MAX_TARGET_OFFSET).max(1.0);
        (middle + offset / excess).round().as_ivec3()
    }

    /// Converts units of position to a point of the world.
    pub(super) fn point(&self, position: DVec3) -> DVec3 {
        (position + self.origin.as_dvec3()) / self.per_point
    }

    /// Packs `agent` into a body that is level and calm.
    pub(super) fn body(&self, agent: &Agent) -> Body {
        let velocity = (agent.velocity_3d() * self.per_speed).clamp_length_max(self.speed_limit());
        Body {
            position: self.position(agent.position_3d()),
            id: agent.id,
            velocity: velocity.round().as_ivec3(),
            posture: 0,
        }
    }

    /// Unpacks `body` into points and seconds.
    pub(super) fn agent(&self, body: &Body) -> Agent {
        Agent::new(body.id, self.point(body.position.as_dvec3()), body.velocity.as_dvec3() / self.per_speed)
    }

    /// Returns whether every number of `record` is in range for this flock.
    pub(super) fn is_valid(&self, AgentRecord { body, attributes }: &AgentRecord) -> bool {
        let speed_fits =
            body.velocity.as_dvec3().length() <= self.speed_limit() * (1.0 + SPEED_MARGIN) / 2.0 + SPEED_ROUNDING;
        let displacement_fits = attributes.displacement.as_dvec3().abs().max_element() <= f64::from(1 << 29);
        let growth_fits = (0..=crate::appearance::ramps::MOST_GROWTH).contains(&attributes.growth);
        let is_in_pool = body.id < self.capacity && self.space.holds(body.position);
        is_in_pool && speed_fits && body.panic() <= ONE && displacement_fits && growth_fits
    }
}
