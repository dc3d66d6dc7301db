// A tank moves, picks its goal, and tells the host. Twin of `drive` in src/systems/mites/walk.rs.

// import colony/ground
// import mites/body
// import mites/tick

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let tank = item_of(thread);
    if tank >= launch.end {
        return;
    }
    let index = params.count + tank;
    let own = tank_params[tank];
    var body = advance(index, mites[index], own.speed, own.turn);
    body.record = select(NOWHERE, own.goal, own.drive == 0u);
    if own.drive == 0u && own.goal == NOWHERE && own.stops > 0u {
        let stop = places[own.first_stop + body.stamp];
        body.stamp = (body.stamp + u32(stop == body.cell || !is_open(stop))) % own.stops;
        body.record = places[own.first_stop + body.stamp];
    }
    mites[index] = body;
    atomicStore(&report[1u + 3u * tank], body.record);
    atomicStore(&report[2u + 3u * tank], u32(fine_of(body).x));
    atomicStore(&report[3u + 3u * tank], u32(fine_of(body).y));
}
