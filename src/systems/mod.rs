//! One folder a system: its state, its step on each device, and what it draws. Systems never call each other.

#[cfg(feature = "colonies")]
pub(crate) mod ants;
#[cfg(feature = "colonies")]
pub(crate) mod colonies;
#[cfg(feature = "colonies")]
pub(crate) mod depots;
pub(crate) mod flock;
// Without the feature nothing calls into it, so none of it is linked.
#[cfg_attr(not(feature = "3d"), allow(dead_code, unused_imports))]
pub(crate) mod flock3d;
#[cfg(feature = "colonies")]
pub(crate) mod mites;
pub(crate) mod routes;
pub(crate) mod scent;
pub(crate) mod terrain;
