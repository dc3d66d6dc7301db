//! The colonies of a scene: their defaults, and the limits that their values put on each other.

use glam::{DVec2, UVec2};

use super::mites::{MiteSettings, TankSettings};
use super::parameter::Values;
use super::resolve::{Resolver, require};
use super::resolved::{Named, Resolved};
use super::setting::Rect;
use super::sites::Sites;
use super::table::{Kind, Table};
use crate::error::Diagnostic;

/// On a grid of more cells than this, fields have a horizon unless the scene says not.
const SMALL_GRID: u32 = 1 << 16;
const HORIZON: u32 = 64;
const MITES_A_NEST: u32 = 64;

type Checked = Result<(), Diagnostic>;

#[derive(Clone, Default)]
pub(crate) struct ColonyTables {
    pub mites: Vec<Named<MiteSettings>>,
    pub tanks: Vec<Named<TankSettings>>,
}

impl ColonyTables {
    pub(crate) fn is_empty(&self) -> bool {
        self.mites.is_empty()
    }

    /// The tanks that fight a swarm, in order of name.
    pub(crate) fn tanks_of(&self, swarm: usize) -> impl Iterator<Item = &Named<TankSettings>> {
        self.tanks.iter().filter(move |tank| tank.settings.mites == self.mites[swarm].name)
    }
}

fn horizon_for(cells: UVec2) -> u32 {
    if cells.x.saturating_mul(cells.y) <= SMALL_GRID { 0 } else { HORIZON }
}

/// The middle of each whole room that no tank starts in.
fn room_nests(scene: &Resolved, tanks: &[DVec2]) -> Option<Sites> {
    let terrain = &scene.terrain.as_ref()?.settings;
    let (room, cell) = (terrain.room()?, scene.world.size / terrain.cells.as_dvec2());
    let (rooms, taken): (_, Vec<_>) =
        (terrain.cells / room, tanks.iter().map(|at| (at / cell).as_uvec2() / room).collect());
    let free = (0..rooms.y).flat_map(|y| (0..rooms.x).map(move |x| UVec2::new(x, y))).filter(|at| !taken.contains(at));
    let nests: Vec<_> = free.map(|at| ((at * room + room / 2).as_dvec2() + 0.5) * cell).take(1_000_001).collect();
    (1..=1_000_000).contains(&nests.len()).then_some(Sites::At(nests))
}

impl Resolver<'_> {
    /// `scene` has all but its colonies.
    pub(super) fn colonies(&mut self, scene: &Resolved) -> Result<ColonyTables, Diagnostic> {
        let (only, grid) = (self.only(Kind::Mites), scene.terrain.as_ref().map(|terrain| terrain.settings.cells));
        let tanks = self.named(Kind::Tank, |tank: &mut TankSettings, table, given| {
            if !given.contains_key("mites") {
                let help = "add a [mites.NAME]; if there are several, name one in `mites`";
                tank.mites = Some(only.clone()).filter(|name| !name.is_empty()).ok_or_else(|| {
                    Diagnostic::new(format!("`{}` has no swarm to fight", table.heading()))
                        .with_help(help)
                        .about(table.heading())
                })?;
            }
            if !given.contains_key("position") {
                tank.position = tank.patrol.0.first().copied().unwrap_or(scene.world.size / 2.0);
            }
            Ok(())
        })?;
        let mites = self.named(Kind::Mites, |mites: &mut MiteSettings, table, given: &Values| {
            require(table, given, "count")?;
            if !given.contains_key("nests") {
                let starts: Vec<_> = tanks.iter().map(|tank| tank.settings.position).collect();
                mites.nests =
                    room_nests(scene, &starts).unwrap_or(Sites::Scattered((mites.count / MITES_A_NEST).max(1)));
            }
            if !given.contains_key("horizon") {
                mites.horizon = grid.map_or(0, horizon_for);
            }
            Ok(())
        })?;
        let tables = ColonyTables { mites, tanks };
        if !tables.is_empty() && !cfg!(feature = "colonies") {
            return Err(Diagnostic::new(
                "mites, ants and depots need the feature `colonies`, which this build of throng lacks",
            ));
        }
        Ok(tables)
    }
}

impl Resolved {
    pub(super) fn check_points(&self, table: &Table, key: &str, points: &[DVec2]) -> Checked {
        let world = self.world.size;
        let outside = points.iter().find(|&&point| !Rect::from(world).contains(point));
        outside.map_or(Ok(()), |point| {
            Err(table.mistake(key, format_args!("has the point {point}, outside the world of {world}")))
        })
    }

    pub(super) fn check_colonies(&self) -> Checked {
        for Named { name, settings } in &self.colonies.mites {
            self.check_points(&Kind::Mites.named(name), "nests", settings.nests.points())?;
        }
        for Named { name, settings } in &self.colonies.tanks {
            let table = Kind::Tank.named(name);
            self.index(Kind::Mites, &settings.mites).map_err(|error| error.about(table.path("mites")))?;
            self.check_points(&table, "position", &[settings.position])?;
            self.check_points(&table, "patrol", &settings.patrol.0)?;
        }
        self.check_reference(&Kind::Camera.named(""), "follow", Kind::Tank, &self.camera.follow)
    }
}
