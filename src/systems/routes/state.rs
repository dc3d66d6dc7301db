//! Which of a scene's routes are in the table, and when each is solved. That depends on the simulation alone.

use std::sync::Arc;

use glam::{DVec2, IVec2, UVec2};

use crate::error::{Diagnostic, Result};
use crate::land::{FieldLayout, Stencil};
use crate::record::{Reader, Writer, ensure_valid};
use crate::routing::{FieldSpec, Job, Table};
use crate::scene::{self, Edges, Goal, Kind, Named, Resolved, RouteSettings};

type ResolvedRoute = Named<RouteSettings>;

/// The most points that agents with no way choose among.
const BEACONS: usize = 8;

#[derive(Clone)]
struct RouteState {
    goal: Goal,
    spec: Arc<FieldSpec>,
    slot: Option<u32>,
    /// The clock when it was last due.
    checked: u64,
}

#[derive(Clone)]
pub(crate) struct RoutesState {
    pub table: Table,
    routes: Vec<RouteState>,
    /// Counts the changes to which cells are solid.
    walls: u64,
    /// Whether a command has painted since the last tick.
    pub painted: bool,
}

fn grid_of(scene: &Resolved) -> UVec2 {
    scene.terrain.as_ref().map_or(UVec2::ONE, |terrain| terrain.settings.cells)
}

fn spec_of(scene: &Resolved, Named { settings, .. }: &ResolvedRoute) -> Arc<FieldSpec> {
    let grid = grid_of(scene);
    let world = scene.world.size;
    let wraps = scene.world.edges == Edges::Wrap;
    let under = |point: DVec2, size: UVec2| (point * size.as_dvec2() / world).as_uvec2().min(size - 1);
    let cells: Vec<UVec2> = match &settings.goal {
        Goal::Points(points) => points.iter().map(|&point| under(point, grid)).collect(),
        Goal::Shape(shape) => Stencil::new(shape, scene, grid).cells(grid.x).collect(),
    };
    let horizon = (settings.horizon > 0.0).then_some(settings.horizon);
    FieldSpec::new(cells.iter().map(UVec2::to_array).collect(), settings.diagonals, horizon, grid.as_ivec2(), wraps)
}

impl RoutesState {
    /// Windows hold any of the scene's goals, those of its events and curves too, wherever they are moved to.
    pub(crate) fn layout(scene: &Resolved) -> FieldLayout {
        let grid = grid_of(scene).as_ivec2();
        let wraps = scene.world.edges == Edges::Wrap;
        let mut extent = IVec2::ONE;
        if scene.routes.iter().any(|route| route.settings.horizon == 0.0) {
            extent = grid;
        } else if !scene.routes.is_empty() {
            scene.each_state(Kind::Route, [], |scene, table| {
                if let Ok(route) = scene.index(Kind::Route, &table.name) {
                    extent = extent.max(spec_of(scene, &scene.routes[route]).reach);
                }
            });
        }
        // A shape covers one more row or column in some places than in others.
        FieldLayout {
            grid,
            extent: (extent + 1).min(grid),
            slots: scene.routes.len() as u32,
            wraps: wraps.into(),
            _pad: [0; 2],
        }
    }

    pub(crate) fn new(scene: &Resolved) -> Self {
        let track = |route: &ResolvedRoute| RouteState {
            goal: route.settings.goal.clone(),
            spec: spec_of(scene, route),
            slot: None,
            checked: 0,
        };
        Self {
            table: Table::new(Self::layout(scene)),
            routes: scene.routes.iter().map(track).collect(),
            walls: 0,
            painted: false,
        }
    }

    /// The field of a route as it is set now, unless that does not fit its window.
    fn fitting_spec(&self, scene: &Resolved, route: &ResolvedRoute) -> Result<Arc<FieldSpec>, Diagnostic> {
        let extent = self.table.layout.extent;
        let spec = spec_of(scene, route);
        if spec.reach.cmple(extent).all() {
            return Ok(spec);
        }
        let message = format!(
            "`route.{}.goal` and its horizon span {} cells, and there is room for {extent}",
            route.name, spec.reach
        );
        Err(Diagnostic::new(message).with_help("start the scene with as wide a goal, or with no horizon"))
    }

    /// Refuses a change to `table` that gives a route too wide a goal.
    pub(crate) fn check_goal(&self, scene: &Resolved, table: &scene::Table) -> Result<(), Diagnostic> {
        let layout = self.table.layout;
        if table.kind != Kind::Route || layout.extent == layout.grid {
            return Ok(());
        }
        self.fitting_spec(scene, &scene.routes[scene.index(Kind::Route, &table.name)?]).map(drop)
    }

    /// Takes up the goals of a changed scene. It fails if a curve has led one out of its window.
    pub(crate) fn retarget(&mut self, scene: &Resolved) -> Result<()> {
        for (index, route) in scene.routes.iter().enumerate() {
            if route.settings.goal != self.routes[index].goal {
                self.routes[index].spec = self.fitting_spec(scene, route)?;
                self.routes[index].goal = route.settings.goal.clone();
            }
        }
        Ok(())
    }

    /// Gives each wanted route a slot and frees the rest. Returns the slots that are due to be solved.
    pub(crate) fn begin_tick(&mut self, scene: &Resolved, clock: u64, has_sand: bool) -> Vec<u32> {
        let followed =
            |name: &str| scene.flocks.iter().any(|flock| flock.settings.follow != 0.0 && flock.settings.route == name);
        let wanted = |route: &ResolvedRoute| route.settings.resident || followed(&route.name);
        // Fields that are there already are claimed first, so that no new one displaces them.
        for (route, state) in scene.routes.iter().zip(&mut self.routes) {
            state.slot = wanted(route).then(|| self.table.keep(&state.spec)).flatten();
        }
        let painted = std::mem::take(&mut self.painted);
        let mut due = Vec::new();
        for (route, state) in scene.routes.iter().zip(&mut self.routes).filter(|(route, _)| wanted(route)) {
            state.slot = self.table.want(&state.spec);
            let stale = has_sand
                && (clock - state.checked) as f64 >= route.settings.refresh * f64::from(scene.world.tick_rate) - 1e-9;
            if let Some(slot) = state.slot.filter(|&slot| painted || stale || !self.table.is_solved(slot)) {
                state.checked = clock;
                due.push(slot);
            }
        }
        self.table.sweep();
        due
    }

    /// Those of the `due` slots that would come out differently now. `changed` says whether the obstacle mask has.
    pub(crate) fn jobs(&mut self, due: &[u32], changed: bool) -> Vec<Job> {
        self.walls += u64::from(changed);
        due.iter().filter_map(|&slot| self.table.job(slot, self.walls)).collect()
    }

    pub(crate) fn save(&self, to: &mut Writer) {
        self.table.save(to);
        to.put(&u32::from(self.painted));
        for route in &self.routes {
            to.put(&route.checked).put(&route.slot.unwrap_or(u32::MAX));
        }
    }

    /// The device's obstacle mask is of other walls, so each field is solved again when it is next due.
    pub(crate) fn restore(&mut self, from: &mut Reader, clock: u64) -> Result<()> {
        self.table.restore(from, self.walls)?;
        self.painted = from.get::<u32>()? != 0;
        self.walls += 1;
        for route in &mut self.routes {
            route.checked = from.get()?;
            route.slot = Some(from.get()?).filter(|&slot| slot != u32::MAX);
            ensure_valid(route.checked <= clock && route.slot.is_none_or(|slot| self.table.is_solved(slot)))?;
        }
        Ok(())
    }

    pub(crate) fn slot(&self, route: usize) -> Option<u32> {
        self.routes[route].slot
    }

    /// The goal's points, or some of its cells' centres.
    pub(crate) fn beacons(&self, route: usize, world: DVec2) -> Vec<DVec2> {
        match &self.routes[route] {
            RouteState { goal: Goal::Points(points), .. } if points.len() <= BEACONS => points.clone(),
            RouteState { spec, .. } => {
                let centre =
                    |&cell: &[u32; 2]| (UVec2::from(cell).as_dvec2() + 0.5) * world / self.table.layout.grid.as_dvec2();
                (0..BEACONS)
                    .filter_map(|index| spec.goal.get((2 * index + 1) * spec.goal.len() / (2 * BEACONS)))
                    .map(centre)
                    .collect()
            }
        }
    }
}
