//! Fine marks on the CPU's vector units: the same bits as `mark.rs`, which is their oracle.
//!
//! A mark covers about ten pixels, in a shape that no branch predictor can guess. So the lanes of a vector are marks,
//! which walk their columns and rows in step and list the pixels that they cover. One plain loop then adds the list to
//! the canvas.

use fearless_simd::prelude::*;
use fearless_simd::u32x4;
use glam::{IVec2, UVec2, UVec4};

use super::brush::Brush;
use super::mark::{Load, Mark, Ribbon, Sheet, images, pixels};
use crate::math::ONE;

/// Marks that are made and drawn together.
pub(crate) const CHUNK: usize = 256;
/// Lanes in the widest vector.
const MAX_LANES: usize = 16;
/// Pixels that are listed before they are added. The list fits the first-level cache.
const LIST: usize = 1024;

type Column = [i32; CHUNK];

/// Up to [`CHUNK`] marks, a column to each member, so that loops over them vectorise.
pub(crate) struct Marks {
    head_x: Column,
    head_y: Column,
    tail_x: Column,
    tail_y: Column,
    pub colors: [UVec4; CHUNK],
}

impl Marks {
    pub(crate) const BLANK: Self =
        Self { head_x: [0; _], head_y: [0; _], tail_x: [0; _], tail_y: [0; _], colors: [UVec4::ZERO; _] };

    #[inline(always)]
    pub(crate) fn get(&self, i: usize) -> Mark {
        Mark {
            head: IVec2::new(self.head_x[i], self.head_y[i]),
            tail: IVec2::new(self.tail_x[i], self.tail_y[i]),
            color: self.colors[i],
        }
    }

    #[inline(always)]
    pub(crate) fn set_ends(&mut self, i: usize, head: IVec2, tail: IVec2) {
        self.head_x[i] = head.x;
        self.head_y[i] = head.y;
        self.tail_x[i] = tail.x;
        self.tail_y[i] = tail.y;
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, i: usize, mark: Mark) {
        self.set_ends(i, mark.head, mark.tail);
        self.colors[i] = mark.color;
    }
}

/// A [`Ribbon`] for each mark, a column to each member.
struct Ribbons {
    /// All ones where the axes are swapped.
    steep: Column,
    head_x: Column,
    head_y: Column,
    slope: Column,
    fall: Column,
    half: Column,
    back: Column,
    low: Column,
    high: Column,
    first_column: Column,
    /// The column after the last. It is the first, for a mark that has no ribbon to list.
    end_column: Column,
}

/// Pixels that wait to be added to a sheet.
struct List {
    /// Indices into the sheet.
    pixels: [i32; LIST + MAX_LANES],
    covers_q15: [i32; LIST + MAX_LANES],
    /// Indices into `colors`.
    marks: [i32; LIST + MAX_LANES],
    /// Each mark's colour with the gain applied, and the gain's shift.
    colors: [UVec4; CHUNK],
    down: u32,
}

/// Scratch space for drawing fine marks.
pub(super) struct Plotter {
    /// All ones for a mark that crosses the seam of a torus. Those few are drawn the plain way.
    on_seam: Column,
    ribbons: Ribbons,
    list: List,
}

#[inline(always)]
fn load<S: Simd>(simd: S, column: &Column, first: usize) -> S::i32s {
    S::i32s::from_slice(simd, &column[first..first + S::i32s::LEN])
}

/// The subpixels of `pixel` from `low` up to `high`.
#[inline(always)]
fn overlap<S: Simd>(low: S::i32s, high: S::i32s, pixel: S::i32s) -> S::i32s {
    high.min((pixel + 1) << 8) - low.max(pixel << 8)
}

#[inline(always)]
fn mul_q15<S: Simd>(value: S::i32s, fraction: S::i32s) -> S::i32s {
    let half = ((value ^ fraction) >> 31) + ONE / 2;
    (value >> 15) * fraction + (((value & (ONE - 1)) * fraction + half) >> 15)
}

/// The most pixels that a stretch of `2 * half` subpixels can touch.
fn most_pixels(half: i32) -> i32 {
    (2 * half + 254) / 256 + 1
}

impl List {
    #[inline(always)]
    fn load_colors(&mut self, colors: &[UVec4], gain: UVec2) {
        for (loaded, &color) in self.colors.iter_mut().zip(colors) {
            *loaded = Load::new(color, gain).color;
        }
        self.down = gain.y;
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

    /// Does [`Sheet::plot`] for the first `length` entries.
    #[inline(always)]
    fn add_to<S: Simd>(&self, simd: S, sheet: &mut Sheet, length: usize) {
        let rounding = u32x4::splat(simd, 1 << (self.down - 1));
        // The mask tells the compiler that the shift needs no guard.
        let down = u32x4::splat(simd, self.down & 31);
        let canvas: &mut [[u32; 4]] = bytemuck::cast_slice_mut(sheet.pixels);
        for ((&pixel, &cover), &mark) in self.pixels[..length].iter().zip(&self.covers_q15).zip(&self.marks) {
            let color = u32x4::from_slice(simd, self.colors[mark as usize % CHUNK].as_ref());
            let half_amount = (color * cover as u32 + rounding) >> down;
            let amount = half_amount + half_amount;
            let pixel = &mut canvas[pixel as u32 as usize];
            (amount + u32x4::from_slice(simd, pixel).min(!amount)).store_slice(pixel);
        }
    }
}

impl Plotter {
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
            list: List { pixels: [0; _], covers_q15: [0; _], marks: [0; _], colors: [UVec4::ZERO; _], down: 1 },
        }
    }

    /// Draws the first `count` marks with a brush that is not broad.
    #[inline(always)]
    pub(super) fn draw<S: Simd>(&mut self, simd: S, sheet: &mut Sheet, brush: &Brush, marks: &Marks, count: usize) {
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
                sheet.draw::<false>(brush, &marks.get(i));
            }
        }
        // Spare lanes are passed over as marks on the seam are.
        self.on_seam[count..].fill(-1);
        if any_travel != 0 {
            self.shape_ribbons(sheet, brush, marks, count);
            self.list.load_colors(&marks.colors[..count], brush.ribbon_gain);
            self.draw_ribbons(simd, sheet, count);
        }
        if brush.head != 0 {
            self.list.load_colors(&marks.colors[..count], brush.head_gain);
            self.draw_heads(simd, sheet, brush, marks, count);
        }
    }

    #[inline(always)]
    fn shape_ribbons(&mut self, sheet: &Sheet, brush: &Brush, marks: &Marks, count: usize) {
        let (min, max) = (sheet.min, sheet.max);
        let ribbons = &mut self.ribbons;
        for i in 0..count {
            let Mark { head, tail, .. } = marks.get(i);
            let travel = (head - tail).abs();
            let steep = travel.y > travel.x;
            let turned =
                |point: IVec2| IVec2::new(if steep { point.y } else { point.x }, if steep { point.x } else { point.y });
            let ribbon = Ribbon::new(brush, turned(head), turned(tail));
            let columns = pixels(ribbon.low, ribbon.high, turned(min).x, turned(max).x);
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

    #[inline(always)]
    fn draw_ribbons<S: Simd>(&mut self, simd: S, sheet: &mut Sheet, count: usize) {
        let splat = |value: i32| S::i32s::splat(simd, value);
        let (ribbons, list) = (&self.ribbons, &mut self.list);
        let width = sheet.width as i32;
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
            let min_y = steep.select(splat(sheet.min.x), splat(sheet.min.y));
            let max_y = steep.select(splat(sheet.max.x), splat(sheet.max.y));
            let column_step = steep.select(splat(width), splat(1));
            let row_step = steep.select(splat(1), splat(width));

            let first_x = load(simd, &ribbons.first_column, first);
            let end_x =
                load(simd, &self.on_seam, first).simd_lt(0).select(first_x, load(simd, &ribbons.end_column, first));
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
                let mut pixel = x * column_step + first_y * row_step - sheet.first_row * width;
                for row in 0..rows {
                    let y = first_y + row;
                    let cover = (weight * overlap::<S>(top, bottom, y) + 128) >> 8;
                    length = list.push::<S>(length, y.simd_lt(end_y), [pixel, cover, mark]);
                    if length > LIST {
                        list.add_to(simd, sheet, std::mem::take(&mut length));
                    }
                    pixel += row_step;
                }
            }
        }
        list.add_to(simd, sheet, length);
    }

    #[inline(always)]
    fn draw_heads<S: Simd>(&mut self, simd: S, sheet: &mut Sheet, brush: &Brush, marks: &Marks, count: usize) {
        let list = &mut self.list;
        let side = most_pixels(brush.head_half);
        let mut length = 0;
        for first in (0..count).step_by(S::i32s::LEN) {
            let mark = S::i32s::from_fn(simd, |lane| lane as i32) + first as i32;
            let (head_x, head_y) = (load(simd, &marks.head_x, first), load(simd, &marks.head_y, first));
            let (left, right) = (head_x - brush.head_half, head_x + brush.head_half);
            let (top, bottom) = (head_y - brush.head_half, head_y + brush.head_half);
            let (first_x, end_x) = ((left >> 8).max(sheet.min.x), ((right + 255) >> 8).min(sheet.max.x));
            let (first_y, end_y) = ((top >> 8).max(sheet.min.y), ((bottom + 255) >> 8).min(sheet.max.y));
            let listed = load(simd, &self.on_seam, first).simd_eq(0);
            for row in 0..side {
                let y = first_y + row;
                let height = overlap::<S>(top, bottom, y);
                let row_start = (y - sheet.first_row) * sheet.width as i32;
                for column in 0..side {
                    let x = first_x + column;
                    let cover = (overlap::<S>(left, right, x) * height + 1) >> 1;
                    let inside = listed & x.simd_lt(end_x) & y.simd_lt(end_y);
                    length = list.push::<S>(length, inside, [row_start + x, cover, mark]);
                    if length > LIST {
                        list.add_to(simd, sheet, std::mem::take(&mut length));
                    }
                }
            }
        }
        list.add_to(simd, sheet, length);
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
            let drawn = |draw: &dyn Fn(&mut Sheet)| {
                // Rows 5 to 25, some of them nearly full already.
                let mut pixels: Vec<_> = (0..800).map(|i| UVec4::splat(if i % 7 == 0 { !0 << 9 } else { 0 })).collect();
                let (min, max) = (IVec2::new(2, 5), IVec2::new(40, 25));
                draw(&mut Sheet { pixels: &mut pixels, first_row: 5, width: 40, min, max });
                pixels
            };
            let expected = drawn(&|sheet| marks.iter().for_each(|mark| sheet.draw::<false>(&brush, mark)));
            let mut columns = Marks::BLANK;
            marks.iter().enumerate().for_each(|(i, mark)| columns.set(i, *mark));
            for level in every_simd_level() {
                let found = drawn(&|sheet| {
                    dispatch!(level, simd => Plotter::new().draw(simd, sheet, &brush, &columns, marks.len()))
                });
                prop_assert!(found == expected, "{level:?}");
            }
        }
    }
}
