// Snatchers and carriers bid. Twin of `snatch` in src/systems/depots/snatcher.rs, and of `call` in carrier.rs.

// import claims/bid
// import depots/depot

fn reach_out(index: u32) -> vec2u {
    let snatcher = snatchers[index];
    let blueprint = &blueprints[depots[snatcher.depot].blueprint];
    let links = select(depots[snatcher.depot].behind, depots[snatcher.depot].ahead, snatcher.gives != 0u);
    for (var left = (links >> snatcher.link) | (links << ((32u - snatcher.link) & 31u)); left != 0u;
        left &= left - 1u) {
        let link = (snatcher.link + firstTrailingBit(left)) % 32u;
        let cell = linked_cell(snatcher.depot, blueprint.reach, link);
        let offer = offer_at(cell, blueprint.bins[snatcher.slot].x, snatcher.gives != 0u);
        if offer.y > 0u {
            snatchers[index].link = link;
            snatchers[index].aim = cell;
            return offer;
        }
    }
    return vec2u(0u);
}

// These give a thing, its stock, and what is wanted.
fn snatch(index: u32) -> vec3u {
    let snatcher = snatchers[index];
    if snatcher.swinging > 0u {
        snatchers[index].swinging -= 1u;
        return vec3u(0u);
    }
    if depots[snatcher.depot].corner == NOWHERE {
        return vec3u(0u);
    }
    let gives = snatcher.gives != 0u;
    let full = snatcher.held > 0u;
    let near = offer_in(snatcher.depot, snatcher.slot, !gives);
    var far = vec2u(0u);
    if select(near.y > 0u, gives, full) {
        far = reach_out(index);
    }
    let offer = select(far, near, select(gives && far.y > 0u, !gives, full));
    return vec3u(offer, select(blueprints[depots[snatcher.depot].blueprint].hand, snatcher.held, full));
}

fn call(carrier: Carrier) -> vec3u {
    if carrier.calling == NOWHERE {
        return vec3u(0u);
    }
    let halt = halts[carrier.calling];
    return vec3u(offer_at(halt.cell, halt.item, halt.loads == 0u),
        select(carrier.held, halt.room - carrier.held, halt.loads != 0u));
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let bidder = item_of(thread);
    if bidder >= launch.end {
        return;
    }
    var wish = vec3u(0u);
    if bidder < params.snatchers {
        wish = snatch(bidder);
    } else {
        wish = call(carriers[bidder - params.snatchers]);
    }
    if wish.y == 0u {
        abstain(bidder);
        return;
    }
    let turn = slots[wish.x / 2u].turn[wish.x % 2u];
    bid(bidder, wish.x, bidder + select(bidders(), 0u, bidder >= turn) - turn, wish.z, wish.y);
}
