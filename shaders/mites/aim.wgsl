// Sends SEEN to the mites that sense a tank, and finds the tank's best target in range and in line of sight. It has a
// thread for each cell round each tank. Twin of `aim` in src/systems/mites/combat.rs.

// import colony/ground
// import mites/body
// import mites/tick

// Returns a key that is greatest for the target that needs the least `turn`, and then for the first `nearby_slot`,
// which counts the slots of the cells round the tank, row by row. No key is 0, which means no target.
fn target_key(turn: u32, nearby_slot: u32) -> u32 {
    return ~((turn << 16u) | nearby_slot);
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    if item_of(thread) >= launch.end {
        return;
    }
    let cells_per_tank = nearby_count(params.aim_reach);
    let tank = item_of(thread) / cells_per_tank;
    let nearby_cell = item_of(thread) % cells_per_tank;
    let body = mites[params.mite_count + tank];
    let range = tank_params[tank].range;
    let cell_offset = nearby(nearby_cell, params.aim_reach);
    for (var slot = 0u; slot < SLOTS_PER_CELL; slot++) {
        let index = occupant(cell_at(unpack(body.cell) + cell_offset), slot);
        if index == NOWHERE {
            continue;
        }
        if u32(max(abs(cell_offset.x), abs(cell_offset.y))) <= params.sense_reach {
            send(index, SEEN, tank);
        }
        let offset = cell_offset * FINE_CELL + offset_in_cell(mites[index]) - offset_in_cell(body);
        if any(offset != vec2i(0)) && offset.x * offset.x + offset.y * offset.y <= range * range {
            let clockwise = (angle_of(unit(offset)) - guns[tank].turret) & 0xffffu;
            let turn = min(clockwise, 0x10000u - clockwise);
            let key = target_key(turn, SLOTS_PER_CELL * nearby_cell + slot);
            // The load only saves casting a ray for a target that cannot win.
            let may_win = key > atomicLoad(&tallies[tank].best_target);
            if may_win && !cast_ray(fine_of(body), fine_of(body) + offset, tank).is_blocked {
                atomicMax(&tallies[tank].best_target, key);
            }
        }
    }
}
