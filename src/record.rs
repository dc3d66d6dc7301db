//! State as bytes, for checkpoints: plain values and counted lists, little-endian.

use bytemuck::Pod;

use crate::error::{Error, Result};

const _: () = assert!(cfg!(target_endian = "little"), "buffers and checkpoints are little-endian");

#[derive(Default)]
pub(crate) struct Writer(pub Vec<u8>);

impl Writer {
    pub(crate) fn put<T: Pod>(&mut self, value: &T) -> &mut Self {
        self.0.extend_from_slice(bytemuck::bytes_of(value));
        self
    }

    pub(crate) fn list<T: Pod>(&mut self, items: &[T]) -> &mut Self {
        self.put(&(items.len() as u64)).0.extend_from_slice(bytemuck::cast_slice(items));
        self
    }

    pub(crate) fn text(&mut self, text: &str) -> &mut Self {
        self.list(text.as_bytes())
    }
}

/// Writes its part of a record once the data for it has arrived.
type Part = Box<dyn FnOnce(&mut Writer) -> Result<()> + Send>;

/// A record of which some parts are still on their way from a device.
#[derive(Default)]
pub(crate) struct PendingWriter {
    parts: Vec<Part>,
    /// What is known already, and follows the `parts`.
    pub now: Writer,
}

impl PendingWriter {
    /// Leaves a place here for what `write` will write.
    pub(crate) fn later(&mut self, write: impl FnOnce(&mut Writer) -> Result<()> + Send + 'static) {
        let before = std::mem::take(&mut self.now.0);
        self.parts.push(Box::new(move |to| {
            to.0.extend(before);
            write(to)
        }));
    }

    /// Waits for every part.
    pub(crate) fn finish(self) -> Result<Vec<u8>> {
        let mut whole = Writer::default();
        self.parts.into_iter().try_for_each(|write| write(&mut whole))?;
        whole.0.extend(self.now.0);
        Ok(whole.0)
    }
}

pub(crate) struct Reader<'a>(pub &'a [u8]);

/// Unless `holds`, the refusal of a checkpoint whose contents make no sense.
pub(crate) fn ensure_valid(holds: bool) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::input("the checkpoint is damaged: its contents do not fit the scene")) }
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

    /// A list that must have `length` items.
    pub(crate) fn list_of<T: Pod>(&mut self, length: usize) -> Result<Vec<T>> {
        self.list().and_then(|items| ensure_valid(items.len() == length).map(|()| items))
    }

    /// Items that were written as a list of their words.
    #[cfg(feature = "colonies")]
    pub(crate) fn words<T: Pod>(&mut self) -> Result<Vec<T>> {
        let words: Vec<u32> = self.list()?;
        ensure_valid(size_of_val(&words[..]).is_multiple_of(size_of::<T>()))
            .map(|()| bytemuck::pod_collect_to_vec(&words))
    }

    pub(crate) fn text(&mut self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.list::<u8>()?).into())
    }
}
