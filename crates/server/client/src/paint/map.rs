//! The overview, drawn as a map: a haze where there are ants and trails, with dots for their density and for nests.

use glam::{UVec2, Vec2};
use throng_protocol::{CHUNK_SIDE, Overview, Texel};

use super::colors::{COOL_SOIL, Color, FOOD, VOID, WHITE, nest_color, to_rgba, trail_light};
use super::layer::Layer;
use super::picture::Picture;
use super::{Projection, scatter};

/// The light of the densest ants, and of the most food.
const ANT_HAZE: Color = Color::new(34.0, 60.0, 104.0);
const FOOD_HAZE: Color = Color::new(7.0, 20.0, 7.0);
const ANT_DOT: Color = Color::new(160.0, 196.0, 240.0);
/// The level of pheromone below which a trail does not show.
const FAINTEST_TRAIL: f32 = 0.4;
/// The layer's texels along the side of one of the overview's. They are interpolated cubically, which hides the grid.
const DETAIL: u32 = 4;
/// The square CSS pixels for each dot, where ants are densest.
const AREA_PER_DOT: f32 = 45.0;

pub struct Map {
    overview: Overview,
    haze: Layer,
}

fn share_of(level: u8) -> f32 {
    (f32::from(level) / f32::from(Texel::MAX_LEVEL)).min(1.0)
}

fn haze_of(texel: &Texel) -> Color {
    let trail = ((share_of(texel.pheromone) - FAINTEST_TRAIL) / (1.0 - FAINTEST_TRAIL)).max(0.0);
    let soil = COOL_SOIL * 1.2 + FOOD_HAZE * share_of(texel.food).powi(2);
    soil + ANT_HAZE * share_of(texel.ants).powi(2) + 0.62 * trail_light(0.8 * trail * trail)
}

/// Returns `colors` at [`DETAIL`] times the resolution, by a cubic B-spline.
fn magnify(colors: &[Color]) -> Vec<Color> {
    let sample = |index: usize| {
        let position = (index as f32 + 0.5) / DETAIL as f32 - 0.5;
        let after = position - position.floor();
        let outer = |distance: f32| distance.powi(3) / 6.0;
        let inner = |distance: f32| 2.0 / 3.0 - distance * distance * (1.0 - distance / 2.0);
        let weights = [outer(1.0 - after), inner(after), inner(1.0 - after), outer(after)];
        let color_at = |offset: f32| colors[((position.floor() + offset) as usize).min(colors.len() - 1)];
        weights.into_iter().zip([-1.0, 0.0, 1.0, 2.0]).map(|(weight, offset)| weight * color_at(offset)).sum()
    };
    (0..colors.len() * DETAIL as usize).map(sample).collect()
}

impl Map {
    pub fn new(overview: Overview) -> Self {
        let colors: Vec<_> = overview.texels.iter().map(haze_of).collect();
        let rows: Vec<_> = colors.chunks(overview.size[0].into()).map(magnify).collect();
        // A border of void goes all round.
        let size = UVec2::from(overview.size.map(u32::from)) * DETAIL + 2;
        let mut texels = vec![to_rgba(VOID); size.element_product() as usize];
        for x in 0..rows[0].len() {
            let column: Vec<_> = rows.iter().map(|row| row[x]).collect();
            for (y, color) in magnify(&column).into_iter().enumerate() {
                texels[(y + 1) * size.x as usize + x + 1] = to_rgba(color);
            }
        }
        let texel_cells = (u32::from(overview.chunks_per_texel) * CHUNK_SIDE / DETAIL) as f32;
        Self { haze: Layer { corner: Vec2::splat(-texel_cells), texel_cells, size, texels }, overview }
    }

    /// Returns the cells along the side of one of the overview's texels.
    fn texel_cells(&self) -> f32 {
        self.haze.texel_cells * DETAIL as f32
    }

    /// Returns the index, the top left pixel and the contents of each texel.
    fn texels(&self, view: &Projection) -> impl Iterator<Item = (u32, Vec2, Texel)> {
        let columns = u32::from(self.overview.size[0]);
        let corner = move |index: u32| UVec2::new(index % columns, index / columns).as_vec2() * self.texel_cells();
        (0..).zip(&self.overview.texels).map(move |(index, &texel)| (index, view.pixel_of(corner(index)), texel))
    }

    pub(super) fn paint(&self, picture: &mut Picture, view: &Projection) {
        self.haze.paint(picture, view);
    }

    /// Scatters dots as densely as ants and food lie. The overview does not say where any one of them is.
    pub(super) fn stipple(&self, picture: &mut Picture, view: &Projection) {
        let side = self.texel_cells() * view.scale;
        let most_dots = (side / view.ratio).powi(2) / AREA_PER_DOT;
        for (index, corner, texel) in self.texels(view) {
            if !picture.is_near(corner, side) {
                continue;
            }
            // The inverse of the level's logarithm. Chance rounds it, so that sparse ants still show.
            let ants = (f32::from(texel.ants) / 2.0).exp2() - 1.0;
            let dots = ants.min(most_dots * share_of(texel.ants).powi(3)) + scatter(index, u32::MAX).x;
            for dot in 0..dots as u32 {
                picture.disc(corner + side * scatter(index, dot), 0.6 * view.ratio, ANT_DOT, 0.5);
            }
            if texel.food > 0 {
                let radius = 2.4 * share_of(texel.food).powi(2) * view.scale;
                picture.disc(corner + side * scatter(!index, 0), radius.max(0.45 * view.ratio), FOOD, 0.6);
            }
        }
    }

    pub(super) fn mark_nests(&self, picture: &mut Picture, view: &Projection) {
        let side = self.texel_cells() * view.scale;
        for (_, corner, texel) in self.texels(view) {
            if let Some((slot, place)) = texel.nest() {
                let pixel = corner + side * Vec2::from(place);
                let radius = (2.5 * view.scale).max((0.2 * side).clamp(0.7 * view.ratio, 1.6 * view.ratio));
                picture.glow(pixel, 6.0 * radius, nest_color(slot) * (0.08 * side / view.ratio).min(0.45));
                picture.disc(pixel, radius, nest_color(slot).lerp(WHITE, 0.3), 1.0);
            }
        }
    }
}
