//! An agent as another program gets it: in floats, whichever system it comes from.

use glam::{UVec4, Vec3, Vec4};

/// One agent at one moment, in points and seconds.
#[derive(Clone, Copy)]
pub(crate) struct Particle {
    pub id: u32,
    pub position: Vec3,
    pub velocity: Vec3,
    /// How far it moved on the last tick. That also counts what moves it apart from its velocity, such as gathering.
    pub step: Vec3,
    /// Linear light, and an opacity that it is not multiplied by. Each is from 0 to 1.
    pub color: Vec4,
    pub age: f32,
    /// The diameter of its mark.
    pub size: f32,
}

/// The living agents of one flock or colony.
pub(crate) struct Cloud {
    /// A flock's name, or the path of a colony's table.
    pub name: String,
    /// In order of id.
    pub particles: Vec<Particle>,
}

/// Converts a premultiplied colour of 16 bits a channel to a particle's, and multiplies its opacity by `opacity`.
pub(crate) fn straight_color(color: UVec4, opacity: f32) -> Vec4 {
    let coverage = color.w as f32 / 65536.0;
    let light = color.truncate().as_vec3() / 65535.0 / coverage.max(f32::EPSILON);
    light.extend(coverage * opacity).min(Vec4::ONE)
}

/// Returns the age in seconds of what will be so many `ticks` old when the last tick ends, when `until` of it has passed.
pub(crate) fn age_at(ticks: u64, until: f64, tick_rate: f64) -> f32 {
    ((ticks as f64 - 1.0 + until).max(0.0) / tick_rate) as f32
}
