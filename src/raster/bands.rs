//! Drawing on the CPU: each thread owns a band of rows, and draws the marks that reach it.

use fearless_simd::{Level, dispatch};
use glam::IVec2;
use rayon::prelude::*;

use super::brush::Brush;
use super::mark::{Mark, Sheet};
use super::pixel::Pixel;

/// Items whose rows are noted together. A sorted flock's chunks each reach few bands.
pub(crate) const CHUNK: usize = 256;

/// Draws a mark for each item. `row` is a quick subpixel y within `brush.travel` of both its ends, and `mark` makes
/// the marks of up to [`CHUNK`] items at a time, so that it can use vectors.
pub(crate) fn draw_all<T: Copy + Default + Sync>(
    brush: &Brush,
    canvas: &mut [Pixel],
    items: &[T],
    row: impl Fn(&T) -> i32 + Sync,
    mark: impl Fn(&[T], &mut [Mark; CHUNK]) + Sync,
) {
    let (level, width) = (Level::new(), brush.canvas_width as usize);
    let extent =
        |chunk: &[T]| chunk.iter().map(&row).fold((i32::MAX, i32::MIN), |(top, bottom), y| (top.min(y), bottom.max(y)));
    let extents: Vec<_> = items.par_chunks(CHUNK).map(extent).collect();
    let band_rows = (canvas.len() / width).div_ceil(3 * rayon::current_num_threads());
    canvas.par_chunks_mut(band_rows * width).enumerate().for_each(|(band, pixels)| {
        let (first_row, rows) = ((band * band_rows) as i32, (pixels.len() / width) as i32);
        let min = brush.clip_min.max(IVec2::new(0, first_row));
        let max = brush.clip_max.min(IVec2::new(i32::MAX, first_row + rows));
        let (brush, mut sheet) = (&{ *brush }, Sheet { pixels, first_row, width, min, max });
        let (top, bottom) = ((min.y << 8) - brush.margin - brush.travel, (max.y << 8) + brush.margin + brush.travel);
        let reaches = |(low, high): (i32, i32)| {
            [0, brush.period.y, -brush.period.y].iter().any(|shift| high + shift > top && low + shift < bottom)
        };
        let (mut near, mut marks) = ([T::default(); CHUNK], [Mark::default(); CHUNK]);
        for (chunk, _) in items.chunks(CHUNK).zip(&extents).filter(|(_, extent)| reaches(**extent)) {
            let reaching = chunk.iter().filter(|item| reaches((row(item), row(item))));
            let mut count = 0;
            for item in reaching {
                near[count] = *item;
                count += 1;
            }
            dispatch!(level, _ => mark(&near[..count], &mut marks));
            if brush.broad == 0 {
                dispatch!(level, _ => sheet.draw_each::<false>(brush, &marks[..count]));
            } else {
                dispatch!(level, _ => sheet.draw_each::<true>(brush, &marks[..count]));
            }
        }
    });
}
