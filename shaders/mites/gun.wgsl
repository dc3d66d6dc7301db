// Runs each tank's weapons for one tick: its turret, its bolts and its tracks. It has a thread for each tank. Twin of
// `attack` in src/systems/mites/combat.rs.

// import colony/ground
// import mites/body
// import mites/tick

// A pool of BOLTS_PER_TANK for each tank.
@group(1) @binding(20) var<storage, read_write> bolts: array<Bolt>;
// A ring buffer of BURSTS_PER_TANK for each tank.
@group(1) @binding(21) var<storage, read_write> bursts: array<Burst>;

// The number of slots in which the victims of a hop or a tank are looked for.
const KILL_SEARCH_SLOTS = SLOTS_PER_CELL * (2u * KILL_SEARCH_CELLS + 1u) * (2u * KILL_SEARCH_CELLS + 1u);

// Adds a burst to a tank's ring buffer, in place of the oldest.
fn add_burst(tank: u32, burst: Burst) {
    bursts[tank * BURSTS_PER_TANK + guns[tank].next_burst] = burst;
    guns[tank].next_burst = (guns[tank].next_burst + 1u) % BURSTS_PER_TANK;
}

// Sends KILLED to the mite at `index`, and adds a burst at its fine position `at`. The mite dies in `walk`.
fn kill(tank: u32, index: u32, at: vec2i) {
    send(index, KILLED, tank);
    add_burst(tank, Burst(at, vec2i(0), DEATH, params.now));
}

// Returns the component of `offset` along the Q15 unit vector `axis`.
fn projected(offset: vec2i, axis: vec2i) -> i32 {
    return mul_q15(offset.x, axis.x) + mul_q15(offset.y, axis.y);
}

// Returns `bolt` after a hop of the fine length `span`, or zeros if it has struck an obstacle or flown its range. The
// bolt kills the mites near its line, and its target wherever that has stepped aside to.
fn hop(tank: u32, bolt: Bolt, span: i32) -> Bolt {
    let flown = bolt.flown + span;
    let start = bolt.origin + scaled(bolt.along, bolt.flown);
    let end = bolt.origin + scaled(bolt.along, flown);
    let middle_cell = (start + end) >> vec2u(FINE_CELL_BITS + 1u);
    let across = vec2i(-bolt.along.y, bolt.along.x);
    for (var nearby_slot = 0u; nearby_slot < KILL_SEARCH_SLOTS; nearby_slot++) {
        let cell = middle_cell + nearby(nearby_slot / SLOTS_PER_CELL, KILL_SEARCH_CELLS);
        let index = occupant(cell_at(cell), nearby_slot % SLOTS_PER_CELL);
        if index == NOWHERE {
            continue;
        }
        let at = cell * FINE_CELL + offset_in_cell(mites[index]);
        let ahead = projected(at - start, bolt.along);
        let is_abreast = ahead >= -min(bolt.flown, HOP_OVERLAP) && ahead < span;
        // On a GPU an index is an id.
        let is_hit = index == bolt.target_id || abs(projected(at - start, across)) <= tank_params[tank].bolt_reach;
        if is_abreast && is_hit && !cast_ray(start, at, tank).is_blocked {
            kill(tank, index, at);
        }
    }
    let struck = cast_ray(start, end, tank);
    if struck.is_blocked {
        let corner = struck.cell * FINE_CELL;
        let at = clamp(end, corner, corner + FINE_CELL) - scaled(bolt.along, SPARK_SETBACK);
        add_burst(tank, Burst(at, struck.cell, SPARK, params.now));
    } else if flown < tank_params[tank].bolt_range {
        return Bolt(bolt.origin, bolt.along, flown, bolt.target_id);
    }
    return Bolt(vec2i(0), vec2i(0), 0, 0u);
}

// Turns a tank's turret toward the mite whose `target_key` is `key`. Fires if the turret then points at it, the gun has
// cooled down, and the pool has a spare bolt.
fn turn_and_fire(tank: u32, body: Mite, key: u32) {
    let nearby_slot = ~key & 0xffffu;
    let cell_offset = nearby(nearby_slot / SLOTS_PER_CELL, params.aim_reach);
    let cell = cell_at(unpack(body.cell) + cell_offset);
    let mite = mites[occupant(cell, nearby_slot % SLOTS_PER_CELL)];
    let along = unit(cell_offset * FINE_CELL + offset_in_cell(mite) - offset_in_cell(body));

    let gun = &guns[tank];
    gun.turret = turned_toward(gun.turret, angle_of(along), tank_params[tank].turret_rate);
    if gun.turret != angle_of(along) || gun.cooldown_left != 0u {
        return;
    }
    for (var bolt = tank * BOLTS_PER_TANK; bolt < (tank + 1u) * BOLTS_PER_TANK; bolt++) {
        if all(bolts[bolt].along == vec2i(0)) {
            bolts[bolt] = Bolt(fine_of(body), along, 0, mite.id);
            gun.cooldown_left = tank_params[tank].cooldown;
            gun.last_shot = params.now;
            return;
        }
    }
}

// Kills the mites under a tank, if it moved on the last tick.
fn crush(tank: u32, body: Mite) {
    let has_moved = (body.heading_and_stride >> 16u) != 0u;
    let half_size = tank_params[tank].half_size;
    let middle_cell = fine_of(body) >> vec2u(FINE_CELL_BITS);
    let slot_count = select(0u, KILL_SEARCH_SLOTS, has_moved);
    for (var nearby_slot = 0u; nearby_slot < slot_count; nearby_slot++) {
        let cell = middle_cell + nearby(nearby_slot / SLOTS_PER_CELL, KILL_SEARCH_CELLS);
        let index = occupant(cell_at(cell), nearby_slot % SLOTS_PER_CELL);
        if index != NOWHERE {
            let at = cell * FINE_CELL + offset_in_cell(mites[index]);
            if all(abs(at - fine_of(body)) < vec2i(half_size)) {
                kill(tank, index, at);
            }
        }
    }
}

// Runs a tank's weapons for one tick. `key` is the greatest `target_key` that `aim` found, or 0.
fn attack(tank: u32, key: u32) {
    let body = mites[params.mite_count + tank];
    let bolt_speed = tank_params[tank].bolt_speed;
    guns[tank].cooldown_left = max(guns[tank].cooldown_left, 1u) - 1u;
    if key != 0u {
        turn_and_fire(tank, body, key);
    }
    for (var bolt = tank * BOLTS_PER_TANK; bolt < (tank + 1u) * BOLTS_PER_TANK; bolt++) {
        for (var flown = 0; flown < bolt_speed && any(bolts[bolt].along != vec2i(0)); flown += FINE_CELL) {
            let span = min(bolt_speed - flown, FINE_CELL);
            bolts[bolt] = hop(tank, bolts[bolt], span);
        }
    }
    crush(tank, body);
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let tank = item_of(thread);
    if tank >= launch.end {
        return;
    }
    let key = atomicExchange(&tallies[tank].best_target, 0u);
    attack(tank, key);
}
