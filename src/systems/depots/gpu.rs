//! The depots' tick on a GPU.

use super::params::DepotParams;
use super::system::DepotSystem;
use super::{SHARED, figures};
use crate::colony::{Claims, FigureParams, GroundBindings, Sharing, bind, drawing_passes};
use crate::error::Result;
use crate::gpu::{Bound, Shader, Stream, Work, shader};

const WORK: Shader = shader!("depots", DepotParams, ["depots/work"], uses: [SHARED]);
const DRIVE: Shader = shader!("carriers", DepotParams, ["depots/drive"], uses: [SHARED]);
const PROPOSE: Shader = shader!("depots", DepotParams, ["depots/propose"], uses: [SHARED]);
const TAKE: Shader = shader!("depots", DepotParams, ["depots/take"], uses: [SHARED]);
const ROTATE: Shader = shader!("depots", DepotParams, ["depots/rotate"], uses: [SHARED]);
pub(super) const DRAWING: [&Shader; 3] = drawing_passes!("depots/drawing", SHARED);
pub(super) const SHAPING: Shader = shader!("draw", FigureParams, ["colony/figures", "depots/figures"],
    uses: [SHARED],
    constants: [figures::BOX_ROUNDING, figures::BAR_ROUNDING, figures::ARM_START],
    structs: [figures::DepotFigure]);

#[cfg(test)]
pub(crate) const SHADERS: [&Shader; 9] =
    [&WORK, &DRIVE, &PROPOSE, &TAKE, &ROTATE, DRAWING[0], DRAWING[1], DRAWING[2], &SHAPING];

/// Roughly the most instructions that one depot takes in the work pass.
const WORK_COST: u64 = 1000;
/// Roughly the most instructions that one carrier takes in the drive pass.
const DRIVE_COST: u64 = 2000;
/// Roughly the most instructions that one bidder takes in the propose pass.
const PROPOSE_COST: u64 = 10_000;

/// The passes of one tick, in order.
pub(super) struct Passes {
    work: Bound,
    drive: Bound,
    propose: Bound,
    claims: Claims,
    take: Bound,
    rotate: Bound,
}

impl Passes {
    pub(super) fn new(stream: &Stream, system: &DepotSystem, ground: &GroundBindings) -> Result<Self> {
        let claims = Claims::new(&stream.gpu, system.layout.bidders(), Sharing::Divided)?;
        let pass = |shader| bind(&stream.gpu, shader, &[], system, ground, &[claims.binding()]);
        Ok(Self {
            work: pass(&WORK)?,
            drive: pass(&DRIVE)?,
            propose: pass(&PROPOSE)?,
            take: pass(&TAKE)?,
            rotate: pass(&ROTATE)?,
            claims,
        })
    }

    /// Records one tick.
    pub(super) fn step(&self, stream: &mut Stream, params: &DepotParams) {
        let batch = &mut stream.batch;
        batch.dispatch(&self.work, params, Work::costing(params.depots, WORK_COST));
        batch.dispatch(&self.drive, params, Work::costing(params.carriers, DRIVE_COST));
        batch.dispatch(&self.propose, params, Work::costing(params.bidders(), PROPOSE_COST));
        self.claims.resolve(batch);
        batch.dispatch(&self.take, params, Work::light(params.bidders()));
        batch.dispatch(&self.rotate, params, Work::light(params.bidders()));
    }
}
