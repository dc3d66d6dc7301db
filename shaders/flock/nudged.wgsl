// The step of a directed flock. It has one page, so its last binding goes to the nudges.

@group(1) @binding(7) var<storage, read> nudges: array<Nudge>;

fn high_record(index: u32) -> vec2u {
    return vec2u(0u);
}

fn nudge_of(id: u32) -> Nudge {
    return nudges[id];
}
