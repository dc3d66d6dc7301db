//! Changing and reading depots and carriers.

use glam::DVec2;

use super::pair_of;
use crate::colony::NOWHERE;
use crate::error::Result;
use crate::gpu::block_on;
use crate::scene::{Facing, Kind, Slots};
use crate::systems::depots::{Change, DepotSystem};
use crate::world::World;

/// One depot.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DepotState {
    /// The column and row of its top left cell.
    pub corner: [u32; 2],
    /// Its columns and rows, as it stands.
    pub size: [u32; 2],
    /// The side that its givers work on.
    pub facing: Facing,
    /// The items in each slot.
    pub counts: Vec<u32>,
    /// The slots that are blocked.
    pub blocked: Vec<u32>,
    /// How many depots are within its reach.
    pub links: u32,
}

/// One carrier.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CarrierState {
    /// The column and row that it is in.
    pub cell: [u32; 2],
    /// The stop that it makes for or waits at, from 0.
    pub stop: u32,
    /// What it holds, and how many.
    pub cargo: Option<(String, u32)>,
}

impl World {
    pub(in crate::world) async fn change_depot(&mut self, point: [f64; 2], change: Change) -> Result<()> {
        let Some((depots, _)) = self.systems.colonies.get_mut::<DepotSystem>(0) else { return Ok(()) };
        depots.change(&mut self.backend, &self.scene, DVec2::from(point), change).await
    }

    /// The names of the kinds of depot, in order.
    pub fn depot_names(&self) -> Vec<String> {
        self.scene.names(Kind::Depot).into_iter().cloned().collect()
    }

    /// The depots of one kind that stand now. Those that the scene placed keep their order.
    pub fn depots(&mut self, name: &str) -> Result<Vec<DepotState>> {
        block_on(self.depots_async(name))
    }

    /// The async form of [`depots`](Self::depots).
    pub async fn depots_async(&mut self, name: &str) -> Result<Vec<DepotState>> {
        let blueprint = self.scene.index(Kind::Depot, name)?;
        self.finish_preroll().await?;
        let Some((depots, _)) = self.systems.colonies.get::<DepotSystem>(0) else { return Ok(Vec::new()) };
        let slots = depots.slots.read(&mut self.backend).await?;
        let count = depots.plans[blueprint].slots as usize;
        let standing =
            depots.buildings.iter().filter(|depot| depot.blueprint as usize == blueprint && depot.corner != NOWHERE);
        let states = standing.map(|depot| DepotState {
            corner: pair_of(depot.corner),
            size: pair_of(depot.size),
            facing: [Facing::Right, Facing::Down, Facing::Left, Facing::Up][depot.facing as usize],
            counts: slots[depot.first_slot as usize..][..count].iter().map(|slot| slot.count).collect(),
            blocked: Slots(depot.blocked).list(),
            links: (depot.ahead | depot.behind).count_ones(),
        });
        Ok(states.collect())
    }

    /// The carriers of one table.
    pub fn carriers(&mut self, name: &str) -> Result<Vec<CarrierState>> {
        block_on(self.carriers_async(name))
    }

    /// The async form of [`carriers`](Self::carriers).
    pub async fn carriers_async(&mut self, name: &str) -> Result<Vec<CarrierState>> {
        let line = self.scene.index(Kind::Carriers, name)?;
        self.finish_preroll().await?;
        let Some((depots, _)) = self.systems.colonies.get::<DepotSystem>(0) else { return Ok(Vec::new()) };
        let lines = &self.scene.colonies.carriers;
        let first: usize = lines[..line].iter().map(|earlier| earlier.settings.count as usize).sum();
        let stops: usize = lines[..line].iter().map(|earlier| earlier.settings.stops.len()).sum();
        let ids = first..first + lines[line].settings.count as usize;
        let carriers = depots.carriers.read_range(&mut self.backend, ids).await?;
        let items = self.scene.colonies.items();
        let states = carriers.iter().map(|carrier| CarrierState {
            cell: pair_of(carrier.cell),
            stop: carrier.stop.saturating_sub(stops as u32),
            cargo: items
                .get(carrier.item as usize)
                .filter(|_| carrier.held > 0)
                .map(|&item| (item.into(), carrier.held)),
        });
        Ok(states.collect())
    }
}
