// The depots' arrays, how a depot works on a batch, and what it offers to bidders. Twin of src/systems/depots/depot.rs.

// import colony/ground

@group(1) @binding(10) var<storage, read> depots: array<DepotRecord>;
@group(1) @binding(11) var<storage, read> blueprints: array<Blueprint>;
@group(1) @binding(12) var<storage, read_write> slots: array<Slot>;
// For each cell: 0, or the index of the depot on it plus one, with that depot's blueprint in the top byte.
@group(1) @binding(13) var<storage, read> owners: array<u32>;
@group(1) @binding(14) var<storage, read_write> snatchers: array<Snatcher>;
@group(1) @binding(15) var<storage, read_write> carriers: array<Carrier>;
@group(1) @binding(16) var<storage, read> stops: array<StopParams>;

// Something that can be bid for now.
struct Offer {
    // Twice the index of a slot for its items, or one more than that for its room.
    thing: u32,
    // How many items there are, or how many there is room for. 0 means that there is no offer.
    stock: u32,
}

// Returns the number of bidders. The snatchers are numbered first, and then the carriers.
fn bidders() -> u32 {
    return params.snatchers + params.carriers;
}

// Returns the index of the depot in a word of `owners`, which must not be 0.
fn owner_depot(owner: u32) -> u32 {
    return (owner & ((1u << OWNER_BLUEPRINT_SHIFT) - 1u)) - 1u;
}

// Returns the packed cell that one of a depot's links names.
fn linked_cell(depot: u32, reach: u32, link: u32) -> u32 {
    // A link is a byte: sixteen to a vector, and four to a word.
    let word = depots[depot].links[link >> 4u][(link >> 2u) & 3u];
    let place = (word >> (8u * (link & 3u))) & 0xffu;
    let box_width = (depots[depot].size & 0xffffu) + 2u * reach;
    let in_box = vec2i(vec2u(place % box_width, place / box_width));
    return cell_at(unpack(depots[depot].corner) + in_box - i32(reach));
}

// Returns the room in a depot's slot number `index` to a bidder that `puts`, and its items to one that does not. A
// blocked slot offers nothing.
fn offer_in(depot: u32, index: u32, puts: bool) -> Offer {
    let slot = depots[depot].first_slot + index;
    let count = atomicLoad(&slots[slot].count);
    let room = blueprints[depots[depot].blueprint].slot_specs[index].stack - count;
    let stock = select(count, room, puts);
    let is_blocked = ((depots[depot].blocked >> index) & 1u) != 0u;
    return Offer(2u * slot + u32(puts), select(stock, 0u, is_blocked));
}

// Returns the first offer of `item`, or of room for it if the bidder `puts`, in the depot that stands on `cell`.
fn offer_at(cell: u32, item: u32, puts: bool) -> Offer {
    let owner = owners[index_of(cell)];
    if owner == 0u {
        return Offer(0u, 0u);
    }
    let blueprint = &blueprints[owner >> OWNER_BLUEPRINT_SHIFT];
    let access = select(GIVES, TAKES, puts);
    for (var index = 0u; index < blueprint.slot_count; index++) {
        let spec = blueprint.slot_specs[index];
        if spec.item == item && (spec.access & access) != 0u {
            let offer = offer_in(owner_depot(owner), index, puts);
            if offer.stock > 0u {
                return offer;
            }
        }
    }
    return Offer(0u, 0u);
}

// Returns how many items a batch would make or use in a depot's slot number `index`, if it ended now.
fn batch_amount(depot: u32, index: u32) -> u32 {
    let spec = blueprints[depots[depot].blueprint].slot_specs[index];
    return min(spec.per_batch, offer_in(depot, index, spec.access == GIVES).stock);
}

// Spends one tick on a depot's batch. Its slots gain or lose items only as the batch ends.
//
// A forge works while it can do its whole recipe. A source or a sink works while it can do any of its batch.
fn work(depot: u32) {
    if depots[depot].corner == NOWHERE {
        return;
    }
    let blueprint = &blueprints[depots[depot].blueprint];
    var can_do_all = true;
    var can_do_some = false;
    for (var index = 0u; index < blueprint.slot_count; index++) {
        let amount = batch_amount(depot, index);
        can_do_all = can_do_all && amount == blueprint.slot_specs[index].per_batch;
        can_do_some = can_do_some || amount > 0u;
    }
    let role = blueprint.role;
    let can_work = (role == FORGE && can_do_all) || ((role == SOURCE || role == SINK) && can_do_some);
    if !can_work {
        return;
    }
    let first_slot = depots[depot].first_slot;
    slots[first_slot].progress += 1u;
    if slots[first_slot].progress < blueprint.batch_ticks {
        return;
    }
    slots[first_slot].progress = 0u;
    for (var index = 0u; index < blueprint.slot_count; index++) {
        let amount = batch_amount(depot, index);
        let makes = blueprint.slot_specs[index].access == GIVES;
        let slot = &slots[first_slot + index];
        atomicAdd(&slot.count, select(0u - amount, amount, makes));
        let low_word_overflows = slot.processed.x > ~amount;
        slot.processed += vec2u(amount, u32(low_word_overflows));
    }
}
