//! Painting a frame, on the CPU. Nothing here knows of the browser.
//!
//! From near, the soil and its trails are a [`layer`] with a texel for each cell, and food, ants and nests are drawn
//! over that. From afar, and in the minimap, the [`map`] is drawn instead.

mod ants;
mod colors;
mod ground;
mod layer;
mod map;
mod marks;
mod picture;

use glam::{UVec2, Vec2};
use throng_protocol::{CHUNK_SIDE, ColonyFacts, Mirror, Overview};

use crate::camera::Camera;
use colors::Color;
pub use colors::{css_color, nest_color};
use map::Map;
pub use marks::Ripple;
pub use picture::Picture;

/// All that one frame shows.
pub struct Moment<'a> {
    pub facts: &'a ColonyFacts,
    pub mirror: &'a Mirror,
    pub camera: &'a Camera,
    /// How much of the last tick's steps the ants have been shown to take, from 0 to 1.
    pub phase: f32,
    /// The time in seconds.
    pub now: f64,
    /// The slot and place of the player's own nest.
    pub home: Option<(u32, Vec2)>,
    pub ripples: &'a [Ripple],
}

/// A name to write under a nest.
pub struct Label<'a> {
    pub text: &'a str,
    /// The middle of the text's top.
    pub pixel: Vec2,
    pub color: Color,
}

/// How places, in cells, map to a picture's pixels.
#[derive(Clone, Copy)]
struct Projection {
    /// The place at the picture's top left corner.
    corner: Vec2,
    /// The pixels that a cell takes.
    scale: f32,
    /// The picture's pixels for each CSS pixel.
    ratio: f32,
}

impl Projection {
    fn pixel_of(&self, place: Vec2) -> Vec2 {
        (place - self.corner) * self.scale
    }
}

/// Returns the place of the middle of a cell of a chunk.
fn place_of(chunk: [u32; 2], cell: [u8; 2]) -> Vec2 {
    (UVec2::from(chunk) * CHUNK_SIDE + UVec2::from(cell.map(u32::from))).as_vec2() + 0.5
}

/// Returns two numbers from 0 to 1 that look random, and are the same for the same arguments.
fn scatter(first: u32, second: u32) -> Vec2 {
    let mut hash = first.wrapping_mul(0x9e37_79b1) ^ second.wrapping_add(1).wrapping_mul(0x85eb_ca77);
    hash = (hash ^ (hash >> 16)).wrapping_mul(0x7feb_352d);
    hash = (hash ^ (hash >> 15)).wrapping_mul(0x846c_a68b);
    hash ^= hash >> 16;
    Vec2::new((hash & 0xffff) as f32, (hash >> 16) as f32) / 65_536.0
}

/// What is kept from frame to frame.
#[derive(Default)]
pub struct Painter {
    map: Option<Map>,
    ground: ground::Ground,
}

impl Painter {
    pub fn set_overview(&mut self, overview: Overview) {
        self.map = Some(Map::new(overview));
    }

    /// Paints what the camera sees, at `ratio` pixels for each CSS pixel. Returns the names to write over it.
    pub fn paint_world<'a>(&mut self, picture: &mut Picture, moment: &Moment<'a>, ratio: f32) -> Vec<Label<'a>> {
        let camera = moment.camera;
        let view = Projection { corner: camera.place_at(Vec2::ZERO), scale: camera.zoom * ratio, ratio };
        if camera.shows_overview() {
            if let Some(map) = &self.map {
                map.paint(picture, &view);
                map.stipple(picture, &view);
                map.mark_nests(picture, &view);
            }
            marks::mark_home(picture, &view, moment);
            return Vec::new();
        }

        self.ground.layer(moment).paint(picture, &view);
        marks::paint_food(picture, &view, moment);
        marks::paint_mounds(picture, &view, moment);
        ants::paint(picture, &view, moment);
        let labels = marks::paint_entrances(picture, &view, moment);
        marks::paint_ripples(picture, &view, moment);
        labels
    }

    /// Paints the whole world, with a frame round what the camera sees.
    pub fn paint_minimap(&self, picture: &mut Picture, moment: &Moment, ratio: f32) {
        let Some(map) = &self.map else { return };
        let camera = moment.camera;
        let view = Projection { corner: Vec2::ZERO, scale: picture.size().x as f32 / camera.world.x, ratio };
        map.paint(picture, &view);
        map.mark_nests(picture, &view);
        marks::mark_home(picture, &view, moment);
        let [near, far] = [Vec2::ZERO, camera.screen].map(|pixel| view.pixel_of(camera.place_at(pixel)));
        let corners = [near, Vec2::new(far.x, near.y), far, Vec2::new(near.x, far.y), near];
        for side in corners.windows(2) {
            picture.stroke(side[0], side[1], 0.6 * ratio, colors::WHITE, 0.9);
        }
    }
}
