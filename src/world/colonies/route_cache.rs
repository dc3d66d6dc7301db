//! One colony's route fields, on whichever device holds them.

use super::super::backend::{Backend, RoutesOnGpu};
use crate::colony::{Array, Board, Entry, Ground, GroundBindings, Part, unpack};
use crate::error::Result;
use crate::land::{LandBindings, WALL};
use crate::record::{Reader, ensure_valid};
use crate::systems::routes::{CpuRoutes, Destinations};

enum Solver {
    /// The world has no terrain, or the colony no table.
    None,
    Cpu(CpuRoutes),
    Gpu(Box<RoutesOnGpu>),
}

/// A field is exact for the walls at the last survey, so those walls and the fields' cells are all of the state.
pub(crate) struct RouteCache {
    pub board: Board,
    pub destinations: Destinations,
    directory: Array<Entry>,
    solver: Solver,
    /// `None` on the CPU device.
    pub bindings: Option<GroundBindings>,
}

/// A colony's route fields from a checkpoint, known to be sound.
pub(super) struct SavedRouteCache {
    chosen: Vec<[u32; 2]>,
    /// A bit for each cell that was solid at the last survey.
    walls: Vec<u32>,
}

impl RouteCache {
    pub(super) fn new(backend: &mut Backend, board: Board, diagonals: bool) -> Result<Self> {
        let directory = Array::new(&backend.stream(), "directory", board.table.slots as usize);
        let (mut solver, mut bindings) = (Solver::None, None);
        match backend {
            Backend::Cpu(_) if board.table.slots == 0 => {}
            Backend::Cpu(_) => solver = Solver::Cpu(CpuRoutes::new(board.table)),
            Backend::Gpu(on) => {
                let LandBindings { mut cells, mut fields, .. } = LandBindings::stubs(&on.stream.gpu);
                on.terrain.iter().for_each(|terrain| cells = terrain.cells.clone());
                if let Some(terrain) = on.terrain.as_ref().filter(|_| board.table.slots > 0) {
                    let routes = RoutesOnGpu::new(&on.stream, terrain, board.table)?;
                    (fields, solver) = (routes.solver.fields.clone(), Solver::Gpu(Box::new(routes)));
                }
                bindings = directory.binding().map(|(_, directory)| GroundBindings {
                    cells,
                    fields,
                    directory: directory.clone(),
                });
            }
        }
        let mut routes = Self { board, destinations: Destinations::new(board, diagonals), directory, solver, bindings };
        routes.hold(backend, &[]).map(|()| routes)
    }

    pub(crate) fn ground<'a>(&'a self, cells: &'a [u8]) -> Ground<'a> {
        let fields = if let Solver::Cpu(routes) = &self.solver { &routes.fields[..] } else { &[] };
        Ground { board: self.board, cells, fields, directory: &self.directory }
    }

    fn hold(&mut self, backend: &mut Backend, chosen: &[[u32; 2]]) -> Result<()> {
        self.directory.write(&mut backend.stream(), 0, &self.destinations.hold(chosen))
    }

    fn solve(&mut self, backend: &mut Backend, changed: bool) -> Result<()> {
        let jobs = self.destinations.jobs(changed);
        match (&mut self.solver, backend.stream()) {
            (Solver::Cpu(routes), _) if !jobs.is_empty() => routes.solve(&jobs),
            (Solver::Gpu(routes), Some(stream)) => routes.solver.solve(stream, &jobs)?,
            _ => {}
        }
        Ok(())
    }

    /// Makes the fields that are wanted and there is room for, and frees the rest. With `walls_may_have_changed`, it first looks at
    /// which cells are solid now.
    pub(super) fn update(
        &mut self,
        backend: &mut Backend,
        residents: &[u32],
        others: &mut [u32],
        walls_may_have_changed: bool,
    ) -> Result<()> {
        let changed = walls_may_have_changed
            && match (&mut self.solver, backend.site()) {
                (Solver::Cpu(routes), (_, cells)) => routes.update_obstacles(cells),
                (Solver::Gpu(routes), (Some(stream), _)) => routes.update_obstacles(stream)?,
                _ => false,
            };
        let chosen = self.destinations.choose(residents, others);
        if !changed && self.destinations.chosen().eq(chosen.iter().copied()) {
            return Ok(());
        }
        self.hold(backend, &chosen)?;
        self.solve(backend, changed)
    }

    pub(super) fn save(&self, backend: &mut Backend) -> Result<[Part; 2]> {
        let solids = match (&self.solver, backend.stream()) {
            (Solver::Cpu(routes), _) => routes.solids(),
            (Solver::Gpu(routes), Some(stream)) => stream.read(&routes.solids, 0..self.board.area() as usize)?,
            _ => Vec::new(),
        };
        let bits: Vec<u32> =
            solids.chunks(32).map(|cells| cells.iter().rev().fold(0, |bits, solid| bits << 1 | solid)).collect();
        Ok([
            Part::new("field", &self.destinations.chosen().collect::<Vec<_>>()),
            Part::new("word of surveyed walls", &bits),
        ])
    }

    /// The cells that are surveyed.
    fn area(&self) -> usize {
        if matches!(self.solver, Solver::None) { 0 } else { self.board.area() as usize }
    }

    pub(super) fn decode(&self, from: &mut Reader) -> Result<SavedRouteCache> {
        let chosen: Vec<[u32; 2]> = from.words()?;
        ensure_valid(chosen.is_sorted_by(|a, b| a[0] < b[0]) && chosen.len() <= self.board.table.slots as usize)?;
        ensure_valid(chosen.iter().all(|&[cell, _]| self.board.holds(unpack(cell))))?;
        Ok(SavedRouteCache { chosen, walls: from.list_of(self.area().div_ceil(32))? })
    }

    pub(super) fn restore(
        &mut self,
        backend: &mut Backend,
        SavedRouteCache { chosen, walls }: SavedRouteCache,
    ) -> Result<()> {
        let solids = (0..self.area()).map(|cell| walls[cell / 32] >> (cell % 32) & 1);
        match (&mut self.solver, backend.stream()) {
            (Solver::Cpu(routes), _) => {
                _ = routes.update_obstacles(&solids.map(|solid| solid as u8 * WALL).collect::<Vec<_>>())
            }
            (Solver::Gpu(routes), Some(stream)) => stream.write(&routes.solids, 0, &solids.collect::<Vec<_>>())?,
            _ => {}
        }
        self.hold(backend, &chosen)?;
        self.solve(backend, true)
    }
}
