//! The files that a scene names, and their decoders: maps, pictures, sound, spawn files and WGSL. The built-in scenes
//! are here too.

pub(super) mod built_in;
pub(super) mod built_in_sprites;
#[cfg(feature = "masks")]
mod dancer;
pub(super) mod files;
pub(super) mod flow_map;
pub(super) mod levels;
#[cfg(feature = "audio")]
pub(super) mod live_level;
pub(super) mod map_file;
pub(super) mod mask_grid;
pub(super) mod mask_image;
pub(super) mod mask_quantiles;
mod mask_tree;
#[cfg(feature = "masks")]
mod model_file;
#[cfg(feature = "masks")]
pub(super) mod picture;
pub(super) mod sequence;
pub(super) mod sound;
#[cfg(feature = "audio")]
mod sound_file;
#[cfg(feature = "masks")]
mod spawn_cloud;
pub(super) mod spawn_file;
pub(super) mod sprite_levels;
pub(super) mod surface;
pub(super) mod text;
pub(super) mod texture;
mod tunes;
pub(super) mod wgsl;

#[cfg(feature = "masks")]
pub(super) use model_file::read as read_model;
#[cfg(feature = "masks")]
pub(super) use picture::{mask_of, sprite_of};
#[cfg(feature = "audio")]
pub(super) use sound_file::decode as decode_sound;
#[cfg(feature = "masks")]
use spawn_cloud::read as read_cloud;

/// Stands in for the decoder of sound files in a build without it.
#[cfg(not(feature = "audio"))]
pub(super) fn decode_sound(_: std::sync::Arc<[u8]>) -> Result<self::sound::Sound, String> {
    Err("this build of throng lacks the feature `audio`".into())
}

/// Stands in for the decoder of pictures and text in a build without it.
#[cfg(not(feature = "masks"))]
pub(super) fn mask_of(
    table: &super::Table,
    _: &super::tables::mask::MaskSettings,
    _: self::mask_image::Stage,
    _: &mut self::files::Loader,
) -> Result<(Option<self::mask_image::MaskImage>, Option<String>), crate::Diagnostic> {
    Err(table.mistake("file", "and `text` need the feature `masks`, which this build of throng lacks"))
}

/// Stands in for the reader of models in a build without it.
#[cfg(not(feature = "masks"))]
pub(super) fn read_model(_: &str, _: &mut self::files::Loader) -> Result<self::surface::Mesh, crate::Diagnostic> {
    Err(crate::Diagnostic::new("a model needs the feature `masks`, which this build of throng lacks"))
}

/// Stands in for the reader of PLY spawn files in a build without it.
#[cfg(not(feature = "masks"))]
fn read_cloud(_: &[u8], _: &str) -> Result<(Vec<crate::Agent>, Vec<String>), String> {
    Err("PLY needs the feature `masks`, which this build of throng lacks".into())
}

/// Stands in for the decoder of sprites in a build without it.
#[cfg(not(feature = "masks"))]
pub(super) fn sprite_of(
    _: &super::tables::flock::SpriteSheet,
    _: &mut self::files::Loader,
) -> Result<self::sprite_levels::SpriteLevels, crate::Diagnostic> {
    Err(crate::Diagnostic::new("a sprite's file needs the feature `masks`, which this build of throng lacks"))
}
