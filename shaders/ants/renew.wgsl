// A thread for each row of each active chunk. Twin of `renew` in src/systems/ants/chunks.rs.

// import ants/active
// import ants/ant

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    if item_of(thread) / 32u >= due.w {
        return;
    }
    let chunk = lists[2u * (item_of(thread) / 32u) + (params.now & 1u)];
    let row = 32u * chunk + item_of(thread) % 32u;
    let marks = atomicExchange(&laid[row], 0u);
    var left = 0u;
    for (var word = 0u; word < 8u; word++) {
        let before = (vec4u(pheromone[8u * row + word]) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u);
        let gain = ((vec4u(marks >> (4u * word)) >> vec4u(0u, 1u, 2u, 3u)) & vec4u(1u)) * params.deposit;
        let after = min(max(before, vec4u(params.evaporation)) - params.evaporation + gain, vec4u(params.saturation));
        let together = after.x | (after.y << 8u) | (after.z << 16u) | (after.w << 24u);
        pheromone[8u * row + word] = together;
        left |= together;
    }
    if left != 0u {
        enlist(chunk, params.now + 1u);
    }
}
