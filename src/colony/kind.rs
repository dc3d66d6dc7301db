//! What each kind of colony implements. `systems/colonies.rs` holds them all as one system.

use std::any::Any;

use async_trait::async_trait;
use bytemuck::Pod;
use glam::IVec2;

use super::draw_params::{DrawList, DrawParams, Pose};
use super::figures::{DeviceFigures, Figures};
use super::ground::{Board, Ground, GroundBindings};
use super::route_cache::RouteCache;
use crate::error::Result;
use crate::gpu::{Backend, Shader};
use crate::land::Cells;
use crate::record::Reader;
use crate::scene::Resolved;
use crate::stats::ColonyStats;
use crate::system::{Context, Saved};

/// Agents that walk a grid of cells, guided by route fields of their own.
#[async_trait]
pub(crate) trait Colony: Drawable + Any + Send {
    /// Returns a plan for each colony of this kind that `scene` has, on a GPU or on the CPU device.
    fn plans(scene: &Resolved, on_gpu: bool) -> Vec<ColonyPlan>
    where
        Self: Sized;

    /// Builds one colony as it starts.
    async fn new(backend: &mut Backend, start: ColonyStart<'_>) -> Result<Self>
    where
        Self: Sized;

    /// Returns the resident destinations: the cells that are given a route field before any others, in that order.
    fn residents(&self) -> Vec<u32>;

    /// Runs one tick.
    async fn step(&mut self, context: &mut Context, tick: ColonyTick<'_>) -> Result<()>;

    /// Returns all of the state, for the digest and for checkpoints.
    async fn parts(&self, backend: &mut Backend) -> Result<Vec<Part>>;

    /// Reads and checks the [`parts`](Self::parts) in a checkpoint, and changes nothing.
    async fn decode(&self, backend: &mut Backend, from: &mut Reader) -> Result<Saved>;

    /// Replaces the state with what [`decode`](Self::decode) returned.
    async fn restore(&mut self, context: &mut Context, saved: Saved) -> Result<()>;

    /// Adds the colony's counters to `stats`.
    async fn add_stats(&self, context: &mut Context, stats: &mut ColonyStats) -> Result<()>;

    /// Returns the id and the pose of each body of the crowd that shows, in order of id.
    #[cfg(feature = "export")]
    async fn poses(&self, backend: &mut Backend, params: &DrawParams) -> Result<Vec<(u32, Pose)>>;

    /// Returns the colony's buffers, by their names in WGSL.
    fn bindings(&self) -> Vec<(&'static str, &wgpu::Buffer)>;
}

/// What a view needs of a colony.
pub(crate) trait Drawable: Sync {
    /// Returns the passes that draw the crowd as marks, that draw it as limbs, and that sample the layers.
    fn drawing(&self) -> [&'static Shader; 3];

    /// Returns what the colony shows now.
    fn draw_list(&self, scene: &Resolved) -> DrawList;

    /// Returns the pass that shapes the colony's [`DeviceFigures`], if it ever has any.
    fn shaping(&self) -> Option<&'static Shader> {
        None
    }

    /// Adds the figures that the host can shape. Returns those whose state is on a GPU, which must shape them.
    fn figures(&self, scene: &Resolved, figures: &mut Figures) -> Option<DeviceFigures>;

    /// Returns the pose of one item of the crowd, if it shows. Only the CPU device calls this.
    fn pose_of(&self, params: &DrawParams, item: u32) -> Option<Pose>;

    /// Returns the amount in one cell of the layer that `params` names, in Q16 and under 2^24. Only the CPU device
    /// calls this.
    fn amount_in(&self, _params: &DrawParams, _ground: &Ground, _at: IVec2) -> u32 {
        0
    }
}

/// What is known of a colony before it is built.
pub(crate) struct ColonyPlan {
    /// The dotted path of the colony's table in the scene, such as `mites.swarm`.
    pub path: String,
    /// What messages call the colony.
    pub title: String,
    /// The colony's grid, and the layout of its route fields.
    pub board: Board,
    /// Whether the colony's route fields allow diagonal steps.
    pub diagonals: bool,
    /// The bytes of each of the colony's larger arrays.
    pub arrays: Vec<u64>,
}

/// What a colony is built from.
pub(crate) struct ColonyStart<'a> {
    pub scene: &'a Resolved,
    /// The colony's index among the plans of its kind.
    pub index: usize,
    /// The ground as the world starts, whatever the device. It has no route fields yet.
    pub ground: Ground<'a>,
    /// The ground's arrays on a GPU; `None` on the CPU device.
    pub bindings: Option<&'a GroundBindings>,
}

/// What a colony's tick needs besides the [`Context`].
pub(crate) struct ColonyTick<'a> {
    pub routes: &'a mut RouteCache,
    /// The terrain's cells; `None` in a world without terrain.
    pub cells: Option<Cells<'a>>,
    /// Whether the obstacles of the route fields are due to be updated.
    pub walls_may_have_changed: bool,
    /// Counts the changes to the scene's live parameters.
    pub revision: u64,
}

/// One list of a colony's state, in an order that is the same on every device.
pub(crate) struct Part {
    /// What one item is called.
    pub noun: &'static str,
    /// The number of words in one item.
    pub width: usize,
    /// The items, one after another.
    pub words: Vec<u32>,
}

impl ColonyTick<'_> {
    /// Gives route fields to the `residents`, and to as many of the `others` as there is room for.
    pub(crate) async fn update_routes(
        &mut self,
        backend: &mut Backend,
        residents: &[u32],
        others: &mut [u32],
    ) -> Result<()> {
        let new_walls = self.cells.filter(|_| self.walls_may_have_changed);
        self.routes.update(backend, residents, others, new_walls).await
    }

    /// Returns the ground, for a colony on the CPU device.
    pub(crate) fn ground(&self) -> Ground<'_> {
        self.routes.ground(self.cells)
    }
}

impl Part {
    /// Copies `items`, each of which is a whole number of words.
    pub(crate) fn new<T: Pod>(noun: &'static str, items: &[T]) -> Self {
        Self { noun, width: size_of::<T>() / 4, words: bytemuck::cast_slice(items).into() }
    }
}
