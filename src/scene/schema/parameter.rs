//! A parameter is declared once. Setters, parsing, `--set`, `throng check` and the reference all come from that.

use std::collections::BTreeMap;

use super::setting::{ANY, Blending, Entries, Range, Refusal};
use super::table::Table;
use super::value::Value;
use crate::error::Diagnostic;
use crate::scene::resolve::limits::{Checked, Limits};
use crate::scene::timeline::track::is_curve;

/// The value that makes a place follow the pointer.
const FOLLOW_POINTER: &str = "pointer";
/// A wrong value is quoted in its error only if it has no more bytes than this.
const MAX_QUOTED: usize = 100;

/// The values that the user gave for one table, by key.
pub(crate) type Values = BTreeMap<&'static str, Value>;

/// What a parameter is when the scene leaves it out.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Fallback {
    /// The default, as TOML.
    Is(&'static str),
    /// How the table's `resolve` works the default out, in words.
    Derived(&'static str),
}

/// What a parameter stands for, where that gives it more behaviour than others of its Rust type have. A declaration
/// says it after that type, as in `DVec2 as Place`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Meaning {
    Plain,
    /// A place in the world, which can be set to "pointer" to follow the pointer.
    Place,
    /// The pointer itself. It is live, but cannot be a curve, since curves read it.
    Pointer,
    /// A value that can name a file: as a string, or under the key `file` of a table.
    File,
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
    pub(crate) choices: &'static [&'static str],
    pub(crate) blending: Blending,
    pub(crate) entries: Entries,
    pub(crate) meaning: Meaning,
    pub(crate) dimensions: Option<u32>,
}

impl Parameter {
    /// Returns the parameter's key in a scene file.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Returns one line on what the parameter does.
    pub fn help(&self) -> &'static str {
        self.help.trim()
    }

    /// Returns the parameter's unit; empty if it has none.
    pub fn unit(&self) -> &'static str {
        self.unit
    }

    /// Whether the parameter can change while the world runs. The others are fixed when the world is built.
    pub fn is_live(&self) -> bool {
        self.live
    }

    /// Whether the parameter's default is worked out from other parameters.
    pub fn is_derived(&self) -> bool {
        matches!(self.fallback, Fallback::Derived(_))
    }

    /// Returns the default as TOML, or in words if it is derived.
    pub fn default_text(&self) -> &'static str {
        match self.fallback {
            Fallback::Is(text) | Fallback::Derived(text) => text,
        }
    }

    /// Returns the limits of the parameter's numbers, if it has any.
    pub fn range(&self) -> Option<std::ops::RangeInclusive<f64>> {
        (self.range != ANY).then(|| self.range.clone())
    }

    /// Describes the values that the parameter takes, in words.
    pub fn accepts(&self) -> String {
        (self.accepts)(&self.range)
    }

    /// Returns the words that the parameter takes; empty unless it is a choice among a few.
    pub fn choices(&self) -> &'static [&'static str] {
        self.choices
    }

    /// Returns 2 or 3 if only a world of so many dimensions has the parameter.
    pub fn dimensions(&self) -> Option<u32> {
        self.dimensions
    }

    /// Whether the parameter may follow a curve.
    pub(crate) fn allows_curves(&self) -> bool {
        self.live && self.meaning != Meaning::Pointer
    }

    /// Whether `value`, given for this parameter or for a declared entry of it, is read as a curve.
    pub(crate) fn takes_as_curve(&self, value: &Value) -> bool {
        match self.entries {
            // An item may be called `keys` or `wave`, but its value is never a list. Every curve has one of these.
            Entries::Open => ["keys", "range"].iter().any(|key| matches!(value.get(key), Some(Value::List(_)))),
            Entries::None | Entries::Declared => {
                is_curve(value) || (self.meaning == Meaning::Place && value.as_str() == Some(FOLLOW_POINTER))
            }
        }
    }
}

/// The checked values of one table of a scene. `parameters!` implements the required methods.
pub(crate) trait Settings: Limits {
    fn parameters(&self) -> &'static [Parameter];

    /// Returns the value of `parameter`, which must be one of this table's.
    fn get(&self, parameter: &Parameter) -> Value;

    /// Sets `parameter`, which must be one of this table's, if `value` is of its type and in its range.
    fn put(&mut self, parameter: &Parameter, value: &Value) -> Result<(), Refusal>;

    /// Sets `parameter` of `table`, or returns an error that says what values it takes.
    fn set(&mut self, table: &Table, parameter: &Parameter, value: &Value) -> Checked {
        let Err(Refusal(hint)) = self.put(parameter, value) else { return Ok(()) };
        let text = value.to_string();
        let shown = if text.len() <= MAX_QUOTED { text.as_str() } else { "wrong" };
        let accepts = parameter.accepts();
        let or_curve = if parameter.live && parameter.range().is_some() { ", or a curve" } else { "" };
        let mistake = table.mistake(parameter.name, format_args!("is {shown}, but must be {accepts}{or_curve}"));
        match hint {
            Some(hint) => Err(mistake.with_help(hint)),
            None => Err(mistake),
        }
    }

    /// Reads the values that were `given` for `table`, over the plain defaults. Derived defaults are still to be
    /// filled in.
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
}

/// Returns the key that a Rust `identifier` stands for. A key that is a keyword, such as `loop`, is declared raw.
pub(crate) const fn key_of(identifier: &'static str) -> &'static str {
    match identifier.as_bytes() {
        [b'r', b'#', ..] => identifier.split_at(2).1,
        _ => identifier,
    }
}

/// Declares the public type that holds the values that were given for one table.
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

/// Declares the parameters of one table: a struct of checked values, and a setter for each on the public type. The
/// closure in the heading finds the public type's given values.
///
/// A row is `live|fixed key(setter's type): checked type [as Meaning] [where Only2d|Only3d] = default, "unit",
/// range;`. Its doc comment is the parameter's help, and is copied into the reference.
macro_rules! parameters {
    ($settings:ident for $public:ident, |$owner:ident| $values:expr => {
        $(
            #[doc = $help:literal]
            $when:ident $name:ident($argument:ty): $checked:ty $(as $meaning:ident)?
                $(where $worlds:ident)? = $fallback:expr, $unit:literal, $range:expr;
        )*
    }) => {
        #[derive(Clone, Debug, Default)]
        pub(crate) struct $settings {
            $(#[doc = $help] pub $name: $checked,)*
        }

        // The block keeps these imports out of the table's file.
        const _: () = {
            use $crate::scene::schema::parameter::{Meaning, Parameter, Settings, Values, key_of};
            use $crate::scene::schema::setting;
            use $crate::scene::schema::value::Value;

            impl $settings {
                pub(crate) const PARAMETERS: &'static [Parameter] = &[$(Parameter {
                    name: key_of(stringify!($name)),
                    help: $help,
                    unit: $unit,
                    live: parameters!(@is_live $when),
                    fallback: $fallback,
                    range: $range,
                    accepts: <$checked as setting::Setting>::accepts,
                    choices: <$checked as setting::Setting>::CHOICES,
                    blending: <$checked as setting::Setting>::BLENDING,
                    entries: <$checked as setting::Setting>::ENTRIES,
                    meaning: parameters!(@meaning $($meaning)?),
                    dimensions: parameters!(@dimensions $($worlds)?),
                },)*];

                fn given($owner: &mut $public) -> &mut Values {
                    $values
                }
            }

            impl Settings for $settings {
                fn parameters(&self) -> &'static [Parameter] {
                    Self::PARAMETERS
                }

                fn get(&self, parameter: &Parameter) -> Value {
                    match parameter.name {
                        $(key if key == const { key_of(stringify!($name)) } => setting::Setting::write(&self.$name),)*
                        other => unreachable!("`{other}` belongs to another table"),
                    }
                }

                fn put(&mut self, parameter: &Parameter, value: &Value) -> std::result::Result<(), setting::Refusal> {
                    match parameter.name {
                        $(key if key == const { key_of(stringify!($name)) } => {
                            self.$name = setting::Setting::read(value, &parameter.range)?;
                        })*
                        other => unreachable!("`{other}` belongs to another table"),
                    }
                    Ok(())
                }
            }
        };

        impl $public {
            $(
                #[doc = $help]
                #[doc = concat!("\n\nThe key `", stringify!($name), "`: ", stringify!($when), ". ", $unit)]
                #[must_use]
                pub fn $name(mut self, value: $argument) -> Self {
                    let argument = Into::<<$checked as $crate::scene::schema::setting::Setting>::Argument>::into(value);
                    let key = $crate::scene::schema::parameter::key_of(stringify!($name));
                    $settings::given(&mut self).insert(key, argument.into());
                    self
                }
            )*
        }
    };
    (@is_live live) => { true };
    (@is_live fixed) => { false };
    (@dimensions) => { None };
    (@dimensions Only2d) => { Some(2) };
    (@dimensions Only3d) => { Some(3) };
    (@meaning) => { Meaning::Plain };
    (@meaning $meaning:ident) => { Meaning::$meaning };
}
pub(crate) use parameters;
