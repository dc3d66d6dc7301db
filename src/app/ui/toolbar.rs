//! The row of tools, and of what is done with the piece.

use egui::{Align, Button, ComboBox, Layout, ProgressBar, RichText, Slider, Ui};

use super::controls::Controls;
use super::theme::{ACCENT, FAINT};
use super::tools::{TOOLS, Tool};
use crate::app::messages::{Request, Status};

const SIDES: [(u32, &str); 4] = [(640, "640"), (1280, "1280"), (1920, "1920"), (3840, "4K")];
const FORMATS: [(&str, &str); 4] = [(".mp4", "MP4"), (".mov", "ProRes"), (".gif", "GIF"), ("/%05d.png", "PNGs")];

/// Offers a choice, if there is one.
pub(super) fn choose(ui: &mut Ui, id: &str, chosen: &mut String, names: &[String]) {
    if names.len() > 1 {
        ComboBox::from_id_salt(id).selected_text(chosen.as_str()).show_ui(ui, |ui| {
            names.iter().for_each(|name| _ = ui.selectable_value(chosen, name.clone(), name));
        });
    }
}

impl Controls {
    pub(super) fn toolbar(&mut self, ui: &mut Ui, status: &Status) {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            self.output_buttons(ui, status);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                egui::ScrollArea::horizontal().show(ui, |ui| self.tools(ui, status));
            });
        });
    }

    fn tools(&mut self, ui: &mut Ui, status: &Status) {
        self.tool = Some(self.tool).filter(|tool| tool.lacks(&status.info).is_none()).unwrap_or_default();
        // There is no room for every tool, so a group that the scene has no use for is left out.
        let is_of_use = |tool: Tool| tool.lacks(&status.info).is_none();
        for group in TOOLS.into_iter().filter(|group| group.iter().any(|&(tool, ..)| is_of_use(tool))) {
            for &(tool, name, key, help) in group {
                let lacks = tool.lacks(&status.info);
                let button = ui.add_enabled(lacks.is_none(), Button::selectable(self.tool == tool, name));
                if button
                    .on_hover_text(format!("{help}  ({})", key.symbol_or_name()))
                    .on_disabled_hover_text(lacks.unwrap_or_default())
                    .clicked()
                {
                    self.tool = tool;
                }
            }
            ui.separator();
        }
        match self.tool {
            Tool::Follow | Tool::Spawn | Tool::Remove | Tool::Box => {
                choose(ui, "tool's flock", &mut self.selection.flock, &status.info.flocks)
            }
            Tool::Goal => choose(ui, "tool's route", &mut self.selection.route, &status.info.routes),
            Tool::Send => choose(ui, "tool's tank", &mut self.selection.tank, &status.info.tanks),
            Tool::Food | Tool::Found | Tool::Abandon => {
                choose(ui, "tool's ants", &mut self.selection.ants, &status.info.ants)
            }
            Tool::Build => choose(ui, "tool's depot", &mut self.selection.depot, &status.info.depots),
            _ => {}
        }
        if self.tool.has_radius() {
            ui.label(RichText::new("Size").color(FAINT));
            ui.add(Slider::new(&mut self.brush, 1.0..=120.0).logarithmic(true).show_value(false));
        }
    }

    /// From right to left.
    fn output_buttons(&mut self, ui: &mut Ui, status: &Status) {
        if let Some(done) = status.exporting {
            if ui.button("Stop").on_hover_text("Keep the frames so far as a shorter film.").clicked() {
                self.send(Request::CancelExport);
            }
            ui.add(ProgressBar::new(done).desired_width(110.0).show_percentage());
        } else {
            let menu =
                egui::containers::menu::MenuConfig::new().close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
            egui::containers::menu::MenuButton::new("Export…").config(menu).ui(ui, |ui| self.export_menu(ui, status));
        }
        if ui.button("Screenshot").on_hover_text("Write the picture as a PNG.  (P)").clicked() {
            self.send(Request::Screenshot);
        }
        let save = if status.unsaved { RichText::new("Save").color(ACCENT) } else { "Save".into() };
        if ui.button(save).on_hover_text("Write the panel's changes to the scene's file.  (Ctrl+S)").clicked() {
            self.send(Request::Save);
        }
    }

    fn export_menu(&mut self, ui: &mut Ui, status: &Status) {
        ui.set_width(250.0);
        let seconds = status.furthest as f64 / f64::from(status.info.tick_rate);
        ui.label(format!("This take, all {seconds:.1} seconds of it, through the scene's camera."));
        ui.label(RichText::new("Pixels on the longer side").small().color(FAINT));
        ui.horizontal(|ui| {
            SIDES.iter().for_each(|&(side, name)| _ = ui.selectable_value(&mut self.export_options.side, side, name))
        });
        ui.label(RichText::new("Format").small().color(FAINT));
        ui.horizontal(|ui| {
            FORMATS
                .iter()
                .for_each(|&(suffix, name)| _ = ui.selectable_value(&mut self.export_options.suffix, suffix, name))
        });
        ui.separator();
        if ui.button(RichText::new("Export  (Ctrl+E)").color(ACCENT)).clicked() {
            self.send(Request::Export(self.export_options));
            ui.close();
        }
    }
}
