//! What a mite comes to know. Twin of `shaders/mites/gossip.wgsl`.

use glam::IVec2;

use super::body::{CARRY, HUNT, Mite, Thought, WANDER};
use super::combat::teller;
use super::params::MiteParams;
use super::swarm::Swarm;
use crate::colony::{Board, NOWHERE, unpack};
use crate::math::random;

impl Swarm {
    #[inline(always)]
    pub(super) fn nest_of(&self, params: &MiteParams, mite: &Mite) -> u32 {
        self.places[(mite.id % params.nests) as usize]
    }

    /// Calls `visit` with the first slot of each stretch of the 3x3 round a cell, and the stamps there.
    #[inline(always)]
    fn each_stretch(&self, board: &Board, cell: u32, mut visit: impl FnMut(usize, &[u32])) {
        let at = unpack(cell);
        if board.holds(at - 1) && board.holds(at + 1) {
            let (middle, row) = (4 * board.index_of(cell) as usize - 4, 4 * board.table.grid.x as usize);
            return [middle - row, middle, middle + row]
                .into_iter()
                .for_each(|first| visit(first, &self.news[first..][..12]));
        }
        for cell in
            (0..9).map(|near| board.cell_at(at + IVec2::new(near % 3, near / 3) - 1)).filter(|&cell| cell != NOWHERE)
        {
            let first = 4 * board.index_of(cell) as usize;
            visit(first, &self.news[first..][..4]);
        }
    }

    /// The neighbour with the newest record, if that is newer than the mite's own; of equals, the lowest id.
    #[inline(always)]
    fn informant(&self, board: &Board, mite: &Mite) -> Option<&Mite> {
        let mut newest = 0;
        self.each_stretch(board, mite.cell, |_, stamps| newest = stamps.iter().copied().fold(newest, u32::max));
        if newest <= mite.stamp {
            return None;
        }
        let mut best = (u32::MAX, 0);
        self.each_stretch(board, mite.cell, |first, stamps| {
            let mut tied = stamps.iter().rev().fold(0u32, |bits, &stamp| bits << 1 | u32::from(stamp == newest));
            while tied != 0 {
                let index = self.holders[first + tied.trailing_zeros() as usize] as usize - 1;
                (best, tied) = (best.min((self.mites[index].id, index)), tied & (tied - 1));
            }
        });
        Some(&self.mites[best.1])
    }

    /// The first rule that applies. It reads the records of the last tick alone.
    #[inline(always)]
    pub(super) fn think(&self, params: &MiteParams, mite: &Mite, heard: u32) -> Thought {
        let Mite { cell, record, stamp, mode, .. } = *mite;
        if heard != 0 {
            return Thought {
                record: self.mites[(params.count + teller(heard)) as usize].cell,
                stamp: params.now,
                mode: HUNT,
            };
        }
        if let Some(&Mite { record, stamp, .. }) = self.informant(&params.board, mite) {
            let hunts = random(params.hunt_key, mite.id) >> 16 < params.hunt;
            return Thought {
                record,
                stamp,
                mode: if record == NOWHERE {
                    WANDER
                } else if hunts {
                    HUNT
                } else {
                    CARRY
                },
            };
        }
        // A tank in this cell would have been sensed, and the record stamped afresh.
        if record == cell || mode == CARRY && cell == self.nest_of(params, mite) {
            return Thought { record: NOWHERE, stamp: params.now, mode: WANDER };
        }
        Thought { record, stamp, mode }
    }
}
