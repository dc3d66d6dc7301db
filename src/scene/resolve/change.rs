//! Changing a resolved scene's live values. A change is made in place, and checks only the tables that it touches, so
//! its cost does not grow with the scene.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::limits::Checked;
use super::resolved::Resolved;
use crate::error::Diagnostic;
use crate::scene::schema::address::Address;
use crate::scene::schema::setting::Entries;
use crate::scene::schema::table::Table;
use crate::scene::schema::value::Value;
use crate::scene::tables::kinds::Kind;
use crate::scene::timeline::command::Command;
use crate::scene::timeline::track::{Track, parts_of};

/// Checks a scene in which one table has just changed.
pub(crate) type Check<'a> = dyn FnMut(&Resolved, &Table) -> Checked + 'a;

/// What a change has replaced, oldest first.
#[derive(Default)]
struct Undo {
    values: Vec<(Address, Value)>,
    tracks: Vec<(String, Option<Arc<Track>>)>,
}

impl Resolved {
    /// Sets one value, checking only its type and range.
    fn put(&mut self, address: &Address, value: Value) -> Checked {
        let Address { table, parameter, .. } = address;
        let settings = self.settings_mut(table)?;
        if !address.keeps_other_entries() {
            return settings.set(table, parameter, &address.wrap(value));
        }
        let entries = settings.get(parameter);
        if parameter.entries == Entries::Declared && address.pick(entries.clone()).is_none() {
            let what = format_args!("is {entries}, and can gain no names while the world runs");
            return Err(table.mistake(parameter.name, what));
        }
        settings.set(table, parameter, &entries.merged(address.wrap(value)))
    }

    /// Gives every curve its value at `tick`, which is negative during the preroll.
    pub(crate) fn follow_tracks(&mut self, tick: f64) {
        let tracks = std::mem::take(&mut self.tracks);
        for track in tracks.values() {
            // Whatever lies between two good values is good, and the extremes have been checked.
            _ = self.put(&track.address, track.at(tick, self.world.pointer));
        }
        self.tracks = tracks;
    }

    /// Gives the curves that follow audio, by path, their levels of live sound.
    pub(crate) fn set_levels(&mut self, levels: &[(String, f64)]) {
        for (path, level) in levels {
            if let Some(track) = self.tracks.get_mut(path)
                && let Some(with_level) = track.with_live_level(*level)
            {
                *track = Arc::new(with_level);
            }
        }
    }

    /// Returns the commands that bring back what has come from outside and still holds: live pictures and levels.
    pub(crate) fn live_inputs(&self) -> Vec<Command> {
        let level_of = |(path, track): (&String, &Arc<Track>)| Some((path.clone(), track.live_level?));
        let levels: Vec<_> = self.tracks.iter().filter_map(level_of).collect();
        let mut commands = self.live_pictures();
        if !levels.is_empty() {
            commands.push(Command::Levels(levels));
        }
        commands
    }

    /// Calls `check` with each of a curve's extreme values in turn, and then puts the present value back.
    pub(super) fn try_extremes(&mut self, track: &Track, check: &mut Check) -> Checked {
        let present = self.value_of(&track.address)?;
        let checked = track.extremes(self.world.pointer).into_iter().try_for_each(|value| {
            self.put(&track.address, value)?;
            check(self, &track.address.table)
        });
        self.put(&track.address.whole(), present)?;
        checked
    }

    /// Makes and checks `changes`, and records in `undo` what they replace. An error leaves them partly made.
    fn change_undoably(
        &mut self,
        changes: &[(String, Value)],
        tick: f64,
        check: &mut Check,
        undo: &mut Undo,
    ) -> Checked {
        let mut touched = BTreeSet::new();
        let mut curves = BTreeSet::new();
        for (path, value) in changes {
            let address = Address::parse(path)?;
            self.world.check_parameter(&address.table, address.parameter)?;
            if !address.parameter.live {
                let fixed = Diagnostic::new(format!("`{path}` is fixed when the world is built"));
                return Err(fixed.with_help("set it in the scene and build a new world"));
            }
            undo.values.push((address.whole(), self.value_of(&address)?));
            for part in parts_of(&address, value)? {
                undo.tracks.push((part.path.clone(), self.tracks.remove(&part.path)));
                if part.is_curve {
                    self.tracks.insert(part.path.clone(), Arc::new(Track::read(&part, &self.timing)?));
                    curves.insert(part.path);
                } else {
                    self.put(&part.address, part.value)?;
                }
            }
            touched.insert(address.table);
        }
        let added: Vec<_> = curves.iter().filter_map(|path| self.tracks.get(path).cloned()).collect();
        for track in &added {
            self.try_extremes(track, check)?;
        }
        for track in &added {
            self.put(&track.address, track.at(tick, self.world.pointer))?;
        }
        for table in &touched {
            check(self, table)?;
        }
        Ok(())
    }

    fn undo(&mut self, undo: Undo) {
        for (address, value) in undo.values.into_iter().rev() {
            // The value was there before, so it is good.
            _ = self.put(&address, value);
        }
        for (path, track) in undo.tracks.into_iter().rev() {
            match track {
                Some(track) => self.tracks.insert(path, track),
                None => self.tracks.remove(&path),
            };
        }
    }

    /// Changes live parameters at `tick`: all of them, or none if `check` refuses a state that they can lead to.
    pub(super) fn change(&mut self, changes: &[(String, Value)], tick: f64, check: &mut Check) -> Checked {
        let mut undo = Undo::default();
        let result = self.change_undoably(changes, tick, check, &mut undo);
        if result.is_err() {
            self.undo(undo);
        }
        result
    }

    /// Visits each state that a table of `kind` takes through its curves, the scene's events and `more` commands.
    pub(crate) fn each_state<'a>(
        &'a self,
        kind: Kind,
        more: impl IntoIterator<Item = (u64, &'a Command)>,
        mut visit: impl FnMut(&Self, &Table),
    ) {
        let mut visit = |scene: &Self, table: &Table| {
            visit(scene, table);
            Ok(())
        };
        // Errors are dropped here: whatever cannot be set has been refused elsewhere, and leads to no state.
        let mut trial = self.clone();
        for table in self.tables().iter().filter(|table| table.kind == kind) {
            _ = visit(self, table);
        }
        for track in self.tracks.values().filter(|track| track.address.table.kind == kind) {
            _ = trial.try_extremes(track, &mut visit);
        }
        let is_of_kind = |(path, _): &&(String, Value)| Address::parse(path).is_ok_and(|at| at.table.kind == kind);
        for (tick, command) in self.events.iter().map(|event| (event.tick, &event.command)).chain(more) {
            if let Command::Set(changes) = command {
                let changes: Vec<_> = changes.iter().filter(is_of_kind).cloned().collect();
                _ = trial.change(&changes, tick as f64, &mut visit);
            }
        }
    }

    /// Returns every live parameter's curve or value. Setting them all on the scene as it started gives this one.
    pub(crate) fn live_values(&self) -> Vec<(String, Value)> {
        let mut live = Vec::new();
        for (table, values) in self.frozen_tables() {
            for parameter in self.parameters_of(table.kind).filter(|parameter| parameter.live) {
                live.push((table.path(parameter.name), values[parameter.name].clone()));
            }
        }
        live
    }

    /// Returns the present values that are not what their curves give at `tick`, such as that of a camera that has a
    /// curve and follows a tank, or of a target whose pointer has only now moved.
    pub(crate) fn values_off_curves(&self, tick: f64) -> Vec<(String, Value)> {
        let mut on_curves = self.clone();
        on_curves.follow_tracks(tick);
        let mut off_curves = Vec::new();
        for track in self.tracks.values() {
            if let Ok(present) = self.value_of(&track.address)
                && on_curves.value_of(&track.address).is_ok_and(|on_curve| on_curve != present)
            {
                off_curves.push((track.address.whole().path(), present));
            }
        }
        off_curves
    }

    /// Returns this scene with the [`live_values`](Self::live_values), the [`live_inputs`](Self::live_inputs) and the
    /// [`values_off_curves`](Self::values_off_curves) of a later state of it, at `tick`.
    pub(crate) fn restored(
        &self,
        values: &[(String, Value)],
        inputs: &[Command],
        off_curves: &[(String, Value)],
        tick: f64,
    ) -> crate::Result<Self> {
        let mut scene = self.clone();
        scene.change(values, tick, &mut Self::check_can_step)?;
        for input in inputs {
            scene.accept_due(input, tick, &mut |_, _| Ok(()))?;
            match input {
                Command::Show(mask, pixels) => scene.show(mask, pixels)?,
                Command::Levels(levels) => {
                    scene.set_levels(levels);
                    scene.follow_tracks(tick);
                }
                _ => {}
            }
        }
        scene.follow_footage(tick as i64)?;
        let tracks = std::mem::take(&mut scene.tracks);
        scene.change(off_curves, tick, &mut Self::check_can_step)?;
        Ok(Self { tracks, ..scene })
    }
}
