//! The keyboard's shortcuts.

use egui::{Event, Key, Modifiers, Ui};

use super::controls::{Controls, SPEEDS};
use super::inspector::offered_layers;
use super::tools::Tool;
use super::widgets::slider_span;
use crate::app::messages::{Request, Status, ViewMove};

impl Controls {
    /// Acts on this frame's keys. While a text box has the focus, only the Ctrl or Cmd shortcuts and releases count.
    pub(super) fn handle_keys(&mut self, ui: &Ui, status: &Status) {
        let is_typing = ui.ctx().text_edit_focused();
        for event in ui.input(|input| input.events.clone()) {
            let Event::Key { key, pressed, modifiers, .. } = event else { continue };
            if !(is_typing && pressed || self.is_kiosk) {
                self.drive_tank(key, pressed);
            }
            if !pressed {
                continue;
            }
            if modifiers.command && key == Key::Q {
                self.quits = true;
            }
            // Until the first world is ready, and in a kiosk, the user can only quit.
            if status.picture.is_none() || self.is_kiosk {
                continue;
            }
            if modifiers.command {
                self.press_with_command(key);
            } else if !is_typing {
                self.press(key, modifiers, status);
            }
        }
    }

    /// Acts on a key that was pressed with Ctrl, or with Cmd on a Mac.
    fn press_with_command(&mut self, key: Key) {
        match key {
            Key::S => _ = self.send(Request::Save),
            Key::E => _ = self.send(Request::Export(self.export_options)),
            Key::F => self.starts_search = true,
            _ => {}
        }
    }

    fn press(&mut self, key: Key, modifiers: Modifiers, status: &Status) {
        if let Some(request) = self.request_for(key, modifiers, status) {
            self.send(request);
            return;
        }
        match key {
            Key::F11 => self.toggles_full_screen = true,
            Key::K => self.add_keyframe(status),
            Key::M => self.learn_midi(status),
            Key::Delete | Key::Backspace => self.delete_keyframe(status),
            Key::H => self.hidden = !self.hidden,
            Key::O => self.select_next_layer(status),
            _ => self.tool = Tool::for_key(key, &status.info).unwrap_or(self.tool),
        }
    }

    /// Returns what a key asks of the engine, if anything.
    fn request_for(&self, key: Key, modifiers: Modifiers, status: &Status) -> Option<Request> {
        let stride = if modifiers.shift { i64::from(status.info.tick_rate) } else { 1 };
        // The speed is always one of `SPEEDS`.
        let speed_index = SPEEDS.partition_point(|&speed| speed < self.speed);
        Some(match key {
            Key::Space => Request::Pause(!self.paused),
            Key::Period => Request::Step(stride),
            Key::Comma => Request::Step(-stride),
            Key::Home => Request::Seek(0),
            Key::End => Request::SeekEnd,
            Key::OpenBracket => Request::Speed(SPEEDS[speed_index.saturating_sub(1)]),
            Key::CloseBracket => Request::Speed(SPEEDS[(speed_index + 1).min(SPEEDS.len() - 1)]),
            Key::R => Request::Restart,
            Key::N => Request::Reseed,
            Key::P => Request::Screenshot,
            Key::C => Request::MoveView(ViewMove::Home),
            Key::Escape if status.error.is_some() => Request::Dismiss,
            _ => return None,
        })
    }

    /// Has the next MIDI controller or note set the chosen parameter, over the span of its slider.
    fn learn_midi(&mut self, status: &Status) {
        let chosen = status.settings.iter().find(|setting| setting.path == self.chosen_path);
        if let Some(setting) = chosen.filter(|setting| setting.value.as_f64().is_some()) {
            let span = slider_span(setting, &setting.parameter.range().unwrap_or(0.0..=f64::MAX));
            self.send(Request::Learn(setting.path.clone(), [*span.start(), *span.end()]));
        }
    }

    fn select_next_layer(&mut self, status: &Status) {
        let layers = offered_layers(&status.info);
        let current = layers.iter().position(|(layer, _)| *layer == self.selection.layer);
        let next = current.map_or(0, |index| (index + 1) % layers.len());
        self.selection.layer = layers[next].0;
    }
}
