//! The footage of the scene `mirror`: a dancer's silhouette, drawn here from a jointed figure.
//!
//! Lengths are in pixels, with y down. Angles are in radians from straight down, and grow toward the right.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, UVec2};
use rayon::prelude::*;

const SIZE: UVec2 = UVec2::new(640, 360);
const FRAMES: u32 = 200;
/// The time that a frame lasts, in hundredths of a second.
const DELAY: u16 = 4;
/// The height of the ankles of a foot that is on the floor.
const ANKLE_LEVEL: f64 = 340.0;
const THIGH: f64 = 72.0;
const SHIN: f64 = 72.0;

/// One part of the figure: all that a disc covers on its way between two joints, as its radius changes evenly.
struct Limb {
    ends: [DVec2; 2],
    radii: [f64; 2],
}

impl Limb {
    fn covers(&self, point: DVec2) -> bool {
        let [from, to] = self.ends;
        let share = ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
        let radius = self.radii[0] + (self.radii[1] - self.radii[0]) * share;
        point.distance_squared(from + (to - from) * share) <= radius * radius
    }

    /// Sets the limb's pixels to 1.
    fn draw(&self, pixels: &mut [u8]) {
        let reach = self.radii[0].max(self.radii[1]) + 1.0;
        let low = (self.ends[0].min(self.ends[1]) - reach).as_uvec2();
        let high = (self.ends[0].max(self.ends[1]) + reach).as_uvec2().min(SIZE);
        for y in low.y..high.y {
            for x in low.x..high.x {
                pixels[(y * SIZE.x + x) as usize] |= u8::from(self.covers(UVec2::new(x, y).as_dvec2() + 0.5));
            }
        }
    }
}

/// Returns the unit vector at `angle`.
fn toward(angle: f64) -> DVec2 {
    libm::sincos(angle).into()
}

/// Returns where the knee between `hip` and `ankle` is, when it bends toward `side`, which is -1 or 1.
fn knee(hip: DVec2, ankle: DVec2, side: f64) -> DVec2 {
    let half_way = (ankle - hip) / 2.0;
    let bend = (THIGH * SHIN - half_way.length_squared()).max(0.0).sqrt();
    hip + half_way - half_way.normalize().perp() * side * bend
}

/// Returns the figure when `phase` of the dance has passed. At 1 it is as at 0.
fn figure(phase: f64) -> Vec<Limb> {
    let wave = |turns: f64, lag: f64| libm::sin(TAU * (turns * phase - lag));
    let mut limbs = Vec::new();
    let mut add = |from: DVec2, to: DVec2, radii: [f64; 2]| {
        limbs.push(Limb { ends: [from, to], radii });
        to
    };

    let floor_x = 320.0 + 120.0 * wave(1.0, 0.0);
    let pelvis = DVec2::new(floor_x + 9.0 * wave(2.0, 0.1), ANKLE_LEVEL - 141.0 + 4.0 * wave(4.0, 0.2));
    let lean = 0.2 * wave(2.0, 0.0);
    let waist = add(pelvis, pelvis + 32.0 * toward(PI + 0.5 * lean), [23.0, 17.0]);
    let chest = add(waist, waist + 36.0 * toward(PI + lean), [17.0, 22.0]);
    let collar = chest + 16.0 * toward(PI + 1.3 * lean);
    let jaw = add(collar, collar + 24.0 * toward(PI + 1.6 * lean), [8.5, 6.5]);
    add(jaw, jaw + 12.0 * toward(PI + 2.0 * lean), [11.0, 14.5]);

    for side in [-1.0, 1.0] {
        // Each joint of an arm lags behind the one before it, which makes the arm ripple.
        let lag = 0.2 * side;
        let raise = |delay: f64| 1.5 + 0.8 * wave(2.0, lag + delay) + 0.3 * wave(3.0, delay - lag);
        let shoulder = add(collar, collar + 22.0 * toward(1.3 * lean + side * 1.45), [9.0, 9.0]);
        let elbow = add(shoulder, shoulder + 48.0 * toward(lean + side * raise(0.0)), [9.0, 6.5]);
        let wrist = add(elbow, elbow + 43.0 * toward(lean + side * (raise(0.13) + 0.25)), [6.8, 4.0]);
        add(wrist, wrist + 18.0 * toward(lean + side * (raise(0.26) + 0.3)), [5.0, 2.2]);

        // The leg that the body leans away from swings out.
        let lift = (side * wave(2.0, 0.0)).max(0.0);
        let swing = 0.14 + 0.95 * lift * lift;
        let hip = pelvis + DVec2::new(side * 10.0, 6.0);
        let planted = DVec2::new(floor_x + side * 24.0, ANKLE_LEVEL);
        let ankle = planted.lerp(hip + 142.0 * toward(side * swing), lift * lift * (3.0 - 2.0 * lift));
        let knee = add(hip, knee(hip, ankle, side), [15.5, 9.0]);
        let calf = add(knee, knee.lerp(ankle, 0.3), [9.0, 9.8]);
        add(calf, ankle, [9.8, 4.8]);
        add(ankle, ankle + 22.0 * toward(side * (1.15 + 0.2 * lift)), [5.5, 3.0]);
    }
    limbs
}

fn frame(index: u32) -> gif::Frame<'static> {
    let mut pixels = vec![0; SIZE.element_product() as usize];
    for limb in figure(f64::from(index) / f64::from(FRAMES)) {
        limb.draw(&mut pixels);
    }
    let mut frame = gif::Frame::from_indexed_pixels(SIZE.x as u16, SIZE.y as u16, pixels, None);
    frame.delay = DELAY;
    frame.make_lzw_pre_encoded();
    frame
}

/// Returns the dance as a GIF, in white on black.
pub(super) fn gif() -> Vec<u8> {
    let frames: Vec<_> = (0..FRAMES).into_par_iter().map(frame).collect();
    let encode = || {
        let mut encoder = gif::Encoder::new(Vec::new(), SIZE.x as u16, SIZE.y as u16, &[0, 0, 0, 255, 255, 255])?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        for frame in &frames {
            encoder.write_lzw_pre_encoded_frame(frame)?;
        }
        encoder.into_inner()
    };
    encode().expect("a vector takes whatever is written")
}
