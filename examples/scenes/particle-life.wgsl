const KINDS = 6u;

// From -1, driven away, to 1, drawn in. It need not be mutual, which is what makes chases.
fn liking(kind: u32, other: u32) -> f32 {
    return 2.0 * random_of(kind * KINDS + other) - 1.0;
}

// Everything repels at close quarters. Further out, the pull rises to its liking and falls to nothing.
fn neighbour(me: Agent, other: Agent) -> vec4f {
    let offset = other.position - me.position;
    let far = length(offset) / params.reach;
    let hump = max(1.0 - abs(2.0 * far - 1.0 - params.core) / (1.0 - params.core), 0.0);
    let pull = select(liking(me.id % KINDS, other.id % KINDS) * hump, far / params.core - 1.0, far < params.core);
    return vec4f(offset / max(length(offset), 0.001) * pull, 0.0, 0.0);
}

fn steer(me: Agent, sum: vec4f) -> vec2f {
    return sum.xy * params.strength - me.velocity * params.friction;
}

fn color(me: Agent) -> vec4f {
    var colors = array(
        vec3f(1.0, 0.33, 0.28), vec3f(1.0, 0.72, 0.25), vec3f(0.98, 0.94, 0.8),
        vec3f(0.2, 0.85, 0.75), vec3f(0.25, 0.5, 1.0), vec3f(0.75, 0.4, 1.0),
    );
    return vec4f(colors[me.id % KINDS], 1.0);
}
