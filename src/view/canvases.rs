//! A view's canvases, on whichever device holds them.

use std::collections::VecDeque;

use glam::UVec4;

use super::bloom::Bloom;
use super::composite::Composite;
use super::cpu::CpuCanvases;
use super::delivery::{Picture, Sent};
use super::frame::Frame;
use super::gpu::{GpuCanvases, RING};
use super::layers::{Canvas, Op};
use super::linear::Linear;
use crate::error::Result;
use crate::gpu::{Later, Stream, ready};
use crate::raster::{Pixel, Projection};
use crate::scene::Blend;
use crate::world::{Systems, World};

pub(super) enum Canvases {
    /// With the pictures that have been begun.
    Cpu(Box<CpuCanvases>, VecDeque<Picture>),
    Gpu(Box<GpuCanvases>),
}

/// Canvases with the device that they are on.
pub(super) enum RenderTarget<'a> {
    Cpu(&'a mut CpuCanvases, &'a mut VecDeque<Picture>, &'a Systems),
    Gpu(&'a mut GpuCanvases, &'a mut Stream, &'a Systems),
}

impl Canvases {
    /// The most pixels that a view with these blends can hold at once on a world's device.
    pub(super) fn most_pixels(world: &World, blends: &[Blend]) -> u64 {
        let canvases = Canvas::ALL.iter().filter(|canvas| blends.contains(&canvas.blend())).count() as u64;
        let by_memory = world.device().memory().map(|bytes| bytes / (16 * canvases + 8 * (RING as u64 + 2)));
        by_memory
            .into_iter()
            .chain(world.device().gpu().map(|gpu| gpu.largest_binding() / 16))
            .min()
            .unwrap_or(u64::MAX)
    }

    pub(super) fn new(world: &mut World, projection: &Projection, blends: &[Blend]) -> Result<Self> {
        let Some(stream) = world.backend.stream() else {
            return Ok(Self::Cpu(Box::new(CpuCanvases::new(projection.canvas(), blends)), VecDeque::new()));
        };
        let gpu = stream.gpu.clone();
        let canvases = gpu.guard(|| GpuCanvases::new(stream, &world.systems, projection, blends, &world.scene))?;
        Ok(Self::Gpu(Box::new(canvases)))
    }

    pub(super) fn on<'a>(&'a mut self, world: &'a mut World) -> RenderTarget<'a> {
        match self {
            Self::Cpu(canvases, begun) => RenderTarget::Cpu(canvases, begun, &world.systems),
            Self::Gpu(canvases) => RenderTarget::Gpu(canvases, world.backend.gpu_stream(), &world.systems),
        }
    }
}

impl RenderTarget<'_> {
    /// Runs `ops` in order. `bloom` is the frame's, if they are the last to draw on it.
    pub(super) async fn run(self, ops: &[Op], bloom: Option<&Bloom>) -> Result<()> {
        match self {
            Self::Cpu(canvases, _, systems) => canvases.run(systems, ops, bloom),
            Self::Gpu(canvases, stream, systems) => {
                for op in ops {
                    canvases.run(stream, systems, op).await?;
                }
            }
        }
        Ok(())
    }

    pub(super) async fn read_later(self, canvas: Canvas) -> Result<Later<Vec<Pixel>>> {
        match self {
            Self::Cpu(canvases, ..) => Ok(ready(canvases.of(canvas).clone())),
            Self::Gpu(canvases, stream, _) => stream.read_later(canvases.of(canvas), canvases.pixels as usize).await,
        }
    }

    pub(super) async fn write(self, canvas: Canvas, pixels: &[Pixel]) -> Result<()> {
        match self {
            Self::Cpu(canvases, ..) => canvases.of(canvas).copy_from_slice(pixels),
            Self::Gpu(canvases, stream, _) => stream.upload(canvases.of(canvas), 0, pixels).await?,
        }
        Ok(())
    }

    /// Starts an opaque frame on its way to the host, through one slot of the ring.
    pub(super) fn send(self, composite: &Composite, slot: usize, spare: &mut Vec<Vec<u8>>) -> Result<()> {
        match self {
            Self::Cpu(canvases, begun, systems) => {
                let mut frame = Frame::unwritten(composite.bloom.frame.into(), spare);
                let pixels = frame.rgba.as_chunks_mut().0;
                canvases
                    .composite(systems, composite, None, pixels, |colors, at, run| composite.encode(colors, at, run));
                begun.push_back(Picture::Opaque(frame));
                Ok(())
            }
            Self::Gpu(canvases, stream, _) => {
                canvases.composite(stream, composite, None)?;
                canvases.send(stream, slot, size_of::<[u8; 4]>())
            }
        }
    }

    /// Starts the linear picture on its way to the host, through one slot of the ring.
    #[cfg(feature = "export")]
    pub(super) fn send_linear(self, composite: &Composite, slot: usize) -> Result<()> {
        match self {
            Self::Cpu(canvases, begun, _) => {
                begun.push_back(Picture::Linear(Linear::new(composite, std::mem::take(&mut canvases.linear))));
                Ok(())
            }
            Self::Gpu(canvases, stream, _) => canvases.send(stream, slot, size_of::<[u16; 4]>()),
        }
    }

    pub(super) async fn receive(
        self,
        sent: Sent,
        size: [u32; 2],
        slot: usize,
        spare: &mut Vec<Vec<u8>>,
    ) -> Result<Picture> {
        match (self, sent) {
            (Self::Cpu(_, begun, _), _) => Ok(begun.pop_front().expect("a picture was begun")),
            (Self::Gpu(canvases, stream, _), Sent::Bytes) => {
                let mut frame = Frame::unwritten(size, spare);
                canvases.receive(stream, slot, &mut frame.rgba).await?;
                Ok(Picture::Opaque(frame))
            }
            (Self::Gpu(canvases, stream, _), Sent::Linear { dither }) => {
                let mut pixels = vec![[0; 4]; canvases.pixels as usize];
                canvases.receive(stream, slot, bytemuck::cast_slice_mut(&mut pixels)).await?;
                Ok(Picture::Linear(Linear { width: size[0], first_row: 0, dither, pixels }))
            }
        }
    }

    /// Makes the linear picture, which stays on the device. `small` is the whole frame's light for the bloom, if
    /// these canvases hold only some of its rows.
    pub(super) fn composite_linear(self, composite: &Composite, small: Option<&[UVec4]>) -> Result<()> {
        let composite = &Composite { deep: 1, ..*composite };
        match self {
            Self::Cpu(canvases, _, systems) => {
                let mut pixels = std::mem::take(&mut canvases.linear);
                pixels.resize((composite.bloom.frame.x * composite.bloom.rows) as usize, [0; 4]);
                canvases.composite(systems, composite, small, &mut pixels, |colors, _, row| {
                    for (pixel, color) in row.iter_mut().zip(colors) {
                        *pixel = color.to_array().map(|value| value as u16);
                    }
                });
                canvases.linear = pixels;
                Ok(())
            }
            Self::Gpu(canvases, stream, _) => canvases.composite(stream, composite, small),
        }
    }

    pub(super) async fn read_linear(self, composite: &Composite) -> Result<Linear> {
        let pixels = match self {
            Self::Cpu(canvases, ..) => std::mem::take(&mut canvases.linear),
            Self::Gpu(canvases, stream, _) => stream.read(&canvases.picture, 0..canvases.pixels as usize).await?,
        };
        Ok(Linear::new(composite, pixels))
    }

    /// These rows' part of the small image that bloom is made from. The rest is zero.
    #[cfg(feature = "export")]
    pub(super) async fn small(self, composite: &Composite) -> Result<Vec<UVec4>> {
        match self {
            Self::Cpu(canvases, ..) => Ok(composite.bloom.shrink(canvases.of(Canvas::Frame(Blend::Add)))),
            Self::Gpu(canvases, stream, _) => canvases.small(stream, &composite.bloom).await,
        }
    }
}
