//! The camera of a 3D world, as a view has it at one moment.

use glam::{DVec2, DVec3};

use super::picture::{View, shortest_turn};
use crate::error::{Error, Result};
use crate::raster::{Eye, Lens, Projection};
use crate::scene::{CameraSettings, Fit, LayerSettings, Subject, Vector};
use crate::systems::flock3d::Centroid;
use crate::world::World;

/// A camera that points less than this along z sees its backdrop as if it pointed so much.
const LEAST_TOWARD_BACKDROP: f64 = 0.2;

/// What a view does with a 3D scene's camera.
#[derive(Clone, Copy, Default)]
pub(super) struct Camera3d {
    /// The point and the zoom that [`View::look_at`] has set, if any.
    pub target: Option<(DVec3, f64)>,
    /// The arguments of [`View::orbit`], if it has been called.
    pub orbit: Option<[f64; 3]>,
    /// The middle of the flock that the camera looks at, as it was when last drawn.
    pub followed: Option<Centroid>,
}

/// The part of a 3D camera that moves smoothly through a tick.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub(super) struct Pose {
    position: DVec3,
    /// The point that it looks at, or the world's middle if that is a flock.
    subject: DVec3,
    orbit: f64,
    angle: f64,
    zoom: f64,
    field_of_view: f64,
}

impl Pose {
    pub(super) fn of(camera: &CameraSettings, world: &World) -> Self {
        let subject = match camera.look_at {
            Subject::Point(point) => point,
            Subject::Flock(_) => world.scene.world.size.halved(),
        };
        let CameraSettings { orbit, angle, zoom, field_of_view, .. } = *camera;
        Self { position: camera.position.to_dvec3(), subject: subject.to_dvec3(), orbit, angle, zoom, field_of_view }
    }

    /// Whether a camera could have this pose.
    pub(super) fn is_valid(&self) -> bool {
        let is_bounded = bytemuck::cast::<Self, [f64; 10]>(*self).iter().all(|number| number.abs() <= 1e12);
        is_bounded && self.zoom >= 0.01 && (0.1..=170.0).contains(&self.field_of_view)
    }

    pub(super) fn give_to(self, camera: &mut CameraSettings) {
        let Self { orbit, angle, zoom, field_of_view, .. } = self;
        let (position, look_at) = (self.position.into(), Subject::Point(self.subject.into()));
        *camera = CameraSettings { position, look_at, orbit, angle, zoom, field_of_view, ..camera.clone() };
    }

    /// Returns this pose, moved a `share` of the way to `other`.
    fn toward(self, other: Self, share: f64) -> Self {
        Self {
            position: self.position + (other.position - self.position) * share,
            subject: self.subject + (other.subject - self.subject) * share,
            orbit: self.orbit + shortest_turn(self.orbit, other.orbit) * share,
            angle: self.angle + shortest_turn(self.angle, other.angle) * share,
            zoom: self.zoom + (other.zoom - self.zoom) * share,
            field_of_view: self.field_of_view + (other.field_of_view - self.field_of_view) * share,
        }
    }
}

impl View {
    /// Carries a 3D scene's camera round what it looks at: by `turn` degrees clockwise from above, and by `tilt` degrees
    /// upward. Its distance is multiplied by `distance`. [`follow_camera`](Self::follow_camera) undoes it.
    #[doc(alias = "dolly")]
    pub fn orbit(&mut self, turn: f64, tilt: f64, distance: f64) -> Result<()> {
        if self.painters_3d.is_none() {
            return Err(Error::input("only the camera of a 3D world can orbit"));
        }
        if !(turn.is_finite() && tilt.is_finite() && (1e-6..=1e6).contains(&distance)) {
            let what = format!(
                "the turn {turn} and the tilt {tilt} must be finite, and the distance {distance} from 1e-6 to 1e6"
            );
            return Err(Error::input(what));
        }
        self.camera_3d.orbit = Some([turn, tilt, distance]);
        Ok(())
    }

    /// Returns the point of a 3D world under a place in the frame, at the depth of what the camera looks at. In a 2D
    /// world it is [`point_at`](Self::point_at), with a z of 0.
    pub fn point_at_3d(&self, world: &World, pixel: impl Into<Vector>) -> DVec3 {
        if !world.scene.world.is_3d() {
            return self.point_at(world, pixel).extend(0.0);
        }
        self.eye_at(world, 1.0).point(pixel.into().xy)
    }

    /// Returns where the camera of a 3D world stands, after any orbit.
    pub fn camera_position(&self, world: &World) -> DVec3 {
        self.eye_at(world, 1.0).position
    }

    /// Finds the middle of the flock that the camera looks at, if it looks at one.
    #[cfg(feature = "3d")]
    pub(super) async fn follow_flock(&mut self, world: &mut World) -> Result<()> {
        self.camera_3d.followed = match &world.scene.camera.look_at {
            Subject::Flock(name) => {
                world
                    .systems
                    .flocks3d
                    .centroid(&mut world.backend, world.scene.index(crate::scene::Kind::Flock, name)?)
                    .await?
            }
            Subject::Point(_) => None,
        };
        Ok(())
    }

    /// Returns the camera as it was `until` of the way through the last tick, from 0 to 1.
    pub(super) fn eye_at(&self, world: &World, until: f64) -> Eye {
        let camera = &world.scene.camera;
        let pose = Pose::of(camera, world).toward(Pose::of(&world.camera_before, world), 1.0 - until);
        let seconds_behind = camera.lag + (1.0 - until) / f64::from(world.tick_rate());
        let followed = self.camera_3d.followed.map(|flock| flock.position - flock.velocity * seconds_behind);
        let (subject, zoom) = self.camera_3d.target.unwrap_or((followed.unwrap_or(pose.subject), pose.zoom));
        let frame = self.projection.frame.as_dvec2();
        let spanned = match self.projection.fit {
            Fit::Cover => world.picture_shape().y * (frame / world.picture_shape()).max_element(),
            _ => frame.min_element(),
        };
        let focal_length = zoom * spanned / 2.0 / libm::tan(pose.field_of_view.to_radians() / 2.0);
        let [turn, tilt, distance] = self.camera_3d.orbit.unwrap_or([0.0, 0.0, 1.0]);
        Eye { position: pose.position, subject, angle: pose.angle, focal_length, frame }.orbited(
            pose.orbit + turn,
            tilt,
            distance,
        )
    }
}

/// Returns the projection of a `layer` of a 3D world of this `size`. `plain` fits the world's front to the frame.
pub(super) fn projection_of_layer(layer: &LayerSettings, plain: &Projection, eye: &Eye, size: DVec3) -> Projection {
    if !layer.backdrop {
        // A gradient spans the frame, and a picture fills it and keeps its proportions.
        return plain.with_fit(if layer.mask.is_empty() { Fit::Stretch } else { Fit::Cover });
    }
    // The far wall is drawn flat, with the place and the scale that it has in the middle of the frame.
    let [.., ahead] = eye.axes();
    let distance = (size.z - eye.position.z).abs().max(size.z / 100.0) / ahead.z.max(LEAST_TOWARD_BACKDROP);
    let position: DVec2 = (eye.position + ahead * distance).truncate();
    let fitted = plain.with_fit(Fit::Contain);
    let zoom = eye.focal_length / distance / fitted.pixels_per_point();
    fitted.through(Lens { position, zoom, angle: (eye.angle != 0.0).then_some(eye.angle) })
}
