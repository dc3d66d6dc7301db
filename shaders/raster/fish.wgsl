// Drawing one fish with a brush whose `ribbon_half` is its half-length. Twin of src/raster/fish.rs.
//
// Fish are opaque, so they take two passes. The first finds each pixel's owner. The second, with PAINTS, inks the
// pixels that no higher id owns.

// import raster/mark

// Each pixel's owner: the highest id that wholly covers it.
@group(1) @binding(4) var<storage, read_write> owners: array<atomic<u32>>;

struct Fish {
    // The middle of the fish, in subpixels.
    centre: vec2i,
    // The way that it faces, as a Q15 unit vector.
    heading: vec2i,
    // Where the tail is in its beat, as an angle.
    beat: u32,
    color: vec4u,
    id: u32,
}

// A point in a fish's own frame. Lengths are in 4,096ths of its half-length.
struct Spot {
    // The point with the sway taken out: x toward the nose, and y toward the belly.
    at: vec2i,
    // Half the body's height here.
    girth: i32,
    // How far the point is inside the body; negative outside.
    in_body: i32,
    // How far the point is inside a fin; negative outside.
    in_fin: i32,
}

// Finds where a point lies on the fish, given its `offset` from the centre in subpixels.
fn spot_of(brush: Brush, fish: Fish, offset: vec2i) -> Spot {
    let inverse = i32((1u << 27u) / u32(brush.ribbon_half));
    let x = (dot_q15(offset, fish.heading) * inverse) >> 15u;
    let across = (dot_q15(offset, vec2i(-fish.heading.y, fish.heading.x)) * inverse) >> 15u;
    // A wave travels down the spine, and grows with the square of the distance from the nose.
    let aft = clamp(4096 - x, 0, 8192);
    let sway = (((aft * aft) >> 14u) * 760) >> 12u;
    // The back stays uppermost whichever way the fish swims.
    let y = select(across, -across, fish.heading.x < 0) - mul_q15(sway, sine(fish.beat + u32(x * 4)));
    // `along` runs from 0 at the root of the tail to 4,096 at the nose.
    let along = clamp(((x + 2700) * 2469) >> 12u, 0, 4096);
    let girth = ((4096 - along) >> 5u) + ((((along * (4096 - along)) >> 12u) * (2000 + along)) >> 12u);
    // Each part is an intersection of regions, so the depth inside it is the least of their depths.
    let in_body = min(min(girth - abs(y), x + 2700), 4096 - x);
    let tail = min(140 + (((-2300 - x) * 150) >> 8u) - abs(y), x + 3500 + (abs(y) >> 1u));
    let dorsal = min(min(y + 1560 - (abs(x + 600) >> 1u), x + 1000), -y);
    let in_fin = select(tail, max(tail, dorsal), brush.ribbon_half >= DETAILED);
    return Spot(vec2i(x, y), girth, in_body, in_fin);
}

// Returns the fish's colour at `spot`, with premultiplied alpha.
fn shade(brush: Brush, fish: Fish, spot: Spot) -> vec4u {
    let base = fish.color.xyz;
    // From 0 on the back to 256 on the belly.
    let down = u32(clamp(spot.at.y + spot.girth, 0, 2 * spot.girth)) * 128u / u32(max(spot.girth, 1));
    // The back is dark, a gleam runs along the upper flank, and the belly is pale.
    let gleam = u32(max(40 - abs(i32(down) - 96), 0));
    let belly = max(down, 130u) - 130u;
    let pale = vec3u((max(base.x, max(base.y, base.z)) * 2u + base.x + base.y + base.z) / 5u);
    var body = (base * (40u + min(down, 140u) * 3u / 2u) + pale * (gleam * 2u + belly) - base * (belly / 2u))
        >> vec3u(8u);
    var fin = base >> vec3u(1u);
    if brush.ribbon_half >= DETAILED {
        let to_eye = spot.at - vec2i(3050, -130);
        let eye = to_eye.x * to_eye.x + to_eye.y * to_eye.y;
        let gill = abs(spot.at.x - 2000 + ((spot.at.y * spot.at.y) >> 11u));
        let skin = select(body, (body * 5u) >> vec3u(3u), gill < 80);
        body = select(select(skin, pale, eye < 300 * 300), body >> vec3u(4u), eye < 210 * 210);
        // Stripes make the rays of the fins.
        fin = (base * u32(130 + (sine(u32(spot.at.y * 96)) >> 10u))) >> vec3u(8u);
    }
    let color = select(fin, body, spot.in_body >= min(spot.in_fin, 0));
    return vec4u(min(color, vec3u(max(fish.color.w, 1u) - 1u)), fish.color.w);
}

// Draws one pass of one periodic image of `fish`, at `centre`.
fn draw_fish_once(brush: Brush, fish: Fish, centre: vec2i, slice: i32) {
    // Half of the fish's bounding box, with a pixel to spare.
    let share = min(abs(fish.heading) + (abs(fish.heading.yx) >> vec2u(1u)), vec2i(36000));
    let reach = vec2i(mul_q15(brush.ribbon_half, share.x), mul_q15(brush.ribbon_half, share.y)) + 256;
    let columns = pixel_range(centre.x - reach.x, centre.x + reach.x, brush.clip_min.x, brush.clip_max.x);
    let rows = pixel_range(centre.y - reach.y, centre.y + reach.y, brush.clip_min.y, brush.clip_max.y);
    for (var x = columns.x + slice; x < columns.y; x += i32(launch.slices)) {
        for (var y = rows.x; y < rows.y; y++) {
            let owner = u32(y) * brush.canvas_width + u32(x);
            if fish.id < atomicLoad(&owners[owner]) {
                continue;
            }
            let spot = spot_of(brush, fish, vec2i(x, y) * 256 + 128 - centre);
            let depth = clamp(max(spot.in_body, spot.in_fin), -2048, 2048);
            // In 256ths. A pixel whose middle is on the outline is half covered.
            let covered = min(128 + ((depth * brush.ribbon_half) >> 12u), 256);
            if PAINTS && covered > 0 {
                plot(vec2i(x, y), scaled_color(shade(brush, fish, spot), brush.head_gain), covered << 7u);
            } else if !PAINTS && covered == 256 {
                atomicMax(&owners[owner], fish.id);
            }
        }
    }
}

// Draws one pass of `fish`, and on a torus of its periodic images beyond any edge that it crosses.
fn draw_fish(brush: Brush, fish: Fish, slice: i32) {
    let laps = images(brush, fish.centre, fish.centre);
    for (var y = laps.y; y <= laps.w; y++) {
        for (var x = laps.x; x <= laps.z; x++) {
            draw_fish_once(brush, fish, fish.centre + vec2i(x, y) * brush.period, slice);
        }
    }
}
