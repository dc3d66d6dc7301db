//! Colours and spacing. The controls are grey, so that the only colour is the piece's own, and one accent.

use egui::{Color32, Context, CornerRadius, Frame, Margin, Stroke, Theme, vec2};

pub(super) const ACCENT: Color32 = Color32::from_rgb(255, 184, 92);
/// The background of the controls.
pub(super) const PANEL: Color32 = Color32::from_rgb(22, 23, 27);
/// The darker background of the picture, the timeline and text boxes.
pub(super) const WELL: Color32 = Color32::from_rgb(12, 13, 16);
pub(super) const TEXT: Color32 = Color32::from_rgb(222, 224, 230);
/// Secondary text and lines.
pub(super) const FAINT: Color32 = Color32::from_rgb(140, 144, 156);
/// The background of an error.
pub(super) const ALARM: Color32 = Color32::from_rgb(110, 28, 34);

pub(super) fn apply(context: &Context) {
    context.set_theme(Theme::Dark);
    context.global_style_mut(|style| {
        let visuals = &mut style.visuals;
        visuals.panel_fill = PANEL;
        visuals.window_fill = PANEL;
        visuals.extreme_bg_color = WELL;
        visuals.selection.bg_fill = Color32::from_rgb(112, 78, 34);
        visuals.selection.stroke = Stroke::new(1.0, Color32::from_rgb(255, 226, 180));
        visuals.widgets.noninteractive.fg_stroke.color = TEXT;
        visuals.widgets.noninteractive.bg_stroke.color = Color32::from_rgb(44, 46, 54);
        visuals.widgets.inactive.fg_stroke.color = TEXT;
        visuals.widgets.inactive.bg_fill = Color32::from_rgb(52, 55, 64);
        visuals.widgets.inactive.weak_bg_fill = Color32::from_rgb(40, 42, 50);
        visuals.slider_trailing_fill = true;
        visuals.indent_has_left_vline = false;

        let spacing = &mut style.spacing;
        spacing.item_spacing = vec2(6.0, 4.0);
        spacing.button_padding = vec2(7.0, 3.0);
        spacing.interact_size = vec2(58.0, 22.0);
        spacing.slider_width = 92.0;
        spacing.slider_rail_height = 4.0;
        spacing.indent = 14.0;
        spacing.tooltip_width = 340.0;

        style.text_styles.insert(egui::TextStyle::Small, egui::FontId::proportional(11.0));
        style.interaction.selectable_labels = false;
    });
}

/// Returns the frame for words that lie over the picture.
pub(super) fn card(fill: Color32) -> Frame {
    Frame::new()
        .fill(fill.gamma_multiply(0.94))
        .corner_radius(CornerRadius::same(5))
        .inner_margin(Margin::symmetric(10, 6))
}
