// How a flock meets the terrain. Twin of src/systems/flock/collision.rs.

// import flock/body
// import flock/mix
// import flock/steer
// import land/cells
// import land/distance

@group(1) @binding(10) var terrain: texture_2d<u32>;
@group(1) @binding(11) var currents: texture_2d<u32>;
@group(1) @binding(12) var<storage, read> route_fields: array<u32>;

fn terrain_cell_of(position: vec2i) -> vec2i {
    let collision = &params.steering.collision;
    let at = position + collision.origin;
    let guess = vec2i(vec2u(scale(collision.to_cell_x, u32(at.x)), scale(collision.to_cell_y, u32(at.y))) >> vec2u(16u));
    let excess = vec2i(vec2u(at) * vec2u(collision.cells) - vec2u(guess) * vec2u(collision.world));
    return min(guess + vec2i(excess >= collision.world) - vec2i(excess < vec2i(0)), collision.cells - 1);
}

fn material_at(position: vec2i) -> u32 {
    if any(vec2u(position) >= vec2u(params.steering.size)) {
        return WALL;
    }
    return material_of(textureLoad(terrain, terrain_cell_of(position), 0).x);
}

fn is_open(position: vec2i) -> bool {
    return !is_solid(material_at(position));
}

fn is_home(position: vec2i) -> bool {
    let material = material_at(position);
    return select(material == WATER, !is_solid(material), params.steering.collision.watery == 0u);
}

fn probe(position: vec2i, along: vec2i) -> i32 {
    let steering = &params.steering;
    let stride = scaled(along, steering.collision.probe_step);
    var at = position;
    for (var taken = 0; taken < steering.collision.probes; taken++) {
        at = select(at + stride, wrap(at + stride, steering.size), steering.grid.wraps != 0u);
        if !is_home(at) {
            return taken * steering.collision.probe_share;
        }
    }
    return ONE;
}

fn handedness(id: u32) -> i32 {
    return i32(random(Key(0u), id) & 2u) - 1;
}

fn avoiding(sum: Mix, id: u32, position: vec2i, heading: vec2i) -> Mix {
    let ahead = probe(position, heading);
    let right = probe(position, rotate(heading, SIDE_PROBE));
    let left = probe(position, rotate(heading, SIDE_PROBE * vec2i(1, -1)));
    let aside = max(abs(right - left), ONE - ahead) * select(sign(right - left), handedness(id), right == left);
    let desired = round_shift2(heading * ahead, 15u) + round_shift2(vec2i(-heading.y, heading.x) * aside, 15u);
    let weight = select(params.steering.avoid, 0, min(ahead, min(right, left)) == ONE);
    return Mix(sum.pull + desired * weight, sum.drag + weight);
}

fn distance_at(cell: vec2i) -> u32 {
    return route_distance_in(params.steering.collision.table, params.steering.collision.slot, cell);
}

fn slope(id: u32, here: u32, cell: vec2i, axis: vec2i) -> i32 {
    let on = i32(here - min(distance_at(cell + axis), here));
    let back = i32(here - min(distance_at(cell - axis), here));
    return select(-back, on, 2 * (on - back) + handedness(id) > 0);
}

fn nearest_beacon(position: vec2i) -> vec2i {
    var nearest = vec2i(0);
    var least = 0x7fffffffi;
    for (var index = 0u; index < params.steering.collision.beacon_count; index++) {
        let pair = params.steering.collision.beacons[index / 2u];
        let offset = offset_to(position, select(pair.xy, pair.zw, (index & 1u) == 1u));
        let coarse = abs(offset) >> vec2u(16u);
        if coarse.x * coarse.x + coarse.y * coarse.y < least {
            least = coarse.x * coarse.x + coarse.y * coarse.y;
            nearest = offset;
        }
    }
    return nearest;
}

fn following(sum: Mix, id: u32, position: vec2i) -> Mix {
    let cell = terrain_cell_of(position);
    let here = distance_at(cell);
    if here == 0u {
        return Mix(sum.pull, sum.drag + params.steering.follow);
    }
    if here >= ROUTE_UNREACHED {
        return aim(sum, params.steering.follow, nearest_beacon(position));
    }
    return aim(sum, params.steering.follow, vec2i(slope(id, here, cell, vec2i(1, 0)), slope(id, here, cell, vec2i(0, 1))));
}

fn surface(id: u32, position: vec2i) -> vec2i {
    let collision = &params.steering.collision;
    let size = params.steering.size;
    var above = position;
    while material_at(above) == SAND {
        above.y -= collision.cell_size.y;
    }
    if is_open(above) {
        return above;
    }
    let side = handedness(id);
    for (var far = vec2i(0); any(far < size);) {
        far = min(far + collision.cell_size, size);
        let up = vec2i(0, -far.y);
        let across = vec2i(far.x * side, 0);
        let open = vec4(is_open(position + up), is_open(position + across), is_open(position - across),
            is_open(position - up));
        if any(open) {
            return position + select(select(select(-up, -across, open.z), across, open.y), up, open.x);
        }
    }
    for (var attempt = 0u; attempt < ESCAPE_TRIES; attempt++) {
        let x = random(collision.escape_key, random(collision.escape_key, id) + attempt);
        let anywhere = vec2i(vec2u(x, random(collision.escape_key, x)) % vec2u(size));
        if is_open(anywhere) {
            return anywhere;
        }
    }
    return position;
}

fn is_blocked(position: vec2i, cells: vec2i) -> bool {
    let at = position + cells * params.steering.collision.cell_size;
    return !is_open(select(at, wrap(at, params.steering.size), params.steering.grid.wraps != 0u));
}

fn stranded(id: u32, position: vec2i, facing: vec2i) -> vec2i {
    let side = select(sign(facing.x), handedness(id), facing.x == 0);
    var way = vec2i(side * SLANT.x, SLANT.y);
    if is_blocked(position, vec2i(side, 0)) {
        way = select(vec2i(side * SLANT.x, -SLANT.y), vec2i(-side * SLANT.y, SLANT.x), is_blocked(position, vec2i(0, -1)));
    } else if is_blocked(position, vec2i(0, 1)) || is_blocked(position, vec2i(side, 1)) {
        way = vec2i(side * SLANT.y, SLANT.x);
    }
    return scaled(way, params.steering.max_speed);
}

struct Motion {
    position: vec2i,
    velocity: vec2i,
    stride: vec2i,
}

fn move_along(motion: Motion, axis: vec2<bool>, is_swimming: bool) -> Motion {
    let landing = edge(motion.position + motion.stride);
    let to = select(motion.position, landing.inside, axis);
    let ahead = material_at(to);
    if is_solid(ahead) || (is_swimming && ahead != WATER) {
        return Motion(motion.position, select(motion.velocity, -round_shift2(motion.velocity, 2u), axis),
            select(motion.stride, vec2i(0), axis));
    }
    let turn = select(vec2i(1), vec2i(-1), landing.bounced & axis);
    return Motion(to, motion.velocity * turn, motion.stride * turn);
}

// (position, velocity)
fn travel_over(id: u32, position: vec2i, velocity: vec2i, facing: vec2i) -> vec4i {
    let collision = &params.steering.collision;
    var motion = Motion(position, velocity, step_of(velocity, params.steering.step_shift));
    let material = material_at(position);
    let is_swimming = collision.swims != 0u && material == WATER;
    var flop = vec2i(0);
    if is_solid(material) {
        motion.position = surface(id, position);
    } else if collision.swims != 0u && !is_swimming {
        flop = stranded(id, position, facing);
        motion.stride = step_of(flop, params.steering.step_shift);
    } else if material == WATER {
        let current = unpack_current(textureLoad(currents, terrain_cell_of(position) >> vec2u(CURRENT_BITS), 0).x);
        let strength = vec2u(min(abs(current), collision.strongest_current));
        motion.stride += vec2i(vec2u(scale(collision.to_drift_x, strength.x), scale(collision.to_drift_y, strength.y)))
            * sign(current);
    }
    let cells = vec2u(abs(motion.stride)) >> collision.stride_bits;
    let halvings = 32u - countLeadingZeros(max(cells.x, cells.y));
    motion.stride = round_shift2(motion.stride, halvings);
    for (var done = 0u; done < (1u << halvings); done++) {
        motion = move_along(motion, vec2(true, false), is_swimming);
        motion = move_along(motion, vec2(false, true), is_swimming);
    }
    return vec4i(motion.position, select(flop, motion.velocity, all(flop == vec2i(0))));
}
