//! Curves as they are written in Rust.

use crate::scene::schema::setting::choice;
use crate::scene::schema::value::Value;

choice! {
    /// How a value gets from one keyframe to the next.
    Ease {
        /// At an even pace.
        Linear = "linear",
        /// Slowly at first.
        In = "in",
        /// Slowly at the end.
        Out = "out",
        /// Slowly at both ends.
        InOut = "in-out",
        /// All at once, on the keyframe.
        Step = "step",
        /// A tenth too far, and then back.
        Back = "back",
        /// First a tenth the wrong way, as if taking a run-up.
        BackIn = "back-in",
        /// With a run-up, and then too far.
        BackInOut = "back-in-out",
        /// Quickly, and then ringing like a spring.
        Elastic = "elastic",
        /// Ringing more and more, and then quickly.
        ElasticIn = "elastic-in",
    }
}

choice! {
    /// The shape of an oscillation. All but noise start at the first end of their range.
    Wave {
        /// Smoothly there and back.
        Sine = "sine",
        /// There and back at an even pace.
        Triangle = "triangle",
        /// There at an even pace, and back at once.
        Saw = "saw",
        /// Half of the time at each end.
        Square = "square",
        /// For a point: round the ellipse inside the box between the two ends, clockwise from its left.
        Circle = "circle",
        /// Smoothly to a new random value in each period. Each number of a point or a list wanders on its own.
        Noise = "noise",
    }
}

/// A value that changes with time. Any live parameter takes one, through [`Scene::set`](crate::Scene::set) or
/// [`World::set`](crate::World::set). A time is seconds, or text such as `"8 beats"`.
///
/// ```
/// use throng::{Curve, Ease, Flock, Scene, Wave};
///
/// let mut scene = Scene::new([800, 600]).flock("dust", Flock::new(1000));
/// scene.set("flock.dust.flow", Curve::keys([(0.0, 0.0), (2.5, 3.0)]).ease(Ease::Out))?;
/// scene.set("camera.position", Curve::wave(Wave::Circle, 8.0, [300, 200], [500, 400]))?;
/// # scene.check()?;
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "animation", alias = "keyframes")]
pub struct Curve(Vec<(&'static str, Value)>);

impl Curve {
    /// Creates a curve through keyframes, each `(time, value)`, in order of time.
    pub fn keys<T: Into<Value>, V: Into<Value>>(keys: impl IntoIterator<Item = (T, V)>) -> Self {
        let keys = keys.into_iter().map(|(at, value)| Value::List(vec![at.into(), value.into()]));
        Self(vec![("keys", Value::List(keys.collect()))])
    }

    /// Creates a curve that oscillates between `from` and `to`, once in each `period`.
    pub fn wave<V: Into<Value>>(wave: Wave, period: impl Into<Value>, from: V, to: V) -> Self {
        Self(vec![("wave", wave.into()), ("period", period.into()), ("range", [from, to].into())])
    }

    /// Creates a curve that follows the scene's audio, from `quiet` in silence to `loud` at its peak. `band` is
    /// `"loudness"`, `"bass"`, `"mid"`, `"treble"`, or two frequencies in hertz.
    pub fn audio<V: Into<Value>>(band: impl Into<Value>, quiet: V, loud: V) -> Self {
        Self(vec![("audio", band.into()), ("range", [quiet, loud].into())])
    }

    fn with(mut self, key: &'static str, value: impl Into<Value>) -> Self {
        self.0.push((key, value.into()));
        self
    }

    /// Sets how a curve of keyframes reaches each of them.
    #[must_use]
    pub fn ease(self, ease: Ease) -> Self {
        self.with("ease", ease)
    }

    /// Eases each keyframe by a cubic Bézier curve with these two handles, as CSS's `cubic-bezier()` does. The x of a
    /// handle is time, from 0 to 1. Its y is the share of the way, and may overshoot.
    #[must_use]
    pub fn bezier(self, [x1, y1]: [f64; 2], [x2, y2]: [f64; 2]) -> Self {
        self.with("ease", [x1, y1, x2, y2])
    }

    /// Makes a curve of keyframes start again from the first on reaching the last.
    #[must_use]
    pub fn repeat(self) -> Self {
        self.with("repeat", true)
    }

    /// Sets the share of a wave's period that has passed at time 0.
    #[must_use]
    pub fn phase(self, phase: f64) -> Self {
        self.with("phase", phase)
    }

    /// Sets the time that a curve that follows audio takes to rise most of the way.
    #[must_use]
    pub fn attack(self, time: impl Into<Value>) -> Self {
        self.with("attack", time)
    }

    /// Sets the time that a curve that follows audio takes to fall most of the way.
    #[must_use]
    pub fn release(self, time: impl Into<Value>) -> Self {
        self.with("release", time)
    }
}

impl From<Curve> for Value {
    fn from(curve: Curve) -> Self {
        Self::table(curve.0)
    }
}
