//! Stepping to any of eight neighbours, without cutting a corner. Twin of `shaders/colony/compass.wgsl`.

use glam::IVec2;

use super::ground::{Ground, unpack};
use crate::land::{DIAGONAL, STEP, UNREACHED};
use crate::math::{GOLDEN, mul_hi};

/// Clockwise from the right, an eighth of a turn apart.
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
/// In place of a bearing.
pub(crate) const STAY: u32 = 8;

/// A step along the straight line to `offset`, which is not zero. It depends on the offset alone, so ways that meet go
/// on together.
#[inline(always)]
fn straight(offset: IVec2) -> u32 {
    let (far, near) = (offset.abs().max_element() as u32, offset.abs().min_element() as u32);
    let slants = mul_hi(far.wrapping_mul(GOLDEN), far) < near;
    let step = offset.signum() * IVec2::from(offset.abs().cmpeq(IVec2::splat(far as i32)) | glam::BVec2::splat(slants));
    // Three bits for each step of the 3x3, row by row.
    0o123_004_765 >> (3 * (3 * step.y + step.x + 4)) & 7
}

impl Ground<'_> {
    /// A bit for each bearing that can be stepped along.
    #[inline(always)]
    pub(crate) fn open_bearings(&self, cell: u32) -> u32 {
        if self.board.walled == 0
            && (self.board.table.wraps != 0 || self.board.holds(unpack(cell) - 1) && self.board.holds(unpack(cell) + 1))
        {
            return 0xff;
        }
        let open = BEARINGS
            .iter()
            .rev()
            .fold(0, |open, step| open << 1 | u32::from(self.is_open(self.board.cell_at(unpack(cell) + step))));
        open & (0x55 | open << 1 & (open >> 1 | open << 7))
    }

    /// The bearing toward another cell: down its field where that reaches, and else straight. Where straight is shut,
    /// `chance` picks among the `open` ones.
    #[inline(always)]
    pub(crate) fn bearing_to(&self, cell: u32, goal: u32, open: u32, chance: u32) -> u32 {
        let (direct, field) = (straight(self.board.offset_to(cell, goal)), self.field_to(goal));
        let mut best = (UNREACHED, if open >> direct & 1 != 0 { direct } else { STAY });
        // Of equals, the nearest to straight.
        for turn in [0, 1, 7, 2, 6, 3, 5, 4].into_iter().filter(|_| field != super::NOWHERE) {
            let bearing = (direct + turn) & 7;
            let distance = self.distance_in(field, unpack(cell) + BEARINGS[bearing as usize]);
            let cost = distance.saturating_add(if bearing & 1 == 0 { STEP } else { DIAGONAL });
            if open >> bearing & 1 != 0 && cost < best.0 {
                best = (cost, bearing);
            }
        }
        if best.1 != STAY || open == 0 {
            return best.1;
        }
        (0..mul_hi(chance, open.count_ones())).fold(open, |open, _| open & (open - 1)).trailing_zeros()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn straight_steps_take_no_longer_than_they_must_and_keep_near_the_line() {
        for start in (-60..=60).flat_map(|y| (-60..=60).map(move |x| IVec2::new(x, y))).filter(|at| *at != IVec2::ZERO)
        {
            let (mut offset, across) = (start, start.as_dvec2().normalize().perp());
            for _ in 0..start.abs().max_element() {
                offset -= BEARINGS[straight(offset) as usize];
                assert!(offset.as_dvec2().dot(across).abs() < 2.5, "{offset} from {start}");
            }
            assert_eq!(offset, IVec2::ZERO);
        }
    }
}
