// Evenly spaced streamlines. Each pen follows the picture's contours, and stops when it nears ink. Where the picture is
// darker, strokes are closer and wider. `state.x` is 1 once a pen has found room to start, and `state.y` is its ink.

// Parts that are paler than this are left blank.
const PALEST = 0.05;
const HALF_TURN = 3.14159265;

fn darkness(point: vec2f) -> f32 {
    let seen = color_sitter(point);
    return (1.0 - dot(seen.rgb, vec3f(0.3, 0.59, 0.11))) * seen.a;
}

// Returns 1 where the picture calls for the red ink, and 0 for the blue.
fn ink_at(point: vec2f) -> f32 {
    let seen = color_sitter(point);
    return f32(seen.r > seen.b);
}

// Returns whether there is ink on an arc of `radius` round `middle`, within `reach` radians of `heading`.
fn meets_ink(middle: vec2f, radius: f32, heading: vec2f, reach: f32) -> bool {
    // Ink is a cell wide, so the samples must be closer than that.
    let stride = 0.6 / radius;
    for (var turn = -reach; turn <= reach; turn += stride) {
        let way = heading * cos(turn) + vec2f(-heading.y, heading.x) * sin(turn);
        if scent_drawn(middle + way * radius) > 0.0 {
            return true;
        }
    }
    return false;
}

fn steer(me: Agent, sum: vec4f) -> vec2f {
    let contour = field_contours(me.position);
    let heading = contour * sign(dot(contour, me.velocity));
    let tone = darkness(me.position);
    let spacing = params.widest * pow(params.closest / params.widest, sqrt(tone));

    var must_stop = tone < PALEST;
    if me.state.x == 0.0 {
        // The darkest parts are drawn first, so that nothing breaks their lines.
        let must_wait = tone < 0.35 - 0.2 * time;
        let is_crowded = meets_ink(me.position, spacing, heading, HALF_TURN);
        let would_be_short = meets_ink(me.position + 1.5 * spacing * heading, 0.8 * spacing, heading, HALF_TURN);
        must_stop = must_stop || must_wait || is_crowded || would_be_short;
        state = vec4f(f32(!must_stop), ink_at(me.position), 0.0, 0.0);
    } else {
        let turns_sharply = dot(heading, normalize(me.velocity)) < 0.9;
        let is_crowded = meets_ink(me.position, max(0.45 * spacing, 1.8), heading, 0.55 * HALF_TURN);
        must_stop = must_stop || turns_sharply || is_crowded || ink_at(me.position) != me.state.y;
    }
    if must_stop {
        die();
    }
    return (heading * params.speed - me.velocity) / dt;
}

fn size(me: Agent) -> f32 {
    return me.state.x * mix(0.4, 2.9, darkness(me.position));
}

fn color(me: Agent) -> vec4f {
    return vec4f(mix(vec3f(0.08, 0.13, 0.3), vec3f(0.72, 0.25, 0.13), me.state.y), 1.0);
}
