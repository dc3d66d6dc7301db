//! Reading ants, food and pheromone by chunks of 32x32 cells, for a program that follows only part of a colony.

use std::borrow::Cow;
use std::fmt;

use super::ants::AntState;
use crate::error::{Error, Result};
use crate::gpu::{Backend, block_on};
use crate::scene::Kind;
use crate::systems::ants::{Ant, AntColony, AntParams};
use crate::world::{Grid, World};

/// A chunk of a colony of ants whose food or pheromone may have changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "dirty")]
pub struct ChangedChunk {
    /// The chunk's number. A chunk is 32x32 cells, and chunks are numbered row by row.
    pub chunk: u32,
    /// A bit for each row of the chunk in which food may have changed, with the top row lowest.
    pub food_rows: u32,
    /// Whether pheromone may have changed.
    pub pheromone: bool,
}

/// Some or all of the ants that are out, which [`World::ants_in_chunks`] returns.
#[derive(Clone)]
pub struct AntsById<'a>(Cow<'a, [Ant]>);

impl AntsById<'_> {
    /// Returns the ants that were read, in order of id.
    pub fn iter(&self) -> impl Iterator<Item = AntState> {
        self.0.iter().zip(0..).filter(|(ant, _)| ant.is_awake()).map(|(&ant, id)| AntState::new(id, ant))
    }

    /// Returns the cells, bearings and loads of the `N` ids from `first_id`, in a form that SIMD can take.
    ///
    /// A cell has its column in the low 16 bits, and its row in the high. An id that is not out, or was not read, has
    /// the cell `u32::MAX` and zeros.
    #[inline(always)]
    pub fn lanes<const N: usize>(&self, first_id: u32) -> ([u32; N], [u8; N], [u8; N]) {
        let rest = self.0.get(first_id as usize..).unwrap_or_default();
        let padded;
        let ants: &[Ant; N] = match rest.first_chunk() {
            Some(ants) => ants,
            None => {
                padded = std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or_default());
                &padded
            }
        };
        let mut cells = [0; N];
        let mut bearings = [0; N];
        let mut loads = [0; N];
        for (lane, ant) in ants.iter().enumerate() {
            let if_out = u32::from(ant.is_awake()).wrapping_neg();
            cells[lane] = ant.cell | !if_out;
            bearings[lane] = (ant.bearing() & if_out) as u8;
            loads[lane] = (ant.load() & if_out) as u8;
        }
        (cells, bearings, loads)
    }
}

impl fmt::Debug for AntsById<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "AntsById({} ants)", self.iter().count())
    }
}

/// What one chunk of a colony of ants holds in all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ChunkTotals {
    /// The ants that are out in the chunk.
    pub ants: u32,
    /// The food that those ants carry.
    pub carried: u32,
    /// The food on the ground.
    pub food: u32,
    /// The pheromone in all of its cells.
    pub pheromone: u32,
}

/// What one tick does to pheromone, so that a copy of a chunk can keep up without reading it again.
///
/// Every cell loses `evaporation`, down to 0. Each cell in which any ant had food as the tick began then gains
/// `deposit` once. No cell is left with more than `saturation`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PheromoneRule {
    /// What each cell loses. With a fractional rate in the scene, it differs from tick to tick.
    pub evaporation: u8,
    /// What a cell gains.
    pub deposit: u8,
    /// The most in a cell.
    pub saturation: u8,
}

impl World {
    /// Returns the columns and rows of a colony's chunks. The last of each may reach beyond its cells.
    pub fn chunk_grid(&self, ants: &str) -> Result<[u32; 2]> {
        let index = self.scene.index(Kind::Ants, ants)?;
        let (colony, _) = self.systems.colonies.get::<AntColony>(index).expect("each table of ants has its colony");
        Ok(colony.chunk_grid().into())
    }

    /// Borrows a colony of ants to read `chunks` of it, which must all exist.
    async fn chunks_to_read(&mut self, ants: &str, chunks: &[u32]) -> Result<(&AntColony, &mut Backend)> {
        let [columns, rows] = self.chunk_grid(ants)?;
        if let Some(chunk) = chunks.iter().find(|&&chunk| chunk >= columns * rows) {
            return Err(Error::input(format!("there is no chunk {chunk}: ants `{ants}` have {columns}x{rows} chunks")));
        }
        self.ants_to_read(ants).await
    }

    /// Returns the chunks of a colony that have changed since this was last called, in order. The first time, and after
    /// a restore, that is all of them.
    pub fn take_changed_chunks(&mut self, ants: &str) -> Result<Vec<ChangedChunk>> {
        block_on(self.take_changed_chunks_async(ants))
    }

    /// The async form of [`take_changed_chunks`](Self::take_changed_chunks).
    pub async fn take_changed_chunks_async(&mut self, ants: &str) -> Result<Vec<ChangedChunk>> {
        self.ants_to_read(ants).await?;
        let (colony, _, backend) = self.ant_colony(ants)?;
        let changed = colony.take_changed_chunks(backend).await?.into_iter();
        Ok(changed
            .map(|[chunk, food_rows, pheromone]| ChangedChunk { chunk, food_rows, pheromone: pheromone != 0 })
            .collect())
    }

    /// Returns at least the ants that are out in `chunks`. Only those leave a GPU; the CPU lends all that it has.
    pub fn ants_in_chunks(&mut self, ants: &str, chunks: &[u32]) -> Result<AntsById<'_>> {
        block_on(self.ants_in_chunks_async(ants, chunks))
    }

    /// The async form of [`ants_in_chunks`](Self::ants_in_chunks).
    pub async fn ants_in_chunks_async(&mut self, ants: &str, chunks: &[u32]) -> Result<AntsById<'_>> {
        let (colony, backend) = self.chunks_to_read(ants, chunks).await?;
        Ok(AntsById(colony.ants_in_chunks(backend, chunks).await?))
    }

    /// Returns the food in the 1,024 cells of each of `chunks`, row by row. Only those leave a GPU; the CPU lends them.
    pub fn food_in_chunks(&mut self, ants: &str, chunks: &[u32]) -> Result<Vec<Cow<'_, [u16]>>> {
        block_on(self.food_in_chunks_async(ants, chunks))
    }

    /// The async form of [`food_in_chunks`](Self::food_in_chunks).
    pub async fn food_in_chunks_async(&mut self, ants: &str, chunks: &[u32]) -> Result<Vec<Cow<'_, [u16]>>> {
        let (colony, backend) = self.chunks_to_read(ants, chunks).await?;
        colony.food_in_chunks(backend, chunks).await
    }

    /// Returns the pheromone in each of `chunks`, as [`food_in_chunks`](Self::food_in_chunks) does the food.
    pub fn pheromone_in_chunks(&mut self, ants: &str, chunks: &[u32]) -> Result<Vec<Cow<'_, [u8]>>> {
        block_on(self.pheromone_in_chunks_async(ants, chunks))
    }

    /// The async form of [`pheromone_in_chunks`](Self::pheromone_in_chunks).
    pub async fn pheromone_in_chunks_async(&mut self, ants: &str, chunks: &[u32]) -> Result<Vec<Cow<'_, [u8]>>> {
        let (colony, backend) = self.chunks_to_read(ants, chunks).await?;
        colony.pheromone_in_chunks(backend, chunks).await
    }

    /// Returns the totals of each of a colony's chunks: a coarse map, of which 16 bytes a chunk leave a GPU.
    pub fn chunk_totals(&mut self, ants: &str) -> Result<Grid<ChunkTotals>> {
        block_on(self.chunk_totals_async(ants))
    }

    /// The async form of [`chunk_totals`](Self::chunk_totals).
    pub async fn chunk_totals_async(&mut self, ants: &str) -> Result<Grid<ChunkTotals>> {
        let (colony, backend) = self.ants_to_read(ants).await?;
        let totals = colony.chunk_totals(backend).await?.into_iter().map(|chunk| ChunkTotals {
            ants: chunk.ants,
            carried: chunk.carried,
            food: chunk.food,
            pheromone: chunk.pheromone,
        });
        Ok(Grid::new(colony.chunk_grid(), totals.collect()))
    }

    /// Returns what the last tick did to a colony's pheromone. Ask before changing any of the colony's parameters.
    pub fn pheromone_rule(&self, ants: &str) -> Result<PheromoneRule> {
        let index = self.scene.index(Kind::Ants, ants)?;
        let params = AntParams::new(&self.scene, index, self.clock.saturating_sub(1));
        Ok(PheromoneRule {
            evaporation: params.evaporation as u8,
            deposit: params.deposit as u8,
            saturation: params.saturation as u8,
        })
    }
}
