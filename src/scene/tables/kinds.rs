//! The one list of the kinds of table. Every lookup by kind is generated from it.

use super::ants::AntSettings;
use super::audio::AudioSettings;
use super::camera::CameraSettings;
use super::carriers::CarrierSettings;
use super::depots::DepotSettings;
use super::emitters::EmitterSettings;
use super::fields::FieldSettings;
use super::flock::FlockSettings;
use super::forces::ForceSettings;
use super::goods::GoodsSettings;
use super::layers::LayerSettings;
use super::look::LookSettings;
use super::mask::MaskSettings;
use super::midi::MidiSettings;
use super::mites::MiteSettings;
use super::models::ModelSettings;
use super::relations::RelationSettings;
use super::routes::RouteSettings;
use super::scent::ScentSettings;
use super::tanks::TankSettings;
use super::terrain::TerrainSettings;
use super::world::{TopSettings, WorldSettings};
use crate::error::Diagnostic;
use crate::scene::resolve::resolved::Resolved;
use crate::scene::resolve::storage::Storage;
use crate::scene::schema::parameter::{Parameter, Settings};
use crate::scene::schema::setting::suggest;
use crate::scene::schema::table::Table;
use crate::scene::schema::value::Value;

/// How many tables of one kind a resolved scene has.
#[derive(Clone, Copy, PartialEq)]
enum Count {
    /// One, which has its defaults if the scene leaves it out.
    One,
    AtMostOne,
    /// Any number, each with a name.
    Many,
}

/// Declares `Kind`. A row gives the word in a table's heading, its `Count`, the struct of its checked values, and the
/// field of `Resolved` that holds it.
macro_rules! kinds {
    ($(
        $kind:ident { word: $word:literal, count: $count:ident, settings: $settings:ty, field: $($field:ident).+ }
    )*) => {
        /// A kind of table in a scene.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(crate) enum Kind {
            $($kind,)*
        }

        impl Kind {
            pub(crate) const ALL: &[Self] = &[$(Self::$kind),*];

            /// Returns the word in the heading of such a table, as `flock` is in `[flock.NAME]`.
            pub(crate) fn word(self) -> &'static str {
                match self {
                    $(Self::$kind => $word,)*
                }
            }

            fn count(self) -> Count {
                match self {
                    $(Self::$kind => Count::$count,)*
                }
            }

            pub(crate) fn parameters(self) -> &'static [Parameter] {
                match self {
                    $(Self::$kind => <$settings>::PARAMETERS,)*
                }
            }

            /// Returns throwaway settings of this kind, to try a value on.
            pub(crate) fn scratch_settings(self) -> Box<dyn Settings> {
                match self {
                    $(Self::$kind => Box::<$settings>::default(),)*
                }
            }
        }

        impl Resolved {
            /// Returns the field that holds the tables of `kind`.
            pub(crate) fn storage(&self, kind: Kind) -> &dyn Storage {
                match kind {
                    $(Kind::$kind => &self.$($field).+,)*
                }
            }

            /// Returns the field that holds the tables of `kind`, to change them.
            pub(crate) fn storage_mut(&mut self, kind: Kind) -> &mut dyn Storage {
                match kind {
                    $(Kind::$kind => &mut self.$($field).+,)*
                }
            }
        }
    };
}

// Tables are written, checked and listed in the reference in this order. `Top` holds the keys above every heading.
kinds! {
    Top { word: "", count: One, settings: TopSettings, field: top }
    World { word: "world", count: One, settings: WorldSettings, field: world }
    Flock { word: "flock", count: Many, settings: FlockSettings, field: flocks }
    Relation { word: "relation", count: Many, settings: RelationSettings, field: relations }
    Force { word: "force", count: Many, settings: ForceSettings, field: forces }
    Emitter { word: "emitter", count: Many, settings: EmitterSettings, field: emitters }
    Mask { word: "mask", count: Many, settings: MaskSettings, field: masks }
    Model { word: "model", count: Many, settings: ModelSettings, field: models }
    Field { word: "field", count: Many, settings: FieldSettings, field: fields }
    Scent { word: "scent", count: Many, settings: ScentSettings, field: scents }
    Terrain { word: "terrain", count: AtMostOne, settings: TerrainSettings, field: terrain }
    Route { word: "route", count: Many, settings: RouteSettings, field: routes }
    Mites { word: "mites", count: Many, settings: MiteSettings, field: colonies.mites }
    Tank { word: "tank", count: Many, settings: TankSettings, field: colonies.tanks }
    Ants { word: "ants", count: Many, settings: AntSettings, field: colonies.ants }
    Depot { word: "depot", count: Many, settings: DepotSettings, field: colonies.depots }
    Carriers { word: "carriers", count: Many, settings: CarrierSettings, field: colonies.carriers }
    Goods { word: "goods", count: One, settings: GoodsSettings, field: colonies.goods }
    Audio { word: "audio", count: One, settings: AudioSettings, field: timing.settings }
    Midi { word: "midi", count: One, settings: MidiSettings, field: midi }
    Layer { word: "layer", count: Many, settings: LayerSettings, field: layers }
    Camera { word: "camera", count: One, settings: CameraSettings, field: camera }
    Look { word: "look", count: One, settings: LookSettings, field: look }
}

impl Kind {
    /// Returns the kinds that have a heading: all but `Top`.
    pub(crate) fn with_headings() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(|&kind| kind != Self::Top)
    }

    /// Returns the kind whose headings start with `word`.
    pub(crate) fn from_word(word: &str) -> Option<Self> {
        Self::with_headings().find(|kind| kind.word() == word)
    }

    /// Whether a scene can have several such tables, each with a name.
    pub(crate) fn is_named(self) -> bool {
        self.count() == Count::Many
    }

    /// Whether a world has such a table only if its scene does.
    pub(crate) fn is_optional(self) -> bool {
        self.count() != Count::One
    }

    /// Returns 2 or 3 if only a world of so many dimensions can have such a table.
    pub(crate) fn dimensions(self) -> Option<u32> {
        match self {
            Self::Field | Self::Scent | Self::Terrain | Self::Route => Some(2),
            Self::Mites | Self::Tank | Self::Ants | Self::Depot | Self::Carriers => Some(2),
            Self::Model => Some(3),
            _ => None,
        }
    }

    /// Returns the table of this kind that is called `name`. A kind without names ignores `name`.
    pub(crate) fn named(self, name: &str) -> Table {
        Table { kind: self, name: if self.is_named() { name.into() } else { String::new() } }
    }

    /// Returns the one table of a kind without names.
    pub(crate) fn table(self) -> Table {
        Table { kind: self, name: String::new() }
    }

    /// Returns the default of one of this kind's parameters, as a frozen scene writes it; `None` if it is derived.
    pub(crate) fn plain_default(self, parameter: &Parameter) -> Option<Value> {
        if parameter.is_derived() {
            return None;
        }
        let mut settings = self.scratch_settings();
        settings.put(parameter, &Value::parse(parameter.default_text())).ok()?;
        Some(settings.get(parameter))
    }

    /// Returns the index of `name` among the `names` of this kind's tables, or an error that suggests another.
    pub(crate) fn find<'a>(
        self,
        name: &str,
        names: impl Iterator<Item = &'a String> + Clone,
    ) -> Result<usize, Diagnostic> {
        names.clone().position(|known| known == name).ok_or_else(|| {
            let known: Vec<_> = names.map(String::as_str).collect();
            Diagnostic::new(format!("there is no {} `{name}`", self.word())).with_help(suggest(name, &known))
        })
    }
}
