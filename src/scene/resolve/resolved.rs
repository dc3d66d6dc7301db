//! A scene with every value checked and every default filled in.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::error::{Diagnostic, Source};
use crate::scene::assets::files::Digests;
use crate::scene::assets::map_file::Map;
use crate::scene::assets::mask_image::MaskImage;
use crate::scene::assets::sound::Timing;
use crate::scene::definition::{TopSettings, WorldSettings};
use crate::scene::schema::parameter::{Parameter, Settings};
use crate::scene::schema::setting::Entries;
use crate::scene::schema::table::{Address, Kind, Table};
use crate::scene::schema::value::Value;
use crate::scene::tables::colonies::ColonyTables;
use crate::scene::tables::emitters::EmitterSettings;
use crate::scene::tables::flock::FlockSettings;
use crate::scene::tables::forces::ForceSettings;
use crate::scene::tables::look::{CameraSettings, LookSettings};
use crate::scene::tables::mask::MaskSettings;
use crate::scene::tables::relations::RelationSettings;
use crate::scene::tables::scent::ScentSettings;
use crate::scene::tables::terrain::{RouteSettings, TerrainSettings};
use crate::scene::timeline::command::Agent;
use crate::scene::timeline::event::Event;
use crate::scene::timeline::track::Track;

/// Lists are in order of name, so that order in the file never matters.
#[derive(Clone)]
pub(crate) struct Resolved {
    pub top: TopSettings,
    pub world: WorldSettings,
    pub flocks: Vec<ResolvedFlock>,
    pub relations: Vec<Named<RelationSettings>>,
    pub forces: Vec<Named<ForceSettings>>,
    pub emitters: Vec<Named<EmitterSettings>>,
    pub masks: Vec<ResolvedMask>,
    pub scents: Vec<Named<ScentSettings>>,
    pub terrain: Option<ResolvedTerrain>,
    pub routes: Vec<Named<RouteSettings>>,
    pub colonies: ColonyTables,
    pub timing: Timing,
    pub camera: CameraSettings,
    pub look: LookSettings,
    /// By dotted path.
    pub tracks: BTreeMap<String, Arc<Track>>,
    /// In order of time.
    pub events: Arc<[Event]>,
    pub digests: Arc<Digests>,
    /// What is ignored, dropped or guessed in its files.
    pub file_warnings: Arc<[String]>,
    /// The paths of the keys that were given in place of a derived default.
    pub chosen: Arc<BTreeSet<String>>,
}

#[derive(Clone)]
pub(crate) struct Named<S> {
    pub name: String,
    pub settings: S,
}

#[derive(Clone)]
pub(crate) struct ResolvedFlock {
    pub name: String,
    pub settings: FlockSettings,
    /// The rows of its spawn file, until the world is built.
    pub placed: Arc<[Agent]>,
    pub rule: Option<Arc<Source>>,
    /// Whether its agents have traits, and passes round their step. Other flocks pay nothing for those.
    pub directed: bool,
}

#[derive(Clone)]
pub(crate) struct ResolvedMask {
    pub name: String,
    pub settings: MaskSettings,
    pub image: Arc<MaskImage>,
    /// Which channel "auto" chose for a file, and why.
    pub choice: Option<String>,
}

#[derive(Clone)]
pub(crate) struct ResolvedTerrain {
    pub settings: TerrainSettings,
    pub map: Option<Arc<Map>>,
}

/// The settings of `$table`, borrowed with `&` or `&mut`.
macro_rules! settings_of {
    ($scene:ident, $table:ident, $($borrow:tt)+) => {{
        let index = $scene.index($table.kind, &$table.name)?;
        match $table.kind {
            Kind::Top => $($borrow)+ $scene.top,
            Kind::World => $($borrow)+ $scene.world,
            Kind::Flock => $($borrow)+ $scene.flocks[index].settings,
            Kind::Relation => $($borrow)+ $scene.relations[index].settings,
            Kind::Force => $($borrow)+ $scene.forces[index].settings,
            Kind::Emitter => $($borrow)+ $scene.emitters[index].settings,
            Kind::Mask => $($borrow)+ $scene.masks[index].settings,
            Kind::Scent => $($borrow)+ $scene.scents[index].settings,
            Kind::Terrain => match $($borrow)+ $scene.terrain {
                Some(ResolvedTerrain { settings, .. }) => settings,
                None => return Err(no_terrain()),
            },
            Kind::Route => $($borrow)+ $scene.routes[index].settings,
            Kind::Mites => $($borrow)+ $scene.colonies.mites[index].settings,
            Kind::Tank => $($borrow)+ $scene.colonies.tanks[index].settings,
            Kind::Ants => $($borrow)+ $scene.colonies.ants[index].settings,
            Kind::Depot => $($borrow)+ $scene.colonies.depots[index].settings,
            Kind::Carriers => $($borrow)+ $scene.colonies.carriers[index].settings,
            Kind::Goods => $($borrow)+ $scene.colonies.goods,
            Kind::Audio => $($borrow)+ $scene.timing.settings,
            Kind::Camera => $($borrow)+ $scene.camera,
            Kind::Look => $($borrow)+ $scene.look,
        }
    }};
}

fn no_terrain() -> Diagnostic {
    Diagnostic::new("the scene has no terrain").with_help("add the heading [terrain]")
}

impl Resolved {
    pub(crate) fn names(&self, kind: Kind) -> Vec<&String> {
        fn of<S>(list: &[Named<S>]) -> Vec<&String> {
            list.iter().map(|named| &named.name).collect()
        }
        match kind {
            Kind::Flock => self.flocks.iter().map(|flock| &flock.name).collect(),
            Kind::Mask => self.masks.iter().map(|mask| &mask.name).collect(),
            Kind::Relation => of(&self.relations),
            Kind::Force => of(&self.forces),
            Kind::Emitter => of(&self.emitters),
            Kind::Scent => of(&self.scents),
            Kind::Route => of(&self.routes),
            Kind::Mites => of(&self.colonies.mites),
            Kind::Tank => of(&self.colonies.tanks),
            Kind::Ants => of(&self.colonies.ants),
            Kind::Depot => of(&self.colonies.depots),
            Kind::Carriers => of(&self.colonies.carriers),
            _ => Vec::new(),
        }
    }

    /// Where the table of that name is in its list.
    pub(crate) fn index(&self, kind: Kind, name: &str) -> Result<usize, Diagnostic> {
        match (kind, self.forces.binary_search_by(|force| force.name.as_str().cmp(name))) {
            // There can be thousands of these, each with curves to set on every tick.
            (Kind::Force, Ok(index)) => Ok(index),
            _ if kind.is_named() => kind.find(name, self.names(kind).into_iter()),
            _ => Ok(0),
        }
    }

    pub(crate) fn terrain(&self) -> Result<&ResolvedTerrain, Diagnostic> {
        self.terrain.as_ref().ok_or_else(no_terrain)
    }

    pub(crate) fn mask(&self, name: &str) -> Option<&Arc<MaskImage>> {
        self.masks.iter().find(|mask| mask.name == name).map(|mask| &mask.image)
    }

    pub(crate) fn settings(&self, table: &Table) -> Result<&dyn Settings, Diagnostic> {
        Ok(settings_of!(self, table, &))
    }

    pub(super) fn settings_mut(&mut self, table: &Table) -> Result<&mut dyn Settings, Diagnostic> {
        Ok(settings_of!(self, table, &mut))
    }

    /// Every table that the scene has.
    pub(crate) fn tables(&self) -> Vec<Table> {
        let of_kind = |&kind: &Kind| match kind {
            Kind::Terrain if self.terrain.is_none() => Vec::new(),
            Kind::Goods if !self.colonies.has_goods() => Vec::new(),
            _ if kind.is_named() => self.names(kind).into_iter().map(|name| kind.named(name)).collect(),
            _ => vec![kind.named("")],
        };
        Kind::ALL.iter().flat_map(of_kind).collect()
    }

    pub(crate) fn get(&self, path: &str) -> Result<Value, Diagnostic> {
        let address = Address::of(path)?;
        (address.pick(self.settings(&address.table)?.get(address.parameter)))
            .ok_or_else(|| Diagnostic::new(format!("there is nothing at `{path}`")))
    }

    /// Every parameter's path, with each of a rule's numbers apart.
    pub(crate) fn paths(&self) -> Vec<(String, &'static Parameter)> {
        let mut paths = Vec::new();
        for table in self.tables() {
            for parameter in table.kind.parameters() {
                let path = table.path(parameter.name);
                match (parameter.entries == Entries::Declared).then(|| self.get(&path)) {
                    Some(Ok(Value::Table(entries))) => {
                        paths.extend(entries.keys().map(|key| (format!("{path}.{key}"), parameter)))
                    }
                    _ => paths.push((path, parameter)),
                }
            }
        }
        paths
    }

    pub(crate) fn curve(&self, path: &str) -> Option<Value> {
        self.tracks.get(path).map(|track| track.written.clone())
    }

    /// The paths that are set to "pointer".
    pub(crate) fn pointer_paths(&self) -> Vec<String> {
        self.tracks.iter().filter(|(_, track)| track.follows_pointer()).map(|(path, _)| path.clone()).collect()
    }
}
