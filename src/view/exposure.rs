//! Averaging pictures in linear light, for motion blur and for loops. Twin of `shaders/view/exposure.wgsl`.
//!
//! The sums stay on the world's device, so a frame comes back once however many samples it has.

use rayon::prelude::*;

use super::canvases::{Canvases, RenderTarget};
use super::picture::View;
use crate::error::Result;
use crate::gpu::uniform;
use crate::world::World;

uniform! {
    /// One picture's part in a weighted mean.
    struct Share {
        /// This picture's weight.
        weight: u32,
        /// The sum of the weights of the pictures before this one.
        before: u32,
        /// The sum of the weights of all the pictures, which is 2^16 at most.
        total: u32,
    }
}

impl Share {
    /// Adds `picture` to `sums` with this weight. If this is the last share, `picture` is replaced with the mean.
    pub(super) fn add(&self, picture: &mut [[u16; 4]], sums: &mut Vec<[u32; 4]>) {
        let Self { weight, before, total } = *self;
        sums.resize(picture.len(), [0; 4]);
        picture.par_iter_mut().zip(sums).for_each(|(pixel, sum)| {
            for (value, sum) in pixel.iter_mut().zip(sum) {
                *sum = u32::from(*value) * weight + if before == 0 { 0 } else { *sum };
                if before + weight == total {
                    *value = ((*sum + total / 2) / total) as u16;
                }
            }
        });
    }
}

impl View {
    /// Adds the picture that was last composited in linear light to a mean. After the last share, that picture is the
    /// mean.
    pub(crate) fn add_to_mean(&mut self, world: &mut World, share: Share) -> Result<()> {
        // A picture that has the whole weight is the mean already.
        if share.weight == share.total {
            return Ok(());
        }
        match self.canvases.target(world) {
            RenderTarget::Cpu { canvases, .. } => share.add(&mut canvases.linear, &mut canvases.sums),
            RenderTarget::Gpu { canvases, stream, .. } => canvases.add_to_mean(stream, &share, None)?,
        }
        Ok(())
    }

    /// Adds the linear picture of `other` to this view's mean, as a share that is not the last. `other` has the same
    /// size and device, and its world has been flushed.
    pub(crate) fn add_other_to_mean(&mut self, world: &mut World, other: &mut View, share: Share) -> Result<()> {
        match (self.canvases.target(world), &mut other.canvases) {
            (RenderTarget::Cpu { canvases, .. }, Canvases::Cpu(other)) => {
                share.add(&mut other.linear, &mut canvases.sums)
            }
            (RenderTarget::Gpu { canvases, stream, .. }, Canvases::Gpu(other)) => {
                canvases.add_to_mean(stream, &share, Some(&other.picture))?
            }
            _ => unreachable!("the views are on one device"),
        }
        Ok(())
    }
}
