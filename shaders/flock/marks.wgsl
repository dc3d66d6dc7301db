// What a flock draws: a mark for each agent. Twin of src/systems/flock/marks.rs.

@group(1) @binding(1) var<storage, read> bodies: array<vec4u>;
@group(1) @binding(2) var<storage, read> motions: array<vec2u>;
@group(1) @binding(3) var<storage, read> palette: array<vec4u>;

fn place(position: vec2i, stride: vec2i, lag: i32) -> vec2i {
    let back = position - vec2i(mul_q15(stride.x, lag), mul_q15(stride.y, lag));
    let at = select(back, reflect_into(back, params.size), params.brush.period.x == 0);
    let far = vec2i(vec2u(scale(params.to_canvas_x, u32(abs(at.x))), scale(params.to_canvas_y, u32(abs(at.y)))));
    return params.origin + select(far, -far, at < vec2i(0));
}

fn palette_index(body: Body) -> u32 {
    let along = unit(facing_of(body));
    if params.color_by == 1u {
        return angle_of(along) >> 8u;
    }
    if params.color_by == 2u {
        let speed = min(max(length_along(velocity_of(body), along), params.slowest), params.fastest);
        return scale(params.to_palette, u32(speed - params.slowest));
    }
    return select(0u, scale(params.to_palette, body.id), params.color_by == 3u);
}

fn mark_of(body: Body) -> Mark {
    let stride = select(step_of(velocity_of(body), params.step_shift), vec2i(0), params.tail_lag == 0);
    let head = place(body.position, stride, params.head_lag);
    let tail = select(place(body.position, stride, params.tail_lag), head, params.brush.ribbon == 0u);
    return Mark(head, tail, palette[min(palette_index(body), PALETTE_SIZE - 1u)]);
}
