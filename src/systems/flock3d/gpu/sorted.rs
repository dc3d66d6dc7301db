//! A flock's records on a GPU, in the order of a grid's cells, and the counting sort that puts them there.

use super::super::SHARED;
use super::super::search::{Census, Record};
use crate::error::Result;
use crate::gpu::{Batch, Bound, Gpu, Scan, Shader, Stream, Work, flags, shader, uniform};
use crate::hash::Grid3;
use crate::math::Key;

/// How many pairs of sums a census is spread over, so that none overflows.
const CENSUS_SLOTS: u32 = 1024;
/// Roughly the most instructions that counting one agent's candidates takes.
const CENSUS_COST: u64 = 5000;

uniform! {
    struct SortParams {
        grid: Grid3,
        sample_key: Key,
    }
}

flags! {
    /// The last pass of the sort, which writes the records, and not the first, which counts them.
    PLACES,
}

pub(super) const SORT: Shader = shader!("sort", SortParams, ["flock3d/sort"], flags: [PLACES], uses: [SHARED]);
pub(super) const CENSUS: Shader =
    shader!("census", SortParams, ["flock3d/census"], uses: [SHARED], constants: [CENSUS_SLOTS]);

pub(in super::super) struct GpuSorted {
    grid: Grid3,
    capacity: u32,
    scan: Scan,
    records: wgpu::Buffer,
    /// The id of each record.
    ids: wgpu::Buffer,
    count: Bound,
    place: Bound,
}

impl GpuSorted {
    /// Allocates for sorting so many `bodies` into `grid`.
    pub(in super::super) fn new(gpu: &Gpu, grid: Grid3, capacity: u32, bodies: &wgpu::Buffer) -> Result<Self> {
        let scan = Scan::new(gpu, grid.counters(capacity))?;
        let records = gpu.storage("records", u64::from(capacity) * size_of::<Record>() as u64);
        let ids = gpu.storage("ids", u64::from(capacity) * size_of::<u32>() as u64);
        let buffers = [
            ("bodies", bodies),
            ("records", &records),
            ("ids", &ids),
            ("counts", &scan.counts),
            ("starts", &scan.starts),
        ];
        let count = gpu.kernel(&SORT, &[])?.bind(&buffers);
        let place = gpu.kernel(&SORT, &[PLACES])?.bind(&buffers);
        Ok(Self { grid, capacity, scan, records, ids, count, place })
    }

    /// Returns the buffers that a search reads, under their names in WGSL.
    pub(super) fn buffers(&self) -> [(&'static str, &wgpu::Buffer); 4] {
        [("records", &self.records), ("ids", &self.ids), ("counts", &self.scan.counts), ("starts", &self.scan.starts)]
    }

    /// Records a counting sort of the bodies as they then are.
    pub(in super::super) fn build(&self, batch: &mut Batch, sample_key: Key) {
        let params = SortParams { grid: self.grid, sample_key };
        batch.clear(&self.scan.counts);
        batch.dispatch(&self.count, &params, Work::light(self.capacity));
        self.scan.record(batch);
        batch.dispatch(&self.place, &params, Work::light(self.capacity));
    }

    /// Returns the counters for a neighbour search of the `bodies` as they stand.
    pub(in super::super) async fn census(
        &self,
        stream: &mut Stream,
        bodies: &wgpu::Buffer,
        sample_key: Key,
    ) -> Result<Census> {
        let gpu = stream.gpu.clone();
        let (sums, pass) = gpu.guard(|| {
            let sums = gpu.storage("census", u64::from(CENSUS_SLOTS) * size_of::<[u32; 2]>() as u64);
            let pass = gpu
                .kernel(&CENSUS, &[])?
                .bind(&[&self.buffers()[..], &[("bodies", bodies), ("census", &sums)]].concat());
            Ok((sums, pass))
        })?;
        self.build(&mut stream.batch, sample_key);
        stream.batch.dispatch(
            &pass,
            &SortParams { grid: self.grid, sample_key },
            Work::costing(self.capacity, CENSUS_COST),
        );
        let pairs: Vec<[u32; 2]> = stream.read(&sums, 0..CENSUS_SLOTS as usize).await?;
        let total = |part: usize| pairs.iter().map(|pair| u64::from(pair[part])).sum();
        Ok(Census { checks: total(0), crowded: total(1) })
    }
}
