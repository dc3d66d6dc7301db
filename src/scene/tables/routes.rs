//! `[route.NAME]`: distance fields that lead to a goal.

use glam::DVec2;

use super::kinds::Kind;
use crate::error::Diagnostic;
use crate::scene::definition::Scene;
use crate::scene::resolve::limits::{Checked, Limits};
use crate::scene::resolve::resolved::{Named, Resolved};
use crate::scene::resolve::resolver::Resolver;
use crate::scene::schema::parameter::Fallback::{Derived, Is};
use crate::scene::schema::parameter::{parameters, table};
use crate::scene::schema::setting::{ANY, FAR, Range, Refusal, Setting, list_of, read_point};
use crate::scene::schema::shape::Shape;
use crate::scene::schema::table::Table;
use crate::scene::schema::value::{Value, Vector};

/// The most points in one goal.
const MAX_POINTS: usize = 100_000;
/// The widest `clearance`, in cells.
const MAX_CLEARANCE: u32 = 64;

/// Where a route leads, in points.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Goal {
    /// The cells under these points.
    Points(Vec<DVec2>),
    /// Every cell of a shape or a mask.
    Shape(Shape),
}

impl Default for Goal {
    fn default() -> Self {
        Self::Points(Vec::new())
    }
}

impl<T: Into<Vector>> From<T> for Goal {
    fn from(point: T) -> Self {
        Self::Points(vec![point.into().xy])
    }
}

impl From<Shape> for Goal {
    fn from(shape: Shape) -> Self {
        Self::Shape(shape)
    }
}

impl From<Goal> for Value {
    fn from(goal: Goal) -> Self {
        goal.write()
    }
}

impl Setting for Goal {
    type Argument = Self;

    fn accepts(_: &Range) -> String {
        format!(
            "[x, y], a list of up to {MAX_POINTS} of those, a shape like {{ disc = [x, y, radius] }}, or {{ mask = \"NAME\" }}"
        )
    }

    fn read(value: &Value, _: &Range) -> Result<Self, Refusal> {
        if let Value::Table(entries) = value {
            return Shape::read_only_entry(entries).ok_or_else(Refusal::default)?.map(Self::Shape);
        }
        if let Ok(point) = read_point(value) {
            return Ok(Self::Points(vec![point]));
        }
        list_of(value, 1..=MAX_POINTS, read_point).map(Self::Points)
    }

    fn write(&self) -> Value {
        match self {
            Self::Points(points) if points.len() == 1 => points[0].write(),
            Self::Points(points) => Value::List(points.iter().map(DVec2::write).collect()),
            Self::Shape(shape) => Value::table([shape.entry()]),
        }
    }
}

table! {
    /// A field of every cell's distance to a goal, which any number of agents can follow.
    #[doc(alias = "pathfinding", alias = "FlowField")]
    Route
}

impl Route {
    /// Creates a four-connected route to a point, a [`Shape`] or any other [`Goal`].
    pub fn to(goal: impl Into<Goal>) -> Self {
        Self::default().goal(goal)
    }
}

impl Scene {
    /// Adds a route, or replaces the one of that name.
    #[must_use]
    pub fn route(self, name: &str, route: Route) -> Self {
        self.with_table(Kind::Route.named(name), route.values)
    }
}

parameters! {
    RouteSettings for Route, |route| &mut route.values => {
        /// Where it leads.
        live goal(impl Into<Goal>): Goal as Place = Derived("required"), "points", ANY;
        /// Whether ways may go diagonally. They never cut a corner.
        fixed diagonals(bool): bool = Is("false"), "", ANY;
        /// Whether ways run at any angle, and so cross open ground in straight lines.
        fixed straight(bool): bool = Is("false"), "", ANY;
        /// How far ways keep from walls and sand where there is room, up to 64 cells.
        fixed clearance(f64): f64 = Is("0"), "points", 0.0..=FAR;
        /// The name of the mask on which ground has another `cost`.
        fixed cost_mask(impl Into<String>): String = Is("\"\""), "", ANY;
        /// What a step costs where that mask is at full strength, against 1 elsewhere. Under 1, it is a road.
        fixed cost(f64): f64 = Is("4"), "", 0.05..=20.0;
        /// The longest way that is solved, which bounds time and memory; 0 is no bound.
        fixed horizon(f64): f64 = Is("0"), "cells", 0.0..=1e6;
        /// The least time between solves that only moving sand calls for.
        live refresh(f64): f64 = Is("0.5"), "seconds", 0.0..=1e6;
        /// Whether it is kept solved while no flock follows it.
        live resident(bool): bool = Is("true"), "", ANY;
    }
}

/// Reads every route.
pub(crate) fn resolve(resolver: &mut Resolver) -> Result<Vec<Named<RouteSettings>>, Diagnostic> {
    resolver.named(Kind::Route, |_, table, given| table.require(given, "goal"))
}

impl RouteSettings {
    /// Whether the route is anything but a plain count of steps.
    pub(crate) fn is_weighted(&self) -> bool {
        self.straight || self.clearance > 0.0 || !self.cost_mask.is_empty()
    }

    /// Returns the least distance from the middle of a wall's cell to that of a cell that is clear of it, in whole cells
    /// of `cell_size`; 0 if the route has no `clearance`.
    pub(crate) fn clearance_in_cells(&self, cell_size: DVec2) -> u32 {
        let cells = self.clearance / cell_size.element_product().sqrt();
        if cells > 0.0 { (cells.ceil() as u32).saturating_add(1) } else { 0 }
    }
}

impl Limits for RouteSettings {
    fn check_fixed(&self, scene: &Resolved, table: &Table) -> Checked {
        if let Some(terrain) = &scene.terrain {
            let cell_size = scene.world.size.xy / terrain.settings.cells.as_dvec2();
            if self.clearance_in_cells(cell_size) > MAX_CLEARANCE + 1 {
                let what = format_args!("is {}, which is over {MAX_CLEARANCE} of the terrain's cells", self.clearance);
                return Err(table.mistake("clearance", what).with_help("lower it, or use fewer `terrain.cells`"));
            }
        }
        scene.check_reference(table, "cost_mask", Kind::Mask, &self.cost_mask)
    }

    fn check_live(&self, scene: &Resolved, table: &Table) -> Checked {
        match &self.goal {
            Goal::Shape(shape) => scene.check_shape(shape).map_err(|error| error.about(table.path("goal"))),
            Goal::Points(points) => scene.check_points(table, "goal", points),
        }
    }
}
