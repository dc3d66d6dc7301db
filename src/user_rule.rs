//! A user's rule: their own WGSL, joined to the pass that runs it, and checked with naga.
//!
//! In that pass and all that it imports, a name with the prefix `user_` is one that the user sees, without the prefix.
//! Every other name at module scope gets the prefix [`HIDDEN`], so the user's names cannot clash with it. The user's
//! text comes first, so that naga's spans in the module are spans in their file.

use std::collections::HashSet;
use std::sync::Arc;

use glam::Vec4;
use naga::valid::{Capabilities, ValidationFlags, Validator};

use crate::error::{Diagnostic, Source};
use crate::gpu::HIDDEN;
use crate::scene::{FlockSettings, MAX_PARAMS, ResolvedFlock, defines, tokens};

/// The name and the signature of each function that a rule may define.
pub(crate) type Signatures = [(&'static str, &'static str); 3];

/// Returns the weight that stands for the strongest force that a flock's rule can usefully give, or 0 if it has none.
pub(crate) fn rule_weight(flock: &ResolvedFlock, tick_rate: f64) -> f64 {
    let FlockSettings { max_force, max_speed, .. } = flock.settings;
    if flock.rule.is_some() && max_speed > 0.0 { (max_force / max_speed).min(2.0 * tick_rate) } else { 0.0 }
}

/// Returns the flock's `params` in order of name, four to a vector.
pub(crate) fn param_values(flock: &FlockSettings) -> [Vec4; MAX_PARAMS / 4] {
    let mut values = [0.0f32; MAX_PARAMS];
    for (value, &given) in values.iter_mut().zip(flock.params.values()) {
        *value = given as f32;
    }
    bytemuck::cast(values)
}

/// Returns the names that `source` declares at module scope.
fn declared(source: &str) -> HashSet<&str> {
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

/// Whether `rule` calls a function of this name that it does not declare itself.
pub(crate) fn calls(rule: &Source, function: &str) -> bool {
    let code: Vec<&str> = tokens(&rule.text).filter(|token| !token.trim().is_empty()).collect();
    code.windows(2).any(|pair| pair == [function, "("]) && !declared(&rule.text).contains(function)
}

/// Whether the pass of a `rule` needs one of its files. `default_NAME` stands in for what the rule leaves out, and
/// `offered_NAME` holds a function that it may call.
pub(crate) fn is_needed(flock: &ResolvedFlock, rule: &Source, file: &str) -> bool {
    let [gives_size, gives_angle] = flock.rule_shapes;
    if let Some((_, function)) = file.split_once("/offered_") {
        return calls(rule, function);
    }
    match file.split_once("/default_") {
        Some((_, "params")) => flock.settings.params.is_empty(),
        Some((_, "size")) => !gives_size,
        Some((_, "angle")) => !gives_angle,
        Some((_, function)) => !defines(&rule.text, function),
        None => true,
    }
}

/// Returns the WGSL that depends on the flock's `params`, and on whether its rule gives sizes and angles.
pub(crate) fn flock_wgsl(flock: &ResolvedFlock) -> String {
    let mut text = String::new();
    let params = &flock.settings.params;
    if !params.is_empty() {
        let members: String = params.keys().map(|name| format!("user_{name}: f32, ")).collect();
        let values: String =
            (0..params.len()).map(|index| format!("params.values[{}][{}], ", index / 4, index % 4)).collect();
        text += &format!("struct user_Params {{ {members}}}\n");
        text += &format!("fn given_params() -> user_Params {{ return user_Params({values}); }}\n");
    }
    for (function, is_given) in ["size", "angle"].into_iter().zip(flock.rule_shapes) {
        if is_given {
            text += &format!("fn own_{function}(me: user_Agent) -> f32 {{ return user_{function}(me); }}\n");
        }
    }
    text
}

/// Returns the whole module of a `rule` and of our own WGSL, whose names are hidden from it.
pub(crate) fn joined(rule: &Source, ours: &str) -> String {
    let names = declared(ours);
    let mut source = format!("{}\n", rule.text);
    for token in tokens(ours) {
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

/// Parses and validates `source`, the whole module of a `rule`. A mistake is reported at its line in the user's file.
pub(crate) fn check_module(
    flock: &ResolvedFlock,
    rule: &Arc<Source>,
    source: &str,
    signatures: &Signatures,
) -> Result<(), Diagnostic> {
    let module = naga::front::wgsl::parse_str(source).map_err(|error| {
        let labels = error.labels().filter(|(_, label)| !label.is_empty() && !error.message().contains(label));
        let message = labels.fold(error.message().to_string(), |message, (_, label)| format!("{message}: {label}"));
        mistake(rule, source, signatures, message, error.labels().map(|(span, _)| span))
    })?;
    Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).map_err(|error| {
        let causes = std::iter::successors(Some(error.as_inner() as &dyn std::error::Error), |error| error.source());
        let spans: Vec<_> = error.spans().map(|(span, _)| *span).collect();
        mistake(
            rule,
            source,
            signatures,
            causes.map(ToString::to_string).collect::<Vec<_>>().join(": "),
            spans.into_iter().rev(),
        )
    })?;
    let is_users_binding = |variable: &naga::GlobalVariable| {
        let is_ours = variable.name.as_ref().is_some_and(|name| name.starts_with(HIDDEN));
        variable.space != naga::AddressSpace::Private && !is_ours
    };
    if let Some((handle, _)) = module.global_variables.iter().find(|(_, variable)| is_users_binding(variable)) {
        let span = module.global_variables.get_span(handle);
        let message = "a rule's own variables must be `var<private>`";
        return Err(mistake(rule, source, signatures, message.into(), [span].into_iter()));
    }
    if signatures.iter().all(|(name, _)| !defines(&rule.text, name)) && !flock.rule_shapes.contains(&true) {
        let signatures = signatures.map(|(_, signature)| format!("`{signature}`")).join(", ");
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
fn mistake(
    rule: &Arc<Source>,
    source: &str,
    signatures: &Signatures,
    message: String,
    spans: impl Iterator<Item = naga::Span>,
) -> Diagnostic {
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
    match signatures.iter().find(called) {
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
