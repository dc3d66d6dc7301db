//! What a ramp or a palette can go by, as the integers that shaders read.

use crate::scene::{ColorBy, FlockSettings, RampBy};

pub(crate) const BY_AGE: u32 = RampBy::Age as u32;
pub(crate) const BY_SPEED: u32 = RampBy::Speed as u32;
pub(crate) const BY_DENSITY: u32 = RampBy::Density as u32;
pub(crate) const BY_HEADING: u32 = RampBy::Heading as u32;
pub(crate) const BY_PANIC: u32 = RampBy::Panic as u32;
pub(crate) const BY_RANDOM: u32 = RampBy::Random as u32;
pub(crate) const BY_MASK: u32 = RampBy::Mask as u32;
pub(crate) const BY_RULE: u32 = RampBy::Rule as u32;
pub(crate) const BY_DEPTH: u32 = RampBy::Depth as u32;
pub(crate) const BY_BANK: u32 = RampBy::Bank as u32;
/// Only a palette can go by this.
pub(crate) const BY_ID: u32 = BY_BANK + 1;

/// The place of the palette among what things go by, after the three ramps.
pub(crate) const PALETTE_COLUMN: usize = 3;

/// Returns what the palette of `flock` goes by.
pub(crate) fn palette_source(flock: &FlockSettings) -> u32 {
    let by = match flock.color_by {
        ColorBy::Heading => RampBy::Heading,
        ColorBy::Speed => RampBy::Speed,
        ColorBy::Age => RampBy::Age,
        ColorBy::Panic => RampBy::Panic,
        ColorBy::Density => RampBy::Density,
        ColorBy::Random => RampBy::Random,
        ColorBy::Depth => RampBy::Depth,
        ColorBy::Bank => RampBy::Bank,
        ColorBy::Id => return BY_ID,
        ColorBy::Fixed | ColorBy::Home | ColorBy::Mask | ColorBy::Rule => RampBy::None,
    };
    by as u32
}
