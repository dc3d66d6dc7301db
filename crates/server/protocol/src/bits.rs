//! Streams of bits. Bytes fill from their lowest bit, and a number's lowest bit comes first.

use crate::DecodeError;

/// A stream of bits that is being added to the end of some bytes. It must be [finished](Self::finish).
pub(crate) struct BitWriter<'a> {
    bytes: &'a mut Vec<u8>,
    /// The bits that are not in `bytes` yet.
    pending: u64,
    /// How many bits are pending. It is under 8 between calls.
    pending_bits: u32,
}

impl<'a> BitWriter<'a> {
    pub fn new(bytes: &'a mut Vec<u8>) -> Self {
        Self { bytes, pending: 0, pending_bits: 0 }
    }

    /// Writes `value`, which must fit in `bits`. That is at most 32.
    #[inline]
    pub fn write(&mut self, value: u32, bits: u32) {
        self.pending |= u64::from(value) << self.pending_bits;
        self.pending_bits += bits;
        // Adding all eight bytes and keeping the whole ones takes no branch that could be mispredicted.
        let length = self.bytes.len() + self.pending_bits as usize / 8;
        self.bytes.extend_from_slice(&self.pending.to_le_bytes());
        self.bytes.truncate(length);
        self.pending >>= self.pending_bits / 8 * 8;
        self.pending_bits %= 8;
    }

    /// Writes each `(value, bits)`. For many short codes this is faster than a [`write`](Self::write) for each.
    #[inline]
    pub fn write_all(&mut self, codes: impl ExactSizeIterator<Item = (u32, u32)>) {
        let mut length = self.bytes.len();
        self.bytes.resize(length + size_of::<u32>() * codes.len() + size_of::<u64>(), 0);
        let room = self.bytes.as_mut_slice();
        let mut pending = self.pending;
        let mut pending_bits = self.pending_bits;
        for (value, bits) in codes {
            pending |= u64::from(value) << pending_bits;
            pending_bits += bits;
            room[length..][..size_of::<u64>()].copy_from_slice(&pending.to_le_bytes());
            length += pending_bits as usize / 8;
            pending >>= pending_bits / 8 * 8;
            pending_bits %= 8;
        }
        self.bytes.truncate(length);
        self.pending = pending;
        self.pending_bits = pending_bits;
    }

    #[inline]
    pub fn write_flag(&mut self, flag: bool) {
        self.write(flag.into(), 1);
    }

    /// Writes a number in the exponential Golomb code, in which small ones are short.
    #[inline]
    pub fn write_small(&mut self, value: u32) {
        let successor = value + 1;
        let zeros = successor.ilog2();
        self.write(1 << zeros, zeros + 1);
        self.write(successor - (1 << zeros), zeros);
    }

    /// Ends the stream, with zeros up to a whole byte.
    #[inline]
    pub fn finish(mut self) {
        self.write(0, 7);
    }
}

/// A stream of bits that is being read.
#[derive(Clone)]
pub(crate) struct BitReader<'a> {
    bytes: &'a [u8],
    /// The bits read so far.
    position: usize,
}

impl<'a> BitReader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    /// Returns the next 32 bits without moving on. Those past the end are zero.
    #[inline]
    pub fn peek(&self) -> u32 {
        let rest = &self.bytes[self.position / 8..];
        let window = rest.first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [0; 8];
            padded[..rest.len()].copy_from_slice(rest);
            padded
        });
        (u64::from_le_bytes(window) >> (self.position % 8)) as u32
    }

    #[inline]
    pub fn skip(&mut self, bits: u32) -> Result<(), DecodeError> {
        if bits as usize > self.bits_left() {
            return Err(DecodeError::CutShort);
        }
        self.position += bits as usize;
        Ok(())
    }

    /// Reads a number of up to 32 bits.
    #[inline]
    pub fn read(&mut self, bits: u32) -> Result<u32, DecodeError> {
        let value = u64::from(self.peek()) & ((1 << bits) - 1);
        self.skip(bits)?;
        Ok(value as u32)
    }

    #[inline]
    pub fn read_flag(&mut self) -> Result<bool, DecodeError> {
        Ok(self.read(1)? != 0)
    }

    /// Reads what [`BitWriter::write_small`] wrote.
    pub fn read_small(&mut self) -> Result<u32, DecodeError> {
        let zeros = self.peek().trailing_zeros();
        self.skip(zeros + 1)?;
        if zeros == u32::BITS {
            return Err(DecodeError::Malformed("a number is too long"));
        }
        Ok((1 << zeros) + self.read(zeros)? - 1)
    }

    /// Moves on to the start of a byte.
    pub fn align(&mut self) {
        self.position = self.position.next_multiple_of(8);
    }

    #[inline]
    pub fn bits_left(&self) -> usize {
        8 * self.bytes.len() - self.position
    }
}
