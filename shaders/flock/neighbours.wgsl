// The boids' neighbour search in the spatial hash: sums over the agents that one agent sees. Twin of
// src/systems/flock/neighbours.rs.

// import flock/body
// import flock/see_short
// import flock/steer
// import hash/grid
// import hash/samples

// The first page of neighbour records, in cell order. A record is (x and y in 16 wrapping bits each, coarse velocity).
// If WIDE, it is two elements: (x, y) and then (coarse velocity, 0).
@group(1) @binding(0) var<storage, read> near_low: array<vec2u>;
@group(1) @binding(2) var<storage, read> starts: array<u32>;
@group(1) @binding(3) var<storage, read_write> counts: array<atomic<u32>>;

// Returns element `part` of the neighbour record in `slot`, from whichever page holds it.
fn record(slot: u32, part: u32) -> vec2u {
    let length = select(1u, 2u, WIDE);
    if SPLIT && slot >= params.near_split {
        return high_record((slot - params.near_split) * length + part);
    }
    return near_low[slot * length + part];
}

// Returns the coarse velocity of the agent in `slot`.
fn coarse_at(slot: u32) -> u32 {
    if WIDE {
        return record(slot, 1u).x;
    }
    return record(slot, 0u).y;
}

// Returns the inward normals of the two edges of the view, as xy and zw.
fn view_of(heading: vec2i) -> vec4i {
    let turn = params.steering.view_edge;
    return vec4i(rotate(heading, turn), rotate(heading, vec2i(turn.x, -turn.y)));
}

// Returns whether an offset is inside either edge of a wide view, or inside both edges of a narrow one. `left` and
// `right` are its dot products with the edges' normals, of which only the sign bits matter.
fn inside_edges(left: i32, right: i32) -> bool {
    return ((left & right) | ((left | right) & params.steering.narrow_view)) >= 0;
}

fn in_view(view: vec4i, offset: vec2i) -> bool {
    return inside_edges(view.x * offset.x + view.y * offset.y, view.z * offset.x + view.w * offset.y);
}

// Returns `before` plus those of the candidates in slots `first..end` that an agent at `at` can see. This loop is most
// of a tick's time.
fn see(view: vec4i, at: vec2i, first: u32, end: u32, before: NeighbourSums) -> NeighbourSums {
    if SHORT_PRODUCTS && !WIDE {
        return see_short(view, at, first, end, before);
    }
    let falloff = params.steering.falloff;
    let round_up = (1i << falloff.weight_shift) - 1;
    let radius2 = params.steering.grid.radius * params.steering.grid.radius;
    let least = params.steering.grid.least;
    let most = params.steering.grid.most;
    let high = vec2u(at) << vec2u(16u);
    var sums = before;
    for (var slot = first; slot < end; slot++) {
        let other = record(slot, 0u);
        // In the top half of a word, a 16-bit difference wraps by itself.
        var offset = vec2i(vec2u(other.x << 16u, other.x) - high) >> vec2u(16u);
        var coarse = other.y;
        var seen = true;
        if WIDE {
            offset = vec2i(other) - at;
            coarse = record(slot, 1u).x;
            seen = all(offset >= least) & all(offset <= most);
        }
        let distance2 = offset.x * offset.x + offset.y * offset.y;
        seen &= distance2 < radius2;
        if CONE {
            seen &= in_view(view, offset);
        }
        if seen {
            sums.offset += offset;
            sums.velocity += halves(coarse);
            if SEPARATION {
                let closeness = max(falloff.radius2 - distance2, 0) >> falloff.closeness_shift;
                sums.push -= offset * ((closeness * closeness + round_up) >> falloff.weight_shift);
                sums.coincident += i32(distance2 == 0);
            }
        }
    }
    return sums;
}

// Subtracts the agent's own term from the sums, which is cheaper than skipping it in the loop.
fn remove_self(sums: NeighbourSums, body: Body) -> NeighbourSums {
    let velocity = sums.velocity - halves(body.coarse);
    return NeighbourSums(sums.offset, velocity, sums.push, sums.coincident - i32(SEPARATION));
}

// Adds the sums of one cell of a crowd, weighted by `2^(HEADROOM - shift)`.
fn add_cell(sums: NeighbourSums, cell: NeighbourSums, shift: u32) -> NeighbourSums {
    return NeighbourSums(
        sums.offset + round_shift2(cell.offset << vec2u(HEADROOM), shift),
        sums.velocity + round_shift2(cell.velocity << vec2u(HEADROOM), shift),
        sums.push + round_shift2(cell.push << vec2u(HEADROOM), shift),
        sums.coincident + round_shift(cell.coincident << HEADROOM, shift),
    );
}

const NO_NEIGHBOURS = NeighbourSums(vec2i(0), vec2i(0), vec2i(0), 0);

// Returns the sums for an agent in a crowd of `total` candidates, from a weighted sample of each cell. The scatter has
// put each full cell's sample at its front.
fn look_around_crowd(body: Body, view: vec4i, at: vec2i, cell: vec2i, total: u32) -> NeighbourSums {
    let grid = params.steering.grid;
    var sums = NO_NEIGHBOURS;
    for (var place = first_place(grid, cell); place.y <= cell.y + 1;) {
        let strip = strip_at(grid, cell, place, 1);
        place = strip.next;
        let start = starts[strip.first];
        var seen = starts[strip.end] - start;
        let level = level_of(seen);
        if level > 0u {
            seen = atomicLoad(&counts[sample_counters(grid, start)]);
        }
        if seen > 0u && seen <= LARGEST_SAMPLE {
            var part = see(view, at - strip.seam, start, start + seen, NO_NEIGHBOURS);
            let own = strip.first == bucket_of(grid, cell) && all(strip.seam == vec2i(0));
            if own && in_sample(params.steering.sample_key, body.id, level) {
                part = remove_self(part, body);
            }
            sums = add_cell(sums, part, level_of(total) - level);
        }
    }
    return sums;
}

// Returns the sums over one agent's neighbours. Few agents are in a crowd, so the search starts as if this one were
// not, and counts the candidates as it goes.
fn look_around(body: Body, heading: vec2i) -> NeighbourSums {
    let grid = params.steering.grid;
    let view = view_of(heading);
    let at = near_of(grid, body.position);
    let cell = cell_of(grid, at);
    var sums = NO_NEIGHBOURS;
    var total = 0u;
    for (var place = first_place(grid, cell); place.y <= cell.y + 1;) {
        let strip = strip_at(grid, cell, place, WHOLE_STRIP);
        place = strip.next;
        let first = starts[strip.first];
        let end = starts[strip.end];
        total += end - first;
        sums = see(view, at - strip.seam, first, select(first, end, total <= grid.exact_limit), sums);
    }
    if total > grid.exact_limit {
        return look_around_crowd(body, view, at, cell, total);
    }
    return remove_self(sums, body);
}
