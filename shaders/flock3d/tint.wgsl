// The size and the light of one agent's splat. Twin of `growth` and `light` in src/systems/flock3d/style.rs.

// import appearance/presence
// import appearance/ramps
// import appearance/variation
// import flock3d/body
// import raster/perspective
// import shared/exponential
// import splat/dimmed

@group(1) @binding(3) var<storage, read> homes: array<Home>;
// The palette, and then the areas of each frame of a mesh.
@group(1) @binding(4) var<storage, read> tables: array<vec4u>;

// One agent that is being styled.
struct Subject {
    body: Body,
    // All zero unless the flock is directed.
    own: Attributes,
    // Where its splat is, in view coordinates.
    seen: vec3i,
}

// Returns the Q15 unit vector that the agent goes along in the frame.
fn heading_in_frame(body: Body) -> vec2i {
    return unit(turned(unit3(facing_of(body))).xy | vec2i(1, 0));
}

// Returns the agent's Q15 place along the ramp or the palette in `column` of `params.by`.
fn share_of(column: u32, subject: Subject) -> i32 {
    let by = params.by[column];
    let body = subject.body;
    if by == BY_AGE {
        return share_of_life(subject.own.age, subject.own.ticks_left);
    }
    if by == BY_SPEED {
        let speed = max(min(length3(body.velocity, unit3(body.velocity)), params.fastest), params.slowest);
        return i32(scale(params.to_speed_share, u32(speed - params.slowest)));
    }
    if by == BY_HEADING {
        return i32(angle_of(heading_in_frame(body)) >> 1u);
    }
    if by == BY_RANDOM {
        return varied_share(params.variation, body.id, VARY_RAMP + column);
    }
    if by == BY_DEPTH {
        return ratio_q15(max(subject.seen.z - params.depths.x, 0), params.depths.y - params.depths.x);
    }
    if by == BY_BANK {
        return min(2 * abs(bank_of(body)), ONE);
    }
    if by == BY_ID {
        return i32(scale(params.to_id_share, body.id));
    }
    return select(0, panic_of(body), by == BY_PANIC);
}

fn growth_of(subject: Subject) -> i32 {
    let on_ramp = ramp_at(SIZE_RAMP, share_of(SIZE_RAMP, subject));
    let growth = select(on_ramp, subject.own.growth, params.by[SIZE_RAMP] == BY_RULE);
    let smallness = mul_q15(params.size_spread, varied_share(params.variation, subject.body.id, VARY_SIZE));
    return growth - mul_q15(growth, smallness);
}

// Converts sRGB and alpha, a byte each, to premultiplied linear light. The palette must be the ramp of greys.
fn linear_of(color: u32) -> vec4u {
    let light = vec3u(tables[color & 255u].x, tables[(color >> 8u) & 255u].x, tables[(color >> 16u) & 255u].x);
    // From 0..=255 to 0..=256.
    let alpha = (color >> 24u) + (color >> 31u);
    return vec4u((light * alpha) >> vec3u(8u), alpha << 8u);
}

fn color_of(subject: Subject) -> vec4u {
    if params.color_by == COLOR_BY_HOME && params.has_homes == 0u {
        return params.homeless_color;
    }
    if params.color_by == COLOR_BY_HOME {
        return linear_of(homes[subject.body.id].color);
    }
    if params.color_by == COLOR_BY_RULE {
        return linear_of(subject.own.color);
    }
    return tables[min(u32(share_of(PALETTE_COLUMN, subject)) >> 7u, PALETTE_SIZE - 1u)];
}

// Returns the light of the agent's splat: its colour, through the fog, times its opacity.
fn light_of(subject: Subject) -> vec4u {
    let color = color_of(subject);
    let clear = exp2_negative(i32(scale(params.to_fog, u32(min(subject.seen.z, params.fog_depth)))));
    let fogged = dimmed(color, clear) + dimmed(params.fog_color, mul_q15(i32(color.w) >> 1u, ONE - clear));
    let turn = varied_share(params.variation, subject.body.id, VARY_HANDOVER);
    let presence = presence_of(params.presence, subject.own.age, subject.own.ticks_left, turn);
    let opacity = mul_q15(ramp_at(OPACITY_RAMP, share_of(OPACITY_RAMP, subject)), presence);
    let channels = min(fogged, vec4u(1u << 16u));
    let gain = params.to_light;
    let light = vec3u(scale(gain, channels.x), scale(gain, channels.y), scale(gain, channels.z));
    return dimmed(vec4u(light, scale(gain, channels.w * params.is_ink)), opacity);
}
