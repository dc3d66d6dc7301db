// A splat that is the outline of a mesh, seen from any side. Twin of src/raster/splat/silhouette.rs.

// import splat/lay

// Three vertices for each triangle of each frame, in Q15 along the splat's three axes.
@group(1) @binding(4) var<storage, read> mesh: array<vec4i>;

// In sixteenths of a pixel. The vertices go clockwise.
struct Triangle {
    a: vec2i,
    b: vec2i,
    c: vec2i,
    // The least and the greatest corner of a pixel that it can reach.
    low: vec2i,
    high: vec2i,
}

fn vertex_of(splat: Splat, place: vec4i) -> vec2i {
    let x = mul_q15(splat.ahead.x, place.x) + mul_q15(splat.side.x, place.y) + mul_q15(splat.below.x, place.z);
    let y = mul_q15(splat.ahead.y, place.x) + mul_q15(splat.side.y, place.y) + mul_q15(splat.below.y, place.z);
    let vertex = (vec2i(x, y) + (splat.centre & vec2i(255))) >> vec2u(4u);
    return min(max(vertex, vec2i(-FURTHEST_VERTEX)), vec2i(FURTHEST_VERTEX));
}

fn triangle_of(splat: Splat, index: u32) -> Triangle {
    let first = 3u * (splat.frame * TRIANGLES + index);
    let a = vertex_of(splat, mesh[first]);
    let b = vertex_of(splat, mesh[first + 1u]);
    let c = vertex_of(splat, mesh[first + 2u]);
    let turn = (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
    let low = select(min(min(a, b), c) - 15, vec2i(0x7fffffff), turn == 0);
    return Triangle(a, select(c, b, turn > 0), select(b, c, turn > 0), low, max(max(a, b), c));
}

// Returns, for four points, a number that is negative if the point is outside the edge from `start` to `end`.
fn sides_of(start: vec2i, end: vec2i, x: vec4i, y: vec4i) -> vec4i {
    return (end.x - start.x) * (y - start.y) - (end.y - start.y) * (x - start.x);
}

// Returns a bit for each of four samples, from `first`, of the pixel at `corner` that is inside a triangle.
fn four_inside(triangle: Triangle, corner: vec2i, first: i32) -> u32 {
    let samples = first + vec4i(0, 1, 2, 3);
    let x = corner.x + samples;
    let y = corner.y + ((5 * samples + 2) & vec4i(15));
    let sides = sides_of(triangle.a, triangle.b, x, y) | sides_of(triangle.b, triangle.c, x, y)
        | sides_of(triangle.c, triangle.a, x, y);
    let bits = vec4u(sides >= vec4i(0)) << vec4u(samples);
    return bits.x | bits.y | bits.z | bits.w;
}

fn draw_silhouette(splat: Splat, area: Area, slice: Slice) {
    var triangles: array<Triangle, TRIANGLES>;
    for (var index = 0u; index < TRIANGLES; index++) {
        triangles[index] = triangle_of(splat, index);
    }
    for (var y = area.first.y + slice.first; y < area.end.y; y += slice.step) {
        for (var x = area.first.x; x < area.end.x; x++) {
            let corner = (vec2i(x, y) - (splat.centre >> vec2u(8u))) * 16;
            var inside = 0u;
            for (var index = 0u; index < TRIANGLES; index++) {
                let triangle = triangles[index];
                if all(corner >= triangle.low) && all(corner <= triangle.high) {
                    inside |= four_inside(triangle, corner, 0) | four_inside(triangle, corner, 4);
                    inside |= four_inside(triangle, corner, 8) | four_inside(triangle, corner, 12);
                }
            }
            if inside != 0u {
                lay(vec2i(x, y), splat.light, vec4u(countOneBits(inside) << 11u));
            }
        }
    }
}
