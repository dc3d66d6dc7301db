//! Route fields for other people's grids and kernels.

use glam::{IVec2, UVec2};

use super::gpu::{GpuRoutes, field_bytes};
use super::table::{FieldSpec, Table};
use crate::error::{Error, Result};
use crate::gpu::{Device, Field, Stream, block_on, text_of};
use crate::land::{FIELD_CONSTANTS, FieldLayout};

/// The most cells on a side, and the most slots.
const MAX_SIDE_OR_SLOTS: u32 = 16_384;

/// The shape of a [`RouteFields`].
#[derive(Clone, Debug)]
pub struct RouteConfig {
    grid: UVec2,
    slots: u32,
    wraps: bool,
    diagonals: bool,
    horizon: Option<(u32, u32)>,
}

impl RouteConfig {
    /// Room for `slots` four-connected fields over a grid of so many columns and rows.
    pub fn new(grid: [u32; 2], slots: u32) -> Self {
        Self { grid: grid.into(), slots, wraps: false, diagonals: false, horizon: None }
    }

    /// Makes the grid a torus.
    #[must_use]
    pub fn wrap(self, wraps: bool) -> Self {
        Self { wraps, ..self }
    }

    /// Allows diagonal steps, where they cut no corner.
    #[must_use]
    pub fn diagonals(self, diagonals: bool) -> Self {
        Self { diagonals, ..self }
    }

    /// Solves no way longer than `cells`, which bounds a field's time and memory. The cells of one goal must then fit
    /// in a square of side `goal_span`.
    #[must_use]
    pub fn horizon(self, cells: u32, goal_span: u32) -> Self {
        Self { horizon: Some((cells.min(1_000_000), goal_span.clamp(1, MAX_SIDE_OR_SLOTS))), ..self }
    }

    /// The least limits that a device needs for these fields.
    pub fn limits(&self) -> wgpu::Limits {
        let (base, bytes) = (wgpu::Limits::downlevel_defaults(), field_bytes(&self.layout()).max(self.wall_bytes()));
        wgpu::Limits {
            max_storage_buffers_per_shader_stage: 6,
            max_storage_buffer_binding_size: base.max_storage_buffer_binding_size.max(bytes),
            max_buffer_size: base.max_buffer_size.max(bytes),
            ..base
        }
    }

    fn wall_bytes(&self) -> u64 {
        4 * self.layout().grid.as_u64vec2().element_product()
    }

    fn layout(&self) -> FieldLayout {
        let grid = self.grid.min(UVec2::splat(MAX_SIDE_OR_SLOTS)).as_ivec2();
        let extent = self.horizon.map_or(grid, |(cells, span)| grid.min(IVec2::splat((2 * cells + span) as i32)));
        FieldLayout { grid, extent, slots: self.slots.min(MAX_SIDE_OR_SLOTS), wraps: self.wraps.into(), _pad: [0; 2] }
    }
}

/// Exact shortest distances to goals over the caller's grid of walls, on the caller's device.
///
/// Fields live in a fixed table, keyed by goal. Each round, [`want`](Self::want) the goals that are in use and then
/// [`solve`](Self::solve). `examples/route_fields.rs` is a whole program.
pub struct RouteFields {
    config: RouteConfig,
    stream: Stream,
    table: Table,
    solver: GpuRoutes,
    walls: u64,
    layout: wgpu::BindGroupLayout,
    group: wgpu::BindGroup,
}

impl RouteFields {
    /// `walls` is a storage buffer with a `u32` for each cell, row by row: not zero where there is a wall.
    pub fn new(device: &Device, config: &RouteConfig, walls: &wgpu::Buffer) -> Result<Self> {
        let gpu = device.gpu().ok_or_else(|| Error::input("`RouteFields` need a wgpu device, not the CPU"))?;
        let (RouteConfig { grid, slots, .. }, layout) = (config, config.layout());
        if !(1..=MAX_SIDE_OR_SLOTS).contains(slots) || grid.min_element() == 0 || grid.max_element() > MAX_SIDE_OR_SLOTS
        {
            return Err(Error::input(format!(
                "a grid of {grid} with {slots} slots is out of range: each must be from 1 to {MAX_SIDE_OR_SLOTS}"
            )));
        }
        if field_bytes(&layout) > gpu.largest_binding() {
            let fit = gpu.largest_binding() / (4 * layout.area() as u64 + 16);
            return Err(Error::input(format!(
                "{slots} fields of {} cells do not fit in one binding; {fit} would, or set a horizon",
                layout.extent
            )));
        }
        if walls.size() < config.wall_bytes() || !walls.usage().contains(wgpu::BufferUsages::STORAGE) {
            let (needed, size, usage) = (config.wall_bytes(), walls.size(), walls.usage());
            return Err(Error::input(format!(
                "a grid of {grid} needs a storage buffer of {needed} bytes; this one has {size}, for {usage:?}"
            )));
        }
        gpu.guard(|| {
            let (solver, table) = (GpuRoutes::new(gpu, layout, walls)?, Table::new(layout));
            let (layout, group) = gpu.read_only_group(&[&solver.fields]);
            Ok(Self { config: config.clone(), stream: Stream::new(gpu)?, table, solver, walls: 0, layout, group })
        })
    }

    /// The slot of the field that leads to these cells, which is made if need be. It lasts through the next
    /// [`solve`](Self::solve), and is freed by the one after unless it is wanted again or pinned.
    pub fn want(&mut self, goal: &[[u32; 2]]) -> Result<u32> {
        let RouteConfig { grid, slots, wraps, diagonals, horizon } = self.config;
        if let Some(cell) = goal.iter().find(|&&cell| UVec2::from(cell).cmpge(grid).any()) {
            return Err(Error::input(format!("the goal {cell:?} is outside the grid of {grid}")));
        }
        let spec =
            FieldSpec::new(goal.to_vec(), diagonals, horizon.map(|(cells, _)| cells.into()), grid.as_ivec2(), wraps);
        if spec.reach.cmpgt(self.table.layout.extent).any() {
            return Err(Error::input("the goal's cells are further apart than the `goal_span` given with the horizon"));
        }
        self.table.want(&spec).ok_or_else(|| Error::input(format!("all {slots} slots are wanted or pinned")))
    }

    /// Makes a slot resident, or lets it go again.
    pub fn pin(&mut self, slot: u32, pinned: bool) -> Result<()> {
        self.table.pin(slot, pinned).ok_or_else(|| Error::input(format!("slot {slot} holds no field")))
    }

    /// Says that the walls have changed, so that the next [`solve`](Self::solve) renews every field.
    pub fn walls_changed(&mut self) {
        self.walls += 1;
    }

    /// Frees the unwanted fields and solves the new and outdated ones, all together. How many rounds that takes is
    /// known only on the GPU, so this submits to the queue itself and waits: submit changes to the walls first.
    pub fn solve(&mut self) -> Result<()> {
        block_on(self.solve_async())
    }

    /// The async form of [`solve`](Self::solve).
    pub async fn solve_async(&mut self) -> Result<()> {
        self.table.sweep();
        let jobs: Vec<_> = (0..self.config.slots).filter_map(|slot| self.table.job(slot, self.walls)).collect();
        self.solver.solve(&mut self.stream, &jobs).await
    }

    /// How many fields the table holds.
    pub fn live(&self) -> u32 {
        self.table.live()
    }

    /// The most that it has held after any solve.
    pub fn peak(&self) -> u32 {
        self.table.peak
    }

    /// Reads a solved field back: each cell's distance in cells, row by row, or `None` where there is no way.
    pub fn distances(&mut self, slot: u32) -> Result<Vec<Option<f64>>> {
        block_on(self.distances_async(slot))
    }

    /// The async form of [`distances`](Self::distances).
    pub async fn distances_async(&mut self, slot: u32) -> Result<Vec<Option<f64>>> {
        if !self.table.is_solved(slot) {
            return Err(Error::input(format!("slot {slot} holds no solved field")));
        }
        Ok(self.table.layout.unpack(&self.solver.read(&mut self.stream, slot).await?))
    }

    /// WGSL to put before the caller's own, with one storage buffer in bind group `group`. It gives
    /// `route_distance(slot: u32, cell: vec2i) -> u32` for a cell in the grid or next to it: `ROUTE_STEP` for each
    /// straight step and `ROUTE_DIAGONAL` for each diagonal one, or else `ROUTE_UNREACHED` or `ROUTE_BLOCKED`.
    pub fn wgsl(&self, group: u32) -> String {
        let FieldLayout { grid, extent, slots, wraps, .. } = self.table.layout;
        let table = format!(
            "FieldLayout(vec2i({}, {}), vec2i({}, {}), {slots}u, {wraps}u)",
            grid.x, grid.y, extent.x, extent.y
        );
        [
            &FieldLayout::LAYOUT.map(|layout| layout.wgsl()).unwrap_or_default(),
            &format!("@group({group}) @binding(0) var<storage, read> route_fields: array<u32>;\n"),
            &format!("fn route_distance(slot: u32, cell: vec2i) -> u32 {{ return route_distance_in({table}, slot, cell); }}\n"),
            &FIELD_CONSTANTS.constants_wgsl(),
            text_of("land/fields"),
            text_of("land/distance"),
        ]
        .concat()
    }

    /// The layout of [`bind_group`](Self::bind_group), for the caller's pipeline layout.
    pub fn bind_group_layout(&self) -> &wgpu::BindGroupLayout {
        &self.layout
    }

    /// The buffer that [`wgsl`](Self::wgsl) reads.
    pub fn bind_group(&self) -> &wgpu::BindGroup {
        &self.group
    }
}

impl std::fmt::Debug for RouteFields {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("RouteFields").field("config", &self.config).field("live", &self.live()).finish_non_exhaustive()
    }
}
