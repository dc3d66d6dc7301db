//! Handing agents from a GPU to other shaders, without reading the flock back.

use glam::IVec2;

use super::SHARED;
use super::gpu::GpuFlock;
use super::units::Units;
use crate::error::Result;
use crate::gpu::{Shader, Stream, shader, uniform};

pub(super) const SHARE: Shader = shader!("share", Sharing, ["flock/share"], uses: [SHARED]);

uniform! {
    struct Sharing {
        origin: IVec2,
        /// Points in a unit of position, and points a second in a unit of velocity.
        per_unit: f32,
        per_velocity: f32,
    }
}

impl GpuFlock {
    pub(crate) fn share(&self, stream: &mut Stream, units: &Units, buffer: &wgpu::Buffer) -> Result<()> {
        let [per_unit, per_velocity] = [units.per_point, units.per_speed].map(|scale| scale.recip() as f32);
        let params = Sharing { origin: units.origin, per_unit, per_velocity };
        self.run_on_pages(stream, &SHARE, &[], &params, &[("agents", buffer)])?;
        stream.submit()
    }
}
