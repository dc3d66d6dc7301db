// Following a shared field, and each agent's own top speed. Twin of src/systems/flock/effects/drift.rs.

// import effects/agents
// import flock/body
// import flock/variation
// import land/flow

// The directions of the field's picture.
@group(1) @binding(4) var directions: texture_2d<u32>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let body = body_at(item_of(thread));
    if body.id >= DEAD {
        return;
    }
    var sums = accumulators[body.id];
    if params.flow != 0 {
        let found = read_flow(params.field, directions, body.position);
        let heading = unit(facing_of(body));
        // Of the two ways along a contour, the agent takes the one nearer to its own.
        let is_backward = params.field.along == ALONG_CONTOURS && found.x * heading.x + found.y * heading.y < 0;
        let way = select(found, -found, is_backward);
        sums.pull += way * params.flow;
        sums.drag += select(params.flow, 0, (way.x | way.y) == 0);
    }
    let slowness = varied_share(params.variation, seed_of(params.variation, body.id, attributes[body.id]), VARY_SPEED);
    sums.speed_bonus -= mul_q15(params.speed_spread, slowness);
    accumulators[body.id] = sums;
}
