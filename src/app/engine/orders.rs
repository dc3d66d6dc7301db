//! Carrying out what the window asks.

use std::path::Path;
use std::time::Instant;

use glam::DVec2;

use super::Engine;
use crate::app::gaze::lens_of;
use crate::app::messages::{Layer, Order};
use crate::app::shipping::Shipping;
use crate::export::free_name;
use crate::{Command, Fit, Result, Value, View};

/// The attract and repel tools' weight.
const PULL: f64 = 6.0;

impl Engine {
    pub(super) fn obey(&mut self, order: Order) -> Result<()> {
        let (run, name) = (&mut self.run, self.document.name.clone());
        self.stale |= !matches!(order, Order::Pointer(_)) || self.wants.layer == Layer::Sight;
        match order {
            Order::Resize(size) if size == run.view.size() => {}
            Order::Resize(size) => {
                run.view = View::new(&mut run.world, size, Fit::Contain)?;
                // While it is paused, nothing else would bring the trails back.
                if self.paused && run.world.get("look.trail")?.as_f64() > Some(0.0) {
                    let tick = self.goal.unwrap_or(run.world.tick());
                    run.wind_toward(tick.saturating_sub(run.world.tick_rate().into()), true)?;
                    self.goal = Some(tick);
                }
            }
            Order::Do(Command::Spawn(flock, area, count)) => {
                // A failure to count must not keep the command out of the take.
                let before = run.world.count(&flock);
                run.apply(Command::Spawn(flock.clone(), area, count))?;
                if run.world.count(&flock)? == before? {
                    self.board.notify(format!("The flock {flock} is full; raise its capacity, or remove some"));
                }
            }
            #[cfg(feature = "colonies")]
            Order::Do(ref command @ (Command::FoundNest(ref table, _) | Command::Build(ref table, ..))) => {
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
            Order::Do(command) => run.apply(command)?,
            Order::Edit(path, value) => self.edit(path, value)?,
            Order::Pointer(point) => self.pointer = Some(point.clamp(DVec2::ZERO, run.world.size())),
            Order::Hold(key, point) => self.hold(key, point)?,
            Order::Release if self.held.is_empty() => {}
            Order::Release => run.apply(Command::Set(std::mem::take(&mut self.held)))?,
            Order::Look(look) => self.gaze.look(look, &mut run.view, &mut run.world)?,
            Order::KeepView => {
                let (position, zoom) = lens_of(&run.view, &run.world);
                self.edit("camera.position".into(), position.to_array().into())?;
                self.edit("camera.zoom".into(), zoom.into())?;
                (self.gaze.lens, self.gaze.followed) = (None, None);
            }
            Order::Pause(paused) => (self.paused, self.owed, self.reckoned) = (paused, 0.0, Instant::now()),
            Order::Step(ticks) => {
                let tick = self.goal.unwrap_or(run.world.tick()).saturating_add_signed(ticks);
                (self.paused, self.goal) = (true, Some(tick));
            }
            Order::Seek(tick) => self.goal = Some(tick),
            Order::SeekEnd => self.goal = self.goal.max(Some(run.timeline.furthest)),
            Order::Speed(speed) => self.speed = speed,
            Order::Reseed => {
                let Value::Integer(seed) = run.world.get("seed")? else { return Ok(()) };
                self.edit("seed".into(), (seed as u64).wrapping_add(1).into())?;
            }
            Order::Restart => self.rebuild(self.document.clone())?,
            Order::Save => self.board.notify(format!("Saved {}", self.document.save()?.display())),
            Order::Screenshot => {
                let path = free_name(Path::new(&format!("{name}-{}.png", run.world.tick())));
                run.view.frame(&mut run.world)?.save(&path)?;
                self.board.notify(format!("Wrote {}", path.display()));
            }
            Order::Export(_) if self.shipping.as_ref().is_some_and(|shipping| !shipping.is_done()) => {}
            Order::Export(shipment) => self.shipping = Some(Shipping::start(run, &name, shipment, self.board.clone())),
            Order::CancelExport => self.shipping.iter().for_each(Shipping::stop),
            Order::Watch(wants) => self.wants = wants,
            Order::Dismiss => self.board.post(|status| status.mistake = None),
            Order::Abandon(_) | Order::Quit => {}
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
