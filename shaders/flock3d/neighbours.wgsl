// Sums over the agents that one agent sees. Twin of src/systems/flock3d/neighbours.rs, which describes the fields.

// import flock3d/body
// import flock3d/search
// import steering/falloff
// import steering/nearest

struct Flocking {
    offset: vec3i,
    velocity: vec3i,
    push: vec3i,
    coincident: i32,
}

struct Surroundings {
    offset: vec3i,
    radii: i32,
    crushing: i32,
    to_alarm: vec3i,
    max_panic: i32,
}

struct Sums {
    flocking: Flocking,
    surroundings: Surroundings,
}

// The agent that looks.
struct Observer {
    // Its own place in the sorted order.
    slot: u32,
    // The Q14 axis of its view cone.
    axis: vec3i,
    panic: i32,
    // Copies of parameters, since some drivers read a uniform again on each turn of a loop.
    view_limit: i32,
    falloff: Falloff,
    radius: i32,
    nearest: u32,
}

// Returns whether `offset`, which is within the radius, is inside the view cone. It compares the cosine of its angle
// from the axis with that of the cone's edge, each times its own magnitude, which needs no square root.
fn in_view(observer: Observer, offset: vec3i, distance2: i32) -> bool {
    let axis = observer.axis;
    let ahead = (offset.x * axis.x + offset.y * axis.y + offset.z * axis.z) >> 11u;
    let rounding = (observer.view_limit >> 31u) & 255;
    return ahead * abs(ahead) >= ((distance2 + rounding) >> 8u) * observer.view_limit;
}

fn add_flocking(observer: Observer, sums: Flocking, motion: vec2u, offset: vec3i, distance2: i32) -> Flocking {
    let push = sums.push - offset * push_weight(observer.falloff, distance2);
    return Flocking(sums.offset + offset, sums.velocity + velocity_in(motion), push, sums.coincident + i32(distance2 == 0));
}

fn add_surroundings(observer: Observer, sums: Surroundings, motion: vec2u, offset: vec3i, distance2: i32) -> Surroundings {
    let panic = panic_in(motion);
    let to_alarm = sums.to_alarm + select(vec3i(0), offset, panic > observer.panic);
    let crushing = sums.crushing + i32(distance2 < crush_radius2(observer.falloff));
    return Surroundings(sums.offset + offset, sums.radii + observer.radius, crushing, to_alarm, max(sums.max_panic, panic));
}

// Returns `before` plus those of a span's candidates that the observer sees. This loop is most of a tick's time.
fn see(observer: Observer, span: Span, before: Sums) -> Sums {
    var sums = before;
    for (var slot = span.first; slot < span.end; slot++) {
        let place = place_in(slot);
        let offset = offset_to(span, place);
        let distance2 = square_of(offset);
        if is_met(span, place, distance2) & in_view(observer, offset, distance2) & (slot != observer.slot) {
            let motion = motion_in(slot);
            if BIRDS {
                sums.surroundings = add_surroundings(observer, sums.surroundings, motion, offset, distance2);
            }
            if !BIRDS || observer.nearest == 0u {
                sums.flocking = add_flocking(observer, sums.flocking, motion, offset, distance2);
            } else if distance2 <= furthest_found {
                offer(observer.nearest, distance2, ids[slot], vec4i(offset, i32(slot)));
            }
        }
    }
    return sums;
}

fn weighted(sum: i32, shift: u32) -> i32 {
    return round_shift(sum << HEADROOM, shift);
}

fn weighted3(sum: vec3i, shift: u32) -> vec3i {
    return round_shift3(sum << vec3u(HEADROOM), shift);
}

// Adds the sums of one cell of a crowd, weighted by `2^(HEADROOM - shift)`.
fn add_cell(before: Sums, cell: Sums, shift: u32) -> Sums {
    var sums = before;
    sums.flocking.offset += weighted3(cell.flocking.offset, shift);
    sums.flocking.velocity += weighted3(cell.flocking.velocity, shift);
    sums.flocking.push += weighted3(cell.flocking.push, shift);
    sums.flocking.coincident += weighted(cell.flocking.coincident, shift);
    if BIRDS {
        sums.surroundings.offset += weighted3(cell.surroundings.offset, shift);
        sums.surroundings.radii += weighted(cell.surroundings.radii, shift);
        sums.surroundings.crushing += CRUSHED;
        sums.surroundings.to_alarm += weighted3(cell.surroundings.to_alarm, shift);
        sums.surroundings.max_panic = max(sums.surroundings.max_panic, cell.surroundings.max_panic);
    }
    return sums;
}

// Returns the sums over the neighbours of the agent in `slot`, which has this Q15 `heading`.
fn look_around(slot: u32, body: Body, heading: vec3i) -> Sums {
    let axis = round_shift3(heading, 1u);
    let observer = Observer(slot, axis, panic_of(body), params.view_limit, params.falloff, params.grid.radius, params.nearest);
    var sums = Sums();
    var search = begin_search(body.position);
    if BIRDS {
        forget_found();
    }
    if search.is_crowd {
        while has_cells_left(search) {
            let span = next_span(&search);
            sums = add_cell(sums, see(observer, span, Sums()), span.shift);
        }
    }
    while has_cells_left(search) {
        sums = see(observer, next_span(&search), sums);
    }
    if BIRDS {
        for (var index = 0u; index < found_count; index++) {
            let other = found[index];
            let motion = motion_in(u32(other.neighbour.w));
            sums.flocking = add_flocking(observer, sums.flocking, motion, other.neighbour.xyz, other.distance2);
        }
    }
    return sums;
}
