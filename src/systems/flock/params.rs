//! A flock's live parameters as the integers that one tick runs on.

use glam::{DVec2, IVec2, UVec2};

use super::collision::{Surroundings, TerrainCollision};
use super::flight::Flight;
use super::units::Units;
use crate::gpu::uniform;
use crate::hash::Grid;
use crate::hash::crowd::EXACT_LIMIT;
use crate::land::NoisePhase;
use crate::math::{Factor, Key, Noise, Purpose, to_q15};
use crate::scene::{FlockSettings, Weights};
use crate::steering::{Falloff, ForceLimit};

/// One, in Q15.
const Q15_ONE: f64 = 32768.0;
/// The farthest that an agent reads the flow ahead, as a Q15 share of the lattice: just under once round.
const MAX_LOOK_AHEAD: f64 = 32700.0;
/// The units of the wander angle in a full turn.
const FULL_TURN: f64 = 65536.0;
/// The farthest that a target is from the middle of the bounds on either axis, in units of position. An offset to it
/// from anywhere in the bounds then fits an `i32`.
const MAX_TARGET_OFFSET: f64 = 1.4 * (1 << 30) as f64;

uniform! {
    /// A flock's steering parameters for one tick. The behaviours' weights are Q15 shares of their total_weight, which is
    /// folded into `gain`.
    struct SteerParams {
        grid: Grid,
        noise: Noise,
        falloff: Falloff,
        collision: TerrainCollision,
        flight: Flight,
        /// The size of the bounds, in units of position.
        size: IVec2,
        /// A tick's step is the velocity shifted left by x and right by y.
        step_shift: UVec2,
        /// Turns the heading into the inward normal of the view's edge, in Q14. Zero for a view all round.
        view_edge: IVec2,
        /// The target, in units of position.
        goal: IVec2,
        /// From half units of position to the Q15 share of `max_speed` that `arrive` wants.
        to_slowing: Factor,
        /// The distance to the wander circle and its radius, as Q15 shares of their sum.
        wander_circle: IVec2,
        /// From a position's x to the flow's Q15 lattice coordinate.
        to_lattice_x: Factor,
        /// From a position's y to the flow's Q15 lattice coordinate.
        to_lattice_y: Factor,
        /// `flow_look_ahead` along each axis, in Q15 lattice coordinates.
        look_ahead: IVec2,
        /// From a mix to a tick's change of velocity.
        gain: Factor,
        wander_key: Key,
        /// Picks the direction in which agents at one spot part.
        parting_key: Key,
        /// Picks the neighbours that an agent in a crowd sees.
        sample_key: Key,
        /// All ones if the view is under 180 degrees, else zero.
        narrow_view: i32,
        separation: i32,
        alignment: i32,
        cohesion: i32,
        seek: i32,
        flee: i32,
        arrive: i32,
        wander: i32,
        flow: i32,
        avoid: i32,
        follow: i32,
        /// `slowing_radius`, in half units of position.
        slowing: i32,
        /// The most that the wander angle moves in a tick.
        wander_step: i32,
        /// A mix longer than this is capped.
        knee: i32,
        /// `max_force` over one tick, in units of velocity.
        max_change: i32,
        /// The least speed, in units of velocity. It is no more than `max_speed`.
        min_speed: i32,
        /// The greatest speed, in units of velocity.
        max_speed: i32,
        /// All ones if an agent bounces off the rim of its arena, and zero if it stops there.
        rebound: i32,
        /// 1 if the scene loops. See [`Body::counter`](super::Body::counter).
        loops: u32,
        ..pad 3
    }
}

/// When a tick is, as far as chance and noise go.
pub(super) struct Moment {
    /// Ticks since the spawn, or since the start of the loop.
    pub clock: u64,
    /// How far the flock's own flow has changed.
    pub flow_phase: NoisePhase,
    /// Whether the scene has a `world.loop`.
    pub loops: bool,
}

impl SteerParams {
    /// Converts a flock's settings for the tick of `moment`.
    ///
    /// `total_weight` is the sum of all weights' magnitudes, and `key(tick, purpose)` gives the flock's random keys.
    pub(super) fn new(
        flock: &FlockSettings,
        units: &Units,
        Moment { clock, flow_phase, loops }: Moment,
        total_weight: f64,
        surroundings: Option<&Surroundings>,
        key: impl Fn(u64, Purpose) -> Key,
    ) -> Self {
        let weights: Weights<i32> = flock.weights().map(|weight| to_q15(weight / total_weight));
        let has_route = surroundings.is_some_and(|surroundings| surroundings.slot.is_some());
        let dt = 1.0 / units.tick_rate;
        let size = units.size.as_dvec2();
        let ForceLimit { gain, knee, max_change } = ForceLimit::new(flock.max_force, total_weight, dt, units.per_speed);

        let slowing = (flock.slowing_radius * units.per_point / 2.0).round().max(1.0);
        let circle = DVec2::new(flock.wander_distance, flock.wander_radius);

        let cells =
            (units.arena.size / flock.flow_scale).round().clamp(DVec2::ONE, DVec2::splat(Noise::MAX_CELLS.into()));
        let per_unit = cells / size * Q15_ONE;
        let look_ahead = (per_unit * flock.flow_look_ahead * units.per_point).min(cells * MAX_LOOK_AHEAD);
        // With `nearest`, the pre-step applies the three rules of boids in place of the step.
        let by_all = |weight: i32| if flock.nearest == 0 { weight } else { 0 };
        let q15 = |v: DVec2| IVec2::new(to_q15(v.x), to_q15(v.y));
        Self {
            grid: units.grid,
            noise: flow_phase.noise(cells, per_unit, |tick| key(tick, Purpose::Flow)),
            flight: Flight::new(flock, units),
            falloff: falloff_of(flock, units),
            size: units.size,
            step_shift: units.step_shift,
            view_edge: view_edge_of(flock),
            goal: goal(flock.target.xy, units),
            to_slowing: Factor::new(Q15_ONE / slowing),
            wander_circle: q15(circle / circle.element_sum()),
            to_lattice_x: Factor::new(per_unit.x),
            to_lattice_y: Factor::new(per_unit.y),
            look_ahead: look_ahead.round().as_ivec2(),
            gain,
            wander_key: key(clock, Purpose::Wander),
            parting_key: key(clock, Purpose::Parting),
            sample_key: key(clock, Purpose::Sample),
            narrow_view: -i32::from(flock.view_angle < 180.0),
            separation: by_all(weights.separation),
            alignment: by_all(weights.alignment),
            cohesion: by_all(weights.cohesion),
            seek: weights.seek,
            flee: weights.flee,
            arrive: weights.arrive,
            wander: weights.wander,
            // A shared field is followed in the pre-step.
            flow: if flock.flow_field.is_empty() { weights.flow } else { 0 },
            avoid: if surroundings.is_some() { weights.avoid } else { 0 },
            follow: if has_route { weights.follow } else { 0 },
            collision: surroundings
                .map(|surroundings| TerrainCollision::new(flock, units, surroundings, key(clock, Purpose::Escape)))
                .unwrap_or_default(),
            slowing: slowing as i32,
            // Even steps within this bound have a variance of rate^2 dt, whatever the tick rate.
            wander_step: (flock.wander_rate / 360.0 * FULL_TURN * (3.0 * dt).sqrt()).round() as i32,
            knee,
            max_change,
            min_speed: units.speed(flock.min_speed.min(flock.max_speed)),
            max_speed: units.speed(flock.max_speed),
            rebound: -i32::from(!units.is_open),
            loops: loops.into(),
            _pad: [0; 3],
        }
    }

    /// Whether any rule looks at neighbours, so that the flock must be sorted.
    pub(super) fn is_social(&self) -> bool {
        self.separation | self.alignment | self.cohesion != 0
    }

    /// Whether the view is less than a full circle.
    pub(super) fn has_blind_angle(&self) -> bool {
        self.view_edge != IVec2::ZERO
    }

    /// Whether an agent can come to rest, or leave it, by anything but its steering and the terrain.
    pub(super) fn has_flight(&self) -> bool {
        self.flight.is_on != 0 || self.rebound == 0
    }

    /// Whether any behaviour refers to the target.
    pub(super) fn has_goal(&self) -> bool {
        self.seek | self.flee | self.arrive != 0
    }
}

/// Returns how a neighbour's push falls off, in the near coordinates of the flock's own grid.
pub(super) fn falloff_of(flock: &FlockSettings, units: &Units) -> Falloff {
    let sight = (flock.perception_radius * units.per_point).min(2.0 * units.size.as_dvec2().length());
    let separation_share = (flock.separation_radius * units.per_point / sight).min(1.0);
    Falloff::new(separation_share * f64::from(units.grid.radius), EXACT_LIMIT)
}

/// Returns the flock's [`SteerParams::view_edge`].
pub(super) fn view_edge_of(flock: &FlockSettings) -> IVec2 {
    let (sine, cosine) = libm::sincos((flock.view_angle / 2.0 - 90.0).to_radians());
    if flock.view_angle < 360.0 { IVec2::new(to_q15(cosine / 2.0), to_q15(sine / 2.0)) } else { IVec2::ZERO }
}

/// Converts `target` to units of position. On a torus it is wrapped. Otherwise a distant target is moved toward the
/// middle of the bounds until offsets to it fit.
pub(super) fn goal(target: DVec2, units: &Units) -> IVec2 {
    if units.wraps() {
        return units.position(target);
    }
    let middle = units.size.as_dvec2() / 2.0;
    let offset = target * units.per_point - units.origin.as_dvec2() - middle;
    let excess = (offset.abs().max_element() / MAX_TARGET_OFFSET).max(1.0);
    (middle + offset / excess).round().as_ivec2()
}
