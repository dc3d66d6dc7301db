//! Where the window looks, and the pictures that it shows. Nothing here changes the world.

use std::time::{Duration, Instant};

use glam::DVec2;

use super::messages::{Mapping, ViewMove};
use crate::{Fit, Result, View, World};

const ZOOMS: std::ops::RangeInclusive<f64> = 0.25..=500.0;
/// In pixels.
const MINIMAP_SIDE: f64 = 256.0;
const MINIMAP_INTERVAL: Duration = Duration::from_millis(300);

/// A texture of the window's device that a view is shown in.
struct Pane(wgpu::Texture);

impl Pane {
    fn new(device: &wgpu::Device, [width, height]: [u32; 2]) -> Self {
        Self(device.create_texture(&wgpu::TextureDescriptor {
            label: Some("picture"),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8Unorm,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        }))
    }
}

pub(super) struct Viewport {
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// A position and zoom in place of the scene's camera.
    pub lens: Option<(DVec2, f64)>,
    /// A flock, and the id of one of its agents.
    pub followed: Option<(String, u32)>,
    picture: Option<Pane>,
    minimap: Option<(View, Pane, Option<Instant>)>,
}

pub(super) fn mapping(view: &View, world: &World) -> Mapping {
    let origin = view.pixel_of(world, [0, 0]);
    Mapping { origin, scale: (view.pixel_of(world, world.size()) - origin).x / world.size().x }
}

/// The position and zoom that `view` has now.
pub(super) fn lens_of(view: &View, world: &World) -> (DVec2, f64) {
    let frame = glam::UVec2::from(view.size()).as_dvec2();
    (view.point_at(world, frame / 2.0), mapping(view, world).scale / (frame / world.size()).min_element())
}

impl Viewport {
    pub(super) fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self { device: device.clone(), queue: queue.clone(), lens: None, followed: None, picture: None, minimap: None }
    }

    /// The minimap's view is of one world.
    pub(super) fn forget_world(&mut self) {
        (self.minimap, self.followed) = (None, None);
    }

    pub(super) fn look(&mut self, look: ViewMove, view: &mut View, world: &mut World) -> Result<()> {
        let ((position, zoom), at) = (lens_of(view, world), mapping(view, world));
        let followed = self.followed.take();
        self.lens = match look {
            ViewMove::Pan(pixels) => Some((position - pixels / at.scale, zoom)),
            ViewMove::Zoom(factor, pixel) => {
                let closer = (zoom * factor).clamp(*ZOOMS.start(), *ZOOMS.end());
                self.followed = followed;
                Some((at.point(pixel) + (position - at.point(pixel)) * zoom / closer, closer))
            }
            ViewMove::Centre(point) => Some((point, zoom)),
            ViewMove::Follow(flock, point) => {
                self.followed = world.nearest(&flock, point)?.map(|agent| (flock, agent.id));
                Some((position, zoom.max(3.0)))
            }
            ViewMove::Home => None,
        };
        self.aim(view, world)
    }

    /// Points `view` as the user has asked.
    pub(super) fn aim(&mut self, view: &mut View, world: &mut World) -> Result<()> {
        let agent = self.followed.as_ref().map(|(flock, id)| world.agent(flock, *id)).transpose()?.flatten();
        self.followed.take_if(|_| agent.is_none());
        let Some((position, zoom)) = &mut self.lens else {
            view.follow_camera();
            return Ok(());
        };
        *position = agent.map_or(*position, |agent| agent.position).clamp(DVec2::ZERO, world.size());
        view.look_at(*position, *zoom)
    }

    /// On an adapter the frame never leaves it.
    fn show(&self, view: &mut View, world: &mut World, Pane(texture): &Pane) -> Result<wgpu::Texture> {
        if world.device().wgpu().is_some() {
            view.draw_into(world, texture)?;
            world.wait()?;
        } else {
            let frame = view.frame(world)?;
            let over_black = |&[red, green, blue, alpha]: &[u8; 4]| {
                let [red, green, blue] =
                    [red, green, blue].map(|value| ((u32::from(value) * u32::from(alpha) + 127) / 255) as u8);
                [red, green, blue, 255]
            };
            let pixels: Vec<_> = frame.rgba().as_chunks().0.iter().map(over_black).collect();
            let layout = wgpu::TexelCopyBufferLayout {
                offset: 0,
                bytes_per_row: Some(4 * texture.width()),
                rows_per_image: None,
            };
            self.queue.write_texture(texture.as_image_copy(), pixels.as_flattened(), layout, texture.size());
            // A window that is hidden submits nothing, and the frames would pile up.
            self.queue.submit([]);
        }
        Ok(texture.clone())
    }

    pub(super) fn picture(&mut self, view: &mut View, world: &mut World) -> Result<wgpu::Texture> {
        self.aim(view, world)?;
        let fits = |Pane(texture): &Pane| [texture.width(), texture.height()] == view.size();
        let pane = self.picture.take().filter(fits).unwrap_or_else(|| Pane::new(&self.device, view.size()));
        let shown = self.show(view, world, &pane);
        self.picture = Some(pane);
        shown
    }

    /// The whole world, while `view` shows only part of it. It is redrawn a few times a second, or `now`.
    pub(super) fn minimap(&mut self, view: &View, world: &mut World, now: bool) -> Result<Option<wgpu::Texture>> {
        let (at, frame) = (mapping(view, world), glam::UVec2::from(view.size()).as_dvec2());
        if at.origin.min_element() > -1.0 && (frame - at.pixel(world.size())).min_element() > -1.0 {
            return Ok(None);
        }
        let (mut small, pane, mut drawn) = match self.minimap.take() {
            Some(minimap) => minimap,
            None => {
                let size = (world.size() * MINIMAP_SIDE / world.size().max_element())
                    .round()
                    .max(DVec2::ONE)
                    .as_uvec2()
                    .into();
                let mut small = View::new(world, size, Fit::Stretch)?;
                small.look_at(world.size() / 2.0, 1.0)?;
                (small, Pane::new(&self.device, size), None)
            }
        };
        if now || drawn.is_none_or(|drawn| drawn.elapsed() > MINIMAP_INTERVAL) {
            self.show(&mut small, world, &pane)?;
            drawn = Some(Instant::now());
        }
        Ok(Some(self.minimap.insert((small, pane, drawn)).1.0.clone()))
    }
}
