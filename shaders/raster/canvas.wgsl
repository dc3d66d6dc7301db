// Saturating atomic adds to a canvas, from many threads at once.
//
// WGSL's atomic add wraps, so a word's lowest bit flags that it has overflowed. Only even amounts are added, so no
// later add disturbs that bit.

// Four words a pixel: red, green, blue and coverage.
@group(1) @binding(0) var<storage, read_write> canvas: array<atomic<u32>>;

// Adds `amount` to the pixel at index `pixel`. A channel of `amount` that is odd has overflowed already.
//
// The adds go out together and are tested after, so that a thread waits for memory once.
fn add_to_pixel(pixel: u32, amount: vec4u) {
    let word = 4u * pixel;
    let even = amount & vec4u(0xfffffffeu);
    var before = vec4u(0u);
    if even.x != 0u {
        before.x = atomicAdd(&canvas[word], even.x);
    }
    if even.y != 0u {
        before.y = atomicAdd(&canvas[word + 1u], even.y);
    }
    if even.z != 0u {
        before.z = atomicAdd(&canvas[word + 2u], even.z);
    }
    if INK && even.w != 0u {
        before.w = atomicAdd(&canvas[word + 3u], even.w);
    }
    let carries = vec4u(before > ~even) | (amount & vec4u(1u));
    if (carries.x | carries.y | carries.z | carries.w) != 0u {
        atomicOr(&canvas[word], carries.x);
        atomicOr(&canvas[word + 1u], carries.y);
        atomicOr(&canvas[word + 2u], carries.z);
        atomicOr(&canvas[word + 3u], carries.w);
    }
}
