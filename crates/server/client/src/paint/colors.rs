//! The palette: a meadow at night, in which only what the ants do gives light.

use glam::Vec3;
use throng_protocol::NEST_COLORS;

/// Red, green and blue in sRGB, from 0 to 255.
pub type Color = Vec3;

pub const WHITE: Color = Color::new(255.0, 252.0, 244.0);
/// What lies beyond the world's edge.
pub const VOID: Color = Color::new(5.0, 6.0, 9.0);
/// The two ends of the soil's mottling.
pub const COOL_SOIL: Color = Color::new(9.0, 15.0, 23.0);
pub const WARM_SOIL: Color = Color::new(21.0, 23.0, 31.0);
pub const FOOD: Color = Color::new(143.0, 227.0, 107.0);
/// The light that a trail adds to the soil, from the faintest to the strongest.
const TRAIL: [Color; 5] = [
    Color::new(0.0, 0.0, 0.0),
    Color::new(70.0, 16.0, 44.0),
    Color::new(160.0, 48.0, 36.0),
    Color::new(222.0, 122.0, 34.0),
    Color::new(240.0, 205.0, 130.0),
];
/// None of these is the green of food.
const NESTS: [Color; NEST_COLORS as usize] = [
    Color::new(104.0, 206.0, 255.0),
    Color::new(255.0, 138.0, 190.0),
    Color::new(255.0, 214.0, 112.0),
    Color::new(176.0, 150.0, 255.0),
    Color::new(96.0, 232.0, 218.0),
    Color::new(255.0, 150.0, 122.0),
    Color::new(130.0, 166.0, 255.0),
    Color::new(236.0, 150.0, 255.0),
    Color::new(240.0, 232.0, 196.0),
    Color::new(120.0, 226.0, 246.0),
    Color::new(255.0, 120.0, 140.0),
    Color::new(200.0, 206.0, 255.0),
];

/// Returns the colour of the nest in `slot`, and of its ants.
pub fn nest_color(slot: u32) -> Color {
    NESTS[(slot % NEST_COLORS) as usize]
}

/// Returns the light of a trail whose strength is from 0 to 1.
pub fn trail_light(strength: f32) -> Color {
    let position = strength.clamp(0.0, 0.999) * (TRAIL.len() - 1) as f32;
    let index = position as usize;
    TRAIL[index].lerp(TRAIL[index + 1], position - index as f32)
}

pub fn css_color(color: Color) -> String {
    let [red, green, blue, _] = to_rgba(color);
    format!("rgb({red} {green} {blue})")
}

#[inline]
pub fn to_rgba(color: Color) -> [u8; 4] {
    [color.x as u8, color.y as u8, color.z as u8, u8::MAX]
}
