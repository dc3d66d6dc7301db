//! GPU swarms of a million agents and more, with the same bits on every device.
//!
//! A [`Scene`] describes a world; a [`World`] runs it on a [`Device`]; a [`View`] draws it; and `Export` writes the
//! frames to files. [`SpatialHash`] and [`RouteFields`] are the neighbour search and the route
//! solver alone, for your own data and kernels.
//!
//! Every name is at the crate's root, and again in one of the modules below, which group them by job.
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

// The command names the library as any other program would.
#[cfg(feature = "cli")]
extern crate self as throng;

#[cfg(feature = "window")]
mod app;
mod appearance;
#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "colonies")]
mod colony;
mod error;
#[cfg(feature = "export")]
mod export;
#[cfg(feature = "export")]
mod ffmpeg;
mod gpu;
mod hash;
mod land;
mod math;
mod raster;
mod record;
mod routing;
mod scene;
mod stats;
mod steering;
mod system;
mod systems;
mod user_rule;
mod view;
mod world;

#[cfg(all(test, feature = "3d", feature = "colonies"))]
mod shader_tests;

#[cfg(feature = "window")]
pub use app::{Played, Player, sketch};
#[cfg(feature = "cli")]
pub use cli::run_command;
pub use error::{Diagnostic, Error, ErrorKind, Result};
#[cfg(feature = "export")]
pub use export::{Aov, Codec, Export, Exported, FrameRate, Progress, Recipe, Sheet, SplitExport, write_whole};
pub use gpu::{Device, Kernels};
pub use hash::{HashConfig, HashInput, SpatialHash};
pub use routing::{RouteConfig, RouteFields};
pub use scene::{
    Agent, Along, Ants, Audio, Blend, Camera, Carriers, Channel, ColorBy, Command, Curve, Depot, Drive, Ease, Edges,
    Emitter, Facing, Field, Fit, Flock, Force, Goal, Goods, Habitat, Impulse, Layer, LayerBlend, Look, Mask, Material,
    Midi, MiteOverlay, Mites, Model, Palette, Parameter, Pixels, Points, RampBy, Relation, Role, Route, Scene, Scent,
    Shape, Sites, Spawn, Sprite, SpriteSheet, StaggerBy, Stop, Take, Tank, Terrain, Tone, UpAxis, Value, Vector, Wait,
    Wave,
};
pub use stats::{ColonyStats, ItemStats, Stats};
pub use view::{Alpha, Frame, View};
#[cfg(feature = "colonies")]
pub use world::{
    AntState, AntsById, CarrierState, ChangedChunk, ChunkTotals, DepotState, MiteMode, MiteState, NestState,
    PheromoneRule, TankState,
};
pub use world::{Audit, Checkpoint, Digest, FlockFigures, Grid, PendingCheckpoint, Prepared, Report, World};
pub use {glam, wgpu};

/// Describing a world: the scene, its tables, and the values that their parameters take.
pub mod building {
    #[doc(no_inline)]
    pub use crate::{
        Along, Ants, Audio, Blend, Camera, Carriers, Channel, ColorBy, Depot, Drive, Edges, Emitter, Facing, Field,
        Flock, FlockFigures, Force, Goal, Goods, Habitat, Layer, LayerBlend, Look, Mask, Material, Midi, MiteOverlay,
        Mites, Model, Palette, Parameter, Points, Prepared, RampBy, Relation, Report, Role, Route, Scene, Scent, Shape,
        Sites, Spawn, Sprite, SpriteSheet, StaggerBy, Stop, Tank, Terrain, Tone, UpAxis, Value, Vector, Wait,
    };
}

/// Running a world on a device, and going back to a moment of it.
pub mod running {
    #[doc(no_inline)]
    pub use crate::{Checkpoint, Device, Digest, Kernels, PendingCheckpoint, World};
}

/// Changing a running world: commands, their recordings, and curves.
pub mod changing {
    #[doc(no_inline)]
    pub use crate::{Command, Curve, Ease, Impulse, Pixels, Take, Wave};
}

/// What a world's reads return.
pub mod reading {
    #[doc(no_inline)]
    pub use crate::{Agent, ColonyStats, Grid, ItemStats, Stats};
    #[cfg(feature = "colonies")]
    #[doc(no_inline)]
    pub use crate::{
        AntState, AntsById, CarrierState, ChangedChunk, ChunkTotals, DepotState, MiteMode, MiteState, NestState,
        PheromoneRule, TankState,
    };
}

/// Pictures of a world, in memory, in files and in a window.
pub mod drawing {
    #[doc(no_inline)]
    pub use crate::{Alpha, Audit, Fit, Frame, View};
    #[cfg(feature = "export")]
    #[doc(no_inline)]
    pub use crate::{Aov, Codec, Export, Exported, FrameRate, Progress, Recipe, Sheet, write_whole};
    #[cfg(feature = "window")]
    #[doc(no_inline)]
    pub use crate::{Played, Player, sketch};
}

/// The neighbour search and the route solver alone, for your own data and kernels.
pub mod blocks {
    #[doc(no_inline)]
    pub use crate::{HashConfig, HashInput, RouteConfig, RouteFields, SpatialHash};
}

/// What can go wrong.
pub mod errors {
    #[doc(no_inline)]
    pub use crate::{Diagnostic, Error, ErrorKind, Result};
}

/// The manual's Rust, run as doc tests.
#[cfg(all(doctest, feature = "export"))]
#[doc = concat!(include_str!("../README.md"), include_str!("../docs/embedding.md"))]
struct Manual;
