//! Reading a PNG or a JPEG as a browser shows it: upright, and in sRGB.

use std::io::Cursor;

use glam::UVec2;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbImage, RgbaImage};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::color_profile::Profile;
use super::{Decoded, Picture};
use crate::gpu::check_memory;
use crate::scene::assets::mask_image::{LONGEST_SIDE, finest};

const MAX_PIXELS: u64 = 200_000_000;
const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];

pub(super) struct Bitmap {
    image: DynamicImage,
    /// What is still to be applied to `image`, which is cheaper once that has been scaled down.
    orientation: Orientation,
    profile: Option<Profile>,
    /// Whether the stored pixels are upright and in sRGB already.
    pub is_as_stored: bool,
    pub warnings: Vec<String>,
}

fn format_of(bytes: &[u8]) -> Option<ImageFormat> {
    image::guess_format(bytes).ok().filter(|format| matches!(format, ImageFormat::Png | ImageFormat::Jpeg))
}

pub(super) fn is_bitmap(bytes: &[u8]) -> bool {
    format_of(bytes).is_some()
}

fn jpeg_decoder(bytes: &[u8], strict: bool, colors: ColorSpace) -> JpegDecoder<ZCursor<&[u8]>> {
    let options = DecoderOptions::default().set_max_width(usize::MAX).set_max_height(usize::MAX);
    JpegDecoder::new_with_options(ZCursor::new(bytes), options.set_strict_mode(strict).jpeg_set_out_colorspace(colors))
}

/// Whether a JPEG ends before its last pixel. The lenient decoder, which reads every whole file, fills those in.
fn is_cut_off(jpeg: &[u8]) -> bool {
    /// The decoder reads ahead, so without the last marker it withholds up to so many whole rows.
    const WITHHELD_ROWS: usize = 64;
    // A download that was given its room first ends in zeros.
    let padding = jpeg.iter().rev().take_while(|&&byte| byte == 0).count();
    let jpeg = &jpeg[..jpeg.len() - padding];
    let is_flawless = |jpeg: &[u8]| jpeg_decoder(jpeg, true, ColorSpace::RGB).decode().is_ok();
    if is_flawless(jpeg) {
        return false;
    }
    // A program that mends a broken download adds the last marker.
    let unmarked = jpeg.strip_suffix(&END_OF_IMAGE);
    let mut decoder = jpeg_decoder(unmarked.unwrap_or(jpeg), false, ColorSpace::RGB);
    decoder.set_incremental_mode(true);
    if !decoder.decode().is_err_and(|error| error.is_recoverable_eof()) {
        return false;
    }
    let Some(info) = decoder.info() else { return true };
    if unmarked.is_some() {
        let rows = decoder.decoded_scanlines().unwrap_or(0);
        return !info.sof.is_progressive() && rows + WITHHELD_ROWS < info.height.into();
    }
    // Some cameras leave out only the last marker. A progressive file can be cut between two whole passes.
    info.sof.is_progressive() || !is_flawless(&[jpeg, &END_OF_IMAGE].concat())
}

/// A JPEG for print, through its profile of inks.
fn from_inks(jpeg: &[u8], profile: &Profile, size: UVec2) -> Result<DynamicImage, String> {
    let mut inks = jpeg_decoder(jpeg, false, ColorSpace::CMYK).decode().map_err(|error| error.to_string())?;
    // Files hold 255 for no ink, as Photoshop began.
    inks.iter_mut().for_each(|ink| *ink = !*ink);
    let image = RgbImage::from_raw(size.x, size.y, profile.inks_to_srgb(&inks)?);
    Ok(image.ok_or("it does not have four inks")?.into())
}

impl Bitmap {
    pub(super) fn decode(bytes: &[u8]) -> Result<Self, String> {
        let format = format_of(bytes).ok_or("it is not a PNG or JPEG")?;
        let broken = |error: image::ImageError| format!("it is not a whole picture: {error}");
        let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
        reader.no_limits();
        let mut decoder = reader.into_decoder().map_err(broken)?;
        let size = UVec2::from(decoder.dimensions());
        let pixels = size.as_u64vec2().element_product();
        if !(1..=MAX_PIXELS).contains(&pixels) {
            return Err(format!("it is {}x{}, and the limit is {MAX_PIXELS} pixels", size.x, size.y));
        }
        // A progressive JPEG's coefficients, or a copy that is turned upright, take as much again and more.
        check_memory(decoder.total_bytes() * if format == ImageFormat::Jpeg { 3 } else { 2 } + bytes.len() as u64)?;
        if format == ImageFormat::Jpeg && is_cut_off(bytes) {
            return Err("it is not a whole picture: the file is cut off".into());
        }

        let orientation = decoder.orientation().map_err(broken)?;
        let mut warnings = Vec::new();
        let icc = decoder.icc_profile().map_err(broken)?;
        let mut profile = Profile::of(bytes, icc, decoder.color_type().has_color()).unwrap_or_else(|why| {
            warnings.push(format!("is taken as sRGB, since {why}"));
            None
        });
        let is_as_stored = profile.is_none() && orientation == Orientation::NoTransforms;
        let image = match profile.take_if(|profile| profile.is_of_inks()).map(|inks| from_inks(bytes, &inks, size)) {
            Some(Ok(image)) => image,
            inks => {
                warnings
                    .extend(inks.and_then(Result::err).map(|why| format!("is read without its CMYK profile: {why}")));
                DynamicImage::from_decoder(decoder).map_err(broken)?
            }
        };
        Ok(Self { image, orientation, profile, is_as_stored, warnings })
    }

    fn in_srgb(image: DynamicImage, profile: Option<&Profile>) -> Result<RgbaImage, String> {
        let mut image = image.into_rgba8();
        if let Some(profile) = profile {
            profile.convert_to_srgb(image.as_chunks_mut().0)?;
        }
        Ok(image)
    }

    /// The picture, scaled down if it has more pixels than a mask can.
    pub(super) fn finest(self) -> Result<Decoded, String> {
        let mut image = self.image;
        image.apply_orientation(self.orientation);
        let aspect = UVec2::new(image.width(), image.height()).as_dvec2();
        if image.width().max(image.height()) > LONGEST_SIDE {
            image = image.thumbnail_exact(finest(aspect).x, finest(aspect).y);
        }
        let image = Self::in_srgb(image, self.profile.as_ref())?;
        let picture = Picture { size: image.dimensions().into(), pixels: image.as_chunks().0.to_vec() };
        Ok(Decoded { picture, aspect, warnings: self.warnings })
    }

    /// The picture as a PNG that needs no profile and no turning.
    pub(super) fn to_png(&self) -> Result<Vec<u8>, String> {
        let mut image = self.image.clone();
        image.apply_orientation(self.orientation);
        let mut png = Cursor::new(Vec::new());
        Self::in_srgb(image, self.profile.as_ref())?
            .write_to(&mut png, ImageFormat::Png)
            .map_err(|error| error.to_string())?;
        Ok(png.into_inner())
    }
}
