//! Changing and reading depots and carriers.

use glam::DVec2;

use super::column_and_row;
use crate::error::Result;
use crate::gpu::block_on;
use crate::scene::{Facing, Kind, Slots};
use crate::systems::depots::{Change, DepotSystem};
use crate::world::World;

/// One depot.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DepotState {
    /// The column and row of the depot's top left cell.
    pub corner: [u32; 2],
    /// The columns and rows that the depot covers, as it faces now.
    pub size: [u32; 2],
    /// The side that the depot's givers work on.
    pub facing: Facing,
    /// The items in each slot.
    pub counts: Vec<u32>,
    /// The slots that are blocked, from 0.
    pub blocked: Vec<u32>,
    /// How many depots are within this depot's reach, up to 32.
    pub links: u32,
}

/// One carrier.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CarrierState {
    /// The column and row that the carrier is in.
    pub cell: [u32; 2],
    /// The stop that the carrier makes for or waits at, from 0.
    pub stop: u32,
    /// The name of the item that the carrier holds, and how many; `None` if it is empty.
    pub cargo: Option<(String, u32)>,
}

impl World {
    /// Carries out a command on the depot at `point`. In a world without depots it does nothing.
    pub(in crate::world) async fn change_depot(&mut self, point: [f64; 2], change: Change) -> Result<()> {
        let Some((system, _)) = self.systems.colonies.get_mut::<DepotSystem>(0) else { return Ok(()) };
        system.apply_change(&mut self.backend, &self.scene, DVec2::from(point), change).await
    }

    /// Returns the names of the kinds of depot, in order.
    pub fn depot_names(&self) -> Vec<String> {
        self.scene.names(Kind::Depot).into_iter().cloned().collect()
    }

    /// Returns the depots of one kind that stand now. Those that the scene placed keep their order.
    pub fn depots(&mut self, name: &str) -> Result<Vec<DepotState>> {
        block_on(self.depots_async(name))
    }

    /// The async form of [`depots`](Self::depots).
    pub async fn depots_async(&mut self, name: &str) -> Result<Vec<DepotState>> {
        let kind = self.scene.index(Kind::Depot, name)?;
        self.finish_preroll().await?;
        let Some((system, _)) = self.systems.colonies.get::<DepotSystem>(0) else { return Ok(Vec::new()) };
        let slots = system.slots.read(&mut self.backend).await?;
        let blueprint = &system.host_blueprints[kind];
        let placed = system.host_depots.iter().filter(|depot| depot.blueprint as usize == kind && depot.is_placed());
        let states = placed.map(|depot| DepotState {
            corner: column_and_row(depot.corner),
            size: column_and_row(depot.size),
            facing: [Facing::Right, Facing::Down, Facing::Left, Facing::Up][depot.facing as usize],
            counts: slots[depot.slot_range(blueprint)].iter().map(|slot| slot.count).collect(),
            blocked: Slots(depot.blocked).list(),
            links: (depot.links_ahead | depot.links_behind).count_ones(),
        });
        Ok(states.collect())
    }

    /// Returns the carriers of one `[carriers.NAME]` table.
    pub fn carriers(&mut self, name: &str) -> Result<Vec<CarrierState>> {
        block_on(self.carriers_async(name))
    }

    /// The async form of [`carriers`](Self::carriers).
    pub async fn carriers_async(&mut self, name: &str) -> Result<Vec<CarrierState>> {
        let table = self.scene.index(Kind::Carriers, name)?;
        self.finish_preroll().await?;
        let Some((system, _)) = self.systems.colonies.get::<DepotSystem>(0) else { return Ok(Vec::new()) };
        // All tables share one array of carriers and one of stops, in which each follows the table before.
        let tables = &self.scene.colonies.carriers;
        let first_id: usize = tables[..table].iter().map(|earlier| earlier.settings.count as usize).sum();
        let first_stop: usize = tables[..table].iter().map(|earlier| earlier.settings.stops.len()).sum();
        let ids = first_id..first_id + tables[table].settings.count as usize;
        let carriers = system.carriers.read_range(&mut self.backend, ids).await?;
        let items = self.scene.colonies.items();
        let states = carriers.iter().map(|carrier| CarrierState {
            cell: column_and_row(carrier.cell),
            stop: carrier.stop.saturating_sub(first_stop as u32),
            cargo: match items.get(carrier.item as usize) {
                Some(&item) if carrier.held > 0 => Some((item.into(), carrier.held)),
                _ => None,
            },
        });
        Ok(states.collect())
    }
}
