//! Converting RGB to planar YUV 4:2:0 in limited range.

use fearless_simd::{Level, dispatch};

/// Black's luma, 16, and a half for rounding, in Q16.
const LUMA_OFFSET: i32 = 33 << 15;
/// Grey's chroma, 128, and a half for rounding, in Q19: a chroma sample is a sum of eight Q16 values.
const CHROMA_OFFSET: i32 = 257 << 18;

/// The weights of red, green and blue in Y, Cb and Cr, a row to each, scaled from bytes to limited range in Q16.
#[derive(Clone, Copy)]
pub(super) struct Matrix([[i32; 3]; 3]);

impl Matrix {
    pub(super) const BT709: Self =
        Self([[11_966, 40_254, 4_064], [-6_596, -22_188, 28_784], [28_784, -26_145, -2_639]]);
    const BT601: Self = Self([[16_829, 33_039, 6_416], [-9_714, -19_070, 28_784], [28_784, -24_103, -4_681]]);

    /// Returns the matrix that players assume for a frame of this size. Y4M gets that, since it cannot name its own.
    pub(super) fn assumed_for([width, height]: [u32; 2]) -> Self {
        if width >= 1280 || height > 576 { Self::BT709 } else { Self::BT601 }
    }
}

type Rgba = [u8; 4];

#[inline(always)]
fn weigh(weights: [i32; 3], red: u32, green: u32, blue: u32) -> i32 {
    weights[0] * red as i32 + weights[1] * green as i32 + weights[2] * blue as i32
}

#[inline(always)]
fn luma_row(weights: [i32; 3], pixels: &[Rgba], luma: &mut [u8]) {
    for (luma, pixel) in luma.iter_mut().zip(pixels) {
        let pixel = u32::from_le_bytes(*pixel);
        *luma = ((weigh(weights, pixel & 255, (pixel >> 8) & 255, (pixel >> 16) & 255) + LUMA_OFFSET) >> 16) as u8;
    }
}

/// Two rows added up, column by column. Each list starts with a copy of the first column, which stands in for the one
/// to its left.
struct ColumnSums {
    /// Red in the low half of each word, and blue in the high half.
    red_blue: Vec<u32>,
    green: Vec<u32>,
}

impl ColumnSums {
    #[inline(always)]
    fn fill(&mut self, upper: &[Rgba], lower: &[Rgba]) {
        let columns = self.red_blue[1..].iter_mut().zip(&mut self.green[1..]);
        for ((red_blue, green), (upper, lower)) in columns.zip(upper.iter().zip(lower)) {
            let upper = u32::from_le_bytes(*upper);
            let lower = u32::from_le_bytes(*lower);
            *red_blue = (upper & 0x00ff_00ff) + (lower & 0x00ff_00ff);
            *green = ((upper >> 8) & 255) + ((lower >> 8) & 255);
        }
        self.red_blue[0] = self.red_blue[1];
        self.green[0] = self.green[1];
    }

    /// Writes one row of Cb to `blues`, and one of Cr to `reds`.
    #[inline(always)]
    fn chroma_rows(&self, Matrix([_, to_blue, to_red]): Matrix, blues: &mut [u8], reds: &mut [u8]) {
        let red_blue = Self::filtered(&self.red_blue);
        let green = Self::filtered(&self.green);
        for ((blue, red), (red_blue, green)) in blues.iter_mut().zip(reds).zip(red_blue.zip(green)) {
            *blue = ((weigh(to_blue, red_blue & 0xffff, green, red_blue >> 16) + CHROMA_OFFSET) >> 19) as u8;
            *red = ((weigh(to_red, red_blue & 0xffff, green, red_blue >> 16) + CHROMA_OFFSET) >> 19) as u8;
        }
    }

    /// Halves the columns. H.264 sites chroma on the even ones, so each is weighed 1, 2, 1 with its neighbours.
    #[inline(always)]
    fn filtered(columns: &[u32]) -> impl Iterator<Item = u32> {
        let left_and_middle = columns.as_chunks().0;
        let middle_and_right = columns[1..].as_chunks().0;
        left_and_middle.iter().zip(middle_and_right).map(|([left, middle], [_, right])| left + 2 * middle + right)
    }
}

/// Appends a frame's Y, Cb and Cr planes to `planes`, one after another. The frame's sides must be even.
pub(super) fn append_planes(rgba: &[u8], width: usize, matrix: Matrix, planes: &mut Vec<u8>) {
    let pixels: &[Rgba] = rgba.as_chunks().0;
    let start = planes.len();
    planes.resize(start + pixels.len() * 3 / 2, 0);
    let (luma, chroma) = planes[start..].split_at_mut(pixels.len());
    let (blues, reds) = chroma.split_at_mut(pixels.len() / 4);
    let mut sums = ColumnSums { red_blue: vec![0; width + 1], green: vec![0; width + 1] };
    let row_pairs = pixels.chunks_exact(2 * width).zip(luma.chunks_exact_mut(2 * width));
    let chroma_rows = blues.chunks_exact_mut(width / 2).zip(reds.chunks_exact_mut(width / 2));
    dispatch!(Level::new(), _ => for ((pixels, luma), (blues, reds)) in row_pairs.zip(chroma_rows) {
        luma_row(matrix.0[0], pixels, luma);
        sums.fill(&pixels[..width], &pixels[width..]);
        sums.chroma_rows(matrix, blues, reds);
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::mix64;

    #[test]
    fn planes_are_within_rounding_of_bt709_in_floats() {
        let (width, height) = (70, 6);
        let rgba: Vec<u8> = (0..4 * width * height).map(|i| mix64(i as u64) as u8).collect();
        let mut found = Vec::new();
        append_planes(&rgba, width, Matrix::BT709, &mut found);

        let channel = |x: usize, y: usize, channel: usize| f64::from(rgba[4 * (y * width + x) + channel]) / 255.0;
        let luma = |x, y| 0.2126 * channel(x, y, 0) + 0.7152 * channel(x, y, 1) + 0.0722 * channel(x, y, 2);
        let mut expected: Vec<f64> = (0..width * height).map(|i| 16.0 + 219.0 * luma(i % width, i / width)).collect();
        for (which, range) in [(2, 1.8556), (0, 1.5748)] {
            for (x, y) in (0..height / 2).flat_map(|y| (0..width / 2).map(move |x| (2 * x, 2 * y))) {
                let taps = [x.max(1) - 1, x, x, x + 1].into_iter().flat_map(|x| [(x, y), (x, y + 1)]);
                let mean = taps.map(|(x, y)| channel(x, y, which) - luma(x, y)).sum::<f64>() / 8.0;
                expected.push(128.0 + 224.0 * mean / range);
            }
        }
        assert_eq!(found.len(), expected.len());
        assert!(found.iter().zip(expected).all(|(&byte, exact)| (f64::from(byte) - exact).abs() < 0.51));
    }
}
