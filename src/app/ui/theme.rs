//! Colours and spacing. The controls are grey, so that the only colour is the piece's own, and one accent.

use egui::{Color32, Context, CornerRadius, Frame, Margin, Stroke, Theme, vec2};

pub(super) const ACCENT: Color32 = Color32::from_rgb(255, 184, 92);
pub(super) const PANEL: Color32 = Color32::from_rgb(22, 23, 27);
pub(super) const WELL: Color32 = Color32::from_rgb(12, 13, 16);
pub(super) const TEXT: Color32 = Color32::from_rgb(222, 224, 230);
pub(super) const FAINT: Color32 = Color32::from_rgb(140, 144, 156);
pub(super) const ALARM: Color32 = Color32::from_rgb(110, 28, 34);

pub(super) fn apply(context: &Context) {
    context.set_theme(Theme::Dark);
    context.global_style_mut(|style| {
        let (visuals, spacing) = (&mut style.visuals, &mut style.spacing);
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, PANEL, WELL);
        (visuals.selection.bg_fill, visuals.selection.stroke) =
            (Color32::from_rgb(112, 78, 34), Stroke::new(1.0, Color32::from_rgb(255, 226, 180)));
        visuals.widgets.noninteractive.fg_stroke.color = TEXT;
        visuals.widgets.noninteractive.bg_stroke.color = Color32::from_rgb(44, 46, 54);
        visuals.widgets.inactive.fg_stroke.color = TEXT;
        (visuals.widgets.inactive.bg_fill, visuals.widgets.inactive.weak_bg_fill) =
            (Color32::from_rgb(52, 55, 64), Color32::from_rgb(40, 42, 50));
        (visuals.slider_trailing_fill, visuals.indent_has_left_vline) = (true, false);
        (spacing.item_spacing, spacing.button_padding, spacing.interact_size) =
            (vec2(6.0, 4.0), vec2(7.0, 3.0), vec2(58.0, 22.0));
        (spacing.slider_width, spacing.slider_rail_height, spacing.indent, spacing.tooltip_width) =
            (92.0, 4.0, 14.0, 340.0);
        style.text_styles.insert(egui::TextStyle::Small, egui::FontId::proportional(11.0));
        style.interaction.selectable_labels = false;
    });
}

/// Behind words that lie over the picture.
pub(super) fn card(fill: Color32) -> Frame {
    Frame::new()
        .fill(fill.gamma_multiply(0.94))
        .corner_radius(CornerRadius::same(5))
        .inner_margin(Margin::symmetric(10, 6))
}
