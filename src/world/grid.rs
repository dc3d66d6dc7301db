//! Reading the terrain, the routes and scent.

use super::running::World;
use crate::error::{Diagnostic, Result};
use crate::gpu::block_on;
use crate::land::{FULL_SCENT, material_of};
use crate::scene::{Kind, Material};

/// A value for each cell of a grid over the world.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid<T> {
    size: [u32; 2],
    cells: Vec<T>,
}

impl<T: Copy> Grid<T> {
    pub(super) fn new(size: glam::UVec2, cells: Vec<T>) -> Self {
        Self { size: size.into(), cells }
    }

    /// The number of columns and of rows.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Every cell, row by row from the top left.
    pub fn cells(&self) -> &[T] {
        &self.cells
    }

    /// Returns one cell, or `None` outside the grid.
    pub fn get(&self, column: u32, row: u32) -> Option<T> {
        let [columns, rows] = self.size;
        (column < columns && row < rows).then(|| self.cells[(row * columns + column) as usize])
    }
}

impl World {
    /// Whether the scene has terrain.
    pub fn has_terrain(&self) -> bool {
        self.systems.terrain.is_some()
    }

    /// Returns what each cell of the terrain holds.
    pub fn terrain(&mut self) -> Result<Grid<Material>> {
        block_on(self.terrain_async())
    }

    /// The async form of [`terrain`](Self::terrain).
    pub async fn terrain_async(&mut self) -> Result<Grid<Material>> {
        const MATERIALS: [Material; 4] = [Material::Empty, Material::Wall, Material::Sand, Material::Water];
        let size = self.scene.terrain()?.settings.cells;
        self.finish_preroll().await?;
        let terrain = self.systems.terrain.as_ref().expect("the scene has terrain");
        let cells = terrain.read_cells(&mut self.backend).await?;
        Ok(Grid::new(size, cells.into_iter().map(|cell| MATERIALS[usize::from(material_of(cell))]).collect()))
    }

    /// The names of the routes that have a field now, in order: those that are resident or followed.
    pub fn route_names(&self) -> Vec<String> {
        let state = &self.systems.routes.state;
        let live = self.scene.routes.iter().enumerate().filter(|(index, _)| state.slot(*index).is_some());
        live.map(|(_, route)| route.name.clone()).collect()
    }

    /// Returns each cell's distance to the route's goal as last solved, in cells; `None` where there is no way.
    pub fn route(&mut self, name: &str) -> Result<Grid<Option<f64>>> {
        block_on(self.route_async(name))
    }

    /// The async form of [`route`](Self::route).
    pub async fn route_async(&mut self, name: &str) -> Result<Grid<Option<f64>>> {
        let route = self.scene.index(Kind::Route, name)?;
        self.finish_preroll().await?;
        let routes = &self.systems.routes;
        let Some(slot) = routes.state.slot(route) else {
            let refusal = Diagnostic::new(format!("the route `{name}` has no field"));
            return Err(refusal.with_help("make it `resident`, or have a flock follow it").into());
        };
        let field = routes.read_field(&mut self.backend, slot).await?;
        let layout = routes.state.table.layout;
        Ok(Grid::new(layout.grid.as_uvec2(), layout.unpack(&field)))
    }

    /// The names of the layers of scent, in order.
    pub fn scent_names(&self) -> Vec<String> {
        self.scene.scents.iter().map(|scent| scent.name.clone()).collect()
    }

    /// Returns the amount in each cell of a layer of scent.
    pub fn scent(&mut self, name: &str) -> Result<Grid<f64>> {
        block_on(self.scent_async(name))
    }

    /// The async form of [`scent`](Self::scent).
    pub async fn scent_async(&mut self, name: &str) -> Result<Grid<f64>> {
        let layer = self.scene.index(Kind::Scent, name)?;
        self.finish_preroll().await?;
        let (systems, mut context) = self.split();
        let amounts = systems.scents.read(&mut context, layer).await?;
        let shares = amounts.into_iter().map(|amount| f64::from(amount) / f64::from(FULL_SCENT));
        Ok(Grid::new(self.scene.scents[layer].settings.cells, shares.collect()))
    }
}
