//! Each agent's home in one picture of a moving mask. Twin of `shaders/flock/moving_homes.wgsl`.
//!
//! A new picture costs one light pass on the flock's own device, and only the picture is sent there.

use glam::{DAffine2, IVec2, UVec2};

use super::SHARED;
use super::attributes::Home;
use super::homes::RANDOM_DELAY;
use super::spawn::Spawner;
use crate::gpu::{Shader, shader, uniform};
use crate::land::{AFFINE_SHARED, Affine};
use crate::math::{Key, ONE, random, to_q15};
use crate::scene::{ACROSS_BITS, PIXEL_BITS, QUANTILE_BITS, Quantiles, ResolvedMask, StaggerBy};

/// The steps of the R2 sequence, in 2^-32. Any run of ids takes shares that are spread evenly over the square.
const STEP_ACROSS: u32 = 0xc13f_a9a9;
const STEP_DOWN: u32 = 0x91e1_0da5;
const OPAQUE: u32 = 0xff00_0000;

pub(super) const MOVING_HOMES: Shader = shader!("homes", MovingHomes, ["flock/moving_homes"],
    uses: [SHARED, AFFINE_SHARED], constants: [STEP_ACROSS, STEP_DOWN, OPAQUE, ACROSS_BITS, PIXEL_BITS, QUANTILE_BITS]);

uniform! {
    /// How one flock's homes are found in one picture.
    struct MovingHomes {
        /// Maps a place in the picture to units of position.
        to_position: Affine,
        /// The least and the greatest position of a home.
        low: IVec2,
        high: IVec2,
        key: Key,
        /// The Q15 parts of an agent's delay that come from its share across, and from its share down.
        delay_by_share: UVec2,
        /// The same, from its distance to the middle, and from chance.
        delay_by_radius: u32,
        delay_by_chance: u32,
        /// A random word is shifted right by this, to shake a share by about the gap between agents.
        shake_shift: u32,
        /// The picture's width, in pixels.
        columns: u32,
        /// That of the picture's [`Quantiles`].
        down_bits: u32,
        /// The index of the first home to write.
        first: u32,
        ..pad 2
    }
}

/// Returns the shares of the agent `id`, in 2^-32, from its random `bits`.
#[inline(always)]
fn shares_of(id: u32, bits: u32, shake_shift: u32) -> UVec2 {
    let lattice = UVec2::new(id.wrapping_mul(STEP_ACROSS), id.wrapping_mul(STEP_DOWN));
    lattice.wrapping_add(UVec2::new(bits, bits << 16) >> shake_shift)
}

impl Spawner<'_> {
    fn shake_shift(&self) -> u32 {
        self.units.capacity.max(1).ilog2().div_ceil(2)
    }

    /// Returns where in the picture that has these `quantiles` the agent `id` has its home.
    pub(super) fn moving_place(&self, quantiles: &Quantiles, id: u32) -> UVec2 {
        quantiles.place(shares_of(id, random(self.keys.y, id), self.shake_shift()))
    }

    /// Prepares to find the homes in the present picture of `mask`, and to write them from the index `first`.
    pub(super) fn moving_homes(&self, mask: &ResolvedMask, quantiles: &Quantiles, first: u32) -> MovingHomes {
        let area = mask.image.area();
        let last_place = (mask.image.size() << PIXEL_BITS).as_dvec2();
        let to_points = DAffine2::from_translation(area.origin) * DAffine2::from_scale(area.size / last_place);
        let stagger_by = self.flock.settings.stagger_by;
        let part_from = |by: StaggerBy| if by == stagger_by { to_q15(1.0 - RANDOM_DELAY) as u32 } else { 0 };
        MovingHomes {
            to_position: Affine::new(self.units.to_points().inverse() * to_points, 0.0 * last_place, last_place),
            // A pose may bring a point of the image into the arena from outside it.
            low: if mask.is_posed { IVec2::MIN } else { IVec2::ZERO },
            high: if mask.is_posed { IVec2::MAX } else { self.units.size - 1 },
            key: self.keys.y,
            delay_by_share: UVec2::new(part_from(StaggerBy::X), part_from(StaggerBy::Y)),
            delay_by_radius: part_from(StaggerBy::Radius),
            delay_by_chance: part_from(StaggerBy::Random) + to_q15(RANDOM_DELAY) as u32,
            shake_shift: self.shake_shift(),
            columns: mask.image.size().x,
            down_bits: quantiles.down_bits,
            first,
            _pad: [0; 2],
        }
    }
}

impl MovingHomes {
    /// Returns the home of the agent `id`. `colors` are the picture's.
    #[inline(always)]
    pub(super) fn home(&self, quantiles: &Quantiles, colors: &[u32], id: u32) -> Home {
        let bits = random(self.key, id);
        let shares = shares_of(id, bits, self.shake_shift);
        let place = quantiles.place(shares);
        let pixel = place >> PIXEL_BITS;
        let shares_q15 = shares >> 17u32;
        let radius = (2 * shares_q15.as_ivec2() - ONE).abs().max_element() as u32;
        let chance = bits & (ONE as u32 - 1);
        let delay = shares_q15.dot(self.delay_by_share) + radius * self.delay_by_radius + chance * self.delay_by_chance;
        Home {
            position: self.to_position.apply(place.as_ivec2()).max(self.low).min(self.high),
            color: colors[(pixel.y * self.columns + pixel.x) as usize] | OPAQUE,
            delay: (delay >> 15) as i32,
        }
    }
}
