//! All of a scene's depots and carriers as a whole: their arrays, how they start, their checkpoints and their stats.

use async_trait::async_trait;
use glam::UVec2;

use super::carrier::{Carrier, DIAGONAL_LENGTH};
use super::cpu::Scratch;
use super::depot::{DepotRecord, MAX_LINKS, Slot, Snatcher};
use super::gpu::Passes;
use super::params::{Blueprint, DepotParams, GIVES, StopParams, blueprints, stop_params};
use super::placement::{FACINGS, build_owner_map};
use crate::colony::{Array, Board, Claims, Colony, ColonyPlan, ColonyStart, ColonyTick, NOWHERE, Part, STAY, unpack};
use crate::error::Result;
use crate::gpu::Backend;
use crate::record::{Reader, ensure_valid};
use crate::scene::{Named, Resolved};
use crate::stats::{ColonyStats, ItemStats};
use crate::system::{Context, Saved};
#[cfg(feature = "export")]
use {
    super::drawing::pose_of_carrier,
    crate::colony::{DrawParams, Pose},
};

/// The longest side of a depot's footprint that a checkpoint may hold, in cells. A scene has the same limit.
pub(super) const MAX_DEPOT_SIDE: i32 = 8;
/// The most items in a snatcher's hand that a checkpoint may hold. A scene has the same limit.
const MAX_HAND: u32 = 255;
/// The longest [`Carrier::last_step`] on either axis that a checkpoint may hold: two cells, in 256ths.
const MAX_LAST_STEP: i64 = 512;
/// A checkpoint is refused if this many of an item have been scrapped, so that adding to the count cannot overflow.
const SCRAPPED_LIMIT: u64 = 1 << 62;

/// The state of every depot and carrier in a scene, on either device.
pub(crate) struct DepotSystem {
    /// The parameters as the system was built. Only their `choice_key` differs from tick to tick.
    pub layout: DepotParams,
    /// The pool of depots, grouped by blueprint.
    pub host_depots: Vec<DepotRecord>,
    /// The device's copy of `host_depots`.
    pub(super) depots: Array<DepotRecord>,
    /// One for each kind of depot, in the scene's order.
    pub host_blueprints: Vec<Blueprint>,
    /// The device's copy of `host_blueprints`.
    pub(super) blueprints: Array<Blueprint>,
    /// The stops of every table of carriers, one table after another.
    host_stops: Vec<StopParams>,
    /// The device's copy of `host_stops`.
    pub(super) stops: Array<StopParams>,
    /// The owner map, which has a word for each cell, row by row. The word is 0 if no depot stands there. Otherwise it
    /// is the depot's index plus one, with the index of its blueprint in the top byte.
    pub(super) owners: Array<u32>,
    /// The slots of every depot of the pool, in the order of the depots.
    pub slots: Array<Slot>,
    /// The snatchers of every depot of the pool, in the order of the depots.
    pub(super) snatchers: Array<Snatcher>,
    /// The carriers of every table, one table after another.
    pub carriers: Array<Carrier>,
    /// For each item, how many were in depots that have been demolished.
    pub(super) scrapped: Vec<u64>,
    /// Unused on a GPU.
    pub(super) scratch: Scratch,
    /// `None` on the CPU device.
    passes: Option<Passes>,
    /// The revision of the live parameters that the blueprints and stops follow, or `None` before the first tick.
    revision: Option<u64>,
}

/// The pools of depots, slots and snatchers as a scene starts.
#[derive(Default)]
struct InitialPools {
    depots: Vec<DepotRecord>,
    slots: Vec<Slot>,
    snatchers: Vec<Snatcher>,
}

impl InitialPools {
    /// Fills each kind's capacity: first with the depots that the scene places, and then with unplaced ones.
    fn new(scene: &Resolved, board: &Board, blueprints: &[Blueprint]) -> Self {
        let cells_per_point = board.table.grid.as_dvec2() / scene.world.size.xy;
        let mut pools = Self::default();
        for (blueprint, Named { settings, .. }) in scene.colonies.depots.iter().enumerate() {
            let snatchers = settings.snatchers();
            for index in 0..settings.capacity as usize {
                let mut depot = DepotRecord::unplaced(blueprint as u32, pools.slots.len() as u32);
                let mut initial_slot = Slot::default();
                if let Some(at) = settings.at.0.get(index) {
                    depot = depot.placed(board, settings, at * cells_per_point, settings.facing as u32);
                    depot.blocked = settings.blocked.0;
                    initial_slot.count = settings.stock;
                }
                pools.slots.extend(std::iter::repeat_n(initial_slot, blueprints[blueprint].slot_count as usize));
                for &(slot, gives) in &snatchers {
                    pools.snatchers.push(Snatcher {
                        depot: pools.depots.len() as u32,
                        slot,
                        gives: gives.into(),
                        reached_cell: NOWHERE,
                        ..Snatcher::default()
                    });
                }
                pools.depots.push(depot);
            }
        }
        pools
    }
}

/// Returns every carrier as a scene starts: empty, and standing at the first stop of its round.
fn initial_carriers(scene: &Resolved, stops: &[StopParams]) -> Vec<Carrier> {
    let mut carriers = Vec::new();
    let mut first_stop = 0;
    for Named { settings, .. } in &scene.colonies.carriers {
        let carrier = Carrier {
            cell: stops[first_stop].cell,
            bearing: STAY,
            stop: first_stop as u32,
            bid_stop: NOWHERE,
            ..Carrier::default()
        };
        carriers.extend(std::iter::repeat_n(carrier, settings.count as usize));
        first_stop += settings.stops.len();
    }
    carriers
}

impl DepotSystem {
    /// Returns the size in bytes of each of the system's larger arrays.
    fn array_bytes(params: &DepotParams, on_gpu: bool) -> Vec<u64> {
        let mut bytes = vec![
            size_of::<DepotRecord>() as u64 * u64::from(params.depots),
            size_of::<Slot>() as u64 * u64::from(params.slots),
            size_of::<Snatcher>() as u64 * u64::from(params.snatchers),
            size_of::<Carrier>() as u64 * u64::from(params.carriers),
            // The owner map.
            size_of::<u32>() as u64 * u64::from(params.board.area()),
        ];
        if on_gpu {
            bytes.extend(Claims::bytes(params.bidders()));
        }
        bytes
    }

    /// Rebuilds the blueprints and the stops from the scene's live parameters.
    async fn update_settings(&mut self, backend: &mut Backend, scene: &Resolved) -> Result<()> {
        self.host_blueprints = blueprints(scene);
        self.host_stops = stop_params(scene, &self.layout.board);
        self.blueprints.write(backend, 0, &self.host_blueprints).await?;
        self.stops.write(backend, 0, &self.host_stops).await
    }

    /// Returns the counts of each item, in the order of the scene's items.
    async fn item_stats(&self, backend: &mut Backend) -> Result<Vec<ItemStats>> {
        let only_scrapped = |&scrapped| ItemStats { stored: 0, moving: 0, made: 0, used: 0, scrapped };
        let mut items: Vec<_> = self.scrapped.iter().map(only_scrapped).collect();
        let slots = self.slots.read(backend).await?;
        for depot in &self.host_depots {
            let blueprint = &self.host_blueprints[depot.blueprint as usize];
            for (slot, spec) in slots[depot.slot_range(blueprint)].iter().zip(&blueprint.slot_specs) {
                let item = &mut items[spec.item as usize];
                item.stored += u64::from(slot.count);
                if spec.access == GIVES {
                    item.made = item.made.wrapping_add(slot.processed());
                } else {
                    item.used = item.used.wrapping_add(slot.processed());
                }
            }
        }
        for snatcher in self.snatchers.read(backend).await?.iter() {
            items[self.item_of(snatcher)].moving += u64::from(snatcher.held);
        }
        for carrier in self.carriers.read(backend).await?.iter().filter(|carrier| carrier.held > 0) {
            items[carrier.item as usize].moving += u64::from(carrier.held);
        }
        Ok(items)
    }

    /// Returns the index of the item that a snatcher moves.
    fn item_of(&self, snatcher: &Snatcher) -> usize {
        let depot = &self.host_depots[snatcher.depot as usize];
        self.host_blueprints[depot.blueprint as usize].slot_specs[snatcher.slot as usize].item as usize
    }

    /// Returns whether a checkpoint's depot can replace the `current` one. `slots` is the checkpoint's whole pool.
    fn is_valid_depot(&self, saved: &DepotRecord, current: &DepotRecord, slots: &[Slot]) -> bool {
        let blueprint = &self.host_blueprints[current.blueprint as usize];
        let size = unpack(saved.size);
        let has_valid_size = size.min_element() >= 1 && size.max_element() <= MAX_DEPOT_SIDE;
        let mut own_slots = slots[current.slot_range(blueprint)].iter().zip(&blueprint.slot_specs);
        saved.blueprint == current.blueprint
            && saved.first_slot == current.first_slot
            && saved.facing < FACINGS
            && (!saved.is_placed() || has_valid_size)
            && own_slots.all(|(slot, spec)| slot.count <= spec.stack && slot.progress < u32::MAX)
    }

    /// Returns whether the round-robin state of a checkpoint's slot is one that a tick could have left.
    fn is_valid_slot(&self, slot: &Slot) -> bool {
        slot.first_bidder.max_element() < self.layout.bidders().max(1) && slot.keys_served == UVec2::ZERO
    }

    /// Returns whether a checkpoint's carrier is within the bounds that a tick relies on.
    fn is_valid_carrier(&self, carrier: &Carrier) -> bool {
        let item_count = self.scrapped.len();
        self.layout.board.contains(unpack(carrier.cell))
            && carrier.bearing < 2 * STAY
            && carrier.progress < DIAGONAL_LENGTH
            && carrier.last_step.as_i64vec2().abs().max_element() <= MAX_LAST_STEP
            && (carrier.item as usize) < item_count.max(1)
            && self.host_stops.get(carrier.stop as usize).is_some_and(|stop| carrier.held <= stop.capacity)
    }
}

/// Returns whether a checkpoint's snatcher can replace the `current` one.
fn is_valid_snatcher(saved: &Snatcher, current: &Snatcher) -> bool {
    saved.depot == current.depot
        && saved.slot == current.slot
        && saved.gives == current.gives
        && saved.link < MAX_LINKS
        && saved.held <= MAX_HAND
}

/// The state of depots and carriers from a checkpoint, known to be valid.
struct SavedDepots {
    depots: Vec<DepotRecord>,
    slots: Vec<Slot>,
    snatchers: Vec<Snatcher>,
    carriers: Vec<Carrier>,
    scrapped: Vec<u64>,
}

#[async_trait]
impl Colony for DepotSystem {
    fn plans(scene: &Resolved, on_gpu: bool) -> Vec<ColonyPlan> {
        if !scene.colonies.has_goods() {
            return Vec::new();
        }
        let params = DepotParams::new(scene, 0);
        vec![ColonyPlan {
            path: "goods".into(),
            title: "the depots".into(),
            board: params.board,
            diagonals: true,
            arrays: Self::array_bytes(&params, on_gpu),
        }]
    }

    /// Builds the system. The scene must have passed [`check_sites`](Self::check_sites).
    async fn new(backend: &mut Backend, start: ColonyStart<'_>) -> Result<Self> {
        let ColonyStart { scene, bindings, .. } = start;
        let layout = DepotParams::new(scene, 0);
        let host_blueprints = blueprints(scene);
        let host_stops = stop_params(scene, &layout.board);
        let InitialPools { depots, slots, snatchers } = InitialPools::new(scene, &layout.board, &host_blueprints);
        let carriers = initial_carriers(scene, &host_stops);
        let mut system = Self {
            layout,
            host_depots: Vec::new(),
            depots: Array::new(backend, "depots", depots.len())?,
            blueprints: Array::holding(backend, "blueprints", &host_blueprints).await?,
            host_blueprints,
            stops: Array::holding(backend, "stops", &host_stops).await?,
            host_stops,
            owners: Array::new(backend, "owners", layout.board.area() as usize)?,
            slots: Array::holding(backend, "slots", &slots).await?,
            snatchers: Array::holding(backend, "snatchers", &snatchers).await?,
            carriers: Array::holding(backend, "carriers", &carriers).await?,
            scrapped: vec![0; scene.colonies.items().len()],
            scratch: Scratch::default(),
            passes: None,
            revision: None,
        };
        if let Some(ground) = bindings {
            let stream = backend.gpu_stream();
            system.passes = Some(stream.gpu.guard(|| Passes::new(stream, &system, ground))?);
        }
        system.set_depots(backend, depots).await?;
        Ok(system)
    }

    fn residents(&self) -> Vec<u32> {
        self.host_stops.iter().map(|stop| stop.cell).collect()
    }

    async fn step(&mut self, context: &mut Context, mut tick: ColonyTick<'_>) -> Result<()> {
        if tick.walls_may_have_changed {
            tick.update_routes(context.backend, &self.residents(), &mut []).await?;
        }
        if self.revision != Some(tick.revision) {
            self.revision = Some(tick.revision);
            self.update_settings(context.backend, context.scene).await?;
        }
        let params = self.layout.for_tick(context.scene, context.clock);
        match &self.passes {
            None => self.step_on_cpu(&params, &tick.ground()),
            Some(passes) => passes.step(context.backend.gpu_stream(), &params),
        }
        Ok(())
    }

    async fn parts(&self, backend: &mut Backend) -> Result<Vec<Part>> {
        Ok(vec![
            Part::new("depot", &self.host_depots),
            Part::new("slot", &self.slots.read(backend).await?),
            Part::new("snatcher", &self.snatchers.read(backend).await?),
            Part::new("carrier", &self.carriers.read(backend).await?),
            Part::new("scrap of item", &self.scrapped),
        ])
    }

    #[cfg(feature = "export")]
    async fn poses(&self, backend: &mut Backend, params: &DrawParams) -> Result<Vec<(u32, Pose)>> {
        let carriers = self.carriers.read(backend).await?;
        let carriers = (0..self.layout.carriers).zip(carriers.iter());
        Ok(carriers.map(|(id, carrier)| (id, pose_of_carrier(params, id, carrier))).collect())
    }

    fn bindings(&self) -> Vec<(&'static str, &wgpu::Buffer)> {
        let bindings = [
            self.depots.binding(),
            self.blueprints.binding(),
            self.stops.binding(),
            self.owners.binding(),
            self.slots.binding(),
            self.snatchers.binding(),
            self.carriers.binding(),
        ];
        bindings.into_iter().flatten().collect()
    }

    async fn decode(&self, backend: &mut Backend, from: &mut Reader) -> Result<Saved> {
        let mut saved = SavedDepots {
            depots: self.depots.decode(from)?,
            slots: self.slots.decode(from)?,
            snatchers: self.snatchers.decode(from)?,
            carriers: self.carriers.decode(from)?,
            scrapped: from.words()?,
        };
        for (depot, current) in saved.depots.iter().zip(&self.host_depots) {
            ensure_valid(self.is_valid_depot(depot, current, &saved.slots))?;
        }
        ensure_valid(saved.carriers.iter().all(|carrier| self.is_valid_carrier(carrier)))?;
        ensure_valid(saved.slots.iter().all(|slot| self.is_valid_slot(slot)))?;
        let snatchers = self.snatchers.read(backend).await?;
        for (snatcher, current) in saved.snatchers.iter().zip(snatchers.iter()) {
            ensure_valid(is_valid_snatcher(snatcher, current))?;
        }
        ensure_valid(saved.scrapped.len() == self.scrapped.len())?;
        ensure_valid(saved.scrapped.iter().all(|&count| count < SCRAPPED_LIMIT))?;
        ensure_valid(build_owner_map(&self.layout.board, &self.host_blueprints, &mut saved.depots).is_some())?;
        Ok(Saved::new(saved))
    }

    async fn restore(&mut self, context: &mut Context, saved: Saved) -> Result<()> {
        let saved: SavedDepots = saved.into_inner();
        let backend = &mut *context.backend;
        // A frame may be drawn before the next tick.
        self.update_settings(backend, context.scene).await?;
        self.set_depots(backend, saved.depots).await?;
        self.scrapped = saved.scrapped;
        self.slots.write(backend, 0, &saved.slots).await?;
        self.snatchers.write(backend, 0, &saved.snatchers).await?;
        self.carriers.write(backend, 0, &saved.carriers).await
    }

    async fn add_stats(&self, context: &mut Context, stats: &mut ColonyStats) -> Result<()> {
        stats.depots = self.host_depots.iter().filter(|depot| depot.is_placed()).count() as u32;
        stats.carriers = self.layout.carriers;
        let items = self.item_stats(context.backend).await?;
        for (name, item) in context.scene.colonies.items().into_iter().zip(items) {
            stats.items.insert(name.into(), item);
        }
        Ok(())
    }
}
