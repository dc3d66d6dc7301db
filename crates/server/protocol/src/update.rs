//! An update: the one binary message that a client of the colony game gets for each tick.
//!
//! It has a header, then two bits for each chunk of the viewport that say what is sent of it, and then those snapshots
//! and deltas.

use crate::bits::BitReader;
use crate::chunk::PheromoneRule;
use crate::viewport::Viewport;
use crate::{DecodeError, kind};

/// The bits that say what an update has of one chunk.
pub(crate) const PART_BITS: u32 = 2;
const PARTS_PER_BYTE: usize = (u8::BITS / PART_BITS) as usize;

pub(crate) const PENDING: u8 = 0;
pub(crate) const QUIET: u8 = 1;
pub(crate) const DELTA: u8 = 2;
pub(crate) const SNAPSHOT: u8 = 3;

/// What an update starts with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct UpdateHeader {
    /// The low 32 bits of the tick that the world has reached.
    pub tick: u32,
    /// The low 32 bits of the Unix time, in milliseconds, at which the tick was due to start.
    pub due: u32,
    /// What the tick did to pheromone.
    pub rule: PheromoneRule,
    /// The chunks that the update is about. The client forgets all others.
    pub viewport: Viewport,
}

/// What an update has of one chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChunkPart<'a> {
    /// Nothing yet: a snapshot will come.
    Pending,
    /// Nothing, since only pheromone has changed.
    Quiet,
    /// A [`Delta`](crate::Delta).
    Delta(&'a [u8]),
    /// A [`snapshot`](crate::Chunk::snapshot).
    Snapshot(&'a [u8]),
}

/// Adds an update to `out`. `parts` has one item for each chunk of the header's viewport.
pub fn write_update<'a>(header: &UpdateHeader, parts: impl Iterator<Item = ChunkPart<'a>>, out: &mut Vec<u8>) {
    let UpdateHeader { tick, due, rule, viewport } = *header;
    out.push(kind::UPDATE);
    out.extend(tick.to_le_bytes());
    out.extend(due.to_le_bytes());
    out.extend([rule.evaporation, rule.deposit, rule.saturation]);
    out.extend(viewport.column.to_le_bytes());
    out.extend(viewport.row.to_le_bytes());
    out.extend([viewport.columns, viewport.rows]);

    let tags_start = out.len();
    out.resize(tags_start + (viewport.area() as usize).div_ceil(PARTS_PER_BYTE), 0);
    for (index, part) in parts.enumerate() {
        let (tag, bytes) = match part {
            ChunkPart::Pending => (PENDING, &[][..]),
            ChunkPart::Quiet => (QUIET, &[][..]),
            ChunkPart::Delta(bytes) => (DELTA, bytes),
            ChunkPart::Snapshot(bytes) => (SNAPSHOT, bytes),
        };
        out[tags_start + index / PARTS_PER_BYTE] |= tag << (PART_BITS as usize * (index % PARTS_PER_BYTE));
        out.extend_from_slice(bytes);
    }
}

impl UpdateHeader {
    /// Reads only the header of an update.
    pub fn of_update(message: &[u8]) -> Result<Self, DecodeError> {
        Self::read(&mut BitReader::new(message))
    }

    pub(crate) fn read(from: &mut BitReader) -> Result<Self, DecodeError> {
        if from.read(8)? != u32::from(kind::UPDATE) {
            return Err(DecodeError::Malformed("it is not an update"));
        }
        Ok(Self {
            tick: from.read(32)?,
            due: from.read(32)?,
            rule: PheromoneRule {
                evaporation: from.read(8)? as u8,
                deposit: from.read(8)? as u8,
                saturation: from.read(8)? as u8,
            },
            viewport: Viewport {
                column: from.read(16)? as u16,
                row: from.read(16)? as u16,
                columns: from.read(8)? as u8,
                rows: from.read(8)? as u8,
            },
        })
    }
}
