// What a cell holds. Twin of src/land/cells.rs.

fn material_of(cell: u32) -> u32 {
    return cell & 3u;
}

fn is_solid(cell: u32) -> bool {
    return material_of(cell) == WALL || material_of(cell) == SAND;
}

fn pack_current(current: vec2i) -> u32 {
    return (u32(current.x) & 0xffffu) | (u32(current.y) << 16u);
}

fn unpack_current(word: u32) -> vec2i {
    return vec2i(i32(word << 16u), i32(word)) >> vec2u(16u);
}
