//! The arrays that systems share: terrain cells, currents and route fields. One system writes each, and any may read.

mod cells;
mod fields;
mod stencil;

pub(crate) use cells::{
    CURRENT_BITS, EMPTY, Land, LandBindings, SAND, WALL, WATER, currents_size, is_solid, material_of, pack_current,
    unpack_current,
};
pub(crate) use fields::{BLOCKED, DIAGONAL, FieldLayout, STEP, UNREACHED};
pub(crate) use stencil::Stencil;
