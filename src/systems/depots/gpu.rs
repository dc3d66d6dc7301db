//! The depots' tick on a GPU.

use super::SHARED;
use super::plan::DepotParams;
use super::system::DepotSystem;
use crate::colony::{Claims, GroundBindings, Sharing, bind, drawing_passes};
use crate::error::Result;
use crate::gpu::{Bound, Shader, Stream, Work, shader};

const WORK: Shader = shader!("depots", DepotParams, ["depots/work"], uses: [SHARED]);
const DRIVE: Shader = shader!("carriers", DepotParams, ["depots/drive"], uses: [SHARED]);
const PROPOSE: Shader = shader!("depots", DepotParams, ["depots/propose"], uses: [SHARED]);
const TAKE: Shader = shader!("depots", DepotParams, ["depots/take"], uses: [SHARED]);
const ROTATE: Shader = shader!("depots", DepotParams, ["depots/rotate"], uses: [SHARED]);
pub(super) const DRAWING: [&Shader; 3] = drawing_passes!("depots/drawing", SHARED);

#[cfg(test)]
pub(crate) const SHADERS: [&Shader; 8] = [&WORK, &DRIVE, &PROPOSE, &TAKE, &ROTATE, DRAWING[0], DRAWING[1], DRAWING[2]];

pub(super) struct Passes {
    passes: [Bound; 5],
    claims: Claims,
}

impl Passes {
    pub(super) fn new(stream: &Stream, depots: &DepotSystem, ground: &GroundBindings) -> Result<Self> {
        let claims = Claims::new(&stream.gpu, depots.layout.bidders(), Sharing::Divided)?;
        let pass = |shader| bind(&stream.gpu, shader, &[], depots, ground, &[claims.binding()]);
        Ok(Self { passes: [pass(&WORK)?, pass(&DRIVE)?, pass(&PROPOSE)?, pass(&TAKE)?, pass(&ROTATE)?], claims })
    }

    pub(super) fn step(&self, stream: &mut Stream, params: &DepotParams) {
        let ([work, drive, propose, take, rotate], batch) = (&self.passes, &mut stream.batch);
        batch.dispatch(work, params, Work::costing(params.depots, 1000));
        batch.dispatch(drive, params, Work::costing(params.carriers, 2000));
        batch.dispatch(propose, params, Work::costing(params.bidders(), 10_000));
        self.claims.resolve(batch);
        [take, rotate].into_iter().for_each(|pass| batch.dispatch(pass, params, Work::light(params.bidders())));
    }
}
