// A splat that is one straight piece of a trail. Twin of src/raster/splat/ribbon.rs.

// import shared/ratio
// import splat/lay

// Returns how far from its middle line a ribbon's pixels can be, along the axis that it goes less far on.
fn ribbon_reach(splat: Splat) -> i32 {
    return (((splat.radius + 128) * 3) >> 1u) + 128;
}

// Steps along whichever axis the ribbon goes further on, and at each step covers its width on the other.
fn draw_ribbon(splat: Splat, area: Area, slice: Slice) {
    let is_steep = abs(splat.ahead.y) > abs(splat.ahead.x);
    let head = select(splat.centre, splat.centre.yx, is_steep);
    let way = select(splat.ahead, splat.ahead.yx, is_steep);
    let first = select(area.first, area.first.yx, is_steep);
    let end = select(area.end, area.end.yx, is_steep);
    let heading = unit(way);
    let whole = max(length_along(way, heading), 1);
    let slope = ratio_q15(with_sign(way.y, way.x), abs(way.x));
    let reach = ribbon_reach(splat);
    let fall = i32((u32(splat.falloff) << 15u) / u32(whole));
    for (var x = first.x + slice.first; x < end.x; x += slice.step) {
        let dx = x * 256 + 128 - head.x;
        let middle = head.y + mul_q15(dx, slope);
        let past_last = min((middle + reach + 128) >> 8u, end.y);
        for (var y = max((middle - reach + 128) >> 8u, first.y); y < past_last; y++) {
            let dy = y * 256 + 128 - head.y;
            let along = mul_q15(dx, heading.x) + mul_q15(dy, heading.y);
            let across = abs(mul_q15(dy, heading.x) - mul_q15(dx, heading.y));
            let width = min(splat.radius + 128 - across, 256);
            let extent = min(along + 128, whole) - max(along - 128, 0);
            if width > 0 && extent > 0 {
                let strength = ONE - ((min(max(along, 0), whole) * fall) >> 15u);
                let coverage = (((width * extent) >> 1u) * strength) >> 15u;
                lay(select(vec2i(x, y), vec2i(y, x), is_steep), splat.light, vec4u(u32(coverage)));
            }
        }
    }
}
