//! A mask where its live `position`, `scale` and `angle` put it.

use glam::{DAffine2, DMat2, DVec2, UVec2};

use super::moving::Playback;
use super::resolved::{Resolved, ResolvedMask};
use crate::math::unit_at_degrees;
use crate::scene::schema::spawn::Spawn;
use crate::scene::tables::kinds::Kind;

/// A mask is never scaled further down than this, so that its pose can be undone.
const MIN_SCALE: f64 = 1e-6;

impl Resolved {
    /// Whether `name` is that of a moving mask whose picture holds next to nothing just now.
    pub(crate) fn is_blank(&self, name: &str) -> bool {
        self.mask(name).is_some_and(|mask| mask.image.is_blank())
    }

    /// Whether `area` is such a mask.
    pub(crate) fn is_blank_area(&self, area: &Spawn) -> bool {
        matches!(area, Spawn::Mask(name) if self.is_blank(name))
    }
}

/// What a mask covers depends on these alone: the id of its image, and its pose.
pub(crate) type MaskState = (u64, Option<DAffine2>);

impl ResolvedMask {
    /// Whether the mask's picture can change.
    pub(crate) fn is_moving(&self) -> bool {
        self.playback.is_some()
    }

    /// Returns the memory that the mask's picture and any footage take.
    pub(crate) fn bytes(&self) -> u64 {
        self.image.bytes() + self.playback.as_ref().map_or(0, Playback::bytes)
    }

    pub(crate) fn state(&self) -> MaskState {
        (self.image.id, self.pose())
    }

    /// Returns the map from the points of the mask's image to the world; `None` while they are the same.
    pub(crate) fn pose(&self) -> Option<DAffine2> {
        self.pose_at(self.settings.position, self.settings.scale, self.settings.angle)
    }

    fn pose_at(&self, position: DVec2, scale: f64, degrees: f64) -> Option<DAffine2> {
        if position == self.anchor && scale == 1.0 && degrees == 0.0 {
            return None;
        }
        let x_axis = unit_at_degrees(degrees) * scale.max(MIN_SCALE);
        let matrix = DMat2::from_cols(x_axis, x_axis.perp());
        let pivot_in_world = self.pivot + (position - self.anchor);
        Some(DAffine2::from_mat2_translation(matrix, pivot_in_world - matrix * self.pivot))
    }

    /// Returns the mask's pose at `tick`, which may lie inside the last one, as far as its curves give it.
    pub(crate) fn pose_on_curves(&self, scene: &Resolved, tick: f64) -> Option<DAffine2> {
        let table = Kind::Mask.named(&self.name);
        let on_curve = |key: &str| scene.on_curve(&table.path(key), tick);
        let position = on_curve("position").and_then(|point| point.numbers()).map(DVec2::from_array);
        let [scale, angle] = ["scale", "angle"].map(|key| on_curve(key).and_then(|number| number.as_f64()));
        let now = &self.settings;
        self.pose_at(position.unwrap_or(now.position), scale.unwrap_or(now.scale), angle.unwrap_or(now.angle))
    }

    /// Returns where a point of the mask's image is in the world.
    pub(crate) fn in_world(&self, point: DVec2) -> DVec2 {
        self.pose().map_or(point, |pose| pose.transform_point2(point))
    }

    /// Returns the point of the mask's image that lies at a point of the world.
    #[cfg(feature = "export")]
    pub(crate) fn in_image(&self, point: DVec2) -> DVec2 {
        self.pose().map_or(point, |pose| pose.inverse().transform_point2(point))
    }

    /// Returns, for each cell of a `grid` over the `world`, row by row, whether any of the mask in it is solid.
    pub(crate) fn cover(&self, world: DVec2, grid: UVec2) -> Vec<bool> {
        match self.pose() {
            Some(pose) => self.image.cover_in_pose(pose, world, grid),
            None => self.image.cover(world, grid),
        }
    }
}
