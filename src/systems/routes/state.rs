//! Which of a scene's routes are in the table, and when each is solved. That depends on the simulation alone.

use std::sync::Arc;

use glam::{DVec2, IVec2, UVec2};

use super::ground::weighting_of;
use crate::error::{Diagnostic, Result};
use crate::land::{FieldLayout, Stencil};
use crate::record::{Reader, Writer, ensure_valid};
use crate::routing::{FieldSpec, Job, Table, Weighting};
use crate::scene::{self, Edges, Goal, Kind, MaskState, Named, Resolved, RouteSettings, Shape};

type ResolvedRoute = Named<RouteSettings>;

/// The most beacons of one route. A *beacon* is a point of the goal that an agent with no path can head straight for.
const MAX_BEACONS: usize = 8;
/// What a checkpoint holds in place of a slot, for a route that has none.
const NO_SLOT: u32 = u32::MAX;
/// Slack, in ticks, so that rounding cannot make a refresh a tick late.
const TICK_TOLERANCE: f64 = 1e-9;

/// The state of one of the scene's routes.
#[derive(Clone)]
struct RouteState {
    /// The goal that `spec` was made from, kept to notice when the scene changes it.
    goal: Goal,
    /// The state of the goal's mask then, if it has one.
    goal_mask: Option<MaskState>,
    /// The state of the route's `cost_mask` then, if it has one.
    cost_mask: Option<MaskState>,
    spec: Arc<FieldSpec>,
    /// The slot of the route's field, or `None` while the route is not wanted.
    slot: Option<u32>,
    /// The world's clock when the route was last due to be solved.
    last_due: u64,
}

/// The host's state of all routes, which is the same on every device.
#[derive(Clone)]
pub(crate) struct RoutesState {
    pub table: Table,
    /// The state of each route, in the scene's order.
    routes: Vec<RouteState>,
    /// How often the obstacle mask has changed.
    walls_version: u64,
    /// Whether a command has painted the terrain since the last tick.
    pub painted: bool,
}

/// Returns the size of the terrain in cells, or one cell if there is no terrain.
fn grid_of(scene: &Resolved) -> UVec2 {
    scene.terrain.as_ref().map_or(UVec2::ONE, |terrain| terrain.settings.cells)
}

/// Returns the state of the mask that `goal` is, if it is one.
fn goal_mask_of(scene: &Resolved, goal: &Goal) -> Option<MaskState> {
    let Goal::Shape(Shape::Mask(name)) = goal else { return None };
    Some(scene.mask(name)?.state())
}

/// Returns `spec` with a `weighting`, if there is one.
fn weighted(spec: Arc<FieldSpec>, weighting: Option<&Arc<Weighting>>) -> Arc<FieldSpec> {
    weighting.map(|weighting| spec.weighted(weighting)).unwrap_or(spec)
}

fn cost_mask_of(scene: &Resolved, route: &ResolvedRoute) -> Option<MaskState> {
    Some(scene.mask(&route.settings.cost_mask)?.state())
}

/// Returns the spec of a route's field as the scene is set now, without its weighting.
fn spec_of(scene: &Resolved, Named { settings, .. }: &ResolvedRoute) -> Arc<FieldSpec> {
    let grid = grid_of(scene);
    let world = scene.world.size.xy;
    let wraps = scene.world.edges == Edges::Wrap;
    let cell_under = |point: DVec2| (point * grid.as_dvec2() / world).as_uvec2().min(grid - 1);
    let cells: Vec<UVec2> = match &settings.goal {
        Goal::Points(points) => points.iter().map(|&point| cell_under(point)).collect(),
        Goal::Shape(shape) => Stencil::new(shape, scene, grid).cells(grid.x).collect(),
    };
    let horizon = (settings.horizon > 0.0).then_some(settings.horizon);
    FieldSpec::new(cells.iter().map(UVec2::to_array).collect(), settings.diagonals, horizon, grid.as_ivec2(), wraps)
}

impl RoutesState {
    /// Returns the layout of the scene's fields, with a slot for each route. A window is large enough for any of the
    /// scene's goals, those of its events and curves too, wherever they are moved to.
    pub(crate) fn layout(scene: &Resolved) -> FieldLayout {
        let grid = grid_of(scene).as_ivec2();
        let wraps = scene.world.edges == Edges::Wrap;
        let mut extent = IVec2::ONE;
        let has_moving_goal = |route: &ResolvedRoute| matches!(&route.settings.goal, Goal::Shape(Shape::Mask(name)) if scene.mask(name).is_some_and(|mask| mask.is_moving()));
        if scene.routes.iter().any(|route| route.settings.horizon == 0.0 || has_moving_goal(route)) {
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
        let initial_state = |route: &ResolvedRoute| RouteState {
            goal: route.settings.goal.clone(),
            goal_mask: goal_mask_of(scene, &route.settings.goal),
            cost_mask: cost_mask_of(scene, route),
            spec: weighted(spec_of(scene, route), weighting_of(scene, &route.settings, grid_of(scene)).as_ref()),
            slot: None,
            last_due: 0,
        };
        Self {
            table: Table::new(Self::layout(scene)),
            routes: scene.routes.iter().map(initial_state).collect(),
            walls_version: 0,
            painted: false,
        }
    }

    /// Returns the spec of a route's field as the scene is set now, or an error if that does not fit a window.
    fn checked_spec(&self, scene: &Resolved, route: &ResolvedRoute) -> Result<Arc<FieldSpec>, Diagnostic> {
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
        let route = scene.index(Kind::Route, &table.name)?;
        self.checked_spec(scene, &scene.routes[route])?;
        Ok(())
    }

    /// Updates the spec of each route whose goal or ground has changed in `scene`. It fails if a curve has made a goal too wide
    /// for its window.
    pub(crate) fn retarget(&mut self, scene: &Resolved) -> Result<()> {
        for (index, route) in scene.routes.iter().enumerate() {
            let goal_mask = goal_mask_of(scene, &route.settings.goal);
            let cost_mask = cost_mask_of(scene, route);
            let state = &self.routes[index];
            if route.settings.goal == state.goal && goal_mask == state.goal_mask && cost_mask == state.cost_mask {
                continue;
            }
            let weighting = if cost_mask == state.cost_mask {
                state.spec.weighting.clone()
            } else {
                weighting_of(scene, &route.settings, grid_of(scene))
            };
            let spec = weighted(self.checked_spec(scene, route)?, weighting.as_ref());
            self.routes[index] = RouteState { goal: route.settings.goal.clone(), goal_mask, cost_mask, spec, ..*state };
        }
        Ok(())
    }

    /// Gives each wanted route a slot and frees the rest. Returns the slots that are due to be solved.
    pub(crate) fn begin_tick(&mut self, scene: &Resolved, clock: u64, has_sand: bool) -> Vec<u32> {
        let is_followed =
            |name: &str| scene.flocks.iter().any(|flock| flock.settings.follow != 0.0 && flock.settings.route == name);
        let is_wanted = |route: &ResolvedRoute| route.settings.resident || is_followed(&route.name);
        // Fields that are there already are claimed first, so that no new one displaces them.
        for (route, state) in scene.routes.iter().zip(&mut self.routes) {
            state.slot = if is_wanted(route) { self.table.keep(&state.spec) } else { None };
        }
        let painted = std::mem::take(&mut self.painted);
        let mut due = Vec::new();
        for (route, state) in scene.routes.iter().zip(&mut self.routes) {
            if !is_wanted(route) {
                continue;
            }
            state.slot = self.table.want(&state.spec);
            let Some(slot) = state.slot else { continue };
            let refresh_ticks = route.settings.refresh * f64::from(scene.world.tick_rate);
            let is_stale = has_sand && (clock - state.last_due) as f64 >= refresh_ticks - TICK_TOLERANCE;
            if painted || is_stale || !self.table.is_solved(slot) {
                state.last_due = clock;
                due.push(slot);
            }
        }
        self.table.sweep();
        due
    }

    /// Returns a job for each of the `due` slots that is not yet solved for the obstacle mask as it is now.
    pub(crate) fn jobs(&mut self, due: &[u32], obstacles_changed: bool) -> Vec<Job> {
        self.walls_version += u64::from(obstacles_changed);
        due.iter().filter_map(|&slot| self.table.job(slot, self.walls_version)).collect()
    }

    pub(crate) fn save(&self, to: &mut Writer) {
        self.table.save(to);
        to.put(&u32::from(self.painted));
        for route in &self.routes {
            to.put(&route.last_due).put(&route.slot.unwrap_or(NO_SLOT));
        }
    }

    /// Reads what [`save`](Self::save) wrote. The device's obstacle mask is not restored, so the version of the walls
    /// goes up, and each field is solved again when it is next due.
    pub(crate) fn restore(&mut self, from: &mut Reader, clock: u64) -> Result<()> {
        self.table.restore(from, self.walls_version)?;
        self.painted = from.get::<u32>()? != 0;
        self.walls_version += 1;
        for route in &mut self.routes {
            route.last_due = from.get()?;
            let slot: u32 = from.get()?;
            route.slot = (slot != NO_SLOT).then_some(slot);
            ensure_valid(route.last_due <= clock && route.slot.is_none_or(|slot| self.table.is_solved(slot)))?;
        }
        Ok(())
    }

    /// Returns the slot of a route's field, or `None` while the route is not wanted.
    pub(crate) fn slot(&self, route: usize) -> Option<u32> {
        self.routes[route].slot
    }

    /// Returns a route's beacons: its goal's points if there are few, or else the centres of some of its cells. `world`
    /// is the world's size.
    pub(crate) fn beacons(&self, route: usize, world: DVec2) -> Vec<DVec2> {
        let RouteState { goal, spec, .. } = &self.routes[route];
        if let Goal::Points(points) = goal
            && points.len() <= MAX_BEACONS
        {
            return points.clone();
        }
        let grid = self.table.layout.grid.as_dvec2();
        let centre = |&cell: &[u32; 2]| (UVec2::from(cell).as_dvec2() + 0.5) * world / grid;
        // Cut the goal's cells into equal runs, and take the middle one of each.
        let middle_of_run = |run: usize| spec.goal.get((2 * run + 1) * spec.goal.len() / (2 * MAX_BEACONS));
        (0..MAX_BEACONS).filter_map(middle_of_run).map(centre).collect()
    }
}
