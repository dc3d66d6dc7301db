//! A table of route fields over a world's terrain, on whichever device holds it.

use glam::UVec2;

use super::cpu::CpuRoutes;
use super::gpu::GpuRoutes;
use super::table::Job;
use crate::error::Result;
use crate::gpu::{Backend, Bound, OnDevice, Shader, Work, shader, uniform};
use crate::land::{self, Cells, FieldLayout};

pub(super) const SOLIDS: Shader = shader!("solids", SolidsParams, ["routes/solids"], uses: [land::SHARED]);

uniform! {
    struct SolidsParams {
        /// The size of the terrain, in cells.
        size: UVec2,
    }
}

/// Route fields, and the obstacle mask that they are solved over.
pub(crate) struct Solver {
    layout: FieldLayout,
    arrays: OnDevice<CpuRoutes, Box<GpuArrays>>,
}

/// A [`Solver`]'s buffers and passes on a GPU.
struct GpuArrays {
    routes: GpuRoutes,
    /// The obstacle mask: a word for each cell, which is 1 if that is solid.
    #[cfg(feature = "colonies")]
    solids: wgpu::Buffer,
    /// One word, which `find_solids` sets if it changes the mask.
    changed: wgpu::Buffer,
    /// The pass that copies which cells of the terrain are solid into `solids`.
    find_solids: Bound,
}

impl Solver {
    /// `weighs` says whether any field will be weighted.
    pub(crate) fn new(backend: &mut Backend, layout: FieldLayout, cells: Cells, weighs: bool) -> Result<Self> {
        let OnDevice::Gpu(cells) = cells else {
            return Ok(Self { layout, arrays: OnDevice::Cpu(CpuRoutes::new(layout)) });
        };
        let gpu = &backend.gpu_stream().gpu;
        gpu.guard(|| {
            let solids = gpu.storage("solids", 4 * layout.grid.element_product() as u64);
            let changed = gpu.storage("changed", 4);
            let buffers = [("solids", &solids), ("changed", &changed)];
            let find_solids = gpu.kernel(&SOLIDS, &[])?.bind_with(&buffers, &[("cells", cells)]);
            let routes = GpuRoutes::new(gpu, layout, &solids, weighs)?;
            let arrays = GpuArrays {
                routes,
                #[cfg(feature = "colonies")]
                solids,
                changed,
                find_solids,
            };
            Ok(Self { layout, arrays: OnDevice::Gpu(Box::new(arrays)) })
        })
    }

    /// Returns all fields, laid out as a [`FieldLayout`] says. The solver must be on the CPU.
    pub(crate) fn fields_on_cpu(&self) -> &[u32] {
        &self.arrays.cpu().fields
    }

    /// Returns the buffer that holds all fields. The solver must be on a GPU.
    pub(crate) fn fields_on_gpu(&self) -> &wgpu::Buffer {
        &self.arrays.gpu().routes.fields
    }

    /// Brings the obstacle mask up to date with the terrain, and returns whether that changed it.
    pub(crate) async fn update_obstacles(&mut self, backend: &mut Backend, cells: Cells<'_>) -> Result<bool> {
        match &mut self.arrays {
            OnDevice::Cpu(routes) => Ok(routes.update_obstacles(cells.cpu())),
            OnDevice::Gpu(arrays) => {
                let stream = backend.gpu_stream();
                let size = self.layout.grid.as_uvec2();
                stream.batch.clear(&arrays.changed);
                stream.batch.dispatch(&arrays.find_solids, &SolidsParams { size }, Work::light(size.element_product()));
                arrays.routes.read_flag(stream, &arrays.changed, 0).await
            }
        }
    }

    /// Solves the field of each job, over the obstacle mask as it was last updated.
    pub(crate) async fn solve(&mut self, backend: &mut Backend, jobs: &[Job]) -> Result<()> {
        if jobs.is_empty() {
            return Ok(());
        }
        match &mut self.arrays {
            OnDevice::Cpu(routes) => routes.solve(jobs),
            OnDevice::Gpu(arrays) => arrays.routes.solve(backend.gpu_stream(), jobs).await?,
        }
        Ok(())
    }

    /// Returns a slot's header, followed by its window.
    pub(crate) async fn read_field(&self, backend: &mut Backend, slot: u32) -> Result<Vec<u32>> {
        match &self.arrays {
            OnDevice::Cpu(routes) => Ok(routes.read(slot)),
            OnDevice::Gpu(arrays) => arrays.routes.read(backend.gpu_stream(), slot).await,
        }
    }

    /// Writes what [`read_field`](Self::read_field) returned.
    pub(crate) async fn write_field(&mut self, backend: &mut Backend, slot: u32, field: &[u32]) -> Result<()> {
        match &mut self.arrays {
            OnDevice::Cpu(routes) => routes.write(slot, field),
            OnDevice::Gpu(arrays) => arrays.routes.write(backend.gpu_stream(), slot, field).await?,
        }
        Ok(())
    }

    /// Returns the obstacle mask: for each cell, 1 if it is solid and else 0.
    #[cfg(feature = "colonies")]
    pub(crate) async fn read_obstacles(&self, backend: &mut Backend) -> Result<Vec<u32>> {
        match &self.arrays {
            OnDevice::Cpu(routes) => Ok(routes.solids()),
            OnDevice::Gpu(arrays) => {
                backend.gpu_stream().read(&arrays.solids, 0..self.layout.grid.element_product() as usize).await
            }
        }
    }

    /// Writes what [`read_obstacles`](Self::read_obstacles) returned.
    #[cfg(feature = "colonies")]
    pub(crate) async fn write_obstacles(&mut self, backend: &mut Backend, solids: &[u32]) -> Result<()> {
        match &mut self.arrays {
            OnDevice::Cpu(routes) => {
                let cells: Vec<u8> = solids.iter().map(|&solid| solid as u8 * land::WALL).collect();
                routes.update_obstacles(&cells);
            }
            OnDevice::Gpu(arrays) => backend.gpu_stream().upload(&arrays.solids, 0, solids).await?,
        }
        Ok(())
    }
}
