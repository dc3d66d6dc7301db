// `die`, for a rule that calls it: the agent's life ends with the tick.

fn user_die() {
    attributes[this_agent.id].ticks_left = 1u;
}
