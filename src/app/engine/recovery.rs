//! Saving what the user has done when the device is lost, and the window with it.

use std::sync::mpsc::Receiver;

use super::Engine;
use crate::Error;
use crate::app::messages::Request;

impl Engine {
    /// Finishes the take, and writes any unsaved edits beside the scene. Returns the error that ends the run, which
    /// gives `cause` and says where those files are.
    pub(super) fn save_work(&mut self, cause: &str, requests: &Receiver<Request>) -> Error {
        if self.keeper.is_some() {
            // A kiosk has no edits of its own, and goes on by itself.
            _ = self.run.flush_take();
            return Error::Device(cause.into());
        }
        self.inbox.extend(requests.try_iter());
        for request in self.inbox.take_all() {
            // Errors are ignored: a change that the scene refuses would not have been kept anyway.
            match request {
                Request::Edit(path, value) | Request::EditKeyframes(path, value) => {
                    _ = self.document.edit(&path, value)
                }
                Request::Apply(_) | Request::KeepView => _ = self.handle(request),
                _ => {}
            }
        }
        let mut parts = vec![cause.to_string()];
        if self.document.has_edits() {
            parts.push(match self.document.save_copy() {
                Ok(path) => format!("the scene with your changes is saved as {}", path.display()),
                Err(error) => format!("your changes could not be saved: {error}"),
            });
        }
        if let Err(error) = self.run.flush_take() {
            parts.push(format!("the take could not be finished: {error}"));
        } else if let Some(path) = self.run.recorder.path() {
            parts.push(format!("`--take {}` goes on from what was done", path.display()));
        }
        Error::Device(parts.join("; "))
    }
}
