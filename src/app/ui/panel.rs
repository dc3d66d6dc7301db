//! Every parameter of the scene, by table.

use egui::{Align, CollapsingHeader, Id, Label, Layout, RichText, ScrollArea, TextEdit, Ui, vec2};

use super::controls::Controls;
use super::theme::{ACCENT, FAINT, TEXT};
use super::widgets::control;
use crate::app::messages::{Request, Setting, Status};

const NAME_WIDTH: f32 = 112.0;

impl Setting {
    /// The path of its table, and the rest.
    fn parts(&self) -> (&str, &str) {
        let start = if self.parameter.name() == "params" { self.path.rfind(".params.") } else { self.path.rfind('.') };
        start.map_or(("world", &self.path), |dot| (&self.path[..dot], &self.path[dot + 1..]))
    }
}

impl Controls {
    pub(super) fn panel(&mut self, ui: &mut Ui, status: &Status) {
        ui.add_space(6.0);
        let search = Id::unique("search");
        // Before the box is shown, so that it gets this frame's text.
        if std::mem::take(&mut self.finds) {
            self.filter.clear();
            ui.memory_mut(|memory| memory.request_focus(search));
        }
        ui.add(
            TextEdit::singleline(&mut self.filter)
                .id(search)
                .hint_text("Find a parameter  (Ctrl+F)")
                .margin(vec2(6.0, 4.0))
                .desired_width(f32::INFINITY),
        );
        let filter = self.filter.trim().to_lowercase().replace(' ', "_");
        let found: Vec<_> =
            status.settings.iter().filter(|setting| setting.path.to_lowercase().contains(&filter)).collect();
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            if filter.is_empty() {
                self.inspector(ui, status);
                ui.separator();
            } else if found.is_empty() {
                ui.label(RichText::new("No parameter has that in its path.").color(FAINT));
            }
            for table in found.chunk_by(|a, b| a.parts().0 == b.parts().0) {
                let heading = table[0].parts().0;
                let is_first_flock =
                    status.info.flocks.first().is_some_and(|name| heading.strip_prefix("flock.") == Some(name));
                let header =
                    CollapsingHeader::new(RichText::new(heading).strong()).id_salt((heading, filter.is_empty()));
                header.default_open(is_first_flock || !filter.is_empty()).show(ui, |ui| self.table(ui, table));
            }
        });
    }

    /// The live values, and then those that start the world again.
    fn table(&mut self, ui: &mut Ui, settings: &[&Setting]) {
        let (live, fixed): (Vec<&Setting>, Vec<_>) = settings.iter().partition(|setting| setting.parameter.is_live());
        live.iter().for_each(|setting| self.row(ui, setting));
        if !fixed.is_empty() {
            ui.add_space(2.0);
            ui.label(RichText::new("Changing these starts the world again").small().color(FAINT));
        }
        fixed.iter().for_each(|setting| self.row(ui, setting));
    }

    fn row(&mut self, ui: &mut Ui, setting: &Setting) {
        let Setting { path, parameter, curve, .. } = setting;
        let mut value = self.drafts.get(path).map_or(&setting.value, |(draft, _)| draft).clone();
        let row = ui.horizontal(|ui| {
            let name = setting.parts().1.trim_start_matches("params.").replace('_', " ");
            let is_off = value.as_f64() == Some(0.0) || value.as_str() == Some("");
            let name = RichText::new(name).color(if curve.is_some() {
                ACCENT
            } else if is_off {
                FAINT
            } else {
                TEXT
            });
            let label =
                ui.allocate_ui_with_layout(vec2(NAME_WIDTH, 22.0), Layout::left_to_right(Align::Center), |ui| {
                    ui.set_min_width(NAME_WIDTH);
                    ui.add(Label::new(name).truncate().show_tooltip_when_elided(false))
                });
            label.inner.on_hover_ui(|ui| {
                ui.monospace(path);
                ui.label(parameter.help());
                ui.label(RichText::new(format!("Takes {}.", parameter.accepts())).color(FAINT));
                curve.iter().for_each(|curve| {
                    _ = ui.label(RichText::new(format!("It follows {curve}. Changing it ends that.")).color(ACCENT))
                });
            });
            let change = ui.push_id(path, |ui| control(ui, setting, &mut value)).inner;
            if value.as_f64().is_some() {
                ui.add(
                    Label::new(
                        RichText::new(
                            parameter.unit().replace("points", "pt").replace("seconds", "s").replace("degrees", "°"),
                        )
                        .small()
                        .color(FAINT),
                    )
                    .truncate(),
                );
            }
            change
        });
        // A fixed value waits until the hand lets go, since each change of it builds a world.
        let (changed, waiting) = (row.inner, self.drafts.get(path).is_some_and(|(_, sent)| sent.is_none()));
        let holds = !parameter.is_live() && ui.input(|input| input.pointer.any_down());
        if changed || waiting {
            let sent = (!holds).then(|| self.send(Request::Edit(path.clone(), value.clone())));
            self.drafts.insert(path.clone(), (value, sent));
        }
    }
}
