//! A delta: what one tick does to one chunk.
//!
//! It has a prefix code for each ant that was in the chunk, in order of id, so no id is sent for those. Most ants go on
//! ahead or turn a little, which takes 1 to 3 bits. Then come the ants that have arrived, and then
//! any changes to food and nests.

use std::hint::select_unpredictable;

use crate::DecodeError;
use crate::bits::{BitReader, BitWriter};
use crate::chunk::{
    Ant, CHUNK_SIDE, Chunk, FOOD_BITS, LOAD_BITS, Nest, STEPS, read_amounts, read_nests, write_amounts, write_nests,
};

// A symbol from 0 to 7 is a step after a turn of so many eighths clockwise. The others have names.
const STAY: usize = 8;
/// The ant is no longer in the chunk, and did not get out by a plain step.
const GONE: usize = 9;
/// The ant's new load follows, and then the symbol for its move.
const NEW_LOAD: usize = 10;

/// Each symbol's code, with its first bit lowest, and the code's length.
const CODES: [(u8, u8); 11] = [
    (0b0, 1),
    (0b01, 2),
    (0b000_111, 6),
    (0b001_111, 6),
    (0b010_111, 6),
    (0b011_111, 6),
    (0b100_111, 6),
    (0b011, 3),
    (0b101_111, 6),
    (0b110_111, 6),
    (0b111_111, 6),
];
const LONGEST_CODE: u32 = 6;

/// The symbol whose code each [`LONGEST_CODE`] bits start with.
const SYMBOLS: [u8; 1 << LONGEST_CODE] = {
    let mut symbols = [0; 1 << LONGEST_CODE];
    let mut symbol = 0;
    while symbol < CODES.len() {
        let (code, length) = CODES[symbol];
        let mut bits = code as usize;
        while bits < symbols.len() {
            symbols[bits] = symbol as u8;
            bits += 1 << length;
        }
        symbol += 1;
    }
    symbols
};

/// A cell whose food has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FoodChange {
    /// The cell's index in its chunk.
    pub index: u16,
    /// The food that the cell has now.
    pub amount: u16,
}

/// What one ant did in a tick, as the chunk that it was in tells it: a symbol, and perhaps a new load.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move(u16);

impl Move {
    /// The ant has neither moved nor turned.
    pub const STAY: Self = Self(STAY as u16);
    /// The ant has left by something other than a step, such as over the world's edge or into its nest.
    pub const GONE: Self = Self(GONE as u16);

    const SYMBOL_MASK: u16 = 0xf;
    const HAS_LOAD: u16 = 0x10;
    const LOAD_SHIFT: u32 = 8;

    /// The ant has turned from one bearing to another and taken a step, perhaps out of the chunk.
    #[inline]
    pub fn step(old_bearing: u8, new_bearing: u8) -> Self {
        Self((new_bearing.wrapping_sub(old_bearing) % STEPS.len() as u8).into())
    }

    /// Returns this move for an ant whose load has changed.
    #[inline]
    #[must_use]
    pub fn with_load(self, load: u8) -> Self {
        Self(self.0 | Self::HAS_LOAD | (u16::from(load) << Self::LOAD_SHIFT))
    }

    /// Returns the move's bits, and how many there are.
    #[inline]
    fn code(self) -> (u32, u32) {
        let code_of = |symbol: usize| (u32::from(CODES[symbol].0), u32::from(CODES[symbol].1));
        let (bits, length) = code_of((self.0 & Self::SYMBOL_MASK).into());
        let (prefix, prefix_length) = code_of(NEW_LOAD);
        let load = u32::from(self.0 >> Self::LOAD_SHIFT);
        let with_load = (prefix | ((load | (bits << LOAD_BITS)) << prefix_length), prefix_length + LOAD_BITS + length);
        select_unpredictable(self.0 & Self::HAS_LOAD != 0, with_load, (bits, length))
    }
}

/// What one tick has done to one chunk.
#[derive(Clone, Copy, Debug)]
pub struct Delta<'a> {
    /// A move for each ant that was in the chunk, in order of id.
    pub moves: &'a [Move],
    /// The ants that have come into the chunk.
    pub arrivals: &'a [Ant],
    /// The cells whose food has changed, in order of index.
    pub food: &'a [FoodChange],
    /// All of the chunk's nests, if any has changed.
    pub nests: Option<&'a [Nest]>,
    /// The chunk's [`checksum`](Chunk::checksum) after the tick, if it is to be checked.
    pub checksum: Option<u32>,
}

impl Delta<'_> {
    /// Adds the delta to `out`, or nothing if the chunk was quiet.
    pub fn write(&self, id_bits: u32, out: &mut Vec<u8>) {
        let have_all_stayed = self.moves.iter().all(|&step| step == Move::STAY);
        if have_all_stayed && self.arrivals.is_empty() && self.food.is_empty() && self.nests.is_none() {
            return;
        }
        let mut bits = BitWriter::new(out);
        bits.write_all(self.moves.iter().map(|step| step.code()));
        for ant in self.arrivals {
            bits.write_flag(true);
            ant.write(&mut bits, id_bits);
        }
        bits.write_flag(false);
        write_amounts(&mut bits, self.food.iter().map(|change| (change.index, change.amount)), FOOD_BITS);
        bits.write_flag(self.nests.is_some());
        if let Some(nests) = self.nests {
            write_nests(&mut bits, nests);
        }
        bits.write_flag(self.checksum.is_some());
        if let Some(checksum) = self.checksum {
            bits.write(checksum, u32::BITS);
        }
        bits.finish();
    }
}

#[inline]
fn read_symbol(from: &mut BitReader) -> Result<usize, DecodeError> {
    let symbol = usize::from(SYMBOLS[from.peek() as usize % SYMBOLS.len()]);
    from.skip(CODES[symbol].1.into())?;
    Ok(symbol)
}

/// Reads and makes one ant's move. Returns whether the ant is still in the chunk.
#[inline]
fn read_move(from: &mut BitReader, ant: &mut Ant) -> Result<bool, DecodeError> {
    let mut symbol = read_symbol(from)?;
    if symbol == NEW_LOAD {
        ant.load = from.read(LOAD_BITS)? as u8;
        symbol = read_symbol(from)?;
    }
    ant.has_stayed = symbol == STAY;
    ant.old_bearing = ant.bearing;
    match symbol {
        STAY => Ok(true),
        GONE => Ok(false),
        NEW_LOAD => Err(DecodeError::Malformed("an ant has two loads")),
        turn => {
            let bearing = (usize::from(ant.bearing) + turn) % STEPS.len();
            let [right, down] = STEPS[bearing];
            ant.bearing = bearing as u8;
            ant.cell = [ant.cell[0].wrapping_add_signed(right), ant.cell[1].wrapping_add_signed(down)];
            Ok(u32::from(ant.cell[0] | ant.cell[1]) < CHUNK_SIDE)
        }
    }
}

impl Chunk {
    /// Applies a delta. Returns whether it had a checksum, which has then been checked.
    pub(crate) fn apply_delta(&mut self, from: &mut BitReader, id_bits: u32) -> Result<bool, DecodeError> {
        let mut kept = 0;
        for index in 0..self.ants.len() {
            let mut ant = self.ants[index];
            let is_kept = read_move(from, &mut ant)?;
            self.ants[kept] = ant;
            kept += usize::from(is_kept);
        }
        self.ants.truncate(kept);
        while from.read_flag()? {
            let ant = Ant::read(from, id_bits)?;
            let index = self.ants.partition_point(|other| other.id < ant.id);
            self.ants.insert(index, ant);
        }

        read_amounts(from, FOOD_BITS, |index, amount| self.food[index] = amount)?;
        if from.read_flag()? {
            self.nests = read_nests(from)?;
        }
        let has_checksum = from.read_flag()?;
        if has_checksum && from.read(u32::BITS)? != self.checksum(id_bits) {
            return Err(DecodeError::Mismatch);
        }
        Ok(has_checksum)
    }
}
