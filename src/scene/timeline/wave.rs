//! Oscillations and noise between the two ends of a range.

use std::f64::consts::TAU;

use super::curve::Wave;
use super::mix::mix;
use crate::math::{Key, random};
use crate::scene::schema::parameter::Parameter;
use crate::scene::schema::value::Value;

/// The random points of noise keep this far from the ends of the range, which is as far as the spline through them can
/// overshoot.
const NOISE_INSET: f64 = 0.1;
/// In a scene that does not loop, noise repeats after this many periods.
pub(super) const ENDLESS_PERIODS: f64 = (1 << 24) as f64;

/// A checked wave.
pub(super) struct Oscillation {
    pub wave: Wave,
    /// In ticks.
    pub period: f64,
    /// The share of a period that has passed at time 0.
    pub phase: f64,
    pub range: [Value; 2],
    /// Picks the points of noise.
    pub key: Key,
    /// After how many periods noise repeats.
    pub periods: f64,
}

impl Oscillation {
    /// Returns this wave with the nearest period that goes into a loop a whole number of times.
    pub(super) fn fitted_to(self, loop_ticks: Option<u64>) -> Self {
        let Some(length) = loop_ticks.map(|ticks| ticks as f64) else { return self };
        // Noise with one point would stand still.
        let fewest = if self.wave == Wave::Noise { 2.0 } else { 1.0 };
        let periods = (length / self.period).round().max(fewest);
        Self { period: length / periods, periods, ..self }
    }

    /// Returns the value of `parameter` at `tick`.
    pub(super) fn at(&self, tick: f64, parameter: &Parameter) -> Value {
        let turns = tick / self.period + self.phase;
        let mix = |from: &Value, to: &Value, axis: usize| mix(from, to, self.share_at(turns, axis), parameter);
        match (self.wave, &self.range) {
            (Wave::Circle | Wave::Noise, [Value::List(from), Value::List(to)]) if from.len() == to.len() => {
                // A circle in 3D goes round x and z. Its y moves with its z, which tilts it.
                let motion_of = |axis: usize| if self.wave == Wave::Circle { axis.min(1) } else { axis };
                Value::List((0..from.len()).map(|axis| mix(&from[axis], &to[axis], motion_of(axis))).collect())
            }
            (_, [from, to]) => mix(from, to, 0),
        }
    }

    /// Returns how far one `axis` of the value is from the first end to the second, from 0 to 1, after so many `turns`.
    fn share_at(&self, turns: f64, axis: usize) -> f64 {
        let turn = turns.rem_euclid(1.0);
        match self.wave {
            // A circle's y is a quarter of a turn behind its x.
            Wave::Sine | Wave::Circle => 0.5 - 0.5 * libm::cos(TAU * (turn - 0.25 * axis as f64)),
            Wave::Triangle => 1.0 - (2.0 * turn - 1.0).abs(),
            Wave::Saw => turn,
            Wave::Square => f64::from(turn >= 0.5),
            Wave::Noise => self.noise(turns, axis as u32),
        }
    }

    /// Returns value noise from 0 to 1: a Catmull-Rom spline through a random point at each whole turn.
    fn noise(&self, turns: f64, axis: u32) -> f64 {
        let point = |offset: f64| {
            let index = (turns.floor() + offset).rem_euclid(self.periods) as u32;
            let bits = random(self.key, random(self.key, axis).wrapping_add(index));
            NOISE_INSET + (1.0 - 2.0 * NOISE_INSET) * f64::from(bits) / f64::from(u32::MAX)
        };
        let [before, from, to, after] = [-1.0, 0.0, 1.0, 2.0].map(point);
        let t = turns - turns.floor();
        let linear = to - before;
        let square = 2.0 * before - 5.0 * from + 4.0 * to - after;
        let cube = 3.0 * (from - to) + after - before;
        (from + 0.5 * t * (linear + t * (square + t * cube))).clamp(0.0, 1.0)
    }
}
