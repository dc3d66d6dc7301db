//! The ants' step on the CPU device. Twin of `shaders/ants/forage.wgsl`, and of the pass before it, `lay.wgsl`.
//!
//! Ants step in groups of [`LANES`], a lane each, and each stage of the step is a loop over the lanes. The loops that
//! neither branch nor look things up compile to SIMD.

use super::ant::{AWAKE, Ant, AntParams, LOAD_SHIFT, MAX_LOAD, MOVED, STATE_BEARING_MASK, TURNED};
use super::chunks::{CHUNK_SIDE, column_offset, offset_of, row_offset};
use super::colony::AntColony;
use super::nests::ABANDONED;
use crate::colony::{BEARINGS, Bid, Ground, STAY};
use crate::math::{mul_hi, random};

/// The ants that step together: one for each bit of a `u64` mask.
pub(super) const LANES: usize = 64;

/// One word for each ant of a group.
type Lanes = [u32; LANES];

// The indices in `BEARINGS` of the four straight steps.
const RIGHT: u32 = 0;
const DOWN: u32 = 2;
const LEFT: u32 = 4;
const UP: u32 = 6;
/// The difference between opposite bearings.
const HALF_TURN: u32 = 4;
/// A set of bearings, a bit each, that holds all eight.
const ALL_BEARINGS: u32 = 0xff;

/// What every ant reads during one tick.
pub(super) struct ForageInputs<'a> {
    pub params: AntParams,
    pub ground: Ground<'a>,
    /// Whether any nest is abandoned. If none is, the ants that search need not look their nests up.
    pub any_abandoned: bool,
}

/// The changes to shared state that one task's ants ask for. They are applied once every ant has stepped.
#[derive(Default)]
pub(super) struct ForageOutputs {
    /// Bids for food. Each one's `thing` is the offset of a cell.
    pub bids: Vec<Bid>,
    /// The offsets of the cells that ants with food have just left, which gain pheromone.
    pub deposits: Vec<u32>,
    pub deliveries: Vec<Delivery>,
}

/// The food that one ant has brought home.
pub(super) struct Delivery {
    /// The slot of the ant's nest.
    pub nest: u32,
    pub load: u32,
}

/// Returns `value_of(lane)` for every lane.
#[inline(always)]
fn lanes(value_of: impl Fn(usize) -> u32) -> Lanes {
    let mut lanes = [0; LANES];
    for (lane, value) in lanes.iter_mut().enumerate() {
        *value = value_of(lane);
    }
    lanes
}

/// Returns a mask with a bit set for each lane where `holds(lane)`.
#[inline(always)]
fn mask(holds: impl Fn(usize) -> bool) -> u64 {
    let half = |first: usize| (0..32).fold(0u32, |bits, lane| bits | (u32::from(holds(first + lane)) << lane));
    u64::from(half(0)) | (u64::from(half(32)) << 32)
}

/// Returns the lanes whose bits are set in `mask`, lowest first.
#[inline(always)]
fn lanes_in(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        // The remainder changes nothing, but shows the compiler that the lane is in bounds.
        let lane = (mask != 0).then_some(mask.trailing_zeros() as usize % LANES);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// Wraps a column or a row, which is at most one outside, into `0..size`.
///
/// A grid with edges is wrapped too. That is harmless, since no bearing that crosses an edge is open.
#[inline(always)]
fn wrap(at: i32, size: i32) -> i32 {
    at + size * (i32::from(at < 0) - i32::from(at >= size))
}

/// Returns the column and row of a packed cell's neighbour along `bearing`. [`STAY`] gives the cell's own.
#[inline(always)]
fn neighbour(params: &AntParams, cell: u32, bearing: u32) -> [i32; 2] {
    // `BEARINGS` and `STAY` as tables that SIMD can read with a shift. Each has two bits: its step, plus one.
    const X_STEPS: u32 = 0b01_10_01_00_00_00_01_10_10;
    const Y_STEPS: u32 = 0b01_00_00_00_01_10_10_10_01;
    let x = ((cell & 0xffff) + ((X_STEPS >> (2 * bearing)) & 3)) as i32 - 1;
    let y = ((cell >> 16) + ((Y_STEPS >> (2 * bearing)) & 3)) as i32 - 1;
    let grid = params.board.table.grid;
    [wrap(x, grid.x), wrap(y, grid.y)]
}

impl AntColony {
    /// Returns the pheromone in the 3x3 around each of `cells`: a word for each row from the top, in which there is a
    /// byte for each column from the left.
    #[inline(always)]
    fn pheromone_around(&self, params: &AntParams, cells: &Lanes) -> [Lanes; 3] {
        let row = |bearing: u32| lanes(|lane| row_offset(&params.board, neighbour(params, cells[lane], bearing)[1]));
        let column = |bearing: u32| lanes(|lane| column_offset(neighbour(params, cells[lane], bearing)[0]));
        let rows = [row(UP), row(STAY), row(DOWN)];
        let left = column(LEFT);
        let middle = column(STAY);
        let right = column(RIGHT);
        let pheromone = &self.pheromone[..];

        // A row's three cells are usually adjacent bytes, which one unaligned load of a word reads.
        let mut around = [[0; LANES]; 3];
        for (words, row) in around.iter_mut().zip(&rows) {
            let word_at = |at: usize| pheromone.get(at..at + 4).and_then(<[u8]>::first_chunk).copied();
            let starts = lanes(|lane| row[lane] + left[lane]);
            *words = lanes(|lane| word_at(starts[lane] as usize).map_or(0, u32::from_le_bytes));
        }

        // At the side of a chunk or of the grid, that word has run into other cells, so read a byte at a time.
        let at_a_side = mask(|lane| (left[lane] + 2 != right[lane]) | (left[lane] % CHUNK_SIDE + 4 > CHUNK_SIDE));
        for lane in lanes_in(at_a_side) {
            for (words, row) in around.iter_mut().zip(&rows) {
                let byte_at = |column: &Lanes| pheromone[(row[lane] + column[lane]) as usize];
                words[lane] = u32::from_le_bytes([byte_at(&left), byte_at(&middle), byte_at(&right), 0]);
            }
        }
        around
    }

    /// Picks one of each ant's `open` bearings by roulette-wheel selection, or [`STAY`] if it has none.
    ///
    /// A bearing's weight is one more than the pheromone in that neighbour, times its momentum. `chances` are uniform
    /// random words.
    #[inline(always)]
    fn roulette(&self, params: &AntParams, cells: &Lanes, states: &Lanes, open: &Lanes, chances: &Lanes) -> Lanes {
        let around = self.pheromone_around(params, cells);
        let AntParams { ahead, aslant, .. } = *params;
        let facing = lanes(|lane| states[lane] ^ (HALF_TURN * u32::from(states[lane] & TURNED != 0)));
        let mut prefix_sums = [[0; LANES]; 8];
        let mut totals = [0; LANES];
        for ((step, prefix_sum), bearing) in BEARINGS.into_iter().zip(&mut prefix_sums).zip(0u32..) {
            let row = &around[(step.y + 1) as usize];
            let byte_shift = 8 * (step.x + 1);
            totals = lanes(|lane| {
                // One more than the turn, so that straight ahead is 1, and the bearings beside it are 0 and 2.
                let turn = (bearing + 1).wrapping_sub(facing[lane]) & STATE_BEARING_MASK;
                let is_ahead = turn == 1;
                let is_aslant = turn & !2 == 0;
                let momentum = 1 + u32::from(is_ahead) * (ahead - 1) + u32::from(is_aslant) * (aslant - 1);
                let weight = (1 + ((row[lane] >> byte_shift) & 0xff)) * momentum;
                totals[lane] + if (open[lane] >> bearing) & 1 != 0 { weight } else { 0 }
            });
            *prefix_sum = totals;
        }
        let drawn = lanes(|lane| mul_hi(chances[lane], totals[lane]));
        lanes(|lane| prefix_sums.iter().map(|prefix_sum| u32::from(prefix_sum[lane] <= drawn[lane])).sum())
    }

    /// Reads the stock of each bid that [`forage`](Self::forage) has made, and drops the bids for cells with no food.
    #[inline(always)]
    pub(super) fn read_stocks(&self, bids: &mut Vec<Bid>) {
        for bid in bids.iter_mut() {
            bid.stock = self.food[bid.thing as usize].into();
        }
        bids.retain(|bid| bid.stock > 0);
    }

    /// Steps up to [`LANES`] ants, whose ids count from `first_id`.
    #[inline(always)]
    pub(super) fn forage(&self, inputs: &ForageInputs, first_id: u32, ants: &mut [Ant], outputs: &mut ForageOutputs) {
        let ForageInputs { ref params, ref ground, any_abandoned } = *inputs;
        // A short group is padded with ants that are asleep.
        let mut group = [Ant { cell: 0, state: 0 }; LANES];
        group[..ants.len()].copy_from_slice(ants);
        let cells = lanes(|lane| group[lane].cell);
        let states = lanes(|lane| group[lane].state);
        let awake = mask(|lane| group[lane].is_awake());
        let mut homing = mask(|lane| group[lane].load() > 0);
        if awake == 0 {
            return;
        }
        if any_abandoned {
            for lane in lanes_in(awake) {
                homing |= u64::from(self.nests[group[lane].nest() as usize].status == ABANDONED) << lane;
            }
        }

        // Choose bearings. Ants that are asleep have none open, so they stay.
        let mut open = lanes(|lane| ALL_BEARINGS * u32::from(group[lane].is_awake()));
        let has_obstacles = params.board.walled != 0 || params.board.table.wraps == 0;
        if has_obstacles {
            for lane in lanes_in(awake) {
                open[lane] = ground.open_bearings(cells[lane]);
            }
        }
        let chances = lanes(|lane| random(params.choice_key, first_id + lane as u32));
        let mut bearings = self.roulette(params, &cells, &states, &open, &chances);
        for lane in lanes_in(homing) {
            let cell = cells[lane];
            let home = self.nests[ants[lane].nest() as usize].cell;
            bearings[lane] = if cell == home { STAY } else { ground.bearing_to(cell, home, open[lane], chances[lane]) };
        }

        // Move.
        let new_cells = lanes(|lane| {
            let [x, y] = neighbour(params, cells[lane], bearings[lane]);
            (x | (y << 16)) as u32
        });
        let new_states = lanes(|lane| {
            let stale_flags = (MOVED | TURNED) * u32::from(states[lane] & AWAKE != 0);
            let state = states[lane] & !stale_flags;
            if bearings[lane] == STAY { state } else { (state & !STATE_BEARING_MASK) | bearings[lane] | MOVED }
        });
        let offsets = lanes(|lane| {
            let x = (new_cells[lane] & 0xffff) as i32;
            let y = (new_cells[lane] >> 16) as i32;
            column_offset(x) + row_offset(&params.board, y)
        });
        for ((ant, cell), state) in ants.iter_mut().zip(new_cells).zip(new_states) {
            *ant = Ant { cell, state };
        }

        // Searching ants bid for any food that they stand on. The stocks are read later, so that the loads overlap.
        let near_food = mask(|lane| self.food_rows.may_have_food(offsets[lane])) & awake & !homing;
        outputs.bids.extend(lanes_in(near_food).map(|lane| {
            let id = first_id + lane as u32;
            Bid { bidder: id, thing: offsets[lane], key: id, want: params.carry, stock: 0 }
        }));

        // Homing ants lay pheromone if they have food, and deliver on arriving. In an abandoned nest they fall asleep.
        for lane in lanes_in(homing) {
            let ant = &mut ants[lane];
            let nest = self.nests[ant.nest() as usize];
            let load = ant.load();
            if load > 0 {
                outputs.deposits.push(offset_of(&params.board, cells[lane]));
            }
            if ant.cell == nest.cell {
                outputs.deliveries.push(Delivery { nest: ant.nest(), load });
                ant.state &= !(MAX_LOAD << LOAD_SHIFT);
                ant.state &= !(AWAKE * u32::from(nest.status == ABANDONED));
                ant.state |= TURNED;
            }
        }
    }
}
