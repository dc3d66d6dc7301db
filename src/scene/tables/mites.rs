//! The parameters of mites and tanks.

use glam::DVec2;

use crate::scene::schema::color::{Color, Colors, Palette};
use crate::scene::schema::parameter::Fallback::{Derived, Is};
use crate::scene::schema::parameter::{parameters, table};
use crate::scene::schema::setting::{ANY, FAR, Range, choice};
use crate::scene::schema::sites::{Points, Sites};
use crate::scene::schema::value::Vector;

/// The most bodies in one colony.
pub(crate) const MAX_BODIES: u32 = 16_000_000;
pub(super) const BRIGHTNESS: Range = 0.0..=16.0;
pub(super) const HORIZON: Range = 0.0..=1e6;
const SPEED: Range = 0.0..=1e4;
const TURN: Range = 1.0..=1e7;
const VOTE: Range = 0.0..=1000.0;

table! {
    /// A swarm that walks the terrain's cells, and hunts tanks by gossip.
    ///
    /// ```
    /// use throng::{Mites, Scene, Tank, Terrain};
    ///
    /// let scene = Scene::new([800, 600])
    ///     .terrain(Terrain::new([80, 60]).rooms([20, 15]))
    ///     .mites("swarm", Mites::new(1000).hunt(0.8))
    ///     .tank("one", Tank::at([100, 75]).patrol([[700, 75], [100, 525]]));
    /// ```
    Mites
}

impl Mites {
    /// A swarm of `count`, round its nests.
    pub fn new(count: u32) -> Self {
        Self::default().count(count)
    }
}

choice! {
    /// What is drawn on the cells under a swarm of mites.
    MiteOverlay {
        /// Nothing.
        None = "none",
        /// How many of each cell's slots are held.
        Occupancy = "occupancy",
        /// The newest record in each cell: the newer, the brighter.
        Belief = "belief",
        /// The fields that hunters and couriers have called for.
        Routes = "routes",
    }
}

parameters! {
    MiteSettings for Mites, |mites| &mut mites.values => {
        /// How many there are, alive or dead.
        fixed count(u32): u32 = Derived("required"), "agents", 0.0..=MAX_BODIES as f64;
        /// Where they start, revive and carry news to.
        fixed nests(impl Into<Sites>): Sites = Derived("the middle of each room with no tank; without rooms, one for 64 mites"), "points", 1.0..=1e6;
        /// How fast they drive, up to a cell a tick.
        live speed(f64): f64 = Is("2.8125"), "cells/s", SPEED;
        /// How fast they turn on the spot.
        live turn_rate(f64): f64 = Is("675"), "degrees/s", TURN;
        /// How far off a mite notices a tank, on either axis. A cry carries twice as far.
        live sense(u32): u32 = Is("1"), "cells", 0.0..=8.0;
        /// The chance that a mite hunts on hearing of a tank, instead of carrying the news home.
        live hunt(f64): f64 = Is("1"), "", 0.0..=1.0;
        /// Each neighbour's votes for going toward it.
        live toward(u32): u32 = Is("1"), "votes", VOTE;
        /// Each close neighbour's votes for going away from it.
        live away(u32): u32 = Is("2"), "votes", VOTE;
        /// Each neighbour's votes for going the way that it faces.
        live along(u32): u32 = Is("4"), "votes", VOTE;
        /// A neighbour this near is close.
        live close(f64): f64 = Is("0.75"), "cells", 0.0..=4.0;
        /// How many slots a mite may try for in one tick.
        live rounds(u32): u32 = Is("3"), "", 1.0..=4.0;
        /// How long the dead stay dead.
        live revive(f64): f64 = Is("5"), "seconds", 0.0..=1e5;
        /// The size of its table of route fields. Nests keep up to half.
        fixed fields(u32): u32 = Is("128"), "", 0.0..=1024.0;
        /// The longest way that a field holds; 0 is no bound.
        fixed horizon(u32): u32 = Derived("none if the fields then take under 32 MB, else 64"), "cells", HORIZON;
        /// A mite's length in the picture.
        live size(f64): f64 = Is("0.42"), "cells", 0.0..=16.0;
        /// How brightly they are drawn.
        live brightness(f64): f64 = Is("1"), "", BRIGHTNESS;
        /// The colour of a mite that wanders.
        live color(impl Into<String>): Color = Is("\"#2b6f8f\""), "", ANY;
        /// The colour that a wanderer takes on hearing that a tank has gone.
        live gone_color(impl Into<String>): Color = Is("\"#8ff0e0\""), "", ANY;
        /// The colour of a courier.
        live courier_color(impl Into<String>): Color = Is("\"#b48cff\""), "", ANY;
        /// The colours of hunters, from old news to new, and of the overlay.
        live palette(impl Into<Palette>): Colors = Is(r##"["#8a1238", "#e8321f", "#ff8a1e", "#ffd04d"]"##), "", ANY;
        /// The age of news that shows the middle of the palette.
        live freshness(f64): f64 = Is("1"), "seconds", 0.0..=1000.0;
        /// What is drawn on the cells under them.
        live overlay(MiteOverlay): MiteOverlay = Is("\"none\""), "", ANY;
        /// How brightly that is drawn.
        live overlay_brightness(f64): f64 = Is("0.4"), "", BRIGHTNESS;
    }
}

table! {
    /// What mites hunt. It routes itself, and its turret aims and fires on its own.
    Tank
}

impl Tank {
    /// A tank that stands at `position` until it is given a goal.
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

parameters! {
    TankSettings for Tank, |tank| &mut tank.values => {
        /// The swarm that it fights.
        fixed mites(impl Into<String>): String = Derived("the scene's swarm, if it has just one"), "", ANY;
        /// Where it starts: this cell, or the nearest free one.
        fixed position(impl Into<Vector>): DVec2 = Derived("the first point of its patrol, or the middle of the world"), "points", -FAR..=FAR;
        /// Where it goes, in place of its patrol.
        live goal(impl Into<Vector>): Option<DVec2> = Is("[]"), "points", -FAR..=FAR;
        /// The points that it goes round while it has no goal.
        fixed patrol(impl Into<Points>): Points = Is("[]"), "points", ANY;
        /// Takes the wheel from its goal and patrol.
        live drive(Drive): Drive = Is("\"auto\""), "", ANY;
        /// How fast it drives, up to a cell a tick.
        live speed(f64): f64 = Is("3.75"), "cells/s", SPEED;
        /// How fast it turns on the spot.
        live turn_rate(f64): f64 = Is("337.5"), "degrees/s", TURN;
        /// The side of the square that it crushes as it moves.
        live size(f64): f64 = Is("0.9"), "cells", 0.0..=2.0;
        /// How fast its turret turns.
        live turret_rate(f64): f64 = Is("675"), "degrees/s", TURN;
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
