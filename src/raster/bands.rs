//! Drawing on the CPU: each thread owns a band of rows, and draws the marks that reach it.

use std::borrow::Cow;

use fearless_simd::{Level, dispatch};
use glam::{IVec2, UVec2};
use rayon::prelude::*;

use super::brush::Brush;
use super::fish::Fish;
use super::mark::Sheet;
use super::pixel::Pixel;
use super::plots::{CHUNK, Marks, Plotter};

/// A band of this many pixels, on two canvases, fits the second-level cache.
const CACHED_PIXELS: usize = 1 << 15;
/// Bands for each thread, at the least, so that a crowded one does not hold up the rest.
const BANDS_A_THREAD: usize = 3;

/// Whole rows of a canvas.
pub(crate) struct Band<'a> {
    pub pixels: &'a mut [Pixel],
    pub first_row: i32,
}

/// Draws one flock on whichever band it is given.
pub(crate) type BandPainter<'a> = Box<dyn Fn(Band) + Sync + 'a>;

/// The rows in a band of a canvas of `size`, on which so many `items` are to be drawn.
///
/// Thin bands stay in the cache from one pass to the next. But each may have to look at every item, so there are
/// only as many as keep that below a pass over the pixels.
pub(crate) fn band_rows(size: UVec2, items: usize) -> usize {
    let pixels = size.element_product() as usize;
    let bands = (pixels / items.max(CACHED_PIXELS)).max(BANDS_A_THREAD * rayon::current_num_threads());
    (size.y as usize).div_ceil(bands)
}

/// Things to draw. `row` is a quick subpixel y within `brush.travel` of all of an item's mark's middle line.
pub(crate) struct Bands<'a, T: Clone, R> {
    brush: &'a Brush,
    items: Cow<'a, [T]>,
    row: R,
    /// The least and greatest row of each [`CHUNK`] of items. A sorted flock's chunks each reach few bands.
    extents: Vec<(i32, i32)>,
}

impl<'a, T: Copy + Default + Sync, R: Fn(&T) -> i32 + Sync> Bands<'a, T, R> {
    pub(crate) fn new(brush: &'a Brush, items: Cow<'a, [T]>, row: R) -> Self {
        let extent = |chunk: &[T]| {
            let rows = chunk.iter().map(&row);
            dispatch!(Level::new(), _ => rows.fold((i32::MAX, i32::MIN), |(top, bottom), y| (top.min(y), bottom.max(y))))
        };
        Self { brush, extents: items.par_chunks(CHUNK).map(extent).collect(), items, row }
    }

    fn sheet<'b>(&self, band: Band<'b>) -> Sheet<'b> {
        let Band { pixels, first_row } = band;
        let width = self.brush.canvas_width as usize;
        let end_row = first_row + (pixels.len() / width) as i32;
        let min = self.brush.clip_min.max(IVec2::new(0, first_row));
        let max = self.brush.clip_max.min(IVec2::new(i32::MAX, end_row));
        Sheet { pixels, first_row, width, min, max }
    }

    /// Calls `draw` with the items that may reach `sheet`, up to [`CHUNK`] at a time.
    fn reaching(&self, sheet: &mut Sheet, mut draw: impl FnMut(&mut Sheet, &[T])) {
        let Brush { margin, travel, period, .. } = *self.brush;
        let (top, bottom) = ((sheet.min.y << 8) - margin - travel, (sheet.max.y << 8) + margin + travel);
        let reaches = |low: i32, high: i32| {
            let on_lap = |shift: i32| (high + shift > top) & (low + shift < bottom);
            on_lap(0) | on_lap(period.y) | on_lap(-period.y)
        };
        let mut near = [T::default(); CHUNK];
        let mut count = 0;
        for (chunk, &(low, high)) in self.items.chunks(CHUNK).zip(&self.extents) {
            if low > top && high < bottom {
                draw(sheet, chunk);
            } else if reaches(low, high) {
                for item in chunk {
                    let row = (self.row)(item);
                    near[count] = *item;
                    count += usize::from(reaches(row, row));
                    if count == CHUNK {
                        draw(sheet, &near);
                        count = 0;
                    }
                }
            }
        }
        draw(sheet, &near[..count]);
    }

    /// `mark` makes the marks of many items at a time, so that it can use vectors.
    pub(crate) fn draw_marks(&self, band: Band, mark: impl Fn(&[T], &mut Marks)) {
        let level = Level::new();
        let brush = *self.brush;
        let mut marks = Marks::BLANK;
        let mut plotter = Plotter::new();
        self.reaching(&mut self.sheet(band), |sheet, items| {
            dispatch!(level, _ => mark(items, &mut marks));
            if brush.broad == 0 {
                dispatch!(level, simd => plotter.draw(simd, sheet, &brush, &marks, items.len()));
            } else {
                dispatch!(level, _ => for i in 0..items.len() {
                    sheet.draw::<true>(&brush, &marks.get(i));
                });
            }
        });
    }

    pub(crate) fn draw_fish(&self, band: Band, fish: impl Fn(&[T]) -> Vec<Fish>) {
        let sheet = &mut self.sheet(band);
        let mut owners = vec![0; sheet.pixels.len()];
        self.reaching(sheet, |sheet, items| {
            fish(items).iter().for_each(|fish| sheet.draw_fish::<false>(self.brush, &mut owners, fish))
        });
        self.reaching(sheet, |sheet, items| {
            fish(items).iter().for_each(|fish| sheet.draw_fish::<true>(self.brush, &mut owners, fish))
        });
    }
}
