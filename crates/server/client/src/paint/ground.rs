//! The soil, and the light that trails and food cast on it.

use glam::{IVec2, UVec2, Vec2};
use throng_protocol::{CHUNK_SIDE, UpdateHeader};

use super::colors::{COOL_SOIL, Color, FOOD, VOID, WARM_SOIL, to_rgba, trail_light};
use super::layer::Layer;
use super::{Moment, scatter};

const SIDE: usize = CHUNK_SIDE as usize;
/// The cells across the soil's larger and smaller patches.
const PATCH_CELLS: [u32; 2] = [37, 7];
/// The light that a wide and strong trail casts round it.
const TRAIL_HALO: Color = Color::new(120.0, 38.0, 30.0);
/// The share of food's colour that a pile casts round it.
const FOOD_HALO: f32 = 0.22;
/// How far apart the cells are that each round of a halo's blur mixes.
const HALO_SPACINGS: [usize; 2] = [2, 3];

/// The ground in view, which is made again only after a tick, or when other chunks come into view.
#[derive(Default)]
pub struct Ground {
    layer: Layer,
    /// The bare soil of each texel of the layer.
    soil: Vec<Color>,
    /// The chunks that the layer covers, as the camera gave them.
    chunks: [IVec2; 2],
    /// The update that the layer shows.
    header: Option<UpdateHeader>,
}

impl Ground {
    /// Returns a layer with a texel for each cell in view.
    pub(super) fn layer(&mut self, moment: &Moment) -> &Layer {
        let chunks = moment.camera.chunks_in_view();
        if chunks != self.chunks {
            self.cover(chunks, moment.facts.cells.into());
        }
        if self.header.replace(*moment.mirror.header()).as_ref() != Some(moment.mirror.header()) {
            self.light(moment);
        }
        &self.layer
    }

    /// Moves the layer to other chunks of a world of so many `cells`.
    fn cover(&mut self, chunks: [IVec2; 2], cells: UVec2) {
        let [first, end] = chunks.map(|chunk| chunk * SIDE as i32);
        self.chunks = chunks;
        self.header = None;
        self.layer =
            Layer { corner: first.as_vec2(), texel_cells: 1.0, size: (end - first).as_uvec2(), texels: Vec::new() };
        let all = (first.y..end.y).flat_map(|y| (first.x..end.x).map(move |x| IVec2::new(x, y).as_uvec2()));
        self.soil = all.map(|cell| if cell.cmplt(cells).all() { soil_at(cell) } else { VOID }).collect();
    }

    /// Makes the layer's texels from the soil and the mirror's chunks.
    fn light(&mut self, moment: &Moment) {
        let width = self.layer.size.x as usize;
        let mut trails = vec![0.0; self.soil.len()];
        let mut food = vec![0.0; self.soil.len()];
        let saturation = f32::from(moment.mirror.header().rule.saturation.max(1));
        let [first, end] = self.chunks;
        for (at, chunk) in moment.mirror.chunks() {
            let at = UVec2::from(at).as_ivec2();
            if at.cmplt(first).any() || at.cmpge(end).any() {
                continue;
            }
            let corner = (at - first).as_usizevec2() * SIDE;
            for (index, (&pheromone, &amount)) in chunk.pheromone.iter().zip(&chunk.food).enumerate() {
                let texel = (corner.y + index / SIDE) * width + corner.x + index % SIDE;
                // The root lets one ant's faint trail show.
                trails[texel] = (f32::from(pheromone) / saturation).sqrt();
                food[texel] = f32::from(amount > 0);
            }
        }

        let soft_trails = blurred(&trails, width, 1);
        let halo_of =
            |cells: Vec<f32>| HALO_SPACINGS.iter().fold(cells, |cells, &spacing| blurred(&cells, width, spacing));
        let trail_halo = halo_of(soft_trails.clone());
        let food_halo = halo_of(blurred(&food, width, 1));
        let texel = |index: usize| {
            let trail = trail_light(0.25 * trails[index] + 0.85 * soft_trails[index]);
            to_rgba(self.soil[index] + trail + TRAIL_HALO * trail_halo[index] + FOOD * FOOD_HALO * food_halo[index])
        };
        self.layer.texels = (0..self.soil.len()).map(texel).collect();
    }
}

/// Returns an image in rows of `width` after a 3x3 binomial blur, whose taps are `spacing` apart.
///
/// Light runs off one end of a row into the next. That is in the margin, out of sight.
fn blurred(image: &[f32], width: usize, spacing: usize) -> Vec<f32> {
    let along = |image: &[f32], step: usize| {
        let mut result = vec![0.0; image.len()];
        let taps = image.iter().zip(&image[step..]).zip(&image[2 * step..]);
        for (value, ((before, middle), after)) in result[step..].iter_mut().zip(taps) {
            *value = 0.25 * (before + after) + 0.5 * middle;
        }
        result
    };
    along(&along(image, spacing), spacing * width)
}

/// Returns smooth value noise from 0 to 1, whose features are about `period` cells across.
fn noise(cell: UVec2, period: u32) -> f32 {
    let lattice = cell / period;
    let within = (cell % period).as_vec2() / period as f32;
    let ease = within * within * (Vec2::splat(3.0) - 2.0 * within);
    let column = |x: u32| Vec2::new(scatter(x, lattice.y).x, scatter(x, lattice.y + 1).x);
    let across = column(lattice.x).lerp(column(lattice.x + 1), ease.x);
    across.x + (across.y - across.x) * ease.y
}

fn soil_at(cell: UVec2) -> Color {
    let [large, small] = PATCH_CELLS.map(|period| noise(cell, period));
    let grain = scatter(cell.x, cell.y).y;
    COOL_SOIL.lerp(WARM_SOIL, 0.65 * large + 0.35 * small) * (0.94 + 0.12 * grain)
}
