// A thread for each tank: its turret, its bolts and its tracks. Twin of `gun` in src/systems/mites/combat.rs.

// import colony/ground
// import mites/body
// import mites/tick

@group(1) @binding(20) var<storage, read_write> bolts: array<Bolt>;
@group(1) @binding(21) var<storage, read_write> bursts: array<Burst>;

fn burst(tank: u32, what: Burst) {
    bursts[tank * BURSTS + guns[tank].next_burst] = what;
    guns[tank].next_burst = (guns[tank].next_burst + 1u) % BURSTS;
}

fn kill(tank: u32, index: u32, at: vec2i) {
    tell(index, KILLED, tank);
    burst(tank, Burst(at, vec2i(0), DEATH, params.now));
}

fn along_of(a: vec2i, b: vec2i) -> i32 {
    return mul_q15(a.x, b.x) + mul_q15(a.y, b.y);
}

fn hop(tank: u32, bolt: Bolt, span: i32) -> Bolt {
    let start = bolt.origin + scaled(bolt.along, bolt.flown);
    let end = bolt.origin + scaled(bolt.along, bolt.flown + span);
    for (var seat = 0u; seat < 100u; seat++) {
        let cell = ((start + end) >> vec2u(9u)) + nearby(seat / 4u, 2u);
        let index = resident(cell_at(cell), seat % 4u);
        if index == NOWHERE {
            continue;
        }
        let at = cell * 256 + within(mites[index]);
        let ahead = along_of(at - start, bolt.along);
        let hit = index == bolt.quarry
            || abs(along_of(at - start, vec2i(-bolt.along.y, bolt.along.x))) <= tank_params[tank].bolt_reach;
        if ahead >= -min(bolt.flown, 64) && ahead < span && hit && obstacle(start, at, tank).z == 0 {
            kill(tank, index, at);
        }
    }
    let struck = obstacle(start, end, tank);
    if struck.z != 0 {
        let at = clamp(end, struck.xy * 256, struck.xy * 256 + 256) - scaled(bolt.along, 96);
        burst(tank, Burst(at, struck.xy, SPARK, params.now));
    } else if bolt.flown + span < tank_params[tank].bolt_range {
        return Bolt(bolt.origin, bolt.along, bolt.flown + span, bolt.quarry);
    }
    return Bolt(vec2i(0), vec2i(0), 0, 0u);
}

fn fire(tank: u32, body: Mite, seat: u32) {
    let gun = &guns[tank];
    let near = nearby(seat / 4u, params.reach);
    let quarry = mites[resident(cell_at(unpack(body.cell) + near), seat % 4u)];
    let along = unit(near * 256 + within(quarry) - within(body));
    gun.turret = turned_toward(gun.turret, angle_of(along), tank_params[tank].turret_turn);
    if gun.turret != angle_of(along) || gun.cooling != 0u {
        return;
    }
    for (var bolt = tank * BOLTS; bolt < (tank + 1u) * BOLTS; bolt++) {
        if all(bolts[bolt].along == vec2i(0)) {
            bolts[bolt] = Bolt(fine_of(body), along, 0, quarry.id);
            gun.cooling = tank_params[tank].cooldown;
            gun.fired = params.now;
            return;
        }
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let tank = item_of(thread);
    if tank >= launch.end {
        return;
    }
    let body = mites[params.count + tank];
    let own = tank_params[tank];
    let aim = atomicExchange(&tallies[2u * tank], 0u);
    guns[tank].cooling = max(guns[tank].cooling, 1u) - 1u;
    if aim != 0u {
        fire(tank, body, ~aim & 0xffffu);
    }
    for (var bolt = tank * BOLTS; bolt < (tank + 1u) * BOLTS; bolt++) {
        for (var flown = 0; flown < own.bolt_speed && any(bolts[bolt].along != vec2i(0)); flown += 256) {
            bolts[bolt] = hop(tank, bolts[bolt], min(own.bolt_speed - flown, 256));
        }
    }
    for (var seat = 0u; seat < select(0u, 100u, (body.pose >> 16u) != 0u); seat++) {
        let cell = (fine_of(body) >> vec2u(8u)) + nearby(seat / 4u, 2u);
        let index = resident(cell_at(cell), seat % 4u);
        if index != NOWHERE {
            let at = cell * 256 + within(mites[index]);
            if all(abs(at - fine_of(body)) < vec2i(own.girth)) {
                kill(tank, index, at);
            }
        }
    }
}
