//! The colonies of a scene, and their defaults.

use glam::{DVec2, UVec2};

use super::ants::AntSettings;
use super::carriers::{CarrierSettings, GoodsSettings};
use super::depots::{DepotSettings, Role};
use super::mites::{MAX_BODIES, MiteSettings, TankSettings};
use crate::error::Diagnostic;
use crate::scene::resolve::derived::{default, grid};
use crate::scene::resolve::resolved::{Named, Resolved};
use crate::scene::resolve::resolver::{Resolver, require};
use crate::scene::schema::parameter::Values;
use crate::scene::schema::sites::Sites;
use crate::scene::schema::table::Kind;

/// Fields have this horizon unless the scene says otherwise, or they would take under so many cells in all.
const HORIZON: u32 = 64;
const FEW_CELLS: u64 = 1 << 23;
const MITES_A_NEST: u32 = 64;
const ANTS_A_NEST: u32 = 1000;
const CELLS_AN_ANT: f64 = 8.0;
/// Room for those that commands add.
const SPARE_NESTS: u32 = 8;
const SPARE_DEPOTS: u32 = 64;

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

    pub(crate) fn has_goods(&self) -> bool {
        !(self.depots.is_empty() && self.carriers.is_empty())
    }

    /// The tanks that fight a swarm, in order of name.
    pub(crate) fn tanks_of(&self, swarm: usize) -> impl Iterator<Item = &Named<TankSettings>> {
        self.tanks.iter().filter(move |tank| tank.settings.mites == self.mites[swarm].name)
    }

    /// The kinds of item that depots have slots for, in order.
    pub(crate) fn items(&self) -> Vec<&str> {
        let mut items: Vec<_> =
            self.depots.iter().flat_map(|depot| depot.settings.slots()).map(|(item, ..)| item).collect();
        items.sort_unstable();
        items.dedup();
        items
    }
}

fn horizon_for(cells: UVec2, fields: u32) -> u32 {
    if cells.as_u64vec2().element_product() * u64::from(fields) <= FEW_CELLS { 0 } else { HORIZON }
}

/// The middle of each whole room that no tank starts in.
fn room_nests(scene: &Resolved, tanks: &[DVec2]) -> Option<Sites> {
    let terrain = &scene.terrain.as_ref()?.settings;
    let (room, cell) = (terrain.room()?, scene.world.size / terrain.cells.as_dvec2());
    let (rooms, taken): (_, Vec<_>) =
        (terrain.cells / room, tanks.iter().map(|at| (at / cell).as_uvec2() / room).collect());
    let free = (0..rooms.y).flat_map(|y| (0..rooms.x).map(move |x| UVec2::new(x, y))).filter(|at| !taken.contains(at));
    let nests: Vec<_> = free.map(|at| ((at * room + room / 2).as_dvec2() + 0.5) * cell).take(1_000_001).collect();
    (1..=1_000_000).contains(&nests.len()).then_some(Sites::At(nests))
}

fn fill_ants(ants: &mut AntSettings, given: &Values, scene: &Resolved) {
    default!(ants.nests, given, Sites::Scattered((ants.count / ANTS_A_NEST).max(1)));
    let room = (MAX_BODIES / ants.brood().max(1)).min(1 << 16).min(ants.nests.count() + SPARE_NESTS);
    default!(ants.capacity, given, room.max(ants.nests.count()));
    let aspect = scene.world.size.max_element() / scene.world.size.min_element();
    let roomy = grid(&scene.world, (CELLS_AN_ANT * f64::from(ants.count) * aspect).sqrt().clamp(160.0, 8192.0));
    default!(ants.cells, given, scene.terrain.as_ref().map_or(roomy, |terrain| terrain.settings.cells));
    default!(ants.piles, given, if given.contains_key("food") { 0.0 } else { 0.25 });
    default!(ants.pile_radius, given, if given.contains_key("piles") { 0.0 } else { 3.0 });
    default!(ants.horizon, given, horizon_for(ants.cells, ants.capacity));
}

impl Resolver<'_> {
    /// `scene` has all but its colonies.
    pub(crate) fn colonies(&mut self, scene: &Resolved) -> Result<ColonyTables, Diagnostic> {
        let only = self.only(Kind::Mites);
        let tanks = self.named(Kind::Tank, |tank: &mut TankSettings, table, given| {
            default!(tank.mites, given, only.clone());
            default!(tank.position, given, tank.patrol.0.first().copied().unwrap_or(scene.world.size / 2.0));
            let alone = Diagnostic::new(format!("`{}` has no swarm to fight", table.heading())).about(table.heading());
            if tank.mites.is_empty() {
                Err(alone.with_help("add a [mites.NAME]; if there are several, name one in `mites`"))
            } else {
                Ok(())
            }
        })?;
        let starts: Vec<_> = tanks.iter().map(|tank| tank.settings.position).collect();
        let tables = ColonyTables {
            mites: self.named(Kind::Mites, |mites: &mut MiteSettings, table, given| {
                let scattered = Sites::Scattered((mites.count / MITES_A_NEST).max(1));
                default!(mites.nests, given, room_nests(scene, &starts).unwrap_or(scattered));
                default!(mites.horizon, given, horizon_for(scene.terrain()?.settings.cells, mites.fields));
                require(table, given, "count")
            })?,
            tanks,
            ants: self.named(Kind::Ants, |ants, table, given| {
                fill_ants(ants, given, scene);
                require(table, given, "count")
            })?,
            depots: self.named(Kind::Depot, |depot: &mut DepotSettings, _, given| {
                default!(
                    depot.role,
                    given,
                    if depot.inputs.is_empty() && depot.outputs.is_empty() { Role::Store } else { Role::Forge }
                );
                default!(depot.capacity, given, (depot.at.0.len() as u32 + SPARE_DEPOTS).min(1_000_000));
                Ok(())
            })?,
            carriers: self.named(Kind::Carriers, |_, table, given| {
                require(table, given, "count").and(require(table, given, "stops"))
            })?,
            goods: self.single(Kind::Goods)?,
        };
        if !tables.is_empty() && !cfg!(feature = "colonies") {
            return Err(Diagnostic::new(
                "mites, ants and depots need the feature `colonies`, which this build of throng lacks",
            ));
        }
        Ok(tables)
    }
}
