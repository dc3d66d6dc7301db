//! Input, a press at a time.
//!
//! egui takes a frame's events as all happening at once. After a slow frame, a key that picks a tool would then act
//! after the click that followed it, and what was typed for a text box would act as shortcuts.

use egui::{Event, Key};

#[derive(Default)]
pub(super) struct InputQueue {
    waiting: Vec<Event>,
    /// The key that is held. It may repeat faster than frames come, and must not pile up.
    held: Option<Key>,
}

impl InputQueue {
    /// Adds `events` to those that wait, and returns a frame's share: up to the first key or button, with its text.
    pub(super) fn share(&mut self, events: Vec<Event>) -> Vec<Event> {
        self.waiting.extend(events);
        let acts = |event: &Event| match *event {
            Event::Key { key, pressed: true, .. } => self.held.replace(key) != Some(key),
            Event::Key { key, pressed: false, .. } => {
                self.held.take_if(|held| *held == key);
                false
            }
            _ => matches!(event, Event::PointerButton { .. }),
        };
        let end = self.waiting.iter().position(acts).map_or(self.waiting.len(), |act| act + 1);
        let text = self.waiting[end..].iter().take_while(|event| matches!(event, Event::Text(_))).count();
        self.waiting.drain(..end + text).collect()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }
}
