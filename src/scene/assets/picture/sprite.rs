//! Reading a sprite or a sheet of them from a PNG, a JPEG or an SVG.

use glam::{DVec2, UVec2};

use super::drawing::Drawing;
use super::{Decoded, bitmap, font};
use crate::error::Diagnostic;
use crate::scene::assets::files::{Loader, MAX_MEDIA_BYTES, cannot_read};
use crate::scene::assets::sprite_levels::{SpriteLevels, largest_side};
use crate::scene::assets::text;
use crate::scene::assets::texture::linear_light;
use crate::scene::tables::flock::SpriteSheet;

/// Decodes a picture that holds a `grid` of so many `frames`. An SVG is drawn with whole pixels for each.
fn decode(bytes: &[u8], grid: UVec2, frames: u32) -> Result<Decoded, String> {
    if bitmap::is_bitmap(bytes) {
        let decoded = bitmap::Bitmap::decode(bytes)?.finest()?;
        let size = decoded.aspect.as_uvec2();
        if size % grid != UVec2::ZERO {
            return Err(format!(
                "its {}x{} pixels do not divide into {} by {} frames; check `frames` and `columns`",
                size.x, size.y, grid.x, grid.y
            ));
        }
        return Ok(decoded);
    }
    let svg = text::decode(bytes).ok_or("it is not an SVG, PNG or JPEG")?;
    let drawing = Drawing::of_svg(&svg, font::default_font())?;
    let frame = drawing.size / grid.as_dvec2();
    let frame_pixels = (frame * largest_side(frame, frames) / frame.max_element()).round().max(DVec2::ONE);
    drawing.at_size(frame_pixels.as_uvec2() * grid)
}

/// Reads the file of `sheet`, and filters its frames.
pub(crate) fn sprite_of(sheet: &SpriteSheet, loader: &mut Loader) -> Result<SpriteLevels, Diagnostic> {
    let grid = sheet.grid();
    let bytes = loader.bytes(&sheet.file, MAX_MEDIA_BYTES)?;
    let path = loader.path(&sheet.file);
    let Decoded { picture, warnings, .. } =
        decode(&bytes, grid, sheet.frames).map_err(|why| cannot_read(&path, why))?;
    if picture.pixels.iter().all(|pixel| pixel[3] == 0) {
        return Err(cannot_read(&path, "all of it is transparent"));
    }
    loader.warnings.extend(warnings.iter().map(|warning| format!("{} {warning}", sheet.file)));
    // A picture that was scaled down may no longer divide evenly, so each frame starts at its nearest pixel.
    let frame_size = (picture.size / grid).max(UVec2::ONE);
    let pixel = |frame: u32, at: UVec2| {
        let corner = UVec2::new(frame % grid.x, frame / grid.x) * picture.size / grid;
        linear_light(picture.at(corner + at))
    };
    Ok(SpriteLevels::new(sheet.frames, frame_size, pixel))
}
