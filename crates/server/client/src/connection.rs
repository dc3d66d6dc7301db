//! The WebSocket, which connects again by itself.

use gloo_events::EventListener;
use js_sys::Uint8Array;
use throng_protocol::{ClientMessage, VERSION, close_code};
use wasm_bindgen::JsCast;
use web_sys::{BinaryType, CloseEvent, MessageEvent, WebSocket};

use crate::app::with_app;
use crate::page;

/// The wait before the first new attempt, in seconds. It doubles with each failure.
const FIRST_WAIT: f64 = 0.5;
const LONGEST_WAIT: f64 = 8.0;
/// A connection that has been silent for so many seconds is taken to be dead.
const SILENCE: f64 = 15.0;

/// An open or opening socket. Dropping it closes it, and no more of its events come.
struct Socket {
    socket: WebSocket,
    _listeners: [EventListener; 2],
}

impl Drop for Socket {
    fn drop(&mut self) {
        _ = self.socket.close();
    }
}

#[derive(Default)]
pub struct Connection {
    socket: Option<Socket>,
    /// When to try again, or to give up a silent socket, by [`page::now`].
    deadline: f64,
    /// The attempts since one last worked.
    failures: i32,
}

impl Connection {
    /// Connects, or gives up a silent connection, if it is time to. Returns whether it has done either.
    pub fn tend(&mut self) -> bool {
        if page::now() < self.deadline {
            return false;
        }
        match self.socket {
            Some(_) => self.end(None),
            None => self.open(),
        }
        true
    }

    fn open(&mut self) {
        let address = page::address(&format!("socket?protocol={VERSION}"));
        address.set_protocol(&address.protocol().replace("http", "ws"));
        let Ok(socket) = WebSocket::new(&address.href()) else { return self.end(None) };
        socket.set_binary_type(BinaryType::Arraybuffer);
        let on_message = EventListener::new(&socket, "message", |event| {
            let data = event.unchecked_ref::<MessageEvent>().data();
            with_app(|app| {
                app.connection.deadline = page::now() + SILENCE;
                match data.as_string() {
                    Some(text) => app.take_text(&text),
                    None => app.take_binary(&Uint8Array::new(&data).to_vec()),
                }
            });
        });
        let on_close = EventListener::new(&socket, "close", |event| {
            let event = event.unchecked_ref::<CloseEvent>();
            with_app(|app| app.disconnect(Some(event.code()), &event.reason()));
        });
        self.socket = Some(Socket { socket, _listeners: [on_message, on_close] });
        self.deadline = page::now() + SILENCE;
    }

    /// Drops the socket, and sets the time of the next attempt. `code` is the server's, if it closed the connection.
    pub fn end(&mut self, code: Option<u16>) {
        self.socket = None;
        let wait = (FIRST_WAIT * 2f64.powi(self.failures)).min(LONGEST_WAIT);
        self.failures += 1;
        // The random share keeps everybody from coming back at once after a restart.
        let wait = wait * (0.5 + js_sys::Math::random());
        self.deadline = if code == Some(close_code::WRONG_VERSION) { f64::INFINITY } else { page::now() + wait };
    }

    /// Notes that the connection has worked for a while, so that the next failure is tried again soon.
    pub fn note_success(&mut self) {
        self.failures = 0;
    }

    pub fn send(&self, message: &ClientMessage) {
        if let Some(Socket { socket, .. }) = &self.socket {
            // A failure is followed by a close event.
            _ = socket.send_with_str(&message.to_text());
        }
    }
}
