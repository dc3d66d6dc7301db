//! One colony's route fields, on whichever device holds them.

use super::array::Array;
use super::destinations::{Destination, Destinations};
use super::ground::{Board, Entry, Ground, GroundBindings, unpack};
use super::kind::Part;
use crate::error::Result;
use crate::gpu::Backend;
use crate::land::{Cells, LandBindings};
use crate::record::{Reader, ensure_valid};
use crate::routing::Solver;

/// A colony's table of route fields. Each is exact for the obstacles as last updated, so those obstacles and the cells
/// that the fields lead to are all of the state.
pub(crate) struct RouteCache {
    pub board: Board,
    pub destinations: Destinations,
    /// An entry for each field, in order of cell, which agents search for their goal.
    directory: Array<Entry>,
    /// The solver, which owns the fields; `None` if the world has no terrain, or the colony's table has no slots.
    solver: Option<Solver>,
    /// The ground's arrays on a GPU; `None` on the CPU device.
    pub bindings: Option<GroundBindings>,
}

/// A colony's route fields from a checkpoint, known to be valid.
pub(crate) struct SavedRouteCache {
    /// Each cell that has a field, and whether it is resident.
    chosen: Vec<Destination>,
    /// A bit for each cell that is an obstacle.
    obstacles: Vec<u32>,
}

impl RouteCache {
    /// Makes a cache with no fields in it. `cells` are the terrain's, if the world has any.
    pub(crate) async fn new(
        backend: &mut Backend,
        board: Board,
        diagonals: bool,
        cells: Option<Cells<'_>>,
    ) -> Result<Self> {
        let directory = Array::new(backend, "directory", board.table.slots as usize)?;
        let solver = match cells {
            Some(cells) if board.table.slots > 0 => Some(Solver::new(backend, board.table, cells, false)?),
            _ => None,
        };
        let mut bindings = None;
        if let (Some(gpu), Some((_, directory))) = (backend.gpu(), directory.binding()) {
            let stubs = gpu.guard(|| Ok(LandBindings::stubs(gpu)))?;
            bindings = Some(GroundBindings {
                cells: cells.map_or(stubs.cells, |cells| (*cells.gpu()).clone()),
                fields: solver.as_ref().map_or(stubs.fields, |solver| solver.fields_on_gpu().clone()),
                directory: directory.clone(),
            });
        }
        let mut cache = Self { board, destinations: Destinations::new(board, diagonals), directory, solver, bindings };
        cache.assign_slots(backend, &[]).await?;
        Ok(cache)
    }

    /// Returns the ground, which must be on the CPU device. `cells` are the terrain's, if the world has any.
    pub(crate) fn ground<'a>(&'a self, cells: Option<Cells<'a>>) -> Ground<'a> {
        Ground {
            board: self.board,
            cells: cells.map_or(&[], |cells| cells.cpu()),
            fields: self.solver.as_ref().map_or(&[], Solver::fields_on_cpu),
            directory: self.directory.host(),
        }
    }

    /// Frees every field but those `chosen`, and gives the new ones slots.
    async fn assign_slots(&mut self, backend: &mut Backend, chosen: &[Destination]) -> Result<()> {
        let directory = self.destinations.assign_slots(chosen);
        self.directory.write(backend, 0, &directory).await
    }

    /// Solves the fields that are new, or all of them if the `obstacles_changed`.
    async fn solve(&mut self, backend: &mut Backend, obstacles_changed: bool) -> Result<()> {
        let jobs = self.destinations.jobs(obstacles_changed);
        match &mut self.solver {
            Some(solver) => solver.solve(backend, &jobs).await,
            None => Ok(()),
        }
    }

    /// Makes the fields that are wanted and that there is room for, and frees the rest. If it is given `new_walls`, it
    /// first updates the obstacles from those.
    pub(crate) async fn update(
        &mut self,
        backend: &mut Backend,
        residents: &[u32],
        others: &mut [u32],
        new_walls: Option<Cells<'_>>,
    ) -> Result<()> {
        let obstacles_changed = match (&mut self.solver, new_walls) {
            (Some(solver), Some(cells)) => solver.update_obstacles(backend, cells).await?,
            _ => false,
        };
        let chosen = self.destinations.choose(residents, others);
        if !obstacles_changed && self.destinations.chosen().eq(chosen.iter().copied()) {
            return Ok(());
        }
        self.assign_slots(backend, &chosen).await?;
        self.solve(backend, obstacles_changed).await
    }

    /// Returns all of the state, for the digest and for checkpoints.
    pub(crate) async fn parts(&self, backend: &mut Backend) -> Result<[Part; 2]> {
        let solids = match &self.solver {
            Some(solver) => solver.read_obstacles(backend).await?,
            None => Vec::new(),
        };
        let as_bits = |cells: &[u32]| cells.iter().rev().fold(0, |bits, solid| bits << 1 | solid);
        let obstacles: Vec<u32> = solids.chunks(32).map(as_bits).collect();
        let chosen: Vec<Destination> = self.destinations.chosen().collect();
        Ok([Part::new("field", &chosen), Part::new("word of obstacles", &obstacles)])
    }

    /// Returns how many cells the obstacle mask has.
    fn mask_cells(&self) -> usize {
        if self.solver.is_some() { self.board.area() as usize } else { 0 }
    }

    /// Reads and checks the [`parts`](Self::parts) in a checkpoint, and changes nothing.
    pub(crate) fn decode(&self, from: &mut Reader) -> Result<SavedRouteCache> {
        let chosen: Vec<Destination> = from.words()?;
        ensure_valid(chosen.is_sorted_by(|a, b| a.cell < b.cell) && chosen.len() <= self.board.table.slots as usize)?;
        ensure_valid(chosen.iter().all(|destination| self.board.contains(unpack(destination.cell))))?;
        Ok(SavedRouteCache { chosen, obstacles: from.list_of(self.mask_cells().div_ceil(32))? })
    }

    /// Replaces the state with what [`decode`](Self::decode) returned, and solves every field again.
    pub(crate) async fn restore(&mut self, backend: &mut Backend, saved: SavedRouteCache) -> Result<()> {
        let solids: Vec<u32> =
            (0..self.mask_cells()).map(|cell| saved.obstacles[cell / 32] >> (cell % 32) & 1).collect();
        if let Some(solver) = &mut self.solver {
            solver.write_obstacles(backend, &solids).await?;
        }
        self.assign_slots(backend, &saved.chosen).await?;
        self.solve(backend, true).await
    }
}
