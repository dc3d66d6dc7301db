//! What a world needs of each of its systems.
//!
//! A system owns its state, on whichever device. It implements [`System`], which brings memory checks, the digest,
//! checkpoints, `verify` and stats. Its tick is a method of its own, since each reads different shared arrays.

use std::any::Any;

use async_trait::async_trait;

use crate::error::Result;
use crate::gpu::Backend;
use crate::math::mix64;
use crate::record::{PendingWriter, Reader};
use crate::scene::Resolved;
use crate::stats::Stats;

/// One part of a world's state, such as all of its flocks or its terrain.
///
/// The order of the words that a system digests and saves is frozen once it is released. A system that a scene does
/// not use adds none.
#[async_trait]
pub(crate) trait System: Send + Sync {
    /// Returns the memory that the system would take for `scene`, on a GPU or on the CPU device.
    fn footprints(scene: &Resolved, on_gpu: bool) -> Vec<Footprint>
    where
        Self: Sized;

    /// Appends words that cover all of the state, and nothing about how it was computed.
    async fn digest(&mut self, context: &mut Context, words: &mut Vec<u64>) -> Result<()>;

    /// Writes all of the state into a checkpoint.
    async fn save(&mut self, context: &mut Context, to: &mut PendingWriter) -> Result<()>;

    /// Reads and checks what [`save`](Self::save) wrote, and changes nothing. The context's clock is the checkpoint's.
    async fn decode(&self, context: &mut Context, from: &mut Reader) -> Result<Saved>;

    /// Replaces the state with what [`decode`](Self::decode) returned. Only the device can make this fail.
    async fn restore(&mut self, context: &mut Context, saved: Saved) -> Result<()>;

    /// Returns the state as lists of items, in which to find where two worlds differ.
    async fn listings(&mut self, context: &mut Context) -> Result<Vec<Listing>>;

    /// Adds the system's figures for the last tick.
    async fn add_stats(&mut self, _context: &mut Context, _stats: &mut Stats) -> Result<()> {
        Ok(())
    }
}

/// What every system may use of its world.
pub(crate) struct Context<'a> {
    pub backend: &'a mut Backend,
    pub scene: &'a Resolved,
    /// Ticks since the spawn.
    pub clock: u64,
}

/// The memory of one table of a scene.
pub(crate) struct Footprint {
    /// The table's dotted path.
    pub path: String,
    /// The bytes of each of its larger arrays.
    pub arrays: Vec<u64>,
}

/// One system's state from a checkpoint, known to be valid. Only that system knows its type.
pub(crate) struct Saved(Box<dyn Any + Send>);

/// A function that describes an item for a message, given its bytes.
type Describe = Box<dyn Fn(&[u8]) -> String + Send>;

/// A list of items of one size, in an order that is the same on every device.
pub(crate) struct Listing {
    /// What the list is of, such as "the terrain". Two worlds' lists with one title are compared.
    pub title: String,
    /// The size of one item, in bytes.
    pub item_bytes: usize,
    /// The items, one after another.
    pub bytes: Vec<u8>,
    /// Names the place of the item with this index, such as "cell (3, 4): ".
    pub place: Box<dyn Fn(usize) -> String + Send>,
    /// Describes an item's value.
    pub describe: Describe,
}

/// Hashes words in order.
pub(crate) fn hash_in_order(words: impl IntoIterator<Item = impl Into<u64>>) -> u64 {
    words.into_iter().fold(0, |hash, word| mix64(hash ^ word.into()))
}

impl Footprint {
    /// Returns the bytes of all the arrays of all the `footprints`.
    pub(crate) fn total(footprints: &[Self]) -> u64 {
        footprints.iter().flat_map(|footprint| &footprint.arrays).sum()
    }
}

impl Saved {
    pub(crate) fn new(state: impl Any + Send) -> Self {
        Self(Box::new(state))
    }

    pub(crate) fn into_inner<T: Any>(self) -> T {
        *self.0.downcast().expect("a system restores what it decoded")
    }
}

impl Listing {
    /// Lists the cells of a grid that is `columns` wide. `show` describes a cell for a message.
    pub(crate) fn of_grid<T: bytemuck::Pod>(title: String, columns: u32, cells: &[T], show: fn(T) -> String) -> Self {
        let columns = columns as usize;
        Self {
            title,
            item_bytes: size_of::<T>(),
            bytes: bytemuck::cast_slice(cells).into(),
            place: Box::new(move |index| format!("cell ({}, {}): ", index % columns, index / columns)),
            describe: Box::new(move |bytes| show(bytemuck::pod_read_unaligned(bytes))),
        }
    }

    /// Describes the first item that differs from `other`'s, if any does.
    pub(crate) fn difference(&self, other: &Self) -> Option<String> {
        let pairs = self.bytes.chunks(self.item_bytes).zip(other.bytes.chunks(other.item_bytes));
        for (index, (ours, theirs)) in pairs.enumerate() {
            if ours != theirs {
                let place = (self.place)(index);
                let ours = (self.describe)(ours);
                let theirs = (other.describe)(theirs);
                return Some(format!("{}, {place}{ours}, against {theirs}", self.title));
            }
        }
        let our_count = self.bytes.len() / self.item_bytes;
        let their_count = other.bytes.len() / other.item_bytes;
        (our_count != their_count).then(|| format!("{}: {our_count} items, against {their_count}", self.title))
    }
}
