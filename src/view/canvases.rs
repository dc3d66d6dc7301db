//! A view's canvases, on whichever device holds them.

use glam::UVec4;

use super::bloom::Bloom;
use super::composite::Composite;
use super::cpu::CpuCanvases;
use super::delivery::{Picture, PictureKind};
use super::frame::Frame;
use super::gpu::{CANVAS_PIXEL_BYTES, GpuCanvases, RING};
use super::layers::Side;
use super::linear::Linear;
use super::ops::{Canvas, Op};
use crate::error::Result;
use crate::gpu::{Later, Stream, ready};
use crate::raster::{Pixel, Projection};
use crate::scene::Blend;
use crate::systems::flock::OrderBuffers;
use crate::world::{Systems, World};

/// A view's canvases, in the form of the device that holds them.
pub(super) enum Canvases {
    Cpu(Box<CpuCanvases>),
    Gpu(Box<GpuCanvases>),
}

/// A view's canvases, borrowed together with what their device needs to draw on them.
pub(super) enum RenderTarget<'a> {
    Cpu { canvases: &'a mut CpuCanvases, systems: &'a Systems },
    Gpu { canvases: &'a mut GpuCanvases, stream: &'a mut Stream, systems: &'a Systems },
}

impl Canvases {
    /// Returns the most pixels that a view with these `blends` can hold at once on a world's device.
    pub(super) fn max_pixels(world: &World, blends: &[Blend]) -> u64 {
        let canvases = Canvas::in_use(&world.scene, blends).len() as u64;
        // Allow for a linear picture in each slot of the readback ring, and for two more.
        let pictures = RING as u64 + 2;
        let layers = Side::BOTH.iter().filter(|side| side.is_used(&world.scene)).count() as u64;
        let [_, fronts] = OrderBuffers::bytes_per_pixel(&world.scene);
        let bytes_per_pixel =
            CANVAS_PIXEL_BYTES * (canvases + layers) + fronts + size_of::<[u16; 4]>() as u64 * pictures;
        let device = world.device();
        let by_memory = device.memory().map_or(u64::MAX, |bytes| bytes / bytes_per_pixel);
        let by_binding = device.gpu().map_or(u64::MAX, |gpu| gpu.largest_binding() / CANVAS_PIXEL_BYTES);
        by_memory.min(by_binding)
    }

    /// Allocates blank canvases for `blends` on the world's device.
    pub(super) fn new(world: &mut World, projection: &Projection, blends: &[Blend]) -> Result<Self> {
        let Some(stream) = world.backend.stream() else {
            return Ok(Self::Cpu(Box::new(CpuCanvases::new(
                projection.canvas(),
                &Canvas::in_use(&world.scene, blends),
            ))));
        };
        let gpu = stream.gpu.clone();
        let canvases = gpu.guard(|| GpuCanvases::new(stream, &world.systems, projection, blends, &world.scene))?;
        Ok(Self::Gpu(Box::new(canvases)))
    }

    /// Borrows the canvases for drawing. `world` must be the one that they were made for.
    pub(super) fn target<'a>(&'a mut self, world: &'a mut World) -> RenderTarget<'a> {
        let systems = &world.systems;
        match self {
            Self::Cpu(canvases) => RenderTarget::Cpu { canvases, systems },
            Self::Gpu(canvases) => RenderTarget::Gpu { canvases, stream: world.backend.gpu_stream(), systems },
        }
    }
}

impl RenderTarget<'_> {
    /// Runs `ops` in order. Give the frame's `bloom` if they are the last to draw on it, so that the CPU can downsample
    /// the light on the way.
    pub(super) async fn run(self, ops: &[Op], bloom: Option<&Bloom>) -> Result<()> {
        match self {
            Self::Cpu { canvases, systems } => canvases.run(systems, ops, bloom),
            Self::Gpu { canvases, stream, systems } => {
                for op in ops {
                    canvases.run(stream, systems, op).await?;
                }
            }
        }
        Ok(())
    }

    /// Starts reading back a canvas as it is now.
    pub(super) async fn read_later(self, canvas: Canvas) -> Result<Later<Vec<Pixel>>> {
        match self {
            Self::Cpu { canvases, .. } => Ok(ready(canvases.pixels_mut(canvas).clone())),
            Self::Gpu { canvases, stream, .. } => {
                stream.read_later(canvases.buffer(canvas), canvases.pixel_count as usize).await
            }
        }
    }

    /// Replaces every pixel of a canvas.
    pub(super) async fn write(self, canvas: Canvas, pixels: &[Pixel]) -> Result<()> {
        match self {
            Self::Cpu { canvases, .. } => canvases.pixels_mut(canvas).copy_from_slice(pixels),
            Self::Gpu { canvases, stream, .. } => stream.upload(canvases.buffer(canvas), 0, pixels).await?,
        }
        Ok(())
    }

    /// Composites an opaque frame, and starts it on its way to the host through one `slot` of the readback ring. The
    /// CPU reuses one of the `spare` buffers for it.
    pub(super) fn send(self, composite: &Composite, slot: usize, spare: &mut Vec<Vec<u8>>) -> Result<()> {
        match self {
            Self::Cpu { canvases, systems } => {
                let mut frame = Frame::unwritten(composite.bloom.frame.into(), spare);
                let (pixels, _) = frame.rgba.as_chunks_mut();
                canvases.composite(Some(systems), composite, None, pixels, |colors, at, run| {
                    composite.encode(colors, at, run)
                });
                canvases.finished.push_back(Picture::Opaque(frame));
                Ok(())
            }
            Self::Gpu { canvases, stream, .. } => {
                canvases.composite(stream, composite, None)?;
                canvases.send(stream, slot, size_of::<[u8; 4]>())
            }
        }
    }

    /// Starts the linear picture on its way to the host, through one `slot` of the readback ring.
    #[cfg(feature = "export")]
    pub(super) fn send_linear(self, composite: &Composite, slot: usize) -> Result<()> {
        match self {
            Self::Cpu { canvases, .. } => {
                let pixels = std::mem::take(&mut canvases.linear);
                canvases.finished.push_back(Picture::Linear(Linear::new(composite, pixels)));
                Ok(())
            }
            Self::Gpu { canvases, stream, .. } => canvases.send(stream, slot, size_of::<[u16; 4]>()),
        }
    }

    /// Waits for the oldest picture that was sent, which is of this `kind` and `size` and went through `slot`. A GPU
    /// reuses one of the `spare` buffers for an opaque frame.
    pub(super) async fn receive(
        self,
        kind: PictureKind,
        size: [u32; 2],
        slot: usize,
        spare: &mut Vec<Vec<u8>>,
    ) -> Result<Picture> {
        match self {
            Self::Cpu { canvases, .. } => Ok(canvases.finished.pop_front().expect("a picture was begun")),
            Self::Gpu { canvases, stream, .. } => match kind {
                PictureKind::Opaque => {
                    let mut frame = Frame::unwritten(size, spare);
                    canvases.receive(stream, slot, &mut frame.rgba).await?;
                    Ok(Picture::Opaque(frame))
                }
                PictureKind::Linear { dither } => {
                    let mut pixels = vec![[0; 4]; canvases.pixel_count as usize];
                    canvases.receive(stream, slot, bytemuck::cast_slice_mut(&mut pixels)).await?;
                    Ok(Picture::Linear(Linear { width: size[0], first_row: 0, dither, pixels }))
                }
            },
        }
    }

    /// Composites the linear picture, which stays on the device. If these canvases hold only some rows of the frame,
    /// `small` must be the whole frame's small image for bloom.
    pub(super) fn composite_linear(self, composite: &Composite, small: Option<&[UVec4]>) -> Result<()> {
        let composite = &Composite { is_linear: 1, ..*composite };
        match self {
            Self::Cpu { canvases, systems } => {
                let mut pixels = std::mem::take(&mut canvases.linear);
                pixels.resize((composite.bloom.frame.x * composite.bloom.rows) as usize, [0; 4]);
                canvases.composite(Some(systems), composite, small, &mut pixels, |colors, _, run| {
                    for (pixel, color) in run.iter_mut().zip(colors) {
                        *pixel = color.to_array().map(|value| value as u16);
                    }
                });
                canvases.linear = pixels;
                Ok(())
            }
            Self::Gpu { canvases, stream, .. } => canvases.composite(stream, composite, small),
        }
    }

    /// Waits for the picture that [`composite_linear`](Self::composite_linear) made, and returns it.
    pub(super) async fn read_linear(self, composite: &Composite) -> Result<Linear> {
        let pixels = match self {
            Self::Cpu { canvases, .. } => std::mem::take(&mut canvases.linear),
            Self::Gpu { canvases, stream, .. } => {
                stream.read(&canvases.picture, 0..canvases.pixel_count as usize).await?
            }
        };
        Ok(Linear::new(composite, pixels))
    }

    /// Downsamples the frame's light to bloom's small image, and returns that. Texels outside these canvases' rows are
    /// zero.
    #[cfg(feature = "export")]
    pub(super) async fn read_small(self, composite: &Composite) -> Result<Vec<UVec4>> {
        match self {
            Self::Cpu { canvases, .. } => Ok(composite.bloom.shrink(canvases.pixels_mut(Canvas::Frame(Blend::Add)))),
            Self::Gpu { canvases, stream, .. } => canvases.read_small(stream, &composite.bloom).await,
        }
    }
}
