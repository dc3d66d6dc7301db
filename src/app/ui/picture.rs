//! The picture, what lies over it, and the pointer on it.

use std::time::Duration;

use egui::{
    Align2, Area, Color32, Event, Id, PointerButton, Pos2, Rect, Response, RichText, Sense, Stroke, StrokeKind, Ui,
    Vec2, pos2, vec2,
};
use glam::DVec2;

use super::controls::{Controls, Pictures};
use super::theme::{ACCENT, ALARM, FAINT, PANEL, WELL, card};
use super::tools::Tool;
use crate::app::messages::{Mapping, Request, Status, ViewMove};
use crate::app::overlay::short;

pub(super) const WHOLE: Rect = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
const NOTICE: Duration = Duration::from_secs(4);
const MINIMAP: f32 = 200.0;
const INSET: f32 = 12.0;

/// Between the window's points and the world's.
#[derive(Clone, Copy)]
pub(super) struct Transform {
    pub rect: Rect,
    /// Pixels in one of the window's points.
    density: f64,
    mapping: Mapping,
}

impl Transform {
    fn pixels(&self, offset: Vec2) -> DVec2 {
        DVec2::new(offset.x.into(), offset.y.into()) * self.density
    }

    /// Rounded to a tenth of a pixel or so, which keeps a take short.
    fn in_world(&self, at: Pos2) -> DVec2 {
        let grain = 10f64.powf((self.mapping.scale * 10.0).log10().round().max(0.0));
        (self.mapping.point(self.pixels(at - self.rect.min)) * grain).round() / grain
    }

    pub(super) fn on_screen(&self, point: DVec2) -> Pos2 {
        let at = (self.mapping.pixel(point) / self.density).as_vec2();
        self.rect.min + vec2(at.x, at.y)
    }

    /// The window's points in one of the world's.
    pub(super) fn scale(&self) -> f64 {
        self.mapping.scale / self.density
    }
}

/// Whether the pointer has moved or been pressed in this frame. Its delta would miss its first move in the window.
pub(super) fn pointer_is_active(ui: &Ui) -> bool {
    ui.input(|input| {
        input.pointer.any_pressed() || input.events.iter().any(|event| matches!(event, Event::PointerMoved(_)))
    })
}

impl Controls {
    pub(super) fn picture(&mut self, ui: &mut Ui, status: &Status, pictures: &Pictures) {
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::DRAG);
        let (density, longest) = (ui.pixels_per_point(), ui.input(|input| input.max_texture_side) as f32);
        // On whole pixels, so that the frame is shown exactly.
        let [min, max] = [response.rect.min, response.rect.max].map(|corner| (corner * density).round());
        let (rect, size) = (
            Rect::from_min_max(min / density, max / density),
            [max.x - min.x, max.y - min.y].map(|side| side.clamp(1.0, longest) as u32),
        );
        if self.size != size && (self.size == [0; 2] || !size.contains(&1)) {
            self.size = size;
            self.send(Request::Resize(size));
        }
        painter.rect_filled(response.rect, 0.0, WELL);
        if let Some((id, texture)) = pictures.picture.zip(status.picture.as_ref()) {
            painter.image(
                id,
                Rect::from_min_size(rect.min, vec2(texture.width() as f32, texture.height() as f32) / density),
                WHOLE,
                Color32::WHITE,
            );
            let transform = Transform { rect, density: density.into(), mapping: status.mapping };
            self.overlay.paint(&painter, status.overlay.as_ref(), &transform);
            self.pointer(ui, &response, status, &transform);
            self.cursor(&painter, &response, &transform);
            pictures.minimap.into_iter().for_each(|id| self.minimap(ui, id, status, &transform));
        }
        self.captions(ui, status, rect);
    }

    fn pointer(&mut self, ui: &Ui, response: &Response, status: &Status, transform: &Transform) {
        let (touch, events) = ui.input(|input| (input.multi_touch(), input.events.clone()));
        let (over, radius) = (
            |at: Pos2| transform.rect.contains(at) && ui.ctx().layer_id_at(at) == Some(ui.layer_id()),
            short(f64::from(self.brush) / transform.scale()),
        );
        // Event by event, so that a quick stroke is whole even when frames are slow.
        for event in events.into_iter().filter(|_| touch.is_none()) {
            match event {
                Event::PointerButton { pos, button: PointerButton::Primary, pressed: true, .. }
                    if over(pos) && self.tool != Tool::Pan =>
                {
                    self.stroke_to(transform.in_world(pos), radius, &status.info)
                }
                Event::PointerButton { button: PointerButton::Primary, pressed: false, .. }
                | Event::WindowFocused(false) => self.end_stroke(),
                Event::PointerMoved(at) if self.stroke.is_some() => {
                    self.stroke_to(transform.in_world(at), radius, &status.info)
                }
                _ => {}
            }
        }
        let Some(at) = response.interact_pointer_pos().or(response.hover_pos()) else { return };
        if pointer_is_active(ui) {
            self.send(Request::Pointer(transform.in_world(at)));
        }
        let pans = response.dragged() && (self.tool == Tool::Pan || !response.dragged_by(PointerButton::Primary));
        let shift =
            touch.map_or(if pans { response.drag_delta() } else { Vec2::ZERO }, |touch| touch.translation_delta);
        if shift != Vec2::ZERO {
            self.send(Request::MoveView(ViewMove::Pan(transform.pixels(shift))));
        }
        let zoom = ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta().y / 250.0).exp());
        if zoom != 1.0 {
            self.send(Request::MoveView(ViewMove::Zoom(
                zoom.into(),
                transform.pixels(touch.map_or(at, |touch| touch.center_pos) - transform.rect.min),
            )));
        }
    }

    fn cursor(&self, painter: &egui::Painter, response: &Response, transform: &Transform) {
        let Some(at) = response.hover_pos() else { return };
        response.ctx.set_cursor_icon(if self.tool == Tool::Pan {
            egui::CursorIcon::Grab
        } else {
            egui::CursorIcon::Crosshair
        });
        // Dark under light, to show on any picture.
        for stroke in [Stroke::new(3.0, Color32::from_black_alpha(110)), Stroke::new(1.0, Color32::WHITE)] {
            match self.stroke.filter(|_| self.tool == Tool::Box) {
                Some([start, _]) => {
                    _ = painter.rect_stroke(
                        Rect::from_two_pos(transform.on_screen(start), at),
                        0.0,
                        stroke,
                        StrokeKind::Middle,
                    )
                }
                None if self.tool.has_radius() => _ = painter.circle_stroke(at, self.brush, stroke),
                None => {}
            }
        }
    }

    fn minimap(&mut self, ui: &Ui, id: egui::TextureId, status: &Status, transform: &Transform) {
        let world = status.info.size;
        let scale = f64::from(MINIMAP.min(transform.rect.size().min_elem() / 2.5)) / world.max_element();
        let on_map = |point: DVec2| vec2((point.x * scale) as f32, (point.y * scale) as f32);
        Area::new(Id::unique("minimap"))
            .pivot(Align2::RIGHT_BOTTOM)
            .fixed_pos(transform.rect.max - Vec2::splat(INSET))
            .show(ui.ctx(), |ui| {
                let (response, painter) = ui.allocate_painter(on_map(world), Sense::DRAG);
                let (map, seen) = (
                    response.rect,
                    [transform.rect.min, transform.rect.max]
                        .map(|corner| response.rect.min + on_map(transform.in_world(corner))),
                );
                painter.image(id, map, WHOLE, Color32::WHITE);
                painter.rect_stroke(map, 0.0, Stroke::new(1.0, FAINT), StrokeKind::Inside);
                painter.rect_stroke(
                    Rect::from_two_pos(seen[0], seen[1]).expand(1.0).intersect(map),
                    0.0,
                    Stroke::new(1.5, ACCENT),
                    StrokeKind::Inside,
                );
                if let Some(at) = response.interact_pointer_pos().filter(|_| pointer_is_active(ui)) {
                    self.send(Request::MoveView(ViewMove::Centre(
                        DVec2::new((at.x - map.left()).into(), (at.y - map.top()).into()) / scale,
                    )));
                }
            });
    }

    fn captions(&mut self, ui: &Ui, status: &Status, rect: Rect) {
        let over = |corner: Align2, fill: Color32, contents: &mut dyn FnMut(&mut Ui)| {
            Area::new(Id::unique(corner)).pivot(corner).fixed_pos(corner.pos_in_rect(&rect.shrink(INSET))).show(
                ui.ctx(),
                |ui| {
                    ui.set_max_width(rect.width() - 4.0 * INSET);
                    card(fill).show(ui, contents)
                },
            );
        };
        let notice = status.notice.as_ref().filter(|(_, posted)| posted.elapsed() < NOTICE);
        notice.iter().for_each(|(_, posted)| ui.ctx().request_repaint_after(NOTICE.saturating_sub(posted.elapsed())));
        let busy = status.busy.map(|busy| format!("{busy}…"));
        let lines: Vec<_> = status
            .overlay
            .iter()
            .map(|overlay| &overlay.caption)
            .chain(notice.map(|(text, _)| text))
            .chain(&busy)
            .collect();
        if !lines.is_empty() {
            over(Align2::LEFT_BOTTOM, PANEL, &mut |ui| lines.iter().for_each(|line| _ = ui.label(*line)));
        }
        if let Some(error) = &status.error {
            over(Align2::LEFT_TOP, ALARM, &mut |ui| {
                ui.label(RichText::new(error).color(Color32::WHITE));
                if ui.button("Dismiss").clicked() {
                    self.send(Request::Dismiss);
                }
            });
        } else if status.has_own_view {
            over(Align2::RIGHT_TOP, PANEL, &mut |ui| {
                ui.horizontal(|ui| {
                    if ui
                        .button("Keep this view")
                        .on_hover_text("Make it the scene's camera, which exports use.")
                        .clicked()
                    {
                        self.send(Request::KeepView);
                    }
                    if ui
                        .button(if status.following { "Stop following" } else { "Back to the camera" })
                        .on_hover_text("C")
                        .clicked()
                    {
                        self.send(Request::MoveView(ViewMove::Home));
                    }
                });
            });
        }
    }
}
