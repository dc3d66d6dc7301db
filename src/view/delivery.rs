//! Pictures on their way from a view to the host, a few at a time, so that the device need not wait.

use super::composite::Composite;
use super::frame::Frame;
use super::gpu::RING;
use super::linear::Linear;
use super::picture::View;
use crate::error::Result;
use crate::world::World;

/// The kind of a [`Picture`] that is still on its way to the host.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "export"), expect(dead_code))]
pub(super) enum PictureKind {
    Opaque,
    Linear { dither: bool },
}

/// A picture that has arrived on the host.
#[cfg_attr(not(feature = "export"), expect(dead_code))]
pub(crate) enum Picture {
    /// A finished frame, in sRGB bytes.
    Opaque(Frame),
    /// A picture in linear light, which the host has yet to encode.
    Linear(Linear),
}

impl View {
    /// Composites what was drawn as an opaque frame, and starts it on its way to the host.
    pub(crate) fn begin_frame(&mut self, world: &mut World, composite: &Composite) -> Result<()> {
        let slot = self.next_slot();
        self.canvases.target(world).send(composite, slot, &mut self.spare_buffers)?;
        self.in_flight.push_back(PictureKind::Opaque);
        Ok(())
    }

    /// Starts the picture that was composited in linear light on its way to the host.
    #[cfg(feature = "export")]
    pub(crate) fn begin_linear(&mut self, world: &mut World, composite: &Composite) -> Result<()> {
        let slot = self.next_slot();
        self.canvases.target(world).send_linear(composite, slot)?;
        self.in_flight.push_back(PictureKind::Linear { dither: composite.dither != 0 });
        Ok(())
    }

    /// Takes back the pixels of a frame that is done with. Fresh memory for each would cost a page fault every 4 kB.
    #[cfg(feature = "export")]
    pub(crate) fn recycle(&mut self, rgba: Vec<u8>) {
        if self.spare_buffers.len() < RING {
            self.spare_buffers.push(rgba);
        }
    }

    /// Returns the slot of the readback ring that the next picture goes through.
    fn next_slot(&self) -> usize {
        (self.received + self.in_flight.len()) % RING
    }

    /// Returns how many pictures have been begun and not yet taken. There can be [`RING`] at most.
    #[cfg(feature = "export")]
    pub(crate) fn pictures_waiting(&self) -> usize {
        self.in_flight.len()
    }

    /// Waits for the oldest picture that has been begun, and returns it. It panics if there is none.
    pub(crate) async fn take_picture(&mut self, world: &mut World) -> Result<Picture> {
        let kind = self.in_flight.pop_front().expect("a picture was begun");
        let size = self.size();
        let slot = self.received % RING;
        self.received += 1;
        self.canvases.target(world).receive(kind, size, slot, &mut self.spare_buffers).await
    }
}
