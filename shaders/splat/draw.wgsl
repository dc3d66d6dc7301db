// Drawing one splat of any shape. Twin of `Splat::area` and `Rows::draw` in src/raster/splat/mod.rs.

// import splat/disc
// import splat/picture
// import splat/ribbon
// import splat/silhouette

@group(1) @binding(1) var<storage, read> splats: array<Splat>;

// Returns the pixels of the canvas that a splat may touch.
fn area_of(splat: Splat) -> Area {
    var tail = vec2i(0);
    var reach = vec2i(splat.radius + (splat.falloff >> 1u));
    if splat.shape == RIBBON {
        tail = splat.ahead;
        reach = vec2i(splat.radius + 128);
    } else if splat.shape == SILHOUETTE {
        reach = min(abs(splat.ahead) + abs(splat.side) + abs(splat.below), vec2i(FURTHEST_VERTEX * 16));
    } else if splat.shape == PICTURE {
        reach = vec2i(2 * splat.radius + 512);
    }
    let whole = Area(vec2i(0), select(vec2i(params.size), vec2i(0), splat.shape == NO_SPLAT));
    return touched(whole, splat.centre + min(tail, vec2i(0)) - reach, splat.centre + max(tail, vec2i(0)) + reach);
}

// Returns how many threads a splat needs, which is none if it is off the canvas.
fn slices_of(splat: Splat, area: Area) -> u32 {
    let size = vec2u(max(area.end - area.first, vec2i(0)));
    var visits = size.x * size.y;
    if splat.shape == RIBBON {
        visits = min(visits, max(size.x, size.y) * (1u + u32(ribbon_reach(splat) >> 7u)));
    }
    return (visits + THREAD_PIXELS - 1u) / THREAD_PIXELS;
}

fn draw_splat(splat: Splat, area: Area, slice: Slice) {
    if splat.shape == DISC && splat.radius < MIN_BROAD_RADIUS {
        draw_square(splat, area);
    } else if splat.shape == DISC {
        draw_round(splat, area, slice);
    } else if splat.shape == RIBBON {
        draw_ribbon(splat, area, slice);
    } else if SILHOUETTES {
        draw_silhouette(splat, area, slice);
    } else if PICTURES {
        draw_picture(splat, area, slice);
    }
}
