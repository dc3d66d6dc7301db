//! How a colony's crowd and layers lie on the canvas. Twin of `shaders/colony/draw_params.wgsl`.
//!
//! A *fine* position counts in 256ths of a cell.

use glam::{IVec2, UVec2, UVec4};

use super::ground::Board;
use crate::gpu::uniform;
use crate::math::{Factor, direction, mul_q15, round_shift, sine};
use crate::raster::{Brush, Mark, Slab};
use crate::scene::Color;

pub(crate) const SHADES: usize = 32;
/// A texel of a layer is the mean of at most so many cells on a side.
pub(super) const SAMPLES: i32 = 4;

/// What a colony shows, besides its figures.
pub(crate) struct DrawList {
    pub crowd: Crowd,
    pub layers: Vec<Layer>,
}

/// A colony's many bodies: marks from afar, and limbs from close by.
pub(crate) struct Crowd {
    pub count: u32,
    /// If bodies can be found by their cell, how many a cell has room for; else 0.
    pub slots_per_cell: u32,
    /// A body's length, and the furthest that one goes in a tick, in cells.
    pub size: f64,
    pub speed: f64,
    pub brightness: f64,
    pub palette: [UVec4; SHADES],
    /// For the colony's own `pose_of` and `amount_in`.
    pub knobs: UVec4,
    pub limbs: &'static [Limb],
}

/// A grid of amounts, drawn as light.
pub(crate) struct Layer {
    /// Tells `amount_in` which it is.
    pub kind: u32,
    pub palette: Vec<Color>,
    pub brightness: f64,
    pub level: f64,
    pub crisp: bool,
}

uniform! {
    struct Pose {
        /// Fine.
        at: IVec2,
        /// How far it came in the last tick.
        stride: IVec2,
        heading: u32,
        shade: u32,
        /// The angle that its legs swing by.
        gait: u32,
    }
}

uniform! {
    /// A stroke from a joint. Lengths are in 1,024ths of the body's.
    struct Limb {
        /// Ahead of the body's middle, and to its right.
        ahead: i32,
        right: i32,
        angle: i32,
        /// How far the gait turns it either way.
        swing: i32,
        span: i32,
        radius: i32,
        /// Q8.
        gain: u32,
    }
}

impl Limb {
    const fn new([ahead, right]: [i32; 2], [degrees, swing]: [i32; 2], span: i32, radius: i32, gain: u32) -> Self {
        Self { ahead, right, angle: degrees * 65536 / 360, swing: swing * 65536 / 360, span, radius, gain }
    }

    /// Belly, head and six legs, which walk three at a time.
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

    /// A body, and a lamp at its nose.
    pub(crate) const CART: &[Self] =
        &[Self::new([-280, 0], [0, 0], 480, 200, 230), Self::new([380, 0], [0, 0], 0, 110, 500)];
}

uniform! {
    struct DrawParams {
        brush: Brush,
        board: Board,
        palette: [UVec4; SHADES],
        knobs: UVec4,
        /// The world's corner, in subpixels, and from fine positions to those.
        origin: IVec2,
        to_canvas_x: Factor,
        to_canvas_y: Factor,
        /// The first cell of the window that is drawn, and its size in texels.
        corner: IVec2,
        texels: UVec2,
        /// Cells on a texel's side. For a crowd it is 1 if items are the window's slots, and 0 if they are bodies.
        grain: i32,
        layer: u32,
        /// Q15: how much of the last tick lies ahead of what is shown.
        lag: i32,
        /// Ticks since the spawn.
        now: u32,
        /// A body's length in subpixels, under 2^20; its brightness in Q8; and its number of limbs.
        size: i32,
        gain: u32,
        limbs: u32,
        ..pad 3
    }
}

impl DrawParams {
    /// Where a body was `lag` of a tick ago, in subpixels.
    #[inline(always)]
    fn place(&self, pose: &Pose, lag: i32) -> IVec2 {
        let fine = pose.at - IVec2::new(mul_q15(pose.stride.x, lag), mul_q15(pose.stride.y, lag));
        let far =
            UVec2::new(self.to_canvas_x.scale(fine.x.unsigned_abs()), self.to_canvas_y.scale(fine.y.unsigned_abs()));
        self.origin + far.as_ivec2() * fine.signum()
    }

    /// The cell at the corner of one of the window's texels.
    #[inline(always)]
    pub(crate) fn texel_at(&self, texel: u32) -> IVec2 {
        self.corner + UVec2::new(texel % self.texels.x, texel / self.texels.x).as_ivec2() * self.grain
    }

    #[inline(always)]
    pub(super) fn mark_of(&self, pose: &Pose) -> Mark {
        let head = self.place(pose, self.lag);
        let tail = if self.brush.ribbon == 0 { head } else { self.place(pose, crate::math::ONE) };
        Mark { head, tail, color: self.palette[pose.shade as usize] }
    }

    pub(super) fn slab_of(&self, pose: &Pose, limb: &Limb) -> Slab {
        let sized = |length: i32| round_shift(length * self.size, 10);
        let turned = |length: i32, along: IVec2| IVec2::new(mul_q15(length, along.x), mul_q15(length, along.y));
        let facing = direction(pose.heading);
        let along = direction(pose.heading.wrapping_add_signed(limb.angle + mul_q15(limb.swing, sine(pose.gait))));
        let joint = turned(sized(limb.ahead), facing) + turned(sized(limb.right), facing.perp());
        let (reach, radius) = (sized(limb.span / 2), sized(limb.radius));
        // Nothing is drawn narrower than a pixel; it is dimmed instead.
        let gain = (self.gain * limb.gain * radius.min(128) as u32) >> 15;
        Slab {
            color: ((self.palette[pose.shade as usize] * gain) >> 8u32).with_w(0),
            centre: self.place(pose, self.lag) + joint + turned(reach, along),
            along,
            extent: IVec2::new(reach, 0),
            radius: radius.max(128),
            stroke: 0,
        }
    }

    /// The mean of a texel's cells, or of an even sample of them.
    pub(super) fn texel(&self, texel: u32, amount_in: impl Fn(IVec2) -> u32) -> u32 {
        let (corner, side, mut sum) = (self.texel_at(texel), self.grain.min(SAMPLES), 0);
        for y in 0..side {
            for x in 0..side {
                sum += amount_in((corner + IVec2::new(x, y) * self.grain / side).min(self.board.table.grid - 1));
            }
        }
        sum / (side * side) as u32
    }
}
