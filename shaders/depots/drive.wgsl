// Drives every carrier for one tick, with a thread for each. Twin of `drive` in src/systems/depots/carrier.rs.

// import colony/compass
// import colony/ground
// import depots/carrier
// import depots/depot

// Returns whether a carrier in `cell` is at a stop. Unless it is a waypoint, any cell of the stop's depot will do.
fn has_reached(cell: u32, stop_index: u32) -> bool {
    let stop = stops[stop_index];
    let owner = owners[index_of(cell)];
    return cell == stop.cell || (stop.item != NOWHERE && owner != 0u && owner == owners[index_of(stop.cell)]);
}

// Returns whether a carrier could load or unload anything at its stop. It never holds two kinds of item at once.
fn can_transfer(carrier: Carrier) -> bool {
    let stop = stops[carrier.stop];
    let holds_item = carrier.held > 0u && carrier.item == stop.item;
    let can_load = carrier.held == 0u || (holds_item && carrier.held < stop.capacity);
    return select(holds_item, can_load, stop.loads != 0u);
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let id = item_of(thread);
    if id >= launch.end {
        return;
    }
    var carrier = carriers[id];
    let stop = stops[carrier.stop];
    // Where the tick starts, relative to the carrier's cell.
    var start = offset_from_cell(carrier);
    carrier.bid_stop = NOWHERE;

    // Advance toward the next cell. If that has become solid, go back to this one.
    if carrier.bearing < STAY {
        let next_cell = cell_at(unpack(carrier.cell) + step_of(carrier.bearing));
        let step_length = select(DIAGONAL_LENGTH, STRAIGHT_LENGTH, (carrier.bearing & 1u) == 0u);
        carrier.progress += stop.speed - mul_hi(random(params.pace_key, id), stop.speed_range);
        if !is_open(next_cell) {
            carrier.bearing |= STAY;
            carrier.progress = 0u;
        } else if carrier.progress >= step_length {
            start -= step_of(carrier.bearing) * 256;
            carrier.cell = next_cell;
            carrier.bearing |= STAY;
            carrier.progress -= step_length;
        }
    }

    // At the stop, bid if there is anything to transfer. Unless that means waiting, make for the next stop.
    let is_standing = carrier.bearing >= STAY;
    if is_standing && has_reached(carrier.cell, carrier.stop) {
        if can_transfer(carrier) {
            carrier.bid_stop = carrier.stop;
        }
        if carrier.bid_stop == NOWHERE || stop.waits == 0u {
            carrier.stop = stop.next;
        }
    }

    // Set off for the next cell, keeping any progress that was left over.
    if is_standing {
        var bearing = STAY;
        if carrier.bid_stop == NOWHERE && !has_reached(carrier.cell, carrier.stop) {
            let goal = stops[carrier.stop].cell;
            let open = open_bearings(carrier.cell);
            bearing = bearing_to(carrier.cell, goal, open, random(params.choice_key, id));
        }
        if bearing == STAY {
            carrier.progress = 0u;
        } else {
            carrier.bearing = bearing;
        }
    }
    carrier.last_step = offset_from_cell(carrier) - start;
    carriers[id] = carrier;
}
