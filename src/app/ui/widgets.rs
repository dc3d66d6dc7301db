//! The control for one parameter, chosen from its declaration and its value.

use std::ops::RangeInclusive;

use egui::{Color32, ComboBox, DragValue, Slider, SliderClamping, TextEdit, Ui};

use crate::Value;
use crate::app::messages::Setting;
use crate::app::overlay::short;

/// Where a slider ends. Any value in the declared range can still be typed, or dragged in the box beside it.
fn span(setting: &Setting, limits: &RangeInclusive<f64>) -> RangeInclusive<f64> {
    let (first, (least, most)) = (setting.first.as_f64().unwrap_or(0.0), limits.clone().into_inner());
    let usual = match setting.parameter.unit() {
        _ if most - least <= 360.0 => return limits.clone(),
        "degrees" => return 0.0..=360.0,
        _ if setting.parameter.help().starts_with("Weight") => 5.0,
        _ if first != 0.0 => 0.0,
        "seconds" | "" => 2.0,
        "1/s" => 10.0,
        "agents" | "agents/s" => 100_000.0,
        _ => 200.0,
    };
    let reach = (3.0 * first.abs()).max(usual);
    (if first < 0.0 { -reach } else { 0.0 }).max(least)..=reach.min(most)
}

fn number(ui: &mut Ui, setting: &Setting, value: &mut Value, mut number: f64) -> bool {
    let limits = setting.parameter.range().unwrap_or(0.0..=f64::MAX);
    let (span, whole) =
        (span(setting, &limits), matches!(setting.first, Value::Integer(_)) && !setting.path.contains(".params."));
    let (speed, before) = ((span.end() - span.start()) / 300.0, number);
    let slid = ui.add(Slider::new(&mut number, span).clamping(SliderClamping::Never).show_value(false)).changed();
    let shown = |number: f64, _| if number.fract() == 0.0 { number } else { short(number) }.to_string();
    let typed =
        ui.add(DragValue::new(&mut number).speed(speed).custom_formatter(shown).update_while_editing(false)).changed();
    let number = if whole { number.round() } else { number }.clamp(*limits.start(), *limits.end());
    let changed = (slid || typed) && number != before && number.is_finite();
    if changed {
        *value = if whole { Value::Integer(number as i128) } else { number.into() };
    }
    changed
}

fn color(ui: &mut Ui, value: &mut Value) -> bool {
    let Some(color) = value.as_str().and_then(|hex| Color32::from_hex(hex).ok()) else { return false };
    let mut bytes = color.to_srgba_unmultiplied();
    let changed = ui.color_edit_button_srgba_unmultiplied(&mut bytes).changed();
    if changed {
        *value = bytes[..if bytes[3] == 255 { 3 } else { 4 }]
            .iter()
            .fold("#".to_string(), |hex, byte| format!("{hex}{byte:02x}"))
            .into();
    }
    changed
}

/// Anything, as it is written in a scene. It counts once the field is left.
fn text(ui: &mut Ui, value: &mut Value) -> bool {
    let (id, written) = (ui.scope_id().with("typed"), value.as_str().map_or_else(|| value.to_string(), String::from));
    if written.len() > 2000 || written.contains('\n') {
        ui.weak("edit it in the file");
        return false;
    }
    let mut typed = ui.data_mut(|data| data.remove_temp::<String>(id)).unwrap_or(written.clone());
    let field = ui.add(TextEdit::singleline(&mut typed).desired_width(ui.available_width() - 8.0));
    let changed = field.lost_focus() && typed != written && !ui.input(|input| input.key_pressed(egui::Key::Escape));
    if changed {
        *value = if value.as_str().is_some() && !typed.starts_with(['{', '[']) {
            typed.into()
        } else {
            Value::parse(&typed)
        };
    } else if field.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, typed));
    }
    changed
}

/// Returns whether `value` was changed.
pub(super) fn control(ui: &mut Ui, setting: &Setting, value: &mut Value) -> bool {
    let (choices, is_color) = (setting.parameter.choices(), setting.parameter.accepts().contains("CSS colour"));
    match value {
        Value::Bool(on) => ui.checkbox(on, "").changed(),
        Value::Integer(_) if setting.parameter.range().is_none() => text(ui, value),
        Value::Integer(_) | Value::Float(_) => {
            let now = value.as_f64().unwrap_or(0.0);
            number(ui, setting, value, now)
        }
        Value::Text(word) if !choices.is_empty() => {
            let before = word.clone();
            ComboBox::from_id_salt("choice").width(92.0).selected_text(&before).show_ui(ui, |ui| {
                choices.iter().for_each(|&choice| _ = ui.selectable_value(word, choice.into(), choice));
            });
            *word != before
        }
        Value::Text(_) if is_color => color(ui, value),
        Value::List(colors) if is_color && colors.len() <= 8 => {
            (ui.spacing_mut().interact_size.x, ui.spacing_mut().item_spacing.x) = (22.0, 2.0);
            colors.iter_mut().filter_map(|stop| color(ui, stop).then_some(())).count() > 0
        }
        Value::List(pair) if pair.len() == 2 && pair.iter().all(|number| matches!(number, Value::Float(_))) => {
            let coordinate = |value: &mut Value| {
                let mut number = value.as_f64()?;
                ui.add(DragValue::new(&mut number).max_decimals(2).update_while_editing(false))
                    .changed()
                    .then(|| *value = number.into())
            };
            pair.iter_mut().filter_map(coordinate).count() > 0
        }
        _ => text(ui, value),
    }
}
