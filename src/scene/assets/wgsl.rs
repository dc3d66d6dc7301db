//! Just enough reading of WGSL to see what a rule declares.

/// Splits WGSL into words, comments and single characters. Together they are the whole text.
pub(crate) fn tokens(mut rest: &str) -> impl Iterator<Item = &str> {
    let in_word = |character: char| character.is_alphanumeric() || character == '_';
    std::iter::from_fn(move || {
        let length = match rest.chars().next()? {
            _ if rest.starts_with("//") => rest.find('\n'),
            _ if rest.starts_with("/*") => rest.find("*/").map(|end| end + 2),
            first if in_word(first) => rest.find(|character| !in_word(character)),
            first => Some(first.len_utf8()),
        };
        let (token, after) = rest.split_at(length.unwrap_or(rest.len()));
        rest = after;
        Some(token)
    })
}

/// Whether the WGSL in `source` declares a function called `name`.
pub(crate) fn defines(source: &str, name: &str) -> bool {
    code_tokens(source).windows(2).any(|pair| pair == ["fn", name])
}

/// Whether the WGSL in `source` declares `fn NAME(me: Agent) -> f32`, whatever it calls the argument.
pub(crate) fn defines_of_agent(source: &str, name: &str) -> bool {
    let code = code_tokens(source);
    let is_signature =
        |words: &[&str]| matches!(*words, ["fn", found, "(", _, ":", "Agent", ")", "-", ">", "f32"] if found == name);
    code.windows(10).any(is_signature)
}

/// Returns the tokens of `source` without its spaces, comments and slashes.
fn code_tokens(source: &str) -> Vec<&str> {
    tokens(source).filter(|token| !token.trim().is_empty() && !token.starts_with('/')).collect()
}
