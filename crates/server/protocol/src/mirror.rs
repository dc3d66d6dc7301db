//! A client's copy of the chunks in its viewport.

use crate::DecodeError;
use crate::bits::BitReader;
use crate::chunk::Chunk;
use crate::messages::ColonyFacts;
use crate::update::{DELTA, PART_BITS, PENDING, SNAPSHOT, UpdateHeader};

/// A copy of some of a colony's chunks, which updates keep equal to the server's.
pub struct Mirror {
    id_bits: u32,
    max_chunks: u32,
    /// The header of the last update.
    header: UpdateHeader,
    /// An entry for each chunk of the last update's viewport, which is `None` until its snapshot comes.
    chunks: Vec<Option<Box<Chunk>>>,
    checks: u64,
}

impl Mirror {
    /// Creates a mirror that has no chunks yet. It serves for one connection.
    pub fn new(facts: &ColonyFacts) -> Self {
        Self {
            id_bits: facts.id_bits(),
            max_chunks: facts.max_view_chunks,
            header: UpdateHeader::default(),
            chunks: Vec::new(),
            checks: 0,
        }
    }

    /// Returns the header of the last update.
    pub fn header(&self) -> &UpdateHeader {
        &self.header
    }

    /// Returns how many times a chunk has been found to match a checksum from the server.
    pub fn checks(&self) -> u64 {
        self.checks
    }

    /// Returns the chunk at a column and row of chunks, if the mirror has it.
    pub fn chunk(&self, at: [u32; 2]) -> Option<&Chunk> {
        self.chunks.get(self.header.viewport.index_of(at)?)?.as_deref()
    }

    /// Returns each chunk that the mirror has, with its column and row.
    pub fn chunks(&self) -> impl Iterator<Item = ([u32; 2], &Chunk)> {
        let entries = self.header.viewport.chunks().zip(&self.chunks);
        entries.filter_map(|(at, chunk)| Some((at, chunk.as_deref()?)))
    }

    /// Applies an update. After an error the mirror is empty, and the client should connect again.
    pub fn apply(&mut self, message: &[u8]) -> Result<(), DecodeError> {
        let outcome = self.try_apply(message);
        if outcome.is_err() {
            self.header = UpdateHeader::default();
            self.chunks.clear();
        }
        outcome
    }

    fn try_apply(&mut self, message: &[u8]) -> Result<(), DecodeError> {
        let mut tags = BitReader::new(message);
        let header = UpdateHeader::read(&mut tags)?;
        if header.viewport.area() > self.max_chunks {
            return Err(DecodeError::Malformed("the viewport is too large"));
        }
        let mut parts = tags.clone();
        parts.skip(PART_BITS * header.viewport.area())?;
        parts.align();

        let is_next_tick = header.tick == self.header.tick.wrapping_add(1);
        let last_rule = self.header.rule;
        self.move_to(header);
        for entry in &mut self.chunks {
            match tags.read(PART_BITS)? as u8 {
                PENDING => *entry = None,
                SNAPSHOT => *entry = Some(Box::new(Chunk::read_snapshot(&mut parts, self.id_bits)?)),
                tag => {
                    let chunk = entry.as_mut().filter(|_| is_next_tick).ok_or(DecodeError::MissingChunk)?;
                    chunk.renew_pheromone(header.rule, last_rule);
                    if tag == DELTA {
                        self.checks += u64::from(chunk.apply_delta(&mut parts, self.id_bits)?);
                    } else {
                        chunk.ants.iter_mut().for_each(|ant| ant.has_stayed = true);
                    }
                }
            }
            parts.align();
        }
        if parts.bits_left() > 0 {
            return Err(DecodeError::Malformed("it goes on after its last chunk"));
        }
        Ok(())
    }

    /// Takes on a new header, and keeps the chunks that are still in its viewport.
    fn move_to(&mut self, header: UpdateHeader) {
        let old = std::mem::replace(&mut self.header, header).viewport;
        if old != header.viewport {
            let kept = header.viewport.chunks().map(|at| self.chunks[old.index_of(at)?].take());
            self.chunks = kept.collect();
        }
    }
}
