//! A frame's pixels, and the three shapes that everything is drawn with.

use glam::{UVec2, Vec2, Vec3};

use super::colors::{Color, to_rgba};

/// Pixels in sRGB, row by row, as a canvas takes them.
#[derive(Default)]
pub struct Picture {
    size: UVec2,
    pixels: Vec<[u8; 4]>,
}

fn color_of([red, green, blue, _]: [u8; 4]) -> Color {
    Vec3::new(red.into(), green.into(), blue.into())
}

impl Picture {
    pub fn new(size: UVec2) -> Self {
        Self { size, pixels: vec![[0, 0, 0, u8::MAX]; size.element_product() as usize] }
    }

    pub fn size(&self) -> UVec2 {
        self.size
    }

    pub fn bytes(&self) -> &[u8] {
        self.pixels.as_flattened()
    }

    pub(super) fn rows(&mut self) -> impl Iterator<Item = &mut [[u8; 4]]> {
        self.pixels.chunks_exact_mut(self.size.x as usize)
    }

    /// Whether any of the picture is within `reach` of a pixel.
    pub(super) fn is_near(&self, pixel: Vec2, reach: f32) -> bool {
        pixel.cmpgt(Vec2::splat(-reach)).all() && pixel.cmplt(self.size.as_vec2() + reach).all()
    }

    /// Calls `shade` with the middle and the value of each pixel whose middle is in a box.
    #[inline]
    fn shade(&mut self, least: Vec2, greatest: Vec2, shade: impl Fn(Vec2, &mut [u8; 4])) {
        let [first, end] = [least, greatest].map(|corner| (corner + 0.5).as_uvec2().min(self.size));
        for y in first.y..end.y {
            let row = &mut self.pixels[(y * self.size.x) as usize..][first.x as usize..end.x as usize];
            for (pixel, x) in row.iter_mut().zip(first.x..) {
                shade(Vec2::new(x as f32, y as f32) + 0.5, pixel);
            }
        }
    }

    /// Paints a line with round ends. One that is thinner than a pixel is drawn fainter instead.
    pub(super) fn stroke(&mut self, from: Vec2, to: Vec2, radius: f32, color: Color, opacity: f32) {
        let opacity = opacity * (2.0 * radius).min(1.0);
        let reach = radius.max(0.5) + 0.5;
        let along = to - from;
        let to_share = along / along.length_squared().max(f32::MIN_POSITIVE);
        self.shade(from.min(to) - reach, from.max(to) + reach, |point, pixel| {
            let offset = point - from;
            let distance = (offset - along * offset.dot(to_share).clamp(0.0, 1.0)).length();
            cover(pixel, color, opacity, reach - distance);
        });
    }

    pub(super) fn disc(&mut self, centre: Vec2, radius: f32, color: Color, opacity: f32) {
        self.stroke(centre, centre, radius, color, opacity);
    }

    pub(super) fn ring(&mut self, centre: Vec2, radius: f32, width: f32, color: Color, opacity: f32) {
        let half_width = width / 2.0 + 0.5;
        self.shade(centre - radius - half_width, centre + radius + half_width, |point, pixel| {
            cover(pixel, color, opacity, half_width - (point.distance(centre) - radius).abs());
        });
    }

    /// Adds light that fades to nothing at `radius`.
    pub(super) fn glow(&mut self, centre: Vec2, radius: f32, light: Color) {
        let per_square = 1.0 / (radius * radius);
        self.shade(centre - radius, centre + radius, |point, pixel| {
            let nearness = 1.0 - point.distance_squared(centre) * per_square;
            if nearness > 0.0 {
                *pixel = to_rgba(color_of(*pixel) + light * nearness.powi(4));
            }
        });
    }
}

/// Mixes a colour into a pixel that lies so far inside a shape's soft edge.
#[inline]
fn cover(pixel: &mut [u8; 4], color: Color, opacity: f32, depth: f32) {
    if depth > 0.0 {
        *pixel = to_rgba(color_of(*pixel).lerp(color, opacity * depth.min(1.0)));
    }
}
