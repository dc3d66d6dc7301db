//! What the user wrote: parameters, defaults, limits, diagnostics, curves and commands.

mod ants;
mod built_in;
mod carriers;
mod cast;
mod change;
mod colonies;
mod colony_limits;
mod color;
mod command;
mod compare;
#[cfg(feature = "export")]
mod corrections;
mod curve;
mod definition;
mod depots;
mod derived;
mod dropped;
mod event;
mod files;
mod flock;
mod idle;
mod levels;
mod limits;
mod look;
mod map_file;
mod mask;
mod mask_image;
mod mask_tree;
mod mites;
mod needs;
mod parameter;
mod parse;
#[cfg(feature = "masks")]
mod picture;
mod portable;
mod resolve;
mod resolved;
mod setting;
mod shape;
mod sites;
mod sound;
#[cfg(feature = "audio")]
mod sound_file;
mod spawn;
mod spawn_file;
mod table;
mod take;
mod terrain;
mod text;
mod track;
mod tune;
mod value;
mod wgsl;
mod write;

pub use ants::Ants;
pub(crate) use carriers::CarrierSettings;
pub use carriers::{Carriers, Goods, Stop, Wait};
pub use cast::{Emitter, Force, Relation, Scent};
pub(crate) use cast::{ForceSettings, RelationSettings, ScentSettings};
pub use color::Palette;
pub(crate) use color::{Color, aurora, decode, encode};
pub use command::{Agent, Command};
pub use curve::{Curve, Ease, Wave};
pub(crate) use definition::WorldSettings;
pub use definition::{Edges, Scene};
pub use depots::{Depot, Facing, Role};
pub(crate) use depots::{DepotSettings, MAX_ITEMS, MAX_SLOTS, Slots};
pub use flock::{Blend, ColorBy, Flock, Habitat, Sprite};
pub(crate) use flock::{FlockSettings, MAX_PARAMS};
pub use look::{Camera, Fit, Look, Tone};
pub(crate) use look::{CameraSettings, LookSettings};
pub use mask::{Channel, Mask};
pub(crate) use mask_image::MaskImage;
pub(crate) use mites::TankSettings;
pub use mites::{Drive, MiteOverlay, Mites, Tank};
pub use parameter::Parameter;
#[cfg(feature = "masks")]
use picture::mask_of;
#[cfg(feature = "export")]
pub(crate) use picture::{Drawing, built_in_font, escaped};
pub(crate) use portable::Portable;
pub(crate) use resolved::{Named, Resolved, ResolvedFlock, ResolvedTerrain};
pub(crate) use setting::Rect;
pub(crate) use shape::Fill;
pub use shape::{Material, Shape};
pub use sites::{Points, Sites};
pub use sound::Audio;
#[cfg(feature = "audio")]
use sound_file::decode as decode_sound;
pub use spawn::Spawn;
pub(crate) use table::{Kind, Table};
pub use take::Take;
pub use terrain::{Goal, Route, Terrain};
pub(crate) use terrain::{RouteSettings, TerrainSettings};
#[cfg(feature = "export")]
pub(crate) use track::is_curve;
pub use value::{Value, Vector};
pub(crate) use wgsl::{defines, tokens};
#[cfg(feature = "export")]
pub(crate) use {
    files::{read_digests, sha256, write_digests},
    parse::check_format,
};

#[cfg(not(feature = "audio"))]
fn decode_sound(_: std::sync::Arc<[u8]>) -> Result<sound::Sound, String> {
    Err("this build of throng lacks the feature `audio`".into())
}

#[cfg(not(feature = "masks"))]
fn mask_of(
    table: &Table,
    _: &mask::MaskSettings,
    _: glam::DVec2,
    _: &mut files::Loader,
) -> Result<(Option<MaskImage>, Option<String>), crate::Diagnostic> {
    Err(table.mistake("file", "and `text` need the feature `masks`, which this build of throng lacks"))
}
