//! A picture's colour profile, applied by moxcms.

use std::io::Cursor;

use moxcms::{CicpProfile, CmsError, ColorProfile, DataColorSpace, Layout, MatrixCoefficients, TransformOptions};

/// A profile that moves no colour by more levels than this is one of the many copies of sRGB.
const SAME_AS_SRGB: u8 = 2;
/// Pixels converted at a time.
const BATCH: usize = 1 << 16;

/// A colour profile that is not sRGB.
pub(super) struct Profile(ColorProfile);

fn unusable(error: CmsError) -> String {
    format!("its colour profile cannot be used: {error}")
}

/// Returns the profile that a PNG's `cICP` chunk names. It is an error if the PNG has only another gamma or other
/// primaries.
fn named_in_png(file: &[u8]) -> Result<Option<ColorProfile>, String> {
    let Ok(reader) = png::Decoder::new(Cursor::new(file)).read_info() else { return Ok(None) };
    let info = reader.info();
    if let Some(codes) = info.coding_independent_code_points {
        return Ok(Some(ColorProfile::new_from_cicp(CicpProfile {
            color_primaries: codes.color_primaries.try_into().map_err(unusable)?,
            transfer_characteristics: codes.transfer_function.try_into().map_err(unusable)?,
            matrix_coefficients: MatrixCoefficients::Identity,
            full_range: codes.is_video_full_range_image,
        })));
    }
    let is_off = |value: png::ScaledFloat, of_srgb: f32| (value.into_value() - of_srgb).abs() > 0.01;
    match (info.gama_chunk, info.chrm_chunk) {
        _ if info.srgb.is_some() || info.icc_profile.is_some() => Ok(None),
        (Some(gamma), _) if is_off(gamma, 1.0 / 2.2) => {
            Err(format!("it has no colour profile, and its gamma of {:.2} is not applied", 1.0 / gamma.into_value()))
        }
        (_, Some(primaries)) if is_off(primaries.red.0, 0.64) || is_off(primaries.green.0, 0.3) => {
            Err("it has no colour profile, and its primaries are not applied".into())
        }
        _ => Ok(None),
    }
}

impl Profile {
    /// Returns the profile of a PNG or JPEG `file` in which `icc` is embedded; `None` if the file is in sRGB.
    pub(super) fn of(file: &[u8], icc: Option<Vec<u8>>, has_color: bool) -> Result<Option<Self>, String> {
        let profile = match (named_in_png(file)?, icc) {
            (Some(named), _) => Self(named),
            (None, Some(icc)) => Self(ColorProfile::new_from_slice(&icc).map_err(unusable)?),
            (None, None) => return Ok(None),
        };
        if has_color && profile.is_grey() {
            return Err("it is in colour, and its profile is for greys".into());
        }
        Ok((profile.is_of_inks() || !profile.is_srgb()?).then_some(profile))
    }

    /// Whether the profile is for CMYK.
    pub(super) fn is_of_inks(&self) -> bool {
        self.0.color_space == DataColorSpace::Cmyk
    }

    fn is_grey(&self) -> bool {
        self.0.color_space == DataColorSpace::Gray
    }

    /// Whether the profile leaves a sample of greys and colours nearly as they are.
    fn is_srgb(&self) -> Result<bool, String> {
        let greys = (0..=255).step_by(5).map(|grey| [grey, grey, grey, 255]);
        let colors = [[200, 60, 60, 255], [60, 200, 60, 255], [60, 60, 200, 255], [220, 160, 80, 255]];
        let samples: Vec<[u8; 4]> = greys.chain(colors.into_iter().filter(|_| !self.is_grey())).collect();
        let mut converted = samples.clone();
        self.convert_to_srgb(&mut converted)?;
        Ok(samples.as_flattened().iter().zip(converted.as_flattened()).all(|(a, b)| a.abs_diff(*b) <= SAME_AS_SRGB))
    }

    pub(super) fn convert_to_srgb(&self, pixels: &mut [[u8; 4]]) -> Result<(), String> {
        let layout = if self.is_grey() { Layout::GrayAlpha } else { Layout::Rgba };
        let transform =
            self.0.create_transform_8bit(layout, &ColorProfile::new_srgb(), Layout::Rgba, TransformOptions::default());
        let transform = transform.map_err(unusable)?;
        for batch in pixels.chunks_mut(BATCH) {
            let stored: Vec<u8> = match layout {
                Layout::GrayAlpha => batch.iter().flat_map(|&[grey, _, _, alpha]| [grey, alpha]).collect(),
                _ => batch.as_flattened().into(),
            };
            transform.transform(&stored, batch.as_flattened_mut()).map_err(unusable)?;
        }
        Ok(())
    }

    /// Converts pixels from cyan, magenta, yellow and black to red, green and blue.
    pub(super) fn inks_to_srgb(&self, inks: &[u8]) -> Result<Vec<u8>, String> {
        let transform = self.0.create_transform_8bit(
            Layout::Rgba,
            &ColorProfile::new_srgb(),
            Layout::Rgb,
            TransformOptions::default(),
        );
        let mut colors = vec![0; inks.len() / 4 * 3];
        transform.and_then(|transform| transform.transform(inks, &mut colors)).map_err(unusable)?;
        Ok(colors)
    }
}
