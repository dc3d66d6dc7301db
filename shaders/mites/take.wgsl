// Takes a slot that was won. Twin of `take` in src/systems/mites/walk.rs.

// import claims/bid
// import mites/body
// import mites/tick

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index >= launch.end || granted(index) == 0u {
        return;
    }
    let mite = mites[index];
    let won = claims[index].thing;
    if mite.mode == DEAD {
        mites[index].cell = nest_of(mite);
        mites[index].mode = WANDER;
        holders[won] = index + 1u;
        return;
    }
    holders[won] = RESERVED | (index + 1u);
    for (var way = 0u; way < 4u; way++) {
        let cell = beside(mite.cell, way);
        if cell != NOWHERE && berth(mite, cell) == won {
            mites[index].way = way;
            return;
        }
    }
}
