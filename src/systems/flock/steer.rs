//! The behaviours, and the step that they lead to. Twin of `shaders/flock/steer.wgsl`.

use glam::{IVec2, UVec2};

use super::attributes::SteerAccumulator;
use super::body::Body;
use super::collision::travel_over;
use super::neighbours::Sums;
use super::params::SteerParams;
use crate::gpu::uniform;
use crate::land::Land;
use crate::math::{
    ONE, curl, direction, length, limit, mul_q15, random, rotate, round_shift, round_shift2, scaled, unit,
};

uniform! {
    /// A weighted sum of `desired - velocity`, held as `max_speed * pull - drag * velocity`.
    struct Mix {
        /// Q30. The weights' magnitudes add up to 1, so it stays near 2^30 at most.
        pull: IVec2,
        /// Q15.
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

    /// Separation, alignment and cohesion.
    #[inline(always)]
    pub(super) fn flocking(self, steering: &SteerParams, sums: &Sums) -> Self {
        self.aim(steering.separation, sums.push)
            .aim(steering.alignment, sums.velocity)
            .aim(steering.cohesion, sums.offset)
    }

    /// Seek, flee and arrive.
    #[inline(always)]
    pub(super) fn targeting(self, steering: &SteerParams, position: IVec2) -> Self {
        let offset = round_shift2(offset_to(steering, position, steering.goal), 1);
        let along = unit(offset);
        let eagerness = steering.to_slowing.scale(length(offset, along).min(steering.slowing) as u32) as i32;
        Self {
            pull: self.pull + along * (steering.seek - steering.flee + round_shift(steering.arrive * eagerness, 15)),
            drag: self.drag
                + steering.arrive
                + if offset.x | offset.y == 0 { 0 } else { steering.seek + steering.flee },
        }
    }

    #[inline(always)]
    pub(super) fn wandering(self, steering: &SteerParams, heading: IVec2, angle: u32) -> Self {
        let on_circle = round_shift2(direction(angle) * steering.wander_circle.y, 15);
        self.aim(steering.wander, rotate(heading, on_circle + IVec2::new(steering.wander_circle.x, 0)))
    }

    #[inline(always)]
    pub(super) fn flowing(self, steering: &SteerParams, position: IVec2, heading: IVec2) -> Self {
        let x = steering.to_lattice_x.scale(position.x as u32) as i32 + mul_q15(steering.look_ahead.x, heading.x);
        let y = steering.to_lattice_y.scale(position.y as u32) as i32 + mul_q15(steering.look_ahead.y, heading.y);
        let period = steering.noise.cells * ONE;
        self.aim(steering.flow, curl(&steering.noise, IVec2::new(wrap(x, period.x), wrap(y, period.y))))
    }
}

#[inline(always)]
pub(super) fn wrap(value: i32, period: i32) -> i32 {
    value
        + if value < 0 {
            period
        } else if value >= period {
            -period
        } else {
            0
        }
}

#[inline(always)]
pub(super) fn reflect(value: i32, size: i32) -> i32 {
    if value < 0 {
        -1 - value
    } else if value >= size {
        size - 1 - (value - size)
    } else {
        value
    }
}

#[inline(always)]
fn shortest(offset: i32, period: i32) -> i32 {
    offset
        + if offset > period >> 1 {
            -period
        } else if offset < -(period >> 1) {
            period
        } else {
            0
        }
}

uniform! {
    /// A flock's bounds, in units of position.
    struct Space {
        size: IVec2,
        wraps: u32,
        ..pad 1
    }
}

impl Space {
    /// The shortest way from `position` to `point`.
    #[inline(always)]
    pub(super) fn offset(&self, position: IVec2, point: IVec2) -> IVec2 {
        let offset = point - position;
        if self.wraps == 0 {
            offset
        } else {
            IVec2::new(shortest(offset.x, self.size.x), shortest(offset.y, self.size.y))
        }
    }

    /// A point at most one lap away, wrapped or clamped into the bounds.
    #[inline(always)]
    pub(super) fn inside(&self, point: IVec2) -> IVec2 {
        let wrapped = IVec2::new(wrap(point.x, self.size.x), wrap(point.y, self.size.y));
        (if self.wraps == 0 { point } else { wrapped }).min(self.size - 1).max(IVec2::ZERO)
    }
}

#[inline(always)]
pub(super) fn offset_to(steering: &SteerParams, position: IVec2, point: IVec2) -> IVec2 {
    Space { size: steering.size, wraps: steering.grid.wraps, _pad: [0] }.offset(position, point)
}

/// A coordinate brought back inside the bounds, and whether it bounced.
#[inline(always)]
pub(super) fn edge(steering: &SteerParams, to: i32, size: i32) -> (i32, bool) {
    let bounced = steering.grid.wraps == 0 && to as u32 >= size as u32;
    ((if bounced { reflect(to, size) } else { wrap(to, size) }).min(size - 1).max(0), bounced)
}

/// The push that parts agents on one point: the strongest there is for each, in a hashed direction.
#[inline(always)]
pub(super) fn parting(steering: &SteerParams, id: u32, coincident: i32) -> IVec2 {
    scaled(direction(random(steering.parting_key, id)), steering.falloff.peak * coincident)
}

#[inline(always)]
pub(super) fn drift(steering: &SteerParams, id: u32, angle: u32) -> u32 {
    let share_q15 = (random(steering.wander_key, id) >> 17) as i32 * 2 - (ONE - 1);
    angle.wrapping_add_signed(mul_q15(steering.wander_step, share_q15)) & 0xffff
}

/// The velocity after a tick of the capped force, before the limits on speed.
#[inline(always)]
pub(super) fn accelerate(steering: &SteerParams, velocity: IVec2, mix: Mix, top_speed: i32) -> IVec2 {
    let drag = IVec2::new(mul_q15(velocity.x, mix.drag), mul_q15(velocity.y, mix.drag));
    let mixed = scaled(round_shift2(mix.pull, 15), top_speed) - drag;
    let along = unit(mixed);
    let change = steering.gain.scale(length(mixed, along).min(steering.knee) as u32) as i32;
    velocity + scaled(along, change.min(steering.max_change))
}

/// How far a velocity goes in a tick, in units of position.
#[inline(always)]
pub(super) fn step_of(velocity: IVec2, shift: UVec2) -> IVec2 {
    round_shift2(velocity << shift.x, shift.y)
}

/// The position and velocity after moving for a tick.
#[inline(always)]
pub(super) fn travel(steering: &SteerParams, position: IVec2, velocity: IVec2) -> (IVec2, IVec2) {
    let axis = |to: i32, speed: i32, size: i32| {
        let (inside, bounced) = edge(steering, to, size);
        (inside, if bounced { -speed } else { speed })
    };
    let to = position + step_of(velocity, steering.step_shift);
    let ((x, vx), (y, vy)) = (axis(to.x, velocity.x, steering.size.x), axis(to.y, velocity.y, steering.size.y));
    (IVec2::new(x, y), IVec2::new(vx, vy))
}

/// One agent's tick, the plain way. `sums` is zero for a flock that does not look round.
pub(super) fn steer(
    steering: &SteerParams,
    land: Land,
    body: &Body,
    mut sums: Sums,
    accumulator: SteerAccumulator,
) -> Body {
    let (heading, mut angle) = (unit(body.facing()), body.wander());
    sums.push += parting(steering, body.id, sums.coincident);
    let mut mix = accumulator.mix().flocking(steering, &sums).targeting(steering, body.position);
    if steering.wander != 0 {
        angle = drift(steering, body.id, angle);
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
        IVec2::ZERO => scaled(heading, steering.min_speed),
        moving => limit(moving, steering.min_speed, top_speed),
    };
    let (position, velocity) = if steering.collision.has_terrain() {
        travel_over(steering, land, body.id, body.position, velocity, heading)
    } else {
        travel(steering, body.position, velocity)
    };
    Body::pack(body.id, position, velocity, heading, angle)
}
