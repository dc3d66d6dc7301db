//! The telemetry, and the choice of overlay.

use egui::{CollapsingHeader, Grid, RichText, Ui};

use super::controls::Controls;
use super::theme::FAINT;
use super::toolbar::choose;
use crate::app::messages::{Layer, Request, Status, WorldInfo};

impl Layer {
    /// Those that the scene has something to show in, with their names.
    pub(super) fn offered(info: &WorldInfo) -> Vec<(Self, &'static str)> {
        let (flocks, routes) = (!info.flocks.is_empty(), !info.routes.is_empty());
        let all = [
            (Self::None, "None", true),
            (Self::Cells, "Hash cells", flocks),
            (Self::Sight, "Sight", flocks),
            (Self::Route, "Route", routes),
        ];
        all.into_iter().filter_map(|(layer, name, offered)| offered.then_some((layer, name))).collect()
    }
}

/// With a comma between thousands.
fn count(number: impl ToString) -> String {
    let digits = number.to_string();
    digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect::<Vec<_>>().join(",")
}

impl Controls {
    pub(super) fn inspector(&mut self, ui: &mut Ui, status: &Status) {
        let info = &status.info;
        ui.horizontal(|ui| {
            ui.label(RichText::new("Overlay").color(FAINT)).on_hover_text("O");
            Layer::offered(info)
                .into_iter()
                .for_each(|(layer, name)| _ = ui.selectable_value(&mut self.selection.layer, layer, name));
        });
        match self.selection.layer {
            Layer::Cells | Layer::Sight => choose(ui, "overlay's flock", &mut self.selection.flock, &info.flocks),
            Layer::Route => choose(ui, "overlay's route", &mut self.selection.route, &info.routes),
            Layer::None => {}
        }
        for swarm in &info.mites {
            let path = format!("mites.{swarm}.overlay");
            let Some(setting) = status.settings.iter().find(|setting| setting.path == path) else { continue };
            ui.horizontal(|ui| {
                ui.label(RichText::new(swarm).color(FAINT))
                    .on_hover_text("This is part of the picture, so exports show it too.");
                for &choice in setting.parameter.choices() {
                    if ui.selectable_label(setting.value.as_str() == Some(choice), choice).clicked() {
                        self.send(Request::Edit(path.clone(), choice.into()));
                    }
                }
            });
        }
        let section = CollapsingHeader::new("Telemetry").show(ui, |ui| {
            let time = |name: &str, ms: f64| (name.to_string(), format!("{ms:.2} ms"));
            let mut rows = vec![
                time("a tick", status.tick_ms),
                time("a picture", status.draw_ms),
                time("the window's frame", self.frame_ms),
            ];
            if let Some(stats) = &status.stats {
                rows.extend(stats.pass_ms.iter().map(|(pass, ms)| time(&format!("pass: {pass}"), *ms)));
                let figures = [
                    ("agents", count(stats.agents)),
                    ("neighbour checks", count(stats.neighbour_checks)),
                    ("agents in a crowd", count(stats.crowded_agents)),
                    ("moving grains", count(stats.moving_grains)),
                    ("routes, live and peak", format!("{} and {}", stats.live_routes, stats.peak_routes)),
                    ("memory", format!("{:.1} MB", stats.memory as f64 / 1e6)),
                ];
                rows.extend(figures.map(|(name, figure)| (name.to_string(), figure)));
                let of_colonies = stats.colonies.figures().into_iter().filter(|(_, figure)| *figure > 0);
                rows.extend(of_colonies.map(|(name, figure)| (name.replace('_', " "), count(figure))));
                rows.extend(
                    stats.colonies.items.iter().map(|(name, item)| (name.clone(), count(item.stored + item.moving))),
                );
            }
            ui.spacing_mut().interact_size.y = 14.0;
            ui.label(RichText::new(&info.device).color(FAINT));
            Grid::new("telemetry").min_col_width(150.0).show(ui, |ui| {
                for (name, figure) in rows {
                    ui.label(RichText::new(name).color(FAINT));
                    ui.monospace(figure);
                    ui.end_row();
                }
            });
        });
        self.selection.stats = section.body_returned.is_some();
    }
}
