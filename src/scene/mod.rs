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
mod needs;
mod parse;
mod portable;
mod resolve;
mod schema;
mod tables;
mod timeline;
mod warnings;
mod write;

pub use definition::Scene;
pub use schema::color::Palette;
pub use schema::parameter::Parameter;
pub use schema::shape::{Material, Shape};
pub use schema::sites::{Points, Sites};
pub use schema::spawn::Spawn;
pub use schema::value::{Value, Vector};
pub use tables::ants::Ants;
pub use tables::audio::Audio;
pub use tables::camera::Camera;
pub use tables::carriers::{Carriers, Stop, Wait};
pub use tables::depots::{Depot, Facing, Role};
pub use tables::emitters::Emitter;
pub use tables::fields::{Along, Field};
pub use tables::flock::{Blend, ColorBy, Flock, Habitat, RampBy, Sprite, SpriteSheet, StaggerBy};
pub use tables::forces::Force;
pub use tables::goods::Goods;
pub use tables::layers::{Layer, LayerBlend};
pub use tables::look::{Fit, Look, Tone};
pub use tables::mask::{Channel, Mask};
pub use tables::midi::Midi;
pub use tables::mites::{MiteOverlay, Mites};
pub use tables::models::{Model, UpAxis};
pub use tables::relations::Relation;
pub use tables::routes::{Goal, Route};
pub use tables::scent::Scent;
pub use tables::tanks::{Drive, Tank};
pub use tables::terrain::Terrain;
pub use tables::world::Edges;
pub use timeline::command::{Agent, Command};
pub use timeline::curve::{Curve, Ease, Wave};
pub use timeline::impulse::Impulse;
pub use timeline::pixels::Pixels;
pub use timeline::take::Take;

pub(crate) use assets::files::{read_digests, write_digests};
pub(crate) use assets::flow_map::{FLOW_BITS, FlowMap};
#[cfg(feature = "audio")]
pub(crate) use assets::live_level::LiveLevel;
pub(crate) use assets::mask_grid::MaskGrid;
pub(crate) use assets::mask_quantiles::{ACROSS_BITS, PIXEL_BITS, QUANTILE_BITS, Quantiles};
pub(crate) use assets::sprite_levels::{SPRITE_LEVELS, SpriteLevel, SpriteLevels, least_size_of_level};
pub(crate) use assets::texture::Texture;
pub(crate) use assets::wgsl::{defines, tokens};
pub(crate) use parse::check_format;
pub(crate) use portable::Portable;
pub(crate) use resolve::looping::Closure;
pub(crate) use resolve::placed_mask::MaskState;
pub(crate) use resolve::resolved::{Named, Resolved, ResolvedField, ResolvedFlock, ResolvedMask, ResolvedTerrain};
#[cfg(feature = "colonies")]
pub(crate) use schema::color::aurora;
pub(crate) use schema::color::{Color, decode, encode};
pub(crate) use schema::ramp::{MAX_STOPS, Ramp};
pub(crate) use schema::setting::Rect;
pub(crate) use schema::shape::Fill;
pub(crate) use schema::table::Table;
pub(crate) use tables::camera::{CameraSettings, Subject};
#[cfg(feature = "colonies")]
pub(crate) use tables::carriers::CarrierSettings;
#[cfg(feature = "colonies")]
pub(crate) use tables::depots::{DepotSettings, MAX_ITEMS, MAX_SLOTS, Slots};
pub(crate) use tables::emitters::EmitterSettings;
pub(crate) use tables::flock::weights::Weights;
pub(crate) use tables::flock::{FlockSettings, MAX_GROWTH, MAX_NEAREST, MAX_PARAMS, SpriteSource};
pub(crate) use tables::forces::ForceSettings;
pub(crate) use tables::kinds::Kind;
pub(crate) use tables::layers::LayerSettings;
pub(crate) use tables::look::LookSettings;
pub(crate) use tables::midi::MidiMessage;
pub(crate) use tables::relations::RelationSettings;
pub(crate) use tables::routes::RouteSettings;
pub(crate) use tables::scent::ScentSettings;
#[cfg(feature = "colonies")]
pub(crate) use tables::tanks::TankSettings;
pub(crate) use tables::terrain::TerrainSettings;
pub(crate) use tables::world::WorldSettings;

#[cfg(feature = "export")]
pub(crate) use {
    assets::files::sha256,
    assets::picture::{Drawing, default_font, escaped},
    assets::sequence::Pattern,
    timeline::track::is_curve,
};
#[cfg(feature = "window")]
pub(crate) use {
    assets::picture::{fitting_filters, resized},
    timeline::take::MAX_TAKE_BYTES,
};
