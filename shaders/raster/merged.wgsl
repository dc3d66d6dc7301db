// Sums a workgroup's amounts in a hash table of pixels in workgroup memory, and adds each pixel to the canvas once.
//
// A workgroup draws a tile of a sorted flock, so most of its amounts meet there. One that finds no place goes
// straight to the canvas. Sums wrap and a carry has its own bit, so the result is that of `unmerged.wgsl`.

// import raster/canvas

const CHANNELS = 3u + u32(INK);
// As many as WebGPU's 16 kB of workgroup memory holds.
const PLACES = 4096u / (1u + CHANNELS);
// Places that a pixel tries.
const PROBES = 4u;
// Places from one row of pixels to the next. A patch of about this width has no collisions.
const ROW_PLACES = 83u;

// Each place's pixel plus one, or zero while it is free.
var<workgroup> tenants: array<atomic<u32>, PLACES>;
var<workgroup> merged_sums: array<atomic<u32>, PLACES * CHANNELS>;

fn merge_word(word: u32, amount: u32) {
    if atomicAdd(&merged_sums[word], amount) > ~amount {
        atomicOr(&merged_sums[word], 1u);
    }
}

fn lay(at: vec2u, amount: vec4u) {
    let pixel = at.y * params.brush.canvas_width + at.x;
    var place = (at.y * ROW_PLACES + at.x) % PLACES;
    var found = false;
    for (var probe = 0u; probe < PROBES && !found; probe++) {
        let attempt = atomicCompareExchangeWeak(&tenants[place], 0u, pixel + 1u);
        found = attempt.exchanged || attempt.old_value == pixel + 1u;
        // A step that depends on the row keeps the pixels that collided from doing so again.
        place = select((place + 331u + 2u * at.y) % PLACES, place, found);
    }
    if !found {
        add_to_pixel(pixel, amount);
        return;
    }
    merge_word(place, amount.x);
    merge_word(place + PLACES, amount.y);
    merge_word(place + 2u * PLACES, amount.z);
    if INK {
        merge_word(place + (CHANNELS - 1u) * PLACES, amount.w);
    }
}

// Every thread of the workgroup calls this before it draws...
fn begin_marks(local: u32) {
    for (var place = local; place < PLACES; place += GROUP_SIZE) {
        atomicStore(&tenants[place], 0u);
        for (var channel = 0u; channel < CHANNELS; channel++) {
            atomicStore(&merged_sums[place + channel * PLACES], 0u);
        }
    }
    workgroupBarrier();
}

// ...and this after.
fn end_marks(local: u32) {
    workgroupBarrier();
    for (var place = local; place < PLACES; place += GROUP_SIZE) {
        let tenant = atomicLoad(&tenants[place]);
        if tenant != 0u {
            add_to_pixel(tenant - 1u, vec4u(
                atomicLoad(&merged_sums[place]),
                atomicLoad(&merged_sums[place + PLACES]),
                atomicLoad(&merged_sums[place + 2u * PLACES]),
                select(0u, atomicLoad(&merged_sums[place + (CHANNELS - 1u) * PLACES]), INK),
            ));
        }
    }
}
