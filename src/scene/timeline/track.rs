//! A curve, checked and ready to give its value at any tick.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::curve::{Ease, Wave};
use super::easing::Easing;
use super::mix::mix;
use super::timing::Timing;
use super::wave::{ENDLESS_PERIODS, Oscillation};
use crate::error::Diagnostic;
use crate::math::{Key, Purpose};
use crate::scene::assets::levels::{Band, Envelope};
use crate::scene::schema::address::Address;
use crate::scene::schema::setting::{Entries, Range, Setting, suggest};
use crate::scene::schema::value::{Value, Vector};

/// The most keyframes in one curve.
const MAX_KEYS: usize = 100_000;
/// The default time for a curve that follows audio to rise, in seconds.
const DEFAULT_ATTACK: f64 = 0.01;
/// The default time for a curve that follows audio to fall, in seconds.
const DEFAULT_RELEASE: f64 = 0.2;
/// The shortest period of a wave, in seconds.
const MIN_PERIOD: f64 = 1e-6;
/// The range of the numbers among a curve's own options, such as `phase`.
const OPTION_RANGE: Range = -1e9..=1e9;

/// A value for something that can follow a curve of its own: a parameter, or one of its declared entries.
pub(crate) struct Part {
    /// The path that its curve is kept under, in a resolved scene's `tracks`.
    pub path: String,
    /// Where `value` goes. For an entry of an open table, that is inside `path`.
    pub address: Address,
    pub value: Value,
    pub is_curve: bool,
}

/// Whether `value` is a table with one of the keys that name a kind of curve.
pub(crate) fn is_curve(value: &Value) -> bool {
    ["keys", "wave", "audio"].iter().any(|key| value.get(key).is_some())
}

/// Splits the setting of `value` at `address` into parts. It is an error to give a curve to what cannot follow one.
pub(crate) fn parts_of(address: &Address, value: &Value) -> Result<Vec<Part>, Diagnostic> {
    let Address { table, parameter, .. } = address;
    let part = |address: Address, value: Value| {
        let is_curve = parameter.takes_as_curve(&value);
        if is_curve && !parameter.allows_curves() {
            return Err(table.mistake(parameter.name, "is fixed when the world is built, so it cannot be a curve"));
        }
        Ok(Part { path: address.path(), address, value, is_curve })
    };
    match (parameter.entries, address.wrap(value.clone())) {
        (Entries::Declared, Value::Table(entries)) => {
            let entry = |(key, value)| part(address.entry(key), value);
            entries.into_iter().map(entry).collect()
        }
        (Entries::Open, whole) if address.keeps_other_entries() && !parameter.takes_as_curve(&whole) => {
            let path = address.whole().path();
            Ok(vec![Part { path, address: address.clone(), value: value.clone(), is_curve: false }])
        }
        (_, whole) => Ok(vec![part(address.whole(), whole)?]),
    }
}

struct Keyframe {
    /// The tick of the keyframe. It is whole, so that the value is reached exactly.
    at: f64,
    value: Value,
    ease: Easing,
}

/// How a curve's value moves.
enum Motion {
    Keys {
        keys: Vec<Keyframe>,
        repeat: bool,
    },
    Wave(Oscillation),
    Audio {
        /// A level from 0 to 1 for each tick from time 0.
        levels: Arc<[f32]>,
        envelope: Envelope,
        range: [Value; 2],
    },
    Pointer,
}

/// A checked curve, and the parameter that follows it.
pub(crate) struct Track {
    pub(crate) address: Address,
    /// The curve as the user wrote it.
    pub(crate) written: Value,
    motion: Motion,
    /// The ticks after which the curve starts again, in a scene that loops.
    loop_ticks: Option<u64>,
    /// The last level that live sound gave a curve that follows audio. It stands in for the file's.
    pub(crate) live_level: Option<f64>,
}

impl Track {
    pub(crate) fn read(part: &Part, timing: &Timing) -> Result<Self, Diagnostic> {
        let Address { table, parameter, .. } = &part.address;
        let motion = Motion::read(&part.value, &part.path, timing).map_err(|why| {
            Diagnostic::new(format!("the curve of `{}` is wrong: {why}", part.path)).about(table.path(parameter.name))
        })?;
        Ok(Self {
            address: part.address.clone(),
            written: part.value.clone(),
            motion,
            loop_ticks: timing.loop_ticks,
            live_level: None,
        })
    }

    /// Returns what the curve follows in a sound, if it follows audio.
    pub(crate) fn envelope(&self) -> Option<Envelope> {
        if let Motion::Audio { envelope, .. } = self.motion { Some(envelope) } else { None }
    }

    /// Returns this curve at a `level` of live sound, if it follows audio.
    pub(crate) fn with_live_level(&self, level: f64) -> Option<Self> {
        let Motion::Audio { levels, range, .. } = &self.motion else { return None };
        Some(Self {
            address: self.address.clone(),
            written: self.written.clone(),
            motion: Motion::Audio { levels: levels.clone(), envelope: self.envelope()?, range: range.clone() },
            loop_ticks: self.loop_ticks,
            live_level: Some(level),
        })
    }

    pub(crate) fn follows_pointer(&self) -> bool {
        matches!(self.motion, Motion::Pointer)
    }

    /// Returns the period in ticks, if the curve is a wave.
    pub(crate) fn period(&self) -> Option<f64> {
        if let Motion::Wave(oscillation) = &self.motion { Some(oscillation.period) } else { None }
    }

    /// Returns the tick of the last keyframe, if the curve has keyframes.
    pub(crate) fn last_key(&self) -> Option<f64> {
        if let Motion::Keys { keys, .. } = &self.motion { keys.last().map(|key| key.at) } else { None }
    }

    /// Returns values that bound the curve: each of its others lies between two of them.
    pub(crate) fn extremes(&self, pointer: Vector) -> Vec<Value> {
        match &self.motion {
            Motion::Keys { keys, .. } => {
                let mut values: Vec<Value> = keys.iter().map(|key| key.value.clone()).collect();
                for [from, to] in keys.array_windows() {
                    let beyond = |share| mix(&from.value, &to.value, share, self.address.parameter);
                    values.extend(to.ease.overshoots().into_iter().map(beyond));
                }
                values
            }
            Motion::Wave(Oscillation { range, .. }) | Motion::Audio { range, .. } => range.to_vec(),
            Motion::Pointer => vec![pointer.write()],
        }
    }

    /// Returns the curve's value at `tick`, which counts from time 0, and is negative during the preroll.
    pub(crate) fn at(&self, tick: f64, pointer: Vector) -> Value {
        self.in_lap(self.loop_ticks.map_or(tick, |length| tick.rem_euclid(length as f64)), pointer)
    }

    /// Returns the values that a curve of keyframes has at the start and the end of the scene's loop. Returns `None` if
    /// there is no loop, or if the curve has a step, and so is meant to jump.
    pub(crate) fn ends_of_lap(&self) -> Option<[Value; 2]> {
        let Motion::Keys { keys, .. } = &self.motion else { return None };
        let ends = [0, self.loop_ticks?].map(|tick| self.in_lap(tick as f64, Vector::default()));
        keys.iter().all(|key| !matches!(key.ease, Easing::Named(Ease::Step))).then_some(ends)
    }

    /// Returns the curve's value at `tick`, as if the scene had no loop.
    fn in_lap(&self, tick: f64, pointer: Vector) -> Value {
        let mix = |from: &Value, to: &Value, share: f64| mix(from, to, share, self.address.parameter);
        match &self.motion {
            Motion::Keys { keys, repeat } => {
                let start = keys[0].at;
                let end = keys[keys.len() - 1].at;
                let is_repeating = *repeat && end > start && tick >= end;
                let tick = if is_repeating { start + (tick - start) % (end - start) } else { tick };
                let passed = keys.partition_point(|key| key.at <= tick);
                let from = &keys[passed.saturating_sub(1)];
                match keys.get(passed) {
                    Some(to) if passed > 0 => {
                        let progress = (tick - from.at) / (to.at - from.at);
                        mix(&from.value, &to.value, to.ease.share_at(progress))
                    }
                    _ => from.value.clone(),
                }
            }
            Motion::Wave(oscillation) => oscillation.at(tick, self.address.parameter),
            Motion::Audio { levels, range: [quiet, loud], .. } => {
                // There is silence during the preroll, and after the sound has ended.
                let level = if tick >= 0.0 { levels.get(tick as usize).copied().unwrap_or(0.0) } else { 0.0 };
                mix(quiet, loud, self.live_level.unwrap_or(level.into()))
            }
            Motion::Pointer => pointer.write(),
        }
    }
}

/// Reads the `value` of a curve's option `key`.
fn read_option<T: Setting>(value: &Value, key: &str) -> Result<T, String> {
    T::read(value, &OPTION_RANGE).map_err(|_| format!("`{key}` is {value}, but must be {}", T::accepts(&OPTION_RANGE)))
}

/// Reads the option `key` of `curve`, or gives its type's default if it is left out.
fn option_or_default<T: Setting + Default>(curve: &Value, key: &str) -> Result<T, String> {
    curve.get(key).map_or(Ok(T::default()), |value| read_option(value, key))
}

/// Reads the time under `key` of `curve` as seconds, if it is given.
fn optional_seconds(curve: &Value, key: &str, timing: &Timing) -> Result<Option<f64>, String> {
    curve.get(key).map(|time| timing.seconds(time)).transpose()
}

/// Reads the two values that a wave or audio moves between.
fn read_ends(curve: &Value) -> Result<[Value; 2], String> {
    match curve.get("range") {
        Some(Value::List(ends)) if ends.len() == 2 => Ok([ends[0].clone(), ends[1].clone()]),
        _ => Err("it needs `range`, a list of two values".into()),
    }
}

/// Checks that a curve has only the `known` keys, the first of which names its kind.
fn check_keys(entries: &BTreeMap<String, Value>, known: &[&str]) -> Result<(), String> {
    match entries.keys().find(|key| !known.contains(&key.as_str())) {
        Some(key) => Err(format!("`{key}` does not go with `{}`; {}", known[0], suggest(key, known))),
        None => Ok(()),
    }
}

impl Motion {
    /// Reads a value that its parameter takes as a curve. The only such value that is not a table is "pointer".
    /// `path` is the parameter's, and gives each curve its own noise.
    fn read(curve: &Value, path: &str, timing: &Timing) -> Result<Self, String> {
        let Value::Table(entries) = curve else { return Ok(Self::Pointer) };
        if let Some(keys) = curve.get("keys") {
            check_keys(entries, &["keys", "ease", "repeat"])?;
            let ease = curve.get("ease").map_or(Ok(Easing::LINEAR), Easing::read)?;
            let keys = read_keyframes(keys, ease, timing)?;
            return Ok(Self::Keys { keys, repeat: option_or_default(curve, "repeat")? });
        }
        if let Some(wave) = curve.get("wave") {
            check_keys(entries, &["wave", "period", "range", "phase"])?;
            let wave = read_option(wave, "wave")?;
            let range = read_ends(curve)?;
            let period = optional_seconds(curve, "period", timing)?;
            let period = period.filter(|&period| period >= MIN_PERIOD).ok_or("it needs a `period` above 0")?;
            if wave == Wave::Circle && range.iter().any(|end| Vector::of_value(end).is_none()) {
                return Err("a circle's `range` is two points, the corners of its box".into());
            }
            let phase = option_or_default(curve, "phase")?;
            let key = Key::new(timing.seed, path, 0, Purpose::Wave);
            let period = period * timing.tick_rate;
            let oscillation = Oscillation { wave, period, phase, range, key, periods: ENDLESS_PERIODS };
            return Ok(Self::Wave(oscillation.fitted_to(timing.loop_ticks)));
        }
        check_keys(entries, &["audio", "range", "attack", "release"])?;
        let band = curve.get("audio").ok_or("it needs `keys`, `wave` or `audio`")?;
        let attack = optional_seconds(curve, "attack", timing)?.unwrap_or(DEFAULT_ATTACK);
        let release = optional_seconds(curve, "release", timing)?.unwrap_or(DEFAULT_RELEASE);
        let range = read_ends(curve)?;
        let envelope = Envelope { band: Band::read(band)?, attack, release };
        Ok(Self::Audio { levels: timing.levels(envelope)?, envelope, range })
    }
}

/// Reads a curve's `keys`. Those that give no ease of their own have `default_ease`.
fn read_keyframes(keys: &Value, default_ease: Easing, timing: &Timing) -> Result<Vec<Keyframe>, String> {
    let malformed = || format!("`keys` must be 1 to {MAX_KEYS} of [time, value] or [time, value, ease]");
    let keys = match keys {
        Value::List(keys) if (1..=MAX_KEYS).contains(&keys.len()) => keys,
        _ => return Err(malformed()),
    };
    let mut keyframes = Vec::with_capacity(keys.len());
    let mut latest = 0.0;
    for key in keys {
        let Value::List(items) = key else { return Err(malformed()) };
        let (at, value, ease) = match &items[..] {
            [at, value] => (at, value, None),
            [at, value, ease] => (at, value, Some(ease)),
            _ => return Err(malformed()),
        };
        let seconds = timing.seconds(at)?;
        if seconds < latest {
            return Err(format!("the key at {at} comes after a later one"));
        }
        latest = seconds;
        let ease = ease.map_or(Ok(default_ease), Easing::read)?;
        keyframes.push(Keyframe { at: (seconds * timing.tick_rate).round(), value: value.clone(), ease });
    }
    Ok(keyframes)
}
