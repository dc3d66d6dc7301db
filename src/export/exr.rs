//! Writing OpenEXR files.

use std::io::{self, Cursor, Write};

use exr::prelude::{
    AnyChannel, AnyChannels, AttributeValue, Encoding, FlatSamples, Image, Layer, LayerAttributes, Text, WritableImage,
    f16,
};
use rayon::prelude::*;

use super::aov::Aov;
use super::embedded_recipe::EXR_ATTRIBUTE;
use super::hdr_frame::HdrFrame;
use super::plan::Plan;
use crate::view::Surface;

/// Returns a text of the file's header, in UTF-8.
fn text(words: &str) -> Text {
    Text::from_slice_unchecked(words.as_bytes())
}

/// Returns the channels of a frame, in no order.
fn channels_of(plan: &Plan, frame: &HdrFrame) -> Vec<AnyChannel<FlatSamples>> {
    let mut channels = Vec::new();
    let prefixes = std::iter::once(String::new()).chain(frame.flock_names.iter().map(|name| format!("{name}.")));
    for (picture, prefix) in frame.pictures.iter().zip(prefixes) {
        for (index, letter) in "RGBA".chars().enumerate() {
            let values = picture.par_iter().map(|pixel| pixel[index]);
            let samples = match plan.export.depth {
                Some(32) => FlatSamples::F32(values.collect()),
                _ => FlatSamples::F16(values.map(f16::from_f32).collect()),
            };
            channels.push(AnyChannel::new(text(&format!("{prefix}{letter}")), samples));
        }
    }
    let mut add = |name: &str, value_of: &dyn Fn(&Surface) -> f32| {
        channels.push(AnyChannel::new(text(name), FlatSamples::F32(frame.surfaces.iter().map(value_of).collect())));
    };
    if plan.export.has_aov(Aov::Motion) {
        let ticks_a_frame = (f64::from(plan.tick_rate) / plan.rate.as_f64()) as f32;
        add("forward.u", &|surface| surface.motion.x * ticks_a_frame);
        // Compositors count rows from the bottom.
        add("forward.v", &|surface| 0.0 - surface.motion.y * ticks_a_frame);
    }
    if plan.export.has_aov(Aov::Depth) {
        add("Z", &|surface| surface.depth);
    }
    channels
}

/// Writes the output's frame of this `number`: scan lines in one part, with ZIP compression, as every compositor reads.
pub(super) fn write_exr(file: &mut dyn Write, plan: &Plan, number: u64, frame: &HdrFrame) -> io::Result<()> {
    let mut attributes = LayerAttributes {
        frames_per_second: Some((plan.rate.frames as i32, plan.rate.seconds)),
        ..LayerAttributes::default()
    };
    if let Some(recipe) = plan.recipe_text(Some(number)) {
        attributes.other.insert(text(EXR_ATTRIBUTE), AttributeValue::Text(text(&recipe)));
    }
    let [width, height] = plan.size.map(|side| side as usize);
    let channels = AnyChannels::sort(channels_of(plan, frame).into());
    let image = Image::from_layer(Layer::new((width, height), attributes, Encoding::SMALL_LOSSLESS, channels));
    // The encoder goes back to fill in a table of offsets.
    let mut bytes = Cursor::new(Vec::new());
    image.write().to_buffered(&mut bytes).map_err(io::Error::other)?;
    file.write_all(bytes.get_ref())
}
