//! Diffusion and evaporation. Twin of `shaders/scent/`'s `merge` and `spread`.

use glam::UVec2;

use crate::gpu::uniform;
use crate::math::{mul_hi, mul_q15, round_shift, saturated_word, to_q15};
use crate::scene::{Edges, ScentSettings, WorldSettings};

/// The most in one cell. Sixteen times it, the sum of a blur, fits an `i32`.
pub(crate) const STRONGEST: u32 = (1 << 27) - 1;

uniform! {
    struct Spread {
        cells: UVec2,
        wraps: u32,
        /// Q15: how far a cell moves toward the mean round it.
        mixing: i32,
        /// The share of 2^32 that evaporates.
        loss: u32,
    }
}

impl Spread {
    pub(crate) fn new(scent: &ScentSettings, world: &WorldSettings) -> Self {
        let dt = 1.0 / f64::from(world.tick_rate);
        Self {
            cells: scent.cells,
            wraps: (world.edges == Edges::Wrap).into(),
            mixing: to_q15((scent.diffusion * dt).min(1.0)),
            loss: libm::ldexp(-libm::expm1(-scent.evaporation * dt), 32) as u32,
        }
    }

    /// The coordinates on either side of `at`. At an edge that does not wrap, a cell stands in for the one beyond.
    #[inline(always)]
    pub(super) fn beside(&self, at: usize, axis: usize) -> [usize; 2] {
        let last = self.cells[axis] as usize - 1;
        let [before, after] = if self.wraps == 0 { [0, last] } else { [last, 0] };
        [if at == 0 { before } else { at - 1 }, if at == last { after } else { at + 1 }]
    }

    /// `sum` weighs the 3x3 round a cell by 1, 2, 1 on each axis. What evaporates rounds up, so scent ends at nothing.
    #[inline(always)]
    pub(super) fn spread(&self, here: u32, sum: u32) -> u32 {
        let mixed = here.wrapping_add_signed(round_shift(mul_q15(sum as i32 - 16 * here as i32, self.mixing), 4));
        mixed.saturating_sub(mul_hi(mixed, self.loss) + u32::from(self.loss != 0))
    }
}

/// A cell with what was laid on it this tick. An odd `fresh` has overflowed.
#[inline(always)]
pub(super) fn merge(amount: u32, fresh: u32) -> u32 {
    (amount + saturated_word(fresh).min(STRONGEST)).min(STRONGEST)
}
