//! Changing and reading ants.

use glam::DVec2;

use super::column_and_row;
use crate::colony::{Colony, RouteCache, cell_under};
use crate::error::Result;
use crate::gpu::{Backend, block_on};
use crate::land::Stencil;
use crate::scene::{Command, Kind, Shape, Vector};
use crate::systems::ants::{ABANDONED, Ant, AntColony, VACANT};
use crate::world::{Grid, World};

/// One ant.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AntState {
    /// The ant's index in its colony's pool, from 0.
    pub id: u32,
    /// The column and row that the ant is in.
    pub cell: [u32; 2],
    /// The slot of the ant's nest.
    pub nest: u32,
    /// The food that the ant carries.
    pub load: u32,
    /// The way that the ant faces, which is that of its last step: eighths of a turn clockwise from the right.
    pub bearing: u32,
}

impl AntState {
    #[inline]
    pub(super) fn new(id: u32, ant: Ant) -> Self {
        Self { id, cell: column_and_row(ant.cell), nest: ant.nest(), load: ant.load(), bearing: ant.bearing() }
    }
}

/// One nest of ants.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NestState {
    /// The nest's index in its colony's pool of nests, from 0.
    pub slot: u32,
    /// The column and row that the nest is in.
    pub cell: [u32; 2],
    /// Whether the nest has been abandoned, so that its ants walk home and stay there.
    pub abandoned: bool,
    /// The food that has been brought to the nests that have had this slot.
    pub delivered: u64,
}

/// What a command does to a nest.
#[derive(Clone, Copy)]
pub(in crate::world) enum NestChange {
    /// Adds a nest at the point.
    Found,
    /// Abandons the nest that is nearest to the point.
    Abandon,
}

impl World {
    /// Borrows the colony of ants that has this name, its route fields, and the backend.
    pub(super) fn ant_colony(&mut self, name: &str) -> Result<(&mut AntColony, &mut RouteCache, &mut Backend)> {
        let index = self.scene.index(Kind::Ants, name)?;
        let (colony, routes) = self.systems.colonies.get_mut(index).expect("each table of ants has its colony");
        Ok((colony, routes, &mut self.backend))
    }

    /// Runs any preroll, and borrows the colony of ants that has this name.
    pub(super) async fn ants_to_read(&mut self, name: &str) -> Result<(&AntColony, &mut Backend)> {
        // An unknown name is refused before the preroll, which may be long.
        self.scene.index(Kind::Ants, name)?;
        self.finish_preroll().await?;
        let (colony, _, backend) = self.ant_colony(name)?;
        Ok((colony, backend))
    }

    /// Returns the columns and rows of the colony of ants that has this name.
    fn ant_grid(&self, name: &str) -> Result<glam::UVec2> {
        let index = self.scene.index(Kind::Ants, name)?;
        Ok(self.scene.colonies.ants[index].settings.cells)
    }

    /// Carries out [`Command::Feed`] or [`Command::AddFood`]. `change` gives a cell's new amount from its old one.
    pub(in crate::world) async fn change_food(
        &mut self,
        name: &str,
        shape: &Shape,
        change: impl Fn(u32) -> u32 + Send + Sync,
    ) -> Result<()> {
        let stencil = Stencil::new(shape, &self.scene, self.ant_grid(name)?);
        let (colony, _, backend) = self.ant_colony(name)?;
        colony.change_food(backend, &stencil, change).await
    }

    /// Carries out [`Command::FoundNest`] or [`Command::AbandonNest`], and updates the routes to the nests.
    pub(in crate::world) async fn change_nest(
        &mut self,
        name: &str,
        point: [f64; 2],
        change: NestChange,
    ) -> Result<()> {
        let size = self.size();
        let (colony, routes, backend) = self.ant_colony(name)?;
        let cell = cell_under(&routes.board, size, DVec2::from(point));
        match change {
            NestChange::Found => colony.found_nest(backend, cell).await?,
            NestChange::Abandon => colony.abandon_nest(backend, cell).await?,
        };
        routes.update(backend, &colony.residents(), &mut [], None).await
    }

    /// Sets the food in each cell of a shape to `amount`, which is at most 65,535.
    pub fn feed(&mut self, ants: &str, shape: Shape, amount: u32) -> Result<()> {
        self.apply(Command::Feed(ants.into(), shape, amount))
    }

    /// Adds `amount` to the food in each cell of a shape, up to 65,535 in a cell.
    pub fn add_food(&mut self, ants: &str, shape: Shape, amount: u32) -> Result<()> {
        self.apply(Command::AddFood(ants.into(), shape, amount))
    }

    /// Adds a nest at a point, and returns its slot, or `None` if the colony has no slot to spare.
    #[doc(alias = "add_nest", alias = "create_nest")]
    pub fn found_nest(&mut self, ants: &str, point: impl Into<Vector>) -> Result<Option<u32>> {
        block_on(self.found_nest_async(ants, point))
    }

    /// The async form of [`found_nest`](Self::found_nest).
    pub async fn found_nest_async(&mut self, ants: &str, point: impl Into<Vector>) -> Result<Option<u32>> {
        self.nest_changed_by(ants, Command::FoundNest(ants.into(), point.into().xy.into())).await
    }

    /// Abandons the nest that is nearest to a point, and returns its slot. Its ants walk home and stay there, and then
    /// the slot is free.
    #[doc(alias = "remove_nest")]
    pub fn abandon_nest(&mut self, ants: &str, point: impl Into<Vector>) -> Result<Option<u32>> {
        block_on(self.abandon_nest_async(ants, point))
    }

    /// The async form of [`abandon_nest`](Self::abandon_nest).
    pub async fn abandon_nest_async(&mut self, ants: &str, point: impl Into<Vector>) -> Result<Option<u32>> {
        self.nest_changed_by(ants, Command::AbandonNest(ants.into(), point.into().xy.into())).await
    }

    /// Applies a command, and returns the slot of the nest that it changed.
    async fn nest_changed_by(&mut self, ants: &str, command: Command) -> Result<Option<u32>> {
        let before = self.nests_async(ants).await?;
        self.apply_async(command).await?;
        let after = self.nests_async(ants).await?;
        let is_unchanged = |nest: &NestState| {
            before.binary_search_by_key(&nest.slot, |old| old.slot).is_ok_and(|at| before[at] == *nest)
        };
        Ok(after.iter().find(|nest| !is_unchanged(nest)).map(|nest| nest.slot))
    }

    /// Returns the names of the colonies of ants, in order.
    pub fn ant_names(&self) -> Vec<String> {
        self.scene.names(Kind::Ants).into_iter().cloned().collect()
    }

    /// Returns a colony's ants that are out, whether searching or going home, in order of id.
    pub fn ants(&mut self, name: &str) -> Result<Vec<AntState>> {
        block_on(self.ants_async(name))
    }

    /// The async form of [`ants`](Self::ants).
    pub async fn ants_async(&mut self, name: &str) -> Result<Vec<AntState>> {
        let (colony, backend) = self.ants_to_read(name).await?;
        let ants = colony.ants.read(backend).await?;
        Ok(ants.iter().zip(0..).filter(|(ant, _)| ant.is_awake()).map(|(&ant, id)| AntState::new(id, ant)).collect())
    }

    /// Returns a colony's nests, including abandoned ones, in order of slot.
    pub fn nests(&mut self, name: &str) -> Result<Vec<NestState>> {
        block_on(self.nests_async(name))
    }

    /// The async form of [`nests`](Self::nests).
    pub async fn nests_async(&mut self, name: &str) -> Result<Vec<NestState>> {
        let (colony, backend) = self.ants_to_read(name).await?;
        let delivered = colony.delivered.read(backend).await?;
        let in_use = colony.host_nests.iter().enumerate().filter(|(_, nest)| nest.status != VACANT);
        let states = in_use.map(|(slot, nest)| NestState {
            slot: slot as u32,
            cell: column_and_row(nest.cell),
            abandoned: nest.status == ABANDONED,
            delivered: delivered[slot],
        });
        Ok(states.collect())
    }

    /// Returns the food in each of a colony's cells.
    pub fn food(&mut self, name: &str) -> Result<Grid<u16>> {
        block_on(self.food_async(name))
    }

    /// The async form of [`food`](Self::food).
    pub async fn food_async(&mut self, name: &str) -> Result<Grid<u16>> {
        let (colony, backend) = self.ants_to_read(name).await?;
        let cells = colony.read_food(backend).await?;
        Ok(Grid::new(self.ant_grid(name)?, cells))
    }

    /// Returns the pheromone in each of a colony's cells.
    pub fn pheromone(&mut self, name: &str) -> Result<Grid<u8>> {
        block_on(self.pheromone_async(name))
    }

    /// The async form of [`pheromone`](Self::pheromone).
    pub async fn pheromone_async(&mut self, name: &str) -> Result<Grid<u8>> {
        let (colony, backend) = self.ants_to_read(name).await?;
        let cells = colony.read_pheromone(backend).await?;
        Ok(Grid::new(self.ant_grid(name)?, cells))
    }
}
