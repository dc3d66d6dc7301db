// Adds each pixel of a sprite to the canvas. Twin of `add_sprite` in src/raster/sprite.rs.

fn visit(footprint: Footprint, at: vec2i, place: vec2u) {
    let color = scaled_color(footprint.color, params.brush.full_gain);
    plot_channels(at, color, (sample_sprite(footprint, place) + 1u) >> vec4u(1u));
}
