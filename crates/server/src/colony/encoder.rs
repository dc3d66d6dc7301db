//! Encoding the watched chunks after each tick.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use throng::{NestState, World};
use throng_protocol::{CHUNK_CELLS, CHUNK_SIDE, Chunk, ColonyFacts, Extras, FoodChange, Nest, PheromoneRule};

use super::frame::Frame;
use super::moves::MoveTracker;
use super::watchers::Watchers;

/// A chunk's delta carries a checksum once in so many ticks.
const CHECK_PERIOD: u64 = 256;
/// The most snapshots in one frame, which bounds the cost of a tick when thousands connect at once.
const MAX_SNAPSHOTS: usize = 2048;
/// The chunks whose food is read at a time: few enough to stay in the CPU's cache until they are compared.
const FOOD_READ_CHUNKS: usize = 128;

/// What is kept of a chunk that is *followed*: one that has had a snapshot, and has been watched ever since.
struct Followed {
    /// The food as the clients have it.
    food: Box<[u16; CHUNK_CELLS]>,
    /// What this tick's delta is to say.
    food_changes: Vec<FoodChange>,
    have_nests_changed: bool,
    checksum: Option<u32>,
}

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

/// Makes a [`Frame`] after each tick of a colony.
pub struct Encoder {
    /// The colony's name in the scene.
    colony: String,
    id_bits: u32,
    watchers: Arc<Watchers>,
    moves: MoveTracker,
    /// Indexed by chunk.
    followed: Vec<Option<Followed>>,
    /// The nests of each chunk that has any.
    nests: BTreeMap<u32, Vec<Nest>>,
    /// The bytes of the last frame's deltas, as a guess at the next one's.
    delta_bytes: usize,
}

impl Encoder {
    /// Creates an encoder that follows no chunks yet.
    pub fn new(colony: &str, facts: &ColonyFacts, watchers: Arc<Watchers>) -> Self {
        let moves = MoveTracker::new(facts);
        let followed = moves.writers.iter().map(|_| None).collect();
        Self {
            colony: colony.into(),
            id_bits: facts.id_bits(),
            watchers,
            moves,
            followed,
            nests: BTreeMap::new(),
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
        for chunk in by_chunk.keys().chain(self.nests.keys()) {
            if let Some(followed) = &mut self.followed[*chunk as usize] {
                followed.have_nests_changed |= by_chunk.get(chunk) != self.nests.get(chunk);
            }
        }
        self.nests = by_chunk;
    }

    /// Encodes the tick that `world` has just run. It must be called after every tick.
    pub fn encode(&mut self, world: &mut World, due: u32) -> throng::Result<Frame> {
        let plan = self.plan(world.tick());
        for &chunk in &plan.dropped {
            self.followed[chunk as usize] = None;
        }
        self.find_food_changes(world)?;
        let whole = self.read_ants_and_whole_chunks(world, &plan)?;

        for chunk in &plan.checked {
            if let Some(followed) = &mut self.followed[*chunk as usize] {
                followed.checksum = Some(whole[chunk].checksum(self.id_bits));
            }
        }
        let rule = world.pheromone_rule(&self.colony)?;
        let mut frame = Frame {
            tick: world.tick(),
            due,
            rule: PheromoneRule { evaporation: rule.evaporation, deposit: rule.deposit, saturation: rule.saturation },
            deltas: Vec::with_capacity(self.delta_bytes + self.delta_bytes / 8),
            spans: vec![None; self.followed.len()],
            snapshots: plan.snapshots.iter().map(|chunk| (*chunk, whole[chunk].snapshot(self.id_bits))).collect(),
        };
        self.finish_deltas(&plan, &mut frame);
        for chunk in &plan.snapshots {
            let start_following = || Followed {
                food: Box::new(whole[chunk].food),
                food_changes: Vec::new(),
                have_nests_changed: false,
                checksum: None,
            };
            self.followed[*chunk as usize].get_or_insert_with(start_following);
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
        let is_checked = |chunk: &u32| (u64::from(*chunk) + tick).is_multiple_of(CHECK_PERIOD);
        plan.checked = plan.continued.iter().copied().filter(is_checked).collect();
        plan
    }

    /// Reads the followed chunks whose food has changed, and notes the cells that differ from the clients'.
    fn find_food_changes(&mut self, world: &mut World) -> throng::Result<()> {
        let mut changed = world.take_changed_chunks(&self.colony)?.food;
        changed.retain(|&chunk| self.followed[chunk as usize].is_some());
        // On a GPU each read waits for the device, so there one read takes them all.
        let per_read = if world.device().wgpu().is_some() { usize::MAX } else { FOOD_READ_CHUNKS };
        for chunks in changed.chunks(per_read) {
            for (food, &chunk) in world.food_in_chunks(&self.colony, chunks)?.iter().zip(chunks) {
                if let Some(followed) = &mut self.followed[chunk as usize] {
                    followed.take_food(food);
                }
            }
        }
        Ok(())
    }

    /// Writes the moves of the ants. Returns all of each chunk that gets a snapshot or a checksum.
    fn read_ants_and_whole_chunks(&mut self, world: &mut World, plan: &Plan) -> throng::Result<HashMap<u32, Chunk>> {
        let wanted = [&plan.snapshots[..], &plan.checked].concat();
        let layers = world
            .pheromone_in_chunks(&self.colony, &wanted)?
            .into_iter()
            .zip(world.food_in_chunks(&self.colony, &wanted)?);
        let mut whole = HashMap::with_capacity(wanted.len());
        let mut is_whole = vec![false; self.followed.len()];
        for (&chunk, (pheromone, food)) in wanted.iter().zip(layers) {
            let nests = self.nests.get(&chunk).cloned().unwrap_or_default();
            whole.insert(chunk, Chunk { ants: Vec::new(), nests, pheromone, food });
            is_whole[chunk as usize] = true;
        }
        let chunks = [&plan.continued[..], &plan.snapshots].concat();
        self.moves.track(world, &self.colony, &chunks, |chunk, ant| {
            if is_whole[chunk as usize] {
                whole.entry(chunk).and_modify(|whole: &mut Chunk| whole.ants.push(ant));
            }
        })?;
        Ok(whole)
    }

    fn finish_deltas(&mut self, plan: &Plan, frame: &mut Frame) {
        for &chunk in &plan.continued {
            let Some(followed) = &mut self.followed[chunk as usize] else { continue };
            let nests = || self.nests.get(&chunk).map_or(&[][..], Vec::as_slice);
            let extras = Extras {
                food: &followed.food_changes,
                nests: std::mem::take(&mut followed.have_nests_changed).then(nests),
                checksum: followed.checksum.take(),
            };
            let start = frame.deltas.len() as u32;
            self.moves.writers[chunk as usize].finish(extras, &mut frame.deltas);
            frame.spans[chunk as usize] = Some(start..frame.deltas.len() as u32);
            followed.food_changes.clear();
        }
        self.delta_bytes = frame.deltas.len();
        // A chunk that has just been dropped or taken up has seen all its ants leave or arrive, and nobody needs that.
        for &chunk in plan.dropped.iter().chain(&plan.snapshots) {
            self.moves.writers[chunk as usize].discard();
        }
    }
}

impl Followed {
    /// Takes on the chunk's present food, and notes the cells that differ.
    fn take_food(&mut self, food: &[u16; CHUNK_CELLS]) {
        const ROW: usize = CHUNK_SIDE as usize;
        let rows = self.food.as_chunks_mut::<ROW>().0.iter_mut().zip(food.as_chunks::<ROW>().0);
        for (y, (old_row, row)) in rows.enumerate().filter(|(_, (old_row, row))| old_row != row) {
            for x in (0..ROW).filter(|&x| old_row[x] != row[x]) {
                self.food_changes.push(FoodChange { index: (y * ROW + x) as u16, amount: row[x] });
            }
            *old_row = *row;
        }
    }
}
