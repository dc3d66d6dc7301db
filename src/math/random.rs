//! Counter-based random numbers. Twin of `shaders/shared/random.wgsl`.
//!
//! A number is a hash of (seed, name, tick, purpose) and a counter, so there is no stream to keep in step.

use bytemuck::{Pod, Zeroable};

/// What a random number is for, so that two uses on one tick are unrelated. Changing a value changes every scene that
/// uses it.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    SpawnX = 1,
    SpawnY = 2,
    SpawnHeading = 3,
    Wander = 4,
    Parting = 5,
    Sample = 6,
    Flow = 7,
    Dither = 8,
    Grain = 9,
    Pour = 10,
    Friction = 11,
    Blocks = 12,
    Level = 13,
    Escape = 14,
    Sway = 15,
    Life = 16,
    Sniff = 17,
    Rule = 18,
    QueryGrid = 19,
    Doorways = 20,
    #[cfg(feature = "colonies")]
    Sites = 21,
    #[cfg(feature = "colonies")]
    Hunt = 22,
    #[cfg(feature = "colonies")]
    Choice = 23,
    #[cfg(feature = "colonies")]
    Roulette = 24,
    #[cfg(feature = "colonies")]
    Piles = 25,
    #[cfg(feature = "colonies")]
    Pace = 26,
    Wave = 27,
    Variation = 28,
    Impulse = 29,
}

/// 2^32 divided by the golden ratio. Any run of its multiples, wrapped to 32 bits, is spread evenly.
pub(crate) const GOLDEN: u32 = 0x9e37_79b9;

/// A seed for [`random`]. Each key gives an unrelated function of the counter.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub(crate) struct Key([u32; 2]);

impl Key {
    /// Derives the key for one use, on one tick, by the thing called `name`.
    pub(crate) fn new(seed: u64, name: &str, tick: u64, purpose: Purpose) -> Self {
        let words = name.bytes().map(u64::from).chain([tick, purpose as u64]);
        let hash = words.fold(mix64(seed), |hash, word| mix64(hash ^ word));
        Self([hash as u32, (hash >> 32) as u32])
    }
}

/// Spreads every bit of `x` over the whole word. This is SplitMix64's step, and a bijection.
#[inline(always)]
pub(crate) fn mix64(x: u64) -> u64 {
    let x = x.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}

/// Returns 32 random bits. For one key, no two counters give the same bits.
#[inline(always)]
pub(crate) fn random(key: Key, counter: u32) -> u32 {
    let x = (counter ^ key.0[0]).wrapping_mul(0x9e37_79b1);
    let x = (x ^ (x >> 16)).wrapping_add(key.0[1]).wrapping_mul(0x7feb_352d);
    let x = (x ^ (x >> 15)).wrapping_mul(0x846c_a68b);
    x ^ (x >> 16)
}

/// Maps random bits to a number strictly between 0 and 1.
pub(crate) fn fraction(bits: u32) -> f64 {
    (f64::from(bits) + 0.5) / (1u64 << 32) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn consecutive_ids_and_ticks_are_unrelated() {
        let [now, next] = [0, 1].map(|tick| Key::new(1, "a", tick, Purpose::Wander));
        for (other, step) in [(now, 1), (next, 0)] {
            for shift in [0, 13, 27] {
                let mut pairs = [0f64; 1024];
                for id in 0..1 << 20 {
                    let [a, b] = [random(now, id), random(other, id + step)].map(|bits| (bits >> shift) & 31);
                    pairs[(a * 32 + b) as usize] += 1.0;
                }
                let chi_square: f64 = pairs.iter().map(|seen| (seen - 1024.0).powi(2) / 1024.0).sum();
                assert!((840.0..1210.0).contains(&chi_square), "{chi_square} is 4 deviations from 1023");
            }
        }
    }
}
