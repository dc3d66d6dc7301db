// Drawing one mark with `params.brush`. Twin of src/raster/mark.rs. A thread draws every `launch.slices`th column.

struct Mark {
    head: vec2i,
    tail: vec2i,
    color: vec4u,
}

struct Load {
    color: vec4u,
    down: u32,
}

fn load_of(color: vec4u, gain: vec2u) -> Load {
    return Load((color * gain.x + (1u << 14u)) >> vec4u(15u), gain.y);
}

fn turned(point: vec2i, steep: bool) -> vec2i {
    return select(point, point.yx, steep);
}

// From x up to y.
fn pixels(low: i32, high: i32, least: i32, most: i32) -> vec2i {
    return vec2i(max(low >> 8u, least), min((high + 255) >> 8u, most));
}

fn overlap(low: i32, high: i32, pixel: i32) -> i32 {
    return min(high, (pixel + 1) << 8u) - max(low, pixel << 8u);
}

struct Line {
    head: vec2i,
    low: i32,
    high: i32,
    slope: i32,
    fall: i32,
}

fn line_of(head: vec2i, tail: vec2i) -> Line {
    let travel = head - tail;
    let span = vec2u(max(abs(travel), vec2i(1, 0)));
    let down = max(firstLeadingBit(span.x), 15u) - 15u;
    let slope = i32(((span.y >> down) << 15u) / (span.x >> down));
    let fall = i32((u32(params.brush.drop) << 12u) / span.x);
    return Line(head, min(head.x, tail.x), max(head.x, tail.x), select(slope, -slope, (travel.x ^ travel.y) < 0), fall);
}

fn y_at(path: Line, x: i32) -> i32 {
    return path.head.y + mul_q15(x - path.head.x, path.slope);
}

fn strength(path: Line, behind: i32) -> i32 {
    return ONE - ((behind * path.fall) >> 12u);
}

fn plot(at: vec2i, load: Load, cover_q15: i32) {
    let amount = ((load.color * u32(cover_q15) + (1u << (load.down - 1u))) >> vec4u(load.down)) << vec4u(1u);
    lay(vec2u(at), amount);
}

fn fine_head(mark: Mark) {
    let brush = &params.brush;
    let low = mark.head - brush.head_half;
    let high = mark.head + brush.head_half;
    let load = load_of(mark.color, brush.head_gain);
    let columns = pixels(low.x, high.x, brush.clip_min.x, brush.clip_max.x);
    let rows = pixels(low.y, high.y, brush.clip_min.y, brush.clip_max.y);
    for (var y = rows.x; y < rows.y; y++) {
        for (var x = columns.x; x < columns.y; x++) {
            plot(vec2i(x, y), load, (overlap(low.x, high.x, x) * overlap(low.y, high.y, y) + 1) >> 1u);
        }
    }
}

fn fine_ribbon(mark: Mark, steep: bool, slice: i32) {
    let brush = &params.brush;
    let path = line_of(turned(mark.head, steep), turned(mark.tail, steep));
    let least = turned(brush.clip_min, steep);
    let most = turned(brush.clip_max, steep);
    let load = load_of(mark.color, brush.ribbon_gain);
    let square = (path.slope * path.slope) >> 15u;
    let secant = ONE + ((square * (15916 - ((square * 2343) >> 15u))) >> 15u);
    let cosine = ONE + ((square * (-14746 - ((square * -5148) >> 15u))) >> 15u);
    let reach = mul_q15(brush.ribbon_half, secant);
    let back = mul_q15(brush.setback, select(-cosine, cosine, path.head.x == path.high));
    let low = path.low - back;
    let high = path.high - back;
    let columns = pixels(low, high, least.x, most.x);
    for (var x = columns.x + slice; x < columns.y; x += i32(launch.slices)) {
        let run = overlap(low, high, x);
        let middle = max(low, x << 8u) + (run >> 1u);
        let centre = y_at(path, middle);
        let weight = (run * strength(path, abs(middle + back - path.head.x)) + 128) >> 8u;
        let rows = pixels(centre - reach, centre + reach, least.y, most.y);
        for (var y = rows.x; y < rows.y; y++) {
            plot(turned(vec2i(x, y), steep), load, (weight * overlap(centre - reach, centre + reach, y) + 128) >> 8u);
        }
    }
}

fn cover(offset: vec2i) -> i32 {
    let brush = &params.brush;
    let near = round_shift2(min(abs(offset), vec2i(brush.ribbon_half + 256)), brush.coarsen);
    let inside = min(max(brush.edge2 - near.x * near.x - near.y * near.y, 0), brush.band);
    return min(((inside >> brush.band_shift) * brush.band_inverse) >> 15u, ONE);
}

fn dot_q15(a: vec2i, b: vec2i) -> i32 {
    return mul_q15(a.x, b.x) + mul_q15(a.y, b.y);
}

fn broad(mark: Mark, steep: bool, slice: i32) {
    let brush = &params.brush;
    let head = turned(mark.head, steep);
    let tail = turned(mark.tail, steep);
    let path = line_of(head, tail);
    let along = unit(head - tail);
    let least = turned(brush.clip_min, steep);
    let most = turned(brush.clip_max, steep);
    let load = load_of(mark.color, brush.head_gain);
    let reach = brush.ribbon_half + 256;
    let columns = pixels(path.low - reach, path.high + reach, least.x, most.x);
    for (var x = columns.x + slice; x < columns.y; x += i32(launch.slices)) {
        let centre = y_at(path, min(max((x << 8u) + 128, path.low), path.high));
        let rows = pixels(centre - brush.margin, centre + brush.margin, least.y, most.y);
        for (var y = rows.x; y < rows.y; y++) {
            let at = (vec2i(x, y) << vec2u(8u)) + 128;
            let disc = cover(at - head);
            let behind = dot_q15(head - at, along);
            var total = disc * i32(brush.head);
            if behind > 0 {
                let side = vec2i(dot_q15(at - head, vec2i(-along.y, along.x)), 0);
                let swept = cover(select(side, at - tail, dot_q15(tail - at, along) > 0));
                let since = mul_q15(behind - brush.setback, abs(along.x));
                total += (max(swept - disc, 0) * strength(path, min(max(since, 0), path.high - path.low)) + ONE / 2)
                    >> 15u;
            }
            if total > 0 {
                plot(turned(vec2i(x, y), steep), load, total);
            }
        }
    }
}

fn stamp(mark: Mark, slice: i32) {
    let travel = abs(mark.head - mark.tail);
    if BROAD {
        broad(mark, travel.y > travel.x, slice);
        return;
    }
    if (travel.x | travel.y) != 0 {
        fine_ribbon(mark, travel.y > travel.x, slice);
    }
    if params.brush.head != 0u && slice == 0 {
        fine_head(mark);
    }
}

// The first lap in xy, and the last in zw.
fn images(a: vec2i, b: vec2i) -> vec4i {
    let brush = &params.brush;
    let first = -vec2i(max(a, b) + brush.margin > brush.clip_max * 256);
    return vec4i(first, vec2i(min(a, b) - brush.margin < brush.clip_min * 256)) * i32(brush.period.x != 0);
}

fn draw(mark: Mark, slice: i32) {
    let laps = images(mark.head, mark.tail);
    for (var y = laps.y; y <= laps.w; y++) {
        for (var x = laps.x; x <= laps.z; x++) {
            let shift = vec2i(x, y) * params.brush.period;
            stamp(Mark(mark.head + shift, mark.tail + shift, mark.color), slice);
        }
    }
}
