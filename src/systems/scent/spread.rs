//! Diffusion and evaporation. Twin of `shaders/scent/spread.wgsl`, and of the pass before it, `merge.wgsl`.

use glam::UVec2;

use crate::gpu::uniform;
use crate::math::{mul_hi, mul_q15, round_shift, saturated_word, to_q15};
use crate::scene::{Edges, ScentSettings, WorldSettings};

/// The most scent in one cell. Sixteen times it, the sum of a blur, fits an `i32`.
pub(crate) const MAX_SCENT: u32 = (1 << 27) - 1;

uniform! {
    /// One layer's settings for a tick, as integers.
    struct SpreadParams {
        /// The layer's columns and rows.
        cells: UVec2,
        /// 1 if the world is a torus, and 0 if it has edges.
        wraps: u32,
        /// How far a cell moves toward the blurred 3x3 around it in a tick, in Q15.
        diffusion_q15: i32,
        /// The share of a cell's scent that evaporates in a tick, in Q32.
        evaporation_q32: u32,
    }
}

impl SpreadParams {
    pub(crate) fn new(scent: &ScentSettings, world: &WorldSettings) -> Self {
        let dt = 1.0 / f64::from(world.tick_rate);
        Self {
            cells: scent.cells,
            wraps: (world.edges == Edges::Wrap).into(),
            diffusion_q15: to_q15((scent.diffusion * dt).min(1.0)),
            // Exponential decay: 1 - exp(-evaporation * dt).
            evaporation_q32: libm::ldexp(-libm::expm1(-scent.evaporation * dt), 32) as u32,
        }
    }

    /// Returns the coordinates before and after `at` along `axis`, which is 0 for columns and 1 for rows. At an edge
    /// that does not wrap, a cell stands in for the one beyond.
    #[inline(always)]
    pub(super) fn neighbours(&self, at: usize, axis: usize) -> [usize; 2] {
        let last = self.cells[axis] as usize - 1;
        let before_first = if self.wraps == 0 { 0 } else { last };
        let after_last = if self.wraps == 0 { last } else { 0 };
        let before = if at == 0 { before_first } else { at - 1 };
        let after = if at == last { after_last } else { at + 1 };
        [before, after]
    }

    /// Returns the scent in a cell that has `here`, after one tick of diffusion and evaporation.
    ///
    /// `blur_sum` is the 3x3 around the cell, weighted 1, 2, 1 on each axis: a binomial blur, times 16.
    #[inline(always)]
    pub(super) fn spread(&self, here: u32, blur_sum: u32) -> u32 {
        let change = round_shift(mul_q15(blur_sum as i32 - 16 * here as i32, self.diffusion_q15), 4);
        let diffused = here.wrapping_add_signed(change);
        // What evaporates rounds up, so that scent reaches zero.
        let evaporated = mul_hi(diffused, self.evaporation_q32) + u32::from(self.evaporation_q32 != 0);
        diffused.saturating_sub(evaporated)
    }
}

/// Returns a cell's `amount` plus the `fresh` scent that was laid on it this tick, up to [`MAX_SCENT`]. An odd `fresh`
/// has overflowed, and counts as the most that there can be.
#[inline(always)]
pub(super) fn merge(amount: u32, fresh: u32) -> u32 {
    let added = saturated_word(fresh).min(MAX_SCENT);
    (amount + added).min(MAX_SCENT)
}
