//! A depot, its slots and its snatchers; how it works on a batch; and what it offers to bidders. Twin of
//! `shaders/depots/depot.wgsl`.

use std::ops::Range;
use std::sync::atomic::AtomicU32;

use glam::{IVec2, UVec2, UVec4};

use super::params::{Blueprint, DepotParams, GIVES, TAKES};
use super::system::DepotSystem;
use crate::colony::{Board, NOWHERE, unpack};
use crate::gpu::uniform;
use crate::scene::Role;

/// The [`Blueprint::role`] of a depot that makes items from nothing.
pub(super) const SOURCE: u32 = Role::Source as u32;
/// The [`Blueprint::role`] of a depot that uses items up.
pub(super) const SINK: u32 = Role::Sink as u32;
/// The [`Blueprint::role`] of a depot that turns inputs into outputs.
pub(super) const FORGE: u32 = Role::Forge as u32;
/// The most depots that one depot is linked to: one for each bit of a word.
pub(super) const MAX_LINKS: u32 = 32;
/// The first bit of the byte in which a word of [`DepotSystem::owners`] holds its depot's blueprint.
pub(super) const OWNER_BLUEPRINT_SHIFT: u32 = 24;

uniform! {
    /// One depot of the pool, placed or not. Only the host changes it.
    struct DepotRecord {
        /// A byte for each depot within reach, nearest first. The byte names one of that depot's cells, counted row by
        /// row in this depot's footprint grown by its reach.
        links: [UVec4; 2],
        /// The packed top left cell, or [`NOWHERE`] if the depot is not placed.
        corner: u32,
        /// The columns and rows of the footprint, packed like a cell.
        size: u32,
        /// A bit for each link that is ahead of the depot. Snatchers that give use these.
        links_ahead: u32,
        /// A bit for each link that is behind or beside the depot. Snatchers that take use these.
        links_behind: u32,
        /// The index of the depot's [`Blueprint`].
        blueprint: u32,
        /// The index of the depot's first slot in the pool. Its others follow.
        first_slot: u32,
        /// The way that the depot faces, in quarter turns clockwise from the right.
        facing: u32,
        /// A bit for each slot that nothing may enter or leave.
        blocked: u32,
    }
}

uniform! {
    /// One stack of items in a depot.
    ///
    /// A slot is two things to bid for: its items, and its room. Each is shared out round-robin.
    struct Slot {
        /// The bidder that has the highest priority: for the items, and for the room.
        first_bidder: UVec2 as [u32; 2],
        /// One more than the highest key that has won on this tick: for the items, and for the room. Both are 0 between
        /// ticks.
        keys_served: UVec2 as [AtomicU32; 2],
        /// The items that batches have made or used here, as a 64-bit count: the low word, and then the high.
        processed: UVec2,
        /// The items in the slot, at most its [`stack`](super::params::SlotSpec::stack).
        count: u32 as AtomicU32,
        /// In a depot's first slot, the ticks that the depot has spent on its batch. The other slots do not use it.
        progress: u32,
    }
}

uniform! {
    /// An arm that moves items between one slot of its depot and the depots within reach.
    struct Snatcher {
        /// The index of the snatcher's depot.
        depot: u32,
        /// The index of the snatcher's slot within that depot.
        slot: u32,
        /// 1 if the snatcher empties its slot into other depots, and 0 if it fills the slot from them.
        gives: u32,
        /// The items in the snatcher's hand.
        held: u32,
        /// The ticks until the snatcher has finished its swing, and can bid again.
        swing_left: u32,
        /// The link that the snatcher tries first, under [`MAX_LINKS`].
        link: u32,
        /// The packed cell that the snatcher last reached for, or [`NOWHERE`] if it has not yet.
        reached_cell: u32,
    }
}

/// Something that can be bid for now.
#[derive(Clone, Copy)]
pub(super) struct Offer {
    /// Twice the index of a slot for its items, or one more than that for its room.
    pub thing: u32,
    /// How many items there are, or how many there is room for. It is never 0.
    pub stock: u32,
}

/// Returns the word of [`DepotSystem::owners`] for the cells of the depot that has this `index` and `blueprint`.
#[inline(always)]
pub(super) fn pack_owner(index: usize, blueprint: u32) -> u32 {
    (blueprint << OWNER_BLUEPRINT_SHIFT) | (index as u32 + 1)
}

/// Returns the index of the depot in a word of [`DepotSystem::owners`], which must not be 0.
#[inline(always)]
pub(super) fn owner_depot(owner: u32) -> usize {
    (owner & ((1 << OWNER_BLUEPRINT_SHIFT) - 1)) as usize - 1
}

impl DepotRecord {
    #[inline(always)]
    pub(crate) fn is_placed(&self) -> bool {
        self.corner != NOWHERE
    }

    /// Returns whether nothing may enter or leave the depot's slot number `index`.
    #[inline(always)]
    pub(super) fn is_blocked(&self, index: usize) -> bool {
        (self.blocked >> index) & 1 != 0
    }

    /// Returns the indices of the depot's slots in the pool. `blueprint` must be the depot's own.
    #[inline(always)]
    pub(crate) fn slot_range(&self, blueprint: &Blueprint) -> Range<usize> {
        self.first_slot as usize..(self.first_slot + blueprint.slot_count) as usize
    }

    /// Returns the packed cell that one of the depot's links names.
    #[inline(always)]
    pub(super) fn linked_cell(&self, board: &Board, reach: u32, link: u32) -> u32 {
        let place = u32::from(bytemuck::bytes_of(&self.links)[link as usize]);
        let box_width = (self.size & 0xffff) + 2 * reach;
        let in_box = IVec2::new((place % box_width) as i32, (place / box_width) as i32);
        board.cell_at(unpack(self.corner) + in_box - reach as i32)
    }

    /// Returns how many items a batch would make or use in the depot's slot number `index`, if it ended now.
    #[inline(always)]
    fn batch_amount(&self, blueprint: &Blueprint, index: usize, slot: &Slot) -> u32 {
        let spec = blueprint.slot_specs[index];
        let available = if spec.access == GIVES { spec.stack - slot.count } else { slot.count };
        if self.is_blocked(index) { 0 } else { spec.per_batch.min(available) }
    }

    /// Spends one tick on the depot's batch. Its `slots` gain or lose items only as the batch ends.
    ///
    /// A forge works while it can do its whole recipe. A source or a sink works while it can do any of its batch.
    #[inline(always)]
    pub(super) fn work(&self, blueprint: &Blueprint, slots: &mut [Slot]) {
        if !self.is_placed() {
            return;
        }
        let mut amounts = slots.iter().enumerate().map(|(index, slot)| self.batch_amount(blueprint, index, slot));
        let can_work = match blueprint.role {
            FORGE => amounts.zip(&blueprint.slot_specs).all(|(amount, spec)| amount == spec.per_batch),
            SOURCE | SINK => amounts.any(|amount| amount > 0),
            _ => false,
        };
        if !can_work {
            return;
        }
        slots[0].progress += 1;
        if slots[0].progress < blueprint.batch_ticks {
            return;
        }
        slots[0].progress = 0;
        for (index, slot) in slots.iter_mut().enumerate() {
            let amount = self.batch_amount(blueprint, index, slot);
            let makes = blueprint.slot_specs[index].access == GIVES;
            slot.count = if makes { slot.count + amount } else { slot.count - amount };
            slot.processed = bytemuck::cast(slot.processed().wrapping_add(amount.into()));
        }
    }
}

impl Slot {
    /// Returns how many items batches have made or used in this slot.
    pub(super) fn processed(&self) -> u64 {
        bytemuck::cast(self.processed)
    }
}

impl DepotSystem {
    /// Returns the room in a depot's slot number `index` to a bidder that `puts`, and its items to one that does not.
    /// Returns `None` if there is none of that, or if the slot is blocked.
    #[inline(always)]
    pub(super) fn offer_in(&self, depot: &DepotRecord, index: u32, puts: bool) -> Option<Offer> {
        let slot = depot.first_slot + index;
        let count = self.slots[slot as usize].count;
        let stock = if puts {
            self.blueprints[depot.blueprint as usize].slot_specs[index as usize].stack - count
        } else {
            count
        };
        let thing = 2 * slot + u32::from(puts);
        (stock > 0 && !depot.is_blocked(index as usize)).then_some(Offer { thing, stock })
    }

    /// Returns the first offer of `item`, or of room for it if the bidder `puts`, in the depot that stands on `cell`.
    #[inline(always)]
    pub(super) fn offer_at(&self, params: &DepotParams, cell: u32, item: u32, puts: bool) -> Option<Offer> {
        let owner = self.owners[params.board.index_of(cell) as usize];
        if owner == 0 {
            return None;
        }
        let blueprint = &self.blueprints[(owner >> OWNER_BLUEPRINT_SHIFT) as usize];
        let items = if puts { blueprint.items_taken } else { blueprint.items_given };
        if (items >> item) & 1 == 0 {
            return None;
        }
        let access = if puts { TAKES } else { GIVES };
        for index in 0..blueprint.slot_count {
            let spec = &blueprint.slot_specs[index as usize];
            if spec.item == item
                && spec.access & access != 0
                && let Some(offer) = self.offer_in(&self.depots[owner_depot(owner)], index, puts)
            {
                return Some(offer);
            }
        }
        None
    }
}
