//! What a scene's curves, events and MIDI bindings will do. Some defaults, and what is allocated, must allow for that.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::scene::schema::address::Address;
use crate::scene::schema::value::{Value, Vector};
use crate::scene::tables::kinds::Kind;
use crate::scene::timeline::command::Command;
use crate::scene::timeline::impulse::Impulse;
use crate::scene::timeline::timing::Timing;
use crate::scene::timeline::track::{Track, parts_of};

/// The changes that are planned for flocks and masks.
#[derive(Default)]
pub(crate) struct Plans {
    /// The values that each parameter is set to, with the extremes of its curves, by dotted path.
    values: BTreeMap<String, Vec<Value>>,
    impulses: Vec<Impulse>,
}

impl Plans {
    /// Collects the plans of `tracks` and `commands`. What is wrong in them is left out, and is refused later.
    pub(super) fn new<'a>(
        tracks: &BTreeMap<String, Arc<Track>>,
        commands: impl Iterator<Item = &'a Command>,
        timing: &Timing,
    ) -> Self {
        let mut plans = Self::default();
        for (path, track) in tracks.iter().filter(|(_, track)| is_of_interest(&track.address)) {
            plans.values.insert(path.clone(), track.extremes(Vector::default()));
        }
        for command in commands {
            match command {
                Command::Impulse(impulse) => plans.impulses.push(impulse.clone()),
                Command::Set(changes) => {
                    for (path, value) in changes {
                        plans.add(path, value, timing);
                    }
                }
                _ => {}
            }
        }
        plans
    }

    fn add(&mut self, path: &str, value: &Value, timing: &Timing) {
        let Some(address) = Address::parse(path).ok().filter(is_of_interest) else { return };
        for part in parts_of(&address, value).unwrap_or_default() {
            let values = self.values.entry(part.path.clone()).or_default();
            if !part.is_curve {
                values.push(part.value);
            } else if let Ok(track) = Track::read(&part, timing) {
                values.extend(track.extremes(Vector::default()));
            }
        }
    }

    /// Whether a curve or an event sets the parameter at `path`.
    pub(crate) fn change(&self, path: &str) -> bool {
        self.values.contains_key(path)
    }

    /// Returns the greatest magnitude of the numbers or vectors that the parameter at `path` is set to, or else 0.
    pub(crate) fn largest(&self, path: &str) -> f64 {
        let magnitude = |value: &Value| match Vector::of_value(value) {
            Some(vector) => vector.length(),
            None => value.as_f64().unwrap_or(0.0).abs(),
        };
        self.values.get(path).into_iter().flatten().map(magnitude).filter(|size| size.is_finite()).fold(0.0, f64::max)
    }

    /// Returns the highest speed that an impulse gives the flock of this name, or else 0.
    pub(crate) fn strongest_impulse(&self, flock: &str) -> f64 {
        let speeds = self.impulses.iter().filter(|impulse| impulse.acts_on(flock)).map(Impulse::top_speed);
        speeds.filter(|speed| speed.is_finite()).fold(0.0, f64::max)
    }
}

fn is_of_interest(address: &Address) -> bool {
    matches!(address.table.kind, Kind::Flock | Kind::Mask)
}
