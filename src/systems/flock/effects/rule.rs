//! A user's rule: their own WGSL, joined to `shaders/effects/rule.wgsl` and checked with naga.

use std::sync::Arc;

use glam::{IVec2, UVec4, Vec2, Vec4};

use super::super::SHARED;
use super::params::TickContext;
use super::rule_inputs::{INPUT_ROWS, MAX_INPUTS, RuleInput, inputs_of};
use crate::error::{Diagnostic, Source};
use crate::gpu::{Shader, flags, shader, uniform};
use crate::hash::Grid;
use crate::land::{FLOW_SHARED, FULL_SCENT};
use crate::math::{Key, Purpose};
use crate::scene::{MAX_PARAMS, Resolved, ResolvedFlock};
use crate::user_rule::{Signatures, check_module, flock_wgsl, is_needed, joined, param_values, rule_weight};

/// The name and the signature of each function that a rule may define.
const SIGNATURES: Signatures = [
    ("neighbour", "fn neighbour(me: Agent, other: Agent) -> vec4f"),
    ("steer", "fn steer(me: Agent, sum: vec4f) -> vec2f"),
    ("color", "fn color(me: Agent) -> vec4f"),
];

flags! {
    /// The pass colours the agents, and does not steer them.
    PAINTS,
    /// The pass that colours the agents also gives them their sizes and angles.
    SHAPES,
}

/// The pass for a rule that defines nothing. A real rule's module leaves out the defaults for what it does define, and
/// the functions on offer that it does not call.
pub(super) const RULE: Shader = shader!("rule", RuleParams,
    ["effects/rule", "effects/default_params", "effects/default_neighbour", "effects/default_steer",
        "effects/default_color", "effects/default_size", "effects/default_angle", "effects/inputs",
        "effects/offered_noise", "effects/offered_curl_noise", "effects/offered_die"],
    flags: [PAINTS, SHAPES], uses: [SHARED, FLOW_SHARED], constants: [INPUT_ROWS, FULL_SCENT]);

uniform! {
    /// The parameters of a user's rule for one tick.
    struct RuleParams {
        /// The cells of the rule's query grid.
        grid: Grid,
        /// The flock's `params`, in order of name, four to a vector.
        values: [Vec4; MAX_PARAMS / 4],
        /// Where each mask, field and scent that the rule reads lies.
        inputs: [UVec4; MAX_INPUTS * INPUT_ROWS],
        /// The corner of the flock's arena, in points.
        origin: Vec2,
        /// The size of the world, in points.
        world: Vec2,
        /// The size of the terrain in cells, or zero if there is none.
        cells: IVec2,
        /// The key of the random numbers that change with each tick.
        tick_key: Key,
        /// The key of the random numbers that are the same on every tick.
        fixed_key: Key,
        /// Points in one unit of position.
        per_unit: f32,
        /// Points in one unit of near coordinates.
        per_near: f32,
        /// Points a second in one unit of velocity.
        per_velocity: f32,
        /// The time since the end of the preroll.
        seconds: f32,
        /// The length of a tick, in seconds.
        dt: f32,
        /// The cap on the force that the rule gives.
        max_force: f32,
        /// Converts a force to the Q30 `pull` of an accumulator.
        to_pull: f32,
        /// 1 if the rule defines `neighbour`.
        has_neighbour_term: u32,
        ..pad 2
    }
}

impl RuleParams {
    pub(super) fn new(
        now: &TickContext,
        grid: Grid,
        total: f64,
        has_neighbour_term: bool,
        inputs: &[RuleInput],
    ) -> Self {
        let flock = &now.flock.settings;
        let units = &now.units;
        let mut rows = [UVec4::ZERO; _];
        for (rows, input) in rows.chunks_mut(INPUT_ROWS).zip(inputs) {
            rows.copy_from_slice(&input.rows(now));
        }
        let to_pull = if rule_weight(now.flock, now.units.tick_rate) > 0.0 {
            f64::from(1 << 30) / (flock.max_speed * total)
        } else {
            0.0
        };
        Self {
            grid,
            values: param_values(flock),
            inputs: rows,
            origin: units.arena.origin.as_vec2(),
            world: now.scene.world.size.xy.as_vec2(),
            cells: now.scene.terrain.as_ref().map_or(IVec2::ZERO, |terrain| terrain.settings.cells.as_ivec2()),
            tick_key: now.key(now.clock, Purpose::Rule),
            fixed_key: now.key(u64::MAX, Purpose::Rule),
            per_unit: units.per_point.recip() as f32,
            per_near: (grid.to_near.ratio() * units.per_point).recip() as f32,
            per_velocity: units.per_speed.recip() as f32,
            seconds: ((now.clock as f64 - now.scene.preroll() as f64) / units.tick_rate) as f32,
            dt: units.tick_rate.recip() as f32,
            max_force: (rule_weight(now.flock, now.units.tick_rate) * flock.max_speed) as f32,
            to_pull: to_pull as f32,
            has_neighbour_term: has_neighbour_term.into(),
            _pad: [0; 2],
        }
    }

    /// Returns these parameters with the time at the end of the tick, for colouring the agents after their step.
    pub(super) fn a_tick_later(&self) -> Self {
        Self { seconds: self.seconds + self.dt, ..*self }
    }
}

/// A flock's rule, with what it needs of the scene.
pub(super) struct RuleModule<'a> {
    pub scene: &'a Resolved,
    flock: &'a ResolvedFlock,
    rule: &'a Arc<Source>,
    pub inputs: Vec<RuleInput>,
}

impl<'a> RuleModule<'a> {
    /// Returns the module of the rule of `flock`, if it has one.
    pub(super) fn of(scene: &'a Resolved, flock: &'a ResolvedFlock) -> Option<Self> {
        let rule = flock.rule.as_ref()?;
        Some(Self { scene, flock, rule, inputs: inputs_of(scene, rule) })
    }

    /// Whether the module needs one of the files of [`RULE`].
    fn needs(&self, file: &str) -> bool {
        if file == "effects/inputs" { !self.inputs.is_empty() } else { is_needed(self.flock, self.rule, file) }
    }

    /// Returns the WGSL that depends on the flock's parameters and on the scene's names.
    fn generated(&self) -> String {
        let mut text = flock_wgsl(self.flock);
        for (slot, input) in self.inputs.iter().enumerate() {
            text += &input.wgsl(self.scene, slot);
        }
        text
    }

    /// Returns the whole module: the pass that colours the agents if `paints`, or else the one that steers them.
    pub(super) fn source(&self, paints: bool) -> String {
        let files: Vec<&str> = RULE.files.iter().copied().filter(|file| self.needs(file)).collect();
        let flags = [(PAINTS, paints), (SHAPES, self.flock.rule_shapes.contains(&true))];
        let flags: Vec<_> = flags.into_iter().filter_map(|(flag, is_on)| is_on.then_some(flag)).collect();
        let ours = RULE.module_of(&files, &flags).text + &self.generated();
        joined(self.rule, &ours)
    }
}

/// Parses and validates a flock's rule, if it has one. A mistake is reported at its line in the user's file.
pub(crate) fn check_rule(scene: &Resolved, flock: &ResolvedFlock) -> Result<(), Diagnostic> {
    let Some(whole) = RuleModule::of(scene, flock) else { return Ok(()) };
    let rule = whole.rule;
    if whole.inputs.len() > MAX_INPUTS {
        let count = whole.inputs.len();
        let message =
            format!("this rule calls {count} functions of masks, fields and scents, and the limit is {MAX_INPUTS}");
        return Err(Diagnostic::new(message).at(rule, 0..0));
    }
    check_module(flock, rule, &whole.source(false), &SIGNATURES)
}
