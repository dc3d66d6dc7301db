// The second pass of laying sprites in order: gives each front its colour, and adds what is behind the fronts to the wet
// ink. Twin of `Fronts::add` in src/raster/fronts.rs.

// import raster/ranks

@group(1) @binding(4) var<storage, read> ranks: array<vec4u>;
// Four words a pixel, one for each front.
@group(1) @binding(5) var<storage, read_write> reds_and_greens: array<atomic<u32>>;
@group(1) @binding(6) var<storage, read_write> blues_and_coverages: array<atomic<u32>>;

fn visit(footprint: Footprint, at: vec2i, place: vec2u) {
    let pixel = u32(at.y) * params.brush.canvas_width + u32(at.x);
    let known = ranks[pixel];
    // Nothing shows through an opaque front.
    let opaque = known * (known & vec4u(1u));
    if any(opaque > vec4u(2u * footprint.order + 1u)) {
        return;
    }
    let color = (sample_sprite(footprint, place) * footprint.color) >> vec4u(16u);
    if color.w == 0u {
        return;
    }
    let rank = rank_of(footprint.order, color.w);
    var behind = packed_channels(color);
    if rank != 0u && rank >= known.w {
        let ahead = vec4u(known > vec4u(rank));
        let front = 4u * pixel + ahead.x + ahead.y + ahead.z;
        // Two stamps seldom have one rank. If they do, this gives the same whichever comes first.
        let before = vec2u(atomicMax(&reds_and_greens[front], behind.x), atomicMax(&blues_and_coverages[front], behind.y));
        behind = min(behind, before);
    }
    lay(vec2u(at), unpacked_channels(behind) << vec4u(1u));
}
