//! Devices, kernels, dispatch, scan and readback. Nothing here knows a system.

mod backend;
mod batch;
mod device;
#[cfg(not(target_family = "wasm"))]
mod fatal;
mod kernel;
mod memory;
mod pass_counter;
mod readback;
mod scan;
mod shader;
mod shared;
mod stream;
mod texture;
mod timer;
mod trusted;
mod tuner;
mod uniform;
mod wait;

pub(crate) use backend::{Backend, OnDevice};
pub(crate) use batch::{Baked, Batch, GROUP_SIZE, Work};
pub use device::Device;
pub(crate) use device::Gpu;
#[cfg(feature = "window")]
pub(crate) use fatal::catch as catch_fatal;
pub(crate) use kernel::{Bound, HIDDEN, Kernel};
pub(crate) use memory::{check_memory, host_memory};
pub(crate) use readback::Readback;
pub(crate) use scan::Scan;
pub(crate) use shader::{Flag, Shader, flags, shader, text_of};
pub(crate) use shared::{Constant, Literal, Shared, shared};
pub(crate) use stream::Stream;
pub use tuner::Kernels;
pub(crate) use tuner::{Tuner, Variant};
pub(crate) use uniform::{Field, Layout, Member, Uniform, uniform};
pub(crate) use wait::{Later, block_on, is_blocking, ready};

#[cfg(test)]
pub(crate) use {batch::SLOT, kernel::used_variables, pass_counter::COUNT_PASS, scan::SHADERS, shader::FILES};
