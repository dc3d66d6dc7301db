// Styling: from each agent to its stamp, with a size, a colour and an angle of its own. Twin of
// src/systems/flock/style.rs.

// import appearance/presence
// import appearance/ramps
// import flock/body
// import flock/density
// import flock/morph
// import flock/variation
// import land/affine
// import raster/pixel

@group(1) @binding(0) var<storage, read> bodies: array<vec4u>;
@group(1) @binding(1) var<storage, read> motions: array<vec2u>;
@group(1) @binding(3) var<storage, read> attributes: array<Attributes>;
// The `pull` of each id is the growth and the angle that its rule gave.
@group(1) @binding(4) var<storage, read> accumulators: array<SteerAccumulator>;
@group(1) @binding(5) var<storage, read> homes: array<Home>;
@group(1) @binding(6) var<storage, read> densities: array<u32>;
@group(1) @binding(7) var<storage, read_write> stamps: array<Stamp>;
// The palette has a column for each entry, and a row for each channel. It is a texture for want of a ninth buffer.
@group(1) @binding(8) var palette: texture_2d<u32>;
@group(1) @binding(9) var mask_colors: texture_2d<u32>;
@group(1) @binding(10) var mask_weights: texture_2d<u32>;

// One agent that is being styled.
struct Subject {
    body: Body,
    // All zero unless the style reads attributes.
    own: Attributes,
    seed: u32,
}

// Returns the density at `position`, as a Q15 share of the flock's `density_range`. Twin of `DensityGrid::share_at`.
fn density_at(position: vec2i) -> i32 {
    var sum = 0u;
    for (var corner = 0u; corner < 4u; corner++) {
        let cell = nearest_cell(params.density, position, corner);
        sum += scale(params.density.to_share, min(densities[cell.x], params.density.fullest)) * cell.y;
    }
    return i32(sum >> (2u * DENSITY_BITS));
}

// Returns the agent's Q15 place along the ramp or the palette in `column` of `params.by`.
fn share_of(column: u32, subject: Subject) -> i32 {
    let by = params.by[column];
    let body = subject.body;
    if by == BY_AGE {
        return share_of_life(subject.own.age, subject.own.ticks_left);
    }
    if by == BY_SPEED {
        let speed = max(min(length_along(velocity_of(body), unit(facing_of(body))), params.fastest), params.slowest);
        return i32(scale(params.to_speed_share, u32(speed - params.slowest)));
    }
    if by == BY_DENSITY {
        return density_at(body.position);
    }
    if by == BY_HEADING {
        return i32(angle_of(unit(facing_of(body))) >> 1u);
    }
    if by == BY_RANDOM {
        return varied_share(params.variation, subject.seed, VARY_RAMP + column);
    }
    if by == BY_MASK {
        let weight = word_at(params.ramp_mask, mask_weights, body.position);
        // From 0..=255 to 0..=256, and then to Q15.
        return i32((weight + (weight >> 7u)) << 7u);
    }
    if by == BY_ID {
        return i32(scale(params.to_id_share, body.id));
    }
    return select(0, subject.own.panic, by == BY_PANIC);
}

// Returns the agent's value on a ramp, or what its rule gave in place of that.
fn ramp_of(column: u32, subject: Subject) -> i32 {
    if params.by[column] == BY_RULE {
        let of_rule = accumulators[subject.body.id].pull;
        // These may have come from a checkpoint, and so be anything.
        return select(of_rule.y, min(max(of_rule.x, 0), MOST_GROWTH), column == SIZE_RAMP);
    }
    return ramp_at(column, share_of(column, subject));
}

fn growth_of(subject: Subject) -> i32 {
    let growth = ramp_of(SIZE_RAMP, subject);
    return growth - mul_q15(growth, mul_q15(params.size_spread, varied_share(params.variation, subject.seed, VARY_SIZE)));
}

fn palette_channel(entry: u32, channel: u32) -> u32 {
    return textureLoad(palette, vec2u(entry, channel), 0).x;
}

// Converts sRGB and alpha, a byte each, to premultiplied linear light. The palette must be the ramp of greys.
fn linear_of(color: u32) -> vec4u {
    let bytes = (vec3u(color) >> vec3u(0u, 8u, 16u)) & vec3u(255u);
    let light = vec3u(palette_channel(bytes.x, 0u), palette_channel(bytes.y, 0u), palette_channel(bytes.z, 0u));
    // From 0..=255 to 0..=256.
    let alpha = (color >> 24u) + (color >> 31u);
    return vec4u((light * alpha) >> vec3u(8u), alpha << 8u);
}

// Returns the colour of the agent's home, which in a morph is on its way from that of its former home.
fn home_color(id: u32) -> vec4u {
    let color = select(linear_of(homes[id].color), params.homeless_color, params.has_homes.x == 0u);
    if params.morph.is_on == 0u {
        return color;
    }
    let former = select(linear_of(homes[params.first_former + id].color), params.homeless_color, params.has_homes.y == 0u);
    let arrived = u32(eased(progress_at(params.morph, params.morph.now, homes[id].delay)));
    return (color * arrived + former * (u32(ONE) - arrived)) >> vec4u(15u);
}

fn color_of(subject: Subject) -> vec4u {
    if params.color_by == COLOR_BY_HOME {
        return home_color(subject.body.id);
    }
    if params.color_by == COLOR_BY_MASK {
        return linear_of(word_at(params.color_mask, mask_colors, subject.body.position));
    }
    if params.color_by == COLOR_BY_RULE {
        return linear_of(subject.own.color);
    }
    let entry = min(u32(share_of(PALETTE_COLUMN, subject)) >> 7u, PALETTE_SIZE - 1u);
    let red_and_green = vec2u(palette_channel(entry, 0u), palette_channel(entry, 1u));
    return vec4u(red_and_green, palette_channel(entry, 2u), palette_channel(entry, 3u));
}

// Returns the agent's Q15 opacity: from the ramp, its fading in and out, and a loop's handover.
fn opacity_of(subject: Subject) -> i32 {
    let turn = varied_share(params.variation, subject.seed, VARY_HANDOVER);
    let presence = presence_of(params.presence, subject.own.age, subject.own.ticks_left, turn);
    return mul_q15(mul_q15(ramp_of(OPACITY_RAMP, subject), params.opacity), presence);
}

// Returns the Q15 unit vector that the agent's sprite faces along.
fn sprite_facing(subject: Subject) -> vec2i {
    var angle = u32(ramp_of(ANGLE_RAMP, subject));
    if params.spin != 0 {
        let bits = varied_bits(params.variation, subject.seed, VARY_SPIN);
        // The high half is a Q15 share of the fastest rate, either way, and the low half is the first angle.
        let rate = mul_q15(params.spin, i32(bits) >> 16u);
        let spun = u32(rate) * subject.own.age - u32(mul_q15(rate, params.head_lag));
        angle += bits + (spun >> 8u);
    }
    let ahead = select(unit(facing_of(subject.body)), vec2i(0), params.faces_heading == 0u);
    let turned = select(rotate(ahead, params.turn), params.turn, (ahead.x | ahead.y) == 0);
    return select(rotate(turned, direction(angle)), turned, angle == 0u);
}

// Returns where an agent was `lag` (Q15) of its `displacement` ago, in subpixels.
fn canvas_position(position: vec2i, displacement: vec2i, lag: i32) -> vec2i {
    let back = position - vec2i(mul_q15(displacement.x, lag), mul_q15(displacement.y, lag));
    let at = select(back, reflect_into(back, params.space.size), params.space.wraps == 0u);
    return min(max(apply_affine(params.to_canvas, at >> vec2u(1u)), vec2i(-FURTHEST_STAMP)), vec2i(FURTHEST_STAMP));
}

fn frame_of(seed: u32) -> u32 {
    let bits = varied_bits(params.variation, seed, VARY_FRAME);
    if params.frames == 0u {
        return tail_beat(params.played, bits);
    }
    return ((params.played + (((bits >> 16u) * params.frames) >> 8u)) >> 8u) % params.frames;
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index >= launch.end {
        return;
    }
    let slot = params.first_slot + index;
    let body = body_of(bodies[slot], motions[slot].x);
    if body.id >= DEAD {
        stamps[index].radius = 0;
        return;
    }
    var own = Attributes();
    var displacement = step_of(velocity_of(body), params.step_shift);
    if params.reads_attributes != 0u {
        own = attributes[body.id];
        displacement = vec2i(own.displacement[0], own.displacement[1]);
    }
    let seed = seed_of(params.variation, body.id, own);
    let subject = Subject(body, own, seed);
    let color = min((color_of(subject) * u32(opacity_of(subject))) >> vec4u(15u), vec4u(0xffffu));
    let radius = min(i32(scale(params.to_radius, u32(growth_of(subject)))), MAX_STAMP_RADIUS);
    let heading = vec2u(round_shift2(sprite_facing(subject), 1u));
    stamps[index] = Stamp(
        canvas_position(body.position, displacement, params.head_lag),
        canvas_position(body.position, displacement, params.tail_lag),
        packed_channels(color),
        select(radius, 0, color.w == 0u),
        (heading.x & 0xffffu) | (heading.y << 16u),
        frame_of(seed),
        // Seeds come round again with a loop, and ids do not.
        1u + select(seed >> 2u, body.id, params.variation.has_seeds == 0u),
    );
}
