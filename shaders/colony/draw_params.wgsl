// How a colony's crowd and layers lie on the canvas. Twin of src/colony/draw_params.rs.
//
// The colony gives `pose_of(item)`, whose shade is NOWHERE if nothing shows, and `amount_in(cell)`.

// import raster/mark

@group(1) @binding(5) var<storage, read> limbs: array<Limb>;
@group(1) @binding(6) var<storage, read_write> amounts: array<u32>;

const HIDDEN = Pose(vec2i(0), vec2i(0), 0u, NOWHERE, 0u);

fn place(pose: Pose, lag: i32) -> vec2i {
    let fine = pose.at - vec2i(mul_q15(pose.stride.x, lag), mul_q15(pose.stride.y, lag));
    let far = vec2i(vec2u(scale(params.to_canvas_x, u32(abs(fine.x))), scale(params.to_canvas_y, u32(abs(fine.y)))));
    return params.origin + select(far, -far, fine < vec2i(0));
}

fn texel_at(texel: u32) -> vec2i {
    return params.corner + vec2i(vec2u(texel % params.texels.x, texel / params.texels.x)) * params.grain;
}

fn mark_of(pose: Pose) -> Mark {
    let head = place(pose, params.lag);
    return Mark(head, select(place(pose, ONE), head, params.brush.ribbon == 0u), params.palette[pose.shade]);
}

fn sized(span: i32) -> i32 {
    return round_shift(span * params.size, 10u);
}

fn slab_of(pose: Pose, limb: Limb) -> Slab {
    let facing = direction(pose.heading);
    let along = direction(pose.heading + u32(limb.angle + mul_q15(limb.swing, sine(pose.gait))));
    let joint = scaled(facing, sized(limb.ahead)) + scaled(vec2i(-facing.y, facing.x), sized(limb.right));
    let reach = sized(limb.span / 2);
    let radius = sized(limb.radius);
    let gain = (params.gain * limb.gain * u32(min(radius, 128))) >> 15u;
    let color = (params.palette[pose.shade] * gain) >> vec4u(8u);
    return Slab(color, place(pose, params.lag) + joint + scaled(along, reach), along, vec2i(reach, 0),
        max(radius, 128), 0);
}

fn texel(index: u32) -> u32 {
    let corner = texel_at(index);
    let side = min(params.grain, SAMPLES);
    var sum = 0u;
    for (var y = 0; y < side; y++) {
        for (var x = 0; x < side; x++) {
            sum += amount_in(min(corner + vec2i(x, y) * params.grain / side, params.board.table.grid - 1));
        }
    }
    return sum / u32(side * side);
}
