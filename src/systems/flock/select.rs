//! Finding, removing and placing some of a flock's agents. On a GPU only those agents cross to the host or from it.

use glam::{DVec2, IVec2};

use super::SHARED;
use super::attributes::AgentRecord;
use super::body::Body;
use super::gpu::GpuFlock;
use super::units::Units;
use crate::error::Result;
use crate::gpu::{Flag, Scan, Shader, Stream, Work, flags, shader, uniform};

/// How many agents a search of a rectangle can list at first. If it finds more, it runs again with a larger buffer.
const FIRST_CAPACITY: u32 = 4096;
/// Roughly the most instructions for one agent, whose binary search of a list of ids takes up to 32 steps.
const SEARCH_COST: u64 = 500;

flags! {
    /// The second pass of finding free ids, which lists the lowest.
    RANKS,
}

pub(super) const SELECT: Shader = shader!("select", SelectParams, ["flock/select"], uses: [SHARED]);
pub(super) const PLACE: Shader = shader!("place", PlaceParams, ["flock/place"], uses: [SHARED]);
pub(super) const FREE_IDS: Shader = shader!("free ids", FreeParams, ["flock/free_ids"], flags: [RANKS], uses: [SHARED]);

uniform! {
    struct SelectParams {
        /// The least position that is selected, if no ids are listed.
        low: IVec2,
        /// The position just beyond those that are selected, if no ids are listed.
        high: IVec2,
        /// How many ids are listed. With none, agents are selected by position.
        listed: u32,
        /// How many bodies can be written out.
        max_found: u32,
        /// 1 if the selected agents are removed.
        removes: u32,
    }
}

uniform! {
    struct PlaceParams {
        /// How many ids are listed, each with its record.
        listed: u32,
        /// 1 if the flock is directed.
        has_attributes: u32,
    }
}

uniform! {
    struct FreeParams {
        /// The most free ids to list.
        wanted: u32,
    }
}

/// Some of a flock's living agents.
#[derive(Clone, Copy)]
pub(crate) enum Selection<'a> {
    /// The agents with these ids, which must be in ascending order.
    Ids(&'a [u32]),
    /// The agents from `low` up to but not including `high`, in units of position.
    Within { low: IVec2, high: IVec2 },
}

impl Selection<'_> {
    pub(crate) const ALL: Self = Self::Within { low: IVec2::MIN, high: IVec2::MAX };

    /// Selects the agents from `corner` up to `corner + size`, in points. A point is a power of two of units, so the
    /// conversion is exact.
    pub(crate) fn within(units: &Units, corner: DVec2, size: DVec2) -> Self {
        let [low, high] = [corner, corner + size].map(|at| (at * units.per_point).ceil() - units.origin.as_dvec2());
        if low.is_nan() || high.is_nan() {
            return Self::Ids(&[]);
        }
        Self::Within { low: low.as_ivec2(), high: high.as_ivec2() }
    }

    /// Returns whether `body` is selected. Twin of `is_chosen` in `shaders/flock/select.wgsl`.
    pub(crate) fn contains(&self, body: &Body) -> bool {
        match *self {
            Self::Ids(ids) => ids.binary_search(&body.id).is_ok(),
            Self::Within { low, high } => body.position.cmpge(low).all() && body.position.cmplt(high).all(),
        }
    }
}

/// Returns the most agents that one list can have and still fit a binding.
fn max_list_length(stream: &Stream) -> usize {
    stream.gpu.largest_binding() as usize / size_of::<AgentRecord>()
}

/// Returns a new buffer that holds `items`.
async fn upload<T: bytemuck::Pod + Sync>(stream: &mut Stream, label: &str, items: &[T]) -> Result<wgpu::Buffer> {
    let buffer = stream.gpu.guard(|| Ok(stream.gpu.storage(label, size_of_val(items) as u64)))?;
    stream.upload(&buffer, 0, items).await?;
    Ok(buffer)
}

/// The result of one selection pass.
struct Found {
    /// How many agents were selected.
    total: u32,
    /// The selected bodies, or as many of them as the pass was asked to list.
    bodies: wgpu::Buffer,
}

impl GpuFlock {
    /// Runs one pass over every page, with `buffers` bound besides the flock's own.
    pub(super) fn run_on_pages(
        &self,
        stream: &mut Stream,
        shader: &Shader,
        flags: &[Flag],
        params: &impl crate::gpu::Uniform,
        buffers: &[(&str, &wgpu::Buffer)],
    ) -> Result<()> {
        let kernel = stream.gpu.kernel(shader, flags)?;
        for page in self.pages() {
            let pass = stream.gpu.guard(|| Ok(kernel.bind(&[&page.buffers[..], buffers].concat())))?;
            stream.batch.dispatch(&pass, params, Work::costing(page.slots, SEARCH_COST));
        }
        Ok(())
    }

    /// Counts the selected agents, lists up to `max_found` of them, and removes them all if asked to. A list of ids
    /// must be neither empty nor over [`max_list_length`].
    async fn run_select(
        &self,
        stream: &mut Stream,
        selection: Selection<'_>,
        max_found: u32,
        removes: bool,
    ) -> Result<Found> {
        let blank = SelectParams { max_found, removes: removes.into(), ..SelectParams::default() };
        let (params, ids) = match selection {
            Selection::Ids(ids) => (SelectParams { listed: ids.len() as u32, ..blank }, ids),
            Selection::Within { low, high } => (SelectParams { low, high, ..blank }, &[][..]),
        };
        let ids = upload(stream, "ids", ids).await?;
        let gpu = &stream.gpu;
        let found_bytes = u64::from(max_found) * size_of::<Body>() as u64;
        let total = gpu.guard(|| Ok(gpu.storage("total", size_of::<u32>() as u64)))?;
        let found = gpu.guard(|| Ok(gpu.storage("found", found_bytes)))?;
        self.run_on_pages(stream, &SELECT, &[], &params, &[("ids", &ids), ("total", &total), ("found", &found)])?;
        Ok(Found { total: stream.read(&total, 0..1).await?[0], bodies: found })
    }

    /// Splits `selection` into parts that are short enough for [`run_select`](Self::run_select).
    fn parts<'a>(stream: &Stream, selection: Selection<'a>) -> Vec<Selection<'a>> {
        match selection {
            Selection::Ids(ids) => ids.chunks(max_list_length(stream)).map(Selection::Ids).collect(),
            Selection::Within { .. } => vec![selection],
        }
    }

    pub(crate) async fn count_living(&self, stream: &mut Stream) -> Result<u32> {
        Ok(self.run_select(stream, Selection::ALL, 0, false).await?.total)
    }

    /// Returns the selected agents, in no particular order.
    pub(crate) async fn select(&self, stream: &mut Stream, selection: Selection<'_>) -> Result<Vec<Body>> {
        let mut bodies = Vec::new();
        for part in Self::parts(stream, selection) {
            let max_found = match part {
                Selection::Ids(ids) => ids.len() as u32,
                Selection::Within { .. } => FIRST_CAPACITY.min(max_list_length(stream) as u32),
            };
            let mut found = self.run_select(stream, part, max_found, false).await?;
            let total = found.total;
            if total as usize > max_list_length(stream) {
                // Too many for one buffer, so the host filters the whole flock.
                self.read(stream, |batch| bodies.extend(batch.iter().filter(|body| part.contains(body)))).await?;
                continue;
            }
            if total > max_found {
                found = self.run_select(stream, part, total, false).await?;
            }
            bodies.extend(stream.read::<Body>(&found.bodies, 0..total as usize).await?);
        }
        Ok(bodies)
    }

    /// Removes the selected agents, and returns how many there were.
    pub(crate) async fn remove(&mut self, stream: &mut Stream, selection: Selection<'_>) -> Result<u32> {
        self.invalidate_counts();
        let mut removed = 0;
        for part in Self::parts(stream, selection) {
            removed += self.run_select(stream, part, 0, true).await?.total;
        }
        Ok(removed)
    }

    /// Replaces the bodies of the living agents among `records`, and adds the others whole. The ids must ascend.
    pub(crate) async fn place(&mut self, stream: &mut Stream, records: &[AgentRecord]) -> Result<()> {
        self.invalidate_counts();
        for records in records.chunks(max_list_length(stream)) {
            let params = PlaceParams { listed: records.len() as u32, has_attributes: self.directed.into() };
            let ids: Vec<u32> = records.iter().map(|record| record.body.id).collect();
            let ids = upload(stream, "ids", &ids).await?;
            let records = upload(stream, "records", records).await?;
            self.run_on_pages(stream, &PLACE, &[], &params, &[("ids", &ids), ("records", &records)])?;
        }
        Ok(())
    }

    /// Returns up to `wanted` of the lowest free ids, in ascending order, by stream compaction.
    pub(crate) async fn free_ids(&self, stream: &mut Stream, capacity: u32, wanted: u32) -> Result<Vec<u32>> {
        let params = FreeParams { wanted: wanted.min(capacity) };
        // One bit for each id.
        let words = capacity.div_ceil(u32::BITS);
        let gpu = stream.gpu.clone();
        // The scan's last word is the total.
        let scan = gpu.guard(|| Scan::new(&gpu, words + 1))?;
        let array = |words: u32| gpu.guard(|| Ok(gpu.storage("ids", size_of::<u32>() as u64 * u64::from(words))));
        let bits = array(words)?;
        let lowest = array(params.wanted)?;
        let buffers = [("bits", &bits), ("counts", &scan.counts), ("starts", &scan.starts), ("lowest", &lowest)];
        self.run_on_pages(stream, &FREE_IDS, &[], &params, &buffers)?;
        scan.record(&mut stream.batch);
        self.run_on_pages(stream, &FREE_IDS, &[RANKS], &params, &buffers)?;
        let free: u32 = stream.read(&scan.starts, words as usize..words as usize + 1).await?[0];
        stream.read(&lowest, 0..free.min(params.wanted) as usize).await
    }
}
