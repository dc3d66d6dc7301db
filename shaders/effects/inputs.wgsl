// Reading the masks, fields and scents that a user's rule names. src/systems/flock/effects/rule_inputs.rs writes a
// function for each, which calls one of these.
//
// An input has INPUT_ROWS vectors of `params.inputs`:
// 0. the columns of the matrix from the world to its texels or its lattice, as the bits of floats;
// 1. the offset of that map, and the unit vector that a field is turned by, likewise;
// 2. the two keys of a field's noise;
// 3. the noise's cells and its density, two to a word; its blend; and what the field goes along.

// import land/flow

// Coordinates are clamped to this, so that they fit an `i32`.
const FURTHEST_INPUT = 1e9;

// Returns where a point of the world is in an input: in texels with TEXEL_BITS of fraction, or in Q15 lattice cells.
fn input_place(slot: u32, point: vec2f) -> vec2f {
    let columns = bitcast<vec4f>(params.inputs[INPUT_ROWS * slot]);
    let shift = bitcast<vec4f>(params.inputs[INPUT_ROWS * slot + 1u]).xy;
    let place = finite(vec4f(columns.xy * point.x + columns.zw * point.y + shift, 0.0, 0.0)).xy;
    return clamp(place, vec2f(-FURTHEST_INPUT), vec2f(FURTHEST_INPUT));
}

// Returns the word of an input that lies under `point`, or 0 outside it.
fn input_word(texels: texture_2d<u32>, slot: u32, point: vec2f) -> u32 {
    let at = vec2i(floor(input_place(slot, point)));
    if !is_on_grid(at, textureDimensions(texels)) {
        return 0u;
    }
    return textureLoad(texels, at >> vec2u(TEXEL_BITS), 0).x;
}

fn read_mask_input(texels: texture_2d<u32>, slot: u32, point: vec2f) -> f32 {
    return f32(input_word(texels, slot, point)) / 255.0;
}

fn read_color_input(texels: texture_2d<u32>, slot: u32, point: vec2f) -> vec4f {
    return unpack4x8unorm(input_word(texels, slot, point));
}

fn read_scent_input(texels: texture_2d<u32>, slot: u32, point: vec2f) -> f32 {
    let wrapped = point - params.world * floor(point / params.world);
    return f32(input_word(texels, slot, select(point, wrapped, params.grid.wraps != 0u))) / f32(FULL_SCENT);
}

fn read_field_input(texels: texture_2d<u32>, slot: u32, point: vec2f) -> vec2f {
    let keys = params.inputs[INPUT_ROWS * slot + 2u];
    let words = params.inputs[INPUT_ROWS * slot + 3u];
    let place = input_place(slot, point);
    var way = vec2i(0);
    if words.w == ALONG_NOISE {
        let cells = vec2i(vec2u(words.x & 0xffffu, words.x >> 16u));
        let lattice = Noise(cells, vec2i(vec2u(words.y & 0xffffu, words.y >> 16u)), keys.xy, keys.zw, i32(words.z));
        let period = vec2f(cells * ONE);
        let wrapped = vec2i(place - period * floor(place / period));
        way = unit(curl(lattice, min(max(wrapped, vec2i(0)), cells * ONE - 1)));
    } else if is_on_grid(vec2i(floor(place)), textureDimensions(texels)) {
        way = flow_in_picture(texels, textureDimensions(texels), vec2i(place), words.w);
    }
    let turn = bitcast<vec4f>(params.inputs[INPUT_ROWS * slot + 1u]).zw;
    let found = vec2f(way) / f32(ONE);
    return found.x * turn + found.y * vec2f(-turn.y, turn.x);
}
