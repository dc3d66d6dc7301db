//! A world's agents as particles, and how the camera sees each of them move.

use glam::{DVec2, DVec3, UVec2, Vec2};

use super::picture::View;
use crate::appearance::particle::{Cloud, Particle};
use crate::error::Result;
use crate::raster::Eye;
use crate::scene::Edges;
use crate::systems::flock3d::Drawing;
use crate::world::World;

/// The depth of a pixel that no agent covers, as Blender has it.
const EMPTY_DEPTH: f32 = 1e10;
/// How far outside a disc a pixel's middle can be while the disc still touches that pixel.
const HALF_DIAGONAL: f64 = std::f64::consts::FRAC_1_SQRT_2;
/// The largest radius that an agent covers, in pixels. It bounds the cost of those that brush the lens.
const MAX_RADIUS: f64 = 512.0;

/// The nearest agent in one pixel.
#[derive(Clone, Copy)]
pub(crate) struct Surface {
    /// How fast it crosses the frame, in pixels a tick, to the right and down.
    pub motion: Vec2,
    /// How far ahead of the camera it is, in points. It is 0 in a 2D world.
    pub depth: f32,
}

/// Where one moment's camera puts a point.
struct Seen {
    pixel: DVec2,
    depth: f64,
    pixels_per_point: f64,
}

impl Surface {
    /// What a pixel has that no agent covers.
    const NONE: Self = Self { motion: Vec2::ZERO, depth: EMPTY_DEPTH };

    /// Puts this surface in each pixel of a `frame` that a disc touches, unless the pixel has a nearer one.
    fn cover(self, surfaces: &mut [Self], frame: UVec2, middle: DVec2, radius: f64) {
        let reach = radius + HALF_DIAGONAL;
        let first = (middle - reach).as_uvec2();
        let end = (middle + reach + 1.0).as_uvec2().min(frame);
        for y in first.y..end.y {
            for x in first.x..end.x {
                let nearest = &mut surfaces[(y * frame.x + x) as usize];
                let is_touched = middle.distance_squared(UVec2::new(x, y).as_dvec2() + 0.5) <= reach * reach;
                if is_touched && self.depth <= nearest.depth {
                    *nearest = self;
                }
            }
        }
    }
}

/// Returns where a particle is drawn: at its position, and across each seam of a 2D torus that it overlaps.
fn places_of(particle: &Particle, world: &World) -> impl Iterator<Item = DVec3> {
    let position = particle.position.as_dvec3();
    let radius = f64::from(particle.size) / 2.0;
    let wraps = world.scene.world.edges == Edges::Wrap && !world.scene.world.is_3d();
    let [across, down] = [0, 1].map(|axis| {
        let side = world.size()[axis];
        let overlaps = wraps && (position[axis] < radius || position[axis] > side - radius);
        overlaps.then_some(if position[axis] < radius { side } else { -side })
    });
    let shifts = |seam: Option<f64>| std::iter::once(0.0).chain(seam);
    shifts(across).flat_map(move |x| shifts(down).map(move |y| position + DVec3::new(x, y, 0.0)))
}

impl World {
    /// Returns the names of the clouds that [`View::clouds`] gives.
    pub(crate) fn cloud_names(&self) -> Vec<String> {
        let names = self.flock_names().into_iter();
        #[cfg(feature = "colonies")]
        let names = names.chain(self.colony_cloud_names());
        names.collect()
    }
}

impl View {
    /// Returns the camera as it was `until` of the way through the last tick, if the world is 3D.
    pub(crate) async fn eye(&mut self, world: &mut World, until: f64) -> Result<Option<Eye>> {
        if !world.scene.world.is_3d() {
            return Ok(None);
        }
        self.follow_flock(world).await?;
        Ok(Some(self.eye_at(world, until)))
    }

    /// Returns every flock and then every colony, as they were `until` of the way through the last tick.
    pub(crate) async fn clouds(&mut self, world: &mut World, until: f64) -> Result<Vec<Cloud>> {
        let eye = self.eye(world, until).await?;
        let revision = world.revision;
        let mut clouds = Vec::new();
        for (flock, name) in world.flock_names().into_iter().enumerate() {
            let handed_over = self.handed_over(world, &world.scene.flocks[flock], until);
            let (systems, mut context) = world.split();
            let particles = match &eye {
                Some(eye) => {
                    let (scene, clock) = (context.scene, context.clock);
                    let drawing = Drawing { scene, flock, revision, eye, first_row: 0, clock, until, handed_over };
                    systems.flocks3d.particles(context.backend, &drawing).await?
                }
                None => systems.flocks.particles(&mut context, flock, &self.projection, until, handed_over).await?,
            };
            clouds.push(Cloud { name, particles });
        }
        #[cfg(feature = "colonies")]
        clouds.extend(world.colony_clouds(until).await?);
        Ok(clouds)
    }

    /// Returns a function that says where the camera, `until` of the way through the last tick, puts a point.
    fn camera_at(&self, world: &World, until: f64) -> Box<dyn Fn(DVec3) -> Seen> {
        if !world.scene.world.is_3d() {
            let projection = self.projection_at(world, until);
            let to_pixels = projection.to_pixels();
            let pixels_per_point = projection.pixels_per_point();
            return Box::new(move |point| Seen {
                pixel: to_pixels.transform_point2(point.truncate()),
                depth: 0.0,
                pixels_per_point,
            });
        }
        let eye = self.eye_at(world, until);
        let axes = eye.axes();
        Box::new(move |point| {
            let in_view = DVec3::from(axes.map(|axis| axis.dot(point - eye.position)));
            // What is not ahead of the camera is nowhere in the frame.
            let pixels_per_point = if in_view.z > 0.0 { eye.focal_length / in_view.z } else { f64::NAN };
            Seen { pixel: eye.frame / 2.0 + in_view.truncate() * pixels_per_point, depth: in_view.z, pixels_per_point }
        })
    }

    /// Returns the nearest agent in each pixel, `until` of the way through the last tick. Each agent counts as an opaque
    /// disc of its size. Of several that are equally near, the last to be drawn is taken.
    pub(crate) async fn surfaces(&mut self, world: &mut World, until: f64) -> Result<Vec<Surface>> {
        let clouds = self.clouds(world, until).await?;
        let [before, now, after] = [0.0, until, 1.0].map(|until| self.camera_at(world, until));
        let frame = self.projection.frame;
        let mut surfaces = vec![Surface::NONE; frame.element_product() as usize];
        let shows = |particle: &&Particle| particle.size > 0.0 && particle.color.w > 0.0;
        for particle in clouds.iter().flat_map(|cloud| &cloud.particles).filter(shows) {
            let step = particle.step.as_dvec3();
            for position in places_of(particle, world) {
                let Seen { pixel: middle, depth, pixels_per_point } = now(position);
                let motion = after(position + step * (1.0 - until)).pixel - before(position - step * until).pixel;
                if middle.is_finite() && motion.is_finite() {
                    let radius = (f64::from(particle.size) / 2.0 * pixels_per_point).min(MAX_RADIUS);
                    Surface { motion: motion.as_vec2(), depth: depth as f32 }.cover(
                        &mut surfaces,
                        frame,
                        middle,
                        radius,
                    );
                }
            }
        }
        if !world.scene.world.is_3d() {
            // No mark is drawn outside the world.
            let to_points = self.projection_at(world, until).to_pixels().inverse();
            for (index, surface) in (0..).zip(&mut surfaces) {
                let point = to_points.transform_point2(UVec2::new(index % frame.x, index / frame.x).as_dvec2() + 0.5);
                if point.clamp(DVec2::ZERO, world.size()) != point {
                    *surface = Surface::NONE;
                }
            }
        }
        Ok(surfaces)
    }
}
