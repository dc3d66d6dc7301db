//! Handing agents from a GPU to other shaders, or one of them to the host, without reading the flock back.

use glam::IVec2;

use super::body::Body;
use super::gpu::GpuFlock;
use super::units::Units;
use crate::error::Result;
use crate::gpu::{Shader, Stream, Work, shader, uniform};

pub(super) const SHARE: Shader = shader!("share", Sharing, ["flock/body", "flock/share"], flags: [FINDS]);

uniform! {
    struct Sharing {
        origin: IVec2,
        /// Points in a unit of position, and points a second in a unit of velocity.
        per_unit: f32,
        per_velocity: f32,
        id: u32,
    }
}

impl GpuFlock {
    fn share_with(&self, stream: &mut Stream, flags: &[&str], params: &Sharing, buffer: &wgpu::Buffer) -> Result<()> {
        let (gpu, kernel) = (stream.gpu.clone(), stream.gpu.kernel(&SHARE, flags)?);
        for (page, agents) in self.pages() {
            let pass = gpu.guard(|| Ok(kernel.bind(&[&page[..], &[("agents", buffer)]].concat())))?;
            stream.batch.dispatch(&pass, params, Work::light(agents));
        }
        stream.flush()
    }

    pub(crate) fn share(&self, stream: &mut Stream, units: &Units, buffer: &wgpu::Buffer) -> Result<()> {
        let [per_unit, per_velocity] = [units.per_point, units.per_speed].map(|scale| scale.recip() as f32);
        self.share_with(stream, &[], &Sharing { origin: units.origin, per_unit, per_velocity, id: 0 }, buffer)
    }

    /// `id` is under the capacity.
    pub(crate) fn find(&self, stream: &mut Stream, id: u32) -> Result<Option<Body>> {
        let found = stream.gpu.guard(|| Ok(stream.gpu.storage("one agent", 32)))?;
        self.share_with(stream, &["FINDS"], &Sharing { id, ..Sharing::default() }, &found)?;
        Ok(stream.read::<Body>(&found, 0..1)?.pop().filter(|body| !body.is_dead()))
    }
}
