//! Refusing an export's options that are out of range, or that its format cannot take.

use std::fmt;
use std::ops::RangeInclusive;

use super::format::Format;
use super::options::Export;
use super::rate::FrameRate;
use crate::error::{Error, Result};

/// The most moments that a blurred frame may average.
const MAX_SAMPLES: u32 = 256;
/// The ceilings on a bit rate that may be asked for, in megabits a second.
const MEGABITS: RangeInclusive<f64> = 0.001..=10_000.0;
/// The sides that a page may have, in millimetres.
const PAPER_SIDES: RangeInclusive<f64> = 30.0..=10_000.0;
/// The pixels that there may be to an inch.
const DPI: RangeInclusive<f64> = 1.0..=10_000.0;
/// The widths that a pen may have, in millimetres.
const PEN_WIDTHS: RangeInclusive<f64> = 0.01..=100.0;

/// Fails with `message`, as bad input, unless `condition` holds.
pub(super) fn require(condition: bool, message: fmt::Arguments) -> Result<()> {
    if condition { Ok(()) } else { Err(Error::input(message.to_string())) }
}

/// Refuses the first option that is wrong for a film of this format, rate and length.
pub(super) fn check_options(export: &Export, format: &Format, rate: FrameRate, total_frames: u64) -> Result<()> {
    if let Some(quality) = export.quality {
        require(quality <= 100, format_args!("the quality is {quality}, but must be from 0 to 100"))?;
    }
    let shutter = export.shutter;
    require(
        (0.0..=360.0).contains(&shutter),
        format_args!("the shutter angle is {shutter}, but must be from 0 to 360"),
    )?;
    if let Some(megabits) = export.max_bitrate {
        require(
            MEGABITS.contains(&megabits),
            format_args!("the ceiling on the bit rate is {megabits} Mbit/s, but must be from 0.001 to 10000"),
        )?;
        require(format.has_bitrate(), format_args!("this format has no bit rate to limit; H.264, HEVC and VP9 do"))?;
    }
    if let Some(samples) = export.samples {
        require(
            (1..=MAX_SAMPLES).contains(&samples),
            format_args!("there are {samples} samples, but must be from 1 to {MAX_SAMPLES}"),
        )?;
    }

    let cross_fade = export.cross_fade;
    let fade_frames = export.fade_frames(rate);
    let seconds = total_frames as f64 / rate.as_f64();
    require(
        cross_fade >= 0.0 && fade_frames <= total_frames,
        format_args!("the loop's cross-fade is {cross_fade} seconds, but must be from 0 to the length, {seconds}"),
    )?;

    let has_aovs = export.aovs.as_ref().is_some_and(|aovs| !aovs.is_empty());
    require(!has_aovs || format.is_exr(), format_args!("only an EXR takes `--aov`"))?;
    if let Some(depth) = export.depth.filter(|_| format.is_exr()) {
        require(depth == 16 || depth == 32, format_args!("the depth is {depth}, but an EXR's must be 16 or 32"))?;
    } else if let Some(depth) = export.depth {
        require(depth == 8 || depth == 16, format_args!("the depth is {depth}, but must be 8 or 16"))?;
        let has_16_bits = format.is_png() || format.is_prores();
        require(depth == 8 || has_16_bits, format_args!("only PNG and ProRes take a depth of 16"))?;
    }
    if let Some(rows) = export.tile_rows {
        require(rows > 0, format_args!("a tile must have at least one row"))?;
        require(*format == Format::Still, format_args!("only a still PNG is drawn in tiles"))?;
    }

    require(
        !export.resume || *format != Format::Pipe,
        format_args!("what went to standard output cannot be resumed; give the rest as a range"),
    )?;
    let needs_frames = export.uses_checkpoints() || export.range.is_some() || fade_frames > 0 || shutter > 0.0;
    require(
        !needs_frames || *format != Format::Plot,
        format_args!("an SVG has no frames, so it takes no range, checkpoint, loop or shutter"),
    )
}

/// Refuses the first option of the page or its pens that is out of range.
pub(super) fn check_print_options(export: &Export) -> Result<()> {
    if let Some(sides) = export.paper {
        require(
            sides.iter().all(|side| PAPER_SIDES.contains(side)),
            format_args!("the paper is {sides:?}, but each side must be from 30 to 10000 mm"),
        )?;
    }
    if let Some(dpi) = export.dpi {
        require(DPI.contains(&dpi), format_args!("the dpi is {dpi}, but must be from 1 to 10000"))?;
    }
    if let Some(margin) = export.margin {
        require(margin >= 0.0, format_args!("the margin is {margin} mm, but must be 0 or more"))?;
    }
    for width in export.pen_widths.iter().flatten() {
        require(PEN_WIDTHS.contains(width), format_args!("a pen is {width} mm wide, but must be from 0.01 to 100"))?;
    }
    Ok(())
}
