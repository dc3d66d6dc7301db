//! All of a scene's depots and carriers: their arrays, how they start, and their state as a whole.

use super::carrier::{Carrier, LENGTHS};
use super::cpu::Scratch;
use super::depot::{Building, Slot};
use super::gpu::Passes;
use super::layout::build_owner_map;
use super::plan::{Blueprint, DepotParams, GIVES, StopParams, blueprints, halts};
use super::snatcher::Snatcher;
use crate::colony::{Array, Claims, Colony, ColonyPlan, ColonyStart, ColonyTick, NOWHERE, Part, STAY, unpack};
use crate::error::Result;
use crate::gpu::Backend;
use crate::record::{Reader, ensure_valid};
use crate::scene::Resolved;
use crate::stats::{ColonyStats, ItemStats};
use crate::system::{Context, Saved};
use async_trait::async_trait;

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
    /// The revision of the live parameters that `plans` and `stops` follow.
    planned_at: Option<u64>,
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

    /// Takes up the scene's live values.
    async fn refresh(&mut self, backend: &mut Backend, scene: &Resolved) -> Result<()> {
        (self.plans, self.stops) = (blueprints(scene), halts(scene, &self.layout.board));
        self.blueprints.write(backend, 0, &self.plans).await?;
        self.halts.write(backend, 0, &self.stops).await
    }

    /// For each item: how many are in slots and in hands, and how many have been made, used and scrapped.
    async fn ledger(&self, backend: &mut Backend) -> Result<Vec<[u64; 5]>> {
        let (mut ledger, slots): (Vec<_>, _) =
            (self.scrapped.iter().map(|&scrapped| [0, 0, 0, 0, scrapped]).collect(), self.slots.read(backend).await?);
        for depot in &self.buildings {
            let blueprint = &self.plans[depot.blueprint as usize];
            for (bin, slot) in
                blueprint.bins[..blueprint.slots as usize].iter().zip(&slots[depot.first_slot as usize..])
            {
                let (row, column) = (&mut ledger[bin.x as usize], if bin.w == GIVES { 2 } else { 3 });
                (row[0], row[column]) = (row[0] + u64::from(slot.count), row[column].wrapping_add(slot.worked()));
            }
        }
        for snatcher in self.snatchers.read(backend).await?.iter() {
            let blueprint = &self.plans[self.buildings[snatcher.depot as usize].blueprint as usize];
            ledger[blueprint.bins[snatcher.slot as usize].x as usize][1] += u64::from(snatcher.held);
        }
        self.carriers
            .read(backend)
            .await?
            .iter()
            .filter(|carrier| carrier.held > 0)
            .for_each(|carrier| ledger[carrier.item as usize][1] += u64::from(carrier.held));
        Ok(ledger)
    }

    fn is_valid(&self, depots: &[Building], slots: &[Slot], carriers: &[Carrier]) -> bool {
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

/// The state of depots and carriers from a checkpoint, known to be valid.
struct SavedDepots {
    depots: Vec<Building>,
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
            arrays: Self::bytes(&params, on_gpu),
        }]
    }

    /// The scene must have passed [`check_sites`](Self::check_sites).
    async fn new(backend: &mut Backend, start: ColonyStart<'_>) -> Result<Self> {
        let ColonyStart { scene, bindings, .. } = start;
        let layout = DepotParams::new(scene, 0);
        let plans = blueprints(scene);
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
            depots: Array::new(backend, "depots", depots.len())?,
            blueprints: Array::holding(backend, "blueprints", &plans).await?,
            plans,
            halts: Array::holding(backend, "halts", &stops).await?,
            stops,
            owners: Array::new(backend, "owners", layout.board.area() as usize)?,
            slots: Array::holding(backend, "slots", &slots).await?,
            snatchers: Array::holding(backend, "snatchers", &snatchers).await?,
            carriers: Array::holding(backend, "carriers", &carriers).await?,
            scrapped: vec![0; scene.colonies.items().len()],
            scratch: Scratch::default(),
            passes: None,
            planned_at: None,
        };
        if let Some(ground) = bindings {
            let stream = backend.gpu_stream();
            system.passes = Some(stream.gpu.guard(|| Passes::new(stream, &system, ground))?);
        }
        system.lay_out(backend, depots).await?;
        Ok(system)
    }

    fn residents(&self) -> Vec<u32> {
        self.stops.iter().map(|stop| stop.cell).collect()
    }

    async fn step(&mut self, context: &mut Context, mut tick: ColonyTick<'_>) -> Result<()> {
        if tick.walls_may_have_changed {
            tick.update_routes(context.backend, &self.residents(), &mut []).await?;
        }
        if self.planned_at != Some(tick.revision) {
            self.planned_at = Some(tick.revision);
            self.refresh(context.backend, context.scene).await?;
        }
        let params = self.layout.at(context.scene, context.clock);
        match &self.passes {
            None => self.step_on_cpu(&params, &tick.ground()),
            Some(passes) => passes.step(context.backend.gpu_stream(), &params),
        }
        Ok(())
    }

    async fn parts(&self, backend: &mut Backend) -> Result<Vec<Part>> {
        Ok(vec![
            Part::new("depot", &self.buildings),
            Part::new("slot", &self.slots.read(backend).await?),
            Part::new("snatcher", &self.snatchers.read(backend).await?),
            Part::new("carrier", &self.carriers.read(backend).await?),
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

    async fn decode(&self, backend: &mut Backend, from: &mut Reader) -> Result<Saved> {
        let mut saved = SavedDepots {
            depots: self.depots.decode(from)?,
            slots: self.slots.decode(from)?,
            snatchers: self.snatchers.decode(from)?,
            carriers: self.carriers.decode(from)?,
            scrapped: from.words()?,
        };
        let same_arm = |(new, old): (&Snatcher, &Snatcher)| {
            (new.depot, new.slot, new.gives) == (old.depot, old.slot, old.gives) && new.link < 32 && new.held < 256
        };
        ensure_valid(self.is_valid(&saved.depots, &saved.slots, &saved.carriers))?;
        let snatchers = self.snatchers.read(backend).await?;
        ensure_valid(saved.snatchers.iter().zip(snatchers.iter()).all(same_arm))?;
        ensure_valid(
            saved.scrapped.len() == self.scrapped.len() && saved.scrapped.iter().all(|&count| count < 1 << 62),
        )?;
        ensure_valid(build_owner_map(&self.layout.board, &self.plans, &mut saved.depots).is_some())?;
        Ok(Saved::new(saved))
    }

    async fn restore(&mut self, context: &mut Context, saved: Saved) -> Result<()> {
        let saved: SavedDepots = saved.into_inner();
        let backend = &mut *context.backend;
        self.lay_out(backend, saved.depots).await?;
        self.scrapped = saved.scrapped;
        self.slots.write(backend, 0, &saved.slots).await?;
        self.snatchers.write(backend, 0, &saved.snatchers).await?;
        self.carriers.write(backend, 0, &saved.carriers).await
    }

    async fn add_stats(&self, context: &mut Context, stats: &mut ColonyStats) -> Result<()> {
        stats.depots = self.buildings.iter().filter(|depot| depot.corner != NOWHERE).count() as u32;
        stats.carriers = self.layout.carriers;
        let ledger = self.ledger(context.backend).await?;
        for (item, [stored, moving, made, used, scrapped]) in context.scene.colonies.items().into_iter().zip(ledger) {
            stats.items.insert(item.into(), ItemStats { stored, moving, made, used, scrapped });
        }
        Ok(())
    }
}
