// Sums a workgroup's amounts in a hash table of pixels in workgroup memory, and adds each pixel to the canvas once.
//
// A workgroup draws a tile of a sorted flock, so most of its amounts meet in the table, which uses open addressing. An
// amount that finds no slot goes straight to the canvas. Sums wrap and a carry has its own bit, so the result is that
// of unmerged.wgsl.

// import raster/canvas

const CHANNELS = 3u + u32(INK);
// Slots in the table: as many as WebGPU's 16 kB of workgroup memory holds.
const MERGE_SLOTS = 4096u / (1u + CHANNELS);
// Slots that a pixel tries.
const PROBES = 4u;
// Slots from one row of pixels to the next. A patch of about this width has no collisions.
const MERGE_ROW_STRIDE = 83u;

// Each slot's key: its pixel's index plus one, or zero while it is free.
var<workgroup> merged_keys: array<atomic<u32>, MERGE_SLOTS>;
// Each slot's sum, one channel after another.
var<workgroup> merged_sums: array<atomic<u32>, MERGE_SLOTS * CHANNELS>;

// Adds `amount` to one word of the sums, and sets the word's lowest bit if it overflows.
fn merge_word(word: u32, amount: u32) {
    if atomicAdd(&merged_sums[word], amount) > ~amount {
        atomicOr(&merged_sums[word], 1u);
    }
}

// Adds `amount` to the pixel `at`, by way of the table if that has room.
fn lay(at: vec2u, amount: vec4u) {
    let pixel = at.y * params.brush.canvas_width + at.x;
    var slot = (at.y * MERGE_ROW_STRIDE + at.x) % MERGE_SLOTS;
    var found = false;
    for (var probe = 0u; probe < PROBES && !found; probe++) {
        let attempt = atomicCompareExchangeWeak(&merged_keys[slot], 0u, pixel + 1u);
        found = attempt.exchanged || attempt.old_value == pixel + 1u;
        // A step that depends on the row keeps the pixels that collided from doing so again.
        slot = select((slot + 331u + 2u * at.y) % MERGE_SLOTS, slot, found);
    }
    if !found {
        add_to_pixel(pixel, amount);
        return;
    }
    merge_word(slot, amount.x);
    merge_word(slot + MERGE_SLOTS, amount.y);
    merge_word(slot + 2u * MERGE_SLOTS, amount.z);
    if INK {
        merge_word(slot + (CHANNELS - 1u) * MERGE_SLOTS, amount.w);
    }
}

// Empties the table. Every thread of the workgroup must call this before it draws.
fn begin_marks(local: u32) {
    for (var slot = local; slot < MERGE_SLOTS; slot += GROUP_SIZE) {
        atomicStore(&merged_keys[slot], 0u);
        for (var channel = 0u; channel < CHANNELS; channel++) {
            atomicStore(&merged_sums[slot + channel * MERGE_SLOTS], 0u);
        }
    }
    workgroupBarrier();
}

// Adds the table to the canvas. Every thread of the workgroup must call this after it has drawn.
fn end_marks(local: u32) {
    workgroupBarrier();
    for (var slot = local; slot < MERGE_SLOTS; slot += GROUP_SIZE) {
        let key = atomicLoad(&merged_keys[slot]);
        if key != 0u {
            add_to_pixel(key - 1u, vec4u(
                atomicLoad(&merged_sums[slot]),
                atomicLoad(&merged_sums[slot + MERGE_SLOTS]),
                atomicLoad(&merged_sums[slot + 2u * MERGE_SLOTS]),
                select(0u, atomicLoad(&merged_sums[slot + (CHANNELS - 1u) * MERGE_SLOTS]), INK),
            ));
        }
    }
}
