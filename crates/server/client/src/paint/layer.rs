//! A small image that lies on the world, and is magnified smoothly to fill a picture.

use glam::{UVec2, Vec2};

use super::Projection;
use super::picture::Picture;

/// The weight of a whole texel, in the mix of two.
const WHOLE: u16 = 256;

#[derive(Default)]
pub struct Layer {
    /// The place of the top left corner.
    pub corner: Vec2,
    /// The cells along a texel's side.
    pub texel_cells: f32,
    /// The columns and rows, at least two of each. The outermost texels go on for ever.
    pub size: UVec2,
    pub texels: Vec<[u8; 4]>,
}

#[inline]
fn mix(first: u8, second: u8, second_weight: u16) -> u8 {
    ((u16::from(first) * (WHOLE - second_weight) + u16::from(second) * second_weight + WHOLE / 2) / WHOLE) as u8
}

impl Layer {
    /// Returns, for each pixel along one axis, the first of the two texels that it mixes, and the weight of the second.
    fn taps(&self, view: &Projection, axis: usize, pixels: u32) -> Vec<(usize, u16)> {
        let last = (self.size[axis] - 1) as f32;
        let tap = |pixel: u32| {
            let place = view.corner[axis] - self.corner[axis] + (pixel as f32 + 0.5) / view.scale;
            let texel = (place / self.texel_cells - 0.5).clamp(0.0, last);
            let first = texel.floor().min(last - 1.0);
            (first as usize, ((texel - first) * f32::from(WHOLE)) as u16)
        };
        (0..pixels).map(tap).collect()
    }

    /// Returns one row of texels, stretched to the picture's width.
    fn stretch_row(&self, row: usize, columns: &[(usize, u16)]) -> Vec<[u8; 4]> {
        let texels = &self.texels[row * self.size.x as usize..];
        let pixel = |&(first, weight): &(usize, u16)| {
            std::array::from_fn(|channel| mix(texels[first][channel], texels[first + 1][channel], weight))
        };
        columns.iter().map(pixel).collect()
    }

    /// Fills the picture, by bilinear interpolation. Each row of texels is stretched once, and then two are mixed.
    pub(super) fn paint(&self, picture: &mut Picture, view: &Projection) {
        let columns = self.taps(view, 0, picture.size().x);
        let rows = self.taps(view, 1, picture.size().y);
        let mut upper = Vec::new();
        let mut lower = Vec::new();
        let mut upper_row = None;
        for (pixels, (row, weight)) in picture.rows().zip(rows) {
            if upper_row != Some(row) {
                let is_next = upper_row.is_some_and(|last| last + 1 == row);
                upper = if is_next { lower } else { self.stretch_row(row, &columns) };
                lower = self.stretch_row(row + 1, &columns);
                upper_row = Some(row);
            }
            let pairs = upper.as_flattened().iter().zip(lower.as_flattened());
            for (byte, (&above, &below)) in pixels.as_flattened_mut().iter_mut().zip(pairs) {
                *byte = mix(above, below, weight);
            }
        }
    }
}
