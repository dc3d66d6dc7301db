// What a flock draws: a mark for each agent. Twin of src/systems/flock/marks.rs.

// import flock/body
// import land/overlay
// import raster/mark

@group(1) @binding(1) var<storage, read> bodies: array<vec4u>;
@group(1) @binding(2) var<storage, read> motions: array<vec2u>;
@group(1) @binding(3) var<storage, read> palette: array<vec4u>;
@group(1) @binding(5) var<storage, read> attributes: array<Attributes>;
@group(1) @binding(6) var<storage, read> homes: array<Home>;
@group(1) @binding(7) var<storage, read> tints: array<u32>;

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

// The palette is a ramp of greys, which takes each byte to linear light.
fn linear_of(color: u32) -> vec4u {
    let light = vec3u(palette[color & 255u].x, palette[(color >> 8u) & 255u].x, palette[(color >> 16u) & 255u].x);
    let alpha = (color >> 24u) + (color >> 31u);
    return vec4u((light * alpha) >> vec3u(8u), alpha << 8u);
}

fn directed_color(body: Body, own: Attributes, plain: vec4u) -> vec4u {
    var color = plain;
    if params.color_by == 4u {
        let life = max(own.age + own.left, 1u);
        let down = max(firstLeadingBit(life), 23u) - 23u;
        color = palette[select((own.age >> down) * 255u / (life >> down), 0u, own.left == 0u)];
    } else if params.color_by == 5u {
        color = palette[min(u32(own.panic) >> 7u, 255u)];
    } else if params.color_by == 6u {
        color = linear_of(homes[body.id].color);
    } else if params.color_by == 7u {
        color = linear_of(tints[index_in(params.tints, body.position)]);
    } else if params.color_by == 8u {
        color = linear_of(own.color);
    }
    let nearest_end = min(min(own.age, params.fade), select(own.left, params.fade, own.left == 0u));
    return (color * select(scale(params.to_fade, nearest_end), u32(ONE), nearest_end == params.fade)) >> vec4u(15u);
}

fn mark_of(body: Body) -> Mark {
    var stride = step_of(velocity_of(body), params.step_shift);
    var color = palette[min(palette_index(body), PALETTE_SIZE - 1u)];
    if DIRECTED && params.reads_attributes != 0u {
        let own = attributes[body.id];
        stride = vec2i(own.stride[0], own.stride[1]);
        color = directed_color(body, own, color);
    }
    stride = select(stride, vec2i(0), params.tail_lag == 0);
    let head = place(body.position, stride, params.head_lag);
    return Mark(head, select(place(body.position, stride, params.tail_lag), head, params.brush.ribbon == 0u), color);
}
