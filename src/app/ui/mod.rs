//! The controls.

mod controls;
mod inspector;
mod overlay_painter;
mod panel;
mod picture;
mod theme;
mod toolbar;
mod tools;
mod transport;
mod widgets;

pub(super) use controls::{Controls, Pictures};
