//! Shading terrain: lit walls and sand, and water with light shafts and caustics. Twin of
//! `shaders/terrain/shading.wgsl`.
//!
//! The constants in the patterns and colours set the look, and have no physical meaning.

use std::ops::Range;

use glam::{DVec2, IVec2, UVec2, UVec3, UVec4};

use crate::gpu::uniform;
use crate::land::{EMPTY, SAND, WALL, material_of};
use crate::math::{Factor, ONE, sine};
use crate::raster::{Projection, linear};
use crate::scene::{TerrainSettings, WorldSettings};

uniform! {
    /// How to shade the terrain in one frame.
    struct Shading {
        /// The colour of walls, in linear light.
        wall: UVec4,
        /// The colour of sand, in linear light.
        sand: UVec4,
        /// The colour of water, in linear light.
        water: UVec4,
        /// The world's corner on the canvas, in subpixels.
        origin: IVec2,
        /// The world's size, in subpixels.
        span: UVec2,
        /// Scales subpixels to 256ths of a column.
        to_cell_x: Factor,
        /// Scales subpixels to 256ths of a row.
        to_cell_y: Factor,
        /// Scales subpixels to 4,096ths of the world's height.
        to_height: Factor,
        /// The number of columns and rows of cells.
        size: UVec2,
        /// A cell's height in 4,096ths of the world's height, in Q8.
        row_height: u32,
        /// The time shown, in 4,096ths of a second. It wraps.
        time: u32,
        /// The strength of the light shafts, in Q8.
        rays: u32,
        /// The strength of the caustics, in Q8.
        caustics: u32,
        /// 1 if walls are seen from above, and so have no lit top edge.
        overhead: u32,
        ..pad 3
    }
}

/// Returns `color` times a Q8 factor.
#[inline(always)]
fn times(color: UVec3, factor: u32) -> UVec3 {
    (color * factor) >> 8
}

/// Returns a Q8 share that is 1 at no distance, a half at `half`, and falls on toward 0.
#[inline(always)]
fn falloff(distance: u32, half: u32) -> u32 {
    (half << 8) / (half + distance)
}

/// Returns the cube of a Q8 share.
#[inline(always)]
fn cubed(share: u32) -> u32 {
    share.pow(3) >> 16
}

impl Shading {
    pub(crate) fn new(terrain: &TerrainSettings, world: &WorldSettings, projection: &Projection, seconds: f64) -> Self {
        let origin = projection.subpixel(DVec2::ZERO);
        let span = (world.size.xy * projection.subpixels_per_point()).max(DVec2::ONE);
        let [to_cell_x, to_cell_y] = (terrain.cells.as_dvec2() * 256.0 / span).to_array().map(Factor::new);
        Self {
            wall: linear(terrain.wall_color),
            sand: linear(terrain.sand_color),
            water: linear(terrain.water_color),
            origin,
            span: span.as_uvec2(),
            to_cell_x,
            to_cell_y,
            // A world over 1,024 times as wide as it is high has no room for patterns, and the true factor would
            // overflow across it.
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

    /// Returns the columns of cells that show on a canvas `width` pixels wide.
    pub(crate) fn columns(&self, width: u32) -> Range<u32> {
        let column = |pixel: u32| {
            let inside = ((pixel << 8) as i32 - self.origin.x).clamp(0, self.span.x as i32);
            (self.to_cell_x.scale(inside as u32) >> 8).min(self.size.x.saturating_sub(1))
        };
        column(0)..column(width) + 1
    }

    /// Returns a travelling sine wave in Q15, `at` a place in 4,096ths of the world's height.
    ///
    /// `across` and `down` are turns in sixteen world heights, and `rate` is turns in sixteen seconds. `bend` is an
    /// angle added to the phase.
    #[inline(always)]
    fn wave(&self, at: UVec2, [across, down, rate]: [i32; 3], bend: i32) -> i32 {
        let angle = (at.x as i32).wrapping_mul(across).wrapping_add((at.y as i32).wrapping_mul(down));
        sine(angle.wrapping_add((self.time as i32).wrapping_mul(rate)).wrapping_add(bend) as u32)
    }

    /// Returns the brightness of slanting shafts of light ("god rays"), from 0 to 256.
    #[inline(always)]
    fn light_shafts(&self, at: UVec2) -> u32 {
        let broad = self.wave(at, [37, 11, 1], 0) + self.wave(at, [83, 27, -1], 0);
        let narrow = (self.wave(at, [191, 55, 2], 0) >> 1) + (self.wave(at, [433, 133, -3], 0) >> 2);
        let level = ((broad + narrow + 45_000).max(0) >> 9) as u32;
        (level * level) >> 8
    }

    /// Returns the brightness of the caustics, a net of bright lines, from 0 to 256.
    #[inline(always)]
    fn caustics_at(&self, at: UVec2) -> u32 {
        // Two waves warp the domain of three more. The net is where the sum of those is near zero.
        let u = self.wave(at, [71, 310, 5], 0) >> 1;
        let v = self.wave(at, [-127, 230, -4], 0) >> 1;
        let sum =
            self.wave(at, [170, 90, 3], u) + self.wave(at, [-110, 420, 4], v) + self.wave(at, [-60, -380, 2], u - v);
        let near = ((ONE - (sum >> 1).abs()).max(0) >> 7) as u32;
        let square = (near * near) >> 8;
        (square * square) >> 8
    }

    /// Returns where a pixel's middle is on `axis`: in subpixels from the world's edge, and in 256ths of a cell.
    /// Returns `None` outside the world.
    #[inline(always)]
    pub(super) fn place(&self, pixel: u32, axis: usize) -> Option<(u32, u32)> {
        // A pixel before the world wraps to a large number, so one comparison tests both sides.
        let inside = ((pixel << 8) as i32 + 128 - self.origin[axis]) as u32;
        let to_cell = [self.to_cell_x, self.to_cell_y];
        (inside < self.span[axis]).then(|| (inside, to_cell[axis].scale(inside).min((self.size[axis] << 8) - 1)))
    }

    /// Returns a pixel's colour in linear light up to 65,535, or `None` where the background shows.
    ///
    /// `word` is its cell's word of relief. `inside` and `fine_y` are its [`place`](Self::place), in subpixels and in
    /// 256ths of a row.
    #[inline(always)]
    pub(super) fn ground(&self, word: u32, inside: UVec2, fine_y: u32) -> Option<UVec3> {
        let material = material_of(word as u8);
        let shade = (word >> 2) & 63;
        let run = (word >> 8) & 255;
        let depth = word >> 16;
        // How far the pixel is under the top of its material, and under water, in 4,096ths of the world's height.
        let [buried, sunk] =
            [run, depth].map(|cells| ((cells * 16 + ((fine_y >> 4) & 15)) * (self.row_height >> 4)) >> 8);

        // Seen from the side, a solid has a bright top edge and darkens below it.
        let solid = match material {
            WALL if self.overhead != 0 => times(self.wall.truncate(), 232 + shade * 3 / 4),
            WALL => {
                let light = if run == 0 { 400 } else { 190 + (falloff(buried, 40) >> 2) };
                times(self.wall.truncate(), light + (shade >> 2))
            }
            SAND => {
                let light = if run == 0 { 400 } else { 70 + ((falloff(buried, 150) * 220) >> 8) };
                times(times(self.sand.truncate(), 185 + shade + shade / 2), light)
            }
            _ => UVec3::ZERO,
        };
        if depth == 0 {
            return (material != EMPTY).then(|| solid.min(UVec3::splat(0xffff)));
        }

        // Daylight, in Q12, fades with depth. Water absorbs red first, and blue last.
        let daylight = (1500 << 12) / (1500 + sunk);
        let squared = (daylight * daylight) >> 12;
        let water = self.water.truncate();
        let tinted = water * UVec3::new((squared * squared) >> 12, (squared * daylight) >> 12, squared);

        let at = UVec2::new(self.to_height.scale(inside.x), self.to_height.scale(inside.y));
        let rays = if self.rays == 0 { 0 } else { self.light_shafts(at) * self.rays };
        let faded_rays = ((((rays >> 4) * squared) >> 12) * daylight) >> 12;
        let shaft = ((water + 9000) * faded_rays) >> 12u32;
        let caustics = if self.caustics == 0 { 0 } else { (self.caustics_at(at) * self.caustics) >> 8 };

        // Caustics show near the top of a solid, and near the surface of water.
        let color = if material == WALL || material == SAND {
            let light = 200 + ((caustics * cubed(falloff(buried, 220))) >> 6);
            let lit = times(solid, light).min(UVec3::splat(0x3ffff));
            let dimmed = times((lit * UVec3::new(squared + 1900, daylight + 900, daylight + 1000)) >> 12u32, 230);
            dimmed + (tinted >> 14u32) + (shaft >> 1u32)
        } else {
            // The surface is bright, and a bubble a little so.
            let foam = if depth == 1 { 14_000 } else { 2500 * u32::from(material == EMPTY) };
            let glint = times(water + 9000, (caustics * cubed(falloff(sunk, 220))) >> 8);
            (tinted >> 12u32) + shaft + foam + glint
        };
        Some(color.min(UVec3::splat(0xffff)))
    }
}
