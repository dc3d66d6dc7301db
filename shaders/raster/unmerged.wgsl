// Lays each amount straight on the canvas. `merged.wgsl` is the other way.

// import raster/canvas

fn lay(at: vec2u, amount: vec4u) {
    add_to_pixel(at.y * params.brush.canvas_width + at.x, amount);
}

fn begin_marks(local: u32) {}

fn end_marks(local: u32) {}
