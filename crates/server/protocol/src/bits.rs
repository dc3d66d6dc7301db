//! Streams of bits. Bytes fill from their lowest bit, and a number's lowest bit comes first.

use crate::DecodeError;

/// The bits that a [`BitWriter`] gathers before it adds them to its bytes.
const WORD_BITS: u32 = 32;

/// A stream of bits that is being written.
#[derive(Clone, Default)]
pub(crate) struct BitWriter {
    /// The bits that are not in `bytes` yet.
    pending: u64,
    /// How many bits are pending. It is under [`WORD_BITS`] between calls.
    pending_bits: u32,
    bytes: Vec<u8>,
}

impl BitWriter {
    /// Writes `value`, which must fit in `bits`. That is at most 32.
    #[inline]
    pub fn write(&mut self, value: u32, bits: u32) {
        self.pending |= u64::from(value) << self.pending_bits;
        self.pending_bits += bits;
        if self.pending_bits >= WORD_BITS {
            self.bytes.extend_from_slice(&(self.pending as u32).to_le_bytes());
            self.pending >>= WORD_BITS;
            self.pending_bits -= WORD_BITS;
        }
    }

    #[inline]
    pub fn write_flag(&mut self, flag: bool) {
        self.write(flag.into(), 1);
    }

    /// Writes a number in the exponential Golomb code, in which small ones are short.
    pub fn write_small(&mut self, value: u32) {
        let successor = value + 1;
        let zeros = successor.ilog2();
        self.write(1 << zeros, zeros + 1);
        self.write(successor - (1 << zeros), zeros);
    }

    /// Moves all the bits of `other` to the end of this stream.
    pub fn append(&mut self, other: &mut Self) {
        for word in other.bytes.as_chunks().0 {
            self.write(u32::from_le_bytes(*word), WORD_BITS);
        }
        self.write(other.pending as u32, other.pending_bits);
        other.clear();
    }

    /// Moves the bits to the end of `out`, with zeros up to a whole byte.
    pub fn finish(&mut self, out: &mut Vec<u8>) {
        out.extend_from_slice(&self.bytes);
        let length = out.len() + self.pending_bits.div_ceil(8) as usize;
        out.extend_from_slice(&self.pending.to_le_bytes());
        out.truncate(length);
        self.clear();
    }

    pub fn clear(&mut self) {
        self.pending = 0;
        self.pending_bits = 0;
        self.bytes.clear();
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
