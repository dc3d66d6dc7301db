//! The picture, what lies over it, and the pointer on it.

use std::time::Duration;

use egui::{
    Align2, Area, Color32, CursorIcon, Event, Id, Painter, PointerButton, Pos2, Rect, Response, RichText, Sense,
    Stroke, StrokeKind, TextureId, Ui, Vec2, vec2,
};
use glam::DVec2;

use super::controls::{Controls, Pictures};
use super::theme::{ACCENT, ALARM, FAINT, PANEL, WELL, card};
use super::tools::Tool;
use super::transform::{FULL_UV, Transform};
use crate::app::messages::{Request, Status, ViewMove};
use crate::app::overlay::four_digits;

/// How long a notice shows.
const NOTICE_DURATION: Duration = Duration::from_secs(4);
/// The longest that a side of the minimap gets, in the window's points.
const MAX_MINIMAP_SIDE: f32 = 200.0;
/// The gap between the picture's edge and what lies over it, in the window's points.
const INSET: f32 = 12.0;
/// Scrolling by this many points zooms by a factor of e.
const SCROLL_PER_ZOOM: f32 = 250.0;

/// Returns whether the pointer has moved or been pressed in this frame. egui's delta would miss the first move into the
/// window.
pub(super) fn pointer_is_active(ui: &Ui) -> bool {
    ui.input(|input| {
        input.pointer.any_pressed() || input.events.iter().any(|event| matches!(event, Event::PointerMoved(_)))
    })
}

/// Shows a card in one corner of `picture`.
fn corner_card(ui: &Ui, picture: Rect, corner: Align2, fill: Color32, contents: impl FnOnce(&mut Ui)) {
    let position = corner.pos_in_rect(&picture.shrink(INSET));
    Area::new(Id::unique(corner)).pivot(corner).fixed_pos(position).show(ui.ctx(), |ui| {
        ui.set_max_width(picture.width() - 4.0 * INSET);
        card(fill).show(ui, contents)
    });
}

/// Shows the overlay's caption, any recent notice, and what the engine is busy with.
fn captions(ui: &Ui, status: &Status, picture: Rect) {
    let mut lines = Vec::new();
    if let Some(overlay) = &status.overlay {
        lines.push(overlay.caption.clone());
    }
    if let Some((notice, posted_at)) = &status.notice
        && posted_at.elapsed() < NOTICE_DURATION
    {
        lines.push(notice.clone());
        ui.ctx().request_repaint_after(NOTICE_DURATION.saturating_sub(posted_at.elapsed()));
    }
    if let Some(busy) = status.busy {
        lines.push(format!("{busy}…"));
    }
    if !lines.is_empty() {
        corner_card(ui, picture, Align2::LEFT_BOTTOM, PANEL, |ui| {
            for line in lines {
                ui.label(line);
            }
        });
    }
}

/// Returns whether a point of the window is on the picture, with no card over it.
fn is_on_picture(ui: &Ui, transform: &Transform, at: Pos2) -> bool {
    transform.rect.contains(at) && ui.ctx().layer_id_at(at) == Some(ui.layer_id())
}

impl Controls {
    /// Fills the middle of the window with the picture, and tells the engine when that changes size.
    pub(super) fn picture(&mut self, ui: &mut Ui, status: &Status, pictures: &Pictures) {
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::DRAG);
        let pixels_per_point = ui.pixels_per_point();
        let max_side = ui.input(|input| input.max_texture_side) as f32;
        // The corners are put on whole pixels, so that the frame is shown exactly.
        let min = (response.rect.min * pixels_per_point).round();
        let max = (response.rect.max * pixels_per_point).round();
        let rect = Rect::from_min_max(min / pixels_per_point, max / pixels_per_point);
        let size = [max.x - min.x, max.y - min.y].map(|side| side.clamp(1.0, max_side) as u32);
        // A picture that is squeezed to nothing keeps its size, unless the engine is still waiting for one.
        let is_first_size = self.picture_size == [0; 2];
        if self.picture_size != size && (is_first_size || !size.contains(&1)) {
            self.picture_size = size;
            self.send(Request::Resize(size));
        }

        if self.is_kiosk {
            ui.ctx().set_cursor_icon(CursorIcon::None);
            if let Some(id) = pictures.picture {
                painter.image(id, rect, FULL_UV, Color32::WHITE);
            }
            return;
        }
        painter.rect_filled(response.rect, 0.0, WELL);
        if let Some((id, texture)) = pictures.picture.zip(status.picture.as_ref()) {
            let texture_size = vec2(texture.width() as f32, texture.height() as f32) / pixels_per_point;
            painter.image(id, Rect::from_min_size(rect.min, texture_size), FULL_UV, Color32::WHITE);
            let transform = Transform { rect, pixels_per_point: pixels_per_point.into(), mapping: status.mapping };
            self.overlay.paint(&painter, status.overlay.as_ref(), &transform);
            self.use_tool(ui, status, &transform);
            self.pan_and_zoom(ui, &response, &transform);
            self.cursor(&painter, &response, &transform);
            if let Some(id) = pictures.minimap {
                self.minimap(ui, id, status, &transform);
            }
        }

        captions(ui, status, rect);
        if let Some(error) = &status.error {
            corner_card(ui, rect, Align2::LEFT_TOP, ALARM, |ui| self.error_message(ui, error));
        } else if status.has_own_view {
            corner_card(ui, rect, Align2::RIGHT_TOP, PANEL, |ui| self.view_buttons(ui, status));
        }
    }

    /// Turns this frame's presses and drags into strokes. It goes event by event, so that a quick stroke is whole even
    /// when frames are slow.
    fn use_tool(&mut self, ui: &Ui, status: &Status, transform: &Transform) {
        if ui.input(|input| input.multi_touch().is_some()) {
            return;
        }
        let radius = four_digits(f64::from(self.brush_radius) / transform.scale());
        for event in ui.input(|input| input.events.clone()) {
            match event {
                Event::PointerButton { pos, button: PointerButton::Primary, pressed: true, .. }
                    if is_on_picture(ui, transform, pos) && self.tool != Tool::Pan =>
                {
                    self.stroke_to(transform.in_world(pos), radius, &status.info)
                }
                Event::PointerButton { button: PointerButton::Primary, pressed: false, .. }
                | Event::WindowFocused(false) => self.end_stroke(),
                Event::PointerMoved(at) if self.drag.is_some() => {
                    self.stroke_to(transform.in_world(at), radius, &status.info)
                }
                _ => {}
            }
        }
    }

    /// Returns how far the view has been dragged in this frame. It goes event by event, since egui's own sum counts the
    /// way to a press, and drops the way to a release.
    fn view_drag(&mut self, ui: &Ui, transform: &Transform) -> Vec2 {
        let mut dragged = Vec2::ZERO;
        for event in ui.input(|input| input.events.clone()) {
            match event {
                Event::PointerButton { pos, button, pressed: true, .. } if is_on_picture(ui, transform, pos) => {
                    let moves_view = self.tool == Tool::Pan || button != PointerButton::Primary;
                    self.view_held_at = moves_view.then_some(pos);
                }
                Event::PointerButton { pressed: false, .. } | Event::WindowFocused(false) => self.view_held_at = None,
                Event::PointerMoved(at) => {
                    if let Some(held_at) = &mut self.view_held_at {
                        dragged += at - *held_at;
                        *held_at = at;
                    }
                }
                _ => {}
            }
        }
        dragged
    }

    /// Tells the engine where the pointer is, and of any drag, scroll or pinch that moves the view.
    fn pan_and_zoom(&mut self, ui: &Ui, response: &Response, transform: &Transform) {
        let dragged = self.view_drag(ui, transform);
        let Some(at) = response.interact_pointer_pos().or(response.hover_pos()) else { return };
        if pointer_is_active(ui) {
            self.send(Request::Pointer(transform.in_world(at)));
        }
        let touch = ui.input(|input| input.multi_touch());
        let shift = touch.map_or(dragged, |touch| touch.translation_delta);
        if shift != Vec2::ZERO {
            self.send(Request::MoveView(ViewMove::Pan(transform.in_pixels(shift))));
        }
        let zoom = ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta().y / SCROLL_PER_ZOOM).exp());
        if zoom != 1.0 {
            let anchor = touch.map_or(at, |touch| touch.center_pos);
            let pixel = transform.in_pixels(anchor - transform.rect.min);
            self.send(Request::MoveView(ViewMove::Zoom(zoom.into(), pixel)));
        }
    }

    /// Sets the cursor's icon, and outlines the brush, or the box that is being dragged.
    fn cursor(&self, painter: &Painter, response: &Response, transform: &Transform) {
        let Some(at) = response.hover_pos() else { return };
        response.ctx.set_cursor_icon(if self.tool == Tool::Pan { CursorIcon::Grab } else { CursorIcon::Crosshair });
        // A dark line under a light one shows on any picture.
        for stroke in [Stroke::new(3.0, Color32::from_black_alpha(110)), Stroke::new(1.0, Color32::WHITE)] {
            if let (Tool::Box, Some(drag)) = (self.tool, self.drag) {
                let outline = Rect::from_two_pos(transform.on_screen(drag.start), at);
                painter.rect_stroke(outline, 0.0, stroke, StrokeKind::Middle);
            } else if self.tool.has_radius() {
                painter.circle_stroke(at, self.brush_radius, stroke);
            }
        }
    }

    /// Shows the whole world in a corner, with the visible part outlined. A press there centres the view.
    fn minimap(&mut self, ui: &Ui, texture: TextureId, status: &Status, transform: &Transform) {
        let world_size = status.info.size;
        let longer_side = MAX_MINIMAP_SIDE.min(transform.rect.size().min_elem() / 2.5);
        let scale = f64::from(longer_side) / world_size.max_element();
        let on_map = |point: DVec2| vec2((point.x * scale) as f32, (point.y * scale) as f32);
        let corner = transform.rect.max - Vec2::splat(INSET);
        Area::new(Id::unique("minimap")).pivot(Align2::RIGHT_BOTTOM).fixed_pos(corner).show(ui.ctx(), |ui| {
            let (response, painter) = ui.allocate_painter(on_map(world_size), Sense::DRAG);
            let map = response.rect;
            painter.image(texture, map, FULL_UV, Color32::WHITE);
            painter.rect_stroke(map, 0.0, Stroke::new(1.0, FAINT), StrokeKind::Inside);

            let visible_min = map.min + on_map(transform.in_world(transform.rect.min));
            let visible_max = map.min + on_map(transform.in_world(transform.rect.max));
            let visible = Rect::from_two_pos(visible_min, visible_max).expand(1.0).intersect(map);
            painter.rect_stroke(visible, 0.0, Stroke::new(1.5, ACCENT), StrokeKind::Inside);

            if let Some(at) = response.interact_pointer_pos()
                && pointer_is_active(ui)
            {
                let offset = at - map.min;
                let point = DVec2::new(offset.x.into(), offset.y.into()) / scale;
                self.send(Request::MoveView(ViewMove::Centre(point)));
            }
        });
    }

    fn error_message(&mut self, ui: &mut Ui, error: &str) {
        ui.label(RichText::new(error).color(Color32::WHITE));
        if ui.button("Dismiss").clicked() {
            self.send(Request::Dismiss);
        }
    }

    /// Offers to keep the user's own view, or to go back to the scene's camera.
    fn view_buttons(&mut self, ui: &mut Ui, status: &Status) {
        ui.horizontal(|ui| {
            let keep = ui.button("Keep this view").on_hover_text("Make it the scene's camera, which exports use.");
            if keep.clicked() {
                self.send(Request::KeepView);
            }
            let label = if status.following { "Stop following" } else { "Back to the camera" };
            if ui.button(label).on_hover_text("C").clicked() {
                self.send(Request::MoveView(ViewMove::Home));
            }
        });
    }
}
