//! Handing agents from a GPU to other shaders, without reading the flock back.

use glam::IVec2;

use super::SHARED;
use super::gpu::GpuFlock;
use super::units::Units;
use crate::error::Result;
use crate::gpu::{Shader, Stream, shader, uniform};

pub(super) const SHARE: Shader = shader!("share", ShareParams, ["flock/share"], uses: [SHARED]);

uniform! {
    struct ShareParams {
        /// The corner of the flock's bounds in the world, in units of position.
        origin: IVec2,
        /// Points in one unit of position.
        points_per_unit: f32,
        /// Points a second in one unit of velocity.
        speed_per_unit: f32,
    }
}

impl GpuFlock {
    /// Writes each id's position and velocity into `buffer` as four `f32`, and submits the work.
    pub(crate) fn share(&self, stream: &mut Stream, units: &Units, buffer: &wgpu::Buffer) -> Result<()> {
        let params = ShareParams {
            origin: units.origin,
            points_per_unit: units.per_point.recip() as f32,
            speed_per_unit: units.per_speed.recip() as f32,
        };
        self.run_on_pages(stream, &SHARE, &[], &params, &[("agents", buffer)])?;
        stream.submit()
    }
}
