//! A swarm's tick on a GPU.

use glam::IVec2;

use super::params::MiteParams;
use super::swarm::{Swarm, TankReport};
use super::{SHARED, figures};
use crate::colony::{Claims, FigureParams, GroundBindings, Sharing, bind, drawing_passes};
use crate::error::Result;
use crate::gpu::{Bound, Readback, Shader, Stream, Work, shader};

/// The words that each tank has in the report: its goal, and its fine x and y.
pub(super) const TANK_REPORT_WORDS: usize = 3;
/// How many requested cells the first readback of the report has room for. More than this take a second readback.
const USUAL_REQUESTS: usize = 1024;

/// Roughly the most instructions that a mite takes to cry, to gossip or to walk.
const MITE_COST: u64 = 2000;
/// Roughly the most instructions that a tank takes to attack or to drive.
const TANK_COST: u64 = 2_000_000;
/// Roughly the most instructions that `aim` takes for one cell.
const AIM_COST: u64 = 20_000;
/// Roughly the most instructions that a body takes to make its bid.
const PROPOSE_COST: u64 = 5000;

const AIM: Shader = shader!("tanks", MiteParams, ["mites/aim"], uses: [SHARED]);
const GUN: Shader = shader!("tanks", MiteParams, ["mites/gun"], uses: [SHARED]);
const CRY: Shader = shader!("gossip", MiteParams, ["mites/cry"], uses: [SHARED]);
const GOSSIP: Shader = shader!("gossip", MiteParams, ["mites/gossip"], uses: [SHARED]);
const WALK: Shader = shader!("walk", MiteParams, ["mites/walk"], uses: [SHARED]);
const DRIVE: Shader = shader!("tanks", MiteParams, ["mites/drive"], uses: [SHARED]);
const PROPOSE: Shader = shader!("choose", MiteParams, ["mites/propose"], uses: [SHARED]);
const TAKE: Shader = shader!("choose", MiteParams, ["mites/take"], uses: [SHARED]);
pub(super) const DRAWING: [&Shader; 3] = drawing_passes!("mites/drawing", SHARED);
pub(super) const SHAPING: Shader = shader!("draw", FigureParams, ["colony/figures", "mites/figures"],
    uses: [SHARED],
    constants: [
        figures::TRACK_LINKS, figures::RECOIL_SECONDS, figures::BURST_RAYS,
        figures::HULL_PIECES, figures::TANK_PIECES, figures::BOLT_PIECES, figures::BURST_PIECES,
    ],
    structs: [figures::TankFigure, figures::BurstPhase]);

#[cfg(test)]
pub(crate) const SHADERS: [&Shader; 12] =
    [&AIM, &GUN, &CRY, &GOSSIP, &WALK, &DRIVE, &PROPOSE, &TAKE, DRAWING[0], DRAWING[1], DRAWING[2], &SHAPING];

/// A swarm's passes, in the order in which they run, and the buffers that only a GPU needs.
pub(super) struct Passes {
    aim: Bound,
    gun: Bound,
    cry: Bound,
    gossip: Bound,
    walk: Bound,
    drive: Bound,
    propose: Bound,
    claims: Claims,
    take: Bound,
    /// The words that the host reads on each tick: the number of requested cells, each tank's words, and those cells.
    report: wgpu::Buffer,
    /// The staging buffer for `report`.
    readback: Readback,
}

/// What the host learns from the first half of a tick.
pub(super) struct Report {
    pub tanks: Vec<TankReport>,
    /// The packed cells that route fields are requested to.
    pub requested: Vec<u32>,
}

/// Returns the length of the report's count and its first `tanks` tanks, in words.
fn report_words(tanks: u32) -> usize {
    1 + TANK_REPORT_WORDS * tanks as usize
}

impl Passes {
    pub(super) fn new(stream: &Stream, swarm: &Swarm, params: &MiteParams, ground: &GroundBindings) -> Result<Self> {
        let gpu = &stream.gpu;
        let words = report_words(params.tank_count) + (params.mite_count as usize).max(USUAL_REQUESTS);
        let claims = Claims::new(gpu, params.body_count(), Sharing::Whole)?;
        let report = gpu.storage("report", 4 * words as u64);
        let pass = |shader| bind(gpu, shader, &[], swarm, ground, &[claims.binding(), ("report", &report)]);
        Ok(Self {
            aim: pass(&AIM)?,
            gun: pass(&GUN)?,
            cry: pass(&CRY)?,
            gossip: pass(&GOSSIP)?,
            walk: pass(&WALK)?,
            drive: pass(&DRIVE)?,
            propose: pass(&PROPOSE)?,
            take: pass(&TAKE)?,
            readback: Readback::new(gpu, 4 * words)?,
            claims,
            report,
        })
    }

    /// Reads back the first `count` words of the report, and waits for them.
    async fn read_report(&mut self, stream: &mut Stream, count: usize) -> Result<Vec<u32>> {
        let mut words = vec![0; count];
        self.readback.begin(stream, &self.report, 0, 4 * count)?;
        self.readback.finish(&stream.gpu, bytemuck::cast_slice_mut(&mut words)).await?;
        Ok(words)
    }

    /// Runs the first half of a tick: combat, gossip and movement. This waits for a readback of the report.
    pub(super) async fn begin(&mut self, stream: &mut Stream, params: &MiteParams) -> Result<Report> {
        let each_mite = Work::costing(params.mite_count, MITE_COST);
        let each_tank = Work::costing(params.tank_count, TANK_COST);
        let each_cell_in_reach = Work::costing(params.tank_count * (2 * params.aim_reach + 1).pow(2), AIM_COST);
        stream.batch.dispatch(&self.aim, params, each_cell_in_reach);
        stream.batch.dispatch(&self.gun, params, each_tank);
        stream.batch.dispatch(&self.cry, params, each_mite);
        stream.batch.dispatch(&self.gossip, params, each_mite);
        stream.batch.dispatch(&self.walk, params, each_mite);
        stream.batch.dispatch(&self.drive, params, each_tank);

        let first_request = report_words(params.tank_count);
        let mut words = self.read_report(stream, first_request + USUAL_REQUESTS).await?;
        let request_count = words[0].min(params.mite_count) as usize;
        if request_count > USUAL_REQUESTS {
            words = self.read_report(stream, first_request + request_count).await?;
        }
        let (tank_words, _) = words[1..first_request].as_chunks::<TANK_REPORT_WORDS>();
        let tanks = tank_words.iter().map(|&[goal, x, y]| TankReport { goal, at: IVec2::new(x as i32, y as i32) });
        Ok(Report { tanks: tanks.collect(), requested: words[first_request..][..request_count].into() })
    }

    /// Records the second half of a tick: the rounds in which bodies at rest bid for slots.
    pub(super) fn finish(&self, stream: &mut Stream, params: &MiteParams) {
        for _ in 0..params.rounds {
            stream.batch.dispatch(&self.propose, params, Work::costing(params.body_count(), PROPOSE_COST));
            self.claims.resolve(&mut stream.batch);
            stream.batch.dispatch(&self.take, params, Work::light(params.body_count()));
        }
    }
}
