// Styling: from each agent to its splat, as the camera sees it. Twin of src/systems/flock3d/style.rs.

// import flock3d/space
// import flock3d/tint

@group(1) @binding(0) var<storage, read> bodies: array<Body>;
@group(1) @binding(1) var<storage, read> attributes: array<Attributes>;
// The knots at the two ends of `params.segment`.
@group(1) @binding(5) var<storage, read> newer: array<Knot>;
@group(1) @binding(6) var<storage, read> older: array<Knot>;
@group(1) @binding(7) var<storage, read_write> splats: array<Splat>;

struct Projected {
    magnification: Magnification,
    subpixel: vec2i,
    // Whether the point is ahead of the camera, and not far outside the frame.
    is_shown: bool,
}

// What every shape of splat is made from.
struct Plain {
    centre: vec2i,
    light: vec4u,
    // The agent's radius in the frame, with FINE_RADIUS_BITS more bits than subpixels have.
    fine_radius: i32,
    // The radius of the circle of confusion, in subpixels.
    blur: i32,
}

fn project(seen: vec3i) -> Projected {
    let magnification = magnification_at(max(seen.z, NEAREST_DEPTH));
    let subpixel = subpixel_of(seen, magnification);
    return Projected(magnification, subpixel, seen.z >= NEAREST_DEPTH && all(abs(subpixel) <= vec2i(FURTHEST_SPLAT)));
}

// Returns where the agent is at the moment that is drawn.
fn head_of(body: Body, own: Attributes) -> vec3i {
    let last_step = select(own.displacement, bounded(step_of(body.velocity, params.step_shift)), params.is_directed == 0u);
    let back = body.position - share_of3(last_step, params.lag);
    let size = params.space.size;
    let reflected = select(select(back, size - 1 - (back - size), back >= size), -1 - back, back < vec3i(0));
    return inside(params.space, select(back, reflected, params.space.wraps == 0u));
}

// Returns a splat that has only what every shape has.
fn bare_splat(shape: u32, centre: vec2i, light: vec4u, radius: i32) -> Splat {
    return Splat(light, centre, vec2i(0), vec2i(0), vec2i(0), radius, shape, 0u, 0);
}

// Returns a disc as the lens spreads it.
fn disc_of(plain: Plain) -> Splat {
    let own_radius = plain.fine_radius >> FINE_RADIUS_BITS;
    let radius = max(max(own_radius, plain.blur), PIXEL_RADIUS);
    let share = ratio_q15(plain.fine_radius, radius << FINE_RADIUS_BITS);
    var splat = bare_splat(DISC, plain.centre, dimmed(dimmed(plain.light, share), share), radius);
    splat.falloff = min(max(2 * min(own_radius, plain.blur), 256), radius);
    return splat;
}

// Returns the agent's own axes in view coordinates, in Q15: ahead, along its right wing, and through its belly.
fn axes_of(body: Body) -> array<vec3i, 3> {
    let ahead = unit3(facing_of(body));
    let level = rightward(facing_of(body));
    let right = select(vec3i(level.x, 0, level.y), vec3i(ONE, 0, 0), (level.x | level.y) == 0);
    let down = cross3(ahead, right);
    let bank = direction(u32(bank_of(body)));
    let side = scaled3(right, bank.x) + scaled3(down, bank.y);
    let below = scaled3(down, bank.x) - scaled3(right, bank.y);
    return array(turned(ahead), turned(side), turned(below));
}

// Returns the splat of a bird or a fish of this `radius`, in view units.
fn figure_of(subject: Subject, radius: i32, plain: Plain) -> Splat {
    let beat = tail_beat(params.played, varied_bits(params.variation, subject.body.id, VARY_FRAME));
    let frame = ((beat & 0xffffu) * BEAT_FRAMES) >> 16u;
    let axes = axes_of(subject.body);
    if (plain.fine_radius >> FINE_RADIUS_BITS) < max(SMALLEST_SILHOUETTE, 3 * plain.blur) {
        // It shows more of the outline along each axis, the more that axis points at the camera.
        let sight = unit3(subject.seen);
        let areas = vec3i(tables[PALETTE_SIZE + frame].xyz);
        let facing = vec3i(dot3(axes[0], sight), dot3(axes[1], sight), dot3(axes[2], sight));
        let shown = vec3i(mul_q15(areas.x, facing.x), mul_q15(areas.y, facing.y), mul_q15(areas.z, facing.z));
        let light = dimmed(plain.light, min(length3(shown, unit3(shown)), ONE));
        return disc_of(Plain(plain.centre, light, plain.fine_radius >> 1u, plain.blur));
    }
    let ahead = project(subject.seen + scaled3(axes[0], radius));
    let side = project(subject.seen + scaled3(axes[1], radius));
    let below = project(subject.seen + scaled3(axes[2], radius));
    let shape = select(NO_SPLAT, SILHOUETTE, ahead.is_shown && side.is_shown && below.is_shown);
    var splat = bare_splat(shape, plain.centre, plain.light, 0);
    splat.ahead = ahead.subpixel - plain.centre;
    splat.side = side.subpixel - plain.centre;
    splat.below = below.subpixel - plain.centre;
    splat.frame = frame;
    return splat;
}

// Returns the splat of a picture, which always faces the camera. One that is under a pixel is dimmed.
fn picture_of(body: Body, plain: Plain) -> Splat {
    let radius = max(plain.fine_radius >> FINE_RADIUS_BITS, 128);
    let share = ratio_q15(plain.fine_radius, radius << FINE_RADIUS_BITS);
    var splat = bare_splat(PICTURE, plain.centre, dimmed(dimmed(plain.light, share), share), radius);
    splat.ahead = select(rotate(heading_in_frame(body), params.turn), params.turn, params.faces_heading == 0u);
    let first_frame = ((varied_bits(params.variation, body.id, VARY_FRAME) >> 16u) * params.frames) >> 8u;
    splat.frame = ((params.played + first_frame) >> 8u) % params.frames;
    return splat;
}

// Returns the piece of a trail that goes back to the position `tail`.
fn ribbon_of(tail: vec3i, plain: Plain) -> Splat {
    let end = project(in_view(tail));
    let way = end.subpixel - plain.centre;
    let longest = max(abs(way.x), abs(way.y));
    let radius = max(max(plain.fine_radius >> FINE_RADIUS_BITS, plain.blur), 128);
    let light = dimmed(plain.light, ratio_q15(plain.fine_radius, radius << FINE_RADIUS_BITS));
    let shape = select(NO_SPLAT, RIBBON, end.is_shown && longest >= 1 && longest <= LONGEST_RIBBON);
    var splat = bare_splat(shape, plain.centre, light, radius);
    splat.ahead = way;
    splat.falloff = params.segment.fall;
    return splat;
}

// Returns the splat of a living agent.
fn splat_of(body: Body) -> Splat {
    var own = Attributes();
    if params.is_directed != 0u {
        own = attributes[body.id];
    }
    var position = head_of(body, own);
    if params.shape == RIBBON {
        var was_alive = older[body.id].is_alive != 0u && (params.is_directed == 0u || own.age >= params.segment.age);
        if params.segment.starts_at_head == 0u {
            position = newer[body.id].position;
            was_alive = was_alive && newer[body.id].is_alive != 0u;
        }
        if !was_alive {
            return Splat();
        }
    }
    let subject = Subject(body, own, in_view(position));
    let projected = project(subject.seen);
    if !projected.is_shown {
        return Splat();
    }
    let radius = i32(scale(params.to_radius, u32(growth_of(subject))));
    let fine_radius = magnified(finer(projected.magnification, FINE_RADIUS_BITS), radius);
    let blur = min(blur_at(projected.magnification), MAX_SPLAT_RADIUS);
    let plain = Plain(projected.subpixel, light_of(subject), min(fine_radius, MAX_SPLAT_RADIUS << FINE_RADIUS_BITS), blur);
    if params.shape == RIBBON {
        return ribbon_of(position + offset_in(params.space, position, older[body.id].position), plain);
    }
    if params.shape == SILHOUETTE {
        return figure_of(subject, radius, plain);
    }
    if params.shape == PICTURE {
        return picture_of(body, plain);
    }
    return disc_of(plain);
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index >= launch.end {
        return;
    }
    let body = bodies[params.first_id + index];
    var splat = Splat();
    if body.id < DEAD {
        splat = splat_of(body);
    }
    splat.shape = select(splat.shape, NO_SPLAT, all(splat.light == vec4u(0u)));
    splats[index] = splat;
}
