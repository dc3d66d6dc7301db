// Adds each amount straight to the canvas. A pass includes either this file or merged.wgsl, which has the same
// functions.

// import raster/canvas

// Adds `amount` to the pixel `at`.
fn lay(at: vec2u, amount: vec4u) {
    add_to_pixel(at.y * params.brush.canvas_width + at.x, amount);
}

fn begin_marks(local: u32) {}

fn end_marks(local: u32) {}
