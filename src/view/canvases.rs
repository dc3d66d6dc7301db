//! A view's canvases, on whichever device holds them.

use std::collections::VecDeque;

use glam::UVec4;

use super::bloom::Bloom;
use super::cpu::CpuCanvases;
use super::develop::Develop;
use super::frame::Frame;
use super::gpu::{GpuCanvases, RING};
use super::layers::{Canvas, Op};
use super::linear::Linear;
use crate::error::Result;
use crate::raster::{Pixel, Projection};
use crate::scene::Blend;
use crate::world::{Backend, OnCpu, OnGpu, World};

pub(super) enum Canvases {
    /// With the frames that have been begun.
    Cpu(CpuCanvases, VecDeque<Frame>),
    Gpu(Box<GpuCanvases>),
}

/// Canvases with the device that they are on.
pub(super) enum Easel<'a> {
    Cpu(&'a mut CpuCanvases, &'a mut VecDeque<Frame>, &'a OnCpu),
    Gpu(&'a mut GpuCanvases, &'a mut OnGpu),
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
        Ok(match &mut world.backend {
            Backend::Cpu(_) => Self::Cpu(CpuCanvases::new(projection.canvas(), blends), VecDeque::new()),
            Backend::Gpu(on) => Self::Gpu(Box::new(
                on.stream.gpu.clone().guard(|| GpuCanvases::new(on, projection, blends, &world.scene))?,
            )),
        })
    }

    pub(super) fn on<'a>(&'a mut self, world: &'a mut World) -> Easel<'a> {
        match (self, &mut world.backend) {
            (Self::Cpu(canvases, ready), Backend::Cpu(on)) => Easel::Cpu(canvases, ready, on),
            (Self::Gpu(canvases), Backend::Gpu(on)) => Easel::Gpu(canvases, on),
            _ => unreachable!("a view is on its world's device"),
        }
    }
}

impl Easel<'_> {
    /// Runs `ops` in order. `bloom` is the frame's, if they are the last to draw on it.
    pub(super) fn run(self, ops: &[Op], bloom: Option<&Bloom>) -> Result<()> {
        match self {
            Self::Cpu(canvases, _, on) => canvases.run(on, ops, bloom),
            Self::Gpu(canvases, on) => {
                for op in ops {
                    canvases.run(on, op)?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn read(self, canvas: Canvas) -> Result<Vec<Pixel>> {
        match self {
            Self::Cpu(canvases, ..) => Ok(canvases.of(canvas).clone()),
            Self::Gpu(canvases, on) => on.stream.read(canvases.of(canvas), 0..canvases.pixels as usize),
        }
    }

    pub(super) fn write(self, canvas: Canvas, pixels: &[Pixel]) -> Result<()> {
        match self {
            Self::Cpu(canvases, ..) => canvases.of(canvas).copy_from_slice(pixels),
            Self::Gpu(canvases, on) => on.stream.write(canvases.of(canvas), 0, pixels)?,
        }
        Ok(())
    }

    /// Starts an opaque frame on its way to the host, through one slot of the ring.
    pub(super) fn send(self, develop: &Develop, slot: usize) -> Result<()> {
        match self {
            Self::Cpu(canvases, ready, on) => {
                let mut frame = Frame::blank(develop.bloom.frame.into());
                let pixels = frame.rgba.as_chunks_mut().0;
                canvases.develop(on, develop, None, pixels, |colors, y, row| develop.encode(colors, y, row));
                ready.push_back(frame);
                Ok(())
            }
            Self::Gpu(canvases, on) => {
                canvases.develop(&mut on.stream, develop, None).and_then(|()| canvases.send(&mut on.stream, slot))
            }
        }
    }

    pub(super) fn receive(self, size: [u32; 2], slot: usize) -> Result<Frame> {
        match self {
            Self::Cpu(_, ready, _) => Ok(ready.pop_front().expect("a frame was begun")),
            Self::Gpu(canvases, on) => {
                let mut frame = Frame::blank(size);
                canvases.receive(&on.stream, slot, &mut frame.rgba).map(|()| frame)
            }
        }
    }

    /// `small` is the whole frame's light for the bloom, if these canvases hold only some of its rows.
    pub(super) fn linear(self, develop: &Develop, small: Option<&[UVec4]>) -> Result<Linear> {
        let (bloom, develop) = (develop.bloom, &Develop { deep: 1, ..*develop });
        let count = (bloom.frame.x * bloom.rows) as usize;
        let pixels = match self {
            Self::Cpu(canvases, _, on) => {
                let mut pixels = vec![[0; 4]; count];
                canvases.develop(on, develop, small, &mut pixels, |colors, _, row| {
                    row.iter_mut()
                        .zip(colors)
                        .for_each(|(pixel, color)| *pixel = color.to_array().map(|value| value as u16))
                });
                pixels
            }
            Self::Gpu(canvases, on) => {
                canvases.develop(&mut on.stream, develop, small)?;
                on.stream.read(&canvases.picture, 0..count)?
            }
        };
        Ok(Linear { width: bloom.frame.x, first_row: bloom.first_row, dither: develop.dither != 0, pixels })
    }

    /// These rows' part of the small image that bloom is made from. The rest is zero.
    #[cfg(feature = "export")]
    pub(super) fn small(self, develop: &Develop) -> Result<Vec<UVec4>> {
        match self {
            Self::Cpu(canvases, ..) => Ok(develop.bloom.shrink(canvases.of(Canvas::Frame(Blend::Add)))),
            Self::Gpu(canvases, on) => canvases.small(&mut on.stream, &develop.bloom),
        }
    }
}
