//! The ants' tick on a GPU.

use super::SHARED;
use super::ant::AntParams;
use super::colony::AntColony;
use crate::colony::{Claims, GroundBindings, Sharing, bind, drawing_passes};
use crate::error::Result;
use crate::gpu::{Bound, GROUP_SIZE, Shader, Stream, Work, shader};

const LAY: Shader = shader!("pheromone", AntParams, ["ants/lay"], uses: [SHARED]);
const FORAGE: Shader = shader!("forage", AntParams, ["ants/forage"], uses: [SHARED]);
const TAKE: Shader = shader!("forage", AntParams, ["ants/take"], uses: [SHARED]);
const RENEW: Shader = shader!("pheromone", AntParams, ["ants/renew"], uses: [SHARED]);
pub(super) const DRAWING: [&Shader; 3] = drawing_passes!("ants/drawing", SHARED);

#[cfg(test)]
pub(crate) const SHADERS: [&Shader; 7] = [&LAY, &FORAGE, &TAKE, &RENEW, DRAWING[0], DRAWING[1], DRAWING[2]];

pub(super) struct Passes {
    /// For even ticks and odd: lay, forage, take and renew; and the head of the list that is renewed.
    turns: [[Bound; 4]; 2],
    heads: [wgpu::Buffer; 2],
    lists: wgpu::Buffer,
    claims: Claims,
}

impl Passes {
    pub(super) fn new(stream: &Stream, colony: &AntColony, ground: &GroundBindings) -> Result<Self> {
        let (gpu, usage) =
            (&stream.gpu, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::INDIRECT | wgpu::BufferUsages::COPY_DST);
        let (heads, lists) = (
            [(); 2].map(|()| gpu.buffer("active chunks", 16, usage)),
            gpu.storage("lists", 8 * colony.listed.len() as u64),
        );
        let claims = Claims::new(gpu, colony.layout.pool, Sharing::Divided)?;
        let turn = |due: &wgpu::Buffer, next: &wgpu::Buffer| {
            let pass = |shader, joining| {
                bind(
                    gpu,
                    shader,
                    &[],
                    colony,
                    ground,
                    &[claims.binding(), ("lists", &lists), ("due", due), ("joining", joining)],
                )
            };
            Ok::<_, crate::Error>([pass(&LAY, due)?, pass(&FORAGE, due)?, pass(&TAKE, next)?, pass(&RENEW, next)?])
        };
        Ok(Self { turns: [turn(&heads[0], &heads[1])?, turn(&heads[1], &heads[0])?], heads, lists, claims })
    }

    /// Makes `chunks` the list for the tick whose stamp is `now`.
    pub(super) fn enlist(&self, stream: &mut Stream, chunks: &[u32], now: u32) -> Result<()> {
        let groups = (32 * chunks.len() as u32).div_ceil(GROUP_SIZE).max(1);
        stream.write(&self.heads[now as usize & 1], 0, &[groups, 1, 1, chunks.len() as u32])?;
        stream.write(&self.lists, 0, &chunks.iter().map(|&chunk| [chunk; 2]).collect::<Vec<_>>())
    }

    pub(super) fn step(&self, stream: &mut Stream, params: &AntParams) {
        let ([lay, forage, take, renew], batch) = (&self.turns[params.now as usize & 1], &mut stream.batch);
        batch.dispatch(lay, params, Work::light(params.pool));
        batch.dispatch(forage, params, Work::costing(params.pool, 2000));
        self.claims.resolve(batch);
        batch.dispatch(take, params, Work::light(params.pool));
        batch.dispatch_indirect(
            renew,
            params,
            &self.heads[params.now as usize & 1],
            20 * u64::from(params.board.area()),
        );
    }
}
