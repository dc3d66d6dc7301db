//! Which of a flock's agents a command or a query is about. Twin of `shaders/flock3d/select.wgsl`.

use glam::{DVec3, IVec3, UVec3};

use super::body::Body;
use super::units::Units;
use crate::gpu::uniform;

uniform! {
    /// The living agents in a box, or the free ids.
    struct Selection {
        /// The least corner of the box, in units of position.
        low: IVec3,
        /// 1 to select the bodies of the free ids, in place of a box.
        is_free: u32,
        size: UVec3,
        /// The most bodies that are wanted. Those with the lowest ids are taken.
        most: u32,
        /// The size of the arena if the box may cross the seam of a torus, and otherwise zero.
        period: IVec3,
        ..pad 1
    }
}

impl Selection {
    /// Selects up to `most` of the free ids.
    pub(super) fn free(most: u32) -> Self {
        Self { is_free: 1, most, ..Self::default() }
    }

    /// Selects every living agent.
    pub(super) fn living() -> Self {
        Self { size: UVec3::MAX, most: u32::MAX, ..Self::default() }
    }

    /// Selects the agents from `corner` up to `corner + size`, in points.
    pub(super) fn within(units: &Units, corner: DVec3, size: DVec3) -> Self {
        let arena = units.space.size.as_dvec3();
        let [low, high] =
            [corner, corner + size].map(|point| units.exact_position(point).ceil().max(DVec3::ZERO).min(arena));
        Self { low: low.as_ivec3(), size: (high - low).as_uvec3(), ..Self::living() }
    }

    /// Selects at least the agents that are within `radius` points of `point`, by the shortest way round a torus.
    pub(super) fn around(units: &Units, point: DVec3, radius: f64) -> Self {
        // Two units more allow for rounding.
        let radius = radius + 2.0 / units.per_point;
        if !units.wraps() {
            return Self::within(units, point - radius, DVec3::splat(2.0 * radius));
        }
        let size = DVec3::splat(2.0 * radius * units.per_point).as_uvec3();
        Self { low: units.position(point - radius), size, period: units.space.size, ..Self::living() }
    }

    pub(super) fn contains(&self, body: &Body) -> bool {
        let offset = body.position - self.low;
        let wrapped = offset + (self.period & (offset >> 31u32));
        let is_in_box = wrapped.as_uvec3().cmplt(self.size).all();
        if body.is_dead() { self.is_free != 0 } else { is_in_box }
    }
}
