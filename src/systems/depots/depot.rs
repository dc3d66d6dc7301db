//! A depot, its slots, and its work. Twin of `shaders/depots/depot.wgsl` and `work.wgsl`.

use std::sync::atomic::AtomicU32;

use glam::{IVec2, UVec4};

use super::plan::{Blueprint, DepotParams, GIVES, TAKES};
use super::system::DepotSystem;
use crate::colony::{Bid, Board, NOWHERE, unpack};
use crate::gpu::uniform;

pub(super) const SOURCE: u32 = 1;
pub(super) const SINK: u32 = 2;
pub(super) const FORGE: u32 = 3;
pub(super) const MAX_LINKS: usize = 32;

uniform! {
    struct Building {
        /// A byte for each depot within reach: one of its cells, counted row by row in the box that the reach makes.
        links: [UVec4; 2],
        /// Its top left cell; nowhere if it is not placed.
        corner: u32,
        /// Columns and rows, packed like a cell.
        size: u32,
        /// A bit for each link that is ahead of it, and for each that is not.
        ahead: u32,
        behind: u32,
        blueprint: u32,
        first_slot: u32,
        facing: u32,
        /// A bit for each slot.
        blocked: u32,
    }
}

uniform! {
    /// A slot is two things to bid for: its items, and its room.
    struct Slot {
        /// For each of those: the bidder whose turn it is, and how far past that the last tick's winners went.
        turn: glam::UVec2 as [u32; 2],
        served: glam::UVec2 as [AtomicU32; 2],
        /// The items that it has made or used: the low word, and the high.
        worked: glam::UVec2,
        count: u32 as AtomicU32,
        /// In a depot's first slot, the ticks that its batch has had.
        progress: u32,
    }
}

/// A cell's owner is 0, or a depot's index plus one, with its blueprint in the top byte.
#[inline(always)]
pub(super) fn owned_by(owner: u32) -> usize {
    (owner & 0xff_ffff) as usize - 1
}

impl Building {
    /// The cell that a link names.
    #[inline(always)]
    pub(super) fn linked_cell(&self, board: &Board, reach: u32, link: u32) -> u32 {
        let (place, width) =
            (u32::from(bytemuck::bytes_of(&self.links)[link as usize]), (self.size & 0xffff) + 2 * reach);
        board.cell_at(unpack(self.corner) + IVec2::new((place % width) as i32, (place / width) as i32) - reach as i32)
    }

    /// What a batch would make or use in a slot now.
    #[inline(always)]
    fn share(&self, blueprint: &Blueprint, index: usize, slot: &Slot) -> u32 {
        let [_, stack, amount, ways] = blueprint.bins[index].to_array();
        let most = if ways == GIVES { stack - slot.count } else { slot.count };
        if self.blocked >> index & 1 != 0 { 0 } else { amount.min(most) }
    }

    /// A forge works while it can do its whole recipe; a source or a sink, while it can do anything. Items change only
    /// as a batch ends.
    #[inline(always)]
    pub(super) fn work(&self, blueprint: &Blueprint, slots: &mut [Slot]) {
        let mut shares =
            slots.iter().enumerate().map(|(index, slot)| (self.share(blueprint, index, slot), blueprint.bins[index].z));
        let depots = match blueprint.role {
            _ if self.corner == NOWHERE => false,
            FORGE => shares.all(|(share, amount)| share == amount),
            SOURCE | SINK => shares.any(|(share, _)| share > 0),
            _ => false,
        };
        if !depots {
            return;
        }
        slots[0].progress += 1;
        if slots[0].progress >= blueprint.period {
            slots[0].progress = 0;
            for (index, slot) in slots.iter_mut().enumerate() {
                let share = self.share(blueprint, index, slot);
                slot.count = if blueprint.bins[index].w == GIVES { slot.count + share } else { slot.count - share };
                slot.worked = bytemuck::cast(slot.worked().wrapping_add(share.into()));
            }
        }
    }
}

impl Slot {
    pub(super) fn worked(&self) -> u64 {
        bytemuck::cast(self.worked)
    }
}

impl DepotSystem {
    /// A bid for the items in one of a depot's slots or, if `puts`, for its room; none if it has none, or is blocked.
    /// Keys start from the bidder whose turn it is, so that each comes first in time.
    #[inline(always)]
    pub(super) fn bid_for(
        &self,
        params: &DepotParams,
        depot: &Building,
        index: u32,
        puts: bool,
        [bidder, want]: [u32; 2],
    ) -> Option<Bid> {
        let slot = &self.slots[(depot.first_slot + index) as usize];
        let stock = if puts {
            self.blueprints[depot.blueprint as usize].bins[index as usize].y - slot.count
        } else {
            slot.count
        };
        let turn = slot.turn[usize::from(puts)];
        let key = if bidder >= turn { bidder - turn } else { bidder + params.bidders() - turn };
        (stock > 0 && depot.blocked >> index & 1 == 0).then_some(Bid {
            bidder,
            thing: 2 * (depot.first_slot + index) + u32::from(puts),
            key,
            want,
            stock,
        })
    }

    /// The same, for the first slot of a cell's owner that has or takes an item.
    #[inline(always)]
    pub(super) fn bid_at(&self, params: &DepotParams, cell: u32, item: u32, puts: bool, bid: [u32; 2]) -> Option<Bid> {
        let owner = Some(self.owners[params.board.index_of(cell) as usize]).filter(|&owner| owner != 0)?;
        let (blueprint, way) = (&self.blueprints[(owner >> 24) as usize], if puts { TAKES } else { GIVES });
        let handles =
            |&index: &u32| blueprint.bins[index as usize].x == item && blueprint.bins[index as usize].w & way != 0;
        let slots =
            if (if puts { blueprint.takes } else { blueprint.gives }) >> item & 1 != 0 { blueprint.slots } else { 0 };
        (0..slots)
            .filter(handles)
            .find_map(|index| self.bid_for(params, &self.depots[owned_by(owner)], index, puts, bid))
    }
}
