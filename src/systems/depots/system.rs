//! All of a scene's depots and carriers: their arrays, how they start, and their state as a whole.

use super::carrier::{Carrier, LENGTHS};
use super::cpu::Scratch;
use super::depot::{Building, Slot};
use super::gpu::Passes;
use super::layout::build_owner_map;
use super::plan::{Blueprint, DepotParams, GIVES, StopParams, blueprints, halts};
use super::snatcher::Snatcher;
use crate::colony::{Array, Claims, Colony, Ground, GroundBindings, Link, NOWHERE, Part, STAY, unpack};
use crate::error::Result;
use crate::record::{Reader, ensure_valid};
use crate::scene::Resolved;

pub(crate) struct DepotSystem {
    pub layout: DepotParams,
    /// What the host decides, as it keeps it and as the device reads it.
    pub buildings: Vec<Building>,
    pub(super) depots: Array<Building>,
    pub plans: Vec<Blueprint>,
    pub(super) blueprints: Array<Blueprint>,
    pub stops: Vec<StopParams>,
    pub(super) halts: Array<StopParams>,
    /// For each cell.
    pub(super) owners: Array<u32>,
    pub slots: Array<Slot>,
    pub(super) snatchers: Array<Snatcher>,
    pub carriers: Array<Carrier>,
    /// For each item, how many were in depots that have been demolished.
    pub(super) scrapped: Vec<u64>,
    pub(super) scratch: Scratch,
    passes: Option<Passes>,
}

impl DepotSystem {
    /// The sizes of its larger arrays.
    pub(crate) fn bytes(params: &DepotParams, on_gpu: bool) -> Vec<u64> {
        let pools = [
            (64, params.depots),
            (32, params.slots),
            (28, params.snatchers),
            (40, params.carriers),
            (4, params.board.area()),
        ];
        let own = pools.into_iter().map(|(each, count)| each * u64::from(count));
        own.chain(Claims::bytes(params.bidders()).into_iter().filter(|_| on_gpu)).collect()
    }

    /// The scene must have passed [`check_sites`](Self::check_sites).
    pub(crate) fn new(link: &mut Link, scene: &Resolved, bindings: Option<&GroundBindings>) -> Result<Self> {
        let (layout, plans) = (DepotParams::new(scene, 0), blueprints(scene));
        let (stops, per_point) = (halts(scene, &layout.board), layout.board.table.grid.as_dvec2() / scene.world.size);
        let (mut depots, mut slots, mut snatchers, mut carriers, mut stop) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new(), 0);
        for (settings, blueprint) in scene.colonies.depots.iter().map(|depot| &depot.settings).zip(0..) {
            let arms = settings.snatchers();
            for at in (0..settings.capacity as usize).map(|index| settings.at.0.get(index)) {
                let unplaced =
                    Building { corner: NOWHERE, blueprint, first_slot: slots.len() as u32, ..Building::default() };
                let placed = |at| {
                    Building { blocked: settings.blocked.0, ..unplaced }.placed(
                        &layout.board,
                        settings,
                        at * per_point,
                        settings.facing as u32,
                    )
                };
                let arm = |&(slot, gives): &(u32, bool)| Snatcher {
                    depot: depots.len() as u32,
                    slot,
                    gives: gives.into(),
                    aim: NOWHERE,
                    ..Snatcher::default()
                };
                snatchers.extend(arms.iter().map(arm));
                slots.extend(
                    (0..plans[blueprint as usize].slots)
                        .map(|_| Slot { count: at.map_or(0, |_| settings.stock), ..Slot::default() }),
                );
                depots.push(at.copied().map_or(unplaced, placed));
            }
        }
        for line in scene.colonies.carriers.iter().map(|line| &line.settings) {
            let carrier = Carrier {
                cell: stops[stop].cell,
                bearing: STAY,
                stop: stop as u32,
                calling: NOWHERE,
                ..Carrier::default()
            };
            carriers.extend(std::iter::repeat_n(carrier, line.count as usize));
            stop += line.stops.len();
        }
        let mut system = Self {
            layout,
            buildings: Vec::new(),
            depots: Array::new(link, "depots", depots.len()),
            blueprints: Array::holding(link, "blueprints", &plans)?,
            plans,
            halts: Array::holding(link, "halts", &stops)?,
            stops,
            owners: Array::new(link, "owners", layout.board.area() as usize),
            slots: Array::holding(link, "slots", &slots)?,
            snatchers: Array::holding(link, "snatchers", &snatchers)?,
            carriers: Array::holding(link, "carriers", &carriers)?,
            scrapped: vec![0; scene.colonies.items().len()],
            scratch: Scratch::default(),
            passes: None,
        };
        system.passes =
            link.as_ref().zip(bindings).map(|(stream, ground)| Passes::new(stream, &system, ground)).transpose()?;
        system.lay_out(link, depots)?;
        Ok(system)
    }

    /// Takes up the scene's live values.
    pub(crate) fn refresh(&mut self, link: &mut Link, scene: &Resolved) -> Result<()> {
        (self.plans, self.stops) = (blueprints(scene), halts(scene, &self.layout.board));
        self.blueprints.write(link, 0, &self.plans)?;
        self.halts.write(link, 0, &self.stops)
    }

    /// The cells that need a field.
    pub(crate) fn residents(&self) -> Vec<u32> {
        self.stops.iter().map(|stop| stop.cell).collect()
    }

    pub(crate) fn step(&mut self, link: &mut Link, scene: &Resolved, clock: u64, ground: &Ground) {
        let params = self.layout.at(scene, clock);
        match self.passes.as_ref().zip(link.as_mut()) {
            Some((passes, stream)) => passes.step(stream, &params),
            None => self.step_on_cpu(&params, ground),
        }
    }

    /// For each item: how many are in slots and in hands, and how many have been made, used and scrapped.
    pub(crate) fn ledger(&self, link: &mut Link) -> Result<Vec<[u64; 5]>> {
        let (mut ledger, slots): (Vec<_>, _) =
            (self.scrapped.iter().map(|&scrapped| [0, 0, 0, 0, scrapped]).collect(), self.slots.read(link)?);
        for depot in &self.buildings {
            let blueprint = &self.plans[depot.blueprint as usize];
            for (bin, slot) in
                blueprint.bins[..blueprint.slots as usize].iter().zip(&slots[depot.first_slot as usize..])
            {
                let (row, column) = (&mut ledger[bin.x as usize], if bin.w == GIVES { 2 } else { 3 });
                (row[0], row[column]) = (row[0] + u64::from(slot.count), row[column].wrapping_add(slot.worked()));
            }
        }
        for snatcher in self.snatchers.read(link)?.iter() {
            let blueprint = &self.plans[self.buildings[snatcher.depot as usize].blueprint as usize];
            ledger[blueprint.bins[snatcher.slot as usize].x as usize][1] += u64::from(snatcher.held);
        }
        self.carriers
            .read(link)?
            .iter()
            .filter(|carrier| carrier.held > 0)
            .for_each(|carrier| ledger[carrier.item as usize][1] += u64::from(carrier.held));
        Ok(ledger)
    }

    fn is_sound(&self, depots: &[Building], slots: &[Slot], carriers: &[Carrier]) -> bool {
        let stands = |(new, old): (&Building, &Building)| {
            let (bins, own) = (self.plans[old.blueprint as usize], &slots[old.first_slot as usize..]);
            (new.blueprint, new.first_slot) == (old.blueprint, old.first_slot)
                && new.facing < 4
                && (new.corner == NOWHERE
                    || (1..=8).contains(&unpack(new.size).min_element()) && unpack(new.size).max_element() <= 8)
                && bins.bins[..bins.slots as usize]
                    .iter()
                    .zip(own)
                    .all(|(bin, slot)| slot.count <= bin.y && slot.progress < u32::MAX)
        };
        let drives = |carrier: &Carrier| {
            self.layout.board.holds(unpack(carrier.cell))
                && carrier.bearing < 2 * STAY
                && carrier.progress < LENGTHS[1]
                && carrier.stride.as_i64vec2().abs().max_element() <= 512
                && (carrier.item as usize) < self.scrapped.len().max(1)
                && self.stops.get(carrier.stop as usize).is_some_and(|stop| carrier.held <= stop.room)
        };
        let waits =
            |slot: &Slot| slot.turn.max_element() < self.layout.bidders().max(1) && slot.served == glam::UVec2::ZERO;
        depots.iter().zip(&self.buildings).all(stands) && carriers.iter().all(drives) && slots.iter().all(waits)
    }
}

impl Colony for DepotSystem {
    fn save(&self, link: &mut Link) -> Result<Vec<Part>> {
        Ok(vec![
            Part::new("depot", &self.buildings),
            Part::new("slot", &self.slots.read(link)?),
            Part::new("snatcher", &self.snatchers.read(link)?),
            Part::new("carrier", &self.carriers.read(link)?),
            Part::new("scrap of item", &self.scrapped),
        ])
    }

    fn bindings(&self) -> Vec<(&'static str, &wgpu::Buffer)> {
        let plans = [self.depots.binding(), self.blueprints.binding(), self.halts.binding(), self.owners.binding()];
        plans
            .into_iter()
            .chain([self.slots.binding(), self.snatchers.binding(), self.carriers.binding()])
            .flatten()
            .collect()
    }
}

/// The state of depots and carriers from a checkpoint, known to be sound.
pub(crate) struct SavedDepots {
    depots: Vec<Building>,
    slots: Vec<Slot>,
    snatchers: Vec<Snatcher>,
    carriers: Vec<Carrier>,
    scrapped: Vec<u64>,
}

impl DepotSystem {
    pub(crate) fn decode(&self, link: &mut Link, from: &mut Reader) -> Result<SavedDepots> {
        let mut saved = SavedDepots {
            depots: self.depots.listed(from)?,
            slots: self.slots.listed(from)?,
            snatchers: self.snatchers.listed(from)?,
            carriers: self.carriers.listed(from)?,
            scrapped: from.words()?,
        };
        let same_arm = |(new, old): (&Snatcher, &Snatcher)| {
            (new.depot, new.slot, new.gives) == (old.depot, old.slot, old.gives) && new.link < 32 && new.held < 256
        };
        ensure_valid(self.is_sound(&saved.depots, &saved.slots, &saved.carriers))?;
        ensure_valid(saved.snatchers.iter().zip(self.snatchers.read(link)?.iter()).all(same_arm))?;
        ensure_valid(
            saved.scrapped.len() == self.scrapped.len() && saved.scrapped.iter().all(|&count| count < 1 << 62),
        )?;
        ensure_valid(build_owner_map(&self.layout.board, &self.plans, &mut saved.depots).is_some())?;
        Ok(saved)
    }

    pub(crate) fn restore(&mut self, link: &mut Link, saved: SavedDepots) -> Result<()> {
        self.lay_out(link, saved.depots)?;
        self.scrapped = saved.scrapped;
        self.slots.write(link, 0, &saved.slots)?;
        self.snatchers.write(link, 0, &saved.snatchers)?;
        self.carriers.write(link, 0, &saved.carriers)
    }
}
