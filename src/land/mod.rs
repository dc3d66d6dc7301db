//! The arrays that systems share: terrain cells, currents, route fields and scent. One system writes each,
//! and any may read.

mod affine;
mod cells;
mod fields;
mod flow;
mod overlay;
mod scent;
mod stencil;

pub(crate) use affine::{Affine, Bilinear, Lookup, TEXEL_BITS};
pub(crate) use cells::{
    CURRENT_BITS, Cells, EMPTY, Land, LandBindings, SAND, WALL, WATER, currents_size, is_solid, material_of,
    pack_current, unpack_current,
};
pub(crate) use fields::{BLOCKED, DIAGONAL, FIELD_CONSTANTS, FieldLayout, STEP, UNREACHED};
pub(crate) use flow::{FieldNow, FlowReader, NoisePhase};
pub(crate) use overlay::Overlay;
pub(crate) use scent::{FULL_SCENT, Scent, ScentBindings};
pub(crate) use stencil::Stencil;

/// What the files of `shaders/land` take from Rust.
pub(crate) const SHARED: crate::gpu::Shared = crate::gpu::shared! {
    uses: [FIELD_CONSTANTS],
    constants: [EMPTY, WALL, SAND, WATER, CURRENT_BITS],
};

/// What `shaders/land/affine.wgsl` takes from Rust.
pub(crate) const AFFINE_SHARED: crate::gpu::Shared = crate::gpu::shared! {
    constants: [affine::AFFINE_LIMIT, TEXEL_BITS],
    structs: [Lookup],
};

/// What `shaders/land/flow.wgsl` takes from Rust.
pub(crate) const FLOW_SHARED: crate::gpu::Shared = crate::gpu::shared! {
    uses: [AFFINE_SHARED],
    constants: [flow::ALONG_NOISE, flow::ALONG_CONTOURS, flow::ALONG_COLOR, crate::scene::FLOW_BITS],
    structs: [FlowReader],
};
