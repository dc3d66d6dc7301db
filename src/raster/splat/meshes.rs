//! The bird and the fish of a 3D picture, as a few triangles in each frame of a beat.
//!
//! Their axes go ahead, to the right and through the belly, and their longest side runs from -1 to 1.

use std::f64::consts::{FRAC_PI_4, TAU};
use std::sync::LazyLock;

use glam::{DVec2, DVec3, IVec4, UVec4, Vec3Swizzles};

use crate::math::to_q15;
use crate::scene::{Sprite, SpriteSource};

/// The frames in one beat of the wings or the tail.
pub(crate) const BEAT_FRAMES: usize = 24;
/// The triangles in one frame. Those that a mesh does not need have no area.
pub(super) const TRIANGLES: usize = 13;
/// The samples along each side of the grid on which an outline's area is measured.
const AREA_SAMPLES: u32 = 64;
/// How far a wing rises for each unit toward its leading edge. A level one would vanish from straight behind.
const WING_PITCH: f64 = 0.2;

type Triangle = [DVec3; 3];

/// A figure that beats its wings or its tail.
pub(crate) struct Mesh {
    /// The triangles of each frame, in Q15.
    pub(super) frames: [[[IVec4; 3]; TRIANGLES]; BEAT_FRAMES],
    /// For each frame, the area of the outline as seen along each axis. It is a Q15 share of that of a disc of radius a
    /// half.
    pub areas: [UVec4; BEAT_FRAMES],
}

/// Returns the two triangles of a four-sided figure.
fn quad([a, b, c, d]: [DVec3; 4]) -> [Triangle; 2] {
    [[a, b, c], [a, c, d]]
}

/// Returns a spindle as three crossing diamonds, which have about its outline from any side. `half` is half of its width
/// and height at its `thickest`.
fn spindle(front: DVec3, thickest: DVec3, back: DVec3, half: DVec2) -> Vec<Triangle> {
    let [right, left] = [half.x, -half.x].map(|width| thickest + DVec3::Y * width);
    let [belly, spine] = [half.y, -half.y].map(|height| thickest + DVec3::Z * height);
    [quad([front, right, back, left]), quad([front, belly, back, spine]), quad([right, belly, left, spine])].concat()
}

/// Returns a starling at a `phase` of its beat, in radians. Each wing has an arm, and a hand that lags behind it.
fn bird(phase: f64) -> Vec<Triangle> {
    let raised = |angle: f64| DVec3::new(0.0, libm::cos(angle), -libm::sin(angle));
    let wrist = raised(0.08 + 0.6 * libm::sin(phase)) * 0.44;
    let tip = wrist + raised(-0.05 + 0.8 * libm::sin(phase - 0.6)) * 0.56;
    let mut triangles = spindle(DVec3::X * 0.6, DVec3::X * 0.16, DVec3::X * -0.5, DVec2::splat(0.125));
    triangles.push([DVec3::X * -0.1, DVec3::new(-0.56, 0.14, 0.0), DVec3::new(-0.56, -0.14, 0.0)]);
    for mirror in [DVec3::ONE, DVec3::new(1.0, -1.0, 1.0)] {
        let at = |place: DVec3, ahead: f64| (place.with_x(ahead) - DVec3::Z * ahead * WING_PITCH) * mirror;
        triangles.extend(quad([at(DVec3::ZERO, 0.23), at(wrist, 0.27), at(wrist, -0.15), at(DVec3::ZERO, -0.2)]));
        triangles.push([at(wrist, 0.27), at(tip, -0.17), at(wrist, -0.15)]);
    }
    triangles
}

/// Returns a sardine at a `phase` of its beat, in radians. A wave runs down its body, and grows toward the tail.
fn fish(phase: f64) -> Vec<Triangle> {
    let at = |ahead: f64, below: f64| {
        let behind = (1.0 - ahead) / 2.0;
        DVec3::new(ahead, 0.2 * behind * behind * libm::sin(phase - 4.0 * behind), below)
    };
    let mut triangles = spindle(at(1.0, 0.0), at(0.4, 0.0), at(-0.8, 0.0), DVec2::new(0.12, 0.2));
    for side in [1.0, -1.0] {
        triangles.push([at(0.96, 0.0), at(0.74, 0.13 * side), at(0.4, 0.2 * side)]);
        triangles.push([at(0.4, 0.2 * side), at(-0.15, 0.17 * side), at(-0.8, 0.0)]);
        triangles.push([at(-0.6, 0.0), at(-1.0, 0.24 * side), at(-0.85, 0.0)]);
    }
    triangles.push([at(0.25, -0.18), at(0.0, -0.32), at(-0.1, -0.16)]);
    triangles
}

/// Returns the area that `triangles` cover together, when `flatten` drops one of their axes.
fn outline_area(triangles: &[Triangle], flatten: fn(DVec3) -> DVec2) -> f64 {
    let flat: Vec<[DVec2; 3]> = triangles.iter().map(|triangle| triangle.map(flatten)).collect();
    let step = 2.0 / f64::from(AREA_SAMPLES);
    let is_covered = |sample: &u32| {
        let point = (DVec2::new((sample % AREA_SAMPLES).into(), (sample / AREA_SAMPLES).into()) + 0.5) * step - 1.0;
        flat.iter().any(|&[a, b, c]| {
            let sides =
                DVec3::new((b - a).perp_dot(point - a), (c - b).perp_dot(point - b), (a - c).perp_dot(point - c));
            sides.min_element() > 0.0 || sides.max_element() < 0.0
        })
    };
    (0..AREA_SAMPLES * AREA_SAMPLES).filter(is_covered).count() as f64 * step * step
}

impl Mesh {
    /// Returns the mesh of `sprite`, if it has one.
    pub(crate) fn of(sprite: &SpriteSource) -> Option<&'static Self> {
        static BIRD: LazyLock<Mesh> = LazyLock::new(|| Mesh::new(bird));
        static FISH: LazyLock<Mesh> = LazyLock::new(|| Mesh::new(fish));
        [(Sprite::Bird, &BIRD), (Sprite::Fish, &FISH)]
            .into_iter()
            .find(|(kind, _)| sprite.is(*kind))
            .map(|(_, mesh)| &**mesh)
    }

    fn new(figure: fn(f64) -> Vec<Triangle>) -> Self {
        let frames: [Vec<Triangle>; BEAT_FRAMES] =
            std::array::from_fn(|frame| figure(TAU * frame as f64 / BEAT_FRAMES as f64));
        let fixed = |vertex: DVec3| IVec4::from(vertex.extend(0.0).to_array().map(to_q15));
        let areas = |triangles: &Vec<Triangle>| {
            let share = |flatten| to_q15((outline_area(triangles, flatten) / FRAC_PI_4).min(1.0)) as u32;
            UVec4::new(share(DVec3::yz), share(DVec3::xz), share(DVec3::xy), 0)
        };
        let padded = |triangles: &Vec<Triangle>| {
            std::array::from_fn(|index| triangles.get(index).copied().unwrap_or_default().map(fixed))
        };
        Self { frames: frames.each_ref().map(padded), areas: frames.each_ref().map(areas) }
    }
}
