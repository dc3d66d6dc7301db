//! Drawing on the CPU: each thread owns a band of rows, and draws the marks that reach it.

use std::borrow::Cow;

use fearless_simd::{Level, dispatch};
use glam::{IVec2, UVec2};
use rayon::prelude::*;

use super::brush::Brush;
use super::fish::Fish;
use super::mark::ClippedBand;
use super::mark_chunk::{CHUNK, Marks};
use super::mark_simd::FineRasterizer;
use super::pixel::Pixel;

/// A band of this many pixels, on two canvases, fits the second-level cache.
const CACHED_PIXELS: usize = 1 << 15;
/// The fewest bands for each thread, so that a crowded band does not hold up the rest.
const BANDS_A_THREAD: usize = 3;

/// Some whole rows of a canvas.
pub(crate) struct Band<'a> {
    pub pixels: &'a mut [Pixel],
    /// The canvas's row at which `pixels` starts.
    pub first_row: i32,
}

/// Draws one flock on whichever band it is given.
pub(crate) type BandPainter<'a> = Box<dyn Fn(Band) + Sync + 'a>;

/// Returns how many rows to put in each band of a canvas of `size`, on which so many `items` are to be drawn.
///
/// Thin bands stay in the cache from one pass to the next. But each may have to look at every item, so there are only
/// as many as keep that below a pass over the pixels.
pub(crate) fn band_rows(size: UVec2, items: usize) -> usize {
    let pixels = size.element_product() as usize;
    let bands = (pixels / items.max(CACHED_PIXELS)).max(BANDS_A_THREAD * rayon::current_num_threads());
    (size.y as usize).div_ceil(bands)
}

/// Items to draw, indexed so that a band can skip those that cannot reach it.
pub(crate) struct Bands<'a, T: Clone, R> {
    brush: &'a Brush,
    items: Cow<'a, [T]>,
    /// Returns an item's rough y in subpixels, cheaply. All of its mark's middle line is within `brush.travel` of that.
    row: R,
    /// The least and greatest `row` of each [`CHUNK`] of items. A sorted flock's chunks each reach few bands.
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

    /// Limits drawing on `band` to the brush's clip rectangle.
    pub(super) fn clip<'b>(&self, band: Band<'b>) -> ClippedBand<'b> {
        let Band { pixels, first_row } = band;
        let width = self.brush.canvas_width as usize;
        let end_row = first_row + (pixels.len() / width) as i32;
        let min = self.brush.clip_min.max(IVec2::new(0, first_row));
        let max = self.brush.clip_max.min(IVec2::new(i32::MAX, end_row));
        ClippedBand { pixels, first_row, width, min, max }
    }

    /// Calls `draw` with the items that may reach `band`, up to [`CHUNK`] at a time.
    pub(super) fn visit_nearby(&self, band: &mut ClippedBand, mut draw: impl FnMut(&mut ClippedBand, &[T])) {
        let Brush { margin, travel, period, .. } = *self.brush;
        let top = (band.min.y << 8) - margin - travel;
        let bottom = (band.max.y << 8) + margin + travel;
        // On a torus, an item may also reach the band from one period above or below.
        let reaches = |low: i32, high: i32| {
            let on_lap = |shift: i32| (high + shift > top) & (low + shift < bottom);
            on_lap(0) | on_lap(period.y) | on_lap(-period.y)
        };
        let mut near = [T::default(); CHUNK];
        let mut count = 0;
        for (chunk, &(low, high)) in self.items.chunks(CHUNK).zip(&self.extents) {
            if low > top && high < bottom {
                draw(band, chunk);
            } else if reaches(low, high) {
                for item in chunk {
                    let row = (self.row)(item);
                    // The item is always written, and kept only if it reaches the band. That needs no branch.
                    near[count] = *item;
                    count += usize::from(reaches(row, row));
                    if count == CHUNK {
                        draw(band, &near);
                        count = 0;
                    }
                }
            }
        }
        draw(band, &near[..count]);
    }

    /// Draws the items that reach `band` as marks. `make_marks` takes many items at a time, so that it can use SIMD.
    pub(crate) fn draw_marks(&self, band: Band, make_marks: impl Fn(&[T], &mut Marks)) {
        let level = Level::new();
        let brush = *self.brush;
        let mut marks = Marks::BLANK;
        let mut rasterizer = FineRasterizer::new();
        self.visit_nearby(&mut self.clip(band), |band, items| {
            dispatch!(level, _ => make_marks(items, &mut marks));
            if brush.broad == 0 {
                dispatch!(level, simd => rasterizer.draw(simd, band, &brush, &marks, items.len()));
            } else {
                dispatch!(level, _ => for i in 0..items.len() {
                    band.draw::<true>(&brush, &marks.get(i));
                });
            }
        });
    }

    /// Draws the items that reach `band` as fish: one pass finds each pixel's owner, and a second paints.
    pub(crate) fn draw_fish(&self, band: Band, fish_of: impl Fn(&[T]) -> Vec<Fish>) {
        let band = &mut self.clip(band);
        let mut owners = vec![0; band.pixels.len()];
        self.visit_nearby(band, |band, items| {
            for fish in &fish_of(items) {
                band.draw_fish::<false>(self.brush, &mut owners, fish);
            }
        });
        self.visit_nearby(band, |band, items| {
            for fish in &fish_of(items) {
                band.draw_fish::<true>(self.brush, &mut owners, fish);
            }
        });
    }
}
