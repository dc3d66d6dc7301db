//! `[camera]`: which part of the world is shown.

use super::kinds::Kind;
use super::world::WorldSettings;
use crate::error::Diagnostic;
use crate::scene::definition::Scene;
use crate::scene::resolve::limits::{Checked, Limits};
use crate::scene::resolve::resolved::Resolved;
use crate::scene::resolve::resolver::Resolver;
use crate::scene::schema::color::Color;
use crate::scene::schema::defaults::default;
use crate::scene::schema::parameter::Fallback::{Derived, Is};
use crate::scene::schema::parameter::{parameters, table};
use crate::scene::schema::setting::{ANY, FAR, Range, Refusal, Setting};
use crate::scene::schema::table::Table;
use crate::scene::schema::value::{Value, Vector};

/// The width over the height of the frame that the default position of a 3D camera allows for.
const USUAL_ASPECT: f64 = 16.0 / 9.0;

/// What a 3D camera looks at.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Subject {
    Point(Vector),
    /// The middle of the flock of this name.
    Flock(String),
}

impl Default for Subject {
    fn default() -> Self {
        Self::Point(Vector::default())
    }
}

impl Setting for Subject {
    type Argument = Value;

    fn accepts(_: &Range) -> String {
        "[x, y, z], or the name of a flock".into()
    }

    fn read(value: &Value, range: &Range) -> Result<Self, Refusal> {
        match value.as_str() {
            Some(name) => Ok(Self::Flock(name.into())),
            None => Vector::read(value, range).map(Self::Point),
        }
    }

    fn write(&self) -> Value {
        match self {
            Self::Point(point) => point.write(),
            Self::Flock(name) => name.write(),
        }
    }
}

table! {
    /// Which part of the world the picture shows. Nothing here moves an agent.
    Camera
}

impl Camera {
    /// Creates a camera that shows the whole world.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Scene {
    /// Replaces the camera.
    #[must_use]
    pub fn camera(self, camera: Camera) -> Self {
        self.with_table(Kind::Camera.table(), camera.values)
    }
}

parameters! {
    CameraSettings for Camera, |camera| &mut camera.values => {
        /// The point in the middle of the frame; in 3D, where the camera stands.
        live position(impl Into<Vector>): Vector as Place = Derived("the middle of the world; in 3D, far enough in front to see it all"), "points", -FAR..=FAR;
        /// The point in the middle of the frame, or the name of a flock to keep there.
        live look_at(impl Into<Value>): Subject where Only3d = Derived("the middle of the world"), "points", -FAR..=FAR;
        /// How far `position` is carried round the upright line through `look_at`, clockwise from above.
        live orbit(f64): f64 where Only3d = Is("0"), "degrees", -1e6..=1e6;
        /// The angle that the frame's shorter side spans, at a `zoom` of 1.
        live field_of_view(f64): f64 where Only3d = Is("40"), "degrees", 0.1..=170.0;
        /// The distance that is sharp; 0 is that of `look_at`.
        live focus(f64): f64 where Only3d = Is("0"), "points", 0.0..=FAR;
        /// The width of the lens. Raising it blurs what is nearer or further than `focus`.
        live aperture(f64): f64 where Only3d = Is("0"), "points", 0.0..=FAR;
        /// The distance at which a mark has gone half of the way to `fog_color`; 0 is clear air.
        live fog(f64): f64 where Only3d = Is("0"), "points", 0.0..=FAR;
        /// The colour of marks that are lost in the fog. If it is transparent, they fade away.
        live fog_color(impl Into<String>): Color where Only3d = Is("\"transparent\""), "", ANY;
        /// The magnification. In 2D the world fits the frame at 1, and it stops where that would span a million pixels.
        live zoom(f64): f64 = Is("1"), "", 0.01..=1000.0;
        /// How far the picture is turned about the middle of the frame, clockwise. Terrain and colonies cannot turn.
        live angle(f64): f64 = Is("0"), "degrees", -1e6..=1e6;
        /// The name of a tank that the position goes after.
        live follow(impl Into<String>): String where Only2d = Is("\"\""), "", ANY;
        /// How far behind that tank it is, or in 3D behind the flock that it looks at.
        live lag(f64): f64 = Is("0.6"), "seconds", 0.0..=1000.0;
    }
}

/// Reads `[camera]`, and fills in its defaults.
pub(crate) fn resolve(resolver: &Resolver, world: &WorldSettings) -> Result<CameraSettings, Diagnostic> {
    resolver.single(Kind::Camera, |camera: &mut CameraSettings, given| {
        let middle = world.size.halved();
        let half_height = middle.y().max(middle.x() / USUAL_ASPECT);
        let distance = half_height / libm::tan(camera.field_of_view.to_radians() / 2.0);
        default!(camera.position, given, Vector { z: middle.z.map(|_| -distance.ceil().min(FAR)), ..middle });
        default!(camera.look_at, given, Subject::Point(middle));
    })
}

impl Limits for CameraSettings {
    fn check_live(&self, scene: &Resolved, table: &Table) -> Checked {
        scene.check_reference(table, "follow", Kind::Tank, &self.follow)?;
        self.check_can_step(scene, table)
    }

    fn check_can_step(&self, scene: &Resolved, table: &Table) -> Checked {
        scene.check_vector(table, "position", self.position)?;
        match &self.look_at {
            Subject::Point(point) => scene.check_vector(table, "look_at", *point)?,
            Subject::Flock(name) => {
                scene.check_exists(Kind::Flock, name).map_err(|error| error.about(table.path("look_at")))?
            }
        }
        if self.angle != 0.0 && (scene.terrain.is_some() || !scene.colonies.is_empty()) {
            let what = format_args!("is {}, but terrain and colonies are always drawn upright", self.angle);
            return Err(table.mistake("angle", what));
        }
        Ok(())
    }
}

impl Resolved {
    /// Whether a 2D camera is turned, or follows a curve that may turn it.
    pub(crate) fn camera_turns(&self) -> bool {
        let can_turn = self.terrain.is_none() && self.colonies.is_empty() && !self.world.is_3d();
        can_turn && (self.camera.angle != 0.0 || self.tracks.contains_key("camera.angle"))
    }
}
