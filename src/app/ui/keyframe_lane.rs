//! Keyframes on the timeline. Those of the *chosen* parameter can be added, dragged and deleted; a click on any other
//! chooses its parameter.

use egui::{Button, Color32, CursorIcon, Id, Painter, Pos2, Rect, Response, Sense, Shape, Stroke, Ui, Vec2, pos2};

use super::controls::Controls;
use super::theme::{ACCENT, FAINT, TEXT, WELL};
use super::time_axis::TimeAxis;
use crate::Value;
use crate::app::messages::{Request, Setting, Status};

/// From the middle of a keyframe's diamond to its tip, in the window's points.
const DIAMOND_RADIUS: f32 = 6.0;
/// The same, for a parameter that is not the chosen one.
const SMALL_RADIUS: f32 = 4.0;
/// How far the diamonds' middles are above the bottom of the timeline.
const LANE_HEIGHT: f32 = 7.0;

fn paint_diamond(painter: &Painter, middle: Pos2, radius: f32, fill: Color32) {
    let tips = [Vec2::UP, Vec2::RIGHT, Vec2::DOWN, Vec2::LEFT].map(|way| middle + way * radius);
    painter.add(Shape::convex_polygon(tips.into(), fill, Stroke::new(1.0, WELL)));
}

fn place_of(axis: &TimeAxis, tick: u64) -> Pos2 {
    pos2(axis.x_of_tick(tick), axis.rect.bottom() - LANE_HEIGHT)
}

/// Returns the index and the tick of each keyframe of `setting`, but of only one in each column of the window.
fn distinct_keys(axis: &TimeAxis, setting: &Setting) -> Vec<(usize, u64)> {
    let mut keys: Vec<_> = setting.keyframes.ticks().enumerate().collect();
    keys.dedup_by_key(|(_, tick)| axis.x_of_tick(*tick) as i32);
    keys
}

/// Senses the pointer on the keyframe of `setting` with this `index`, which is at `middle`.
fn sense_key(ui: &Ui, setting: &Setting, index: usize, middle: Pos2, sense: Sense) -> Response {
    let area = Rect::from_center_size(middle, Vec2::splat(2.0 * DIAMOND_RADIUS));
    ui.interact(area, Id::unique(("keyframe", &setting.path, index)), sense)
}

impl Controls {
    fn chosen_setting<'a>(&self, status: &'a Status) -> Option<&'a Setting> {
        status.settings.iter().find(|setting| setting.path == self.chosen_path)
    }

    /// Pauses, and gives `setting` an edited `curve`. Returns the number of the request.
    pub(super) fn send_keyframes(&mut self, setting: &Setting, curve: Value) -> u64 {
        self.send(Request::Pause(true));
        self.send(Request::EditKeyframes(setting.path.clone(), curve))
    }

    /// Gives the chosen parameter a keyframe at the playhead, with the value that it has there.
    pub(super) fn add_keyframe(&mut self, status: &Status) {
        if let Some(setting) = self.chosen_setting(status).filter(|_| self.is_up_to_date(status)) {
            self.send_keyframes(setting, setting.keyframes.with_value_at(status.tick, setting.value.clone()));
        }
    }

    /// Deletes the chosen parameter's keyframe at the playhead, if it has one.
    pub(super) fn delete_keyframe(&mut self, status: &Status) {
        if let Some(setting) = self.chosen_setting(status).filter(|_| self.is_up_to_date(status))
            && let Some(index) = setting.keyframes.index_at(status.tick)
        {
            self.send_keyframes(setting, setting.keyframes.without_key(index));
        }
    }

    /// Shows the button that adds or deletes the chosen parameter's keyframe at the playhead.
    pub(super) fn keyframe_buttons(&mut self, ui: &mut Ui, status: &Status) {
        let Some(setting) = self.chosen_setting(status) else {
            let help = "Click a parameter's name in the panel first.";
            ui.add_enabled(false, Button::new("Add key")).on_disabled_hover_text(help);
            return;
        };
        let path = &setting.path;
        if setting.keyframes.index_at(status.tick).is_some() {
            if ui.button("Delete key").on_hover_text(format!("Of {path}, here.  (Delete)")).clicked() {
                self.delete_keyframe(status);
            }
        } else if ui.button("Add key").on_hover_text(format!("For {path}, here.  (K)")).clicked() {
            self.add_keyframe(status);
        }
    }

    /// Shows every keyframe along the bottom of the timeline, with the chosen parameter's on top.
    pub(super) fn keyframe_lane(&mut self, ui: &Ui, painter: &Painter, axis: &TimeAxis, status: &Status) {
        let chosen = self.chosen_setting(status);
        for setting in status.settings.iter().filter(|setting| chosen.is_none_or(|chosen| chosen.path != setting.path))
        {
            for (index, tick) in distinct_keys(axis, setting) {
                let middle = place_of(axis, tick);
                paint_diamond(painter, middle, SMALL_RADIUS, FAINT);
                if sense_key(ui, setting, index, middle, Sense::CLICK | Sense::DRAG)
                    .on_hover_text(&setting.path)
                    .clicked()
                {
                    self.chosen_path.clone_from(&setting.path);
                }
            }
        }
        let Some(setting) = chosen else { return };
        for (index, tick) in distinct_keys(axis, setting) {
            self.chosen_key(ui, painter, axis, status, (setting, index, tick));
        }
    }

    /// Shows one keyframe of the chosen parameter. A click goes to it, a drag moves it, and a right click deletes it.
    fn chosen_key(
        &mut self,
        ui: &Ui,
        painter: &Painter,
        axis: &TimeAxis,
        status: &Status,
        key: (&Setting, usize, u64),
    ) {
        let (setting, index, tick) = key;
        let response = sense_key(ui, setting, index, place_of(axis, tick), Sense::CLICK | Sense::DRAG)
            .on_hover_cursor(CursorIcon::ResizeHorizontal)
            .on_hover_text(format!("{}\nDrag to move it. Right-click to delete it.", setting.path));
        let is_dragged = response.dragged() || response.drag_stopped();
        let dragged_to = response.interact_pointer_pos().filter(|_| is_dragged).map(|at| axis.tick_at(at.x));
        let fill = if response.hovered() || is_dragged { TEXT } else { ACCENT };
        paint_diamond(painter, place_of(axis, dragged_to.unwrap_or(tick)), DIAMOND_RADIUS, fill);

        // An index counts only among keyframes that the engine has caught up with.
        if !self.is_up_to_date(status) {
            return;
        }
        if response.secondary_clicked() {
            self.send_keyframes(setting, setting.keyframes.without_key(index));
        } else if response.clicked() {
            self.send(Request::Pause(true));
            self.send(Request::Seek(tick));
        } else if let Some(to) = dragged_to.filter(|&to| response.drag_stopped() && to != tick) {
            self.send_keyframes(setting, setting.keyframes.with_key_moved(index, to));
        }
    }
}
