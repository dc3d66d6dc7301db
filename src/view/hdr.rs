//! Pictures of high dynamic range: linear light before the tone curve, which can be brighter than white.
//!
//! The samples of a frame are summed on the world's device, so it comes back once however many it has.

use glam::{UVec4, Vec4};
use rayon::prelude::*;

use super::canvases::RenderTarget;
use super::composite::Composite;
use super::picture::View;
use crate::error::Result;
use crate::world::World;

impl View {
    /// Composites what was drawn, and adds it to the sums. The view of each flock does the same, on nothing.
    pub(crate) fn add_hdr_sample(&mut self, world: &mut World, composite: &Composite) -> Result<()> {
        let composite = &Composite { is_hdr: 1, ..*composite };
        let has_terrain = self.only_flock.is_none();
        match self.canvases.target(world) {
            RenderTarget::Cpu { canvases, systems } => {
                canvases.add_hdr_sample(has_terrain.then_some(systems), composite)
            }
            RenderTarget::Gpu { canvases, stream, .. } => canvases.add_hdr_sample(stream, composite, has_terrain)?,
        }
        for view in &mut self.flock_views {
            view.add_hdr_sample(world, &Composite { background: UVec4::ZERO, ..*composite })?;
        }
        Ok(())
    }

    /// Returns the mean of the sums, which are of so many `samples`, and empties them.
    async fn take_mean(&mut self, world: &mut World, samples: u32) -> Result<Vec<Vec4>> {
        let sums = match self.canvases.target(world) {
            RenderTarget::Cpu { canvases, .. } => std::mem::take(&mut canvases.hdr_sums),
            RenderTarget::Gpu { canvases, stream, .. } => canvases.take_hdr_sums(stream).await?,
        };
        let white = 65535.0 * f64::from(samples);
        Ok(sums.into_par_iter().map(|sum| (sum.as_dvec4() / white).as_vec4()).collect())
    }

    /// Returns the mean of the `samples` that have been added: the whole picture, and then each flock's. White is 1, and
    /// alpha is premultiplied.
    pub(crate) async fn take_hdr_pictures(&mut self, world: &mut World, samples: u32) -> Result<Vec<Vec<Vec4>>> {
        let mut pictures = vec![self.take_mean(world, samples).await?];
        for view in &mut self.flock_views {
            pictures.push(view.take_mean(world, samples).await?);
        }
        Ok(pictures)
    }
}
