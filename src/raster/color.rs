//! Colours in linear light, and gradients in Oklab. This runs on the host, and uses `libm` so that every platform gets
//! the same bits.

use glam::{DMat3, DVec3, DVec4, UVec4};

use crate::scene::{Color, decode};

/// Converts an sRGB colour to linear light with straight alpha, each from 0 to 1.
fn decoded(Color([red, green, blue, alpha]): Color) -> DVec4 {
    let encoded = DVec3::new(red.into(), green.into(), blue.into()) / 255.0;
    encoded.map(decode).extend(f64::from(alpha) / 255.0)
}

/// Converts linear light with straight alpha to the integers that [`linear`] returns.
fn premultiplied(color: DVec4) -> UVec4 {
    let light = color.truncate().clamp(DVec3::ZERO, DVec3::ONE) * 65535.0 * color.w;
    light.extend(65536.0 * color.w).round().as_uvec4()
}

/// Converts an sRGB colour to linear light with premultiplied alpha. Red, green and blue go up to 65,535, and coverage
/// up to 65,536.
pub(crate) fn linear(color: Color) -> UVec4 {
    premultiplied(decoded(color))
}

/// Converts a colour from [`linear`] back to sRGB, and makes it opaque.
#[cfg(all(feature = "colonies", feature = "export"))]
pub(crate) fn srgb(color: UVec4) -> Color {
    let light = color.truncate().as_dvec3() / 65535.0 * 65536.0 / f64::from(color.w.max(1));
    let [red, green, blue] = light.to_array().map(|level| (255.0 * crate::scene::encode(level)).round() as u8);
    Color([red, green, blue, 255])
}

/// Linear sRGB to the cone responses of Oklab (B. Ottosson, 2020). Their cube roots are a linear map away from Oklab
/// itself, so mixing them is mixing in Oklab.
const TO_CONES: DMat3 = DMat3::from_cols(
    DVec3::new(0.412_221_470_8, 0.211_903_498_2, 0.088_302_461_9),
    DVec3::new(0.536_332_536_3, 0.680_699_545_1, 0.281_718_837_6),
    DVec3::new(0.051_445_992_9, 0.107_396_956_6, 0.629_978_700_5),
);

/// Returns `N` colours at perceptually even steps through `stops`, in the form that [`linear`] gives. There must be at
/// least one stop. A `cyclic` gradient goes on from the last stop back to the first.
pub(crate) fn gradient<const N: usize>(stops: &[Color], cyclic: bool) -> [UVec4; N] {
    gradient_at(stops, |index| {
        if cyclic {
            (index * stops.len()) as f64 / N as f64
        } else {
            (index * (stops.len() - 1)) as f64 / (N - 1) as f64
        }
    })
}

/// Returns `N` colours between `stops`. `place_of(index)` says where each lies, counting in stops. Past the last stop, the
/// gradient goes back to the first.
pub(crate) fn gradient_at<const N: usize>(stops: &[Color], place_of: impl Fn(usize) -> f64) -> [UVec4; N] {
    let mixable = |stop: &Color| {
        let color = decoded(*stop);
        (TO_CONES * color.truncate()).map(libm::cbrt).extend(color.w)
    };
    let stops: Vec<DVec4> = stops.iter().map(mixable).collect();
    let from_cones = TO_CONES.inverse();
    std::array::from_fn(|index| {
        let at = place_of(index);
        let from = stops[at as usize];
        let to = stops[(at as usize + 1) % stops.len()];
        let mixed = from + (to - from) * at.fract();
        let cones = (mixed * mixed * mixed).truncate();
        premultiplied((from_cones * cones).extend(mixed.w))
    })
}
