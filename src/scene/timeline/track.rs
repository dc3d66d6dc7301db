//! A curve, checked and ready to give its value at any tick.

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::DVec2;

use super::curve::{Ease, Wave};
use super::timing::Timing;
use crate::error::Diagnostic;
use crate::scene::assets::levels::Band;
use crate::scene::schema::address::Address;
use crate::scene::schema::color::Color;
use crate::scene::schema::setting::{ANY, Blending, Entries, Setting, suggest};
use crate::scene::schema::value::Value;

const MAX_KEYS: usize = 100_000;
const ATTACK: f64 = 0.01;
const RELEASE: f64 = 0.2;

/// What can follow a curve of its own: a parameter, or one of its declared entries.
pub(crate) struct Part {
    /// The key of its curve among a scene's.
    pub path: String,
    /// Where `value` goes. For an entry of an open table, that is inside `path`.
    pub address: Address,
    pub value: Value,
    pub is_curve: bool,
}

pub(crate) fn is_curve(value: &Value) -> bool {
    ["keys", "wave", "audio"].iter().any(|key| value.get(key).is_some())
}

/// The parts that are set by putting `value` at `address`.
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
    /// In ticks. It is whole, so that the value is reached exactly.
    at: f64,
    value: Value,
    ease: Ease,
}

enum Motion {
    Keys {
        keys: Vec<Keyframe>,
        repeat: bool,
    },
    /// The period is in ticks.
    Wave {
        wave: Wave,
        period: f64,
        phase: f64,
        range: [Value; 2],
    },
    /// A level from 0 to 1 for each tick.
    Audio {
        levels: Arc<[f32]>,
        range: [Value; 2],
    },
    Pointer,
}

pub(crate) struct Track {
    pub(crate) address: Address,
    pub(crate) written: Value,
    motion: Motion,
}

impl Track {
    pub(crate) fn read(part: &Part, timing: &Timing) -> Result<Self, Diagnostic> {
        let Address { table, parameter, .. } = &part.address;
        let motion = Motion::read(&part.value, timing).map_err(|why| {
            Diagnostic::new(format!("the curve of `{}` is wrong: {why}", part.path)).about(table.path(parameter.name))
        })?;
        Ok(Self { address: part.address.clone(), written: part.value.clone(), motion })
    }

    pub(crate) fn follows_pointer(&self) -> bool {
        matches!(self.motion, Motion::Pointer)
    }

    /// Every other value lies between two of these.
    pub(crate) fn extremes(&self, pointer: DVec2) -> Vec<Value> {
        match &self.motion {
            Motion::Keys { keys, .. } => keys.iter().map(|key| key.value.clone()).collect(),
            Motion::Wave { range, .. } | Motion::Audio { range, .. } => range.to_vec(),
            Motion::Pointer => vec![pointer.write()],
        }
    }

    /// `tick` counts from time 0, and is negative during the preroll.
    pub(crate) fn at(&self, tick: f64, pointer: DVec2) -> Value {
        let mix = |from: &Value, to: &Value, share: f64| mix(from, to, share, self.address.parameter.blending);
        match &self.motion {
            Motion::Keys { keys, repeat } => {
                let (first, last) = (&keys[0], &keys[keys.len() - 1]);
                let repeats = *repeat && last.at > first.at && tick >= last.at;
                let tick = if repeats { first.at + (tick - first.at) % (last.at - first.at) } else { tick };
                let next = keys.partition_point(|key| key.at <= tick);
                match (keys.get(next.wrapping_sub(1)), keys.get(next)) {
                    (Some(from), Some(to)) => {
                        mix(&from.value, &to.value, to.ease.of((tick - from.at) / (to.at - from.at)))
                    }
                    (from, _) => from.unwrap_or(first).value.clone(),
                }
            }
            Motion::Wave { wave, period, phase, range: [from, to] } => {
                let turn = (tick / period + phase).rem_euclid(1.0);
                match (wave, from, to) {
                    (Wave::Circle, Value::List(from), Value::List(to)) => {
                        [0, 1].map(|axis| mix(&from[axis], &to[axis], wave.of(turn - 0.25 * axis as f64))).into()
                    }
                    _ => mix(from, to, wave.of(turn)),
                }
            }
            Motion::Audio { levels, range: [quiet, loud] } => {
                mix(quiet, loud, levels.get(tick as usize).filter(|_| tick >= 0.0).map_or(0.0, |&level| level.into()))
            }
            Motion::Pointer => pointer.write(),
        }
    }
}

impl Ease {
    fn of(self, t: f64) -> f64 {
        match self {
            Self::Linear => t,
            Self::In => t * t * t,
            Self::Out => 1.0 - Self::In.of(1.0 - t),
            Self::InOut => t * t * (3.0 - 2.0 * t),
            Self::Step => 0.0,
        }
    }
}

impl Wave {
    fn of(self, turn: f64) -> f64 {
        match self {
            Self::Sine | Self::Circle => 0.5 - 0.5 * libm::cos(TAU * turn),
            Self::Triangle => 1.0 - (2.0 * turn - 1.0).abs(),
            Self::Saw => turn,
            Self::Square => f64::from(turn >= 0.5),
        }
    }
}

/// Lists and tables of one shape blend entry by entry. What does not blend changes at the end.
fn mix(from: &Value, to: &Value, share: f64, blending: Blending) -> Value {
    if share <= 0.0 || share >= 1.0 {
        return if share <= 0.0 { from.clone() } else { to.clone() };
    }
    let number = || {
        let (from, to) = from.as_f64().zip(to.as_f64())?;
        Some((from + (to - from) * share).clamp(from.min(to), from.max(to)))
    };
    let color = || Some(Color::read(from, &ANY).ok()?.mix(Color::read(to, &ANY).ok()?, share));
    let mixed = match (from, to, blending) {
        (Value::List(a), Value::List(b), _) if a.len() == b.len() => {
            Some(Value::List(a.iter().zip(b).map(|(a, b)| mix(a, b, share, blending)).collect()))
        }
        (Value::Table(a), Value::Table(b), _) if a.keys().eq(b.keys()) => {
            Some(Value::table(a.iter().zip(b.values()).map(|((key, a), b)| (key.as_str(), mix(a, b, share, blending)))))
        }
        (.., Blending::Numbers) => number().map(Value::from),
        (.., Blending::WholeNumbers) => number().map(|number| number.round().into()),
        (.., Blending::Colors) => color().map(|color| color.write()),
    };
    mixed.unwrap_or_else(|| from.clone())
}

fn read_as<T: Setting>(value: &Value, what: &str) -> Result<T, String> {
    T::read(value, &(-1e9..=1e9)).map_err(|_| format!("`{what}` is {value}, but must be {}", T::accepts(&(-1e9..=1e9))))
}

fn optional<T: Setting + Default>(curve: &Value, key: &str) -> Result<T, String> {
    curve.get(key).map_or(Ok(T::default()), |value| read_as(value, key))
}

impl Motion {
    fn read(curve: &Value, timing: &Timing) -> Result<Self, String> {
        let Value::Table(entries) = curve else { return Ok(Self::Pointer) };
        let known: &[&str] = match (curve.get("keys"), curve.get("wave")) {
            (Some(_), _) => &["keys", "ease", "repeat"],
            (_, Some(_)) => &["wave", "period", "range", "phase"],
            _ => &["audio", "range", "attack", "release"],
        };
        if let Some(key) = entries.keys().find(|key| !known.contains(&key.as_str())) {
            return Err(format!("`{key}` does not go with `{}`; {}", known[0], suggest(key, known)));
        }
        let (kind, time) =
            (&entries[known[0]], |key: &str| curve.get(key).map(|time| timing.seconds(time)).transpose());
        let range = || match curve.get("range") {
            Some(Value::List(ends)) if ends.len() == 2 => Ok([ends[0].clone(), ends[1].clone()]),
            _ => Err("it needs `range`, a list of two values".to_string()),
        };
        match known[0] {
            "keys" => Ok(Self::Keys {
                keys: keyframes(kind, optional(curve, "ease")?, timing)?,
                repeat: optional(curve, "repeat")?,
            }),
            "wave" => {
                let (wave, range) = (read_as(kind, "wave")?, range()?);
                let period = time("period")?.filter(|&period| period >= 1e-6).ok_or("it needs a `period` above 0")?;
                if wave == Wave::Circle && range.iter().any(|end| end.numbers::<2>().is_none()) {
                    return Err("a circle's `range` is two points, the corners of its box".into());
                }
                Ok(Self::Wave { wave, period: period * timing.tick_rate, phase: optional(curve, "phase")?, range })
            }
            _ => {
                let (attack, release) = (time("attack")?.unwrap_or(ATTACK), time("release")?.unwrap_or(RELEASE));
                Ok(Self::Audio { range: range()?, levels: timing.levels(Band::read(kind)?, attack, release)? })
            }
        }
    }
}

fn keyframes(keys: &Value, ease: Ease, timing: &Timing) -> Result<Vec<Keyframe>, String> {
    let form = || format!("`keys` must be 1 to {MAX_KEYS} of [time, value] or [time, value, ease]");
    let Value::List(keys) = keys else { return Err(form()) };
    let mut latest = 0.0;
    let keyframe = |key: &Value| {
        let Value::List(items) = key else { return Err(form()) };
        let ([at, value], rest @ ([] | [_])) = items.split_first_chunk().ok_or_else(form)? else { return Err(form()) };
        let seconds = timing.seconds(at)?;
        if seconds < std::mem::replace(&mut latest, seconds) {
            return Err(format!("the key at {at} comes after a later one"));
        }
        let ease = rest.first().map_or(Ok(ease), |ease| read_as(ease, "ease"))?;
        Ok(Keyframe { at: (seconds * timing.tick_rate).round(), value: value.clone(), ease })
    };
    if (1..=MAX_KEYS).contains(&keys.len()) { keys.iter().map(keyframe).collect() } else { Err(form()) }
}
