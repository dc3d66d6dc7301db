//! A world's colonies: building and stepping them, and their state as a whole.

mod mites;
mod wayfinder;

pub use mites::{MiteMode, MiteState, TankState};

use super::backend::Backend;
use super::running::World;
use super::stats::ColonyStats;
use crate::colony::{Board, Colony, Ground, Part};
use crate::error::Result;
use crate::record::{Reader, Writer};
use crate::scene::Resolved;
use crate::systems::mites::{MiteRules, Swarm};
use crate::systems::routes::GpuRoutes;
use wayfinder::Wayfinder;

/// While there is sand, fields are renewed every so many seconds.
const REFRESH: f64 = 0.5;

/// A colony with its fields.
pub(crate) struct Settlement<C: ?Sized> {
    /// What messages call it.
    title: String,
    pub ways: Wayfinder,
    pub colony: C,
}

#[derive(Default)]
pub(crate) struct Colonies {
    mites: Vec<Settlement<Swarm>>,
    /// Whether a command has painted since the last tick.
    pub(super) painted: bool,
}

/// Makes a colony's fields and then the colony, which sees the terrain's first `cells` whatever the device.
fn settle<C>(
    backend: &mut Backend,
    (title, board, diagonals): (String, Board, bool),
    cells: &[u8],
    found: impl FnOnce(&mut crate::colony::Link, &Ground, &Wayfinder) -> Result<C>,
) -> Result<Settlement<C>> {
    let ways = Wayfinder::new(backend, board, diagonals)?;
    let colony = found(&mut backend.stream(), &ways.ground(cells), &ways)?;
    Ok(Settlement { title, ways, colony })
}

impl Colonies {
    /// For each colony: what it is called, and the sizes of its larger arrays.
    pub(super) fn bytes(scene: &Resolved, on_gpu: bool) -> Vec<(String, Vec<u64>)> {
        let with_fields = |board: &Board, own: Vec<u64>| {
            let solids = 4 * u64::from(board.area()) * u64::from(board.table.slots > 0);
            [own, vec![GpuRoutes::field_bytes(&board.table), solids]].concat()
        };
        let mites = scene.colonies.mites.iter().enumerate().map(|(index, swarm)| {
            let rules = MiteRules::new(scene, index, 0);
            (format!("mites.{}", swarm.name), with_fields(&rules.board, Swarm::bytes(&rules, on_gpu)))
        });
        mites.collect()
    }

    pub(super) fn new(scene: &Resolved, backend: &mut Backend, cells: &[u8]) -> Result<Self> {
        let mut colonies = Self::default();
        for (index, swarm) in scene.colonies.mites.iter().enumerate() {
            let plan = (format!("mites `{}`", swarm.name), MiteRules::new(scene, index, 0).board, false);
            let mut swarm = settle(backend, plan, cells, |link, ground, ways| {
                Swarm::new(link, scene, index, ground, ways.bindings.as_ref())
            })?;
            swarm.ways.serve(backend, &swarm.colony.residents(), &mut [], true)?;
            colonies.mites.push(swarm);
        }
        Ok(colonies)
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Settlement<dyn Colony>> {
        self.mites.iter().map(|swarm| swarm as _)
    }

    fn all_mut(&mut self) -> impl Iterator<Item = &mut Settlement<dyn Colony>> {
        self.mites.iter_mut().map(|swarm| swarm as _)
    }

    /// Each part of the state, with its colony's title.
    fn parts(&self, backend: &mut Backend) -> Result<Vec<(&str, Part)>> {
        let mut parts = Vec::new();
        for Settlement { title, ways, colony } in self.all() {
            let own = colony.save(&mut backend.stream())?.into_iter().chain(ways.save(backend)?);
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
            .for_each(|settlement| _ = to.put(&settlement.ways.destinations.table.peak).put(&u32::from(self.painted)));
        Ok(())
    }

    pub(super) fn restore(&mut self, backend: &mut Backend, from: &mut Reader) -> Result<()> {
        for Settlement { ways, colony, .. } in self.all_mut() {
            colony.restore(&mut backend.stream(), from)?;
            ways.restore(backend, from)?;
        }
        let mut painted = 0u32;
        for settlement in self.all_mut() {
            (settlement.ways.destinations.table.peak, painted) = (from.get()?, from.get()?);
        }
        self.painted = painted != 0;
        Ok(())
    }
}

impl World {
    pub(super) fn step_colonies(&mut self) -> Result<()> {
        let has_sand = self.terrain.as_ref().is_some_and(|terrain| terrain.has_sand());
        let interval = (REFRESH * f64::from(self.tick_rate())).ceil() as u64;
        let survey = std::mem::take(&mut self.colonies.painted) || has_sand && self.clock.is_multiple_of(interval);
        self.step_mites(survey)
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
        for table in self.colonies.all().map(|settlement| &settlement.ways.destinations.table) {
            (stats.live_fields, stats.peak_fields) = (stats.live_fields + table.live(), stats.peak_fields + table.peak);
        }
        self.count_mites(&mut stats).map(|()| stats)
    }
}
