// Drawing one mark, with `params.brush` or with that resized. Twin of src/raster/mark.rs.
//
// Lengths are in subpixels, 256 to a pixel. A large mark is shared among `launch.slices` threads, of which each draws
// every so many columns from its own `slice`. The pass supplies `lay`, from merged.wgsl or unmerged.wgsl.

// One agent's motion over a tick: a disc at its head, and a ribbon back to its tail.
struct Mark {
    head: vec2i,
    tail: vec2i,
    // Linear light with premultiplied alpha.
    color: vec4u,
}

// A colour with a brush's gain half applied: the multiplier is in `color`, and the right shift is still to come.
struct ScaledColor {
    color: vec4u,
    shift: u32,
}

fn scaled_color(color: vec4u, gain: vec2u) -> ScaledColor {
    return ScaledColor((color * gain.x + (1u << 14u)) >> vec4u(15u), gain.y);
}

// Swaps the axes of a steep mark, so that x is always the one that it runs along.
fn transposed(point: vec2i, steep: bool) -> vec2i {
    return select(point, point.yx, steep);
}

// Returns the pixels that the subpixels `low..high` touch, clipped to the pixels `least..most`, as the range `x..y`.
fn pixel_range(low: i32, high: i32, least: i32, most: i32) -> vec2i {
    return vec2i(max(low >> 8u, least), min((high + 255) >> 8u, most));
}

// Returns how many subpixels of `pixel` lie in `low..high`.
fn overlap(low: i32, high: i32, pixel: i32) -> i32 {
    return min(high, (pixel + 1) << 8u) - max(low, pixel << 8u);
}

// The middle line of a mark, which runs at least as far in x as in y.
struct Line {
    head: vec2i,
    // The least x of its ends.
    low: i32,
    // The greatest x of its ends.
    high: i32,
    // dy/dx, in Q15.
    slope: i32,
    // The ribbon's loss of strength for each subpixel of x, in Q27.
    fall: i32,
}

fn line_of(head: vec2i, tail: vec2i) -> Line {
    let travel = head - tail;
    let span = vec2u(max(abs(travel), vec2i(1, 0)));
    // A long line is scaled down, so that the dividend fits.
    let shift = max(firstLeadingBit(span.x), 15u) - 15u;
    let slope = i32(((span.y >> shift) << 15u) / (span.x >> shift));
    let fall = i32((u32(params.brush.drop) << 12u) / span.x);
    return Line(head, min(head.x, tail.x), max(head.x, tail.x), select(slope, -slope, (travel.x ^ travel.y) < 0), fall);
}

fn y_at(path: Line, x: i32) -> i32 {
    return path.head.y + mul_q15(x - path.head.x, path.slope);
}

// Returns the ribbon's strength in Q15, at `behind` subpixels of x from the head.
fn strength(path: Line, behind: i32) -> i32 {
    return ONE - ((behind * path.fall) >> 12u);
}

// Adds a colour to the pixel `at`, of which it covers `cover_q15`. The amount is always even.
fn plot(at: vec2i, source: ScaledColor, cover_q15: i32) {
    plot_channels(at, source, vec4u(u32(cover_q15)));
}

// Adds a colour to the pixel `at`, with a Q15 share for each channel.
fn plot_channels(at: vec2i, source: ScaledColor, shares_q15: vec4u) {
    let amount = ((source.color * shares_q15 + (1u << (source.shift - 1u))) >> vec4u(source.shift)) << vec4u(1u);
    lay(vec2u(at), amount);
}

// Draws the head of a fine mark, as a box-filtered square.
fn fine_head(brush: Brush, mark: Mark) {
    let low = mark.head - brush.head_half;
    let high = mark.head + brush.head_half;
    let color = scaled_color(mark.color, brush.head_gain);
    let columns = pixel_range(low.x, high.x, brush.clip_min.x, brush.clip_max.x);
    let rows = pixel_range(low.y, high.y, brush.clip_min.y, brush.clip_max.y);
    for (var y = rows.x; y < rows.y; y++) {
        for (var x = columns.x; x < columns.y; x++) {
            let cover_q15 = (overlap(low.x, high.x, x) * overlap(low.y, high.y, y) + 1) >> 1u;
            plot(vec2i(x, y), color, cover_q15);
        }
    }
}

// Draws the ribbon of a fine mark a column at a time, box-filtered, much as Wu's antialiased line is.
fn fine_ribbon(brush: Brush, mark: Mark, steep: bool, slice: i32) {
    let path = line_of(transposed(mark.head, steep), transposed(mark.tail, steep));
    let least = transposed(brush.clip_min, steep);
    let most = transposed(brush.clip_max, steep);
    let color = scaled_color(mark.color, brush.ribbon_gain);
    // Polynomials for sqrt(1 + slope^2) and its inverse: a slanting ribbon is taller than it is wide.
    let square = (path.slope * path.slope) >> 15u;
    let secant = ONE + ((square * (15916 - ((square * 2343) >> 15u))) >> 15u);
    let cosine = ONE + ((square * (-14746 - ((square * -5148) >> 15u))) >> 15u);
    let reach = mul_q15(brush.ribbon_half, secant);
    let back = mul_q15(brush.setback, select(-cosine, cosine, path.head.x == path.high));
    let low = path.low - back;
    let high = path.high - back;
    let columns = pixel_range(low, high, least.x, most.x);
    for (var x = columns.x + slice; x < columns.y; x += i32(launch.slices)) {
        let run = overlap(low, high, x);
        let middle = max(low, x << 8u) + (run >> 1u);
        let centre = y_at(path, middle);
        let weight = (run * strength(path, abs(middle + back - path.head.x)) + 128) >> 8u;
        let rows = pixel_range(centre - reach, centre + reach, least.y, most.y);
        for (var y = rows.x; y < rows.y; y++) {
            let cover_q15 = (weight * overlap(centre - reach, centre + reach, y) + 128) >> 8u;
            plot(transposed(vec2i(x, y), steep), color, cover_q15);
        }
    }
}

// Returns the Q15 coverage of a pixel whose middle is at `offset` from the centre of a broad mark's disc.
fn cover(brush: Brush, offset: vec2i) -> i32 {
    let near = round_shift2(min(abs(offset), vec2i(brush.ribbon_half + 256)), brush.coarsen);
    let inside = min(max(brush.edge2 - near.x * near.x - near.y * near.y, 0), brush.band);
    return min(((inside >> brush.band_shift) * brush.band_inverse) >> 15u, ONE);
}

// Returns the dot product of `a` with the Q15 vector `b`.
fn dot_q15(a: vec2i, b: vec2i) -> i32 {
    return mul_q15(a.x, b.x) + mul_q15(a.y, b.y);
}

// Draws a broad mark, head and ribbon together, from each pixel's distance to it.
fn broad(brush: Brush, mark: Mark, steep: bool, slice: i32) {
    let head = transposed(mark.head, steep);
    let tail = transposed(mark.tail, steep);
    let path = line_of(head, tail);
    let along = unit(head - tail);
    let least = transposed(brush.clip_min, steep);
    let most = transposed(brush.clip_max, steep);
    let color = scaled_color(mark.color, brush.head_gain);
    let reach = brush.ribbon_half + 256;
    let columns = pixel_range(path.low - reach, path.high + reach, least.x, most.x);
    for (var x = columns.x + slice; x < columns.y; x += i32(launch.slices)) {
        let centre = y_at(path, min(max((x << 8u) + 128, path.low), path.high));
        let rows = pixel_range(centre - brush.margin, centre + brush.margin, least.y, most.y);
        for (var y = rows.x; y < rows.y; y++) {
            let at = (vec2i(x, y) << vec2u(8u)) + 128;
            let disc = cover(brush, at - head);
            let behind = dot_q15(head - at, along);
            var total = disc * i32(brush.head);
            if behind > 0 {
                // The ribbon is the capsule that the disc has swept, less the disc where it is now.
                let side = vec2i(dot_q15(at - head, vec2i(-along.y, along.x)), 0);
                let swept = cover(brush, select(side, at - tail, dot_q15(tail - at, along) > 0));
                let since = mul_q15(behind - brush.setback, abs(along.x));
                total += (max(swept - disc, 0) * strength(path, min(max(since, 0), path.high - path.low)) + ONE / 2)
                    >> 15u;
            }
            if total > 0 {
                plot(transposed(vec2i(x, y), steep), color, total);
            }
        }
    }
}

// Draws `mark` where it is, with none of its periodic images.
fn draw_once(brush: Brush, is_broad: bool, mark: Mark, slice: i32) {
    let travel = abs(mark.head - mark.tail);
    if is_broad {
        broad(brush, mark, travel.y > travel.x, slice);
        return;
    }
    if (travel.x | travel.y) != 0 {
        fine_ribbon(brush, mark, travel.y > travel.x, slice);
    }
    if brush.head != 0u && slice == 0 {
        fine_head(brush, mark);
    }
}

// Returns which periodic images of a mark from `a` to `b` could show on a torus: the first shift in xy and the last in
// zw, in periods. All are zero for a mark that crosses no edge.
fn images(brush: Brush, a: vec2i, b: vec2i) -> vec4i {
    let first = -vec2i(max(a, b) + brush.margin > brush.clip_max * 256);
    let last = vec2i(min(a, b) - brush.margin < brush.clip_min * 256);
    return vec4i(first, last) * i32(brush.period.x != 0);
}

// Draws `mark`, and on a torus its periodic images beyond any edge that it crosses.
fn draw_with(brush: Brush, is_broad: bool, mark: Mark, slice: i32) {
    let laps = images(brush, mark.head, mark.tail);
    for (var y = laps.y; y <= laps.w; y++) {
        for (var x = laps.x; x <= laps.z; x++) {
            let shift = vec2i(x, y) * brush.period;
            draw_once(brush, is_broad, Mark(mark.head + shift, mark.tail + shift, mark.color), slice);
        }
    }
}

// Draws `mark` with the pass's own brush.
fn draw(mark: Mark, slice: i32) {
    draw_with(params.brush, BROAD, mark, slice);
}
