//! Reynolds' steering behaviours in three dimensions, banking, and the Euler step that applies them. Twin of
//! `shaders/flock3d/steer.wgsl` and `mix.wgsl`.
//!
//! Each behaviour has a desired velocity, and steers by `weight * (desired - velocity)`. The terms are summed in a
//! [`Mix`]. That force is capped and added to the velocity, and the velocity is capped and added to the position.

use glam::{IVec2, IVec3};

use super::body::{Body, posture_of};
use super::neighbours::{Flocking, Surroundings};
use super::params::SteerParams;
use super::space::{by_axis, step_of};
use crate::appearance::variation::VARY_SPEED;
use crate::gpu::uniform;
use crate::math::{
    ONE, angle_of, curl3, direction, each, is_zero, length3, limit3, mul_q15, random, random_vector, ratio_q15,
    round_shift, round_shift3, scaled3, share_of3, unit, unit3,
};
use crate::steering::{reflect, rim_share, wrap};

uniform! {
    /// A steering force: a weighted sum of `desired - velocity`, held as `top_speed * pull - drag * velocity`.
    struct Mix {
        /// The weighted sum of the desired directions, in Q30. The weights' magnitudes add up to 1, so it fits.
        pull: IVec3,
        /// The sum of the weights, in Q15.
        drag: i32,
    }
}

impl Mix {
    /// Adds `weight * (top_speed * unit(toward) - velocity)`, or nothing if `toward` is zero.
    #[inline(always)]
    pub(super) fn aim(self, weight: i32, toward: IVec3) -> Self {
        Self { pull: self.pull + unit3(toward) * weight, drag: self.drag + if is_zero(toward) { 0 } else { weight } }
    }

    /// Adds the three rules of boids: separation, alignment and cohesion.
    #[inline(always)]
    pub(super) fn flocking(self, steering: &SteerParams, sums: &Flocking) -> Self {
        self.aim(steering.separation, sums.push)
            .aim(steering.alignment, sums.velocity)
            .aim(steering.cohesion, sums.offset)
    }

    /// Adds the pull inward at the flock's edge, and the flight from neighbours that are more panicked.
    #[inline(always)]
    pub(super) fn watching(self, steering: &SteerParams, sums: &Surroundings, panic: i32) -> Self {
        let inward = each(
            sums.offset,
            #[inline(always)]
            |offsets| ratio_q15(offsets, sums.radii),
        );
        let edge = mul_q15(steering.edge, rim_share(length3(inward, unit3(inward)), sums.crushing));
        Self { pull: self.pull + inward * edge, ..self }.aim(mul_q15(steering.panic, panic), -sums.to_alarm)
    }

    /// Adds seek, flee and arrive, which share one target.
    #[inline(always)]
    pub(super) fn targeting(self, steering: &SteerParams, position: IVec3) -> Self {
        let offset = steering.space.quarter_offset(position, steering.goal);
        let along = unit3(offset);
        let distance = length3(offset, along).min(steering.slowing);
        let arrival_speed_q15 = steering.to_slowing.scale(distance as u32) as i32;
        let weight = steering.seek - steering.flee + round_shift(steering.arrive * arrival_speed_q15, 15);
        let seek_drag = if is_zero(offset) { 0 } else { steering.seek + steering.flee };
        Self { pull: self.pull + along * weight, drag: self.drag + steering.arrive + seek_drag }
    }

    /// Adds the turn back to the roost, which is horizontal, and the return to the target's height.
    #[inline(always)]
    pub(super) fn roosting(self, steering: &SteerParams, body: &Body) -> Self {
        let offset = steering.space.quarter_offset(body.position, steering.goal);
        let turn = steering.roost.pull(horizontal(offset), horizontal(body.velocity), body.id);
        let climb = steering.level.pull(offset.y, body.velocity.y);
        Self { pull: self.pull + IVec3::new(turn.x, climb, turn.y), ..self }
    }

    /// Adds wander: seeks a point that drifts over a sphere ahead of the agent.
    #[inline(always)]
    pub(super) fn wandering(self, steering: &SteerParams, id: u32, heading: IVec3) -> Self {
        // Each agent goes from one random point to the next at moments of its own, so it needs no state.
        let own = random(steering.wander_key, id);
        let phase = steering.wander_phase.wrapping_add(own);
        let earlier = random_vector(steering.wander_key, own ^ (phase >> 16));
        let later = random_vector(steering.wander_key, own ^ (phase.wrapping_add(1 << 16) >> 16));
        let share_q16 = (phase & 0xffff) as i32;
        let on_sphere = unit3(earlier * ((1 << 16) - share_q16) + later * share_q16);
        self.aim(steering.wander, heading * steering.wander_sphere.x + on_sphere * steering.wander_sphere.y)
    }

    /// Adds flow-field following: steers along the curl noise at a point ahead of the agent.
    #[inline(always)]
    pub(super) fn flowing(self, steering: &SteerParams, position: IVec3, heading: IVec3) -> Self {
        let on_lattice = IVec3::new(
            steering.to_lattice_x.scale(position.x as u32) as i32,
            steering.to_lattice_y.scale(position.y as u32) as i32,
            steering.to_lattice_z.scale(position.z as u32) as i32,
        );
        let ahead = on_lattice + by_axis(steering.look_ahead, heading, mul_q15);
        self.aim(steering.flow, curl3(&steering.noise, by_axis(ahead, steering.noise.cells * ONE, wrap)))
    }
}

/// Returns the x and z of a vector.
#[inline(always)]
pub(super) fn horizontal(vector: IVec3) -> IVec2 {
    IVec2::new(vector.x, vector.z)
}

/// Returns the level Q15 unit vector to the right of an agent, as x and z. It is zero if the agent faces up or down.
#[inline(always)]
pub(super) fn rightward(facing: IVec3) -> IVec2 {
    unit(IVec2::new(facing.z, -facing.x))
}

/// Returns the push that parts an agent from the `coincident` others on its point: the strongest separation for each,
/// in a random direction.
#[inline(always)]
pub(super) fn coincident_push(steering: &SteerParams, id: u32, coincident: i32) -> IVec3 {
    scaled3(unit3(random_vector(steering.parting_key, id)), steering.falloff.peak * coincident)
}

/// Returns an agent's panic after a tick in which the most panicked neighbour has `max_panic`.
#[inline(always)]
pub(super) fn next_panic(steering: &SteerParams, panic: i32, max_panic: i32) -> i32 {
    (panic.max((max_panic * steering.contagion) >> 15) * steering.panic_decay) >> 15
}

/// Returns how far an agent's own top speed is under `max_speed`.
#[inline(always)]
pub(super) fn slowness(steering: &SteerParams, id: u32) -> i32 {
    mul_q15(steering.speed_spread, steering.variation.share(id, VARY_SPEED))
}

/// Returns the top speed of an agent with this Q15 `panic`, before its [`slowness`] is taken off.
#[inline(always)]
pub(super) fn top_speed_in(steering: &SteerParams, panic: i32) -> i32 {
    steering.max_speed + mul_q15(steering.panic_speed, panic)
}

/// Returns one tick's change of velocity from the force `mix`, capped by `max_force`.
#[inline(always)]
pub(super) fn acceleration(steering: &SteerParams, velocity: IVec3, mix: Mix, top_speed: i32) -> IVec3 {
    let force = scaled3(round_shift3(mix.pull, 15), top_speed) - share_of3(velocity, mix.drag);
    let along = unit3(force);
    let magnitude = length3(force, along).min(steering.knee);
    scaled3(along, (steering.gain.scale(magnitude as u32) as i32).min(steering.max_change))
}

/// Returns the bank of `body` after a tick in which its velocity makes this `change`. It rolls toward the angle at
/// which its lift would both carry it and turn it.
#[inline(always)]
pub(super) fn next_bank(steering: &SteerParams, body: &Body, change: IVec3) -> i32 {
    let right = rightward(body.facing());
    let sideways = mul_q15(change.x, right.x) + mul_q15(change.z, right.y);
    let wanted = angle_of(unit(IVec2::new(steering.lift, sideways))) as i16;
    body.bank() + mul_q15(i32::from(wanted) - body.bank(), steering.roll_share)
}

/// Returns the speed that an agent gains downward in a tick, from the lift that its `bank` tilts away.
#[inline(always)]
pub(super) fn sinking(steering: &SteerParams, bank: i32) -> i32 {
    mul_q15(steering.sink, ONE - direction(bank as u32).x.max(0))
}

/// Returns `pushed` within the limits on speed. If it is zero, the agent sets off along its `heading` at `min_speed`.
#[inline(always)]
pub(super) fn limited(steering: &SteerParams, pushed: IVec3, heading: IVec3, top_speed: i32) -> IVec3 {
    let setting_off = scaled3(heading, steering.min_speed * i32::from(is_zero(pushed)));
    limit3(pushed, steering.min_speed, top_speed) + setting_off
}

/// Returns the position and the velocity after one tick of movement, with the second half of gravity.
#[inline(always)]
pub(super) fn travel(steering: &SteerParams, position: IVec3, velocity: IVec3) -> (IVec3, IVec3) {
    let size = steering.space.size;
    let to = position + step_of(velocity, steering.step_shift);
    // All ones on each axis on which the agent meets an edge.
    let is_solid = steering.space.wraps as i32 - 1;
    let bounced = by_axis(
        to,
        size,
        #[inline(always)]
        |to, size| -i32::from(to as u32 >= size as u32),
    ) & is_solid;
    let landed = steering.space.inside(by_axis(to, size, reflect) & bounced | to & !bounced);
    let rebounded = -velocity & steering.rebound & bounced | velocity & !bounced;
    (landed, rebounded + steering.flight.half_gravity)
}

/// Returns `body` after one tick. This scalar code is the oracle for `lanes.rs`, and for the audit.
///
/// `mix` holds what the pre-step and the forces add. The sums are zero if the flock does not look at neighbours.
pub(super) fn steer(steering: &SteerParams, body: &Body, mix: Mix, sums: (Flocking, Surroundings)) -> Body {
    let (mut flocking, surroundings) = sums;
    flocking.push += coincident_push(steering, body.id, flocking.coincident);
    let heading = unit3(body.facing());
    let panic = next_panic(steering, body.panic(), surroundings.max_panic);
    let mix = mix
        .flocking(steering, &flocking)
        .watching(steering, &surroundings, panic)
        .targeting(steering, body.position)
        .roosting(steering, body)
        .wandering(steering, body.id, heading)
        .flowing(steering, body.position, heading);

    let top_speed = top_speed_in(steering, panic) - slowness(steering, body.id);
    let mut change = acceleration(steering, body.velocity, mix, top_speed);
    let mut bank = 0;
    if steering.lift != 0 {
        bank = next_bank(steering, body, change);
        change.y += sinking(steering, bank);
    }
    let pushed = body.velocity + change;
    let velocity = if steering.flight.is_on != 0 {
        steering.flight.fly(body.velocity, pushed, steering.min_speed, top_speed)
    } else {
        limited(steering, pushed, heading, top_speed)
    };
    let (position, velocity) = travel(steering, body.position, velocity);
    Body { position, id: body.id, velocity, posture: posture_of(bank, panic) }
}
