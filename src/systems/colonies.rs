//! All of a scene's colonies, of whichever kind, as one of a world's systems.

use std::any::Any;

use async_trait::async_trait;
use rayon::prelude::*;

use super::ants::AntColony;
use super::depots::DepotSystem;
use super::mites::Swarm;
use crate::colony::{Colony, ColonyPlan, ColonyStart, ColonyTick, Ground, Part, RouteCache, SavedRouteCache};
use crate::error::Result;
use crate::gpu::Backend;
use crate::land::Cells;
use crate::record::{PendingWriter, Reader};
use crate::routing::field_bytes;
use crate::scene::Resolved;
use crate::stats::Stats;
use crate::system::{Context, Footprint, Listing, Saved, System, hash_in_order};

/// The seconds between updates of the route fields' obstacles, in a world that has sand.
const REFRESH_SECONDS: f64 = 0.5;
/// The words in each block of a [`Part`] that the digest hashes by itself, so that all threads can share the work.
const DIGEST_BLOCK: usize = 1 << 16;

/// A colony with its route fields.
pub(crate) struct ColonyInstance {
    /// What messages call the colony.
    title: String,
    /// The dotted path of the colony's table in the scene.
    #[cfg_attr(not(feature = "export"), expect(dead_code))]
    pub path: String,
    pub routes: RouteCache,
    pub colony: Box<dyn Colony>,
}

/// Every swarm of mites, every colony of ants, and the depots.
#[derive(Default)]
pub(crate) struct Colonies {
    /// The colonies, in the order in which they step: mites, ants, depots.
    pub instances: Vec<ColonyInstance>,
    /// Whether a command has painted the terrain since the last tick.
    pub painted: bool,
}

/// The state of all colonies from a checkpoint, known to be valid.
struct SavedColonies {
    instances: Vec<SavedInstance>,
    /// The most route fields that each colony has had.
    peaks: Vec<u32>,
    /// The value of [`Colonies::painted`].
    painted: bool,
}

/// The state of one [`ColonyInstance`] from a checkpoint.
struct SavedInstance {
    colony: Saved,
    routes: SavedRouteCache,
}

impl ColonyInstance {
    /// Returns the colony's state and then that of its routes, for the digest and for checkpoints.
    async fn parts(&self, backend: &mut Backend) -> Result<Vec<Part>> {
        let mut parts = self.colony.parts(backend).await?;
        parts.extend(self.routes.parts(backend).await?);
        Ok(parts)
    }
}

impl Colonies {
    /// Builds every colony of `scene`. `cells` are the terrain's if the world has any, and `first_cells` is a copy of
    /// them on the host.
    pub(crate) async fn new(
        backend: &mut Backend,
        scene: &Resolved,
        cells: Option<Cells<'_>>,
        first_cells: &[u8],
    ) -> Result<Self> {
        let mut colonies = Self::default();
        colonies.add::<Swarm>(backend, scene, cells, first_cells).await?;
        colonies.add::<AntColony>(backend, scene, cells, first_cells).await?;
        colonies.add::<DepotSystem>(backend, scene, cells, first_cells).await?;
        Ok(colonies)
    }

    /// Builds every colony of one kind.
    async fn add<C: Colony>(
        &mut self,
        backend: &mut Backend,
        scene: &Resolved,
        cells: Option<Cells<'_>>,
        first_cells: &[u8],
    ) -> Result<()> {
        for (index, plan) in C::plans(scene, backend.is_gpu()).into_iter().enumerate() {
            let mut routes = RouteCache::new(backend, plan.board, plan.diagonals, cells).await?;
            let ground = Ground { board: plan.board, cells: first_cells, fields: &[], directory: &[] };
            let start = ColonyStart { scene, index, ground, bindings: routes.bindings.as_ref() };
            let colony = C::new(backend, start).await?;
            routes.update(backend, &colony.residents(), &mut [], cells).await?;
            self.instances.push(ColonyInstance {
                title: plan.title,
                path: plan.path,
                routes,
                colony: Box::new(colony),
            });
        }
        Ok(())
    }

    /// Returns the colony of one kind that has this `index` among that kind, and its route fields.
    pub(crate) fn get<C: Colony>(&self, index: usize) -> Option<(&C, &RouteCache)> {
        let mut of_kind = self.instances.iter().filter_map(|instance| {
            let colony: &dyn Any = &*instance.colony;
            Some((colony.downcast_ref()?, &instance.routes))
        });
        of_kind.nth(index)
    }

    /// Returns the colony of one kind that has this `index` among that kind, and its route fields, to change.
    pub(crate) fn get_mut<C: Colony>(&mut self, index: usize) -> Option<(&mut C, &mut RouteCache)> {
        let mut of_kind = self.instances.iter_mut().filter_map(|instance| {
            let colony: &mut dyn Any = &mut *instance.colony;
            Some((colony.downcast_mut()?, &mut instance.routes))
        });
        of_kind.nth(index)
    }

    /// Steps every colony. `has_sand` says whether solid cells can move by themselves, and `revision` counts the
    /// changes to the live parameters.
    pub(crate) async fn step(
        &mut self,
        context: &mut Context<'_>,
        cells: Option<Cells<'_>>,
        has_sand: bool,
        revision: u64,
    ) -> Result<()> {
        let interval = (REFRESH_SECONDS * f64::from(context.scene.world.tick_rate)).ceil() as u64;
        let was_painted = std::mem::take(&mut self.painted);
        let walls_may_have_changed = was_painted || (has_sand && context.clock.is_multiple_of(interval));
        for ColonyInstance { routes, colony, .. } in &mut self.instances {
            colony.step(context, ColonyTick { routes, cells, walls_may_have_changed, revision }).await?;
        }
        Ok(())
    }
}

#[async_trait]
impl System for Colonies {
    fn footprints(scene: &Resolved, on_gpu: bool) -> Vec<Footprint> {
        let kinds = [Swarm::plans, AntColony::plans, DepotSystem::plans];
        let with_routes = |ColonyPlan { path, board, mut arrays, .. }: ColonyPlan| {
            let obstacle_bytes = if board.table.slots > 0 { 4 * u64::from(board.area()) } else { 0 };
            arrays.extend([field_bytes(&board.table), obstacle_bytes]);
            Footprint { path, arrays }
        };
        kinds.into_iter().flat_map(|plans| plans(scene, on_gpu)).map(with_routes).collect()
    }

    async fn digest(&mut self, context: &mut Context, words: &mut Vec<u64>) -> Result<()> {
        for instance in &self.instances {
            for part in instance.parts(context.backend).await? {
                let blocks = part.words.par_chunks(DIGEST_BLOCK).map(|block| hash_in_order(block.iter().copied()));
                words.push(hash_in_order(blocks.collect::<Vec<u64>>()));
            }
        }
        Ok(())
    }

    async fn save(&mut self, context: &mut Context, to: &mut PendingWriter) -> Result<()> {
        for instance in &self.instances {
            for part in instance.parts(context.backend).await? {
                to.now.list(&part.words);
            }
        }
        // The format repeats `painted` for each colony.
        for instance in &self.instances {
            to.now.put(&instance.routes.destinations.table.peak).put(&u32::from(self.painted));
        }
        Ok(())
    }

    async fn decode(&self, context: &mut Context, from: &mut Reader) -> Result<Saved> {
        let mut saved = SavedColonies { instances: Vec::new(), peaks: Vec::new(), painted: false };
        for instance in &self.instances {
            let colony = instance.colony.decode(context.backend, from).await?;
            let routes = instance.routes.decode(from)?;
            saved.instances.push(SavedInstance { colony, routes });
        }
        for _ in &self.instances {
            saved.peaks.push(from.get()?);
            saved.painted = from.get::<u32>()? != 0;
        }
        Ok(Saved::new(saved))
    }

    async fn restore(&mut self, context: &mut Context, saved: Saved) -> Result<()> {
        let saved: SavedColonies = saved.into_inner();
        for (index, SavedInstance { colony, routes }) in saved.instances.into_iter().enumerate() {
            let instance = &mut self.instances[index];
            instance.colony.restore(context, colony).await?;
            instance.routes.restore(context.backend, routes).await?;
            instance.routes.destinations.table.peak = saved.peaks[index];
        }
        self.painted = saved.painted;
        Ok(())
    }

    async fn listings(&mut self, context: &mut Context) -> Result<Vec<Listing>> {
        let mut listings = Vec::new();
        for instance in &self.instances {
            for part in instance.parts(context.backend).await? {
                listings.push(Listing {
                    title: format!("{}, {}", instance.title, part.noun),
                    item_bytes: 4 * part.width,
                    bytes: bytemuck::cast_slice(&part.words).into(),
                    place: Box::new(|index| format!("number {index}: ")),
                    describe: Box::new(|bytes| format!("{:?}", bytemuck::pod_collect_to_vec::<u8, u32>(bytes))),
                });
            }
        }
        Ok(listings)
    }

    async fn add_stats(&mut self, context: &mut Context, stats: &mut Stats) -> Result<()> {
        let totals = &mut stats.colonies;
        for instance in &self.instances {
            totals.live_fields += instance.routes.destinations.table.live();
            totals.peak_fields += instance.routes.destinations.table.peak;
            instance.colony.add_stats(context, totals).await?;
        }
        stats.agents += totals.alive + totals.ants + u64::from(totals.carriers);
        Ok(())
    }
}
