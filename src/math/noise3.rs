//! Curl noise in three dimensions, on a lattice that wraps. Twin of `shaders/shared/noise3.wgsl`.
//!
//! Each lattice corner holds a random vector `b`, cross-faded between two moments. The vector potential blends each
//! corner's `b x offset / 2` with a quintic, so the flow at a corner is its `b`. The curl is found analytically, and
//! has no divergence: agents that follow it neither gather nor thin out.

use bytemuck::{Pod, Zeroable};
use glam::IVec3;

use super::fixed::{ONE, round_shift};
use super::noise::{lerp, quintic};
use super::random::{Key, random};
use super::vector3::round_shift3;

/// The noise field at one moment.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct Noise3 {
    /// Lattice cells in one period: 1 to [`Noise3::MAX_CELLS`].
    pub cells: IVec3,
    /// How far the field has gone from `earlier` to `later`.
    pub blend_q15: i32,
    /// The length of a cell on each axis, relative to the longest.
    pub stretch_q15: IVec3,
    pub _pad: u32,
    /// The key of the lattice that the field is fading from.
    pub earlier: Key,
    /// The key of the lattice that the field is fading to.
    pub later: Key,
}

impl Noise3 {
    /// The most lattice cells in a period. A corner's three coordinates then fit one word.
    pub(crate) const MAX_CELLS: i32 = 1 << 10;
}

/// Turns the low ten bits of two hashes into values from -4,092 to 4,092, and cross-fades them.
#[inline(always)]
fn component(noise: &Noise3, earlier: u32, later: u32) -> i32 {
    lerp((earlier & 1023) as i32 * 8 - 4092, (later & 1023) as i32 * 8 - 4092, noise.blend_q15)
}

/// Returns the vector at a lattice corner. `node` runs from 0 to one period, which wraps to 0.
#[inline(always)]
fn corner_vector(noise: &Noise3, node: IVec3) -> IVec3 {
    let x = if node.x == noise.cells.x { 0 } else { node.x };
    let y = if node.y == noise.cells.y { 0 } else { node.y };
    let z = if node.z == noise.cells.z { 0 } else { node.z };
    let counter = (x | y << 10 | z << 20) as u32;
    let earlier = random(noise.earlier, counter);
    let later = random(noise.later, counter);
    IVec3::new(
        component(noise, earlier, later),
        component(noise, earlier >> 10, later >> 10),
        component(noise, earlier >> 20, later >> 20),
    )
}

/// Returns one corner's term of the curl, in Q12 of its vector's units. `side` is 0 or 1 on each axis, and `fade` and
/// `slope` are the quintic and its derivative at `within`, the Q15 place in the cell.
#[inline(always)]
fn corner_curl(vector: IVec3, side: IVec3, within: IVec3, fade: IVec3, slope: IVec3) -> IVec3 {
    let toward = 2 * side - 1;
    let weights = (1 - side) * ONE + toward * fade;
    let others = round_shift3(IVec3::new(weights.y * weights.z, weights.z * weights.x, weights.x * weights.y), 15);
    let weight_q12 = round_shift(weights.x * others.x, 18);
    let gradient_q12 = round_shift3(toward * slope * others, 18);
    let potential = round_shift3(vector.cross(within - side * ONE), 16);
    // The product rule: the blend of the curls, plus the slope of the blend across the potential.
    vector * weight_q12 + gradient_q12.cross(potential)
}

/// Returns the flow at Q15 lattice coordinates inside one period. Only its direction has meaning.
#[inline(always)]
pub(crate) fn curl3(noise: &Noise3, at: IVec3) -> IVec3 {
    let node = at >> 15u32;
    let within = at & (ONE - 1);
    let [x, y, z] = [quintic(within.x), quintic(within.y), quintic(within.z)];
    let fade = IVec3::new(x.0, y.0, z.0);
    let slope = IVec3::new(x.1, y.1, z.1);
    // The corners are written out, since a loop here would keep a loop over agents from vectorising.
    macro_rules! corners {
        ($([$x:literal, $y:literal, $z:literal]),*) => {
            IVec3::ZERO $(+ {
                let side = IVec3::new($x, $y, $z);
                corner_curl(corner_vector(noise, node + side), side, within, fade, slope)
            })*
        };
    }
    let sum = corners!([0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0], [0, 0, 1], [1, 0, 1], [0, 1, 1], [1, 1, 1]);
    round_shift3(sum, 12) * noise.stretch_q15
}

/// Returns the vector potential in floats, at lattice coordinates anywhere. Tests differentiate it to check [`curl3`].
#[cfg(test)]
fn potential3(noise: &Noise3, at: glam::DVec3) -> glam::DVec3 {
    let fade = |t: f64| 6.0 * t.powi(5) - 15.0 * t.powi(4) + 10.0 * t.powi(3);
    let term = |corner: i32| {
        let node = at.floor().as_ivec3() + IVec3::new(corner & 1, corner >> 1 & 1, corner >> 2);
        let offset = at - node.as_dvec3();
        let vector = corner_vector(noise, node.rem_euclid(noise.cells)).as_dvec3();
        vector.cross(offset) / 2.0 * (1.0 - offset.abs()).map(fade).element_product()
    };
    (0..8).map(term).sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Purpose;
    use glam::DVec3;
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn the_flow_is_the_curl_of_the_potential(at in prop::array::uniform3(0..3 * ONE), blend_q15 in 0..=ONE, seed in any::<u64>()) {
            let key = |tick| Key::new(seed, "", tick, Purpose::Flow);
            let noise = Noise3 { cells: IVec3::splat(3), blend_q15, stretch_q15: IVec3::ONE, _pad: 0, earlier: key(0), later: key(1) };
            let point = IVec3::from(at).as_dvec3() / f64::from(ONE);
            let [x, y, z] = DVec3::AXES.map(|axis| (potential3(&noise, point + axis * 1e-5) - potential3(&noise, point - axis * 1e-5)) / 2e-5);
            let curl = DVec3::new(y.z - z.y, z.x - x.z, x.y - y.x);
            // A corner's vector has components of up to 4,092.
            prop_assert!(curl3(&noise, at.into()).as_dvec3().distance(curl) < 10.0);
        }
    }
}
