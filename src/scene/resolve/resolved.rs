//! A scene with every value checked and every default filled in.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::DVec2;

use super::looping::Closure;
use super::moving::Playback;
use crate::error::{Diagnostic, Source};
use crate::scene::assets::files::Digests;
use crate::scene::assets::flow_map::FlowMap;
use crate::scene::assets::map_file::Map;
use crate::scene::assets::mask_image::MaskImage;
use crate::scene::assets::sprite_levels::SpriteLevels;
use crate::scene::assets::surface::Surface;
use crate::scene::schema::address::Address;
use crate::scene::schema::parameter::{Parameter, Settings};
use crate::scene::schema::setting::Entries;
use crate::scene::schema::table::Table;
use crate::scene::schema::value::Value;
use crate::scene::tables::camera::CameraSettings;
use crate::scene::tables::colonies::ColonyTables;
use crate::scene::tables::emitters::EmitterSettings;
use crate::scene::tables::fields::FieldSettings;
use crate::scene::tables::flock::FlockSettings;
use crate::scene::tables::forces::ForceSettings;
use crate::scene::tables::kinds::Kind;
use crate::scene::tables::layers::LayerSettings;
use crate::scene::tables::look::LookSettings;
use crate::scene::tables::mask::MaskSettings;
use crate::scene::tables::midi::MidiSettings;
use crate::scene::tables::models::ModelSettings;
use crate::scene::tables::relations::RelationSettings;
use crate::scene::tables::routes::RouteSettings;
use crate::scene::tables::scent::ScentSettings;
use crate::scene::tables::terrain::TerrainSettings;
use crate::scene::tables::world::{TopSettings, WorldSettings};
use crate::scene::timeline::command::Agent;
use crate::scene::timeline::event::Event;
use crate::scene::timeline::timing::Timing;
use crate::scene::timeline::track::Track;

/// A scene with every value checked, every default filled in, and its files read. Its live values change as the world
/// runs. Lists of tables are in order of name, so that order in the file never matters.
#[derive(Clone)]
pub(crate) struct Resolved {
    pub top: TopSettings,
    pub world: WorldSettings,
    pub flocks: Vec<ResolvedFlock>,
    pub relations: Vec<Named<RelationSettings>>,
    pub forces: Vec<Named<ForceSettings>>,
    pub emitters: Vec<Named<EmitterSettings>>,
    pub masks: Vec<ResolvedMask>,
    pub models: Vec<ResolvedModel>,
    pub fields: Vec<ResolvedField>,
    pub layers: Vec<Named<LayerSettings>>,
    pub scents: Vec<Named<ScentSettings>>,
    pub terrain: Option<ResolvedTerrain>,
    pub routes: Vec<Named<RouteSettings>>,
    pub colonies: ColonyTables,
    pub timing: Timing,
    pub camera: CameraSettings,
    pub look: LookSettings,
    pub midi: MidiSettings,
    /// The ticks that run before time 0: `world.preroll`, or more for a loop to settle.
    pub(super) preroll_ticks: u64,
    /// The curves that parameters follow, by dotted path.
    pub tracks: BTreeMap<String, Arc<Track>>,
    /// The commands of the `[[event]]` tables, in order of time.
    pub events: Arc<[Event]>,
    /// The digest of each file that was read.
    pub digests: Arc<Digests>,
    /// Warnings of what was ignored, dropped or guessed in those files.
    pub file_warnings: Arc<[String]>,
    /// The paths of the keys that were given in place of a derived default.
    pub chosen: Arc<BTreeSet<String>>,
}

/// The settings of a table that has a name.
#[derive(Clone)]
pub(crate) struct Named<S> {
    pub name: String,
    pub settings: S,
}

/// A flock's settings, with the files that they name.
#[derive(Clone)]
pub(crate) struct ResolvedFlock {
    pub name: String,
    pub settings: FlockSettings,
    /// The agents of the spawn file, until the world is built.
    pub placed: Arc<[Agent]>,
    /// The WGSL of the flock's `rule`.
    pub rule: Option<Arc<Source>>,
    /// Whether the flock has extra state for each agent, and passes before and after its step. Other flocks pay
    /// nothing for those.
    pub directed: bool,
    /// The pictures of the flock's sprite; `None` for dots and fish.
    pub sprite: Option<Arc<SpriteLevels>>,
    /// Whether the flock ever has a `morph` or a `stagger`. Each agent then keeps its former home too.
    pub morphs: bool,
    /// Whether `nearest`, `edge`, `roost` or `level` is ever on. In 2D they need a query grid.
    pub has_bird_keys: bool,
    /// Whether each agent is born with a random seed, which picks how it varies. Otherwise its id does.
    pub has_seeds: bool,
    /// Whether the flock's rule gives each agent its size, and whether it gives its angle.
    pub rule_shapes: [bool; 2],
    /// How the flock gets round `world.loop`, if there is one.
    pub closure: Closure,
}

/// A field's settings, with the directions that its mask gives it.
#[derive(Clone)]
pub(crate) struct ResolvedField {
    pub name: String,
    pub settings: FieldSettings,
    /// `None` for noise.
    pub map: Option<Arc<FlowMap>>,
}

/// A mask's settings, with its pixels.
#[derive(Clone)]
pub(crate) struct ResolvedMask {
    pub name: String,
    pub settings: MaskSettings,
    pub image: Arc<MaskImage>,
    /// Which channel "auto" chose for a file, and why.
    pub choice: Option<String>,
    /// The `position` at which the mask lies where its image does.
    pub anchor: DVec2,
    /// The point of the image that it scales and turns about.
    pub pivot: DVec2,
    /// Whether the scene moves, scales or turns it. Its image is then not cropped to the world.
    pub is_posed: bool,
    /// What changes the image, if the mask is live or plays footage.
    pub playback: Option<Playback>,
}

/// A model's settings, with its surface where that lies in the world.
#[derive(Clone)]
pub(crate) struct ResolvedModel {
    pub name: String,
    pub settings: ModelSettings,
    pub surface: Arc<Surface>,
}

/// The terrain's settings, with the cells of its file.
#[derive(Clone)]
pub(crate) struct ResolvedTerrain {
    pub settings: TerrainSettings,
    pub map: Option<Arc<Map>>,
}

/// Returns the error for a `kind` of table without names that the scene lacks.
fn missing(kind: Kind) -> Diagnostic {
    let heading = kind.word();
    Diagnostic::new(format!("the scene has no {heading}")).with_help(format!("add the heading [{heading}]"))
}

impl Resolved {
    /// Returns the names of the tables of `kind`, in order.
    pub(crate) fn names(&self, kind: Kind) -> Vec<&String> {
        self.storage(kind).names()
    }

    /// Returns the index of the table called `name` in the list of its kind; 0 for a kind without names.
    pub(crate) fn index(&self, kind: Kind, name: &str) -> Result<usize, Diagnostic> {
        match self.storage(kind).position(name) {
            Some(index) => Ok(index),
            None => kind.find(name, self.names(kind).into_iter()),
        }
    }

    /// Returns the terrain, or an error that says to add one.
    pub(crate) fn terrain(&self) -> Result<&ResolvedTerrain, Diagnostic> {
        self.terrain.as_ref().ok_or_else(|| missing(Kind::Terrain))
    }

    /// Returns the mask called `name`.
    pub(crate) fn mask(&self, name: &str) -> Option<&ResolvedMask> {
        self.masks.iter().find(|mask| mask.name == name)
    }

    /// Returns the model called `name`.
    pub(crate) fn model(&self, name: &str) -> Option<&ResolvedModel> {
        self.models.iter().find(|model| model.name == name)
    }

    /// Returns the field called `name`.
    pub(crate) fn field(&self, name: &str) -> Option<&ResolvedField> {
        self.fields.iter().find(|field| field.name == name)
    }

    pub(crate) fn settings(&self, table: &Table) -> Result<&dyn Settings, Diagnostic> {
        let index = self.index(table.kind, &table.name)?;
        self.storage(table.kind).settings(index).ok_or_else(|| missing(table.kind))
    }

    pub(super) fn settings_mut(&mut self, table: &Table) -> Result<&mut dyn Settings, Diagnostic> {
        let index = self.index(table.kind, &table.name)?;
        self.storage_mut(table.kind).settings_mut(index).ok_or_else(|| missing(table.kind))
    }

    /// Returns every table that the scene has, in order of kind and then of name.
    pub(crate) fn tables(&self) -> Vec<Table> {
        let mut tables = Vec::new();
        for &kind in Kind::ALL {
            let is_unused = kind == Kind::Goods && !self.colonies.has_goods();
            if kind.is_named() {
                tables.extend(self.names(kind).into_iter().map(|name| kind.named(name)));
            } else if self.storage(kind).settings(0).is_some() && !is_unused {
                tables.push(kind.table());
            }
        }
        tables
    }

    /// Returns the length of the preroll, in ticks.
    pub(crate) fn preroll(&self) -> u64 {
        self.preroll_ticks
    }

    /// Returns the present value of the whole parameter that `address` is in.
    pub(super) fn value_of(&self, address: &Address) -> Result<Value, Diagnostic> {
        Ok(self.settings(&address.table)?.get(address.parameter))
    }

    /// Returns the present value at a dotted path.
    pub(crate) fn get(&self, path: &str) -> Result<Value, Diagnostic> {
        let address = Address::parse(path)?;
        let whole = self.value_of(&address)?;
        address.pick(whole).ok_or_else(|| Diagnostic::new(format!("there is nothing at `{path}`")))
    }

    /// Returns every parameter's path and declaration. Each of a rule's `params` has a path of its own.
    pub(crate) fn paths(&self) -> Vec<(String, &'static Parameter)> {
        let mut paths = Vec::new();
        for table in self.tables() {
            for parameter in self.parameters_of(table.kind) {
                let path = table.path(parameter.name);
                if parameter.entries == Entries::Declared
                    && let Ok(Value::Table(entries)) = self.get(&path)
                {
                    paths.extend(entries.keys().map(|key| (format!("{path}.{key}"), parameter)));
                } else {
                    paths.push((path, parameter));
                }
            }
        }
        paths
    }

    /// Returns what the curve of the parameter at `path` gives at `tick`, which need not be whole.
    pub(crate) fn on_curve(&self, path: &str, tick: f64) -> Option<Value> {
        self.tracks.get(path).map(|track| track.at(tick, self.world.pointer))
    }

    /// Returns the curve that the parameter at `path` follows, as it was written.
    pub(crate) fn curve(&self, path: &str) -> Option<Value> {
        self.tracks.get(path).map(|track| track.written.clone())
    }

    /// Returns the paths that are set to "pointer".
    pub(crate) fn pointer_paths(&self) -> Vec<String> {
        self.tracks.iter().filter(|(_, track)| track.follows_pointer()).map(|(path, _)| path.clone()).collect()
    }
}
