//! An array that is on the host or on a GPU, so that all but a colony's rules is written once for both.

use std::borrow::Cow;
use std::ops::{Deref, DerefMut, Range};

use bytemuck::Pod;

use crate::error::Result;
use crate::gpu::Stream;
use crate::record::{Reader, ensure_valid};

/// The way to the GPU; `None` on the CPU device.
pub(crate) type Link<'a> = Option<&'a mut Stream>;

/// As a slice it is the CPU device's array, and empty on a GPU.
#[derive(Default)]
pub(crate) struct Array<T> {
    name: &'static str,
    length: usize,
    host: Vec<T>,
    buffer: Option<wgpu::Buffer>,
}

impl<T: Pod> Array<T> {
    /// Zeros. `name` is that of its variable in WGSL.
    pub(crate) fn new(link: &Link, name: &'static str, length: usize) -> Self {
        // A binding must hold one item.
        let buffer = link.as_ref().map(|stream| stream.gpu.storage(name, (length.max(1) * size_of::<T>()) as u64));
        Self { name, length, host: bytemuck::zeroed_vec(if link.is_some() { 0 } else { length }), buffer }
    }

    pub(crate) fn holding(link: &mut Link, name: &'static str, items: &[T]) -> Result<Self> {
        let mut array = Self::new(link, name, items.len());
        array.write(link, 0, items).map(|()| array)
    }

    /// Its items, on whichever device.
    pub(crate) fn length(&self) -> usize {
        self.length
    }

    pub(crate) fn binding(&self) -> Option<(&'static str, &wgpu::Buffer)> {
        self.buffer.as_ref().map(|buffer| (self.name, buffer))
    }

    pub(crate) fn read(&self, link: &mut Link) -> Result<Cow<'_, [T]>> {
        self.read_range(link, 0..self.length)
    }

    /// On a GPU, ranges that are read or written must start and end on whole words.
    pub(crate) fn read_range(&self, link: &mut Link, range: Range<usize>) -> Result<Cow<'_, [T]>> {
        match (&self.buffer, link) {
            (Some(buffer), Some(stream)) => stream.read(buffer, range).map(Cow::Owned),
            _ => Ok(Cow::Borrowed(&self.host[range])),
        }
    }

    pub(crate) fn write(&mut self, link: &mut Link, first: usize, items: &[T]) -> Result<()> {
        match (&self.buffer, link) {
            (Some(buffer), Some(stream)) => stream.write(buffer, first, items)?,
            _ => self.host[first..][..items.len()].copy_from_slice(items),
        }
        Ok(())
    }

    /// The next list of a checkpoint, which must be as long as this array.
    pub(crate) fn listed(&self, from: &mut Reader) -> Result<Vec<T>> {
        from.words().and_then(|items| ensure_valid(items.len() == self.length).map(|()| items))
    }

    pub(crate) fn clear(&mut self, link: &mut Link) {
        match (&self.buffer, link) {
            (Some(buffer), Some(stream)) => stream.batch.clear(buffer),
            // Fresh zeros take no memory until they are written.
            _ => self.host = bytemuck::zeroed_vec(self.length),
        }
    }
}

impl<T> Deref for Array<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.host
    }
}

impl<T> DerefMut for Array<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.host
    }
}
