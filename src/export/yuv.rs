//! From RGB to video, limited range, with colour at half the resolution.

/// The weights of luma and of the two colour differences, scaled from bytes to video range in Q16.
#[derive(Clone, Copy)]
pub(super) struct Matrix([[i32; 3]; 3]);

impl Matrix {
    pub(super) const BT709: Self =
        Self([[11_966, 40_254, 4_064], [-6_596, -22_188, 28_784], [28_784, -26_145, -2_639]]);
    const BT601: Self = Self([[16_829, 33_039, 6_416], [-9_714, -19_070, 28_784], [28_784, -24_103, -4_681]]);

    /// Y4M cannot name its matrix, so it gets the one that players assume for its size.
    pub(super) fn assumed_for([width, height]: [u32; 2]) -> Self {
        if width >= 1280 || height > 576 { Self::BT709 } else { Self::BT601 }
    }
}

fn weigh(weights: [i32; 3], [red, green, blue]: [i32; 3]) -> i32 {
    weights[0] * red + weights[1] * green + weights[2] * blue
}

/// Adds the three planes to `planes`, one after another. The frame's sides are even.
pub(super) fn planes(rgba: &[u8], width: usize, Matrix([luma, blue, red]): Matrix, planes: &mut Vec<u8>) {
    let pixels = rgba.as_chunks::<4>().0;
    let rgb = |pixel: &[u8; 4]| [pixel[0], pixel[1], pixel[2]].map(i32::from);
    planes.extend(pixels.iter().map(|pixel| ((weigh(luma, rgb(pixel)) + (33 << 15)) >> 16) as u8));
    for weights in [blue, red] {
        for rows in pixels.chunks_exact(2 * width) {
            let column = |x: usize| weigh(weights, rgb(&rows[x])) + weigh(weights, rgb(&rows[width + x]));
            // H.264 sites colour on the even columns and between the rows.
            planes.extend(
                (0..width)
                    .step_by(2)
                    .map(|x| ((column(x.max(1) - 1) + 2 * column(x) + column(x + 1) + (257 << 18)) >> 19) as u8),
            );
        }
    }
}
