// Notes which cells are solid, for routes, and whether that has changed.

// import land/cells

@group(1) @binding(0) var cells: texture_2d<u32>;
@group(1) @binding(1) var<storage, read_write> solids: array<u32>;
@group(1) @binding(2) var<storage, read_write> changed: atomic<u32>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index >= launch.end {
        return;
    }
    let solid = u32(is_solid(textureLoad(cells, vec2u(index % params.size.x, index / params.size.x), 0).x));
    if solid != solids[index] {
        solids[index] = solid;
        atomicStore(&changed, 1u);
    }
}
