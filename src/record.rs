//! State as bytes, for checkpoints: plain values and counted lists, little-endian.

use bytemuck::Pod;

use crate::error::{Error, Result};
use crate::gpu::Later;

const _: () = assert!(cfg!(target_endian = "little"), "buffers and checkpoints are little-endian");

/// Serializes values by appending their bytes. A [`Reader`] must read them in the same order.
#[derive(Default)]
pub(crate) struct Writer(pub Vec<u8>);

impl Writer {
    pub(crate) fn put<T: Pod>(&mut self, value: &T) -> &mut Self {
        self.0.extend_from_slice(bytemuck::bytes_of(value));
        self
    }

    /// Writes the number of `items` as a `u64`, and then the items.
    pub(crate) fn list<T: Pod>(&mut self, items: &[T]) -> &mut Self {
        self.put(&(items.len() as u64));
        self.0.extend_from_slice(bytemuck::cast_slice(items));
        self
    }

    pub(crate) fn text(&mut self, text: &str) -> &mut Self {
        self.list(text.as_bytes())
    }
}

/// Writes one part of a record, whose data has arrived.
type WritePart = Box<dyn FnOnce(&mut Writer) + Send>;

/// A [`Writer`] whose lists may still be on their way from a device.
#[derive(Default)]
pub(crate) struct PendingWriter {
    /// Each list that is yet to arrive, with the bytes that come before it.
    parts: Vec<Later<WritePart>>,
    /// The writer for values that are known already. Its bytes follow those of `parts`.
    pub now: Writer,
}

impl PendingWriter {
    /// Leaves a place here for a list that is yet to arrive.
    pub(crate) fn list_later<T: Pod + Send>(&mut self, items: Later<Vec<T>>) {
        let before = std::mem::take(&mut self.now.0);
        self.parts.push(Box::pin(async move {
            let items = items.await?;
            let write: WritePart = Box::new(move |to| {
                to.0.extend(before);
                to.list(&items);
            });
            Ok(write)
        }));
    }

    /// Waits for every part, and returns the whole record.
    pub(crate) async fn finish(self) -> Result<Vec<u8>> {
        let mut whole = Writer::default();
        for part in self.parts {
            let write = part.await?;
            write(&mut whole);
        }
        whole.0.extend(self.now.0);
        Ok(whole.0)
    }
}

/// Deserializes what a [`Writer`] wrote. It holds the unread bytes, and refuses to read past their end.
pub(crate) struct Reader<'a>(pub &'a [u8]);

/// Returns the refusal of a checkpoint whose contents make no sense.
pub(crate) fn damaged() -> Error {
    Error::input("the checkpoint is damaged: its contents do not fit the scene")
}

/// Refuses a checkpoint as damaged, unless `is_valid`.
pub(crate) fn ensure_valid(is_valid: bool) -> Result<()> {
    if is_valid { Ok(()) } else { Err(damaged()) }
}

impl<'a> Reader<'a> {
    fn take(&mut self, bytes: usize) -> Result<&'a [u8]> {
        ensure_valid(bytes <= self.0.len())?;
        Ok(self.0.split_off(..bytes).unwrap_or_default())
    }

    pub(crate) fn get<T: Pod>(&mut self) -> Result<T> {
        self.take(size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }

    pub(crate) fn list<T: Pod>(&mut self) -> Result<Vec<T>> {
        let length = usize::try_from(self.get::<u64>()?).unwrap_or(usize::MAX);
        self.take(length.saturating_mul(size_of::<T>())).map(bytemuck::pod_collect_to_vec)
    }

    /// Reads a list that must have `length` items.
    pub(crate) fn list_of<T: Pod>(&mut self, length: usize) -> Result<Vec<T>> {
        let items = self.list()?;
        ensure_valid(items.len() == length)?;
        Ok(items)
    }

    /// Reads items that were written as a list of their 32-bit words.
    #[cfg(feature = "colonies")]
    pub(crate) fn words<T: Pod>(&mut self) -> Result<Vec<T>> {
        let words: Vec<u32> = self.list()?;
        ensure_valid(size_of_val(&words[..]).is_multiple_of(size_of::<T>()))?;
        Ok(bytemuck::pod_collect_to_vec(&words))
    }

    pub(crate) fn text(&mut self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.list::<u8>()?).into())
    }
}
