//! Ants, mites, tanks and carriers, as a plot traces them.

use glam::{DVec2, UVec2};

use super::MiteMode;
use crate::error::Result;
use crate::raster::srgb;
use crate::scene::Color;
use crate::systems::ants::nest_color;
use crate::systems::depots::cargo_colors;
use crate::world::{Crowd, Traced, World};

fn traced(id: u32, position: DVec2, color: Color) -> Traced {
    Traced { id, position, color, is_new: false }
}

impl World {
    /// For each table of agents, those whose ids are under `ids`.
    pub(in crate::world) async fn trace_colonies(&mut self, ids: u32) -> Result<Vec<Crowd>> {
        let tables = &self.scene.colonies;
        let [ants, mites, tanks, carriers] =
            [tables.ants.len(), tables.mites.len(), tables.tanks.len(), tables.carriers.len()];
        let mut crowds = Vec::new();
        for index in 0..ants {
            crowds.push(self.trace_ants(index, ids).await?);
        }
        for index in 0..mites {
            crowds.push(self.trace_mites(index, ids).await?);
        }
        for index in 0..tanks {
            let tank = self.scene.colonies.tanks[index].clone();
            crowds.push(vec![traced(0, self.tank_async(&tank.name).await?.position, tank.settings.color)]);
        }
        for index in 0..carriers {
            crowds.push(self.trace_carriers(index, ids).await?);
        }
        let torus = self.torus(self.size().into());
        Ok(crowds.into_iter().map(|agents| Crowd { agents, torus, has_any_colors: false }).collect())
    }

    /// The middle of a cell in a grid of `cells` over the world.
    fn middle_of(&self, cell: [u32; 2], cells: UVec2) -> DVec2 {
        (UVec2::from(cell).as_dvec2() + 0.5) / cells.as_dvec2() * self.size()
    }

    async fn trace_ants(&mut self, index: usize, ids: u32) -> Result<Vec<Traced>> {
        let ants = self.ants_async(&self.scene.colonies.ants[index].name.clone()).await?;
        let settings = &self.scene.colonies.ants[index].settings;
        let color = nest_color(&settings.palette);
        let ants = ants.iter().take_while(|ant| ant.id < ids);
        Ok(ants.map(|ant| traced(ant.id, self.middle_of(ant.cell, settings.cells), srgb(color(ant.nest)))).collect())
    }

    async fn trace_mites(&mut self, index: usize, ids: u32) -> Result<Vec<Traced>> {
        let mites = self.mites_async(&self.scene.colonies.mites[index].name.clone()).await?;
        let settings = &self.scene.colonies.mites[index].settings;
        let color = |mode: MiteMode| match mode {
            MiteMode::Wandering => Some(settings.color),
            MiteMode::Hunting => Some(settings.palette[settings.palette.len() / 2]),
            MiteMode::Carrying => Some(settings.courier_color),
            MiteMode::Dead => None,
        };
        let mites = mites.iter().take(ids as usize);
        Ok(mites.filter_map(|mite| Some(traced(mite.id, mite.position, color(mite.mode)?))).collect())
    }

    async fn trace_carriers(&mut self, index: usize, ids: u32) -> Result<Vec<Traced>> {
        let carriers = self.carriers_async(&self.scene.colonies.carriers[index].name.clone()).await?;
        let cells = self.scene.terrain()?.settings.cells;
        let items = self.scene.colonies.items();
        let colors = cargo_colors(&self.scene);
        let color = |cargo: &Option<(String, u32)>| {
            let item = cargo.as_ref().and_then(|(name, _)| items.iter().position(|item| item == name));
            srgb(colors[item.unwrap_or(colors.len() - 1)])
        };
        let carriers = carriers.iter().zip(0..ids);
        Ok(carriers
            .map(|(carrier, id)| traced(id, self.middle_of(carrier.cell, cells), color(&carrier.cargo)))
            .collect())
    }
}
