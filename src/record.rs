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

pub(crate) struct Reader<'a>(pub &'a [u8]);

/// Unless `holds`, the refusal of a checkpoint whose contents make no sense.
pub(crate) fn sound(holds: bool) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::input("the checkpoint is damaged: its contents do not fit the scene")) }
}

impl<'a> Reader<'a> {
    fn take(&mut self, bytes: usize) -> Result<&'a [u8]> {
        sound(bytes <= self.0.len())?;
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
        self.list().and_then(|items| sound(items.len() == length).map(|()| items))
    }

    /// Items that were written as a list of their words.
    #[cfg(feature = "colonies")]
    pub(crate) fn words<T: Pod>(&mut self) -> Result<Vec<T>> {
        let words: Vec<u32> = self.list()?;
        sound(size_of_val(&words[..]).is_multiple_of(size_of::<T>())).map(|()| bytemuck::pod_collect_to_vec(&words))
    }

    pub(crate) fn text(&mut self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.list::<u8>()?).into())
    }
}
