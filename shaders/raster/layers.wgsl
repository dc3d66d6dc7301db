// What a canvas of layers does to the colour under it. Twin of `under_layers` in src/raster/layer.rs.
//
// Each word has the amount that is added to its channel in the low half, and the share that is hidden in the high.

// import raster/pixel

// Returns `under`, with a share of each channel hidden and an amount added. All three have 16 bits a channel.
fn covered(under: vec4u, hidden: vec4u, added: vec4u) -> vec4u {
    return min(added + ((under * (65536u - widened(hidden)) + (1u << 15u)) >> vec4u(16u)), vec4u(0xffffu));
}

// Returns a `color` of 16-bit linear light with one pixel of a canvas of `layers` over it.
fn under_layers(color: vec4u, layers: vec4u) -> vec4u {
    return covered(color, layers >> vec4u(16u), layers & vec4u(0xffffu));
}
