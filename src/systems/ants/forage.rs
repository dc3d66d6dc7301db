//! The ants' step. Twin of `lay.wgsl` and `forage.wgsl` in `shaders/ants`.
//!
//! Ants go in files, and each stage of the step is a loop over a file. The loops that neither branch nor look things up
//! compile to SIMD.

use super::ant::{AWAKE, Ant, AntParams, MOVED, TURNED};
use super::chunks::{SIDE, across, down, offset_of};
use super::colony::AntColony;
use super::nests::ABANDONED;
use crate::colony::{BEARINGS, Bid, Ground, STAY};
use crate::math::{mul_hi, random};

/// Ants in a file: one for each bit of a mask.
pub(super) const FILE: usize = 64;

type Lanes = [u32; FILE];
/// A tick's rules and ground, and whether any nest is abandoned.
pub(super) type Setting<'a> = (AntParams, Ground<'a>, bool);

/// What steps leave to be done. Cells are offsets into the chunks.
#[derive(Default)]
pub(super) struct AntBatch {
    pub bids: Vec<Bid>,
    /// Cells that were left with food.
    pub laid: Vec<u32>,
    /// A nest, and a load.
    pub delivered: Vec<[u32; 2]>,
}

#[inline(always)]
fn lanes(each: impl Fn(usize) -> u32) -> Lanes {
    let mut lanes = [0; FILE];
    for (lane, value) in lanes.iter_mut().enumerate() {
        *value = each(lane);
    }
    lanes
}

/// A bit for each lane where `holds`.
#[inline(always)]
fn mask(holds: impl Fn(usize) -> bool) -> u64 {
    let half = |from: usize| (0..32).fold(0u32, |bits, lane| bits | u32::from(holds(from + lane)) << lane);
    u64::from(half(0)) | u64::from(half(32)) << 32
}

#[inline(always)]
fn members(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then_some(mask.trailing_zeros() as usize % FILE);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// A column or row that is at most one off the grid, brought round the torus. On a grid with edges it is not open.
#[inline(always)]
fn round(at: i32, size: i32) -> i32 {
    at + size * (i32::from(at < 0) - i32::from(at >= size))
}

/// The column and row of a cell's neighbour. [`STAY`] gives the cell's own.
#[inline(always)]
fn beside(params: &AntParams, cell: u32, bearing: u32) -> [i32; 2] {
    // Two bits for each bearing: the step, plus one.
    let [dx, dy] = [0b01_10_01_00_00_00_01_10_10_u32, 0b01_00_00_00_01_10_10_10_01].map(|steps| steps >> (2 * bearing));
    let grid = params.board.table.grid;
    [round(((cell & 0xffff) + (dx & 3)) as i32 - 1, grid.x), round(((cell >> 16) + (dy & 3)) as i32 - 1, grid.y)]
}

impl AntColony {
    /// The pheromone in the 3x3 round each cell: a word for each row, and a byte for each column.
    #[inline(always)]
    fn scents(&self, params: &AntParams, cells: &Lanes) -> [Lanes; 3] {
        let row = |bearing: u32| lanes(|lane| down(&params.board, beside(params, cells[lane], bearing)[1]));
        let column = |bearing: u32| lanes(|lane| across(beside(params, cells[lane], bearing)[0]));
        let (rows, [left, middle, right]) = ([row(6), row(STAY), row(2)], [column(4), column(STAY), column(0)]);
        let (pheromone, mut scents) = (&self.pheromone[..], [[0; FILE]; 3]);
        for (scents, row) in scents.iter_mut().zip(&rows) {
            let word = |at: usize| pheromone.get(at..at + 4).and_then(<[u8]>::first_chunk).copied();
            let starts = lanes(|lane| row[lane] + left[lane]);
            *scents = lanes(|lane| word(starts[lane] as usize).map_or(0, u32::from_le_bytes));
        }
        // At the side of a chunk or of the grid, the word has run into other cells.
        for lane in members(mask(|lane| (left[lane] + 2 != right[lane]) | (left[lane] % SIDE + 4 > SIDE))) {
            for (scents, row) in scents.iter_mut().zip(&rows) {
                let at = |column: &Lanes| pheromone[(row[lane] + column[lane]) as usize];
                scents[lane] = u32::from_le_bytes([at(&left), at(&middle), at(&right), 0]);
            }
        }
        scents
    }

    /// One of the `open` bearings, each weighing one more than the pheromone there, times its momentum.
    #[inline(always)]
    fn roulette(&self, params: &AntParams, cells: &Lanes, states: &Lanes, open: &Lanes, chances: &Lanes) -> Lanes {
        let (scents, mut sums, mut totals) = (self.scents(params, cells), [[0; FILE]; 8], [0; FILE]);
        let AntParams { ahead, aslant, .. } = *params;
        let facing = lanes(|lane| states[lane] ^ (4 * u32::from(states[lane] & TURNED != 0)));
        for ((step, sums), bearing) in BEARINGS.into_iter().zip(&mut sums).zip(0u32..) {
            let (row, shift) = (&scents[(step.y + 1) as usize], 8 * (step.x + 1));
            totals = lanes(|lane| {
                let turn = (bearing + 1).wrapping_sub(facing[lane]) & 7;
                let momentum = 1 + u32::from(turn == 1) * (ahead - 1) + u32::from(turn & !2 == 0) * (aslant - 1);
                let weight = (1 + (row[lane] >> shift & 255)) * momentum;
                totals[lane] + if open[lane] >> bearing & 1 != 0 { weight } else { 0 }
            });
            *sums = totals;
        }
        let drawn = lanes(|lane| mul_hi(chances[lane], totals[lane]));
        lanes(|lane| sums.iter().map(|sums| u32::from(sums[lane] <= drawn[lane])).sum())
    }

    /// Steps a file of ants, whose ids count from `first`.
    #[inline(always)]
    pub(super) fn forage(
        &self,
        &(ref params, ref ground, any_abandoned): &Setting,
        first: u32,
        ants: &mut [Ant],
        batch: &mut AntBatch,
    ) {
        let mut file = [Ant { cell: 0, state: 0 }; FILE];
        file[..ants.len()].copy_from_slice(ants);
        let (cells, states) = (lanes(|lane| file[lane].cell), lanes(|lane| file[lane].state));
        let (awake, mut homing) = (mask(|lane| file[lane].is_awake()), mask(|lane| file[lane].load() > 0));
        if awake == 0 {
            return;
        }
        for lane in members(if any_abandoned { awake } else { 0 }) {
            homing |= u64::from(self.nests[file[lane].nest() as usize].status == ABANDONED) << lane;
        }
        let mut open = lanes(|lane| 0xff * u32::from(file[lane].is_awake()));
        let is_boundless = params.board.walled == 0 && params.board.table.wraps != 0;
        members(if is_boundless { 0 } else { awake }).for_each(|lane| open[lane] = ground.open_bearings(cells[lane]));
        let chances = lanes(|lane| random(params.choice_key, first + lane as u32));
        let mut bearings = self.roulette(params, &cells, &states, &open, &chances);
        for lane in members(homing) {
            let (cell, home) = (cells[lane], self.nests[ants[lane].nest() as usize].cell);
            bearings[lane] = if cell == home { STAY } else { ground.bearing_to(cell, home, open[lane], chances[lane]) };
        }
        // Those asleep have nothing open, so they stay.
        let reached = lanes(|lane| {
            let [x, y] = beside(params, cells[lane], bearings[lane]);
            (x | y << 16) as u32
        });
        let states = lanes(|lane| {
            let state = states[lane] & !((MOVED | TURNED) * u32::from(states[lane] & AWAKE != 0));
            if bearings[lane] == STAY { state } else { state & !7 | bearings[lane] | MOVED }
        });
        let offsets =
            lanes(|lane| across((reached[lane] & 0xffff) as i32) + down(&params.board, (reached[lane] >> 16) as i32));
        for ((ant, cell), state) in ants.iter_mut().zip(reached).zip(states) {
            *ant = Ant { cell, state };
        }
        let food = &self.food[..];
        let stocks = lanes(|lane| food[offsets[lane] as usize].into());
        let on_food = mask(|lane| stocks[lane] > 0) & awake;
        batch.bids.extend(members(on_food & !homing).map(|lane| {
            let (id, thing) = (first + lane as u32, offsets[lane]);
            Bid { bidder: id, thing, key: id, want: params.carry, stock: stocks[lane] }
        }));
        for lane in members(homing) {
            let ant = &mut ants[lane];
            let (nest, load) = (self.nests[ant.nest() as usize], ant.load());
            batch.laid.extend((load > 0).then(|| offset_of(&params.board, cells[lane])));
            if ant.cell == nest.cell {
                batch.delivered.push([ant.nest(), load]);
                ant.state = ant.state & !(255 << 8) & !(AWAKE * u32::from(nest.status == ABANDONED)) | TURNED;
            }
        }
    }
}
