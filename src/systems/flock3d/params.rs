//! A 3D flock's live parameters as the integers that one tick's step runs on.

use glam::{DVec2, DVec3, IVec2, IVec3, UVec2};

use super::flight::Flight;
use super::space::Space;
use super::units::Units;
use crate::appearance::variation::Variation;
use crate::gpu::uniform;
use crate::hash::Grid3;
use crate::hash::grid3::EXACT_LIMIT_3D;
use crate::land::NoisePhase;
use crate::math::{Factor, Key, Noise3, ONE, Purpose, to_q15};
use crate::scene::{FlockSettings, Resolved, ResolvedFlock, Weights};
use crate::steering::{Falloff, ForceLimit, Level, Roost};

/// The farthest that an agent reads the flow ahead, as a Q15 share of the lattice: just under once round.
const MAX_LOOK_AHEAD: f64 = 32700.0;
/// The `view_limit` of a view all round: -1 in Q14, with room for a heading that is a little too long.
const ALL_ROUND: i32 = -(1 << 14) - 64;
/// The cap on `lift` over one tick, and on what it lets an agent sink, in units of velocity.
const MAX_LIFT: f64 = (1 << 28) as f64;

uniform! {
    /// A flock's steering parameters for one tick. Each behaviour's weight is a Q15 share of all the flock's weights,
    /// whose sum is folded into `gain`. Speeds are in units of velocity.
    struct SteerParams {
        grid: Grid3,
        noise: Noise3,
        falloff: Falloff,
        space: Space,
        flight: Flight,
        roost: Roost,
        level: Level,
        variation: Variation,
        /// The target, in units of position.
        goal: IVec3,
        /// `slowing_radius`, in quarter units of position.
        slowing: i32,
        /// `flow_look_ahead` along each axis, in Q15 lattice coordinates.
        look_ahead: IVec3,
        /// How often the wander points have been renewed, with 16 bits of fraction.
        wander_phase: u32,
        /// From a position's x to the flow's Q15 lattice coordinate.
        to_lattice_x: Factor,
        to_lattice_y: Factor,
        to_lattice_z: Factor,
        step_shift: UVec2,
        /// From quarter units of position to the Q15 share of `max_speed` that `arrive` wants.
        to_slowing: Factor,
        /// The distance to the wander sphere and its radius, as Q15 shares of their sum.
        wander_sphere: IVec2,
        /// From a mix to a tick's change of velocity.
        gain: Factor,
        wander_key: Key,
        /// Picks the direction in which agents at one spot part.
        parting_key: Key,
        /// Picks the neighbours that an agent in a crowd sees.
        sample_key: Key,
        /// The cosine of half the view angle times its own magnitude, in Q14.
        view_limit: i32,
        /// How many neighbours an agent steers by, or 0 for all.
        nearest: u32,
        separation: i32,
        alignment: i32,
        cohesion: i32,
        edge: i32,
        seek: i32,
        flee: i32,
        arrive: i32,
        wander: i32,
        flow: i32,
        /// The weight away from more panicked neighbours, at full panic.
        panic: i32,
        /// The Q15 share of a neighbour's panic that an agent catches.
        contagion: i32,
        /// The Q15 share of panic that is left after a tick.
        panic_decay: i32,
        /// What full panic adds to `max_speed`.
        panic_speed: i32,
        /// The most that an agent's own top speed is under `max_speed`.
        speed_spread: i32,
        /// A mix longer than this is capped.
        knee: i32,
        /// `max_force` over one tick.
        max_change: i32,
        /// The least speed. It is no more than `max_speed`.
        min_speed: i32,
        max_speed: i32,
        /// `lift` over one tick, or 0 if agents never bank.
        lift: i32,
        /// What an agent that is banked by a quarter of a turn gains downward in a tick.
        sink: i32,
        /// The Q15 share of the way to the bank of its turn that an agent rolls in a tick.
        roll_share: i32,
        /// All ones if an agent bounces off the rim of its arena, and zero if it stops there.
        rebound: i32,
        /// How many forces act on the flock.
        forces: u32,
        /// 1 if passes before the step have added to the steering.
        has_pre_step: u32,
        ..pad 2
    }
}

/// The scene and one of its flocks, at one tick.
#[derive(Clone, Copy)]
pub(super) struct TickContext<'a> {
    pub scene: &'a Resolved,
    pub flock: &'a ResolvedFlock,
    pub units: &'a Units,
    /// Ticks since the spawn.
    pub clock: u64,
}

/// How far a flock's noises have got.
pub(super) struct Phases {
    pub flow: NoisePhase,
    pub wander: u32,
}

impl TickContext<'_> {
    /// Returns the flock's key for one `purpose` on some `tick`.
    pub(super) fn key_at(&self, tick: u64, purpose: Purpose) -> Key {
        Key::new(self.scene.top.seed, &self.flock.name, tick, purpose)
    }

    /// Returns the flock's key for one `purpose` on this tick.
    pub(super) fn key(&self, purpose: Purpose) -> Key {
        self.key_at(self.scene.repeating_tick(self.clock), purpose)
    }

    /// Returns the length of a tick, in seconds.
    pub(super) fn dt(&self) -> f64 {
        1.0 / self.units.tick_rate
    }
}

fn view_limit(flock: &FlockSettings) -> i32 {
    let cosine = libm::cos((flock.view_angle / 2.0).to_radians());
    if flock.view_angle < 360.0 { to_q15(cosine * cosine.abs() / 2.0) } else { ALL_ROUND }
}

impl SteerParams {
    /// Converts a flock's settings. `total_weight` is the sum of the magnitudes of all its weights, and `can_panic`
    /// says whether it fears another flock. The caller sets `forces` and `has_pre_step`.
    pub(super) fn new(now: &TickContext, phases: Phases, total_weight: f64, can_panic: bool) -> Self {
        let flock = &now.flock.settings;
        let units = now.units;
        let dt = now.dt();
        let weights: Weights<i32> = flock.weights().map(|weight| to_q15(weight / total_weight));
        let ForceLimit { gain, knee, max_change } = ForceLimit::new(flock.max_force, total_weight, dt, units.per_speed);
        let max_speed = units.speed(flock.max_speed);
        let separation_radius = flock.separation_radius * units.per_point * units.grid.to_near.ratio();
        let slowing = units.quarter_length(flock.slowing_radius);
        let sphere = DVec2::new(flock.wander_distance, flock.wander_radius);
        let lift = flock.lift * dt * units.per_speed;

        let cells =
            (units.extent() / flock.flow_scale).round().clamp(DVec3::ONE, DVec3::splat(Noise3::MAX_CELLS.into()));
        let per_unit = cells / units.space.size.as_dvec3() * f64::from(ONE);
        let look_ahead = (per_unit * flock.flow_look_ahead * units.per_point).min(cells * MAX_LOOK_AHEAD);
        Self {
            grid: units.grid,
            noise: phases.flow.noise_3d(cells, units.extent() / cells, |phase| now.key_at(phase, Purpose::Flow)),
            falloff: Falloff::new(separation_radius.min(units.grid.radius.into()), EXACT_LIMIT_3D),
            space: units.space,
            flight: Flight::new(flock, units),
            roost: Roost::new(flock, units.per_point, weights.roost),
            level: Level::new(flock, units.per_point, max_speed, weights.level),
            variation: Variation::new(now.scene, now.flock),
            goal: units.goal(flock.target.to_dvec3()),
            slowing: slowing as i32,
            look_ahead: look_ahead.round().as_ivec3(),
            wander_phase: phases.wander,
            to_lattice_x: Factor::new(per_unit.x),
            to_lattice_y: Factor::new(per_unit.y),
            to_lattice_z: Factor::new(per_unit.z),
            step_shift: units.step_shift,
            to_slowing: Factor::new(f64::from(ONE) / slowing),
            wander_sphere: (sphere / sphere.element_sum()).to_array().map(to_q15).into(),
            gain,
            wander_key: now.key_at(0, Purpose::Wander),
            parting_key: now.key(Purpose::Parting),
            sample_key: now.key(Purpose::Sample),
            view_limit: view_limit(flock),
            nearest: flock.nearest,
            separation: weights.separation,
            alignment: weights.alignment,
            cohesion: weights.cohesion,
            edge: weights.edge,
            seek: weights.seek,
            flee: weights.flee,
            arrive: weights.arrive,
            wander: weights.wander,
            flow: weights.flow,
            panic: if can_panic { to_q15(flock.panic / total_weight) } else { 0 },
            contagion: if can_panic { to_q15(flock.contagion) } else { 0 },
            panic_decay: to_q15(libm::exp2(-dt / flock.calm)).min(ONE - 1),
            panic_speed: units.speed((flock.max_speed * flock.panic_speed).min(flock.speed_ceiling)) - max_speed,
            speed_spread: units.speed(flock.max_speed * flock.speed_spread),
            knee,
            max_change,
            min_speed: units.speed(flock.min_speed.min(flock.max_speed)),
            max_speed,
            lift: lift.ceil().min(MAX_LIFT) as i32,
            sink: (lift * flock.sink).round().min(MAX_LIFT) as i32,
            roll_share: to_q15(-libm::expm1(-dt / flock.roll_time)),
            rebound: -i32::from(!units.is_open),
            ..Self::default()
        }
    }

    /// Whether any rule looks at neighbours, so that the flock must be sorted.
    pub(super) fn is_social(&self) -> bool {
        self.separation | self.alignment | self.cohesion != 0 || self.watches_surroundings()
    }

    /// Whether an agent needs the way to the middle of all that it sees, or their panic.
    pub(super) fn watches_surroundings(&self) -> bool {
        self.edge | self.panic | self.contagion != 0
    }

    /// Whether the view is less than a full sphere.
    pub(super) fn has_blind_angle(&self) -> bool {
        self.view_limit != ALL_ROUND
    }

    /// Whether any of seek, flee and arrive is on.
    pub(super) fn has_goal(&self) -> bool {
        self.seek | self.flee | self.arrive != 0
    }

    /// Whether anything acts on an agent but its neighbours.
    pub(super) fn has_extras(&self) -> bool {
        let weights = self.wander | self.flow | self.roost.weight | self.level.weight;
        let switches = self.flight.is_on | self.forces | self.has_pre_step;
        self.has_goal() || weights | self.lift | self.speed_spread != 0 || switches != 0
    }
}
