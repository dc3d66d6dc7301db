//! What a scene asks for that will be ignored, dropped or guessed.

use std::collections::BTreeMap;

use glam::{DVec2, UVec2};

use super::running::World;
use crate::land::{Stencil, WALL, WATER, is_solid, material_of};
use crate::scene::{Command, Goal, Habitat, Kind, Material, Resolved, Shape, Spawn, Take, TerrainSettings, Value};
use crate::systems::terrain::TerrainState;

/// Painting is followed for about so many cells in all, which bounds the time that a check takes.
const MAX_PAINTED: u64 = 1 << 28;

/// About how many cells are looked at to paint a shape on a grid of `cells`.
fn cost_of(shape: &Shape, scene: &Resolved, cells: UVec2) -> u64 {
    /// Walking a mask's tree takes about as long as so many cells.
    const MASK: u64 = 1 << 20;
    let extent = match *shape {
        Shape::Disc([.., radius]) => DVec2::splat(2.0 * radius),
        Shape::Rect([.., width, height]) => DVec2::new(width, height),
        Shape::Line([x, y, x2, y2, width]) => DVec2::new(x2 - x, y2 - y).abs() + width,
        Shape::Mask(_) => return u64::from(cells.element_product()) + MASK,
    };
    ((extent / scene.world.size).min(DVec2::ONE) * cells.as_dvec2() + 1.0).element_product() as u64
}

/// The terrain as it starts and as commands paint it. Grains do not fall here.
struct Ground {
    size: UVec2,
    cells: Vec<u8>,
    /// For each route whose goal has been found buried, the first warning.
    buried: BTreeMap<String, String>,
}

impl Ground {
    fn index_of(&self, cell: UVec2) -> usize {
        (cell.y * self.size.x + cell.x) as usize
    }

    /// Whether a cell is a wall; or, before anything has had time to fall, sand.
    fn is_blocked(&self, cell: UVec2, tick: u64) -> bool {
        let material = material_of(self.cells[self.index_of(cell)]);
        material == WALL || tick == 0 && is_solid(material)
    }

    fn under(&self, scene: &Resolved, point: DVec2) -> UVec2 {
        (point * self.size.as_dvec2() / scene.world.size).as_uvec2().min(self.size - 1)
    }

    fn is_all_wall(&self, scene: &Resolved, shape: &Shape) -> bool {
        let stencil = Stencil::new(shape, scene, self.size);
        stencil.area() > 0
            && stencil.cells(self.size.x).all(|cell| material_of(self.cells[self.index_of(cell)]) == WALL)
    }

    /// Returns how many cells it has looked at, at most.
    fn check_goal(&mut self, scene: &Resolved, route: usize, tick: u64) -> u64 {
        let route = &scene.routes[route];
        let (what, cost) = match &route.settings.goal {
            Goal::Points(points) => {
                let buried = points.iter().find(|&&point| self.is_blocked(self.under(scene, point), tick));
                (buried.map(|point| format!("has the point {point}, which is")), points.len() as u64)
            }
            Goal::Shape(shape) => {
                let stencil = Stencil::new(shape, scene, self.size);
                let is_buried =
                    stencil.area() > 0 && stencil.cells(self.size.x).all(|cell| self.is_blocked(cell, tick));
                (is_buried.then(|| "is all".into()), cost_of(shape, scene, self.size))
            }
        };
        if let Some(what) = what {
            let when = if tick == 0 { String::new() } else { format!(" at tick {tick}") };
            let warning = format!(
                "`route.{}.goal` {what} inside a wall or sand{when}, so no way leads there; move it to open ground",
                route.name
            );
            self.buried.entry(route.name.clone()).or_insert(warning);
        }
        cost
    }

    /// Returns how many cells it has looked at.
    fn paint(&mut self, scene: &Resolved, shape: &Shape, only: Option<Material>, material: Material) -> u64 {
        let stencil = Stencil::new(shape, scene, self.size);
        for cell in stencil.cells(self.size.x) {
            let index = self.index_of(cell);
            if only.is_none_or(|only| only as u8 == material_of(self.cells[index])) {
                self.cells[index] = material as u8;
            }
        }
        cost_of(shape, scene, self.size)
    }

    /// Goals that are inside walls at the start, or come to be through `commands`, which are in order of tick.
    fn buried_goals(mut self, scene: &Resolved, commands: &[(u64, &Command)]) -> Vec<String> {
        let mut scene = scene.clone();
        // Setting a goal to what it is already shows it with each of its curve's keyframes.
        let goals = scene.routes.iter().map(|route| format!("route.{}.goal", route.name));
        let goals = goals.filter_map(|path| Some((path.clone(), scene.curve(&path).or(scene.get(&path).ok())?)));
        let start = Command::Set(goals.collect());
        // What is painted on the first tick is part of the start.
        let is_scenery = |(tick, command): &&(u64, &Command)| *tick == 0 && !matches!(command, Command::Set(_));
        let (scenery, later): (Vec<_>, Vec<_>) = commands.iter().partition(is_scenery);
        let mut cost = 0;
        for &(tick, command) in scenery.into_iter().chain([&(0, &start)]).chain(later) {
            _ = scene.accept(command, tick as f64, &mut |scene, table| {
                if table.kind == Kind::Route && cost < MAX_PAINTED {
                    cost += self.check_goal(scene, scene.index(Kind::Route, &table.name)?, tick);
                }
                Ok(())
            });
            match command {
                _ if cost >= MAX_PAINTED => break,
                Command::Erase(only, shape) => cost += self.paint(&scene, shape, *only, Material::Empty),
                Command::Paint(material, shape) => {
                    cost += self.paint(&scene, shape, None, *material);
                    if tick > 0 {
                        cost += (0..scene.routes.len()).map(|route| self.check_goal(&scene, route, tick)).sum::<u64>();
                    }
                }
                _ => {}
            }
        }
        self.buried.into_values().collect()
    }
}

/// Where grains, food and agents appear, each with the path of its key.
fn areas_that_need_room(scene: &Resolved, terrain: &TerrainSettings) -> Vec<(String, Shape)> {
    let mut areas: Vec<_> = terrain.sources.iter().map(|fill| ("terrain.sources".into(), fill.shape.clone())).collect();
    for ants in &scene.colonies.ants {
        areas.extend(ants.settings.food.iter().map(|food| (format!("ants.{}.food", ants.name), food.shape.clone())));
    }
    for flock in &scene.flocks {
        let shape = match &flock.settings.spawn {
            Spawn::Disc(disc) => Shape::Disc(*disc),
            Spawn::Rect(rect) => Shape::Rect(*rect),
            Spawn::Mask(name) => Shape::Mask(name.clone()),
            _ => continue,
        };
        areas.push((format!("flock.{}.spawn", flock.name), shape));
    }
    areas
}

/// Places that are inside walls, and fish that have no water.
fn of_terrain(scene: &Resolved, take: &[(u64, Command)]) -> Vec<String> {
    let fish: Vec<_> = scene.flocks.iter().filter(|flock| flock.settings.habitat == Habitat::Water).collect();
    let Some(terrain) = &scene.terrain else { return Vec::new() };
    let settings = &terrain.settings;
    let areas = areas_that_need_room(scene, settings);
    if scene.routes.is_empty() && scene.colonies.is_empty() && fish.is_empty() && areas.is_empty() {
        return Vec::new();
    }
    let fills = settings.shapes.iter().chain(&settings.sources).chain(&settings.drains);
    let shapes = fills.map(|fill| &fill.shape).chain(areas.iter().map(|(_, shape)| shape));
    if shapes.map(|shape| cost_of(shape, scene, settings.cells)).sum::<u64>() > MAX_PAINTED {
        return vec!["the terrain has too many shapes to check whether any goal or source is inside a wall".into()];
    }
    let (state, cells) = TerrainState::new(scene, terrain);
    let ground = Ground { size: state.size, cells, buried: BTreeMap::new() };
    let events = scene.events.iter().map(|event| (event.tick, &event.command));
    let mut commands: Vec<_> = take.iter().map(|(tick, command)| (*tick, command)).chain(events).collect();
    commands.sort_by_key(|(tick, _)| *tick);

    let mut warnings = Vec::new();
    if !state.has_had(WATER)
        && !commands.iter().any(|(_, command)| matches!(command, Command::Paint(Material::Water, _)))
    {
        let dry = |name: &str| format!("`flock.{name}.habitat` has no effect, since the terrain has no water");
        warnings.extend(fish.iter().map(|flock| dry(&flock.name)));
    }
    let mut check_points = |path: String, points: &[DVec2]| {
        let buried = points.iter().find(|&&point| ground.is_blocked(ground.under(scene, point), 0));
        warnings.extend(buried.map(|point| format!("`{path}` has the point {point}, which is inside a wall or sand")));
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
    // A source may wait behind a dam.
    if !commands.iter().any(|(_, command)| matches!(command, Command::Erase(..) | Command::Paint(..))) {
        let mut buried: Vec<_> = areas.iter().filter(|(_, shape)| ground.is_all_wall(scene, shape)).collect();
        buried.dedup_by(|(path, _), (before, _)| path == before);
        warnings.extend(
            buried.iter().map(|(path, shape)| {
                format!("`{path}` has {}, which is all inside a wall", Value::from(shape.clone()))
            }),
        );
    }
    if !scene.routes.is_empty() {
        warnings.extend(ground.buried_goals(scene, &commands));
    }
    warnings
}

/// All the warnings about a scene as it starts, on which the commands of a `take` are played.
pub(super) fn of_scene(scene: &Resolved, take: &[(u64, Command)]) -> Vec<String> {
    [scene.file_warnings.to_vec(), scene.idle_settings(take), of_terrain(scene, take)].concat()
}

impl World {
    /// Sentences on what is ignored, dropped or guessed in its scene, the files that it names, and the commands that
    /// it has been given or is playing.
    pub fn warnings(&self) -> Vec<String> {
        let to_play = self.take.commands().iter().filter(|(tick, _)| *tick >= self.tick());
        let commands: Take = self.commands.iter().chain(to_play).cloned().collect();
        of_scene(&self.origin.scene, commands.commands())
    }
}
