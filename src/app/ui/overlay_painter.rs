//! Painting an overlay.

use std::sync::Arc;

use egui::{Color32, Painter, Rect, Stroke, TextureHandle, TextureOptions};
use glam::DVec2;

use super::picture::{Transform, WHOLE};
use super::theme::ACCENT;
use crate::app::overlay::{Drawing, Overlay};

/// Cells that are narrower than this in the window get no lines.
const RULED_FROM: f32 = 5.0;

/// The last grid, on the device.
#[derive(Default)]
pub(super) struct OverlayPainter(Option<(Arc<Overlay>, TextureHandle)>);

impl OverlayPainter {
    pub(super) fn paint(&mut self, painter: &Painter, overlay: Option<&Arc<Overlay>>, transform: &Transform) {
        let known = self.0.take().filter(|(known, _)| overlay.is_some_and(|overlay| Arc::ptr_eq(known, overlay)));
        let Some(overlay) = overlay else { return };
        let (hair, length) =
            (Stroke::new(1.0, Color32::from_white_alpha(34)), |points: f64| (points * transform.scale()) as f32);
        match &overlay.drawing {
            Drawing::Grid { image, .. }
                if image.width().max(image.height()) > painter.ctx().input(|input| input.max_texture_side) => {}
            Drawing::Grid { image, corners, ruled } => {
                let load =
                    || (overlay.clone(), painter.ctx().load_texture("overlay", image.clone(), TextureOptions::NEAREST));
                let ((_, texture), rect) = (
                    self.0.insert(known.unwrap_or_else(load)),
                    Rect::from_min_max(transform.on_screen(corners[0]), transform.on_screen(corners[1])),
                );
                painter.image(texture.id(), rect, WHOLE, Color32::WHITE);
                let (cell, [columns, rows]) =
                    (rect.size() / texture.resolution_vec2(), [image.width(), image.height()]);
                if *ruled && cell.x >= RULED_FROM {
                    (0..=columns).for_each(|column| {
                        _ = painter.vline(rect.left() + column as f32 * cell.x, rect.y_range(), hair)
                    });
                    (0..=rows)
                        .for_each(|row| _ = painter.hline(rect.x_range(), rect.top() + row as f32 * cell.y, hair));
                }
            }
            &Drawing::Sight { agent, radius, separation, angle, ref neighbours } => {
                let (centre, heading) = (transform.on_screen(agent.position), agent.velocity.to_angle());
                let rim = (0..=64).map(|step| {
                    transform.on_screen(
                        agent.position + radius * DVec2::from_angle(heading + angle * (f64::from(step) / 64.0 - 0.5)),
                    )
                });
                let edges = (angle < std::f64::consts::TAU - 1e-6).then_some(centre);
                painter.circle_filled(centre, length(radius), Color32::from_black_alpha(90));
                painter.line(edges.into_iter().chain(rim).chain(edges).collect(), Stroke::new(1.5, ACCENT));
                painter.circle_stroke(centre, length(separation), Stroke::new(1.0, ACCENT.gamma_multiply(0.45)));
                for neighbour in neighbours.iter().map(|&point| transform.on_screen(point)) {
                    painter.line_segment([centre, neighbour], Stroke::new(1.0, Color32::from_white_alpha(60)));
                    painter.circle_filled(neighbour, 2.0, Color32::WHITE);
                }
                painter.circle_filled(centre, 3.5, ACCENT);
            }
            Drawing::Nothing => {}
        }
    }
}
