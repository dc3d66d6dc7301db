//! Stepping, changing and reading ants.

use glam::DVec2;

use super::{ColonyInstance, pair_of};
use crate::colony::cell_under;
use crate::error::Result;
use crate::land::Stencil;
use crate::scene::{Command, Kind, Shape, Vector};
use crate::systems::ants::{ABANDONED, Ant, AntParams, VACANT};
use crate::world::stats::ColonyStats;
use crate::world::{Grid, World};

/// One ant.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AntState {
    /// Its place in the pool, from 0.
    pub id: u32,
    /// The column and row that it is in.
    pub cell: [u32; 2],
    /// The slot of its nest.
    pub nest: u32,
    /// The food that it carries.
    pub load: u32,
}

/// One nest of ants.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NestState {
    /// Its place in the pool of nests, from 0.
    pub slot: u32,
    /// Its column and row.
    pub cell: [u32; 2],
    /// Whether its ants walk home for good.
    pub abandoned: bool,
    /// The food that has been brought to the nests that have had this slot.
    pub delivered: u64,
}

impl World {
    pub(super) fn step_ants(&mut self, walls_may_have_changed: bool) -> Result<()> {
        for (index, ColonyInstance { routes, colony, .. }) in self.colonies.ants.iter_mut().enumerate() {
            if walls_may_have_changed {
                routes.update(&mut self.backend, &colony.residents(), &mut [], true)?;
            }
            let (mut link, cells) = self.backend.site();
            colony.step(&mut link, &AntParams::new(&self.scene, index, self.clock), &routes.ground(cells));
        }
        Ok(())
    }

    pub(super) fn put_food(&mut self, name: &str, shape: &Shape, amount: u32) -> Result<()> {
        let index = self.scene.index(Kind::Ants, name)?;
        let stencil = Stencil::new(shape, &self.scene, self.scene.colonies.ants[index].settings.cells);
        self.colonies.ants[index].colony.feed(&mut self.backend.stream(), &stencil, amount)
    }

    pub(super) fn change_nest(&mut self, name: &str, point: [f64; 2], founds: bool) -> Result<()> {
        let ColonyInstance { routes, colony, .. } = &mut self.colonies.ants[self.scene.index(Kind::Ants, name)?];
        let (cell, link) =
            (cell_under(&routes.board, self.scene.world.size, DVec2::from(point)), &mut self.backend.stream());
        if founds { colony.found(link, cell) } else { colony.abandon(link, cell) }?;
        routes.update(&mut self.backend, &colony.residents(), &mut [], false)
    }

    /// Makes the food in each cell of a shape `amount`, which is at most 65,535.
    pub fn feed(&mut self, ants: &str, shape: Shape, amount: u32) -> Result<()> {
        self.apply(Command::Feed(ants.into(), shape, amount))
    }

    /// Founds a nest, and returns its slot; `None` if the pool has none to spare.
    pub fn found_nest(&mut self, ants: &str, point: impl Into<Vector>) -> Result<Option<u32>> {
        self.nest_changed_by(ants, Command::FoundNest(ants.into(), point.into().0.into()))
    }

    /// Abandons the nest that is nearest to a point, and returns its slot. Its ants walk home and stay there, and then
    /// the slot is free.
    pub fn abandon_nest(&mut self, ants: &str, point: impl Into<Vector>) -> Result<Option<u32>> {
        self.nest_changed_by(ants, Command::AbandonNest(ants.into(), point.into().0.into()))
    }

    fn nest_changed_by(&mut self, ants: &str, command: Command) -> Result<Option<u32>> {
        let before = self.nests(ants)?;
        self.apply(command)?;
        Ok(self
            .nests(ants)?
            .iter()
            .find(|nest| {
                before.binary_search_by_key(&nest.slot, |old| old.slot).ok().is_none_or(|at| before[at] != **nest)
            })
            .map(|nest| nest.slot))
    }

    /// The names of the colonies of ants, in order.
    pub fn ant_names(&self) -> Vec<String> {
        self.scene.names(Kind::Ants).into_iter().cloned().collect()
    }

    fn ant_colony(&mut self, name: &str) -> Result<usize> {
        let index = self.scene.index(Kind::Ants, name)?;
        self.step(0).map(|()| index)
    }

    /// The ants that are out, in order of id.
    pub fn ants(&mut self, name: &str) -> Result<Vec<AntState>> {
        let index = self.ant_colony(name)?;
        let ants = self.colonies.ants[index].colony.ants.read(&mut self.backend.stream())?;
        let state =
            |(ant, id): (&Ant, u32)| AntState { id, cell: pair_of(ant.cell), nest: ant.nest(), load: ant.load() };
        Ok(ants.iter().zip(0..).filter(|(ant, _)| ant.is_awake()).map(state).collect())
    }

    /// The nests, abandoned ones too, in order of slot.
    pub fn nests(&mut self, name: &str) -> Result<Vec<NestState>> {
        let index = self.ant_colony(name)?;
        let colony = &self.colonies.ants[index].colony;
        let stores = colony.delivered.read(&mut self.backend.stream())?;
        let nests = colony.sites.iter().zip(stores.iter()).zip(0..).filter(|((nest, _), _)| nest.status != VACANT);
        Ok(nests
            .map(|((nest, &delivered), slot)| NestState {
                slot,
                cell: pair_of(nest.cell),
                abandoned: nest.status == ABANDONED,
                delivered,
            })
            .collect())
    }

    /// The food in each of a colony's cells.
    pub fn food(&mut self, name: &str) -> Result<Grid<u16>> {
        let index = self.ant_colony(name)?;
        let cells = self.colonies.ants[index].colony.food(&mut self.backend.stream())?;
        Ok(Grid::new(self.scene.colonies.ants[index].settings.cells, cells))
    }

    /// The pheromone in each of a colony's cells.
    pub fn pheromone(&mut self, name: &str) -> Result<Grid<u8>> {
        let index = self.ant_colony(name)?;
        let cells = self.colonies.ants[index].colony.pheromone(&mut self.backend.stream())?;
        Ok(Grid::new(self.scene.colonies.ants[index].settings.cells, cells))
    }

    pub(super) fn count_ants(&mut self, stats: &mut ColonyStats) -> Result<()> {
        for ColonyInstance { colony, .. } in &self.colonies.ants {
            let link = &mut self.backend.stream();
            let ants = colony.ants.read(link)?;
            stats.ants += ants.iter().filter(|ant| ant.is_awake()).count() as u64;
            stats.food_carried += ants.iter().map(|ant| u64::from(ant.load())).sum::<u64>();
            stats.food_on_ground += colony.food_on_the_ground(link)?;
            stats.food_delivered += colony.delivered.read(link)?.iter().sum::<u64>();
            stats.active_chunks += colony.active_chunks(link, self.clock)?;
        }
        Ok(())
    }
}
