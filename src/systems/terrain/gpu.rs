//! Terrain on a GPU: two textures that passes ping-pong between.

use glam::UVec2;

use super::grains::{Dab, Sweep, WINDOW};
use super::sleep::{QUIET, TILE_HEIGHT, TILE_WIDTH, tiles_of};
use super::state::{Action, TerrainState};
use crate::error::Result;
use crate::gpu::{Bound, Flag, Shader, Shared, Stream, Work, flags, shader, shared, uniform};
use crate::land::currents_size;

/// Blocks in a row that one thread settles, which shares the cost of asking whether they sleep.
const STRIP: u32 = 8;

uniform! {
    struct GridParams {
        size: UVec2,
        first_column: u32,
    }
}

#[cfg(test)]
pub(crate) const SHADERS: [&Shader; 6] = [&DAB, &FALL, &LEVEL, &CURRENTS, &PACK, &RELIEF];

flags! {
    /// The pass brings a dab's result back from the second texture.
    COPY,
}

/// What the files of `shaders/terrain` take from Rust.
const SHARED: Shared = shared! {
    uses: [crate::land::SHARED],
    constants: [TILE_WIDTH, TILE_HEIGHT, QUIET, STRIP, WINDOW, super::relief::BUBBLE],
};

const DAB: Shader = shader!("pour", Dab, ["terrain/dab"], flags: [COPY], uses: [SHARED]);
const FALL: Shader = shader!("fall", Sweep, ["terrain/grains"], uses: [SHARED]);
const LEVEL: Shader = shader!("level", Sweep, ["terrain/level"], uses: [SHARED]);
const CURRENTS: Shader = shader!("currents", GridParams, ["terrain/currents"], uses: [SHARED]);
const PACK: Shader = shader!("read terrain", GridParams, ["terrain/pack"]);
const RELIEF: Shader = shader!("relief", GridParams, ["terrain/relief"], uses: [SHARED]);

pub(crate) struct GpuTerrain {
    size: UVec2,
    /// The terrain between steps.
    pub cells: wgpu::TextureView,
    pub currents: wgpu::TextureView,
    /// For each tile: its flux in x and y, its current, and a spare word.
    flows: wgpu::Buffer,
    moving: wgpu::Buffer,
    /// The other texture of the ping-pong pair, which must hold the same cells where tiles sleep.
    between: wgpu::TextureView,
    stamps: wgpu::Buffer,
    packed: wgpu::Buffer,
    /// The stencil of whatever is painted.
    runs: wgpu::Buffer,
    /// For each source and drain, then for painting: into the second texture, and back.
    dabs: Vec<[Bound; 2]>,
    fall: [Bound; 2],
    level: [Bound; 2],
    update_currents: Bound,
    pack: Bound,
}

impl GpuTerrain {
    pub(crate) const BYTES_A_CELL: u64 = 10;

    pub(crate) fn new(stream: &mut Stream, state: &TerrainState, cells: &[u8]) -> Result<Self> {
        let gpu = stream.gpu.clone();
        let size = state.size;
        let words: Vec<u32> = cells.iter().map(|&cell| cell.into()).collect();
        let grids = ["terrain", "terrain between passes"].map(|label| gpu.texture(label, size));
        grids.iter().try_for_each(|grid| stream.write_texture(grid, &words))?;
        let currents = gpu.texture("currents", currents_size(size));
        let flows = gpu.storage("flows", 16 * u64::from(currents_size(size).element_product()));
        let stamps = gpu.storage("stamps", 4 * u64::from(tiles_of(size).element_product()));
        let moving = gpu.storage("moving", 4);
        let packed = gpu.storage("packed terrain", cells.len() as u64);
        let runs = gpu.storage("stencil", 16 * u64::from(size.y));
        let bind = |shader: &Shader, flags: &[Flag], from: usize, runs: &wgpu::Buffer| -> Result<Bound> {
            let buffers =
                [("stamps", &stamps), ("flows", &flows), ("moving", &moving), ("packed", &packed), ("runs", runs)];
            Ok(gpu
                .kernel(shader, flags)?
                .bind_with(&buffers, &[("cells", &grids[from]), ("next", &grids[1 - from]), ("currents", &currents)]))
        };
        let mut stencils = Vec::new();
        for stencil in state.tap_stencils() {
            stencils.push(gpu.storage("stencil", 16 * stencil.runs.len() as u64));
            stream.write(&stencils[stencils.len() - 1], 0, &stencil.runs)?;
        }
        let both = |shader: &Shader, back: &[Flag], runs: &wgpu::Buffer| {
            Ok([bind(shader, &[], 0, runs)?, bind(shader, back, 1, runs)?])
        };
        Ok(Self {
            size,
            dabs: stencils.iter().chain([&runs]).map(|runs| both(&DAB, &[COPY], runs)).collect::<Result<_>>()?,
            fall: both(&FALL, &[], &runs)?,
            level: both(&LEVEL, &[], &runs)?,
            update_currents: bind(&CURRENTS, &[], 0, &runs)?,
            pack: bind(&PACK, &[], 0, &runs)?,
            cells: grids[0].clone(),
            between: grids[1].clone(),
            stamps,
            currents,
            flows,
            moving,
            packed,
            runs,
        })
    }

    pub(crate) fn run(&self, stream: &mut Stream, action: &Action) -> Result<()> {
        let size = self.size;
        match action {
            Action::Dab { dab, stencil, tap } => {
                // The buffer for painting holds a run for each row, and a mask can have more.
                for runs in stencil.runs.chunks(if tap.is_some() { usize::MAX } else { size.y as usize }) {
                    if tap.is_none() {
                        stream.write(&self.runs, 0, runs)?;
                    }
                    for pass in &self.dabs[tap.unwrap_or(self.dabs.len() - 1)] {
                        stream.batch.dispatch(pass, dab, Work::light(runs.len() as u32 * dab.longest));
                    }
                }
            }
            Action::Fall(sweep) => {
                if sweep.counts != 0 {
                    stream.batch.clear(&self.moving);
                }
                let strips = (size.x / 2 + 1).div_ceil(STRIP) * (size.y / 2 + 1);
                stream.batch.dispatch(
                    &self.fall[sweep.second as usize],
                    sweep,
                    Work::costing(strips, 200 * u64::from(STRIP)),
                );
            }
            Action::Level(sweep) => {
                let windows = (size.x.div_ceil(WINDOW) + 1) * size.y;
                stream.batch.dispatch(
                    &self.level[sweep.second as usize],
                    sweep,
                    Work::costing(windows, 100 * u64::from(WINDOW)),
                );
            }
            Action::Currents => {
                let size = currents_size(size);
                stream.batch.dispatch(
                    &self.update_currents,
                    &GridParams { size, first_column: 0 },
                    Work::light(size.element_product()),
                );
            }
        }
        Ok(())
    }

    /// Replaces the cells and currents, and wakes every tile.
    pub(crate) fn restore(
        &self,
        stream: &mut Stream,
        state: &TerrainState,
        cells: &[u8],
        currents: &[u32],
    ) -> Result<()> {
        let words: Vec<u32> = cells.iter().map(|&cell| cell.into()).collect();
        [&self.cells, &self.between].into_iter().try_for_each(|grid| stream.write_texture(grid, &words))?;
        stream.write_texture(&self.currents, currents)?;
        stream.write(&self.flows, 0, &currents.iter().map(|&current| [0, 0, current, 0]).collect::<Vec<_>>())?;
        stream.write(&self.stamps, 0, &vec![state.step(); tiles_of(self.size).element_product() as usize])
    }

    pub(crate) async fn read_cells(&self, stream: &mut Stream) -> Result<Vec<u8>> {
        let count = self.size.element_product();
        stream.batch.dispatch(
            &self.pack,
            &GridParams { size: self.size, first_column: 0 },
            Work::light(count.div_ceil(4)),
        );
        let mut cells = stream.read(&self.packed, 0..count.next_multiple_of(4) as usize).await?;
        cells.truncate(count as usize);
        Ok(cells)
    }

    pub(crate) async fn read_currents(&self, stream: &mut Stream) -> Result<Vec<u32>> {
        let flows: Vec<[u32; 4]> =
            stream.read(&self.flows, 0..currents_size(self.size).element_product() as usize).await?;
        Ok(flows.iter().map(|flow| flow[2]).collect())
    }

    pub(crate) async fn read_moving(&self, stream: &mut Stream) -> Result<u64> {
        Ok(stream.read::<u32>(&self.moving, 0..1).await?[0].into())
    }

    /// Returns a pass that writes each cell's word of [`Relief`](super::Relief) into `relief`.
    pub(crate) fn relief_pass(&self, stream: &Stream, relief: &wgpu::Buffer) -> Result<ReliefPass> {
        let bound = stream.gpu.kernel(&RELIEF, &[])?.bind_with(&[("relief", relief)], &[("cells", &self.cells)]);
        Ok(ReliefPass { bound, size: self.size })
    }
}

/// The pass that finds what is above each cell, for a view. It has a thread for each column.
pub(crate) struct ReliefPass {
    bound: Bound,
    size: UVec2,
}

impl ReliefPass {
    pub(crate) fn record_columns(&self, stream: &mut Stream, columns: std::ops::Range<u32>) {
        let params = GridParams { size: self.size, first_column: columns.start };
        let work = Work::costing(columns.len() as u32, 100 * u64::from(self.size.y));
        stream.batch.dispatch(&self.bound, &params, work);
    }
}
