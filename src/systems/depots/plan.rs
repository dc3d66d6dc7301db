//! The scene's kinds of depot and its carriers' stops, as integers.

use glam::UVec4;

use crate::colony::{Board, NOWHERE, cell_under};
use crate::gpu::uniform;
use crate::math::{Key, Purpose};
use crate::scene::{CarrierSettings, DepotSettings, Edges, MAX_SLOTS, Named, Resolved, Wait};

/// The bits of a bin's last word: whether items can be put in, and taken out.
pub(super) const TAKES: u32 = 1;
pub(super) const GIVES: u32 = 2;

uniform! {
    struct DepotParams {
        board: Board,
        /// For a carrier's pace, which stays the same; and for its way round an obstacle.
        pace_key: Key,
        choice_key: Key,
        /// The sizes of the pools. Snatchers and then carriers are the bidders.
        depots: u32,
        slots: u32,
        snatchers: u32,
        carriers: u32,
    }
}

uniform! {
    /// What all the depots of one table share.
    struct Blueprint {
        /// For each slot: its item, its stack, its amount in a batch, and `TAKES` and `GIVES`.
        bins: [UVec4; MAX_SLOTS],
        /// In the order of `Role`.
        role: u32,
        slots: u32,
        /// In ticks.
        period: u32,
        swing: u32,
        hand: u32,
        reach: u32,
        /// A bit for each item that can be put in, and for each that can be taken out.
        takes: u32,
        gives: u32,
    }
}

uniform! {
    /// A stop, with what its carriers share.
    struct StopParams {
        cell: u32,
        /// The index of the stop after it.
        next: u32,
        /// Nowhere for a waypoint.
        item: u32,
        loads: u32,
        waits: u32,
        room: u32,
        /// In 65,536ths of a cell a tick: the fastest, and how much slower the slowest is.
        speed: u32,
        variety: u32,
    }
}

impl DepotParams {
    /// For the tick that starts at `clock`.
    pub(crate) fn new(scene: &Resolved, clock: u64) -> Self {
        let (tables, cells) =
            (&scene.colonies, scene.terrain.as_ref().map_or(glam::UVec2::ONE, |terrain| terrain.settings.cells));
        let pool = |each: fn(&DepotSettings) -> usize| {
            tables.depots.iter().map(|depot| depot.settings.capacity * each(&depot.settings) as u32).sum()
        };
        let mut stops: Vec<_> = tables
            .carriers
            .iter()
            .flat_map(|line| &line.settings.stops)
            .map(|stop| stop.at.to_array().map(f64::to_bits))
            .collect();
        stops.sort_unstable();
        stops.dedup();
        Self {
            board: Board::new(cells, scene.world.edges == Edges::Wrap, true, stops.len() as u32, tables.goods.horizon),
            pace_key: Key::new(scene.top.seed, "carriers", 0, Purpose::Pace),
            choice_key: Key::default(),
            depots: pool(|_| 1),
            slots: pool(|depot| depot.slots().len()),
            snatchers: pool(|depot| depot.snatchers().len()),
            carriers: tables.carriers.iter().map(|line| line.settings.count).sum(),
        }
        .at(scene, clock)
    }

    pub(super) fn at(self, scene: &Resolved, clock: u64) -> Self {
        Self { choice_key: Key::new(scene.top.seed, "carriers", clock, Purpose::Choice), ..self }
    }

    #[inline(always)]
    pub(super) fn bidders(&self) -> u32 {
        self.snatchers + self.carriers
    }
}

pub(super) fn blueprints(scene: &Resolved) -> Vec<Blueprint> {
    let (items, ticks) =
        (scene.colonies.items(), |seconds: f64| (seconds * f64::from(scene.world.tick_rate)).round() as u32);
    let blueprint = |Named { settings: depot, .. }: &Named<DepotSettings>| {
        let mut blueprint = Blueprint {
            role: depot.role as u32,
            slots: depot.slots().len() as u32,
            period: ticks(depot.time),
            swing: ticks(depot.swing).saturating_sub(1),
            hand: depot.hand,
            reach: depot.reach,
            ..Blueprint::default()
        };
        for (bin, (item, amount, [takes, gives])) in blueprint.bins.iter_mut().zip(depot.slots()) {
            let (item, ways) = (
                items.partition_point(|known| *known < item) as u32,
                TAKES * u32::from(takes) + GIVES * u32::from(gives),
            );
            *bin = UVec4::new(item, depot.stack, if amount == 0 { depot.batch } else { amount }, ways);
            blueprint.takes |= u32::from(takes) << item;
            blueprint.gives |= u32::from(gives) << item;
        }
        blueprint
    };
    scene.colonies.depots.iter().map(blueprint).collect()
}

/// Each table of carriers' stops in turn.
pub(super) fn halts(scene: &Resolved, board: &Board) -> Vec<StopParams> {
    let (items, mut halts) = (scene.colonies.items(), Vec::new());
    for CarrierSettings { stops, load, speed, variety, .. } in scene.colonies.carriers.iter().map(|line| &line.settings)
    {
        let (first, speed) = (halts.len(), (speed / f64::from(scene.world.tick_rate)).min(1.0) * 65536.0);
        halts.extend(stops.iter().enumerate().map(|(index, stop)| {
            StopParams {
                cell: cell_under(board, scene.world.size, stop.at),
                next: (first + (index + 1) % stops.len()) as u32,
                item: stop
                    .cargo
                    .as_ref()
                    .map_or(NOWHERE, |(item, _)| items.partition_point(|known| *known < item.as_str()) as u32),
                loads: stop.cargo.as_ref().is_some_and(|(_, loads)| *loads).into(),
                waits: (stop.wait != Wait::Unrestricted).into(),
                room: *load,
                speed: speed as u32,
                variety: (speed * variety) as u32,
            }
        }));
    }
    halts
}
