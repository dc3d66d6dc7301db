//! A parameter is declared once. Setters, parsing, `--set`, `throng check` and the reference all come from that.

use std::collections::BTreeMap;

use super::setting::{ANY, Blending, Entries, Range, Refusal};
use super::table::Table;
use super::track::is_curve;
use super::value::Value;
use crate::error::Diagnostic;

/// The parameters that the user gave, by name.
pub(crate) type Values = BTreeMap<&'static str, Value>;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Fallback {
    /// The default, as TOML.
    Is(&'static str),
    /// How `derived.rs` works the default out, in words.
    Derived(&'static str),
}

/// The declaration of one key of a scene.
#[derive(Debug)]
pub struct Parameter {
    pub(super) name: &'static str,
    pub(super) help: &'static str,
    pub(super) unit: &'static str,
    pub(super) live: bool,
    pub(super) fallback: Fallback,
    pub(super) range: Range,
    pub(super) accepts: fn(&Range) -> String,
    pub(super) choices: &'static [&'static str],
    pub(super) blending: Blending,
    pub(super) entries: Entries,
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
    pub(super) fn takes_as_curve(&self, value: &Value) -> bool {
        match self.entries {
            // An entry may be called `wave`, but is never a list.
            Entries::Open => ["keys", "range"].iter().any(|key| matches!(value.get(key), Some(Value::List(_)))),
            _ => is_curve(value) || self.is_point() && value.as_str() == Some("pointer"),
        }
    }
}

/// The checked values of one table of a scene.
pub(crate) trait Settings {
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
            pub(crate) values: super::parameter::Values,
        }
    };
}
pub(super) use table;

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
            pub(super) const PARAMETERS: &'static [super::parameter::Parameter] = &[$(super::parameter::Parameter {
                name: stringify!($name),
                help: $help,
                unit: $unit,
                live: super::parameter::parameters!($when),
                fallback: $fallback,
                range: $range,
                accepts: <$kind as super::setting::Setting>::accepts,
                choices: <$kind as super::setting::Setting>::CHOICES,
                blending: <$kind as super::setting::Setting>::BLENDING,
                entries: <$kind as super::setting::Setting>::ENTRIES,
            },)*];

            fn given($owner: &mut $public) -> &mut super::parameter::Values {
                $values
            }
        }

        impl super::parameter::Settings for $settings {
            fn parameters(&self) -> &'static [super::parameter::Parameter] {
                Self::PARAMETERS
            }

            fn get(&self, parameter: &super::parameter::Parameter) -> super::value::Value {
                match parameter.name {
                    $(stringify!($name) => super::setting::Setting::write(&self.$name),)*
                    other => unreachable!("`{other}` belongs to another table"),
                }
            }

            fn put(
                &mut self,
                parameter: &super::parameter::Parameter,
                value: &super::value::Value,
            ) -> std::result::Result<(), super::setting::Refusal> {
                match parameter.name {
                    $(stringify!($name) => self.$name = super::setting::Setting::read(value, &parameter.range)?,)*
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
                    let value = super::parameter::Argument::<$kind>::into_value(value);
                    $settings::given(&mut self).insert(stringify!($name), value);
                    self
                }
            )*
        }
    };
    (live) => { true };
    (fixed) => { false };
}
pub(super) use parameters;

/// What a setter takes for a parameter of type `Kind`.
pub(super) trait Argument<Kind> {
    fn into_value(self) -> Value;
}

macro_rules! arguments {
    ($($kind:ty: $through:ty,)*) => {
        $(impl<T: Into<$through>> Argument<$kind> for T {
            fn into_value(self) -> Value {
                Into::<$through>::into(self).into()
            }
        })*
    };
}

arguments! {
    f64: f64,
    u32: u32,
    u64: u64,
    bool: bool,
    glam::DVec2: super::Vector,
    super::setting::Rect: [f64; 4],
    super::Color: String,
    super::color::Colors: super::Palette,
    super::Spawn: super::Spawn,
    super::Edges: super::Edges,
    super::Blend: super::Blend,
    super::ColorBy: super::ColorBy,
    super::Tone: super::Tone,
    super::Habitat: super::Habitat,
    super::Sprite: super::Sprite,
    super::Goal: super::Goal,
    super::Fit: super::Fit,
    super::Channel: super::Channel,
    Option<super::Shape>: super::Shape,
    Vec<String>: Value,
    super::flock::Params: Value,
    String: String,
    glam::UVec2: [u32; 2],
    super::shape::Legend: Value,
    Vec<super::Fill>: Value,
    Option<glam::DVec2>: super::Vector,
    super::Sites: super::Sites,
    super::Points: super::Points,
    super::MiteOverlay: super::MiteOverlay,
    super::Drive: super::Drive,
    super::Role: super::Role,
    super::Facing: super::Facing,
    Vec<super::ants::Helping>: Value,
    Vec<super::Stop>: Value,
    super::depots::Amounts: Value,
    super::depots::ItemColors: Value,
    super::Slots: Value,
}
