// A thread for each cell round each tank: it tells the mites that sense the tank, and offers those in sight as targets.
// Twin of `aim` in src/systems/mites/combat.rs.

// import colony/ground
// import mites/body
// import mites/tick

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    if item_of(thread) >= launch.end {
        return;
    }
    let square = (2u * params.reach + 1u) * (2u * params.reach + 1u);
    let tank = item_of(thread) / square;
    let place = item_of(thread) % square;
    let body = mites[params.count + tank];
    let range = tank_params[tank].range;
    let near = nearby(place, params.reach);
    for (var slot = 0u; slot < 4u; slot++) {
        let index = resident(cell_at(unpack(body.cell) + near), slot);
        if index == NOWHERE {
            continue;
        }
        if u32(max(abs(near.x), abs(near.y))) <= params.sense {
            tell(index, SEEN, tank);
        }
        let offset = near * 256 + within(mites[index]) - within(body);
        if any(offset != vec2i(0)) && offset.x * offset.x + offset.y * offset.y <= range * range {
            let clockwise = (angle_of(unit(offset)) - guns[tank].turret) & 0xffffu;
            let key = ~((min(clockwise, 0x10000u - clockwise) << 16u) | (4u * place + slot));
            if key > atomicLoad(&tallies[2u * tank]) && obstacle(fine_of(body), fine_of(body) + offset, tank).z == 0 {
                atomicMax(&tallies[2u * tank], key);
            }
        }
    }
}
