//! A user's rule: their own WGSL, joined to `shaders/effects/rule.wgsl` and checked with naga.
//!
//! In that file and all that it imports, a name with the prefix `user_` is one that the user sees, without the prefix.
//! Every other name at module scope gets the prefix [`HIDDEN`], so the user's names cannot clash with it. The user's
//! text comes first, so that naga's spans in the module are spans in their file.

use std::collections::HashSet;
use std::sync::Arc;

use glam::{IVec2, UVec4, Vec2, Vec4};
use naga::valid::{Capabilities, ValidationFlags, Validator};

use super::super::SHARED;
use super::super::ramps::{MOST_GROWTH, UNIT_GROWTH};
use super::params::TickContext;
use super::rule_inputs::{INPUT_ROWS, MAX_INPUTS, RuleInput, calls, inputs_of};
use crate::error::{Diagnostic, Source};
use crate::gpu::{HIDDEN, Shader, flags, shader, uniform};
use crate::hash::Grid;
use crate::land::{FLOW_SHARED, FULL_SCENT};
use crate::math::{Key, Purpose};
use crate::scene::{MAX_PARAMS, Resolved, ResolvedFlock, defines, tokens};

/// The name and the signature of each function that a rule may define.
const SIGNATURES: [(&str, &str); 3] = [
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
    flags: [PAINTS, SHAPES], uses: [SHARED, FLOW_SHARED], constants: [INPUT_ROWS, FULL_SCENT, UNIT_GROWTH, MOST_GROWTH]);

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
        let mut values = [0.0f32; MAX_PARAMS];
        for (value, &given) in values.iter_mut().zip(flock.params.values()) {
            *value = given as f32;
        }
        let mut rows = [UVec4::ZERO; _];
        for (rows, input) in rows.chunks_mut(INPUT_ROWS).zip(inputs) {
            rows.copy_from_slice(&input.rows(now));
        }
        let to_pull = if now.rule_weight() > 0.0 { f64::from(1 << 30) / (flock.max_speed * total) } else { 0.0 };
        Self {
            grid,
            values: std::array::from_fn(|index| Vec4::from_slice(&values[4 * index..])),
            inputs: rows,
            origin: units.arena.origin.as_vec2(),
            world: now.scene.world.size.as_vec2(),
            cells: now.scene.terrain.as_ref().map_or(IVec2::ZERO, |terrain| terrain.settings.cells.as_ivec2()),
            tick_key: now.key(now.clock, Purpose::Rule),
            fixed_key: now.key(u64::MAX, Purpose::Rule),
            per_unit: units.per_point.recip() as f32,
            per_near: (grid.to_near.ratio() * units.per_point).recip() as f32,
            per_velocity: units.per_speed.recip() as f32,
            seconds: ((now.clock as f64 - now.scene.preroll() as f64) / units.tick_rate) as f32,
            dt: units.tick_rate.recip() as f32,
            max_force: (now.rule_weight() * flock.max_speed) as f32,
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

/// Returns the names that `source` declares at module scope.
pub(super) fn declared(source: &str) -> HashSet<&str> {
    let mut names = HashSet::new();
    let mut depth = 0;
    let mut previous = "";
    let mut in_var = false;
    for token in tokens(source).filter(|token| !token.trim().is_empty() && !token.starts_with("//")) {
        match token {
            "{" => depth += 1,
            "}" => depth -= 1,
            "var" if depth == 0 => in_var = true,
            // A variable's name is the token before its type or its value, since `<private>` or the like follows `var`.
            ":" | "=" if in_var => {
                names.insert(previous);
                in_var = false;
            }
            _ if depth == 0 && ["fn", "struct", "const", "alias"].contains(&previous) => {
                names.insert(token);
            }
            _ => {}
        }
        previous = token;
    }
    names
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
        let [gives_size, gives_angle] = self.flock.rule_shapes;
        if let Some(function) = file.strip_prefix("effects/offered_") {
            return calls(self.rule, function);
        }
        match file.strip_prefix("effects/default_") {
            Some("params") => self.flock.settings.params.is_empty(),
            Some("size") => !gives_size,
            Some("angle") => !gives_angle,
            Some(function) => !defines(&self.rule.text, function),
            None => file != "effects/inputs" || !self.inputs.is_empty(),
        }
    }

    /// Returns the WGSL that depends on the flock's parameters and on the scene's names.
    fn generated(&self) -> String {
        let mut text = String::new();
        let params = &self.flock.settings.params;
        if !params.is_empty() {
            let members: String = params.keys().map(|name| format!("user_{name}: f32, ")).collect();
            let values: String =
                (0..params.len()).map(|index| format!("params.values[{}][{}], ", index / 4, index % 4)).collect();
            text += &format!("struct user_Params {{ {members}}}\n");
            text += &format!("fn given_params() -> user_Params {{ return user_Params({values}); }}\n");
        }
        for (function, is_given) in ["size", "angle"].into_iter().zip(self.flock.rule_shapes) {
            if is_given {
                text += &format!("fn own_{function}(me: user_Agent) -> f32 {{ return user_{function}(me); }}\n");
            }
        }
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
        let names = declared(&ours);
        let mut source = format!("{}\n", self.rule.text);
        for token in tokens(&ours) {
            if let Some(visible) = token.strip_prefix("user_") {
                source += visible;
                continue;
            }
            if token != "main" && names.contains(token) {
                source += HIDDEN;
            }
            source += token;
        }
        source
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
    let source = whole.source(false);
    let module = naga::front::wgsl::parse_str(&source).map_err(|error| {
        let labels = error.labels().filter(|(_, label)| !label.is_empty() && !error.message().contains(label));
        let message = labels.fold(error.message().to_string(), |message, (_, label)| format!("{message}: {label}"));
        mistake(rule, &source, message, error.labels().map(|(span, _)| span))
    })?;
    Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).map_err(|error| {
        let causes = std::iter::successors(Some(error.as_inner() as &dyn std::error::Error), |error| error.source());
        let spans: Vec<_> = error.spans().map(|(span, _)| *span).collect();
        mistake(rule, &source, causes.map(ToString::to_string).collect::<Vec<_>>().join(": "), spans.into_iter().rev())
    })?;
    let is_users_binding = |variable: &naga::GlobalVariable| {
        let is_ours = variable.name.as_ref().is_some_and(|name| name.starts_with(HIDDEN));
        variable.space != naga::AddressSpace::Private && !is_ours
    };
    if let Some((handle, _)) = module.global_variables.iter().find(|(_, variable)| is_users_binding(variable)) {
        let span = module.global_variables.get_span(handle);
        let message = "a rule's own variables must be `var<private>`";
        return Err(mistake(rule, &source, message.into(), [span].into_iter()));
    }
    if SIGNATURES.iter().all(|(name, _)| !defines(&rule.text, name)) && !flock.rule_shapes.contains(&true) {
        let signatures = SIGNATURES.map(|(_, signature)| format!("`{signature}`")).join(", ");
        let help =
            format!("write any of {signatures}; a `size` or an `angle` needs `size_by` or `angle_by` to be \"rule\"");
        return Err(Diagnostic::new("this rule does nothing").with_help(help).at(rule, 0..0));
    }
    let misspelt = "neighbor";
    if defines(&rule.text, misspelt) && !defines(&rule.text, "neighbour") {
        let at = rule.text.find(misspelt).unwrap_or(0);
        let diagnostic = Diagnostic::new("`neighbor` is never called").with_help("spell it `neighbour`");
        return Err(diagnostic.at(rule, at..at + misspelt.len()));
    }
    Ok(())
}

/// Turns naga's `message` about `spans` of the whole module, `source`, into a diagnostic in the user's file.
fn mistake(rule: &Arc<Source>, source: &str, message: String, spans: impl Iterator<Item = naga::Span>) -> Diagnostic {
    let spans: Vec<_> = spans.filter_map(|span| span.to_range()).collect();
    if let Some(span) = spans.iter().find(|span| span.end <= rule.text.len()) {
        return Diagnostic::new(message.replace(HIDDEN, "")).at(rule, span.clone());
    }
    // The error shows only in our part: at a call of one of the user's functions, or after a brace that they left open.
    let line_of = |span: &std::ops::Range<usize>| {
        let start = source[..span.start].rfind('\n').unwrap_or(0);
        let end = source[span.start..].find('\n').map_or(source.len(), |length| span.start + length);
        &source[start..end]
    };
    let called = |(name, _): &&(&str, &str)| {
        defines(&rule.text, name) && spans.iter().any(|span| line_of(span).contains(&format!(" {name}(")))
    };
    match SIGNATURES.iter().find(called) {
        Some((name, signature)) => {
            let at = rule.text.find(&format!("fn {name}")).unwrap_or(0);
            Diagnostic::new(format!("`{name}` must be declared as `{signature}`")).at(rule, at..at)
        }
        None => {
            let end = rule.text.trim_end().len();
            Diagnostic::new("the rule ends in the middle of something")
                .with_help("look for a bracket left open")
                .at(rule, end..end)
        }
    }
}
