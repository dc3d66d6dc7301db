// Adds a grid of amounts to a canvas as light, with a thread for each pixel. Twin of src/raster/glow.rs.

// import land/affine

@group(1) @binding(0) var<storage, read> amounts: array<u32>;
@group(1) @binding(1) var<storage, read_write> canvas: array<vec4u>;

// Returns a cell's amount, in 1,024ths of the amount that shows the middle of the palette.
fn amount_at(x: u32, y: u32) -> u32 {
    return scale(params.to_level, min(amounts[y * params.cells.x + x], params.ceiling));
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    let pixel = vec2u(index % params.canvas_width, index / params.canvas_width);
    var upright = vec2i(pixel) * 256 + 128;
    if is_set(params.to_upright) {
        upright = apply_affine(params.to_upright, upright);
    }
    // A pixel before the grid wraps to a large number, so one comparison tests both sides.
    let inside = vec2u(upright - params.origin);
    if index >= launch.end || any(inside >= params.span) {
        return;
    }
    // In 256ths of a cell. Blending is between the cells' middles, and a crisp grid drops the fraction.
    let in_cells = vec2u(scale(params.to_cell_x, inside.x), scale(params.to_cell_y, inside.y));
    let centred = select(in_cells & vec2u(0xffffff00u), max(in_cells, vec2u(128u)) - 128u, params.crisp == 0u);
    let fine = min(centred, (params.cells - 1u) * 256u);
    // Bilinear interpolation of the four nearest cells.
    let low = fine >> vec2u(8u);
    let high = min(low + 1u, params.cells - 1u);
    let part = fine & vec2u(255u);
    let upper = (amount_at(low.x, low.y) * (256u - part.x) + amount_at(high.x, low.y) * part.x) >> 8u;
    let lower = (amount_at(low.x, high.y) * (256u - part.x) + amount_at(high.x, high.y) * part.x) >> 8u;
    let amount = (upper * (256u - part.y) + lower * part.y) >> 8u;
    // `amount / (amount + level)`, in 256ths of a step between the 32 shades.
    let shade = amount * (256u * 31u) / (amount + 1024u);
    let mixed = params.shades[shade >> 8u] * (256u - (shade & 255u))
        + params.shades[(shade >> 8u) + 1u] * (shade & 255u);
    let light = (mixed >> vec4u(8u)) & vec4u(0xfffffffeu);
    // A saturating add.
    canvas[index] = light + min(canvas[index], ~light);
}
