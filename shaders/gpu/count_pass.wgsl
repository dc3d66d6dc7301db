// Adds one to a counter at the end of every compute pass, so that the host can tell whether the device has run them
// all.

@group(1) @binding(0) var<storage, read_write> passes: u32;

@compute @workgroup_size(1)
fn main() {
    passes += 1u;
}
