//! A carrier's round. Twin of `shaders/depots/drive.wgsl` and `carrier.wgsl`.

use glam::IVec2;

use super::plan::DepotParams;
use super::system::DepotSystem;
use crate::colony::{BEARINGS, Bid, Ground, NOWHERE, STAY, unpack};
use crate::gpu::uniform;
use crate::math::{mul_hi, random};

/// A step's length in 65,536ths of a cell: straight, and diagonal.
pub(super) const LENGTHS: [u32; 2] = [65_536, 92_682];

uniform! {
    struct Carrier {
        /// How far it came on the last tick, in 256ths of a cell.
        stride: IVec2,
        cell: u32,
        /// With `STAY` set too while it stands.
        bearing: u32,
        progress: u32,
        /// The index of the stop that it makes for, and of the one that it bids at on this tick, or nowhere.
        stop: u32,
        calling: u32,
        item: u32,
        held: u32,
        ..pad 1
    }
}

impl Carrier {
    /// From its cell, in 256ths of one.
    #[inline(always)]
    pub(super) fn within(&self) -> IVec2 {
        // 181 is 256 over the square root of two.
        let along = (self.progress * [256, 181][self.bearing as usize & 1]) >> 16;
        BEARINGS.get(self.bearing as usize).map_or(IVec2::ZERO, |step| step * along as i32)
    }
}

impl DepotSystem {
    /// At a stop with a depot, any of that depot's cells will do.
    #[inline(always)]
    fn has_reached(&self, params: &DepotParams, cell: u32, stop: u32) -> bool {
        let (halt, owner) = (&self.halts[stop as usize], |cell: u32| self.owners[params.board.index_of(cell) as usize]);
        cell == halt.cell || halt.item != NOWHERE && owner(cell) != 0 && owner(cell) == owner(halt.cell)
    }

    /// Whether there is anything to do at its stop. It loads no item on top of another.
    #[inline(always)]
    fn has_business(&self, carrier: &Carrier) -> bool {
        let halt = &self.halts[carrier.stop as usize];
        let has_some = carrier.held > 0 && carrier.item == halt.item;
        if halt.loads != 0 { carrier.held == 0 || has_some && carrier.held < halt.room } else { has_some }
    }

    /// Drives for a tick; and on standing in a cell, calls at its stop or sets off for the next cell.
    #[inline(always)]
    pub(super) fn drive(&self, params: &DepotParams, ground: &Ground, id: u32, carrier: &mut Carrier) {
        let (halt, mut start) = (&self.halts[carrier.stop as usize], carrier.within());
        carrier.calling = NOWHERE;
        if let Some(step) = BEARINGS.get(carrier.bearing as usize) {
            let (ahead, length) =
                (params.board.cell_at(unpack(carrier.cell) + step), LENGTHS[carrier.bearing as usize & 1]);
            carrier.progress += halt.speed - mul_hi(random(params.pace_key, id), halt.variety);
            if !ground.is_open(ahead) {
                (carrier.bearing, carrier.progress) = (carrier.bearing | STAY, 0);
            } else if carrier.progress >= length {
                (carrier.cell, carrier.bearing, carrier.progress) =
                    (ahead, carrier.bearing | STAY, carrier.progress - length);
                start -= step * 256;
            }
        }
        if carrier.bearing >= STAY && self.has_reached(params, carrier.cell, carrier.stop) {
            carrier.calling = if self.has_business(carrier) { carrier.stop } else { NOWHERE };
            carrier.stop = if carrier.calling != NOWHERE && halt.waits != 0 { carrier.stop } else { halt.next };
        }
        if carrier.bearing >= STAY {
            let leaves = carrier.calling == NOWHERE && !self.has_reached(params, carrier.cell, carrier.stop);
            let onward = || {
                ground.bearing_to(
                    carrier.cell,
                    self.halts[carrier.stop as usize].cell,
                    ground.open_bearings(carrier.cell),
                    random(params.choice_key, id),
                )
            };
            match if leaves { onward() } else { STAY } {
                STAY => carrier.progress = 0,
                bearing => carrier.bearing = bearing,
            }
        }
        carrier.stride = carrier.within() - start;
    }

    #[inline(always)]
    pub(super) fn call(&self, params: &DepotParams, bidder: u32, carrier: &Carrier) -> Option<Bid> {
        let halt = self.halts.host().get(carrier.calling as usize)?;
        let want = if halt.loads != 0 { halt.room - carrier.held } else { carrier.held };
        self.bid_at(params, halt.cell, halt.item, halt.loads == 0, [bidder, want])
    }
}
