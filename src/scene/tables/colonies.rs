//! What the tables of mites, tanks, ants, depots and carriers have in common.

use glam::UVec2;

use super::ants::AntSettings;
use super::carriers::CarrierSettings;
use super::depots::DepotSettings;
use super::goods::GoodsSettings;
use super::kinds::Kind;
use super::mites::MiteSettings;
use super::tanks::TankSettings;
use super::terrain::TerrainSettings;
use super::world::WorldSettings;
use super::{ants, carriers, depots, mites, tanks};
use crate::error::Diagnostic;
use crate::scene::resolve::limits::Checked;
use crate::scene::resolve::resolved::Named;
use crate::scene::resolve::resolver::Resolver;
use crate::scene::schema::setting::{Range, suggest};
use crate::scene::schema::table::Table;

/// The most bodies in one colony.
pub(super) const MAX_BODIES: u32 = 16_000_000;
pub(super) const BRIGHTNESS: Range = 0.0..=16.0;
/// The range of a route field's horizon, in cells.
pub(super) const HORIZON: Range = 0.0..=1e6;
/// The range of a body's speed, in cells a second.
pub(super) const DRIVE_SPEED: Range = 0.0..=1e4;
/// The range of a rate of turning, in degrees a second.
pub(super) const TURN_RATE: Range = 1.0..=1e7;

/// A colony's route fields have no horizon by default if they then take no more than this many cells in all.
const MAX_UNBOUNDED_CELLS: u64 = 1 << 23;
/// The default horizon of larger route fields, in cells.
const DEFAULT_HORIZON: u32 = 64;

/// The resolved tables of a scene's colonies. Lists are in order of name.
#[derive(Clone, Default)]
pub(crate) struct ColonyTables {
    pub mites: Vec<Named<MiteSettings>>,
    pub tanks: Vec<Named<TankSettings>>,
    pub ants: Vec<Named<AntSettings>>,
    pub depots: Vec<Named<DepotSettings>>,
    pub carriers: Vec<Named<CarrierSettings>>,
    pub goods: GoodsSettings,
}

impl ColonyTables {
    pub(crate) fn is_empty(&self) -> bool {
        self.mites.is_empty() && self.ants.is_empty() && !self.has_goods()
    }

    /// Whether the scene has depots or carriers.
    pub(crate) fn has_goods(&self) -> bool {
        !self.depots.is_empty() || !self.carriers.is_empty()
    }

    /// Returns the tanks that fight the swarm with this index, in order of name.
    #[cfg(feature = "colonies")]
    pub(crate) fn tanks_of(&self, swarm: usize) -> impl Iterator<Item = &Named<TankSettings>> {
        self.tanks.iter().filter(move |tank| tank.settings.mites == self.mites[swarm].name)
    }

    /// Returns the kinds of item that depots have slots for, in order of name.
    pub(crate) fn items(&self) -> Vec<&str> {
        let slots = self.depots.iter().flat_map(|depot| depot.settings.slots());
        let mut items: Vec<_> = slots.map(|(item, ..)| item).collect();
        items.sort_unstable();
        items.dedup();
        items
    }

    /// Checks that some depot has a slot for `item`, which `key` of `table` names.
    pub(super) fn check_item(&self, table: &Table, key: &str, item: &str) -> Checked {
        let items = self.items();
        if items.contains(&item) {
            return Ok(());
        }
        let what = format_args!("names `{item}`, which no depot has a slot for");
        Err(table.mistake(key, what).with_help(suggest(item, &items)))
    }
}

/// Reads the tables of every colony, and fills in their defaults.
pub(crate) fn resolve(
    resolver: &mut Resolver,
    world: &WorldSettings,
    terrain: Option<&TerrainSettings>,
) -> Result<ColonyTables, Diagnostic> {
    let tank_list = tanks::resolve(resolver, world)?;
    let tables = ColonyTables {
        mites: mites::resolve(resolver, world, terrain, &tank_list)?,
        tanks: tank_list,
        ants: ants::resolve(resolver, world, terrain)?,
        depots: depots::resolve(resolver)?,
        carriers: carriers::resolve(resolver)?,
        goods: resolver.read(Kind::Goods)?,
    };
    if !tables.is_empty() && !cfg!(feature = "colonies") {
        let message = "mites, ants and depots need the feature `colonies`, which this build of throng lacks";
        return Err(Diagnostic::new(message));
    }
    Ok(tables)
}

/// Returns the default horizon of so many route `fields` over a grid of `cells`; 0 is no bound.
pub(super) fn default_horizon(cells: UVec2, fields: u32) -> u32 {
    let total = cells.as_u64vec2().element_product() * u64::from(fields);
    if total <= MAX_UNBOUNDED_CELLS { 0 } else { DEFAULT_HORIZON }
}
