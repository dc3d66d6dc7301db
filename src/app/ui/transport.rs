//! The bottom of the window: the timeline, and the buttons that play, pause and step.

use egui::{Align, Button, ComboBox, Layout, Rect, RichText, Sense, Stroke, Ui, vec2};

use super::controls::{Controls, SPEEDS};
use super::picture::pointer_is_active;
use super::theme::{ACCENT, FAINT, TEXT, WELL};
use super::time_axis::TimeAxis;
use crate::app::messages::{Request, Status, WAVEFORM_RATE};

/// The shortest time that the timeline spans.
const MIN_SPAN_SECONDS: u64 = 10;
/// A pace under this is shown to the user.
const SLOW_PACE: f64 = 0.9;

/// Writes a time like `1:05.25`.
fn format_time(seconds: f64) -> String {
    format!("{}:{:05.2}", (seconds / 60.0) as u64, seconds % 60.0)
}

/// Shows the time and the tick, and the digest or a slow pace.
fn time_labels(ui: &mut Ui, status: &Status) {
    let seconds = status.tick as f64 / f64::from(status.info.tick_rate.max(1));
    ui.label(RichText::new(format_time(seconds)).monospace());
    let detail = match &status.digest {
        Some(digest) => format!("digest {digest}"),
        None if status.pace < SLOW_PACE && status.busy.is_none() => format!("slowed to {:.0}%", 100.0 * status.pace),
        None => String::new(),
    };
    ui.label(RichText::new(format!("tick {}  {detail}", status.tick)).monospace().color(FAINT));
}

/// Returns a length for the timeline, in ticks, that holds the take, the keyframes and the sound. It grows by doubling, so that marks
/// seldom move.
fn span_to_fit(status: &Status, tick_rate: u64) -> u64 {
    let keyframes = status.settings.iter().flat_map(|setting| setting.keyframes.ticks());
    let multiples = (keyframes.fold(status.furthest, u64::max) / tick_rate / MIN_SPAN_SECONDS + 1).next_power_of_two();
    let sound_ticks = status.info.waveform.len() as u64 * tick_rate / WAVEFORM_RATE as u64;
    (multiples * MIN_SPAN_SECONDS * tick_rate).max(sound_ticks)
}

impl Controls {
    pub(super) fn transport(&mut self, ui: &mut Ui, status: &Status) {
        ui.add_space(3.0);
        self.timeline(ui, status);
        ui.horizontal(|ui| {
            self.playback_buttons(ui, status);
            self.speed_menu(ui, status);
            self.keyframe_buttons(ui, status);
            time_labels(ui, status);
            if ui.available_width() > 120.0 {
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    if ui.button("Full screen").on_hover_text("F11. H hides the controls.").clicked() {
                        self.toggles_full_screen = true;
                    }
                });
            }
        });
    }

    fn playback_buttons(&mut self, ui: &mut Ui, status: &Status) {
        let buttons = [
            (if status.paused { "Play" } else { "Pause" }, 56.0, "Space", Request::Pause(!status.paused)),
            ("‹", 26.0, "A tick back.  (,)", Request::Step(-1)),
            ("›", 26.0, "A tick on.  (.)", Request::Step(1)),
            ("Restart", 0.0, "Start again, with a new take.  (R)", Request::Restart),
            ("Reseed", 0.0, "Start again, with the next seed.  (N)", Request::Reseed),
        ];
        for (label, min_width, help, request) in buttons {
            if ui.add(Button::new(label).min_size(vec2(min_width, 0.0))).on_hover_text(help).clicked() {
                self.send(request);
            }
        }
    }

    fn speed_menu(&mut self, ui: &mut Ui, status: &Status) {
        let mut speed = status.speed;
        let menu = ComboBox::from_id_salt("speed").width(60.0).selected_text(format!("{speed}×")).show_ui(ui, |ui| {
            for choice in SPEEDS {
                ui.selectable_value(&mut speed, choice, format!("{choice}×"));
            }
        });
        menu.response.on_hover_text("Speed.  ([ and ])");
        if speed != status.speed {
            self.send(Request::Speed(speed));
        }
    }

    /// Shows the timeline. A press or a drag on it pauses, and seeks.
    fn timeline(&mut self, ui: &mut Ui, status: &Status) {
        let (response, painter) = ui.allocate_painter(vec2(ui.available_width(), 34.0), Sense::DRAG);
        let rect = response.rect;
        let tick_rate = u64::from(status.info.tick_rate.max(1));
        let span = self.held_timeline_span.take().unwrap_or_else(|| span_to_fit(status, tick_rate));
        let axis = TimeAxis { rect, span, tick_rate };

        painter.rect_filled(rect, 3.0, WELL);
        let recorded = Rect::from_x_y_ranges(rect.left()..=axis.x_of_tick(status.furthest), rect.y_range());
        painter.rect_filled(recorded, 3.0, TEXT.gamma_multiply(0.09));
        axis.paint_waveform(&painter, &status.info.waveform);
        axis.paint_ruler(&painter);
        axis.paint_marks(&painter, status);
        let playhead = axis.x_of_tick(status.tick).max(rect.left() + 1.0);
        painter.vline(playhead, rect.y_range(), Stroke::new(2.0, ACCENT));

        if let Some(pointer) = response.interact_pointer_pos() {
            let tick = axis.tick_at(pointer.x);
            painter.vline(axis.x_of_tick(tick), rect.y_range(), Stroke::new(1.0, TEXT));
            if pointer_is_active(ui) {
                self.send(Request::Pause(true));
                self.send(Request::Seek(tick));
            }
            self.held_timeline_span = Some(span);
        }
        self.keyframe_lane(ui, &painter, &axis, status);
    }
}
