//! An impulse: a kick that throws agents away from a point.

use glam::DVec3;

use crate::scene::schema::setting::FAR;
use crate::scene::schema::value::{Value, Vector};

/// The `scatter` of an impulse that gives none, in degrees.
const DEFAULT_SCATTER: f64 = 30.0;

/// A kick that throws agents away from a point, each at a speed of its own. [`Command::Impulse`](crate::Command) gives
/// it. An agent keeps more than `max_speed` of it only if its flock has `momentum`.
///
/// ```
/// use throng::{Command, Flock, Impulse, Scene};
///
/// let burst = Impulse::new([400, 300], [300.0, 1400.0]).flock("dust");
/// let scene = Scene::new([800, 600]).flock("dust", Flock::new(10_000)).event(2.0, Command::impulse(burst));
/// # scene.check()?;
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "burst", alias = "explosion")]
pub struct Impulse {
    pub(crate) from: Vector,
    pub(crate) speed: [f64; 2],
    pub(crate) scatter: f64,
    pub(crate) range: f64,
    pub(crate) flock: Option<String>,
}

impl Impulse {
    /// How an impulse is written, for messages.
    pub(super) const FORM: &str =
        "it needs `from = [x, y]` and `speed = [least, most]`, and may have `flock`, `scatter` and `range`";

    /// Creates an impulse on every flock, away from the point `from`. Each agent gains a speed between the two of
    /// `speed`, in points a second.
    pub fn new(from: impl Into<Vector>, speed: [f64; 2]) -> Self {
        Self { from: from.into(), speed, scatter: DEFAULT_SCATTER, range: 0.0, flock: None }
    }

    /// Limits the impulse to the flock of this name.
    #[must_use]
    pub fn flock(self, name: &str) -> Self {
        Self { flock: Some(name.into()), ..self }
    }

    /// Sets the width of the fan in which each agent is thrown, round the way straight out. It is 30 degrees unless set.
    #[must_use]
    pub fn scatter(self, degrees: f64) -> Self {
        Self { scatter: degrees, ..self }
    }

    /// Has the impulse fall to nothing at so many points from its middle. At 0, the default, it is the same all over.
    #[must_use]
    pub fn range(self, points: f64) -> Self {
        Self { range: points, ..self }
    }

    pub(crate) fn acts_on(&self, flock: &str) -> bool {
        self.flock.as_ref().is_none_or(|name| name == flock)
    }

    pub(crate) fn top_speed(&self) -> f64 {
        self.speed[0].max(self.speed[1])
    }

    /// Checks the impulse's own numbers.
    pub(crate) fn check(&self) -> Result<(), String> {
        let Self { from, speed, scatter, range, .. } = *self;
        if !from.to_dvec3().abs().cmple(DVec3::splat(FAR)).all() {
            Err(format!("an impulse is `from` {}, which must be within {FAR:e} of zero", Value::from(from)))
        } else if !speed.iter().all(|speed| *speed >= 0.0) {
            Err(format!("an impulse's `speed` is {speed:?}, but neither may be under 0"))
        } else if !(0.0..=360.0).contains(&scatter) {
            Err(format!("an impulse's `scatter` is {scatter}, but must be from 0 to 360"))
        } else if !(0.0..=FAR).contains(&range) {
            Err(format!("an impulse's `range` is {range}, but must be from 0 to {FAR:e}"))
        } else {
            Ok(())
        }
    }

    /// Reads the value of an event's `impulse`, in which one `speed` may stand for both.
    pub(super) fn read(value: &Value) -> Option<Self> {
        let Value::Table(entries) = value else { return None };
        let speed = value.get("speed")?;
        let speed = speed.numbers().or(speed.as_f64().map(|speed| [speed; 2]))?;
        let mut impulse = Self::new(Vector::of_value(value.get("from")?)?, speed);
        for (key, value) in entries {
            impulse = match key.as_str() {
                "from" | "speed" => impulse,
                "flock" => impulse.flock(value.as_str()?),
                "scatter" => impulse.scatter(value.as_f64()?),
                "range" => impulse.range(value.as_f64()?),
                _ => return None,
            };
        }
        Some(impulse)
    }

    pub(super) fn write(&self) -> Value {
        let numbers = [
            ("from", self.from.into()),
            ("speed", self.speed.into()),
            ("scatter", self.scatter.into()),
            ("range", self.range.into()),
        ];
        Value::table(numbers.into_iter().chain(self.flock.as_deref().map(|flock| ("flock", flock.into()))))
    }
}
