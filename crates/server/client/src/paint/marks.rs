//! Food, nests, and the rings that mark a drop and the player's home. Sizes are in cells unless they say otherwise.

use glam::Vec2;
use throng_protocol::{CHUNK_SIDE, Nest};

use super::colors::{FOOD, VOID, WHITE, nest_color};
use super::picture::Picture;
use super::{Label, Moment, Projection, place_of, scatter};

/// The radius of a cell's seed when it has almost no food, and when it has [`FULL_SEED`].
const SEED_RADII: [f32; 2] = [0.2, 0.52];
const FULL_SEED: f32 = 200.0;
/// How far apart a seed's places in its cell may be, which hides the grid.
const SEED_SCATTER: f32 = 0.85;
/// A seed of this radius in pixels has a highlight.
const SHINY_PIXELS: f32 = 2.5;

const MOUND_RADIUS: f32 = 4.2;
const NEST_GLOW_RADIUS: f32 = 15.0;
const ENTRANCE_RADIUS: f32 = 1.5;
/// The grains of earth round a nest.
const MOUND_GRAINS: u32 = 220;
/// The angle between grains, which spreads them as evenly as a sunflower's seeds.
const GOLDEN_ANGLE: f32 = 2.399_963;
/// How faint an abandoned nest is.
const ABANDONED_OPACITY: f32 = 0.25;

const RIPPLE_SECONDS: f64 = 0.6;
const RIPPLE_RADIUS: f32 = 6.0;
const HOME_PULSE_SECONDS: f64 = 2.4;

/// A ring that spreads from a drop of food.
pub struct Ripple {
    pub place: Vec2,
    /// When it began, in seconds.
    pub start: f64,
}

impl Ripple {
    pub fn has_ended(&self, now: f64) -> bool {
        now > self.start + RIPPLE_SECONDS
    }
}

/// Paints a seed in each cell that has food, which shrinks as the ants take it.
pub(super) fn paint_food(picture: &mut Picture, view: &Projection, moment: &Moment) {
    for (at, chunk) in moment.mirror.chunks() {
        for (&amount, index) in chunk.food.iter().zip(0..).filter(|(amount, _)| **amount > 0) {
            let place = place_of(at, [(index % CHUNK_SIDE) as u8, (index / CHUNK_SIDE) as u8]);
            let own = scatter(place.x as u32, place.y as u32);
            let pixel = view.pixel_of(place + SEED_SCATTER * (own - 0.5));
            let fullness = (f32::from(amount) / FULL_SEED).min(1.0).cbrt();
            let radius =
                view.scale * (SEED_RADII[0] + (SEED_RADII[1] - SEED_RADII[0]) * fullness) * (0.8 + 0.2 * own.y);
            picture.disc(pixel, radius, FOOD * (0.6 + 0.3 * own.x), 1.0);
            if radius >= SHINY_PIXELS {
                picture.disc(pixel - 0.16 * radius, 0.68 * radius, FOOD, 0.7);
                picture.disc(pixel - 0.34 * radius, 0.22 * radius, WHITE, 0.6);
            }
        }
    }
}

/// Returns each nest of the mirror, with its pixel and its opacity.
fn nests<'a>(view: &Projection, moment: &Moment<'a>) -> impl Iterator<Item = (&'a Nest, Vec2, f32)> {
    let all = moment.mirror.chunks().flat_map(|(at, chunk)| chunk.nests.iter().map(move |nest| (at, nest)));
    all.map(|(at, nest)| {
        let opacity = if nest.is_abandoned { ABANDONED_OPACITY } else { 1.0 };
        (nest, view.pixel_of(place_of(at, nest.cell)), opacity)
    })
}

/// Paints the part of each nest that the ants walk over.
pub(super) fn paint_mounds(picture: &mut Picture, view: &Projection, moment: &Moment) {
    for (nest, pixel, opacity) in nests(view, moment) {
        let color = nest_color(nest.slot.into());
        picture.glow(pixel, NEST_GLOW_RADIUS * view.scale, color * 0.2 * opacity);
        for grain in 0..MOUND_GRAINS {
            let outward = (grain as f32 / MOUND_GRAINS as f32).sqrt();
            let own = scatter(nest.slot.into(), grain);
            let offset = Vec2::from_angle(GOLDEN_ANGLE * grain as f32) * MOUND_RADIUS * outward + 0.15 * (own - 0.5);
            let radius = (0.26 - 0.17 * outward) * view.scale;
            picture.disc(pixel + offset * view.scale, radius, color, opacity * (0.75 - 0.5 * outward));
        }
    }
}

/// Paints the hole of each nest, which hides the ants that are in it. Returns the players' names.
pub(super) fn paint_entrances<'a>(picture: &mut Picture, view: &Projection, moment: &Moment<'a>) -> Vec<Label<'a>> {
    let mut labels = Vec::new();
    for (nest, pixel, opacity) in nests(view, moment) {
        let color = nest_color(nest.slot.into());
        let radius = ENTRANCE_RADIUS * view.scale;
        picture.disc(pixel, radius, VOID, opacity);
        picture.ring(pixel, radius, 0.28 * view.scale, color.lerp(WHITE, 0.4), opacity);
        if moment.home.is_some_and(|(slot, _)| slot == u32::from(nest.slot)) {
            let pulse = (moment.now / HOME_PULSE_SECONDS).fract() as f32;
            picture.ring(
                pixel,
                radius + pulse * MOUND_RADIUS * view.scale,
                1.5 * view.ratio,
                color,
                0.8 * (1.0 - pulse),
            );
        }
        if !nest.name.is_empty() {
            labels.push(Label { text: &nest.name, pixel: pixel + Vec2::Y * (MOUND_RADIUS + 1.0) * view.scale, color });
        }
    }
    labels
}

pub(super) fn paint_ripples(picture: &mut Picture, view: &Projection, moment: &Moment) {
    for ripple in moment.ripples {
        let age = ((moment.now - ripple.start) / RIPPLE_SECONDS) as f32;
        let radius = RIPPLE_RADIUS * age.sqrt() * view.scale;
        picture.ring(view.pixel_of(ripple.place), radius, 2.0 * view.ratio, FOOD, 1.0 - age);
    }
}

/// Rings the player's own nest on a map.
pub(super) fn mark_home(picture: &mut Picture, view: &Projection, moment: &Moment) {
    if let Some((slot, place)) = moment.home {
        let radius = (4.0 * view.ratio).max(NEST_GLOW_RADIUS * view.scale + 3.0 * view.ratio);
        picture.ring(view.pixel_of(place), radius, 1.5 * view.ratio, nest_color(slot).lerp(WHITE, 0.5), 1.0);
    }
}
