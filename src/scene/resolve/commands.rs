//! The one validator of commands, whether they come from an event, a take or a call.

use super::change::Check;
use super::limits::Checked;
use super::resolved::Resolved;
use crate::error::Diagnostic;
use crate::scene::schema::setting::FAR;
use crate::scene::tables::ants::MAX_FOOD;
use crate::scene::tables::depots::{MAX_SLOTS, Slots};
use crate::scene::tables::flock::find_flock;
use crate::scene::tables::kinds::Kind;
use crate::scene::timeline::command::{Agent, Command};
use crate::scene::timeline::impulse::Impulse;

/// Checks that coordinates and lengths are finite, and no larger than a scene file's may be.
fn check_coordinates(numbers: &[f64]) -> Checked {
    if numbers.iter().all(|number| number.abs() <= FAR) {
        return Ok(());
    }
    Err(Diagnostic::new(format!("the numbers {numbers:?} must be within {FAR:e} of zero")))
}

impl Resolved {
    /// Validates a command. A `Set` that is accepted has been made, and a command that is refused has changed nothing.
    /// `also` checks each state that a `Set` can lead to, after the scene's own limits.
    pub(crate) fn accept(&mut self, command: &Command, tick: f64, also: &mut Check) -> Checked {
        let Command::Set(changes) = command else { return self.check_command(command) };
        self.change(changes, tick, &mut |scene, table| {
            scene.check_live(table)?;
            also(scene, table)
        })
    }

    /// Validates an event or a take's command whose tick has come. A `Set` was accepted before the run began, and must
    /// not stop the run for where the curves happen to be, so only what a tick relies on is checked, and then `also`.
    pub(crate) fn accept_due(&mut self, command: &Command, tick: f64, also: &mut Check) -> Checked {
        let Command::Set(changes) = command else { return self.check_command(command) };
        self.change(changes, tick, &mut |scene, table| {
            scene.check_can_step(table)?;
            also(scene, table)
        })
    }

    /// Checks a level of live sound. The parameter at `path` must exist, but it may have stopped following audio.
    fn check_level(&self, path: &str, level: f64) -> Checked {
        self.get(path)?;
        if !(0.0..=1.0).contains(&level) {
            return Err(Diagnostic::new(format!("the level of `{path}` is {level}, but must be from 0 to 1")));
        }
        Ok(())
    }

    /// Checks any command but `Set`, which is checked by making it.
    fn check_command(&self, command: &Command) -> Checked {
        match command {
            Command::Set(_) => Ok(()),
            Command::Show(mask, _) => self.check_live_mask(mask),
            Command::Levels(levels) => levels.iter().try_for_each(|(path, level)| self.check_level(path, *level)),
            Command::SetAgents(flock, agents) => self.check_agents(flock, agents),
            Command::Spawn(flock, area, _) => {
                self.check_exists(Kind::Flock, flock)?;
                self.check_area(area)
            }
            Command::RemoveNearest(flock, point) => self.check_removal(flock, point, 2),
            Command::RemoveIn(flock, rect) => self.check_removal(flock, rect, 2),
            Command::RemoveNearest3d(flock, point) => self.check_removal(flock, point, 3),
            Command::RemoveIn3d(flock, cuboid) => self.check_removal(flock, cuboid, 3),
            Command::Impulse(impulse) => self.check_impulse(impulse),
            Command::Paint(_, shape) | Command::Erase(_, shape) => {
                self.terrain()?;
                self.check_shape(shape)
            }
            Command::Feed(ants, shape, amount) | Command::AddFood(ants, shape, amount) => {
                if *amount > MAX_FOOD {
                    let message = format!("the amount of food is {amount}, and a cell holds {MAX_FOOD} at most");
                    return Err(Diagnostic::new(message));
                }
                self.check_exists(Kind::Ants, ants)?;
                self.check_shape(shape)
            }
            Command::FoundNest(ants, point) | Command::AbandonNest(ants, point) => {
                self.check_exists(Kind::Ants, ants)?;
                check_coordinates(point)
            }
            Command::Build(depot, point, _) => {
                self.check_exists(Kind::Depot, depot)?;
                check_coordinates(point)
            }
            Command::Demolish(point) | Command::Turn(point) => {
                self.check_has_depots()?;
                check_coordinates(point)
            }
            Command::Block(point, slots) => {
                self.check_has_depots()?;
                if Slots::of(slots).is_none() {
                    return Err(Diagnostic::new(format!("the slots {slots:?} must each be under {MAX_SLOTS}")));
                }
                check_coordinates(point)
            }
        }
    }

    /// Checks a command that removes agents of `flock` by these `numbers`, which are of so many `dimensions`.
    fn check_removal(&self, flock: &str, numbers: &[f64], dimensions: u32) -> Checked {
        self.check_exists(Kind::Flock, flock)?;
        let key = match numbers.len() {
            4 => "rect",
            6 => "box",
            _ => "nearest",
        };
        self.world.check_dimensions(format_args!("removing by `{key}` with {numbers:?}"), Some(dimensions))?;
        check_coordinates(numbers)
    }

    /// Checks that the flock called `name` can hold these agents.
    fn check_agents(&self, name: &str, agents: &[Agent]) -> Checked {
        let flock = find_flock(&self.flocks, name)?;
        let capacity = flock.pool_size();
        for agent in agents {
            let mistake = |why: String| Diagnostic::new(format!("agent {} of flock `{name}`: {why}", agent.id));
            if agent.id >= capacity {
                return Err(mistake(format!("ids must be under the capacity, {capacity}")));
            }
            flock.check_agent(agent, &self.world).map_err(mistake)?;
        }
        Ok(())
    }

    /// Checks an impulse, and that each flock that it acts on can go so fast.
    fn check_impulse(&self, impulse: &Impulse) -> Checked {
        impulse.check().map_err(Diagnostic::new)?;
        self.world.check_point(impulse.from)?;
        if let Some(flock) = &impulse.flock {
            self.check_exists(Kind::Flock, flock)?;
        }
        let speed = impulse.top_speed();
        for flock in self.flocks.iter().filter(|flock| impulse.acts_on(&flock.name)) {
            let ceiling = flock.settings.speed_ceiling;
            if speed > ceiling {
                let name = &flock.name;
                let message =
                    format!("an impulse of {speed} is above the `speed_ceiling` of flock `{name}`, {ceiling}");
                return Err(Diagnostic::new(message).with_help("raise `speed_ceiling` in the scene"));
            }
        }
        Ok(())
    }

    fn check_has_depots(&self) -> Checked {
        if self.colonies.depots.is_empty() {
            return Err(Diagnostic::new("the scene has no depots").with_help("add a [depot.NAME]"));
        }
        Ok(())
    }
}
