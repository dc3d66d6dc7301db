//! What changes over time: commands, their text in events and takes, and curves.

pub(super) mod command;
pub(super) mod curve;
mod easing;
pub(super) mod event;
pub(super) mod impulse;
pub(super) mod mix;
pub(super) mod pixels;
pub(super) mod take;
pub(super) mod timing;
pub(super) mod track;
mod wave;
