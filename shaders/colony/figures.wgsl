// Shapes the figures that follow the simulation, with a thread for each piece of each figure. A *piece* becomes one
// slab. Twin of `Figures::pen` and `Pen` in src/colony/figures.rs.
//
// The colony's own file defines `piece_of(figure, index)`, which returns NO_PIECE if that piece does not show.

// import shared/double

@group(1) @binding(4) var<storage, read_write> slabs: array<Slab>;

// A figure's own coordinates: x is ahead, and y is to the right.
struct Pen {
    // The figure's position, in cells.
    at: Double2,
    // The angle of the figure's x axis, in 65,536ths of a turn.
    heading: u32,
    // The pen's unit of length, in cells.
    size: Double,
    // The colour, in linear light.
    color: vec4u,
}

// A rounded box in a pen's coordinates.
struct Piece {
    pen: Pen,
    centre: Double2,
    size: Double2,
    // The radius of the corners.
    rounding: Double,
    // The width of the outline; 0 fills the box.
    stroke: Double,
    // What the pen's colour is multiplied by.
    gain: Double,
}

// A piece that is not drawn: its gain is 0.
const NO_PIECE = Piece();
// A slab that lies off every canvas.
const NO_SLAB = Slab(vec4u(0u), vec2i(-(1i << 20u)), vec2i(ONE, 0), vec2i(0), 0, 0);

// Returns a ring on the pen's x axis, or a disc if `stroke` is 0.
fn ring(pen: Pen, ahead: Double, radius: Double, stroke: Double, gain: Double) -> Piece {
    return Piece(pen, Double2(ahead, DOUBLE_ZERO), both(times_power_of_two(radius, 1)), radius, stroke, gain);
}

// Returns a line with round ends, between two points on the pen's x axis.
fn ray(pen: Pen, start: Double, end: Double, width: Double, gain: Double) -> Piece {
    let middle = times_power_of_two(plus(start, end), -1);
    let whole_length = plus(absolute(minus(end, start)), width);
    return Piece(pen, Double2(middle, DOUBLE_ZERO), Double2(whole_length, width), width, DOUBLE_ZERO, gain);
}

// Converts a position in cells to subpixels of the canvas.
fn subpixel(at: Double2) -> vec2i {
    let point = times2(at, params.cell_size);
    let pixel = plus2(params.origin_pixel, times2(point, params.pixels_per_point));
    return rounded2(times_power_of_two2(pixel, SUBPIXEL_BITS)) - params.canvas_corner;
}

// Returns `offset` turned by a Q15 unit vector.
fn turned(offset: Double2, facing: vec2i) -> Double2 {
    let axis = times_power_of_two2(from_vec2i(facing), -15);
    let along = times2(axis, both(offset.xy));
    let across = times2(axis, both(offset.zw));
    return Double2(minus(along.xy, across.zw), plus(along.zw, across.xy));
}

// Returns whether all within `reach` of `centre` is off the canvas. Both are in subpixels.
fn is_off_canvas(centre: Double2, reach: Double) -> bool {
    let canvas_size = from_vec2i(params.canvas_size);
    let low = minus2(centre, both(reach));
    let high = plus2(centre, both(reach));
    let is_before = is_less(lesser(high.xy, high.zw), DOUBLE_ZERO);
    return is_before || is_less(canvas_size.xy, low.xy) || is_less(canvas_size.zw, low.zw);
}

// Returns the slab that shows a piece on the canvas.
fn slab_from(piece: Piece) -> Slab {
    let max_length = from_i32(MAX_SLAB_LENGTH);
    let pen_unit = times_power_of_two(times(piece.pen.size, params.cell_pixels), SUBPIXEL_BITS);
    let facing = direction(piece.pen.heading);
    let unlimited = times_power_of_two2(times2(piece.size, both(pen_unit)), -1);
    let half_size = Double2(lesser(unlimited.xy, max_length), lesser(unlimited.zw, max_length));
    let offset = rounded2(turned(times2(piece.centre, both(pen_unit)), facing));
    let centre = plus2(from_vec2i(subpixel(piece.pen.at)), from_vec2i(offset));
    let two_pixels = times_power_of_two(DOUBLE_ONE, SUBPIXEL_BITS + 1);
    if is_off_canvas(centre, plus(plus(half_size.xy, half_size.zw), two_pixels)) {
        return NO_SLAB;
    }

    // Nothing is drawn narrower than a pixel; it is dimmed instead.
    let half_pixel = times_power_of_two(DOUBLE_HALF, SUBPIXEL_BITS);
    let drawn_half = Double2(greater(half_size.xy, half_pixel), greater(half_size.zw, half_pixel));
    let gain = times(piece.gain, times(over(half_size.xy, drawn_half.xy), over(half_size.zw, drawn_half.zw)));
    var color = vec4u(0u);
    for (var channel = 0; channel < 3; channel++) {
        color[channel] = whole_size(times(from_u32(piece.pen.color[channel]), gain));
    }
    let stroke = lesser(times(piece.stroke, pen_unit), max_length);
    let radius = lesser(times(piece.rounding, pen_unit), lesser(drawn_half.xy, drawn_half.zw));
    let inner = minus2(drawn_half, both(radius));
    let extent = vec2i(truncated(inner.xy), truncated(inner.zw));
    return Slab(color, rounded2(centre), facing, extent, truncated(radius), rounded_up(stroke));
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let item = item_of(thread);
    if item >= launch.end {
        return;
    }
    let piece = piece_of(item / params.pieces, item % params.pieces);
    slabs[item] = NO_SLAB;
    if !wide_is_zero(piece.gain) {
        slabs[item] = slab_from(piece);
    }
}
