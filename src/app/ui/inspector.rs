//! The top of the panel: the choice of overlay, and the telemetry.

use egui::{CollapsingHeader, Grid, RichText, Ui};

use super::controls::Controls;
use super::theme::FAINT;
use super::widgets::name_picker;
use crate::Stats;
use crate::app::messages::{Request, Status, WorldInfo};
use crate::app::selection::Layer;

/// Returns the overlays that the scene has something to show in, with their labels.
pub(super) fn offered_layers(info: &WorldInfo) -> Vec<(Layer, &'static str)> {
    let mut layers = vec![(Layer::None, "None")];
    if !info.flocks.is_empty() {
        layers.extend([(Layer::Cells, "Hash cells"), (Layer::Sight, "Sight")]);
    }
    if !info.routes.is_empty() {
        layers.push((Layer::Route, "Route"));
    }
    layers
}

/// Writes a whole number with commas between its thousands.
fn with_commas(number: impl ToString) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

fn row(ui: &mut Ui, name: &str, figure: String) {
    ui.label(RichText::new(name).color(FAINT));
    ui.monospace(figure);
    ui.end_row();
}

fn time_row(ui: &mut Ui, name: &str, ms: f64) {
    row(ui, name, format!("{ms:.2} ms"));
}

fn stats_rows(ui: &mut Ui, stats: &Stats) {
    for &(pass, ms) in &stats.pass_ms {
        time_row(ui, &format!("pass: {pass}"), ms);
    }
    row(ui, "agents", with_commas(stats.agents));
    row(ui, "neighbour checks", with_commas(stats.neighbour_checks));
    row(ui, "agents in a crowd", with_commas(stats.crowded_agents));
    row(ui, "moving grains", with_commas(stats.moving_grains));
    row(ui, "routes, live and peak", format!("{} and {}", stats.live_routes, stats.peak_routes));
    row(ui, "memory", format!("{:.1} MB", stats.memory as f64 / 1e6));
    for (name, figure) in stats.colonies.figures() {
        if figure > 0 {
            row(ui, &name.replace('_', " "), with_commas(figure));
        }
    }
    for (name, item) in &stats.colonies.items {
        row(ui, name, with_commas(item.stored + item.moving));
    }
}

impl Controls {
    pub(super) fn inspector(&mut self, ui: &mut Ui, status: &Status) {
        self.overlay_choice(ui, &status.info);
        for mites in &status.info.mites {
            self.mite_overlay_choice(ui, mites, status);
        }
        let section = CollapsingHeader::new("Telemetry").show(ui, |ui| self.telemetry(ui, status));
        self.selection.stats = section.body_returned.is_some();
    }

    fn overlay_choice(&mut self, ui: &mut Ui, info: &WorldInfo) {
        ui.horizontal(|ui| {
            ui.label(RichText::new("Overlay").color(FAINT)).on_hover_text("O");
            for (layer, label) in offered_layers(info) {
                ui.selectable_value(&mut self.selection.layer, layer, label);
            }
        });
        match self.selection.layer {
            Layer::Cells | Layer::Sight => name_picker(ui, "overlay's flock", &mut self.selection.flock, &info.flocks),
            Layer::Route => name_picker(ui, "overlay's route", &mut self.selection.route, &info.routes),
            Layer::None => {}
        }
    }

    /// Offers the choices of the `overlay` parameter of the mites that have this name.
    fn mite_overlay_choice(&mut self, ui: &mut Ui, name: &str, status: &Status) {
        let path = format!("mites.{name}.overlay");
        let Some(setting) = status.settings.iter().find(|setting| setting.path == path) else { return };
        ui.horizontal(|ui| {
            ui.label(RichText::new(name).color(FAINT))
                .on_hover_text("This is part of the picture, so exports show it too.");
            for &choice in setting.parameter.choices() {
                if ui.selectable_label(setting.value.as_str() == Some(choice), choice).clicked() {
                    self.send(Request::Edit(path.clone(), choice.into()));
                }
            }
        });
    }

    fn telemetry(&self, ui: &mut Ui, status: &Status) {
        ui.spacing_mut().interact_size.y = 14.0;
        ui.label(RichText::new(&status.info.device).color(FAINT));
        Grid::new("telemetry").min_col_width(150.0).show(ui, |ui| {
            time_row(ui, "a tick", status.tick_ms);
            time_row(ui, "a picture", status.draw_ms);
            time_row(ui, "the window's frame", self.frame_ms);
            if let Some(stats) = &status.stats {
                stats_rows(ui, stats);
            }
        });
    }
}
