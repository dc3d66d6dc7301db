//! The top row: the tools, and the buttons that save and export.

use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{Align, Button, Layout, PopupCloseBehavior, ProgressBar, RichText, ScrollArea, Slider, Ui};

use super::controls::Controls;
use super::theme::{ACCENT, FAINT};
use super::tools::{TOOLS, Tool};
use super::widgets::name_picker;
use crate::app::messages::{Request, Status, WorldInfo};

/// The choices of `ExportOptions::side`, with their labels.
const SIDES: [(u32, &str); 4] = [(640, "640"), (1280, "1280"), (1920, "1920"), (3840, "4K")];
/// The choices of `ExportOptions::suffix`, with their labels.
const FORMATS: [(&str, &str); 4] = [(".mp4", "MP4"), (".mov", "ProRes"), (".gif", "GIF"), ("/%05d.png", "PNGs")];

impl Controls {
    pub(super) fn toolbar(&mut self, ui: &mut Ui, status: &Status) {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            self.output_buttons(ui, status);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ScrollArea::horizontal().show(ui, |ui| {
                    self.tool_buttons(ui, &status.info);
                    self.tool_options(ui, &status.info);
                });
            });
        });
    }

    fn tool_buttons(&mut self, ui: &mut Ui, info: &WorldInfo) {
        if !self.tool.is_enabled(info) {
            self.tool = Tool::default();
        }
        for group in TOOLS {
            // There is no room for every tool, so a group that the scene has no use for is left out.
            if !group.iter().any(|(tool, ..)| tool.is_enabled(info)) {
                continue;
            }
            for &(tool, label, key, help) in group {
                let button = ui
                    .add_enabled(tool.is_enabled(info), Button::selectable(self.tool == tool, label))
                    .on_hover_text(format!("{help}  ({})", key.symbol_or_name()))
                    .on_disabled_hover_text(tool.why_disabled(info).unwrap_or_default());
                if button.clicked() {
                    self.tool = tool;
                }
            }
            ui.separator();
        }
    }

    /// Shows the choice of what the tool acts on, and of the brush's size.
    fn tool_options(&mut self, ui: &mut Ui, info: &WorldInfo) {
        let selection = &mut self.selection;
        match self.tool {
            Tool::Follow | Tool::Spawn | Tool::Remove | Tool::Box => {
                name_picker(ui, "tool's flock", &mut selection.flock, &info.flocks)
            }
            Tool::Goal => name_picker(ui, "tool's route", &mut selection.route, &info.routes),
            Tool::Send => name_picker(ui, "tool's tank", &mut selection.tank, &info.tanks),
            Tool::Food | Tool::Found | Tool::Abandon => name_picker(ui, "tool's ants", &mut selection.ants, &info.ants),
            Tool::Build => name_picker(ui, "tool's depot", &mut selection.depot, &info.depots),
            _ => {}
        }
        if self.tool.has_radius() {
            ui.label(RichText::new("Size").color(FAINT));
            ui.add(Slider::new(&mut self.brush_radius, 1.0..=120.0).logarithmic(true).show_value(false));
        }
    }

    /// Shows Export, Screenshot and Save, which are laid out from right to left.
    fn output_buttons(&mut self, ui: &mut Ui, status: &Status) {
        if let Some(progress) = status.exporting {
            if ui.button("Stop").on_hover_text("Keep the frames so far as a shorter film.").clicked() {
                self.send(Request::CancelExport);
            }
            ui.add(ProgressBar::new(progress).desired_width(110.0).show_percentage());
        } else {
            let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
            MenuButton::new("Export…").config(config).ui(ui, |ui| self.export_menu(ui, status));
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
            for (side, label) in SIDES {
                ui.selectable_value(&mut self.export_options.side, side, label);
            }
        });
        ui.label(RichText::new("Format").small().color(FAINT));
        ui.horizontal(|ui| {
            for (suffix, label) in FORMATS {
                ui.selectable_value(&mut self.export_options.suffix, suffix, label);
            }
        });
        ui.separator();
        if ui.button(RichText::new("Export  (Ctrl+E)").color(ACCENT)).clicked() {
            self.send(Request::Export(self.export_options));
            ui.close();
        }
    }
}
