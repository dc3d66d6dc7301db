//! Drawing on the CPU: each thread owns a band of rows, and draws the marks that reach it.

use fearless_simd::{Level, dispatch};
use glam::IVec2;
use rayon::prelude::*;

use super::brush::Brush;
use super::mark::{Mark, Sheet};
use super::pixel::Pixel;

/// Items whose rows are noted together. A sorted flock's chunks each reach few bands.
const CHUNK: usize = 1024;

/// Draws a mark for each item. `ends` gives its head and tail, which is all that it takes to pass over it.
pub(crate) fn draw_all<T: Sync>(
    brush: &Brush,
    canvas: &mut [Pixel],
    items: &[T],
    ends: impl Fn(&T) -> [IVec2; 2] + Sync,
    mark: impl Fn(&T, [IVec2; 2]) -> Mark + Sync,
) {
    let (level, width) = (Level::new(), brush.canvas_width as usize);
    let rows_of = |[head, tail]: [IVec2; 2]| (head.y.min(tail.y), head.y.max(tail.y));
    let extent = |chunk: &[T]| {
        let widen = |(top, bottom): (i32, i32), (low, high): (i32, i32)| (top.min(low), bottom.max(high));
        dispatch!(level, _ => chunk.iter().map(|item| rows_of(ends(item))).fold((i32::MAX, i32::MIN), widen))
    };
    let extents: Vec<_> = items.par_chunks(CHUNK).map(extent).collect();
    let band_rows = (canvas.len() / width).div_ceil(3 * rayon::current_num_threads());
    canvas.par_chunks_mut(band_rows * width).enumerate().for_each(|(band, pixels)| {
        let (first_row, rows) = ((band * band_rows) as i32, (pixels.len() / width) as i32);
        let (min, max) =
            (brush.clip_min.max(IVec2::new(0, first_row)), brush.clip_max.min(IVec2::new(i32::MAX, first_row + rows)));
        let (brush, mut sheet) = (&{ *brush }, Sheet { pixels, first_row, width, min, max });
        let reaches = |(low, high): (i32, i32)| {
            [0, brush.period.y, -brush.period.y]
                .iter()
                .any(|shift| high + shift + brush.margin > min.y << 8 && low + shift - brush.margin < max.y << 8)
        };
        dispatch!(level, _ => {
            for (chunk, _) in items.chunks(CHUNK).zip(&extents).filter(|(_, extent)| reaches(**extent)) {
                for item in chunk {
                    let ends = ends(item);
                    if reaches(rows_of(ends)) {
                        sheet.draw(brush, &mark(item, ends));
                    }
                }
            }
        });
    });
}
