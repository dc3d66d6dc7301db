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
    /// The device that draws the window.
    pub presenter: Device,
    /// The presenter's wgpu device.
    pub device: wgpu::Device,
    /// The presenter's wgpu queue.
    pub queue: wgpu::Queue,
    /// The window's surface. `None` once it is lost, until the next frame makes another.
    surface: Option<wgpu::Surface<'static>>,
    /// The size that the surface is configured for. `None` if it must be configured again.
    configured: Option<[u32; 2]>,
    format: wgpu::TextureFormat,
    renderer: Renderer,
}

/// One of the engine's textures, with the id that egui knows it by.
#[derive(Default)]
pub(super) struct TextureSlot(Option<(wgpu::Texture, egui::TextureId)>);

fn no_adapter() -> Error {
    Error::Window(
        "no adapter can draw in a window here; install a GPU driver or Mesa's lavapipe, or use `throng render`".into(),
    )
}

/// Lists the adapters that can present to `surface`, best first.
fn adapters_for(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Vec<wgpu::Adapter> {
    let mut adapters = Device::adapters_of(instance);
    // Chromium's build of SwiftShader crashes when it is asked about an X11 surface.
    adapters.retain(|adapter| !adapter.get_info().name.contains("SwiftShader"));
    adapters.retain(|adapter| surface.is_some_and(|surface| adapter.is_surface_supported(surface)));
    adapters
}

/// Picks a format that does no sRGB encoding, if there is one. Frames are sRGB already, and pass through it untouched.
fn choose_format(formats: &[wgpu::TextureFormat]) -> Option<wgpu::TextureFormat> {
    use wgpu::TextureFormat::{Bgra8Unorm, Rgba8Unorm};
    formats.iter().find(|format| matches!(format, Bgra8Unorm | Rgba8Unorm)).or(formats.first()).copied()
}

impl Screen {
    /// Returns the screen, and the device of that name for the world. The two share a device, unless the world's is the
    /// CPU.
    pub(super) fn new(
        window: Arc<Window>,
        display: OwnedDisplayHandle,
        device_name: &str,
        needs_adapter: bool,
    ) -> Result<(Self, Device)> {
        let mut descriptor = wgpu::InstanceDescriptor::new_with_display_handle(Box::new(display));
        descriptor.flags = wgpu::InstanceFlags::empty();
        let instance = wgpu::Instance::new(descriptor.with_env());
        let surface = instance.create_surface(window.clone()).ok();
        let adapters = adapters_for(&instance, surface.as_ref());
        let best = adapters.first().ok_or_else(no_adapter)?;

        let device_name = if needs_adapter && device_name.eq_ignore_ascii_case("auto") { "gpu" } else { device_name };
        let world_device = Device::among(device_name, &adapters)?;
        let presenter = if world_device.wgpu().is_some() { world_device.clone() } else { Device::open(best)? };
        let (gpu, queue) = presenter.wgpu().ok_or_else(no_adapter)?;
        let adapter = adapters.iter().find(|adapter| adapter.get_info() == gpu.adapter_info()).unwrap_or(best).clone();

        let formats = surface.as_ref().map(|surface| surface.get_capabilities(&adapter).formats).unwrap_or_default();
        let format = choose_format(&formats).ok_or_else(no_adapter)?;
        let renderer = Renderer::new(gpu, format, RendererOptions { dithering: false, ..Default::default() });
        let screen = Self {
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
        };
        Ok((screen, world_device))
    }

    /// Returns egui's id for `texture`. If `slot` holds another texture, that is freed and replaced.
    pub(super) fn register(
        &mut self,
        slot: &mut TextureSlot,
        texture: Option<&wgpu::Texture>,
    ) -> Option<egui::TextureId> {
        if let Some((registered, id)) = &slot.0
            && texture == Some(registered)
        {
            return Some(*id);
        }
        if let Some((_, old_id)) = slot.0.take() {
            self.renderer.free_texture(&old_id);
        }
        let texture = texture?;
        let view = texture.create_view(&Default::default());
        let id = self.renderer.register_native_texture(&self.device, &view, wgpu::FilterMode::Linear);
        slot.0 = Some((texture.clone(), id));
        Some(id)
    }

    /// Drops the surface, as some systems ask of a program that is suspended.
    pub(super) fn drop_surface(&mut self) {
        self.surface = None;
        self.configured = None;
    }

    /// Returns the texture for the next frame, or `None` if there is none just now. A surface that was lost or out of
    /// date is made or configured again first.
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
        self.surface = Some(surface);
        self.configured = fits.then_some(size);
        texture
    }

    /// Draws and presents a frame of egui's output. Returns whether it could be shown.
    pub(super) fn present(
        &mut self,
        shapes: &[egui::ClippedPrimitive],
        mut textures: egui::TexturesDelta,
        pixels_per_point: f32,
    ) -> bool {
        for (id, changes) in textures.set.drain() {
            for change in &changes {
                self.renderer.update_texture(&self.device, &self.queue, id, change);
            }
        }
        let max_side = self.device.limits().max_texture_dimension_2d;
        let size = <[u32; 2]>::from(self.window.inner_size()).map(|side| side.min(max_side));
        let frame = if size.contains(&0) { None } else { self.acquire(size) };
        let is_shown = frame.is_some();
        if let Some(frame) = frame {
            self.paint(frame, shapes, &ScreenDescriptor { size_in_pixels: size, pixels_per_point });
        }
        for id in textures.free.drain() {
            self.renderer.free_texture(&id);
        }
        is_shown
    }

    fn paint(&mut self, frame: wgpu::SurfaceTexture, shapes: &[egui::ClippedPrimitive], screen: &ScreenDescriptor) {
        let view = frame.texture.create_view(&Default::default());
        let mut encoder = self.device.create_command_encoder(&Default::default());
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
