//! Finding, removing and placing some of a flock's agents. On a GPU only those agents cross to the host or from it.

use glam::{DVec2, IVec2};

use super::SHARED;
use super::attributes::AgentRecord;
use super::body::Body;
use super::gpu::GpuFlock;
use super::units::Units;
use crate::error::Result;
use crate::gpu::{Flag, Scan, Shader, Stream, Work, flags, shader, uniform};

/// Agents that a search makes room for at first. If there are more, it runs again.
const FIRST_ROOM: u32 = 4096;
/// A search through a list of ids takes up to 32 steps.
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
        low: IVec2,
        high: IVec2,
        /// How many ids are listed. With none, agents are chosen by their place.
        listed: u32,
        /// How many bodies can be written out.
        room: u32,
        removes: u32,
    }
}

uniform! {
    struct PlaceParams {
        listed: u32,
        has_attributes: u32,
    }
}

uniform! {
    struct FreeParams {
        wanted: u32,
    }
}

/// Some of a flock's living agents.
#[derive(Clone, Copy)]
pub(crate) enum Selection<'a> {
    /// These ids, which ascend.
    Ids(&'a [u32]),
    /// From `low` up to `high`, in units of position.
    Within { low: IVec2, high: IVec2 },
}

impl Selection<'_> {
    pub(crate) const ALL: Self = Self::Within { low: IVec2::MIN, high: IVec2::MAX };

    /// From `corner` up to `corner + size`, in points. Units are a power of two to a point, so this is exact.
    pub(crate) fn within(units: &Units, corner: DVec2, size: DVec2) -> Self {
        let [low, high] = [corner, corner + size].map(|at| (at * units.per_point).ceil() - units.origin.as_dvec2());
        if low.is_nan() || high.is_nan() {
            return Self::Ids(&[]);
        }
        Self::Within { low: low.as_ivec2(), high: high.as_ivec2() }
    }

    pub(crate) fn holds(&self, body: &Body) -> bool {
        match *self {
            Self::Ids(ids) => ids.binary_search(&body.id).is_ok(),
            Self::Within { low, high } => body.position.cmpge(low).all() && body.position.cmplt(high).all(),
        }
    }
}

/// The most agents in one list on the device.
fn longest_list(stream: &Stream) -> usize {
    stream.gpu.largest_binding() as usize / size_of::<AgentRecord>()
}

/// A buffer that holds `items`.
async fn upload<T: bytemuck::Pod + Sync>(stream: &mut Stream, label: &str, items: &[T]) -> Result<wgpu::Buffer> {
    let buffer = stream.gpu.guard(|| Ok(stream.gpu.storage(label, size_of_val(items) as u64)))?;
    stream.upload(&buffer, 0, items).await?;
    Ok(buffer)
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
        for (page, agents) in self.pages() {
            let pass = stream.gpu.guard(|| Ok(kernel.bind(&[&page[..], buffers].concat())))?;
            stream.batch.dispatch(&pass, params, Work::costing(agents, SEARCH_COST));
        }
        Ok(())
    }

    /// Returns how many agents are chosen, and a buffer with the first `room` of them. A list of ids must not be
    /// empty, nor over the longest.
    async fn run_select(
        &self,
        stream: &mut Stream,
        selection: Selection<'_>,
        room: u32,
        removes: bool,
    ) -> Result<(u32, wgpu::Buffer)> {
        let blank = SelectParams { room, removes: removes.into(), ..SelectParams::default() };
        let (params, ids) = match selection {
            Selection::Ids(ids) => (SelectParams { listed: ids.len() as u32, ..blank }, ids),
            Selection::Within { low, high } => (SelectParams { low, high, ..blank }, &[][..]),
        };
        let ids = upload(stream, "ids", ids).await?;
        let gpu = &stream.gpu;
        let found_bytes = u64::from(room) * size_of::<Body>() as u64;
        let [total, found] = gpu.guard(|| Ok([gpu.storage("total", 4), gpu.storage("found", found_bytes)]))?;
        self.run_on_pages(stream, &SELECT, &[], &params, &[("ids", &ids), ("total", &total), ("found", &found)])?;
        Ok((stream.read(&total, 0..1).await?[0], found))
    }

    /// `selection` in parts that [`run_select`](Self::run_select) takes.
    fn parts<'a>(stream: &Stream, selection: Selection<'a>) -> Vec<Selection<'a>> {
        match selection {
            Selection::Ids(ids) => ids.chunks(longest_list(stream)).map(Selection::Ids).collect(),
            Selection::Within { .. } => vec![selection],
        }
    }

    pub(crate) async fn count_living(&self, stream: &mut Stream) -> Result<u32> {
        Ok(self.run_select(stream, Selection::ALL, 0, false).await?.0)
    }

    /// The chosen agents, in no particular order.
    pub(crate) async fn select(&self, stream: &mut Stream, selection: Selection<'_>) -> Result<Vec<Body>> {
        let mut bodies = Vec::new();
        for part in Self::parts(stream, selection) {
            let room = match part {
                Selection::Ids(ids) => ids.len() as u32,
                Selection::Within { .. } => FIRST_ROOM.min(longest_list(stream) as u32),
            };
            let (total, mut found) = self.run_select(stream, part, room, false).await?;
            if total as usize > longest_list(stream) {
                self.read(stream, |some| bodies.extend(some.iter().filter(|body| part.holds(body)))).await?;
                continue;
            }
            if total > room {
                found = self.run_select(stream, part, total, false).await?.1;
            }
            bodies.extend(stream.read::<Body>(&found, 0..total as usize).await?);
        }
        Ok(bodies)
    }

    /// Removes the chosen agents, and returns how many there were.
    pub(crate) async fn remove(&mut self, stream: &mut Stream, selection: Selection<'_>) -> Result<u32> {
        self.forget_counts();
        let mut removed = 0;
        for part in Self::parts(stream, selection) {
            removed += self.run_select(stream, part, 0, true).await?.0;
        }
        Ok(removed)
    }

    /// Gives agents new bodies. One whose id was free gets its attributes too. The ids ascend.
    pub(crate) async fn place(&mut self, stream: &mut Stream, records: &[AgentRecord]) -> Result<()> {
        self.forget_counts();
        for records in records.chunks(longest_list(stream)) {
            let params = PlaceParams { listed: records.len() as u32, has_attributes: self.directed.into() };
            let ids: Vec<u32> = records.iter().map(|record| record.body.id).collect();
            let ids = upload(stream, "ids", &ids).await?;
            let records = upload(stream, "records", records).await?;
            self.run_on_pages(stream, &PLACE, &[], &params, &[("ids", &ids), ("records", &records)])?;
        }
        Ok(())
    }

    /// The lowest free ids in order, up to so many.
    pub(crate) async fn free_ids(&self, stream: &mut Stream, capacity: u32, wanted: u32) -> Result<Vec<u32>> {
        let params = FreeParams { wanted: wanted.min(capacity) };
        let words = capacity.div_ceil(32);
        let gpu = stream.gpu.clone();
        // The scan's last word is the total.
        let scan = gpu.guard(|| Scan::new(&gpu, words + 1))?;
        let [bits, lowest] =
            gpu.guard(|| Ok([words, params.wanted].map(|words| gpu.storage("ids", 4 * u64::from(words)))))?;
        let buffers = [("bits", &bits), ("counts", &scan.counts), ("starts", &scan.starts), ("lowest", &lowest)];
        self.run_on_pages(stream, &FREE_IDS, &[], &params, &buffers)?;
        scan.record(&mut stream.batch);
        self.run_on_pages(stream, &FREE_IDS, &[RANKS], &params, &buffers)?;
        let free: u32 = stream.read(&scan.starts, words as usize..words as usize + 1).await?[0];
        stream.read(&lowest, 0..free.min(params.wanted) as usize).await
    }
}
