//! A carrier, and how it drives round its stops. Twin of `shaders/depots/carrier.wgsl`, and of the pass `drive.wgsl`.

use glam::IVec2;

use super::params::DepotParams;
use super::system::DepotSystem;
use crate::colony::{BEARINGS, Ground, NOWHERE, STAY, unpack};
use crate::gpu::uniform;
use crate::math::{mul_hi, random};

/// The length of a step along a row or a column, in 65,536ths of a cell.
pub(super) const STRAIGHT_LENGTH: u32 = 65_536;
/// The length of a diagonal step, in 65,536ths of a cell: the square root of two.
pub(super) const DIAGONAL_LENGTH: u32 = 92_682;
/// One over the square root of two, in 256ths.
pub(super) const INVERSE_SQRT2_Q8: u32 = 181;

uniform! {
    /// One carrier, as both devices and checkpoints store it.
    struct Carrier {
        /// How far the carrier moved on the last tick, in 256ths of a cell.
        last_step: IVec2,
        /// The packed cell that the carrier stands in, or is leaving.
        cell: u32,
        /// The way that the carrier faces, as an index into [`BEARINGS`]. While it stands, [`STAY`] is set too.
        bearing: u32,
        /// How far the carrier has gone toward the next cell, in 65,536ths of a cell.
        progress: u32,
        /// The index of the stop that the carrier makes for, or waits at.
        stop: u32,
        /// The index of the stop that the carrier bids at on this tick, or [`NOWHERE`].
        bid_stop: u32,
        /// The index of the item that the carrier holds. It means nothing while `held` is 0.
        item: u32,
        /// How many items the carrier holds.
        held: u32,
        ..pad 1
    }
}

impl Carrier {
    /// Returns how far the carrier is from the middle of its cell, in 256ths of a cell.
    #[inline(always)]
    pub(super) fn offset_from_cell(&self) -> IVec2 {
        // Odd bearings are diagonal.
        let scale_q8 = if self.bearing & 1 == 0 { 256 } else { INVERSE_SQRT2_Q8 };
        let per_axis = (self.progress * scale_q8) >> 16;
        BEARINGS.get(self.bearing as usize).map_or(IVec2::ZERO, |step| step * per_axis as i32)
    }
}

impl DepotSystem {
    /// Returns whether a carrier in `cell` is at a stop. Unless it is a waypoint, any cell of the stop's depot will do.
    #[inline(always)]
    fn has_reached(&self, params: &DepotParams, cell: u32, stop_index: u32) -> bool {
        let stop = &self.stops[stop_index as usize];
        let owner_of = |cell: u32| self.owners[params.board.index_of(cell) as usize];
        cell == stop.cell || (stop.item != NOWHERE && owner_of(cell) != 0 && owner_of(cell) == owner_of(stop.cell))
    }

    /// Returns whether a carrier could load or unload anything at its stop. It never holds two kinds of item at once.
    #[inline(always)]
    fn can_transfer(&self, carrier: &Carrier) -> bool {
        let stop = &self.stops[carrier.stop as usize];
        let holds_item = carrier.held > 0 && carrier.item == stop.item;
        if stop.loads != 0 { carrier.held == 0 || (holds_item && carrier.held < stop.capacity) } else { holds_item }
    }

    /// Drives a carrier for one tick. If it then stands in a cell, it bids at its stop or sets off for the next cell.
    #[inline(always)]
    pub(super) fn drive(&self, params: &DepotParams, ground: &Ground, id: u32, carrier: &mut Carrier) {
        let stop = &self.stops[carrier.stop as usize];
        // Where the tick starts, relative to the carrier's cell.
        let mut start = carrier.offset_from_cell();
        carrier.bid_stop = NOWHERE;

        // Advance toward the next cell. If that has become solid, go back to this one.
        if let Some(step) = BEARINGS.get(carrier.bearing as usize) {
            let next_cell = params.board.cell_at(unpack(carrier.cell) + step);
            let step_length = if carrier.bearing & 1 == 0 { STRAIGHT_LENGTH } else { DIAGONAL_LENGTH };
            carrier.progress += stop.speed - mul_hi(random(params.pace_key, id), stop.speed_range);
            if !ground.is_open(next_cell) {
                carrier.bearing |= STAY;
                carrier.progress = 0;
            } else if carrier.progress >= step_length {
                start -= step * 256;
                carrier.cell = next_cell;
                carrier.bearing |= STAY;
                carrier.progress -= step_length;
            }
        }

        // At the stop, bid if there is anything to transfer. Unless that means waiting, make for the next stop.
        let is_standing = carrier.bearing >= STAY;
        if is_standing && self.has_reached(params, carrier.cell, carrier.stop) {
            if self.can_transfer(carrier) {
                carrier.bid_stop = carrier.stop;
            }
            if carrier.bid_stop == NOWHERE || stop.waits == 0 {
                carrier.stop = stop.next;
            }
        }

        // Set off for the next cell, keeping any progress that was left over.
        if is_standing {
            let mut bearing = STAY;
            if carrier.bid_stop == NOWHERE && !self.has_reached(params, carrier.cell, carrier.stop) {
                let goal = self.stops[carrier.stop as usize].cell;
                let open = ground.open_bearings(carrier.cell);
                bearing = ground.bearing_to(carrier.cell, goal, open, random(params.choice_key, id));
            }
            if bearing == STAY {
                carrier.progress = 0;
            } else {
                carrier.bearing = bearing;
            }
        }
        carrier.last_step = carrier.offset_from_cell() - start;
    }
}
