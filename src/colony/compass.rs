//! Stepping to any of eight neighbours, without cutting a corner. Twin of `shaders/colony/compass.wgsl`.

use glam::{BVec2, IVec2};

use super::ground::{Ground, NOWHERE, unpack};
use crate::land::{DIAGONAL, STEP, UNREACHED};
use crate::math::{GOLDEN, mul_hi};

/// The step along each bearing. Bearings go clockwise from the right, an eighth of a turn apart.
pub(crate) const BEARINGS: [IVec2; 8] = [
    IVec2::new(1, 0),
    IVec2::new(1, 1),
    IVec2::new(0, 1),
    IVec2::new(-1, 1),
    IVec2::new(-1, 0),
    IVec2::new(-1, -1),
    IVec2::new(0, -1),
    IVec2::new(1, -1),
];
/// The value of a bearing that means "no step".
pub(crate) const STAY: u32 = 8;

/// The inverse of [`BEARINGS`]: an octal digit for each step of the 3x3, row by row from the lowest digit.
const BEARING_OF_STEP: u32 = 0o123_004_765;
/// A bit for each bearing.
const ALL_BEARINGS: u32 = 0xff;
/// A bit for each bearing that is along an axis.
const AXIS_BEARINGS: u32 = 0x55;
/// The eight turns, in eighths clockwise, from the smallest to the largest. Right comes before left.
const TURNS_BY_SIZE: [u32; 8] = [0, 1, 7, 2, 6, 3, 5, 4];

/// Returns the bearing of a step along the straight line to `offset`, which is not zero.
///
/// It depends on the offset alone, so paths that meet go on together.
#[inline(always)]
fn straight_bearing(offset: IVec2) -> u32 {
    let major = offset.abs().max_element() as u32;
    let minor = offset.abs().min_element() as u32;
    // A share `minor / major` of the steps are diagonal. The golden-ratio sequence spreads them evenly.
    let is_diagonal = mul_hi(major.wrapping_mul(GOLDEN), major) < minor;
    let is_major_axis = offset.abs().cmpeq(IVec2::splat(major as i32));
    let step = offset.signum() * IVec2::from(is_major_axis | BVec2::splat(is_diagonal));
    let digit = 3 * step.y + step.x + 4;
    BEARING_OF_STEP >> (3 * digit) & 7
}

impl Ground<'_> {
    /// Returns a bit for each bearing that can be stepped along from `cell`.
    #[inline(always)]
    pub(crate) fn open_bearings(&self, cell: u32) -> u32 {
        let board = &self.board;
        let at = unpack(cell);
        if board.walled == 0 && (board.table.wraps != 0 || board.contains(at - 1) && board.contains(at + 1)) {
            return ALL_BEARINGS;
        }
        let mut open = 0;
        for (bearing, step) in BEARINGS.iter().enumerate() {
            open |= u32::from(self.is_open(board.cell_at(at + step))) << bearing;
        }
        // A diagonal step also needs the bearings on both sides of it, or it would cut a corner.
        let both_sides_open = open << 1 & (open >> 1 | open << 7);
        open & (AXIS_BEARINGS | both_sides_open)
    }

    /// Returns the bearing from `cell` toward `goal`: down the goal's route field where that reaches, and else
    /// straight.
    ///
    /// `open` is from [`open_bearings`](Self::open_bearings). If straight is blocked too, the random word `chance`
    /// picks an open bearing. If none is open, the result is [`STAY`].
    #[inline(always)]
    pub(crate) fn bearing_to(&self, cell: u32, goal: u32, open: u32, chance: u32) -> u32 {
        let straight = straight_bearing(self.board.offset_to(cell, goal));
        let field = self.field_to(goal);
        let mut best = if open >> straight & 1 != 0 { straight } else { STAY };
        if field != NOWHERE {
            let mut least_cost = UNREACHED;
            // Of bearings that cost the same, the nearest to straight wins.
            for turn in TURNS_BY_SIZE {
                let bearing = (straight + turn) & 7;
                let distance = self.distance_in(field, unpack(cell) + BEARINGS[bearing as usize]);
                let cost = distance.saturating_add(if bearing & 1 == 0 { STEP } else { DIAGONAL });
                if open >> bearing & 1 != 0 && cost < least_cost {
                    least_cost = cost;
                    best = bearing;
                }
            }
        }
        if best != STAY || open == 0 {
            return best;
        }
        // Clear a random number of the lowest bits, and take the next.
        let mut remaining = open;
        for _ in 0..mul_hi(chance, open.count_ones()) {
            remaining &= remaining - 1;
        }
        remaining.trailing_zeros()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn straight_steps_take_no_longer_than_they_must_and_keep_near_the_line() {
        let square = (-60..=60).flat_map(|y| (-60..=60).map(move |x| IVec2::new(x, y)));
        for start in square.filter(|at| *at != IVec2::ZERO) {
            let across = start.as_dvec2().normalize().perp();
            let mut offset = start;
            for _ in 0..start.abs().max_element() {
                offset -= BEARINGS[straight_bearing(offset) as usize];
                assert!(offset.as_dvec2().dot(across).abs() < 2.5, "{offset} from {start}");
            }
            assert_eq!(offset, IVec2::ZERO);
        }
    }
}
