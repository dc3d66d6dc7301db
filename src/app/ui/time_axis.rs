//! The timeline's scale, and what is painted along it.

use egui::{Align2, FontId, Painter, Rangef, Rect, Stroke, pos2};

use super::theme::{ACCENT, FAINT};
use crate::app::messages::{Status, WAVEFORM_RATE};

/// The intervals between the ruler's labels to choose from, in seconds.
const RULER_STEPS: [u64; 9] = [1, 2, 5, 10, 30, 60, 300, 900, 3600];
/// The ruler's labels are further apart than this, in the window's points.
const MIN_LABEL_GAP: f32 = 64.0;

/// The timeline's place in the window, and its scale.
pub(super) struct TimeAxis {
    pub rect: Rect,
    /// The ticks from its left end to its right.
    pub span: u64,
    pub tick_rate: u64,
}

impl TimeAxis {
    pub(super) fn x_of_tick(&self, tick: u64) -> f32 {
        self.rect.left() + self.rect.width() * (tick as f64 / self.span as f64) as f32
    }

    fn x_of_second(&self, second: u64) -> f32 {
        self.x_of_tick(second * self.tick_rate)
    }

    pub(super) fn tick_at(&self, x: f32) -> u64 {
        let share = ((x - self.rect.left()) / self.rect.width()).clamp(0.0, 1.0);
        (f64::from(share) * self.span as f64).round() as u64
    }

    /// Paints a vertical line for each column, as tall as the sound's peak there.
    pub(super) fn paint_waveform(&self, painter: &Painter, waveform: &[f32]) {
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

    pub(super) fn paint_ruler(&self, painter: &Painter) {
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
    pub(super) fn paint_marks(&self, painter: &Painter, status: &Status) {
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
