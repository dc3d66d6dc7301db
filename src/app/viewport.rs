//! Where the window looks, and the textures that it shows. Nothing here changes the world.

use std::time::{Duration, Instant};

use glam::{DVec2, UVec2};

use super::messages::{Mapping, ViewMove};
use super::orbit::Orbit;
use super::screen::Screen;
use crate::{Device, Fit, Result, View, World};

const MIN_ZOOM: f64 = 0.25;
const MAX_ZOOM: f64 = 500.0;
/// Starting to follow an agent zooms in at least this far.
const FOLLOW_ZOOM: f64 = 3.0;
/// The longer side of the minimap's texture, in pixels.
const MINIMAP_SIDE: f64 = 256.0;
/// How often the minimap is redrawn while the world plays.
const MINIMAP_INTERVAL: Duration = Duration::from_millis(300);

/// The part of the world that a view shows, in the terms of the scene's camera.
#[derive(Clone, Copy)]
pub(super) struct Framing {
    /// The point in the middle of the picture.
    pub position: DVec2,
    /// At 1, the whole world just fits.
    pub zoom: f64,
}

impl Framing {
    /// Returns the framing that `view` has now.
    pub(super) fn of(view: &View, world: &World) -> Self {
        let frame = frame_size(view);
        let scale_to_fit = (frame / world.size()).min_element();
        Self { position: view.point_at(world, frame / 2.0), zoom: mapping(view, world).scale / scale_to_fit }
    }
}

struct Minimap {
    view: View,
    texture: wgpu::Texture,
    drawn_at: Option<Instant>,
}

/// The user's own pan and zoom, and the textures on the window's device that views are drawn into.
pub(super) struct Viewport {
    /// The device that draws the window, and its wgpu device and queue.
    pub presenter: Device,
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// The framing that replaces the scene's camera, once the user has moved the view.
    pub framing: Option<Framing>,
    /// What takes the place of that in a 3D world.
    pub orbit: Option<Orbit>,
    /// The flock and the id of the agent that the view follows.
    pub followed: Option<(String, u32)>,
    picture: Option<wgpu::Texture>,
    minimap: Option<Minimap>,
}

/// Returns the size of the view's frame, in pixels.
pub(super) fn frame_size(view: &View) -> DVec2 {
    UVec2::from(view.size()).as_dvec2()
}

/// Returns where the world lies in the view's frame. A 3D world has no such map, so its places stay pixels.
pub(super) fn mapping(view: &View, world: &World) -> Mapping {
    if world.depth().is_some() {
        return Mapping { origin: DVec2::ZERO, scale: 1.0, x_axis: DVec2::X };
    }
    let origin = view.pixel_of(world, [0, 0]);
    let top_edge = view.pixel_of(world, world.size().with_y(0.0)) - origin;
    Mapping { origin, scale: top_edge.length() / world.size().x, x_axis: top_edge / top_edge.length() }
}

/// Returns whether the view shows all of the world, to within a pixel.
fn shows_whole_world(view: &View, world: &World) -> bool {
    let mapping = mapping(view, world);
    let size = world.size();
    let is_shown = |pixel: DVec2| pixel.min(frame_size(view) - pixel).min_element() > -1.0;
    [DVec2::ZERO, size.with_x(0.0), size.with_y(0.0), size].into_iter().all(|corner| is_shown(mapping.pixel(corner)))
}

/// Composites a pixel with straight alpha over black.
fn over_black(&[red, green, blue, alpha]: &[u8; 4]) -> [u8; 4] {
    let darken = |value: u8| ((u32::from(value) * u32::from(alpha) + 127) / 255) as u8;
    [darken(red), darken(green), darken(blue), 255]
}

impl Viewport {
    pub(super) fn new(screen: &Screen) -> Self {
        Self {
            presenter: screen.presenter.clone(),
            device: screen.device.clone(),
            queue: screen.queue.clone(),
            framing: None,
            orbit: None,
            followed: None,
            picture: None,
            minimap: None,
        }
    }

    /// Drops what belongs to one world: the minimap's view, and the agent that is followed.
    pub(super) fn forget_world(&mut self) {
        self.minimap = None;
        self.followed = None;
    }

    /// Changes the framing, and aims `view`. Any move but a zoom stops following an agent.
    pub(super) fn move_view(&mut self, movement: ViewMove, view: &mut View, world: &mut World) -> Result<()> {
        if world.depth().is_some() {
            self.orbit = Orbit::after(self.orbit, &movement, frame_size(view));
            return self.aim(view, world);
        }
        let Framing { position, zoom } = Framing::of(view, world);
        let mapping = mapping(view, world);
        if !matches!(movement, ViewMove::Zoom(..)) {
            self.followed = None;
        }
        self.framing = match movement {
            ViewMove::Pan(pixels) => Some(Framing { position: position - pixels / mapping.scale, zoom }),
            ViewMove::Zoom(factor, pixel) => {
                let new_zoom = (zoom * factor).clamp(MIN_ZOOM, MAX_ZOOM);
                let anchor = mapping.point(pixel);
                Some(Framing { position: anchor + (position - anchor) * zoom / new_zoom, zoom: new_zoom })
            }
            ViewMove::Centre(point) => Some(Framing { position: point, zoom }),
            ViewMove::Follow(flock, point) => {
                self.followed = world.nearest(&flock, point)?.map(|agent| (flock, agent.id));
                Some(Framing { position, zoom: zoom.max(FOLLOW_ZOOM) })
            }
            ViewMove::Home => None,
        };
        self.aim(view, world)
    }

    /// Points `view` at the followed agent, or as the user has framed it, or else with the scene's camera.
    pub(super) fn aim(&mut self, view: &mut View, world: &mut World) -> Result<()> {
        // A scene that is edited can gain or lose its depth.
        if world.depth().is_some() {
            self.framing = None;
        } else {
            self.orbit = None;
        }
        if let Some(Orbit { turn, tilt, distance }) = self.orbit {
            return view.orbit(turn, tilt, distance);
        }
        let agent = match &self.followed {
            Some((flock, id)) => world.agent(flock, *id)?,
            None => None,
        };
        if agent.is_none() {
            self.followed = None;
        }
        let Some(framing) = &mut self.framing else {
            view.follow_camera();
            return Ok(());
        };
        let position = agent.map_or(framing.position, |agent| agent.position);
        framing.position = position.clamp(DVec2::ZERO, world.size());
        view.look_at(framing.position, framing.zoom)
    }

    /// Draws the main picture, and returns its texture.
    pub(super) fn draw_picture(&mut self, view: &mut View, world: &mut World) -> Result<wgpu::Texture> {
        self.aim(view, world)?;
        let reusable = self.picture.take().filter(|texture| [texture.width(), texture.height()] == view.size());
        let texture = reusable.unwrap_or_else(|| self.create_texture(view.size()));
        self.picture = Some(texture.clone());
        self.draw(view, world, &texture)?;
        Ok(texture)
    }

    /// Returns a texture of the whole world, or `None` if `view` shows all of it anyway. The texture is redrawn a few
    /// times a second, and whenever `force` is set.
    pub(super) fn draw_minimap(
        &mut self,
        view: &View,
        world: &mut World,
        force: bool,
    ) -> Result<Option<wgpu::Texture>> {
        if world.depth().is_some() || shows_whole_world(view, world) {
            return Ok(None);
        }
        let mut minimap = match self.minimap.take() {
            Some(minimap) => minimap,
            None => self.create_minimap(world)?,
        };
        if force || minimap.drawn_at.is_none_or(|drawn_at| drawn_at.elapsed() > MINIMAP_INTERVAL) {
            self.draw(&mut minimap.view, world, &minimap.texture)?;
            minimap.drawn_at = Some(Instant::now());
        }
        let texture = minimap.texture.clone();
        self.minimap = Some(minimap);
        Ok(Some(texture))
    }

    fn create_minimap(&self, world: &mut World) -> Result<Minimap> {
        let exact_size = world.size() * MINIMAP_SIDE / world.size().max_element();
        let size = exact_size.round().max(DVec2::ONE).as_uvec2().to_array();
        let mut view = View::new(world, size, Fit::Stretch)?;
        view.look_at(world.size() / 2.0, 1.0)?;
        Ok(Minimap { view, texture: self.create_texture(size), drawn_at: None })
    }

    fn create_texture(&self, [width, height]: [u32; 2]) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("picture"),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8Unorm,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
        })
    }

    /// Draws the view's frame into `texture`. A world on a GPU draws there directly; the CPU's frame is uploaded.
    fn draw(&self, view: &mut View, world: &mut World, texture: &wgpu::Texture) -> Result<()> {
        if world.device().wgpu().is_some() {
            view.draw_into(world, texture)?;
            return world.wait();
        }
        let frame = view.frame(world)?;
        let (pixels, _) = frame.rgba().as_chunks();
        let opaque: Vec<_> = pixels.iter().map(over_black).collect();
        let layout =
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(4 * texture.width()), rows_per_image: None };
        self.queue.write_texture(texture.as_image_copy(), opaque.as_flattened(), layout, texture.size());
        // A window that is hidden submits nothing, and the frames would pile up.
        self.queue.submit([]);
        Ok(())
    }
}
