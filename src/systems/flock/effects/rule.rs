//! A user's own WGSL, joined to `shaders/effects/rule.wgsl`.
//!
//! In that file, and in all that it includes, a name that starts with `user_` is one that the user sees, without that
//! start. Every other name at module scope is hidden behind a prefix, so the user's own cannot clash with it. The
//! user's text comes first, so that naga's places in the module are places in their file.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use glam::{IVec2, Vec2, Vec4};
use naga::valid::{Capabilities, ValidationFlags, Validator};

use super::super::SHARED;
use super::params::TickContext;
use crate::error::{Diagnostic, Source};
use crate::gpu::{HIDDEN, Shader, flags, shader, uniform};
use crate::hash::Grid;
use crate::math::{Key, Purpose};
use crate::scene::{MAX_PARAMS, ResolvedFlock, defines, tokens};

const SIGNATURES: [(&str, &str); 3] = [
    ("neighbour", "fn neighbour(me: Agent, other: Agent) -> vec4f"),
    ("steer", "fn steer(me: Agent, sum: vec4f) -> vec2f"),
    ("color", "fn color(me: Agent) -> vec4f"),
];

flags! {
    /// The pass colours the agents, and does not steer them.
    PAINTS,
}

/// The pass for a rule that defines nothing. A real rule's module leaves out the defaults for what it does define.
pub(super) const RULE: Shader = shader!("rule", RuleParams,
    ["effects/rule", "effects/default_params", "effects/default_neighbour", "effects/default_steer", "effects/default_color"],
    flags: [PAINTS], uses: [SHARED]);

uniform! {
    struct RuleParams {
        grid: Grid,
        values: [Vec4; MAX_PARAMS / 4],
        /// Of the flock's bounds, and the size of the world, in points.
        origin: Vec2,
        world: Vec2,
        /// Of the terrain; zero if there is none.
        cells: IVec2,
        tick_key: Key,
        fixed_key: Key,
        /// Points in a unit of position and in one of near coordinates, and points a second in a unit of velocity.
        per_unit: f32,
        per_near: f32,
        per_velocity: f32,
        seconds: f32,
        dt: f32,
        /// The strongest force that counts, and the pull that stands for a force of 1.
        strongest: f32,
        to_pull: f32,
        /// Whether the rule has a term for each neighbour.
        looks: u32,
        ..pad 2
    }
}

impl RuleParams {
    pub(super) fn new(now: &TickContext, grid: Grid, total: f64, looks: bool) -> Self {
        let (flock, units, mut values) = (&now.flock.settings, now.units, [0.0f32; MAX_PARAMS]);
        values.iter_mut().zip(flock.params.values()).for_each(|(value, &given)| *value = given as f32);
        let to_pull = if now.rule_weight() > 0.0 { f64::from(1 << 30) / (flock.max_speed * total) } else { 0.0 };
        Self {
            grid,
            values: std::array::from_fn(|index| Vec4::from_slice(&values[4 * index..])),
            origin: flock.bounds.origin.as_vec2(),
            world: now.scene.world.size.as_vec2(),
            cells: now.scene.terrain.as_ref().map_or(IVec2::ZERO, |terrain| terrain.settings.cells.as_ivec2()),
            tick_key: now.key(now.clock, Purpose::Rule),
            fixed_key: now.key(u64::MAX, Purpose::Rule),
            per_unit: units.per_point.recip() as f32,
            per_near: (grid.to_near.ratio() * units.per_point).recip() as f32,
            per_velocity: units.per_speed.recip() as f32,
            seconds: ((now.clock as f64 - now.scene.preroll() as f64) / units.tick_rate) as f32,
            dt: units.tick_rate.recip() as f32,
            strongest: (now.rule_weight() * flock.max_speed) as f32,
            to_pull: to_pull as f32,
            looks: looks.into(),
            _pad: [0; 2],
        }
    }

    pub(super) fn a_tick_later(&self) -> Self {
        Self { seconds: self.seconds + self.dt, ..*self }
    }
}

/// The names that `source` declares at module scope.
fn declared(source: &str) -> HashSet<&str> {
    let (mut names, mut depth, mut previous, mut in_var) = (HashSet::new(), 0, "", false);
    for token in tokens(source).filter(|token| !token.trim().is_empty() && !token.starts_with("//")) {
        match token {
            "{" => depth += 1,
            "}" => depth -= 1,
            "var" if depth == 0 => in_var = true,
            ":" if std::mem::take(&mut in_var) => _ = names.insert(previous),
            _ if depth == 0 && ["fn", "struct", "const", "alias"].contains(&previous) => _ = names.insert(token),
            _ => {}
        }
        previous = token;
    }
    names
}

/// The whole module.
pub(super) fn source_of(rule: &Source, params: &BTreeMap<String, f64>, paints: bool) -> String {
    let is_needed = |file: &&str| match file.strip_prefix("effects/default_") {
        Some("params") => params.is_empty(),
        Some(function) => !defines(&rule.text, function),
        None => true,
    };
    let files: Vec<&str> = RULE.files.iter().copied().filter(is_needed).collect();
    let mut ours = RULE.module_of(&files, if paints { &[PAINTS] } else { &[] }).text;
    if !params.is_empty() {
        let members: String = params.keys().map(|name| format!("user_{name}: f32, ")).collect();
        let values: String =
            (0..params.len()).map(|index| format!("params.values[{}][{}], ", index / 4, index % 4)).collect();
        ours += &format!(
            "struct user_Params {{ {members}}}\nfn given_params() -> user_Params {{ return user_Params({values}); }}\n"
        );
    }
    let names = declared(&ours);
    let rename = |token| match str::strip_prefix(token, "user_") {
        Some(seen) => ["", seen],
        None => [if token != "main" && names.contains(token) { HIDDEN } else { "" }, token],
    };
    [&rule.text, "\n"].into_iter().chain(tokens(&ours).flat_map(rename)).collect()
}

/// Reports a mistake in a flock's rule at the user's own line.
pub(crate) fn check_rule(flock: &ResolvedFlock) -> Result<(), Diagnostic> {
    let Some(rule) = &flock.rule else { return Ok(()) };
    let source = source_of(rule, &flock.settings.params, false);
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
    let bound = module.global_variables.iter().find(|(_, variable)| {
        variable.space != naga::AddressSpace::Private
            && !variable.name.as_ref().is_some_and(|name| name.starts_with(HIDDEN))
    });
    match bound {
        Some((handle, _)) => {
            let span = module.global_variables.get_span(handle);
            Err(mistake(rule, &source, "a rule's own variables must be `var<private>`".into(), [span].into_iter()))
        }
        None if SIGNATURES.iter().all(|(name, _)| !defines(&rule.text, name)) => {
            let help = format!("write any of {}", SIGNATURES.map(|(_, signature)| format!("`{signature}`")).join(", "));
            Err(Diagnostic::new("this rule does nothing").with_help(help).at(rule, 0..0))
        }
        None if defines(&rule.text, "neighbor") && !defines(&rule.text, "neighbour") => {
            let at = rule.text.find("neighbor").unwrap_or(0);
            Err(Diagnostic::new("`neighbor` is never called").with_help("spell it `neighbour`").at(rule, at..at + 8))
        }
        None => Ok(()),
    }
}

fn mistake(rule: &Arc<Source>, source: &str, message: String, spans: impl Iterator<Item = naga::Span>) -> Diagnostic {
    let spans: Vec<_> = spans.filter_map(|span| span.to_range()).collect();
    let mistake = Diagnostic::new(message.replace(HIDDEN, ""));
    if let Some(span) = spans.iter().find(|span| span.end <= rule.text.len()) {
        return mistake.at(rule, span.clone());
    }
    // It shows only in our part: at the call of one of their functions, or after a brace that they left open.
    let around = |span: &std::ops::Range<usize>| {
        let start = source[..span.start].rfind('\n').unwrap_or(0);
        &source[start..source[span.start..].find('\n').map_or(source.len(), |end| span.start + end)]
    };
    let called = |(name, _): &&(&str, &str)| {
        defines(&rule.text, name) && spans.iter().any(|span| around(span).contains(&format!(" {name}(")))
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
