//! What the user wrote: parameters, defaults, limits, diagnostics, curves and commands.
//!
//! A [`Scene`] holds only the values that were given. Resolving it fills in the defaults, reads its files and checks
//! its limits, which gives the `Resolved` scene that a world runs on.
//!
//! | Folder | Job |
//! |---|---|
//! | `schema` | how a parameter is declared, and the types that it can have |
//! | `tables` | each table's parameters, defaults and limits |
//! | `assets` | the files that a scene names |
//! | `timeline` | commands, events, takes and curves |
//! | `resolve` | the resolved scene, and changes to it |
//! | `warnings` | what is valid, but probably not meant |
//!
//! The files beside this one hold `Scene` itself, and read, write and compare it.

mod assets;
mod compare;
mod definition;
mod parse;
mod portable;
mod resolve;
mod schema;
mod tables;
mod timeline;
mod warnings;
mod write;

pub(crate) use assets::mask_image::MaskImage;
#[cfg(feature = "export")]
pub(crate) use assets::picture::{Drawing, built_in_font, escaped};
pub use assets::sound::Audio;
pub(crate) use assets::wgsl::{defines, tokens};
pub(crate) use definition::WorldSettings;
pub use definition::{Edges, Scene};
pub(crate) use portable::Portable;
pub(crate) use resolve::resolved::{Named, Resolved, ResolvedFlock, ResolvedTerrain};
pub use schema::color::Palette;
pub(crate) use schema::color::{Color, aurora, decode, encode};
pub use schema::parameter::Parameter;
pub(crate) use schema::setting::Rect;
pub(crate) use schema::shape::Fill;
pub use schema::shape::{Material, Shape};
pub use schema::sites::{Points, Sites};
pub use schema::spawn::Spawn;
pub(crate) use schema::table::{Kind, Table};
pub use schema::value::{Value, Vector};
pub use tables::ants::Ants;
pub(crate) use tables::carriers::CarrierSettings;
pub use tables::carriers::{Carriers, Goods, Stop, Wait};
pub use tables::depots::{Depot, Facing, Role};
pub(crate) use tables::depots::{DepotSettings, MAX_ITEMS, MAX_SLOTS, Slots};
pub use tables::flock::{Blend, ColorBy, Flock, Habitat, Sprite};
pub(crate) use tables::flock::{FlockSettings, MAX_PARAMS};
pub use tables::look::{Camera, Fit, Look, Tone};
pub(crate) use tables::look::{CameraSettings, LookSettings};
pub use tables::mask::{Channel, Mask};
pub(crate) use tables::mites::TankSettings;
pub use tables::mites::{Drive, MiteOverlay, Mites, Tank};
pub use tables::terrain::{Goal, Route, Terrain};
pub(crate) use tables::terrain::{RouteSettings, TerrainSettings};
pub use timeline::command::{Agent, Command};
pub use timeline::curve::{Curve, Ease, Wave};
pub use timeline::take::Take;
#[cfg(feature = "export")]
pub(crate) use timeline::track::is_curve;
#[cfg(feature = "export")]
pub(crate) use {
    assets::files::{read_digests, sha256, write_digests},
    parse::check_format,
};

pub use tables::emitters::Emitter;
pub use tables::forces::Force;
pub(crate) use tables::forces::ForceSettings;
pub use tables::relations::Relation;
pub(crate) use tables::relations::RelationSettings;
pub use tables::scent::Scent;
pub(crate) use tables::scent::ScentSettings;
