//! What a scene asks for that will be ignored, dropped or guessed.

use std::collections::BTreeMap;

use glam::{DVec2, UVec2};

use super::running::World;
use crate::land::{Stencil, WALL, WATER, is_solid, material_of};
use crate::scene::{Command, Goal, Habitat, Kind, Material, Resolved, Shape, Spawn, Take, TerrainSettings, Value};
use crate::systems::terrain::TerrainState;

/// About how many cells the terrain checks may visit in all, which bounds the time that they take.
const MAX_CELL_VISITS: u64 = 1 << 28;
/// About how many cell visits take as long as walking a mask's quadtree.
const MASK_VISITS: u64 = 1 << 20;

/// Estimates how many cells are visited to paint `shape` on a grid of `cells`.
fn cell_visits(shape: &Shape, scene: &Resolved, cells: UVec2) -> u64 {
    let extent = match *shape {
        Shape::Disc([.., radius]) => DVec2::splat(2.0 * radius),
        Shape::Rect([.., width, height]) => DVec2::new(width, height),
        Shape::Line([x, y, x2, y2, width]) => DVec2::new(x2 - x, y2 - y).abs() + width,
        Shape::Mask(_) => return u64::from(cells.element_product()) + MASK_VISITS,
    };
    let share_of_world = (extent / scene.world.size.xy).min(DVec2::ONE);
    (share_of_world * cells.as_dvec2() + 1.0).element_product() as u64
}

/// A dry run of the terrain: its cells as they start, and as commands paint them. Grains do not fall here.
struct TerrainPreview {
    /// Columns and rows.
    size: UVec2,
    /// The cells, row by row.
    cells: Vec<u8>,
    /// The first warning for each route whose goal has been found buried, by the route's name.
    buried_goals: BTreeMap<String, String>,
}

impl TerrainPreview {
    fn index_of(&self, cell: UVec2) -> usize {
        (cell.y * self.size.x + cell.x) as usize
    }

    /// Returns whether `cell` is a wall. At tick 0 sand counts too, since it has had no time to fall.
    fn is_blocked(&self, cell: UVec2, tick: u64) -> bool {
        let material = material_of(self.cells[self.index_of(cell)]);
        material == WALL || (tick == 0 && is_solid(material))
    }

    /// Returns the cell under a point of the world, clamped to the grid.
    fn cell_at(&self, scene: &Resolved, point: DVec2) -> UVec2 {
        (point * self.size.as_dvec2() / scene.world.size.xy).as_uvec2().min(self.size - 1)
    }

    /// Returns the first of `points` that is in a blocked cell.
    fn first_blocked(&self, scene: &Resolved, points: &[DVec2], tick: u64) -> Option<DVec2> {
        points.iter().copied().find(|&point| self.is_blocked(self.cell_at(scene, point), tick))
    }

    /// Returns whether `shape` covers at least one cell, and only walls.
    fn is_all_wall(&self, scene: &Resolved, shape: &Shape) -> bool {
        let stencil = Stencil::new(shape, scene, self.size);
        let is_wall = |cell: UVec2| material_of(self.cells[self.index_of(cell)]) == WALL;
        stencil.area() > 0 && stencil.cells(self.size.x).all(is_wall)
    }

    /// Notes a warning if the goal of the route with this index is buried. Returns the most cells that it visited.
    fn check_goal(&mut self, scene: &Resolved, route: usize, tick: u64) -> u64 {
        let route = &scene.routes[route];
        match &route.settings.goal {
            Goal::Points(points) => {
                if let Some(point) = self.first_blocked(scene, points, tick) {
                    self.note_buried_goal(&route.name, &format!("has the point {point}, which is"), tick);
                }
                points.len() as u64
            }
            Goal::Shape(shape) => {
                let stencil = Stencil::new(shape, scene, self.size);
                if stencil.area() > 0 && stencil.cells(self.size.x).all(|cell| self.is_blocked(cell, tick)) {
                    self.note_buried_goal(&route.name, "is all", tick);
                }
                cell_visits(shape, scene, self.size)
            }
        }
    }

    /// Keeps a warning about the goal of `route`, unless it has one already. `what` says which part is buried.
    fn note_buried_goal(&mut self, route: &str, what: &str, tick: u64) {
        let when = if tick == 0 { String::new() } else { format!(" at tick {tick}") };
        let warning = format!(
            "`route.{route}.goal` {what} inside a wall or sand{when}, so no way leads there; move it to open ground"
        );
        self.buried_goals.entry(route.into()).or_insert(warning);
    }

    /// Puts `material` in place of `only`, or of anything, all over `shape`. Returns about how many cells it visited.
    fn paint(&mut self, scene: &Resolved, shape: &Shape, only: Option<Material>, material: Material) -> u64 {
        let stencil = Stencil::new(shape, scene, self.size);
        for cell in stencil.cells(self.size.x) {
            let index = self.index_of(cell);
            if only.is_none_or(|only| only as u8 == material_of(self.cells[index])) {
                self.cells[index] = material as u8;
            }
        }
        cell_visits(shape, scene, self.size)
    }

    /// Plays `commands`, which are in order of tick, and returns a warning for each route whose goal is buried at the
    /// start or after any of them. It gives up after [`MAX_CELL_VISITS`].
    fn find_buried_goals(mut self, scene: &Resolved, commands: &[(u64, &Command)]) -> Vec<String> {
        let mut scene = scene.clone();
        let set_goals = set_goals_again(&scene);
        // What is painted on the first tick is part of the start, so it comes before the goals are checked.
        let is_scenery = |(tick, command): &&(u64, &Command)| *tick == 0 && !matches!(command, Command::Set(_));
        let (scenery, later): (Vec<_>, Vec<_>) = commands.iter().partition(is_scenery);
        let mut visits = 0;
        for &(tick, command) in scenery.into_iter().chain([&(0, &set_goals)]).chain(later) {
            // A refusal is no warning: it is reported when the command is played.
            _ = scene.accept(command, tick as f64, &mut |scene, table| {
                if table.kind == Kind::Route && visits < MAX_CELL_VISITS {
                    visits += self.check_goal(scene, scene.index(Kind::Route, &table.name)?, tick);
                }
                Ok(())
            });
            if visits >= MAX_CELL_VISITS {
                break;
            }
            match command {
                Command::Erase(only, shape) => visits += self.paint(&scene, shape, *only, Material::Empty),
                Command::Paint(material, shape) => {
                    visits += self.paint(&scene, shape, None, *material);
                    if tick > 0 {
                        for route in 0..scene.routes.len() {
                            visits += self.check_goal(&scene, route, tick);
                        }
                    }
                }
                _ => {}
            }
        }
        self.buried_goals.into_values().collect()
    }
}

/// Returns a command that sets each route's goal to the value or curve that it already has. Accepting that command
/// checks every goal, at each keyframe of its curve.
fn set_goals_again(scene: &Resolved) -> Command {
    let mut goals = Vec::new();
    for route in &scene.routes {
        let path = format!("route.{}.goal", route.name);
        if let Some(goal) = scene.curve(&path).or(scene.get(&path).ok()) {
            goals.push((path, goal));
        }
    }
    Command::Set(goals)
}

/// An area in which grains, food or agents appear.
struct SourceArea {
    /// The dotted path of the parameter that gives the area.
    path: String,
    shape: Shape,
}

/// Lists the terrain's sources, the ants' food and the flocks' spawn areas. Those of one path are adjacent.
fn source_areas(scene: &Resolved, terrain: &TerrainSettings) -> Vec<SourceArea> {
    let mut areas = Vec::new();
    for source in terrain.sources.iter() {
        areas.push(SourceArea { path: "terrain.sources".into(), shape: source.shape.clone() });
    }
    for ants in &scene.colonies.ants {
        for food in ants.settings.food.iter() {
            areas.push(SourceArea { path: format!("ants.{}.food", ants.name), shape: food.shape.clone() });
        }
    }
    for flock in &scene.flocks {
        let shape = match &flock.settings.spawn {
            Spawn::Disc(disc) => Shape::Disc(*disc),
            Spawn::Rect(rect) => Shape::Rect(*rect),
            Spawn::Mask(name) => Shape::Mask(name.clone()),
            _ => continue,
        };
        areas.push(SourceArea { path: format!("flock.{}.spawn", flock.name), shape });
    }
    areas
}

/// Returns a warning for each parameter that has an area wholly inside a wall.
fn buried_sources(scene: &Resolved, preview: &TerrainPreview, areas: &[SourceArea]) -> Vec<String> {
    let mut buried: Vec<_> = areas.iter().filter(|area| preview.is_all_wall(scene, &area.shape)).collect();
    buried.dedup_by(|area, previous| area.path == previous.path);
    let warning = |SourceArea { path, shape }: &SourceArea| {
        format!("`{path}` has {}, which is all inside a wall", Value::from(shape.clone()))
    };
    buried.into_iter().map(warning).collect()
}

/// Returns a warning for each parameter of a tank, carriers, nests or a depot that has a point in a wall or sand.
fn buried_colony_points(scene: &Resolved, preview: &TerrainPreview) -> Vec<String> {
    let mut warnings = Vec::new();
    let mut check_points = |path: String, points: &[DVec2]| {
        if let Some(point) = preview.first_blocked(scene, points, 0) {
            warnings.push(format!("`{path}` has the point {point}, which is inside a wall or sand"));
        }
    };
    for tank in &scene.colonies.tanks {
        check_points(format!("tank.{}.patrol", tank.name), &tank.settings.patrol.0);
        check_points(format!("tank.{}.goal", tank.name), tank.settings.goal.as_slice());
    }
    for carriers in &scene.colonies.carriers {
        let stops: Vec<_> = carriers.settings.stops.iter().map(|stop| stop.at).collect();
        check_points(format!("carriers.{}.stops", carriers.name), &stops);
    }
    for ants in &scene.colonies.ants {
        check_points(format!("ants.{}.nests", ants.name), ants.settings.nests.points());
    }
    for mites in &scene.colonies.mites {
        check_points(format!("mites.{}.nests", mites.name), mites.settings.nests.points());
    }
    for depot in &scene.colonies.depots {
        check_points(format!("depot.{}.at", depot.name), &depot.settings.at.0);
    }
    warnings
}

/// Returns warnings about flocks that live in water and have none, and about places that are inside walls.
fn terrain_warnings(scene: &Resolved, take: &[(u64, Command)]) -> Vec<String> {
    let Some(terrain) = &scene.terrain else { return Vec::new() };
    let settings = &terrain.settings;
    let swimmers: Vec<_> = scene.flocks.iter().filter(|flock| flock.settings.habitat == Habitat::Water).collect();
    let areas = source_areas(scene, settings);
    if scene.routes.is_empty() && scene.colonies.is_empty() && swimmers.is_empty() && areas.is_empty() {
        return Vec::new();
    }
    let fills = settings.shapes.iter().chain(&settings.sources).chain(&settings.drains);
    let shapes = fills.map(|fill| &fill.shape).chain(areas.iter().map(|area| &area.shape));
    let visits: u64 = shapes.map(|shape| cell_visits(shape, scene, settings.cells)).sum();
    if visits > MAX_CELL_VISITS {
        return vec!["the terrain has too many shapes to check whether any goal or source is inside a wall".into()];
    }

    let (state, cells) = TerrainState::new(scene, terrain);
    let preview = TerrainPreview { size: state.size, cells, buried_goals: BTreeMap::new() };
    let events = scene.events.iter().map(|event| (event.tick, &event.command));
    let mut commands: Vec<_> = take.iter().map(|(tick, command)| (*tick, command)).chain(events).collect();
    commands.sort_by_key(|(tick, _)| *tick);

    let mut warnings = Vec::new();
    let paints_water = commands.iter().any(|(_, command)| matches!(command, Command::Paint(Material::Water, _)));
    if !state.has_had(WATER) && !paints_water {
        for flock in swimmers {
            warnings.push(format!("`flock.{}.habitat` has no effect, since the terrain has no water", flock.name));
        }
    }
    warnings.extend(buried_colony_points(scene, &preview));
    // If commands edit the terrain, a buried source may be waiting for its dam to be erased.
    let edits_terrain = commands.iter().any(|(_, command)| matches!(command, Command::Erase(..) | Command::Paint(..)));
    if !edits_terrain {
        warnings.extend(buried_sources(scene, &preview, &areas));
    }
    if !scene.routes.is_empty() {
        warnings.extend(preview.find_buried_goals(scene, &commands));
    }
    warnings
}

/// Returns all the warnings about `scene`, as it starts and as the commands of `take` are played on it.
pub(super) fn scene_warnings(scene: &Resolved, take: &[(u64, Command)]) -> Vec<String> {
    [scene.file_warnings.to_vec(), scene.idle_settings(take), terrain_warnings(scene, take)].concat()
}

impl World {
    /// Returns a sentence for each thing that is ignored, dropped or guessed in the world's scene, in the files that
    /// the scene names, and in the commands that the world has been given or is playing.
    pub fn warnings(&self) -> Vec<String> {
        let to_play = self.take.commands().iter().filter(|(tick, _)| *tick >= self.tick());
        let commands: Take = self.commands.iter().chain(to_play).cloned().collect();
        scene_warnings(&self.origin.scene, commands.commands())
    }
}
