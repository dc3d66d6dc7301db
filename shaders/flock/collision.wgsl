// A flock among terrain: obstacle avoidance, route following and collision. Twin of src/systems/flock/collision.rs.

// import flock/body
// import flock/mix
// import flock/steer
// import land/cells
// import land/distance

@group(1) @binding(10) var terrain: texture_2d<u32>;
@group(1) @binding(11) var currents: texture_2d<u32>;
@group(1) @binding(12) var<storage, read> route_fields: array<u32>;

// Returns the terrain cell under `position`, exactly. Twin of `TerrainCollision::cell_of`.
fn terrain_cell_of(position: vec2i) -> vec2i {
    let collision = &params.steering.collision;
    // Beyond an open edge, the cells on that edge go on.
    let at = min(max(position + collision.origin, vec2i(0)), collision.world);
    let fine = vec2u(scale(collision.to_cell_x, u32(at.x)), scale(collision.to_cell_y, u32(at.y)));
    let guess = vec2i(fine >> vec2u(CELL_FRACTION_BITS));
    let excess = vec2i(vec2u(at) * vec2u(collision.cells) - vec2u(guess) * vec2u(collision.world));
    return min(guess + vec2i(excess >= collision.world) - vec2i(excess < vec2i(0)), collision.cells - 1);
}

// Returns the material at `position`. Outside the flock's bounds it is wall.
fn material_at(position: vec2i) -> u32 {
    if any(vec2u(position) >= vec2u(params.steering.size)) {
        return WALL;
    }
    return material_of(textureLoad(terrain, terrain_cell_of(position), 0).x);
}

fn is_open(position: vec2i) -> bool {
    return !is_solid(material_at(position));
}

// Returns whether the flock likes to be at `position`: in water if that is its habitat, or else outside solids.
fn is_habitat(position: vec2i) -> bool {
    let material = material_at(position);
    return select(material == WATER, !is_solid(material), params.steering.collision.prefers_water == 0u);
}

// Marches a ray in the Q15 direction `along`, and returns the Q15 share of it that is clear.
fn probe(position: vec2i, along: vec2i) -> i32 {
    let steering = &params.steering;
    let delta = scaled(along, steering.collision.probe_step);
    var at = position;
    for (var taken = 0; taken < steering.collision.probes; taken++) {
        at = select(at + delta, wrap(at + delta, steering.size), steering.grid.wraps != 0u);
        if !is_habitat(at) {
            return taken * steering.collision.probe_share;
        }
    }
    return ONE;
}

// Returns +1 or -1, always the same for one agent, to break ties without favouring a side.
fn handedness(id: u32) -> i32 {
    return i32(random(Key(0u), id) & 2u) - 1;
}

// Adds obstacle avoidance, by three probes: the agent brakes, and turns to the clearer side.
fn avoiding(sum: Mix, id: u32, position: vec2i, heading: vec2i) -> Mix {
    let ahead = probe(position, heading);
    let right = probe(position, rotate(heading, SIDE_PROBE));
    let left = probe(position, rotate(heading, SIDE_PROBE * vec2i(1, -1)));
    let side = select(sign(right - left), handedness(id), right == left);
    let aside = max(abs(right - left), ONE - ahead) * side;
    let desired = round_shift2(heading * ahead, 15u) + round_shift2(vec2i(-heading.y, heading.x) * aside, 15u);
    let weight = select(params.steering.avoid, 0, min(ahead, min(right, left)) == ONE);
    return Mix(sum.pull + desired * weight, sum.drag + weight);
}

// Returns the distance from `cell` to the goal, in the flock's route field.
fn distance_at(cell: vec2i) -> u32 {
    return route_distance_in(params.steering.collision.table, params.steering.collision.slot, cell);
}

// Returns how much the distance falls from `here` in the better direction of `axis`, negated if that is backward.
fn slope(id: u32, here: u32, cell: vec2i, axis: vec2i) -> i32 {
    let on = i32(here - min(distance_at(cell + axis), here));
    let back = i32(here - min(distance_at(cell - axis), here));
    return select(-back, on, 2 * (on - back) + handedness(id) > 0);
}

// Returns the offset from `position` to the nearest beacon, or zero if there is none.
fn nearest_beacon(position: vec2i) -> vec2i {
    var nearest = vec2i(0);
    var least = 0x7fffffffi;
    for (var index = 0u; index < params.steering.collision.beacon_count; index++) {
        let pair = params.steering.collision.beacons[index / 2u];
        let offset = offset_to(position, select(pair.xy, pair.zw, (index & 1u) == 1u));
        let coarse = abs(offset) >> vec2u(16u);
        let distance2 = coarse.x * coarse.x + coarse.y * coarse.y;
        if distance2 < least {
            least = distance2;
            nearest = offset;
        }
    }
    return nearest;
}

// Adds route following: down the gradient of the route's distance field. On the goal the agent brakes, and where there
// is no route it heads for the nearest beacon.
fn following(sum: Mix, id: u32, position: vec2i) -> Mix {
    let cell = terrain_cell_of(position);
    let here = distance_at(cell);
    if here == 0u {
        return Mix(sum.pull, sum.drag + params.steering.follow);
    }
    if here >= ROUTE_UNREACHED {
        return aim(sum, params.steering.follow, nearest_beacon(position));
    }
    let downhill = vec2i(slope(id, here, cell, vec2i(1, 0)), slope(id, here, cell, vec2i(0, 1)));
    return aim(sum, params.steering.follow, downhill);
}

// Returns where a buried agent comes out: straight up through sand, or else at the nearest opening in its row or
// column, or else at a random open position. If it finds none, it stays where it is.
fn escape_solid(id: u32, position: vec2i) -> vec2i {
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

// Returns whether it is solid at an offset of `cells` terrain cells from `position`.
fn is_blocked(position: vec2i, cells: vec2i) -> bool {
    let at = position + cells * params.steering.collision.cell_size;
    return !is_open(select(at, wrap(at, params.steering.size), params.steering.grid.wraps != 0u));
}

// Returns the velocity of a fish that is out of the water: it falls, goes along the ground, climbs or turns back.
fn stranded_velocity(id: u32, position: vec2i, facing: vec2i) -> vec2i {
    let side = select(sign(facing.x), handedness(id), facing.x == 0);
    var way = vec2i(side * SLANT.x, SLANT.y);
    if is_blocked(position, vec2i(side, 0)) {
        let climb = vec2i(side * SLANT.x, -SLANT.y);
        let turn_back = vec2i(-side * SLANT.y, SLANT.x);
        way = select(climb, turn_back, is_blocked(position, vec2i(0, -1)));
    } else if is_blocked(position, vec2i(0, 1)) || is_blocked(position, vec2i(side, 1)) {
        way = vec2i(side * SLANT.y, SLANT.x);
    }
    return scaled(way, params.steering.max_speed);
}

// An agent between the substeps of `travel_over`.
struct Motion {
    position: vec2i,
    velocity: vec2i,
    // The movement of one substep, in units of position.
    delta: vec2i,
}

// Takes one substep along the one `axis` that is true. A blocked agent rebounds at a quarter of its speed.
fn move_along(motion: Motion, axis: vec2<bool>, is_swimming: bool) -> Motion {
    let landing = edge(motion.position + motion.delta);
    let to = select(motion.position, landing.inside, axis);
    let ahead = material_at(to);
    if is_solid(ahead) || (is_swimming && ahead != WATER) {
        let velocity = select(motion.velocity, -round_shift2(motion.velocity, 2u), axis);
        return Motion(motion.position, velocity, select(motion.delta, vec2i(0), axis));
    }
    let turn = select(vec2i(1), vec2i(params.steering.rebound), landing.bounced & axis);
    return Motion(to, motion.velocity * turn, motion.delta * turn);
}

// Returns the position (xy) and the velocity (zw) after one tick of movement among solids and currents.
fn travel_over(id: u32, position: vec2i, velocity: vec2i, facing: vec2i) -> vec4i {
    let collision = &params.steering.collision;
    var motion = Motion(position, velocity, step_of(velocity, params.steering.step_shift));
    let material = material_at(position);
    let is_swimming = collision.confined_to_water != 0u && material == WATER;
    var flopping = vec2i(0);
    if is_solid(material) {
        motion.position = escape_solid(id, position);
    } else if collision.confined_to_water != 0u && !is_swimming {
        flopping = stranded_velocity(id, position, facing);
        motion.delta = step_of(flopping, params.steering.step_shift);
    } else if material == WATER {
        let current = unpack_current(textureLoad(currents, terrain_cell_of(position) >> vec2u(CURRENT_BITS), 0).x);
        let strength = vec2u(min(abs(current), collision.strongest_current));
        let carried = vec2u(scale(collision.to_drift_x, strength.x), scale(collision.to_drift_y, strength.y));
        motion.delta += vec2i(carried) * sign(current);
    }
    // Halve the step until it is within one cell, so that the agent cannot tunnel.
    let cells = vec2u(abs(motion.delta)) >> collision.cell_size_bits;
    let halvings = 32u - countLeadingZeros(max(cells.x, cells.y));
    motion.delta = round_shift2(motion.delta, halvings);
    for (var done = 0u; done < (1u << halvings); done++) {
        motion = move_along(motion, vec2(true, false), is_swimming);
        motion = move_along(motion, vec2(false, true), is_swimming);
    }
    return vec4i(motion.position, select(flopping, motion.velocity, all(flopping == vec2i(0))));
}
