//! The controls. `controls` holds their state and lays out the window. Most of the other files add the methods for one
//! part of it.

mod controls;
mod inspector;
mod keyframe_lane;
mod keys;
mod overlay_painter;
mod panel;
mod picture;
mod strokes;
mod theme;
mod time_axis;
mod toolbar;
mod tools;
mod transform;
mod transport;
mod widgets;

pub(super) use controls::{Controls, Pictures};
