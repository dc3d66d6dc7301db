//! The arrays of a world, on whichever device holds them.

use crate::error::Result;
use crate::gpu::{Device, Stream};
use crate::scene::Resolved;
use crate::systems::flock::{Body, Census, CpuFlock, FlockState, GpuFlock};

pub(crate) enum Backend {
    Cpu(Vec<CpuFlock>),
    Gpu(Box<Stream>, Vec<GpuFlock>),
}

impl Backend {
    pub(super) fn new(device: &Device, scene: &Resolved, states: &[FlockState]) -> Result<Self> {
        let flocks = scene.flocks.iter().zip(states);
        let Some(gpu) = device.gpu() else {
            let build = flocks.map(|(flock, state)| {
                CpuFlock::new(&state.units, state.spawn(flock, scene.seed, 0..flock.settings.count))
            });
            return Ok(Self::Cpu(build.collect()));
        };
        let (mut stream, mut built) = gpu.guard(|| {
            let build = flocks
                .clone()
                .map(|(flock, state)| GpuFlock::new(gpu, &state.units, &state.rules(flock, scene.seed, 0)));
            Ok((Box::new(Stream::new(gpu)), build.collect::<Result<Vec<_>>>()?))
        })?;
        for (built, (flock, state)) in built.iter_mut().zip(flocks) {
            built.write(&mut stream, |ids| state.spawn(flock, scene.seed, ids))?;
        }
        Ok(Self::Gpu(stream, built))
    }

    /// Hands every agent of a flock to `take`, some at a time and in no particular order.
    pub(super) fn read(&mut self, flock: usize, mut take: impl FnMut(&[Body])) -> Result<()> {
        match self {
            Self::Cpu(flocks) => take(flocks[flock].bodies()),
            Self::Gpu(stream, flocks) => flocks[flock].read(stream, take)?,
        }
        Ok(())
    }

    pub(super) fn write(&mut self, flock: usize, bodies: Vec<Body>) -> Result<()> {
        match self {
            Self::Cpu(flocks) => flocks[flock].set_bodies(bodies),
            Self::Gpu(stream, flocks) => {
                flocks[flock].write(stream, |slots| bodies[slots.start as usize..slots.end as usize].to_vec())?
            }
        }
        Ok(())
    }

    pub(super) fn census(&mut self) -> Result<Census> {
        match self {
            Self::Cpu(flocks) => Ok(flocks.iter().map(CpuFlock::census).sum()),
            Self::Gpu(stream, flocks) => flocks.iter().map(|flock| flock.census(stream)).sum(),
        }
    }

    pub(super) fn stream(&mut self) -> Option<&mut Stream> {
        match self {
            Self::Cpu(_) => None,
            Self::Gpu(stream, _) => Some(stream),
        }
    }
}
