// An ant, and the chunks that it walks. Twin of src/systems/ants/ant.rs and chunks.rs.

// import colony/ground

@group(1) @binding(10) var<storage, read_write> ants: array<Ant>;
// Four cells to a word, and two.
@group(1) @binding(11) var<storage, read_write> pheromone: array<u32>;
@group(1) @binding(12) var<storage, read_write> food: array<atomic<u32>>;

fn load_in(ant: Ant) -> u32 {
    return (ant.state >> 8u) & 255u;
}

fn offset_of(cell: u32) -> u32 {
    let at = vec2u(unpack(cell));
    let chunk = (at.y >> 5u) * (u32(params.board.table.grid.x + 31) >> 5u) + (at.x >> 5u);
    return (chunk << 10u) | ((at.y & 31u) << 5u) | (at.x & 31u);
}

fn pheromone_at(offset: u32) -> u32 {
    return (pheromone[offset >> 2u] >> (8u * (offset & 3u))) & 255u;
}

fn food_at(offset: u32) -> u32 {
    return (atomicLoad(&food[offset >> 1u]) >> (16u * (offset & 1u))) & 0xffffu;
}
