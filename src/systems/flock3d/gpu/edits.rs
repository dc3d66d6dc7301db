//! Finding, adding and changing some of a flock's agents on a GPU. None of it moves a whole array to the host.

use super::super::SHARED;
use super::super::body::{AgentRecord, Body};
use super::super::centroid::{CENTROID_RUN_BITS, CentroidSums, VELOCITY_BIAS};
use super::super::impulse::Kick;
use super::super::select::Selection;
use super::GpuFlock;
use crate::error::Result;
use crate::gpu::{Bound, Flag, Gpu, Scan, Shader, Stream, Work, flags, shader, uniform};

/// The most records that are uploaded at a time.
const INCOMING_RECORDS: u32 = 1 << 14;
/// Roughly the most instructions that kicking one agent takes, or adding up one thread's run of them.
const HEAVY_COST: u64 = 2000;

uniform! {
    /// Which records an upload holds.
    struct Incoming {
        /// For births, the rank among the free ids of the first.
        first: u32,
        count: u32,
        /// 1 if the flock has attributes.
        is_directed: u32,
    }
}

uniform! {
    struct Pool {
        capacity: u32,
    }
}

flags! {
    /// The pass copies the selected bodies out in order, and does not mark them.
    LISTS,
}

pub(super) const SELECT: Shader = shader!("select", Selection, ["flock3d/select"], flags: [LISTS], uses: [SHARED]);
pub(super) const PLACE: Shader = shader!("place", Incoming, ["flock3d/place"], uses: [SHARED]);
pub(super) const BIRTHS: Shader = shader!("births", Incoming, ["flock3d/births"], uses: [SHARED]);
pub(super) const IMPULSE: Shader = shader!("impulse", Kick, ["flock3d/impulse"], uses: [SHARED]);
pub(super) const CENTROID: Shader =
    shader!("centroid", Pool, ["flock3d/centroid"], uses: [SHARED], constants: [CENTROID_RUN_BITS, VELOCITY_BIAS]);

/// The buffers that a flock's edits share.
pub(super) struct Editor {
    /// Ranks the selected ids.
    scan: Scan,
    incoming: wgpu::Buffer,
}

impl Editor {
    pub(super) fn bytes(capacity: u32) -> u64 {
        2 * Scan::bytes(capacity + 1) + Self::incoming_bytes(capacity)
    }

    fn incoming_bytes(capacity: u32) -> u64 {
        u64::from(capacity.clamp(1, INCOMING_RECORDS)) * size_of::<AgentRecord>() as u64
    }
}

impl GpuFlock {
    /// Returns the editor, which is allocated when it is first needed.
    fn editor(&mut self, gpu: &Gpu) -> Result<&Editor> {
        let editor = match self.editor.take() {
            Some(editor) => editor,
            None => gpu.guard(|| {
                let incoming = gpu.storage("incoming", Editor::incoming_bytes(self.capacity));
                Ok(Editor { scan: Scan::new(gpu, self.capacity + 1)?, incoming })
            })?,
        };
        Ok(self.editor.insert(editor))
    }

    /// Binds a pass to the flock's arrays, to the editor's if it has been allocated, and to `more`.
    fn bind(&self, gpu: &Gpu, shader: &Shader, flags: &[Flag], more: &[(&str, &wgpu::Buffer)]) -> Result<Bound> {
        let mut buffers = vec![("bodies", &self.bodies), ("attributes", &self.attributes)];
        if let Some(Editor { scan, incoming }) = &self.editor {
            buffers.extend([("counts", &scan.counts), ("starts", &scan.starts), ("incoming", incoming)]);
        }
        buffers.extend(more);
        gpu.guard(|| Ok(gpu.kernel(shader, flags)?.bind(&buffers)))
    }

    /// Records the passes that give each id its rank among the selected ones. Returns the buffer of those ranks, whose
    /// last is their number.
    fn rank(&mut self, stream: &mut Stream, selection: &Selection) -> Result<wgpu::Buffer> {
        // Marking lists nothing, so any buffer will do for that.
        let unused = self.editor(&stream.gpu)?.incoming.clone();
        let mark = self.bind(&stream.gpu, &SELECT, &[], &[("listed", &unused)])?;
        stream.batch.dispatch(&mark, selection, Work::light(self.capacity));
        let scan = &self.editor(&stream.gpu)?.scan;
        scan.record(&mut stream.batch);
        Ok(scan.starts.clone())
    }

    /// Returns how many ids are selected.
    pub(in super::super) async fn count(&mut self, stream: &mut Stream, selection: &Selection) -> Result<u32> {
        let ranks = self.rank(stream, selection)?;
        let last = self.capacity as usize;
        Ok(stream.read::<u32>(&ranks, last..last + 1).await?[0].min(selection.most).min(self.capacity))
    }

    /// Returns the selected bodies, in order of id.
    pub(in super::super) async fn select(&mut self, stream: &mut Stream, selection: &Selection) -> Result<Vec<Body>> {
        let count = self.count(stream, selection).await?;
        if count == 0 {
            return Ok(Vec::new());
        }
        let gpu = stream.gpu.clone();
        let listed = gpu.guard(|| Ok(gpu.storage("listed", u64::from(count) * size_of::<Body>() as u64)))?;
        let list = self.bind(&gpu, &SELECT, &[LISTS], &[("listed", &listed)])?;
        stream.batch.dispatch(&list, selection, Work::light(self.capacity));
        stream.read(&listed, 0..count as usize).await
    }

    /// Uploads `records` a batch at a time, and after each runs `shader` over so many `items` of that batch's count.
    async fn upload_and_run(
        &mut self,
        stream: &mut Stream,
        records: &[AgentRecord],
        shader: &Shader,
        items: impl Fn(u32) -> u32,
    ) -> Result<()> {
        let incoming = self.editor(&stream.gpu)?.incoming.clone();
        let pass = self.bind(&stream.gpu, shader, &[], &[])?;
        for (batch, first) in records.chunks(INCOMING_RECORDS as usize).zip((0..).step_by(INCOMING_RECORDS as usize)) {
            stream.upload(&incoming, 0, batch).await?;
            let params = Incoming { first, count: batch.len() as u32, is_directed: self.is_directed.into() };
            stream.batch.dispatch(&pass, &params, Work::light(items(params.count)));
        }
        Ok(())
    }

    /// Moves the living agents among `records`, removes those that are dead there, and adds the others whole.
    pub(in super::super) async fn place(&mut self, stream: &mut Stream, records: &[AgentRecord]) -> Result<()> {
        self.upload_and_run(stream, records, &PLACE, |count| count).await
    }

    /// Gives the `newborn` the lowest free ids, in order, and drops those that do not fit.
    pub(super) async fn give_birth(&mut self, stream: &mut Stream, newborn: &[AgentRecord]) -> Result<()> {
        self.rank(stream, &Selection::free(u32::MAX))?;
        let capacity = self.capacity;
        self.upload_and_run(stream, newborn, &BIRTHS, |_| capacity).await
    }

    pub(in super::super) fn kick(&self, stream: &mut Stream, kick: &Kick) -> Result<()> {
        let pass = self.bind(&stream.gpu, &IMPULSE, &[], &[])?;
        stream.batch.dispatch(&pass, kick, Work::costing(self.capacity, HEAVY_COST));
        Ok(())
    }

    pub(in super::super) async fn centroid(&self, stream: &mut Stream) -> Result<CentroidSums> {
        let gpu = stream.gpu.clone();
        let sums = gpu.guard(|| Ok(gpu.storage("centroid", size_of::<CentroidSums>() as u64)))?;
        let pass = self.bind(&gpu, &CENTROID, &[], &[("sums", &sums)])?;
        let threads = self.capacity.div_ceil(1 << CENTROID_RUN_BITS);
        stream.batch.dispatch(&pass, &Pool { capacity: self.capacity }, Work::costing(threads, HEAVY_COST));
        Ok(CentroidSums(stream.read(&sums, 0..1).await?[0]))
    }
}
