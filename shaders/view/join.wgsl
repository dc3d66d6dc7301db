// Adds the frame of a loop's start to that of its end. Twin of src/view/handover.rs.

// import raster/pixel

@group(1) @binding(0) var<storage, read_write> canvas: array<vec4u>;
@group(1) @binding(1) var<storage, read> other: array<vec4u>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index >= launch.end {
        return;
    }
    if INK {
        canvas[index] = (other[index] + fitted_ink(canvas[index], FULL_DRY - other[index].w)) & vec4u(0xfffffffeu);
    } else {
        // A saturating add.
        let own = saturated(canvas[index]);
        canvas[index] = own + min(saturated(other[index]), ~own);
    }
}
