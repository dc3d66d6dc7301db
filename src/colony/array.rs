//! An array that is on the host or on a GPU, so that only a colony's rules need a version for each.

use std::borrow::Cow;
use std::ops::{Index, IndexMut, Range};
use std::slice::SliceIndex;

use bytemuck::Pod;

use crate::error::Result;
use crate::gpu::Backend;
use crate::record::{Reader, ensure_valid};

/// An array on its world's device. On the CPU device it can be indexed, or borrowed whole with [`host`](Self::host).
/// On a GPU either of those panics.
#[derive(Default)]
pub(crate) struct Array<T> {
    /// The name of the array's variable in WGSL.
    name: &'static str,
    /// The number of items, on either device.
    length: usize,
    /// The items, on the CPU device.
    host: Vec<T>,
    /// The items, on a GPU.
    buffer: Option<wgpu::Buffer>,
}

impl<T: Pod + Send + Sync> Array<T> {
    /// Makes an array of zeros. `name` is that of its variable in WGSL.
    pub(crate) fn new(backend: &Backend, name: &'static str, length: usize) -> Result<Self> {
        let Some(gpu) = backend.gpu() else {
            return Ok(Self { name, length, host: bytemuck::zeroed_vec(length), buffer: None });
        };
        // A binding must hold at least one item.
        let buffer = gpu.guard(|| Ok(gpu.storage(name, (length.max(1) * size_of::<T>()) as u64)))?;
        Ok(Self { name, length, host: Vec::new(), buffer: Some(buffer) })
    }

    /// Makes an array that holds `items`.
    pub(crate) async fn holding(backend: &mut Backend, name: &'static str, items: &[T]) -> Result<Self> {
        let mut array = Self::new(backend, name, items.len())?;
        array.write(backend, 0, items).await?;
        Ok(array)
    }

    /// Returns how many items there are, on whichever device.
    pub(crate) fn len(&self) -> usize {
        self.length
    }

    /// Returns whether the items are on a GPU.
    pub(crate) fn is_on_gpu(&self) -> bool {
        self.buffer.is_some()
    }

    /// Returns the items, which must be on the CPU device.
    pub(crate) fn host(&self) -> &[T] {
        assert!(self.buffer.is_none(), "`{}` is on a GPU", self.name);
        &self.host
    }

    /// Returns the items to change, which must be on the CPU device.
    pub(crate) fn host_mut(&mut self) -> &mut [T] {
        assert!(self.buffer.is_none(), "`{}` is on a GPU", self.name);
        &mut self.host
    }

    /// Returns the array's name in WGSL and its buffer, or `None` on the CPU device.
    pub(crate) fn binding(&self) -> Option<(&'static str, &wgpu::Buffer)> {
        self.buffer.as_ref().map(|buffer| (self.name, buffer))
    }

    /// Returns every item. On a GPU this waits for a readback.
    pub(crate) async fn read(&self, backend: &mut Backend) -> Result<Cow<'_, [T]>> {
        self.read_range(backend, 0..self.length).await
    }

    /// Returns the items in `range`. On a GPU this waits for a readback, and they must start and end on whole words.
    pub(crate) async fn read_range(&self, backend: &mut Backend, range: Range<usize>) -> Result<Cow<'_, [T]>> {
        match &self.buffer {
            Some(buffer) => Ok(Cow::Owned(backend.gpu_stream().read(buffer, range).await?)),
            None => Ok(Cow::Borrowed(&self.host[range])),
        }
    }

    /// Writes `items` from the index `first`. On a GPU, they must start and end on whole words.
    pub(crate) async fn write(&mut self, backend: &mut Backend, first: usize, items: &[T]) -> Result<()> {
        match &self.buffer {
            Some(buffer) => backend.gpu_stream().upload(buffer, first, items).await?,
            None => self.host[first..][..items.len()].copy_from_slice(items),
        }
        Ok(())
    }

    /// Reads the next list of a checkpoint, which must be as long as this array.
    pub(crate) fn decode(&self, from: &mut Reader) -> Result<Vec<T>> {
        let items = from.words()?;
        ensure_valid(items.len() == self.length)?;
        Ok(items)
    }

    /// Sets every item to zero.
    pub(crate) fn clear(&mut self, backend: &mut Backend) {
        match &self.buffer {
            Some(buffer) => backend.gpu_stream().batch.clear(buffer),
            // Fresh zeros take no memory until they are written.
            None => self.host = bytemuck::zeroed_vec(self.length),
        }
    }
}

impl<T, I: SliceIndex<[T]>> Index<I> for Array<T> {
    type Output = I::Output;

    #[inline(always)]
    fn index(&self, index: I) -> &I::Output {
        &self.host[index]
    }
}

impl<T, I: SliceIndex<[T]>> IndexMut<I> for Array<T> {
    #[inline(always)]
    fn index_mut(&mut self, index: I) -> &mut I::Output {
        &mut self.host[index]
    }
}
