//! Painting an overlay that the engine has computed.

use std::f64::consts::TAU;
use std::sync::Arc;

use egui::{Color32, Mesh, Painter, Stroke, TextureHandle, TextureOptions};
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
    let [low, high] = grid.corners;
    // Finds a place in the grid, from 0 to 1 on each axis. The camera may have turned it.
    let on_screen = |x: f64, y: f64| transform.on_screen(low + (high - low) * DVec2::new(x, y));
    let mut mesh = Mesh::with_texture(texture.id());
    mesh.add_rect_with_uv(FULL_UV, FULL_UV, Color32::WHITE);
    for vertex in &mut mesh.vertices {
        vertex.pos = on_screen(vertex.uv.x.into(), vertex.uv.y.into());
    }
    painter.add(mesh);

    let [columns, rows] = [grid.image.width(), grid.image.height()];
    let cell_width = on_screen(0.0, 0.0).distance(on_screen(1.0, 0.0)) / columns as f32;
    if grid.ruled && cell_width >= MIN_RULED_WIDTH {
        let hairline = Stroke::new(1.0, Color32::from_white_alpha(34));
        for x in (0..=columns).map(|column| column as f64 / columns as f64) {
            painter.line_segment([on_screen(x, 0.0), on_screen(x, 1.0)], hairline);
        }
        for y in (0..=rows).map(|row| row as f64 / rows as f64) {
            painter.line_segment([on_screen(0.0, y), on_screen(1.0, y)], hairline);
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
