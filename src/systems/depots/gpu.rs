//! The depots' tick on a GPU.

use super::carrier::Carrier;
use super::depot::{Building, FORGE};
use super::plan::{Blueprint, DepotParams, GIVES, StopParams, TAKES};
use super::snatcher::Snatcher;
use super::system::DepotSystem;
use crate::colony::{Claims, Entry, GroundBindings, Sharing, bind, drawing_passes};
use crate::error::Result;
use crate::gpu::{Bound, Shader, Stream, Work, shader};

macro_rules! pass {
    ($name:literal, $file:literal) => {
        shader!($name, DepotParams,
            ["land/cells", "land/fields", "land/distance", "colony/ground", "colony/compass", "claims/bid", "depots/depot", "depots/carrier", $file],
            constants: [FORGE, GIVES, TAKES], structs: [Entry, Building, Blueprint, Snatcher, Carrier, StopParams])
    };
}

const WORK: Shader = pass!("depots", "depots/work");
const DRIVE: Shader = pass!("carriers", "depots/drive");
const PROPOSE: Shader = pass!("depots", "depots/propose");
const TAKE: Shader = pass!("depots", "depots/take");
const ROTATE: Shader = pass!("depots", "depots/rotate");
pub(super) const DRAWING: [&Shader; 3] =
    drawing_passes!(["colony/compass", "depots/carrier", "depots/drawing"], [Carrier]);

#[cfg(test)]
pub(crate) const SHADERS: [&Shader; 8] = [&WORK, &DRIVE, &PROPOSE, &TAKE, &ROTATE, DRAWING[0], DRAWING[1], DRAWING[2]];

pub(super) struct Passes {
    passes: [Bound; 5],
    claims: Claims,
}

impl Passes {
    pub(super) fn new(stream: &Stream, depots: &DepotSystem, ground: &GroundBindings) -> Result<Self> {
        let claims = Claims::new(&stream.gpu, depots.layout.bidders(), Sharing::Divided)?;
        let pass = |shader| bind(&stream.gpu, (shader, &[]), depots, ground, &[claims.binding()]);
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
