//! Sums over the agents that one agent sees. Twin of `shaders/flock3d/neighbours.wgsl`.

use glam::IVec3;

use super::body::Body;
use super::params::SteerParams;
use super::search::{Met, SortedFlock};
use crate::hash::crowd::HEADROOM;
use crate::math::{each, round_shift, round_shift3, unit3};
use crate::steering::{CRUSHED, Nearest};

/// Sums over the neighbours that an agent steers by: all that it sees, or the `nearest` of those.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Flocking {
    /// For cohesion: the sum of the offsets to them, in near coordinates.
    pub offset: IVec3,
    /// For alignment: the sum of their coarse velocities.
    pub velocity: IVec3,
    /// For separation: the sum of the weighted offsets away from them.
    pub push: IVec3,
    /// How many of them are on exactly the agent's point.
    pub coincident: i32,
}

/// Sums over all the neighbours that an agent sees.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Surroundings {
    /// For `edge`: the sum of the offsets to them, in near coordinates.
    pub offset: IVec3,
    /// The radius of sight, once for each of them.
    pub radii: i32,
    /// How many of them are too close: see [`Falloff::crush_radius2`](crate::steering::Falloff::crush_radius2).
    pub crushing: i32,
    /// The sum of the offsets to those that are more panicked than the agent.
    pub to_alarm: IVec3,
    /// The highest panic among them.
    pub max_panic: i32,
}

/// Returns a sum over one cell weighted by `2^(HEADROOM - shift)`, if it is a crowd's, or else as it is.
fn weighted(sum: i32, shift: Option<u32>) -> i32 {
    shift.map_or(sum, |shift| round_shift(sum << HEADROOM, shift))
}

fn weighted3(sum: IVec3, shift: Option<u32>) -> IVec3 {
    each(sum, |component| weighted(component, shift))
}

impl Flocking {
    fn add(&mut self, steering: &SteerParams, Met { record, offset, .. }: Met) {
        let distance2 = offset.length_squared();
        self.offset += offset;
        self.velocity += record.velocity();
        self.push -= offset * steering.falloff.weight_at(distance2);
        self.coincident += i32::from(distance2 == 0);
    }

    fn add_span(&mut self, span: &Self, shift: Option<u32>) {
        self.offset += weighted3(span.offset, shift);
        self.velocity += weighted3(span.velocity, shift);
        self.push += weighted3(span.push, shift);
        self.coincident += weighted(span.coincident, shift);
    }
}

impl Surroundings {
    fn add(&mut self, steering: &SteerParams, own_panic: i32, Met { record, offset, .. }: Met) {
        self.offset += offset;
        self.radii += steering.grid.radius;
        self.crushing += i32::from(offset.length_squared() < steering.falloff.crush_radius2());
        self.to_alarm += offset * i32::from(record.panic() > own_panic);
        self.max_panic = self.max_panic.max(record.panic());
    }

    fn add_span(&mut self, span: &Self, shift: Option<u32>) {
        self.offset += weighted3(span.offset, shift);
        self.radii += weighted(span.radii, shift);
        self.crushing += if shift.is_some() { CRUSHED } else { span.crushing };
        self.to_alarm += weighted3(span.to_alarm, shift);
        self.max_panic = self.max_panic.max(span.max_panic);
    }
}

/// Returns the axis of the view cone of an agent with this Q15 `heading`, in Q14, so that it fits 16 bits.
#[inline(always)]
pub(super) fn view_axis(heading: IVec3) -> IVec3 {
    round_shift3(heading, 1)
}

/// Returns what is added to a squared distance before its low 8 bits are dropped. It errs toward seeing.
#[inline(always)]
pub(super) fn view_rounding(steering: &SteerParams) -> i32 {
    (steering.view_limit >> 31) & 255
}

/// Returns whether `offset`, which is within the radius, is inside the view cone. It compares the cosine of its angle
/// from the `axis` with that of the cone's edge, each times its own magnitude, which needs no square root.
fn in_view(steering: &SteerParams, axis: IVec3, offset: IVec3) -> bool {
    let ahead = offset.dot(axis) >> 11;
    let edge = ((offset.length_squared() + view_rounding(steering)) >> 8) * steering.view_limit;
    ahead * ahead.abs() >= edge
}

/// Returns the sums over the neighbours of `body`. This scalar code is the oracle for `observers.rs`, and for the audit.
pub(super) fn look_around(steering: &SteerParams, sorted: &SortedFlock, body: &Body) -> (Flocking, Surroundings) {
    let axis = view_axis(unit3(body.facing()));
    let mut flocking = Flocking::default();
    let mut surroundings = Surroundings::default();
    let mut nearest = Nearest::new(steering.nearest);
    sorted.search(body.position, |span, others| {
        let mut span_flocking = Flocking::default();
        let mut span_surroundings = Surroundings::default();
        for other in others.filter(|other| other.id != body.id && in_view(steering, axis, other.offset)) {
            if steering.watches_surroundings() {
                span_surroundings.add(steering, body.panic(), other);
            }
            if steering.nearest == 0 {
                span_flocking.add(steering, other);
            } else {
                nearest.offer(other.offset.length_squared(), other.id, other);
            }
        }
        flocking.add_span(&span_flocking, span.shift);
        surroundings.add_span(&span_surroundings, span.shift);
    });
    for other in nearest.found() {
        flocking.add(steering, other);
    }
    (flocking, surroundings)
}
