// Draws each stamp as a sprite. Twin of src/raster/sprite.rs.
//
// The pass supplies `visit`, which is called for each pixel of a sprite: from summed.wgsl, rank.wgsl or paint_fronts.wgsl.

// import raster/footprint
// import raster/mark
// import raster/stamp
// import raster/unmerged

// Visits one thread's share of the pixels that the frame lies over, when its middle is at `centre`.
fn visit_pixels(footprint: Footprint, centre: vec2i, slice: i32) {
    let first = max((centre - footprint.reach + 127) >> vec2u(8u), params.brush.clip_min);
    let end = min((centre + footprint.reach + 128) >> vec2u(8u), params.brush.clip_max);
    for (var y = first.y + slice; y < end.y; y += i32(launch.slices)) {
        for (var x = first.x; x < end.x; x++) {
            let place = place_at(footprint, centre, vec2i(x, y));
            if is_in_frame(footprint, place) {
                visit(footprint, vec2i(x, y), place);
            }
        }
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let stamp = stamp_of(thread);
    if stamp.radius == 0 {
        return;
    }
    let footprint = footprint_of(stamp.radius, heading_of(stamp), stamp.frame, light_of(stamp), stamp.order);
    let laps = images(params.brush, stamp.head, stamp.head);
    for (var y = laps.y; y <= laps.w; y++) {
        for (var x = laps.x; x <= laps.z; x++) {
            visit_pixels(footprint, stamp.head + vec2i(x, y) * params.brush.period, i32(thread.group.z));
        }
    }
}
