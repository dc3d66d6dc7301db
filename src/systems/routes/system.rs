//! The routes as one of a world's systems.

use async_trait::async_trait;

use super::state::RoutesState;
use crate::error::Result;
use crate::gpu::Backend;
use crate::land::Cells;
use crate::record::{PendingWriter, Reader};
use crate::routing::{HEADER_WORDS, Solver, field_bytes, weighting_bytes};
use crate::scene::Resolved;
use crate::stats::Stats;
use crate::system::{Context, Footprint, Listing, Saved, System, hash_in_order};

/// A world's routes: which fields it has, and the solver that holds them.
pub(crate) struct Routes {
    pub state: RoutesState,
    /// The fields on the world's device, or `None` if the scene has no route.
    pub solver: Option<Solver>,
}

/// The routes of a checkpoint, decoded and checked but not yet restored.
struct SavedRoutes {
    state: RoutesState,
    /// Each solved slot, with its field.
    fields: Vec<(u32, Vec<u32>)>,
}

impl Routes {
    /// Builds the scene's routes, with no field solved yet. `cells` are the terrain's, if the scene has any.
    pub(crate) fn new(backend: &mut Backend, scene: &Resolved, cells: Option<Cells>) -> Result<Self> {
        let state = RoutesState::new(scene);
        let solver = match cells {
            Some(cells) if !scene.routes.is_empty() => {
                Some(Solver::new(backend, state.table.layout, cells, has_weighted_routes(scene))?)
            }
            _ => None,
        };
        Ok(Self { state, solver })
    }

    /// Solves the fields that are due on this tick. `has_sand` says whether solid cells can move by themselves.
    pub(crate) async fn step(&mut self, context: &mut Context<'_>, cells: Cells<'_>, has_sand: bool) -> Result<()> {
        let due = self.state.begin_tick(context.scene, context.clock, has_sand);
        if due.is_empty() {
            return Ok(());
        }
        let Some(solver) = &mut self.solver else { return Ok(()) };
        let obstacles_changed = solver.update_obstacles(context.backend, cells).await?;
        let jobs = self.state.jobs(&due, obstacles_changed);
        solver.solve(context.backend, &jobs).await
    }

    /// Returns the header and window of a slot that holds a field.
    pub(crate) async fn read_field(&self, backend: &mut Backend, slot: u32) -> Result<Vec<u32>> {
        let solver = self.solver.as_ref().expect("a scene that has a field has a solver");
        solver.read_field(backend, slot).await
    }
}

fn has_weighted_routes(scene: &Resolved) -> bool {
    scene.routes.iter().any(|route| route.settings.is_weighted())
}

fn solved_slots(state: &RoutesState) -> Vec<u32> {
    (0..state.table.layout.slots).filter(|&slot| state.table.is_solved(slot)).collect()
}

#[async_trait]
impl System for Routes {
    fn footprints(scene: &Resolved, _on_gpu: bool) -> Vec<Footprint> {
        if scene.routes.is_empty() {
            return Vec::new();
        }
        let layout = RoutesState::layout(scene);
        let obstacles = 4 * layout.grid.as_u64vec2().element_product();
        let mut arrays = vec![field_bytes(&layout), obstacles];
        if has_weighted_routes(scene) {
            arrays.extend(weighting_bytes(&layout));
        }
        vec![Footprint { path: "route".into(), arrays }]
    }

    async fn digest(&mut self, context: &mut Context, words: &mut Vec<u64>) -> Result<()> {
        for route in 0..context.scene.routes.len() {
            if let Some(slot) = self.state.slot(route) {
                words.push(hash_in_order(self.read_field(context.backend, slot).await?));
            }
        }
        Ok(())
    }

    async fn save(&mut self, context: &mut Context, to: &mut PendingWriter) -> Result<()> {
        self.state.save(&mut to.now);
        for slot in solved_slots(&self.state) {
            let field = self.read_field(context.backend, slot).await?;
            to.now.list(&field);
        }
        Ok(())
    }

    async fn decode(&self, context: &mut Context, from: &mut Reader) -> Result<Saved> {
        let mut state = self.state.clone();
        state.restore(from, context.clock)?;
        let mut fields = Vec::new();
        for slot in solved_slots(&state) {
            fields.push((slot, from.list_of(HEADER_WORDS + state.table.layout.area())?));
        }
        Ok(Saved::new(SavedRoutes { state, fields }))
    }

    async fn restore(&mut self, context: &mut Context, saved: Saved) -> Result<()> {
        let SavedRoutes { state, fields } = saved.into_inner();
        self.state = state;
        if let Some(solver) = &mut self.solver {
            for (slot, field) in fields {
                solver.write_field(context.backend, slot, &field).await?;
            }
        }
        Ok(())
    }

    async fn listings(&mut self, context: &mut Context) -> Result<Vec<Listing>> {
        let layout = self.state.table.layout;
        let mut listings = Vec::new();
        for (index, route) in context.scene.routes.iter().enumerate() {
            let Some(slot) = self.state.slot(index) else { continue };
            let field = self.read_field(context.backend, slot).await?;
            let distances: Vec<f64> =
                layout.unpack(&field).iter().map(|distance| distance.unwrap_or(f64::INFINITY)).collect();
            let title = format!("route `{}`", route.name);
            listings.push(Listing::of_grid(title, layout.grid.x as u32, &distances, |distance| distance.to_string()));
        }
        Ok(listings)
    }

    async fn add_stats(&mut self, _context: &mut Context, stats: &mut Stats) -> Result<()> {
        stats.live_routes = self.state.table.live();
        stats.peak_routes = self.state.table.peak;
        Ok(())
    }
}
