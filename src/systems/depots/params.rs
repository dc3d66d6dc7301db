//! The scene's kinds of depot, its carriers' stops and the parameters of a tick, as integers.

use glam::UVec2;

use super::carrier::STRAIGHT_LENGTH;
use crate::colony::{Board, NOWHERE, cell_under};
use crate::gpu::{Field, Layout, uniform};
use crate::math::{Key, Purpose};
use crate::scene::{CarrierSettings, DepotSettings, Edges, MAX_SLOTS, Resolved, Wait};

/// Set in [`SlotSpec::access`] if items can be put into the slot.
pub(super) const TAKES: u32 = 1;
/// Set in [`SlotSpec::access`] if items can be taken out of the slot.
pub(super) const GIVES: u32 = 2;

uniform! {
    /// The grid, the sizes of the pools, and the random keys of one tick.
    struct DepotParams {
        board: Board,
        /// The key of the draw for each carrier's speed. It is the same on every tick.
        pace_key: Key,
        /// The key of the draw for each carrier's way round an obstacle. It changes with every tick.
        choice_key: Key,
        /// The size of the pool of depots, placed or not.
        depots: u32,
        /// The number of slots of all the depots in the pool.
        slots: u32,
        /// The number of snatchers of all the depots in the pool.
        snatchers: u32,
        /// The number of carriers of all tables.
        carriers: u32,
    }
}

uniform! {
    /// What one slot of a kind of depot is for.
    struct SlotSpec {
        /// The index of the slot's item among the scene's items, which are in order of name.
        item: u32,
        /// The most items that the slot holds.
        stack: u32,
        /// How many items a whole batch makes or uses in the slot.
        per_batch: u32,
        /// [`TAKES`], [`GIVES`] or both. A batch fills a slot that only gives, and empties one that only takes.
        access: u32,
    }
}

const _: () = assert!(MAX_SLOTS == 8, "the WGSL type below spells the length out");

impl Field for [SlotSpec; MAX_SLOTS] {
    const WGSL: &'static str = "array<SlotSpec, 8>";
    const LAYOUT: Option<&'static Layout> = SlotSpec::LAYOUT;
}

uniform! {
    /// What all the depots of one `[depot.NAME]` table share.
    struct Blueprint {
        /// One for each slot. Only the first `slot_count` are used.
        slot_specs: [SlotSpec; MAX_SLOTS],
        /// The index of the depot's [`Role`](crate::scene::Role).
        role: u32,
        /// How many slots each depot has, from 1 to [`MAX_SLOTS`].
        slot_count: u32,
        /// The ticks that a batch takes.
        batch_ticks: u32,
        /// The ticks that a snatcher waits between picking items up and putting them down, and again on the way back.
        /// A whole swing is one more, counting the tick on which it bids.
        swing_ticks: u32,
        /// The most items that a snatcher holds.
        hand: u32,
        /// How far beyond the depot's footprint its snatchers reach, in cells.
        reach: u32,
        /// A bit for each item that can be put into some slot.
        items_taken: u32,
        /// A bit for each item that can be taken out of some slot.
        items_given: u32,
    }
}

uniform! {
    /// One stop of a round, with the settings that the carriers on that round share.
    struct StopParams {
        /// The packed cell that carriers make for.
        cell: u32,
        /// The index of the next stop of the round.
        next: u32,
        /// The index of the item that is loaded or unloaded here, or [`NOWHERE`] at a waypoint.
        item: u32,
        /// 1 if carriers load here, and 0 if they unload or pass through.
        loads: u32,
        /// 1 if carriers stay until they are full or empty, and 0 if they leave after one bid.
        waits: u32,
        /// The most items that a carrier holds.
        capacity: u32,
        /// The speed of the fastest carrier, in 65,536ths of a cell a tick.
        speed: u32,
        /// How much slower the slowest carrier is, in 65,536ths of a cell a tick.
        speed_range: u32,
    }
}

impl DepotParams {
    /// Returns the parameters for the tick that starts at `clock`.
    pub(crate) fn new(scene: &Resolved, clock: u64) -> Self {
        let tables = &scene.colonies;
        let cells = scene.terrain.as_ref().map_or(UVec2::ONE, |terrain| terrain.settings.cells);
        let wraps = scene.world.edges == Edges::Wrap;
        let pool_size = |per_depot: fn(&DepotSettings) -> usize| {
            tables.depots.iter().map(|kind| kind.settings.capacity * per_depot(&kind.settings) as u32).sum()
        };
        // Stops at the same point share a route field.
        let stops = tables.carriers.iter().flat_map(|table| &table.settings.stops);
        let mut points: Vec<_> = stops.map(|stop| stop.at.to_array().map(f64::to_bits)).collect();
        points.sort_unstable();
        points.dedup();
        let params = Self {
            board: Board::new(cells, wraps, true, points.len() as u32, tables.goods.horizon),
            pace_key: Key::new(scene.top.seed, "carriers", 0, Purpose::Pace),
            choice_key: Key::default(),
            depots: pool_size(|_| 1),
            slots: pool_size(|depot| depot.slots().len()),
            snatchers: pool_size(|depot| depot.snatchers().len()),
            carriers: tables.carriers.iter().map(|table| table.settings.count).sum(),
        };
        params.for_tick(scene, clock)
    }

    /// Returns these parameters with the random key of the tick that starts at `clock`.
    pub(super) fn for_tick(self, scene: &Resolved, clock: u64) -> Self {
        Self { choice_key: Key::new(scene.top.seed, "carriers", clock, Purpose::Choice), ..self }
    }

    /// Returns the number of bidders. The snatchers are numbered first, and then the carriers.
    #[inline(always)]
    pub(super) fn bidders(&self) -> u32 {
        self.snatchers + self.carriers
    }
}

impl Blueprint {
    /// `items` are the names of the scene's items, in order.
    fn new(settings: &DepotSettings, items: &[&str], tick_rate: f64) -> Self {
        let ticks = |seconds: f64| (seconds * tick_rate).round() as u32;
        let slots = settings.slots();
        let mut blueprint = Self {
            role: settings.role as u32,
            slot_count: slots.len() as u32,
            batch_ticks: ticks(settings.time),
            swing_ticks: ticks(settings.swing).saturating_sub(1),
            hand: settings.hand,
            reach: settings.reach,
            ..Self::default()
        };
        for (spec, (name, recipe_amount, [takes, gives])) in blueprint.slot_specs.iter_mut().zip(slots) {
            let item = item_index(items, name);
            *spec = SlotSpec {
                item,
                stack: settings.stack,
                // Only a forge has a recipe.
                per_batch: if recipe_amount == 0 { settings.batch } else { recipe_amount },
                access: TAKES * u32::from(takes) + GIVES * u32::from(gives),
            };
            blueprint.items_taken |= u32::from(takes) << item;
            blueprint.items_given |= u32::from(gives) << item;
        }
        blueprint
    }
}

/// Returns the index of `name` in `items`, which are in order and include it.
fn item_index(items: &[&str], name: &str) -> u32 {
    items.partition_point(|&known| known < name) as u32
}

/// Returns a blueprint for each kind of depot, in the scene's order.
pub(super) fn blueprints(scene: &Resolved) -> Vec<Blueprint> {
    let items = scene.colonies.items();
    let tick_rate = f64::from(scene.world.tick_rate);
    scene.colonies.depots.iter().map(|kind| Blueprint::new(&kind.settings, &items, tick_rate)).collect()
}

/// Returns the stops of every table of carriers, one table after another.
pub(super) fn stop_params(scene: &Resolved, board: &Board) -> Vec<StopParams> {
    let items = scene.colonies.items();
    let mut params = Vec::new();
    for table in &scene.colonies.carriers {
        let CarrierSettings { stops, load, speed, variety, .. } = &table.settings;
        let first_stop = params.len();
        let cells_per_tick = (speed / f64::from(scene.world.tick_rate)).min(1.0);
        let speed_q16 = cells_per_tick * f64::from(STRAIGHT_LENGTH);
        for (index, stop) in stops.iter().enumerate() {
            let cargo = stop.cargo.as_ref();
            params.push(StopParams {
                cell: cell_under(board, scene.world.size.xy, stop.at),
                next: (first_stop + (index + 1) % stops.len()) as u32,
                item: cargo.map_or(NOWHERE, |(name, _)| item_index(&items, name)),
                loads: cargo.is_some_and(|(_, loads)| *loads).into(),
                waits: (stop.wait != Wait::Unrestricted).into(),
                capacity: *load,
                speed: speed_q16 as u32,
                speed_range: (speed_q16 * variety) as u32,
            });
        }
    }
    params
}
