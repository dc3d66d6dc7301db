//! The window's surface, and drawing the controls on it.

use std::sync::Arc;

use egui_wgpu::{Renderer, RendererOptions, ScreenDescriptor};
use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

use crate::{Device, Error, Result};

pub(super) struct Screen {
    pub window: Arc<Window>,
    instance: wgpu::Instance,
    adapter: wgpu::Adapter,
    /// The device that draws the window, and its wgpu parts.
    pub presenter: Device,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// `None` once it is lost, until the next frame makes another.
    surface: Option<wgpu::Surface<'static>>,
    /// The size that it was last set up for.
    configured: Option<[u32; 2]>,
    format: wgpu::TextureFormat,
    renderer: Renderer,
}

/// One of the engine's textures, as the controls know it.
#[derive(Default)]
pub(super) struct TextureSlot(Option<(wgpu::Texture, egui::TextureId)>);

impl Screen {
    /// Returns the device for the world too: the one named, which is the screen's own unless it is the CPU.
    pub(super) fn new(
        window: Arc<Window>,
        display: OwnedDisplayHandle,
        name: &str,
        needs_adapter: bool,
    ) -> Result<(Self, Device)> {
        let mut descriptor = wgpu::InstanceDescriptor::new_with_display_handle(Box::new(display));
        descriptor.flags = wgpu::InstanceFlags::empty();
        let instance = wgpu::Instance::new(descriptor.with_env());
        let (surface, mut adapters) = (instance.create_surface(window.clone()).ok(), Device::adapters_of(&instance));
        // Chromium's build of SwiftShader crashes when it is asked about an X11 surface.
        adapters.retain(|adapter| !adapter.get_info().name.contains("SwiftShader"));
        adapters.retain(|adapter| surface.as_ref().is_some_and(|surface| adapter.is_surface_supported(surface)));
        let none = || {
            Error::Window(
                "no adapter can draw in a window here; install a GPU driver or Mesa's lavapipe, or use `throng render`"
                    .into(),
            )
        };
        let best = adapters.first().ok_or_else(none)?;
        let device =
            Device::among(if needs_adapter && name.eq_ignore_ascii_case("auto") { "gpu" } else { name }, &adapters)?;
        let presenter = if device.wgpu().is_some() { device.clone() } else { Device::open(best)? };
        let (gpu, queue) = presenter.wgpu().ok_or_else(none)?;
        let adapter = adapters.iter().find(|adapter| adapter.get_info() == gpu.adapter_info()).unwrap_or(best).clone();
        let formats = surface.as_ref().map(|surface| surface.get_capabilities(&adapter).formats).unwrap_or_default();
        // Frames are sRGB already, and pass through such a format untouched.
        let plain = |format: &&wgpu::TextureFormat| {
            matches!(format, wgpu::TextureFormat::Bgra8Unorm | wgpu::TextureFormat::Rgba8Unorm)
        };
        let format = *formats.iter().find(plain).or(formats.first()).ok_or_else(none)?;
        let renderer = Renderer::new(gpu, format, RendererOptions { dithering: false, ..Default::default() });
        Ok((
            Self {
                window,
                instance,
                adapter,
                presenter: presenter.clone(),
                device: gpu.clone(),
                queue: queue.clone(),
                surface,
                configured: None,
                format,
                renderer,
            },
            device,
        ))
    }

    pub(super) fn id_of(
        &mut self,
        shown: &mut TextureSlot,
        texture: Option<&wgpu::Texture>,
    ) -> Option<egui::TextureId> {
        if shown.0.as_ref().map(|(known, _)| known) != texture {
            shown.0.take().iter().for_each(|(_, id)| self.renderer.free_texture(id));
            let view = texture?.create_view(&Default::default());
            shown.0 = Some((
                texture?.clone(),
                self.renderer.register_native_texture(&self.device, &view, wgpu::FilterMode::Linear),
            ));
        }
        shown.0.as_ref().map(|(_, id)| *id)
    }

    /// Gives the surface up, as some systems ask of a program that is put aside.
    pub(super) fn lose_surface(&mut self) {
        (self.surface, self.configured) = (None, None);
    }

    /// `None` if there is nothing to draw on just now. It makes good a surface that is lost or out of date.
    fn acquire(&mut self, size: [u32; 2]) -> Option<wgpu::SurfaceTexture> {
        let surface = self.surface.take().or_else(|| self.instance.create_surface(self.window.clone()).ok())?;
        if self.configured.take() != Some(size) {
            let config = surface.get_default_config(&self.adapter, size[0], size[1])?;
            // A window can change size while this runs. That is no fault of the device's, which the world shares.
            let scope = self.device.push_error_scope(wgpu::ErrorFilter::Validation);
            let config = wgpu::SurfaceConfiguration {
                format: self.format,
                present_mode: wgpu::PresentMode::AutoVsync,
                ..config
            };
            self.presenter.between_submissions(|| surface.configure(&self.device, &config));
            if pollster::block_on(scope.pop()).is_some() {
                self.surface = Some(surface);
                return None;
            }
        }
        let (texture, fits) = match surface.get_current_texture() {
            wgpu::CurrentSurfaceTexture::Success(texture) => (Some(texture), true),
            wgpu::CurrentSurfaceTexture::Timeout | wgpu::CurrentSurfaceTexture::Occluded => (None, true),
            wgpu::CurrentSurfaceTexture::Suboptimal(texture) => (Some(texture), false),
            wgpu::CurrentSurfaceTexture::Outdated => (None, false),
            wgpu::CurrentSurfaceTexture::Lost | wgpu::CurrentSurfaceTexture::Validation => return None,
        };
        (self.surface, self.configured) = (Some(surface), fits.then_some(size));
        texture
    }

    /// Returns whether it could be shown.
    pub(super) fn present(
        &mut self,
        shapes: &[egui::ClippedPrimitive],
        mut textures: egui::TexturesDelta,
        pixels_per_point: f32,
    ) -> bool {
        for (id, changes) in textures.set.drain() {
            changes.iter().for_each(|change| self.renderer.update_texture(&self.device, &self.queue, id, change));
        }
        let size = <[u32; 2]>::from(self.window.inner_size())
            .map(|side| side.min(self.device.limits().max_texture_dimension_2d));
        let frame = if size.contains(&0) { None } else { self.acquire(size) };
        let shown =
            frame.map(|frame| self.paint(frame, shapes, &ScreenDescriptor { size_in_pixels: size, pixels_per_point }));
        textures.free.drain().for_each(|id| self.renderer.free_texture(&id));
        shown.is_some()
    }

    fn paint(&mut self, frame: wgpu::SurfaceTexture, shapes: &[egui::ClippedPrimitive], screen: &ScreenDescriptor) {
        let (view, mut encoder) =
            (frame.texture.create_view(&Default::default()), self.device.create_command_encoder(&Default::default()));
        let uploads = self.renderer.update_buffers(&self.device, &self.queue, &mut encoder, shapes, screen);
        let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store: wgpu::StoreOp::Store };
        let color_attachments =
            &[Some(wgpu::RenderPassColorAttachment { view: &view, depth_slice: None, resolve_target: None, ops })];
        let mut pass = encoder
            .begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() })
            .forget_lifetime();
        self.renderer.render(&mut pass, shapes, screen);
        drop(pass);
        self.queue.submit(uploads.into_iter().chain([encoder.finish()]));
        self.window.pre_present_notify();
        self.queue.present(frame);
    }
}
