//! A user's rule in a 3D flock, which `shaders/flock3d/rule.wgsl` runs. [`crate::user_rule`] joins the two.

use glam::{Vec3, Vec4};

use super::SHARED;
use super::gpu::{GpuFlock, search_work};
use super::params::TickContext;
use crate::error::{Diagnostic, Result, Source};
use crate::gpu::{Batch, Bound, Gpu, Shader, Work, flags, shader, uniform};
use crate::hash::Grid3;
use crate::math::{Key, Noise, Purpose};
use crate::scene::{MAX_PARAMS, ResolvedFlock, defines};
use crate::user_rule::{Signatures, check_module, flock_wgsl, is_needed, joined, param_values, rule_weight};

/// Roughly the most instructions that a rule takes to colour one agent.
const PAINT_COST: u64 = 5000;

const SIGNATURES: Signatures = [
    ("neighbour", "fn neighbour(me: Agent, other: Agent) -> vec4f"),
    ("steer", "fn steer(me: Agent, sum: vec4f) -> vec3f"),
    ("color", "fn color(me: Agent) -> vec4f"),
];

flags! {
    /// The pass gives the agents their colours and sizes, and does not steer them.
    PAINTS,
}

/// The pass for a rule that defines nothing. A real rule's module leaves out the defaults for what it does define, and
/// the functions on offer that it does not call.
pub(super) const RULE: Shader = shader!("rule", RuleParams,
    ["flock3d/rule", "effects/default_params", "effects/default_neighbour", "flock3d/default_steer",
        "effects/default_color", "effects/default_size", "effects/offered_noise", "flock3d/offered_curl_noise",
        "effects/offered_die"],
    flags: [PAINTS], uses: [SHARED], structs: [Noise]);

uniform! {
    /// The parameters of a user's rule for one tick.
    struct RuleParams {
        grid: Grid3,
        /// The flock's `params`, in order of name, four to a vector.
        values: [Vec4; MAX_PARAMS / 4],
        /// The least corner of the arena, in points.
        origin: Vec3,
        /// Points in one unit of position.
        per_unit: f32,
        /// The size of the world, in points.
        world: Vec3,
        /// Points in one unit of near coordinates.
        per_near: f32,
        /// The key of the random numbers that change with each tick.
        tick_key: Key,
        /// The key of the random numbers that are the same on every tick.
        fixed_key: Key,
        /// Points a second in one unit of velocity.
        per_velocity: f32,
        /// The time since the end of the preroll.
        seconds: f32,
        /// The length of a tick, in seconds.
        dt: f32,
        /// The cap on the force that the rule gives.
        max_force: f32,
        /// Converts a force to the Q30 `pull` of a mix.
        to_pull: f32,
        /// 1 if the rule defines `neighbour`.
        has_neighbour_term: u32,
        ..pad 2
    }
}

impl RuleParams {
    /// Returns the parameters of the flock's rule, if it has one. `total_weight` is the sum of all the flock's weights.
    pub(super) fn new(now: &TickContext, total_weight: f64) -> Option<Self> {
        let rule = now.flock.rule.as_ref()?;
        let units = now.units;
        let max_speed = now.flock.settings.max_speed;
        let weight = rule_weight(now.flock, units.tick_rate);
        Some(Self {
            grid: units.grid,
            values: param_values(&now.flock.settings),
            origin: units.point(glam::DVec3::ZERO).as_vec3(),
            per_unit: units.per_point.recip() as f32,
            world: now.scene.world.size.to_dvec3().as_vec3(),
            per_near: (units.grid.to_near.ratio() * units.per_point).recip() as f32,
            tick_key: now.key_at(now.clock, Purpose::Rule),
            fixed_key: now.key_at(u64::MAX, Purpose::Rule),
            per_velocity: units.per_speed.recip() as f32,
            seconds: ((now.clock as f64 - now.scene.preroll() as f64) * now.dt()) as f32,
            dt: now.dt() as f32,
            max_force: (weight * max_speed) as f32,
            to_pull: if weight > 0.0 { (f64::from(1 << 30) / (max_speed * total_weight)) as f32 } else { 0.0 },
            has_neighbour_term: defines(&rule.text, "neighbour").into(),
            _pad: [0; 2],
        })
    }

    /// Returns these parameters with the time at the end of the tick, for colouring the agents after their step.
    pub(super) fn a_tick_later(&self) -> Self {
        Self { seconds: self.seconds + self.dt, ..*self }
    }
}

/// Returns the whole module of a `rule`: the pass that colours the agents if `paints`, or else the one that steers them.
fn source(flock: &ResolvedFlock, rule: &Source, paints: bool) -> String {
    let files: Vec<&str> = RULE.files.iter().copied().filter(|file| is_needed(flock, rule, file)).collect();
    joined(rule, &(RULE.module_of(&files, if paints { &[PAINTS] } else { &[] }).text + &flock_wgsl(flock)))
}

/// Parses and validates a flock's rule, if it has one. A mistake is reported at its line in the user's file.
pub(crate) fn check_rule(flock: &ResolvedFlock) -> Result<(), Diagnostic> {
    flock.rule.as_ref().map_or(Ok(()), |rule| check_module(flock, rule, &source(flock, rule, false), &SIGNATURES))
}

/// The passes of one flock's rule.
pub(super) struct RulePasses {
    capacity: u32,
    attributes: wgpu::Buffer,
    /// The attributes as the tick began, which neighbours read.
    before: wgpu::Buffer,
    steer: Bound,
    paint: Bound,
}

impl RulePasses {
    /// Compiles the rule of the flock that is `resolved`, if it has one.
    pub(super) fn new(gpu: &Gpu, resolved: &ResolvedFlock, flock: &GpuFlock) -> Result<Option<Self>> {
        let Some(rule) = &resolved.rule else { return Ok(None) };
        let before = gpu.storage("attributes before", flock.attributes.size());
        let mut buffers = flock.buffers(&flock.sorted);
        buffers.push(("before", &before));
        let steer = gpu.foreign_kernel("rule", &source(resolved, rule, false))?.bind(&buffers);
        let paint = gpu.foreign_kernel("rule", &source(resolved, rule, true))?.bind(&buffers);
        Ok(Some(Self { capacity: flock.capacity, attributes: flock.attributes.clone(), before, steer, paint }))
    }

    /// Adds the rule's steering to the accumulators.
    pub(super) fn steer(&self, batch: &mut Batch, params: &RuleParams) {
        batch.copy(&self.attributes, 0, &self.before, self.attributes.size());
        batch.dispatch(&self.steer, params, search_work(self.capacity));
    }

    /// Gives each agent its colour and its size.
    pub(super) fn paint(&self, batch: &mut Batch, params: &RuleParams) {
        batch.dispatch(&self.paint, params, Work::costing(self.capacity, PAINT_COST));
    }
}
