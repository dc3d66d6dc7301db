//! A swarm's tick on a GPU.

use glam::IVec2;

use super::SHARED;
use super::params::MiteParams;
use super::swarm::{Swarm, TankReport};
use crate::colony::{Claims, GroundBindings, Sharing, bind, drawing_passes};
use crate::error::Result;
use crate::gpu::{Bound, Readback, Shader, Stream, Work, shader};

/// Cells that come back with the report's head. More take a second copy.
const USUALLY_WANTED: usize = 1024;

const AIM: Shader = shader!("tanks", MiteParams, ["mites/aim"], uses: [SHARED]);
const GUN: Shader = shader!("tanks", MiteParams, ["mites/gun"], uses: [SHARED]);
const CRY: Shader = shader!("gossip", MiteParams, ["mites/cry"], uses: [SHARED]);
const THINK: Shader = shader!("gossip", MiteParams, ["mites/gossip"], uses: [SHARED]);
const WALK: Shader = shader!("walk", MiteParams, ["mites/walk"], uses: [SHARED]);
const DRIVE: Shader = shader!("tanks", MiteParams, ["mites/drive"], uses: [SHARED]);
const PROPOSE: Shader = shader!("choose", MiteParams, ["mites/propose"], uses: [SHARED]);
const TAKE: Shader = shader!("choose", MiteParams, ["mites/take"], uses: [SHARED]);
pub(super) const DRAWING: [&Shader; 3] = drawing_passes!("mites/drawing", SHARED);

#[cfg(test)]
pub(crate) const SHADERS: [&Shader; 11] =
    [&AIM, &GUN, &CRY, &THINK, &WALK, &DRIVE, &PROPOSE, &TAKE, DRAWING[0], DRAWING[1], DRAWING[2]];

pub(super) struct Passes {
    begin: [Bound; 6],
    propose: Bound,
    take: Bound,
    claims: Claims,
    report: wgpu::Buffer,
    readback: Readback,
}

impl Passes {
    pub(super) fn new(stream: &Stream, swarm: &Swarm, params: &MiteParams, ground: &GroundBindings) -> Result<Self> {
        let (gpu, words) = (&stream.gpu, 1 + 3 * params.tanks as usize + (params.count as usize).max(USUALLY_WANTED));
        let (claims, report) =
            (Claims::new(gpu, params.count + params.tanks, Sharing::Whole)?, gpu.storage("report", 4 * words as u64));
        let pass = |shader| bind(gpu, shader, &[], swarm, ground, &[claims.binding(), ("report", &report)]);
        Ok(Self {
            begin: [pass(&AIM)?, pass(&GUN)?, pass(&CRY)?, pass(&THINK)?, pass(&WALK)?, pass(&DRIVE)?],
            propose: pass(&PROPOSE)?,
            take: pass(&TAKE)?,
            readback: Readback::new(gpu, 4 * words)?,
            claims,
            report,
        })
    }

    async fn read(&mut self, stream: &mut Stream, words: usize) -> Result<Vec<u32>> {
        let mut report = vec![0; words];
        self.readback.begin(stream, &self.report, 0, 4 * words)?;
        self.readback.finish(&stream.gpu, bytemuck::cast_slice_mut(&mut report)).await?;
        Ok(report)
    }

    /// It waits for the report: the tanks, and the cells that want a field.
    pub(super) async fn begin(
        &mut self,
        stream: &mut Stream,
        params: &MiteParams,
    ) -> Result<(Vec<TankReport>, Vec<u32>)> {
        let (mites, tanks) = (Work::costing(params.count, 2000), Work::costing(params.tanks, 2_000_000));
        let round_tanks = Work::costing(params.tanks * (2 * params.reach + 1).pow(2), 20_000);
        for (pass, work) in self.begin.iter().zip([round_tanks, tanks, mites, mites, mites, tanks]) {
            stream.batch.dispatch(pass, params, work);
        }
        let head = 1 + 3 * params.tanks as usize;
        let mut report = self.read(stream, head + USUALLY_WANTED).await?;
        let wanted = report[0].min(params.count) as usize;
        if wanted > USUALLY_WANTED {
            report = self.read(stream, head + wanted).await?;
        }
        let tank = |&[goal, x, y]: &[u32; 3]| TankReport { goal, at: IVec2::new(x as i32, y as i32) };
        Ok((report[1..head].as_chunks().0.iter().map(tank).collect(), report[head..][..wanted].into()))
    }

    pub(super) fn finish(&self, stream: &mut Stream, params: &MiteParams) {
        for _ in 0..params.rounds {
            stream.batch.dispatch(&self.propose, params, Work::costing(params.count + params.tanks, 5000));
            self.claims.resolve(&mut stream.batch);
            stream.batch.dispatch(&self.take, params, Work::light(params.count + params.tanks));
        }
    }
}
