//! Which parts of a picture are the mask: the weight of each pixel, and the choice that `channel = "auto"` makes.

use glam::UVec2;

use super::Picture;
use super::ground::{Ground, NOISE, PALE, is_opaque};
use crate::scene::assets::mask_image::HALF_WEIGHT;
use crate::scene::schema::color;
use crate::scene::schema::value::Value;
use crate::scene::tables::mask::Channel;

/// With no more than this share of it clear, a picture may be a tile with round corners. Corners whose radius is a
/// quarter of the side leave 5.4%.
const CLEAR_CORNERS: f64 = 0.08;
/// Up to this share of a picture may be clear by accident.
const STRAY_CLEAR: f64 = 0.005;
/// A colour this far from the ground is plainly ink.
const PLAIN_INK: u8 = 32;
/// Levels that differ by no more than this are one flat colour, even in a JPEG.
const FLAT: u8 = 3;
/// A level under which a colour is taken for black.
const DARK: u8 = 32;

/// Which parts of a picture are the mask.
pub(super) struct Reading {
    /// For each pixel, how much of the mask is there.
    pub weights: Vec<u8>,
    /// A pixel whose weight is above this makes walls and goals.
    pub solid_above: u8,
    /// Which channel "auto" chose, and why.
    pub choice: Option<String>,
}

fn luma([red, green, blue, _]: [u8; 4]) -> u8 {
    color::luma([red, green, blue])
}

fn times_alpha(weight: u8, color: [u8; 4]) -> u8 {
    (u32::from(weight) * u32::from(color[3]) / 255) as u8
}

/// Returns the weight of a colour in the channel "dark" or "light".
fn tone(channel: Channel, color: [u8; 4]) -> u8 {
    let tone = if channel == Channel::Dark { 255 - luma(color) } else { luma(color) };
    if tone <= NOISE { 0 } else { times_alpha(tone, color) }
}

/// Returns "dark" for a picture with a pale border, and "light" for one with a dark border.
fn tone_inside_border(picture: &Picture) -> Option<Channel> {
    let last = picture.size - 1;
    let row = |y: u32| {
        let step = if y == 0 || y == last.y { 1 } else { last.x.max(1) };
        (0..=last.x).step_by(step as usize).map(move |x| picture.at(UVec2::new(x, y)))
    };
    let mut border: Vec<u8> = (0..=last.y).flat_map(row).filter(|&color| is_opaque(color)).map(luma).collect();
    border.sort_unstable();
    let lower_quartile = *border.get(border.len() / 4)?;
    let upper_quartile = border[border.len() * 3 / 4];
    match (lower_quartile, upper_quartile) {
        (PALE.., _) => Some(Channel::Dark),
        (_, ..DARK) => Some(Channel::Light),
        _ => None,
    }
}

/// Whether a channel of tone gives weight to much of the ground, or none to much of the ink.
fn misreads(picture: &Picture, ground: &Ground, channel: Channel) -> bool {
    let is_often = |applies: &dyn Fn(u8) -> bool, has_weight: bool| {
        let mut all = 0;
        let mut found = 0;
        for (at, _) in ground.distances(picture).filter(|&(_, distance)| applies(distance)) {
            all += 1;
            found += u32::from((tone(channel, picture.at(at)) > 0) == has_weight);
        }
        // Over a fifth.
        5 * found > all
    };
    is_often(&|distance| distance <= NOISE, true) || is_often(&|distance| distance >= 2 * PLAIN_INK, false)
}

/// Returns the channel that finds the figure, and why.
fn choose(picture: &Picture) -> (Channel, &'static str) {
    let clear = picture.pixels.iter().filter(|&&color| !is_opaque(color)).count() as f64 / picture.pixels.len() as f64;
    if clear > CLEAR_CORNERS {
        return (Channel::Alpha, "its ground is transparent");
    }
    let (ground, is_logo) = Ground::even(picture);
    let finds_anything = |&channel: &Channel| picture.pixels.iter().any(|&color| tone(channel, color) > 0);
    let by_tone = tone_inside_border(picture)
        .filter(finds_anything)
        .filter(|&channel| if is_logo { !misreads(picture, &ground, channel) } else { clear <= STRAY_CLEAR });
    match by_tone {
        Some(Channel::Dark) => (Channel::Dark, "its ground is pale"),
        Some(channel) => (channel, "its ground is dark"),
        None if is_logo => (Channel::Figure, "it is a figure on a plain ground"),
        None if Ground::curved(picture).is_some() => (Channel::Figure, "it is a figure on a gradient"),
        None if clear > 0.0 => (Channel::Alpha, "some of it is transparent, and no figure stands out from the rest"),
        None => (Channel::All, "no figure stands out from a plain ground"),
    }
}

/// Returns the weight above which a pixel is solid: half of that of the palest ink, so that every ink of a logo is.
///
/// An ink is a weight that many pixels of flat colour share, and few of the next weights do. The shades of a
/// photograph or a shadow are no such peak.
fn solid_above(picture: &Picture, weights: &[u8]) -> u8 {
    let heaviest = weights.iter().copied().max().unwrap_or(0);
    let weight_at = |pixel: UVec2| weights[picture.index_of(pixel.min(picture.size - 1))];
    let mut counts = [0u32; 256];
    let mut weighted = 0;
    for (at, distance) in Ground::even(picture).0.distances(picture).filter(|&(at, _)| weight_at(at) > 0) {
        let around = [at + UVec2::X, at + UVec2::Y, at.saturating_sub(UVec2::X), at.saturating_sub(UVec2::Y)];
        let is_flat = around.iter().all(|&other| weight_at(other).abs_diff(weight_at(at)) <= FLAT);
        counts[usize::from(weight_at(at))] += u32::from(is_flat && distance >= PLAIN_INK);
        weighted += 1;
    }
    let near = |weight: u8, reach: u8| -> u32 {
        counts[usize::from(weight - reach)..=usize::from(weight + reach)].iter().sum()
    };
    let is_ink = |&weight: &u8| {
        let peak = near(weight, FLAT);
        // The peak has over 2% of the pixels with weight, and over three quarters of those near it.
        50 * peak > weighted && 4 * peak > 3 * near(weight, NOISE)
    };
    let palest = (NOISE..=HALF_WEIGHT).filter(|&weight| counts[usize::from(weight)] > 0).find(is_ink);
    match palest {
        Some(ink) => ink / 2,
        None if heaviest <= HALF_WEIGHT => heaviest / 2,
        None => HALF_WEIGHT,
    }
}

/// Returns the weight of a colour in any `channel` but "figure", which depends on the rest of the picture.
#[inline(always)]
pub(super) fn weight(channel: Channel, color: [u8; 4]) -> u8 {
    match channel {
        Channel::Dark | Channel::Light => tone(channel, color),
        Channel::Alpha => color[3],
        Channel::All | Channel::Auto | Channel::Figure => 255,
    }
}

/// Returns each pixel's weight in `channel`, row by row.
fn weights(picture: &Picture, channel: Channel) -> Vec<u8> {
    if channel != Channel::Figure {
        return picture.pixels.iter().map(|&color| weight(channel, color)).collect();
    }
    let ground = Ground::of(picture);
    let pixels = (0..picture.size.y).flat_map(|y| (0..picture.size.x).map(move |x| UVec2::new(x, y)));
    pixels.map(|at| times_alpha(ground.weight(ground.distance(picture, at)), picture.at(at))).collect()
}

/// Weighs every pixel by `channel`, choosing one first if it is "auto".
pub(super) fn read(picture: &Picture, channel: Channel) -> Reading {
    if channel != Channel::Auto {
        return Reading { weights: weights(picture, channel), solid_above: HALF_WEIGHT, choice: None };
    }
    let (channel, reason) = choose(picture);
    let weights = weights(picture, channel);
    let is_tone = matches!(channel, Channel::Dark | Channel::Light);
    let solid_above = if is_tone { solid_above(picture, &weights) } else { HALF_WEIGHT };
    Reading { weights, solid_above, choice: Some(format!("channel = {}, since {reason}", Value::from(channel))) }
}
