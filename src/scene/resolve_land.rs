//! Resolving the terrain, the routes over it, and events.

use std::sync::Arc;

use glam::DVec2;

use super::command::Command;
use super::definition::{Scene, WorldSettings};
use super::event::Event;
use super::map_file::{Map, check_size};
use super::parameter::Settings;
use super::resolve::{Resolved, check_name};
use super::shape::{Legend, Material};
use super::terrain::{Goal, Route, RouteSettings, Terrain, TerrainSettings};
use crate::error::Diagnostic;

const DEFAULT_SIDE: f64 = 480.0;
const DEFAULT_FALL: f64 = 120.0;
/// The most cells that a grain falls in one tick.
const FASTEST_FALL: f64 = 128.0;
/// The shortest side of a cell, as a share of the world's longer side: about fifty units of position.
const LEAST_CELL: f64 = 1e-7;

#[derive(Clone)]
pub(crate) struct ResolvedTerrain {
    pub settings: TerrainSettings,
    pub map: Option<Arc<Map>>,
}

#[derive(Clone)]
pub(crate) struct ResolvedRoute {
    pub name: String,
    pub settings: RouteSettings,
    /// The picture that the scene's own goal names, if it names one.
    pub mask: Option<(Goal, Arc<Map>)>,
}

fn mistake<T>(path: &str, what: String) -> Result<T, Diagnostic> {
    Err(Diagnostic::new(format!("`{path}` {what}")).about(path))
}

impl Scene {
    /// A scene with routes has terrain, if only an empty one.
    pub(super) fn resolve_terrain(&self, world: &WorldSettings) -> Result<Option<ResolvedTerrain>, Diagnostic> {
        let implied = Terrain::default();
        let Some(Terrain { values }) = self.terrain.as_ref().or((!self.routes.is_empty()).then_some(&implied)) else {
            return Ok(None);
        };
        let mut settings = TerrainSettings::read("terrain.", values)?;
        let read = || {
            Map::read(&self.folder.join(&settings.file), &settings.legend).map_err(|error| error.about("terrain.file"))
        };
        let map = (!settings.file.is_empty()).then(read).transpose()?.map(Arc::new);
        match (&map, values.contains_key("cells")) {
            (Some(map), true) if map.size != settings.cells => {
                return mistake(
                    "terrain.cells",
                    format!("is {}, but the file has {}; leave it out", settings.cells, map.size),
                );
            }
            (Some(map), _) => settings.cells = map.size,
            (None, false) => {
                settings.cells =
                    (world.size * DEFAULT_SIDE / world.size.max_element()).round().max(DVec2::ONE).as_uvec2()
            }
            (None, true) => {
                check_size(settings.cells).or_else(|limit| mistake("terrain.cells", format!("asks for {limit}")))?
            }
        }
        let cell = world.size / settings.cells.as_dvec2();
        if cell.min_element() < LEAST_CELL * world.size.max_element() {
            return mistake(
                "terrain.cells",
                format!("makes cells of {cell} points, thinner than {LEAST_CELL:e} of the world"),
            );
        }
        if !values.contains_key("fall_speed") {
            settings.fall_speed = DEFAULT_FALL * cell.y;
        }
        if settings.shapes.iter().any(|fill| fill.rate.is_some()) {
            return mistake("terrain.shapes", "has a `rate`, which is for sources and drains".into());
        }
        for (path, fills) in [("terrain.sources", &settings.sources), ("terrain.drains", &settings.drains)] {
            if fills.iter().any(|fill| matches!(fill.material, Some(Material::Empty | Material::Wall))) {
                return mistake(path, "can have only the materials \"sand\" and \"water\"".into());
            }
        }
        Ok(Some(ResolvedTerrain { settings, map }))
    }

    pub(super) fn resolve_route(&self, name: &str, route: &Route) -> Result<ResolvedRoute, Diagnostic> {
        let table = check_name("route", name)?;
        if !route.values.contains_key("goal") {
            return mistake(&table, "has no `goal`".into());
        }
        let settings = RouteSettings::read(&format!("{table}."), &route.values)?;
        let Goal::Mask(path) = &settings.goal else {
            return Ok(ResolvedRoute { name: name.into(), settings, mask: None });
        };
        let mask =
            Map::read(&self.folder.join(path), &Legend::new()).map_err(|error| error.about(format!("{table}.goal")))?;
        Ok(ResolvedRoute { name: name.into(), mask: Some((settings.goal.clone(), Arc::new(mask))), settings })
    }

    /// The events in order of time, each checked against the scene as those before it leave it.
    pub(super) fn resolve_events(&self, start: &Resolved) -> Result<Vec<Event>, Diagnostic> {
        let mut events = Vec::new();
        for (index, entry) in self.events.iter().enumerate() {
            let path = format!("event.{index}");
            events.extend(
                Event::read(entry).map_err(|error| error.about(&path))?.into_iter().map(|event| (event, path.clone())),
            );
        }
        events.sort_by(|a, b| a.0.at.total_cmp(&b.0.at));
        let mut scene = start.without_agents();
        for (event, path) in &events {
            match &event.command {
                Command::Set(changes) => scene = scene.with(changes).map_err(|error| error.about(path))?,
                _ => scene.terrain().map(drop).map_err(|error| error.about(path))?,
            }
        }
        Ok(events.into_iter().map(|(event, _)| event).collect())
    }
}

impl Resolved {
    pub(crate) fn terrain(&self) -> Result<&ResolvedTerrain, Diagnostic> {
        self.terrain
            .as_ref()
            .ok_or_else(|| Diagnostic::new("the scene has no terrain").with_help("add the heading [terrain]"))
    }

    pub(super) fn check_land(&self) -> Result<(), Diagnostic> {
        let Some(ResolvedTerrain { settings, .. }) = &self.terrain else { return Ok(()) };
        let fastest = FASTEST_FALL * f64::from(self.world.tick_rate) * self.world.size.y / f64::from(settings.cells.y);
        if settings.fall_speed > fastest {
            return mistake(
                "terrain.fall_speed",
                format!("is {}, above the {fastest} that makes {FASTEST_FALL} cells a tick", settings.fall_speed),
            );
        }
        for ResolvedRoute { name, settings, mask } in &self.routes {
            let (path, inside) = (format!("route.{name}.goal"), |point: &&DVec2| {
                point.min_element() >= 0.0 && point.cmple(self.world.size).all()
            });
            match &settings.goal {
                Goal::Mask(_) if mask.as_ref().is_none_or(|(loaded, _)| *loaded != settings.goal) => {
                    return mistake(&path, "can name a file only in the scene itself".into());
                }
                Goal::Points(points) => {
                    if let Some(point) = points.iter().find(|point| !inside(point)) {
                        return mistake(
                            &path,
                            format!("has the point {point}, outside the world of {}", self.world.size),
                        );
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }
}
