//! The tables of a scene, and dotted paths into them, such as `flock.starlings.cohesion`.

use super::parameter::{Parameter, Settings, Values};
use super::setting::{Entries, suggest};
use super::value::Value;
use crate::error::Diagnostic;
use crate::scene::assets::sound::AudioSettings;
use crate::scene::definition::{TopSettings, WorldSettings};
use crate::scene::tables::ants::AntSettings;
use crate::scene::tables::carriers::{CarrierSettings, GoodsSettings};
use crate::scene::tables::depots::DepotSettings;
use crate::scene::tables::emitters::EmitterSettings;
use crate::scene::tables::flock::FlockSettings;
use crate::scene::tables::forces::ForceSettings;
use crate::scene::tables::look::{CameraSettings, LookSettings};
use crate::scene::tables::mask::MaskSettings;
use crate::scene::tables::mites::{MiteSettings, TankSettings};
use crate::scene::tables::relations::RelationSettings;
use crate::scene::tables::scent::ScentSettings;
use crate::scene::tables::terrain::{RouteSettings, TerrainSettings};

/// A row is `Variant = "heading", Settings, whether each table has a name;`, in the order of the reference.
macro_rules! kinds {
    ($($kind:ident = $word:literal, $settings:ty, $named:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(crate) enum Kind {
            $($kind,)*
        }

        impl Kind {
            pub(crate) const ALL: &[Self] = &[$(Self::$kind),*];

            pub(crate) fn word(self) -> &'static str {
                [$($word),*][self as usize]
            }

            pub(crate) fn is_named(self) -> bool {
                [$($named),*][self as usize]
            }

            pub(crate) fn parameters(self) -> &'static [Parameter] {
                [$(<$settings>::PARAMETERS),*][self as usize]
            }

            /// Settings to try a value on.
            pub(crate) fn blank(self) -> Box<dyn Settings> {
                match self {
                    $(Self::$kind => Box::<$settings>::default(),)*
                }
            }
        }
    };
}

kinds! {
    Top = "", TopSettings, false;
    World = "world", WorldSettings, false;
    Flock = "flock", FlockSettings, true;
    Relation = "relation", RelationSettings, true;
    Force = "force", ForceSettings, true;
    Emitter = "emitter", EmitterSettings, true;
    Mask = "mask", MaskSettings, true;
    Scent = "scent", ScentSettings, true;
    Terrain = "terrain", TerrainSettings, false;
    Route = "route", RouteSettings, true;
    Mites = "mites", MiteSettings, true;
    Tank = "tank", TankSettings, true;
    Ants = "ants", AntSettings, true;
    Depot = "depot", DepotSettings, true;
    Carriers = "carriers", CarrierSettings, true;
    Goods = "goods", GoodsSettings, false;
    Audio = "audio", AudioSettings, false;
    Camera = "camera", CameraSettings, false;
    Look = "look", LookSettings, false;
}

/// A table that holds parameters. Its name is empty if its kind has only one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Table {
    pub kind: Kind,
    pub name: String,
}

impl Kind {
    pub(crate) fn of(word: &str) -> Option<Self> {
        Self::ALL[1..].iter().copied().find(|kind| kind.word() == word)
    }

    /// Whether a world has such a table only if its scene does.
    pub(crate) fn is_optional(self) -> bool {
        self.is_named() || self == Self::Terrain
    }

    /// One of its parameters' defaults, as a frozen scene writes it; `None` if it is derived.
    pub(crate) fn plain_default(self, parameter: &Parameter) -> Option<Value> {
        let mut settings = (!parameter.is_derived()).then(|| self.blank())?;
        settings.put(parameter, &Value::parse(parameter.default_text())).ok().map(|()| settings.get(parameter))
    }

    pub(crate) fn named(self, name: &str) -> Table {
        Table { kind: self, name: if self.is_named() { name.into() } else { String::new() } }
    }

    /// Where `name` is among the names of this kind's tables.
    pub(crate) fn find<'a>(
        self,
        name: &str,
        names: impl Iterator<Item = &'a String> + Clone,
    ) -> Result<usize, Diagnostic> {
        names.clone().position(|known| known == name).ok_or_else(|| {
            let help = suggest(name, &names.map(String::as_str).collect::<Vec<_>>());
            Diagnostic::new(format!("there is no {} `{name}`", self.word())).with_help(help)
        })
    }
}

impl Table {
    /// Its own dotted path.
    pub(crate) fn heading(&self) -> String {
        if self.kind.is_named() { format!("{}.{}", self.kind.word(), self.name) } else { self.kind.word().into() }
    }

    pub(crate) fn path(&self, key: &str) -> String {
        if self.kind == Kind::Top { key.into() } else { format!("{}.{key}", self.heading()) }
    }

    /// A mistake in one of its keys; `what` follows the key's path.
    pub(crate) fn mistake(&self, key: &str, what: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::new(format!("`{}` {what}", self.path(key))).about(self.path(key))
    }

    pub(crate) fn parameter(&self, key: &str) -> Result<&'static Parameter, Diagnostic> {
        let within = |kind: Kind| kind.parameters().iter().find(|parameter| parameter.name == key);
        within(self.kind).ok_or_else(|| {
            let mut known: Vec<_> = self.kind.parameters().iter().map(|parameter| parameter.name).collect();
            if self.kind == Kind::Top {
                known.extend(Kind::ALL[1..].iter().map(|kind| kind.word()).chain(["format", "event"]));
            }
            let help = match Kind::ALL.iter().find(|&&kind| within(kind).is_some()) {
                Some(kind) => format!("did you mean `{}`?", kind.named("NAME").path(key)),
                None => suggest(key, &known),
            };
            Diagnostic::new(format!("unknown key `{}`", self.path(key))).with_help(help)
        })
    }
}

/// Where a dotted path leads.
#[derive(Clone)]
pub(crate) struct Address {
    pub table: Table,
    pub parameter: &'static Parameter,
    /// The keys that go on inside the parameter's value.
    inside: Vec<String>,
}

impl Address {
    pub(crate) fn of(path: &str) -> Result<Self, Diagnostic> {
        let parts: Vec<_> = path.split('.').map(str::trim).collect();
        let (table, key, inside) = match (Kind::of(parts[0]), parts.as_slice()) {
            (None, [key, inside @ ..]) => (Kind::Top.named(""), key, inside),
            (Some(kind), [_, name, key, inside @ ..]) if kind.is_named() => (kind.named(name), key, inside),
            (Some(kind), [_, key, inside @ ..]) if !kind.is_named() => (kind.named(""), key, inside),
            _ => {
                return Err(Diagnostic::new(format!("`{path}` is not the path of a parameter"))
                    .with_help("paths look like `world.size`, `flock.NAME.cohesion` and `look.trail`"));
            }
        };
        Ok(Self { parameter: table.parameter(key)?, table, inside: inside.iter().map(|&key| key.into()).collect() })
    }

    /// `path` starts at one of the table's keys.
    pub(crate) fn within(table: &Table, path: &str) -> Result<Self, Diagnostic> {
        let (key, inside) = path.split_once('.').map_or((path, None), |(key, inside)| (key, Some(inside.into())));
        Ok(Self { parameter: table.parameter(key)?, table: table.clone(), inside: inside.into_iter().collect() })
    }

    /// The address of the whole parameter.
    pub(crate) fn whole(&self) -> Self {
        Self { inside: Vec::new(), ..self.clone() }
    }

    /// Its dotted path, with no stray spaces.
    pub(crate) fn path(&self) -> String {
        self.inside.iter().fold(self.table.path(self.parameter.name), |path, key| format!("{path}.{key}"))
    }

    /// Whether a value that is set here leaves the parameter's other entries as they are.
    pub(crate) fn keeps_other_entries(&self) -> bool {
        match self.parameter.entries {
            Entries::None => false,
            Entries::Open => !self.inside.is_empty(),
            Entries::Declared => true,
        }
    }

    /// Sets `value` at this address among the `values` of its table.
    pub(crate) fn store(&self, values: &mut Values, value: Value) {
        let value = match values.remove(self.parameter.name) {
            Some(before) if self.keeps_other_entries() && !self.is_whole_curve(&before) => {
                before.merged(self.wrap(value))
            }
            _ => self.wrap(value),
        };
        values.insert(self.parameter.name, value);
    }

    fn is_whole_curve(&self, value: &Value) -> bool {
        self.parameter.entries == Entries::Open && self.parameter.takes_as_curve(value)
    }

    /// The parameter's value that has `value` at this address.
    pub(crate) fn wrap(&self, value: Value) -> Value {
        self.inside.iter().rev().fold(value, |value, key| Value::table([(key.as_str(), value)]))
    }

    /// What is at this address in the parameter's `value`.
    pub(crate) fn pick(&self, value: Value) -> Option<Value> {
        self.inside.iter().try_fold(value, |value, key| value.get(key).cloned())
    }
}
