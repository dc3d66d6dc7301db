//! `[terrain]`: the grid of walls, sand and water.

use std::sync::Arc;

use glam::UVec2;

use super::kinds::Kind;
use super::world::WorldSettings;
use crate::error::Diagnostic;
use crate::scene::assets::map_file::Map;
use crate::scene::definition::Scene;
use crate::scene::resolve::limits::{Checked, Limits};
use crate::scene::resolve::resolved::{Resolved, ResolvedTerrain};
use crate::scene::resolve::resolver::Resolver;
use crate::scene::schema::color::Color;
use crate::scene::schema::defaults::default;
use crate::scene::schema::parameter::Fallback::{Derived, Is};
use crate::scene::schema::parameter::{parameters, table};
use crate::scene::schema::setting::ANY;
use crate::scene::schema::shape::{Fill, Legend, Material, Shape};
use crate::scene::schema::table::Table;
use crate::scene::schema::value::Value;

/// The most cells on a side: WebGPU's default limit for a texture.
pub(crate) const MAX_SIDE: u32 = 8192;
/// The most cells in all: a word each fills WebGPU's default binding.
pub(crate) const MAX_CELLS: u64 = 1 << 25;
/// The most cells that a grain falls in one tick.
const MAX_FALL: f64 = 128.0;
/// The default number of cells along the world's longer side.
const DEFAULT_SIDE: f64 = 480.0;
/// The default speed of falling grains, in cells a second.
const DEFAULT_FALL_SPEED: f64 = 120.0;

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
    /// Creates an empty grid of so many columns and rows.
    pub fn new(cells: [u32; 2]) -> Self {
        Self::default().cells(cells)
    }

    /// Adds to the shapes that the terrain starts with.
    #[must_use]
    pub fn paint(self, material: Material, shape: Shape) -> Self {
        self.with_fill("shapes", Fill { material: Some(material), shape, rate: None })
    }

    /// Adds a source that pours about `rate` grains a second into the empty cells of `shape`.
    #[must_use]
    pub fn source(self, material: Material, shape: Shape, rate: f64) -> Self {
        self.with_fill("sources", Fill { material: Some(material), shape, rate: Some(rate) })
    }

    /// Adds a drain that swallows all sand and water in `shape`.
    #[must_use]
    pub fn drain(self, shape: Shape) -> Self {
        self.with_fill("drains", Fill { material: None, shape, rate: None })
    }

    fn with_fill(mut self, key: &'static str, fill: Fill) -> Self {
        if let Value::List(fills) = self.values.entry(key).or_insert(Value::List(Vec::new())) {
            fills.push(fill.write());
        }
        self
    }
}

impl Scene {
    /// Gives the world terrain, or replaces it.
    #[must_use]
    pub fn terrain(self, terrain: Terrain) -> Self {
        self.with_table(Kind::Terrain.table(), terrain.values)
    }
}

parameters! {
    TerrainSettings for Terrain, |terrain| &mut terrain.values => {
        /// A PNG or a Moving AI `.map`: a pixel or a character to a cell.
        fixed file(impl Into<String>): String as File = Is("\"\""), "", ANY;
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
    /// Returns the size of a room in cells, if there are rooms.
    pub(crate) fn room(&self) -> Option<UVec2> {
        Some(self.rooms).filter(|room| room.min_element() >= 2)
    }
}

/// Reads `[terrain]` and its file, and fills in its defaults. A scene with routes, mites, depots or carriers has
/// terrain, if only an empty one.
pub(crate) fn resolve(resolver: &mut Resolver, world: &WorldSettings) -> Result<Option<ResolvedTerrain>, Diagnostic> {
    if !resolver.has_any(&[Kind::Terrain, Kind::Route, Kind::Mites, Kind::Depot, Kind::Carriers]) {
        return Ok(None);
    }
    let table = Kind::Terrain.table();
    let given = resolver.given(&table);
    let mut terrain: TerrainSettings = resolver.read(Kind::Terrain)?;
    let map = if terrain.file.is_empty() {
        None
    } else {
        let map = Map::read(&mut resolver.loader, &terrain.file, &terrain.legend);
        Some(map.map_err(|error| error.about(table.path("file")))?)
    };
    default!(terrain.cells, given, map.as_ref().map_or(world.grid(DEFAULT_SIDE), |map| map.size));
    if let Some(map) = &map
        && map.size != terrain.cells
    {
        let what = format_args!("is {}, but the file has {}; leave it out", terrain.cells, map.size);
        return Err(table.mistake("cells", what));
    }
    let cell_height = world.size.xy.y / f64::from(terrain.cells.y);
    default!(terrain.fall_speed, given, DEFAULT_FALL_SPEED * cell_height);
    default!(terrain.overhead, given, resolver.has_any(&[Kind::Mites, Kind::Ants, Kind::Depot, Kind::Carriers]));
    Ok(Some(ResolvedTerrain { settings: terrain, map: map.map(Arc::new) }))
}

impl Limits for TerrainSettings {
    fn check_fixed(&self, scene: &Resolved, table: &Table) -> Checked {
        scene.check_grid(table, self.cells)?;
        if self.room().is_none() && self.rooms != UVec2::ZERO {
            let what = format_args!("is {}, but a room must be at least 2 cells on a side", self.rooms);
            return Err(table.mistake("rooms", what));
        }
        for (key, fills) in [("shapes", &self.shapes), ("sources", &self.sources), ("drains", &self.drains)] {
            for fill in fills {
                if let Shape::Mask(name) = &fill.shape {
                    scene.check_exists(Kind::Mask, name).map_err(|error| error.about(table.path(key)))?;
                }
                if key == "shapes" && fill.rate.is_some() {
                    return Err(table.mistake(key, "has a `rate`, which is for sources and drains"));
                }
                if key != "shapes" && matches!(fill.material, Some(Material::Empty | Material::Wall)) {
                    return Err(table.mistake(key, "can have only the materials \"sand\" and \"water\""));
                }
            }
        }
        Ok(())
    }

    fn check_live(&self, scene: &Resolved, table: &Table) -> Checked {
        let fastest = MAX_FALL * f64::from(scene.world.tick_rate) * scene.world.size.xy.y / f64::from(self.cells.y);
        if self.fall_speed > fastest {
            let what = format_args!("is {}, above the {fastest} that makes {MAX_FALL} cells a tick", self.fall_speed);
            return Err(table.mistake("fall_speed", what));
        }
        Ok(())
    }

    fn check_can_step(&self, scene: &Resolved, table: &Table) -> Checked {
        self.check_live(scene, table)
    }
}
