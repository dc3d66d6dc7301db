//! How news of tanks spreads from mite to mite. Twin of `shaders/mites/gossip.wgsl`.

use super::body::{Belief, CARRY, HUNT, Mite, SLOTS_PER_CELL, WANDER, first_slot_index, nearby};
use super::combat::tank_of;
use super::params::MiteParams;
use super::swarm::Swarm;
use crate::colony::{Board, NOWHERE, unpack};
use crate::math::random;

impl Swarm {
    /// Returns the packed cell of a mite's nest.
    #[inline(always)]
    pub(super) fn nest_of(&self, params: &MiteParams, mite: &Mite) -> u32 {
        self.waypoints[(mite.id % params.nest_count) as usize]
    }

    /// Calls `visit` for each contiguous run of slots in the 3x3 round `cell`, with its first index and its stamps.
    ///
    /// A run is a row of three cells, or one cell if the 3x3 crosses an edge of the grid.
    #[inline(always)]
    fn for_each_run(&self, board: &Board, cell: u32, mut visit: impl FnMut(usize, &[u32])) {
        const SLOTS: usize = SLOTS_PER_CELL as usize;
        let at = unpack(cell);
        if board.contains(at - 1) && board.contains(at + 1) {
            let middle_row = first_slot_index(board, cell) - SLOTS;
            let row_stride = SLOTS * board.table.grid.x as usize;
            for first in [middle_row - row_stride, middle_row, middle_row + row_stride] {
                visit(first, &self.stamps[first..][..3 * SLOTS]);
            }
            return;
        }
        for nearby_cell in 0..9 {
            let cell = board.cell_at(at + nearby(nearby_cell, 1));
            if cell != NOWHERE {
                let first = first_slot_index(board, cell);
                visit(first, &self.stamps[first..][..SLOTS]);
            }
        }
    }

    /// Returns the mite in the 3x3 with the newest record, if that is newer than `mite`'s own. The lowest id wins a
    /// tie.
    #[inline(always)]
    fn informant(&self, board: &Board, mite: &Mite) -> Option<&Mite> {
        let mut newest = 0;
        self.for_each_run(board, mite.cell, |_, stamps| newest = stamps.iter().copied().fold(newest, u32::max));
        if newest <= mite.stamp {
            return None;
        }
        // The least pair of id and index.
        let mut best = (u32::MAX, 0);
        self.for_each_run(board, mite.cell, |first, stamps| {
            // A bit for each slot that has the newest stamp.
            let mut tied = stamps.iter().rev().fold(0u32, |bits, &stamp| bits << 1 | u32::from(stamp == newest));
            while tied != 0 {
                let index = self.holders[first + tied.trailing_zeros() as usize] as usize - 1;
                best = best.min((self.mites[index].id, index));
                tied &= tied - 1;
            }
        });
        let (_, index) = best;
        Some(&self.mites[index])
    }

    /// Returns what a mite believes after this tick. `message` is what its inbox holds.
    ///
    /// The first rule that applies wins. The rules read only the last tick's records, so mites may run in any order.
    #[inline(always)]
    pub(super) fn next_belief(&self, params: &MiteParams, mite: &Mite, message: u32) -> Belief {
        let Mite { cell, record, stamp, mode, .. } = *mite;
        // It hunts a tank that it has sensed, or heard a cry about.
        if message != 0 {
            let tank = &self.mites[(params.mite_count + tank_of(message)) as usize];
            return Belief { record: tank.cell, stamp: params.now, mode: HUNT };
        }
        // It copies a neighbour's newer record.
        if let Some(&Mite { record, stamp, .. }) = self.informant(&params.board, mite) {
            let hunts = random(params.hunt_key, mite.id) >> 16 < params.hunt_chance;
            let informed_mode = if hunts { HUNT } else { CARRY };
            let mode = if record == NOWHERE { WANDER } else { informed_mode };
            return Belief { record, stamp, mode };
        }
        // It erases its record on reaching that cell, or on carrying the record home. If a tank were in the cell, the
        // first rule would have applied.
        if record == cell || mode == CARRY && cell == self.nest_of(params, mite) {
            return Belief { record: NOWHERE, stamp: params.now, mode: WANDER };
        }
        Belief { record, stamp, mode }
    }
}
