//! Encoding the watched chunks after each tick.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use throng::{NestState, World};
use throng_protocol::{CHUNK_CELLS, CHUNK_SIDE, Chunk, ColonyFacts, Delta, FoodChange, Nest, PheromoneRule};

use super::frame::Frame;
use super::moves::{MoveTracker, set_bits};
use super::watchers::Watchers;

/// A chunk's delta carries a checksum once in so many ticks.
const CHECK_PERIOD: u64 = 256;
/// The most snapshots in one frame, which bounds the cost of a tick when thousands connect at once.
const MAX_SNAPSHOTS: usize = 2048;

/// What is to be done with the chunks on one tick. Each list is in ascending order.
#[derive(Default)]
struct Plan {
    /// The chunks that were followed on the last tick, and still are. Each gets a delta.
    continued: Vec<u32>,
    /// The chunks that were followed, and are no longer watched.
    dropped: Vec<u32>,
    snapshots: Vec<u32>,
    /// Those of `continued` whose delta gets a checksum.
    checked: Vec<u32>,
}

/// The cells whose food has changed on one tick.
#[derive(Default)]
struct FoodChanges {
    cells: Vec<FoodChange>,
    /// Each chunk that has any, in ascending order, with where its own are in `cells`.
    chunks: Vec<(u32, Range<usize>)>,
}

/// Makes a [`Frame`] after each tick of a colony.
pub struct Encoder {
    /// The colony's name in the scene.
    colony: String,
    id_bits: u32,
    watchers: Arc<Watchers>,
    moves: MoveTracker,
    /// For each chunk that is *followed*, its food as the clients have it. A chunk is followed from its first snapshot,
    /// for as long as it is watched.
    followed: Vec<Option<Box<[u16; CHUNK_CELLS]>>>,
    /// The nests of each chunk that has any.
    nests: BTreeMap<u32, Vec<Nest>>,
    /// The chunks whose nests have changed since the last frame.
    changed_nests: BTreeSet<u32>,
    /// The bytes of the last frame's deltas, as a guess at the next one's.
    delta_bytes: usize,
}

impl Encoder {
    /// Creates an encoder that follows no chunks yet.
    pub fn new(colony: &str, facts: &ColonyFacts, watchers: Arc<Watchers>) -> Self {
        let moves = MoveTracker::new(facts);
        let followed = vec![None; facts.chunk_grid().iter().product::<u32>() as usize];
        Self {
            colony: colony.into(),
            id_bits: facts.id_bits(),
            watchers,
            moves,
            followed,
            nests: BTreeMap::new(),
            changed_nests: BTreeSet::new(),
            delta_bytes: 0,
        }
    }

    /// Returns how many chunks are followed.
    pub fn followed_chunks(&self) -> usize {
        self.followed.iter().flatten().count()
    }

    /// Replaces the nests that the next frame shows. Each comes with the name of its player.
    pub fn set_nests<'a>(&mut self, nests: impl Iterator<Item = (&'a NestState, &'a str)>) {
        let [columns, _] = self.watchers.grid();
        let mut by_chunk = BTreeMap::<u32, Vec<Nest>>::new();
        for (nest, name) in nests {
            let [column, row] = nest.cell.map(|at| at / CHUNK_SIDE);
            let cell = nest.cell.map(|at| (at % CHUNK_SIDE) as u8);
            let shown = Nest { slot: nest.slot as u16, cell, is_abandoned: nest.abandoned, name: name.into() };
            by_chunk.entry(row * columns + column).or_default().push(shown);
        }
        if by_chunk == self.nests {
            return;
        }
        let differs = |chunk: &&u32| by_chunk.get(chunk) != self.nests.get(chunk);
        self.changed_nests.extend(by_chunk.keys().chain(self.nests.keys()).filter(differs));
        self.nests = by_chunk;
    }

    /// Encodes the tick that `world` has just run. It must be called after every tick.
    pub fn encode(&mut self, world: &mut World, due: u32) -> throng::Result<Frame> {
        let plan = self.plan(world.tick());
        for &chunk in &plan.dropped {
            self.followed[chunk as usize] = None;
        }
        let food = self.find_food_changes(world)?;
        let whole = self.read_ants_and_whole_chunks(world, &plan)?;

        let rule = world.pheromone_rule(&self.colony)?;
        let mut frame = Frame {
            tick: world.tick(),
            due,
            rule: PheromoneRule { evaporation: rule.evaporation, deposit: rule.deposit, saturation: rule.saturation },
            deltas: Vec::with_capacity(2 * self.delta_bytes),
            spans: vec![None; self.followed.len()],
            snapshots: plan.snapshots.iter().map(|chunk| (*chunk, whole[chunk].snapshot(self.id_bits))).collect(),
        };
        self.write_deltas(&plan, &food, &whole, &mut frame);
        self.delta_bytes = frame.deltas.len();
        self.changed_nests.clear();
        for chunk in &plan.snapshots {
            self.followed[*chunk as usize].get_or_insert_with(|| Box::new(whole[chunk].food));
        }
        Ok(frame)
    }

    fn plan(&self, tick: u64) -> Plan {
        let mut plan = Plan::default();
        for (followed, chunk) in self.followed.iter().zip(0..) {
            let is_watched = self.watchers.is_watched(chunk);
            if self.watchers.take_snapshot_request(chunk) && is_watched {
                plan.snapshots.push(chunk);
            }
            match (followed, is_watched) {
                (Some(_), true) => plan.continued.push(chunk),
                (Some(_), false) => plan.dropped.push(chunk),
                (None, _) => {}
            }
        }
        if plan.snapshots.len() > MAX_SNAPSHOTS {
            // Those left out are asked for again. The part that is served moves on each tick, so none waits for ever.
            let first = (tick * MAX_SNAPSHOTS as u64 % plan.snapshots.len() as u64) as usize;
            plan.snapshots.rotate_left(first);
            plan.snapshots.truncate(MAX_SNAPSHOTS);
            plan.snapshots.sort_unstable();
        }
        plan.checked = plan.continued.iter().copied().filter(|&chunk| is_checked(chunk, tick)).collect();
        plan
    }

    /// Reads the followed chunks whose food has changed, and returns the cells that differ from the clients'.
    fn find_food_changes(&mut self, world: &mut World) -> throng::Result<FoodChanges> {
        let mut changed = world.take_changed_chunks(&self.colony)?;
        changed.retain(|changed| changed.food_rows != 0 && self.followed[changed.chunk as usize].is_some());
        let chunks: Vec<_> = changed.iter().map(|changed| changed.chunk).collect();
        let mut changes = FoodChanges::default();
        for (food, changed) in world.food_in_chunks(&self.colony, &chunks)?.iter().zip(&changed) {
            let Some(known) = &mut self.followed[changed.chunk as usize] else { continue };
            let start = changes.cells.len();
            for row in set_bits(changed.food_rows.into()) {
                let cells = row * CHUNK_SIDE as usize..(row + 1) * CHUNK_SIDE as usize;
                let differing = cells.clone().filter(|&index| known[index] != food[index]);
                changes.cells.extend(differing.map(|index| FoodChange { index: index as u16, amount: food[index] }));
                known[cells.clone()].copy_from_slice(&food[cells]);
            }
            changes.chunks.push((changed.chunk, start..changes.cells.len()));
        }
        Ok(changes)
    }

    /// Tracks the moves of the ants. Returns all of each chunk that gets a snapshot or a checksum.
    fn read_ants_and_whole_chunks(
        &mut self,
        world: &mut World,
        plan: &Plan,
    ) -> throng::Result<BTreeMap<u32, Box<Chunk>>> {
        let mut wanted = [&plan.snapshots[..], &plan.checked].concat();
        wanted.sort_unstable();
        wanted.dedup();
        let mut whole = BTreeMap::new();
        for (&chunk, food) in wanted.iter().zip(world.food_in_chunks(&self.colony, &wanted)?) {
            let nests = self.nests.get(&chunk).cloned().unwrap_or_default();
            let mut read =
                Box::new(Chunk { ants: Vec::new(), nests, pheromone: [0; CHUNK_CELLS], food: [0; CHUNK_CELLS] });
            read.food.copy_from_slice(&food);
            whole.insert(chunk, read);
        }
        for (read, pheromone) in whole.values_mut().zip(world.pheromone_in_chunks(&self.colony, &wanted)?) {
            read.pheromone.copy_from_slice(&pheromone);
        }
        let followed = [&plan.continued[..], &plan.snapshots].concat();
        for (chunk, ant) in self.moves.track(&world.ants_in_chunks(&self.colony, &followed)?, &wanted) {
            whole.entry(chunk).and_modify(|read| read.ants.push(ant));
        }
        Ok(whole)
    }

    fn write_deltas(&self, plan: &Plan, food: &FoodChanges, whole: &BTreeMap<u32, Box<Chunk>>, frame: &mut Frame) {
        let mut food_spans = food.chunks.iter().peekable();
        for &chunk in &plan.continued {
            let food_span = food_spans.next_if(|(changed, _)| *changed == chunk).map(|(_, span)| span.clone());
            let nests = || self.nests.get(&chunk).map_or(&[][..], Vec::as_slice);
            let delta = Delta {
                moves: self.moves.moves(chunk),
                arrivals: self.moves.arrivals(chunk),
                food: &food.cells[food_span.unwrap_or_default()],
                nests: self.changed_nests.contains(&chunk).then(nests),
                checksum: is_checked(chunk, frame.tick).then(|| whole[&chunk].checksum(self.id_bits)),
            };
            let start = frame.deltas.len() as u32;
            delta.write(self.id_bits, &mut frame.deltas);
            frame.spans[chunk as usize] = Some(start..frame.deltas.len() as u32);
        }
    }
}

/// Whether a chunk's delta has a checksum on this tick.
fn is_checked(chunk: u32, tick: u64) -> bool {
    (u64::from(chunk) + tick).is_multiple_of(CHECK_PERIOD)
}
