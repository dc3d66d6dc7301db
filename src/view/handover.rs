//! Closing a loop by handing its agents over one by one. The shaders' part is `shaders/view/join.wgsl`.
//!
//! Two runs are drawn: the loop's end, and its start. Each agent of the one fades out, and each of the other fades in, at a
//! moment of its own. So the frame has as many agents as ever, and almost all are at full strength. The two views'
//! canvases are then joined, before bloom and tone.

use rayon::prelude::*;

use super::canvases::{Canvases, RenderTarget};
use super::ops::Canvas;
use super::picture::View;
use crate::error::Result;
use crate::raster::{FULL_DRY, Pixel, fitted_ink, saturated};
use crate::scene::Blend;
use crate::world::World;

/// Returns one pixel of a canvas with the same pixel of the other run's added.
fn joined(blend: Blend, own: Pixel, other: Pixel) -> Pixel {
    match blend {
        Blend::Add => saturated(own).saturating_add(saturated(other)),
        Blend::Over => (other + fitted_ink(own, FULL_DRY - other.w)) & !1,
    }
}

impl View {
    /// Adds what `other` has drawn to this view's frame. `other` has the same size and device, and its world has been
    /// flushed.
    pub(crate) fn join(&mut self, world: &mut World, other: &mut View) -> Result<()> {
        for &blend in &self.blends {
            let frame = Canvas::Frame(blend);
            match (self.canvases.target(world), &mut other.canvases) {
                (RenderTarget::Cpu { canvases, .. }, Canvases::Cpu(other)) => {
                    let pairs = canvases.pixels_mut(frame).par_iter_mut().zip(&*other.pixels_mut(frame));
                    pairs.for_each(|(own, &other)| *own = joined(blend, *own, other));
                    canvases.forget_bloom();
                }
                (RenderTarget::Gpu { canvases, stream, .. }, Canvases::Gpu(other)) => {
                    canvases.join(stream, blend, other)?
                }
                _ => unreachable!("the views are on one device"),
            }
        }
        for (own, other) in self.flock_views.iter_mut().zip(&mut other.flock_views) {
            own.join(world, other)?;
        }
        Ok(())
    }
}
