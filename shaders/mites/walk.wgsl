// Runs each mite's tick, and requests a route field to its goal. It has a thread for each mite. Twin of `walk` in
// src/systems/mites/walk.rs.

// import colony/ground
// import mites/body
// import mites/tick

// For each cell, the stamp of the last tick on which a route field to it was requested.
@group(1) @binding(20) var<storage, read_write> last_requested: array<atomic<u32>>;

// Empties a mite's inbox, and returns the mite after one tick: it dies, or adopts its next belief and moves.
fn walk(index: u32) -> Mite {
    var mite = mites[index];
    let message = atomicExchange(&inbox[index], 0u);
    if mite.mode == DEAD {
        mite.progress = max(mite.progress, 1u) - 1u;
        return mite;
    }
    if kind_of(message) == KILLED {
        vacate(mite);
        // Frees the slot that it had reserved. If it is STILL, that is its own slot again.
        holders[slot_index(mite, neighbour_cell(mite.cell, mite.way))] = 0u;
        return Mite(mite.cell, heading_of(mite), STILL, params.revive_ticks, NOWHERE, 0u, DEAD, mite.id);
    }
    let belief = next_beliefs[index];
    mite.record = belief.record;
    mite.stamp = belief.stamp;
    mite.mode = belief.mode;
    mite = advance(index, mite, params.speed, params.turn_rate);
    stamps[slot_index(mite, mite.cell)] = mite.stamp;
    return mite;
}

// Adds the packed cell `goal` to the report, unless it is there already.
fn request_field(goal: u32) {
    // Most mites want one of a few cells, and a load does not contend as an exchange does.
    if atomicLoad(&last_requested[index_of(goal)]) == params.now {
        return;
    }
    if atomicExchange(&last_requested[index_of(goal)], params.now) != params.now {
        let request = atomicAdd(&report[0], 1u);
        atomicStore(&report[report_words(params.tank_count) + request], goal);
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index >= launch.end {
        return;
    }
    let mite = walk(index);
    mites[index] = mite;
    let goal = goal_of(mite);
    if goal == NOWHERE {
        return;
    }
    let span = abs(offset_to(mite.cell, goal));
    if u32(span.x + span.y) <= params.board.horizon {
        request_field(goal);
    }
}
