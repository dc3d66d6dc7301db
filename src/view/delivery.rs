//! Pictures on their way from a view to the host, a few at a time, so that the device need not wait.

use super::composite::Composite;
use super::frame::Frame;
use super::gpu::RING;
use super::linear::Linear;
use super::picture::View;
use crate::error::Result;
use crate::world::World;

/// What was begun.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "export"), expect(dead_code))]
pub(super) enum Sent {
    Bytes,
    Linear { dither: bool },
}

/// A picture that has arrived.
#[cfg_attr(not(feature = "export"), expect(dead_code))]
pub(crate) enum Picture {
    Opaque(Frame),
    Linear(Linear),
}

impl View {
    /// Composites what was drawn as an opaque frame, and starts it on its way to the host.
    pub(crate) fn begin_frame(&mut self, world: &mut World, composite: &Composite) -> Result<()> {
        let slot = self.next_slot();
        self.canvases.on(world).send(composite, slot, &mut self.spare)?;
        self.sent.push_back(Sent::Bytes);
        Ok(())
    }

    /// Starts the picture that was composited in linear light on its way to the host.
    #[cfg(feature = "export")]
    pub(crate) fn begin_linear(&mut self, world: &mut World, composite: &Composite) -> Result<()> {
        let slot = self.next_slot();
        self.canvases.on(world).send_linear(composite, slot)?;
        self.sent.push_back(Sent::Linear { dither: composite.dither != 0 });
        Ok(())
    }

    /// Takes back the pixels of a frame that is done with. Fresh memory for each would cost a page fault every 4 kB.
    #[cfg(feature = "export")]
    pub(crate) fn recycle(&mut self, rgba: Vec<u8>) {
        if self.spare.len() < RING {
            self.spare.push(rgba);
        }
    }

    fn next_slot(&self) -> usize {
        (self.received + self.sent.len()) % RING
    }

    /// Pictures begun and not yet taken. There can be [`RING`] at most.
    #[cfg(feature = "export")]
    pub(crate) fn pictures_waiting(&self) -> usize {
        self.sent.len()
    }

    /// The oldest picture that has been begun.
    pub(crate) async fn take_picture(&mut self, world: &mut World) -> Result<Picture> {
        let sent = self.sent.pop_front().expect("a picture was begun");
        let (size, slot) = (self.size(), self.received % RING);
        self.received += 1;
        self.canvases.on(world).receive(sent, size, slot, &mut self.spare).await
    }
}
