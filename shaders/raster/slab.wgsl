// A rounded box at any angle, added as light. Twin of src/raster/slab.rs. A thread draws every `launch.slices`th
// column.

// import raster/mark
// import raster/unmerged

fn reach_of(slab: Slab) -> vec2i {
    let along = abs(slab.along);
    return vec2i(dot_q15(slab.extent, along), dot_q15(slab.extent, along.yx)) + (slab.radius + 128);
}

fn coverage(slab: Slab, pixel: vec2i) -> u32 {
    let at = pixel * 256 + 128 - slab.centre;
    let beyond = abs(vec2i(dot_q15(at, slab.along), dot_q15(at, vec2i(-slab.along.y, slab.along.x)))) - slab.extent;
    var outside = max(beyond.x, beyond.y);
    if all(beyond > vec2i(0)) && outside < slab.radius + 128 {
        outside = length_along(beyond, unit(beyond));
    }
    let inside = 128 + slab.radius - outside;
    return u32(clamp(inside, 0, 256) - select(clamp(inside - slab.stroke, 0, 256), 0, slab.stroke == 0));
}

fn draw_slab(slab: Slab, slice: i32) {
    let brush = &params.brush;
    let reach = reach_of(slab);
    let columns = pixels(slab.centre.x - reach.x, slab.centre.x + reach.x, brush.clip_min.x, brush.clip_max.x);
    let rows = pixels(slab.centre.y - reach.y, slab.centre.y + reach.y, brush.clip_min.y, brush.clip_max.y);
    for (var x = columns.x + slice; x < columns.y; x += i32(launch.slices)) {
        for (var y = rows.x; y < rows.y; y++) {
            let amount = ((slab.color * coverage(slab, vec2i(x, y))) >> vec4u(4u)) & vec4u(0xfffffffeu);
            lay(vec2u(vec2i(x, y)), amount);
        }
    }
}
