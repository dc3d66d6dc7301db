//! Feeds input to egui one press a frame.
//!
//! egui takes a frame's events as all happening at once. After a slow frame, a key that picks a tool would then act
//! after the click that followed it, and what was typed for a text box would act as shortcuts.

use egui::{Event, Key};

#[derive(Default)]
pub(super) struct InputQueue {
    waiting: Vec<Event>,
    /// The key that is held. It may repeat faster than frames come, so its repeats do not count as presses.
    held: Option<Key>,
}

impl InputQueue {
    /// Queues `events`, and returns those for one frame: up to the first key press or button event, and any text that
    /// comes straight after that.
    pub(super) fn next_frame(&mut self, events: Vec<Event>) -> Vec<Event> {
        self.waiting.extend(events);
        let mut end = 0;
        for event in &self.waiting {
            end += 1;
            match *event {
                Event::Key { key, pressed: true, .. } if self.held != Some(key) => {
                    self.held = Some(key);
                    break;
                }
                Event::Key { key, pressed: false, .. } if self.held == Some(key) => self.held = None,
                Event::PointerButton { .. } => break,
                _ => {}
            }
        }
        let text_events = self.waiting[end..].iter().take_while(|event| matches!(event, Event::Text(_))).count();
        self.waiting.drain(..end + text_events).collect()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }
}
