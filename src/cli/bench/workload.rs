//! The flock that the benchmark times, and that its baselines copy.

use std::f64::consts::PI;

use throng::{Flock, Scene};

/// The perception radius, in points.
pub const RADIUS: f32 = 16.0;
pub const MAX_SPEED: f32 = 220.0;
pub const MAX_FORCE: f32 = 800.0;
/// The mean number of neighbours at an even spread.
const NEIGHBOURS: f64 = 20.0;

/// Returns the side, in cells of one `RADIUS`, of the square torus that gives each agent `NEIGHBOURS`.
pub fn cells_across(agents: u32) -> u32 {
    let side = (f64::from(agents) * PI / NEIGHBOURS).sqrt().round() as u32;
    side.max(3)
}

/// Returns the same of a cube.
pub fn cells_across_3d(agents: u32) -> u32 {
    let side = (f64::from(agents) * 4.0 / 3.0 * PI / NEIGHBOURS).cbrt().round() as u32;
    side.max(3)
}

fn boids(agents: u32) -> Flock {
    let flock = Flock::new(agents).separation(1.5).alignment(1.5).cohesion(0.8).view_angle(360.0);
    flock.perception_radius(RADIUS.into()).max_speed(MAX_SPEED.into()).max_force(MAX_FORCE.into())
}

/// Returns a scene with one flock, named `a`, that has Reynolds's three rules and whatever `change` adds.
pub fn workload(agents: u32, change: impl FnOnce(Flock) -> Flock) -> Scene {
    Scene::new([cells_across(agents) as f32 * RADIUS; 2]).flock("a", change(boids(agents)))
}

/// Returns the same in three dimensions.
pub fn workload_3d(agents: u32, change: impl FnOnce(Flock) -> Flock) -> Scene {
    Scene::new([cells_across_3d(agents) as f32 * RADIUS; 3]).flock("a", change(boids(agents)))
}
