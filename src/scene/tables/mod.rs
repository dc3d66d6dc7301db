//! The tables of a scene, a file each.

pub(super) mod ants;
pub(super) mod carriers;
pub(super) mod colonies;
pub(super) mod depots;
pub(super) mod emitters;
pub(super) mod flock;
pub(super) mod forces;
pub(super) mod look;
pub(super) mod mask;
pub(super) mod mites;
pub(super) mod relations;
pub(super) mod scent;
pub(super) mod terrain;
