//! How a colony's crowd and layers lie on the canvas. Twin of `shaders/colony/draw_params.wgsl`.
//!
//! A *fine* position counts in 256ths of a cell.

use glam::{IVec2, UVec2, UVec4};

use super::ground::Board;
use crate::gpu::uniform;
use crate::math::{Factor, ONE, direction, mul_q15, round_shift, scaled, sine};
use crate::raster::{Brush, Mark, Slab};
use crate::scene::Color;

/// The number of colours in a crowd's palette.
pub(crate) const SHADES: usize = 32;
/// The most cells along each axis that are averaged into one texel of a layer.
pub(super) const TEXEL_SAMPLES: i32 = 4;
/// A limb's lengths are shares of the body's length, with this many fractional bits.
pub(super) const LIMB_LENGTH_BITS: u32 = 10;
/// The least radius that a limb is drawn with, in subpixels: half a pixel.
pub(super) const MIN_LIMB_RADIUS: i32 = 128;

/// What a colony shows, besides its figures.
pub(crate) struct DrawList {
    pub crowd: Crowd,
    pub layers: Vec<Layer>,
}

/// A colony's many bodies. They are drawn as marks from afar, and as limbs from close by.
pub(crate) struct Crowd {
    /// The number of bodies.
    pub count: u32,
    /// How many bodies a cell has room for, if they can be found by their cell; else 0.
    pub slots_per_cell: u32,
    /// A body's length, in cells.
    pub size: f64,
    /// The furthest that a body goes in a tick, in cells.
    pub speed: f64,
    /// What the palette is multiplied by. At 0 the crowd is not drawn.
    pub brightness: f64,
    /// The colour of each [`Pose::shade`], in linear light.
    pub palette: [UVec4; SHADES],
    /// Four words for the colony's own `pose_of` and `amount_in`, which find them in [`DrawParams::own_words`].
    pub own_words: UVec4,
    /// The shape of one body from close by.
    pub limbs: &'static [Limb],
}

/// A grid of amounts, drawn as light.
pub(crate) struct Layer {
    /// Which of the colony's layers this is. `amount_in` finds it in [`DrawParams::layer`].
    pub kind: u32,
    /// The colours, from the least amount to the greatest.
    pub palette: Vec<Color>,
    /// What the palette is multiplied by. At 0 the layer is not drawn.
    pub brightness: f64,
    /// The amount that shows the middle of the palette.
    pub level: f64,
    /// Whether texels have hard edges, and are not interpolated.
    pub crisp: bool,
}

uniform! {
    /// Where and how one body of a crowd is drawn.
    struct Pose {
        /// The body's fine position at the end of the last tick.
        at: IVec2,
        /// How far the body moved in the last tick, in 256ths of a cell.
        stride: IVec2,
        /// The way that the body faces, in 65,536ths of a turn.
        heading: u32,
        /// The index of the body's colour in the palette.
        shade: u32,
        /// The phase of the walk cycle, in 65,536ths of a turn. The limbs swing by its sine.
        gait: u32,
    }
}

uniform! {
    /// One part of a body: a line with round ends, from a joint. Lengths are in 1,024ths of the body's length.
    struct Limb {
        /// How far the joint is ahead of the body's middle.
        ahead: i32,
        /// How far the joint is to the right of the body's middle.
        right: i32,
        /// The limb's angle at rest, clockwise from the body's heading, in 65,536ths of a turn.
        angle: i32,
        /// How far the gait turns the limb to either side, in 65,536ths of a turn.
        swing: i32,
        /// The line's length, without its round ends.
        span: i32,
        /// Half of the line's width.
        radius: i32,
        /// The limb's brightness relative to the body's, in Q8.
        gain: u32,
    }
}

impl Limb {
    /// Makes a limb from its fields in order, but with `angle` and `swing` in degrees.
    const fn new([ahead, right]: [i32; 2], [angle, swing]: [i32; 2], span: i32, radius: i32, gain: u32) -> Self {
        Self { ahead, right, angle: angle * 65536 / 360, swing: swing * 65536 / 360, span, radius, gain }
    }

    /// An insect: its abdomen, its head, and six legs that walk in a tripod gait.
    pub(crate) const INSECT: &[Self] = &[
        Self::new([-250, 0], [0, 3], 210, 215, 230),
        Self::new([310, 0], [0, 0], 20, 135, 400),
        Self::new([130, 170], [48, 22], 300, 26, 190),
        Self::new([-20, 225], [92, -22], 260, 26, 190),
        Self::new([-200, 225], [132, 22], 320, 26, 190),
        Self::new([130, -170], [-48, 22], 300, 26, 190),
        Self::new([-20, -225], [-92, -22], 260, 26, 190),
        Self::new([-200, -225], [-132, 22], 320, 26, 190),
    ];

    /// A cart: its body, and a lamp at its nose.
    pub(crate) const CART: &[Self] =
        &[Self::new([-280, 0], [0, 0], 480, 200, 230), Self::new([380, 0], [0, 0], 0, 110, 500)];
}

uniform! {
    /// The uniform of the passes that draw a colony. The *window* is the rectangle of cells that a pass covers.
    struct DrawParams {
        brush: Brush,
        board: Board,
        /// The colour of each [`Pose::shade`], in linear light.
        palette: [UVec4; SHADES],
        /// The colony's own [`Crowd::own_words`].
        own_words: UVec4,
        /// The position of the world's corner on the canvas, in subpixels.
        origin: IVec2,
        /// Scales a fine x to subpixels.
        to_canvas_x: Factor,
        /// Scales a fine y to subpixels.
        to_canvas_y: Factor,
        /// The window's first cell.
        corner: IVec2,
        /// The window's size, in texels.
        texels: UVec2,
        /// The cells on a texel's side. For a crowd it is 1 if the items are the window's slots, and 0 if they are all
        /// of the bodies.
        cells_per_texel: i32,
        /// The [`Layer::kind`] of the layer that is being sampled.
        layer: u32,
        /// How far the frame is behind the end of the last tick, as a Q15 share of a tick.
        lag: i32,
        /// Ticks since the spawn.
        now: u32,
        /// A body's length in subpixels, under 2^20.
        body_length: i32,
        /// A body's brightness, in Q8.
        gain: u32,
        /// The number of limbs in a body.
        limb_count: u32,
        ..pad 3
    }
}

impl DrawParams {
    /// Returns where a body was on the canvas, in subpixels, a Q15 share `lag` of a tick before its pose.
    #[inline(always)]
    fn canvas_position(&self, pose: &Pose, lag: i32) -> IVec2 {
        let fine = pose.at - IVec2::new(mul_q15(pose.stride.x, lag), mul_q15(pose.stride.y, lag));
        // A factor scales only unsigned numbers.
        let x = self.to_canvas_x.scale(fine.x.unsigned_abs());
        let y = self.to_canvas_y.scale(fine.y.unsigned_abs());
        self.origin + UVec2::new(x, y).as_ivec2() * fine.signum()
    }

    /// Returns the first cell of one of the window's texels, which are numbered row by row.
    #[inline(always)]
    pub(crate) fn texel_corner(&self, texel: u32) -> IVec2 {
        self.corner + UVec2::new(texel % self.texels.x, texel / self.texels.x).as_ivec2() * self.cells_per_texel
    }

    /// Returns the mark that shows a body from afar.
    #[inline(always)]
    pub(super) fn mark_of(&self, pose: &Pose) -> Mark {
        let head = self.canvas_position(pose, self.lag);
        let tail = if self.brush.ribbon == 0 { head } else { self.canvas_position(pose, ONE) };
        Mark { head, tail, color: self.palette[pose.shade as usize] }
    }

    /// Converts one of a limb's lengths to subpixels.
    fn limb_subpixels(&self, length: i32) -> i32 {
        round_shift(length * self.body_length, LIMB_LENGTH_BITS)
    }

    /// Returns the slab that shows one limb of a body.
    pub(super) fn slab_of(&self, pose: &Pose, limb: &Limb) -> Slab {
        let facing = direction(pose.heading);
        let angle = limb.angle + mul_q15(limb.swing, sine(pose.gait));
        let along = direction(pose.heading.wrapping_add_signed(angle));
        let ahead = scaled(facing, self.limb_subpixels(limb.ahead));
        let right = scaled(facing.perp(), self.limb_subpixels(limb.right));
        let joint = self.canvas_position(pose, self.lag) + (ahead + right);
        let half_span = self.limb_subpixels(limb.span / 2);
        let radius = self.limb_subpixels(limb.radius);
        // Nothing is drawn narrower than a pixel; it is dimmed instead. The product is in Q8 x Q8 x Q7.
        let gain_q8 = (self.gain * limb.gain * radius.min(MIN_LIMB_RADIUS) as u32) >> 15;
        Slab {
            color: ((self.palette[pose.shade as usize] * gain_q8) >> 8u32).with_w(0),
            centre: joint + scaled(along, half_span),
            along,
            extent: IVec2::new(half_span, 0),
            radius: radius.max(MIN_LIMB_RADIUS),
            stroke: 0,
        }
    }

    /// Returns the mean amount in a texel's cells, or in an even sample of them.
    pub(super) fn sample_texel(&self, texel: u32, amount_in: impl Fn(IVec2) -> u32) -> u32 {
        let corner = self.texel_corner(texel);
        let side = self.cells_per_texel.min(TEXEL_SAMPLES);
        let mut sum = 0;
        for y in 0..side {
            for x in 0..side {
                let at = corner + IVec2::new(x, y) * self.cells_per_texel / side;
                sum += amount_in(at.min(self.board.table.grid - 1));
            }
        }
        sum / (side * side) as u32
    }
}
