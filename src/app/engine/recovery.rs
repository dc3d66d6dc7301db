//! Saving what the user has done when the device is lost, and the window with it.

use std::sync::mpsc::Receiver;

use super::Engine;
use crate::Error;
use crate::app::messages::Request;

impl Engine {
    /// Finishes the take and writes any unsaved edits beside the scene. Returns the error that says where they are.
    pub(super) fn save_work(&mut self, cause: &str, requests: &Receiver<Request>) -> Error {
        self.inbox.add(requests.try_iter());
        let waiting: Vec<Request> = self.inbox.drain().collect();
        for request in waiting {
            // One that the scene refuses would not have been kept anyway.
            match request {
                Request::Edit(path, value) => _ = self.document.edit(&path, value),
                Request::Apply(_) | Request::KeepView => _ = self.handle(request),
                _ => {}
            }
        }
        let mut parts = vec![cause.to_string()];
        if self.document.is_unsaved() {
            parts.push(match self.document.save_copy() {
                Ok(path) => format!("the scene with your changes is saved as {}", path.display()),
                Err(error) => format!("your changes could not be saved: {error}"),
            });
        }
        let run = &mut self.run;
        match (run.recorder.flush(&run.timeline, true), &run.recorder.file) {
            (Ok(()), Some((path, _))) => parts.push(format!("`--take {}` goes on from what was done", path.display())),
            (Ok(()), None) => {}
            (Err(error), _) => parts.push(format!("the take could not be finished: {error}")),
        }
        Error::Device(parts.join("; "))
    }
}
