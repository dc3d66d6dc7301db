// Has every depot spend one tick on its batch, with a thread for each.

// import depots/depot

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let depot = item_of(thread);
    if depot < launch.end {
        work(depot);
    }
}
