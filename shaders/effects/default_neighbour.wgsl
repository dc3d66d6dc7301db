// Stands in for `neighbour` in a rule that leaves it out.

fn user_neighbour(me: user_Agent, other: user_Agent) -> vec4f {
    return vec4f(0.0);
}
