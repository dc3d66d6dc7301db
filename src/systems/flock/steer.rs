//! Reynolds' steering behaviours in Q15 fixed point, and the Euler step that applies them. Twin of
//! `shaders/flock/steer.wgsl`, `mix.wgsl` and `space.wgsl`.
//!
//! Each behaviour has a desired velocity, and steers by `weight * (desired - velocity)`. The terms are summed in a
//! [`Mix`]. That force is capped and added to the velocity, and the velocity is capped and added to the position.

use glam::{IVec2, UVec2};

use super::attributes::SteerAccumulator;
use super::body::Body;
use super::collision::travel_over;
use super::neighbours::NeighbourSums;
use super::params::SteerParams;
use crate::gpu::uniform;
use crate::land::Land;
use crate::math::{
    ONE, curl, direction, length, limit, mul_q15, random, rotate, round_shift, round_shift2, scaled, unit,
};
use crate::steering::{reflect, shortest, wrap};

uniform! {
    /// A steering force: a weighted sum of `desired - velocity`, held as `max_speed * pull - drag * velocity`.
    struct Mix {
        /// The weighted sum of the desired directions, in Q30. The weights' magnitudes add up to 1, so its length is at
        /// most about 2^30.
        pull: IVec2,
        /// The sum of the weights, in Q15.
        drag: i32,
    }
}

impl Mix {
    #[inline(always)]
    pub(super) fn plus(self, other: Self) -> Self {
        Self { pull: self.pull + other.pull, drag: self.drag + other.drag }
    }

    /// Adds `weight * (max_speed * unit(toward) - velocity)`, or nothing if `toward` is zero.
    #[inline(always)]
    pub(super) fn aim(self, weight: i32, toward: IVec2) -> Self {
        Self {
            pull: self.pull + unit(toward) * weight,
            drag: self.drag + if toward.x | toward.y == 0 { 0 } else { weight },
        }
    }

    /// Adds the three rules of boids: separation, alignment and cohesion.
    #[inline(always)]
    pub(super) fn flocking(self, steering: &SteerParams, sums: &NeighbourSums) -> Self {
        self.aim(steering.separation, sums.push)
            .aim(steering.alignment, sums.velocity)
            .aim(steering.cohesion, sums.offset)
    }

    /// Adds seek, flee and arrive, which share one target.
    #[inline(always)]
    pub(super) fn targeting(self, steering: &SteerParams, position: IVec2) -> Self {
        // In half units of position, so that its length cannot overflow.
        let offset = round_shift2(offset_to(steering, position, steering.goal), 1);
        let along = unit(offset);
        let distance = length(offset, along).min(steering.slowing);
        let arrival_speed_q15 = steering.to_slowing.scale(distance as u32) as i32;
        let weight = steering.seek - steering.flee + round_shift(steering.arrive * arrival_speed_q15, 15);
        let seek_drag = if offset.x | offset.y == 0 { 0 } else { steering.seek + steering.flee };
        Self { pull: self.pull + along * weight, drag: self.drag + steering.arrive + seek_drag }
    }

    /// Adds wander: seeks the point at `angle` on a circle ahead of the agent.
    #[inline(always)]
    pub(super) fn wandering(self, steering: &SteerParams, heading: IVec2, angle: u32) -> Self {
        let on_circle = round_shift2(direction(angle) * steering.wander_circle.y, 15);
        self.aim(steering.wander, rotate(heading, on_circle + IVec2::new(steering.wander_circle.x, 0)))
    }

    /// Adds flow-field following: steers along the curl noise at a point ahead of the agent.
    #[inline(always)]
    pub(super) fn flowing(self, steering: &SteerParams, position: IVec2, heading: IVec2) -> Self {
        let x = steering.to_lattice_x.scale(position.x as u32) as i32 + mul_q15(steering.look_ahead.x, heading.x);
        let y = steering.to_lattice_y.scale(position.y as u32) as i32 + mul_q15(steering.look_ahead.y, heading.y);
        let period = steering.noise.cells * ONE;
        self.aim(steering.flow, curl(&steering.noise, IVec2::new(wrap(x, period.x), wrap(y, period.y))))
    }
}

uniform! {
    /// A flock's bounds, in units of position.
    struct Space {
        size: IVec2,
        /// 1 if the bounds are a torus, and 0 if agents bounce off the edges.
        wraps: u32,
        ..pad 1
    }
}

impl Space {
    /// Returns the shortest offset from `position` to `point`.
    #[inline(always)]
    pub(super) fn offset(&self, position: IVec2, point: IVec2) -> IVec2 {
        let offset = point - position;
        if self.wraps == 0 {
            offset
        } else {
            IVec2::new(shortest(offset.x, self.size.x), shortest(offset.y, self.size.y))
        }
    }

    /// Wraps or clamps `point`, which is at most one lap outside, into the bounds.
    #[inline(always)]
    pub(super) fn inside(&self, point: IVec2) -> IVec2 {
        let wrapped = IVec2::new(wrap(point.x, self.size.x), wrap(point.y, self.size.y));
        (if self.wraps == 0 { point } else { wrapped }).min(self.size - 1).max(IVec2::ZERO)
    }
}

/// Returns the shortest offset from `position` to `point` in the flock's bounds.
#[inline(always)]
pub(super) fn offset_to(steering: &SteerParams, position: IVec2, point: IVec2) -> IVec2 {
    Space { size: steering.size, wraps: steering.grid.wraps, _pad: [0] }.offset(position, point)
}

/// Wraps or reflects the coordinate `to` into `0..size`. Returns it, and whether it bounced.
#[inline(always)]
pub(super) fn edge(steering: &SteerParams, to: i32, size: i32) -> (i32, bool) {
    let bounced = steering.grid.wraps == 0 && to as u32 >= size as u32;
    let inside = if bounced { reflect(to, size) } else { wrap(to, size) };
    (inside.min(size - 1).max(0), bounced)
}

/// Returns the push that parts an agent from the `coincident` others on its point: the strongest separation for each,
/// in a random direction.
#[inline(always)]
pub(super) fn coincident_push(steering: &SteerParams, id: u32, coincident: i32) -> IVec2 {
    scaled(direction(random(steering.parting_key, id)), steering.falloff.peak * coincident)
}

/// Returns the wander angle after one step of its random walk, in 65,536ths of a turn.
#[inline(always)]
pub(super) fn next_wander_angle(steering: &SteerParams, counter: u32, angle: u32) -> u32 {
    // Uniform between -1 and 1, and symmetric about zero.
    let share_q15 = (random(steering.wander_key, counter) >> 17) as i32 * 2 - (ONE - 1);
    angle.wrapping_add_signed(mul_q15(steering.wander_step, share_q15)) & 0xffff
}

/// Returns the velocity after one tick of the force `mix`, capped by `max_force`. The speed is not yet limited.
#[inline(always)]
pub(super) fn accelerate(steering: &SteerParams, velocity: IVec2, mix: Mix, top_speed: i32) -> IVec2 {
    let drag = IVec2::new(mul_q15(velocity.x, mix.drag), mul_q15(velocity.y, mix.drag));
    let force = scaled(round_shift2(mix.pull, 15), top_speed) - drag;
    let along = unit(force);
    let magnitude = length(force, along).min(steering.knee);
    let change = steering.gain.scale(magnitude as u32) as i32;
    velocity + scaled(along, change.min(steering.max_change))
}

/// Returns how far `velocity` moves an agent in one tick, in units of position.
#[inline(always)]
pub(super) fn step_of(velocity: IVec2, shift: UVec2) -> IVec2 {
    round_shift2(velocity << shift.x, shift.y)
}

/// Returns the position and the velocity after one tick of movement, in a world without terrain.
#[inline(always)]
pub(super) fn travel(steering: &SteerParams, position: IVec2, velocity: IVec2) -> (IVec2, IVec2) {
    let axis = |to: i32, speed: i32, size: i32| {
        let (inside, bounced) = edge(steering, to, size);
        (inside, if bounced { -speed & steering.rebound } else { speed })
    };
    let to = position + step_of(velocity, steering.step_shift);
    let (x, vx) = axis(to.x, velocity.x, steering.size.x);
    let (y, vy) = axis(to.y, velocity.y, steering.size.y);
    (IVec2::new(x, y), IVec2::new(vx, vy))
}

/// Returns `body` after one tick. This scalar code is the oracle for `lanes.rs`, and for the audit.
///
/// `sums` is zero if no behaviour of the flock looks at neighbours.
pub(super) fn steer(
    steering: &SteerParams,
    land: Land,
    body: &Body,
    mut sums: NeighbourSums,
    accumulator: SteerAccumulator,
) -> Body {
    let heading = unit(body.facing());
    let mut angle = body.wander();
    sums.push += coincident_push(steering, body.id, sums.coincident);
    let mut mix = accumulator.mix().flocking(steering, &sums).targeting(steering, body.position);
    if steering.wander != 0 {
        angle = next_wander_angle(steering, body.counter(steering.loops), angle);
        mix = mix.wandering(steering, heading, angle);
    }
    if steering.flow != 0 {
        mix = mix.flowing(steering, body.position, heading);
    }
    if steering.avoid != 0 {
        mix = mix.avoiding(steering, land, body.id, body.position, heading);
    }
    if steering.follow != 0 {
        mix = mix.following(steering, land, body.id, body.position);
    }
    let top_speed = steering.max_speed + accumulator.speed_bonus;
    let velocity = match accelerate(steering, body.velocity(), mix, top_speed) {
        pushed if steering.flight.is_on != 0 => {
            steering.flight.fly(body.velocity(), pushed, steering.min_speed, top_speed)
        }
        IVec2::ZERO => scaled(heading, steering.min_speed),
        moving => limit(moving, steering.min_speed, top_speed),
    };
    let (position, velocity) = if steering.collision.has_terrain() {
        travel_over(steering, land, body.id, body.position, velocity, heading)
    } else {
        travel(steering, body.position, velocity)
    };
    Body::pack(body.id, position, velocity + steering.flight.half_gravity, heading, angle)
}
