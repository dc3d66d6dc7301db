//! Drawing into the caller's texture.

use wgpu::TextureFormat::{Bgra8Unorm, Rgba8Unorm};

use super::canvases::RenderTarget;
use super::composite::Composite;
use super::picture::View;
use crate::error::{Error, Result};
use crate::gpu::block_on;
use crate::world::World;

impl View {
    /// Draws the world as it stands into a texture of the world's own wgpu device. The work is submitted, so anything
    /// that is submitted after it sees the frame. Nothing is read back.
    ///
    /// The texture has the view's size, the usage `COPY_DST`, and the format `Rgba8Unorm` or `Bgra8Unorm`, or one of
    /// their sRGB forms. It gets the bytes of [`frame`](Self::frame); a transparent picture is laid over black.
    pub fn draw_into(&mut self, world: &mut World, texture: &wgpu::Texture) -> Result<()> {
        block_on(self.draw_into_async(world, texture))
    }

    /// The async form of [`draw_into`](Self::draw_into).
    pub async fn draw_into_async(&mut self, world: &mut World, texture: &wgpu::Texture) -> Result<()> {
        let size = [texture.width(), texture.height()];
        let format = texture.format().remove_srgb_suffix();
        let accepts_copies = texture.usage().contains(wgpu::TextureUsages::COPY_DST) && texture.sample_count() == 1;
        if size != self.size() || !accepts_copies || ![Rgba8Unorm, Bgra8Unorm].contains(&format) {
            return Err(Error::input(format!(
                "the texture is {size:?} of {format:?} with {:?}, but must be {:?} of Rgba8Unorm or Bgra8Unorm with \
                 COPY_DST",
                texture.usage(),
                self.size()
            )));
        }
        let composite = self.draw_at(world, world.tick(), 0.0).await?;
        let RenderTarget::Gpu { canvases, stream, .. } = self.canvases.target(world) else {
            return Err(Error::input("a world on the CPU device has no textures; upload its `frame` instead"));
        };
        let row_words = size[0].next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT / 4);
        let blue_first = u32::from(format == Bgra8Unorm);
        canvases.composite(stream, &Composite { row_words, blue_first, ..composite }, None)?;
        stream.copy_to_texture(&canvases.picture, 4 * row_words, texture)?;
        stream.flush().await
    }
}
