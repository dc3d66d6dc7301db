//! A 3D camera at one moment, in floats. [`Perspective`](super::Perspective) is the same in fixed point.

use glam::{DVec2, DVec3};

use crate::math::unit_at_degrees;

/// The steepest that [`Eye::orbited`] looks up or down, in degrees.
const MAX_TILT: f64 = 89.0;

/// Where a 3D camera stands, and what it sees.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Eye {
    /// In points.
    pub position: DVec3,
    /// The point in the middle of the frame.
    pub subject: DVec3,
    /// How far the picture is turned, in degrees clockwise.
    pub angle: f64,
    /// The pixels that one point spans at a depth of one point.
    pub focal_length: f64,
    /// The size of the whole frame, in pixels.
    pub frame: DVec2,
}

impl Eye {
    /// Returns the unit vectors that point right in the frame, down in it, and ahead.
    pub(crate) fn axes(&self) -> [DVec3; 3] {
        let ahead = (self.subject - self.position).normalize_or(DVec3::Z);
        let right = DVec3::Y.cross(ahead).normalize_or(DVec3::X);
        let down = ahead.cross(right);
        let turn = unit_at_degrees(self.angle);
        [right * turn.x - down * turn.y, down * turn.x + right * turn.y, ahead]
    }

    /// Returns how far a point of the world is to the right of the camera, below it, and ahead of it.
    pub(crate) fn in_view(&self, point: DVec3) -> DVec3 {
        self.axes().map(|axis| axis.dot(point - self.position)).into()
    }

    /// Returns the distance to the subject.
    pub(crate) fn distance(&self) -> f64 {
        self.position.distance(self.subject)
    }

    /// Returns this camera carried round its subject: by `turn` degrees clockwise from above, and by `tilt` degrees
    /// upward. Its distance is multiplied by `distance`.
    pub(crate) fn orbited(self, turn: f64, tilt: f64, distance: f64) -> Self {
        let mut offset = self.position - self.subject;
        if offset.x == 0.0 && offset.z == 0.0 {
            // From straight above or below, the frame turns only if the camera is a hair to one side.
            offset.z = -1e-6 * offset.y.abs();
        }
        let turn = unit_at_degrees(turn);
        let mut offset =
            DVec3::new(offset.x * turn.x + offset.z * turn.y, offset.y, offset.z * turn.x - offset.x * turn.y);
        if tilt != 0.0 {
            let level = offset.with_y(0.0);
            let elevation = libm::atan2(-offset.y, level.length()).to_degrees();
            let raised = unit_at_degrees((elevation + tilt).clamp(-MAX_TILT, MAX_TILT));
            offset = (level.normalize_or(DVec3::NEG_Z) * raised.x - DVec3::Y * raised.y) * offset.length();
        }
        Self { position: self.subject + offset * distance, ..self }
    }

    /// Converts a point of the world to pixels of the frame. One that is not ahead of the camera gives NaN.
    pub(crate) fn pixel(&self, point: DVec3) -> DVec2 {
        let seen = self.in_view(point);
        if seen.z > 0.0 { self.frame / 2.0 + seen.truncate() * self.focal_length / seen.z } else { DVec2::NAN }
    }

    /// Returns the point under `pixel` that is as deep as the subject.
    pub(crate) fn point(&self, pixel: DVec2) -> DVec3 {
        let [right, down, _] = self.axes();
        let offset = (pixel - self.frame / 2.0) * self.distance() / self.focal_length;
        self.subject + right * offset.x + down * offset.y
    }
}
