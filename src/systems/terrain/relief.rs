//! What is above each cell, for shading, and terrain's rows of pixels on the CPU device. `words_of` is the twin of
//! `shaders/terrain/relief.wgsl`.
//!
//! A cell's *word of relief* has the cell itself in its low byte. The next byte counts the cells of the same material
//! directly above it, up to 255. The upper half is its depth under the surface of water, in cells from 1, or 0 if it is
//! dry.

use std::ops::Range;

use glam::{UVec2, UVec4};

use super::shading::Shading;
use crate::land::{EMPTY, WATER, material_of};

/// A gap of up to this many cells under water is a bubble, and does not start a new surface.
pub(super) const BUBBLE: u32 = 3;

/// What a scan down one column has passed so far.
#[derive(Clone, Copy)]
struct ColumnScan {
    /// The material of the last cell.
    material: u8,
    /// Cells of that material directly above the last, up to 255.
    run: u32,
    /// How far the last cell is under the surface of water, from 1, or 0 if it is dry.
    depth: u32,
    /// Empty cells in a row, up to and including the last.
    gap: u32,
}

impl ColumnScan {
    /// Moves down to `cell`, and returns its word of relief.
    #[inline(always)]
    fn advance(&mut self, cell: u8) -> u32 {
        let material = material_of(cell);
        self.run = if material == self.material { (self.run + 1).min(255) } else { 0 };
        self.gap = if material == EMPTY { self.gap + 1 } else { 0 };
        let submerged = material == WATER || (self.depth > 0 && self.gap <= BUBBLE);
        self.depth = if submerged { self.depth + 1 } else { 0 };
        self.material = material;
        u32::from(cell) | self.run << 8 | self.depth << 16
    }
}

/// Returns the word of relief of each cell in `columns`, row by row.
fn words_of(cells: &[u8], width: usize, columns: Range<u32>) -> Vec<u32> {
    let mut scans = vec![ColumnScan { material: EMPTY, run: 0, depth: 0, gap: 0 }; columns.len()];
    let mut words = Vec::with_capacity(cells.len() / width * columns.len());
    for row in cells.chunks(width) {
        let row = &row[columns.start as usize..];
        words.extend(row.iter().zip(&mut scans).map(|(&cell, scan)| scan.advance(cell)));
    }
    words
}

/// The part of the terrain that a canvas shows, ready to be painted.
pub(crate) struct Relief<'a> {
    shading: &'a Shading,
    /// The words of relief of the columns that show, in rows of `width`.
    words: Vec<u32>,
    width: usize,
    /// For each column of pixels: its subpixels from the world's edge, and its column of `words`. `None` outside the
    /// world.
    columns: Vec<Option<(u32, u32)>>,
}

impl<'a> Relief<'a> {
    /// Scans the `cells` that show on a canvas so many `pixels` wide.
    pub(crate) fn new(shading: &'a Shading, cells: &[u8], pixels: u32) -> Self {
        let shown = shading.columns(pixels);
        let column = |x| shading.place(x, 0).map(|(inside, fine)| (inside, (fine >> 8) - shown.start));
        let columns = (0..pixels).map(column).collect();
        Self { shading, width: shown.len(), words: words_of(cells, shading.size.x as usize, shown), columns }
    }

    /// Paints the terrain over `row`, which is row `y` of the canvas. Pixels where the background shows are left as
    /// they are.
    #[inline(always)]
    pub(crate) fn paint(&self, y: u32, row: &mut [UVec4]) {
        let Some((down, fine)) = self.shading.place(y, 1) else { return };
        let words = &self.words[(fine >> 8) as usize * self.width..][..self.width];
        // Along a row, the colour of dry ground follows from its word alone.
        let mut dry_word = None;
        let mut color = None;
        for (pixel, column) in row.iter_mut().zip(&self.columns) {
            let Some((across, column)) = *column else { continue };
            let word = words[column as usize];
            if dry_word != Some(word) {
                color = self.shading.ground(word, UVec2::new(across, down), fine).map(|color| color.extend(0xffff));
                dry_word = (word >> 16 == 0).then_some(word);
            }
            if let Some(color) = color {
                *pixel = color;
            }
        }
    }
}
