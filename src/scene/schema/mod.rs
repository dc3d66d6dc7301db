//! How a parameter is declared, the types that it can have, and the dotted paths that address it.

pub(super) mod address;
pub(super) mod color;
pub(super) mod defaults;
pub(super) mod parameter;
pub(super) mod ramp;
pub(super) mod setting;
pub(super) mod shape;
pub(super) mod sites;
pub(super) mod spawn;
pub(super) mod table;
pub(super) mod value;
