// Drawing one fish with `params.brush`. Twin of src/raster/fish.rs.

// import raster/mark

// The highest id that wholly covers each pixel.
@group(1) @binding(4) var<storage, read_write> owners: array<atomic<u32>>;

struct Fish {
    centre: vec2i,
    heading: vec2i,
    beat: u32,
    color: vec4u,
    id: u32,
}

struct Spot {
    at: vec2i,
    girth: i32,
    in_body: i32,
    in_fin: i32,
}

fn spot_of(fish: Fish, offset: vec2i) -> Spot {
    let inverse = i32((1u << 27u) / u32(params.brush.ribbon_half));
    let x = (dot_q15(offset, fish.heading) * inverse) >> 15u;
    let across = (dot_q15(offset, vec2i(-fish.heading.y, fish.heading.x)) * inverse) >> 15u;
    let aft = clamp(4096 - x, 0, 8192);
    let y = select(across, -across, fish.heading.x < 0)
        - mul_q15((((aft * aft) >> 14u) * 760) >> 12u, sine(fish.beat + u32(x * 4)));
    let along = clamp(((x + 2700) * 2469) >> 12u, 0, 4096);
    let girth = ((4096 - along) >> 5u) + ((((along * (4096 - along)) >> 12u) * (2000 + along)) >> 12u);
    let tail = min(140 + (((-2300 - x) * 150) >> 8u) - abs(y), x + 3500 + (abs(y) >> 1u));
    let dorsal = min(min(y + 1560 - (abs(x + 600) >> 1u), x + 1000), -y);
    let in_fin = select(tail, max(tail, dorsal), params.brush.ribbon_half >= DETAILED);
    return Spot(vec2i(x, y), girth, min(min(girth - abs(y), x + 2700), 4096 - x), in_fin);
}

fn shade(fish: Fish, spot: Spot) -> vec4u {
    let base = fish.color.xyz;
    let down = u32(clamp(spot.at.y + spot.girth, 0, 2 * spot.girth)) * 128u / u32(max(spot.girth, 1));
    let gleam = u32(max(40 - abs(i32(down) - 96), 0));
    let belly = max(down, 130u) - 130u;
    let pale = vec3u((max(base.x, max(base.y, base.z)) * 2u + base.x + base.y + base.z) / 5u);
    var body = (base * (40u + min(down, 140u) * 3u / 2u) + pale * (gleam * 2u + belly) - base * (belly / 2u))
        >> vec3u(8u);
    var fin = base >> vec3u(1u);
    if params.brush.ribbon_half >= DETAILED {
        let to_eye = spot.at - vec2i(3050, -130);
        let eye = to_eye.x * to_eye.x + to_eye.y * to_eye.y;
        let gill = abs(spot.at.x - 2000 + ((spot.at.y * spot.at.y) >> 11u));
        let skin = select(body, (body * 5u) >> vec3u(3u), gill < 80);
        body = select(select(skin, pale, eye < 300 * 300), body >> vec3u(4u), eye < 210 * 210);
        fin = (base * u32(130 + (sine(u32(spot.at.y * 96)) >> 10u))) >> vec3u(8u);
    }
    let color = select(fin, body, spot.in_body >= min(spot.in_fin, 0));
    return vec4u(min(color, vec3u(max(fish.color.w, 1u) - 1u)), fish.color.w);
}

fn stamp_fish(fish: Fish, centre: vec2i, slice: i32) {
    let brush = &params.brush;
    let share = min(abs(fish.heading) + (abs(fish.heading.yx) >> vec2u(1u)), vec2i(36000));
    let reach = vec2i(mul_q15(brush.ribbon_half, share.x), mul_q15(brush.ribbon_half, share.y)) + 256;
    let columns = pixels(centre.x - reach.x, centre.x + reach.x, brush.clip_min.x, brush.clip_max.x);
    let rows = pixels(centre.y - reach.y, centre.y + reach.y, brush.clip_min.y, brush.clip_max.y);
    for (var x = columns.x + slice; x < columns.y; x += i32(launch.slices)) {
        for (var y = rows.x; y < rows.y; y++) {
            let owner = u32(y) * brush.canvas_width + u32(x);
            if fish.id < atomicLoad(&owners[owner]) {
                continue;
            }
            let spot = spot_of(fish, vec2i(x, y) * 256 + 128 - centre);
            let covered = min(128 + ((clamp(max(spot.in_body, spot.in_fin), -2048, 2048) * brush.ribbon_half) >> 12u),
                256);
            if PAINTS && covered > 0 {
                plot(vec2i(x, y), load_of(shade(fish, spot), brush.head_gain), covered << 7u);
            } else if !PAINTS && covered == 256 {
                atomicMax(&owners[owner], fish.id);
            }
        }
    }
}

fn draw_fish(fish: Fish, slice: i32) {
    let laps = images(fish.centre, fish.centre);
    for (var y = laps.y; y <= laps.w; y++) {
        for (var x = laps.x; x <= laps.z; x++) {
            stamp_fish(fish, fish.centre + vec2i(x, y) * params.brush.period, slice);
        }
    }
}
