//! `[tank.NAME]`: the tanks that mites hunt.

use glam::DVec2;

use super::colonies::{DRIVE_SPEED, TURN_RATE};
use super::kinds::Kind;
use super::world::WorldSettings;
use crate::error::Diagnostic;
use crate::scene::definition::Scene;
use crate::scene::resolve::limits::{Checked, Limits};
use crate::scene::resolve::resolved::{Named, Resolved};
use crate::scene::resolve::resolver::Resolver;
use crate::scene::schema::color::Color;
use crate::scene::schema::defaults::default;
use crate::scene::schema::parameter::Fallback::{Derived, Is};
use crate::scene::schema::parameter::{parameters, table};
use crate::scene::schema::setting::{ANY, FAR, choice};
use crate::scene::schema::sites::Points;
use crate::scene::schema::table::Table;
use crate::scene::schema::value::Vector;

table! {
    /// What mites hunt. It routes itself, and its turret aims and fires on its own.
    Tank
}

impl Tank {
    /// Creates a tank that stands at `position` until it is given a goal.
    pub fn at(position: impl Into<Vector>) -> Self {
        Self::default().position(position)
    }
}

choice! {
    /// How a tank is driven.
    Drive {
        /// To its goal, or else round its patrol.
        Auto = "auto",
        /// Toward larger x, as far as it can.
        Right = "right",
        /// Toward larger y.
        Down = "down",
        /// Toward smaller x.
        Left = "left",
        /// Toward smaller y.
        Up = "up",
        /// It stands.
        Stop = "stop",
    }
}

impl Scene {
    /// Adds a tank, or replaces the one of that name.
    #[must_use]
    pub fn tank(self, name: &str, tank: Tank) -> Self {
        self.with_table(Kind::Tank.named(name), tank.values)
    }
}

parameters! {
    TankSettings for Tank, |tank| &mut tank.values => {
        /// The swarm that it fights.
        fixed mites(impl Into<String>): String = Derived("the scene's swarm, if it has just one"), "", ANY;
        /// Where it starts: this cell, or the nearest free one.
        fixed position(impl Into<Vector>): DVec2 as Place = Derived("the first point of its patrol, or the middle of the world"), "points", -FAR..=FAR;
        /// Where it goes, in place of its patrol.
        live goal(impl Into<Vector>): Option<DVec2> as Place = Is("[]"), "points", -FAR..=FAR;
        /// The points that it goes round while it has no goal.
        fixed patrol(impl Into<Points>): Points = Is("[]"), "points", ANY;
        /// Takes the wheel from its goal and patrol.
        live drive(Drive): Drive = Is("\"auto\""), "", ANY;
        /// How fast it drives, up to a cell a tick.
        live speed(f64): f64 = Is("3.75"), "cells/s", DRIVE_SPEED;
        /// How fast it turns on the spot.
        live turn_rate(f64): f64 = Is("337.5"), "degrees/s", TURN_RATE;
        /// The side of the square that it crushes as it moves.
        live size(f64): f64 = Is("0.9"), "cells", 0.0..=2.0;
        /// How fast its turret turns.
        live turret_rate(f64): f64 = Is("675"), "degrees/s", TURN_RATE;
        /// How far its turret sees; 0 holds its fire.
        live range(f64): f64 = Is("12"), "cells", 0.0..=48.0;
        /// The least time between shots. At most eight bolts fly at once.
        live cooldown(f64): f64 = Is("0.5"), "seconds", 0.0..=1e5;
        /// How fast a bolt flies, up to eight cells a tick.
        live bolt_speed(f64): f64 = Is("60"), "cells/s", 1.0..=1e5;
        /// How far from its line a bolt kills.
        live bolt_reach(f64): f64 = Is("0.15625"), "cells", 0.0..=0.5;
        /// How far a bolt flies if it meets no wall.
        live bolt_range(f64): f64 = Is("48"), "cells", 1.0..=100.0;
        /// Its colour, and that of its bolts.
        live color(impl Into<String>): Color = Is("\"#7dffb0\""), "", ANY;
    }
}

/// Reads every tank, and fills in its defaults.
pub(crate) fn resolve(resolver: &mut Resolver, world: &WorldSettings) -> Result<Vec<Named<TankSettings>>, Diagnostic> {
    let only_swarm = resolver.only_name(Kind::Mites);
    resolver.named(Kind::Tank, |tank: &mut TankSettings, table, given| {
        default!(tank.mites, given, only_swarm.clone());
        default!(tank.position, given, tank.patrol.0.first().copied().unwrap_or(world.size.xy / 2.0));
        if tank.mites.is_empty() {
            let help = "add a [mites.NAME]; if there are several, name one in `mites`";
            return Err(table.mistake_in_whole("has no swarm to fight").with_help(help));
        }
        Ok(())
    })
}

impl Limits for TankSettings {
    fn check_fixed(&self, scene: &Resolved, table: &Table) -> Checked {
        scene.check_reference(table, "mites", Kind::Mites, &self.mites)?;
        scene.check_points(table, "position", &[self.position])?;
        scene.check_points(table, "patrol", &self.patrol.0)
    }
}
