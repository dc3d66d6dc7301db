//! Frames of a session: as bytes, or in a texture that never leaves the GPU.

use throng::{Fit, View, wgpu};
use wasm_bindgen::prelude::*;

use crate::failure::{Failure, Outcome};
use crate::session::Session;
use crate::value::{components, vector_of};

fn no_view() -> Failure {
    Failure::invalid("nothing has been drawn yet; give the world a canvas, or ask it for a frame")
}

fn texture_of(device: &wgpu::Device, [width, height]: [u32; 2]) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: Some("picture"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::COPY_DST | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    })
}

#[wasm_bindgen]
impl Session {
    /// Gives the view that keeps the trails this size. A new size starts with no trails.
    pub fn resize(&mut self, width: u32, height: u32) -> Outcome {
        if self.view.as_ref().is_some_and(|view| view.size() == [width, height]) {
            return Ok(());
        }
        self.view = Some(View::new(&mut self.world, [width, height], self.fit)?);
        if let Some(texture) = self.texture.take() {
            texture.destroy();
        }
        Ok(())
    }

    /// Returns a frame's RGBA. It has trails only if it is of the size of the view that keeps them.
    pub async fn frame(&mut self, width: u32, height: u32) -> Outcome<Vec<u8>> {
        let frame = match self.view.as_mut().filter(|view| view.size() == [width, height]) {
            Some(view) => view.frame_async(&mut self.world).await?,
            None => View::new(&mut self.world, [width, height], self.fit)?.frame_async(&mut self.world).await?,
        };
        Ok(frame.into_rgba())
    }

    /// Returns the RGBA of the whole world, upright and with no trails, wherever a 2D camera is.
    pub async fn overview(&mut self, width: u32, height: u32) -> Outcome<Vec<u8>> {
        let mut view = View::new(&mut self.world, [width, height], Fit::Contain)?;
        if self.world.depth().is_none() {
            view.look_at(self.world.size() / 2.0, 1.0)?;
        }
        Ok(view.frame_async(&mut self.world).await?.into_rgba())
    }

    /// Draws the view, and returns the `GPUTexture` that holds it; or `undefined` on the CPU device.
    pub async fn texture(&mut self) -> Outcome<JsValue> {
        let view = self.view.as_mut().ok_or_else(no_view)?;
        let Some((device, _)) = self.world.device().wgpu() else { return Ok(JsValue::UNDEFINED) };
        let texture = self.texture.get_or_insert_with(|| texture_of(device, view.size()));
        view.draw_into_async(&mut self.world, texture).await?;
        Ok(texture.as_webgpu().cloned().into())
    }

    /// Returns the world's `GPUDevice`; or `undefined` on the CPU device.
    #[wasm_bindgen(js_name = gpuDevice)]
    pub fn gpu_device(&self) -> JsValue {
        self.world.device().wgpu().and_then(|(device, _)| device.as_webgpu()).cloned().into()
    }

    /// Returns the point of the world under a pixel of the view.
    #[wasm_bindgen(js_name = pointAt)]
    pub fn point_at(&self, x: f64, y: f64) -> Outcome<Vec<f64>> {
        Ok(components(&self.world, self.view.as_ref().ok_or_else(no_view)?.point_at_3d(&self.world, [x, y])))
    }

    /// Returns the pixel of the view that shows a point of the world.
    #[wasm_bindgen(js_name = pixelOf)]
    pub fn pixel_of(&self, point: Vec<f64>) -> Outcome<Vec<f64>> {
        Ok(self.view.as_ref().ok_or_else(no_view)?.pixel_of(&self.world, vector_of(&point)?).to_array().into())
    }
}
