//! Turning where the ants are on each tick into each chunk's moves and arrivals.
//!
//! This is a counting sort by chunk. Ants come in order of id, and so each chunk gets its own in that order.

use std::hint::select_unpredictable;
use std::ops::Range;

use throng::{AntState, World};
use throng_protocol::{Ant, CHUNK_SIDE, ColonyFacts, Move, STEPS};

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

/// A list for each chunk, all in one array.
struct Buckets<T> {
    items: Vec<T>,
    /// For each chunk, where its next item goes. Once all are in, that is where the next chunk's list starts.
    ends: Vec<u32>,
}

impl<T: Copy> Buckets<T> {
    /// Empties the lists, and makes room in each for exactly its count.
    fn reset(&mut self, counts: &[u32], filler: T) {
        let mut total = 0;
        self.ends.clear();
        self.ends.extend(counts.iter().map(|count| {
            total += count;
            total - count
        }));
        self.items.resize(total as usize, filler);
    }

    #[inline(always)]
    fn push(&mut self, chunk: u32, item: T) {
        let end = &mut self.ends[chunk as usize];
        self.items[*end as usize] = item;
        *end += 1;
    }

    fn of(&self, chunk: u32) -> &[T] {
        let start = chunk.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.items[start as usize..self.ends[chunk as usize] as usize]
    }
}

/// Follows the ants from tick to tick.
pub(super) struct MoveTracker {
    /// The columns of chunks.
    columns: u32,
    /// Indexed by id.
    places: Vec<Place>,
    /// How many of `places` are in each chunk.
    populations: Vec<u32>,
    moves: Buckets<Move>,
    /// This tick's arrivals with their chunks, in order of id.
    unsorted_arrivals: Vec<(u32, Ant)>,
    arrivals: Buckets<Ant>,
}

impl MoveTracker {
    pub fn new(facts: &ColonyFacts) -> Self {
        let [columns, rows] = facts.chunk_grid();
        Self {
            columns,
            places: vec![ABSENT; (facts.nests * facts.ants_per_nest) as usize],
            populations: vec![0; (columns * rows) as usize],
            moves: Buckets { items: Vec::new(), ends: Vec::new() },
            unsorted_arrivals: Vec::new(),
            arrivals: Buckets { items: Vec::new(), ends: Vec::new() },
        }
    }

    /// Returns the moves of the ants that were in a chunk before the last [`track`](Self::track).
    pub fn moves(&self, chunk: u32) -> &[Move] {
        self.moves.of(chunk)
    }

    /// Returns the ants that the last [`track`](Self::track) found newly in a chunk.
    pub fn arrivals(&self, chunk: u32) -> &[Ant] {
        self.arrivals.of(chunk)
    }

    /// Finds how the ants in `chunks` have moved since the last call, and calls `visit` with each one and its chunk.
    pub fn track(
        &mut self,
        world: &mut World,
        colony: &str,
        chunks: &[u32],
        mut visit: impl FnMut(u32, Ant),
    ) -> throng::Result<()> {
        self.moves.reset(&self.populations, Move::STAY);
        let mut next_id = 0;
        world.visit_ants_in_chunks(
            colony,
            chunks,
            #[inline(always)]
            |state| {
                if next_id != state.id as usize {
                    self.remove_all(next_id..state.id as usize);
                }
                next_id = state.id as usize + 1;
                let (chunk, ant) = self.track_one(state);
                visit(chunk, ant);
            },
        )?;
        self.remove_all(next_id..self.places.len());
        self.sort_arrivals();
        Ok(())
    }

    /// Notes that none of these ants is in a chunk that is followed.
    fn remove_all(&mut self, ids: Range<usize>) {
        for place in self.places[ids].iter_mut().filter(|place| place.chunk != NO_CHUNK) {
            self.moves.push(place.chunk, Move::GONE);
            self.populations[place.chunk as usize] -= 1;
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

        let [right, down] = STEPS[usize::from(now.bearing) % STEPS.len()];
        let ahead = [before.cell[0].wrapping_add_signed(right), before.cell[1].wrapping_add_signed(down)];
        let step = Move::step(before.bearing, now.bearing);
        let with_any_load =
            |plain: Move| select_unpredictable(now.load == before.load, plain, plain.with_load(now.load));
        let is_in_same_chunk = chunk == before.chunk;
        if is_in_same_chunk & (cell == ahead) {
            self.moves.push(chunk, with_any_load(step));
        } else if is_in_same_chunk && cell == before.cell && now.bearing == before.bearing {
            self.moves.push(chunk, with_any_load(Move::STAY));
        } else {
            if before.chunk != NO_CHUNK {
                // A step out of the chunk removes the ant as well, and has a shorter code.
                let steps_out = u32::from(ahead[0] | ahead[1]) >= CHUNK_SIDE;
                self.moves.push(before.chunk, if steps_out { step } else { Move::GONE });
                self.populations[before.chunk as usize] -= 1;
            }
            self.unsorted_arrivals.push((chunk, ant));
        }
        (chunk, ant)
    }

    fn sort_arrivals(&mut self) {
        let mut counts = vec![0; self.populations.len()];
        for &(chunk, _) in &self.unsorted_arrivals {
            counts[chunk as usize] += 1;
            self.populations[chunk as usize] += 1;
        }
        self.arrivals.reset(&counts, Ant::default());
        for (chunk, ant) in self.unsorted_arrivals.drain(..) {
            self.arrivals.push(chunk, ant);
        }
    }
}
