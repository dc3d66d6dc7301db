//! What a world's arrays are on: the host, or a GPU with a stream of commands to it.

use super::device::{Device, Gpu};
use super::stream::Stream;
use crate::error::Result;

/// One world's connection to its device. All of its systems share it.
pub(crate) struct Backend {
    /// The stream of commands to the GPU, or `None` on the CPU device.
    stream: Option<Stream>,
}

/// State that has one form on the CPU device and another on a GPU. It is always on the device of its world's
/// [`Backend`].
#[derive(Clone, Copy)]
pub(crate) enum OnDevice<C, G> {
    Cpu(C),
    Gpu(G),
}

impl Backend {
    pub(crate) fn new(device: &Device) -> Result<Self> {
        let stream = match device.gpu() {
            Some(gpu) => Some(gpu.guard(|| Stream::new(gpu))?),
            None => None,
        };
        Ok(Self { stream })
    }

    /// Returns the GPU, or `None` on the CPU device.
    pub(crate) fn gpu(&self) -> Option<&std::sync::Arc<Gpu>> {
        self.stream.as_ref().map(|stream| &stream.gpu)
    }

    pub(crate) fn is_gpu(&self) -> bool {
        self.stream.is_some()
    }

    /// Returns the stream of commands, or `None` on the CPU device.
    pub(crate) fn stream(&mut self) -> Option<&mut Stream> {
        self.stream.as_mut()
    }

    /// Returns the stream of commands. It panics on the CPU device, so the caller's own state must be on a GPU.
    pub(crate) fn gpu_stream(&mut self) -> &mut Stream {
        self.stream.as_mut().expect("state that is on a GPU has a stream")
    }

    /// Submits all pending commands. It waits only while too many submissions are in flight.
    pub(crate) async fn flush(&mut self) -> Result<()> {
        match &mut self.stream {
            Some(stream) => stream.flush().await,
            None => Ok(()),
        }
    }
}

impl<C, G> OnDevice<C, G> {
    /// Returns the state on the CPU device. It panics if the state is on a GPU.
    pub(crate) fn cpu(&self) -> &C {
        match self {
            Self::Cpu(state) => state,
            Self::Gpu(_) => unreachable!("the state is on a GPU"),
        }
    }

    /// Returns the state on the CPU device, mutably. It panics if the state is on a GPU.
    pub(crate) fn cpu_mut(&mut self) -> &mut C {
        match self {
            Self::Cpu(state) => state,
            Self::Gpu(_) => unreachable!("the state is on a GPU"),
        }
    }

    /// Returns the state on a GPU, mutably. It panics if the state is on the CPU.
    pub(crate) fn gpu_mut(&mut self) -> &mut G {
        match self {
            Self::Gpu(state) => state,
            Self::Cpu(_) => unreachable!("the state is on the CPU"),
        }
    }

    /// Returns the state on a GPU. It panics if the state is on the CPU.
    pub(crate) fn gpu(&self) -> &G {
        match self {
            Self::Gpu(state) => state,
            Self::Cpu(_) => unreachable!("the state is on the CPU"),
        }
    }
}
