//! Ants: dashes from afar, and with legs from near.

use std::f32::consts::{FRAC_PI_4, TAU};

use glam::Vec2;
use throng_protocol::{Ant, STEPS};

use super::colors::{Color, FOOD, VOID, WHITE, nest_color};
use super::picture::Picture;
use super::{Moment, Projection, place_of, scatter};

/// An ant's length, in cells.
const LENGTH: f32 = 1.45;
/// How far an ant may stand from the middle of its cell, so that those who share one are all seen.
const SPREAD: f32 = 0.9;
/// The share of a tick in which an ant turns.
const TURNING_SHARE: f32 = 0.7;
/// From these lengths in pixels, an ant has three parts to its body; legs and feelers; and a gloss.
const BODY_PIXELS: f32 = 8.0;
const LEG_PIXELS: f32 = 9.5;
const GLOSS_PIXELS: f32 = 20.0;
/// The brightness of an ant that is searching, against one that has food.
const SEARCHING_BRIGHTNESS: f32 = 0.68;
/// How much brighter than that one such ant may be.
const BRIGHTNESS_SPREAD: f32 = 0.24;

// The shape of an ant that is one long and faces along x.
/// The abdomen, thorax and head: where each starts and ends, and its radius.
const BODY: [(f32, f32, f32); 3] = [(-0.37, -0.25, 0.135), (-0.1, 0.12, 0.07), (0.28, 0.31, 0.1)];
/// The knee and the foot of each leg on one side.
const LEGS: [[Vec2; 2]; 3] = [
    [Vec2::new(0.16, 0.2), Vec2::new(0.32, 0.32)],
    [Vec2::new(0.02, 0.23), Vec2::new(-0.04, 0.42)],
    [Vec2::new(-0.14, 0.21), Vec2::new(-0.4, 0.37)],
];
const FEELER: [Vec2; 3] = [Vec2::new(0.34, 0.04), Vec2::new(0.44, 0.17), Vec2::new(0.62, 0.15)];
const OUTLINE: f32 = 0.035;
const LIMB_RADIUS: f32 = 0.017;
/// How far a foot swings to and fro.
const STRIDE: f32 = 0.11;
/// Where food is carried, and its radius.
const CRUMB: (f32, f32) = (0.5, 0.13);

/// Where one ant is drawn.
struct Pose {
    pixel: Vec2,
    /// The way that the ant faces, as long as the ant is.
    forward: Vec2,
    /// How far the feet have swung, from -1 to 1.
    swing: f32,
}

impl Pose {
    /// Returns the pixel of a point of the ant's shape.
    fn at(&self, point: Vec2) -> Vec2 {
        self.pixel + self.forward.rotate(point)
    }

    fn on_spine(&self, x: f32) -> Vec2 {
        self.pixel + self.forward * x
    }
}

/// Returns an ant's pose part of the way through its last step, which ended at `place`.
fn pose_of(ant: &Ant, place: Vec2, phase: f32, view: &Projection) -> Pose {
    let own = scatter(ant.id, 0);
    let place = place + SPREAD * (own - 0.5);
    let length = LENGTH * view.scale;
    let bearing = f32::from(ant.bearing);
    if ant.has_stayed {
        return Pose {
            pixel: view.pixel_of(place),
            forward: length * Vec2::from_angle(bearing * FRAC_PI_4),
            swing: 0.0,
        };
    }
    let step = Vec2::from(STEPS[usize::from(ant.bearing)].map(f32::from));
    // The shorter way round, from -4 to 3 eighths.
    let turn = f32::from((ant.bearing + 12 - ant.old_bearing) % 8) - 4.0;
    let turn_left = turn * (1.0 - phase / TURNING_SHARE).max(0.0);
    Pose {
        pixel: view.pixel_of(place - step * (1.0 - phase)),
        forward: length * Vec2::from_angle((bearing - turn_left) * FRAC_PI_4),
        swing: (TAU * (phase + own.x)).sin(),
    }
}

/// Paints every ant in view.
pub(super) fn paint(picture: &mut Picture, view: &Projection, moment: &Moment) {
    let length = LENGTH * view.scale;
    for (at, chunk) in moment.mirror.chunks() {
        for ant in &chunk.ants {
            let pose = pose_of(ant, place_of(at, ant.cell), moment.phase, view);
            if !picture.is_near(pose.pixel, length) {
                continue;
            }
            let color = nest_color(ant.id / moment.facts.ants_per_nest.max(1));
            let brightness = SEARCHING_BRIGHTNESS + BRIGHTNESS_SPREAD * scatter(ant.id, 1).x;
            let color = if ant.load > 0 { color.lerp(WHITE, 0.3) } else { color * brightness };
            if length >= LEG_PIXELS {
                paint_limbs(picture, &pose, length, color);
            }
            if length >= BODY_PIXELS {
                paint_body(picture, &pose, length, color);
            } else {
                picture.stroke(pose.on_spine(-0.3), pose.on_spine(0.3), 0.12 * length, color, 1.0);
            }
            if ant.load > 0 {
                picture.disc(pose.on_spine(CRUMB.0), CRUMB.1 * length, FOOD, 1.0);
            }
        }
    }
}

/// Paints the abdomen, thorax and head. A dark outline keeps ants apart where they crowd on a bright trail.
fn paint_body(picture: &mut Picture, pose: &Pose, length: f32, color: Color) {
    let parts = BODY.map(|(from, to, radius)| (pose.on_spine(from), pose.on_spine(to), radius * length));
    for (from, to, radius) in parts {
        picture.stroke(from, to, radius + (OUTLINE * length).max(0.7), VOID, 0.75);
    }
    for (from, to, radius) in parts {
        picture.stroke(from, to, radius, color, 1.0);
        if length >= GLOSS_PIXELS {
            // The light comes from the top left.
            let toward_light = Vec2::splat(-0.3 * radius);
            picture.stroke(from + toward_light, to + toward_light, 0.35 * radius, WHITE, 0.4);
        }
    }
}

/// Paints the feelers, and the legs in a tripod gait: a side's middle leg swings with the other side's outer two.
fn paint_limbs(picture: &mut Picture, pose: &Pose, length: f32, color: Color) {
    let mut paint_limb = |side: f32, joints: [Vec2; 3]| {
        let [root, middle, tip] = joints.map(|joint| pose.at(joint * Vec2::new(1.0, side)));
        picture.stroke(root, middle, LIMB_RADIUS * length, color, 0.9);
        picture.stroke(middle, tip, LIMB_RADIUS * length, color, 0.9);
    };
    for side in [1.0, -1.0] {
        for ([knee, foot], tripod) in LEGS.into_iter().zip([side, -side, side]) {
            let swing = Vec2::X * STRIDE * tripod * pose.swing;
            paint_limb(side, [Vec2::X * knee.x / 3.0, knee + swing / 2.0, foot + swing]);
        }
        paint_limb(side, FEELER);
    }
}
