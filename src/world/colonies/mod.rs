//! A world's colonies: building and stepping them, and their state as a whole.

mod ants;
mod depots;
mod mites;
mod route_cache;
#[cfg(feature = "export")]
mod trace;

pub use ants::{AntState, NestState};
pub use depots::{CarrierState, DepotState};
pub use mites::{MiteMode, MiteState, TankState};

use super::backend::Backend;
use super::running::World;
use super::stats::ColonyStats;
use crate::colony::{Board, Colony, Ground, Part, unpack};
use crate::error::Result;
use crate::record::{Reader, Writer};
use crate::scene::{Command, Kind, Resolved, Slots};
use crate::systems::ants::{AntColony, AntParams, SavedAnts};
use crate::systems::depots::{Change, DepotParams, DepotSystem, SavedDepots};
use crate::systems::mites::{MiteParams, SavedSwarm, Swarm};
use crate::systems::routes::GpuRoutes;
use route_cache::{RouteCache, SavedRouteCache};

/// While there is sand, fields are renewed every so many seconds.
const REFRESH: f64 = 0.5;

/// A packed cell as users see it: its column and row.
fn pair_of(cell: u32) -> [u32; 2] {
    unpack(cell).as_uvec2().into()
}

/// A colony with its fields.
pub(crate) struct ColonyInstance<C: ?Sized> {
    /// What messages call it.
    title: String,
    pub routes: RouteCache,
    pub colony: C,
}

#[derive(Default)]
pub(crate) struct Colonies {
    mites: Vec<ColonyInstance<Swarm>>,
    ants: Vec<ColonyInstance<AntColony>>,
    depots: Option<ColonyInstance<DepotSystem>>,
    /// The revision of the world's parameters that the depots have.
    planned_at: Option<u64>,
    /// Whether a command has painted since the last tick.
    pub(super) painted: bool,
}

/// The colonies' state from a checkpoint, known to be sound.
#[derive(Default)]
pub(super) struct SavedColonies {
    mites: Vec<SavedSwarm>,
    ants: Vec<SavedAnts>,
    depots: Option<SavedDepots>,
    /// For each colony, in the order of [`Colonies::all`].
    routes: Vec<SavedRouteCache>,
    /// The most fields that each has had.
    peaks: Vec<u32>,
    painted: bool,
}

/// Makes a colony's fields and then the colony, which sees the terrain's first `cells` whatever the device.
fn build_colony<C>(
    backend: &mut Backend,
    (title, board, diagonals): (String, Board, bool),
    cells: &[u8],
    found: impl FnOnce(&mut crate::colony::Link, &Ground, &RouteCache) -> Result<C>,
) -> Result<ColonyInstance<C>> {
    let routes = RouteCache::new(backend, board, diagonals)?;
    let colony = found(&mut backend.stream(), &routes.ground(cells), &routes)?;
    Ok(ColonyInstance { title, routes, colony })
}

impl Colonies {
    /// Refuses what is found wrong only when things are put on the grid.
    pub(super) fn check(scene: &Resolved) -> Result<()> {
        if scene.colonies.has_goods() { DepotSystem::check_sites(scene) } else { Ok(()) }
    }

    /// For each colony: what it is called, and the sizes of its larger arrays.
    pub(super) fn bytes(scene: &Resolved, on_gpu: bool) -> Vec<(String, Vec<u64>)> {
        let with_fields = |board: &Board, own: Vec<u64>| {
            let solids = 4 * u64::from(board.area()) * u64::from(board.table.slots > 0);
            [own, vec![GpuRoutes::field_bytes(&board.table), solids]].concat()
        };
        let mites = scene.colonies.mites.iter().enumerate().map(|(index, swarm)| {
            let params = MiteParams::new(scene, index, 0);
            (format!("mites.{}", swarm.name), with_fields(&params.board, Swarm::bytes(&params, on_gpu)))
        });
        let ants = scene.colonies.ants.iter().enumerate().map(|(index, ants)| {
            let params = AntParams::new(scene, index, 0);
            (format!("ants.{}", ants.name), with_fields(&params.board, AntColony::bytes(&params, on_gpu)))
        });
        let params = scene.colonies.has_goods().then(|| DepotParams::new(scene, 0));
        let depots =
            params.map(|params| ("goods".into(), with_fields(&params.board, DepotSystem::bytes(&params, on_gpu))));
        mites.chain(ants).chain(depots).collect()
    }

    pub(super) fn new(scene: &Resolved, backend: &mut Backend, cells: &[u8]) -> Result<Self> {
        let mut colonies = Self::default();
        for (index, swarm) in scene.colonies.mites.iter().enumerate() {
            let plan = (format!("mites `{}`", swarm.name), MiteParams::new(scene, index, 0).board, false);
            let mut swarm = build_colony(backend, plan, cells, |link, ground, routes| {
                Swarm::new(link, scene, index, ground, routes.bindings.as_ref())
            })?;
            swarm.routes.update(backend, &swarm.colony.residents(), &mut [], true)?;
            colonies.mites.push(swarm);
        }
        for (index, ants) in scene.colonies.ants.iter().enumerate() {
            let plan = (format!("ants `{}`", ants.name), AntParams::new(scene, index, 0).board, true);
            let mut ants = build_colony(backend, plan, cells, |link, ground, routes| {
                AntColony::new(link, scene, index, ground, routes.bindings.as_ref())
            })?;
            ants.colony.wake(&mut backend.stream(), 0)?;
            ants.routes.update(backend, &ants.colony.residents(), &mut [], true)?;
            colonies.ants.push(ants);
        }
        if scene.colonies.has_goods() {
            let plan = ("the depots".into(), DepotParams::new(scene, 0).board, true);
            let mut depots = build_colony(backend, plan, cells, |link, _, routes| {
                DepotSystem::new(link, scene, routes.bindings.as_ref())
            })?;
            depots.routes.update(backend, &depots.colony.residents(), &mut [], true)?;
            colonies.depots = Some(depots);
        }
        Ok(colonies)
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &ColonyInstance<dyn Colony>> {
        (self.mites.iter().map(|mites| mites as _))
            .chain(self.ants.iter().map(|ants| ants as _))
            .chain(self.depots.iter().map(|depots| depots as _))
    }

    fn all_mut(&mut self) -> impl Iterator<Item = &mut ColonyInstance<dyn Colony>> {
        (self.mites.iter_mut().map(|mites| mites as _))
            .chain(self.ants.iter_mut().map(|ants| ants as _))
            .chain(self.depots.iter_mut().map(|depots| depots as _))
    }

    /// Each part of the state, with its colony's title.
    fn parts(&self, backend: &mut Backend) -> Result<Vec<(&str, Part)>> {
        let mut parts = Vec::new();
        for ColonyInstance { title, routes, colony } in self.all() {
            let own = colony.save(&mut backend.stream())?.into_iter().chain(routes.save(backend)?);
            parts.extend(own.map(|part| (title.as_str(), part)));
        }
        Ok(parts)
    }

    /// Lists of words that cover all of their state.
    pub(super) fn state(&self, backend: &mut Backend) -> Result<Vec<Vec<u32>>> {
        Ok(self.parts(backend)?.into_iter().map(|(_, part)| part.words).collect())
    }

    pub(super) fn save(&self, backend: &mut Backend, to: &mut Writer) -> Result<()> {
        self.state(backend)?.iter().for_each(|words| _ = to.list(words));
        self.all()
            .for_each(|instance| _ = to.put(&instance.routes.destinations.table.peak).put(&u32::from(self.painted)));
        Ok(())
    }

    pub(super) fn decode(&self, backend: &mut Backend, from: &mut Reader) -> Result<SavedColonies> {
        let mut saved = SavedColonies::default();
        for ColonyInstance { routes, colony, .. } in &self.mites {
            saved.mites.push(colony.decode(from)?);
            saved.routes.push(routes.decode(from)?);
        }
        for ColonyInstance { routes, colony, .. } in &self.ants {
            saved.ants.push(colony.decode(from)?);
            saved.routes.push(routes.decode(from)?);
        }
        if let Some(ColonyInstance { routes, colony, .. }) = &self.depots {
            saved.depots = Some(colony.decode(&mut backend.stream(), from)?);
            saved.routes.push(routes.decode(from)?);
        }
        for _ in self.all() {
            saved.peaks.push(from.get()?);
            saved.painted = from.get::<u32>()? != 0;
        }
        Ok(saved)
    }

    pub(super) fn restore(&mut self, backend: &mut Backend, saved: SavedColonies, clock: u64) -> Result<()> {
        for (mites, state) in self.mites.iter_mut().zip(saved.mites) {
            mites.colony.restore(&mut backend.stream(), state)?;
        }
        for (ants, state) in self.ants.iter_mut().zip(saved.ants) {
            ants.colony.restore(&mut backend.stream(), state, clock)?;
        }
        if let Some((depots, state)) = self.depots.as_mut().zip(saved.depots) {
            depots.colony.restore(&mut backend.stream(), state)?;
        }
        for ((instance, routes), peak) in self.all_mut().zip(saved.routes).zip(saved.peaks) {
            instance.routes.restore(backend, routes)?;
            instance.routes.destinations.table.peak = peak;
        }
        self.painted = saved.painted;
        Ok(())
    }
}

impl World {
    pub(super) fn step_colonies(&mut self) -> Result<()> {
        let has_sand = self.terrain.as_ref().is_some_and(|terrain| terrain.has_sand());
        let interval = (REFRESH * f64::from(self.tick_rate())).ceil() as u64;
        let walls_may_have_changed =
            std::mem::take(&mut self.colonies.painted) || has_sand && self.clock.is_multiple_of(interval);
        self.step_mites(walls_may_have_changed)?;
        self.step_ants(walls_may_have_changed)?;
        self.step_depots(walls_may_have_changed)
    }

    /// Carries out a command for ants or depots, which has been checked.
    pub(super) fn command_colonies(&mut self, command: &Command) -> Result<()> {
        match *command {
            Command::Feed(ref ants, ref shape, amount) => self.put_food(ants, shape, amount),
            Command::FoundNest(ref ants, point) => self.change_nest(ants, point, true),
            Command::AbandonNest(ref ants, point) => self.change_nest(ants, point, false),
            Command::Build(ref depot, point, facing) => {
                self.change_depot(point, Change::Build(self.scene.index(Kind::Depot, depot)?, facing as u32))
            }
            Command::Demolish(point) => self.change_depot(point, Change::Demolish),
            Command::Turn(point) => self.change_depot(point, Change::Turn),
            Command::Block(point, ref slots) => {
                self.change_depot(point, Change::Block(Slots::of(slots).unwrap_or_default().0))
            }
            _ => Ok(()),
        }
    }

    /// The first item of a colony that differs from `other`'s, in words.
    pub(super) fn colony_difference(&mut self, other: &mut World) -> Result<Option<String>> {
        let (ours, theirs) = (self.colonies.parts(&mut self.backend)?, other.colonies.parts(&mut other.backend)?);
        let first = |((title, ours), (_, theirs)): (&(&str, Part), &(&str, Part))| {
            let item =
                |part: &Part, index: usize| part.words.chunks(part.width).nth(index).unwrap_or_default().to_vec();
            let same = ours.words.iter().zip(&theirs.words).take_while(|(a, b)| a == b).count();
            let index = (ours.words != theirs.words).then_some(same / ours.width)?;
            Some(format!("{title}, {} {index}: {:?}, against {:?}", ours.noun, item(ours, index), item(theirs, index)))
        };
        Ok(ours.iter().zip(&theirs).find_map(first))
    }

    pub(super) fn colony_stats(&mut self) -> Result<ColonyStats> {
        let mut stats = ColonyStats::default();
        for table in self.colonies.all().map(|instance| &instance.routes.destinations.table) {
            (stats.live_fields, stats.peak_fields) = (stats.live_fields + table.live(), stats.peak_fields + table.peak);
        }
        self.count_mites(&mut stats)?;
        self.count_ants(&mut stats)?;
        self.count_goods(&mut stats).map(|()| stats)
    }
}
