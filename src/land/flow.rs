//! Reading a field: the direction at a point, from noise or from a picture. Twin of `shaders/land/flow.wgsl`.

use std::f64::consts::TAU;

use glam::{DAffine2, DVec2, IVec2, UVec2};

use super::affine::{Affine, Bilinear, Lookup, TEXEL_BITS};
use crate::gpu::uniform;
use crate::math::{Key, Noise, ONE, Purpose, curl, rotate, round_shift2, to_q15, unit, unit_at_degrees};
use crate::scene::{Along, FLOW_BITS, Resolved, ResolvedField};

// The values of `FlowReader::along`.
pub(super) const ALONG_NOISE: u32 = Along::Noise as u32;
pub(super) const ALONG_CONTOURS: u32 = Along::Contours as u32;
pub(super) const ALONG_COLOR: u32 = Along::Color as u32;

/// The most cells of a field's noise across the world. Five periods of Q15 coordinates then fit an [`Affine`].
const MAX_FIELD_CELLS: f64 = 4096.0;

/// How far noise has changed: it is a blend of the lattices of two whole phases.
#[derive(Clone, Copy)]
pub(crate) struct NoisePhase {
    earlier: u64,
    later: u64,
    /// How far it is from one to the other, from 0 to 1.
    fraction: f64,
}

impl NoisePhase {
    /// Reads a phase that has 32 bits of fraction.
    pub(crate) fn of_fixed_point(phase: u128) -> Self {
        let earlier = (phase >> 32) as u64;
        Self { earlier, later: earlier.wrapping_add(1), fraction: libm::ldexp(f64::from(phase as u32), -32) }
    }

    /// Returns the phase at `clock` of noise that is renewed so many times a second, and is `offset` renewals ahead.
    ///
    /// In a scene that loops, the noise goes round a whole number of lattices. If it is too slow for two, it goes part of
    /// the way to a second and back.
    pub(crate) fn at(scene: &Resolved, clock: u64, speed: f64, offset: f64) -> Self {
        let of = |phase: f64, period: u64| {
            let whole = phase as u64;
            Self { earlier: whole % period, later: (whole + 1) % period, fraction: phase.fract() }
        };
        let per_tick = speed / scene.timing.tick_rate;
        let Some(length) = scene.timing.loop_ticks else { return of(per_tick * clock as f64 + offset, u64::MAX) };
        let renewals = per_tick * length as f64;
        let share_of_loop = scene.repeating_tick(clock) as f64 / length as f64;
        if renewals.round() >= 2.0 {
            return of(renewals.round() * share_of_loop + offset, renewals.round() as u64);
        }
        of(renewals * (0.25 - 0.25 * libm::cos(TAU * share_of_loop)) + offset, u64::MAX)
    }

    /// Returns how far the noise has faded from the earlier lattice to the later, eased, in Q15.
    fn blend(self) -> i32 {
        to_q15(self.fraction * self.fraction * (3.0 - 2.0 * self.fraction))
    }

    /// Returns the 3D noise of so many `cells` in a period, each of this `cell_size`. `key(phase)` gives the key of a
    /// lattice.
    pub(crate) fn noise_3d(
        self,
        cells: glam::DVec3,
        cell_size: glam::DVec3,
        key: impl Fn(u64) -> Key,
    ) -> crate::math::Noise3 {
        crate::math::Noise3 {
            cells: cells.as_ivec3(),
            blend_q15: self.blend(),
            stretch_q15: (cell_size / cell_size.max_element()).to_array().map(to_q15).into(),
            _pad: 0,
            earlier: key(self.earlier),
            later: key(self.later),
        }
    }

    /// Returns the noise of so many `cells` in a period. `density` is cells per unit of length on each axis, and
    /// `key(phase)` gives the key of a lattice.
    pub(crate) fn noise(self, cells: DVec2, density: DVec2, key: impl Fn(u64) -> Key) -> Noise {
        let Self { earlier, later, .. } = self;
        let relative = density / density.max_element();
        Noise {
            cells: cells.as_ivec2(),
            density_q15: IVec2::new(to_q15(relative.x), to_q15(relative.y)),
            earlier: key(earlier),
            later: key(later),
            blend_q15: self.blend(),
            ..Noise::default()
        }
    }
}

/// A field at one moment, in floats.
pub(crate) struct FieldNow {
    /// The field's noise; all zero if it is a picture's.
    pub noise: Noise,
    /// The map from the world to the noise's Q15 lattice coordinates, or to the points of the mask's image.
    pub from_world: DAffine2,
    /// The unit vector by which each direction is turned.
    pub turn: DVec2,
}

impl FieldNow {
    pub(crate) fn new(scene: &Resolved, field: &ResolvedField, clock: u64) -> Self {
        let settings = &field.settings;
        let turn = unit_at_degrees(settings.angle);
        if let Some(mask) = scene.mask(&settings.mask).filter(|_| field.map.is_some()) {
            let pose = mask.pose().unwrap_or_default();
            let turn = turn.rotate(pose.matrix2.x_axis.normalize());
            return Self { noise: Noise::default(), from_world: pose.inverse(), turn };
        }
        let world = scene.world.size.xy;
        let cells = (world / settings.scale).round().clamp(DVec2::ONE, DVec2::splat(MAX_FIELD_CELLS));
        let key = |phase: u64| Key::new(scene.top.seed, &format!("field.{}", field.name), phase, Purpose::Flow);
        let noise = NoisePhase::at(scene, clock, settings.speed, settings.evolution).noise(cells, cells / world, key);
        Self { noise, from_world: DAffine2::from_scale(cells * f64::from(ONE) / world), turn }
    }
}

uniform! {
    /// A field at one moment, as one flock reads it.
    struct FlowReader {
        noise: Noise,
        /// Finds a position in the picture; or, for noise, its `to_texel` gives Q15 lattice coordinates.
        lookup: Lookup,
        /// The Q15 unit vector by which each direction is turned.
        turn: IVec2,
        /// An [`Along`], as an integer.
        along: u32,
        ..pad 1
    }
}

impl FlowReader {
    /// Prepares to read `field` at positions from zero to `domain`, which `to_world` maps to points.
    pub(crate) fn new(scene: &Resolved, field: &ResolvedField, clock: u64, to_world: DAffine2, domain: DVec2) -> Self {
        let FieldNow { noise, from_world, turn } = FieldNow::new(scene, field, clock);
        let mut from_position = from_world * to_world;
        let lookup = match field.map.as_ref().zip(scene.mask(&field.settings.mask)) {
            Some((map, mask)) => Lookup::new(from_position, domain, mask.image.area(), map.size),
            None => {
                // Whole periods are added, so that no coordinate is negative.
                let period = noise.cells.as_dvec2() * f64::from(ONE);
                from_position.translation = from_position.translation.rem_euclid(period) + period;
                Lookup { to_texel: Affine::new(from_position, DVec2::ZERO, domain), ..Lookup::default() }
            }
        };
        let turn = (turn * f64::from(ONE)).round().as_ivec2();
        Self { noise, lookup, turn, along: field.settings.along as u32, _pad: [0] }
    }

    /// Returns the field at `position`, as a Q15 vector no longer than 1. `directions` are the picture's.
    #[inline(always)]
    pub(crate) fn read(&self, directions: &[u32], position: IVec2) -> IVec2 {
        let at = self.lookup.to_texel.apply(position);
        let way = if self.along == ALONG_NOISE {
            let period = (self.noise.cells * ONE).as_uvec2();
            unit(curl(&self.noise, (at.as_uvec2() % period).as_ivec2()))
        } else if self.lookup.holds(at) {
            flow_in_picture(directions, self.lookup.size, at, self.along)
        } else {
            IVec2::ZERO
        };
        rotate(way, self.turn)
    }

    /// Returns `way`, or for contours whichever of it and its opposite is nearer to the Q15 `heading`.
    #[inline(always)]
    pub(crate) fn facing(&self, way: IVec2, heading: IVec2) -> IVec2 {
        if self.along == ALONG_CONTOURS && way.dot(heading) < 0 { -way } else { way }
    }
}

/// Returns the Q15 direction `at` a place in a picture's grid of `size`, by bilinear filtering.
#[inline(always)]
fn flow_in_picture(directions: &[u32], size: UVec2, at: IVec2, along: u32) -> IVec2 {
    let Bilinear { low, high, part } = Bilinear::round(at, size);
    let texel = |x: u32, y: u32| {
        let word = directions[(y * size.x + x) as usize];
        IVec2::new((word << 16) as i32 >> 16, word as i32 >> 16)
    };
    // A contour has no sign, so each is turned the way of the first before they are mixed.
    let first = texel(low.x, low.y);
    let aligned = |way: IVec2| if along == ALONG_CONTOURS && way.dot(first) < 0 { -way } else { way };
    let mix = |from: IVec2, to: IVec2, part: u32| from + round_shift2((to - from) * part as i32, TEXEL_BITS);
    let upper = mix(first, aligned(texel(high.x, low.y)), part.x);
    let lower = mix(aligned(texel(low.x, high.y)), aligned(texel(high.x, high.y)), part.x);
    let way = mix(upper, lower, part.y);
    if along == ALONG_COLOR { way << (15 - FLOW_BITS) } else { unit(way) }
}
