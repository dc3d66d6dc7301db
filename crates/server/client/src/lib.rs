//! The browser client of the colony game.
//!
//! `paint` draws each frame into this module's own memory, and the canvas is handed a view of those bytes. So the page
//! needs neither WebGPU nor WebGL.

mod app;
mod camera;
mod connection;
mod gestures;
mod input;
mod page;
mod paint;
mod panels;
mod screen;

use wasm_bindgen::prelude::*;

/// Starts the game on `colony.html`.
#[wasm_bindgen(start)]
pub fn start() {
    app::start();
    input::listen();
}
