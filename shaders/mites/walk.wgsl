// A mite dies, or takes up its thought and moves, and calls for the field that it needs. Twin of `walk` in
// src/systems/mites/walk.rs.

// import colony/ground
// import mites/body
// import mites/tick

// For each cell, the last tick on which a field to it was called for.
@group(1) @binding(20) var<storage, read_write> asked: array<atomic<u32>>;

fn walk(index: u32) -> Mite {
    var mite = mites[index];
    let heard = atomicExchange(&inbox[index], 0u);
    if mite.mode == DEAD {
        mite.progress = max(mite.progress, 1u) - 1u;
        return mite;
    }
    if (heard >> 16u) == KILLED {
        vacate(mite);
        holders[berth(mite, beside(mite.cell, mite.way))] = 0u;
        return Mite(mite.cell, heading_of(mite), STILL, params.revive, NOWHERE, 0u, DEAD, mite.id);
    }
    let thought = thoughts[index];
    mite.record = thought.record;
    mite.stamp = thought.stamp;
    mite.mode = thought.mode;
    mite = advance(index, mite, params.speed, params.turn);
    news[berth(mite, mite.cell)] = mite.stamp;
    return mite;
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
    let far = abs(offset_to(mite.cell, goal));
    // Most mites want one of a few cells, and a load does not contend.
    if u32(far.x + far.y) <= params.board.horizon && atomicLoad(&asked[index_of(goal)]) != params.now {
        if atomicExchange(&asked[index_of(goal)], params.now) != params.now {
            atomicStore(&report[1u + 3u * params.tanks + atomicAdd(&report[0], 1u)], goal);
        }
    }
}
