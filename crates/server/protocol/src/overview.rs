//! The overview: a coarse map of the whole colony, whose size does not grow with the colony's.

use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec_with_limit;

use crate::{DecodeError, kind};

/// How many colours nests have. A nest's colour is its slot modulo this.
pub const NEST_COLORS: u32 = 12;
const COMPRESSION_LEVEL: u8 = 4;
/// The bytes of a [`Texel`].
const PLANES: usize = 4;
/// The columns and rows of the places that a nest can have within its texel.
const NEST_PLACES: u32 = 4;

/// One square of the overview. A level runs from 0 for none to [`Texel::MAX_LEVEL`], and is logarithmic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Texel {
    /// The level of ants.
    pub ants: u8,
    /// The level of pheromone.
    pub pheromone: u8,
    /// The level of food.
    pub food: u8,
    /// 0, or the colour and place of an inhabited nest.
    nest: u8,
}

impl Texel {
    /// The highest level.
    pub const MAX_LEVEL: u8 = 15;

    /// Marks a nest in this texel. `place` is its column and row as shares of the texel's side, from 0 up to 1.
    pub fn set_nest(&mut self, slot: u32, place: [f32; 2]) {
        let [x, y] = place.map(|share| ((share * NEST_PLACES as f32) as u32).min(NEST_PLACES - 1));
        self.nest = (1 + (slot % NEST_COLORS * NEST_PLACES + y) * NEST_PLACES + x) as u8;
    }

    /// Returns the colour and the rough place of a nest in this texel, if it has one.
    pub fn nest(self) -> Option<(u32, [f32; 2])> {
        let code = u32::from(self.nest.checked_sub(1)?);
        let place = [code, code / NEST_PLACES].map(|index| ((index % NEST_PLACES) as f32 + 0.5) / NEST_PLACES as f32);
        Some((code / (NEST_PLACES * NEST_PLACES) % NEST_COLORS, place))
    }
}

/// A map of the whole colony.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Overview {
    /// The columns and rows of texels, each at most [`Overview::MAX_SIDE`].
    pub size: [u8; 2],
    /// The chunks along a texel's side.
    pub chunks_per_texel: u8,
    /// The texels, row by row.
    pub texels: Vec<Texel>,
}

impl Overview {
    /// The most texels along a side.
    pub const MAX_SIDE: u32 = 128;

    /// Returns the binary message. The texels are deflated a plane at a time, which compresses best.
    pub fn to_message(&self) -> Vec<u8> {
        let planes: [fn(&Texel) -> u8; PLANES] =
            [|texel| texel.ants, |texel| texel.pheromone, |texel| texel.food, |texel| texel.nest];
        let bytes: Vec<u8> = planes.into_iter().flat_map(|plane| self.texels.iter().map(plane)).collect();
        let mut message = vec![kind::OVERVIEW, self.size[0], self.size[1], self.chunks_per_texel];
        message.extend(compress_to_vec(&bytes, COMPRESSION_LEVEL));
        message
    }

    /// Reads the binary message.
    pub fn from_message(message: &[u8]) -> Result<Self, DecodeError> {
        let &[
            kind::OVERVIEW,
            columns @ 1..=u8::MAX,
            rows @ 1..=u8::MAX,
            chunks_per_texel @ 1..=u8::MAX,
            ref deflated @ ..,
        ] = message
        else {
            return Err(DecodeError::Malformed("it is not an overview"));
        };
        let area = usize::from(columns) * usize::from(rows);
        let bytes = decompress_to_vec_with_limit(deflated, PLANES * area).ok();
        let bytes = bytes.filter(|bytes| bytes.len() == PLANES * area);
        let bytes = bytes.ok_or(DecodeError::Malformed("its texels do not inflate to its size"))?;
        let texel = |index: usize| {
            let [ants, pheromone, food, nest] = std::array::from_fn(|plane| bytes[plane * area + index]);
            Texel { ants, pheromone, food, nest }
        };
        Ok(Self { size: [columns, rows], chunks_per_texel, texels: (0..area).map(texel).collect() })
    }
}
