//! Telling drags, pinches and taps apart, for a mouse and fingers alike.

use std::collections::BTreeMap;

use glam::Vec2;

use crate::camera::Camera;

/// A pointer that travels no further than this, in CSS pixels, has tapped.
const TAP_PIXELS: f32 = 8.0;

/// The pointers that are down.
#[derive(Default)]
pub struct Gestures {
    /// Where each one is, by its id.
    pointers: BTreeMap<i32, Vec2>,
    /// How far they have gone since the first went down. A second pointer makes it infinite.
    travel: f32,
}

impl Gestures {
    pub fn press(&mut self, id: i32, pixel: Vec2) {
        self.travel = if self.pointers.is_empty() { 0.0 } else { f32::INFINITY };
        self.pointers.insert(id, pixel);
    }

    /// Pans with the pointers' middle, and zooms with their spread.
    pub fn drag(&mut self, id: i32, pixel: Vec2, camera: &mut Camera) {
        let (old_middle, old_spread) = self.middle_and_spread();
        let Some(pointer) = self.pointers.get_mut(&id) else { return };
        self.travel += pointer.distance(pixel);
        *pointer = pixel;
        let (middle, spread) = self.middle_and_spread();
        camera.pan(middle - old_middle);
        if old_spread > 1.0 && spread > 1.0 {
            camera.zoom_at(middle, spread / old_spread);
        }
    }

    /// Lifts a pointer, and returns whether that has ended a tap.
    pub fn release(&mut self, id: i32) -> bool {
        self.pointers.remove(&id).is_some() && self.travel <= TAP_PIXELS
    }

    fn middle_and_spread(&self) -> (Vec2, f32) {
        let middle = self.pointers.values().sum::<Vec2>() / self.pointers.len().max(1) as f32;
        (middle, self.pointers.values().map(|pointer| pointer.distance(middle)).sum())
    }
}
