//! Route fields for the caller's own grids and kernels.

use glam::{IVec2, UVec2};

use super::gpu::{GpuRoutes, field_bytes};
use super::table::{FieldSpec, HEADER_WORDS, Table};
use crate::error::{Error, Result};
use crate::gpu::{Device, Field, Stream, block_on, text_of};
use crate::land::{FIELD_CONSTANTS, FieldLayout};

/// The most cells on a side, and the most slots.
const MAX_SIDE_OR_SLOTS: u32 = 16_384;
/// The longest horizon, in cells.
const MAX_HORIZON: u32 = 1_000_000;
/// The storage buffers that the solver's largest pass binds.
const STORAGE_BUFFERS: u32 = 6;

/// The settings of a [`RouteFields`]: its grid, how many fields it holds, and which steps are allowed.
#[derive(Clone, Debug)]
pub struct RouteConfig {
    /// The grid's columns and rows.
    grid: UVec2,
    slots: u32,
    wraps: bool,
    diagonals: bool,
    /// The `cells` and `goal_span` of [`horizon`](Self::horizon), if that was called.
    horizon: Option<(u32, u32)>,
}

impl RouteConfig {
    /// Makes room for `slots` four-connected fields, over a `grid` of `[columns, rows]`.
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

    /// Solves no path longer than `cells`, which bounds a field's time and memory. The cells of one goal must then fit
    /// in a square of side `goal_span`.
    #[must_use]
    pub fn horizon(self, cells: u32, goal_span: u32) -> Self {
        let cells = cells.min(MAX_HORIZON);
        let goal_span = goal_span.clamp(1, MAX_SIDE_OR_SLOTS);
        Self { horizon: Some((cells, goal_span)), ..self }
    }

    /// Returns the least limits that a device needs for these fields.
    pub fn limits(&self) -> wgpu::Limits {
        let base = wgpu::Limits::downlevel_defaults();
        let bytes = field_bytes(&self.layout()).max(self.wall_bytes());
        wgpu::Limits {
            max_storage_buffers_per_shader_stage: STORAGE_BUFFERS,
            max_storage_buffer_binding_size: base.max_storage_buffer_binding_size.max(bytes),
            max_buffer_size: base.max_buffer_size.max(bytes),
            ..base
        }
    }

    /// Returns the least size of the caller's buffer of walls.
    fn wall_bytes(&self) -> u64 {
        4 * self.layout().grid.as_u64vec2().element_product()
    }

    fn layout(&self) -> FieldLayout {
        let grid = self.grid.min(UVec2::splat(MAX_SIDE_OR_SLOTS)).as_ivec2();
        let extent = match self.horizon {
            Some((cells, goal_span)) => grid.min(IVec2::splat((2 * cells + goal_span) as i32)),
            None => grid,
        };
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
    /// How often the walls have changed.
    walls_version: u64,
    /// Whether a solve has begun and not ended, as when its future is dropped. Its fields are then half relaxed.
    is_mid_solve: bool,
    bind_group_layout: wgpu::BindGroupLayout,
    bind_group: wgpu::BindGroup,
}

impl RouteFields {
    /// Makes an empty table of fields. `walls` is a storage buffer with a `u32` for each cell, row by row, which is not
    /// zero where there is a wall.
    pub fn new(device: &Device, config: &RouteConfig, walls: &wgpu::Buffer) -> Result<Self> {
        let gpu = device.gpu().ok_or_else(|| Error::input("`RouteFields` need a wgpu device, not the CPU"))?;
        let RouteConfig { grid, slots, .. } = *config;
        let layout = config.layout();
        if [grid.x, grid.y, slots].iter().any(|count| !(1..=MAX_SIDE_OR_SLOTS).contains(count)) {
            return Err(Error::input(format!(
                "a grid of {grid} with {slots} slots is out of range: each must be from 1 to {MAX_SIDE_OR_SLOTS}"
            )));
        }
        if field_bytes(&layout) > gpu.largest_binding() {
            let slot_bytes = 4 * (HEADER_WORDS + layout.area()) as u64;
            let fit = gpu.largest_binding() / slot_bytes;
            return Err(Error::too_large(format!(
                "{slots} fields of {} cells do not fit in one binding; {fit} would, or set a horizon",
                layout.extent
            )));
        }
        if walls.size() < config.wall_bytes() || !walls.usage().contains(wgpu::BufferUsages::STORAGE) {
            let needed = config.wall_bytes();
            let size = walls.size();
            let usage = walls.usage();
            return Err(Error::input(format!(
                "a grid of {grid} needs a storage buffer of {needed} bytes; this one has {size}, for {usage:?}"
            )));
        }
        gpu.guard(|| {
            let solver = GpuRoutes::new(gpu, layout, walls, false)?;
            let (bind_group_layout, bind_group) = gpu.read_only_group(&[&solver.fields]);
            Ok(Self {
                config: config.clone(),
                stream: Stream::new(gpu)?,
                table: Table::new(layout),
                solver,
                walls_version: 0,
                is_mid_solve: false,
                bind_group_layout,
                bind_group,
            })
        })
    }

    /// Returns the slot of the field that leads to the cells of `goal`, adding the field if need be. It lasts through
    /// the next [`solve`](Self::solve), and is freed by the one after unless it is wanted again or pinned.
    pub fn want(&mut self, goal: &[[u32; 2]]) -> Result<u32> {
        let RouteConfig { grid, slots, wraps, diagonals, horizon } = self.config;
        if let Some(cell) = goal.iter().find(|&&cell| UVec2::from(cell).cmpge(grid).any()) {
            return Err(Error::input(format!("the goal {cell:?} is outside the grid of {grid}")));
        }
        let horizon = horizon.map(|(cells, _)| f64::from(cells));
        let spec = FieldSpec::new(goal.to_vec(), diagonals, horizon, grid.as_ivec2(), wraps);
        if spec.reach.cmpgt(self.table.layout.extent).any() {
            return Err(Error::input("the goal's cells are further apart than the `goal_span` given with the horizon"));
        }
        self.table.want(&spec).ok_or_else(|| Error::input(format!("all {slots} slots are wanted or pinned")))
    }

    /// Pins the field in `slot`, so that it stays even when it is not wanted, or unpins it.
    pub fn pin(&mut self, slot: u32, pinned: bool) -> Result<()> {
        self.table.pin(slot, pinned).ok_or_else(|| Error::input(format!("slot {slot} holds no field")))
    }

    /// Says that the walls have changed, so that the next [`solve`](Self::solve) renews every field.
    pub fn walls_changed(&mut self) {
        self.walls_version += 1;
    }

    /// Frees the unwanted fields and solves the new and outdated ones, all together. How many rounds that takes is
    /// known only on the GPU, so this submits to the queue itself and waits: submit changes to the walls first.
    pub fn solve(&mut self) -> Result<()> {
        block_on(self.solve_async())
    }

    /// The async form of [`solve`](Self::solve). If it is dropped before its end, no field may be used until the next
    /// solve, which renews them all.
    pub async fn solve_async(&mut self) -> Result<()> {
        if self.is_mid_solve {
            self.walls_changed();
        }
        self.table.sweep();
        let jobs: Vec<_> = (0..self.config.slots).filter_map(|slot| self.table.job(slot, self.walls_version)).collect();
        self.is_mid_solve = true;
        self.solver.solve(&mut self.stream, &jobs).await?;
        self.is_mid_solve = false;
        Ok(())
    }

    /// Returns how many fields the table holds.
    pub fn live(&self) -> u32 {
        self.table.live()
    }

    /// Returns the most fields that the table has held after any solve.
    pub fn peak(&self) -> u32 {
        self.table.peak
    }

    /// Reads a solved field back: each cell's distance in cells, row by row, or `None` where there is no path.
    pub fn distances(&mut self, slot: u32) -> Result<Vec<Option<f64>>> {
        block_on(self.distances_async(slot))
    }

    /// The async form of [`distances`](Self::distances).
    pub async fn distances_async(&mut self, slot: u32) -> Result<Vec<Option<f64>>> {
        if self.is_mid_solve || !self.table.is_solved(slot) {
            return Err(Error::input(format!("slot {slot} holds no solved field")));
        }
        let field = self.solver.read(&mut self.stream, slot).await?;
        Ok(self.table.layout.unpack(&field))
    }

    /// Returns WGSL to put before the caller's own, with one storage buffer in bind group `group`.
    ///
    /// It defines `route_distance(slot: u32, cell: vec2i) -> u32` for a cell in the grid or next to it. The result is
    /// `ROUTE_STEP` for each straight step and `ROUTE_DIAGONAL` for each diagonal one, or else `ROUTE_UNREACHED` or
    /// `ROUTE_BLOCKED`.
    pub fn wgsl(&self, group: u32) -> String {
        let FieldLayout { grid, extent, slots, wraps, .. } = self.table.layout;
        let table = format!(
            "FieldLayout(vec2i({}, {}), vec2i({}, {}), {slots}u, {wraps}u)",
            grid.x, grid.y, extent.x, extent.y
        );
        let look_up = format!("route_distance_in({table}, slot, cell)");
        [
            &FieldLayout::LAYOUT.map(|layout| layout.wgsl()).unwrap_or_default(),
            &format!("@group({group}) @binding(0) var<storage, read> route_fields: array<u32>;\n"),
            &format!("fn route_distance(slot: u32, cell: vec2i) -> u32 {{ return {look_up}; }}\n"),
            &FIELD_CONSTANTS.constants_wgsl(),
            text_of("land/fields"),
            text_of("land/distance"),
        ]
        .concat()
    }

    /// Returns the layout of [`bind_group`](Self::bind_group), for the caller's pipeline layout.
    pub fn bind_group_layout(&self) -> &wgpu::BindGroupLayout {
        &self.bind_group_layout
    }

    /// Returns the bind group with the buffer that [`wgsl`](Self::wgsl) reads.
    pub fn bind_group(&self) -> &wgpu::BindGroup {
        &self.bind_group
    }
}

impl std::fmt::Debug for RouteFields {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("RouteFields").field("config", &self.config).field("live", &self.live()).finish_non_exhaustive()
    }
}
