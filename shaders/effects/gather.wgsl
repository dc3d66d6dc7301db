// Gathering: the pull of each agent's home, and its way there in a morph. Twin of
// src/systems/flock/effects/gather.rs.

// import flock/morph
// import flock/space
// import flock/variation
// import land/affine

// Each id's home and then, in a flock that morphs, each id's former home.
@group(1) @binding(4) var<storage, read> homes: array<Home>;

// What gathering does to one agent in one tick.
struct Pull {
    // How far it is moved, in units of position.
    offset: vec2i,
    // Whether it is then exactly home, and at rest.
    rests: bool,
}

fn bounded(offset: vec2i) -> vec2i {
    return max(min(offset, vec2i(MAX_COMPONENT)), vec2i(-MAX_COMPONENT));
}

fn share_of(offset: vec2i, share_q15: i32) -> vec2i {
    return vec2i(mul_q15(offset.x, share_q15), mul_q15(offset.y, share_q15));
}

// Returns the offset from `position` to a `home`, where its mask's `pose` has put that.
fn way_to(position: vec2i, home: Home, pose: Affine) -> vec2i {
    var place = home.position;
    if is_set(pose) {
        place = inside(params.space, apply_affine(pose, place));
    }
    return offset_in(params.space, position, place);
}

fn held(way: vec2i, homing: i32) -> Pull {
    return Pull(share_of(way, homing), homing == ONE);
}

// Returns the pull on an agent that has just moved by `moved`.
fn pull_on(body: Body, moved: vec2i) -> Pull {
    let gathering = &params.gathering;
    let home = homes[body.id];
    let to_home = way_to(body.position, home, gathering.pose);
    if gathering.morph.is_on == 0u {
        return held(to_home, gathering.homing);
    }
    let before = progress_at(gathering.morph, gathering.morph.before, home.delay);
    let now = progress_at(gathering.morph, gathering.morph.now, home.delay);
    if now == 0 {
        let former = homes[gathering.first_former + body.id];
        return held(way_to(body.position, former, gathering.former_pose), gathering.former_homing);
    }
    if before == ONE || gathering.homing == 0 {
        return held(to_home, gathering.homing);
    }
    if now == ONE {
        return Pull(to_home, gathering.homing == ONE);
    }
    // What a smoothstep has left at `p` is (1 - p)^2 (1 + 2p). This is the ratio of that, now to before.
    let ratio = (u32(ONE - now) << 15u) / u32(ONE - before);
    let keep = ((ratio * ratio) >> 15u) * u32(ONE + 2 * now) / u32(ONE + 2 * before);
    let kept = share_of(to_home, min(i32(keep), ONE));
    // Each agent bends from half of the arc to one and a half times it.
    let own_arc = (gathering.arc >> 1u) + mul_q15(gathering.arc, varied_share(gathering.variation, body.id, VARY_ARC));
    let bend = min(max(mul_q15(own_arc, eased(now) - eased(before)), -MAX_BEND), MAX_BEND);
    let aside = share_of(kept, bend);
    // The agent's own motion dies away as it arrives.
    let undone = share_of(bounded(moved), eased(now));
    return Pull(bounded(to_home - kept) - bounded(vec2i(-aside.y, aside.x)) - undone, false);
}
