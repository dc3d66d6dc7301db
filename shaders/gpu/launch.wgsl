// Which item a thread works on. Long dispatches are folded into two dimensions and cut into spans.

struct Thread {
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_index) local: u32,
}

// The thread has work if this is under `launch.end`.
fn item_of(thread: Thread) -> u32 {
    return launch.first + (thread.group.y * launch.row_groups + thread.group.x) * GROUP_SIZE + thread.local;
}
