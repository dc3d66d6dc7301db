//! How points and seconds become integers. Both scales are powers of two, so every state is an exact `f64`.

use glam::{DVec2, IVec2, UVec2};

use super::attributes::AgentRecord;
use super::body::{Body, TOP_VELOCITY};
use super::steer::Space;
use crate::hash::Grid;
use crate::land::Overlay;
use crate::math::{Factor, unit};
use crate::scene::{Agent, Edges, FlockSettings, WorldSettings};

/// The world's longer side is at most this many units, which leaves an `i32` room for one step beyond it.
const LONGEST_SIDE: f64 = 0.999 * (1 << 30) as f64;

/// What is fixed when a flock is built.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Units {
    /// Units of position in a point: the same for every flock.
    pub per_point: f64,
    /// Units of velocity in a point a second.
    pub per_speed: f64,
    /// A tick's step is the velocity shifted left by x and right by y.
    pub step_shift: UVec2,
    /// The flock's bounds, in units of position.
    pub origin: IVec2,
    pub size: IVec2,
    pub capacity: u32,
    pub tick_rate: f64,
    pub grid: Grid,
}

impl Units {
    pub(crate) fn new(flock: &FlockSettings, world: &WorldSettings) -> Self {
        let per_point = libm::ldexp(1.0, libm::ilogb(LONGEST_SIDE / world.size.max_element()));
        let tick_rate = f64::from(world.tick_rate);
        // The margin covers the rounding of a capped speed.
        let top_step = 1.001 * flock.speed_ceiling / tick_rate * per_point;
        let finer = libm::ilogb(f64::from(TOP_VELOCITY) / top_step).min(30);
        let size = (flock.bounds.size * per_point).round().as_ivec2();
        Self {
            per_point,
            per_speed: libm::ldexp(per_point / tick_rate, finer),
            // So large a ceiling leaves no allowed speed a single unit, so the cap on the shift changes nothing.
            step_shift: UVec2::new((-finer).clamp(0, 30) as u32, finer.max(0) as u32),
            origin: (flock.bounds.origin * per_point).round().as_ivec2(),
            size,
            capacity: flock.room(),
            tick_rate,
            grid: Grid::new(size, flock.perception_radius * per_point, flock.room(), world.edges == Edges::Wrap),
        }
    }

    pub(crate) fn wraps(&self) -> bool {
        self.grid.wraps != 0
    }

    pub(super) fn space(&self) -> Space {
        Space { size: self.size, wraps: self.grid.wraps, _pad: [0] }
    }

    /// A grid of `cells` over the whole `world`.
    pub(super) fn overlay(&self, world: DVec2, cells: UVec2) -> Overlay {
        let [to_cell_x, to_cell_y] =
            (cells.as_dvec2() / (world * self.per_point).max(DVec2::ONE)).to_array().map(Factor::new);
        Overlay { to_cell_x, to_cell_y, origin: self.origin, cells }
    }

    /// A speed in units of velocity, kept to less than the shorter side in a tick.
    pub(super) fn speed(&self, speed: f64) -> i32 {
        let across = f64::from(self.size.min_element()) / self.per_point * self.tick_rate * self.per_speed;
        (speed * self.per_speed).round().min(across) as i32
    }

    /// Any point, wrapped or reflected into the bounds.
    pub(super) fn position(&self, point: DVec2) -> IVec2 {
        let (at, size) = ((point * self.per_point).round() - self.origin.as_dvec2(), self.size.as_dvec2());
        let inside = if self.wraps() { at.rem_euclid(size) } else { size - (at.rem_euclid(2.0 * size) - size).abs() };
        inside.as_ivec2().min(self.size - 1)
    }

    /// `previous` gives the wander angle, and the heading if `agent` is at rest.
    pub(crate) fn body(&self, agent: &Agent, previous: &Body) -> Body {
        let velocity = (agent.velocity * self.per_speed).round().as_ivec2();
        Body::pack(agent.id, self.position(agent.position), velocity, unit(previous.facing()), previous.wander())
    }

    /// The size of the bounds, in points.
    pub(crate) fn extent(&self) -> DVec2 {
        self.size.as_dvec2() / self.per_point
    }

    /// Whether `record` is one that the flock could have.
    pub(crate) fn holds(&self, AgentRecord { body, attributes }: &AgentRecord) -> bool {
        let bounded = attributes.stride.as_i64vec2().abs().max_element() <= 1 << 30
            && (0..=crate::math::ONE).contains(&attributes.panic);
        body.id < self.capacity && body.position.as_uvec2().cmplt(self.size.as_uvec2()).all() && bounded
    }

    pub(crate) fn agent(&self, body: &Body) -> Agent {
        let position = (body.position + self.origin).as_dvec2() / self.per_point;
        Agent::new(body.id, position, body.velocity().as_dvec2() / self.per_speed)
    }
}
