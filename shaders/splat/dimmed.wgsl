// Taking a share of a splat's light. Twin of `dimmed` in src/raster/splat/mod.rs.

// Returns a Q15 `share` of `light`, rounded, channel by channel.
fn share_by_channel(light: vec4u, share: vec4u) -> vec4u {
    return (light >> vec4u(15u)) * share + (((light & vec4u(0x7fffu)) * share + (1u << 14u)) >> vec4u(15u));
}

fn dimmed(light: vec4u, share: i32) -> vec4u {
    return share_by_channel(light, vec4u(u32(share)));
}
