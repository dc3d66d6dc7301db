//! Frame rates, as exact ratios, and the warning for a bit rate over its ceiling.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::error::{Error, Result};

/// Frames a second, unless an export or its format says otherwise.
pub(super) const DEFAULT_FPS: u32 = 60;
/// The frame rates that an export takes.
const FPS_RANGE: RangeInclusive<f64> = 0.001..=1000.0;
/// The largest numerator or denominator that an export's frame rate may have.
const MAX_TERM: u32 = 1_000_000;

/// Frames a second. It parses from `60`, `12.5` or `30000/1001`; `23.976`, `29.97` and `59.94` mean the ratios over
/// 1001 that they are short for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameRate {
    pub(super) frames: u32,
    pub(super) seconds: u32,
}

fn greatest_common_divisor(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

impl FrameRate {
    /// Returns the rate of so many `frames` in so many `seconds`, in lowest terms.
    pub fn new(frames: u32, seconds: u32) -> Self {
        let divisor = greatest_common_divisor(frames, seconds).max(1);
        Self { frames: frames / divisor, seconds: seconds / divisor }
    }

    pub(super) fn as_f64(self) -> f64 {
        f64::from(self.frames) / f64::from(self.seconds)
    }

    /// Returns this rate, or refuses one that no export takes.
    pub(super) fn checked(self) -> Result<Self> {
        if FPS_RANGE.contains(&self.as_f64()) && self.frames.max(self.seconds) <= MAX_TERM {
            return Ok(self);
        }
        Err(Error::input(format!(
            "the frame rate is {self}, but must be from 0.001 to 1000, as a ratio of numbers up to a million"
        )))
    }

    /// Returns how many ticks have passed at `frame`: the whole ones, and the fraction of the next.
    pub(super) fn ticks_at(self, frame: u64, tick_rate: u32) -> (u64, f64) {
        let numerator = u128::from(frame) * u128::from(tick_rate) * u128::from(self.seconds);
        let denominator = u128::from(self.frames);
        let whole = (numerator / denominator) as u64;
        let fraction = (numerator % denominator) as f64 / denominator as f64;
        (whole, fraction)
    }
}

/// Returns a warning if a film's `bitrate` is over its `ceiling`. Both are in bits a second.
pub(super) fn bitrate_warning(bitrate: f64, ceiling: Option<f64>) -> Option<String> {
    let ceiling = ceiling.filter(|&ceiling| bitrate > ceiling)?;
    Some(format!(
        "the encoder could not keep to {} Mbit/s, and took {:.3}; make the frames smaller or fewer",
        ceiling / 1e6,
        bitrate / 1e6
    ))
}

impl From<u32> for FrameRate {
    fn from(frames: u32) -> Self {
        Self::new(frames, 1)
    }
}

impl FromStr for FrameRate {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let ratio = match (text.trim(), text.split_once('/')) {
            (_, Some((frames, seconds))) => frames.trim().parse().ok().zip(seconds.trim().parse().ok()),
            ("23.976" | "23.98", _) => Some((24_000, 1001)),
            ("29.97", _) => Some((30_000, 1001)),
            ("59.94", _) => Some((60_000, 1001)),
            (decimal, _) => decimal
                .parse::<f64>()
                .ok()
                .filter(|rate| (0.0..=1e6).contains(rate))
                .map(|rate| ((rate * 1000.0).round() as u32, 1000)),
        };
        let (frames, seconds) = ratio.ok_or_else(|| {
            Error::input(format!("the frame rate is `{text}`, but must be like 60, 12.5 or 30000/1001"))
        })?;
        Self::new(frames, seconds).checked()
    }
}

impl fmt::Display for FrameRate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.seconds == 1 { write!(f, "{}", self.frames) } else { write!(f, "{}/{}", self.frames, self.seconds) }
    }
}
