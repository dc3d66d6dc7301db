//! The panel at the side: every parameter of the scene, by table.

use egui::{Align, CollapsingHeader, Id, Label, Layout, RichText, ScrollArea, Sense, TextEdit, Ui, vec2};

use super::controls::{Controls, Draft};
use super::theme::{ACCENT, FAINT, TEXT};
use super::widgets::value_editor;
use crate::Value;
use crate::app::messages::{Request, Setting, Status};

/// The width of the column of names, in the window's points.
const NAME_WIDTH: f32 = 112.0;

/// Splits a setting's path into the table that it is listed under, and its key there.
fn split_path(setting: &Setting) -> (&str, &str) {
    let path = setting.path.as_str();
    let dot = if setting.parameter.name() == "params" { path.rfind(".params.") } else { path.rfind('.') };
    match dot {
        Some(dot) => (&path[..dot], &path[dot + 1..]),
        None => ("world", path),
    }
}

fn table_of(setting: &Setting) -> &str {
    split_path(setting).0
}

/// Shows a parameter's name, with its help as a tooltip. The name is in the accent colour if the parameter follows a
/// curve, and faint if its value turns it off. That of the chosen parameter is underlined. Returns whether it was clicked.
fn name_label(ui: &mut Ui, setting: &Setting, value: &Value, is_chosen: bool) -> bool {
    let (_, key) = split_path(setting);
    let name = key.trim_start_matches("params.").replace('_', " ");
    let is_off = value.as_f64() == Some(0.0) || value.as_str() == Some("");
    let color = match setting.curve {
        Some(_) => ACCENT,
        None if is_off => FAINT,
        None => TEXT,
    };
    let text = RichText::new(name).color(color);
    let text = if is_chosen { text.underline() } else { text };
    let label = ui.allocate_ui_with_layout(vec2(NAME_WIDTH, 22.0), Layout::left_to_right(Align::Center), |ui| {
        ui.set_min_width(NAME_WIDTH);
        ui.add(Label::new(text).sense(Sense::CLICK).truncate().show_tooltip_when_elided(false))
    });
    let label = label.inner.on_hover_ui(|ui| {
        ui.monospace(&setting.path);
        ui.label(setting.parameter.help());
        ui.label(RichText::new(format!("Takes {}.", setting.parameter.accepts())).color(FAINT));
        if let Some(curve) = &setting.curve {
            let effect = if is_chosen && !setting.keyframes.is_empty() { "sets a keyframe" } else { "ends that" };
            ui.label(RichText::new(format!("It follows {curve}. Changing it {effect}.")).color(ACCENT));
        }
        if setting.parameter.allows_curves() && !is_chosen {
            ui.label(RichText::new("Click to edit its keyframes on the timeline.").color(FAINT));
        } else if is_chosen && value.as_f64().is_some() {
            ui.label(RichText::new("Press M, and then move a MIDI controller, to bind it.").color(FAINT));
        }
    });
    label.clicked()
}

fn unit_label(ui: &mut Ui, unit: &str) {
    let short = unit.replace("points", "pt").replace("seconds", "s").replace("degrees", "°");
    ui.add(Label::new(RichText::new(short).small().color(FAINT)).truncate());
}

impl Controls {
    pub(super) fn panel(&mut self, ui: &mut Ui, status: &Status) {
        ui.add_space(6.0);
        self.search_box(ui);
        let query = self.search.trim().to_lowercase().replace(' ', "_");
        let found: Vec<_> =
            status.settings.iter().filter(|setting| setting.path.to_lowercase().contains(&query)).collect();
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            if query.is_empty() {
                self.inspector(ui, status);
                ui.separator();
            } else if found.is_empty() {
                ui.label(RichText::new("No parameter has that in its path.").color(FAINT));
            }
            for table in found.chunk_by(|a, b| table_of(a) == table_of(b)) {
                let heading = table_of(table[0]);
                let is_first_flock =
                    status.info.flocks.first().is_some_and(|name| heading.strip_prefix("flock.") == Some(name));
                // A search has headers of its own, so that opening them leaves the usual ones as they were.
                let header =
                    CollapsingHeader::new(RichText::new(heading).strong()).id_salt((heading, query.is_empty()));
                header
                    .default_open(is_first_flock || !query.is_empty())
                    .show(ui, |ui| self.table(ui, table, status.tick));
            }
        });
    }

    fn search_box(&mut self, ui: &mut Ui) {
        let id = Id::unique("search");
        // The focus is given before the box is shown, so that the box gets this frame's text.
        if std::mem::take(&mut self.starts_search) {
            self.search.clear();
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        ui.add(
            TextEdit::singleline(&mut self.search)
                .id(id)
                .hint_text("Find a parameter  (Ctrl+F)")
                .margin(vec2(6.0, 4.0))
                .desired_width(f32::INFINITY),
        );
    }

    /// Shows a table's live parameters, and then those whose change rebuilds the world.
    fn table(&mut self, ui: &mut Ui, settings: &[&Setting], tick: u64) {
        let (live, fixed): (Vec<&Setting>, Vec<_>) = settings.iter().partition(|setting| setting.parameter.is_live());
        for setting in live {
            self.row(ui, setting, tick);
        }
        if !fixed.is_empty() {
            ui.add_space(2.0);
            ui.label(RichText::new("Changing these starts the world again").small().color(FAINT));
        }
        for setting in fixed {
            self.row(ui, setting, tick);
        }
    }

    /// Shows one parameter, and sends any change to it. If it is the chosen one and has keyframes, a change sets one at
    /// `tick`.
    fn row(&mut self, ui: &mut Ui, setting: &Setting, tick: u64) {
        let path = &setting.path;
        let is_chosen = *path == self.chosen_path;
        let draft = self.drafts.get(path);
        let has_unsent_draft = draft.is_some_and(|draft| draft.request.is_none());
        let mut value = draft.map_or(&setting.value, |draft| &draft.value).clone();
        let mut changed = false;
        ui.horizontal(|ui| {
            if name_label(ui, setting, &value, is_chosen) && setting.parameter.allows_curves() {
                self.chosen_path = if is_chosen { String::new() } else { path.clone() };
            }
            changed = ui.push_id(path, |ui| value_editor(ui, setting, &mut value)).inner;
            if value.as_f64().is_some() {
                unit_label(ui, setting.parameter.unit());
            }
        });
        if changed || has_unsent_draft {
            let sets_keyframe = is_chosen && !setting.keyframes.is_empty();
            // A change that builds a world waits until the pointer lets go.
            let builds_world = sets_keyframe || !setting.parameter.is_live();
            let request = if builds_world && ui.input(|input| input.pointer.any_down()) {
                None
            } else if sets_keyframe {
                Some(self.send_keyframes(setting, setting.keyframes.with_value_at(tick, value.clone())))
            } else {
                Some(self.send(Request::Edit(path.clone(), value.clone())))
            };
            self.drafts.insert(path.clone(), Draft { value, request });
        }
    }
}
