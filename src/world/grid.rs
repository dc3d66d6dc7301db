//! Reading the terrain, the routes and scent.

use super::running::World;
use crate::error::{Diagnostic, Result};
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

    /// Columns and rows.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Row by row, from the top left.
    pub fn cells(&self) -> &[T] {
        &self.cells
    }

    /// One cell; `None` outside the grid.
    pub fn get(&self, column: u32, row: u32) -> Option<T> {
        (column < self.size[0] && row < self.size[1]).then(|| self.cells[(row * self.size[0] + column) as usize])
    }
}

impl World {
    /// Whether the scene has terrain.
    pub fn has_terrain(&self) -> bool {
        self.terrain.is_some()
    }

    /// What each cell holds.
    pub fn terrain(&mut self) -> Result<Grid<Material>> {
        let size = self.scene.terrain()?.settings.cells.into();
        self.step(0)?;
        let material = |cell: u8| {
            [Material::Empty, Material::Wall, Material::Sand, Material::Water][usize::from(material_of(cell))]
        };
        Ok(Grid { size, cells: self.backend.cells()?.into_iter().map(material).collect() })
    }

    /// The names of the routes that have a field now, in order: those that are resident or followed.
    pub fn route_names(&self) -> Vec<String> {
        let live = self.scene.routes.iter().enumerate().filter(|(index, _)| self.routes.slot(*index).is_some());
        live.map(|(_, route)| route.name.clone()).collect()
    }

    /// Each cell's distance to the route's goal as last solved, in cells; `None` where there is no way.
    pub fn route(&mut self, name: &str) -> Result<Grid<Option<f64>>> {
        let (route, layout) = (self.scene.index(Kind::Route, name)?, self.routes.table.layout);
        self.step(0)?;
        let unwanted = || {
            Diagnostic::new(format!("the route `{name}` has no field"))
                .with_help("make it `resident`, or have a flock follow it")
        };
        let field = self.backend.field(self.routes.slot(route).ok_or_else(unwanted)?)?;
        Ok(Grid { size: layout.grid.as_uvec2().into(), cells: layout.unpack(&field) })
    }

    /// The names of the layers of scent, in order.
    pub fn scent_names(&self) -> Vec<String> {
        self.scene.scents.iter().map(|scent| scent.name.clone()).collect()
    }

    /// The amount in each cell of a layer of scent.
    pub fn scent(&mut self, name: &str) -> Result<Grid<f64>> {
        let index = self.scene.index(Kind::Scent, name)?;
        self.step(0)?;
        let size = self.scene.scents[index].settings.cells;
        let amounts =
            self.backend.scent(index, size)?.into_iter().map(|amount| f64::from(amount) / f64::from(FULL_SCENT));
        Ok(Grid::new(size, amounts.collect()))
    }

    /// The first cell of a scent, the terrain or a route that differs from `other`'s, in words.
    pub(super) fn grid_difference(&mut self, other: &mut World) -> Result<Option<String>> {
        fn first<T: PartialEq + std::fmt::Debug>(what: &str, width: u32, ours: &[T], theirs: &[T]) -> Option<String> {
            let (index, (ours, theirs)) =
                (0u32..).zip(ours.iter().zip(theirs)).find(|(_, (ours, theirs))| ours != theirs)?;
            Some(format!("{what}, cell ({}, {}): {ours:?}, against {theirs:?}", index % width, index / width))
        }
        for name in self.scent_names().into_iter().filter(|name| other.scent_names().contains(name)).collect::<Vec<_>>()
        {
            let (ours, theirs) = (self.scent(&name)?, other.scent(&name)?);
            if let found @ Some(_) = first(&format!("scent `{name}`"), ours.size[0], ours.cells(), theirs.cells()) {
                return Ok(found);
            }
        }
        let Some(size) = self.terrain.as_ref().map(|terrain| terrain.size) else { return Ok(None) };
        let mut found = first("the terrain", size.x, &self.backend.cells()?, &other.backend.cells()?);
        found = found.or(first(
            "the currents",
            crate::land::currents_size(size).x,
            &self.backend.currents()?,
            &other.backend.currents()?,
        ));
        for name in self.route_names().into_iter().filter(|name| other.route_names().contains(name)).collect::<Vec<_>>()
        {
            found = found.or(first(
                &format!("route `{name}`"),
                size.x,
                self.route(&name)?.cells(),
                other.route(&name)?.cells(),
            ));
        }
        Ok(found)
    }
}
