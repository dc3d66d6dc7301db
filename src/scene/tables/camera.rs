//! `[camera]`: which part of the world is shown.

use glam::DVec2;

use super::kinds::Kind;
use super::world::WorldSettings;
use crate::error::Diagnostic;
use crate::scene::definition::Scene;
use crate::scene::resolve::limits::{Checked, Limits};
use crate::scene::resolve::resolved::Resolved;
use crate::scene::resolve::resolver::Resolver;
use crate::scene::schema::defaults::default;
use crate::scene::schema::parameter::Fallback::{Derived, Is};
use crate::scene::schema::parameter::{parameters, table};
use crate::scene::schema::setting::{ANY, FAR};
use crate::scene::schema::table::Table;
use crate::scene::schema::value::Vector;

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
        /// The point in the middle of the frame.
        live position(impl Into<Vector>): DVec2 as Place = Derived("the middle of the world"), "points", -FAR..=FAR;
        /// At 1 the world fits the frame. It stops where the world would span a million pixels.
        live zoom(f64): f64 = Is("1"), "", 0.01..=1000.0;
        /// How far the picture is turned about the middle of the frame, clockwise. Terrain and colonies cannot turn.
        live angle(f64): f64 = Is("0"), "degrees", -1e6..=1e6;
        /// The name of a tank that the position goes after.
        live follow(impl Into<String>): String = Is("\"\""), "", ANY;
        /// How far behind that tank it is.
        live lag(f64): f64 = Is("0.6"), "seconds", 0.0..=1000.0;
    }
}

/// Reads `[camera]`, and fills in its defaults.
pub(crate) fn resolve(resolver: &Resolver, world: &WorldSettings) -> Result<CameraSettings, Diagnostic> {
    resolver.single(Kind::Camera, |camera: &mut CameraSettings, given| {
        default!(camera.position, given, world.size / 2.0);
    })
}

impl Limits for CameraSettings {
    fn check_live(&self, scene: &Resolved, table: &Table) -> Checked {
        scene.check_reference(table, "follow", Kind::Tank, &self.follow)?;
        self.check_can_step(scene, table)
    }

    fn check_can_step(&self, scene: &Resolved, table: &Table) -> Checked {
        if self.angle != 0.0 && (scene.terrain.is_some() || !scene.colonies.is_empty()) {
            let what = format_args!("is {}, but terrain and colonies are always drawn upright", self.angle);
            return Err(table.mistake("angle", what));
        }
        Ok(())
    }
}

impl Resolved {
    /// Whether the camera is turned, or follows a curve that may turn it.
    pub(crate) fn camera_turns(&self) -> bool {
        let can_turn = self.terrain.is_none() && self.colonies.is_empty();
        can_turn && (self.camera.angle != 0.0 || self.tracks.contains_key("camera.angle"))
    }
}
