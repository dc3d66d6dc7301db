//! Grids of one word a texel, which kernels read as `texture_2d<u32>` and write as storage.

use glam::UVec2;

use super::device::Gpu;
use super::stream::Stream;
use crate::error::Result;

/// The format of every texture that a kernel binds.
pub(super) const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R32Uint;

impl Gpu {
    /// Creates a texture of zeros, `size` texels wide and high.
    pub(crate) fn texture(&self, label: &str, size: UVec2) -> wgpu::TextureView {
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: FORMAT,
            usage: wgpu::TextureUsages::TEXTURE_BINDING
                | wgpu::TextureUsages::STORAGE_BINDING
                | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        });
        texture.create_view(&Default::default())
    }

    /// Creates a texture that holds `words`, row by row.
    pub(crate) fn texture_of(&self, label: &str, size: UVec2, words: &[u32]) -> wgpu::TextureView {
        let view = self.texture(label, size);
        self.fill_texture(&view, words);
        view
    }

    fn fill_texture(&self, view: &wgpu::TextureView, words: &[u32]) {
        let texture = view.texture();
        let layout =
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(4 * texture.width()), rows_per_image: None };
        self.queue.write_texture(texture.as_image_copy(), bytemuck::cast_slice(words), layout, texture.size());
        self.submit(None);
    }
}

impl Stream {
    /// Fills a texture from rows of `row_bytes` in `buffer`, after the commands so far.
    pub(crate) fn copy_to_texture(
        &mut self,
        buffer: &wgpu::Buffer,
        row_bytes: u32,
        texture: &wgpu::Texture,
    ) -> Result<()> {
        self.submit()?;
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row_bytes), rows_per_image: None };
        self.gpu.guard(|| {
            let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
            encoder.copy_buffer_to_texture(
                wgpu::TexelCopyBufferInfo { buffer, layout },
                texture.as_image_copy(),
                texture.size(),
            );
            self.gpu.submit(Some(encoder.finish()));
            Ok(())
        })
    }

    /// Replaces every texel of a texture with `words`, row by row, after the commands so far.
    pub(crate) fn write_texture(&mut self, view: &wgpu::TextureView, words: &[u32]) -> Result<()> {
        self.submit()?;
        self.gpu.guard(|| {
            self.gpu.fill_texture(view, words);
            Ok(())
        })
    }
}
