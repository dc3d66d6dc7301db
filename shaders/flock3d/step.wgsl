// Steps each living agent in place. Others read only its record, which the sort has copied. If the step SEARCHES, the
// threads go over the flock in cell order, so that those of a workgroup read the same records.

// import flock3d/steer

@group(1) @binding(0) var<storage, read_write> bodies: array<Body>;
// What the pre-step gave each id.
@group(1) @binding(1) var<storage, read> accumulators: array<Mix>;
@group(1) @binding(2) var<storage, read> forces: array<Force>;

// Returns `sum` plus one force on an agent at `position`. Twin of `forcing` in src/systems/flock3d/forces.rs.
fn forcing(sum: Mix, force: Force, position: vec3i) -> Mix {
    let offset = quarter_offset(params.space, position, force.position);
    let along = unit3(offset);
    let apart = length3(offset, along);
    if is_zero(offset) || apart >= force.range {
        return sum;
    }
    let strength = ONE - i32(scale(force.to_share, u32(apart)));
    let attract = mul_q15(force.attract, strength);
    let swirl = mul_q15(force.swirl, strength);
    return Mix(sum.pull + along * attract + cross3(along, force.axis) * swirl, sum.drag + abs(attract) + abs(swirl));
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let slot = item_of(thread);
    if slot >= launch.end || (SEARCHES && slot >= starts[params.grid.buckets]) {
        return;
    }
    var id = slot;
    if SEARCHES {
        id = ids[slot];
    }
    let body = bodies[id];
    if body.id >= DEAD {
        return;
    }
    let heading = unit3(facing_of(body));
    var sums = Sums();
    if SEARCHES {
        sums = look_around(slot, body, heading);
    }
    var sum = Mix();
    if EXTRAS {
        if params.has_pre_step != 0u {
            sum = accumulators[id];
        }
        for (var force = 0u; force < params.forces; force++) {
            sum = forcing(sum, forces[force], body.position);
        }
    }
    bodies[id] = steer(body, heading, sum, sums);
}
