//! Fine marks in SIMD on the CPU. They have the same bits as in `mark.rs`, which is their oracle.
//!
//! A mark covers about ten pixels, in a shape that no branch predictor can guess. So the lanes of a vector are marks,
//! which walk their columns and rows in step and list the pixels that they cover. One plain loop then adds the list to
//! the canvas.

use crate::math::MAX_LANES;
use fearless_simd::prelude::*;
use fearless_simd::u32x4;
use glam::{IVec2, UVec2, UVec4};

use super::brush::Brush;
use super::mark::{ClippedBand, Mark, Ribbon, ScaledColor, images, pixel_range};
use super::mark_chunk::{CHUNK, Column, Marks};
use crate::math::ONE;

/// Pixels that are listed before they are added. The list fits the first-level cache.
const LIST_LENGTH: usize = 1024;

/// A [`Ribbon`] for each mark of a chunk, as a structure of arrays.
struct Ribbons {
    /// All ones where the mark is steep, so that the other members have x and y swapped.
    steep: Column,
    head_x: Column,
    head_y: Column,
    slope: Column,
    fall: Column,
    half: Column,
    back: Column,
    low: Column,
    high: Column,
    /// The first column of pixels to draw.
    first_column: Column,
    /// The column after the last. It equals `first_column` if the mark has no ribbon.
    end_column: Column,
}

/// Pixels that wait to be added to a band. The arrays have room for one vector past [`LIST_LENGTH`].
struct PlotList {
    /// Each entry's index into the band's pixels.
    pixels: [i32; LIST_LENGTH + MAX_LANES],
    /// How much of its pixel each entry covers.
    covers_q15: [i32; LIST_LENGTH + MAX_LANES],
    /// Each entry's index into `colors`.
    marks: [i32; LIST_LENGTH + MAX_LANES],
    /// Each mark's colour, times the gain's multiplier.
    colors: [UVec4; CHUNK],
    /// The gain's right shift.
    shift: u32,
}

/// Draws fine marks a chunk at a time, and holds the scratch space for that.
pub(super) struct FineRasterizer {
    /// All ones for a mark that crosses the seam of a torus. Those few are drawn by the scalar code.
    on_seam: Column,
    ribbons: Ribbons,
    list: PlotList,
}

/// Loads one vector from `column`, starting at mark `first`.
#[inline(always)]
fn load<S: Simd>(simd: S, column: &Column, first: usize) -> S::i32s {
    S::i32s::from_slice(simd, &column[first..first + S::i32s::LEN])
}

/// Returns, in each lane, how many subpixels of `pixel` lie from `low` up to `high`.
#[inline(always)]
fn overlap<S: Simd>(low: S::i32s, high: S::i32s, pixel: S::i32s) -> S::i32s {
    high.min((pixel + 1) << 8) - low.max(pixel << 8)
}

/// Applies [`mul_q15`](crate::math::mul_q15) in each lane.
#[inline(always)]
fn mul_q15<S: Simd>(value: S::i32s, fraction: S::i32s) -> S::i32s {
    let half = ((value ^ fraction) >> 31) + ONE / 2;
    (value >> 15) * fraction + (((value & (ONE - 1)) * fraction + half) >> 15)
}

/// Returns the most pixels that a stretch of `2 * half` subpixels can touch.
fn most_pixels(half: i32) -> i32 {
    (2 * half + 254) / 256 + 1
}

impl PlotList {
    /// Applies `gain` to the marks' colours, for the entries that follow.
    #[inline(always)]
    fn load_colors(&mut self, colors: &[UVec4], gain: UVec2) {
        for (loaded, &color) in self.colors.iter_mut().zip(colors) {
            *loaded = ScaledColor::new(color, gain).color;
        }
        self.shift = gain.y;
    }

    /// Appends the lanes in `mask` after the first `length` entries, and returns the new length.
    #[inline(always)]
    fn push<S: Simd>(&mut self, length: usize, mask: S::mask32s, [pixel, cover, mark]: [S::i32s; 3]) -> usize {
        let lanes = length..length + S::i32s::LEN;
        pixel.compress(mask).store_slice(&mut self.pixels[lanes.clone()]);
        cover.compress(mask).store_slice(&mut self.covers_q15[lanes.clone()]);
        mark.compress(mask).store_slice(&mut self.marks[lanes]);
        length + mask.to_bitmask().count_ones() as usize
    }

    /// Does [`ClippedBand::plot`] for the first `length` entries.
    #[inline(always)]
    fn add_to<S: Simd>(&self, simd: S, band: &mut ClippedBand, length: usize) {
        let rounding = u32x4::splat(simd, 1 << (self.shift - 1));
        // The mask tells the compiler that the shift needs no guard.
        let shift = u32x4::splat(simd, self.shift & 31);
        let canvas: &mut [[u32; 4]] = bytemuck::cast_slice_mut(band.pixels);
        for ((&pixel, &cover), &mark) in self.pixels[..length].iter().zip(&self.covers_q15).zip(&self.marks) {
            let color = u32x4::from_slice(simd, self.colors[mark as usize % CHUNK].as_ref());
            let half_amount = (color * cover as u32 + rounding) >> shift;
            let amount = half_amount + half_amount;
            let pixel = &mut canvas[pixel as u32 as usize];
            (amount + u32x4::from_slice(simd, pixel).min(!amount)).store_slice(pixel);
        }
    }
}

impl FineRasterizer {
    pub(super) fn new() -> Self {
        let zeros = [0; CHUNK];
        Self {
            on_seam: zeros,
            ribbons: Ribbons {
                steep: zeros,
                head_x: zeros,
                head_y: zeros,
                slope: zeros,
                fall: zeros,
                half: zeros,
                back: zeros,
                low: zeros,
                high: zeros,
                first_column: zeros,
                end_column: zeros,
            },
            list: PlotList { pixels: [0; _], covers_q15: [0; _], marks: [0; _], colors: [UVec4::ZERO; _], shift: 1 },
        }
    }

    /// Draws the first `count` marks with a brush that is not broad.
    #[inline(always)]
    pub(super) fn draw<S: Simd>(
        &mut self,
        simd: S,
        band: &mut ClippedBand,
        brush: &Brush,
        marks: &Marks,
        count: usize,
    ) {
        let count = count.min(CHUNK);
        let mut any_on_seam = 0;
        let mut any_travel = 0;
        for i in 0..count {
            let Mark { head, tail, .. } = marks.get(i);
            let [first, last] = images(brush, head, tail);
            self.on_seam[i] = -i32::from(first.x | first.y | last.x | last.y != 0);
            any_on_seam |= self.on_seam[i];
            any_travel |= (head.x ^ tail.x) | (head.y ^ tail.y);
        }
        if any_on_seam != 0 {
            for i in (0..count).filter(|&i| self.on_seam[i] != 0) {
                band.draw::<false>(brush, &marks.get(i));
            }
        }
        // Spare lanes are passed over as marks on the seam are.
        self.on_seam[count..].fill(-1);
        if any_travel != 0 {
            self.shape_ribbons(band, brush, marks, count);
            self.list.load_colors(&marks.colors[..count], brush.ribbon_gain);
            self.draw_ribbons(simd, band, count);
        }
        if brush.head != 0 {
            self.list.load_colors(&marks.colors[..count], brush.head_gain);
            self.draw_heads(simd, band, brush, marks, count);
        }
    }

    /// Fills `ribbons` for the first `count` marks.
    #[inline(always)]
    fn shape_ribbons(&mut self, band: &ClippedBand, brush: &Brush, marks: &Marks, count: usize) {
        let (min, max) = (band.min, band.max);
        let ribbons = &mut self.ribbons;
        for i in 0..count {
            let Mark { head, tail, .. } = marks.get(i);
            let travel = (head - tail).abs();
            let steep = travel.y > travel.x;
            let transposed =
                |point: IVec2| IVec2::new(if steep { point.y } else { point.x }, if steep { point.x } else { point.y });
            let ribbon = Ribbon::new(brush, transposed(head), transposed(tail));
            let columns = pixel_range(ribbon.low, ribbon.high, transposed(min).x, transposed(max).x);
            ribbons.steep[i] = -i32::from(steep);
            ribbons.head_x[i] = ribbon.line.head.x;
            ribbons.head_y[i] = ribbon.line.head.y;
            ribbons.slope[i] = ribbon.line.slope;
            ribbons.fall[i] = ribbon.line.fall;
            ribbons.half[i] = ribbon.half;
            ribbons.back[i] = ribbon.back;
            ribbons.low[i] = ribbon.low;
            ribbons.high[i] = ribbon.high;
            ribbons.first_column[i] = columns.start;
            ribbons.end_column[i] = if travel.x | travel.y == 0 { columns.start } else { columns.end };
        }
    }

    /// Draws `ribbons`, as `ClippedBand::fine_ribbon` does one.
    #[inline(always)]
    fn draw_ribbons<S: Simd>(&mut self, simd: S, band: &mut ClippedBand, count: usize) {
        let splat = |value: i32| S::i32s::splat(simd, value);
        let ribbons = &self.ribbons;
        let list = &mut self.list;
        let width = band.width as i32;
        let mut length = 0;
        for first in (0..count).step_by(S::i32s::LEN) {
            let mark = S::i32s::from_fn(simd, |lane| lane as i32) + first as i32;
            let steep = load(simd, &ribbons.steep, first).simd_lt(0);
            let (head_x, head_y) = (load(simd, &ribbons.head_x, first), load(simd, &ribbons.head_y, first));
            let (low, high) = (load(simd, &ribbons.low, first), load(simd, &ribbons.high, first));
            let slope = load(simd, &ribbons.slope, first);
            let fall = load(simd, &ribbons.fall, first);
            let half = load(simd, &ribbons.half, first);
            let back = load(simd, &ribbons.back, first);
            let min_y = steep.select(splat(band.min.x), splat(band.min.y));
            let max_y = steep.select(splat(band.max.x), splat(band.max.y));
            // The steps through the band's pixels for one column and for one row of the ribbon.
            let column_step = steep.select(splat(width), splat(1));
            let row_step = steep.select(splat(1), splat(width));

            let first_x = load(simd, &ribbons.first_column, first);
            let on_seam = load(simd, &self.on_seam, first).simd_lt(0);
            let end_x = on_seam.select(first_x, load(simd, &ribbons.end_column, first));
            let rows = most_pixels(half.reduce_max());
            for column in 0..(end_x - first_x).reduce_max() {
                let x = first_x + column;
                let run = overlap::<S>(low, high, x);
                let ahead = low.max(x << 8) + (run >> 1) - head_x;
                let centre = head_y + mul_q15::<S>(ahead, slope);
                let strength = splat(ONE) - (((ahead + back).abs() * fall) >> 12);
                let weight = (run * strength + 128) >> 8;
                let (top, bottom) = (centre - half, centre + half);
                let first_y = (top >> 8).max(min_y);
                let end_y = x.simd_lt(end_x).select(((bottom + 255) >> 8).min(max_y), first_y);
                let mut pixel = x * column_step + first_y * row_step - band.first_row * width;
                for row in 0..rows {
                    let y = first_y + row;
                    let cover = (weight * overlap::<S>(top, bottom, y) + 128) >> 8;
                    length = list.push::<S>(length, y.simd_lt(end_y), [pixel, cover, mark]);
                    if length > LIST_LENGTH {
                        list.add_to(simd, band, std::mem::take(&mut length));
                    }
                    pixel += row_step;
                }
            }
        }
        list.add_to(simd, band, length);
    }

    /// Draws the heads of the first `count` marks, as `ClippedBand::fine_head` does one.
    #[inline(always)]
    fn draw_heads<S: Simd>(&mut self, simd: S, band: &mut ClippedBand, brush: &Brush, marks: &Marks, count: usize) {
        let list = &mut self.list;
        let side = most_pixels(brush.head_half);
        let mut length = 0;
        for first in (0..count).step_by(S::i32s::LEN) {
            let mark = S::i32s::from_fn(simd, |lane| lane as i32) + first as i32;
            let (head_x, head_y) = (load(simd, &marks.head_x, first), load(simd, &marks.head_y, first));
            let (left, right) = (head_x - brush.head_half, head_x + brush.head_half);
            let (top, bottom) = (head_y - brush.head_half, head_y + brush.head_half);
            let (first_x, end_x) = ((left >> 8).max(band.min.x), ((right + 255) >> 8).min(band.max.x));
            let (first_y, end_y) = ((top >> 8).max(band.min.y), ((bottom + 255) >> 8).min(band.max.y));
            let listed = load(simd, &self.on_seam, first).simd_eq(0);
            for row in 0..side {
                let y = first_y + row;
                let height = overlap::<S>(top, bottom, y);
                let row_start = (y - band.first_row) * band.width as i32;
                for column in 0..side {
                    let x = first_x + column;
                    let cover = (overlap::<S>(left, right, x) * height + 1) >> 1;
                    let inside = listed & x.simd_lt(end_x) & y.simd_lt(end_y);
                    length = list.push::<S>(length, inside, [row_start + x, cover, mark]);
                    if length > LIST_LENGTH {
                        list.add_to(simd, band, std::mem::take(&mut length));
                    }
                }
            }
        }
        list.add_to(simd, band, length);
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;
    use glam::DVec2;
    use proptest::prelude::*;

    use super::*;
    use crate::math::every_simd_level;
    use crate::raster::{BrushSpec, Projection};
    use crate::scene::{Fit, Rect};

    const SIZE: UVec2 = UVec2::new(40, 30);

    fn marks() -> impl Strategy<Value = Vec<Mark>> {
        let travel = prop_oneof![Just([0, 0]), prop::array::uniform2(-9..9), prop::array::uniform2(-3000..3000)];
        let mark = (prop::array::uniform2(-600..11_000), travel, prop::array::uniform4(0..65_536u32));
        let mark = mark.prop_map(|(head, travel, color)| {
            let head = IVec2::from(head);
            Mark { head, tail: head - IVec2::from(travel), color: color.into() }
        });
        prop::collection::vec(mark, 0..=CHUNK)
    }

    proptest! {
        #[test]
        fn every_instruction_set_draws_what_the_plain_rule_draws(
            marks in marks(),
            diameter in 0.1..2.99,
            strength in prop_oneof![0.001..1.0, Just(500.0)],
            (head, wraps) in any::<(bool, bool)>(),
            ribbon in 0.0..=1.0,
        ) {
            let size = SIZE.as_dvec2();
            let spec = BrushSpec {
                bounds: Rect { origin: DVec2::ZERO, size },
                period: wraps.then_some(SIZE.as_ivec2() * 256),
                diameter,
                longest: 20.0,
                ink: false,
                strength,
                head,
                ribbon: Some(ribbon),
            };
            let brush = Brush::new(&spec, &Projection::new(size, SIZE, Fit::Contain, 0..SIZE.y).unwrap());
            let drawn = |draw: &dyn Fn(&mut ClippedBand)| {
                // Rows 5 to 25, some of them nearly full already.
                let mut pixels: Vec<_> = (0..800).map(|i| UVec4::splat(if i % 7 == 0 { !0 << 9 } else { 0 })).collect();
                let (min, max) = (IVec2::new(2, 5), IVec2::new(40, 25));
                draw(&mut ClippedBand { pixels: &mut pixels, first_row: 5, width: 40, min, max });
                pixels
            };
            let expected = drawn(&|band| {
                for mark in &marks {
                    band.draw::<false>(&brush, mark);
                }
            });
            let mut columns = Marks::BLANK;
            for (i, mark) in marks.iter().enumerate() {
                columns.set(i, *mark);
            }
            for level in every_simd_level() {
                let found = drawn(&|band| {
                    dispatch!(level, simd => FineRasterizer::new().draw(simd, band, &brush, &columns, marks.len()))
                });
                prop_assert!(found == expected, "{level:?}");
            }
        }
    }
}
