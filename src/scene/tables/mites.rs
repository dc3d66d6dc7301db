//! `[mites.NAME]`: swarms that hunt tanks.

use glam::{DVec2, UVec2};

use super::colonies::{BRIGHTNESS, DRIVE_SPEED, HORIZON, MAX_BODIES, TURN_RATE, default_horizon};
use super::kinds::Kind;
use super::tanks::TankSettings;
use super::terrain::TerrainSettings;
use super::world::WorldSettings;
use crate::error::Diagnostic;
use crate::scene::definition::Scene;
use crate::scene::resolve::limits::{Checked, Limits};
use crate::scene::resolve::resolved::{Named, Resolved};
use crate::scene::resolve::resolver::Resolver;
use crate::scene::schema::color::{Color, Colors, Palette};
use crate::scene::schema::defaults::default;
use crate::scene::schema::parameter::Fallback::{Derived, Is};
use crate::scene::schema::parameter::{parameters, table};
use crate::scene::schema::setting::{ANY, Range, choice};
use crate::scene::schema::sites::Sites;
use crate::scene::schema::table::Table;

/// The most nests in one swarm.
const MAX_NESTS: usize = 1_000_000;
/// The mites for each nest, by default, on terrain with no rooms.
const MITES_A_NEST: u32 = 64;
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
    /// Creates a swarm of `count` mites, which start round their nests.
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

impl Scene {
    /// Adds a swarm of mites, or replaces the one of that name.
    #[must_use]
    pub fn mites(self, name: &str, mites: Mites) -> Self {
        self.with_table(Kind::Mites.named(name), mites.values)
    }
}

parameters! {
    MiteSettings for Mites, |mites| &mut mites.values => {
        /// How many there are, alive or dead.
        fixed count(u32): u32 = Derived("required"), "agents", 0.0..=MAX_BODIES as f64;
        /// Where they start, revive and carry news to.
        fixed nests(impl Into<Sites>): Sites = Derived("the middle of each room with no tank; without rooms, one for 64 mites"), "points", 1.0..=MAX_NESTS as f64;
        /// How fast they drive, up to a cell a tick.
        live speed(f64): f64 = Is("2.8125"), "cells/s", DRIVE_SPEED;
        /// How fast they turn on the spot.
        live turn_rate(f64): f64 = Is("675"), "degrees/s", TURN_RATE;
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

/// Reads every swarm, and fills in its defaults.
pub(crate) fn resolve(
    resolver: &mut Resolver,
    world: &WorldSettings,
    terrain: Option<&TerrainSettings>,
    tanks: &[Named<TankSettings>],
) -> Result<Vec<Named<MiteSettings>>, Diagnostic> {
    // A scene with mites always has terrain.
    let Some(terrain) = terrain else { return Ok(Vec::new()) };
    resolver.named(Kind::Mites, |mites: &mut MiteSettings, table, given| {
        table.require(given, "count")?;
        let scattered = Sites::Scattered((mites.count / MITES_A_NEST).max(1));
        default!(mites.nests, given, nests_in_rooms(world, terrain, tanks).unwrap_or(scattered));
        default!(mites.horizon, given, default_horizon(terrain.cells, mites.fields));
        Ok(())
    })
}

/// Returns the middle of each whole room that no tank starts in; `None` if there is no such room, or too many.
fn nests_in_rooms(world: &WorldSettings, terrain: &TerrainSettings, tanks: &[Named<TankSettings>]) -> Option<Sites> {
    let room_size = terrain.room()?;
    let cell_size = world.size.xy / terrain.cells.as_dvec2();
    let room_count = terrain.cells / room_size;
    let room_at = |point: DVec2| (point / cell_size).as_uvec2() / room_size;
    let middle_of = |room: UVec2| ((room * room_size + room_size / 2).as_dvec2() + 0.5) * cell_size;

    let taken: Vec<_> = tanks.iter().map(|tank| room_at(tank.settings.position)).collect();
    let rooms = (0..room_count.y).flat_map(|y| (0..room_count.x).map(move |x| UVec2::new(x, y)));
    let nests: Vec<_> = rooms.filter(|room| !taken.contains(room)).map(middle_of).take(MAX_NESTS + 1).collect();
    (1..=MAX_NESTS).contains(&nests.len()).then_some(Sites::At(nests))
}

impl Limits for MiteSettings {
    fn check_fixed(&self, scene: &Resolved, table: &Table) -> Checked {
        scene.check_points(table, "nests", self.nests.points())
    }
}
