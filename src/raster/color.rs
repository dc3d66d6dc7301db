//! Colours in linear light, and gradients. Host only, and with `libm` alone.

use glam::{DMat3, DVec3, DVec4, UVec4};

use crate::scene::{Color, decode};

fn decoded(Color([red, green, blue, alpha]): Color) -> DVec4 {
    (DVec3::new(red.into(), green.into(), blue.into()) / 255.0).map(decode).extend(f64::from(alpha) / 255.0)
}

fn premultiplied(color: DVec4) -> UVec4 {
    (color.truncate().clamp(DVec3::ZERO, DVec3::ONE) * 65535.0 * color.w).extend(65536.0 * color.w).round().as_uvec4()
}

/// Red, green and blue up to 65,535, multiplied by a coverage of up to 65,536.
pub(crate) fn linear(color: Color) -> UVec4 {
    premultiplied(decoded(color))
}

/// The opaque colour that [`linear`] makes this of.
#[cfg(all(feature = "colonies", feature = "export"))]
pub(crate) fn srgb(color: UVec4) -> Color {
    let light = color.truncate().as_dvec3() / 65535.0 * 65536.0 / f64::from(color.w.max(1));
    let [red, green, blue] = light.to_array().map(|level| (255.0 * crate::scene::encode(level)).round() as u8);
    Color([red, green, blue, 255])
}

/// Linear sRGB to the cone responses of Oklab (B. Ottosson, 2020). Their cube roots are a linear map away from Oklab
/// itself, so mixing them is mixing in Oklab.
const TO_CONES: DMat3 = DMat3::from_cols_array(&[
    0.412_221_470_8,
    0.211_903_498_2,
    0.088_302_461_9, //
    0.536_332_536_3,
    0.680_699_545_1,
    0.281_718_837_6, //
    0.051_445_992_9,
    0.107_396_956_6,
    0.629_978_700_5,
]);

/// `N` colours, as [`linear`] gives them, at perceptually even steps through `stops`, of which there is at least one.
pub(crate) fn gradient<const N: usize>(stops: &[Color], cyclic: bool) -> [UVec4; N] {
    let mixable = |stop: &Color| (TO_CONES * decoded(*stop).truncate()).map(libm::cbrt).extend(decoded(*stop).w);
    let (stops, from_cones): (Vec<_>, _) = (stops.iter().map(mixable).collect(), TO_CONES.inverse());
    std::array::from_fn(|index| {
        let at = if cyclic {
            (index * stops.len()) as f64 / N as f64
        } else {
            (index * (stops.len() - 1)) as f64 / (N - 1) as f64
        };
        let (from, to) = (stops[at as usize], stops[(at as usize + 1) % stops.len()]);
        let mixed = from + (to - from) * at.fract();
        premultiplied((from_cones * (mixed * mixed * mixed).truncate()).extend(mixed.w))
    })
}
