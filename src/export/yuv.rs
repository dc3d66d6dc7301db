//! From RGB to BT.709 video, limited range, with colour at half the resolution.

use crate::view::Frame;

/// The luma weights of BT.709, and the two colour differences, scaled from bytes to video range in Q16.
const LUMA: [i32; 3] = [11_966, 40_254, 4_064];
const BLUE: [i32; 3] = [-6_596, -22_188, 28_784];
const RED: [i32; 3] = [28_784, -26_145, -2_639];

fn weigh(weights: [i32; 3], [red, green, blue]: [i32; 3]) -> i32 {
    weights[0] * red + weights[1] * green + weights[2] * blue
}

/// The three planes, one after another. The frame's sides are even.
pub(super) fn planes(frame: &Frame, planes: &mut Vec<u8>) {
    let (pixels, width) = (frame.rgba().as_chunks::<4>().0, frame.size()[0] as usize);
    let rgb = |pixel: &[u8; 4]| [pixel[0], pixel[1], pixel[2]].map(i32::from);
    planes.clear();
    planes.extend(pixels.iter().map(|pixel| ((weigh(LUMA, rgb(pixel)) + (33 << 15)) >> 16) as u8));
    for weights in [BLUE, RED] {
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
