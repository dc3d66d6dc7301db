//! Warnings about a scene that is valid, but may not do what its author meant. Each file adds methods to `Resolved`.

#[cfg(feature = "export")]
mod corrections;
mod dropped;
mod idle;
mod looping;
mod needs;
