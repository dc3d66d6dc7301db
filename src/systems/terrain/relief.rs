//! What is above each cell, and terrain's rows of pixels on the CPU device. `words_of` is the twin of
//! `shaders/terrain/relief.wgsl`.

use std::ops::Range;

use glam::{UVec2, UVec4};

use super::shading::Shading;
use crate::land::{EMPTY, WATER, material_of};

/// A gap of up to this many cells under water is a bubble, and does not start a new surface.
pub(super) const BUBBLE: u32 = 3;

/// For each cell of `columns`: its byte; then how many cells of its material are directly above it, up to 255; then how
/// many cells it is under the surface of water, from 1, or 0 if it is dry.
fn words_of(cells: &[u8], width: usize, columns: Range<u32>) -> Vec<u32> {
    let mut above = vec![(EMPTY, 0, 0, 0); columns.len()];
    let mut words = Vec::with_capacity(cells.len() / width * columns.len());
    for row in cells.chunks(width) {
        words.extend(row[columns.start as usize..].iter().zip(&mut above).map(|(&cell, (last, run, depth, gap))| {
            let material = material_of(cell);
            *run = if material == *last { (*run + 1).min(255) } else { 0 };
            *gap = if material == EMPTY { *gap + 1 } else { 0 };
            *depth = if material == WATER || *depth > 0 && *gap <= BUBBLE { *depth + 1 } else { 0 };
            *last = material;
            u32::from(cell) | *run << 8 | *depth << 16
        }));
    }
    words
}

/// The part of the terrain that a canvas shows.
pub(crate) struct Relief<'a> {
    shading: &'a Shading,
    /// In rows of `width`.
    words: Vec<u32>,
    width: usize,
    /// For each column of pixels that is in the world: its subpixels from the world's edge, and its column of `words`.
    columns: Vec<Option<(u32, u32)>>,
}

impl<'a> Relief<'a> {
    /// For a canvas so many `pixels` wide.
    pub(crate) fn new(shading: &'a Shading, cells: &[u8], pixels: u32) -> Self {
        let shown = shading.columns(pixels);
        let column = |x| shading.place(x, 0).map(|(inside, fine)| (inside, (fine >> 8) - shown.start));
        let columns = (0..pixels).map(column).collect();
        Self { shading, width: shown.len(), words: words_of(cells, shading.size.x as usize, shown), columns }
    }

    /// Paints row `y` of the canvas, but for where the background shows.
    #[inline(always)]
    pub(crate) fn paint(&self, y: u32, row: &mut [UVec4]) {
        let Some((down, fine)) = self.shading.place(y, 1) else { return };
        let words = &self.words[(fine >> 8) as usize * self.width..][..self.width];
        // Along a row, the colour of dry ground follows from its word alone.
        let (mut dry_word, mut color) = (None, None);
        for (pixel, column) in row.iter_mut().zip(&self.columns) {
            let Some((across, column)) = *column else { continue };
            let word = words[column as usize];
            if dry_word != Some(word) {
                color = self.shading.ground(word, UVec2::new(across, down), fine).map(|color| color.extend(0xffff));
                dry_word = (word >> 16 == 0).then_some(word);
            }
            color.into_iter().for_each(|color| *pixel = color);
        }
    }
}
