// Which item a thread works on. Long dispatches are folded into two dimensions and cut into spans, which the uniform
// `launch` describes. It is declared in src/gpu/batch.rs.

// The built-in inputs of a pass's `main`.
struct Thread {
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_index) local: u32,
}

// Returns the index of a thread's item. The thread has work only if that is under `launch.end`.
fn item_of(thread: Thread) -> u32 {
    return launch.first + (thread.group.y * launch.row_groups + thread.group.x) * GROUP_SIZE + thread.local;
}
