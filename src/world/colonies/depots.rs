//! Stepping, changing and reading depots and carriers.

use glam::DVec2;

use super::{Settlement, pair_of};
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
    pub(super) fn step_depots(&mut self, survey: bool) -> Result<()> {
        let Some(Settlement { ways, colony: works, .. }) = &mut self.colonies.works else { return Ok(()) };
        if survey {
            ways.serve(&mut self.backend, &works.residents(), &mut [], true)?;
        }
        let (mut link, cells) = self.backend.site();
        if self.colonies.planned_at.replace(self.revision) != Some(self.revision) {
            works.refresh(&mut link, &self.scene)?;
        }
        works.step(&mut link, &self.scene, self.clock, &ways.ground(cells));
        Ok(())
    }

    pub(super) fn change_depot(&mut self, point: [f64; 2], change: Change) -> Result<()> {
        let Some(works) = &mut self.colonies.works else { return Ok(()) };
        works.colony.change(&mut self.backend.stream(), &self.scene, DVec2::from(point), change)
    }

    /// The names of the kinds of depot, in order.
    pub fn depot_names(&self) -> Vec<String> {
        self.scene.names(Kind::Depot).into_iter().cloned().collect()
    }

    /// The depots of one kind that stand now. Those that the scene placed keep their order.
    pub fn depots(&mut self, name: &str) -> Result<Vec<DepotState>> {
        let blueprint = self.scene.index(Kind::Depot, name)?;
        self.step(0)?;
        let Some(works) = self.colonies.works.as_ref().map(|works| &works.colony) else { return Ok(Vec::new()) };
        let (slots, count) = (works.slots.read(&mut self.backend.stream())?, works.plans[blueprint].slots as usize);
        let standing =
            works.buildings.iter().filter(|depot| depot.blueprint as usize == blueprint && depot.corner != NOWHERE);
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
        let Some(works) = self.colonies.works.as_ref().map(|works| &works.colony) else { return Ok(Vec::new()) };
        let (lines, items) = (&self.scene.colonies.carriers, self.scene.colonies.items());
        let (first, stops) = lines[..line].iter().fold((0, 0), |(first, stops), line| {
            (first + line.settings.count as usize, stops + line.settings.stops.len())
        });
        let carriers = works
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
        let Some(works) = self.colonies.works.as_ref().map(|works| &works.colony) else { return Ok(()) };
        stats.depots = works.buildings.iter().filter(|depot| depot.corner != NOWHERE).count() as u32;
        stats.carriers = works.shape.carriers;
        for (item, [stored, moving, made, used, scrapped]) in
            self.scene.colonies.items().into_iter().zip(works.ledger(&mut self.backend.stream())?)
        {
            stats.items.insert(item.into(), ItemStats { stored, moving, made, used, scrapped });
        }
        Ok(())
    }
}
