//! A parameter's keyframes, as the timeline shows and edits them. What an edit does not touch stays as it was written.

use std::collections::BTreeMap;

use crate::Value;

#[derive(Clone)]
struct Keyframe {
    tick: u64,
    /// The time as it is written: seconds, or text such as "4 beats".
    time: Value,
    value: Value,
    ease: Option<Value>,
}

/// The keyframes of one parameter, in order of time. It has none if the parameter follows no curve of keyframes.
#[derive(Clone)]
pub(super) struct Keyframes {
    keys: Vec<Keyframe>,
    /// The curve's other entries, such as `ease` and `repeat`.
    options: BTreeMap<String, Value>,
    tick_rate: f64,
}

impl Keyframes {
    /// Reads a parameter's `curve`, if it has one. `seconds_of` converts a time as it is written.
    pub(super) fn of(curve: Option<&Value>, tick_rate: f64, seconds_of: impl Fn(&Value) -> Option<f64>) -> Self {
        let mut keyframes = Self { keys: Vec::new(), options: BTreeMap::new(), tick_rate };
        let Some(Value::Table(entries)) = curve else { return keyframes };
        let mut options = entries.clone();
        let Some(Value::List(keys)) = options.remove("keys") else { return keyframes };
        let read = |key: Value| {
            let Value::List(items) = key else { return None };
            let mut items = items.into_iter();
            let time = items.next()?;
            let tick = (seconds_of(&time)? * tick_rate).round() as u64;
            Some(Keyframe { tick, time, value: items.next()?, ease: items.next() })
        };
        keyframes.keys = keys.into_iter().filter_map(read).collect();
        keyframes.options = options;
        keyframes
    }

    pub(super) fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    pub(super) fn ticks(&self) -> impl Iterator<Item = u64> {
        self.keys.iter().map(|key| key.tick)
    }

    /// Returns the index of the last keyframe at `tick`, which is the one whose value holds there.
    pub(super) fn index_at(&self, tick: u64) -> Option<usize> {
        self.keys.iter().rposition(|key| key.tick == tick)
    }

    /// Returns `tick` in seconds, with just enough decimals to name it.
    fn time_of(&self, tick: u64) -> Value {
        let steps = 10f64.powf(self.tick_rate.log10().ceil() + 1.0);
        ((tick as f64 / self.tick_rate * steps).round() / steps).into()
    }

    fn to_curve(&self) -> Value {
        let written = |Keyframe { time, value, ease, .. }: &Keyframe| {
            Value::List([time, value].into_iter().chain(ease).cloned().collect())
        };
        let mut entries = self.options.clone();
        entries.insert("keys".into(), Value::List(self.keys.iter().map(written).collect()));
        Value::Table(entries)
    }

    /// Adds `key` after any others at its tick, and returns the curve.
    fn inserted(mut self, key: Keyframe) -> Value {
        let index = self.keys.partition_point(|other| other.tick <= key.tick);
        self.keys.insert(index, key);
        self.to_curve()
    }

    /// Returns the curve with `value` at `tick`, in a new keyframe or in the one that is there.
    pub(super) fn with_value_at(&self, tick: u64, value: Value) -> Value {
        let mut edited = self.clone();
        match self.index_at(tick) {
            Some(index) => {
                edited.keys[index].value = value;
                edited.to_curve()
            }
            None => edited.inserted(Keyframe { tick, time: self.time_of(tick), value, ease: None }),
        }
    }

    /// Returns the curve with the keyframe of this `index` moved to `tick`.
    pub(super) fn with_key_moved(&self, index: usize, tick: u64) -> Value {
        let mut edited = self.clone();
        let key = edited.keys.remove(index);
        edited.inserted(Keyframe { tick, time: self.time_of(tick), ..key })
    }

    /// Returns the curve without the keyframe of this `index`. If that was the only one, it returns its plain value.
    pub(super) fn without_key(&self, index: usize) -> Value {
        let mut edited = self.clone();
        let key = edited.keys.remove(index);
        if edited.is_empty() { key.value } else { edited.to_curve() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keyframes(curve: &str) -> Keyframes {
        let seconds_of = |time: &Value| time.as_f64().or((time.as_str() == Some("4 beats")).then_some(2.0));
        Keyframes::of(Some(&Value::parse(curve)), 60.0, seconds_of)
    }

    #[test]
    fn an_edit_changes_one_keyframe_and_keeps_the_others_as_they_were_written() {
        let keys = keyframes("{ keys = [[0, 1], ['4 beats', 5, 'back']], repeat = true }");
        assert_eq!(keys.ticks().collect::<Vec<_>>(), [0, 120]);
        let edits = [
            (keys.with_value_at(20, 3.into()), "[[0, 1], [0.333, 3], ['4 beats', 5, 'back']]"),
            (keys.with_value_at(120, 3.into()), "[[0, 1], ['4 beats', 3, 'back']]"),
            (keys.with_key_moved(0, 150), "[['4 beats', 5, 'back'], [2.5, 1]]"),
            (keys.with_key_moved(1, 30), "[[0, 1], [0.5, 5, 'back']]"),
            (keys.without_key(0), "[['4 beats', 5, 'back']]"),
        ];
        for (edited, expected) in edits {
            assert_eq!(edited, Value::parse(&format!("{{ keys = {expected}, repeat = true }}")));
        }
    }

    #[test]
    fn the_first_keyframe_makes_a_curve_and_deleting_the_last_leaves_its_value() {
        let wave = keyframes("{ wave = 'sine', period = 2, range = [0, 1] }");
        assert_eq!(wave.with_value_at(30, 7.into()), Value::parse("{ keys = [[0.5, 7]] }"));
        assert_eq!(keyframes("{ keys = [[0.5, 7]] }").without_key(0), 7.into());
    }
}
