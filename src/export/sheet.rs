//! Contact sheets: a grid of labelled stills in one PNG.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::path::PathBuf;

use glam::UVec2;

use super::limits::require;
use super::output::write_whole;
use super::png::{Header, write_png};
use super::preflight::try_outputs;
use crate::error::{Error, Result};
use crate::gpu::Device;
use crate::gpu::block_on;
use crate::scene::{Drawing, Fit, Scene, default_font};
use crate::view::{Frame, View, check_size};
use crate::world::World;

const MAX_CELLS: usize = 400;
const DEFAULT_SECONDS: f64 = 5.0;
const MAX_SECONDS: f64 = 1e9;
/// The longer side of a still, in pixels, unless a size is given.
const DEFAULT_SIDE: f64 = 480.0;
/// A still's longer side is so many ems of its label's text.
const EMS_PER_SIDE: u32 = 30;
/// The smallest em of a label, in pixels.
const MIN_EM: u32 = 11;
/// The em that [`Drawing::of_text`] sets text at.
const DRAWING_EM: f64 = 100.0;
const BACKGROUND: [u8; 4] = [24, 24, 27, 255];
const LABEL_COLOR: [u8; 3] = [228, 228, 231];

/// A contact sheet: a PNG with a labelled still of each of several scenes.
///
/// ```no_run
/// use throng::{Device, Scene, Sheet};
///
/// let scene = Scene::built_in("boids")?;
/// let cells: Vec<_> = (1..=6).map(|seed| (format!("seed {seed}"), scene.clone().seed(seed))).collect();
/// Sheet::to("seeds.png").seconds(3.0).run(&cells, &Device::auto())?;
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Debug)]
#[doc(alias("contact sheet", "montage"))]
pub struct Sheet {
    path: PathBuf,
    seconds: f64,
    size: Option<[u32; 2]>,
    columns: Option<u32>,
}

/// Where the stills and labels of a sheet go. Lengths are in pixels.
struct Layout {
    columns: u32,
    still_size: UVec2,
    /// The size of the labels' text.
    em: u32,
    /// The margin around the grid, and the gap between its columns.
    gap: u32,
    /// From one still's corner to that of the next, across and down.
    pitch: UVec2,
    sheet_size: UVec2,
}

impl Layout {
    fn new(stills: u32, columns: u32, still_size: UVec2) -> Self {
        let em = (still_size.max_element() / EMS_PER_SIDE).max(MIN_EM);
        let gap = em * 2 / 3;
        let pitch = still_size + UVec2::new(gap, 2 * em + em / 3);
        let grid = UVec2::new(columns, stills.div_ceil(columns));
        Self { columns, still_size, em, gap, pitch, sheet_size: grid * pitch + gap }
    }

    /// Returns the top left corner of the `index`th still.
    fn corner(&self, index: u32) -> UVec2 {
        UVec2::new(index % self.columns, index / self.columns) * self.pitch + self.gap
    }
}

/// The opaque picture of a sheet.
struct Page {
    layout: Layout,
    /// Row by row from the top.
    pixels: Vec<[u8; 4]>,
}

impl Page {
    fn new(layout: Layout) -> Self {
        Self { pixels: vec![BACKGROUND; layout.sheet_size.element_product() as usize], layout }
    }

    /// Blends rows of `width` pixels, with straight alpha, over the page from `corner`.
    fn blend(&mut self, corner: UVec2, width: u32, pixels: impl Iterator<Item = [u8; 4]>) {
        for (over, index) in pixels.zip(0..) {
            let at = corner + UVec2::new(index % width, index / width);
            let under = &mut self.pixels[(at.y * self.layout.sheet_size.x + at.x) as usize];
            let alpha = u32::from(over[3]);
            for channel in 0..3 {
                let sum = u32::from(over[channel]) * alpha + u32::from(under[channel]) * (255 - alpha);
                under[channel] = ((sum + 127) / 255) as u8;
            }
        }
    }

    fn draw_still(&mut self, index: u32, frame: &Frame) {
        let pixels = frame.rgba().as_chunks().0.iter().copied();
        self.blend(self.layout.corner(index), self.layout.still_size.x, pixels);
    }

    /// Centres a line of text under the `index`th still, at the layout's size or as large as fits.
    fn draw_label(&mut self, index: u32, text: &str) -> Result<(), String> {
        let Layout { still_size, em, .. } = self.layout;
        let corner = self.layout.corner(index) + UVec2::new(0, still_size.y);
        let room = UVec2::new(still_size.x, 2 * em);
        let drawing = Drawing::of_text(text, default_font())?;
        let scale = (f64::from(em) / DRAWING_EM).min((room.as_dvec2() / drawing.size).min_element());
        let size = (drawing.size * scale).round().as_uvec2().clamp(UVec2::ONE, room);
        let [red, green, blue] = LABEL_COLOR;
        let rendered = drawing.render(size)?;
        let pixels = rendered.pixels.iter().map(|pixel| [red, green, blue, pixel[3]]);
        self.blend(corner + (room - size) / 2, size.x, pixels);
        Ok(())
    }
}

impl Sheet {
    /// A sheet of stills at five seconds, each 480 pixels on its longer side, in a grid about as wide as it is high.
    pub fn to(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), seconds: DEFAULT_SECONDS, size: None, columns: None }
    }

    /// The time that each still shows, in seconds.
    #[must_use]
    pub fn seconds(self, seconds: f64) -> Self {
        Self { seconds, ..self }
    }

    /// Each still's width and height, in pixels.
    #[must_use]
    pub fn size(self, size: [u32; 2]) -> Self {
        Self { size: Some(size), ..self }
    }

    /// How many stills are in a row.
    #[must_use]
    pub fn columns(self, columns: u32) -> Self {
        Self { columns: Some(columns), ..self }
    }

    /// Renders each scene above its label, and writes the sheet.
    pub fn run(&self, cells: &[(String, Scene)], device: &Device) -> Result<()> {
        self.run_with(cells, device, |_| ControlFlow::Continue(()))?;
        Ok(())
    }

    /// Renders the sheet, and calls `on_progress` before every tick with the share that is done, from 0 to 1. If that
    /// breaks, nothing is written. Returns whether the sheet was written.
    pub fn run_with(
        &self,
        cells: &[(String, Scene)],
        device: &Device,
        mut on_progress: impl FnMut(f64) -> ControlFlow<()>,
    ) -> Result<bool> {
        self.check_options(cells.len())?;
        let layout = self.layout(cells)?;
        let inputs: BTreeSet<_> = cells.iter().flat_map(|(_, scene)| scene.inputs()).collect();
        try_outputs(std::slice::from_ref(&self.path), &Vec::from_iter(inputs))?;

        let mut page = Page::new(layout);
        for ((label, scene), index) in cells.iter().zip(0..) {
            let mut world = World::on(scene, device.clone())?;
            page.draw_label(index, label)
                .map_err(|why| Error::input(format!("the label \"{label}\" cannot be set: {why}")))?;
            let mut view = View::new(&mut world, page.layout.still_size.into(), Fit::Contain)?;
            let ticks = (self.seconds * f64::from(world.tick_rate())).round() as u64;
            let end_clock = world.clock_after(ticks)?;
            while world.clock < end_clock {
                let stills_done = f64::from(index) + world.clock as f64 / end_clock as f64;
                if on_progress(stills_done / cells.len() as f64).is_break() {
                    return Ok(false);
                }
                block_on(view.advance(&mut world, false))?;
            }
            page.draw_still(index, &view.frame(&mut world)?);
        }
        let header = Header { size: page.layout.sheet_size.into(), ..Header::default() };
        write_whole(&self.path, |file| write_png(file, header, page.pixels.as_flattened()))?;
        Ok(true)
    }

    /// Refuses the first option that is wrong for a sheet of `count` stills.
    fn check_options(&self, count: usize) -> Result<()> {
        require(
            (1..=MAX_CELLS).contains(&count),
            format_args!("the sheet has {count} stills, but must have from 1 to {MAX_CELLS}"),
        )?;
        require(
            (0.0..=MAX_SECONDS).contains(&self.seconds),
            format_args!("the time is {} seconds, but must be from 0 to 1e9", self.seconds),
        )?;
        require(self.columns != Some(0), format_args!("a sheet must have at least one column"))?;
        let is_png = self.path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("png"));
        require(is_png, format_args!("the sheet {} must be a .png", self.path.display()))
    }

    /// Checks every scene, and lays the sheet out. Unless a size is set, stills have the shape of the first one's
    /// world.
    fn layout(&self, cells: &[(String, Scene)]) -> Result<Layout> {
        let checked = cells.iter().map(|(_, scene)| scene.check()).collect::<Result<Vec<_>>>()?;
        let world_size = checked[0].size;
        let still_size: UVec2 = match self.size {
            Some(size) => size.into(),
            None => (world_size * DEFAULT_SIDE / world_size.max_element()).round().as_uvec2().max(UVec2::ONE),
        };
        check_size(still_size.into())?;
        let stills = cells.len() as u32;
        let square_columns = f64::from(stills).sqrt().ceil() as u32;
        let layout = Layout::new(stills, self.columns.unwrap_or(square_columns).min(stills), still_size);
        check_size(layout.sheet_size.into())?;
        Ok(layout)
    }
}
