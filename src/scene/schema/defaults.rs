//! Macros for defaults that follow from other parameters. Those are worked out once, when a scene is resolved.

use super::parameter::Parameter;

/// `default!(settings.field, given, value)` sets the field, unless its key is among the `given` values.
macro_rules! default {
    ($settings:ident.$field:ident, $given:ident, $value:expr) => {
        if !$given.contains_key(stringify!($field)) {
            $settings.$field = $value;
        }
    };
}
pub(crate) use default;

/// Sets a number as `default!` does, but rounded to four significant digits and clamped to the parameter's range.
macro_rules! rounded_default {
    ($settings:ident.$field:ident, $given:ident, $value:expr) => {
        if !$given.contains_key(stringify!($field)) {
            let value = $value;
            let parameters = $crate::scene::schema::parameter::Settings::parameters(&*$settings);
            $settings.$field = $crate::scene::schema::defaults::round_into_range(parameters, stringify!($field), value);
        }
    };
}
pub(crate) use rounded_default;

/// Rounds `value` to four significant digits, so that it reads well, and clamps it to the range of the parameter `key`.
pub(crate) fn round_into_range(parameters: &[Parameter], key: &str, value: f64) -> f64 {
    let rounded: f64 = format!("{value:.3e}").parse().unwrap_or(value);
    match parameters.iter().find(|parameter| parameter.name == key) {
        Some(Parameter { range, .. }) => rounded.clamp(*range.start(), *range.end()),
        None => rounded,
    }
}
