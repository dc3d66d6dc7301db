//! The directions that a picture gives a field: along its contours, up its gradient, or as its colours say.

use glam::{DVec2, UVec2, Vec2, Vec4, Vec4Swizzles};

use super::mask_image::MaskImage;
use super::texture::{Edge, Filter, filtered};
use crate::scene::schema::color::luma;
use crate::scene::tables::fields::Along;

/// The most texels on a side.
const LONGEST_SIDE: f64 = 768.0;
/// The same for a moving mask, whose directions are found again for each picture.
const LONGEST_MOVING_SIDE: f64 = 128.0;
/// The bits of fraction in each component of a direction.
pub(crate) const FLOW_BITS: u32 = 14;
/// Where a picture is flat, its direction comes from further off: from blurs that are each this much wider than the
/// last.
const WIDENING: f64 = 4.0;
/// What each wider blur counts for, against the one before it.
const WIDER_SHARE: f32 = 0.05;
/// The level of a vector map's red and green that stands for no motion.
const NEUTRAL: f32 = 128.0;

/// A direction for each texel of a grid over a mask's picture.
pub(crate) struct FlowMap {
    pub size: UVec2,
    /// Two `i16` in each word, x in the low half, with [`FLOW_BITS`] of fraction.
    pub directions: Vec<u32>,
}

/// A grid of vectors that can be blurred.
struct Plane {
    size: UVec2,
    values: Vec<Vec4>,
}

impl Plane {
    fn at(&self, at: UVec2) -> Vec4 {
        self.values[(at.y * self.size.x + at.x) as usize]
    }

    /// Returns the picture that `pixel` gives, of the size `source`, as `size` texels. It is blurred by a Gaussian of
    /// this `deviation` in texels.
    fn of(source: UVec2, pixel: impl Fn(UVec2) -> Vec4 + Sync, size: UVec2, deviation: f64) -> Self {
        let filters = [0, 1].map(|axis| {
            let step = f64::from(source[axis]) / f64::from(size[axis]);
            Filter { source: source[axis], texels: size[axis], step, deviation: deviation * step, edge: Edge::Extended }
        });
        Self { size, values: filtered(pixel, filters, |value| value) }
    }

    fn blurred(&self, deviation: f64) -> Self {
        Self::of(self.size, |at| self.at(at), self.size, deviation)
    }

    /// Returns `measure(dx, dy)` of the central differences at each texel.
    fn differentiated(&self, measure: impl Fn(Vec4, Vec4) -> Vec2) -> Self {
        let last = self.size - 1;
        let difference = |at: UVec2, axis: UVec2| self.at((at + axis).min(last)) - self.at(at.saturating_sub(axis));
        let texels = (0..self.size.y).flat_map(|y| (0..self.size.x).map(move |x| UVec2::new(x, y)));
        let measured =
            texels.map(|at| measure(difference(at, UVec2::X), difference(at, UVec2::Y)).extend(0.0).extend(0.0));
        Self { size: self.size, values: measured.collect() }
    }

    /// Returns the vectors blurred by `deviation`, plus ever fainter and wider blurs, so that none is left at zero.
    fn spread(&self, mut deviation: f64) -> Vec<Vec2> {
        let mut sums = vec![Vec2::ZERO; self.values.len()];
        let mut share = 1.0;
        loop {
            for (sum, value) in sums.iter_mut().zip(self.blurred(deviation).values) {
                *sum += value.xy() * share;
            }
            if deviation * WIDENING > self.size.max_element().into() {
                return sums;
            }
            deviation *= WIDENING;
            share *= WIDER_SHARE;
        }
    }
}

/// Returns the structure tensor of colour differences, as a vector at twice the angle of the steepest change. Opposite
/// gradients then add up, where plain ones would cancel.
fn doubled_gradient(dx: Vec4, dy: Vec4) -> Vec2 {
    let dot = |a: Vec4, b: Vec4| (a * b).to_array().iter().sum::<f32>();
    Vec2::new(dot(dx, dx) - dot(dy, dy), 2.0 * dot(dx, dy))
}

/// Returns the unit vector along the contour, at right angles to the gradient of which `doubled` has twice the angle.
fn contour_of(doubled: Vec2) -> DVec2 {
    let Some(doubled) = doubled.as_dvec2().try_normalize() else { return DVec2::ZERO };
    let cosine = ((1.0 + doubled.x) / 2.0).max(0.0).sqrt();
    let sine = ((1.0 - doubled.x) / 2.0).max(0.0).sqrt();
    DVec2::new(-sine.copysign(doubled.y), cosine)
}

impl FlowMap {
    /// Finds the directions in `image`. Detail that is finer than `smoothing`, in points, is ignored.
    pub(crate) fn new(image: &MaskImage, along: Along, smoothing: f64) -> Self {
        // Texels are square in the world, however the picture has been stretched.
        let area = image.area().size;
        let limit = if image.quantiles().is_some() { LONGEST_MOVING_SIDE } else { LONGEST_SIDE };
        let longest = f64::from(image.size().max_element()).clamp(2.0, limit);
        let size = (area * longest / area.max_element()).round().max(DVec2::ONE).as_uvec2();
        let deviation = (smoothing * longest / area.max_element()).clamp(0.5, longest);

        let colors = image.colors();
        let color = |at: UVec2| colors[(at.y * image.size().x + at.x) as usize];
        let shrunk =
            |pixel: &(dyn Fn(UVec2) -> Vec4 + Sync), deviation| Plane::of(image.size(), pixel, size, deviation);
        let directions: Vec<DVec2> = match along {
            Along::Color => {
                let vector = |at: UVec2| {
                    let [red, green, _, alpha] = color(at).map(f32::from);
                    Vec4::new(red - NEUTRAL, green - NEUTRAL, 0.0, 0.0) * (alpha / 255.0 / (255.0 - NEUTRAL))
                };
                shrunk(&vector, deviation)
                    .values
                    .iter()
                    .map(|value| value.xy().as_dvec2().clamp_length_max(1.0))
                    .collect()
            }
            Along::Gradient => {
                let lightness = |at: UVec2| {
                    let [red, green, blue, alpha] = color(at);
                    Vec4::splat(f32::from(luma([red, green, blue])) * f32::from(alpha))
                };
                let gradients = shrunk(&lightness, 0.5).differentiated(|dx, dy| Vec2::new(dx.x, dy.x));
                gradients.spread(deviation).iter().map(|sum| sum.as_dvec2().normalize_or_zero()).collect()
            }
            Along::Contours | Along::Noise => {
                let premultiplied = |at: UVec2| {
                    let [red, green, blue, alpha] = color(at).map(f32::from);
                    Vec4::new(red, green, blue, 255.0) * (alpha / 255.0)
                };
                let tensors = shrunk(&premultiplied, (deviation / 4.0).max(0.5)).differentiated(doubled_gradient);
                tensors.spread(deviation).into_iter().map(contour_of).collect()
            }
        };
        let packed = |direction: DVec2| {
            let fixed = (direction * f64::from(1 << FLOW_BITS)).round().as_ivec2();
            fixed.x as u32 & 0xffff | (fixed.y as u32) << 16
        };
        Self { size, directions: directions.into_iter().map(packed).collect() }
    }
}
