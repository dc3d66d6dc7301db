// What a mite or a tank is, and the slot that it holds. Twin of src/systems/mites/body.rs.

// import colony/ground

@group(1) @binding(10) var<storage, read_write> mites: array<Mite>;
@group(1) @binding(11) var<storage, read_write> holders: array<u32>;
@group(1) @binding(12) var<storage, read_write> news: array<u32>;
@group(1) @binding(13) var<storage, read> places: array<u32>;

// Nothing for STILL.
fn way_of(way: u32) -> vec2i {
    return vec2i(i32(way == 0u) - i32(way == 2u), i32(way == 1u) - i32(way == 3u));
}

fn heading_of(mite: Mite) -> u32 {
    return mite.pose & 0xffffu;
}

fn facing_of(mite: Mite) -> u32 {
    return ((heading_of(mite) + 0x2000u) >> 14u) & 3u;
}

fn slot_of(mite: Mite) -> u32 {
    return (mite.id >> 2u) & 3u;
}

fn berth(mite: Mite, cell: u32) -> u32 {
    return select(4u * index_of(cell) + slot_of(mite), 4u * area() + index_of(cell), mite.mode == TANK);
}

fn beside(cell: u32, way: u32) -> u32 {
    return cell_at(unpack(cell) + way_of(way));
}

fn within(mite: Mite) -> vec2i {
    let quarter = vec2i(vec2u(slot_of(mite) & 1u, slot_of(mite) >> 1u)) * 128 + 64;
    return way_of(mite.way) * i32(mite.progress >> 8u) + select(quarter, vec2i(128), mite.mode == TANK);
}

fn fine_of(mite: Mite) -> vec2i {
    return unpack(mite.cell) * 256 + within(mite);
}

// The index of whoever is in a slot of a cell, or NOWHERE.
fn resident(cell: u32, slot: u32) -> u32 {
    if cell == NOWHERE {
        return NOWHERE;
    }
    let holder = holders[4u * index_of(cell) + slot];
    return select(NOWHERE, holder - 1u, i32(holder) > 0);
}

// The `index`th of the cells up to `reach` away on either axis, row by row.
fn nearby(index: u32, reach: u32) -> vec2i {
    return vec2i(vec2u(index % (2u * reach + 1u), index / (2u * reach + 1u))) - i32(reach);
}

fn turned_toward(angle: u32, goal: u32, most: u32) -> u32 {
    let clockwise = (goal - angle) & 0xffffu;
    return (angle + select(0x10000u - min(0x10000u - clockwise, most), min(clockwise, most), clockwise <= 0x8000u))
        & 0xffffu;
}
