//! Carrying out what the window asks.

use std::path::Path;
use std::time::Instant;

use glam::DVec2;

use super::Engine;
use crate::app::background_export::BackgroundExport;
use crate::app::messages::{ExportOptions, Request};
use crate::app::orbit::{in_world, point_of};
use crate::app::run::History;
use crate::app::selection::Layer;
use crate::app::viewport::Framing;
use crate::export::free_name;
use crate::{Command, Fit, Result, Value, View, World};

/// The weight that the attract and repel tools give to `seek` and `flee`.
const HOLD_WEIGHT: f64 = 6.0;

/// For a command that adds things: how many of them there are now, and what to tell the user if it adds none.
struct CapacityCheck {
    count: Result<u64>,
    no_room: String,
}

impl CapacityCheck {
    /// Returns `None` for a command that adds nothing.
    fn of(world: &mut World, command: &Command) -> Option<Self> {
        match command {
            Command::Spawn(flock, ..) => Some(Self {
                count: world.count(flock).map(u64::from),
                no_room: format!("The flock {flock} is full; raise its capacity, or remove some"),
            }),
            #[cfg(feature = "colonies")]
            Command::FoundNest(table, _) | Command::Build(table, ..) => {
                let count = match command {
                    Command::Build(..) => world.depots(table).map(|depots| depots.len()),
                    _ => world.nests(table).map(|nests| nests.iter().filter(|nest| !nest.abandoned).count()),
                };
                Some(Self {
                    count: count.map(|count| count as u64),
                    no_room: format!("There is no room there, or the capacity of {table} is used up"),
                })
            }
            _ => None,
        }
    }
}

impl Engine {
    pub(super) fn handle(&mut self, request: Request) -> Result<()> {
        // A move of the pointer shows only in the sight overlay.
        if !matches!(request, Request::Pointer(_)) || self.selection.layer == Layer::Sight {
            self.needs_publish = true;
        }
        match request {
            Request::Resize(size) => self.resize(size)?,
            Request::Apply(command) => self.apply(in_world(&self.run.view, &self.run.world, command))?,
            Request::Edit(path, value) => self.edit(path, value)?,
            Request::EditKeyframes(path, curve) => self.edit_keyframes(&path, curve)?,
            Request::Pointer(pixel) if self.run.world.depth().is_some() => self.pointer = Some(pixel),
            Request::Pointer(point) => self.pointer = Some(point.clamp(DVec2::ZERO, self.run.world.size())),
            Request::Hold(behaviour, target) => self.hold(behaviour, target)?,
            Request::Release => self.release()?,
            Request::Learn(path, range) => self.learn(path, range),
            Request::MoveView(movement) => {
                self.viewport.move_view(movement, &mut self.run.view, &mut self.run.world)?
            }
            Request::KeepView => self.keep_view()?,
            Request::Pause(paused) => {
                self.paused = paused;
                self.ticks_due = 0.0;
                self.clock_read_at = Instant::now();
            }
            Request::Step(ticks) => {
                self.paused = true;
                self.seek_target = Some(self.intended_tick().saturating_add_signed(ticks));
            }
            Request::Seek(tick) => self.seek_target = Some(tick),
            Request::SeekEnd => self.seek_target = Some(self.run.timeline.furthest.max(self.seek_target.unwrap_or(0))),
            Request::Speed(speed) => self.speed = speed,
            Request::Reseed => self.reseed()?,
            Request::Restart => self.rebuild(self.document.clone())?,
            Request::Save => {
                let path = self.document.save()?;
                self.shared.notify(format!("Saved {}", path.display()));
            }
            Request::Screenshot => self.screenshot()?,
            Request::Export(_) if self.run.history != History::Whole => self
                .shared
                .show_error("This run has outgrown its take, so it cannot be exported; render the take's file"),
            Request::Export(options) => self.start_export(options),
            Request::CancelExport => {
                if let Some(export) = &self.export {
                    export.stop();
                }
            }
            Request::Select(selection) => self.selection = selection,
            Request::Dismiss => self.shared.update(|status| status.error = None),
            // `run_once` ends the engine for these.
            Request::Abandon(_) | Request::Quit => {}
        }
        Ok(())
    }

    /// Returns the target of a seek in progress, or else the world's tick.
    fn intended_tick(&self) -> u64 {
        self.seek_target.unwrap_or(self.run.world.tick())
    }

    fn resize(&mut self, size: [u32; 2]) -> Result<()> {
        if size == self.run.view.size() {
            return Ok(());
        }
        self.run.view = View::new(&mut self.run.world, size, Fit::Contain)?;
        // A new view has no trails, and a paused world lays none. So at least the last second is replayed.
        if self.paused && self.run.world.get("look.trail")?.as_f64().is_some_and(|trail| trail > 0.0) {
            let tick = self.intended_tick();
            let one_second = u64::from(self.run.world.tick_rate());
            self.run.restore_before(tick.saturating_sub(one_second))?;
            self.seek_target = Some(tick);
        }
        Ok(())
    }

    /// Applies a command, and tells the user if there was no room for what it adds.
    fn apply(&mut self, command: Command) -> Result<()> {
        // A failure to count is raised only afterwards, since it must not keep the command out of the take.
        let before = CapacityCheck::of(&mut self.run.world, &command);
        self.run.apply(command.clone())?;
        let after = CapacityCheck::of(&mut self.run.world, &command);
        if let (Some(before), Some(after)) = (before, after)
            && after.count? == before.count?
        {
            self.shared.notify(after.no_room);
        }
        Ok(())
    }

    /// Turns on `behaviour` in every flock, with `target`, and keeps the values or curves that this replaces.
    fn hold(&mut self, behaviour: &str, target: DVec2) -> Result<()> {
        let world = &self.run.world;
        let mut changes: Vec<(String, Value)> = Vec::new();
        for flock in world.flock_names() {
            changes.push((format!("flock.{flock}.target"), point_of(&self.run.view, world, target).into()));
            changes.push((format!("flock.{flock}.{behaviour}"), HOLD_WEIGHT.into()));
        }
        for (path, _) in &changes {
            if self.values_before_hold.iter().any(|(kept, _)| kept == path) {
                continue;
            }
            let before = match world.curve(path) {
                Some(curve) => curve,
                None => world.get(path)?,
            };
            self.values_before_hold.push((path.clone(), before));
        }
        self.run.apply(Command::Set(changes))
    }

    fn release(&mut self) -> Result<()> {
        let values = std::mem::take(&mut self.values_before_hold);
        if values.is_empty() { Ok(()) } else { self.run.apply(Command::Set(values)) }
    }

    fn keep_view(&mut self) -> Result<()> {
        if self.run.world.depth().is_some() {
            let position = self.run.view.camera_position(&self.run.world);
            self.edit("camera.position".into(), position.to_array().into())?;
            self.edit("camera.orbit".into(), 0.into())?;
            self.viewport.orbit = None;
            return Ok(());
        }
        let framing = Framing::of(&self.run.view, &self.run.world);
        self.edit("camera.position".into(), framing.position.to_array().into())?;
        self.edit("camera.zoom".into(), framing.zoom.into())?;
        // The user's own view is upright.
        if self.viewport.framing.is_some() && self.run.world.scene.camera_turns() {
            self.edit("camera.angle".into(), 0.into())?;
        }
        self.viewport.framing = None;
        self.viewport.followed = None;
        Ok(())
    }

    fn reseed(&mut self) -> Result<()> {
        let Value::Integer(seed) = self.run.world.get("seed")? else { return Ok(()) };
        self.edit("seed".into(), (seed as u64).wrapping_add(1).into())
    }

    fn screenshot(&mut self) -> Result<()> {
        let name = &self.document.name;
        let path = free_name(Path::new(&format!("{name}-{}.png", self.run.world.tick())));
        self.run.view.frame(&mut self.run.world)?.save(&path)?;
        self.shared.notify(format!("Wrote {}", path.display()));
        Ok(())
    }

    /// Starts an export, unless one is running.
    fn start_export(&mut self, options: ExportOptions) {
        if self.export.as_ref().is_none_or(BackgroundExport::is_done) {
            self.export = Some(BackgroundExport::start(&self.run, &self.document.name, options, self.shared.clone()));
        }
    }
}
