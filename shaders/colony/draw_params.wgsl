// How a colony's crowd and layers lie on the canvas. Twin of src/colony/draw_params.rs.
//
// The colony's own file defines `pose_of(item)`, which returns HIDDEN if the item does not show, and `amount_in(at)`.

// import raster/mark

// The shape of one body from close by.
@group(1) @binding(5) var<storage, read> limbs: array<Limb>;
// A layer's amount in each texel of the window.
@group(1) @binding(6) var<storage, read_write> amounts: array<u32>;

// The pose of an item that is not drawn: its shade is NOWHERE.
const HIDDEN = Pose(vec2i(0), vec2i(0), 0u, NOWHERE, 0u);

// Returns where a body was on the canvas, in subpixels, a Q15 share `lag` of a tick before its pose.
fn canvas_position(pose: Pose, lag: i32) -> vec2i {
    let fine = pose.at - vec2i(mul_q15(pose.stride.x, lag), mul_q15(pose.stride.y, lag));
    // A factor scales only unsigned numbers.
    let x = scale(params.to_canvas_x, u32(abs(fine.x)));
    let y = scale(params.to_canvas_y, u32(abs(fine.y)));
    let magnitude = vec2i(vec2u(x, y));
    return params.origin + select(magnitude, -magnitude, fine < vec2i(0));
}

// Returns the first cell of one of the window's texels, which are numbered row by row.
fn texel_corner(texel: u32) -> vec2i {
    return params.corner + vec2i(vec2u(texel % params.texels.x, texel / params.texels.x)) * params.cells_per_texel;
}

// Returns the mark that shows a body from afar.
fn mark_of(pose: Pose) -> Mark {
    let head = canvas_position(pose, params.lag);
    let tail = select(canvas_position(pose, ONE), head, params.brush.ribbon == 0u);
    return Mark(head, tail, params.palette[pose.shade]);
}

// Converts one of a limb's lengths to subpixels.
fn limb_subpixels(limb_length: i32) -> i32 {
    return round_shift(limb_length * params.body_length, LIMB_LENGTH_BITS);
}

// Returns the slab that shows one limb of a body.
fn slab_of(pose: Pose, limb: Limb) -> Slab {
    let facing = direction(pose.heading);
    let angle = limb.angle + mul_q15(limb.swing, sine(pose.gait));
    let along = direction(pose.heading + u32(angle));
    let ahead = scaled(facing, limb_subpixels(limb.ahead));
    let right = scaled(vec2i(-facing.y, facing.x), limb_subpixels(limb.right));
    let joint = canvas_position(pose, params.lag) + (ahead + right);
    let half_span = limb_subpixels(limb.span / 2);
    let radius = limb_subpixels(limb.radius);
    // Nothing is drawn narrower than a pixel; it is dimmed instead. The product is in Q8 x Q8 x Q7.
    let gain_q8 = (params.gain * limb.gain * u32(min(radius, MIN_LIMB_RADIUS))) >> 15u;
    let color = (params.palette[pose.shade] * gain_q8) >> vec4u(8u);
    let centre = joint + scaled(along, half_span);
    return Slab(color, centre, along, vec2i(half_span, 0), max(radius, MIN_LIMB_RADIUS), 0);
}

// Returns the mean amount in a texel's cells, or in an even sample of them.
fn sample_texel(texel: u32) -> u32 {
    let corner = texel_corner(texel);
    let side = min(params.cells_per_texel, TEXEL_SAMPLES);
    var sum = 0u;
    for (var y = 0; y < side; y++) {
        for (var x = 0; x < side; x++) {
            let at = corner + vec2i(x, y) * params.cells_per_texel / side;
            sum += amount_in(min(at, params.board.table.grid - 1));
        }
    }
    return sum / u32(side * side);
}
