//! Cutting a large frame into strips of rows, which are drawn one at a time.

use std::ops::Range;

use glam::UVec4;

use super::bloom::Bloom;
use super::canvases::Canvases;
use super::composite::Composite;
use super::picture::{View, blends_in_use};
use crate::error::Result;
use crate::scene::Blend;
use crate::world::World;

impl View {
    /// Cuts a frame into as few strips of rows as fit the device and have no more than `max_pixels` each. No strip
    /// splits a row of bloom's texels.
    pub(crate) fn strips(world: &World, [width, height]: [u32; 2], max_pixels: u64) -> Vec<Range<u32>> {
        let device_pixels = Canvases::max_pixels(world, &blends_in_use(world));
        let max_rows = max_pixels.min(device_pixels) / u64::from(width);
        let texel_rows = Bloom::size_for([width, height].into()).y;
        let mut strips = Vec::new();
        let mut strip = 0..0;
        // Grow the strip by a row of texels at a time, and start another when it would be too tall.
        for texel_row in 1..=texel_rows {
            let end = texel_row * height / texel_rows;
            if strip.is_empty() || u64::from(end - strip.start) <= max_rows {
                strip.end = end;
            } else if end > strip.end {
                let next = strip.end..end;
                strips.push(strip);
                strip = next;
            }
        }
        strips.push(strip);
        strips
    }

    /// Returns whether a frame of this world can have bloom, which reaches from one strip into the next.
    pub(crate) fn may_bloom(world: &World) -> bool {
        blends_in_use(world).contains(&Blend::Add) && (world.scene.look.bloom > 0.0 || world.may_change("look.bloom"))
    }

    /// Returns this strip's part of the small image that bloom is made from. The rest of the image is zero.
    pub(crate) async fn bloom_source(&mut self, world: &mut World, composite: &Composite) -> Result<Vec<UVec4>> {
        self.canvases.target(world).read_small(composite).await
    }
}
