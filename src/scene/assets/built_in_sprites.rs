//! The sprites that come with the crate. Each is white, and faces right.

use std::f64::consts::TAU;
use std::sync::{Arc, LazyLock};

use glam::{DVec2, UVec2, Vec4};
use rayon::prelude::*;

use super::sprite_levels::SpriteLevels;
use crate::scene::tables::flock::Sprite;

/// The frames in one beat of a bird's wings.
const BIRD_FRAMES: u32 = 12;
/// A bird's frames in a second, which makes three beats.
pub(crate) const BIRD_FPS: f64 = 36.0;
/// How many straight pieces stand for each curve of an outline.
const CURVE_PIECES: u32 = 5;

/// Returns the pictures of a built-in sprite; `None` for dots and fish, which are drawn without one.
pub(crate) fn levels_of(sprite: Sprite) -> Option<Arc<SpriteLevels>> {
    static BIRD: LazyLock<Arc<SpriteLevels>> = LazyLock::new(|| {
        let outlines: Vec<_> = (0..BIRD_FRAMES).map(|frame| bird(f64::from(frame) / f64::from(BIRD_FRAMES))).collect();
        painted(BIRD_FRAMES, UVec2::new(128, 192), |frame, point, pixel| filled(&outlines[frame], point, pixel))
    });
    static STREAK: LazyLock<Arc<SpriteLevels>> =
        LazyLock::new(|| painted(1, UVec2::new(512, 64), |_, point, _| streak(point)));
    static TRIANGLE: LazyLock<Arc<SpriteLevels>> = LazyLock::new(|| {
        let outline = [DVec2::new(-0.5, -0.3125), DVec2::new(0.5, 0.0), DVec2::new(-0.5, 0.3125)];
        painted(1, UVec2::new(512, 320), |_, point, pixel| filled(&outline, point, pixel))
    });
    static SQUARE: LazyLock<Arc<SpriteLevels>> = LazyLock::new(|| painted(1, UVec2::splat(384), |_, _, _| 1.0));
    match sprite {
        Sprite::Dot | Sprite::Fish => None,
        Sprite::Bird => Some(BIRD.clone()),
        Sprite::Streak => Some(STREAK.clone()),
        Sprite::Triangle => Some(TRIANGLE.clone()),
        Sprite::Square => Some(SQUARE.clone()),
    }
}

/// Paints a white sprite of `size` pixels. `coverage(frame, point, pixel)` is given a point that counts from the middle,
/// and the width of a pixel, both in lengths of the longer side.
fn painted(frames: u32, size: UVec2, coverage: impl Fn(usize, DVec2, f64) -> f64 + Sync) -> Arc<SpriteLevels> {
    let pixel = 1.0 / f64::from(size.max_element());
    let area = size.element_product();
    let coverage_of = |index: u32| {
        let at = UVec2::new(index % size.x, index % area / size.x);
        coverage((index / area) as usize, (at.as_dvec2() + 0.5 - size.as_dvec2() / 2.0) * pixel, pixel) as f32
    };
    let all: Vec<f32> = (0..frames * area).into_par_iter().map(coverage_of).collect();
    Arc::new(SpriteLevels::new(frames, size, |frame, at| {
        Vec4::splat(all[(frame * area + at.y * size.x + at.x) as usize])
    }))
}

/// Returns how much a polygon covers of the pixel at `point`, from its signed distance.
fn filled(outline: &[DVec2], point: DVec2, pixel: f64) -> f64 {
    let mut nearest_squared = f64::INFINITY;
    let mut is_inside = false;
    for (&from, &to) in outline.iter().zip(outline.iter().cycle().skip(1)) {
        let edge = to - from;
        let along = ((point - from).dot(edge) / edge.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        nearest_squared = nearest_squared.min(point.distance_squared(from + edge * along));
        let spans_row = (from.y > point.y) != (to.y > point.y);
        is_inside ^= spans_row && point.x < from.x + (point.y - from.y) / edge.y * edge.x;
    }
    let depth = if is_inside { nearest_squared.sqrt() } else { -nearest_squared.sqrt() };
    (0.5 + depth / pixel).clamp(0.0, 1.0)
}

/// Returns the brightness of a streak: a soft round head, and a tail that thins and fades.
fn streak(point: DVec2) -> f64 {
    const RADIUS: f64 = 1.0 / 16.0;
    let head = 0.5 - RADIUS;
    let toward_head = ((point.x + 0.5) / (head + 0.5)).min(1.0);
    let width = RADIUS * (0.3 + 0.7 * toward_head);
    let off_axis = DVec2::new((point.x - head).max(0.0), point.y) / width;
    let falloff = (1.0 - off_axis.length_squared()).max(0.0);
    falloff * falloff * toward_head * toward_head
}

/// Returns the outline of a bird from above, at this share of a beat of its wings.
fn bird(beat: f64) -> Vec<DVec2> {
    // From above, a wing is shortest at the top of its stroke, where the hand is also swept back.
    let raised = 0.5 - 0.5 * libm::cos(TAU * beat);
    let folded = 0.5 - 0.5 * libm::cos(TAU * (beat + 0.1));
    let span = 0.49 * (1.0 - 0.68 * raised);
    let wrist = DVec2::new(0.135 - 0.03 * folded, 0.045 + 0.4 * (span - 0.045));
    let tip = DVec2::new(-0.06 - 0.14 * folded, span);
    let armpit = DVec2::new(-0.07, 0.042);
    // One side, from the beak to the tail, as quadratic Béziers: each is a control point and an end.
    let curves = [
        [DVec2::new(0.235, 0.008), DVec2::new(0.22, 0.016)],
        [DVec2::new(0.195, 0.046), DVec2::new(0.125, 0.044)],
        [DVec2::new(0.118, 0.08), wrist],
        [DVec2::new(wrist.x - 0.01, 0.8 * span), tip],
        [DVec2::new(-0.01 - 0.07 * folded, 0.55 * span), armpit],
        [DVec2::new(-0.13, 0.024), DVec2::new(-0.17, 0.024)],
        [DVec2::new(-0.23, 0.035), DVec2::new(-0.31, 0.07)],
        [DVec2::new(-0.275, 0.025), DVec2::new(-0.27, 0.0)],
    ];
    let mut side = vec![DVec2::new(0.27, 0.0)];
    for [control, end] in curves {
        let start = side[side.len() - 1];
        for piece in 1..=CURVE_PIECES {
            let t = f64::from(piece) / f64::from(CURVE_PIECES);
            side.push(start.lerp(control, t).lerp(control.lerp(end, t), t));
        }
    }
    let mirrored = side.iter().rev().map(|point| DVec2::new(point.x, -point.y));
    side.iter().copied().chain(mirrored).collect()
}
