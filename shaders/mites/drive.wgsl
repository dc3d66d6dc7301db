// Moves each tank, picks its goal, and reports both to the host. It has a thread for each tank. Twin of `drive` in
// src/systems/mites/walk.rs.

// import colony/ground
// import mites/body
// import mites/tick

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let tank = item_of(thread);
    if tank >= launch.end {
        return;
    }
    let index = params.mite_count + tank;
    let own = tank_params[tank];
    var body = advance(index, mites[index], own.speed, own.turn_rate);
    body.record = select(NOWHERE, own.goal, own.drive == AUTO_DRIVE);
    let is_patrolling = own.drive == AUTO_DRIVE && own.goal == NOWHERE && own.stop_count > 0u;
    if is_patrolling {
        // A tank's stamp is the index of its stop. A stop that is solid is passed over.
        let stop = waypoints[own.first_stop + body.stamp];
        let is_done = stop == body.cell || !is_open(stop);
        body.stamp = (body.stamp + u32(is_done)) % own.stop_count;
        body.record = waypoints[own.first_stop + body.stamp];
    }
    mites[index] = body;

    let first_word = report_words(tank);
    atomicStore(&report[first_word], body.record);
    atomicStore(&report[first_word + 1u], u32(fine_of(body).x));
    atomicStore(&report[first_word + 2u], u32(fine_of(body).y));
}
