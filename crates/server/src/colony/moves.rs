//! Turning where the ants are on each tick into each chunk's moves and arrivals.
//!
//! This is a counting sort by chunk. Ants come in order of id, and so each chunk gets its own in that order. They go
//! through it in groups, a lane each and a stage at a time, so that comparing their places compiles to SIMD.

use std::hint::select_unpredictable as select;

use fearless_simd::{Level, dispatch};
use throng::AntsById;
use throng_protocol::{Ant, CHUNK_SIDE, ColonyFacts, Move, STEPS};

use super::buckets::Buckets;

/// The ants that go through each stage together: one for each bit of a mask.
const LANES: usize = 64;
/// The cell of an ant that is asleep, or was not read.
const NOWHERE: u32 = u32::MAX;
/// The bits of a packed cell that give its place within its chunk.
const WITHIN_CHUNK: u32 = (CHUNK_SIDE - 1) * 0x1_0001;

/// [`STEPS`] along x and along y, as tables that SIMD can read with a shift. Each entry is two bits: its step, plus
/// one.
const STEP_TABLES: [u32; 2] = {
    let mut tables = [0; 2];
    let mut bearing = 0;
    while bearing < STEPS.len() {
        tables[0] |= ((STEPS[bearing][0] + 1) as u32) << (2 * bearing);
        tables[1] |= ((STEPS[bearing][1] + 1) as u32) << (2 * bearing);
        bearing += 1;
    }
    tables
};

/// Where the ants of one group are.
#[derive(Clone)]
struct Places {
    /// The column in the low half, and the row in the high; or [`NOWHERE`].
    cells: [u32; LANES],
    bearings: [u8; LANES],
    loads: [u8; LANES],
}

impl Places {
    const ABSENT: Self = Self { cells: [NOWHERE; LANES], bearings: [0; LANES], loads: [0; LANES] };

    #[inline(always)]
    fn are_all_absent(&self) -> bool {
        self.cells.iter().fold(NOWHERE, |all, cell| all & cell) == NOWHERE
    }

    /// Returns each lane's chunk, on a grid of so many `columns` of them. An ant that is nowhere gets `no_chunk`.
    #[inline(always)]
    fn chunks(&self, columns: u32, no_chunk: u32) -> [u32; LANES] {
        let mut chunks = [0; LANES];
        for (chunk, &cell) in chunks.iter_mut().zip(&self.cells) {
            let on_grid = ((cell >> 16) / CHUNK_SIDE).wrapping_mul(columns).wrapping_add((cell & 0xffff) / CHUNK_SIDE);
            *chunk = select(cell == NOWHERE, no_chunk, on_grid);
        }
        chunks
    }

    /// Returns one lane's move from here to `now`, and whether a client will still have it in its chunk after that.
    #[inline(always)]
    fn move_to(&self, now: &Self, lane: usize) -> (Move, bool) {
        let cell = self.cells[lane];
        let step_along = |axis: usize| ((STEP_TABLES[axis] >> (2 * (now.bearings[lane] % 8))) & 3).wrapping_sub(1);
        let ahead = cell.wrapping_add(step_along(0)).wrapping_add(step_along(1) << 16);
        // A step out of the chunk removes the ant as `GONE` does, and has a shorter code.
        let steps_out = (ahead ^ cell) & !WITHIN_CHUNK != 0;
        let has_stepped = !steps_out & (now.cells[lane] == ahead);
        let has_stayed = (now.cells[lane] == cell) & (now.bearings[lane] == self.bearings[lane]);
        let is_kept = has_stepped | has_stayed;

        let step = select(has_stepped | steps_out, Move::step(self.bearings[lane], now.bearings[lane]), Move::GONE);
        let plain = select(has_stayed, Move::STAY, step);
        let has_new_load = is_kept & (now.loads[lane] != self.loads[lane]);
        (select(has_new_load, plain.with_load(now.loads[lane]), plain), is_kept)
    }

    fn ant(&self, first_id: u32, lane: usize) -> Ant {
        let within = self.cells[lane] & WITHIN_CHUNK;
        Ant::new(first_id + lane as u32, [within as u8, (within >> 16) as u8], self.bearings[lane], self.loads[lane])
    }
}

/// Follows the ants from tick to tick.
pub(super) struct MoveTracker {
    /// The columns of chunks.
    columns: u32,
    /// One past the last chunk. The ants that are nowhere are sorted there, which spares each a branch.
    no_chunk: u32,
    /// Where the ants were, in order of id.
    groups: Vec<Places>,
    /// How many ants were in each chunk, `no_chunk` included.
    populations: Vec<u32>,
    moves: Buckets<Move>,
    /// This tick's arrivals with their chunks, in order of id.
    unsorted_arrivals: Vec<(u32, Ant)>,
    arrivals: Buckets<Ant>,
}

impl MoveTracker {
    pub fn new(facts: &ColonyFacts) -> Self {
        let [columns, rows] = facts.chunk_grid();
        let no_chunk = columns * rows;
        let groups = vec![Places::ABSENT; ((facts.nests * facts.ants_per_nest) as usize).div_ceil(LANES)];
        let mut populations = vec![0; no_chunk as usize];
        populations.push((groups.len() * LANES) as u32);
        Self {
            columns,
            no_chunk,
            groups,
            populations,
            moves: Buckets::new(),
            unsorted_arrivals: Vec::new(),
            arrivals: Buckets::new(),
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

    /// Finds how the ants have moved since the last call. Returns those that are now in the `listed` chunks, with their
    /// chunks, in order of id.
    pub fn track(&mut self, ants: &AntsById, listed: &[u32]) -> Vec<(u32, Ant)> {
        self.moves.reset(&self.populations, Move::STAY);
        let mut is_listed = vec![false; self.populations.len()];
        for &chunk in listed {
            is_listed[chunk as usize] = true;
        }
        let mut listed_ants = Vec::new();
        dispatch!(Level::new(), _ => {
            for index in 0..self.groups.len() {
                let first_id = (index * LANES) as u32;
                let (cells, bearings, loads) = ants.lanes(first_id);
                let now = Places { cells, bearings, loads };
                if now.are_all_absent() && self.groups[index].are_all_absent() {
                    continue;
                }
                let chunks = now.chunks(self.columns, self.no_chunk);
                for (lane, &chunk) in chunks.iter().enumerate() {
                    if is_listed[chunk as usize] {
                        listed_ants.push((chunk, now.ant(first_id, lane)));
                    }
                }
                self.move_group(index, now, &chunks);
            }
        });
        self.sort_arrivals();
        listed_ants
    }

    /// Moves one group of ants to their places `now`, which are in `chunks`.
    #[inline(always)]
    fn move_group(&mut self, index: usize, now: Places, chunks: &[u32; LANES]) {
        let before = &mut self.groups[index];
        let old_chunks = before.chunks(self.columns, self.no_chunk);
        let mut moves = [Move::STAY; LANES];
        let mut are_kept = [false; LANES];
        for lane in 0..LANES {
            (moves[lane], are_kept[lane]) = before.move_to(&now, lane);
        }
        self.moves.extend(old_chunks.iter().copied().zip(moves.iter().copied()));

        let displaced = (0..LANES).fold(0, |mask, lane| mask | (u64::from(!are_kept[lane]) << lane));
        for lane in set_bits(displaced) {
            self.populations[old_chunks[lane] as usize] -= 1;
            self.unsorted_arrivals.push((chunks[lane], now.ant((index * LANES) as u32, lane)));
        }
        *before = now;
    }

    fn sort_arrivals(&mut self) {
        let mut counts = vec![0; self.populations.len()];
        for &(chunk, _) in &self.unsorted_arrivals {
            counts[chunk as usize] += 1;
        }
        for (population, count) in self.populations.iter_mut().zip(&counts) {
            *population += count;
        }
        self.arrivals.reset(&counts, Ant::default());
        self.arrivals.extend(self.unsorted_arrivals.drain(..));
    }
}

/// Returns the indices of the bits that are set in `mask`, lowest first.
#[inline(always)]
pub(super) fn set_bits(mask: u64) -> impl Iterator<Item = usize> {
    let masks = std::iter::successors(Some(mask), |mask| Some(mask & mask.wrapping_sub(1)));
    masks.take_while(|&mask| mask != 0).map(|mask| mask.trailing_zeros() as usize)
}
