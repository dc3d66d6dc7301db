// Shading terrain with `params.shading`: lit walls and sand, and water with light shafts and caustics. Twin of
// src/systems/terrain/shading.rs.

// import land/cells

// Each cell's word of relief, as relief.wgsl writes it.
@group(1) @binding(5) var<storage, read> relief: array<u32>;

// Returns `color` times a Q8 factor.
fn times(color: vec3u, factor: u32) -> vec3u {
    return (color * factor) >> vec3u(8u);
}

// Returns a Q8 share that is 1 at no distance, a half at `halfway`, and falls on toward 0.
fn falloff(far: u32, halfway: u32) -> u32 {
    return (halfway << 8u) / (halfway + far);
}

// Returns the cube of a Q8 share.
fn cubed(share: u32) -> u32 {
    return (share * share * share) >> 16u;
}

// Returns a travelling sine wave in Q15, `at` a place in 4,096ths of the world's height. `turns` is those across and
// down in sixteen world heights, and those in sixteen seconds. `bend` is an angle added to the phase.
fn wave(at: vec2u, turns: vec3i, bend: i32) -> i32 {
    let by = vec3u(turns);
    return sine(at.x * by.x + at.y * by.y + params.shading.time * by.z + u32(bend));
}

// Returns the brightness of slanting shafts of light ("god rays"), from 0 to 256.
fn light_shafts(at: vec2u) -> u32 {
    let broad = wave(at, vec3i(37, 11, 1), 0) + wave(at, vec3i(83, 27, -1), 0);
    let narrow = (wave(at, vec3i(191, 55, 2), 0) >> 1u) + (wave(at, vec3i(433, 133, -3), 0) >> 2u);
    let level = u32(max(broad + narrow + 45000, 0) >> 9u);
    return (level * level) >> 8u;
}

// Returns the brightness of the caustics, a net of bright lines, from 0 to 256.
fn caustics_at(at: vec2u) -> u32 {
    // Two waves warp the domain of three more. The net is where the sum of those is near zero.
    let u = wave(at, vec3i(71, 310, 5), 0) >> 1u;
    let v = wave(at, vec3i(-127, 230, -4), 0) >> 1u;
    let sum = wave(at, vec3i(170, 90, 3), u) + wave(at, vec3i(-110, 420, 4), v) + wave(at, vec3i(-60, -380, 2), u - v);
    let near = u32(max(ONE - abs(sum >> 1u), 0) >> 7u);
    let square = (near * near) >> 8u;
    return (square * square) >> 8u;
}

fn opaque(color: vec3u) -> vec4u {
    return vec4u(min(color, vec3u(0xffffu)), 0xffffu);
}

// Returns the terrain's colour at a pixel of the canvas, in 16-bit linear light, or `background` where that shows.
fn ground(pixel: vec2u, background: vec4u) -> vec4u {
    let look = &params.shading;
    let inside = vec2u(vec2i(pixel) * 256 + 128 - look.origin);
    if any(inside >= look.span) {
        return background;
    }
    let fine = min(vec2u(scale(look.to_cell_x, inside.x), scale(look.to_cell_y, inside.y)), look.size * 256u - 1u);
    let word = relief[(fine.y >> 8u) * look.size.x + (fine.x >> 8u)];
    let material = material_of(word);
    let shade = (word >> 2u) & 63u;
    let run = (word >> 8u) & 255u;
    let depth = word >> 16u;
    // How far the pixel is under the top of its material, and under water, in 4,096ths of the world's height.
    let buried = ((run * 16u + ((fine.y >> 4u) & 15u)) * (look.row_height >> 4u)) >> 8u;
    let sunk = ((depth * 16u + ((fine.y >> 4u) & 15u)) * (look.row_height >> 4u)) >> 8u;
    // Seen from the side, a solid has a bright top edge and darkens below it.
    var solid = times(look.wall.xyz, select(190u + (falloff(buried, 40u) >> 2u), 400u, run == 0u) + (shade >> 2u));
    if look.overhead != 0u {
        solid = times(look.wall.xyz, 232u + shade * 3u / 4u);
    }
    if material == SAND {
        let light = select(70u + ((falloff(buried, 150u) * 220u) >> 8u), 400u, run == 0u);
        solid = times(times(look.sand.xyz, 185u + shade + shade / 2u), light);
    }
    if depth == 0u {
        return select(opaque(solid), background, material == EMPTY);
    }
    let at = vec2u(scale(look.to_height, inside.x), scale(look.to_height, inside.y));
    // Daylight, in Q12, fades with depth. Water absorbs red first, and blue last.
    let daylight = (1500u << 12u) / (1500u + sunk);
    let squared = (daylight * daylight) >> 12u;
    let water = look.water.xyz;
    let tinted = water * vec3u((squared * squared) >> 12u, (squared * daylight) >> 12u, squared);
    let rays = light_shafts(at) * look.rays;
    let faded_rays = ((((rays >> 4u) * squared) >> 12u) * daylight) >> 12u;
    let shaft = ((water + 9000u) * faded_rays) >> vec3u(12u);
    let caustics = (caustics_at(at) * look.caustics) >> 8u;
    // Caustics show near the top of a solid, and near the surface of water.
    if is_solid(word) {
        let lit = min(times(solid, 200u + ((caustics * cubed(falloff(buried, 220u))) >> 6u)), vec3u(0x3ffffu));
        let dimmed = times((lit * vec3u(squared + 1900u, daylight + 900u, daylight + 1000u)) >> vec3u(12u), 230u);
        return opaque(dimmed + (tinted >> vec3u(14u)) + (shaft >> vec3u(1u)));
    }
    // The surface is bright, and a bubble a little so.
    let foam = select(select(0u, 2500u, material == EMPTY), 14000u, depth == 1u);
    let glint = times(water + 9000u, (caustics * cubed(falloff(sunk, 220u))) >> 8u);
    return opaque((tinted >> vec3u(12u)) + shaft + foam + glint);
}
