//! Frames a second, as an exact ratio; and bits a second.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Result};

/// Frames a second. It parses from `60`, `12.5` or `30000/1001`; `23.976`, `29.97` and `59.94` mean the ratios over
/// 1001 that they are short for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameRate {
    pub(super) frames: u32,
    pub(super) seconds: u32,
}

impl FrameRate {
    /// So many `frames` in so many `seconds`.
    pub fn new(frames: u32, seconds: u32) -> Self {
        let (mut divisor, mut rest) = (frames, seconds);
        while rest != 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        Self { frames: frames / divisor.max(1), seconds: seconds / divisor.max(1) }
    }

    pub(super) fn as_f64(self) -> f64 {
        f64::from(self.frames) / f64::from(self.seconds)
    }

    pub(super) fn checked(self) -> Result<Self> {
        if (0.001..=1000.0).contains(&self.as_f64()) && self.frames.max(self.seconds) <= 1_000_000 {
            return Ok(self);
        }
        Err(Error::input(format!(
            "the frame rate is {self}, but must be from 0.001 to 1000, as a ratio of numbers up to a million"
        )))
    }

    /// The whole ticks and the part of one that have passed at `frame`.
    pub(super) fn moment(self, frame: u64, tick_rate: u32) -> (u64, f64) {
        let (scaled, frames) =
            (u128::from(frame) * u128::from(tick_rate) * u128::from(self.seconds), u128::from(self.frames));
        ((scaled / frames) as u64, (scaled % frames) as f64 / frames as f64)
    }
}

/// A warning, if a film's `bitrate` is over its `ceiling`. Both are in bits a second.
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
