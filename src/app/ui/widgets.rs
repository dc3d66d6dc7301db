//! Widgets that edit a value. A parameter's is chosen from its declaration and its value, and returns whether it made a
//! change.

use std::ops::RangeInclusive;

use egui::{Color32, ComboBox, DragValue, Key, Slider, SliderClamping, TextEdit, Ui};

use crate::Value;
use crate::app::messages::Setting;
use crate::app::overlay::four_digits;

/// A declared range up to this wide is given to the slider whole.
const MAX_WHOLE_RANGE: f64 = 360.0;
/// Dragging a number's box by this many points covers the span of its slider.
const DRAG_DISTANCE: f64 = 300.0;
/// The most bytes in a value that gets a text field.
const MAX_TEXT_LENGTH: usize = 2000;
/// The most colours in a list that gets a button for each.
const MAX_COLOR_BUTTONS: usize = 8;

/// Shows the widget that suits a parameter. Returns whether `value` was changed.
pub(super) fn value_editor(ui: &mut Ui, setting: &Setting, value: &mut Value) -> bool {
    let choices = setting.parameter.choices();
    let is_color = setting.parameter.accepts().contains("CSS colour");
    // A ramp of two stops is no point, since it can be given more.
    let is_list = setting.parameter.accepts().starts_with("a list");
    match value {
        Value::Bool(on) => ui.checkbox(on, "").changed(),
        Value::Integer(_) if setting.parameter.range().is_none() => text_field(ui, value),
        Value::Integer(_) | Value::Float(_) => number_slider(ui, setting, value),
        Value::Text(word) if !choices.is_empty() => choice_box(ui, word, choices),
        Value::Text(_) if is_color => color_button(ui, value),
        Value::List(colors) if is_color && colors.len() <= MAX_COLOR_BUTTONS => color_buttons(ui, colors),
        Value::List(pair) if !is_list && matches!(pair.as_slice(), [Value::Float(_), Value::Float(_)]) => {
            coordinates(ui, pair)
        }
        _ => text_field(ui, value),
    }
}

/// Shows a menu of `names`, unless there is only one to choose.
pub(super) fn name_picker(ui: &mut Ui, id: &str, chosen: &mut String, names: &[String]) {
    if names.len() > 1 {
        ComboBox::from_id_salt(id).selected_text(chosen.as_str()).show_ui(ui, |ui| {
            for name in names {
                ui.selectable_value(chosen, name.clone(), name);
            }
        });
    }
}

/// Returns where a slider starts and ends: at three times the initial value, or at what is usual for the unit. Any
/// value within `limits` can still be typed, or dragged in the box beside the slider.
pub(super) fn slider_span(setting: &Setting, limits: &RangeInclusive<f64>) -> RangeInclusive<f64> {
    let unit = setting.parameter.unit();
    if limits.end() - limits.start() <= MAX_WHOLE_RANGE {
        return limits.clone();
    }
    if unit == "degrees" {
        return 0.0..=360.0;
    }
    let initial = setting.initial.as_f64().unwrap_or(0.0);
    let min_reach = match unit {
        _ if setting.parameter.help().starts_with("Weight") => 5.0,
        _ if initial != 0.0 => 0.0,
        "seconds" | "" => 2.0,
        "1/s" => 10.0,
        "agents" | "agents/s" => 100_000.0,
        _ => 200.0,
    };
    let reach = (3.0 * initial.abs()).max(min_reach);
    let start = if initial < 0.0 { -reach } else { 0.0 };
    start.max(*limits.start())..=reach.min(*limits.end())
}

fn format_number(number: f64) -> String {
    if number.fract() == 0.0 { number.to_string() } else { four_digits(number).to_string() }
}

/// Shows a slider, with a box beside it to drag or type in.
fn number_slider(ui: &mut Ui, setting: &Setting, value: &mut Value) -> bool {
    let limits = setting.parameter.range().unwrap_or(0.0..=f64::MAX);
    let span = slider_span(setting, &limits);
    let drag_speed = (span.end() - span.start()) / DRAG_DISTANCE;
    // A rule's `params` are floats, even where the scene writes a whole number.
    let is_integer = matches!(setting.initial, Value::Integer(_)) && !setting.path.contains(".params.");
    let before = value.as_f64().unwrap_or(0.0);

    let mut number = before;
    let slider = ui.add(Slider::new(&mut number, span).clamping(SliderClamping::Never).show_value(false));
    let number_box = ui.add(
        DragValue::new(&mut number)
            .speed(drag_speed)
            .custom_formatter(|number, _| format_number(number))
            .update_while_editing(false),
    );
    if is_integer {
        number = number.round();
    }
    number = number.clamp(*limits.start(), *limits.end());
    let changed = (slider.changed() || number_box.changed()) && number != before && number.is_finite();
    if changed {
        *value = if is_integer { Value::Integer(number as i128) } else { number.into() };
    }
    changed
}

fn choice_box(ui: &mut Ui, word: &mut String, choices: &[&str]) -> bool {
    let before = word.clone();
    ComboBox::from_id_salt("choice").width(92.0).selected_text(&before).show_ui(ui, |ui| {
        for &choice in choices {
            ui.selectable_value(word, choice.into(), choice);
        }
    });
    *word != before
}

/// Shows a picker for a colour that is written in hex, and nothing for any other value.
fn color_button(ui: &mut Ui, value: &mut Value) -> bool {
    let Some(color) = value.as_str().and_then(|hex| Color32::from_hex(hex).ok()) else { return false };
    let mut rgba = color.to_srgba_unmultiplied();
    let changed = ui.color_edit_button_srgba_unmultiplied(&mut rgba).changed();
    if changed {
        let [red, green, blue, alpha] = rgba;
        let opaque = format!("#{red:02x}{green:02x}{blue:02x}");
        let hex = if alpha == 255 { opaque } else { format!("{opaque}{alpha:02x}") };
        *value = hex.into();
    }
    changed
}

fn color_buttons(ui: &mut Ui, colors: &mut [Value]) -> bool {
    ui.spacing_mut().interact_size.x = 22.0;
    ui.spacing_mut().item_spacing.x = 2.0;
    let mut changed = false;
    for color in colors {
        changed |= color_button(ui, color);
    }
    changed
}

/// Shows a box for each coordinate of a point.
fn coordinates(ui: &mut Ui, values: &mut [Value]) -> bool {
    let mut changed = false;
    for value in values {
        let Some(mut number) = value.as_f64() else { continue };
        if ui.add(DragValue::new(&mut number).max_decimals(2).update_while_editing(false)).changed() {
            *value = number.into();
            changed = true;
        }
    }
    changed
}

/// Shows any value as it is written in a scene. A change counts once the field is left, unless that is by Escape.
fn text_field(ui: &mut Ui, value: &mut Value) -> bool {
    let written = value.as_str().map_or_else(|| value.to_string(), String::from);
    if written.len() > MAX_TEXT_LENGTH || written.contains('\n') {
        ui.weak("edit it in the file");
        return false;
    }
    // egui's memory keeps the text between frames, while the field has the focus.
    let id = ui.scope_id().with("typed");
    let mut typed = ui.data_mut(|data| data.remove_temp::<String>(id)).unwrap_or(written.clone());
    let field = ui.add(TextEdit::singleline(&mut typed).desired_width(ui.available_width() - 8.0));
    let changed = field.lost_focus() && typed != written && !ui.input(|input| input.key_pressed(Key::Escape));
    if changed {
        let stays_text = value.as_str().is_some() && !typed.starts_with(['{', '[']);
        *value = if stays_text { typed.into() } else { Value::parse(&typed) };
    } else if field.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, typed));
    }
    changed
}
