//! Turning where the ants are on each tick into the moves of each chunk's delta.

use throng::{AntState, World};
use throng_protocol::{Ant, CHUNK_SIDE, ColonyFacts, DeltaWriter, STEPS};

/// The chunk of an ant that is asleep, or in no chunk that is followed.
const NO_CHUNK: u32 = u32::MAX;

/// What was last known of one ant.
#[derive(Clone, Copy)]
struct Place {
    chunk: u32,
    /// The column and row within the chunk.
    cell: [u8; 2],
    bearing: u8,
    load: u8,
}

const ABSENT: Place = Place { chunk: NO_CHUNK, cell: [0; 2], bearing: 0, load: 0 };

/// Follows the ants from tick to tick, in one pass in order of id. That is the order in which each chunk lists its own.
pub(super) struct MoveTracker {
    /// The columns of chunks.
    columns: u32,
    id_bits: u32,
    /// Indexed by id.
    places: Vec<Place>,
    /// Indexed by chunk. After [`track`](Self::track), each that has or had an ant must be finished.
    pub writers: Vec<DeltaWriter>,
}

impl MoveTracker {
    pub fn new(facts: &ColonyFacts) -> Self {
        let [columns, rows] = facts.chunk_grid();
        Self {
            columns,
            id_bits: facts.id_bits(),
            places: vec![ABSENT; (facts.nests * facts.ants_per_nest) as usize],
            writers: vec![DeltaWriter::default(); (columns * rows) as usize],
        }
    }

    /// Writes how the ants in `chunks` have moved since the last call, and calls `visit` with each one and its chunk.
    pub fn track(
        &mut self,
        world: &mut World,
        colony: &str,
        chunks: &[u32],
        mut visit: impl FnMut(u32, Ant),
    ) -> throng::Result<()> {
        let mut next_id = 0;
        world.visit_ants_in_chunks(colony, chunks, |state| {
            self.remove_all(next_id..state.id as usize);
            next_id = state.id as usize + 1;
            let (chunk, ant) = self.track_one(state);
            visit(chunk, ant);
        })?;
        self.remove_all(next_id..self.places.len());
        Ok(())
    }

    /// Notes that none of these ants is in a chunk that is followed.
    #[inline(always)]
    fn remove_all(&mut self, ids: std::ops::Range<usize>) {
        for place in self.places[ids].iter_mut().filter(|place| place.chunk != NO_CHUNK) {
            self.writers[place.chunk as usize].remove();
            *place = ABSENT;
        }
    }

    #[inline(always)]
    fn track_one(&mut self, state: AntState) -> (u32, Ant) {
        let [x, y] = state.cell;
        let chunk = y / CHUNK_SIDE * self.columns + x / CHUNK_SIDE;
        let cell = [(x % CHUNK_SIDE) as u8, (y % CHUNK_SIDE) as u8];
        let now = Place { chunk, cell, bearing: state.bearing as u8, load: state.load as u8 };
        let ant = Ant::new(state.id, cell, now.bearing, now.load);
        let before = std::mem::replace(&mut self.places[state.id as usize], now);
        let is_carried_over =
            before.chunk != NO_CHUNK && write_move(&mut self.writers[before.chunk as usize], before, now);
        if !is_carried_over {
            self.writers[chunk as usize].add(ant, self.id_bits);
        }
        (chunk, ant)
    }
}

/// Writes an ant's move to the chunk that it was in. Returns whether a client will then still have it in that chunk.
#[inline(always)]
fn write_move(writer: &mut DeltaWriter, before: Place, now: Place) -> bool {
    let [right, down] = STEPS[usize::from(now.bearing) % STEPS.len()];
    let ahead = [before.cell[0].wrapping_add_signed(right), before.cell[1].wrapping_add_signed(down)];
    let is_in_same_chunk = now.chunk == before.chunk;
    let has_stepped = is_in_same_chunk && now.cell == ahead;
    if has_stepped || (is_in_same_chunk && now.cell == before.cell && now.bearing == before.bearing) {
        if now.load != before.load {
            writer.change_load(now.load);
        }
        if has_stepped {
            writer.step(before.bearing, now.bearing);
        } else {
            writer.stay();
        }
        return true;
    }
    // A step out of the chunk removes the ant as well, and has a shorter code.
    if ahead.iter().any(|&at| u32::from(at) >= CHUNK_SIDE) {
        writer.step(before.bearing, now.bearing);
    } else {
        writer.remove();
    }
    false
}
