// What a terrain cell holds. Twin of src/land/cells.rs.
//
// A cell is a byte: its material in the low two bits, and above them a shade that travels with the grain.

fn material_of(cell: u32) -> u32 {
    return cell & 3u;
}

fn is_solid(cell: u32) -> bool {
    return material_of(cell) == WALL || material_of(cell) == SAND;
}

// Packs a current into two 16-bit halves, x in the low one. A current is in 1,024ths of a cell a tick.
fn pack_current(current: vec2i) -> u32 {
    return (u32(current.x) & 0xffffu) | (u32(current.y) << 16u);
}

// Undoes `pack_current`, with sign extension.
fn unpack_current(word: u32) -> vec2i {
    return vec2i(i32(word << 16u), i32(word)) >> vec2u(16u);
}
