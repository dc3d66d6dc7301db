// What a flock draws: for each agent a mark, which is a head, a tail and a colour. Twin of src/systems/flock/marks.rs.

// import flock/body
// import land/overlay
// import raster/mark

@group(1) @binding(1) var<storage, read> bodies: array<vec4u>;
@group(1) @binding(2) var<storage, read> motions: array<vec2u>;
@group(1) @binding(3) var<storage, read> palette: array<vec4u>;
@group(1) @binding(5) var<storage, read> attributes: array<Attributes>;
@group(1) @binding(6) var<storage, read> homes: array<Home>;
@group(1) @binding(7) var<storage, read> tints: array<u32>;

// Returns where an agent was `lag` (Q15) of its `displacement` ago, in subpixels.
fn canvas_position(position: vec2i, displacement: vec2i, lag: i32) -> vec2i {
    let back = position - vec2i(mul_q15(displacement.x, lag), mul_q15(displacement.y, lag));
    let at = select(back, reflect_into(back, params.size), params.brush.period.x == 0);
    let far = vec2i(vec2u(scale(params.to_canvas_x, u32(abs(at.x))), scale(params.to_canvas_y, u32(abs(at.y)))));
    return params.origin + select(far, -far, at < vec2i(0));
}

// Returns the index into the palette for the colourings that need only the body, and 0 for the others.
fn palette_index(body: Body) -> u32 {
    let along = unit(facing_of(body));
    if params.color_by == COLOR_BY_HEADING {
        return angle_of(along) >> 8u;
    }
    if params.color_by == COLOR_BY_SPEED {
        let speed = min(max(length_along(velocity_of(body), along), params.slowest), params.fastest);
        return scale(params.to_palette, u32(speed - params.slowest));
    }
    return select(0u, scale(params.to_palette, body.id), params.color_by == COLOR_BY_ID);
}

// Converts sRGB and alpha, a byte each, to premultiplied linear light. The palette must be the ramp of greys.
fn linear_of(color: u32) -> vec4u {
    let light = vec3u(palette[color & 255u].x, palette[(color >> 8u) & 255u].x, palette[(color >> 16u) & 255u].x);
    // From 0..=255 to 0..=256.
    let alpha = (color >> 24u) + (color >> 31u);
    return vec4u((light * alpha) >> vec3u(8u), alpha << 8u);
}

// Returns `plain`, the colour that the body gave, as the agent's attributes replace and fade it.
fn directed_color(body: Body, own: Attributes, plain: vec4u) -> vec4u {
    var color = plain;
    if params.color_by == COLOR_BY_AGE {
        let life = max(own.age + own.ticks_left, 1u);
        let shift = max(firstLeadingBit(life), MAX_LIFE_BIT) - MAX_LIFE_BIT;
        color = palette[select((own.age >> shift) * 255u / (life >> shift), 0u, own.ticks_left == 0u)];
    } else if params.color_by == COLOR_BY_PANIC {
        color = palette[min(u32(own.panic) >> 7u, 255u)];
    } else if params.color_by == COLOR_BY_HOME {
        color = linear_of(homes[body.id].color);
    } else if params.color_by == COLOR_BY_MASK {
        color = linear_of(tints[index_in(params.tints, body.position)]);
    } else if params.color_by == COLOR_BY_RULE {
        color = linear_of(own.color);
    }
    let until_death = select(own.ticks_left, params.fade, own.ticks_left == 0u);
    let nearest_end = min(min(own.age, params.fade), until_death);
    let opacity_q15 = select(scale(params.to_fade, nearest_end), u32(ONE), nearest_end == params.fade);
    return (color * opacity_q15) >> vec4u(15u);
}

// Returns one agent's mark. Twin of `marks_of` and `apply_attributes` together.
fn mark_of(body: Body) -> Mark {
    var displacement = step_of(velocity_of(body), params.step_shift);
    var color = palette[min(palette_index(body), PALETTE_SIZE - 1u)];
    if DIRECTED && params.reads_attributes != 0u {
        let own = attributes[body.id];
        displacement = vec2i(own.displacement[0], own.displacement[1]);
        color = directed_color(body, own, color);
    }
    displacement = select(displacement, vec2i(0), params.tail_lag == 0);
    let head = canvas_position(body.position, displacement, params.head_lag);
    let tail = select(canvas_position(body.position, displacement, params.tail_lag), head, params.brush.ribbon == 0u);
    return Mark(head, tail, color);
}
