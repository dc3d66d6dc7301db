//! Painting an overlay that the engine has computed.

use std::f64::consts::TAU;
use std::sync::Arc;

use egui::{Color32, Painter, Rect, Stroke, TextureHandle, TextureOptions};
use glam::DVec2;

use super::theme::ACCENT;
use super::transform::{FULL_UV, Transform};
use crate::app::overlay::{CellImage, Drawing, Overlay, Sight};

/// Cells that are narrower than this, in the window's points, get no lines between them.
const MIN_RULED_WIDTH: f32 = 5.0;
/// Straight segments in the arc of a field of view.
const ARC_SEGMENTS: u32 = 64;

#[derive(Default)]
pub(super) struct OverlayPainter {
    /// The last grid that was painted, and its texture, so that each is uploaded only once.
    uploaded: Option<(Arc<Overlay>, TextureHandle)>,
}

impl OverlayPainter {
    pub(super) fn paint(&mut self, painter: &Painter, overlay: Option<&Arc<Overlay>>, transform: &Transform) {
        let previous = self.uploaded.take();
        let Some(overlay) = overlay else { return };
        match &overlay.drawing {
            Drawing::Grid(grid) => {
                let max_side = painter.ctx().input(|input| input.max_texture_side);
                if grid.image.width().max(grid.image.height()) > max_side {
                    return;
                }
                let reusable = previous.filter(|(uploaded, _)| Arc::ptr_eq(uploaded, overlay));
                let texture = match reusable {
                    Some((_, texture)) => texture,
                    None => painter.ctx().load_texture("overlay", grid.image.clone(), TextureOptions::NEAREST),
                };
                paint_grid(painter, grid, &texture, transform);
                self.uploaded = Some((overlay.clone(), texture));
            }
            Drawing::Sight(sight) => paint_sight(painter, sight, transform),
            Drawing::Nothing => {}
        }
    }
}

fn paint_grid(painter: &Painter, grid: &CellImage, texture: &TextureHandle, transform: &Transform) {
    let rect = Rect::from_min_max(transform.on_screen(grid.corners[0]), transform.on_screen(grid.corners[1]));
    painter.image(texture.id(), rect, FULL_UV, Color32::WHITE);
    let cell_size = rect.size() / texture.resolution_vec2();
    if grid.ruled && cell_size.x >= MIN_RULED_WIDTH {
        let hairline = Stroke::new(1.0, Color32::from_white_alpha(34));
        for column in 0..=grid.image.width() {
            painter.vline(rect.left() + column as f32 * cell_size.x, rect.y_range(), hairline);
        }
        for row in 0..=grid.image.height() {
            painter.hline(rect.x_range(), rect.top() + row as f32 * cell_size.y, hairline);
        }
    }
}

fn paint_sight(painter: &Painter, sight: &Sight, transform: &Transform) {
    let centre = transform.on_screen(sight.agent.position);
    let on_screen_length = |points: f64| (points * transform.scale()) as f32;
    painter.circle_filled(centre, on_screen_length(sight.perception_radius), Color32::from_black_alpha(90));

    let heading = sight.agent.velocity.to_angle();
    let mut outline = Vec::new();
    for step in 0..=ARC_SEGMENTS {
        let angle = heading + sight.angle * (f64::from(step) / f64::from(ARC_SEGMENTS) - 0.5);
        outline.push(transform.on_screen(sight.agent.position + sight.perception_radius * DVec2::from_angle(angle)));
    }
    // Less than a full circle is a sector, with two straight edges.
    if sight.angle < TAU - 1e-6 {
        outline.insert(0, centre);
        outline.push(centre);
    }
    painter.line(outline, Stroke::new(1.5, ACCENT));

    let faint_accent = Stroke::new(1.0, ACCENT.gamma_multiply(0.45));
    painter.circle_stroke(centre, on_screen_length(sight.separation_radius), faint_accent);
    for &neighbour in &sight.neighbours {
        let neighbour = transform.on_screen(neighbour);
        painter.line_segment([centre, neighbour], Stroke::new(1.0, Color32::from_white_alpha(60)));
        painter.circle_filled(neighbour, 2.0, Color32::WHITE);
    }
    painter.circle_filled(centre, 3.5, ACCENT);
}
