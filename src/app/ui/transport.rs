//! The bottom of the window: the timeline, and the buttons that play, pause and step.

use egui::{
    Align, Align2, Button, ComboBox, FontId, Layout, Painter, Rangef, Rect, RichText, Sense, Stroke, Ui, pos2, vec2,
};

use super::controls::{Controls, SPEEDS};
use super::picture::pointer_is_active;
use super::theme::{ACCENT, FAINT, TEXT, WELL};
use crate::app::messages::{Request, Status, WAVEFORM_RATE};

/// The shortest time that the timeline spans.
const MIN_SPAN_SECONDS: u64 = 10;
/// The intervals between the ruler's labels to choose from, in seconds.
const RULER_STEPS: [u64; 9] = [1, 2, 5, 10, 30, 60, 300, 900, 3600];
/// The ruler's labels are further apart than this, in the window's points.
const MIN_LABEL_GAP: f32 = 64.0;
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

/// Returns a length for the timeline, in ticks, that holds the take and the sound. It grows by doubling, so that marks
/// seldom move.
fn span_to_fit(status: &Status, tick_rate: u64) -> u64 {
    let multiples = (status.furthest / tick_rate / MIN_SPAN_SECONDS + 1).next_power_of_two();
    let sound_ticks = status.info.waveform.len() as u64 * tick_rate / WAVEFORM_RATE as u64;
    (multiples * MIN_SPAN_SECONDS * tick_rate).max(sound_ticks)
}

/// The timeline's place in the window, and its scale.
struct TimeAxis {
    rect: Rect,
    /// The ticks from its left end to its right.
    span: u64,
    tick_rate: u64,
}

impl TimeAxis {
    fn x_of_tick(&self, tick: u64) -> f32 {
        self.rect.left() + self.rect.width() * (tick as f64 / self.span as f64) as f32
    }

    fn x_of_second(&self, second: u64) -> f32 {
        self.x_of_tick(second * self.tick_rate)
    }

    fn tick_at(&self, x: f32) -> u64 {
        let share = ((x - self.rect.left()) / self.rect.width()).clamp(0.0, 1.0);
        (f64::from(share) * self.span as f64).round() as u64
    }

    /// Paints a vertical line for each column, as tall as the sound's peak there.
    fn paint_waveform(&self, painter: &Painter, waveform: &[f32]) {
        let rect = self.rect;
        let entries_in_span = (self.span * WAVEFORM_RATE as u64 / self.tick_rate) as f64;
        let entry_at = |column: usize| (column as f64 / f64::from(rect.width()) * entries_in_span) as usize;
        for column in 0..rect.width() as usize {
            let start = entry_at(column);
            if start >= waveform.len() {
                break;
            }
            let end = entry_at(column + 1).clamp(start + 1, waveform.len());
            // Even silence shows as a thin line.
            let peak = waveform[start..end].iter().copied().fold(0.02, f32::max);
            let height = Rangef::point(rect.center().y).expand(peak * 15.0);
            painter.vline(rect.left() + column as f32, height, Stroke::new(1.0, FAINT.gamma_multiply(0.6)));
        }
    }

    fn paint_ruler(&self, painter: &Painter) {
        let top = self.rect.top();
        let leaves_room = |&seconds: &u64| self.x_of_second(seconds) - self.rect.left() > MIN_LABEL_GAP;
        let step = RULER_STEPS.into_iter().find(leaves_room).unwrap_or(self.span / self.tick_rate).max(1);
        for second in (step..self.span.div_ceil(self.tick_rate)).step_by(step as usize) {
            let x = self.x_of_second(second);
            painter.vline(x, top..=top + 5.0, Stroke::new(1.0, FAINT));
            let label = format!("{}:{:02}", second / 60, second % 60);
            painter.text(pos2(x + 3.0, top), Align2::LEFT_TOP, label, FontId::proportional(10.0), FAINT);
        }
    }

    /// Underlines each second in which the take has a command.
    fn paint_marks(&self, painter: &Painter, status: &Status) {
        let bottom = self.rect.bottom();
        for &second in status.marks.iter() {
            let end_tick = ((second + 1) * self.tick_rate).min(status.furthest);
            let left = self.x_of_second(second);
            let right = self.x_of_tick(end_tick).max(left + 2.0);
            let mark = Rect::from_x_y_ranges(left..=right, bottom - 3.0..=bottom);
            painter.rect_filled(mark, 0.0, ACCENT.gamma_multiply(0.7));
        }
    }
}

impl Controls {
    pub(super) fn transport(&mut self, ui: &mut Ui, status: &Status) {
        ui.add_space(3.0);
        self.timeline(ui, status);
        ui.horizontal(|ui| {
            self.playback_buttons(ui, status);
            self.speed_menu(ui, status);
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
    }
}
