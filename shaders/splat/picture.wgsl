// A splat that is one frame of a sprite. Twin of `draw_picture` in src/raster/splat/mod.rs.

// import raster/footprint
// import splat/lay

fn draw_picture(splat: Splat, clip: Area, slice: Slice) {
    let footprint = footprint_of(splat.radius, splat.ahead, splat.frame, vec4u(0u), 0u);
    let area = touched(clip, splat.centre - footprint.reach, splat.centre + footprint.reach);
    for (var y = area.first.y + slice.first; y < area.end.y; y += slice.step) {
        for (var x = area.first.x; x < area.end.x; x++) {
            let place = place_at(footprint, splat.centre, vec2i(x, y));
            if is_in_frame(footprint, place) {
                lay(vec2i(x, y), splat.light, (sample_sprite(footprint, place) + 1u) >> vec4u(1u));
            }
        }
    }
}
