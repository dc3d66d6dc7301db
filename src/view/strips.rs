//! Cutting a large frame into strips of rows, which are drawn one at a time.

use std::ops::Range;

use glam::UVec4;

use super::bloom::Bloom;
use super::canvases::Canvases;
use super::composite::Composite;
use super::picture::{View, blends_of};
use crate::error::Result;
use crate::world::World;

impl View {
    /// As few strips as fit the device and have no more than `most_pixels`. None splits a row of the bloom's texels.
    pub(crate) fn strips(world: &World, [width, height]: [u32; 2], most_pixels: u64) -> Vec<Range<u32>> {
        let most_rows = most_pixels.min(Canvases::most_pixels(world, &blends_of(world))) / u64::from(width);
        let (texels, mut strips) = (Bloom::size_for([width, height].into()).y, vec![0..0; 1]);
        for end in (1..=texels).map(|texel| texel * height / texels) {
            let last = strips.len() - 1;
            match strips[last].clone() {
                strip if strip.is_empty() || u64::from(end - strip.start) <= most_rows => strips[last].end = end,
                strip => strips.extend((end > strip.end).then_some(strip.end..end)),
            }
        }
        strips
    }

    /// Whether a frame of this world can have a glow, which reaches from one strip into the next.
    pub(crate) fn may_bloom(world: &World) -> bool {
        blends_of(world).contains(&crate::scene::Blend::Add)
            && (world.scene.look.bloom > 0.0 || world.may_change("look.bloom"))
    }

    /// This strip's part of the small image that bloom is made from.
    pub(crate) async fn small(&mut self, world: &mut World, composite: &Composite) -> Result<Vec<UVec4>> {
        self.canvases.on(world).small(composite).await
    }
}
