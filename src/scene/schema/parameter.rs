//! A parameter is declared once. Setters, parsing, `--set`, `throng check` and the reference all come from that.

use std::collections::BTreeMap;

use super::setting::{ANY, Blending, Entries, Range, Refusal};
use super::table::Table;
use super::value::Value;
use crate::error::Diagnostic;
use crate::scene::resolve::limits::Limits;
use crate::scene::timeline::track::is_curve;

/// The parameters that the user gave, by name.
pub(crate) type Values = BTreeMap<&'static str, Value>;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Fallback {
    /// The default, as TOML.
    Is(&'static str),
    /// How the table's `resolve` works the default out, in words.
    Derived(&'static str),
}

/// The declaration of one key of a scene.
#[derive(Debug)]
pub struct Parameter {
    pub(crate) name: &'static str,
    pub(crate) help: &'static str,
    pub(crate) unit: &'static str,
    pub(crate) live: bool,
    pub(crate) fallback: Fallback,
    pub(crate) range: Range,
    pub(crate) accepts: fn(&Range) -> String,
    pub(super) choices: &'static [&'static str],
    pub(crate) blending: Blending,
    pub(crate) entries: Entries,
}

impl Parameter {
    /// The key.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// One line on what it does.
    pub fn help(&self) -> &'static str {
        self.help.trim()
    }

    /// Its unit; empty if it has none.
    pub fn unit(&self) -> &'static str {
        self.unit
    }

    /// Whether it can change while the world runs. The others are fixed when the world is built.
    pub fn is_live(&self) -> bool {
        self.live
    }

    /// Whether its default is worked out from other parameters.
    pub fn is_derived(&self) -> bool {
        matches!(self.fallback, Fallback::Derived(_))
    }

    /// The default as TOML, or in words if it is derived.
    pub fn default_text(&self) -> &'static str {
        let (Fallback::Is(text) | Fallback::Derived(text)) = self.fallback;
        text
    }

    /// The limits of its numbers, if it has any.
    pub fn range(&self) -> Option<std::ops::RangeInclusive<f64>> {
        (self.range != ANY).then(|| self.range.clone())
    }

    /// The values that it takes, in words.
    pub fn accepts(&self) -> String {
        (self.accepts)(&self.range)
    }

    /// The words that it takes, if it is one of a few words.
    pub fn choices(&self) -> &'static [&'static str] {
        self.choices
    }

    /// Whether it is a place that can follow the pointer.
    pub(super) fn is_point(&self) -> bool {
        matches!(self.name, "target" | "position" | "goal")
    }

    /// Whether `value`, given for this parameter or for a declared entry of it, is a curve.
    pub(crate) fn takes_as_curve(&self, value: &Value) -> bool {
        match self.entries {
            // An entry may be called `wave`, but is never a list.
            Entries::Open => ["keys", "range"].iter().any(|key| matches!(value.get(key), Some(Value::List(_)))),
            _ => is_curve(value) || self.is_point() && value.as_str() == Some("pointer"),
        }
    }
}

/// The checked values of one table of a scene.
pub(crate) trait Settings: Limits {
    fn parameters(&self) -> &'static [Parameter];

    fn get(&self, parameter: &Parameter) -> Value;

    fn put(&mut self, parameter: &Parameter, value: &Value) -> Result<(), Refusal>;

    fn set(&mut self, table: &Table, parameter: &Parameter, value: &Value) -> Result<(), Diagnostic> {
        self.put(parameter, value).map_err(|Refusal(hint)| {
            let shown = Some(value.to_string()).filter(|shown| shown.len() <= 100).unwrap_or("wrong".into());
            let or_curve = if parameter.live && parameter.range().is_some() { ", or a curve" } else { "" };
            let accepts = parameter.accepts();
            let mistake = table.mistake(parameter.name, format_args!("is {shown}, but must be {accepts}{or_curve}"));
            hint.into_iter().fold(mistake, Diagnostic::with_help)
        })
    }

    /// What was given, over the plain defaults. Derived defaults are still to be filled in.
    fn read(table: &Table, given: &Values) -> Result<Self, Diagnostic>
    where
        Self: Default,
    {
        let mut settings = Self::default();
        for parameter in settings.parameters() {
            match (given.get(parameter.name), parameter.fallback) {
                (Some(value), _) => settings.set(table, parameter, value)?,
                (None, Fallback::Is(text)) => settings.set(table, parameter, &Value::parse(text))?,
                (None, Fallback::Derived(_)) => {}
            }
        }
        Ok(settings)
    }

    fn values(&self) -> Values {
        self.parameters().iter().map(|parameter| (parameter.name, self.get(parameter))).collect()
    }
}

/// Declares the public type that holds what was given for one table.
macro_rules! table {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct $name {
            pub(crate) values: $crate::scene::schema::parameter::Values,
        }
    };
}
pub(crate) use table;

/// Declares the parameters of one table: a struct of checked values, and a setter for each on the public type.
///
/// A row is `live|fixed name(setter's type): checked type = default, "unit", range;`.
macro_rules! parameters {
    ($settings:ident for $public:ident, |$owner:ident| $values:expr => {
        $(#[doc = $help:literal] $when:ident $name:ident($argument:ty): $kind:ty = $fallback:expr, $unit:literal, $range:expr;)*
    }) => {
        #[derive(Clone, Debug, Default)]
        pub(crate) struct $settings {
            $(pub $name: $kind,)*
        }

        impl $settings {
            pub(crate) const PARAMETERS: &'static [$crate::scene::schema::parameter::Parameter] = &[$($crate::scene::schema::parameter::Parameter {
                name: stringify!($name),
                help: $help,
                unit: $unit,
                live: $crate::scene::schema::parameter::parameters!($when),
                fallback: $fallback,
                range: $range,
                accepts: <$kind as $crate::scene::schema::setting::Setting>::accepts,
                choices: <$kind as $crate::scene::schema::setting::Setting>::CHOICES,
                blending: <$kind as $crate::scene::schema::setting::Setting>::BLENDING,
                entries: <$kind as $crate::scene::schema::setting::Setting>::ENTRIES,
            },)*];

            fn given($owner: &mut $public) -> &mut $crate::scene::schema::parameter::Values {
                $values
            }
        }

        impl $crate::scene::schema::parameter::Settings for $settings {
            fn parameters(&self) -> &'static [$crate::scene::schema::parameter::Parameter] {
                Self::PARAMETERS
            }

            fn get(&self, parameter: &$crate::scene::schema::parameter::Parameter) -> $crate::scene::schema::value::Value {
                match parameter.name {
                    $(stringify!($name) => $crate::scene::schema::setting::Setting::write(&self.$name),)*
                    other => unreachable!("`{other}` belongs to another table"),
                }
            }

            fn put(
                &mut self,
                parameter: &$crate::scene::schema::parameter::Parameter,
                value: &$crate::scene::schema::value::Value,
            ) -> std::result::Result<(), $crate::scene::schema::setting::Refusal> {
                match parameter.name {
                    $(stringify!($name) => self.$name = $crate::scene::schema::setting::Setting::read(value, &parameter.range)?,)*
                    other => unreachable!("`{other}` belongs to another table"),
                }
                Ok(())
            }
        }

        impl $public {
            $(
                #[doc = $help]
                #[doc = concat!("\n\nThe key `", stringify!($name), "`: ", stringify!($when), ". ", $unit)]
                #[must_use]
                pub fn $name(mut self, value: $argument) -> Self {
                    let argument = Into::<<$kind as $crate::scene::schema::setting::Setting>::Argument>::into(value);
                    $settings::given(&mut self).insert(stringify!($name), argument.into());
                    self
                }
            )*
        }
    };
    (live) => { true };
    (fixed) => { false };
}
pub(crate) use parameters;
