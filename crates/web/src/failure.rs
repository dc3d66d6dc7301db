//! Errors and panics, as JavaScript receives them.

use throng::{Error, Value};
use wasm_bindgen::prelude::*;

use crate::value::{table, to_js};

pub type Outcome<T = ()> = Result<T, Failure>;

/// An error on its way to JavaScript, where it is an `ErrorDetails`.
pub struct Failure(Value);

impl Failure {
    pub fn invalid(message: impl Into<String>) -> Self {
        Self(table([("kind", "Invalid".into()), ("message", message.into().into())]))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let mut details = vec![("kind", format!("{:?}", error.kind()).into()), ("message", error.to_string().into())];
        if let Error::Input(diagnostic) = &error {
            details.extend(diagnostic.path().map(|path| ("path", path.into())));
            if let Some((file, line)) = diagnostic.location() {
                details.extend([("file", file.into()), ("line", (line as u64).into())]);
            }
            if let Some((text, span)) = diagnostic.excerpt() {
                // JavaScript counts a string in UTF-16.
                let offset = |byte: usize| text[..text.floor_char_boundary(byte)].encode_utf16().count() as u64;
                details.push(("span", [offset(span.start), offset(span.end)].into()));
            }
        }
        Self(table(details))
    }
}

impl From<Failure> for JsValue {
    fn from(failure: Failure) -> Self {
        to_js(&failure.0)
    }
}

/// Has `report` called with the message of any panic. A panic in an async call would otherwise leave it pending.
#[wasm_bindgen(js_name = onPanic)]
pub fn on_panic(report: js_sys::Function) {
    thread_local! {
        static REPORT: std::cell::RefCell<Option<js_sys::Function>> = const { std::cell::RefCell::new(None) };
    }
    REPORT.set(Some(report));
    std::panic::set_hook(Box::new(|panic| {
        if let Some(report) = REPORT.take() {
            _ = report.call1(&JsValue::NULL, &panic.to_string().into());
        }
    }));
}
