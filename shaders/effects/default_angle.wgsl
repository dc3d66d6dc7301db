// Stands in for `angle` in a flock whose `angle_by` is not "rule".

fn own_angle(me: user_Agent) -> f32 {
    return 0.0;
}
