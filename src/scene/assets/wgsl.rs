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
    let code: Vec<_> = tokens(source).filter(|token| !token.trim().is_empty() && !token.starts_with('/')).collect();
    code.windows(2).any(|pair| pair == ["fn", name])
}
