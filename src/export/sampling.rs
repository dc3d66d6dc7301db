//! Drawing the samples of a frame, and averaging them in linear light for motion blur.

use glam::UVec4;

use super::plan::Plan;
use crate::error::Result;
use crate::gpu::block_on;
use crate::view::{Alpha, Composite, Linear, Share, View};
use crate::world::World;

/// Steps the world to one sample of a run frame, and draws that onto the view's canvases, ready to composite.
pub(super) fn draw_sample(
    plan: &Plan,
    world: &mut World,
    view: &mut View,
    run_frame: u64,
    sample: u32,
) -> Result<Composite> {
    let (tick, fraction) = plan.sample_time(run_frame, sample);
    block_on(view.draw_at(world, tick, fraction))
}

/// Leaves the mean of a run frame's samples in the view, in linear light, and returns how the first was composited.
///
/// If the view is of a strip, `bloom_sources` has for each sample the whole frame's small image, from which bloom is
/// made. Otherwise it is empty.
pub(super) fn average_samples(
    plan: &Plan,
    world: &mut World,
    view: &mut View,
    run_frame: u64,
    bloom_sources: &[Vec<UVec4>],
) -> Result<Composite> {
    let mut first = None;
    for sample in 0..plan.samples {
        let composite = draw_sample(plan, world, view, run_frame, sample)?;
        first.get_or_insert(composite);
        let bloom_source = bloom_sources.get(sample as usize).map(Vec::as_slice);
        view.composite_linear(world, &composite, bloom_source)?;
        view.add_to_mean(world, Share { weight: 1, before: sample, total: plan.samples })?;
    }
    Ok(first.expect("there is at least one sample"))
}

/// Converts a picture from linear light to sRGB: red, green, blue and alpha, at the plan's depth.
pub(super) fn to_rgba(plan: &Plan, picture: &Linear) -> Vec<u8> {
    let alpha = if plan.transparent { plan.export.alpha.unwrap_or_default() } else { Alpha::Premultiplied };
    if plan.is_16_bit { picture.words(alpha) } else { picture.bytes(alpha) }
}
