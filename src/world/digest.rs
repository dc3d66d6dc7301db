//! Comparing worlds: the digest of all state, and where two worlds differ.

use std::fmt;
use std::str::FromStr;

use super::running::World;
use crate::error::{Error, Result};
use crate::gpu::block_on;
use crate::system::{Listing, hash_in_order};

/// A hash of all simulation state, the same on every device. It displays as sixteen hex digits, and parses from them.
///
/// It leaves out the live parameters and the picture. It is a checksum, and is no defence against forgery.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[doc(alias = "hash", alias = "checksum")]
pub struct Digest(u64);

impl From<Digest> for u64 {
    fn from(digest: Digest) -> Self {
        digest.0
    }
}

impl From<u64> for Digest {
    fn from(number: u64) -> Self {
        Self(number)
    }
}

impl FromStr for Digest {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_hex = text.len() == 16 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        match u64::from_str_radix(text, 16) {
            Ok(number) if is_hex => Ok(Self(number)),
            _ => Err(Error::input(format!("`{text}` is not a digest, which is sixteen hex digits"))),
        }
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl World {
    /// Returns a hash of the clock, every agent by id, the terrain, routes, scent and colonies. Nothing about how they
    /// were computed is in it.
    pub fn digest(&mut self) -> Result<Digest> {
        block_on(self.digest_async())
    }

    /// The async form of [`digest`](Self::digest).
    pub async fn digest_async(&mut self) -> Result<Digest> {
        self.finish_preroll().await?;
        let (systems, mut context) = self.split();
        let mut words = vec![context.clock];
        for system in systems.all() {
            system.digest(&mut context, &mut words).await?;
        }
        Ok(Digest(hash_in_order(words)))
    }

    /// Describes where this world's state first differs from `other`'s, or returns `None` if it does not.
    pub fn difference(&mut self, other: &mut World) -> Result<Option<String>> {
        block_on(self.difference_async(other))
    }

    /// The async form of [`difference`](Self::difference).
    pub async fn difference_async(&mut self, other: &mut World) -> Result<Option<String>> {
        if self.digest_async().await? == other.digest_async().await? {
            return Ok(None);
        }
        let ours = self.listings().await?;
        let theirs = other.listings().await?;
        for listing in &ours {
            if let Some(counterpart) = theirs.iter().find(|theirs| theirs.title == listing.title)
                && let Some(difference) = listing.difference(counterpart)
            {
                return Ok(Some(difference));
            }
        }
        Ok(Some("the clock, the flow's phase, or which flocks and agents there are".into()))
    }

    /// Lists all state. Flocks come last, since whatever else differs soon moves them too.
    async fn listings(&mut self) -> Result<Vec<Listing>> {
        let (systems, mut context) = self.split();
        let mut all = systems.all();
        all.rotate_left(1);
        let mut listings = Vec::new();
        for system in all {
            listings.extend(system.listings(&mut context).await?);
        }
        Ok(listings)
    }
}
