//! Carrying out what the window asks.

use std::path::Path;
use std::time::Instant;

use glam::DVec2;

use super::Engine;
use crate::app::background_export::BackgroundExport;
use crate::app::messages::{Layer, Request};
use crate::app::viewport::lens_of;
use crate::export::free_name;
use crate::{Command, Fit, Result, Value, View};

/// The attract and repel tools' weight.
const PULL: f64 = 6.0;

impl Engine {
    pub(super) fn handle(&mut self, request: Request) -> Result<()> {
        let (run, name) = (&mut self.run, self.document.name.clone());
        self.stale |= !matches!(request, Request::Pointer(_)) || self.selection.layer == Layer::Sight;
        match request {
            Request::Resize(size) if size == run.view.size() => {}
            Request::Resize(size) => {
                run.view = View::new(&mut run.world, size, Fit::Contain)?;
                // While it is paused, nothing else would bring the trails back.
                if self.paused && run.world.get("look.trail")?.as_f64() > Some(0.0) {
                    let tick = self.goal.unwrap_or(run.world.tick());
                    run.restore_near(tick.saturating_sub(run.world.tick_rate().into()), true)?;
                    self.goal = Some(tick);
                }
            }
            Request::Apply(Command::Spawn(flock, area, count)) => {
                // A failure to count must not keep the command out of the take.
                let before = run.world.count(&flock);
                run.apply(Command::Spawn(flock.clone(), area, count))?;
                if run.world.count(&flock)? == before? {
                    self.board.notify(format!("The flock {flock} is full; raise its capacity, or remove some"));
                }
            }
            #[cfg(feature = "colonies")]
            Request::Apply(ref command @ (Command::FoundNest(ref table, _) | Command::Build(ref table, ..))) => {
                let standing = |world: &mut crate::World| match command {
                    Command::Build(..) => world.depots(table).map(|depots| depots.len()),
                    _ => world.nests(table).map(|nests| nests.iter().filter(|nest| !nest.abandoned).count()),
                };
                let before = standing(&mut run.world);
                run.apply(command.clone())?;
                if standing(&mut run.world)? == before? {
                    self.board.notify(format!("There is no room there, or the capacity of {table} is used up"));
                }
            }
            Request::Apply(command) => run.apply(command)?,
            Request::Edit(path, value) => self.edit(path, value)?,
            Request::Pointer(point) => self.pointer = Some(point.clamp(DVec2::ZERO, run.world.size())),
            Request::Hold(key, point) => self.hold(key, point)?,
            Request::Release if self.held.is_empty() => {}
            Request::Release => run.apply(Command::Set(std::mem::take(&mut self.held)))?,
            Request::MoveView(look) => self.viewport.look(look, &mut run.view, &mut run.world)?,
            Request::KeepView => {
                let (position, zoom) = lens_of(&run.view, &run.world);
                self.edit("camera.position".into(), position.to_array().into())?;
                self.edit("camera.zoom".into(), zoom.into())?;
                (self.viewport.lens, self.viewport.followed) = (None, None);
            }
            Request::Pause(paused) => (self.paused, self.owed, self.reckoned) = (paused, 0.0, Instant::now()),
            Request::Step(ticks) => {
                let tick = self.goal.unwrap_or(run.world.tick()).saturating_add_signed(ticks);
                (self.paused, self.goal) = (true, Some(tick));
            }
            Request::Seek(tick) => self.goal = Some(tick),
            Request::SeekEnd => self.goal = self.goal.max(Some(run.timeline.furthest)),
            Request::Speed(speed) => self.speed = speed,
            Request::Reseed => {
                let Value::Integer(seed) = run.world.get("seed")? else { return Ok(()) };
                self.edit("seed".into(), (seed as u64).wrapping_add(1).into())?;
            }
            Request::Restart => self.rebuild(self.document.clone())?,
            Request::Save => self.board.notify(format!("Saved {}", self.document.save()?.display())),
            Request::Screenshot => {
                let path = free_name(Path::new(&format!("{name}-{}.png", run.world.tick())));
                run.view.frame(&mut run.world)?.save(&path)?;
                self.board.notify(format!("Wrote {}", path.display()));
            }
            Request::Export(_)
                if self.background_export.as_ref().is_some_and(|background_export| !background_export.is_done()) => {}
            Request::Export(export_options) => {
                self.background_export = Some(BackgroundExport::start(run, &name, export_options, self.board.clone()))
            }
            Request::CancelExport => self.background_export.iter().for_each(BackgroundExport::stop),
            Request::Select(selection) => self.selection = selection,
            Request::Dismiss => self.board.post(|status| status.error = None),
            Request::Abandon(_) | Request::Quit => {}
        }
        Ok(())
    }

    fn hold(&mut self, key: &str, point: DVec2) -> Result<()> {
        let (world, mut changes) = (&self.run.world, Vec::new());
        for flock in world.flock_names() {
            changes.extend([
                (format!("flock.{flock}.target"), point.to_array().into()),
                (format!("flock.{flock}.{key}"), PULL.into()),
            ]);
        }
        for (path, _) in
            changes.iter().filter(|(path, _)| self.held.iter().all(|(held, _)| held != path)).collect::<Vec<_>>()
        {
            self.held.push((path.clone(), world.curve(path).map_or_else(|| world.get(path), Ok)?));
        }
        self.run.apply(Command::Set(changes))
    }
}
