// A thread for each carrier. Twin of `drive` in src/systems/depots/carrier.rs.

// import colony/compass
// import colony/ground
// import depots/carrier
// import depots/depot

fn has_reached(cell: u32, stop: u32) -> bool {
    let halt = halts[stop];
    let owner = owners[index_of(cell)];
    return cell == halt.cell || (halt.item != NOWHERE && owner != 0u && owner == owners[index_of(halt.cell)]);
}

fn has_business(carrier: Carrier) -> bool {
    let halt = halts[carrier.stop];
    let has_some = carrier.held > 0u && carrier.item == halt.item;
    return select(has_some, carrier.held == 0u || (has_some && carrier.held < halt.room), halt.loads != 0u);
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let id = item_of(thread);
    if id >= launch.end {
        return;
    }
    var carrier = carriers[id];
    let halt = halts[carrier.stop];
    var start = within(carrier);
    carrier.calling = NOWHERE;
    if carrier.bearing < STAY {
        let ahead = cell_at(unpack(carrier.cell) + step_of(carrier.bearing));
        let span = select(92682u, 65536u, (carrier.bearing & 1u) == 0u);
        carrier.progress += halt.speed - mul_hi(random(params.pace_key, id), halt.variety);
        if !is_open(ahead) {
            carrier.bearing |= STAY;
            carrier.progress = 0u;
        } else if carrier.progress >= span {
            start -= step_of(carrier.bearing) * 256;
            carrier.cell = ahead;
            carrier.bearing |= STAY;
            carrier.progress -= span;
        }
    }
    if carrier.bearing >= STAY && has_reached(carrier.cell, carrier.stop) {
        carrier.calling = select(NOWHERE, carrier.stop, has_business(carrier));
        carrier.stop = select(halt.next, carrier.stop, carrier.calling != NOWHERE && halt.waits != 0u);
    }
    if carrier.bearing >= STAY {
        var bearing = STAY;
        if carrier.calling == NOWHERE && !has_reached(carrier.cell, carrier.stop) {
            bearing = bearing_to(carrier.cell, halts[carrier.stop].cell, open_bearings(carrier.cell),
                random(params.choice_key, id));
        }
        carrier.progress = select(carrier.progress, 0u, bearing == STAY);
        carrier.bearing = select(bearing, carrier.bearing, bearing == STAY);
    }
    carrier.stride = within(carrier) - start;
    carriers[id] = carrier;
}
