//! What terrain looks like. Twin of `shaders/terrain/shading.wgsl`.

use std::ops::Range;

use glam::{IVec2, UVec2, UVec3, UVec4};

use crate::gpu::uniform;
use crate::land::{EMPTY, SAND, WALL, material_of};
use crate::math::{Factor, ONE, sine};
use crate::raster::{Projection, linear};
use crate::scene::{TerrainSettings, WorldSettings};

uniform! {
    struct Shading {
        wall: UVec4,
        sand: UVec4,
        water: UVec4,
        /// The world's corner and size, in subpixels.
        origin: IVec2,
        span: UVec2,
        /// From subpixels to 256ths of a cell.
        to_cell_x: Factor,
        to_cell_y: Factor,
        /// From subpixels to 4,096ths of the world's height.
        to_height: Factor,
        size: UVec2,
        /// From cells to 4,096ths of the world's height, in Q8.
        row_height: u32,
        /// In 4,096ths of a second.
        time: u32,
        /// Q8.
        rays: u32,
        caustics: u32,
        overhead: u32,
        ..pad 3
    }
}

/// `color` times a Q8 factor.
#[inline(always)]
fn times(color: UVec3, factor: u32) -> UVec3 {
    (color * factor) >> 8
}

/// 1 at no distance, a half at `half`, and on toward 0, in Q8.
#[inline(always)]
fn falling(distance: u32, half: u32) -> u32 {
    (half << 8) / (half + distance)
}

impl Shading {
    pub(crate) fn new(terrain: &TerrainSettings, world: &WorldSettings, projection: &Projection, seconds: f64) -> Self {
        let (origin, span) = (
            projection.subpixel(glam::DVec2::ZERO),
            (world.size * projection.subpixels_per_point()).max(glam::DVec2::ONE),
        );
        let [to_cell_x, to_cell_y] = (terrain.cells.as_dvec2() * 256.0 / span).to_array().map(Factor::new);
        Self {
            wall: linear(terrain.wall_color),
            sand: linear(terrain.sand_color),
            water: linear(terrain.water_color),
            origin,
            span: span.as_uvec2(),
            to_cell_x,
            to_cell_y,
            // So thin a world has no room for patterns, and a larger factor would overflow across it.
            to_height: Factor::new(4096.0 / span.y.max(span.x / 1024.0)),
            size: terrain.cells,
            row_height: (4096 << 8) / terrain.cells.y,
            time: (seconds * 4096.0) as u64 as u32,
            rays: (terrain.rays * 256.0).round() as u32,
            caustics: (terrain.caustics * 256.0).round() as u32,
            overhead: terrain.overhead.into(),
            _pad: [0; 3],
        }
    }

    /// The columns of cells that a canvas so many pixels wide shows.
    pub(crate) fn columns(&self, width: u32) -> Range<u32> {
        let column = |pixel: u32| {
            let inside = ((pixel << 8) as i32 - self.origin.x).clamp(0, self.span.x as i32);
            (self.to_cell_x.scale(inside as u32) >> 8).min(self.size.x.saturating_sub(1))
        };
        column(0)..column(width) + 1
    }

    /// A sine over the picture: `across` and `down` are turns in sixteen world heights, `rate` in sixteen seconds.
    #[inline(always)]
    fn wave(&self, at: UVec2, [across, down, rate]: [i32; 3], bend: i32) -> i32 {
        let angle = (at.x as i32).wrapping_mul(across).wrapping_add((at.y as i32).wrapping_mul(down));
        sine(angle.wrapping_add((self.time as i32).wrapping_mul(rate)).wrapping_add(bend) as u32)
    }

    /// Slanting shafts, from 0 to 256.
    #[inline(always)]
    fn shafts(&self, at: UVec2) -> u32 {
        let sum = self.wave(at, [37, 11, 1], 0)
            + self.wave(at, [83, 27, -1], 0)
            + (self.wave(at, [191, 55, 2], 0) >> 1)
            + (self.wave(at, [433, 133, -3], 0) >> 2);
        let level = ((sum + 45_000).max(0) >> 9) as u32;
        (level * level) >> 8
    }

    /// A net of bright threads, from 0 to 256.
    #[inline(always)]
    fn threads(&self, at: UVec2) -> u32 {
        let thread = |value: i32| {
            let near = ((ONE - value.abs()).max(0) >> 7) as u32;
            (((near * near) >> 8) * ((near * near) >> 8)) >> 8
        };
        let (u, v) = (self.wave(at, [71, 310, 5], 0) >> 1, self.wave(at, [-127, 230, -4], 0) >> 1);
        let (a, b, c) =
            (self.wave(at, [170, 90, 3], u), self.wave(at, [-110, 420, 4], v), self.wave(at, [-60, -380, 2], u - v));
        thread((a + b + c) >> 1)
    }

    /// Where a pixel is on `axis`: in subpixels from the world's edge, and in 256ths of a cell. `None` outside the world.
    #[inline(always)]
    pub(super) fn place(&self, pixel: u32, axis: usize) -> Option<(u32, u32)> {
        let (inside, to_cell) =
            (((pixel << 8) as i32 + 128 - self.origin[axis]) as u32, [self.to_cell_x, self.to_cell_y]);
        (inside < self.span[axis]).then(|| (inside, to_cell[axis].scale(inside).min((self.size[axis] << 8) - 1)))
    }

    /// The colour of a cell with this word of relief, at a [`place`](Self::place), in linear light up to 65,535; `None`
    /// where the background shows.
    #[inline(always)]
    pub(super) fn ground(&self, word: u32, inside: UVec2, fine_y: u32) -> Option<UVec3> {
        let (material, shade, run, depth) = (material_of(word as u8), word >> 2 & 63, word >> 8 & 255, word >> 16);
        // Both in 4,096ths of the world's height.
        let [buried, sunk] =
            [run, depth].map(|cells| ((cells * 16 + (fine_y >> 4 & 15)) * (self.row_height >> 4)) >> 8);
        let solid = match material {
            WALL if self.overhead != 0 => times(self.wall.truncate(), 232 + shade * 3 / 4),
            WALL => times(
                self.wall.truncate(),
                if run == 0 { 400 } else { 190 + (falling(buried, 40) >> 2) } + (shade >> 2),
            ),
            SAND => times(
                times(self.sand.truncate(), 185 + shade + shade / 2),
                if run == 0 { 400 } else { 70 + ((falling(buried, 150) * 220) >> 8) },
            ),
            _ => UVec3::ZERO,
        };
        if depth == 0 {
            return (material != EMPTY).then(|| solid.min(UVec3::splat(0xffff)));
        }
        let (at, daylight) =
            (UVec2::new(self.to_height.scale(inside.x), self.to_height.scale(inside.y)), (1500 << 12) / (1500 + sunk));
        let (water, rays) = (self.water.truncate(), if self.rays == 0 { 0 } else { self.shafts(at) * self.rays });
        // Red dies first, and blue last.
        let [once, twice] = [daylight, (daylight * daylight) >> 12];
        let tint = UVec3::new((twice * twice) >> 12, (twice * once) >> 12, twice);
        let shaft = ((water + 9000) * (((((rays >> 4) * twice) >> 12) * once) >> 12)) >> 12u32;
        let (tinted, net) =
            (water * tint, if self.caustics == 0 { 0 } else { (self.threads(at) * self.caustics) >> 8 });
        let color = if material == WALL || material == SAND {
            let lit = times(solid, 200 + ((net * (falling(buried, 220).pow(3) >> 16)) >> 6)).min(UVec3::splat(0x3ffff));
            let dimmed = times((lit * UVec3::new(twice + 1900, once + 900, once + 1000)) >> 12u32, 230);
            dimmed + (tinted >> 14u32) + (shaft >> 1u32)
        } else {
            let foam = if depth == 1 { 14_000 } else { 2500 * u32::from(material == EMPTY) };
            (tinted >> 12u32) + shaft + foam + times(water + 9000, (net * (falling(sunk, 220).pow(3) >> 16)) >> 8)
        };
        Some(color.min(UVec3::splat(0xffff)))
    }
}
