//! Deterministic resolution of contention. Many agents bid at once, and one rule says who gets what: each thing's stock
//! goes to its bidders in order of key, as much as each wants, until there is none left.
//!
//! The rule has one answer, so each device may find it by its own method. The CPU sorts the contested bids. A GPU runs
//! a binary search over the keys, a round for each bit, in `shaders/claims`.

use std::sync::atomic::AtomicU32;

use rayon::prelude::*;

use crate::error::Result;
use crate::gpu::{Batch, Bound, Gpu, Shader, Work, shader, uniform};

/// 2^32 over the golden ratio, rounded to a prime: the multiplier of Fibonacci hashing.
const HASH_MULTIPLIER: u32 = 0x9e37_79b1;
/// Roughly the most instructions that a round of the search takes for one bidder.
const NARROW_COST: u64 = 100;

uniform! {
    /// What a GPU keeps for each bidder. It starts with the fields of its [`Bid`].
    struct Claim {
        /// What is bid for.
        thing: u32,
        /// The bid's rank. Lower keys are served first.
        key: u32,
        /// How much the bidder asks for, or 0 for no bid. Once the claims are resolved, how much it was granted.
        want: u32,
        /// How much of the thing there is.
        stock: u32,
        /// The bidder whose claim holds the sums for this thing.
        leader: u32,
        /// The leader's slot in the hash table.
        slot: u32,
        /// How much of the stock lower keys are so far known to have taken.
        taken_before: u32,
        /// In a leader's claim, the sum of all wants for the thing.
        demand: u32 as AtomicU32,
        /// In a leader's claim, the bitwise complement of the lowest key, so that `atomicMax` finds it from 0.
        lowest_key_complement: u32 as AtomicU32,
        /// In a leader's claim, the sum of the wants in the lower half of a round's keys. It is a ring: a round reads
        /// its own sum, adds to the next round's, and zeroes the third.
        lower_half_demand: [u32; 3] as [AtomicU32; 3],
    }
}

/// A request for some of a thing's stock.
///
/// Bids for one thing have different keys and the same `stock`. Their wants add up to under 2^32.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bid {
    /// The index of the agent that bids.
    pub bidder: u32,
    /// What is bid for, such as a slot or a cell's food. Each kind of colony numbers its own things.
    pub thing: u32,
    /// The bid's rank. Lower keys are served first.
    pub key: u32,
    /// How much the bidder asks for. Once the claims are resolved, how much it was granted.
    pub want: u32,
    /// How much of the thing there is.
    pub stock: u32,
}

/// Cuts each bid's `want` to what it is granted. `demand` is scratch space.
pub(crate) fn resolve_claims(bids: &mut [Bid], demand: &mut Vec<u32>) {
    // Demand is summed by hash. Things that collide only seem contested, and the sort tells them apart.
    let bucket_bits = (4 * bids.len()).next_power_of_two().ilog2().max(1);
    let bucket = |bid: &Bid| (bid.thing.wrapping_mul(HASH_MULTIPLIER) >> (32 - bucket_bits)) as usize;
    demand.clear();
    demand.resize(1 << bucket_bits, 0);
    for bid in bids.iter() {
        demand[bucket(bid)] = demand[bucket(bid)].saturating_add(bid.want);
    }

    let mut contested: Vec<_> = bids.iter_mut().filter(|bid| demand[bucket(bid)] > bid.stock).collect();
    contested.par_sort_unstable_by_key(|bid| u64::from(bid.thing) << 32 | u64::from(bid.key));
    for rivals in contested.chunk_by_mut(|a, b| a.thing == b.thing) {
        let mut remaining = rivals[0].stock;
        for bid in rivals {
            bid.want = bid.want.min(remaining);
            remaining -= bid.want;
        }
    }
}

/// Whether a thing's stock can be split between bidders.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sharing {
    /// Every bidder wants the whole stock, so the lowest key wins, and no search is needed.
    Whole,
    /// Bidders may want any amount. Keys must be under the number of bidders.
    Divided,
}

uniform! {
    /// The uniform of the passes in `shaders/claims`.
    struct ClaimParams {
        /// The log2 of the number of slots in the hash table.
        slot_bits: u32,
        /// The number of rounds in the search: one for each bit of a key, or 0 for [`Sharing::Whole`].
        rounds: u32,
        /// The round that this dispatch runs, from 0.
        round: u32,
    }
}

pub(super) const INSERT: Shader = shader!("claims", ClaimParams, ["claims/insert"], structs: [Claim]);
pub(super) const AWARD: Shader = shader!("claims", ClaimParams, ["claims/award"], structs: [Claim]);
pub(super) const NARROW: Shader = shader!("claims", ClaimParams, ["claims/narrow"], structs: [Claim]);

/// Claims on a GPU. In one pass every bidder calls `bid` or `abstain`. After [`resolve`](Self::resolve), another pass
/// may call `granted`.
pub(crate) struct Claims {
    /// A [`Claim`] for each bidder.
    claims: wgpu::Buffer,
    /// The workgroups of `narrow` in x, y and z, and then the number of contested bids.
    indirect: wgpu::Buffer,
    insert: Bound,
    award: Bound,
    narrow: Bound,
    params: ClaimParams,
    bidders: u32,
}

impl Claims {
    /// Returns the bytes of the claims, and the most that the hash table and the contested list take together.
    pub(crate) fn bytes(bidders: u32) -> [u64; 2] {
        let bidders = u64::from(bidders);
        // The table has two to four slots for each bidder.
        let table = 16 * bidders;
        let contested = 4 * bidders;
        [size_of::<Claim>() as u64 * bidders, table + contested]
    }

    pub(crate) fn new(gpu: &Gpu, bidders: u32, sharing: Sharing) -> Result<Self> {
        let key_bits = bidders.max(2).next_power_of_two().ilog2();
        let slot_bits = key_bits + 1;
        let rounds = if sharing == Sharing::Whole { 0 } else { key_bits };
        let claims = gpu.storage("claims", size_of::<Claim>() as u64 * u64::from(bidders));
        let slots = gpu.storage("slots", 4 << slot_bits);
        let contested = gpu.storage("contested", 4 * u64::from(bidders));
        let indirect = gpu.buffer("contested queue", 16, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::INDIRECT);
        let buffers = [
            ("claims", &claims),
            ("slots", &slots),
            ("contested", &contested),
            ("indirect", &indirect),
            ("indirect_read", &indirect),
        ];
        let bind = |shader| gpu.kernel(shader, &[]).map(|kernel| kernel.bind(&buffers));
        Ok(Self {
            insert: bind(&INSERT)?,
            award: bind(&AWARD)?,
            narrow: bind(&NARROW)?,
            claims,
            indirect,
            params: ClaimParams { slot_bits, rounds, round: 0 },
            bidders,
        })
    }

    /// Returns the buffer that `claims/bid.wgsl` needs, with its name in WGSL.
    pub(crate) fn binding(&self) -> (&'static str, &wgpu::Buffer) {
        ("claims", &self.claims)
    }

    /// Records the passes that cut each claim's `want` to what it is granted.
    pub(crate) fn resolve(&self, batch: &mut Batch) {
        batch.dispatch(&self.insert, &self.params, Work::light(self.bidders));
        batch.dispatch(&self.award, &self.params, Work::light(self.bidders));
        if self.bidders == 0 {
            return;
        }
        for round in 0..self.params.rounds {
            let params = ClaimParams { round, ..self.params };
            batch.dispatch_indirect(&self.narrow, &params, &self.indirect, NARROW_COST * u64::from(self.bidders));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::{Device, Stream, block_on};
    use crate::math::mix64;

    /// Returns `count` random bids. Each thing has from one bidder to thousands, and from no stock to more than
    /// they want.
    fn bids(count: u32, things: u32, sharing: Sharing) -> Vec<Bid> {
        let draw = |seed: u32, salt: u32, limit: u32| mix64(u64::from(seed) << 32 | u64::from(salt)) as u32 % limit;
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
                let expected: Vec<_> = bids.iter().map(granted).collect();
                let mut resolved = bids.clone();
                resolve_claims(&mut resolved, &mut Vec::new());
                assert_eq!(resolved.iter().map(|bid| bid.want).collect::<Vec<_>>(), expected);

                let claims = Claims::new(gpu, count, sharing).unwrap();
                let mut stream = Stream::new(gpu).unwrap();
                let claim_of =
                    |&Bid { thing, key, want, stock, .. }: &Bid| Claim { thing, key, want, stock, ..Claim::default() };
                // The second time shows that the first left nothing behind.
                for _ in 0..2 {
                    stream.write(&claims.claims, 0, &bids.iter().map(claim_of).collect::<Vec<_>>()).unwrap();
                    claims.resolve(&mut stream.batch);
                    let resolved: Vec<Claim> = block_on(stream.read(&claims.claims, 0..count as usize)).unwrap();
                    let grants: Vec<_> = resolved.iter().map(|claim| claim.want).collect();
                    assert_eq!(grants, expected, "{count} for {things}");
                }
            }
        }
    }
}
