//! A chunk of 32x32 cells, and its snapshot: all of it, as bits.

use crate::DecodeError;
use crate::bits::{BitReader, BitWriter};

/// The cells along a chunk's side.
pub const CHUNK_SIDE: u32 = 32;
/// The cells in a chunk.
pub const CHUNK_CELLS: usize = (CHUNK_SIDE * CHUNK_SIDE) as usize;
/// The columns and rows that a step along each bearing moves by. Bearings go clockwise from the right, and y is down.
pub const STEPS: [[i8; 2]; 8] = [[1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1]];

const COORDINATE_BITS: u32 = 5;
const BEARING_BITS: u32 = 3;
pub(crate) const LOAD_BITS: u32 = 8;
const PHEROMONE_BITS: u32 = 8;
pub(crate) const FOOD_BITS: u32 = 16;
const SLOT_BITS: u32 = 16;

/// One ant in a chunk.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ant {
    /// The ant's number in the colony, which it keeps. Divided by the ants in a nest, it gives its nest's slot.
    pub id: u32,
    /// The column and row within the chunk.
    pub cell: [u8; 2],
    /// The way that the ant faces, as an index into [`STEPS`].
    pub bearing: u8,
    /// The food that the ant carries.
    pub load: u8,
    /// Whether the last delta had the ant stand still. Otherwise it is drawn coming from the cell behind it.
    pub has_stayed: bool,
    /// The bearing before the last delta, from which the ant is drawn turning.
    pub old_bearing: u8,
}

/// One nest in a chunk.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Nest {
    /// The nest's index in the colony's pool.
    pub slot: u16,
    /// The column and row within the chunk.
    pub cell: [u8; 2],
    /// Whether the nest's ants are walking home to stay.
    pub is_abandoned: bool,
    /// The name of the nest's player, or nothing if it has none.
    pub name: String,
}

/// What one tick does to pheromone: the numbers of the engine's `PheromoneRule`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PheromoneRule {
    /// What each cell loses.
    pub evaporation: u8,
    /// What a cell gains if any ant in it had food as the tick began.
    pub deposit: u8,
    /// The most in a cell.
    pub saturation: u8,
}

/// All that a client knows of 32x32 cells.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chunk {
    /// The ants in the chunk, in order of id.
    pub ants: Vec<Ant>,
    /// The nests in the chunk, in order of slot.
    pub nests: Vec<Nest>,
    /// The pheromone in each cell, row by row.
    pub pheromone: [u8; CHUNK_CELLS],
    /// The food in each cell, row by row.
    pub food: [u16; CHUNK_CELLS],
}

impl Ant {
    /// Creates an ant of which nothing earlier is known.
    #[inline]
    pub fn new(id: u32, cell: [u8; 2], bearing: u8, load: u8) -> Self {
        Self { id, cell, bearing, load, has_stayed: false, old_bearing: bearing }
    }

    /// Writes the whole ant, with `id_bits` for its id.
    #[inline]
    pub(crate) fn write(&self, to: &mut BitWriter, id_bits: u32) {
        to.write(self.id, id_bits);
        write_cell(to, self.cell);
        to.write(self.bearing.into(), BEARING_BITS);
        to.write_flag(self.load > 0);
        if self.load > 0 {
            to.write(self.load.into(), LOAD_BITS);
        }
    }

    #[inline]
    pub(crate) fn read(from: &mut BitReader, id_bits: u32) -> Result<Self, DecodeError> {
        let id = from.read(id_bits)?;
        let cell = read_cell(from)?;
        let bearing = from.read(BEARING_BITS)? as u8;
        let load = if from.read_flag()? { from.read(LOAD_BITS)? as u8 } else { 0 };
        Ok(Self::new(id, cell, bearing, load))
    }
}

#[inline]
fn write_cell(to: &mut BitWriter, [x, y]: [u8; 2]) {
    to.write(u32::from(x) | (u32::from(y) << COORDINATE_BITS), 2 * COORDINATE_BITS);
}

#[inline]
fn read_cell(from: &mut BitReader) -> Result<[u8; 2], DecodeError> {
    let index = from.read(2 * COORDINATE_BITS)?;
    Ok([(index % CHUNK_SIDE) as u8, (index / CHUNK_SIDE) as u8])
}

pub(crate) fn write_nests(to: &mut BitWriter, nests: &[Nest]) {
    to.write_small(nests.len() as u32);
    for nest in nests {
        to.write(nest.slot.into(), SLOT_BITS);
        write_cell(to, nest.cell);
        to.write_flag(nest.is_abandoned);
        to.write_small(nest.name.len() as u32);
        for byte in nest.name.bytes() {
            to.write(byte.into(), u8::BITS);
        }
    }
}

pub(crate) fn read_nests(from: &mut BitReader) -> Result<Vec<Nest>, DecodeError> {
    let mut nests = Vec::new();
    for _ in 0..from.read_small()? {
        let slot = from.read(SLOT_BITS)? as u16;
        let cell = read_cell(from)?;
        let is_abandoned = from.read_flag()?;
        let mut name = Vec::new();
        for _ in 0..from.read_small()? {
            name.push(from.read(u8::BITS)? as u8);
        }
        let name = String::from_utf8(name).map_err(|_| DecodeError::Malformed("a name is not UTF-8"))?;
        nests.push(Nest { slot, cell, is_abandoned, name });
    }
    Ok(nests)
}

/// Writes a list of `(index, amount)`, in order of index: its length, and then for each the cells skipped and the
/// amount.
pub(crate) fn write_amounts(to: &mut BitWriter, cells: impl ExactSizeIterator<Item = (u16, u16)>, amount_bits: u32) {
    to.write_small(cells.len() as u32);
    let mut next = 0;
    for (index, amount) in cells {
        to.write_small((index - next).into());
        to.write(amount.into(), amount_bits);
        next = index + 1;
    }
}

/// Reads what [`write_amounts`] wrote, and calls `set` with each index, which is within a chunk, and its amount.
pub(crate) fn read_amounts(
    from: &mut BitReader,
    amount_bits: u32,
    mut set: impl FnMut(usize, u16),
) -> Result<(), DecodeError> {
    let mut next = 0usize;
    for _ in 0..from.read_small()? {
        let index = next.saturating_add(from.read_small()? as usize);
        if index >= CHUNK_CELLS {
            return Err(DecodeError::Malformed("a cell is outside its chunk"));
        }
        set(index, from.read(amount_bits)? as u16);
        next = index + 1;
    }
    Ok(())
}

/// Writes the cells that are not zero.
fn write_layer<T: Copy + Into<u16>>(to: &mut BitWriter, cells: &[T; CHUNK_CELLS], amount_bits: u32) {
    let mut nonzero = Vec::new();
    let rows = cells.as_chunks::<{ CHUNK_SIDE as usize }>().0.iter().zip((0..).step_by(CHUNK_SIDE as usize));
    for (row, first) in rows.filter(|(row, _)| row.iter().fold(0, |any, &amount| any | amount.into()) != 0) {
        nonzero.extend((first..).zip(row.map(Into::into)).filter(|&(_, amount): &(u16, u16)| amount != 0));
    }
    write_amounts(to, nonzero.into_iter(), amount_bits);
}

impl Chunk {
    /// Returns the chunk's snapshot.
    pub fn snapshot(&self, id_bits: u32) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut bits = BitWriter::new(&mut bytes);
        bits.write_small(self.ants.len() as u32);
        for ant in &self.ants {
            ant.write(&mut bits, id_bits);
        }
        write_layer(&mut bits, &self.pheromone, PHEROMONE_BITS);
        write_layer(&mut bits, &self.food, FOOD_BITS);
        write_nests(&mut bits, &self.nests);
        bits.finish();
        bytes
    }

    /// Returns the CRC-32 of the chunk's snapshot.
    pub fn checksum(&self, id_bits: u32) -> u32 {
        crc32fast::hash(&self.snapshot(id_bits))
    }

    pub(crate) fn read_snapshot(from: &mut BitReader, id_bits: u32) -> Result<Self, DecodeError> {
        let mut ants = Vec::new();
        for _ in 0..from.read_small()? {
            ants.push(Ant::read(from, id_bits)?);
        }
        let mut pheromone = [0; CHUNK_CELLS];
        read_amounts(from, PHEROMONE_BITS, |index, amount| pheromone[index] = amount as u8)?;
        let mut food = [0; CHUNK_CELLS];
        read_amounts(from, FOOD_BITS, |index, amount| food[index] = amount)?;
        let nests = read_nests(from)?;
        Ok(Self { ants, nests, pheromone, food })
    }

    /// Evaporates and lays one tick's pheromone, as the engine does. The ants must be as that tick began.
    pub(crate) fn renew_pheromone(&mut self, rule: PheromoneRule, last_rule: PheromoneRule) {
        if rule.evaporation > 0 || rule.saturation < last_rule.saturation {
            for amount in &mut self.pheromone {
                *amount = amount.saturating_sub(rule.evaporation).min(rule.saturation);
            }
        }
        // A bit for each cell, since a cell gains one deposit however many ants leave it.
        let mut laid_on = [0u32; CHUNK_SIDE as usize];
        for ant in self.ants.iter().filter(|ant| ant.load > 0) {
            let [x, y] = ant.cell.map(usize::from);
            if laid_on[y] & (1 << x) == 0 {
                laid_on[y] |= 1 << x;
                let amount = &mut self.pheromone[y * CHUNK_SIDE as usize + x];
                *amount = amount.saturating_add(rule.deposit).min(rule.saturation);
            }
        }
    }
}
