// The first pass of laying sprites in order: finds the ranks of each pixel's four foremost. Twin of `Fronts::add` in
// src/raster/fronts.rs.

// import raster/ranks

// Four words a pixel: its ranks in descending order, and then zeros.
@group(1) @binding(4) var<storage, read_write> ranks: array<atomic<u32>>;

fn visit(footprint: Footprint, at: vec2i, place: vec2u) {
    let first = 4u * (u32(at.y) * params.brush.canvas_width + u32(at.x));
    // Ranks only ever rise, so a stamp that is behind the last now stays so.
    if 2u * footprint.order < atomicLoad(&ranks[first + 3u]) {
        return;
    }
    var rank = rank_of(footprint.order, (sample_sprite(footprint, place).w * footprint.color.w) >> 16u);
    // Each word keeps the greater of two ranks, and hands on the less. That ends the same in any order of threads.
    for (var front = 0u; front < 4u && rank != 0u; front++) {
        let known = atomicMax(&ranks[first + front], rank);
        rank = select(min(known, rank), 0u, known == rank);
    }
}
