//! The window on a 3D world: dragging orbits, scrolling dollies, and tools act at the depth of the camera's subject.
//!
//! The controls know only flat pictures, so in 3D the places that they send are pixels.

use glam::DVec2;

use super::messages::ViewMove;
use crate::{Command, Spawn, Vector, View, World};

/// How far a drag across the picture's shorter side carries the camera, in degrees.
const DEGREES_A_SIDE: f64 = 150.0;
/// The most that the camera is raised or lowered, in degrees.
const MAX_TILT: f64 = 120.0;
/// The most that the camera's distance is multiplied or divided by.
const MAX_DOLLY: f64 = 100.0;

/// How the user has moved a 3D scene's camera. The fields are the arguments of [`View::orbit`].
#[derive(Clone, Copy)]
pub(super) struct Orbit {
    pub turn: f64,
    pub tilt: f64,
    pub distance: f64,
}

impl Orbit {
    /// Returns the orbit after a `movement` in a `frame` of so many pixels. `None` stands for the scene's own camera.
    pub(super) fn after(before: Option<Self>, movement: &ViewMove, frame: DVec2) -> Option<Self> {
        let Self { turn, tilt, distance } = before.unwrap_or(Self { turn: 0.0, tilt: 0.0, distance: 1.0 });
        match *movement {
            ViewMove::Pan(pixels) => {
                let degrees = pixels * DEGREES_A_SIDE / frame.min_element();
                Some(Self { turn: turn + degrees.x, tilt: (tilt + degrees.y).clamp(-MAX_TILT, MAX_TILT), distance })
            }
            ViewMove::Zoom(factor, _) => {
                Some(Self { turn, tilt, distance: (distance / factor).clamp(1.0 / MAX_DOLLY, MAX_DOLLY) })
            }
            ViewMove::Home => None,
            ViewMove::Centre(_) | ViewMove::Follow(..) => before,
        }
    }
}

/// Returns the point of the world that a `place` from the controls stands for.
pub(super) fn point_of(view: &View, world: &World, place: DVec2) -> Vector {
    if world.depth().is_some() { view.point_at_3d(world, place).into() } else { place.into() }
}

/// Returns a tool's `command` as one for this world.
pub(super) fn in_world(view: &View, world: &World, command: Command) -> Command {
    match command {
        _ if world.depth().is_none() => command,
        Command::Spawn(flock, Spawn::Disc([x, y, radius]), count) => {
            let middle = view.point_at_3d(world, [x, y]);
            let radius = middle.distance(view.point_at_3d(world, [x + radius, y]));
            Command::Spawn(flock, Spawn::Ball([middle.x, middle.y, middle.z, radius]), count)
        }
        Command::RemoveNearest(flock, pixel) => Command::RemoveNearest3d(flock, view.point_at_3d(world, pixel).into()),
        _ => command,
    }
}
