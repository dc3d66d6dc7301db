//! The parameters of the terrain and of routes.

use glam::{DVec2, UVec2};

use crate::scene::schema::color::Color;
use crate::scene::schema::parameter::Fallback::{Derived, Is};
use crate::scene::schema::parameter::{parameters, table};
use crate::scene::schema::setting::{ANY, FAR, Range, Refusal, Setting};
use crate::scene::schema::shape::{Fill, Legend, Material, Shape};
use crate::scene::schema::value::{Value, Vector};

/// The most cells on a side: WebGPU's default limit for a texture.
pub(crate) const MAX_SIDE: u32 = 8192;
/// The most cells in all: a word each fills WebGPU's default binding.
pub(crate) const MAX_CELLS: u64 = 1 << 25;
const MAX_POINTS: usize = 100_000;

table! {
    /// A grid of cells under the world. It spans the world, and wraps when the world does.
    ///
    /// ```
    /// use throng::{Material, Shape, Terrain};
    ///
    /// let terrain = Terrain::new([480, 270])
    ///     .paint(Material::Wall, Shape::Line([600.0, 500.0, 1100.0, 700.0, 12.0]))
    ///     .source(Material::Sand, Shape::Disc([800.0, 50.0, 20.0]), 900.0);
    /// ```
    Terrain
}

impl Terrain {
    /// An empty grid of so many columns and rows.
    pub fn new(cells: [u32; 2]) -> Self {
        Self::default().cells(cells)
    }

    /// Adds to the shapes that the terrain starts with.
    #[must_use]
    pub fn paint(self, material: Material, shape: Shape) -> Self {
        self.push("shapes", Fill { material: Some(material), shape, rate: None })
    }

    /// Adds a source that pours about `rate` grains a second into the empty cells of `shape`.
    #[must_use]
    pub fn source(self, material: Material, shape: Shape, rate: f64) -> Self {
        self.push("sources", Fill { material: Some(material), shape, rate: Some(rate) })
    }

    /// Adds a drain that swallows all sand and water in `shape`.
    #[must_use]
    pub fn drain(self, shape: Shape) -> Self {
        self.push("drains", Fill { material: None, shape, rate: None })
    }

    fn push(mut self, key: &'static str, fill: Fill) -> Self {
        if let Value::List(fills) = self.values.entry(key).or_insert(Value::List(Vec::new())) {
            fills.push(fill.write());
        }
        self
    }
}

parameters! {
    TerrainSettings for Terrain, |terrain| &mut terrain.values => {
        /// A PNG or a Moving AI `.map`: a pixel or a character to a cell.
        fixed file(impl Into<String>): String = Is("\"\""), "", ANY;
        /// What the file's colours or characters stand for, besides the usual.
        fixed legend(Value): Legend = Is("{}"), "", ANY;
        /// Columns and rows; 33 million cells at most.
        fixed cells([u32; 2]): UVec2 = Derived("the file's, or 480 along the world's longer side"), "", 1.0..=MAX_SIDE as f64;
        /// The columns and rows of each room, wall included, if the grid is to be cut into rooms.
        fixed rooms([u32; 2]): UVec2 = Is("[0, 0]"), "cells", 0.0..=MAX_SIDE as f64;
        /// The width of the doorway that the seed puts in each wall of a room.
        fixed doorway(u32): u32 = Is("3"), "cells", 0.0..=MAX_SIDE as f64;
        /// Painted in order at the start, over the file and the rooms. The material is "wall" unless given.
        fixed shapes(Value): Vec<Fill> = Is("[]"), "points", ANY;
        /// Each pours into its empty cells: "sand" unless given, at a `rate` of 600 grains a second unless given.
        fixed sources(Value): Vec<Fill> = Is("[]"), "points", ANY;
        /// Each swallows the sand and water in it, or only the material given, at once or at its `rate`.
        fixed drains(Value): Vec<Fill> = Is("[]"), "points", ANY;
        /// The share of places where a grain of sand will not roll. Raising it steepens piles.
        fixed friction(f64): f64 = Is("0"), "", 0.0..=1.0;
        /// How fast grains fall, up to 128 cells a tick.
        live fall_speed(f64): f64 = Derived("120 cells a second"), "points/s", 0.0..=1e12;
        /// The colour of walls.
        live wall_color(impl Into<String>): Color = Is("\"#39404f\""), "", ANY;
        /// Whether walls are seen from above, and so are not lit along their tops.
        live overhead(bool): bool = Derived("true if the scene has mites, ants or depots"), "", ANY;
        /// The colour of sand.
        live sand_color(impl Into<String>): Color = Is("\"#d9b273\""), "", ANY;
        /// The colour of shallow water. It darkens with depth.
        live water_color(impl Into<String>): Color = Is("\"#1f86b5\""), "", ANY;
        /// The strength of shafts of light in water.
        live rays(f64): f64 = Is("0"), "", 0.0..=1.0;
        /// The strength of rippling light on what lies under water.
        live caustics(f64): f64 = Is("0"), "", 0.0..=1.0;
    }
}

impl TerrainSettings {
    /// The size of a room, if there are rooms.
    pub(crate) fn room(&self) -> Option<UVec2> {
        Some(self.rooms).filter(|room| room.min_element() >= 2)
    }
}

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
        Self::Points(vec![point.into().0])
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
    fn accepts(_: &Range) -> String {
        format!(
            "[x, y], a list of up to {MAX_POINTS} of those, a shape like {{ disc = [x, y, radius] }}, or {{ mask = \"NAME\" }}"
        )
    }

    fn read(value: &Value, _: &Range) -> Result<Self, Refusal> {
        let point = |value| DVec2::read(value, &(-FAR..=FAR));
        match value {
            Value::List(items) if (1..=MAX_POINTS).contains(&items.len()) => {
                point(value).map(|point| vec![point]).or_else(|_| items.iter().map(point).collect()).map(Self::Points)
            }
            Value::Table(entries) => match entries.first_key_value().filter(|_| entries.len() == 1) {
                Some((key, value)) => Shape::read(key, value).ok_or_else(Refusal::default)?.map(Self::Shape),
                None => Err(Refusal::default()),
            },
            _ => Err(Refusal::default()),
        }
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
    Route
}

impl Route {
    /// A four-connected route to a point, a [`Shape`] or any other [`Goal`].
    pub fn to(goal: impl Into<Goal>) -> Self {
        Self::default().goal(goal)
    }
}

parameters! {
    RouteSettings for Route, |route| &mut route.values => {
        /// Where it leads.
        live goal(impl Into<Goal>): Goal = Derived("required"), "points", ANY;
        /// Whether ways may go diagonally. They never cut a corner.
        fixed diagonals(bool): bool = Is("false"), "", ANY;
        /// The longest way that is solved, which bounds time and memory; 0 is no bound.
        fixed horizon(f64): f64 = Is("0"), "cells", 0.0..=1e6;
        /// The least time between solves that only moving sand calls for.
        live refresh(f64): f64 = Is("0.5"), "seconds", 0.0..=1e6;
        /// Whether it is kept solved while no flock follows it.
        live resident(bool): bool = Is("true"), "", ANY;
    }
}
