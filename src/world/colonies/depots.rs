//! Stepping, changing and reading depots and carriers.

use glam::DVec2;

use super::{ColonyInstance, pair_of};
use crate::colony::NOWHERE;
use crate::error::Result;
use crate::scene::{Facing, Kind, Slots};
use crate::systems::depots::Change;
use crate::world::World;
use crate::world::stats::{ColonyStats, ItemStats};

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
    pub(super) fn step_depots(&mut self, walls_may_have_changed: bool) -> Result<()> {
        let Some(ColonyInstance { routes, colony: depots, .. }) = &mut self.colonies.depots else { return Ok(()) };
        if walls_may_have_changed {
            routes.update(&mut self.backend, &depots.residents(), &mut [], true)?;
        }
        let (mut link, cells) = self.backend.site();
        if self.colonies.planned_at.replace(self.revision) != Some(self.revision) {
            depots.refresh(&mut link, &self.scene)?;
        }
        depots.step(&mut link, &self.scene, self.clock, &routes.ground(cells));
        Ok(())
    }

    pub(super) fn change_depot(&mut self, point: [f64; 2], change: Change) -> Result<()> {
        let Some(depots) = &mut self.colonies.depots else { return Ok(()) };
        depots.colony.change(&mut self.backend.stream(), &self.scene, DVec2::from(point), change)
    }

    /// The names of the kinds of depot, in order.
    pub fn depot_names(&self) -> Vec<String> {
        self.scene.names(Kind::Depot).into_iter().cloned().collect()
    }

    /// The depots of one kind that stand now. Those that the scene placed keep their order.
    pub fn depots(&mut self, name: &str) -> Result<Vec<DepotState>> {
        let blueprint = self.scene.index(Kind::Depot, name)?;
        self.step(0)?;
        let Some(depots) = self.colonies.depots.as_ref().map(|depots| &depots.colony) else { return Ok(Vec::new()) };
        let (slots, count) = (depots.slots.read(&mut self.backend.stream())?, depots.plans[blueprint].slots as usize);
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
        let line = self.scene.index(Kind::Carriers, name)?;
        self.step(0)?;
        let Some(depots) = self.colonies.depots.as_ref().map(|depots| &depots.colony) else { return Ok(Vec::new()) };
        let (lines, items) = (&self.scene.colonies.carriers, self.scene.colonies.items());
        let (first, stops) = lines[..line].iter().fold((0, 0), |(first, stops), line| {
            (first + line.settings.count as usize, stops + line.settings.stops.len())
        });
        let carriers = depots
            .carriers
            .read_range(&mut self.backend.stream(), first..first + lines[line].settings.count as usize)?;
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

    pub(super) fn count_goods(&mut self, stats: &mut ColonyStats) -> Result<()> {
        let Some(depots) = self.colonies.depots.as_ref().map(|depots| &depots.colony) else { return Ok(()) };
        stats.depots = depots.buildings.iter().filter(|depot| depot.corner != NOWHERE).count() as u32;
        stats.carriers = depots.layout.carriers;
        for (item, [stored, moving, made, used, scrapped]) in
            self.scene.colonies.items().into_iter().zip(depots.ledger(&mut self.backend.stream())?)
        {
            stats.items.insert(item.into(), ItemStats { stored, moving, made, used, scrapped });
        }
        Ok(())
    }
}
