//! GPU swarms of a million agents and more, with the same bits on every device.
//!
//! A [`Scene`] describes a world; a [`World`] runs it on a [`Device`]; a [`View`] draws it; and `Export` writes the
//! frames to files. [`SpatialHash`] and [`RouteFields`] are the neighbour search and the route
//! solver alone, for your own data and kernels.
//!
//! ```
//! use throng::{Device, Flock, Scene, World};
//!
//! let scene = Scene::new([1920, 1080]).flock("starlings", Flock::new(5000).separation(1.5).alignment(1.5).cohesion(0.8));
//! let (mut anywhere, mut on_cpu) = (World::new(&scene)?, World::on(&scene, Device::cpu())?);
//! anywhere.step(60)?;
//! on_cpu.step(60)?;
//! assert_eq!(anywhere.digest()?, on_cpu.digest()?);
//! # Ok::<(), throng::Error>(())
//! ```

// A scene's tables are declared in every build, so that one with colonies is refused by name where they cannot run.
#![cfg_attr(not(feature = "colonies"), allow(dead_code, unused_imports))]

#[cfg(feature = "window")]
mod app;
#[cfg(feature = "colonies")]
mod colony;
mod error;
#[cfg(feature = "export")]
mod export;
mod gpu;
mod hash;
mod land;
mod math;
mod raster;
mod record;
mod routing;
mod scene;
mod stats;
mod system;
mod systems;
mod view;
mod world;

#[cfg(all(test, feature = "colonies"))]
mod shader_tests;

#[cfg(feature = "window")]
pub use app::{Played, Player, sketch};
pub use error::{Diagnostic, Error, ErrorKind, Result};
#[cfg(feature = "export")]
pub use export::{Codec, Export, Exported, FrameRate, Progress, Recipe, Sheet, try_outputs, write_whole};
pub use gpu::{Device, Kernels};
pub use hash::{HashConfig, HashInput, SpatialHash};
pub use routing::{RouteConfig, RouteFields};
pub use scene::{
    Agent, Ants, Audio, Blend, Camera, Carriers, Channel, ColorBy, Command, Curve, Depot, Drive, Ease, Edges, Emitter,
    Facing, Fit, Flock, Force, Goal, Goods, Habitat, Look, Mask, Material, MiteOverlay, Mites, Palette, Parameter,
    Points, Relation, Role, Route, Scene, Scent, Shape, Sites, Spawn, Sprite, Stop, Take, Tank, Terrain, Tone, Value,
    Vector, Wait, Wave,
};
pub use stats::{ColonyStats, ItemStats, Stats};
pub use view::{Alpha, Frame, View};
#[cfg(feature = "colonies")]
pub use world::{AntState, CarrierState, DepotState, MiteMode, MiteState, NestState, TankState};
pub use world::{Audit, Checkpoint, Digest, FlockFigures, Grid, PendingCheckpoint, Prepared, Report, World};
pub use {glam, wgpu};

/// The manual's Rust, run as doc tests.
#[cfg(all(doctest, feature = "export"))]
#[doc = concat!(include_str!("../README.md"), include_str!("../docs/embedding.md"))]
struct Manual;
