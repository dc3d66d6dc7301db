//! Converting between the window's points, the picture's pixels and the world's points.

use egui::{Pos2, Rect, Vec2, pos2, vec2};
use glam::DVec2;

use crate::app::messages::Mapping;

/// The texture coordinates of a whole texture.
pub(super) const FULL_UV: Rect = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));

/// Where the world lies in the window.
#[derive(Clone, Copy)]
pub(super) struct Transform {
    /// The picture's place, in the window's points.
    pub rect: Rect,
    /// Pixels in one of the window's points.
    pub pixels_per_point: f64,
    pub mapping: Mapping,
}

impl Transform {
    /// Converts an offset in the window's points to the picture's pixels.
    pub(super) fn in_pixels(&self, offset: Vec2) -> DVec2 {
        DVec2::new(offset.x.into(), offset.y.into()) * self.pixels_per_point
    }

    /// Converts a position in the window to the world. The result has only the decimals that a tenth of a pixel needs,
    /// which keeps a take short.
    pub(super) fn in_world(&self, position: Pos2) -> DVec2 {
        let decimals = (self.mapping.scale * 10.0).log10().round().max(0.0);
        let steps_per_point = 10f64.powf(decimals);
        let exact = self.mapping.point(self.in_pixels(position - self.rect.min));
        (exact * steps_per_point).round() / steps_per_point
    }

    /// Converts a point of the world to a position in the window.
    pub(super) fn on_screen(&self, point: DVec2) -> Pos2 {
        let offset = (self.mapping.pixel(point) / self.pixels_per_point).as_vec2();
        self.rect.min + vec2(offset.x, offset.y)
    }

    /// Returns how many of the window's points one of the world's covers.
    pub(super) fn scale(&self) -> f64 {
        self.mapping.scale / self.pixels_per_point
    }
}
