// Stands in for `size` in a flock whose `size_by` is not "rule".

fn own_size(me: user_Agent) -> f32 {
    return 1.0;
}
