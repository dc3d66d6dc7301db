// A thread for each depot. Twin of `work` in src/systems/depots/depot.rs.

// import depots/depot

fn share(depot: u32, index: u32) -> u32 {
    let bin = blueprints[depots[depot].blueprint].bins[index];
    return min(bin.z, offer_in(depot, index, bin.w == GIVES).y);
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let depot = item_of(thread);
    if depot >= launch.end || depots[depot].corner == NOWHERE {
        return;
    }
    let blueprint = &blueprints[depots[depot].blueprint];
    var whole = true;
    var some = false;
    for (var index = 0u; index < blueprint.slots; index++) {
        whole = whole && share(depot, index) == blueprint.bins[index].z;
        some = some || share(depot, index) > 0u;
    }
    if !select(some && blueprint.role != 0u, whole, blueprint.role == FORGE) {
        return;
    }
    let first = depots[depot].first_slot;
    slots[first].progress += 1u;
    if slots[first].progress < blueprint.period {
        return;
    }
    slots[first].progress = 0u;
    for (var index = 0u; index < blueprint.slots; index++) {
        let amount = share(depot, index);
        let slot = &slots[first + index];
        atomicAdd(&slot.count, select(0u - amount, amount, blueprint.bins[index].w == GIVES));
        slot.worked += vec2u(amount, u32(slot.worked.x > ~amount));
    }
}
