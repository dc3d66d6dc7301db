//! Easing: how far a value has gone when a share of the time between two keyframes has passed.

use std::f64::consts::TAU;

use super::curve::Ease;
use crate::scene::schema::setting::{ANY, Setting};
use crate::scene::schema::value::Value;

/// The pull of a "back" ease. It makes the value overshoot by a tenth.
const BACK_PULL: f64 = 1.70158;
/// How often an elastic ease swings to and fro.
const ELASTIC_SWINGS: f64 = 10.0 / 3.0;
/// How often the swing of an elastic ease halves.
const ELASTIC_HALVINGS: f64 = 10.0;
/// The furthest that the y of a Bézier handle may be from zero.
const MAX_HANDLE: f64 = 100.0;
/// Bisecting this often finds a Bézier's parameter to the precision of an `f64`.
const BISECTIONS: u32 = 52;
/// How many moments of an ease are searched for its overshoot.
const OVERSHOOT_SAMPLES: u32 = 128;
/// What the overshoots that are found are multiplied by, to allow for a peak between two of those moments.
const OVERSHOOT_MARGIN: f64 = 1.01;

/// A named ease, or a cubic Bézier curve.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Easing {
    Named(Ease),
    /// The x and y of the first handle, and then of the second.
    Bezier([f64; 4]),
}

/// Returns one coordinate of a cubic Bézier curve from 0 to 1, whose handles have these coordinates.
fn bezier(first: f64, second: f64, t: f64) -> f64 {
    let rest = 1.0 - t;
    3.0 * rest * t * (rest * first + t * second) + t * t * t
}

/// Returns the y of the Bézier curve with these `handles`, where its x is `time`.
fn bezier_share([x1, y1, x2, y2]: [f64; 4], time: f64) -> f64 {
    let mut low = 0.0;
    let mut high = 1.0;
    for _ in 0..BISECTIONS {
        let middle = f64::midpoint(low, high);
        if bezier(x1, x2, middle) <= time {
            low = middle;
        } else {
            high = middle;
        }
    }
    bezier(y1, y2, low)
}

fn named_share(ease: Ease, t: f64) -> f64 {
    let reversed = |ease: Ease| 1.0 - named_share(ease, 1.0 - t);
    match ease {
        Ease::Linear => t,
        Ease::In => t * t * t,
        Ease::Out => reversed(Ease::In),
        Ease::InOut => (t * t * (3.0 - 2.0 * t)).min(1.0),
        Ease::Step => 0.0,
        Ease::BackIn => t * t * ((BACK_PULL + 1.0) * t - BACK_PULL),
        Ease::Back => reversed(Ease::BackIn),
        Ease::BackInOut if t < 0.5 => named_share(Ease::BackIn, 2.0 * t) / 2.0,
        Ease::BackInOut => 0.5 + named_share(Ease::Back, 2.0 * t - 1.0) / 2.0,
        Ease::Elastic => {
            // The swing is lowered by what would be left of it at the end, so that it dies away wholly.
            let left_at_end = libm::exp2(-ELASTIC_HALVINGS);
            let swing = (libm::exp2(-ELASTIC_HALVINGS * t) - left_at_end) / (1.0 - left_at_end);
            1.0 - swing * libm::cos(TAU * ELASTIC_SWINGS * t)
        }
        Ease::ElasticIn => reversed(Ease::Elastic),
    }
}

impl Easing {
    pub(super) const LINEAR: Self = Self::Named(Ease::Linear);

    /// Reads an ease's name, or the four numbers of a Bézier curve.
    pub(super) fn read(value: &Value) -> Result<Self, String> {
        let is_handle = |x: f64, y: f64| (0.0..=1.0).contains(&x) && y.abs() <= MAX_HANDLE;
        if let Some(handles @ [x1, y1, x2, y2]) = value.numbers()
            && is_handle(x1, y1)
            && is_handle(x2, y2)
        {
            return Ok(Self::Bezier(handles));
        }
        Ease::read(value, &ANY).map(Self::Named).map_err(|_| {
            let names = Ease::accepts(&ANY);
            format!("`ease` is {value}, but must be {names}, or a Bézier's [x1, y1, x2, y2] with each x from 0 to 1")
        })
    }

    /// Returns how far the value has gone when the share `time` has passed. It starts at 0 and ends at 1.
    pub(super) fn share_at(self, time: f64) -> f64 {
        match self {
            _ if time == 0.0 => 0.0,
            Self::Named(ease) => named_share(ease, time),
            Self::Bezier(handles) => bezier_share(handles, time),
        }
    }

    /// Returns the furthest shares under 0 and over 1 that the ease reaches. Most eases have neither.
    pub(super) fn overshoots(self) -> Vec<f64> {
        let stays_within = match self {
            Self::Named(ease) => matches!(ease, Ease::Linear | Ease::In | Ease::Out | Ease::InOut | Ease::Step),
            Self::Bezier([_, y1, _, y2]) => (0.0..=1.0).contains(&y1) && (0.0..=1.0).contains(&y2),
        };
        if stays_within {
            return Vec::new();
        }
        let mut least = 0.0;
        let mut greatest = 1.0;
        for step in 1..OVERSHOOT_SAMPLES {
            let time = f64::from(step) / f64::from(OVERSHOOT_SAMPLES);
            // A Bézier has the same heights whatever its x, so it need not be solved for the time.
            let share =
                if let Self::Bezier([_, y1, _, y2]) = self { bezier(y1, y2, time) } else { self.share_at(time) };
            least = share.min(least);
            greatest = share.max(greatest);
        }
        let overshoots = [least, greatest].into_iter().filter(|share| !(0.0..=1.0).contains(share));
        overshoots.map(|share| share * OVERSHOOT_MARGIN).collect()
    }
}
