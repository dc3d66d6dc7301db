// Drawing a slab: a rounded box at any angle, filled or outlined, added as light. Twin of src/raster/slab.rs.

// import raster/mark
// import raster/unmerged

// Returns half of the slab's axis-aligned bounding box in subpixels, with half a pixel to spare.
fn reach_of(slab: Slab) -> vec2i {
    let along = abs(slab.along);
    return vec2i(dot_q15(slab.extent, along), dot_q15(slab.extent, along.yx)) + (slab.radius + 128);
}

// Returns how much of `pixel` the slab covers, in 256ths, from the box's signed distance function.
fn coverage(slab: Slab, pixel: vec2i) -> u32 {
    let at = pixel * 256 + 128 - slab.centre;
    let beyond = abs(vec2i(dot_q15(at, slab.along), dot_q15(at, vec2i(-slab.along.y, slab.along.x)))) - slab.extent;
    // The true distance is needed only near a corner. Elsewhere the distance along one axis is enough.
    var outside = max(beyond.x, beyond.y);
    if all(beyond > vec2i(0)) && outside < slab.radius + 128 {
        outside = length_along(beyond, unit(beyond));
    }
    let inside = 128 + slab.radius - outside;
    return u32(clamp(inside, 0, 256) - select(clamp(inside - slab.stroke, 0, 256), 0, slab.stroke == 0));
}

// Draws one thread's share of `slab`: column `slice`, and every `launch.slices`th after it.
fn draw_slab(slab: Slab, slice: i32) {
    let brush = &params.brush;
    let reach = reach_of(slab);
    let columns = pixel_range(slab.centre.x - reach.x, slab.centre.x + reach.x, brush.clip_min.x, brush.clip_max.x);
    let rows = pixel_range(slab.centre.y - reach.y, slab.centre.y + reach.y, brush.clip_min.y, brush.clip_max.y);
    for (var x = columns.x + slice; x < columns.y; x += i32(launch.slices)) {
        for (var y = rows.x; y < rows.y; y++) {
            let amount = ((slab.color * coverage(slab, vec2i(x, y))) >> vec4u(4u)) & vec4u(0xfffffffeu);
            lay(vec2u(vec2i(x, y)), amount);
        }
    }
}
