//! Playing and pausing, and the timeline.

use egui::{Align, Align2, Button, ComboBox, FontId, Layout, Rangef, Rect, RichText, Sense, Stroke, Ui, pos2, vec2};

use super::controls::{Controls, SPEEDS};
use super::picture::pointer_is_active;
use super::theme::{ACCENT, FAINT, TEXT, WELL};
use crate::app::messages::{Request, Status};

const SHORTEST_SECONDS: u64 = 10;

fn clock(seconds: f64) -> String {
    format!("{}:{:05.2}", (seconds / 60.0) as u64, seconds % 60.0)
}

impl Controls {
    pub(super) fn transport(&mut self, ui: &mut Ui, status: &Status) {
        ui.add_space(3.0);
        self.timeline(ui, status);
        ui.horizontal(|ui| {
            let buttons = [
                (if status.paused { "Play" } else { "Pause" }, 56.0, "Space", Request::Pause(!status.paused)),
                ("‹", 26.0, "A tick back.  (,)", Request::Step(-1)),
                ("›", 26.0, "A tick on.  (.)", Request::Step(1)),
                ("Restart", 0.0, "Start again, with a new take.  (R)", Request::Restart),
                ("Reseed", 0.0, "Start again, with the next seed.  (N)", Request::Reseed),
            ];
            for (name, width, help, request) in buttons {
                if ui.add(Button::new(name).min_size(vec2(width, 0.0))).on_hover_text(help).clicked() {
                    self.send(request);
                }
            }
            let mut speed = status.speed;
            let speeds =
                ComboBox::from_id_salt("speed").width(60.0).selected_text(format!("{speed}×")).show_ui(ui, |ui| {
                    SPEEDS.iter().for_each(|&choice| _ = ui.selectable_value(&mut speed, choice, format!("{choice}×")));
                });
            speeds.response.on_hover_text("Speed.  ([ and ])");
            if speed != status.speed {
                self.send(Request::Speed(speed));
            }
            ui.label(RichText::new(clock(status.tick as f64 / f64::from(status.info.tick_rate.max(1)))).monospace());
            let detail = match &status.digest {
                Some(digest) => format!("digest {digest}"),
                None if status.pace < 0.9 && status.busy.is_none() => format!("slowed to {:.0}%", 100.0 * status.pace),
                None => String::new(),
            };
            ui.label(RichText::new(format!("tick {}  {detail}", status.tick)).monospace().color(FAINT));
            if ui.available_width() > 120.0 {
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    self.toggles_full_screen |=
                        ui.button("Full screen").on_hover_text("F11. H hides the controls.").clicked();
                });
            }
        });
    }

    fn timeline(&mut self, ui: &mut Ui, status: &Status) {
        let (response, painter) = ui.allocate_painter(vec2(ui.available_width(), 34.0), Sense::DRAG);
        let (rect, waveform, rate) = (response.rect, &status.info.waveform, u64::from(status.info.tick_rate.max(1)));
        // It grows by doubling, so that marks stand still.
        let natural = (status.furthest / rate / SHORTEST_SECONDS + 1).next_power_of_two() * SHORTEST_SECONDS * rate;
        let span = self.span.take().unwrap_or(natural.max(waveform.len() as u64 * rate / 100));
        let x = |tick: u64| rect.left() + rect.width() * (tick as f64 / span as f64) as f32;
        painter.rect_filled(rect, 3.0, WELL);
        painter.rect_filled(
            Rect::from_x_y_ranges(rect.left()..=x(status.furthest), rect.y_range()),
            3.0,
            TEXT.gamma_multiply(0.09),
        );
        let hundredth = |column: usize| {
            ((column as f64 / f64::from(rect.width()) * (span * 100 / rate) as f64) as usize).min(waveform.len())
        };
        for column in (0..rect.width() as usize).take_while(|&column| hundredth(column) < waveform.len()) {
            let peak = waveform[hundredth(column)..hundredth(column + 1).max(hundredth(column) + 1)]
                .iter()
                .copied()
                .fold(0.02, f32::max);
            painter.vline(
                rect.left() + column as f32,
                Rangef::point(rect.center().y).expand(peak * 15.0),
                Stroke::new(1.0, FAINT.gamma_multiply(0.6)),
            );
        }
        let roomy = |&seconds: &u64| x(seconds * rate) - rect.left() > 64.0;
        let step = [1, 2, 5, 10, 30, 60, 300, 900, 3600].into_iter().find(roomy).unwrap_or(span / rate).max(1);
        for second in (step..span.div_ceil(rate)).step_by(step as usize) {
            painter.vline(x(second * rate), rect.top()..=rect.top() + 5.0, Stroke::new(1.0, FAINT));
            let label = format!("{}:{:02}", second / 60, second % 60);
            painter.text(
                pos2(x(second * rate) + 3.0, rect.top()),
                Align2::LEFT_TOP,
                label,
                FontId::proportional(10.0),
                FAINT,
            );
        }
        for second in status.marks.iter() {
            let across = x(second * rate)..=x(((second + 1) * rate).min(status.furthest)).max(x(second * rate) + 2.0);
            painter.rect_filled(
                Rect::from_x_y_ranges(across, rect.bottom() - 3.0..=rect.bottom()),
                0.0,
                ACCENT.gamma_multiply(0.7),
            );
        }
        painter.vline(x(status.tick).max(rect.left() + 1.0), rect.y_range(), Stroke::new(2.0, ACCENT));
        if let Some(pointer) = response.interact_pointer_pos() {
            let tick =
                (f64::from(((pointer.x - rect.left()) / rect.width()).clamp(0.0, 1.0)) * span as f64).round() as u64;
            painter.vline(x(tick), rect.y_range(), Stroke::new(1.0, TEXT));
            if pointer_is_active(ui) {
                self.send(Request::Pause(true));
                self.send(Request::Seek(tick));
            }
            self.span = Some(span);
        }
    }
}
