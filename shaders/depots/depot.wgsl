// Depots and their slots. Twin of src/systems/depots/depot.rs.

// import colony/ground

@group(1) @binding(10) var<storage, read> depots: array<Building>;
@group(1) @binding(11) var<storage, read> blueprints: array<Blueprint>;
@group(1) @binding(12) var<storage, read_write> slots: array<Slot>;
@group(1) @binding(13) var<storage, read> owners: array<u32>;
@group(1) @binding(14) var<storage, read_write> snatchers: array<Snatcher>;
@group(1) @binding(15) var<storage, read_write> carriers: array<Carrier>;
@group(1) @binding(16) var<storage, read> halts: array<StopParams>;

fn bidders() -> u32 {
    return params.snatchers + params.carriers;
}

fn linked_cell(depot: u32, reach: u32, link: u32) -> u32 {
    let place = (depots[depot].links[link >> 4u][(link >> 2u) & 3u] >> (8u * (link & 3u))) & 255u;
    let width = (depots[depot].size & 0xffffu) + 2u * reach;
    return cell_at(unpack(depots[depot].corner) + vec2i(vec2u(place % width, place / width)) - i32(reach));
}

// What is there to bid for: a thing, and its stock, which is 0 if there is nothing.
fn offer_in(depot: u32, index: u32, puts: bool) -> vec2u {
    let slot = depots[depot].first_slot + index;
    let count = atomicLoad(&slots[slot].count);
    let stock = select(count, blueprints[depots[depot].blueprint].bins[index].y - count, puts);
    return vec2u(2u * slot + u32(puts), select(stock, 0u, ((depots[depot].blocked >> index) & 1u) != 0u));
}

fn offer_at(cell: u32, item: u32, puts: bool) -> vec2u {
    let owner = owners[index_of(cell)];
    for (var index = 0u; index < select(blueprints[owner >> 24u].slots, 0u, owner == 0u); index++) {
        let bin = blueprints[owner >> 24u].bins[index];
        if bin.x == item && (bin.w & select(GIVES, TAKES, puts)) != 0u {
            let offer = offer_in((owner & 0xffffffu) - 1u, index, puts);
            if offer.y > 0u {
                return offer;
            }
        }
    }
    return vec2u(0u);
}
