//! Many bid at once, and one rule says who gets what: each thing's stock goes to its bidders in order of key, as much
//! as each wants, until there is none left.
//!
//! There is one answer, so each device may find it its own way. The CPU sorts the contested bids. A GPU halves the
//! range of keys round by round, in `shaders/claims`.

use std::sync::atomic::AtomicU32;

use rayon::prelude::*;

use crate::error::Result;
use crate::gpu::{Batch, Bound, Gpu, Shader, Work, shader, uniform};

uniform! {
    /// What a GPU keeps for each bidder. It starts with the fields of its [`Bid`].
    struct Claim {
        thing: u32,
        key: u32,
        want: u32,
        stock: u32,
        /// The bidder who keeps this thing's sums.
        leader: u32,
        /// A leader's slot in the hash table.
        slot: u32,
        /// What lower keys are known to have taken.
        ahead: u32,
        /// A leader's sum of all that is wanted.
        demand: u32 as AtomicU32,
        /// A leader's complement of the lowest key.
        lowest: u32 as AtomicU32,
        /// A leader's sums for each of three rounds in turn.
        below: [u32; 3] as [AtomicU32; 3],
    }
}

/// Bids for one thing have different keys and the same `stock`. Their wants add up to under 2^32.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bid {
    pub bidder: u32,
    pub thing: u32,
    pub key: u32,
    /// Once it is settled, what was granted.
    pub want: u32,
    pub stock: u32,
}

/// Cuts each bid's `want` to what it is granted. `demand` is scratch space.
pub(crate) fn resolve_claims(bids: &mut [Bid], demand: &mut Vec<u32>) {
    // Things that share a counter only seem contested, and the sort tells them apart.
    let bits = (4 * bids.len()).next_power_of_two().ilog2().max(1);
    let counter = |bid: &Bid| (bid.thing.wrapping_mul(0x9e37_79b1) >> (32 - bits)) as usize;
    demand.clear();
    demand.resize(1 << bits, 0);
    bids.iter().for_each(|bid| demand[counter(bid)] = demand[counter(bid)].saturating_add(bid.want));
    let mut contested: Vec<_> = bids.iter_mut().filter(|bid| demand[counter(bid)] > bid.stock).collect();
    contested.par_sort_unstable_by_key(|bid| u64::from(bid.thing) << 32 | u64::from(bid.key));
    for rivals in contested.chunk_by_mut(|a, b| a.thing == b.thing) {
        let mut left = rivals[0].stock;
        for bid in rivals {
            bid.want = bid.want.min(left);
            left -= bid.want;
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sharing {
    /// Everyone wants the whole stock, so the lowest key settles it, in no rounds.
    Whole,
    /// Keys are under the number of bidders.
    Divided,
}

uniform! {
    struct ClaimParams {
        /// There are 2^this slots.
        slot_bits: u32,
        /// Keys have so many bits, and there is a round for each.
        rounds: u32,
        round: u32,
    }
}

pub(super) const INSERT: Shader = shader!("claims", ClaimParams, ["claims/insert"], structs: [Claim]);
pub(super) const AWARD: Shader = shader!("claims", ClaimParams, ["claims/award"], structs: [Claim]);
pub(super) const NARROW: Shader = shader!("claims", ClaimParams, ["claims/narrow"], structs: [Claim]);

/// Claims on a GPU. In one pass every bidder calls `bid` or `abstain`; after [`resolve`](Self::resolve), `granted`.
pub(crate) struct Claims {
    claims: wgpu::Buffer,
    queue: wgpu::Buffer,
    passes: [Bound; 3],
    params: ClaimParams,
    bidders: u32,
}

impl Claims {
    /// The sizes of its buffers, the last two together.
    pub(crate) fn bytes(bidders: u32) -> [u64; 2] {
        [size_of::<Claim>() as u64 * u64::from(bidders), 20 * u64::from(bidders)]
    }

    pub(crate) fn new(gpu: &Gpu, bidders: u32, sharing: Sharing) -> Result<Self> {
        let key_bits = bidders.max(2).next_power_of_two().ilog2();
        let rounds = if sharing == Sharing::Whole { 0 } else { key_bits };
        let claims = gpu.storage("claims", size_of::<Claim>() as u64 * u64::from(bidders));
        let slots = gpu.storage("slots", 8 << key_bits);
        let contested = gpu.storage("contested", 4 * u64::from(bidders));
        let queue = gpu.buffer("contested queue", 16, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::INDIRECT);
        let buffers =
            [("claims", &claims), ("slots", &slots), ("contested", &contested), ("queue", &queue), ("queued", &queue)];
        let bind = |shader| gpu.kernel(shader, &[]).map(|kernel| kernel.bind(&buffers));
        let passes = [bind(&INSERT)?, bind(&AWARD)?, bind(&NARROW)?];
        Ok(Self { claims, queue, passes, params: ClaimParams { slot_bits: key_bits + 1, rounds, round: 0 }, bidders })
    }

    pub(crate) fn binding(&self) -> (&'static str, &wgpu::Buffer) {
        ("claims", &self.claims)
    }

    pub(crate) fn resolve(&self, batch: &mut Batch) {
        self.passes[..2].iter().for_each(|pass| batch.dispatch(pass, &self.params, Work::light(self.bidders)));
        for round in (0..self.params.rounds).filter(|_| self.bidders > 0) {
            let params = ClaimParams { round, ..self.params };
            batch.dispatch_indirect(&self.passes[2], &params, &self.queue, 100 * u64::from(self.bidders));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::{Device, Stream, block_on};
    use crate::math::mix64;

    /// Each thing has from one bidder to thousands, and from no stock to more than they want.
    fn bids(count: u32, things: u32, sharing: Sharing) -> Vec<Bid> {
        let draw = |what: u32, salt: u32, under: u32| mix64(u64::from(what) << 32 | u64::from(salt)) as u32 % under;
        let bid = |bidder: u32| {
            let thing = draw(bidder, count, things) / (1 + draw(bidder, 1, 9)) * 65_536;
            let stock = draw(thing, 2, 4 * count / things + 2);
            let want = if sharing == Sharing::Whole { stock } else { draw(bidder, 3, 5) };
            Bid { bidder, thing, key: (bidder + count / 3) % count, want, stock }
        };
        (0..count).map(bid).collect()
    }

    #[test]
    fn every_device_grants_what_is_left_after_all_lower_keys() {
        let device = Device::named("gpu").unwrap();
        let gpu = device.gpu().unwrap();
        for sharing in [Sharing::Divided, Sharing::Whole] {
            for (count, things) in [(1, 1), (2, 1), (4096, 1), (5000, 7), (5000, 300), (5000, 20_000)] {
                let bids = bids(count, things, sharing);
                let granted = |bid: &Bid| {
                    let before = bids.iter().filter(|other| other.thing == bid.thing && other.key < bid.key);
                    bid.stock.saturating_sub(before.map(|other| other.want).sum()).min(bid.want)
                };
                let (expected, mut settled): (Vec<_>, _) = (bids.iter().map(granted).collect(), bids.clone());
                resolve_claims(&mut settled, &mut Vec::new());
                assert_eq!(settled.iter().map(|bid| bid.want).collect::<Vec<_>>(), expected);

                let (claims, mut stream) = (Claims::new(gpu, count, sharing).unwrap(), Stream::new(gpu).unwrap());
                let words = |bid: &Bid| [[bid.thing, bid.key, bid.want, bid.stock], [0; 4], [0; 4]];
                // The second time shows that the first left nothing behind.
                for _ in 0..2 {
                    stream.write(&claims.claims, 0, &bids.iter().map(words).collect::<Vec<_>>()).unwrap();
                    claims.resolve(&mut stream.batch);
                    let found: Vec<[u32; 12]> = block_on(stream.read(&claims.claims, 0..count as usize)).unwrap();
                    assert_eq!(
                        found.iter().map(|claim| claim[2]).collect::<Vec<_>>(),
                        expected,
                        "{count} for {things}"
                    );
                }
            }
        }
    }
}
