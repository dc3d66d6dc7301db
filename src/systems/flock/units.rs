//! A flock's bounds and grid in fixed point, and conversions to and from points. [`Scales`] defines the units.

use glam::{DAffine2, DVec2, IVec2, UVec2};

use super::attributes::AgentRecord;
use super::body::Body;
use super::steer::Space;
use crate::hash::Grid;
use crate::land::{Lookup, Overlay};
use crate::math::{Factor, ONE, unit};
use crate::scene::{Agent, Edges, FlockSettings, Rect, ResolvedMask, WorldSettings};
use crate::steering::Scales;

/// The scales, bounds and grid of a flock, which are fixed when it is built.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Units {
    /// Units of position in one point. It is the same for every flock of a world.
    pub per_point: f64,
    /// Units of velocity in one point a second.
    pub per_speed: f64,
    /// A velocity shifted left by x and right by y is one tick's movement, in units of position.
    pub step_shift: UVec2,
    /// The rectangle that the agents can be in, in points. It is the flock's bounds, and with open edges a margin.
    pub arena: Rect,
    /// Whether the edges are open. An agent then stops at the arena's rim, and does not bounce.
    pub is_open: bool,
    /// The corner of the arena in the world, in units of position.
    pub origin: IVec2,
    /// The size of the arena, in units of position.
    pub size: IVec2,
    /// The most agents that the flock can have. Every id is below it.
    pub capacity: u32,
    /// Ticks a second.
    pub tick_rate: f64,
    /// The spatial hash grid for the neighbour search.
    pub grid: Grid,
}

impl Units {
    pub(crate) fn new(flock: &FlockSettings, world: &WorldSettings) -> Self {
        let Scales { per_point, per_speed, step_shift } = Scales::new(flock, world);
        let arena = flock.arena(world);
        let tick_rate = f64::from(world.tick_rate);
        let size = (arena.size * per_point).round().as_ivec2();
        Self {
            per_point,
            per_speed,
            step_shift,
            arena,
            is_open: world.edges == Edges::Open,
            origin: (arena.origin * per_point).round().as_ivec2(),
            size,
            capacity: flock.pool_size(),
            tick_rate,
            grid: Grid::new(size, flock.perception_radius * per_point, flock.pool_size(), world.edges == Edges::Wrap),
        }
    }

    pub(crate) fn wraps(&self) -> bool {
        self.grid.wraps != 0
    }

    pub(super) fn space(&self) -> Space {
        Space { size: self.size, wraps: self.grid.wraps, _pad: [0] }
    }

    /// Returns the map from the flock's positions to a grid of `cells` that covers the `world`, whose size is in
    /// points.
    pub(super) fn overlay(&self, world: DVec2, cells: UVec2) -> Overlay {
        let cells_per_unit = cells.as_dvec2() / (world * self.per_point).max(DVec2::ONE);
        let [to_cell_x, to_cell_y] = cells_per_unit.to_array().map(Factor::new);
        Overlay { to_cell_x, to_cell_y, origin: self.origin, cells }
    }

    /// Returns the map from the flock's positions to points of the world.
    pub(crate) fn to_points(self) -> DAffine2 {
        DAffine2::from_scale(DVec2::splat(self.per_point.recip())) * DAffine2::from_translation(self.origin.as_dvec2())
    }

    /// Returns the map from the flock's positions to a grid of `size` texels over the picture of `mask`, where it is now.
    pub(super) fn lookup(&self, mask: &ResolvedMask, size: UVec2) -> Lookup {
        let to_image = mask.pose().unwrap_or_default().inverse() * self.to_points();
        Lookup::new(to_image, self.size.as_dvec2(), mask.image.area(), size)
    }

    /// Converts points a second to units of velocity, capped at crossing the bounds' shorter side in one tick.
    pub(super) fn speed(&self, speed: f64) -> i32 {
        let cap = f64::from(self.size.min_element()) / self.per_point * self.tick_rate * self.per_speed;
        (speed * self.per_speed).round().min(cap) as i32
    }

    /// Converts a point of the world to units of position, wrapped or reflected into the bounds.
    pub(super) fn position(&self, point: DVec2) -> IVec2 {
        let at = (point * self.per_point).round() - self.origin.as_dvec2();
        let size = self.size.as_dvec2();
        let inside = if self.wraps() { at.rem_euclid(size) } else { size - (at.rem_euclid(2.0 * size) - size).abs() };
        inside.as_ivec2().min(self.size - 1)
    }

    /// Packs `agent` into a body. `previous` gives the wander angle, and the heading if `agent` is at rest.
    pub(crate) fn body(&self, agent: &Agent, previous: &Body) -> Body {
        let velocity = (agent.velocity * self.per_speed).round().as_ivec2();
        Body::pack(agent.id, self.position(agent.position), velocity, unit(previous.facing()), previous.wander())
    }

    /// Returns the size of the bounds, in points.
    pub(crate) fn extent(&self) -> DVec2 {
        self.size.as_dvec2() / self.per_point
    }

    /// Returns whether the id, position and attributes of `record` are all in range for this flock.
    pub(crate) fn is_valid(&self, AgentRecord { body, attributes }: &AgentRecord) -> bool {
        let is_in_bounds = body.position.as_uvec2().cmplt(self.size.as_uvec2()).all();
        let displacement_fits = attributes.displacement.as_i64vec2().abs().max_element() <= 1 << 30;
        let panic_fits = (0..=ONE).contains(&attributes.panic);
        body.id < self.capacity && is_in_bounds && displacement_fits && panic_fits
    }

    /// Unpacks `body` into points and seconds.
    pub(crate) fn agent(&self, body: &Body) -> Agent {
        let position = (body.position + self.origin).as_dvec2() / self.per_point;
        Agent::new(body.id, position, body.velocity().as_dvec2() / self.per_speed)
    }
}
