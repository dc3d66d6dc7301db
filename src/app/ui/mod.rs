//! The controls.

mod control;
mod controls;
mod inspector;
mod overlays;
mod panel;
mod stage;
mod theme;
mod toolbar;
mod tools;
mod transport;

pub(super) use controls::{Controls, Pictures};
