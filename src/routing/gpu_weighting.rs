//! The cost of a step on each cell of a weighted field, on a GPU.

use super::table::Job;
use super::weighting::{WALL_COST, Weighting};
use crate::error::Result;
use crate::gpu::{Bound, Gpu, Shader, Stream, Work, flags, shader, uniform};
use crate::land::{FIELD_CONSTANTS, FieldLayout};

/// Roughly the instructions that looking at one cell for a wall takes.
const LOOK_COST: u64 = 30;

uniform! {
    struct WeighParams {
        table: FieldLayout,
        slot: u32,
        /// In cells.
        clearance: u32,
        /// 1 if `ground` holds the field's own costs.
        has_ground: u32,
    }
}

flags! {
    /// The second pass, which goes down the columns. The first goes along the rows.
    IN_COLUMNS,
}

pub(super) const WEIGH: Shader = shader!("routes", WeighParams, ["routes/weigh"], flags: [IN_COLUMNS], uses: [FIELD_CONSTANTS], constants: [WALL_COST]);

/// The passes that weigh a table's steps, and their buffers.
pub(super) struct GpuWeighting {
    layout: FieldLayout,
    /// For each slot, the cost of a step on each cell of the grid.
    pub step_costs: wgpu::Buffer,
    /// The `ground` of the field that is being weighed.
    ground: wgpu::Buffer,
    passes: [Bound; 2],
}

/// Returns the bytes of the arrays that weighted fields add to a table: their step costs, and two for the work.
pub(crate) fn weighting_bytes(layout: &FieldLayout) -> [u64; 3] {
    let grid = 4 * layout.grid.as_u64vec2().element_product();
    [u64::from(layout.slots) * grid, grid, grid]
}

impl GpuWeighting {
    pub(super) fn new(gpu: &Gpu, layout: FieldLayout, solids: &wgpu::Buffer) -> Result<Self> {
        let [step_costs, ground, in_rows] = weighting_bytes(&layout).map(|bytes| gpu.storage("step costs", bytes));
        let buffers = [("solids", solids), ("ground", &ground), ("in_rows", &in_rows), ("step_costs", &step_costs)];
        let passes = [gpu.kernel(&WEIGH, &[])?.bind(&buffers), gpu.kernel(&WEIGH, &[IN_COLUMNS])?.bind(&buffers)];
        Ok(Self { layout, step_costs, ground, passes })
    }

    /// Records the passes that fill the step costs of the job's slot.
    pub(super) async fn weigh(&self, stream: &mut Stream, job: &Job, weighting: &Weighting) -> Result<()> {
        let Weighting { clearance, ref ground, .. } = *weighting;
        stream.upload(&self.ground, 0, ground).await?;
        let params =
            WeighParams { table: self.layout, slot: job.slot, clearance, has_ground: (!ground.is_empty()).into() };
        let work = Work::costing(self.layout.grid.element_product() as u32, LOOK_COST * u64::from(2 * clearance + 1));
        for pass in &self.passes {
            stream.batch.dispatch(pass, &params, work);
        }
        Ok(())
    }
}
