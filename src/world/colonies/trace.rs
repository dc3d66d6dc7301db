//! The positions and colours of ants, mites, tanks and carriers, for plots of their paths.

use glam::{DVec2, UVec2};

use super::MiteMode;
use crate::error::Result;
use crate::raster::srgb;
use crate::scene::Color;
use crate::systems::ants::nest_color;
use crate::systems::depots::cargo_colors;
use crate::world::{Crowd, Traced, World};

/// Returns an agent of a colony for a plot. None of these is ever marked as new.
fn traced(id: u32, position: DVec2, color: Color) -> Traced {
    Traced { id, position, color, width: None, is_new: false }
}

impl World {
    /// Returns a crowd for each table of ants, mites, tanks and carriers, with the agents whose ids are under
    /// `id_limit`. A tank is always included.
    pub(in crate::world) async fn trace_colonies(&mut self, id_limit: u32) -> Result<Vec<Crowd>> {
        let mut crowds = Vec::new();
        for index in 0..self.scene.colonies.ants.len() {
            crowds.push(self.trace_ants(index, id_limit).await?);
        }
        for index in 0..self.scene.colonies.mites.len() {
            crowds.push(self.trace_mites(index, id_limit).await?);
        }
        for index in 0..self.scene.colonies.tanks.len() {
            let tank = self.scene.colonies.tanks[index].clone();
            let position = self.tank_async(&tank.name).await?.position;
            crowds.push(vec![traced(0, position, tank.settings.color)]);
        }
        for index in 0..self.scene.colonies.carriers.len() {
            crowds.push(self.trace_carriers(index, id_limit).await?);
        }
        let torus = self.torus(self.size().into());
        Ok(crowds.into_iter().map(|agents| Crowd { agents, torus, window: None, has_any_colors: false }).collect())
    }

    /// Returns the middle of a cell in points, given the columns and rows of `cells` that cover the world.
    fn middle_of(&self, cell: [u32; 2], cells: UVec2) -> DVec2 {
        (UVec2::from(cell).as_dvec2() + 0.5) / cells.as_dvec2() * self.size()
    }

    async fn trace_ants(&mut self, index: usize, id_limit: u32) -> Result<Vec<Traced>> {
        let name = self.scene.colonies.ants[index].name.clone();
        let ants = self.ants_async(&name).await?;
        let settings = &self.scene.colonies.ants[index].settings;
        let color = nest_color(&settings.palette);
        let ants = ants.iter().take_while(|ant| ant.id < id_limit);
        Ok(ants.map(|ant| traced(ant.id, self.middle_of(ant.cell, settings.cells), srgb(color(ant.nest)))).collect())
    }

    async fn trace_mites(&mut self, index: usize, id_limit: u32) -> Result<Vec<Traced>> {
        let name = self.scene.colonies.mites[index].name.clone();
        let mites = self.mites_async(&name).await?;
        let settings = &self.scene.colonies.mites[index].settings;
        let color = |mode: MiteMode| match mode {
            MiteMode::Wandering => Some(settings.color),
            MiteMode::Hunting => Some(settings.palette[settings.palette.len() / 2]),
            MiteMode::Carrying => Some(settings.courier_color),
            MiteMode::Dead => None,
        };
        let mites = mites.iter().take(id_limit as usize);
        Ok(mites.filter_map(|mite| Some(traced(mite.id, mite.position, color(mite.mode)?))).collect())
    }

    async fn trace_carriers(&mut self, index: usize, id_limit: u32) -> Result<Vec<Traced>> {
        let name = self.scene.colonies.carriers[index].name.clone();
        let carriers = self.carriers_async(&name).await?;
        let cells = self.scene.terrain()?.settings.cells;
        let items = self.scene.colonies.items();
        let colors = cargo_colors(&self.scene);
        let color = |cargo: &Option<(String, u32)>| {
            let item = cargo.as_ref().and_then(|(name, _)| items.iter().position(|item| item == name));
            // The last colour is an empty carrier's.
            srgb(colors[item.unwrap_or(colors.len() - 1)])
        };
        let carriers = carriers.iter().zip(0..id_limit);
        Ok(carriers
            .map(|(carrier, id)| traced(id, self.middle_of(carrier.cell, cells), color(&carrier.cargo)))
            .collect())
    }
}
